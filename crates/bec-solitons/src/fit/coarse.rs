//! A binned and smoothed copy of a frame, in which the cloud is plain and the solitons are not.

use std::f64::consts::FRAC_1_SQRT_2;

use ndarray::{Array2, Zip};
use tda_filtrations::smoothing::{Border, gaussian};

use super::Pixels;
use super::cells::sums_and_counts;
use crate::numeric::{Axes, half_turn_degrees, quantile, robust_sigma};
use crate::{Cloud, SolitonError};

/// The share of the peak at which the cloud is outlined.
const LEVEL: f64 = 0.4;

/// A cell with under this share of the fitted density is empty.
const EMPTY: f64 = 0.1;

/// The middle of a cloud, as a share of the diameter at which it is outlined. A vortex is narrower.
const MIDDLE: f64 = 1.0 / 3.0;

/// Cells that are this many rows and columns apart have noise of their own.
const APART: usize = 3;

/// Medians are taken on about this many cells.
const SAMPLES: usize = 400;

pub(super) struct Coarse {
    /// NaN where most pixels are masked.
    cells: Array2<f64>,
    /// The side of a cell, in pixels.
    side: usize,
    peak: f64,
}

impl Coarse {
    pub(super) fn new(pixels: &Pixels) -> Result<Self, SolitonError> {
        let (rows, cols) = pixels.shape;
        let side = (rows.min(cols) / 24).clamp(1, 4);
        let (sums, counts) = sums_and_counts(pixels.view(), side);
        let mut cells = gaussian(&sums, [1.0; 2], Border::Reflect)?;
        let least = 0.3 * (side * side) as f64;
        Zip::from(&mut cells)
            .and(&gaussian(&counts, [1.0; 2], Border::Reflect)?)
            .for_each(|cell, &count| *cell = if count > least { *cell / count } else { f64::NAN });
        let peak = cells.iter().fold(f64::MIN, |peak, &cell| if cell > peak { cell } else { peak });
        Ok(Self { cells, side, peak })
    }

    /// The cloud whose contour at [`LEVEL`] has the moments of the cells above that level.
    pub(super) fn guess(&self) -> Option<Cloud> {
        let offset = self.background()?;
        let peak = self.peak - offset;
        let bright = self.cells.indexed_iter().filter(|&(_, &cell)| cell > offset + LEVEL * peak);
        let mut places = Vec::from_iter(bright.map(|(cell, _)| self.place(cell)));
        let mut cloud = self.outlined_by(&places, peak, offset)?;
        // Specks of noise far from the cloud swell its moments.
        for _ in 0..4 {
            let (outline, count) = (cloud.outline(), places.len());
            places.retain(|(row, col)| outline.inside(row - cloud.row, col - cloud.col) > 0.0);
            if places.len() == count {
                break;
            }
            cloud = self.outlined_by(&places, peak, offset)?;
        }
        Some(cloud)
    }

    /// The height of the brightest cell, in units of the scatter of the cells: about `cloud`, or
    /// from one to another if that is less, as it is on a level top that fills the frame.
    pub(super) fn contrast(&self, cloud: &Cloud) -> f64 {
        let outline = cloud.outline();
        let miss = |(cell, value)| value - cloud.density_in(&outline, self.place(cell));
        let mut misses = Vec::from_iter(self.sample().map(miss));
        // Measured from the median, which a given offset can move from 0.
        let shift = quantile(&mut misses, 0.5).unwrap_or(0.0);
        misses.iter_mut().for_each(|miss| *miss = (*miss - shift).abs());
        let step = |((row, col), value): ((usize, usize), f64)| {
            let other =
                self.cells.get((row + APART, col + APART)).filter(|other| !other.is_nan())?;
            Some((value - other).abs() * FRAC_1_SQRT_2)
        };
        // Walls and solitons can spoil half of the steps. A quarter of normal ones are under 0.319σ.
        let least_steps = quantile(&mut Vec::from_iter(self.sample().filter_map(step)), 0.25);
        let scatter = robust_sigma(&mut misses).unwrap_or(f64::NAN);
        (self.peak - cloud.offset - shift)
            / least_steps.map_or(scatter, |step| scatter.min(step / 0.319))
    }

