//! Why a file could not be read.

use std::fmt::Display;
use std::io;

use crate::{MAX_VALUES, Stokes};

/// Why a file could not be read. As with [`io::Error`], the caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum ReadError {
    /// The system could not read the file, or its compression is damaged.
    #[error(transparent)]
    Io(io::Error),
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file ends in the middle of its data.
    #[error("the file is cut short")]
    CutShort,
    /// The header describes more data than the file holds.
    #[error("the file is cut short: its header calls for {needed} bytes, and it has {found}")]
    MissingData { needed: u64, found: u64 },
    /// The file is in no format that this crate reads.
    #[error("the file is not FITS, .npy, .npz, HDF5, TIFF, PNG or a text table")]
    UnknownFormat,
    /// The format's cargo feature is off.
    #[error("reading this file needs the `{feature}` feature of tda-io")]
    FeatureOff { feature: &'static str },
    /// The file breaks its format's rules, or uses a part of it that holds no real numbers.
    #[error("cannot read this {format} file: {cause}")]
    Format { format: &'static str, cause: String },
    /// One array has more than [`MAX_VALUES`] values.
    #[error("an array of shape {shape:?} has more than the limit of {MAX_VALUES} values")]
    TooLarge { shape: Vec<usize> },
    /// A part of the file that must be held whole is too long.
    #[error("{what} is longer than the limit of {limit} bytes")]
    TooLong { what: &'static str, limit: u64 },
    /// The array is not a line, a matrix or a stack of matrices.
    #[error("the array has shape {shape:?}, but needs 1 or 2 axes (3 for a stack), none empty")]
    Shape { shape: Vec<usize> },
    /// The array has three axes, and [`Reader::stacks`](crate::Reader::stacks) is off.
    #[error("the array has shape {shape:?}, and volumes are not supported")]
    Volume { shape: Vec<usize> },
    /// One array was asked for, and the file is a stack.
    #[error("the file is a stack of {len}, where a single array is needed")]
    Stack { len: usize },
    /// The file holds several arrays, and none was named.
    #[error("the file holds several arrays, so name one of {found:?}")]
    SeveralDatasets { found: Vec<String> },
    /// The file has no array of that name.
    #[error("the file has no array named {name:?}; it has {found:?}")]
    NoDataset { name: String, found: Vec<String> },
    /// The file has no such polarisation.
    #[error("the file has no Stokes {0:?} plane")]
    NoStokes(Stokes),
    /// The picture is in colour, and no channel was named.
    #[error("a colour picture is not intensity data; to use it all the same, name a channel")]
    Colour,
    /// A line of a text file cannot be read, or can be read in two ways.
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    /// A table's first row may be a header or data. [`Reader::header`](crate::Reader::header) says.
    #[error("line {line} counts the columns, so it may be a header or data; say which")]
    MaybeHeader { line: usize },
    /// A table's first column may be an index or data.
    /// [`Reader::index_column`](crate::Reader::index_column) says.
    #[error("the first column counts the rows, so it may be an index or data; say which")]
    MaybeIndex,
    /// A table of points has columns that may not be coordinates.
    /// [`Reader::columns`](crate::Reader::columns) says.
    #[error("the columns {others:?} may or may not be coordinates; name those that are")]
    MaybeCoordinates { others: Vec<String> },
    /// A table of pixels has columns that may be times or coordinates.
    /// [`Reader::columns`](crate::Reader::columns) says.
    #[error(
        "the table looks like a list of readings, not a grid of pixels; name the columns to read"
    )]
    MaybePixels,
    /// Columns were chosen, and the file is not a text table.
    #[error("columns can be chosen only in a text table")]
    NotTable,
    /// A table has no column of that name.
    #[error("the table has no column named {name:?}; it has {found:?}")]
    NoColumn { name: String, found: Vec<String> },
    /// The rows of a labels file do not fit the images.
    #[error("the labels do not fit the images: {cause}")]
    Unmatched { cause: String },
}

impl ReadError {
    pub(crate) fn line(line: usize, cause: impl Display) -> Self {
        Self::Line { line, cause: cause.to_string() }
    }

    pub(crate) fn format(format: &'static str, cause: impl Display) -> Self {
        Self::Format { format, cause: cause.to_string() }
    }
}

/// As many of these names as a message can list.
pub(crate) fn some_names(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().take(20).map(Into::into).collect()
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutShort,
            _ => Self::Io(error),
        }
    }
}
