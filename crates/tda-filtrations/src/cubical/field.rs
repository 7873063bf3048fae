//! The caller's array, checked and read as levels.
//!
//! A pixel's level is its value as an `f64`, negated in a falling sweep, with −0 made 0, or ∞ if
//! the pixel is masked. The engines see only blocks of levels in row-major order, so they are
//! compiled once, and give the same result for every type, direction and memory order.

use std::ops::Range;

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::{ArrayRef, ArrayView, ArrayView2, ArrayView3, Axis, Dimension, Ix1, Ix2};
use tda_core::Scalar;

use super::{Cubical, CubicalError, MAX_PERIODIC_PIXELS, MAX_PIXELS};
use crate::VectorLevel;

/// An array, as the engines see it.
pub(super) trait Levels: Sync {
    /// Planes, rows and columns. An image has one plane, and a line one row.
    fn shape(&self) -> [usize; 3];

    /// Whether the array has three axes, however short.
    fn is_volume(&self) -> bool;

    /// Whether the ends of each axis meet.
    fn periodic(&self) -> [bool; 3];

    /// Rows and columns.
    fn dim(&self) -> (usize, usize) {
        let [_, rows, cols] = self.shape();
        (rows, cols)
    }

    fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// Whether the pixels of a column lie side by side, so that tall blocks are best.
    fn is_column_major(&self) -> bool;

    /// Writes the levels of `block` to `out`, with its rows `stride` apart.
    fn read(
        &self,
        vectors: VectorLevel,
        block: Block,
        out: &mut [f64],
        stride: usize,
    ) -> Result<(), CubicalError>;
}

pub(super) struct Block {
    pub(super) plane: usize,
    pub(super) rows: Range<usize>,
    pub(super) cols: Range<usize>,
}

impl Block {
    #[inline(always)]
    fn of<'a, A>(&self, array: ArrayView3<'a, A>) -> ArrayView2<'a, A> {
        let image = array.index_axis_move(Axis(0), self.plane);
        let band = image.split_at(Axis(0), self.rows.end).0.split_at(Axis(0), self.rows.start).1;
        band.split_at(Axis(1), self.cols.end).0.split_at(Axis(1), self.cols.start).1
    }
}

pub(super) struct Field<'a, A> {
    pixels: ArrayView3<'a, A>,
    mask: Option<ArrayView3<'a, bool>>,
    sign: f64,
    periodic: [bool; 3],
    is_volume: bool,
}

impl<'a, A: Scalar> Field<'a, A> {
    #[inline]
    pub(super) fn new<D: Dimension>(
        options: &'a Cubical,
        array: &'a ArrayRef<A, D>,
    ) -> Result<Self, CubicalError> {
        options.check()?;
        let shape = || array.shape().to_vec();
        let pixels =
            as_volume(array.view()).ok_or_else(|| CubicalError::Axes { shape: shape() })?;
        if pixels.is_empty() {
            return Err(CubicalError::Empty { shape: shape() });
        }
        let is_volume = array.ndim() == 3;
        let is_surface = !is_volume && options.periodic.contains(&true);
        let limit = if is_surface { MAX_PERIODIC_PIXELS } else { MAX_PIXELS };
        if pixels.len() > limit {
            return Err(CubicalError::TooLarge { shape: shape(), limit });
        }
        let mask = match &options.mask {
            Some(mask) if mask.shape() != array.shape() => {
                return Err(CubicalError::MaskShape {
                    mask: mask.shape().to_vec(),
                    shape: shape(),
                });
            }
            Some(mask) => as_volume(mask.view()),
            None => None,
        };
        let periodic = match (options.periodic.as_slice(), array.ndim()) {
            ([], _) => [false; 3],
            (&[cols], 1) => [false, false, cols],
            (&[rows, cols], 2) => [false, rows, cols],
            (&[planes, rows, cols], 3) => [planes, rows, cols],
            (flags, _) => {
                return Err(CubicalError::PeriodicAxes { flags: flags.len(), shape: shape() });
            }
        };
        Ok(Self { pixels, mask, sign: options.direction.sign(), periodic, is_volume })
    }

    /// The first NaN that is not masked, in row-major order.
    #[cold]
    fn nan_error(&self) -> CubicalError {
        let is_masked = |index| self.mask.is_some_and(|mask| mask[index]);
        let mut pixels = self.pixels.indexed_iter();
        let nan = pixels.find(|&(index, pixel)| pixel.as_().is_nan() && !is_masked(index));
        let (plane, row, col) = nan.map_or((0, 0, 0), |(index, _)| index);
        match self.is_volume {
            true => CubicalError::NanVoxel { plane, row, col },
            false => CubicalError::NanPixel { row, col },
        }
    }

