//! The *cover* of a centre: the triangle of points around it with the shortest longest side.
//!
//! No point is within the circumradius R of the centre. Seen from there, each corner of a triangle
//! around it is 90° or more from another corner, so a corner at a distance ρ makes a side of at
//! least √(ρ² + R²). That leaves a ring of candidates. A few are tried three at a time; many are
//! searched by branch and bound over triples of nodes of a k-d tree.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{Point, minus, square, squared_distance};
use crate::rips::metric::larger;
use crate::rips::pairing::Edge;
use crate::rips::tree::{Extent, Node, Tree, gap};

/// Relative room for rounding, so that right angles, and sides through the centre, always count.
/// A side that misses the centre by this much is a diameter to within its square, 1e-18.
pub(super) const SLACK: f64 = 1e-9;

/// Up to this many candidates, a tree is not worth building.
const MOST_WITHOUT_TREE: usize = 24;

/// The corners at the ends of each side.
const SIDES: [[usize; 2]; 3] = [[0, 1], [1, 2], [2, 0]];

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    /// Anticlockwise, with the longest side first.
    corners: [u32; 3],
    /// The square of the longest side.
    pub(super) size: f64,
}

impl Triangle {
    /// The triangle with these corners, which run anticlockwise.
    #[inline]
    pub(super) fn new(points: &[Point], [a, b, c]: [u32; 3]) -> Self {
        let turned = |corners: [u32; 3]| {
            let size = squared_distance(points[corners[0] as usize], points[corners[1] as usize]);
            Self { corners, size }
        };
        let longer = |x: Self, y: Self| select_unpredictable(y.size > x.size, y, x);
        longer(longer(turned([a, b, c]), turned([b, c, a])), turned([c, a, b]))
    }

    pub(super) fn longest_side(self) -> Edge {
        Edge { length: self.size, ends: [self.corners[0], self.corners[1]] }
    }
}

/// A circumcentre, as an offset from the corner with the widest angle. That keeps its digits,
/// however thin the triangle and however far from the origin.
#[derive(Clone, Copy)]
pub(super) struct Centre {
    apex: Point,
    offset: Point,
    squared_radius: f64,
}

impl Centre {
    pub(super) fn of(points: &[Point], peak: Triangle) -> Self {
        let [a, b, apex] = peak.corners.map(|corner| points[corner as usize]);
        let (u, v) = (minus(a, apex), minus(b, apex));
        let (uu, vv, scale) = (square(u), square(v), 0.5 / cross(u, v));
        let offset = [(v[1] * uu - u[1] * vv) * scale, (u[0] * vv - v[0] * uu) * scale];
        Self { apex, offset, squared_radius: square(offset) }
    }

    pub(super) fn is_in(&self, points: &[Point], triangle: Triangle) -> bool {
        let corners = triangle.corners.map(|corner| points[corner as usize]);
        self.fits_in(triangle.size)
            && SIDES.iter().all(|&[from, to]| self.is_left_of(corners[from], corners[to]))
    }

    #[inline]
    fn to(&self, point: Point) -> Point {
        minus(minus(point, self.apex), self.offset)
    }

    /// Whether the centre is on the left of a side, or on it.
    #[inline]
    fn is_left_of(&self, from: Point, to: Point) -> bool {
        cross(self.to(from), self.to(to)) >= -SLACK * self.squared_radius
    }

    /// A triangle around the centre has a side of √3·R or more. Asking for √2·R rules out three
    /// candidates on one ray from the centre, which is on the line of each of their sides.
    #[inline]
    fn fits_in(&self, size: f64) -> bool {
        size > 2.0 * self.squared_radius
    }
}

#[inline]
fn cross(u: Point, v: Point) -> f64 {
    u[0] * v[1] - u[1] * v[0]
}

/// Room for the candidates around one centre.
#[derive(Default)]
pub(super) struct Candidates {
    numbers: Vec<u32>,
    points: Vec<Point>,
}

impl Candidates {
    /// The cover of the `centre` of `peak`, among the points of `outline`.
    pub(super) fn cover(
        &mut self,
        points: &[Point],
        outline: &[u32],
        peak: Triangle,
        centre: Centre,
    ) -> Triangle {
        let reach = (peak.size - centre.squared_radius) * (1.0 + SLACK);
        self.numbers.clear();
        self.numbers
            .extend(outline.iter().filter(|&&at| square(centre.to(points[at as usize])) <= reach));
        self.points.clear();
        self.points.extend(self.numbers.iter().map(|&number| points[number as usize]));

        let count = self.points.len();
        let mut search = Search { centre, points: &self.points, size: peak.size, corners: None };
        let corners = if count <= MOST_WITHOUT_TREE {
            search.try_all([0..count, 0..count, 0..count]);
            search.corners
        } else {
            let tree = Tree::new(self.points.as_flattened(), 2);
            let mut search = Search { points: tree.coordinates().as_chunks().0, ..search };
            search.descend(&tree, [tree.root(); 3]);
            search.corners.map(|corners| corners.map(|place| tree.rows()[place] as usize))
        };
        corners.map_or(peak, |corners| Triangle::new(points, corners.map(|at| self.numbers[at])))
    }
}

