//! PNG pictures at their full depth, top row first.

use png::{BitDepth, Decoder, DecodingError, Limits, Transformations};

use crate::element::{Element, Kind};
use crate::layout::{Layout, check_claim, count_values};
use crate::planes::Planes;
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader, picture};

fn invalid(error: DecodingError) -> ReadError {
    match error {
        DecodingError::IoError(error) => error.into(),
        other => ReadError::format("PNG", other),
    }
}

pub(crate) fn open(stream: Stream, reader: &Reader) -> Result<Frames, ReadError> {
    let file = stream.into_file("PNG")?;
    let file_len = file.get_ref().metadata()?.len();
    let mut decoder = Decoder::new_with_limits(file, Limits::default());
    decoder.set_transformations(Transformations::EXPAND);
    let (cols, rows) = decoder.read_header_info().map_err(invalid)?.size();
    let (rows, cols) = (rows as usize, cols as usize);
    count_values(&[rows, cols])?;

    let mut png = decoder.read_info().map_err(invalid)?;
    check_claim(png.info().raw_bytes() as u64, file_len)?;
    if png.info().animation_control.is_some_and(|control| control.num_frames > 1) {
        return Err(ReadError::format("PNG", "it is an animation; save the stack as a TIFF"));
    }
    let (colour, depth) = png.output_color_type();
    let layout = Layout { frames: 1, rows, cols, channels: colour.samples() };
    let size = if depth == BitDepth::Sixteen { 2 } else { 1 };
    let mut bytes = vec![0; layout.frame_len() * size];
    png.next_frame(&mut bytes).map_err(invalid)?;
    let element = Element::new(Kind::Unsigned, size, true).expect("one or two bytes");
    let values = layout.frame(element.decode(&bytes)?, reader)?;
    // EXIF may follow the pixels, which damage after them does not spoil.
    let _ = png.finish();
    let orientation = png.info().exif_metadata.as_deref().and_then(orientation);
    Ok(Planes::single(values).on_sky(picture::sky(orientation.unwrap_or(1))).into())
}

fn orientation(bytes: &[u8]) -> Option<u64> {
    let read = exif::Reader::new().continue_on_error(true).read_raw(bytes.to_vec());
    let tags = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    tags.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0).map(u64::from)
}
