//! The frames of an open file, each put together from one plane or several.

use std::path::{Path, PathBuf};

use ndarray::Array2;

use crate::error::guarded;
use crate::planes::Planes;
use crate::{ReadError, Sky};

/// One image, point cloud or distance matrix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The values, in row-major order. A blank pixel is NaN, and a line of samples is one row.
    pub values: Array2<f64>,
    /// The planes that were read with `values`, and have its shape: the later ones of
    /// [`Reader::frames`](crate::Reader::frames), or Q, U and perhaps V under
    /// [`Reader::polarisation`](crate::Reader::polarisation). Otherwise there are none.
    pub companions: Vec<Array2<f64>>,
    /// What the file says of the pixels' size and direction.
    pub sky: Sky,
    /// The frame's time in the file's own unit: hours in an eht-imaging movie, GM/c³ for ipole,
    /// and `CUNIT` along a FITS time axis.
    pub time: Option<f64>,
}

/// The frames of a file, read one at a time. A file that is no stack has one.
///
/// The iterator ends after its first error. [`nth`](Iterator::nth) does not decode the frames
/// that it passes over.
pub struct Frames {
    /// A frame takes from each of these in turn. They are equally long.
    arrays: Vec<Planes>,
    /// Which planes it takes, out of each run of `period`.
    pages: Vec<usize>,
    period: usize,
    next: usize,
    path: PathBuf,
}

impl From<Planes> for Frames {
    fn from(planes: Planes) -> Self {
        Self { arrays: vec![planes], pages: vec![0], period: 1, next: 0, path: PathBuf::new() }
    }
}

impl Frames {
    pub(crate) fn single(values: Array2<f64>) -> Self {
        Planes::single(values).into()
    }

    /// Adds a companion to each frame. A single plane serves them all.
    pub(crate) fn beside(mut self, planes: Planes) -> Result<Self, ReadError> {
        let len = self.arrays[0].len;
        self.arrays.push(match planes.len {
            other if other == len => planes,
            1 => planes.repeated(len)?,
            other => return Err(ReadError::UnequalStacks { len, other }),
        });
        Ok(self)
    }

    /// Makes a frame of these planes out of each run, which ends with the highest of them.
    pub(crate) fn in_runs(self, pages: Vec<usize>) -> Result<Self, ReadError> {
        let period = pages.iter().max().map_or(1, |last| last.saturating_add(1));
        match self.arrays[0].len {
            len if len.is_multiple_of(period) => Ok(Self { pages, period, ..self }),
            len => Err(ReadError::Pages { len, period }),
        }
    }

    /// Passes each frame's values through `change`.
    pub(crate) fn mapped(
        mut self,
        change: impl Fn(Array2<f64>) -> Result<Array2<f64>, ReadError> + Send + 'static,
    ) -> Self {
        let mut planes = self.arrays.remove(0);
        let mut load = planes.load;
        planes.load = Box::new(move |index| change(load(index)?));
        self.arrays.insert(0, planes);
        self
    }

    pub(crate) fn of_file(self, path: &Path) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    pub(crate) fn into_planes(mut self) -> Planes {
        self.arrays.swap_remove(0)
    }

    /// How many frames the file has, read or not. It is never zero.
    pub fn total(&self) -> usize {
        self.arrays[0].len / self.period
    }

    fn load(&mut self, index: usize) -> Result<Frame, ReadError> {
        let start = index * self.period;
        // A compressed file is read forwards, whatever the order of the pages.
        let mut stored_order = Vec::from_iter(self.pages.iter().enumerate());
        stored_order.sort_unstable_by_key(|&(_, page)| page);
        let mut planes = vec![Array2::default((0, 0)); self.arrays.len() * self.pages.len()];
        for (array, planes) in self.arrays.iter_mut().zip(planes.chunks_mut(self.pages.len())) {
            for &(slot, page) in &stored_order {
                planes[slot] = (array.load)(start + page)?;
            }
        }
        let values = planes.remove(0);
        if let Some(other) = planes.iter().find(|other| other.dim() != values.dim()) {
            return Err(ReadError::UnequalPlanes { shape: values.dim(), other: other.dim() });
        }
        let first = &self.arrays[0];
        let time = (first.time)(start + self.pages[0]).filter(|time| time.is_finite());
        Ok(Frame { values, companions: planes, sky: first.sky, time })
    }
}

impl Iterator for Frames {
    type Item = Result<Frame, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (index, total) = (self.next, self.total());
        if index >= total {
            return None;
        }
        let frame = guarded(|| self.load(index)).map_err(|error| error.in_file(&self.path));
        self.next = if frame.is_ok() { index + 1 } else { total };
        Some(frame)
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.next = self.next.saturating_add(skipped);
        self.next()
    }
}

impl std::fmt::Debug for Frames {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (path, next, total) = (&self.path, self.next, self.total());
        write!(f, "Frames {{ path: {path:?}, next: {next}, total: {total} }}")
    }
}
