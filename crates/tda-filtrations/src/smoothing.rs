//! Gaussian smoothing, the usual step before the persistence of a noisy line, image or volume.
//!
//! The filter is separable. Each output row is first a weighted sum of input rows, and then a
//! weighted sum of shifted copies of that sum, so one vector kernel serves both axes. A volume is
//! first smoothed across its planes, as an image whose rows are those planes.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::{Array, ArrayRef, ArrayView1, Axis, Dimension, Ix3};
use tda_core::options::check_range;
use tda_core::{InvalidOption, OutOfMemory, Scalar, memory};

use crate::VectorLevel;
use crate::cubical::MAX_PIXELS;

/// The widest Gaussian that is taken, in pixels.
pub const MAX_SIGMA: f64 = 1e4;

/// What lies beyond the array's border.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Border {
    /// The array's mirror image, `c b a | a b c`: SciPy's `reflect`.
    #[default]
    Reflect,
    /// Zeros, as on an empty sky: SciPy's `constant`.
    Zero,
    /// The other side, as in a periodic box: SciPy's `wrap`.
    Wrap,
}

/// Why an array could not be smoothed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum SmoothingError {
    /// A width is negative, NaN or above [`MAX_SIGMA`].
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// The array has more than [`MAX_PIXELS`] pixels.
    #[error("the array has {pixels} pixels, which is more than the limit of {MAX_PIXELS}")]
    TooLarge { pixels: usize },
    /// The array has no axes or over three, or there is not one width for each.
    #[error("smoothing takes 1 to 3 axes and one sigma for each, but got {axes} and {sigmas}")]
    Axes { axes: usize, sigmas: usize },
    /// The result does not fit in memory.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

/// A line, an image or a volume smoothed with a Gaussian that is cut at 4σ, as by SciPy's
/// `gaussian_filter`.
///
/// `sigma` has a width in pixels for each axis; a zero leaves that axis as it is. The array may be
/// narrower than the kernel. The cost is O(σ) a pixel.
///
/// ```
/// use ndarray::Array2;
/// use tda_filtrations::smoothing::{Border, gaussian};
///
/// let mut star = Array2::<f64>::zeros((9, 9));
/// star[(4, 4)] = 1.0;
/// let smooth = gaussian(&star, [1.0, 1.0], Border::Zero)?;
/// assert!((smooth.sum() - 1.0).abs() < 1e-12 && smooth[(4, 4)] < 0.16);
/// # Ok::<(), tda_filtrations::smoothing::SmoothingError>(())
/// ```
///
/// # Errors
/// A [`SmoothingError`] that names a width or a size that cannot be taken.
pub fn gaussian<A: Scalar, D: Dimension>(
    array: &ArrayRef<A, D>,
    sigma: impl AsRef<[f64]>,
    border: Border,
) -> Result<Array<f64, D>, SmoothingError> {
    let (axes, sigma) = (array.ndim(), sigma.as_ref());
    let mut view = array.view().into_dyn();
    while view.ndim() < 3 {
        view.insert_axis_inplace(Axis(0));
    }
    let volume = view.into_dimensionality::<Ix3>().ok().filter(|_| axes > 0 && sigma.len() == axes);
    let volume = volume.ok_or(SmoothingError::Axes { axes, sigmas: sigma.len() })?;
    let kernel = |axis: usize| half_kernel((axis + axes).checked_sub(3).map_or(0.0, |i| sigma[i]));
    let kernels = [kernel(0)?, kernel(1)?, kernel(2)?];
    if array.len() > MAX_PIXELS {
        return Err(SmoothingError::TooLarge { pixels: array.len() });
    }
    let read_row = |plane: usize, row: usize, out: &mut [f64]| {
        let row: ArrayView1<A> = volume.index_axis(Axis(0), plane).index_axis_move(Axis(0), row);
        let store = |(out, pixel): (&mut f64, &A)| *out = pixel.as_();
        match row.as_slice() {
            Some(row) => out.iter_mut().zip(row).for_each(store),
            None => out.iter_mut().zip(row).for_each(store),
        }
    };
    let pixels = smooth_volume(&read_row, volume.dim(), &kernels, border, VectorLevel::default())?;
    Ok(Array::from_shape_vec(array.raw_dim(), pixels).expect("one value for each pixel"))
}

fn smooth_volume(
    read_row: &dyn Fn(usize, usize, &mut [f64]),
    (planes, rows, cols): (usize, usize, usize),
    [through, down, across]: &[Vec<f64>; 3],
    border: Border,
    vectors: VectorLevel,
) -> Result<Vec<f64>, OutOfMemory> {
    if planes * rows * cols == 0 {
        return Ok(Vec::new());
    } else if planes == 1 && through.len() == 1 {
        return smooth(
            &|row, out| read_row(0, row, out),
            (rows, cols),
            [down, across],
            border,
            vectors,
        );
    }
    let read_plane = |plane: usize, out: &mut [f64]| {
        out.chunks_exact_mut(cols).enumerate().for_each(|(row, out)| read_row(plane, row, out));
    };
    let mut voxels =
        smooth(&read_plane, (planes, rows * cols), [through, &[1.0]], border, vectors)?;
    for plane in voxels.chunks_exact_mut(rows * cols) {
        let read_row =
            |row: usize, out: &mut [f64]| out.copy_from_slice(&plane[row * cols..][..cols]);
        let smoothed = smooth(&read_row, (rows, cols), [down, across], border, vectors)?;
        plane.copy_from_slice(&smoothed);
    }
    Ok(voxels)
}

