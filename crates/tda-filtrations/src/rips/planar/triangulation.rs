//! The Delaunay triangulation, less the edges that plainly start no bar.

use tda_core::ElderForest;
use tda_core::compare::{larger, smaller};

use super::delaunay::{self, OUTSIDE};
use super::{Point, squared_distance};
use crate::rips::pairing::Edge;

/// The exact predicates take coordinates under 2⁻¹⁴² as zero. Beside a longer edge than one with
/// this square, that is far below rounding.
const SHORTEST_SQUARE: f64 = 1e-48;

/// An edge, with the triangles on its two sides.
#[derive(Clone, Copy)]
pub(super) struct Border {
    pub(super) edge: Edge,
    pub(super) sides: [u32; 2],
}

pub(super) struct Triangulation {
    /// The corners of each triangle, anticlockwise. They mean nothing in the face [`OUTSIDE`].
    pub(super) triangles: Vec<[u32; 3]>,
    /// The edges that are not strictly the longest of a triangle, shortest first.
    pub(super) borders: Vec<Border>,
    /// The triangles, united across every other edge. The root is the lowest number.
    pub(super) faces: ElderForest,
}

impl Triangulation {
    /// Triangulates points in the order of a k-d tree, unless some are too close.
    pub(super) fn new(points: &[Point]) -> Option<Self> {
        let triangles = delaunay::triangulate(points)?;
        let mut faces = ElderForest::new(triangles.len() as u32);
        let is_point = |&corner: &u32| (corner as usize) < points.len();
        let length = |a: u32, b: u32| squared_distance(points[a as usize], points[b as usize]);
        // An edge that is longer than a triangle's middle side has the third corner in its lune.
        let mut middle_sides = vec![f64::INFINITY; triangles.len()];
        for (triangle, number) in triangles.iter().zip(0..) {
            if triangle.corners.iter().all(is_point) {
                let [a, b, c] = triangle.corners;
                let [x, y, z] = [length(a, b), length(b, c), length(c, a)];
                middle_sides[number as usize] = larger(smaller(x, y), smaller(larger(x, y), z));
            } else {
                faces.join(OUTSIDE, number, |x, y| x < y);
            }
        }

        let mut borders = Vec::with_capacity(3 * points.len() / 2);
        for (triangle, number) in triangles.iter().zip(0..) {
            for side in triangle.sides() {
                // Each edge is met from both sides, once with its lower end first.
                if side.ends[0] > side.ends[1] || !is_point(&side.ends[1]) {
                    continue;
                }
                let (length, sides) = (length(side.ends[0], side.ends[1]), [number, side.beyond]);
                if sides.iter().any(|&side| length > middle_sides[side as usize]) {
                    faces.join(sides[0], sides[1], |x, y| x < y);
                } else {
                    borders.push(Border { edge: Edge { length, ends: side.ends }, sides });
                }
            }
        }
        borders.sort_unstable_by_key(|border| border.edge.order());
        let triangles = triangles.into_iter().map(|triangle| triangle.corners).collect();
        (borders.first()?.edge.length >= SHORTEST_SQUARE).then_some(Self {
            triangles,
            borders,
            faces,
        })
    }
}
