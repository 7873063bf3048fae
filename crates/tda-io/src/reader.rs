//! The options for reading, and the calls that read.

use std::path::Path;

use ndarray::Array2;

use crate::error::guarded;
use crate::{Frame, Frames, ReadError, Triangle, condensed, format};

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
    pub(crate) polarisation: bool,
    pub(crate) frames: Vec<String>,
    pub(crate) channel: Option<Channel>,
    /// Whether [`Reader::read_volume`] is reading, so that every axis is one of space.
    pub(crate) is_volume: bool,
    pub(crate) stacks: bool,
    pub(crate) header: Option<bool>,
    pub(crate) index_column: Option<bool>,
    pub(crate) columns: Vec<String>,
    pub(crate) decimal_comma: Option<bool>,
    pub(crate) triangle: Option<Triangle>,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            content: Content::Image,
            dataset: None,
            stokes: None,
            polarisation: false,
            frames: Vec::new(),
            channel: None,
            is_volume: false,
            stacks: true,
            header: None,
            index_column: None,
            columns: Vec::new(),
            decimal_comma: None,
            triangle: None,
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

    /// Names the array to read: an HDF5 path or a unique end of one, a key of a `.npz` file or a
    /// pickled dict, or a FITS extension's name or number. Formats that hold one array pass
    /// over it.
    pub fn dataset(self, name: impl Into<String>) -> Self {
        Self { dataset: Some(name.into()), ..self }
    }

    /// Reads this polarisation. Q, U and V are an error for a file that lacks them.
    pub fn stokes(self, stokes: Stokes) -> Self {
        Self { stokes: Some(stokes), ..self }
    }

    /// Whether to read all the Stokes planes. [`Frame::values`] is then I, and
    /// [`Frame::companions`] holds Q, U and, if the file has it, V.
    pub fn polarisation(self, polarisation: bool) -> Self {
        Self { polarisation, ..self }
    }

    /// Reads several images of one file as one frame, such as the atoms, probe and dark images of
    /// an absorption shot. The first is [`Frame::values`], and the others are
    /// [`Frame::companions`]. An empty list turns this off.
    ///
    /// If all are numbers, they count pages from 0: those of a TIFF file, the planes of a stack or
    /// a cube, or the images of a FITS file. A shot ends with the highest of them, so that a stack
    /// of 3n pages is n shots under `0, 1, 2`. Otherwise they are names, as for
    /// [`dataset`](Self::dataset). Each may name a stack, and a later one may name a single image
    /// that all the shots share.
    ///
    /// ```
    /// use ndarray::Array3;
    /// use tda_io::{Reader, write_npy};
    ///
    /// let file = tempfile::NamedTempFile::new()?;
    /// write_npy(&file, &Array3::from_shape_fn((6, 8, 8), |(page, _, _)| page as f64))?;
    /// let mut shots = Reader::new().frames(["1", "0", "2"]).open(&file)?;
    /// assert_eq!(shots.total(), 2);
    /// let last = shots.nth(1).unwrap()?;
    /// assert_eq!((last.values[[0, 0]], last.companions[1][[0, 0]]), (4.0, 5.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn frames(self, frames: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let frames = frames.into_iter().map(|name| name.into().trim().to_owned()).collect();
        Self { frames, ..self }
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
    /// Without this, a table that could be either is refused.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Whether a table's first column is an index. Without this, one that looks like an index and
    /// has no telling name is refused.
    pub fn index_column(self, index_column: bool) -> Self {
        Self { index_column: Some(index_column), ..self }
    }

    /// Reads only these columns of a table, each by its name or its number from 0. A file that is
    /// not a text table is then an error.
    pub fn columns(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Whether the commas of a table are decimal marks. Without this, a table that could be read
    /// either way is refused.
    pub fn decimal_comma(self, decimal_comma: bool) -> Self {
        Self { decimal_comma: Some(decimal_comma), ..self }
    }

    /// The order of distances that stand in one row, one column or a 1D array. Without this they
    /// are refused, unless the file's name ends in `.lower_distance_matrix` or
    /// `.upper_distance_matrix`.
    pub fn triangle(self, triangle: Triangle) -> Self {
        Self { triangle: Some(triangle), ..self }
    }

    /// Opens a file, to read its frames one at a time.
    ///
    /// # Errors
    /// A [`ReadError`] that names what is wrong with the file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Frames, ReadError> {
        let path = path.as_ref();
        self.opened(path, || {
            if self.content != Content::Distances {
                return format::open(path, self);
            }
            let triangle = self.triangle.or(Triangle::of_path(path));
            let frames = format::open(path, &Self { triangle, ..self.clone() })?;
            Ok(frames.mapped(move |values| condensed::expand(values, triangle)))
        })
    }

    /// The frames that `open` gives, in their runs of pages, with errors that name `path`.
    pub(crate) fn opened(
        &self,
        path: &Path,
        open: impl FnOnce() -> Result<Frames, ReadError>,
    ) -> Result<Frames, ReadError> {
        let in_runs = || {
            self.check()?;
            open()?.in_runs(self.pages().unwrap_or(vec![0]))
        };
        guarded(in_runs).map(|frames| frames.of_file(path)).map_err(|error| error.in_file(path))
    }

    /// Reads a file that holds one frame.
    ///
    /// # Errors
    /// As [`open`](Self::open), and [`ReadError::Stack`] if it holds more.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Frame, ReadError> {
        let mut frames = self.open(&path)?;
        match frames.total() {
            1 => frames.next().expect("it has one frame"),
            len => Err(ReadError::Stack { len }.in_file(path.as_ref())),
        }
    }

    /// Fails if a choice of columns would go unheeded.
    pub(crate) fn check_no_columns(&self) -> Result<(), ReadError> {
        let is_chosen = !self.columns.is_empty() || self.index_column == Some(true);
        if is_chosen { Err(ReadError::NotTable) } else { Ok(()) }
    }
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