/// Outputs that are summed at once: four vectors, to hide the latency of the additions.
const BLOCK: usize = 32;

/// The weights at distances 0, 1, 2, …
fn half_kernel(sigma: f64) -> Result<Vec<f64>, SmoothingError> {
    check_range("a Gaussian's sigma in pixels", sigma, 0.0..=MAX_SIGMA)?;
    let radius = (4.0 * sigma + 0.5) as usize;
    let bell = |distance: usize| (-0.5 / (sigma * sigma) * (distance * distance) as f64).exp();
    let weights = Vec::from_iter(std::iter::once(1.0).chain((1..=radius).map(bell)));
    let total = 2.0 * weights.iter().sum::<f64>() - 1.0;
    Ok(weights.iter().map(|weight| weight / total).collect())
}

impl Border {
    /// The index that stands in for `index` on an axis of length `len`, or `len` for a zero.
    fn source(self, index: isize, len: usize) -> usize {
        match self {
            _ if (0..len as isize).contains(&index) => index as usize,
            Self::Zero => len,
            Self::Wrap => index.rem_euclid(len as isize) as usize,
            Self::Reflect => {
                let folded = index.rem_euclid(2 * len as isize) as usize;
                folded.min(2 * len - 1 - folded)
            }
        }
    }
}

fn smooth(
    read_row: &dyn Fn(usize, &mut [f64]),
    (rows, cols): (usize, usize),
    [down, across]: [&[f64]; 2],
    border: Border,
    vectors: VectorLevel,
) -> Result<Vec<f64>, OutOfMemory> {
    // A ring of the rows within reach, then a row of zeros, then room for a block to overrun.
    // Around a periodic axis the first row reaches the last, so all are read at once.
    let first_rows = if border == Border::Wrap { rows } else { down.len() };
    let slots = rows.min(2 * first_rows - 1);
    memory::check(((rows + slots + 3) * cols + rows) as f64 * size_of::<f64>() as f64)?;
    let mut pixels = vec![0.0; (slots + 1) * cols + BLOCK];
    let start_of = |row: usize| if row < rows { row % slots * cols } else { slots * cols };
    let mut unread = 0..rows;
    let reach = |len: usize, weights: &[f64]| {
        let radius = weights.len() as isize - 1;
        (-radius..len as isize + radius).map(move |index| border.source(index, len))
    };
    let row_starts = Vec::from_iter(reach(rows, down).map(start_of));
    let col_sources = Vec::from_iter(reach(cols, across));
    let shifts = Vec::from_iter(0..2 * across.len() - 1);
    let margin = across.len() - 1;

    let mut line = vec![0.0; cols + 2 * margin + BLOCK];
    let mut result = vec![0.0; rows * cols + BLOCK];
    dispatch!(vectors.0, simd => {
        for (row, starts) in row_starts.windows(2 * down.len() - 1).enumerate() {
            for next in unread.by_ref().take(if row == 0 { first_rows } else { 1 }) {
                read_row(next, &mut pixels[start_of(next)..][..cols]);
            }
            weighted_sum(simd, &pixels, starts, down, &mut line[margin..], cols);
            for index in (0..margin).chain(margin + cols..cols + 2 * margin) {
                let source = col_sources[index];
                line[index] = if source < cols { line[margin + source] } else { 0.0 };
            }
            weighted_sum(simd, &line, &shifts, across, &mut result[row * cols..], cols);
        }
    });
    result.truncate(rows * cols);
    Ok(result)
}

/// Sums the runs of `len` values that begin at `starts`, weighted symmetrically about the middle
/// one. Reads and writes run on to the end of a [`BLOCK`].
#[inline(always)]
fn weighted_sum<S: Simd>(
    simd: S,
    values: &[f64],
    starts: &[usize],
    weights: &[f64],
    sums: &mut [f64],
    len: usize,
) {
    let (before, rest) = starts.split_at(weights.len() - 1);
    for block in (0..len).step_by(BLOCK) {
        let middle = &values[rest[0] + block..][..BLOCK];
        let mut sum = [f64x8::splat(simd, 0.0); BLOCK / 8];
        for (sum, lanes) in sum.iter_mut().zip(middle.chunks_exact(8)) {
            *sum = f64x8::from_slice(simd, lanes) * weights[0];
        }
        // From the outside in and with no fused multiply, which is SciPy's rounding.
        let pairs = before.iter().zip(rest.iter().rev()).zip(weights.iter().rev());
        for ((&left, &right), &weight) in pairs {
            let left = values[left + block..][..BLOCK].chunks_exact(8);
            let right = values[right + block..][..BLOCK].chunks_exact(8);
            for (sum, (left, right)) in sum.iter_mut().zip(left.zip(right)) {
                *sum += (f64x8::from_slice(simd, left) + f64x8::from_slice(simd, right)) * weight;
            }
        }
        for (sum, lanes) in sum.iter().zip(sums[block..][..BLOCK].chunks_exact_mut(8)) {
            sum.store_slice(lanes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vector_level_gives_the_same_bits() {
        let read_row = |plane: usize, row: usize, out: &mut [f64]| {
            let start = 100 * (10 * plane + row);
            out.iter_mut().zip(start..).for_each(|(out, index)| *out = (index as f64).sin());
        };
        let kernels = [0.8, 1.3, 2.1].map(|sigma| half_kernel(sigma).unwrap());
        let at = |level| smooth_volume(&read_row, (5, 9, 70), &kernels, Border::Reflect, level);
        let best = at(VectorLevel::default()).unwrap();
        VectorLevel::available().into_iter().for_each(|level| assert_eq!(at(level).unwrap(), best));
    }
}