    /// Returns whether there was a NaN.
    #[inline(always)]
    fn convert<S: Simd>(&self, simd: S, block: &Block, out: &mut [f64], stride: usize) -> bool {
        let level = |pixel: A| self.sign * pixel.as_() + 0.0;
        let mut pixels = block.of(self.pixels);
        if stride == 1 {
            // One column, written without gaps, is as good as one row.
            pixels.swap_axes(0, 1);
        } else if self.is_column_major() {
            return convert_columns(simd, pixels, level, out, stride);
        }
        let mut has_nan = false;
        for (index, row) in pixels.outer_iter().enumerate() {
            let out = &mut out[index * stride..];
            let mut store = |(out, &pixel): (&mut f64, &A)| {
                *out = level(pixel);
                has_nan |= out.is_nan();
            };
            match row.as_slice() {
                Some(row) => out.iter_mut().zip(row).for_each(&mut store),
                None => out.iter_mut().zip(row).for_each(&mut store),
            }
        }
        has_nan
    }
}

impl<A: Scalar> Levels for Field<'_, A> {
    fn shape(&self) -> [usize; 3] {
        self.pixels.dim().into()
    }

    fn is_volume(&self) -> bool {
        self.is_volume
    }

    fn periodic(&self) -> [bool; 3] {
        self.periodic
    }

    fn is_column_major(&self) -> bool {
        self.pixels.dim().1 > 1 && self.pixels.strides()[1] == 1
    }

    fn read(
        &self,
        vectors: VectorLevel,
        block: Block,
        out: &mut [f64],
        stride: usize,
    ) -> Result<(), CubicalError> {
        let mut has_nan = dispatch!(vectors.0, simd => self.convert(simd, &block, out, stride));
        if let Some(mask) = self.mask {
            has_nan = false;
            for (mask, out) in block.of(mask).outer_iter().zip(out.chunks_mut(stride)) {
                for (&is_masked, level) in mask.iter().zip(out) {
                    *level = if is_masked { f64::INFINITY } else { *level };
                    has_nan |= level.is_nan();
                }
            }
        }
        if has_nan { Err(self.nan_error()) } else { Ok(()) }
    }
}

/// Reads contiguous columns eight at a time, and turns each square of 8 × 8 pixels in registers.
#[inline(always)]
fn convert_columns<S: Simd, A: Copy>(
    simd: S,
    pixels: ArrayView2<A>,
    level: impl Fn(A) -> f64,
    out: &mut [f64],
    stride: usize,
) -> bool {
    let (rows, cols) = pixels.dim();
    let (square_rows, square_cols) = (rows - rows % 8, cols - cols % 8);
    let mut nans = f64x8::splat(simd, 0.0).is_nan();
    for col in (0..square_cols).step_by(8) {
        let columns: [&[A]; 8] = std::array::from_fn(|offset| {
            pixels.index_axis_move(Axis(1), col + offset).to_slice().unwrap_or_default()
        });
        for row in (0..square_rows).step_by(8) {
            let mut square = [f64x8::splat(simd, 0.0); 8];
            for (lanes, column) in square.iter_mut().zip(columns) {
                let column = &column[row..][..8];
                *lanes = f64x8::from_fn(simd, |lane| level(column[lane]));
                nans |= lanes.is_nan();
            }
            // Three perfect shuffles are a transposition.
            for _ in 0..3 {
                let before = square;
                for i in 0..4 {
                    (square[2 * i], square[2 * i + 1]) = before[i].interleave(before[i + 4]);
                }
            }
            for (offset, lanes) in square.iter().enumerate() {
                lanes.store_slice(&mut out[(row + offset) * stride + col..][..8]);
            }
        }
    }
    let mut has_nan = nans.any_true();
    for row in 0..rows {
        for col in if row < square_rows { square_cols } else { 0 }..cols {
            let level = level(pixels[(row, col)]);
            out[row * stride + col] = level;
            has_nan |= level.is_nan();
        }
    }
    has_nan
}

/// A line is an image of one row, and an image a volume of one plane.
#[inline]
fn as_volume<A, D: Dimension>(array: ArrayView<'_, A, D>) -> Option<ArrayView3<'_, A>> {
    let image = match array.ndim() {
        1 => array.into_dimensionality::<Ix1>().ok()?.insert_axis(Axis(0)),
        2 => array.into_dimensionality::<Ix2>().ok()?,
        _ => return array.into_dimensionality().ok(),
    };
    Some(image.insert_axis(Axis(0)))
}
