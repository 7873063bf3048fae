//! Points that enter at values of their own.
//!
//! An edge never enters before its ends, so the values only lengthen edges, and the engines need
//! not know of them. They then give the births of H0.

use std::sync::Arc;

use tda_core::compare::larger;
use tda_core::memory;

use tda_core::options::check_range;

use super::RipsError;
use super::distances::{Distances, NearEdges};
use super::pairing::Edge;

/// Where the values come from.
#[derive(Clone, Debug)]
pub(super) enum VertexValues {
    Given(Arc<[f64]>),
    /// Twice the root mean square distance to so many nearest points, a point itself among them.
    DistanceToMeasure(usize),
}

/// Gives a visitor each point with its distances to so many nearest others, or to all it has.
pub(super) type Nearest<'a> =
    &'a dyn Fn(usize, &mut dyn FnMut(usize, &[f64])) -> Result<(), RipsError>;

pub(super) struct Weights {
    /// In the unit of the distances.
    pub(super) values: Vec<f64>,
    /// How much of each end's value is added to an edge.
    share: f64,
}

impl VertexValues {
    /// The values that the caller gave, if any.
    pub(super) fn given(&self) -> &[f64] {
        if let Self::Given(values) = self { values } else { &[] }
    }

    /// The weights of `points` whose distances are `factor` times the caller's.
    pub(super) fn weights(
        &self,
        points: usize,
        factor: f64,
        nearest: Nearest<'_>,
    ) -> Result<Weights, RipsError> {
        match *self {
            Self::Given(ref values) if values.len() != points => {
                Err(RipsError::VertexCount { values: values.len(), points })
            }
            Self::Given(ref values) => match values.iter().position(|value| value.is_nan()) {
                Some(row) => Err(RipsError::NanVertex { row }),
                None => {
                    Ok(Weights::of(memory::collect(values.iter().map(|value| value * factor))?))
                }
            },
            Self::DistanceToMeasure(neighbours) => {
                check_range(
                    "the number of neighbours",
                    neighbours as f64,
                    1.0..=points.max(1) as f64,
                )?;
                let mut values = memory::filled(points, f64::INFINITY)?;
                nearest(neighbours - 1, &mut |point, lengths| {
                    if lengths.len() + 1 == neighbours {
                        values[point] = 2.0 * root_mean_square(lengths, neighbours);
                    }
                })?;
                match values.iter().position(|value| !value.is_finite()) {
                    Some(row) => Err(RipsError::FewNeighbours { row, neighbours }),
                    None => Ok(Weights { values, share: 0.5 }),
                }
            }
        }
    }
}

/// Over `count` lengths, of which those not given are zero. `lengths` rise.
fn root_mean_square(lengths: &[f64], count: usize) -> f64 {
    let unit = lengths.last().map_or(1.0, |&longest| longest.max(f64::MIN_POSITIVE));
    unit * (lengths.iter().map(|length| (length / unit).powi(2)).sum::<f64>() / count as f64).sqrt()
}

impl Weights {
    pub(super) fn of(values: Vec<f64>) -> Self {
        Self { values, share: 0.0 }
    }

    #[inline]
    fn lengthen(&self, length: f64, a: usize, b: usize) -> f64 {
        let (a, b) = (self.values[a], self.values[b]);
        let added = if self.share > 0.0 { self.share * (a + b) } else { 0.0 };
        larger(b, larger(a, length + added))
    }

    /// Lengthens `edges`, whose ends have these `names`, and keeps those within `limit`.
    pub(super) fn apply(&self, edges: &mut Vec<Edge>, names: Option<&[u32]>, limit: f64) {
        edges.retain_mut(|edge| {
            let [a, b] =
                edge.ends.map(|end| names.map_or(end, |names| names[end as usize]) as usize);
            edge.length = self.lengthen(edge.length, a, b);
            edge.length <= limit
        });
    }
}

/// Runs `job` on `distances` as `values` lengthen them, and also returns the values. `factor` is
/// the unit of the caller in that of the distances.
pub(super) fn with<R>(
    values: Option<&VertexValues>,
    distances: &dyn Distances,
    factor: f64,
    job: impl FnOnce(&dyn Distances) -> Result<R, RipsError>,
) -> Result<(R, Vec<f64>), RipsError> {
    let Some(values) = values else { return Ok((job(distances)?, Vec::new())) };
    let weights = values
        .weights(distances.points(), factor, &|count, visit| distances.nearest(count, visit))?;
    let result = job(&Weighted(distances, &weights))?;
    let mut births = weights.values;
    births.iter_mut().for_each(|birth| *birth /= factor);
    Ok((result, births))
}

struct Weighted<'a>(&'a dyn Distances, &'a Weights);

impl Distances for Weighted<'_> {
    fn points(&self) -> usize {
        self.0.points()
    }

    fn between(&self, a: usize, b: usize) -> f64 {
        self.1.lengthen(self.0.between(a, b), a, b)
    }

    fn fill_row(&self, a: usize, row: &mut [f64]) -> Result<(), RipsError> {
        self.0.fill_row(a, row)?;
        row[..a].iter_mut().enumerate().for_each(|(b, x)| *x = self.1.lengthen(*x, a, b));
        Ok(())
    }

    fn near_edges(&self, limit: f64) -> Result<NearEdges, RipsError> {
        let mut near = self.0.near_edges(limit)?;
        self.1.apply(&mut near.edges, near.names.as_deref(), limit);
        Ok(near)
    }
}
