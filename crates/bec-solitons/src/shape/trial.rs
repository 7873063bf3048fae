//! Least squares of any [`Shape`] on a grid of samples.

use fearless_simd::{dispatch, f64x8, prelude::*};
use nalgebra::{DMatrix, DVector};
use ndarray::ArrayView2;

use super::Shape;
use super::profiles::{MOST_PARAMETERS, Profile, Slopes};
use crate::fit::least_squares::{Sums, descend};
use crate::fit::{LANES, Pixels, total};
use crate::vector;

/// The centre's row and column and the angle come first, and the offset last.
const POSE: usize = 3;

/// Derivatives are gathered for this many samples at a time.
const BLOCK: usize = 32 * LANES;
const ROWS: usize = POSE + MOST_PARAMETERS + 2;
type Block = [[f64; BLOCK]; ROWS];

/// This share of the largest curvature is added to each, so that the angle of a round cloud, which
/// the data leave open, stays where it is.
const RIDGE: f64 = 1e-11;

/// An image whose first sample lies at `corner`, with `step` pixels from each to the next.
pub(super) struct Grid<'a> {
    pub(super) values: ArrayView2<'a, f64>,
    pub(super) corner: (f64, f64),
    pub(super) step: f64,
    pub(super) holds_offset: bool,
    /// A fit ends with a step that gains less than this many times the variance of one sample.
    pub(super) precision: f64,
}

/// One shape, with its parameters.
#[derive(Clone, Debug)]
pub(super) struct Trial {
    pub(super) shape: Shape,
    pub(super) centre: (f64, f64),
    /// The direction of the first axis, in radians.
    pub(super) angle: f64,
    /// As [`Profile::new`] takes them.
    pub(super) own: Vec<f64>,
    pub(super) offset: f64,
    /// The sum of squares on the last grid that it was fitted to.
    pub(super) squares: f64,
}

impl Trial {
    pub(super) fn profile(&self) -> Profile {
        Profile::new(self.shape, &self.own)
    }

    /// The sum of the pixels above the offset, with masked ones taken from this fit, and the sum of
    /// the squares by which it misses the others.
    pub(super) fn sum_and_squares(&self, pixels: &Pixels) -> (f64, f64) {
        // As in `sums`, each arm knows its shape.
        dispatch!(vector::level(), _ => match self.profile() {
            Profile::ThomasFermi(a) => self.compare(pixels, Profile::ThomasFermi(a)),
            Profile::Thermal(a) => self.compare(pixels, Profile::Thermal(a)),
            Profile::Bimodal(a, b) => self.compare(pixels, Profile::Bimodal(a, b)),
            flat => self.compare(pixels, flat),
        })
    }

    #[inline(always)]
    fn compare(&self, pixels: &Pixels, profile: Profile) -> (f64, f64) {
        let ((rows, cols), (sin, cos)) = (pixels.shape, self.angle.sin_cos());
        let (mut sums, mut squares) = (vec![0.0; cols], vec![0.0; cols]);
        for row in 0..rows {
            let (down, values) = (row as f64 - self.centre.0, &pixels.row(row)[..cols]);
            for col in 0..cols {
                let right = f64::from(col as i32) - self.centre.1;
                let density =
                    profile.at(down * sin + right * cos, down * cos - right * sin).density;
                let miss =
                    if values[col].is_nan() { 0.0 } else { values[col] - self.offset - density };
                sums[col] += density + miss;
                squares[col] += miss * miss;
            }
        }
        (sums.iter().sum(), squares.iter().sum())
    }

    /// The best fit to `grid` that lies near this one.
    pub(super) fn fitted_to(&self, grid: &Grid) -> Self {
        let start =
            [&[self.centre.0, self.centre.1, self.angle], &self.own[..], &[self.offset]].concat();
        let evaluate = |parameters: &[f64]| {
            dispatch!(vector::level(), simd => self.with(parameters).sums(simd, grid))
                .hold_last(grid.holds_offset)
        };
        let best = descend(&start, &evaluate, grid.precision / grid.values.len() as f64);
        Self { squares: best.squares, ..self.with(&best.parameters) }
    }

