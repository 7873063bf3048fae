//! Persistence images.

use std::f64::consts::TAU;
use std::ops::{Range, RangeInclusive};

use tda_core::Interval;
use tda_core::options::check_positive;

use super::axis::Axis;
use super::{Kind, Vectoriser, check_power, check_samples, check_shape, finite, weight};
use crate::Batch;
use crate::error::SummaryError;

/// This many standard deviations further out, a Gaussian is below the rounding error of its largest
/// pixel.
const REACH: f64 = 9.0;

/// A weighted sum of Gaussians, one for each bar, on the plane of birth and lifespan.
///
/// Each pixel is the density at its centre. Lifespan rises from the first image row to the last,
/// and birth from the first column to the last, whichever way the bars run. Essential bars
/// are left out, unless the diagram has a maximum scale for them to end at.
///
/// ```
/// use tda_core::{Diagram, Direction};
/// use tda_summaries::PersistenceImage;
///
/// let batch = [Diagram::new(Direction::Rising, vec![vec![(2.5, 4.0).into()]])?];
/// let options = PersistenceImage::new().birth_range(0.0..=4.0).lifespan_range(0.0..=2.0);
/// let image = options.resolution(2, 4).bandwidth(0.5).fit(&batch, 0)?;
/// let pixels = image.vectorise(&batch[0])?.into_shape_with_order(image.shape())?;
/// assert!(pixels.iter().all(|&pixel| pixel <= pixels[[1, 2]]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct PersistenceImage {
    births: Axis,
    lifespans: Axis,
    bandwidth: Option<f64>,
    power: f64,
}

impl Default for PersistenceImage {
    fn default() -> Self {
        Self::new()
    }
}

impl PersistenceImage {
    /// An image of 20 × 20 pixels over fitted ranges, with each bar weighted by its lifespan.
    pub const fn new() -> Self {
        Self { births: Axis::new(20), lifespans: Axis::new(20), bandwidth: None, power: 1.0 }
    }

    /// Sets the number of pixels in lifespan (`rows`) and in birth (`cols`).
    pub const fn resolution(mut self, rows: usize, cols: usize) -> Self {
        (self.lifespans.resolution, self.births.resolution) = (rows, cols);
        self
    }

    /// Sets the outer edges of the columns. By default they span the finite bars' births.
    pub const fn birth_range(mut self, range: RangeInclusive<f64>) -> Self {
        self.births.range = Some(range);
        self
    }

    /// Sets the outer edges of the rows. By default they run from 0 to the longest finite bar.
    pub const fn lifespan_range(mut self, range: RangeInclusive<f64>) -> Self {
        self.lifespans.range = Some(range);
        self
    }

    /// Sets the Gaussians' standard deviation. By default it is one pixel on each axis, so that
    /// no bar falls between the samples. An axis with no extent, such as the births of Rips H0,
    /// takes the other's.
    pub const fn bandwidth(mut self, deviation: f64) -> Self {
        self.bandwidth = Some(deviation);
        self
    }

    /// Weights each bar by this power of its lifespan: 1 by default, and 0 for equal weights.
    pub const fn weight_power(mut self, power: f64) -> Self {
        self.power = power;
        self
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SummaryError::InvalidOption`].
    pub fn check(&self) -> Result<(), SummaryError> {
        self.births.check()?;
        self.lifespans.check()?;
        check_shape((self.lifespans.resolution, self.births.resolution))?;
        check_positive("the bandwidth", self.bandwidth.unwrap_or(1.0))?;
        check_power(self.power)
    }

    /// Fixes the pixels for one dimension. A range that was not set is fitted to `diagrams`, and
    /// is 0 to 1 if they have no finite bar.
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
            let bars = || batch.iter().flat_map(|bars| finite(bars));
            let (births, width) = self.births.pixels(bars().map(|bar| bar.birth))?;
            let (lifespans, height) =
                self.lifespans.pixels(bars().flat_map(|bar| [0.0, bar.lifespan()]))?;
            let pixel = [width.or(height), height.or(width)];
            let bandwidths = pixel.map(|side| self.bandwidth.or(side).unwrap_or(0.0));
            Ok((births, Kind::Image(Kernel { lifespans, bandwidths, power: self.power })))
        })
    }
}

/// What a fitted image needs besides the births of its columns.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Kernel {
    pub(super) lifespans: Vec<f64>,
    /// Along births, then along lifespans.
    bandwidths: [f64; 2],
    power: f64,
}

impl Kernel {
    pub(super) fn check(&self) -> Result<(), SummaryError> {
        for bandwidth in self.bandwidths {
            check_positive("the bandwidth", bandwidth)?;
        }
        check_samples(&self.lifespans)?;
        check_power(self.power)
    }

    /// A Gaussian is the product of one along each axis, so a bar costs an exponential for each row
    /// and each column within its [`REACH`].
    pub(super) fn fill(&self, pixels: &mut [f64], births: &[f64], bars: &[Interval]) {
        let [per_birth, per_lifespan] = self.bandwidths.map(f64::recip);
        let bell = |deviations: f64| (-0.5 * deviations.powi(2)).exp();
        let mut across = Vec::with_capacity(births.len());
        for bar in finite(bars) {
            let lifespan = bar.lifespan();
            let peak = weight(lifespan, self.power) * per_lifespan * per_birth / TAU;
            let cols = within_reach(births, bar.birth, self.bandwidths[0]);
            across.clear();
            across.extend(
                births[cols.clone()].iter().map(|birth| bell((birth - bar.birth) * per_birth)),
            );
            for row in within_reach(&self.lifespans, lifespan, self.bandwidths[1]) {
                let height = peak * bell((self.lifespans[row] - lifespan) * per_lifespan);
                let row = &mut pixels[row * births.len()..][cols.clone()];
                row.iter_mut().zip(&across).for_each(|(pixel, value)| *pixel += height * value);
            }
        }
    }
}

/// The samples that are at most [`REACH`] bandwidths further from `centre` than the nearest one is,
/// or all of them where a search would cost more than it saves.
fn within_reach(samples: &[f64], centre: f64, bandwidth: f64) -> Range<usize> {
    if samples[samples.len() - 1] - samples[0] < 3.0 * REACH * bandwidth {
        return 0..samples.len();
    }
    let next = samples.partition_point(|&sample| sample < centre);
    let around = [next.saturating_sub(1), next.min(samples.len() - 1)];
    let [before, after] = around.map(|index| (samples[index] - centre).abs());
    let reach = before.min(after) + REACH * bandwidth;
    samples.partition_point(|&sample| centre - sample > reach)
        ..samples.partition_point(|&sample| sample - centre <= reach)
}
