//! Euclidean points in the plane, in close to linear time and memory.
//!
//! In the plane the loops of a Rips complex are the holes in the region that its triangles cover.
//! This engine follows those holes on the Delaunay triangulation, after arXiv 2502.20215.
//!
//! 1. Bars begin only at edges whose *lune*, the set of positions strictly nearer to both ends than
//!    they are to each other, holds no point. All of these are Delaunay edges. They form the
//!    relative neighbourhood graph, which contains the minimum spanning tree, and so gives H0.
//! 2. Each bounded face of that graph, a set of Delaunay triangles, holds exactly one hole, and
//!    [`filling`] finds the scale at which it closes.
//! 3. Going down through the graph's other edges, each one that is taken out unites two regions.
//!    It is the birth of whichever of their holes closes first. The outside never closes.
//!
//! The triangulation uses exact predicates. All other decisions compare squared lengths as `f64`
//! computes them, so until the last step each [`Edge::length`] here is a square.

mod cover;
mod delaunay;
mod filling;
mod predicates;
mod triangulation;

use tda_core::ElderForest;

use super::pairing::{Edge, Hole, Pairing, Scope};
use super::tree::{Tree, gap};
use delaunay::OUTSIDE;
use triangulation::{Border, Triangulation};

/// About the most memory of a point.
pub(super) const BYTES_PER_POINT: f64 = 350.0;

type Point = [f64; 2];

#[inline]
fn square([x, y]: Point) -> f64 {
    x * x + y * y
}

#[inline]
fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline]
fn squared_distance(a: Point, b: Point) -> f64 {
    square(minus(a, b))
}

/// Pairs distinct points, unless some are too close for the exact predicates.
pub(super) fn pair(coordinates: &[f64], scope: Scope) -> Option<Pairing> {
    let tree = Tree::new(coordinates, 2);
    let points: &[Point] = tree.coordinates().as_chunks().0;
    let Triangulation { triangles, mut borders, mut faces } = Triangulation::new(points)?;

    let mut merges = Vec::with_capacity(points.len());
    let mut components = ElderForest::new(points.len() as u32);
    borders.retain(|&Border { edge, .. }| {
        let joins = components.join(edge.ends[0], edge.ends[1], |x, y| x < y).is_some();
        if joins {
            merges.push(edge);
        }
        !joins
    });

    let mut loops = Vec::new();
    if scope.loops() {
        let mut nearest = vec![0.0; points.len()];
        for edge in merges.iter().rev() {
            edge.ends.iter().for_each(|&end| nearest[end as usize] = edge.length);
        }
        borders.retain(|&Border { edge, sides }| {
            let is_birth = has_empty_lune(&tree, &nearest, edge, merges[0].length);
            if !is_birth {
                faces.join(sides[0], sides[1], |x, y| x < y);
            }
            is_birth
        });
        let deaths = filling::of_each_face(points, &triangles, &mut faces);
        loops = pair_holes(&borders, &deaths, faces, scope.cycles);
    }

    let mut pairing = Pairing { merges, loops, ..Pairing::new(points.len()) };
    pairing.edges_mut().for_each(|edge| edge.length = edge.length.sqrt());
    pairing.cut_off(scope.max_scale);
    pairing.rename(tree.rows());
    Some(pairing)
}

/// `nearest` has the square of each point's distance to its nearest, and `shortest` is their least.
///
/// An edge starts no bar if shorter edges of the triangulation lead round it. An edge to a point in
/// its lune may be missing there, but then gives way to two whose squares are less by `shortest`.
/// Where rounding could hide that, as among near copies, the point must be well inside the lune.
fn has_empty_lune(tree: &Tree, nearest: &[f64], edge: Edge, shortest: f64) -> bool {
    let rounding = 8.0 * f64::EPSILON * edge.length;
    let reach = if shortest > 2.0 * rounding { edge.length } else { edge.length - rounding };
    // The tree would prune nothing for the spokes from the centre of a circle.
    if edge.ends.iter().any(|&end| nearest[end as usize] >= reach) {
        return true;
    }
    let points: &[Point] = tree.coordinates().as_chunks().0;
    let [a, b] = edge.ends.map(|end| points[end as usize]);
    let meets_lune = |node| {
        let extents = tree.extents(node);
        let gaps = |[x, y]: Point| [gap(extents[0], [x, x]), gap(extents[1], [y, y])];
        (square(gaps(a)) < reach) & (square(gaps(b)) < reach)
    };
    !Tree::any(tree.root(), &meets_lune, &mut |index| {
        let point = points[index];
        (squared_distance(a, point) < reach) & (squared_distance(b, point) < reach)
    })
}

/// Takes the `births` out, longest first. Each region's root is the face whose hole closes last.
fn pair_holes(
    births: &[Border],
    deaths: &[Edge],
    mut regions: ElderForest,
    cycles: bool,
) -> Vec<Hole> {
    // For each region, the births on its outline.
    let mut outlines = vec![Vec::new(); if cycles { deaths.len() } else { 0 }];
    if cycles {
        for (index, birth) in births.iter().enumerate() {
            birth.sides.iter().for_each(|&side| outlines[regions.root(side) as usize].push(index));
        }
    }

    let closes_later = |x: u32, y: u32| {
        x == OUTSIDE || y != OUTSIDE && deaths[x as usize].length > deaths[y as usize].length
    };
    let mut loops = Vec::with_capacity(births.len());
    for (index, &Border { edge: birth, sides }) in births.iter().enumerate().rev() {
        let Some(merge) = regions.join(sides[0], sides[1], closes_later) else { continue };
        let mut companions = Vec::new();
        if cycles {
            let mut outline = std::mem::take(&mut outlines[merge.younger as usize]);
            outline.retain(|&other| other < index);
            companions.extend(outline.iter().map(|&other| births[other].edge.ends));
            outlines[merge.elder as usize].append(&mut outline);
        }
        let death = deaths[merge.younger as usize];
        if birth.length < death.length {
            loops.push(Hole { birth, death: Some(death), companions });
        }
    }
    loops
}
