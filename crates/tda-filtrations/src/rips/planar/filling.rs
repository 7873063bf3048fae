//! The scale at which the hole in a face of the relative neighbourhood graph closes.
//!
//! A position is covered from the diameter of the smallest triangle of points around it, its
//! [*cover*](super::cover), and a hole closes when the last is covered. Only a few positions
//! and a few points need to be tried:
//!
//! - Moving away from its nearest points, an uncovered position never runs into a covered triangle.
//!   To cross an edge it would need a nearest point on its own side, within the circle on that
//!   edge, and that point would cover its side too. So while a hole lasts it holds a local maximum
//!   of the distance to the points: the circumcentre of a *peak*, a Delaunay triangle with no
//!   obtuse angle.
//! - A peak is itself around its centre. So only smaller triangles matter, and a peak that is
//!   smaller than the answer so far does not matter at all.
//! - The hole closes with a triangulation of its face, so the face's own points suffice.

use std::cmp::Reverse;

use tda_core::ElderForest;
use tda_core::compare::larger;

use super::cover::{Centre, Outline, SLACK, Triangle};
use super::delaunay::OUTSIDE;
use super::{Point, squared_distance};
use crate::rips::pairing::Edge;

const END: u32 = u32::MAX;

/// For the root of each bounded face, the edge at which its hole closes.
pub(super) fn of_each_face(
    points: &[Point],
    triangles: &[[u32; 3]],
    faces: &mut ElderForest,
) -> Vec<Edge> {
    // Chains each face's triangles, starting from its root.
    let mut next = vec![END; triangles.len()];
    let mut roots = Vec::new();
    for triangle in 0..triangles.len() as u32 {
        match faces.root(triangle) {
            OUTSIDE => {}
            root if root == triangle => roots.push(root),
            root => next[triangle as usize] = std::mem::replace(&mut next[root as usize], triangle),
        }
    }

    let mut deaths = vec![Edge::new(0.0, 0, 0); triangles.len()];
    let mut last_face = vec![OUTSIDE; points.len()];
    let (mut outline, mut peaks) = (Outline::default(), Vec::new());
    for root in roots {
        outline.clear();
        peaks.clear();
        let mut triangle = root;
        while triangle != END {
            let corners = triangles[triangle as usize];
            for corner in corners {
                if std::mem::replace(&mut last_face[corner as usize], root) != root {
                    outline.push(corner);
                }
            }
            if is_peak(corners.map(|corner| points[corner as usize])) {
                peaks.push(Triangle::new(points, corners));
            }
            triangle = next[triangle as usize];
        }
        peaks.sort_unstable_by_key(|peak| Reverse(peak.longest_side().order()));
        if let Some(cover) = largest_cover(points, &mut outline, &peaks) {
            deaths[root as usize] = cover.longest_side();
        }
    }
    deaths
}

#[inline]
fn is_peak([a, b, c]: [Point; 3]) -> bool {
    let [x, y, z] = [squared_distance(a, b), squared_distance(b, c), squared_distance(c, a)];
    2.0 * larger(x, larger(y, z)) <= (x + y + z) * (1.0 + SLACK)
}

/// The largest among the covers of the centres of `peaks`, which come largest first.
fn largest_cover(points: &[Point], outline: &mut Outline, peaks: &[Triangle]) -> Option<Triangle> {
    let (&first, others) = peaks.split_first()?;
    let mut largest = outline.cover(points, first, Centre::of(points, first), 0.0);
    let mut latest = largest;
    for &peak in others {
        if peak.size <= largest.size {
            break;
        }
        // Where a point faces an arc around it, one cover serves thousands of peaks.
        let centre = Centre::of(points, peak);
        if !centre.is_in(points, largest) && !centre.is_in(points, latest) {
            latest = outline.cover(points, peak, centre, largest.size);
            largest = if latest.size > largest.size { latest } else { largest };
        }
    }
    Some(largest)
}
