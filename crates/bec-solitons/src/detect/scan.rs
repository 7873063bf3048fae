//! One view of a cloud: its profile along one direction at one scale, and the dips in it.

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, Zip, s};
use tda_core::{Diagram, Direction, Interval};
use tda_filtrations::Cubical;
use tda_filtrations::smoothing::{Border, gaussian};

use super::Profile;
use super::bands::Bands;
use crate::SolitonError;
use crate::numeric::{half_turn_degrees, robust_sigma};

/// The σ of the trend, in units of the smoothing.
const TREND: f64 = 6.0;

/// A contrast this far from the trend, beyond the noise, has little say in it.
const OUTLIER_CONTRAST: f64 = 0.1;

/// Dips count within this share of the cloud's reach. Nearer the edge, a small error in the radius
/// looks like one.
const INNER: f64 = 0.88;

/// The least noise of a pixel, as a share of the peak, which keeps the scores of a noiseless image
/// finite.
const LEAST_NOISE: f64 = 1e-3;

/// Stands in for a sum of zero in a divisor.
pub(super) const TINY: f64 = 1e-9;

/// A persistent minimum of the score.
pub(super) struct Dip {
    pub(super) bin: usize,
    /// Minus the birth of its bar.
    pub(super) significance: f64,
    pub(super) lifespan: f64,
    /// The missing fraction of the density in the smoothed profile.
    pub(super) depth: f64,
}

pub(super) struct Scan {
    pub(super) bands: Bands,
    /// The σ of the smoothing, in pixels.
    pub(super) smoothing: f64,
    /// 1 for dark stripes, and −1 for antidark ones.
    pub(super) sign: f64,
    /// The smoothed excess of each band over its own trend.
    pub(super) ripples: Array2<f64>,
    /// The smoothed variance of that excess.
    pub(super) variances: Array2<f64>,
    /// The slow part of the contrast: where the cloud is not quite of Thomas-Fermi shape.
    pub(super) trend: Array1<f64>,
    pub(super) dips: Vec<Dip>,
    density: Array1<f64>,
    contrast: Array1<f64>,
    score: Array1<f64>,
    bars: Vec<Interval>,
}

impl Scan {
    pub(super) fn new(bands: Bands, smoothing: f64, sign: f64) -> Result<Self, SolitonError> {
        let excess = smooth_rows(&bands.excess, smoothing)?;
        let density = smooth_rows(&bands.density, smoothing)? + TINY;
        let weight = smooth_rows(&bands.weight, smoothing)? + TINY;
        let band_trends = smooth_rows(&bands.excess, TREND * smoothing)?
            / (smooth_rows(&bands.density, TREND * smoothing)? + TINY);
        let ripples = &excess - band_trends * &density;
        let variances = variances(&ripples, &density, weight, smoothing);

        let density = density.sum_axis(Axis(0));
        let contrast = excess.sum_axis(Axis(0)) / &density;
        let noise = variances.sum_axis(Axis(0)).mapv_into(f64::sqrt) / &density;
        let trend = robust_trend(&contrast, &density, &noise, TREND * smoothing)?;
        let score = sign * (&contrast - &trend) / noise;

        // With both ends lower than all else, no dip outlives the others, and each bar measures
        // its dip against the lower of its two sides.
        let mut line = Array1::from_elem(score.len() + 2, f64::MIN);
        line.slice_mut(s![1..=score.len()]).assign(&score);
        let (mut dips, mut bars) = (Vec::new(), Vec::new());
        for bar in Cubical::sublevel().max_dimension(0).locate(&line)?.bars(0)? {
            let bin = bar.birth_pixel.1.wrapping_sub(1);
            if bin < score.len() && (bin as f64 - bands.middle).abs() < INNER * bands.reach {
                let depth = sign * (trend[bin] - contrast[bin]) / (1.0 + trend[bin]).max(TINY);
                let lifespan = bar.interval.lifespan();
                dips.push(Dip { bin, significance: -score[bin], lifespan, depth });
                bars.push(bar.interval);
            }
        }
        Ok(Self {
            bands,
            smoothing,
            sign,
            ripples,
            variances,
            trend,
            dips,
            density,
            contrast,
            score,
            bars,
        })
    }

