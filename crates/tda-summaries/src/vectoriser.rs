//! Diagrams as feature vectors of a fixed length.

mod axis;
mod betti;
mod image;
mod landscape;
#[cfg(feature = "serde")]
mod saved;
mod silhouette;

use std::borrow::Cow;

use ndarray::{Array1, Array2};
use tda_core::options::{check_finite_not_negative, check_range, require};
use tda_core::{AsBars, Diagram, Direction, Interval, batch};

use crate::batch::{Batch, try_each};
use crate::error::{SummaryError, bars_running};

pub use betti::BettiCurve;
pub use image::PersistenceImage;
pub use landscape::{Landscape, landscape_corners};
pub use silhouette::Silhouette;

const LONGEST_ROW: usize = 1 << 24;

/// A summary whose sample points are fixed, so that all its rows are comparable.
///
/// It comes from the `fit` of a [`BettiCurve`], [`Landscape`], [`Silhouette`] or
/// [`PersistenceImage`]. Fit it to the training diagrams alone, and apply it to any others.
/// Sample points are the diagrams' own values, and rise whichever way the diagrams run.
///
/// A bar that is still alive in a diagram cut at a [`max_scale`](Diagram::max_scale) counts up to
/// that scale. With the `serde` feature a vectoriser can be saved, and loads to give the same rows.
///
/// ```
/// use tda_core::{Diagram, Direction, Interval};
/// use tda_summaries::BettiCurve;
///
/// let one_bar = |birth, death| Diagram::new(Direction::Rising, vec![vec![Interval::new(birth, death)]]);
/// let curve = BettiCurve::new().resolution(5).fit(&[one_bar(0.0, 1.0)?, one_bar(2.0, 4.0)?], 0)?;
/// assert_eq!(curve.samples(), [0.0, 1.0, 2.0, 3.0, 4.0]);
/// assert_eq!(curve.vectorise(&one_bar(1.5, 9.0)?)?.to_vec(), [0.0, 0.0, 1.0, 1.0, 1.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "saved::Saved", try_from = "saved::Saved"))]
pub struct Vectoriser {
    dimension: usize,
    /// That of the fitted diagrams, if there were any.
    direction: Option<Direction>,
    samples: Vec<f64>,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
enum Kind {
    Betti,
    Landscape { layers: usize },
    Silhouette { power: f64 },
    Image(image::Kernel),
}

impl Vectoriser {
    /// Checks the diagrams, and lets `lay_out` choose the samples from their truncated bars.
    fn fit(
        diagrams: &[&Diagram],
        dimension: usize,
        lay_out: impl FnOnce(&[&[Interval]]) -> Result<(Vec<f64>, Kind), SummaryError>,
    ) -> Result<Self, SummaryError> {
        let direction = diagrams.first().map(|first| first.direction());
        let bars = try_each(diagrams, |diagram| {
            Ok(bars_running(direction.unwrap_or_default(), diagram, dimension)?.truncated())
        })?;
        let (samples, kind) = lay_out(&Vec::from_iter(bars.iter().map(Cow::as_ref)))?;
        Self { dimension, direction, samples, kind }.checked()
    }

    /// What holds of every vectoriser, whether it was fitted or loaded.
    fn checked(self) -> Result<Self, SummaryError> {
        check_samples(&self.samples)?;
        match &self.kind {
            Kind::Betti => {}
            Kind::Landscape { layers } => check_length("the number of layers", *layers)?,
            Kind::Silhouette { power } => check_power(*power)?,
            Kind::Image(kernel) => kernel.check()?,
        }
        check_shape(self.shape())?;
        Ok(self)
    }

    /// The homology dimension that it summarises.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The direction of the diagrams that it was fitted to, if there were any.
    pub fn direction(&self) -> Option<Direction> {
        self.direction
    }

    /// The scales at which a curve is sampled, or the births at the centres of an image's columns.
    pub fn samples(&self) -> &[f64] {
        &self.samples
    }

    /// The lifespans at the centres of an image's rows. A curve has none.
    pub fn lifespan_samples(&self) -> Option<&[f64]> {
        match &self.kind {
            Kind::Image(kernel) => Some(&kernel.lifespans),
            _ => None,
        }
    }

    /// The shape that a row is flattened from, in C order: a landscape's layers, an image's
    /// lifespans or else 1, by the [`samples`](Self::samples).
    pub fn shape(&self) -> (usize, usize) {
        let rows = match &self.kind {
            Kind::Betti | Kind::Silhouette { .. } => 1,
            Kind::Landscape { layers } => *layers,
            Kind::Image(kernel) => kernel.lifespans.len(),
        };
        (rows, self.samples.len())
    }

    /// The row of one diagram. Its values are all finite.
    ///
    /// # Errors
    /// A diagram that lacks the dimension or runs against the fitted ones, or a value that
    /// overflows.
    pub fn vectorise(&self, diagram: &Diagram) -> Result<Array1<f64>, SummaryError> {
        self.row(self.direction.unwrap_or(diagram.direction()), diagram).map(Array1::from)
    }

