//! What the axes of an array mean when its file does not name them.

use ndarray::Array2;

use crate::error::some_names;
use crate::{Content, ReadError, Reader};

/// The most values that one frame may have: 2²⁸, or 16,384 × 16,384. A stack may have any number
/// of frames.
pub const MAX_VALUES: usize = 1 << 28;

/// The number of values in an array of this shape, if that is within the limit.
pub(crate) fn count_values(shape: &[usize]) -> Result<usize, ReadError> {
    match shape.iter().try_fold(1usize, |count, &len| count.checked_mul(len)) {
        Some(0) => Err(ReadError::Shape { shape: shape.to_vec() }),
        Some(count) if count <= MAX_VALUES => Ok(count),
        _ => Err(ReadError::TooLarge { shape: shape.to_vec() }),
    }
}

/// Refuses a header that claims far more bytes than any compression could fit into its file.
#[cfg(any(feature = "fits", feature = "hdf5", feature = "png", feature = "tiff"))]
pub(crate) fn check_claim(needed: u64, found: u64) -> Result<(), ReadError> {
    // Deflate's best is 1,032 to 1. Small claims are let through, since they cost little to test.
    match needed > (1 << 26).max(found.saturating_mul(2000)) {
        true => Err(ReadError::MissingData { needed, found }),
        false => Ok(()),
    }
}

/// An array as frames of rows, columns and colour channels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) frames: usize,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) channels: usize,
}

impl Layout {
    pub(crate) fn new(shape: &[usize], reader: &Reader) -> Result<Self, ReadError> {
        let is_image = reader.content == Content::Image;
        let mut axes = shape.to_vec();
        // No real image is 1, 3 or 4 pixels wide and much taller, so that last axis is colour.
        let channels = match axes[..] {
            [.., rows, cols, channels @ (1 | 3 | 4)] if is_image && rows.min(cols) > 8 => {
                axes.pop();
                channels
            }
            _ => 1,
        };
        while let Some(axis) = axes.iter().rev().skip(2).position(|&len| len == 1) {
            axes.remove(axes.len() - 3 - axis);
        }
        let (frames, rows, cols) = match axes[..] {
            [len] if reader.content == Content::Points => (1, len, 1),
            [len] => (1, 1, len),
            [rows, cols] => (1, rows, cols),
            [_, _, _] if !reader.stacks => return Err(ReadError::Volume { shape: shape.to_vec() }),
            [frames @ (1..), rows, cols] => (frames, rows, cols),
            _ => return Err(ReadError::Shape { shape: shape.to_vec() }),
        };
        // A cloud may have no points.
        if is_image || (frames, rows) != (1, 0) || cols > MAX_VALUES {
            count_values(&[rows, cols])?;
        }
        Ok(Self { frames, rows, cols, channels })
    }

    /// How many stored values make one frame.
    pub(crate) fn frame_len(self) -> usize {
        self.rows * self.cols * self.channels
    }

    /// One frame from its row-major values, in which a pixel's channels are adjacent.
    pub(crate) fn frame(self, values: Vec<f64>, reader: &Reader) -> Result<Array2<f64>, ReadError> {
        if values.len() != self.frame_len() {
            return Err(ReadError::CutShort);
        }
        let is_grey = |pixel: &[f64]| pixel[0] == pixel[1] && pixel[1] == pixel[2];
        let channel = |at: usize| values.iter().copied().skip(at).step_by(self.channels).collect();
        let values = match (self.channels, reader.channel) {
            (1, _) => values,
            (2, _) => channel(0),
            (_, Some(named)) => channel(named as usize),
            _ if values.chunks(self.channels).all(is_grey) => channel(0),
            _ => return Err(ReadError::Colour),
        };
        Array2::from_shape_vec((self.rows, self.cols), values).map_err(|_| ReadError::CutShort)
    }
}

/// Picks an array from those of a file, which come with their numbers of axes: the one that the
/// reader names, or else the only one, or else the only one with rows and columns.
pub(crate) fn choose(arrays: &[(String, usize)], reader: &Reader) -> Result<usize, ReadError> {
    let found = || some_names(arrays.iter().map(|(name, _)| name));
    if let Some(name) = &reader.dataset {
        let place = arrays.iter().position(|(other, _)| other == name);
        return place.ok_or_else(|| ReadError::NoDataset { name: name.clone(), found: found() });
    }
    let mut matrices = (0..arrays.len()).filter(|&place| arrays[place].1 >= 2);
    match (arrays.len(), matrices.next(), matrices.next()) {
        (0, ..) => Err(ReadError::Shape { shape: Vec::new() }),
        (1, ..) => Ok(0),
        (_, Some(only), None) => Ok(only),
        _ => Err(ReadError::SeveralDatasets { found: found() }),
    }
}
