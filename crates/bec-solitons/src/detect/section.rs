//! The cloud cut into strips in one direction, the profile that they add up to, and its dips.

use std::f64::consts::FRAC_PI_2;

use ndarray::aview1;
use tda_core::{Diagram, Direction, Interval};
use tda_filtrations::Cubical;

use super::field::{Field, MARGIN, sample, samples};
use super::noise::{BLOCK, correlation, second_difference_variance};
use super::{Profile, background};
use crate::SolitonError;
use crate::numeric::{robust_sigma, upright};

/// The distance between strips, in units of the smoothing.
const SPACING: f64 = 2.0;

/// The background's medians reach this many times the smoothing to each side, or if that is more,
/// this share of the cloud's radius.
pub(super) const WINDOW: f64 = 10.0;
const WINDOW_PER_RADIUS: f64 = 0.2;

/// The cloud ends where the profile has this share of its peak.
const THIN: f64 = 0.15;

/// The full width at half height of sech².
const FWHM_PER_CORE: f64 = 1.763;

/// A sublevel H0 bar of the levelled profile.
pub(super) struct Dip {
    pub(super) bin: usize,
    /// In σ of the noise.
    pub(super) bar: Interval,
    /// How far it lies below the background, in the same unit.
    pub(super) significance: f64,
    /// The same as a share of the background.
    pub(super) contrast: f64,
}

/// Positions `along` the normal of the stripes and `aside` from it, from the cloud's centre.
#[derive(Clone, Copy)]
pub(super) struct Axes {
    /// In radians in [−π/4, 3π/4).
    pub(super) angle: f64,
    centre: (f64, f64),
    pub(super) sin: f64,
    pub(super) cos: f64,
}

impl Axes {
    fn new(centre: (f64, f64), angle: f64) -> Self {
        let angle = upright(angle);
        let (sin, cos) = angle.sin_cos();
        Self { angle, centre, sin, cos }
    }

    #[inline]
    pub(super) fn place(&self, along: f64, aside: f64) -> (f64, f64) {
        let Self { centre, sin, cos, .. } = *self;
        (centre.0 + along * sin + aside * cos, centre.1 + along * cos - aside * sin)
    }
}

pub(super) struct Section<'a> {
    pub(super) field: &'a Field,
    pub(super) axes: Axes,
    /// 1 for dark stripes, and −1 for antidark ones.
    pub(super) sign: f64,
    /// The bin of the cloud's centre. Bins are one cell apart.
    pub(super) middle: f64,
    /// How far the medians reach, in bins.
    pub(super) window: usize,
    pub(super) half_width: f64,
    /// How far aside each strip lies. Half of them lie on each side.
    asides: Vec<f64>,
    /// The smoothed density at each bin of each strip.
    densities: Vec<f64>,
    /// Their weighted sum, the same with no solitons, and its noise.
    pub(super) profile: Vec<f64>,
    pub(super) background: Vec<f64>,
    pub(super) noise: Vec<f64>,
    /// The score against the median alone.
    pub(super) levelled: Vec<f64>,
    pub(super) dips: Vec<Dip>,
}

impl<'a> Section<'a> {
    pub(super) fn new(field: &'a Field, angle: f64, sign: f64) -> Result<Self, SolitonError> {
        let middle = (field.reach(angle) + 2.0 * field.sigma).ceil();
        let (half_width, spacing) =
            (field.reach(angle + FRAC_PI_2) + field.sigma, SPACING * field.sigma);
        let per_side = ((half_width / spacing).round() as i32).max(1);
        let zeros = vec![0.0; 2 * middle as usize + 1];
        let mut section = Self {
            field,
            axes: Axes::new((field.cloud.row, field.cloud.col), angle),
            sign,
            middle,
            window: (WINDOW_PER_RADIUS * middle).max(WINDOW * field.sigma) as usize,
            half_width,
            asides: (-per_side..per_side).map(|strip| (f64::from(strip) + 0.5) * spacing).collect(),
            densities: vec![0.0; 2 * per_side as usize * zeros.len()],
            profile: zeros.clone(),
            noise: zeros,
            background: Vec::new(),
            levelled: Vec::new(),
            dips: Vec::new(),
        };
        section.sum_strips();
        section.background = background::median(&section.profile, section.window);
        section.levelled = section.score();
        section.background = section.filled(section.background.clone());
        section.dips = section.find_dips()?;
        Ok(section)
    }

    /// How far aside each strip lies, and its densities.
    pub(super) fn strips(&self) -> impl Iterator<Item = (f64, &[f64])> {
        self.asides.iter().copied().zip(self.densities.chunks_exact(self.profile.len()))
    }

