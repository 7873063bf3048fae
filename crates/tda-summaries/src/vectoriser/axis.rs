//! Evenly spaced sample points, over a range that is given or fitted.

use std::ops::RangeInclusive;

use tda_core::Interval;
use tda_core::options::check_finite_not_negative;

use super::{check_length, finite};
use crate::error::SummaryError;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Axis {
    pub(super) resolution: usize,
    pub(super) range: Option<RangeInclusive<f64>>,
}

impl Axis {
    pub(super) const fn new(resolution: usize) -> Self {
        Self { resolution, range: None }
    }

    pub(super) fn check(&self) -> Result<(), SummaryError> {
        check_length("the resolution", self.resolution)?;
        self.range.as_ref().map_or(Ok(()), |range| check_ends(*range.start(), *range.end()))
    }

    /// Samples from end to end of the range, at the very values that NumPy's `linspace` gives.
    pub(super) fn end_to_end(
        &self,
        values: impl Iterator<Item = f64>,
    ) -> Result<Vec<f64>, SummaryError> {
        let (low, high) = self.ends(values)?;
        let last = (self.resolution - 1).max(1);
        let step = (high - low) / last as f64;
        let sample = |i| if i == last { high } else { (low + i as f64 * step).min(high) };
        Ok((0..self.resolution).map(sample).collect())
    }

    /// [`end_to_end`](Self::end_to_end), fitted to the finite bars.
    pub(super) fn across(&self, batch: &[&[Interval]]) -> Result<Vec<f64>, SummaryError> {
        let bars = batch.iter().flat_map(|bars| finite(bars));
        self.end_to_end(bars.flat_map(|bar| [bar.birth, bar.death]))
    }

    /// The centres of the pixels that tile the range, and their width, unless that is no more than
    /// the rounding of the centres.
    pub(super) fn pixels(
        &self,
        values: impl Iterator<Item = f64>,
    ) -> Result<(Vec<f64>, Option<f64>), SummaryError> {
        let (low, high) = self.ends(values)?;
        let width = (high - low) / self.resolution as f64;
        let centres = (0..self.resolution).map(|i| low + (i as f64 + 0.5) * width).collect();
        Ok((centres, (width > f64::EPSILON * low.abs()).then_some(width)))
    }

    /// The given range, or else that of `values`, or else 0 to 1.
    fn ends(&self, values: impl Iterator<Item = f64>) -> Result<(f64, f64), SummaryError> {
        let widen = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
        let (low, high) = match &self.range {
            Some(range) => (*range.start(), *range.end()),
            None => values.map(|value| (value, value)).reduce(widen).unwrap_or((0.0, 1.0)),
        };
        check_ends(low, high).map(|()| (low, high))
    }
}

fn check_ends(low: f64, high: f64) -> Result<(), SummaryError> {
    check_finite_not_negative("the width of the range", high - low)?;
    Ok(())
}
