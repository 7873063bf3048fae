//! How the distance between two points is measured.

use std::fmt;
use std::sync::Arc;

use tda_core::compare::larger;

/// How [`Rips`](super::Rips) measures the distance between two points.
///
/// Distances are computed in `f64` from the differences of the coordinates, taken in column
/// order, and are the same on every processor.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Metric {
    /// The square root of the sum of the squared differences.
    #[default]
    Euclidean,
    /// The sum of the absolute differences, also called Manhattan or L1.
    CityBlock,
    /// The largest absolute difference, also called L∞.
    Chebyshev,
    /// One minus the cosine of the angle between two points, from 0 to 2. No point may be zero.
    Cosine,
    /// The caller's own function, from [`Metric::custom`].
    Custom(CustomMetric),
}

type Function = dyn Fn(&[f64], &[f64]) -> f64 + Send + Sync;

/// The function of a [`Metric::Custom`].
#[derive(Clone)]
pub struct CustomMetric(pub(super) Arc<Function>);

impl fmt::Debug for CustomMetric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CustomMetric").finish_non_exhaustive()
    }
}

impl Metric {
    /// The metric that calls `distance` on the coordinates of two points.
    ///
    /// It is called on every pair, the later row first, and again on some, so it must give the
    /// same answer each time. It needs no triangle inequality, and may give ∞ for "no edge".
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::rips::{Metric, Rips};
    ///
    /// let on_a_clock = Metric::custom(|a, b| {
    ///     let hours = (a[0] - b[0]).abs();
    ///     hours.min(12.0 - hours)
    /// });
    /// let diagram = Rips::new().metric(on_a_clock).persistence(&array![[0], [3], [6], [9]])?;
    /// assert_eq!(diagram.bars(1)?.to_array(), array![[3.0, 6.0]]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    pub fn custom(distance: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self::Custom(CustomMetric(Arc::new(distance)))
    }

    /// The built-in metric, or else the caller's.
    pub(super) fn norm(&self) -> Result<Norm, &CustomMetric> {
        match self {
            Self::Euclidean => Ok(Norm::Euclidean),
            Self::CityBlock => Ok(Norm::CityBlock),
            Self::Chebyshev => Ok(Norm::Chebyshev),
            Self::Cosine => Ok(Norm::Cosine),
            Self::Custom(custom) => Err(custom),
        }
    }
}

/// A built-in metric, as a fold over the differences of the coordinates.
///
/// Rounding included, a length never falls when a difference grows. So the same fold over the
/// gaps between a point and a box is an exact lower bound for every point in the box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Norm {
    Euclidean,
    CityBlock,
    Chebyshev,
    /// For points of unit length: half the squared distance, which keeps the digits of small
    /// angles.
    Cosine,
}

impl Norm {
    /// There is no fused multiply-add here, since not every processor has one.
    #[inline(always)]
    pub(super) fn add(self, total: f64, difference: f64) -> f64 {
        match self {
            Self::Euclidean | Self::Cosine => total + difference * difference,
            Self::CityBlock => total + difference.abs(),
            Self::Chebyshev => larger(total, difference.abs()),
        }
    }

    #[inline(always)]
    pub(super) fn finish(self, total: f64) -> f64 {
        match self {
            Self::Euclidean => total.sqrt(),
            Self::Cosine => total / 2.0,
            Self::CityBlock | Self::Chebyshev => total,
        }
    }

    #[inline]
    pub(super) fn length(self, differences: impl Iterator<Item = f64>) -> f64 {
        self.finish(differences.fold(0.0, |total, difference| self.add(total, difference)))
    }

    #[inline]
    pub(super) fn between(self, a: &[f64], b: &[f64]) -> f64 {
        self.length(a.iter().zip(b).map(|(x, y)| x - y))
    }
}
