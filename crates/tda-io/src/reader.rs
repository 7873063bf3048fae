//! The options for reading, and the choice of format.

use std::path::Path;

use ndarray::Array2;

use crate::stream::Stream;
use crate::{Frame, Frames, ReadError, npy, text};

/// What a file's numbers are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Content {
    /// Pixels, or a line of samples.
    #[default]
    Image,
    /// Coordinates, one point a row.
    Points,
    /// A matrix of distances, or one triangle of it.
    Distances,
}

/// A polarisation plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stokes {
    /// Total intensity.
    I,
    /// Linear, north–south less east–west.
    Q,
    /// Linear, along the diagonals.
    U,
    /// Circular.
    V,
}

/// A channel of a colour picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// The first.
    Red,
    /// The second.
    Green,
    /// The third.
    Blue,
}

/// Options for reading files.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Reader {
    pub(crate) content: Content,
    pub(crate) dataset: Option<String>,
    pub(crate) stokes: Option<Stokes>,
    pub(crate) channel: Option<Channel>,
    pub(crate) stacks: bool,
    pub(crate) header: Option<bool>,
    pub(crate) index_column: Option<bool>,
    pub(crate) columns: Vec<String>,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            content: Content::Image,
            dataset: None,
            stokes: None,
            channel: None,
            stacks: true,
            header: None,
            index_column: None,
            columns: Vec::new(),
        }
    }
}

impl Reader {
    /// A reader of images, which takes each file's main array and its total intensity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says what the numbers are, which settles how a table or a 1D array is read.
    pub fn content(self, content: Content) -> Self {
        Self { content, ..self }
    }

    /// Names the array to read: an HDF5 path, a key of a `.npz` file or a pickled dict, or a FITS
    /// extension's name or number. Formats that hold one array pass over it.
    pub fn dataset(self, name: impl Into<String>) -> Self {
        Self { dataset: Some(name.into()), ..self }
    }

    /// Reads this polarisation. Q, U and V are an error for a file that lacks them.
    pub fn stokes(self, stokes: Stokes) -> Self {
        Self { stokes: Some(stokes), ..self }
    }

    /// Reads this channel of a colour picture, which is otherwise refused.
    pub fn channel(self, channel: Channel) -> Self {
        Self { channel: Some(channel), ..self }
    }

    /// Whether a NumPy or HDF5 array with three axes is a stack along the first, as it is by
    /// default. Turn it off to refuse what might be a volume.
    pub fn stacks(self, stacks: bool) -> Self {
        Self { stacks, ..self }
    }

    /// Whether a table's first row of numbers is a header, such as the `0,1,2` that pandas writes.
    /// Without this, the rows below decide, and a table that could be either is refused.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Whether a table's first column is an index. Without this, one that counts the rows and has
    /// no telling name is refused.
    pub fn index_column(self, index_column: bool) -> Self {
        Self { index_column: Some(index_column), ..self }
    }

    /// Reads only these columns of a table, each by its name or its number from 0. A file that is
    /// not a text table is then an error.
    pub fn columns(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Opens a file, to read its frames one at a time.
    ///
    /// # Errors
    /// A [`ReadError`] that names what is wrong with the file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Frames, ReadError> {
        macro_rules! with_feature {
            ($feature:literal, $frames:expr) => {{
                #[cfg(feature = $feature)]
                return $frames;
                #[cfg(not(feature = $feature))]
                Err(ReadError::FeatureOff { feature: $feature })
            }};
        }
        let mut stream = Stream::open(path.as_ref())?;
        let start = stream.peek()?;
        let (is_fits, is_npy) = (start.starts_with(b"SIMPLE  ="), start.starts_with(npy::MAGIC));
        if start.is_empty() {
            return Err(ReadError::Empty);
        } else if !is_fits && !is_npy && text::is_text(start) {
            return text::open(stream, self);
        }
        self.check_no_columns()?;
        if is_fits {
            with_feature!("fits", crate::fits::open(stream, self))
        } else if is_npy {
            self.unpolarised(npy::open(stream, self))
        } else if start.starts_with(b"PK\x03\x04") {
            with_feature!("npz", self.unpolarised(npy::archive::open(stream, self)))
        } else if start.starts_with(b"\x89PNG") {
            with_feature!("png", self.unpolarised(crate::png::open(stream, self)))
        } else if matches!(start, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) {
            with_feature!("tiff", self.unpolarised(crate::tiff::open(stream, self)))
        } else if is_hdf5(start) {
            with_feature!("hdf5", crate::hdf5::open(stream, path.as_ref(), self))
        } else {
            Err(ReadError::UnknownFormat)
        }
    }

    /// Reads a file that holds one frame.
    ///
    /// # Errors
    /// As [`open`](Self::open), and [`ReadError::Stack`] if it holds more.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Frame, ReadError> {
        let mut frames = self.open(path)?;
        match frames.total() {
            1 => frames.next().unwrap_or(Err(ReadError::Empty)),
            len => Err(ReadError::Stack { len }),
        }
    }

    /// Fails if a choice of columns would go unheeded.
    pub(crate) fn check_no_columns(&self) -> Result<(), ReadError> {
        let is_chosen = !self.columns.is_empty() || self.index_column == Some(true);
        if is_chosen { Err(ReadError::NotTable) } else { Ok(()) }
    }

    /// Passes on the frames of a format that has no polarisation, unless one was asked for.
    pub(crate) fn unpolarised(
        &self,
        frames: Result<Frames, ReadError>,
    ) -> Result<Frames, ReadError> {
        match self.stokes {
            None | Some(Stokes::I) => frames,
            Some(stokes) => frames.and(Err(ReadError::NoStokes(stokes))),
        }
    }
}

/// The signature may follow a block of the writer's own, as in MATLAB's files.
fn is_hdf5(start: &[u8]) -> bool {
    let is_at = |at| start.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(b"\x89HDF"));
    [0, 512, 1024, 2048, 4096].into_iter().any(is_at)
}

/// Reads one image, with its pixel scale and directions on the sky.
///
/// # Errors
/// As [`Reader::read`].
pub fn read_image(path: impl AsRef<Path>) -> Result<Frame, ReadError> {
    Reader::new().read(path)
}

/// Reads a point cloud, one point a row.
///
/// # Errors
/// As [`Reader::read`].
pub fn read_points(path: impl AsRef<Path>) -> Result<Array2<f64>, ReadError> {
    Ok(Reader::new().content(Content::Points).read(path)?.values)
}

/// Reads a distance matrix, from the whole of it or from one triangle.
///
/// # Errors
/// As [`Reader::read`].
pub fn read_distances(path: impl AsRef<Path>) -> Result<Array2<f64>, ReadError> {
    Ok(Reader::new().content(Content::Distances).read(path)?.values)
}
