//! Inputs that know the distance of every pair.

use tda_core::memory;

use super::pairing::Edge;
use super::{MAX_EDGES, RipsError, sparse};

/// Rows are computed this many entries at a time.
pub(super) const LANES: usize = 16;

/// How many points have their neighbours counted to estimate the number of edges.
const SAMPLED_POINTS: usize = 32;

/// Edges whose ends may be numbered otherwise than the points.
pub(super) struct NearEdges {
    pub(super) edges: Vec<Edge>,
    /// The point that each end stands for.
    pub(super) names: Option<Vec<u32>>,
}

pub(super) trait Distances {
    fn points(&self) -> usize;

    /// The distance from `a` to `b < a`. It is never −0.
    fn between(&self, a: usize, b: usize) -> f64;

    /// Writes the distance from `a` to each `b < a` at `row[b]`, and anything in the rest of the
    /// row, whose length is a multiple of [`LANES`].
    fn fill_row(&self, a: usize, row: &mut [f64]) -> Result<(), RipsError>;

    /// As [`fill_row`](Self::fill_row), for every point, with no check of the distances.
    fn fill_whole_row(&self, a: usize, row: &mut [f64]) {
        for (b, length) in row[..self.points()].iter_mut().enumerate() {
            *length = if a == b { 0.0 } else { self.between(a.max(b), a.min(b)) };
        }
    }

    /// Every edge up to the length `limit`, in any order.
    fn edges(&self, limit: f64) -> Result<Vec<Edge>, RipsError> {
        let mut row = vec![0.0; self.points().next_multiple_of(LANES)];
        let mut edges = Vec::new();
        if limit == f64::MAX {
            crate::memory::try_reserve(&mut edges, self.points() * self.points() / 2)?;
        }
        for a in 0..self.points() {
            self.fill_row(a, &mut row)?;
            memory::reserve(&mut edges, a)?;
            let near = row[..a].iter().enumerate().filter(|&(_, &length)| length <= limit);
            edges.extend(near.map(|(b, &length)| Edge::new(length, a, b)));
            check_edge_count(self.points(), edges.len() as f64)?;
        }
        Ok(edges)
    }

    /// As [`edges`](Self::edges), where they are few.
    fn near_edges(&self, limit: f64) -> Result<NearEdges, RipsError> {
        Ok(NearEdges { edges: self.edges(limit)?, names: None })
    }

    /// The minimum spanning forest up to the length `limit`, shortest edge first, where that is
    /// better found without a table of all pairs.
    fn spanning_forest(&self, _limit: f64) -> Result<Option<Vec<Edge>>, RipsError> {
        Ok(None)
    }

    /// Visits each point with its distances to the `count` nearest others, rising.
    fn nearest(&self, count: usize, visit: &mut dyn FnMut(usize, &[f64])) -> Result<(), RipsError> {
        let mut row = vec![0.0; self.points().next_multiple_of(LANES)];
        let mut lengths = Vec::with_capacity(self.points());
        for a in 0..self.points() {
            self.fill_row(a, &mut row)?;
            lengths.clear();
            lengths.extend_from_slice(&row[..a]);
            lengths.extend((a + 1..self.points()).map(|b| self.between(b, a)));
            if count < lengths.len() {
                lengths.select_nth_unstable_by(count, f64::total_cmp);
            }
            lengths.truncate(count);
            lengths.sort_unstable_by(f64::total_cmp);
            visit(a, &lengths);
        }
        Ok(())
    }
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
        return Err(RipsError::too_large(points, sparse::bytes(points, edges)));
    }
    Ok(())
}
