//! The part of a frame around its cloud, at one scale, with its noise.

use ndarray::{Array2, ArrayRef2, Zip};
use tda_filtrations::smoothing::{Border, gaussian};

use super::noise::Noise;
use crate::fit::{Cells, Fitted};
use crate::{Cloud, SolitonError};

/// The least smoothing in all but small clouds, in cells. Coarser scales have larger cells.
pub(super) const FINEST: f64 = 1.15;

/// The frame is kept this many times the smoothing beyond the cloud, to measure its fringes.
pub(super) const MARGIN: f64 = 12.0;

/// Masked pixels are bridged with a Gaussian of this σ, in cells, which fades into the fitted cloud
/// where known pixels have under this weight.
const BRIDGE: f64 = 2.0;
const LEAST_KNOWN: f64 = 0.02;

/// Lengths are in cells of `side` pixels, and densities are shares of the fitted peak.
pub(super) struct Field {
    pub(super) density: Array2<f64>,
    pub(super) smooth: Array2<f64>,
    pub(super) noise: Noise,
    /// The σ of the smoothing.
    pub(super) sigma: f64,
    pub(super) cloud: Cloud,
    pub(super) side: f64,
    /// The position of the first cell in the caller's image.
    origin: (f64, f64),
}

impl Field {
    /// `smoothing` is in pixels.
    pub(super) fn new(fitted: &Fitted, smoothing: f64) -> Result<Self, SolitonError> {
        let Fitted { pixels, cloud } = fitted;
        let reach = |angle| cloud.reach(angle) + MARGIN * smoothing;
        let Cells { values: mut density, corner: (top, left), side } =
            Cells::around(pixels.view(), cloud, reach, smoothing / FINEST, 1);
        let scale = cloud.peak.recip();
        density.mapv_inplace(|pixel| (pixel - cloud.offset) * scale);

        let cloud = Cloud {
            row: (cloud.row - top) / side,
            col: (cloud.col - left) / side,
            long_radius: cloud.long_radius / side,
            short_radius: cloud.short_radius / side,
            peak: 1.0,
            offset: 0.0,
            ..*cloud
        };
        let grain = Noise::of_pixels(&density)?;
        if density.sum().is_nan() {
            bridge_masked(&mut density, &cloud)?;
        }
        let sigma = smoothing / side;
        let smooth = gaussian(&density, [sigma; 2], Border::Zero)?;
        let noise = grain.after_smoothing(&smooth, sigma);
        let origin = (pixels.origin.0 + top, pixels.origin.1 + left);
        Ok(Self { density, smooth, noise, sigma, cloud, side, origin })
    }

    /// A position in the caller's image.
    pub(super) fn in_pixels(&self, (row, col): (f64, f64)) -> (f64, f64) {
        (self.origin.0 + self.side * row, self.origin.1 + self.side * col)
    }

    /// Half the cloud's extent in the direction `angle`. A cloud can be longer than its frame.
    pub(super) fn reach(&self, angle: f64) -> f64 {
        let (rows, cols) = self.smooth.dim();
        self.cloud.reach(angle).min((rows as f64).hypot(cols as f64))
    }
}

/// `image` between its pixels. There are no atoms beyond it.
pub(super) fn sample(image: &Array2<f64>, place: (f64, f64)) -> f64 {
    samples(image, place, (0.0, 0.0)).next().unwrap_or(0.0)
}

/// The same at `start`, and then after each `step`.
#[inline(always)]
pub(super) fn samples(
    image: &Array2<f64>,
    start: (f64, f64),
    step: (f64, f64),
) -> impl Iterator<Item = f64> {
    // Positions are in fixed point, which parts a pixel from the rest with no conversion.
    const ONE: f64 = (1_u64 << 32) as f64;
    let (pixels, (rows, cols)) = (image.as_slice().expect("a field is in row order"), image.dim());
    let [row, col, down, right] = [start.0, start.1, step.0, step.1].map(|x| (x * ONE) as i64);
    (0..).map(move |index: i64| {
        let (row, col) = (row.wrapping_add(index * down), col.wrapping_add(index * right));
        let (top, left) = ((row >> 32) as usize, (col >> 32) as usize);
        if top >= rows - 1 || left >= cols - 1 {
            return 0.0;
        }
        let rest = |place: i64| f64::from(place as u32) * ONE.recip();
        let square = &pixels[top * cols + left..][..cols + 2];
        let [upper, lower] =
            [0, cols].map(|at| square[at] + (square[at + 1] - square[at]) * rest(col));
        upper + (lower - upper) * rest(row)
    })
}

fn bridge_masked(density: &mut Array2<f64>, cloud: &Cloud) -> Result<(), SolitonError> {
    let blur = |image: &ArrayRef2<f64>| gaussian(image, [BRIDGE; 2], Border::Zero);
    let fitted = cloud.image(density.dim());
    let excess = blur(&(&*density - &fitted).mapv_into(|x| if x.is_nan() { 0.0 } else { x }))?;
    let known = blur(&density.mapv(|pixel| f64::from(!pixel.is_nan())))?;
    Zip::from(density).and(&fitted).and(&excess).and(&known).for_each(
        |pixel, fitted, excess, known| {
            if pixel.is_nan() {
                *pixel = fitted + excess / known.max(LEAST_KNOWN);
            }
        },
    );
    Ok(())
}