    /// The share of the dense part of `cloud` that has no atoms. Solitons are too narrow to count.
    pub(super) fn empty_share(&self, cloud: &Cloud) -> f64 {
        let (outline, mut dense, mut empty) = (cloud.outline(), 0_u32, 0_u32);
        // A fit to a ring sinks its offset below the background.
        let background = self.background().map_or(cloud.offset, |level| level.max(cloud.offset));
        for (cell, &value) in self.cells.indexed_iter() {
            let fitted = cloud.density_in(&outline, self.place(cell)) - cloud.offset;
            if fitted > LEVEL * cloud.peak {
                dense += 1;
                empty += u32::from(value - background < EMPTY * fitted);
            }
        }
        f64::from(empty) / f64::from(dense.max(1))
    }

    /// Whether the middle of the [`guess`](Self::guess) is all below [`LEVEL`], as that of a ring is.
    pub(super) fn is_hollow(&self, guess: &Cloud) -> bool {
        let (outline, edge) = (guess.outline(), 1.0 - MIDDLE * MIDDLE * contour());
        let mut middle = self.cells.indexed_iter().filter(|&(cell, _)| {
            let (row, col) = self.place(cell);
            outline.inside(row - guess.row, col - guess.col) > edge
        });
        let is_dim = |(_, &cell): (_, &f64)| cell < guess.offset + LEVEL * guess.peak;
        middle.next().is_some_and(is_dim) && middle.all(is_dim)
    }

    fn background(&self) -> Option<f64> {
        quantile(&mut Vec::from_iter(self.sample().map(|(_, cell)| cell)), 0.2)
    }

    fn outlined_by(&self, places: &[(f64, f64)], peak: f64, offset: f64) -> Option<Cloud> {
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            places.iter().map(|&(row, col)| term(row, col)).sum::<f64>() / places.len() as f64
        };
        let (row, col) = (mean(&|row, _| row), mean(&|_, col| col));
        let axes = Axes::new(
            mean(&|r, _| (r - row) * (r - row)),
            mean(&|r, c| (r - row) * (c - col)),
            mean(&|_, c| (c - col) * (c - col)),
        );
        // A filled ellipse has the variance of a quarter of its radius squared.
        let within_cell = (self.side * self.side) as f64 / 12.0;
        let radius = |variance: f64| 2.0 * ((variance + within_cell) / contour()).sqrt();
        let (long_radius, short_radius) = (radius(axes.larger), radius(axes.smaller));
        let angle = half_turn_degrees(axes.angle);
        (!places.is_empty()).then_some(Cloud {
            row,
            col,
            long_radius,
            short_radius,
            angle,
            peak,
            offset,
        })
    }

    /// The indices and values of an even grid of the cells that are not masked.
    fn sample(&self) -> impl Iterator<Item = ((usize, usize), f64)> {
        let step = (self.cells.len() / SAMPLES).isqrt() + 1;
        let (rows, cols) = self.cells.dim();
        let grid = (0..rows)
            .step_by(step)
            .flat_map(move |row| (0..cols).step_by(step).map(move |col| (row, col)));
        grid.map(|cell| (cell, self.cells[cell])).filter(|(_, cell)| !cell.is_nan())
    }

    /// The middle of a cell, in pixels.
    fn place(&self, (row, col): (usize, usize)) -> (f64, f64) {
        let middle = |cell: usize| (cell * self.side) as f64 + 0.5 * (self.side - 1) as f64;
        (middle(row), middle(col))
    }
}

/// The square of the share of its radius at which a Thomas-Fermi cloud has fallen to [`LEVEL`].
fn contour() -> f64 {
    1.0 - LEVEL.powf(2.0 / 3.0)
}
