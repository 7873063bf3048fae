//! The level of the empty sky, and the noise on it.
//!
//! No estimate compares neighbouring pixels, so all hold for noise that is correlated over
//! a beam, and for resampled images. Pixels of exactly zero are padding or blanks, and say nothing.

use tda_core::Interval;

use crate::Frame;

/// How many standard deviations of the noise make a ridge a source.
pub(super) const DETECTION: f64 = 4.0;

/// Fewer peaks than this are sources, and not noise.
const MIN_NOISE_PEAKS: usize = 8;

/// A Gaussian's standard deviation over its mean absolute deviation: √(π/2).
const SIGMA_PER_DEVIATION: f64 = 1.253_314_137_315_500_3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Background {
    pub(super) level: f64,
    pub(super) noise: f64,
}

impl Background {
    /// `peaks` are the H0 bars of the frame's superlevel diagram.
    pub(super) fn estimate(frame: &Frame, peaks: &[Interval]) -> Self {
        let negative = frame.sum_of(|pixel| if pixel < 0.0 { 1.0 } else { 0.0 });
        let non_zero = frame.sum_of(|pixel| if pixel != 0.0 { 1.0 } else { 0.0 });
        // No source is negative, so negative pixels are the lower half of the noise.
        let from_negatives = if negative > 0.02 * non_zero {
            frame.negative_flux / negative * SIGMA_PER_DEVIATION
        } else {
            0.0
        };
        if negative > 0.3 * non_zero {
            return Self { level: 0.0, noise: from_negatives };
        }
        let Self { level, noise } = Self::of_positive(frame, peaks).unwrap_or_else(|| {
            let darkest = frame.values().iter().copied().fold(frame.peak, f64::min);
            Self { level: darkest.max(0.0), noise: 0.0 }
        });
        Self { level, noise: noise.max(from_negatives) }
    }

    /// For noise that is clipped, kept positive by the imager, or on a pedestal.
    fn of_positive(frame: &Frame, peaks: &[Interval]) -> Option<Self> {
        if peaks.len() <= MIN_NOISE_PEAKS {
            return None;
        }
        let non_zero = frame.values().iter().copied().filter(|&pixel| pixel != 0.0);
        let typical = median(non_zero.clone())?;
        let darkest = non_zero.fold(f64::INFINITY, f64::min);
        Self::from_pedestal(frame, typical, darkest)
            .or_else(|| Self::from_peaks(peaks, typical, darkest))
    }

    /// On a pedestal, the pixels below the `typical` one are the lower half of the noise.
    fn from_pedestal(frame: &Frame, typical: f64, darkest: f64) -> Option<Self> {
        let is_below = |pixel: f64| pixel != 0.0 && pixel < typical;
        let count = frame.sum_of(|pixel| if is_below(pixel) { 1.0 } else { 0.0 });
        let deficit = frame.sum_of(|pixel| if is_below(pixel) { typical - pixel } else { 0.0 });
        let noise = deficit / count * SIGMA_PER_DEVIATION;
        // Noise has a tail that stops short of zero. The faint skirt of a source has no tail.
        let is_noise = darkest > noise && typical - darkest > 2.0 * noise;
        is_noise.then_some(Self { level: typical, noise })
    }

    /// The median prominence of the noise's peaks is about one standard deviation, whatever the
    /// beam.
    fn from_peaks(peaks: &[Interval], typical: f64, darkest: f64) -> Option<Self> {
        // A bump on a bright ridge stands on far more than its own height.
        let on_sky = |bar: &&Interval| bar.is_finite() && bar.death - typical <= bar.lifespan();
        let peaks = Vec::from_iter(peaks.iter().filter(on_sky));
        if peaks.len() < MIN_NOISE_PEAKS {
            return None;
        }
        // Among few peaks many may be the source's own knots, so this is a lower bound on the
        // median: two standard errors below it in rank.
        let mut prominences = Vec::from_iter(peaks.iter().map(|bar| bar.lifespan()));
        let rank = (peaks.len() / 2).saturating_sub(peaks.len().isqrt());
        let noise = *prominences.select_nth_unstable_by(rank, f64::total_cmp).1;
        // Peaks of noise merge about half a standard deviation above its mean.
        let level = median(peaks.iter().map(|bar| bar.death))? - 0.5 * noise;
        // Bumps on a halo merge far above the darkest pixels, which the sky cannot.
        Some(Self { level: level.min(darkest + 4.0 * noise).max(0.0), noise })
    }

    /// The brightness `sigmas` standard deviations above the sky.
    pub(super) fn above(self, sigmas: f64) -> f64 {
        self.level + sigmas * self.noise
    }
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
