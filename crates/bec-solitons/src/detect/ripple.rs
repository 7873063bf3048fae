//! How much the smoothed image ripples inside the cloud.
//!
//! The fringes and the speckle of laser light, and sound waves, are as bright in one part as they are
//! dark in another. Solitons and vortices are only dark. So the brightest ripples give the size of
//! all, even in a lattice of vortices.

use std::f64::consts::{GOLDEN_RATIO, TAU};

use super::field::{Field, sample};
use crate::numeric::quantile;

/// A point is compared with this many pairs around it, out to this many times the smoothing.
const PAIRS: usize = 16;
const RADIUS: f64 = 6.0;

/// About this many points are taken, from the densest half of the cloud's area.
const SAMPLES: f64 = 200.0;

pub(super) struct Ripple<'a> {
    field: &'a Field,
    /// With their opposites, these cover a disc evenly, as the seeds of a sunflower do. Unlike a
    /// circle, that favours no period of fringes.
    steps: [(f64, f64); PAIRS],
    /// How far the brightest ripples rise, as a share of the density.
    height: f64,
}

impl<'a> Ripple<'a> {
    pub(super) fn new(field: &'a Field) -> Self {
        let (cloud, outline) = (&field.cloud, field.cloud.outline());
        // A wider disc would take the top of a narrow cloud for a ripple.
        let radius = (RADIUS * field.sigma).min(0.25 * cloud.short_radius);
        let steps = std::array::from_fn(|pair| {
            let (sin, cos) = (TAU * GOLDEN_RATIO * pair as f64).sin_cos();
            let length = radius * ((pair + 1) as f64 / PAIRS as f64).sqrt();
            (length * sin, length * cos)
        });
        let ripple = Self { field, steps, height: 0.0 };

        let (rows, cols) = field.smooth.dim();
        let area = (0.25 * TAU * cloud.long_radius * cloud.short_radius).min((rows * cols) as f64);
        let step = (area / SAMPLES).sqrt() as usize + 1;
        let points = (0..rows).step_by(step).flat_map(|row| {
            outline.span(row, cols).step_by(step).map(move |col| (row as f64, col as f64))
        });
        let dense =
            points.filter(|(row, col)| outline.inside(row - cloud.row, col - cloud.col) > 0.5);
        let mut ratios = Vec::from_iter(dense.filter_map(|point| ripple.over_median(point)));
        // For normal values, the difference is 2σ.
        let [middle, high] = [0.5, 0.977].map(|share| quantile(&mut ratios, share).unwrap_or(1.0));
        Self { height: high - middle, ..ripple }
    }

    /// How far the image at `point` lies below the median around it, in heights of the ripples.
    pub(super) fn depth_at(&self, point: (f64, f64)) -> f64 {
        (1.0 - self.over_median(point).unwrap_or(0.0)) / self.height
    }

    /// This is 1 on a slope or a wall, and `None` where there are no atoms around.
    fn over_median(&self, (row, col): (f64, f64)) -> Option<f64> {
        let at = |down: f64, right: f64| sample(&self.field.smooth, (row + down, col + right));
        let mut levels = self.steps.map(|(down, right)| [at(down, right), at(-down, -right)]);
        let levels = levels.as_flattened_mut();
        levels.sort_unstable_by(f64::total_cmp);
        let median = levels[PAIRS - 1].midpoint(levels[PAIRS]);
        (median > 0.0).then(|| at(0.0, 0.0) / median)
    }
}
