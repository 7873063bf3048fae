//! Black-and-white images, packed 64 pixels to a word.
//!
//! A mask is cut into strips of 64 columns, and a strip is one word a row, so that one vector
//! holds a block of 8 rows by 64 columns. Each strip starts with an empty block, and an empty
//! strip lies on either side: every block of pixels has all eight neighbours in memory.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::Array2;

use crate::Frame;

/// The rows in a block.
pub(super) const BLOCK: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mask {
    pub(super) shape: (usize, usize),
    /// The words from one strip to the next.
    pub(super) stride: usize,
    pub(super) words: Vec<u64>,
}

impl Mask {
    pub(super) fn empty(shape: (usize, usize)) -> Self {
        let stride = shape.0.next_multiple_of(BLOCK) + BLOCK;
        Self { shape, stride, words: vec![0; (shape.1.div_ceil(64) + 2) * stride + BLOCK] }
    }

    /// The pixels at or above `level`.
    pub(super) fn at_or_above(frame: &Frame, level: f64) -> Self {
        let mut mask = Self::empty(frame.pixels.dim());
        dispatch!(crate::vector::level(), simd => {
            for (row, pixels) in frame.values().chunks_exact(mask.shape.1).enumerate() {
                for (strip, pixels) in pixels.chunks(64).enumerate() {
                    let index = mask.index(row, 64 * strip);
                    mask.words[index] = compare(simd, pixels, level);
                }
            }
        });
        mask
    }

    #[inline(always)]
    fn index(&self, row: usize, col: usize) -> usize {
        (col / 64 + 1) * self.stride + BLOCK + row
    }

    #[inline]
    pub(super) fn set(&mut self, (row, col): (usize, usize)) {
        let index = self.index(row, col);
        self.words[index] |= 1 << (col % 64);
    }

    /// Calls `visit` with each set pixel, in row-major order.
    #[inline]
    pub(super) fn for_each(&self, mut visit: impl FnMut((usize, usize))) {
        for row in 0..self.shape.0 {
            for first_col in (0..self.shape.1).step_by(64) {
                let mut word = self.words[self.index(row, first_col)];
                while word != 0 {
                    visit((row, first_col + word.trailing_zeros() as usize));
                    word &= word - 1;
                }
            }
        }
    }

    pub(super) fn indices(&self) -> Vec<(usize, usize)> {
        let mut indices = Vec::with_capacity(64);
        self.for_each(|index| indices.push(index));
        indices
    }

    pub(super) fn to_array(&self) -> Array2<bool> {
        let mut array = Array2::from_elem(self.shape, false);
        self.for_each(|index| array[index] = true);
        array
    }
}

/// One bit for each of up to 64 pixels.
#[inline(always)]
fn compare<S: Simd>(simd: S, pixels: &[f64], level: f64) -> u64 {
    let (vectors, rest) = pixels.as_chunks::<8>();
    let mut word = 0;
    // A fixed count, so that the loop unrolls and the shifts are constants.
    for index in 0..8 {
        let Some(lanes) = vectors.get(index) else { break };
        word |= f64x8::from_slice(simd, lanes).simd_ge(level).to_bitmask() << (8 * index);
    }
    for (index, &pixel) in rest.iter().enumerate() {
        word |= u64::from(pixel >= level) << (8 * vectors.len() + index);
    }
    word
}