/// A search among triangles whose corners run anticlockwise from the one in the lowest place.
struct Search<'a> {
    centre: Centre,
    points: &'a [Point],
    /// The smallest size so far, and that triangle's places, once it is not the peak.
    size: f64,
    corners: Option<[usize; 3]>,
}

impl Search<'_> {
    /// The square of a side with the centre on its left, and ∞ for any other.
    #[inline]
    fn side(&self, from: usize, to: usize) -> f64 {
        let (from, to) = (self.points[from], self.points[to]);
        let length = squared_distance(from, to);
        select_unpredictable(self.centre.is_left_of(from, to), length, f64::INFINITY)
    }

    fn try_all(&mut self, [firsts, seconds, thirds]: [Range<usize>; 3]) {
        for a in firsts {
            for b in seconds.start.max(a + 1)..seconds.end {
                let first_side = self.side(a, b);
                if first_side >= self.size {
                    continue;
                }
                for c in thirds.start.max(a + 1)..thirds.end {
                    let size = larger(first_side, larger(self.side(b, c), self.side(c, a)));
                    if size < self.size && self.centre.fits_in(size) {
                        (self.size, self.corners) = (size, Some([a, b, c]));
                    }
                }
            }
        }
    }

    /// Searches the triangles with one corner in each node.
    fn descend(&mut self, tree: &Tree, nodes: [Node; 3]) {
        // Only the side that may be the longest can end the search of a branch, so its nodes are
        // split first, and the larger of them before the smaller.
        let spans =
            SIDES.map(|[from, to]| span(tree.extents(nodes[from]), tree.extents(nodes[to])));
        let urgency = |corner: usize| {
            (larger(spans[corner], spans[(corner + 2) % 3]).to_bits(), nodes[corner].places().len())
        };
        let splits = (0..3).filter_map(|corner| Some((corner, nodes[corner].children()?)));
        let Some((corner, children)) = splits.max_by_key(|&(corner, _)| urgency(corner)) else {
            return self.try_all(nodes.map(Node::places));
        };

        let mut branches = children.map(|child| {
            let mut nodes = nodes;
            nodes[corner] = child;
            (self.lower_bound(tree, nodes), nodes)
        });
        if branches[1].0 < branches[0].0 {
            branches.swap(0, 1);
        }
        for (bound, nodes) in branches {
            if bound < self.size && self.leaves_have_short_sides(nodes, corner) {
                self.descend(tree, nodes);
            }
        }
    }

    /// No triangle around the centre with its corners in these boxes has a smaller size.
    fn lower_bound(&self, tree: &Tree, nodes: [Node; 3]) -> f64 {
        if nodes[1..].iter().any(|node| node.places().end <= nodes[0].places().start) {
            return f64::INFINITY;
        }
        let corners = |extents: &[Extent]| {
            let (x, y) = (extents[0], extents[1]);
            [[x[0], y[0]], [x[0], y[1]], [x[1], y[0]], [x[1], y[1]]]
        };
        let (mut least, mut most) = (0.0, 0.0);
        for [from, to] in SIDES.map(|side| side.map(|corner| tree.extents(nodes[corner]))) {
            // A cross product is linear in each point, so it is largest at corners of the boxes.
            let turns_left = |u| corners(to).into_iter().any(|v| self.centre.is_left_of(u, v));
            if !corners(from).into_iter().any(turns_left) {
                return f64::INFINITY;
            }
            least = larger(least, square([gap(from[0], to[0]), gap(from[1], to[1])]));
            most = larger(most, span(from, to));
        }
        if self.centre.fits_in(most) { least } else { f64::INFINITY }
    }

    /// Checks point by point the sides at `corner` that join two leaves. Between parallel walls
    /// the boxes alone would never tell.
    fn leaves_have_short_sides(&self, nodes: [Node; 3], corner: usize) -> bool {
        let sides = SIDES.iter().filter(|side| side.contains(&corner));
        sides.map(|side| side.map(|end| nodes[end])).all(|[from, to]| {
            let is_short = |a| to.places().any(|b| self.side(a, b) < self.size);
            from.children().is_some() || to.children().is_some() || from.places().any(is_short)
        })
    }
}

/// The square of the largest distance between two boxes.
#[inline]
fn span(a: &[Extent], b: &[Extent]) -> f64 {
    square([0, 1].map(|axis| larger(a[axis][1] - b[axis][0], b[axis][1] - a[axis][0])))
}
