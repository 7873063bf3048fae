//! Points on a line, where all built-in metrics are the same.
//!
//! Components join across the gaps between neighbours. There are no loops: any longer edge has a
//! point between its ends, which is joined to both by then.

use super::RipsError;
use super::pairing::{Edge, Pairing, Scope};

pub(super) fn pair(coordinates: &[f64], scope: Scope) -> Result<Pairing, RipsError> {
    let mut points = Vec::from_iter(coordinates.iter().copied().zip(0..));
    points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let gap = |&[(x, a), (y, b)]: &[(f64, usize); 2]| Edge::new(y - x, a, b);
    let gaps = points.array_windows().map(gap);
    let mut merges = Vec::from_iter(gaps.filter(|edge| edge.length <= scope.max_scale));
    merges.sort_unstable_by_key(Edge::order);
    merges.last().map_or(Ok(()), Edge::check_finite)?;
    Ok(Pairing { points: points.len(), merges, loops: Vec::new() })
}
