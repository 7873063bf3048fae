//! NumPy's `.npy` files.

#[cfg(feature = "npz")]
pub(crate) mod archive;
mod header;
mod pickle;
mod pickled;
mod write;

use ndarray::{ArrayView4, Axis, ShapeBuilder};

use crate::element::Element;
use crate::layout::{Layout, count_values};
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader};
use header::Header;
pub use write::{NpyWriter, write_npy};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format(".npy", cause)
}

pub(crate) fn open(mut stream: Stream, reader: &Reader) -> Result<Frames, ReadError> {
    let header = Header::read(&mut stream)?;
    match &*header.descr {
        "|O" => pickled::open(stream, reader),
        _ => frames(stream, &header, reader),
    }
}

/// The frames of the array whose bytes come next.
fn frames(mut stream: Stream, header: &Header, reader: &Reader) -> Result<Frames, ReadError> {
    let element = header.element()?;
    let layout = Layout::new(&header.shape, reader)?;
    let frame_bytes = layout.frame_len() * element.size();
    stream.expect((frame_bytes as u64).saturating_mul(layout.frames as u64))?;
    let reader = reader.clone();
    if header.fortran_order {
        return column_major_frames(stream, element, layout, reader);
    }
    let start = stream.position();
    Ok(Frames::new(layout.frames, move |index| {
        stream.skip_to(start.saturating_add((index as u64).saturating_mul(frame_bytes as u64)))?;
        let bytes = stream.bytes(frame_bytes)?;
        if index + 1 == layout.frames {
            stream.verify()?;
        }
        layout.frame(element.decode(&bytes), &reader)
    }))
}

/// In Fortran order each frame is spread over the whole file, so all are read at once.
fn column_major_frames(
    mut stream: Stream,
    element: Element,
    layout: Layout,
    reader: Reader,
) -> Result<Frames, ReadError> {
    let shape = [layout.frames, layout.rows, layout.cols, layout.channels];
    let count = if layout.rows == 0 { 0 } else { count_values(&shape)? };
    let values = element.decode(&stream.bytes(count * element.size())?);
    stream.verify()?;
    Ok(Frames::new(layout.frames, move |index| {
        let all = ArrayView4::from_shape(shape.f(), &values).map_err(invalid)?;
        layout.frame(all.index_axis(Axis(0), index).iter().copied().collect(), &reader)
    }))
}
