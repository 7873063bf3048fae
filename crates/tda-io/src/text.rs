//! Text files: tables of numbers, triangles of distances, and eht-imaging's images.

pub(crate) mod cell;
mod columns;
mod ehtim;
mod grid;
pub(crate) mod lines;
mod numbering;
mod preamble;
mod triangle;

use crate::stream::Stream;
use crate::{Content, Frames, ReadError, Reader};
use grid::Grid;

const MAX_TEXT_BYTES: u64 = 1 << 31;

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format("text", cause)
}

/// Whether a file that starts with these bytes can be text.
pub(crate) fn is_text(start: &[u8]) -> bool {
    !encoding_rs::UTF_8.decode(start).0.contains('\0')
}

/// Calls `parse` with the file's text, which is UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn with_text<T>(
    mut stream: Stream,
    parse: impl FnOnce(&str) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    if !is_text(stream.peek()?) {
        return Err(invalid("it holds binary data"));
    }
    parse(&encoding_rs::UTF_8.decode(&stream.rest("the text", MAX_TEXT_BYTES)?).0)
}

/// Reads a text file, such as one of saved diagrams. It may be gzipped, and may start with a
/// byte-order mark.
///
/// # Errors
/// A [`ReadError`] if the file cannot be read, is not text, or is over 2 GiB.
pub fn read_text(path: impl AsRef<std::path::Path>) -> Result<String, ReadError> {
    with_text(Stream::open(path.as_ref())?, |text| Ok(text.to_owned()))
}

pub(crate) fn open(stream: Stream, reader: &Reader) -> Result<Frames, ReadError> {
    with_text(stream, |text| {
        if let Some(shape) = ehtim::shape(text).filter(|_| reader.content == Content::Image) {
            reader.check_no_columns()?;
            return ehtim::image(text, shape, reader);
        }
        let mut grid = Grid::parse(text, reader.content)?;
        let kept = columns::choose(&mut grid, reader)?;
        let values = match reader.content {
            Content::Distances => triangle::distances(grid, &kept)?,
            Content::Image | Content::Points => grid.into_array(&kept)?,
        };
        reader.unpolarised(Ok(Frames::single(values)))
    })
}
