//! The noise of an image, point by point, from the image alone.
//!
//! Shot noise grows where the cloud is dense and where the probe is dim, so its pattern is taken
//! from the finest detail, of which there is plenty. Optics and cameras correlate neighbouring
//! pixels, so its level is taken at the scale of the search. Both use a second difference along the
//! rows of one along the columns, in which a smooth cloud leaves next to nothing.

use std::f64::consts::PI;

use ndarray::{Array2, s};
use tda_filtrations::smoothing::{Border, gaussian};

use crate::SolitonError;
use crate::numeric::robust_sigma;

/// The variance is kept for squares of this side.
pub(super) const BLOCK: usize = 4;

/// The noise of a pixel, as a share of the peak: the least, which keeps the scores of a noiseless
/// image finite, and that of a pixel beside a masked one.
const LEAST: f64 = 2e-3;
const MASKED: f64 = 0.1;

/// The level is the median of about this many differences.
const SAMPLES: usize = 1500;

pub(super) struct Noise {
    variances: Array2<f64>,
}

impl Noise {
    pub(super) fn of_pixels(image: &Array2<f64>) -> Result<Self, SolitonError> {
        let (rows, cols) = image.dim();
        let pixels = image.as_slice().expect("a field is in row order");
        let mut variances = Array2::from_elem((rows.div_ceil(BLOCK), cols.div_ceil(BLOCK)), 0.0);
        if rows.min(cols) < 3 {
            return Ok(Self { variances: variances + MASKED * MASKED });
        }
        let (mut bends, mut squares) = (vec![0.0; cols], vec![0.0; cols]);
        for (block, mut variances) in variances.rows_mut().into_iter().enumerate() {
            squares.fill(0.0);
            for row in block * BLOCK..(block + 1) * BLOCK {
                let row = row.clamp(1, rows - 2);
                let [above, here, below] = [row - 1, row, row + 1].map(|at| &pixels[at * cols..]);
                for (((bend, above), here), below) in
                    bends.iter_mut().zip(above).zip(here).zip(below)
                {
                    *bend = above + below - 2.0 * here;
                }
                for (square, bends) in squares[1..].iter_mut().zip(bends.windows(3)) {
                    let mixed = (bends[0] + bends[2] - 2.0 * bends[1]) * (1.0 / 6.0);
                    *square += if mixed.is_nan() { MASKED * MASKED } else { mixed * mixed };
                }
            }
            (squares[0], squares[cols - 1]) = (squares[1], squares[cols - 2]);
            for (variance, squares) in variances.iter_mut().zip(squares.chunks(BLOCK)) {
                let mean = squares.iter().sum::<f64>() / (BLOCK * squares.len()) as f64;
                *variance = mean + LEAST * LEAST;
            }
        }
        Ok(Self { variances: gaussian(&variances, [1.0; 2], Border::Reflect)? })
    }

    /// The noise of `smooth`, which is the image smoothed with a Gaussian of `sigma`.
    pub(super) fn after_smoothing(self, smooth: &Array2<f64>, sigma: f64) -> Self {
        let (rows, cols) = smooth.dim();
        let (gap, step) = ((3.0 * sigma).ceil() as usize, (smooth.len() / SAMPLES).isqrt() + 1);
        let mut sizes = Vec::with_capacity(SAMPLES);
        for row in (gap..rows.saturating_sub(gap)).step_by(step) {
            let lines = [row - gap, row, row + gap].map(|row| smooth.slice(s![row, ..]));
            for col in (gap..cols.saturating_sub(gap)).step_by(step) {
                let [a, b, c] =
                    lines.map(|line| line[col - gap] + line[col + gap] - 2.0 * line[col]);
                let variance = self.variances[(row / BLOCK, col / BLOCK)];
                sizes.push((a + c - 2.0 * b).abs() / variance.sqrt());
            }
        }
        let gain = second_difference_variance(gap as f64 / sigma);
        let measured = robust_sigma(&mut sizes).map_or(0.0, |size| (size / gain).powi(2));
        let if_white = (4.0 * PI * sigma * sigma).recip();
        Self { variances: self.variances * measured.max(if_white) }
    }

    /// The variance at a position. It is zero beyond the image, as the density is.
    #[inline]
    pub(super) fn variance(&self, (row, col): (f64, f64)) -> f64 {
        let block = |place: f64| (place + 0.5) as i32 as usize / BLOCK;
        self.variances.get((block(row), block(col))).copied().unwrap_or(0.0)
    }
}

/// The correlation of smoothed white noise between positions `gap` times the smoothing apart.
pub(super) fn correlation(gap: f64) -> f64 {
    (-0.25 * gap * gap).exp()
}

/// The variance of its second difference over such gaps, over its own.
pub(super) fn second_difference_variance(gap: f64) -> f64 {
    6.0 - 8.0 * correlation(gap) + 2.0 * correlation(2.0 * gap)
}
