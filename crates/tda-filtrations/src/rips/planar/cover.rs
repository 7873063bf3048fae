//! The *cover* of a centre: the triangle of points around it with the shortest longest side.
//!
//! No point is within the circumradius R of the centre. Seen from there, each corner of a triangle
//! around it is 90° or more from another corner, so a corner at a distance ρ makes a side of at
//! least √(ρ² + R²). That leaves a ring of candidates. A few are tried three at a time; many are
//! searched by branch and bound over triples of nodes of a k-d tree.

use std::hint::select_unpredictable;
use std::ops::Range;

use foldhash::HashMap;
use tda_core::compare::larger;

use super::{Point, minus, square, squared_distance};
use crate::rips::pairing::Edge;
use crate::rips::tree::{Extent, LEAF_POINTS, Node, Tree, gap};

/// Relative room for rounding, so that right angles, and sides through the centre, always count.
/// A side that misses the centre by this much is a diameter to within its square, 1e-18.
pub(super) const SLACK: f64 = 1e-9;

/// Up to this many candidates, a tree is not worth building.
const MOST_WITHOUT_TREE: usize = 2 * LEAF_POINTS;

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

/// The points around one face, among which its covers are sought.
#[derive(Default)]
pub(super) struct Outline {
    vertices: Vec<u32>,
    /// Built for the first centre with many candidates, and kept for the others.
    tree: Option<Tree>,
    candidates: Vec<u32>,
    positions: Vec<Point>,
}

impl Outline {
    pub(super) fn clear(&mut self) {
        self.vertices.clear();
        self.tree = None;
    }

    pub(super) fn push(&mut self, vertex: u32) {
        self.vertices.push(vertex);
    }

    /// The cover of the `centre` of `peak`, or any triangle around it whose size is at most
    /// `enough`.
    pub(super) fn cover(
        &mut self,
        points: &[Point],
        peak: Triangle,
        centre: Centre,
        enough: f64,
    ) -> Triangle {
        let reach = (peak.size - centre.squared_radius) * (1.0 + SLACK);
        let position = |&vertex: &u32| points[vertex as usize];
        let search =
            |points| Search { centre, reach, enough, points, size: peak.size, corners: None };
        if self.tree.is_none() {
            let near = self.vertices.iter().filter(|at| square(centre.to(position(at))) <= reach);
            self.candidates.clear();
            self.candidates.extend(near.take(MOST_WITHOUT_TREE + 1));
            if self.candidates.len() > MOST_WITHOUT_TREE {
                let positions = Vec::from_iter(self.vertices.iter().map(position));
                self.tree = Some(Tree::with_leaves(positions.as_flattened(), 2, 1));
            }
        }
        let corners = if let Some(tree) = &self.tree {
            let mut search = search(tree.coordinates().as_chunks().0);
            search.descend(tree, [tree.root(); 3], &mut Sides::default());
            search.corners.map(|corners| corners.map(|at| self.vertices[tree.rows()[at] as usize]))
        } else {
            self.positions.clear();
            self.positions.extend(self.candidates.iter().map(position));
            let (mut search, count) = (search(&self.positions), self.positions.len());
            search.try_all([0..count, 0..count, 0..count]);
            search.corners.map(|corners| corners.map(|at| self.candidates[at]))
        };
        corners.map_or(peak, |corners| Triangle::new(points, corners))
    }
}

/// For pairs of nodes, the square of some side between them that was short enough when it was last
/// sought, or ∞ if none was. The bound only falls, so ∞ is final.
type Sides = HashMap<[usize; 2], f64>;

/// A search among triangles whose corners run anticlockwise from the one with the lowest index.
struct Search<'a> {
    centre: Centre,
    /// The square of the distance from the centre beyond which no point is a corner.
    reach: f64,
    /// The size at which the search may stop.
    enough: f64,
    points: &'a [Point],
    /// The smallest size so far, and that triangle's corners, once it is not the peak.
    size: f64,
    corners: Option<[usize; 3]>,
}

