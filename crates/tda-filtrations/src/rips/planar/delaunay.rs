//! The Delaunay triangulation, by Bowyer–Watson insertion with exact predicates.

use tda_core::compare::larger;

use super::Point;
use super::predicates::{is_in_circle, orientation};

/// The number of the unbounded face.
pub(super) const OUTSIDE: u32 = 0;

/// 2⁻¹⁴². Smaller coordinates are taken as zero, so that no product of four differences underflows.
const LEAST_COORDINATE: f64 = 1.0 / (1u128 << 71) as f64 / (1u128 << 71) as f64;

/// Each pass of insertions has this many times the points of the one before.
const REFINEMENT: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    /// Anticlockwise.
    pub(super) corners: [u32; 3],
    /// The triangle beyond the side that starts at each corner.
    neighbours: [u32; 3],
}

/// A side, with its own triangle on the left.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) ends: [u32; 2],
    pub(super) beyond: u32,
}

impl Triangle {
    #[inline]
    pub(super) fn sides(&self) -> [Side; 3] {
        [self.side(0), self.side(1), self.side(2)]
    }

    /// The side that starts at a corner. Corners are counted round and round.
    #[inline]
    fn side(&self, corner: usize) -> Side {
        let ends = [self.corners[corner % 3], self.corners[(corner + 1) % 3]];
        Side { ends, beyond: self.neighbours[corner % 3] }
    }

    #[inline]
    fn corner_at(&self, vertex: u32) -> usize {
        usize::from(self.corners[1] == vertex) + 2 * usize::from(self.corners[2] == vertex)
    }
}

/// The triangles of `points`, which come in the order of a k-d tree, unless two of them coincide.
///
/// Three more vertices, numbered after the points, make a frame around them, so that points on one
/// line are no special case. It is too far to disturb any bounded face.
pub(super) fn triangulate(points: &[Point]) -> Option<Vec<Triangle>> {
    let far = 16.0 * points.as_flattened().iter().fold(0.0, |far, x| larger(far, x.abs()));
    let flushed = |point: &Point| point.map(|x| if x.abs() < LEAST_COORDINATE { 0.0 } else { x });
    let frame = [[-far, -far], [far, -far], [0.0, far]];
    let corners = [0, 1, 2].map(|corner| points.len() as u32 + corner);
    let mut triangles = Vec::with_capacity(2 * points.len() + 2);
    // The first stands for the outside.
    triangles.resize(2, Triangle { corners, neighbours: [OUTSIDE; 3] });
    let vertices = points.iter().chain(&frame).map(flushed).collect();
    let mut mesh = Mesh { vertices, triangles, ..Mesh::default() };

    // With ever finer samples, each point lands near the one before, and changes few triangles,
    // whatever the cloud's shape.
    let passes = points.len().checked_ilog(REFINEMENT)?;
    mesh.insert(0)?;
    for step in (0..=passes).rev().map(|pass| REFINEMENT.pow(pass)) {
        for (count, vertex) in (0..points.len() as u32).step_by(step).enumerate() {
            if count % REFINEMENT != 0 {
                mesh.insert(vertex)?;
            }
        }
    }
    Some(mesh.triangles)
}

#[derive(Default)]
struct Mesh {
    vertices: Vec<Point>,
    triangles: Vec<Triangle>,
    /// The triangles whose circumcircles hold the new point, and the sides around them all.
    cavity: Vec<u32>,
    outline: Vec<Side>,
    uncrossed: Vec<Side>,
}

impl Mesh {
    /// Replaces the cavity of `vertex` by a fan around it, unless another vertex is there already.
    fn insert(&mut self, vertex: u32) -> Option<()> {
        let point = self.vertices[vertex as usize];
        let first = self.locate(point);
        let triangle = self.triangles[first as usize];
        (!self.positions(&triangle).contains(&point)).then_some(())?;

        // No vertex is inside the cavity, so its triangles form a tree, and a depth-first search
        // meets the outline in anticlockwise order.
        self.cavity.clear();
        self.outline.clear();
        self.cavity.push(first);
        self.uncrossed.extend(triangle.sides().into_iter().rev());
        while let Some(side) = self.uncrossed.pop() {
            let next = &self.triangles[side.beyond as usize];
            if side.beyond != OUTSIDE && is_in_circle(self.positions(next), point) {
                let corner = next.corner_at(side.ends[0]);
                self.cavity.push(side.beyond);
                self.uncrossed.extend([next.side(corner + 1), next.side(corner)]);
            } else {
                self.outline.push(side);
            }
        }

        // The fan has two triangles more than the cavity.
        let count = self.triangles.len() as u32;
        self.cavity.extend([count, count + 1]);
        self.triangles.extend([triangle; 2]);
        let mut previous = count + 1;
        for (index, &Side { ends: [a, b], beyond }) in self.outline.iter().enumerate() {
            let (number, next) =
                (self.cavity[index], *self.cavity.get(index + 1).unwrap_or(&first));
            self.triangles[number as usize] =
                Triangle { corners: [a, b, vertex], neighbours: [beyond, next, previous] };
            let beyond = &mut self.triangles[beyond as usize];
            beyond.neighbours[beyond.corner_at(b)] = number;
            previous = number;
        }
        Some(())
    }

    /// A triangle that holds `point`, by a walk from the newest. In a Delaunay triangulation, such
    /// a walk never returns to a triangle.
    fn locate(&self, point: Point) -> u32 {
        let (mut previous, mut current) = (OUTSIDE, self.triangles.len() as u32 - 1);
        loop {
            let faces_point = |side: &Side| {
                let [a, b] = side.ends.map(|end| self.vertices[end as usize]);
                side.beyond != previous && orientation(a, b, point) < 0.0
            };
            match self.triangles[current as usize].sides().into_iter().find(faces_point) {
                Some(side) => (previous, current) = (current, side.beyond),
                None => return current,
            }
        }
    }

    #[inline]
    fn positions(&self, triangle: &Triangle) -> [Point; 3] {
        triangle.corners.map(|corner| self.vertices[corner as usize])
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::rips::planar::predicates::coord;

    #[test]
    fn every_circumcircle_is_empty_in_exact_arithmetic() {
        for (period, delay) in [(4.0, 1.0), (8.0, 2.0), (6.0, 1.0), (2.0, 0.5), (40.1, 10.025)] {
            let wave = |t: f64| (TAU / period * t).sin();
            let times = (0..300).map(|t| f64::from(97 * t));
            let mut points = Vec::from_iter(times.map(|t| [wave(t), wave(t + delay)]));
            points.sort_by(|a, b| a.partial_cmp(b).unwrap());
            points.dedup();
            let triangles = triangulate(&points).unwrap();
            assert_eq!(triangles.len(), 2 * points.len() + 2);
            for Triangle { corners, .. } in triangles {
                let corners = corners.map(|corner| points.get(corner as usize).copied().map(coord));
                let [Some(a), Some(b), Some(c)] = corners else { continue };
                assert!(robust::orient2d(a, b, c) > 0.0);
                assert!(points.iter().all(|&p| robust::incircle(a, b, c, coord(p)) <= 0.0));
            }
        }
    }
}
