//! Silhouettes.

use std::ops::RangeInclusive;

use tda_core::Interval;

use super::axis::Axis;
use super::{Kind, Tent, Vectoriser, check_power, finite, weight};
use crate::{Batch, SummaryError};

/// The weighted mean of the bars' tents, at evenly spaced scales.
///
/// A bar's tent is the distance to its nearer end inside the bar, and 0 outside, whichever way
/// the bar runs. It is unscaled: GUDHI's is √2 times as high. Essential bars are left out,
/// unless the diagram has a maximum scale for them to end at. The silhouette of no bars is 0.
///
/// ```
/// use tda_core::{Diagram, Direction};
/// use tda_summaries::Silhouette;
///
/// let batch = [Diagram::new(Direction::Rising, vec![vec![(0.0, 4.0).into(), (0.0, 2.0).into()]])?];
/// let mean = Silhouette::new().weight_power(0.0).resolution(5).fit(&batch, 0)?;
/// assert_eq!(mean.vectorise(&batch[0])?.to_vec(), [0.0, 1.0, 1.0, 0.5, 0.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Silhouette {
    axis: Axis,
    power: f64,
}

impl Default for Silhouette {
    fn default() -> Self {
        Self::new()
    }
}

impl Silhouette {
    /// A silhouette of 100 samples over a fitted range, with each bar weighted by its lifespan.
    pub const fn new() -> Self {
        Self { axis: Axis::new(100), power: 1.0 }
    }

    /// Weights each bar by this power of its lifespan: 1 by default, and 0 for equal weights.
    pub const fn weight_power(mut self, power: f64) -> Self {
        self.power = power;
        self
    }

    /// Sets the number of samples, which is 100 by default.
    pub const fn resolution(mut self, samples: usize) -> Self {
        self.axis.resolution = samples;
        self
    }

    /// Sets the first and last sample, instead of fitting them.
    pub const fn range(mut self, range: RangeInclusive<f64>) -> Self {
        self.axis.range = Some(range);
        self
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SummaryError::InvalidOption`].
    pub fn check(&self) -> Result<(), SummaryError> {
        self.axis.check()?;
        check_power(self.power)
    }

    /// Fixes the samples for one dimension. Unless a range was set, they span the finite bars
    /// of `diagrams`, or 0 to 1 if there are none.
    ///
    /// # Errors
    /// An option out of range, diagrams of opposite directions, or one that lacks the dimension.
    pub fn fit(
        &self,
        diagrams: &(impl Batch + ?Sized),
        dimension: usize,
    ) -> Result<Vectoriser, SummaryError> {
        self.check()?;
        let kind = Kind::Silhouette { power: self.power };
        Vectoriser::fit(&diagrams.diagrams(), dimension, |batch| {
            Ok((self.axis.across(batch)?, kind))
        })
    }
}

pub(super) fn fill(row: &mut [f64], samples: &[f64], bars: &[Interval], power: f64) {
    // Weights are relative to the longest bar's, so that no power overflows.
    let longest = finite(bars).map(|bar| bar.lifespan()).fold(0.0, f64::max);
    let mut total = 0.0;
    for bar in finite(bars) {
        let (tent, weight) = (Tent::over(bar), weight(bar.lifespan() / longest, power));
        total += weight;
        let inside = samples.partition_point(|&sample| sample <= tent.start)
            ..samples.partition_point(|&sample| sample < tent.end);
        for (sum, &sample) in row[inside.clone()].iter_mut().zip(&samples[inside]) {
            *sum += weight * tent.height_at(sample);
        }
    }
    if total != 0.0 {
        row.iter_mut().for_each(|sum| *sum /= total);
    }
}
