//! What the order of a pixel's eight neighbours says about it.
//!
//! A pixel's *code* has a bit for each neighbour, clockwise from north, which is set if that
//! neighbour enters the filtration first. Even bits share a side with the pixel; odd bits share
//! only a corner.
//!
//! One of the two sets, earlier or later, is 8-connected, and the other is 4-connected. Around a
//! pixel the 4-connected neighbours form *chains*, with *arcs* of the others between them. A pixel
//! with k > 1 chains is a saddle and gives k − 1 edges: edge i joins chain 0 to chain i, and the
//! arcs on the two sides of chain i to each other.

use super::{DOWN, UP};
use crate::cubical::Construction;

/// The row and column steps to each neighbour, and last to the pixel itself.
const ROW_STEPS: [i8; 9] = [-1, -1, 0, 1, 1, 1, 0, -1, 0];
const COL_STEPS: [i8; 9] = [0, 1, 1, 1, 0, -1, -1, -1, 0];
const STAY: usize = 8;

/// The neighbours that precede a pixel in row-major order, and so win a tie with it. As a code,
/// it is that of a regular pixel on a plateau.
pub(super) const PRECEDING: u8 = 0b1100_0011;
/// The codes from which no step leads down, and up.
pub(super) const STOPS: [u8; 2] = [0, 0xff];
pub(super) const SIDES: u8 = 0b0101_0101;

/// What to add to a location to reach each neighbour.
#[inline(always)]
pub(super) fn neighbour_steps(stride: usize) -> [isize; 8] {
    std::array::from_fn(|to| {
        isize::from(ROW_STEPS[to]) * stride as isize + isize::from(COL_STEPS[to])
    })
}

/// Steps, in rows and in columns.
#[derive(Clone, Copy)]
pub(super) struct Steps<const N: usize> {
    rows: [i8; N],
    cols: [i8; N],
}

impl<const N: usize> Steps<N> {
    const NONE: Self = Self { rows: [0; N], cols: [0; N] };

    const fn set(&mut self, index: usize, neighbour: usize) {
        (self.rows[index], self.cols[index]) = (ROW_STEPS[neighbour], COL_STEPS[neighbour]);
    }

    /// The locations that these steps lead to from `location`, modulo 2³².
    #[inline(always)]
    pub(super) fn from(&self, location: u32, stride: u32, locations: &mut [u32; N]) {
        for (index, target) in locations.iter_mut().enumerate() {
            let rows = (self.rows[index] as u32).wrapping_mul(stride);
            *target = location.wrapping_add(rows).wrapping_add(self.cols[index] as u32);
        }
    }
}

/// Everything that a code says, under one construction.
pub(super) struct Rules {
    /// The side that is 4-connected.
    pub(super) chain_side: usize,
    /// What to XOR a code with to get the 4-connected neighbours.
    pub(super) flip: u8,
    /// The neighbours that count when a minimum is judged, and when a maximum is.
    pub(super) reach: [u8; 2],
    /// For each side and code, one step down or up; none at an extremum.
    pub(super) slopes: [Steps<256>; 2],
    edge_counts: [u8; 256],
    /// At `8 * side + 2 * edge`, the first steps towards the two ends of each edge of a saddle.
    pub(super) edge_ends: [Steps<16>; 256],
}

impl Rules {
    pub(super) fn of(construction: Construction) -> &'static Self {
        static SQUARES: Rules = Rules::new(UP);
        static VERTICES: Rules = Rules::new(DOWN);
        match construction {
            Construction::Squares => &SQUARES,
            Construction::Vertices => &VERTICES,
        }
    }

    #[inline(always)]
    pub(super) fn edge_count(&self, code: u8) -> usize {
        self.edge_counts[usize::from(code)].into()
    }

    /// The rules under which `chain_side` is 4-connected.
    const fn new(chain_side: usize) -> Self {
        let arc_side = 1 - chain_side;
        let mut rules = Self {
            chain_side,
            flip: if chain_side == UP { 0xff } else { 0 },
            reach: [0xff; 2],
            slopes: [Steps::NONE; 2],
            edge_counts: [0; 256],
            edge_ends: [Steps::NONE; 256],
        };
        rules.reach[chain_side] = SIDES;
        let mut code = 0;
        while code < 256 {
            let chained = code as u8 ^ rules.flip;
            rules.slopes[chain_side].set(code, most_central(chained, SIDES));
            rules.slopes[arc_side].set(code, most_central(!chained, 0xff));

            let ends = chain_ends(chained);
            let first = ends.trailing_zeros() as usize;
            let (mut previous, mut rest, mut edge) = (first, ends & ends.wrapping_sub(1), 0);
            while rest != 0 {
                let chain = rest.trailing_zeros() as usize;
                let steps = &mut rules.edge_ends[code];
                steps.set(8 * chain_side + 2 * edge, first);
                steps.set(8 * chain_side + 2 * edge + 1, chain);
                steps.set(8 * arc_side + 2 * edge, next_of(!chained, previous));
                steps.set(8 * arc_side + 2 * edge + 1, next_of(!chained, chain));
                (previous, rest, edge) = (chain, rest & (rest - 1), edge + 1);
            }
            rules.edge_counts[code] = edge as u8;
            code += 1;
        }
        rules
    }
}

/// The last side neighbour, clockwise, of each chain.
#[inline(always)]
pub(super) const fn chain_ends(chained: u8) -> u8 {
    chained & SIDES & !(chained >> 1 & chained.rotate_right(2))
}

/// The first of `neighbours` that comes clockwise after `start`.
const fn next_of(neighbours: u8, start: usize) -> usize {
    (start + neighbours.rotate_right(start as u32).trailing_zeros() as usize) % 8
}

/// The `allowed` one of `neighbours` that lies deepest among them, and so nearest the gradient.
const fn most_central(neighbours: u8, allowed: u8) -> usize {
    let (mut best, mut best_depth, mut candidate) = (STAY, 0, 0);
    while candidate < 8 {
        let clockwise = neighbours.rotate_right(candidate).trailing_ones();
        let anticlockwise = neighbours.rotate_left(7 - candidate).leading_ones();
        let depth = clockwise * anticlockwise;
        if allowed >> candidate & 1 == 1 && depth > best_depth {
            (best, best_depth) = (candidate as usize, depth);
        }
        candidate += 1;
    }
    best
}
