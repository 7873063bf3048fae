//! Blurring with a Gaussian of any width and tilt, at a cost that does not grow with the width.
//!
//! A wide Gaussian is applied on a coarse grid. The pixels are shared out to its nodes with cubic
//! B-splines, and read back with the same. Each of those two steps is itself a blur of known
//! variance, which the Gaussian in between leaves out.

use ndarray::{Array2, ArrayRef2, Axis, s};
use tda_filtrations::smoothing::{Border, SmoothingError, gaussian};

use crate::numeric::catmull_rom;

/// The least standard deviation, in nodes of a coarse grid. Its error is about 10⁻⁴ of the peak.
const COARSE_SIGMA: f64 = 4.0;

/// A grid that is less coarse than this saves no time.
const LEAST_SPACING: usize = 3;

/// A Gaussian's covariance, in pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Covariance {
    pub(super) rows: f64,
    pub(super) cols: f64,
    pub(super) both: f64,
}

impl Covariance {
    pub(crate) fn circular(sigma: f64) -> Self {
        Self { rows: sigma * sigma, cols: sigma * sigma, both: 0.0 }
    }

    /// The blurred image, with zeros beyond its border.
    pub(crate) fn blur(self, image: &ArrayRef2<f64>) -> Result<Array2<f64>, SmoothingError> {
        // The widths along one column and along one row, which a tilt makes narrower.
        let untilted = 1.0 - self.both.powi(2) / (self.rows * self.cols).max(f64::MIN_POSITIVE);
        let [down, across] = [self.rows, self.cols].map(|variance| {
            let spacing = ((variance * untilted).sqrt() / COARSE_SIGMA) as usize;
            if spacing < LEAST_SPACING { 1 } else { spacing }
        });
        if down == 1 && across == 1 {
            return self.blur_directly(image);
        }
        let (down, across) = (Grid::new(image.nrows(), down), Grid::new(image.ncols(), across));
        let rest = Self {
            rows: down.variance_left(self.rows),
            cols: across.variance_left(self.cols),
            both: self.both / (down.spacing * across.spacing) as f64,
        };
        let coarse = across.gather(&down.gather(image).t());
        let blurred = rest.blur_directly(&coarse.t())?;
        Ok(down.spread(&across.spread(&blurred.t()).t().as_standard_layout()))
    }

    /// A tilted Gaussian is one along the rows, and then one along a slanting line.
    fn blur_directly(self, image: &ArrayRef2<f64>) -> Result<Array2<f64>, SmoothingError> {
        if self.both.abs() <= 1e-9 * self.rows.max(self.cols) {
            return gaussian(image, [self.rows, self.cols].map(f64::sqrt), Border::Zero);
        }
        // The line must move by at most a column a row, or it would skip pixels.
        if self.cols > self.rows {
            let turned =
                Self { rows: self.cols, cols: self.rows, ..self }.blur_directly(&image.t());
            return Ok(turned?.t().as_standard_layout().into_owned());
        }
        let slope = self.both / self.rows;
        let reach = (4.0 * self.rows.sqrt()).ceil() as isize;
        let (mut taps, mut total) = (Vec::new(), 0.0);
        for down in -reach..=reach {
            let weight = (-0.5 * (down * down) as f64 / self.rows).exp();
            // The line passes between columns.
            let across = slope * down as f64;
            let columns = (across.floor() as isize - 1..).zip(catmull_rom(across - across.floor()));
            taps.extend(columns.map(|(across, share)| (down, across, weight * share)));
            total += weight;
        }
        let sigma = (self.cols - slope * self.both).max(0.0).sqrt();

        // What the first blur moves beyond the border, the second can bring back.
        let ((rows, cols), margin) = (image.dim(), reach + 2);
        let mut padded = Array2::zeros((rows, cols + 2 * margin as usize));
        padded.slice_mut(s![.., margin..-margin]).assign(image);
        let padded = gaussian(&padded, [0.0, sigma], Border::Zero)?;
        let mut blurred = Array2::zeros((rows, cols));
        for (row, mut sums) in blurred.rows_mut().into_iter().enumerate() {
            for &(down, across, weight) in &taps {
                if let Some(from) = row.checked_add_signed(down).filter(|&from| from < rows) {
                    let first = margin + across;
                    let source = padded.slice(s![from, first..first + cols as isize]);
                    sums.scaled_add(weight / total, &source);
                }
            }
        }
        Ok(blurred)
    }
}

/// Nodes at every `spacing` rows, from one node before the first row to two after the last.
struct Grid {
    rows: usize,
    spacing: usize,
}

impl Grid {
    fn new(rows: usize, spacing: usize) -> Self {
        Self { rows, spacing }
    }

    /// In nodes. A cubic B-spline has a variance of ⅓, and is applied twice.
    fn variance_left(&self, variance: f64) -> f64 {
        if self.spacing == 1 { variance } else { variance / self.spacing.pow(2) as f64 - 2.0 / 3.0 }
    }

    /// The four nodes about a row, with their weights.
    fn nodes(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let t = (row % self.spacing) as f64 / self.spacing as f64;
        let outer = |t: f64| t.powi(3) / 6.0;
        let inner = |t: f64| 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
        let spline = [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)];
        (row / self.spacing..).zip(if self.spacing == 1 { [0.0, 1.0, 0.0, 0.0] } else { spline })
    }

    /// A row for each node.
    fn gather(&self, fine: &ArrayRef2<f64>) -> Array2<f64> {
        let mut coarse = Array2::zeros(((self.rows - 1) / self.spacing + 4, fine.ncols()));
        for (row, pixels) in fine.axis_iter(Axis(0)).enumerate() {
            for (node, weight) in self.nodes(row) {
                coarse.row_mut(node).scaled_add(weight / self.spacing as f64, &pixels);
            }
        }
        coarse
    }

    /// The rows again.
    fn spread(&self, coarse: &ArrayRef2<f64>) -> Array2<f64> {
        let mut fine = Array2::zeros((self.rows, coarse.ncols()));
        for (row, mut pixels) in fine.axis_iter_mut(Axis(0)).enumerate() {
            for (node, weight) in self.nodes(row) {
                pixels.scaled_add(weight, &coarse.row(node));
            }
        }
        fine
    }
}
