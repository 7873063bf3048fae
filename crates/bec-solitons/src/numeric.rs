//! Small numerical helpers.

use std::f64::consts::{FRAC_PI_4, PI};

use rand::SeedableRng;
use rand_pcg::Pcg64;
pub(crate) use tda_core::compare::{larger, smaller};
pub(crate) use tda_core::numeric::{FWHM_PER_SIGMA, median, parabola_vertex as vertex, quantile};

/// The σ of the smoothing with which solitons are sought, as a share of their width.
pub(crate) const SMOOTHING_PER_WIDTH: f64 = 1.0 / 3.0;

/// The σ of normal noise, from the sizes of its samples, unmoved by outliers. Reorders them.
pub(crate) fn robust_sigma(sizes: &mut [f64]) -> Option<f64> {
    quantile(sizes, 0.5).map(|median| 1.4826 * median)
}

/// `line` at a fractional index, by linear interpolation; 0 beyond its ends.
#[inline]
pub(crate) fn interpolate(line: &[f64], position: f64) -> f64 {
    let index = position as usize;
    match line.get(index..index.saturating_add(2)) {
        Some(&[left, right]) if position >= 0.0 => {
            left + (right - left) * (position - index as f64)
        }
        _ => 0.0,
    }
}

/// An undirected angle in radians, as degrees in [0, 180).
pub(crate) fn half_turn_degrees(radians: f64) -> f64 {
    // A tiny negative angle rounds up to 180 itself.
    radians.to_degrees().rem_euclid(180.0) % 180.0 + 0.0
}

/// An undirected angle in [−π/4, 3π/4). Clouds mostly lie along an axis of the image, where their
/// direction must not flip.
pub(crate) fn upright(radians: f64) -> f64 {
    (radians + FRAC_PI_4).rem_euclid(PI) - FRAC_PI_4
}

/// The sine of the angle between two lines, in radians.
pub(crate) fn sine_between(a: f64, b: f64) -> f64 {
    (a - b).sin().abs()
}

/// The principal axes of a symmetric 2×2 matrix over `(row, col)`.
pub(crate) struct Axes {
    pub(crate) larger: f64,
    pub(crate) smaller: f64,
    /// The direction of the larger eigenvalue, in radians.
    pub(crate) angle: f64,
}

impl Axes {
    pub(crate) fn new(row_row: f64, row_col: f64, col_col: f64) -> Self {
        let (mean, half_gap) = (0.5 * (col_col + row_row), 0.5 * (col_col - row_row));
        let spread = half_gap.hypot(row_col);
        Self { larger: mean + spread, smaller: mean - spread, angle: 0.5 * row_col.atan2(half_gap) }
    }
}

/// The random numbers of item `index` under `seed`, which no other item affects.
pub(crate) fn stream(seed: u64, index: usize) -> Pcg64 {
    use rand::RngCore;
    Pcg64::seed_from_u64(Pcg64::seed_from_u64(seed).next_u64().wrapping_add(index as u64))
}
