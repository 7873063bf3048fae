//! FITS images and cubes, in their stored row order.

mod axes;
mod header;

use fitsio_pure::hdu::{Hdu, HduInfo};
use ndarray::Array2;

use crate::element::{Element, Kind};
use crate::layout::{check_claim, count_values};
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader};
use axes::Planes;
use header::{BLOCK, Header};

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format("FITS", cause)
}

/// Opens the first image that has the name and polarisation asked for.
pub(crate) fn open(mut stream: Stream, reader: &Reader) -> Result<Frames, ReadError> {
    let (mut found, mut lacks_stokes) = (Vec::new(), false);
    for number in 0.. {
        let Some(hdu) = header::read(&mut stream, number == 0)? else { break };
        let header = Header(&hdu.cards);
        if let Some(axes) = image_axes(&hdu) {
            let name = header.text("EXTNAME").map_or_else(|| number.to_string(), str::to_owned);
            let is_named = |asked: &String| {
                asked.eq_ignore_ascii_case(&name) || asked.parse::<usize>() == Ok(number)
            };
            if reader.dataset.as_ref().is_none_or(is_named) {
                match Planes::new(header, axes, reader.stokes)? {
                    Some(planes) => return frames(stream, &hdu, planes),
                    None => lacks_stokes = true,
                }
            }
            found.push(name);
        }
        stream.expect(hdu.data_len as u64)?;
        let padded = (hdu.data_len as u64).div_ceil(BLOCK as u64).saturating_mul(BLOCK as u64);
        if stream.skip_to(stream.position().saturating_add(padded)).is_err() {
            break;
        }
    }
    Err(match &reader.dataset {
        _ if lacks_stokes => ReadError::NoStokes(reader.stokes.unwrap_or(crate::Stokes::I)),
        Some(name) => ReadError::NoDataset { name: name.clone(), found },
        None => invalid("it holds no image, only headers, tables or visibilities"),
    })
}

/// The lengths of an image's axes, fastest first.
fn image_axes(hdu: &Hdu) -> Option<&[usize]> {
    match &hdu.info {
        HduInfo::Primary { naxes, .. }
        | HduInfo::Image { naxes, .. }
        | HduInfo::CompressedImage { znaxes: naxes, .. } => {
            (!naxes.is_empty() && !naxes.contains(&0)).then_some(naxes)
        }
        _ => None,
    }
}

fn frames(mut stream: Stream, hdu: &Hdu, planes: Planes) -> Result<Frames, ReadError> {
    let header = Header(&hdu.cards);
    let len = count_values(&[planes.shape.0, planes.shape.1])?;
    stream.expect(hdu.data_len as u64)?;
    let to_array = move |values| Array2::from_shape_vec(planes.shape, values).map_err(invalid);

    let frames = if let HduInfo::CompressedImage { znaxes, .. } = &hdu.info {
        let count = count_values(znaxes)?;
        check_claim(count as u64, hdu.data_len as u64)?;
        let tiles = stream.bytes(hdu.data_len)?;
        let values = fitsio_pure::image::read_image_physical(&tiles, hdu).map_err(invalid)?;
        if values.len() != count {
            return Err(ReadError::CutShort);
        }
        Frames::new(planes.count, move |index| {
            to_array(values[planes.place(index) * len..][..len].to_vec())
        })
    } else {
        let (element, calibration) = storage(header)?;
        let (start, size) = (stream.position(), len * element.size());
        Frames::new(planes.count, move |index| {
            stream.skip_to(start.saturating_add((planes.place(index) * size) as u64))?;
            let mut values = element.decode(&stream.bytes(size)?);
            if index + 1 == planes.count {
                stream.verify()?;
            }
            calibration.apply(&mut values);
            to_array(values)
        })
    };
    Ok(frames.on_sky(axes::sky(header)))
}

/// From stored numbers to physical ones.
#[derive(Clone, Copy, PartialEq)]
struct Calibration {
    scale: f64,
    zero: f64,
    blank: Option<f64>,
}

impl Calibration {
    fn apply(self, values: &mut [f64]) {
        if self != (Self { scale: 1.0, zero: 0.0, blank: None }) {
            for value in values {
                let is_blank = Some(*value) == self.blank;
                *value = if is_blank { f64::NAN } else { *value * self.scale + self.zero };
            }
        }
    }
}

fn storage(header: Header) -> Result<(Element, Calibration), ReadError> {
    let bits = header.number("BITPIX").unwrap_or(0.0) as i64;
    let kind = match bits {
        8 => Kind::Unsigned,
        16 | 32 | 64 => Kind::Signed,
        -32 | -64 => Kind::Float,
        _ => return Err(invalid(format!("BITPIX is {bits}"))),
    };
    let element = Element::new(kind, bits.unsigned_abs() as usize / 8, true);
    let calibration = Calibration {
        scale: header.number_or("BSCALE", 1.0)?,
        zero: header.number_or("BZERO", 0.0)?,
        blank: header.number("BLANK").filter(|_| kind != Kind::Float),
    };
    Ok((element.expect("FITS has only common widths"), calibration))
}