    pub(super) fn into_profile(self) -> Result<Profile, SolitonError> {
        let fitted = &self.density / self.density.fold(TINY, |peak, &density| density.max(peak));
        Ok(Profile {
            angle: half_turn_degrees(self.bands.angle),
            positions: (0..fitted.len()).map(|bin| bin as f64 - self.bands.middle).collect(),
            density: ((self.contrast + 1.0) * &fitted).to_vec(),
            background: ((self.trend + 1.0) * &fitted).to_vec(),
            score: self.score.to_vec(),
            diagram: Diagram::new(Direction::Rising, vec![self.bars])?,
        })
    }
}

pub(super) fn smooth_rows(rows: &ArrayRef2<f64>, sigma: f64) -> Result<Array2<f64>, SolitonError> {
    Ok(gaussian(rows, [0.0, sigma], Border::Zero)?)
}

pub(super) fn smooth(line: &ArrayRef1<f64>, sigma: f64) -> Result<Array1<f64>, SolitonError> {
    Ok(smooth_rows(&line.view().insert_axis(Axis(0)), sigma)?.remove_axis(Axis(0)))
}

/// The variance of each ripple.
///
/// Neighbouring bands share their stripes but not their noise, so their differences measure the
/// noise at the very scale of the search, however it is correlated. It is measured in the thin and
/// the dense half of the cloud, and taken as linear in the density.
fn variances(
    ripples: &Array2<f64>,
    density: &Array2<f64>,
    mut weight: Array2<f64>,
    smoothing: f64,
) -> Array2<f64> {
    // Pairs of the local density, roughly, and the size of a difference for unit weight.
    let mut samples = Vec::new();
    for band in 1..ripples.nrows() {
        for bin in (0..ripples.ncols()).step_by((1.5 * smoothing).ceil() as usize) {
            let (a, b) = ((band - 1, bin), (band, bin));
            if weight[a].min(weight[b]) > 0.5 {
                let gap = ripples[a] / density[a] - ripples[b] / density[b];
                let spread = weight[a] / density[a].powi(2) + weight[b] / density[b].powi(2);
                let level = (density[a] + density[b]) / (weight[a] + weight[b]);
                samples.push((level, gap.abs() / spread.sqrt()));
            }
        }
    }
    let half = samples.len() / 2;
    if half > 0 {
        samples.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0));
    }
    let summarise = |samples: &[(f64, f64)]| {
        let (levels, mut sizes): (Vec<f64>, Vec<f64>) = samples.iter().copied().unzip();
        Some((levels.iter().sum::<f64>() / levels.len() as f64, robust_sigma(&mut sizes)?))
    };
    // A cloud of a few pixels has no differences. Nothing in it is then significant.
    let (thin, dense) = summarise(&samples[..half])
        .zip(summarise(&samples[half..]))
        .unwrap_or(((0.0, 1.0), (1.0, 1.0)));
    let slope = ((dense.1 - thin.1) / (dense.0 - thin.0).max(0.1)).max(0.0);
    let (mean_level, mean_sigma) = (0.5 * (thin.0 + dense.0), 0.5 * (thin.1 + dense.1));
    let least = (0.8 * thin.1.min(dense.1)).max(LEAST_NOISE);
    Zip::from(&mut weight).and(density).for_each(|weight, &density| {
        let sigma = (mean_sigma + slope * (density / *weight - mean_level)).max(least);
        *weight *= sigma * sigma;
    });
    weight
}

/// A wide running mean of `contrast` in which solitons and their shoulders have little weight.
fn robust_trend(
    contrast: &Array1<f64>,
    density: &Array1<f64>,
    noise: &Array1<f64>,
    sigma: f64,
) -> Result<Array1<f64>, SolitonError> {
    let mean = |weights: &Array1<f64>| {
        Ok::<_, SolitonError>(smooth(&(weights * contrast), sigma)? / smooth(weights, sigma)?)
    };
    let mut trend = mean(density)?;
    for _ in 0..3 {
        let weights = Zip::from(contrast).and(&trend).and(density).and(noise).map_collect(
            |contrast, trend, density, noise| {
                let miss = (contrast - trend) / (OUTLIER_CONTRAST + 2.0 * noise);
                density / (1.0 + miss * miss).powi(2)
            },
        );
        trend = mean(&weights)?;
    }
    Ok(trend)
}
