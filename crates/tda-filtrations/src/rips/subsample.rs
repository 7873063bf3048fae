//! Farthest-point subsampling, also called the greedy permutation or maxmin landmarks.

use ndarray::{ArrayRef, Dimension};
use tda_core::compare::smaller;
use tda_core::{Scalar, memory};

use super::cloud::Cloud;
use super::distances::{Distances, LANES};
use super::{Rips, RipsError};
use crate::VectorLevel;

/// Points that are spread evenly over a cloud, from [`Rips::farthest_points`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Subsample {
    /// The rows that were chosen, in order, from row 0.
    pub rows: Vec<usize>,
    /// The covering radius: no point is farther than this from a chosen one. Under a true metric,
    /// the subsample's diagram is within twice this of the cloud's, in bottleneck distance.
    pub radius: f64,
}

impl Rips {
    /// Chooses `count` of the `points`, or all if they are fewer, each as far as can be from those
    /// before it: ripser.py's `n_perm`.
    ///
    /// Of the options, only the [`metric`](Self::metric) counts. It takes `count` passes over the
    /// points. Among equally far points the first row is chosen.
    ///
    /// ```
    /// use ndarray::{Axis, array};
    /// use tda_filtrations::Rips;
    ///
    /// let points = array![[0, 0], [1, 0], [9, 0], [4, 0]];
    /// let sample = Rips::new().farthest_points(&points, 3)?;
    /// assert_eq!((&sample.rows[..], sample.radius), (&[0, 2, 3][..], 1.0));
    /// let diagram = Rips::new().persistence(&points.select(Axis(0), &sample.rows))?;
    /// assert_eq!(diagram.betti_numbers(4.0), [2, 0]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence).
    pub fn farthest_points<A: Scalar, D: Dimension>(
        &self,
        points: &ArrayRef<A, D>,
        count: usize,
    ) -> Result<Subsample, RipsError> {
        choose(Cloud::new(points)?, &Self::new().metric(self.metric.clone()), count)
    }
}

fn choose(cloud: Cloud, options: &Rips, count: usize) -> Result<Subsample, RipsError> {
    let job = |distances: &dyn Distances, _| greedy_permutation(distances, count);
    let (sample, _, factor) = cloud.measure(options, VectorLevel::default(), job)?;
    Ok(Subsample { radius: sample.radius / factor, ..sample })
}

fn greedy_permutation(distances: &dyn Distances, count: usize) -> Result<Subsample, RipsError> {
    const CHOSEN: f64 = -1.0;
    let points = distances.points();
    let mut to_sample = memory::filled(points, f64::INFINITY)?;
    let mut lengths = memory::filled(points.next_multiple_of(LANES), 0.0)?;
    let (mut rows, mut next) = (Vec::new(), 0);
    while rows.len() < count.min(points) {
        let (chosen, mut farthest) = (next, CHOSEN);
        rows.push(chosen);
        to_sample[chosen] = CHOSEN;
        distances.fill_whole_row(chosen, &mut lengths);
        for (point, (least, &value)) in to_sample.iter_mut().zip(&lengths).enumerate() {
            if value.is_nan() || value < 0.0 {
                let (row, col) = (point.max(chosen), point.min(chosen));
                return Err(RipsError::InvalidDistance { row, col, value });
            }
            *least = smaller(*least, value);
            if *least > farthest {
                std::hint::cold_path();
                (next, farthest) = (point, *least);
            }
        }
    }
    Ok(Subsample { rows, radius: to_sample.into_iter().fold(0.0, f64::max) })
}
