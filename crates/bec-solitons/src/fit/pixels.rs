//! A frame with its bad pixels masked, in a unit of its own.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder};
use tda_core::Scalar;

use crate::error::require_size;
use crate::numeric::quantile;
use crate::{Region, SolitonError, frame, vector};

/// The width of a vector, and of the masked margin after each row into which one may overrun.
pub(crate) const LANES: usize = 8;

/// The shortest side of a frame.
pub(super) const LEAST_SIDE: usize = 5;

/// A corner is filled if this many pixels along both of its edges are equal.
const FILL_RUN: usize = 3;

/// A step from the fill of under this share of the range is the edge of a cloud with no noise.
const SLIGHT_STEP: f64 = 0.02;

/// Pixels that run from about 0 to about 1, and are NaN where masked.
pub(crate) struct Pixels {
    values: Vec<f64>,
    pub(crate) shape: (usize, usize),
    /// Where the first pixel lies in the caller's image.
    pub(crate) origin: (f64, f64),
    /// The caller's value is `zero + unit * pixel`.
    pub(crate) zero: f64,
    pub(crate) unit: f64,
    /// The number, sum and sum of squares of the pixels that are not masked.
    pub(crate) count: f64,
    pub(super) sum: f64,
    squares: f64,
}

impl Pixels {
    pub(crate) fn new<A: Scalar>(
        image: &ArrayRef2<A>,
        region: Option<&Region>,
    ) -> Result<Self, SolitonError> {
        let (image, origin) = frame::view(image, region)?;
        require_size(image.shape(), LEAST_SIDE)?;
        let mut values = Vec::with_capacity(image.nrows() * (image.ncols() + LANES));
        for row in image.rows() {
            match row.as_slice() {
                Some(row) => values.extend(row.iter().map(|pixel| pixel.as_())),
                None => values.extend(row.iter().map(|pixel| pixel.as_())),
            }
            values.extend([f64::NAN; LANES]);
        }
        Self::clean(values, image.dim(), origin)
    }

    fn clean(
        values: Vec<f64>,
        shape: (usize, usize),
        origin: (f64, f64),
    ) -> Result<Self, SolitonError> {
        let mut pixels = Self {
            values,
            shape,
            origin,
            zero: 0.0,
            unit: 1.0,
            count: 0.0,
            sum: 0.0,
            squares: 0.0,
        };
        pixels.mask_dead_lines();
        pixels.mask_filled_corners();
        let (low, high) = dispatch!(vector::level(), simd => pixels.sustained_range(simd));
        (pixels.zero, pixels.unit) = (low, high - low);
        if !(pixels.unit > 0.0 && pixels.unit.is_normal()) {
            return Err(SolitonError::NoCloud { reason: "the frame is flat or masked" });
        }
        dispatch!(vector::level(), simd => pixels.rescale(simd));
        Ok(pixels)
    }

