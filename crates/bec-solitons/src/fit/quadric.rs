//! Least squares on every pixel, with the cloud written as max(g, 0)^(3/2) + offset.
//!
//! g is a general polynomial of degree 2 in the coordinates x and y. Its six coefficients stand for
//! the centre, the radii, the angle and the peak, and unlike an angle they stay well defined for a
//! round cloud. The derivative by the coefficient of xⁱyʲ is (3/2)·√g·xⁱyʲ, so the normal equations
//! are made of a few moments in x of each row. Pixels outside the cloud enter only through the
//! frame's totals, so a step costs nothing for them.

use fearless_simd::{dispatch, f64x8, prelude::*};
use nalgebra::{DMatrix, DVector};

use super::least_squares::{Sums, minimise};
use super::pixels::{LANES, Pixels, total};
use crate::cloud::positive_span;
use crate::numeric::{Axes, half_turn_degrees};
use crate::{Cloud, vector};

/// The powers of x and y in each term of g. The offset is the parameter after these.
const TERMS: [(usize, usize); 6] = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)];
const OFFSET: usize = TERMS.len();

/// The cloud that fits best, and its sum of squares.
pub(super) fn fit(pixels: &Pixels, start: &Cloud, holds_offset: bool) -> Option<(Cloud, f64)> {
    let model = Model { pixels, centre: (start.row, start.col), scale: start.long_radius };
    let evaluate = |parameters: &[f64]| {
        dispatch!(vector::level(), simd => model.sums(simd, parameters)).hold_last(holds_offset)
    };
    let (parameters, squares) = minimise(&model.parameters(start), &evaluate)?;
    Some((model.cloud(&parameters)?, squares))
}

/// x and y are the column and the row from `centre`, in units of `scale`.
struct Model<'a> {
    pixels: &'a Pixels,
    centre: (f64, f64),
    scale: f64,
}

/// Sums over one row. The arrays hold their term times 1, x, x², …; r is model − pixel.
struct Moments {
    g: [f64; 5],
    root: [f64; 3],
    root_times_r: [f64; 3],
    density: f64,
    /// What the cloud adds to the sum of squares.
    squares: f64,
}

