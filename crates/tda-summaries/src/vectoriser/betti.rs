//! Betti curves.

use std::ops::RangeInclusive;

use tda_core::{Direction, Interval};

use super::axis::Axis;
use super::{Kind, Vectoriser};
use crate::{Batch, SummaryError};

/// The number of bars alive at evenly spaced scales.
///
/// A bar counts at its birth and not at its death, whichever way it runs. Essential bars
/// count too. [`Vectoriser`] has an example.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct BettiCurve {
    axis: Axis,
}

impl Default for BettiCurve {
    fn default() -> Self {
        Self::new()
    }
}

impl BettiCurve {
    /// A curve of 100 samples over a fitted range.
    pub const fn new() -> Self {
        Self { axis: Axis::new(100) }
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
        self.axis.check()
    }

    /// Fixes the samples for one dimension. Unless a range was set, they span the finite ends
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
        Vectoriser::fit(&diagrams.diagrams(), dimension, |batch| {
            let ends = batch.iter().copied().flatten().flat_map(|bar| [bar.birth, bar.death]);
            Ok((self.axis.end_to_end(ends.filter(|end| end.is_finite()))?, Kind::Betti))
        })
    }
}

pub(super) fn fill(row: &mut [f64], samples: &[f64], bars: &[Interval], direction: Direction) {
    // Read upwards, a falling bar starts just after its death and stops just after its birth.
    let (step, index): (f64, &dyn Fn(f64) -> usize) = match direction {
        Direction::Rising => (1.0, &|end| samples.partition_point(|&sample| sample < end)),
        Direction::Falling => (-1.0, &|end| samples.partition_point(|&sample| sample <= end)),
    };
    let mut changes = vec![0.0; samples.len() + 1];
    for bar in bars {
        changes[index(bar.birth)] += step;
        changes[index(bar.death)] -= step;
    }
    let mut alive = 0.0;
    for (count, change) in row.iter_mut().zip(changes) {
        alive += change;
        *count = alive;
    }
}