    fn with(&self, parameters: &[f64]) -> Self {
        let last = parameters.len() - 1;
        let (centre, angle) = ((parameters[0], parameters[1]), parameters[2]);
        Self {
            centre,
            angle,
            own: parameters[POSE..last].to_vec(),
            offset: parameters[last],
            ..*self
        }
    }

    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, grid: &Grid) -> Sums {
        let (profile, count) = (self.profile(), POSE + self.own.len() + 1);
        let mut products = [[f64x8::splat(simd, 0.0); ROWS]; ROWS];
        let mut block = [[0.0; BLOCK]; ROWS];
        for (row, values) in (0..).zip(grid.values.rows()) {
            let down = grid.corner.0 + grid.step * f64::from(row) - self.centre.0;
            let values = values.to_slice().expect("a grid's rows are contiguous");
            for (chunk, values) in (0..).zip(values.chunks(BLOCK)) {
                let first =
                    grid.corner.1 + grid.step * f64::from(chunk * BLOCK as i32) - self.centre.1;
                let run = Run { down, first, step: grid.step, values };
                // Each arm knows its shape, so its loop has no branch and runs in vector code.
                match profile {
                    Profile::ThomasFermi(a) => self.fill(&mut block, &run, Profile::ThomasFermi(a)),
                    Profile::Thermal(a) => self.fill(&mut block, &run, Profile::Thermal(a)),
                    Profile::Bimodal(a, b) => self.fill(&mut block, &run, Profile::Bimodal(a, b)),
                    flat => self.fill(&mut block, &run, flat),
                }
                add_products(
                    simd,
                    &mut products,
                    &block,
                    count,
                    values.len().next_multiple_of(LANES),
                );
            }
        }
        let product = |a: usize, b: usize| total(products[a.max(b)][a.min(b)]);
        let mut curvature = DMatrix::from_fn(count, count, product);
        curvature.set_diagonal(&curvature.diagonal().add_scalar(RIDGE * curvature.max()));
        let gradient = DVector::from_fn(count, |a, _| product(a, count));
        Sums { curvature, gradient, squares: product(count, count) }
    }

    /// Gives `block` a row for each derivative, and its last for the residual. They are 0 at masked
    /// samples, and on to the end of a vector.
    #[inline(always)]
    fn fill(&self, block: &mut Block, run: &Run, profile: Profile) {
        let (sin, cos) = self.angle.sin_cos();
        let mut values = [f64::NAN; BLOCK];
        values[..run.values.len()].copy_from_slice(run.values);
        for index in 0..run.values.len().next_multiple_of(LANES).min(BLOCK) {
            let right = run.first + run.step * f64::from(index as i32);
            let (along, across) = (run.down * sin + right * cos, run.down * cos - right * sin);
            let Slopes { density, by_along, by_across, by_parameter } = profile.at(along, across);
            let mut put = |row: usize, term: f64| {
                block[row][index] = if values[index].is_nan() { 0.0 } else { term }
            };
            put(0, -by_along * sin - by_across * cos);
            put(1, by_across * sin - by_along * cos);
            put(2, by_along * across - by_across * along);
            (0..MOST_PARAMETERS).for_each(|own| put(POSE + own, by_parameter[own]));
            put(ROWS - 2, 1.0);
            put(ROWS - 1, density + self.offset - values[index]);
        }
    }
}

/// Samples along one row, from the centre.
struct Run<'a> {
    down: f64,
    first: f64,
    step: f64,
    values: &'a [f64],
}

/// Adds, to the lower triangle of `products`, the dot products of the first `len` terms of the rows
/// of `count` parameters and of the residual.
#[inline(always)]
fn add_products<S: Simd>(
    simd: S,
    products: &mut [[f64x8<S>; ROWS]; ROWS],
    block: &Block,
    count: usize,
    len: usize,
) {
    // The rows of the parameters that a shape lacks are passed over.
    let row = |index: usize| {
        &block[if index + 1 < count { index } else { index + ROWS - 1 - count }][..len]
    };
    for (a, sums) in products.iter_mut().enumerate().take(count + 1) {
        for (b, sum) in sums.iter_mut().enumerate().take(a + 1) {
            let mut part = f64x8::splat(simd, 0.0);
            for (x, y) in row(a).chunks_exact(LANES).zip(row(b).chunks_exact(LANES)) {
                part += f64x8::from_slice(simd, x) * f64x8::from_slice(simd, y);
            }
            *sum += part;
        }
    }
}
