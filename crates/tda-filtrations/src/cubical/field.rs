//! The caller's array, checked and seen as an image.

use ndarray::{Array2, ArrayRef, ArrayView, ArrayView2, Axis, Dimension, Ix1, Ix2};
use tda_core::{Direction, Scalar};

use super::{Cubical, CubicalError, MAX_PIXELS};

pub(super) struct Field<'a, A> {
    pixels: ArrayView2<'a, A>,
    mask: Option<ArrayView2<'a, bool>>,
    pub(super) periodic: [bool; 2],
}

impl<'a, A: Scalar> Field<'a, A> {
    #[inline]
    pub(super) fn new<D: Dimension>(
        options: &'a Cubical,
        array: &'a ArrayRef<A, D>,
    ) -> Result<Self, CubicalError> {
        let shape = || array.shape().to_vec();
        let pixels = as_image(array.view()).ok_or_else(|| CubicalError::Axes { shape: shape() })?;
        if pixels.is_empty() {
            return Err(CubicalError::Empty { shape: shape() });
        }
        if pixels.len() > MAX_PIXELS {
            return Err(CubicalError::TooLarge { shape: shape() });
        }
        let mask = match &options.mask {
            Some(mask) if mask.shape() != array.shape() => {
                return Err(CubicalError::MaskShape {
                    mask: mask.shape().to_vec(),
                    shape: shape(),
                });
            }
            Some(mask) => as_image(mask.view()),
            None => None,
        };
        let periodic = match (options.periodic.as_slice(), array.ndim()) {
            ([], _) => [false; 2],
            (&[cols], 1) => [false, cols],
            (&[rows, cols], 2) => [rows, cols],
            (flags, _) => {
                return Err(CubicalError::PeriodicAxes { flags: flags.len(), shape: shape() });
            }
        };
        Ok(Self { pixels, mask, periodic })
    }

    pub(super) fn to_levels(&self, direction: Direction) -> Result<Array2<f64>, CubicalError> {
        let mut levels = self.pixels.mapv(|pixel| direction.sign() * pixel.as_() + 0.0);
        if let Some(mask) = &self.mask {
            levels.zip_mut_with(mask, |level, &m| {
                if m {
                    *level = f64::INFINITY
                }
            });
        }
        match levels.indexed_iter().find(|(_, level)| level.is_nan()) {
            Some(((row, col), _)) => Err(CubicalError::NanPixel { row, col }),
            None => Ok(levels),
        }
    }
}

/// A line is an image of one row.
#[inline]
fn as_image<A, D: Dimension>(array: ArrayView<'_, A, D>) -> Option<ArrayView2<'_, A>> {
    match array.ndim() {
        1 => Some(array.into_dimensionality::<Ix1>().ok()?.insert_axis(Axis(0))),
        _ => array.into_dimensionality::<Ix2>().ok(),
    }
}
