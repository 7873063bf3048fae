//! Inputs that know the distance of every pair, and the choice of a sweep for them.

use super::pairing::{Edge, Pairing, Scope};
use super::{MAX_DENSE_POINTS, MAX_EDGES, RipsBuffers, RipsError, dense, sparse};

/// Rows are computed this many entries at a time.
pub(super) const LANES: usize = 16;

/// Up to here a table of all pairs is small, and faster than any list of edges.
const ALWAYS_DENSE: usize = 2048;

/// The sparse sweep is the faster while under one pair in this many is an edge.
const PAIRS_PER_SPARSE_EDGE: f64 = 32.0;

/// Above this much memory, the smaller sweep is chosen over the faster.
const SMALL_BYTES: f64 = 256e6;

/// How many points have their neighbours counted to estimate the number of edges.
const SAMPLED_POINTS: usize = 32;

pub(super) trait Distances {
    fn points(&self) -> usize;

    /// The distance from `a` to `b < a`. It is never −0.
    fn between(&self, a: usize, b: usize) -> f64;

    /// Writes the distance from `a` to each `b < a` at `row[b]`, and anything in the rest of the
    /// row, whose length is a multiple of [`LANES`].
    fn fill_row(&self, a: usize, row: &mut [f64]) -> Result<(), RipsError>;

    /// Every edge up to the length `limit`, in any order.
    fn edges(&self, limit: f64) -> Result<Vec<Edge>, RipsError> {
        let mut row = vec![0.0; self.points().next_multiple_of(LANES)];
        let mut edges = Vec::new();
        for a in 0..self.points() {
            self.fill_row(a, &mut row)?;
            let near = row[..a].iter().enumerate().filter(|&(_, &length)| length <= limit);
            edges.extend(near.map(|(b, &length)| Edge::new(length, a, b)));
            check_edge_count(self.points(), edges.len() as f64)?;
        }
        Ok(edges)
    }

    /// Runs the sparse sweep.
    fn pair_sparsely(&self, scope: Scope) -> Result<Pairing, RipsError> {
        Ok(sparse::pair(self.points(), self.edges(scope.limit())?, scope))
    }
}

/// Runs the sweep that suits the number of edges.
pub(super) fn pair(
    distances: &dyn Distances,
    scope: Scope,
    buffers: &mut RipsBuffers,
) -> Result<Pairing, RipsError> {
    let points = distances.points();
    if points > ALWAYS_DENSE && scope.max_scale.is_finite() {
        let edges = estimate_edges(distances, scope.limit());
        let is_faster = edges * PAIRS_PER_SPARSE_EDGE < (points as f64).powi(2) / 2.0;
        let is_smaller = dense::bytes(points) > SMALL_BYTES.max(edges * sparse::BYTES_PER_EDGE);
        if is_faster || is_smaller || points > MAX_DENSE_POINTS {
            check_edge_count(points, edges)?;
            return distances.pair_sparsely(scope);
        }
    }
    dense::pair(distances, scope, buffers)
}

/// About how many edges are no longer than `limit`, at a cost that is linear in the points.
pub(super) fn estimate_edges(distances: &dyn Distances, limit: f64) -> f64 {
    let points = distances.points();
    let sample = (0..points).step_by(points / SAMPLED_POINTS + 1);
    let degree = |a: usize| {
        let is_near = |&b: &usize| a != b && distances.between(a.max(b), a.min(b)) <= limit;
        (0..points).filter(is_near).count() as f64
    };
    let share = points as f64 / sample.len().max(1) as f64;
    sample.map(degree).sum::<f64>() * share / 2.0
}

pub(super) fn check_edge_count(points: usize, edges: f64) -> Result<(), RipsError> {
    if edges > MAX_EDGES as f64 {
        return Err(RipsError::too_large(points, edges * sparse::BYTES_PER_EDGE));
    }
    Ok(())
}
