//! TIFF pictures at their full depth, top row first. Several pages make a stack.

mod directory;

use ndarray::Array2;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use crate::element::{Element, Kind, Packing};
use crate::layout::{Layout, MAX_VALUES, check_claim, count_values};
use crate::planes::Planes;
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader, picture};
use directory::{Page, Tiff};

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format("TIFF", cause)
}

fn failed(error: TiffError) -> ReadError {
    match error {
        TiffError::IoError(error) => error.into(),
        other => invalid(other),
    }
}

pub(crate) fn open(stream: Stream, reader: &Reader) -> Result<Frames, ReadError> {
    let mut file = Tiff::new(stream.into_file("TIFF")?)?;
    let pages = file.pages()?;
    let mut first = decoder(&mut file, pages[0])?;
    let [description, no_data] = [Tag::ImageDescription, Tag::GdalNodata]
        .map(|tag| first.get_tag_ascii_string(tag).unwrap_or_default());
    check_description(&description, pages.len(), reader)?;

    let (sky, reader) = (picture::sky(pages[0].orientation), reader.clone());
    let depth = planes_per_page(&pages, &reader);
    let mut held = None;
    let planes = Planes::new(pages.len() * depth, move |index| {
        let number = index / depth;
        let samples = match held.take() {
            Some((held, samples)) if held == number => samples,
            _ => Samples::read(&mut file, pages[number], &no_data)?,
        };
        if depth == 1 {
            return samples.picture(&reader);
        }
        let plane = samples.band(index % depth);
        held = Some((number, samples));
        plane
    });
    Ok(planes.on_sky(sky).into())
}

/// tifffile saves a stack of three or four images as the colours of one page, unless told not to.
/// Such bands are planes if they are grey, or if a shot or a volume is asked for.
fn planes_per_page(pages: &[Page], reader: &Reader) -> usize {
    let wants_planes = (reader.is_volume || reader.pages().is_some()) && reader.channel.is_none();
    let samples = pages[0].samples;
    let is_stack = |page: &Page| {
        let is_data = if page.is_colour { wants_planes } else { !page.has_alpha };
        page.is_planar && page.samples == samples && is_data
    };
    if pages.iter().all(is_stack) { samples } else { 1 }
}

fn check_description(text: &str, pages: usize, reader: &Reader) -> Result<(), ReadError> {
    let count = |key| text.lines().find_map(|line| line.strip_prefix(key)?.parse::<usize>().ok());
    let axes = ["channels=", "slices=", "frames="].iter().filter(|key| count(**key) > Some(1));
    match count("images=") {
        // Past 4 GB, ImageJ lists only the first page of a stack.
        Some(images) if images > pages => {
            Err(invalid(format!("it lists {pages} of its {images} images; save it as BigTIFF")))
        }
        _ if text.contains(r#""truncated": true"#) => {
            Err(invalid("it lists one of its images; save it untruncated"))
        }
        _ if reader.is_volume && axes.count() > 1 => {
            Err(invalid("it is a hyperstack, with over three axes; save one channel and time"))
        }
        _ => Ok(()),
    }
}

fn decoder(file: &mut Tiff, page: Page) -> Result<Decoder<&mut Tiff>, ReadError> {
    file.put_first(page)?;
    Decoder::new(file).map_err(failed)
}

/// GDAL writes the value that stands for no data as text, which pixels of `size` bytes hold rounded.
fn blanking(no_data: &str, size: usize) -> Packing {
    let Ok(value) = no_data.trim().parse::<f64>() else { return Packing::NONE };
    let whole = no_data.trim().parse().ok().or((value.fract() == 0.0).then_some(value as i128));
    Packing {
        blank_integers: Vec::from_iter(whole),
        blank_floats: vec![if size == 4 { f64::from(value as f32) } else { value }],
        ..Packing::NONE
    }
}