    /// One row, with its margin.
    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.stride()..][..self.stride()]
    }

    pub(crate) fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape(self.shape.strides((self.stride(), 1)), &self.values)
            .expect("every row is stored")
    }

    /// The sum of the squared differences from `level`.
    pub(super) fn squares_about(&self, level: f64) -> f64 {
        self.squares - 2.0 * level * self.sum + self.count * level * level
    }

    #[inline]
    fn stride(&self) -> usize {
        self.shape.1 + LANES
    }

    /// Masks each constant row or column that lies between two that vary. It would look like a
    /// soliton.
    fn mask_dead_lines(&mut self) {
        let shape = self.shape.strides((self.stride(), 1));
        let mut image =
            ArrayViewMut2::from_shape(shape, &mut self.values).expect("every row is stored");
        for axis in [Axis(0), Axis(1)] {
            let is_constant = Vec::from_iter(image.axis_iter(axis).map(|line| {
                // The middle comes first, because masked corners make the ends of many lines equal.
                let middle = line[line.len() / 2];
                middle == line[0] && line.iter().all(|&pixel| pixel == middle)
            }));
            for (before, lines) in is_constant.windows(3).enumerate() {
                if lines == [false, true, false] {
                    image.index_axis_mut(axis, before + 1).fill(f64::NAN);
                }
            }
        }
    }

    /// Masks the runs of a corner's constant at the ends of each row, unless the pixels beside
    /// them show that it is the background level. Then they are the best measure of that level.
    fn mask_filled_corners(&mut self) {
        let Some(fill) = self.corner_fill() else { return };
        let (stride, cols) = (self.stride(), self.shape.1);
        let kept = |row: &[f64]| {
            let start = row[..cols].iter().position(|&pixel| pixel != fill).unwrap_or(cols);
            start
                ..row[..cols].iter().rposition(|&pixel| pixel != fill).map_or(cols, |last| last + 1)
        };
        let mut steps = Vec::new();
        for row in self.values.chunks_exact(stride) {
            let kept = kept(row);
            if !kept.is_empty() {
                steps.extend((kept.start > 0).then(|| row[kept.start] - fill));
                steps.extend((kept.end < cols).then(|| row[kept.end - 1] - fill));
            }
        }
        let rises = steps.iter().filter(|&&step| step > 0.0).count();
        let falls = steps.iter().filter(|&&step| step < 0.0).count();
        let (low, high) = dispatch!(vector::level(), simd => self.sustained_range(simd));
        let is_slight = |step: f64| step.abs() < SLIGHT_STEP * (high - low);
        if rises.max(falls) <= 3 * rises.min(falls)
            || quantile(&mut steps, 0.5).is_some_and(is_slight)
        {
            return;
        }
        for row in self.values.chunks_exact_mut(stride) {
            let kept = kept(row);
            row[..kept.start].fill(f64::NAN);
            row[kept.end..].fill(f64::NAN);
        }
    }

    fn corner_fill(&self) -> Option<f64> {
        let (view, (rows, cols)) = (self.view(), self.shape);
        [(0, 0), (0, cols - 1), (rows - 1, 0), (rows - 1, cols - 1)].into_iter().find_map(
            |corner| {
                let (row, col, value) = (corner.0, corner.1, view[corner]);
                let is_equal = |step: usize| {
                    view[(row.abs_diff(step), col)] == value
                        && view[(row, col.abs_diff(step))] == value
                };
                (1..FILL_RUN).all(is_equal).then_some(value)
            },
        )
    }

    /// The lowest and highest levels that three touching pixels all reach, which no hot or dead
    /// pixel, row or column affects.
    #[inline(always)]
    fn sustained_range<S: Simd>(&self, simd: S) -> (f64, f64) {
        let (mut low, mut high) =
            (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, f64::NEG_INFINITY));
        for row in 1..self.shape.0 {
            let (above, here) = (self.row(row - 1), self.row(row));
            for col in (0..self.shape.1).step_by(LANES) {
                let a = f64x8::from_slice(simd, &above[col..][..LANES]);
                let b = f64x8::from_slice(simd, &here[col..][..LANES]);
                let c = f64x8::from_slice(simd, &here[col + 1..][..LANES]);
                let is_finite = (a + b + c).abs().simd_lt(f64::INFINITY);
                low = low.min(is_finite.select(a.max(b).max(c), low));
                high = high.max(is_finite.select(a.min(b).min(c), high));
            }
        }
        (low.reduce_min(), high.reduce_max())
    }

    /// Changes the unit, and masks pixels that lie twice the sustained range outside it.
    #[inline(always)]
    fn rescale<S: Simd>(&mut self, simd: S) {
        let [nothing, one, masked] = [0.0, 1.0, f64::NAN].map(|value| f64x8::splat(simd, value));
        let (mut count, mut sum, mut squares) = (nothing, nothing, nothing);
        let (zero, scale) = (self.zero, self.unit.recip());
        // The values that are left over lie in the last row's margin.
        for lanes in self.values.chunks_exact_mut(LANES) {
            let pixel = (f64x8::from_slice(simd, lanes) - zero) * scale;
            let is_kept = (pixel - 0.5).abs().simd_lt(2.5);
            is_kept.select(pixel, masked).store_slice(lanes);
            let pixel = is_kept.select(pixel, nothing);
            count += is_kept.select(one, nothing);
            sum += pixel;
            squares += pixel * pixel;
        }
        [self.count, self.sum, self.squares] = [count, sum, squares].map(total);
    }
}

/// The sum of the lanes, in the same order on every processor.
#[inline(always)]
pub(crate) fn total<S: Simd>(lanes: f64x8<S>) -> f64 {
    let x = lanes.as_slice();
    ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
}
