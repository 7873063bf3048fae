//! The direction of the stripes, from the structure tensor of what the fit leaves.

use std::f64::consts::PI;

use ndarray::Array2;
use tda_filtrations::smoothing::{Border, gaussian};

use super::bands::for_each_sample;
use crate::SolitonError;
use crate::fit::Fitted;
use crate::numeric::Axes;

/// A direction in which the cloud has less than this share of its length is not tried. Stripes
/// along a thin cloud are not solitons, but the fit's error in its cross-section.
const LEAST_REACH: f64 = 0.6;

/// A direction within this many radians of the long axis shows nothing that the axis does not.
const LEAST_TURN: f64 = 0.03;

/// The direction, in radians in [0, π), in which the cloud varies most at the scale `smoothing`.
/// `None` if the long axis serves instead.
pub(super) fn of_stripes(fitted: &Fitted, smoothing: f64) -> Result<Option<f64>, SolitonError> {
    let (cloud, (rows, cols)) = (&fitted.cloud, fitted.pixels.shape);
    // Cells are 2^shift pixels a side, and cover the part of the frame that holds the cloud.
    let shift = (1.5 * smoothing).log2().max(0.0) as u32;
    let cover = |centre: f64, angle: f64, len: usize| {
        let reach = cloud.reach(angle) + 2.0;
        let first = (centre - reach) as usize;
        (first, ((((centre + reach) as usize).min(len) - first) >> shift) + 1)
    };
    let ((top, height), (left, width)) =
        (cover(cloud.row, 0.5 * PI, rows), cover(cloud.col, 0.0, cols));
    let mut cells = Array2::<f64>::zeros((height, width));
    for_each_sample(fitted, |sample| {
        let cell = ((sample.row - top) >> shift, (sample.col - left) >> shift);
        cells[cell] += sample.weight * sample.excess;
    });
    let sigma = 1.3 * smoothing / f64::from(1 << shift);
    let smooth = gaussian(&cells, [sigma; 2], Border::Reflect)?;

    let (mut row_row, mut row_col, mut col_col) = (0.0, 0.0, 0.0);
    for square in smooth.windows((2, 2)) {
        let (falling, rising) = (square[(1, 1)] - square[(0, 0)], square[(1, 0)] - square[(0, 1)]);
        let (down, right) = (falling + rising, falling - rising);
        row_row += down * down;
        row_col += down * right;
        col_col += right * right;
    }
    let angle = Axes::new(row_row, row_col, col_col).angle.rem_euclid(PI);
    let is_new = (angle - cloud.angle.to_radians()).sin().abs() > LEAST_TURN;
    Ok((is_new && cloud.reach(angle) >= LEAST_REACH * cloud.long_radius).then_some(angle))
}