/// Spreads out pixels of 1, 2 or 4 bits, such as a mask's. Each row starts with a new byte.
fn one_to_a_byte(packed: &[u8], cols: usize, bits: usize) -> Vec<u8> {
    let pixel = |row: &[u8], at: usize| row[at / 8] << (at % 8) >> (8 - bits);
    let rows = packed.chunks_exact((cols * bits).div_ceil(8));
    rows.flat_map(|row| (0..cols).map(move |col| pixel(row, col * bits))).collect()
}

/// The numbers of one page, in stored order.
struct Samples {
    values: Vec<f64>,
    layout: Layout,
    page: Page,
}

impl Samples {
    fn read(file: &mut Tiff, page: Page, no_data: &str) -> Result<Self, ReadError> {
        let file_len = file.len;
        let mut decoder = decoder(file, page)?;
        let (cols, rows) = decoder.dimensions().map_err(failed)?;
        let (rows, cols) = (rows as usize, cols as usize);
        let count = count_values(&[rows, cols])?;
        let (channels, bits) = match decoder.colortype().map_err(failed)? {
            ColorType::Gray(bits) => (1, bits),
            ColorType::Multiband { bit_depth, num_samples } => (num_samples.into(), bit_depth),
            other => return Err(invalid(format!("its pixels are {other:?}; save grey ones"))),
        };
        if !matches!((channels, bits), (_, 8 | 16 | 32 | 64) | (1, 1 | 2 | 4)) {
            return Err(invalid(format!("its pixels have {bits} bits; save 8, 16, 32 or 64")));
        }
        let size = usize::from(bits.div_ceil(8));
        let (tile_cols, _) = decoder.chunk_dimensions();
        for len in [count, tile_cols as usize] {
            check_claim((len * channels * size) as u64, file_len)?;
        }
        let mut limits = Limits::default();
        limits.decoding_buffer_size = MAX_VALUES.saturating_mul(8);
        limits.intermediate_buffer_size = limits.decoding_buffer_size;

        let mut samples = DecodingResult::U8(Vec::new());
        decoder.with_limits(limits).read_image_to_buffer(&mut samples).map_err(failed)?;
        let kind = {
            use DecodingResult::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
            match samples {
                U8(_) | U16(_) | U32(_) | U64(_) => Kind::Unsigned,
                I8(_) | I16(_) | I32(_) | I64(_) => Kind::Signed,
                F16(_) | F32(_) | F64(_) => Kind::Float,
            }
        };
        let element = Element::new(kind, size, cfg!(target_endian = "big"));
        let element = element.ok_or_else(|| invalid("its floats have 8 bits"))?;
        let (buffer, packing) = (samples.as_buffer(0), blanking(no_data, size));
        let values = match bits {
            8.. => element.unpack(buffer.as_bytes(), &packing)?,
            _ => element.unpack(&one_to_a_byte(buffer.as_bytes(), cols, bits.into()), &packing)?,
        };
        if values.len() != count * channels {
            return Err(ReadError::CutShort);
        }
        Ok(Self { values, layout: Layout { frames: 1, rows, cols, channels }, page })
    }

    fn band(&self, band: usize) -> Result<Array2<f64>, ReadError> {
        let Layout { rows, cols, channels, .. } = self.layout;
        let values = match self.page.is_planar {
            true => self.values.chunks(rows * cols).nth(band).unwrap_or_default().to_vec(),
            false => self.values.iter().copied().skip(band).step_by(channels).collect(),
        };
        Array2::from_shape_vec((rows, cols), values).map_err(invalid)
    }

    fn picture(self, reader: &Reader) -> Result<Array2<f64>, ReadError> {
        let Layout { rows, cols, channels, .. } = self.layout;
        if channels > 1 && !self.page.is_colour && self.page.has_alpha {
            return self.band(0);
        }
        let stored = |at: usize| self.values[at % channels * rows * cols + at / channels];
        let values = match self.page.is_planar && channels > 1 {
            true => (0..self.values.len()).map(stored).collect(),
            false => self.values,
        };
        self.layout.frame(values, reader)
    }
}