    /// The row of each diagram, or its error, in order. With the `rayon` feature they run in
    /// parallel.
    pub fn of_each(
        &self,
        diagrams: &(impl Batch + ?Sized),
    ) -> Vec<Result<Array1<f64>, SummaryError>> {
        batch::map(&diagrams.diagrams(), |diagram| self.vectorise(diagram))
    }

    /// The matrix with one row for each diagram, in parallel with the `rayon` feature.
    ///
    /// # Errors
    /// As for [`vectorise`](Self::vectorise), with the index of the first diagram at fault. To
    /// keep the other rows, use [`of_each`](Self::of_each).
    pub fn feature_matrix(
        &self,
        diagrams: &(impl Batch + ?Sized),
    ) -> Result<Array2<f64>, SummaryError> {
        let diagrams = diagrams.diagrams();
        let direction = self.direction.or(diagrams.first().map(|first| first.direction()));
        let rows =
            batch::map(&diagrams, |diagram| self.row(direction.unwrap_or_default(), diagram));
        let mut table = Array2::zeros((diagrams.len(), self.row_length()));
        for (index, row) in rows.into_iter().enumerate() {
            table.row_mut(index).assign(&Array1::from(row.map_err(|e| e.in_batch(index))?));
        }
        Ok(table)
    }

    /// Another name for [`feature_matrix`](Self::feature_matrix).
    ///
    /// # Errors
    /// As for that.
    pub fn vectorise_each(
        &self,
        diagrams: &(impl Batch + ?Sized),
    ) -> Result<Array2<f64>, SummaryError> {
        self.feature_matrix(diagrams)
    }

    fn row_length(&self) -> usize {
        self.shape().0 * self.shape().1
    }

    fn row(&self, direction: Direction, diagram: &Diagram) -> Result<Vec<f64>, SummaryError> {
        let bars = bars_running(direction, diagram, self.dimension)?;
        // A Betti curve counts a bar at the maximum scale too, where its truncation has died.
        let bars = if self.kind == Kind::Betti { Cow::from(&bars[..]) } else { bars.truncated() };
        let bars = &*bars;
        let mut row = vec![0.0; self.row_length()];
        match &self.kind {
            Kind::Betti => betti::fill(&mut row, &self.samples, bars, direction),
            Kind::Landscape { .. } => landscape::fill(&mut row, &self.samples, bars),
            Kind::Silhouette { power } => silhouette::fill(&mut row, &self.samples, bars, *power),
            Kind::Image(kernel) => kernel.fill(&mut row, &self.samples, bars),
        }
        if row.iter().all(|value| value.is_finite()) {
            Ok(row)
        } else {
            Err(SummaryError::Overflow)
        }
    }
}

fn check_length(name: &'static str, length: usize) -> Result<(), SummaryError> {
    check_range(name, length as f64, 1.0..=LONGEST_ROW as f64)?;
    Ok(())
}

fn check_shape((rows, cols): (usize, usize)) -> Result<(), SummaryError> {
    check_length("the length of a row", rows.saturating_mul(cols))
}

fn check_samples(samples: &[f64]) -> Result<(), SummaryError> {
    check_length("the resolution", samples.len())?;
    let mut last = f64::MIN;
    for &sample in samples {
        let is_valid = (last..=f64::MAX).contains(&sample);
        require(is_valid, "a sample", sample, "finite and no less than the one before")?;
        last = sample;
    }
    Ok(())
}

fn check_power(power: f64) -> Result<(), SummaryError> {
    check_finite_not_negative("the weight's power", power)?;
    Ok(())
}

fn weight(lifespan: f64, power: f64) -> f64 {
    match power {
        0.0 => 1.0,
        1.0 => lifespan,
        2.0 => lifespan * lifespan,
        _ => lifespan.powf(power),
    }
}

fn finite(bars: &[Interval]) -> impl Iterator<Item = &Interval> {
    bars.iter().filter(|bar| bar.is_finite())
}

/// The function that rises with slope 1 from one end of a finite bar, and falls to the other.
#[derive(Clone, Copy)]
struct Tent {
    start: f64,
    end: f64,
}

impl Tent {
    fn over(bar: &Interval) -> Self {
        Self { start: bar.birth.min(bar.death), end: bar.birth.max(bar.death) }
    }

    /// The height at `scale`, continued below zero outside the bar.
    #[inline]
    fn height_at(self, scale: f64) -> f64 {
        let (rise, fall) = (scale - self.start, self.end - scale);
        if rise < fall { rise } else { fall }
    }

    /// The scale and the height of the top.
    fn peak(self) -> [f64; 2] {
        [self.start.midpoint(self.end), self.end / 2.0 - self.start / 2.0]
    }
}