    /// Close to the best weight for a dip that is proportional to the density. It does not vary
    /// along the profile, so it can make no dip of its own.
    pub(super) fn weight(&self, aside: f64) -> f64 {
        (1.0 - (aside / self.half_width).powi(2)).max(0.0)
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.asides.iter().map(|&aside| self.weight(aside)).sum()
    }

    /// The share of the background that is missing at `bin`.
    pub(super) fn contrast(&self, bin: usize) -> f64 {
        let background = self.background[bin];
        if background > 0.0 { self.sign * (1.0 - self.profile[bin] / background) } else { 0.0 }
    }

    /// The root mean square of the score in the cloud, away from the `dips` and their shoulders.
    pub(super) fn ripple<'d>(&self, dips: impl Iterator<Item = &'d Dip>) -> f64 {
        let (score, thin) = (self.score(), THIN * self.peak());
        let mut counts = Vec::from_iter(self.background.iter().map(|&level| level > thin));
        for dip in dips {
            let reach = (2.0 * self.smooth_width(dip.bin).1) as usize;
            counts[dip.bin.saturating_sub(reach)..(dip.bin + reach + 1).min(score.len())]
                .fill(false);
        }
        let rest = Vec::from_iter(
            score.iter().zip(counts).filter_map(|(score, counts)| counts.then_some(score * score)),
        );
        (rest.iter().sum::<f64>() / rest.len().max(1) as f64).sqrt()
    }

    /// The middle and the length of the bins around `bin` that have over half its contrast.
    fn smooth_width(&self, bin: usize) -> (f64, f64) {
        let is_deep = |other: &usize| self.contrast(*other) > 0.5 * self.contrast(bin);
        let before = (0..bin).rev().take(self.window).take_while(is_deep).count() as f64;
        let after =
            (bin + 1..self.profile.len()).take(self.window).take_while(is_deep).count() as f64;
        (bin as f64 + 0.5 * (after - before), before + after + 1.0)
    }

    /// The top of the background.
    pub(super) fn peak(&self) -> f64 {
        self.background.iter().fold(f64::EPSILON, |peak, &level| level.max(peak))
    }

    pub(super) fn to_profile(&self) -> Result<Profile, SolitonError> {
        let (peak, side) = (self.peak(), self.field.side);
        let shares = |levels: &[f64]| levels.iter().map(|level| level / peak).collect();
        let position = |bin: usize| side * (bin as f64 - self.middle);
        let bars = self.dips.iter().map(|dip| dip.bar).collect();
        Ok(Profile {
            angle: self.axes.angle.to_degrees(),
            positions: (0..self.profile.len()).map(position).collect(),
            dips: self.dips.iter().map(|dip| position(dip.bin)).collect(),
            density: shares(&self.profile),
            background: shares(&self.background),
            score: self.score(),
            diagram: Diagram::new(Direction::Rising, vec![bars])?,
        })
    }

    fn sum_strips(&mut self) {
        let (field, axes, bins) = (self.field, self.axes, self.profile.len());
        for (strip, &aside) in self.asides.iter().enumerate() {
            let weight = self.weight(aside);
            let densities = &mut self.densities[strip * bins..][..bins];
            let place = |bin: i32| axes.place(f64::from(bin) - self.middle, aside);
            let line = samples(&field.smooth, place(0), (axes.sin, axes.cos));
            for ((density, sum), value) in densities.iter_mut().zip(&mut self.profile).zip(line) {
                (*density, *sum) = (value, *sum + weight * value);
            }
            for (block, sums) in (0..).zip(self.noise.chunks_mut(BLOCK)) {
                let variance = field.noise.variance(place((2 * block + 1) * BLOCK as i32 / 2));
                sums.iter_mut().for_each(|sum| *sum += weight * weight * variance);
            }
        }
        let (overlap, fringes) = (overlap(), self.fringe_variance() * self.total_weight().powi(2));
        for noise in &mut self.noise {
            *noise = (overlap * *noise + fringes + f64::EPSILON).sqrt();
        }
    }

    /// The variance of the probe's fringes that run with the stripes. They do not average out along
    /// a stripe as other noise does, and they go on beside the cloud, where they are measured.
    fn fringe_variance(&self) -> f64 {
        const GAP: f64 = 4.0;
        const STRIPS: i32 = (MARGIN / SPACING) as i32 - 2;
        let field = self.field;
        let steps = (self.middle / (GAP * field.sigma)) as i32;
        let [left, right] = [-1.0, 1.0].map(|side| {
            let sums_at = |step: i32| {
                let aside =
                    |strip| side * (self.half_width + f64::from(strip) * SPACING * field.sigma);
                let places = (0..STRIPS).map(|strip| {
                    self.axes.place(f64::from(step) * GAP * field.sigma, aside(strip))
                });
                places.fold((0.0, 0.0), |(sum, variance), place| {
                    (sum + sample(&field.smooth, place), variance + field.noise.variance(place))
                })
            };
            Vec::from_iter((-steps..=steps).map(sums_at))
        });
        let excess = |stride: usize| {
            let (mut bends, mut expected) = (Vec::new(), 0.0);
            for sums in [&left, &right].into_iter().flat_map(|sums| sums.windows(2 * stride + 1)) {
                // Beyond the image there is nothing to measure.
                if let (middle, variance) = sums[stride]
                    && middle != 0.0
                {
                    bends.push((sums[0].0 + sums[2 * stride].0 - 2.0 * middle).abs());
                    expected += overlap() * variance;
                }
            }
            let expected = expected / bends.len().max(1) as f64;
            let measured =
                robust_sigma(&mut bends).unwrap_or(0.0).powi(2) / second_difference_variance(GAP);
            // So few samples can give twice the variance by chance.
            (measured - 2.0 * expected) / f64::from(STRIPS * STRIPS)
        };
        // Fringes of any period that the medians leave show at one of these strides.
        let strides = std::iter::successors(Some(1), |stride| Some(2 * stride));
        strides
            .take_while(|&stride| GAP * field.sigma * stride as f64 <= 0.6 * self.window as f64)
            .map(excess)
            .fold(0.0, f64::max)
    }

    /// A median follows a dip a little. Taking the dip at `bin` out first leaves next to none of
    /// that in its depth.
    pub(super) fn background_without(&self, bin: usize) -> Vec<f64> {
        let (centre, width) = self.smooth_width(bin);
        let shape = (0..self.profile.len())
            .map(|other| (FWHM_PER_CORE * (other as f64 - centre) / width).cosh().powi(-2));
        let shape = Vec::from_iter(shape);
        (0..2).fold(self.background.clone(), |background, _| {
            let missing = background[bin] - self.profile[bin];
            let mended =
                self.profile.iter().zip(&shape).map(|(level, shape)| level + missing * shape);
            self.filled(background::median(&Vec::from_iter(mended), self.window))
        })
    }

    fn filled(&self, mut background: Vec<f64>) -> Vec<f64> {
        if self.sign > 0.0 {
            background::fill_basins(&mut background, &self.profile);
        }
        background
    }

    /// The profile less the background, in σ of the noise and times `sign`.
    fn score(&self) -> Vec<f64> {
        let score =
            |bin: usize| self.sign * (self.profile[bin] - self.background[bin]) / self.noise[bin];
        (0..self.profile.len()).map(score).collect()
    }

    /// The median brings out a dip on a slope or beside another, and the brim one that is wider
    /// than the median's window. Where both show a dip, it has the longer bar.
    fn find_dips(&self) -> Result<Vec<Dip>, SolitonError> {
        let mut dips = self.dips_of(&self.levelled)?;
        for dip in self.dips_of(&self.score())? {
            match dips
                .iter_mut()
                .find(|known| known.bin.abs_diff(dip.bin) as f64 <= 2.0 * self.field.sigma)
            {
                Some(known) if known.bar.lifespan() >= dip.bar.lifespan() => {}
                Some(known) => *known = dip,
                None => dips.push(dip),
            }
        }
        Ok(dips)
    }

    fn dips_of(&self, score: &[f64]) -> Result<Vec<Dip>, SolitonError> {
        // With both ends lower than all else, no dip outlives the others, and each bar measures its
        // dip against the lower of its two sides.
        let line = [&[f64::MIN], score, &[f64::MIN]].concat();
        let located = Cubical::sublevel().max_dimension(0).locate(&aview1(&line))?;
        let dips = located.bars(0)?.filter_map(|bar| {
            let bin = bar.birth_pixel.1.checked_sub(1).filter(|&bin| bin < score.len())?;
            let contrast = self.contrast(bin);
            let significance = contrast * self.background[bin] / self.noise[bin];
            (contrast > 0.0).then_some(Dip { bin, bar: bar.interval, significance, contrast })
        });
        Ok(dips.collect())
    }
}

/// By how much the variance of a sum of strips exceeds the sum of theirs.
pub(super) fn overlap() -> f64 {
    1.0 + 2.0 * (correlation(SPACING) + correlation(2.0 * SPACING))
}
