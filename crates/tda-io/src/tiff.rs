//! TIFF pictures at their full depth, top row first. Several pages make a stack.

use std::fs::File;
use std::io::BufReader;

use ndarray::Array2;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use crate::element::{Element, Kind};
use crate::layout::{Layout, MAX_VALUES, check_claim, count_values};
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader};

type Decoder = tiff::decoder::Decoder<BufReader<File>>;

fn invalid(error: TiffError) -> ReadError {
    match error {
        TiffError::IoError(error) => error.into(),
        other => ReadError::format("TIFF", other),
    }
}

pub(crate) fn open(stream: Stream, reader: &Reader) -> Result<Frames, ReadError> {
    let file = stream.into_file("TIFF")?;
    let file_len = file.get_ref().metadata()?.len();
    let mut decoder = Decoder::new(file).map_err(invalid)?;
    let description = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let pages = pages(&mut decoder).map_err(invalid)?;
    // Past 4 GB, ImageJ lists only the first page of a stack.
    let images = description.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok());
    if let Some(images) = images.filter(|&images: &usize| images > pages.len()) {
        let cause = format!("it lists {} of its {images} images; save it as BigTIFF", pages.len());
        return Err(ReadError::format("TIFF", cause));
    }
    if description.contains(r#""truncated": true"#) {
        return Err(ReadError::format("TIFF", "it lists one of its images; save it untruncated"));
    }
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_VALUES.saturating_mul(8);
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let (mut decoder, reader) = (decoder.with_limits(limits), reader.clone());
    Ok(Frames::new(pages.len(), move |index| {
        decoder.seek_to_image(pages[index]).map_err(invalid)?;
        page(&mut decoder, file_len, &reader)
    }))
}

/// The numbers of the pages that are not thumbnails.
fn pages(decoder: &mut Decoder) -> Result<Vec<usize>, TiffError> {
    let mut pages = Vec::new();
    for number in 0.. {
        let kind = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)?.unwrap_or(0);
        pages.extend((kind & 1 == 0).then_some(number));
        if !decoder.more_images() {
            break;
        }
        decoder.next_image()?;
    }
    Ok(if pages.is_empty() { vec![0] } else { pages })
}

fn page(decoder: &mut Decoder, file_len: u64, reader: &Reader) -> Result<Array2<f64>, ReadError> {
    let (cols, rows) = decoder.dimensions().map_err(invalid)?;
    let (rows, cols) = (rows as usize, cols as usize);
    let count = count_values(&[rows, cols])?;
    let (channels, bits) = match decoder.colortype().map_err(invalid)? {
        ColorType::Gray(bits @ (8 | 16 | 32 | 64)) => (1, bits),
        ColorType::GrayA(bits @ (8 | 16 | 32 | 64)) => (2, bits),
        ColorType::RGB(bits @ (8 | 16 | 32 | 64)) => (3, bits),
        ColorType::RGBA(bits @ (8 | 16 | 32 | 64)) => (4, bits),
        other => {
            let cause = format!("its pixels are {other:?}; save grey ones of 8 to 64 bits");
            return Err(ReadError::format("TIFF", cause));
        }
    };
    let size = usize::from(bits / 8);
    check_claim((count * channels * size) as u64, file_len)?;

    let mut samples = DecodingResult::U8(Vec::new());
    let planes = decoder.read_image_to_buffer(&mut samples).map_err(invalid)?.planes;
    let kind = {
        use DecodingResult::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        match samples {
            U8(_) | U16(_) | U32(_) | U64(_) => Kind::Unsigned,
            I8(_) | I16(_) | I32(_) | I64(_) => Kind::Signed,
            F16(_) | F32(_) | F64(_) => Kind::Float,
        }
    };
    let element = Element::new(kind, size, cfg!(target_endian = "big"));
    let element = element.ok_or_else(|| ReadError::format("TIFF", "its floats have 8 bits"))?;
    // Zero is white under an inverted colour map. That is for display, but the decoder applies it.
    if decoder.find_tag_unsigned(Tag::PhotometricInterpretation).map_err(invalid)? == Some(0u16) {
        if kind == Kind::Float {
            return Err(ReadError::format("TIFF", "its colour map is inverted; save it as grey"));
        }
        samples.as_buffer(0).as_bytes_mut().iter_mut().for_each(|byte| *byte = !*byte);
    }
    let mut values = element.decode(samples.as_buffer(0).as_bytes());
    if planes > 1 && values.len() == count * channels {
        values =
            (0..values.len()).map(|at| values[at % channels * count + at / channels]).collect();
    }
    Layout { frames: 1, rows, cols, channels }.frame(values, reader)
}
