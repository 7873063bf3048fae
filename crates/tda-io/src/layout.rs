//! What the axes of an array mean when its file does not name them.

use ndarray::Array2;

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
        match *shape {
            // No real image is 1, 3 or 4 pixels wide and much taller, so that last axis is colour.
            [.., rows, cols, channels @ (1 | 3 | 4)]
                if reader.content == Content::Image && !reader.is_volume && rows.min(cols) > 8 =>
            {
                Ok(Self { channels, ..Self::without_colour(&shape[..shape.len() - 1], reader)? })
            }
            _ => Self::without_colour(shape, reader),
        }
    }

    pub(crate) fn without_colour(shape: &[usize], reader: &Reader) -> Result<Self, ReadError> {
        let mut axes = shape.to_vec();
        // A volume may keep an axis for its only channel.
        if reader.is_volume && axes.len() > 3 && axes.last() == Some(&1) {
            axes.pop();
        }
        while let Some(axis) = axes.iter().rev().skip(2).position(|&len| len == 1) {
            axes.remove(axes.len() - 3 - axis);
        }
        let (frames, rows, cols) = match axes[..] {
            [len] if reader.content == Content::Points => (1, len, 1),
            [len] => (1, 1, len),
            [rows, cols] => (1, rows, cols),
            [_, _, _] if !reader.stacks => return Err(ReadError::Volume { shape: shape.to_vec() }),
            [frames @ (1..), rows, cols] => (frames, rows, cols),
            [shots @ (1..), pages, rows, cols] if reader.pages_per_shot() == Some(pages) => {
                (shots.saturating_mul(pages), rows, cols)
            }
            _ => return Err(ReadError::Shape { shape: shape.to_vec() }),
        };
        // A cloud may have no points.
        if reader.content == Content::Image || (frames, rows) != (1, 0) || cols > MAX_VALUES {
            count_values(&[rows, cols])?;
        }
        Ok(Self { frames, rows, cols, channels: 1 })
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
        let is_grey = |pixel: &[f64]| {
            pixel[1..3].iter().all(|&it| it == pixel[0] || (it.is_nan() && pixel[0].is_nan()))
        };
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