impl Model<'_> {
    /// The parameters of a cloud at `centre`.
    fn parameters(&self, cloud: &Cloud) -> [f64; 7] {
        let (outline, top) = (cloud.outline(), cloud.peak.powf(2.0 / 3.0));
        let [xx, xy, yy] = [outline.col_col, 2.0 * outline.row_col, outline.row_row]
            .map(|term| -top * term * self.scale * self.scale);
        [top, 0.0, 0.0, xx, xy, yy, cloud.offset]
    }

    /// `None` unless g is a cap.
    fn cloud(&self, parameters: &[f64]) -> Option<Cloud> {
        let &[constant, x, y, xx, xy, yy, offset] = parameters else { return None };
        let determinant = 4.0 * xx * yy - xy * xy;
        let (right, down) =
            ((xy * y - 2.0 * yy * x) / determinant, (xy * x - 2.0 * xx * y) / determinant);
        let top = constant + 0.5 * (x * right + y * down);
        let axes = Axes::new(yy, 0.5 * xy, xx);
        (axes.larger < 0.0 && top > 0.0).then(|| Cloud {
            row: self.centre.0 + self.scale * down,
            col: self.centre.1 + self.scale * right,
            long_radius: self.scale * (-top / axes.larger).sqrt(),
            short_radius: self.scale * (-top / axes.smaller).sqrt(),
            angle: half_turn_degrees(axes.angle),
            peak: top * top.sqrt(),
            offset,
        })
    }

    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, p: &[f64]) -> Sums {
        let (pixels, offset) = (self.pixels, p[OFFSET]);
        // Each is indexed by the power of x and then that of y.
        let (mut g, mut root, mut root_times_r) = ([[0.0; 5]; 5], [[0.0; 5]; 3], [[0.0; 5]; 3]);
        let mut residual = pixels.count * offset - pixels.sum;
        let mut squares = pixels.squares_about(offset);
        for row in 0..pixels.shape.0 {
            let y = (row as f64 - self.centre.0) / self.scale;
            let parabola = [p[0] + (p[2] + p[5] * y) * y, p[1] + p[4] * y, p[3]];
            let Some(moments) = self.moments(simd, row, parabola, offset) else { continue };
            let powers = [1.0, y, y * y, y * y * y, y * y * y * y];
            add_outer(&mut g, moments.g, powers);
            add_outer(&mut root, moments.root, powers);
            add_outer(&mut root_times_r, moments.root_times_r, powers);
            residual += moments.density;
            squares += moments.squares;
        }
        let curvature = DMatrix::from_fn(7, 7, |a, b| match (TERMS.get(a), TERMS.get(b)) {
            (Some(a), Some(b)) => 2.25 * g[a.0 + b.0][a.1 + b.1],
            (Some(term), None) | (None, Some(term)) => 1.5 * root[term.0][term.1],
            (None, None) => pixels.count,
        });
        let gradient = DVector::from_fn(7, |a, _| {
            TERMS.get(a).map_or(residual, |term| 1.5 * root_times_r[term.0][term.1])
        });
        Sums { curvature, gradient, squares }
    }

    /// The moments of a row on which g is `parabola` in x, unless the cloud misses it.
    #[inline(always)]
    fn moments<S: Simd>(
        &self,
        simd: S,
        row: usize,
        parabola: [f64; 3],
        offset: f64,
    ) -> Option<Moments> {
        let span = positive_span(parabola, self.centre.1, self.scale, self.pixels.shape.1);
        if span.is_empty() {
            return None;
        }
        let zero = f64x8::splat(simd, 0.0);
        let (mut g_sums, mut root_sums, mut r_sums) = ([zero; 5], [zero; 3], [zero; 3]);
        let (mut density_sum, mut squares) = (zero, zero);
        let step = self.scale.recip();
        let mut right =
            f64x8::from_fn(simd, |lane| lane as f64) + (span.start as f64 - self.centre.1);
        let pixels = &self.pixels.row(row)[span.start..span.end + LANES - 1];
        for lanes in pixels.chunks_exact(LANES) {
            let (x, pixel) = (right * step, f64x8::from_slice(simd, lanes));
            let is_valid = pixel.simd_eq(pixel);
            let g = is_valid
                .select(((x * parabola[2] + parabola[1]) * x + parabola[0]).max(zero), zero);
            let pixel = is_valid.select(pixel - offset, zero);
            let root = g.sqrt();
            let density = g * root;
            let r = density - pixel;
            add_powers(&mut g_sums, g, x);
            add_powers(&mut root_sums, root, x);
            add_powers(&mut r_sums, root * r, x);
            density_sum += density;
            squares += density * (r - pixel);
            right += LANES as f64;
        }
        Some(Moments {
            g: totals(g_sums),
            root: totals(root_sums),
            root_times_r: totals(r_sums),
            density: total(density_sum),
            squares: total(squares),
        })
    }
}

#[inline(always)]
fn add_powers<S: Simd, const N: usize>(sums: &mut [f64x8<S>; N], mut term: f64x8<S>, x: f64x8<S>) {
    for sum in sums {
        *sum += term;
        term *= x;
    }
}

#[inline(always)]
fn totals<S: Simd, const N: usize>(sums: [f64x8<S>; N]) -> [f64; N] {
    let mut totals = [0.0; N];
    for (result, lanes) in totals.iter_mut().zip(sums) {
        *result = total(lanes);
    }
    totals
}

#[inline(always)]
fn add_outer<const N: usize>(sums: &mut [[f64; 5]; N], moments: [f64; N], powers: [f64; 5]) {
    for (sums, moment) in sums.iter_mut().zip(moments) {
        for (sum, power) in sums.iter_mut().zip(powers) {
            *sum += moment * power;
        }
    }
}
