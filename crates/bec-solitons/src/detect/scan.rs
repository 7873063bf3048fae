//! One view of a cloud: its profile along one direction at one scale, and the dips in it.

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, Zip, s};
use tda_core::{Diagram, Direction, Interval};
use tda_filtrations::Cubical;
use tda_filtrations::cubical::LocatedBar;
use tda_filtrations::smoothing::{Border, gaussian};

use super::Profile;
use super::bands::Bands;
use crate::SolitonError;
use crate::numeric::robust_sigma;

/// The σ of the smooth cloud that dips are measured against, in units of the smoothing.
const BACKGROUND: f64 = 9.0;

/// The σ of the structure that is removed before the dips are told apart, in the same unit.
const BROAD: f64 = 4.0;

/// Dips count where the profile has this share of its largest weight: within 89% of the radius.
/// Nearer the edge, a small error in the fit looks like one.
const LEAST_WEIGHT: f64 = 0.1;

/// Under this share of that weight, beyond 78% of the radius, a dip may be the edge of a flat or a
/// saturated cloud, which ends more steeply than the fit.
const RIM_WEIGHT: f64 = 0.25;

/// An edge has this share of its depth on the cloud's other side too, and the density does not rise
/// again outside it by this many σ.
const MIRRORED_SHARE: f64 = 0.3;
const LEAST_RISE: f64 = 3.0;

/// This share of the largest variance is added everywhere, so that scores fade outside the cloud.
const VARIANCE_FLOOR: f64 = 0.01;

/// A contrast this far from the background, beyond the noise, has little say in it.
const OUTLIER_CONTRAST: f64 = 0.05;

/// The least noise of a pixel, as a share of the peak, which keeps the scores of a noiseless image
/// finite.
const LEAST_NOISE: f64 = 1e-3;

/// Stands in for a sum of zero in a divisor.
pub(super) const TINY: f64 = 1e-9;

/// A persistent minimum of the score.
pub(super) struct Dip {
    pub(super) bin: usize,
    pub(super) bar: Interval,
    /// How far the smoothed profile is below the smooth cloud, in σ of the noise.
    pub(super) significance: f64,
    /// The same as a fraction of the smooth cloud.
    pub(super) depth: f64,
}

pub(super) struct Scan {
    pub(super) bands: Bands,
    /// The σ of the smoothing, in pixels.
    pub(super) smoothing: f64,
    /// 1 for dark stripes, and −1 for antidark ones.
    pub(super) sign: f64,
    /// The smoothed excess of each band, less its slow part.
    pub(super) ripples: Array2<f64>,
    /// The variance of each ripple.
    pub(super) variances: Array2<f64>,
    pub(super) dips: Vec<Dip>,
    /// The smoothed sums over the bands, and the noise of the first.
    excess: Array1<f64>,
    density: Array1<f64>,
    noise: Array1<f64>,
    score: Array1<f64>,
}

