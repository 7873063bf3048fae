//! Small clouds of whole-numbered points in the plane, such as the cells of a coarse image.
//!
//! Nearly all their edges tie, which is the dense engine's worst case, but their squared lengths
//! are small integers, so one counting sort orders them exactly. The sweep keeps the invariant of
//! the [general one](super::sweep), with the classes stored the other way round: each living
//! generator has a bit matrix of the edges that carry it. One exclusive or of two rows then gives
//! that generator's part in every cofacet at once.

use tda_core::ElderForest;

use super::pairing::{Edge, Hole, Pairing};

/// A point's number fits in a byte.
const MAX_POINTS: usize = 256;

/// The widest cloud, which bounds the buckets of the sort.
const MAX_SPAN: f64 = 31.0;

/// Rows of squared lengths are whole runs of this many, so that they vectorise.
const LANES: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Buffers {
    coordinates: Vec<[[i16; LANES]; 2]>,
    squares: Vec<[i16; LANES]>,
    starts: Vec<u32>,
    /// Each edge is its squared length, above a byte for each end.
    unsorted: Vec<u32>,
    edges: Vec<u32>,
}

/// H0 and H1 at every scale, or `None` if `points` is not such a cloud.
pub(super) fn pair(points: &[[f64; 2]], buffers: &mut Buffers) -> Option<Pairing> {
    if points.len() > MAX_POINTS {
        return None;
    }
    buffers.read(points)?;
    buffers.sort_edges(points.len());
    Some(match points.len() {
        ..=64 => sweep::<64, 1>(points.len(), &buffers.edges),
        65..=128 => sweep::<128, 2>(points.len(), &buffers.edges),
        _ => sweep::<256, 4>(points.len(), &buffers.edges),
    })
}

impl Buffers {
    /// Takes the points relative to the first, whose copies also fill the last run.
    fn read(&mut self, points: &[[f64; 2]]) -> Option<()> {
        let origin = points.first()?;
        self.coordinates.clear();
        self.coordinates.resize(points.len().div_ceil(LANES), [[0; LANES]; 2]);
        for axis in 0..2 {
            let (mut least, mut most) = (0, 0);
            for (index, point) in points.iter().enumerate() {
                let whole = point[axis] as i32;
                if f64::from(whole) != point[axis] || (point[axis] - origin[axis]).abs() > MAX_SPAN
                {
                    return None;
                }
                let step = (whole - origin[axis] as i32) as i16;
                self.coordinates[index / LANES][axis][index % LANES] = step;
                (least, most) = (least.min(step), most.max(step));
            }
            (f64::from(most - least) <= MAX_SPAN).then_some(())?;
        }
        Some(())
    }

    /// Sorts the edges up to the length at which some point is joined to all: a cone has no bars.
    fn sort_edges(&mut self, points: usize) {
        let runs = self.coordinates.len();
        self.squares.resize(points * runs, [0; LANES]);
        let mut radius = i16::MAX;
        for (a, row) in self.squares.chunks_exact_mut(runs).enumerate() {
            let [xs, ys] = &self.coordinates[a / LANES];
            let (x, y) = (xs[a % LANES], ys[a % LANES]);
            let mut farthest = [0; LANES];
            for (squares, [xs, ys]) in row.iter_mut().zip(&self.coordinates) {
                let (xs, ys, mut run) = (*xs, *ys, [0; LANES]);
                for lane in 0..LANES {
                    run[lane] = (xs[lane] - x) * (xs[lane] - x) + (ys[lane] - y) * (ys[lane] - y);
                    farthest[lane] = farthest[lane].max(run[lane]);
                }
                *squares = run;
            }
            radius = radius.min(farthest.into_iter().fold(0, i16::max));
        }

        self.unsorted.resize(self.unsorted.len().max(points * points / 2 + 1), 0);
        let (unsorted, mut count) = (&mut self.unsorted[..], 0);
        for (a, row) in self.squares.chunks_exact(runs).enumerate() {
            for (run, &squares) in row[..a.div_ceil(LANES)].iter().enumerate() {
                for (b, square) in (run * LANES..).zip(squares) {
                    unsorted[count] = (square as u32) << 16 | (a << 8 | b) as u32;
                    count += usize::from((square <= radius) & (b < a));
                }
            }
        }

        self.starts.clear();
        self.starts.resize(radius as usize + 1, 0);
        self.edges.resize(count, 0);
        let (starts, edges) = (&mut self.starts[..], &mut self.edges[..]);
        in_blocks(&unsorted[..count], |edge| starts[(edge >> 16) as usize] += 1);
        starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
        in_blocks(&unsorted[..count], |edge| {
            let start = &mut starts[(edge >> 16) as usize];
            edges[*start as usize] = edge;
            *start += 1;
        });
    }
}