impl Search<'_> {
    /// The square of a side from a candidate that has the centre on its left, and ∞ for any other.
    #[inline]
    fn side(&self, from: usize, to: usize) -> f64 {
        let (from, to) = (self.points[from], self.points[to]);
        let counts =
            self.centre.is_left_of(from, to) & (square(self.centre.to(from)) <= self.reach);
        select_unpredictable(counts, squared_distance(from, to), f64::INFINITY)
    }

    fn try_all(&mut self, [firsts, seconds, thirds]: [Range<usize>; 3]) {
        for a in firsts {
            let thirds = thirds.start.max(a + 1)..thirds.end;
            // Each side is measured once, and a corner is dropped as soon as one of them is long.
            let mut last_sides = [(0, 0.0); MOST_WITHOUT_TREE];
            let mut count = 0;
            for c in thirds {
                last_sides[count] = (c, self.side(c, a));
                count += usize::from(last_sides[count].1 < self.size);
            }
            for b in (seconds.start.max(a + 1)..seconds.end).take_while(|_| count > 0) {
                let first_side = self.side(a, b);
                if first_side >= self.size {
                    continue;
                }
                for &(c, last_side) in &last_sides[..count] {
                    let size = larger(first_side, larger(self.side(b, c), last_side));
                    if size < self.size && self.centre.fits_in(size) {
                        (self.size, self.corners) = (size, Some([a, b, c]));
                    }
                }
            }
        }
    }

    /// Searches the triangles with one corner in each node.
    fn descend(&mut self, tree: &Tree, nodes: [Node; 3], known: &mut Sides) {
        let [a, b, c] = nodes.map(|node| tree.extents(node));
        if !self.centre.fits_in(larger(span(a, b), larger(span(b, c), span(c, a)))) {
            return;
        }
        // The widest node is split, down to single points: a few that lie on both sides of a hole
        // would pass every test with every pair of other nodes.
        let widths = [span(a, a), span(b, b), span(c, c)];
        let are_many = nodes.iter().any(|node| node.children().is_some());
        let splits = (0..3).filter_map(|corner| Some((corner, nodes[corner].halves_above(1)?)));
        let split = splits.filter(|_| are_many).max_by_key(|&(corner, _)| widths[corner].to_bits());
        let Some((corner, [first, second])) = split else {
            return self.try_all(nodes.map(Node::indices));
        };

        let branch = |child| {
            let mut nodes = nodes;
            nodes[corner] = child;
            (lower_bound(tree, nodes), nodes)
        };
        let (first, second) = (branch(first), branch(second));
        for (bound, nodes) in if second.0 < first.0 { [second, first] } else { [first, second] } {
            // Boxes alone would never tell between parallel walls, nor among near copies.
            let mut has_side = |&[from, to]: &[usize; 2]| {
                self.short_side(tree, nodes[from], nodes[to], known).is_some()
            };
            if bound < self.size && self.size > self.enough && SIDES.iter().all(&mut has_side) {
                self.descend(tree, nodes, known);
            }
        }
    }

    /// The square of some side from one node to another that is below the size so far.
    fn short_side(&self, tree: &Tree, from: Node, to: Node, known: &mut Sides) -> Option<f64> {
        let short = |length: f64| (length < self.size).then_some(length);
        let (a, b) = (tree.extents(from), tree.extents(to));
        short(squared_gap(a, b))?;
        let middle = |node: Node| node.indices().start.midpoint(node.indices().end);
        if let Some(length) = short(self.side(middle(from), middle(to))) {
            return Some(length);
        }
        if !self.may_hold_side(a, b) {
            return None;
        }
        let key = [from.number(), to.number()];
        match known.get(&key) {
            Some(&length) if length < self.size || length == f64::INFINITY => return short(length),
            _ => {}
        }
        let halves = match (from.children(), to.children()) {
            (Some([x, y]), _) if from.indices().len() >= to.indices().len() => {
                Some([[x, to], [y, to]])
            }
            (_, halves) => halves.map(|[x, y]| [[from, x], [from, y]]),
        };
        let found = match halves {
            Some(mut halves) => {
                let gap = |[from, to]: [Node; 2]| squared_gap(tree.extents(from), tree.extents(to));
                if gap(halves[1]) < gap(halves[0]) {
                    halves.swap(0, 1);
                }
                halves.into_iter().find_map(|[from, to]| self.short_side(tree, from, to, known))
            }
            None => from.indices().find_map(|a| to.indices().find_map(|b| short(self.side(a, b)))),
        };
        known.insert(key, found.unwrap_or(f64::INFINITY));
        found
    }

    /// Whether a side from one box to another can start at a candidate and pass the centre.
    #[inline]
    fn may_hold_side(&self, from: &[Extent], to: &[Extent]) -> bool {
        let seen = |extents: &[Extent]| {
            let corner = |end: usize| self.centre.to([extents[0][end], extents[1][end]]);
            let (low, high) = (corner(0), corner(1));
            [[low[0], high[0]], [low[1], high[1]]]
        };
        let most =
            |[a, b]: Extent, [c, d]: Extent| larger(larger(a * c, a * d), larger(b * c, b * d));
        let (u, v) = (seen(from), seen(to));
        let largest_cross = most(u[0], v[1]) + most([-u[1][0], -u[1][1]], v[0]);
        largest_cross >= -SLACK * self.centre.squared_radius
            && squared_gap(&u, &[[0.0; 2]; 2]) <= self.reach
    }
}

/// No triangle with its corners in these nodes, the lowest index first, has a smaller size.
#[inline]
fn lower_bound(tree: &Tree, [a, b, c]: [Node; 3]) -> f64 {
    if b.indices().end.min(c.indices().end) <= a.indices().start {
        return f64::INFINITY;
    }
    let (a, b, c) = (tree.extents(a), tree.extents(b), tree.extents(c));
    larger(squared_gap(a, b), larger(squared_gap(b, c), squared_gap(c, a)))
}

/// The square of the least distance between two boxes.
#[inline]
fn squared_gap(a: &[Extent], b: &[Extent]) -> f64 {
    square([gap(a[0], b[0]), gap(a[1], b[1])])
}

/// The square of the largest distance between two boxes.
#[inline]
fn span(a: &[Extent], b: &[Extent]) -> f64 {
    let along = |axis: usize| larger(a[axis][1] - b[axis][0], b[axis][1] - a[axis][0]);
    square([along(0), along(1)])
}