impl Scan {
    pub(super) fn new(bands: Bands, smoothing: f64, sign: f64) -> Result<Self, SolitonError> {
        let excess = smooth_rows(&bands.excess, smoothing)?;
        let density = smooth_rows(&bands.density, smoothing)? + TINY;
        let weight = smooth_rows(&bands.weight, smoothing)? + TINY;
        let ripples = &excess - smooth_rows(&excess, BACKGROUND * smoothing)?;
        let coverage = weight.sum_axis(Axis(0));
        let variances = variances(&ripples, &density, weight, smoothing);

        let [excess, density, ripple, variance] =
            [&excess, &density, &ripples, &variances].map(|rows| rows.sum_axis(Axis(0)));
        let floor = VARIANCE_FLOOR * largest(&variance);
        let noise = variance.mapv_into(|variance| (variance + floor).sqrt());
        // Taking the running mean away twice removes curvature too, so the broad hollows of a
        // cloud that is not of Thomas-Fermi shape leave no bar.
        let sharpen = |line: &Array1<f64>| smooth(line, BROAD * smoothing).map(|mean| line - mean);
        let score = sign * sharpen(&sharpen(&excess)?)? / &noise;

        // With both ends lower than all else, no dip outlives the others, and each bar measures
        // its dip against the lower of its two sides.
        let mut line = Array1::from_elem(score.len() + 2, f64::MIN);
        line.slice_mut(s![1..=score.len()]).assign(&score);
        let rises_outside = |bin: usize| {
            let mut outside = if (bin as f64) < bands.middle { 0..bin } else { bin..score.len() };
            outside.any(|at| {
                // The sum of the weights goes as the sum of their squares to the power 2/3.
                let weights = (coverage[at] / coverage[bin]).powf(2.0 / 3.0);
                let level = weights * (density[bin] + excess[bin]);
                density[at] + excess[at] - level > LEAST_RISE * noise[at]
            })
        };
        let is_edge = |bin: usize| {
            let opposite = ripple[(2 * bands.middle as usize).saturating_sub(bin)];
            sign > 0.0 && opposite < MIRRORED_SHARE * ripple[bin] && !rises_outside(bin)
        };
        let most_coverage = largest(&coverage);
        let dip = |bar: LocatedBar| {
            let bin = bar.birth_pixel.1.checked_sub(1)?;
            let share = coverage.get(bin)? / most_coverage;
            (share > LEAST_WEIGHT && (share > RIM_WEIGHT || !is_edge(bin))).then(|| {
                let (missing, background) =
                    (-sign * ripple[bin], density[bin] + excess[bin] - ripple[bin]);
                let (significance, depth) = (missing / noise[bin], missing / background.max(TINY));
                Dip { bin, bar: bar.interval, significance, depth }
            })
        };
        let located = Cubical::sublevel().max_dimension(0).locate(&line)?;
        let dips = located.bars(0)?.filter_map(dip).collect();
        Ok(Self { bands, smoothing, sign, ripples, variances, dips, excess, density, noise, score })
    }

    /// The cloud with no solitons, over the fitted one. It is a wide running mean in which
    /// solitons and their shoulders have little weight.
    pub(super) fn background(&self) -> Result<Array1<f64>, SolitonError> {
        let mut slow = &self.excess - self.ripples.sum_axis(Axis(0));
        for _ in 0..4 {
            let parts = Zip::from(&self.excess).and(&slow).and(&self.density).and(&self.noise);
            let weights = parts.map_collect(|excess, slow, density, noise| {
                let miss = (excess - slow) / (OUTLIER_CONTRAST * density + 2.0 * noise);
                (1.0 + miss * miss).powi(-2)
            });
            let sigma = BACKGROUND * self.smoothing;
            slow = smooth(&(&weights * &self.excess), sigma)? / smooth(&weights, sigma)?;
        }
        let floor = VARIANCE_FLOOR * largest(&self.density);
        Ok((1.0 + slow / (&self.density + floor)).mapv_into(|ratio| ratio.max(TINY)))
    }

    /// The period of the wave that runs through a dip and the ridges beside it, and its amplitude
    /// in a pixel, as a share of the cloud's peak.
    pub(super) fn swing(&self, dip: &Dip) -> (f64, f64) {
        let (score, excess, bin) = (&self.score, &self.excess, dip.bin);
        let left = (1..=bin).rev().find(|&at| score[at - 1] < score[at]).unwrap_or(0);
        let right = (bin..score.len() - 1).find(|&at| score[at + 1] < score[at]).unwrap_or(bin);
        let amplitude = 0.5 * self.sign * (0.5 * (excess[left] + excess[right]) - excess[bin]);
        // Along a chord of an ellipse the weights w have (Σw)² = 1.1·(Σw²)³/Σw⁴.
        let weights = (self.bands.weight.column(bin).sum().powi(3) / self.density[bin]).sqrt();
        ((right - left).max(2) as f64, amplitude / weights)
    }

    pub(super) fn into_profile(self) -> Result<Profile, SolitonError> {
        let (peak, background) = (largest(&self.density), self.background()?);
        let bars = self.dips.iter().map(|dip| dip.bar).collect();
        Ok(Profile {
            angle: self.bands.angle.to_degrees(),
            positions: (0..self.score.len()).map(|bin| bin as f64 - self.bands.middle).collect(),
            density: ((self.excess + &self.density) / peak).to_vec(),
            background: (self.density * background / peak).to_vec(),
            score: self.score.to_vec(),
            diagram: Diagram::new(Direction::Rising, vec![bars])?,
        })
    }
}

fn largest(line: &Array1<f64>) -> f64 {
    line.fold(TINY, |largest, &value| value.max(largest))
}

fn smooth_rows(rows: &ArrayRef2<f64>, sigma: f64) -> Result<Array2<f64>, SolitonError> {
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