/// Visits each edge. Several are read at once, so that no read waits for the stores of a visit.
#[inline(always)]
fn in_blocks(edges: &[u32], mut visit: impl FnMut(u32)) {
    let (blocks, rest) = edges.as_chunks::<4>();
    for &[a, b, c, d] in blocks {
        visit(a);
        visit(b);
        visit(c);
        visit(d);
    }
    rest.iter().copied().for_each(visit);
}

fn ends(edge: u32) -> (usize, usize) {
    ((edge >> 8 & 0xff) as usize, (edge & 0xff) as usize)
}

fn unpack(edge: u32) -> Edge {
    let (a, b) = ends(edge);
    Edge::new(f64::from(edge >> 16).sqrt(), a, b)
}

/// A symmetric matrix of bits. A row's words lie apart: side by side they would be read as one
/// vector, which stalls after a store to one of them.
#[derive(Clone, Copy)]
struct Matrix<const POINTS: usize, const WORDS: usize>([[u64; POINTS]; WORDS]);

impl<const POINTS: usize, const WORDS: usize> Matrix<POINTS, WORDS> {
    const EMPTY: Self = Self([[0; POINTS]; WORDS]);

    #[inline(always)]
    fn set(&mut self, (a, b): (usize, usize)) {
        self.0[b / 64 % WORDS][a % POINTS] |= 1 << (b % 64);
        self.0[a / 64 % WORDS][b % POINTS] |= 1 << (a % 64);
    }

    /// `join` of the rows of an edge's two ends.
    #[inline(always)]
    fn rows(&self, (a, b): (usize, usize), join: impl Fn(u64, u64) -> u64) -> [u64; WORDS] {
        let mut row = [0; WORDS];
        for (word, words) in row.iter_mut().zip(&self.0) {
            *word = join(words[a % POINTS], words[b % POINTS]);
        }
        row
    }

    /// Whether the path `a–c–b` carries the generator whose matrix this is.
    #[inline(always)]
    fn carries(&self, (a, b): (usize, usize), c: usize) -> bool {
        let words = &self.0[c / 64 % WORDS];
        (words[a % POINTS] ^ words[b % POINTS]) >> (c % 64) & 1 == 1
    }
}

/// A point that is in both rows.
#[inline(always)]
fn in_both<const WORDS: usize>(one: [u64; WORDS], other: [u64; WORDS]) -> Option<usize> {
    let (mut index, mut any) = (0, 0);
    for word in 0..WORDS {
        let both = one[word] & other[word];
        index = if both != 0 { 64 * word + both.trailing_zeros() as usize } else { index };
        any |= both;
    }
    (any != 0).then_some(index)
}

fn sweep<const POINTS: usize, const WORDS: usize>(points: usize, edges: &[u32]) -> Pairing {
    let mut pairing = Pairing { merges: Vec::with_capacity(points), ..Pairing::new(points) };
    let mut forest = ElderForest::new(points as u32);
    let mut entered = Matrix::<POINTS, WORDS>::EMPTY;
    // Every edge that carries a generator, and some that no longer do.
    let mut marked = entered;
    let mut matrices = Vec::new();
    // The generators, oldest first: the edge that started each, and its index in `matrices`.
    let mut living: Vec<(u32, usize)> = Vec::new();

    for &edge in edges {
        let ends = ends(edge);
        let cofacets = entered.rows(ends, |a, b| a & b);
        entered.set(ends);
        let Some(chosen) = in_both(cofacets, cofacets) else {
            if forest.join(ends.0 as u32, ends.1 as u32, |x, y| x < y).is_some() {
                pairing.merges.push(unpack(edge));
            } else {
                living.push((edge, matrices.len()));
                matrices.push_mut(Matrix::<POINTS, WORDS>::EMPTY).set(ends);
                marked.set(ends);
            }
            continue;
        };
        if living.is_empty() || in_both(cofacets, marked.rows(ends, |a, b| a | b)).is_none() {
            continue;
        }

        // From the youngest, so that one which dies is the youngest in the difference.
        for age in (0..living.len()).rev() {
            let (birth, index) = living[age];
            let (before, [matrix, ..]) = matrices.split_at_mut(index) else { continue };
            let is_carried = matrix.carries(ends, chosen);
            let differing = matrix.rows(ends, |a, b| a ^ b ^ u64::from(is_carried).wrapping_neg());
            let Some(other) = in_both(cofacets, differing) else {
                if is_carried {
                    matrix.set(ends);
                    marked.set(ends);
                }
                continue;
            };
            // The generator now equals the sum of the older ones in which the two cofacets differ.
            for &(_, index) in &living[..age] {
                let older = &mut before[index];
                if older.carries(ends, chosen) != older.carries(ends, other) {
                    let words = older.0.as_flattened_mut().iter_mut().zip(matrix.0.as_flattened());
                    words.for_each(|(word, dying)| *word ^= dying);
                }
            }
            living.remove(age);
            if birth >> 16 < edge >> 16 {
                let (birth, death) = (unpack(birth), Some(unpack(edge)));
                pairing.loops.push(Hole { birth, death, companions: Vec::new() });
            }
        }
    }
    pairing
}
