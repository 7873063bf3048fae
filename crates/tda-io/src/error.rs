//! Why a file could not be read.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use crate::{MAX_VALUES, MAX_VOXELS, Stokes};

/// Why a file could not be read.
///
/// A call that takes a path fails with [`File`](Self::File), whose message names it. Match on its
/// [`cause`](Self::cause).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum ReadError {
    /// Another of these errors, and the file in which it arose.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Box<ReadError> },
    /// One of the reader's options would undo another.
    #[error("{cause}")]
    Options { cause: &'static str },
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
    /// A volume has more than [`MAX_VOXELS`] values.
    #[error("a volume of shape {shape:?} has more than the limit of {MAX_VOXELS} values")]
    TooManyVoxels { shape: Vec<usize> },
    /// The system has too little memory for an array.
    #[error("there is not enough memory for an array of {bytes} bytes")]
    OutOfMemory { bytes: usize },
    /// An integer would be rounded, and might come to equal its neighbours.
    #[error("the integer {value} has too many digits for a 64-bit float; subtract an offset")]
    InexactInteger { value: i128 },
    /// A decoder panicked on a damaged file.
    #[error("the file is damaged in a way that its decoder cannot handle")]
    DecoderFailed,
    /// A part of the file that must be held whole is too long.
    #[error("{what} is longer than the limit of {limit} bytes")]
    TooLong { what: &'static str, limit: u64 },
    /// The array is not a line, a matrix or a stack of matrices.
    #[error("the array has shape {shape:?}, but needs 1 or 2 axes (3 for a stack), none empty")]
    Shape { shape: Vec<usize> },
    /// The array has three axes, and [`Reader::stacks`](crate::Reader::stacks) is off.
    #[error("the array has shape {shape:?}, so it may be a stack or a volume")]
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
    /// Several paths in the file end in that name.
    #[error("the name {name:?} fits each of {found:?}; give more of its path")]
    SeveralNamed { name: String, found: Vec<String> },
    /// The file holds no array at all.
    #[error("the file holds no array of numbers")]
    NoArray,
    /// A shot's frames were named, in a format that has only pages.
    #[error("the file's images have no names; give their page numbers, from 0")]
    NoNames,
    /// The pages of a file do not make whole shots.
    #[error(
        "a shot takes {period} pages, counted from 0, and the file's {len} do not divide into shots"
    )]
    Pages { len: usize, period: usize },
    /// Stacks that are read side by side differ in length.
    #[error("a stack of {len} cannot be paired with a stack of {other}")]
    UnequalStacks { len: usize, other: usize },
    /// Planes that belong together differ in shape.
    #[error("the planes differ in shape: {shape:?} and {other:?}")]
    UnequalPlanes { shape: (usize, usize), other: (usize, usize) },
    /// The file is one for [`Reader::read_sparse`](crate::Reader::read_sparse).
    #[error("the file is a sparse matrix from SciPy, where a dense array is needed")]
    Sparse,
    /// An attribute was asked for, in a format that has none.
    #[error("the file is not HDF5, so it has no attributes")]
    NoAttributes,
    /// The file has no attribute of that name.
    #[error("the file has no attribute named {name:?}; its numeric ones are {found:?}")]
    NoAttribute { name: String, found: Vec<String> },
    /// The attribute is text or an array.
    #[error("the attribute {name:?} is not a single number")]
    NotNumber { name: String },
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
    #[error(
        "the numbers of line {line} may name the columns, so it may be a header or data; say which"
    )]
    MaybeHeader { line: usize },
    /// A table's first column may be an index or data.
    /// [`Reader::index_column`](crate::Reader::index_column) says.
    #[error("the first column may be an index or data; say which")]
    MaybeIndex,
    /// A table's commas may be decimal marks or not.
    /// [`Reader::decimal_comma`](crate::Reader::decimal_comma) says.
    #[error("line {line}: the decimal mark may be a comma or a point; say if it is a comma")]
    MaybeDecimalComma { line: usize },
    /// Distances in one row or column may be in either order.
    /// [`Reader::triangle`](crate::Reader::triangle) says.
    #[error("the distances may be in Ripser's order (lower) or in SciPy's (upper); say which")]
    MaybeTriangle,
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
    /// A table starts with its sizes, as Perseus's files do.
    /// [`Reader::columns`](crate::Reader::columns) reads it all the same.
    #[error(
        "the file starts with its sizes, as Perseus's do, and those are not read; save the numbers \
         alone, or if all are data, name the column"
    )]
    MaybePerseus,
    /// Columns were chosen, and the file is not a text table.
    #[error("columns can be chosen only in a text table")]
    NotTable,
    /// A table has no column of that name.
    #[error("the table has no column named {name:?}; it has {found:?}")]
    NoColumn { name: String, found: Vec<String> },
    /// The rows of a table of labels or times do not fit the images.
    #[error("the table does not fit the images: {cause}")]
    Unmatched { cause: String },
}

impl ReadError {
    /// The error without its file.
    pub fn cause(&self) -> &Self {
        if let Self::File { cause, .. } = self { cause } else { self }
    }

    /// The error without its file, for a caller that names the file itself.
    pub fn into_cause(self) -> Self {
        if let Self::File { cause, .. } = self { *cause } else { self }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::File { path: path.to_owned(), cause: self.into_cause().into() }
    }

    pub(crate) fn line(line: usize, cause: impl Display) -> Self {
        Self::Line { line, cause: cause.to_string() }
    }

    pub(crate) fn format(format: &'static str, cause: impl Display) -> Self {
        Self::Format { format, cause: cause.to_string() }
    }
}

/// Runs a step that calls other crates' decoders. What is known to make them panic is checked
/// beforehand, and this keeps an unknown cause from reaching the caller.
pub(crate) fn guarded<T>(step: impl FnOnce() -> Result<T, ReadError>) -> Result<T, ReadError> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or(Err(ReadError::DecoderFailed))
}

/// Makes room for `more` items, where a plain `reserve` would abort for lack of memory.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), ReadError> {
    let bytes = items.len().saturating_add(more).saturating_mul(size_of::<T>());
    items.try_reserve_exact(more).or(Err(ReadError::OutOfMemory { bytes }))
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
