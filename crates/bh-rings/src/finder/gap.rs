//! Whether the gap of an arc is only the dim side of a ring.
//!
//! Noise cuts a loop at its one faintest pixel, so a ring can have no deep hole while its dim side
//! is plain to see. A mean along the ridge does see it. The blurred ends of a true arc raise that
//! mean too, but an arc *ends*, and a Doppler-boosted ring only fades.

use super::background::DETECTION;
use super::rays::{DIRECTIONS, RAYS, Rays, first_modes};
use super::ridge::{ALL_BUT_OPEN, Ridge};

/// The rays in a gap: a sixth of the circle.
const STRETCH: usize = RAYS / 6;

/// A ridge ends if its gap is this share of its peak below the best fit of 1 + a·cos θ.
const ABRUPT: f64 = 0.15;

/// The dimmest stretch of the circle through a ridge. Brightnesses are above the sky.
pub(super) struct Gap {
    brightness: f64,
    /// The least value of the fit.
    expected: f64,
    /// The brightest point of the circle.
    peak: f64,
    centre: f64,
    noise: f64,
}

impl Gap {
    pub(super) fn of(rays: &Rays, ridge: &Ridge) -> Self {
        let (sky, width) = (rays.background.level, ridge.width(rays));
        let radii = [-0.25, 0.0, 0.25].map(|across| ridge.radius + across * width);
        let profile = DIRECTIONS.map(|direction| {
            let across = radii.map(|radius| rays.at(ridge.centre + direction * radius));
            across.iter().sum::<f64>() / across.len() as f64 - sky
        });
        let stretch = |first| profile.iter().cycle().skip(first).take(STRETCH).sum::<f64>();
        let (mean, mode) = first_modes(profile);
        Self {
            brightness: (0..RAYS).map(stretch).fold(f64::INFINITY, f64::min) / STRETCH as f64,
            expected: mean - 2.0 * mode.y.hypot(mode.x),
            peak: profile.into_iter().fold(0.0, f64::max),
            centre: f64::max(rays.central_mean(ridge.centre, ridge.radius) - sky, 0.0),
            noise: rays.background.noise,
        }
    }

    /// Whether the ridge fades into the gap, and does not end there.
    pub(super) fn is_gradual(&self) -> bool {
        self.expected - self.brightness < ABRUPT * self.peak
    }

    /// Whether it is lit to `sigmas` of the noise, yet so faintly that noise could open its hole.
    pub(super) fn is_faintly_lit(&self, sigmas: f64) -> bool {
        let least = self.centre.max(sigmas * self.noise).max(ALL_BUT_OPEN * self.peak);
        least < self.brightness && self.brightness < self.centre + DETECTION * self.noise
    }
}
