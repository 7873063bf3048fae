//! The arrays of an open file.

use ndarray::Array2;

use crate::{ReadError, Sky};

/// One image, point cloud or distance matrix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The values, in row-major order. A blank pixel is NaN, and a line of samples is one row.
    pub values: Array2<f64>,
    /// What the file says of the pixels' size and direction.
    pub sky: Sky,
}

/// Reads the array with a given index. Each call's index is higher than the last.
type Load = Box<dyn FnMut(usize) -> Result<Array2<f64>, ReadError> + Send>;

/// The frames of a file, read one at a time. A file that is no stack has one.
///
/// The iterator ends after its first error. [`nth`](Iterator::nth) does not decode the frames
/// that it passes over.
pub struct Frames {
    load: Load,
    next: usize,
    total: usize,
    sky: Sky,
}

impl Frames {
    pub(crate) fn new(
        total: usize,
        load: impl FnMut(usize) -> Result<Array2<f64>, ReadError> + Send + 'static,
    ) -> Self {
        Self { load: Box::new(load), next: 0, total, sky: Sky::default() }
    }

    pub(crate) fn single(mut values: Array2<f64>) -> Self {
        Self::new(1, move |_| Ok(std::mem::take(&mut values)))
    }

    pub(crate) fn on_sky(self, sky: Sky) -> Self {
        Self { sky, ..self }
    }

    /// How many frames the file has, read or not. It is never zero.
    pub fn total(&self) -> usize {
        self.total
    }
}

impl Iterator for Frames {
    type Item = Result<Frame, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.next >= self.total {
            return None;
        }
        let values = (self.load)(self.next);
        self.next = if values.is_ok() { self.next + 1 } else { self.total };
        Some(values.map(|values| Frame { values, sky: self.sky }))
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.next = self.next.saturating_add(skipped);
        self.next()
    }
}

impl std::fmt::Debug for Frames {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { next, total, sky, .. } = self;
        write!(f, "Frames {{ next: {next}, total: {total}, sky: {sky:?} }}")
    }
}
