//! FITS images and cubes, in their stored row order.

mod axes;
mod header;
mod origin;
mod projection;
mod tiles;
mod wcs;

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use fitsio_pure::hdu::{Hdu, HduInfo};
use ndarray::Array2;

use crate::element::{Element, Kind, Packing};
use crate::error::some_names;
use crate::layout::count_values;
use crate::planes::Planes;
use crate::selection::Wanted;
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader, Stokes};
use axes::Cube;
use header::{BLOCK, Header};
use origin::Origin;

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format("FITS", cause)
}

pub(crate) fn open(stream: Stream, path: &Path, reader: &Reader) -> Result<Frames, ReadError> {
    let must_repeat = reader.polarisation || !reader.frames.is_empty();
    frames(Origin::new(stream, path, must_repeat)?, reader)
}

impl Reader {
    /// Opens the bytes of a FITS file that is in memory, as images. Errors name it `name`.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_fits(&self, bytes: Arc<[u8]>, name: impl AsRef<Path>) -> Result<Frames, ReadError> {
        self.opened(name.as_ref(), || frames(Origin::in_memory(bytes), self))
    }
}

fn frames(mut origin: Origin, reader: &Reader) -> Result<Frames, ReadError> {
    let can_repeat = origin.can_repeat();
    let mut start = || origin.start();
    reader.select(|wanted| {
        if reader.pages().is_some() && wanted.name.is_none() {
            let images = all_images(start()?)?;
            if images.len() > 1 {
                wanted.check_unpolarised()?;
                return as_pages(start()?, images);
            }
        }
        // Stokes I need not come first, but a file without it gives the plane that it has.
        if wanted.stokes.is_none() && wanted.name.is_none() && can_repeat {
            match find(start()?, Wanted { stokes: Some(Stokes::I), ..wanted }, reader) {
                Err(ReadError::NoStokes(_)) => {}
                intensity => return intensity,
            }
        }
        find(start()?, wanted, reader)
    })
}

/// A header that describes an image, and where its data start.
struct Image {
    hdu: Hdu,
    /// The lengths of the axes, fastest first.
    axes: Vec<usize>,
    number: usize,
    start: u64,
}

impl Image {
    fn header(&self) -> Header<'_> {
        Header(&self.hdu.cards)
    }

    fn name(&self) -> String {
        self.header().text("EXTNAME").map_or_else(|| self.number.to_string(), str::to_owned)
    }

    /// A name, a number, or a name with its `EXTVER` in brackets.
    fn is_named(&self, asked: &str) -> bool {
        let version = self.header().number("EXTVER").unwrap_or(1.0);
        asked.eq_ignore_ascii_case(&self.name())
            || asked.eq_ignore_ascii_case(&format!("{}[{version}]", self.name()))
            || asked.parse() == Ok(self.number)
            || (self.number == 0 && asked.eq_ignore_ascii_case("PRIMARY"))
    }

    fn shape(&self) -> (usize, usize) {
        (self.axes.get(1).copied().unwrap_or(1), self.axes[0])
    }
}

/// Walks through the headers of a file.
struct Images {
    stream: Stream,
    number: usize,
    /// The length of the data that the stream is at.
    data_len: u64,
}

impl Images {
    fn new(stream: Stream) -> Self {
        Self { stream, number: 0, data_len: 0 }
    }

    /// The next image. The stream is left at its data.
    fn next(&mut self) -> Result<Option<Image>, ReadError> {
        loop {
            self.stream.expect(self.data_len)?;
            let padded = self.data_len.div_ceil(BLOCK as u64).saturating_mul(BLOCK as u64);
            // Some writers leave the last block short.
            if self.stream.skip_to(self.stream.position().saturating_add(padded)).is_err() {
                return Ok(None);
            }
            let number = self.number;
            let Some(hdu) = header::read(&mut self.stream, number == 0)? else { return Ok(None) };
            (self.number, self.data_len) = (number + 1, hdu.data_len as u64);
            if let HduInfo::Primary { naxes, .. }
            | HduInfo::Image { naxes, .. }
            | HduInfo::CompressedImage { znaxes: naxes, .. } = &hdu.info
                && !naxes.is_empty()
                && !naxes.contains(&0)
            {
                let (axes, start) = (naxes.clone(), self.stream.position());
                return Ok(Some(Image { hdu, axes, number, start }));
            }
        }
    }
}

fn all_images(stream: Stream) -> Result<Vec<Image>, ReadError> {
    let mut images = Images::new(stream);
    std::iter::from_fn(|| images.next().transpose()).collect()
}

/// The first image that has the name and polarisation asked for.
fn find(stream: Stream, wanted: Wanted, reader: &Reader) -> Result<Planes, ReadError> {
    let (mut images, mut found, mut lacks_stokes) = (Images::new(stream), Vec::new(), false);
    while let Some(image) = images.next()? {
        if wanted.name.is_none_or(|name| image.is_named(name)) {
            let sky = wcs::sky(image.header(), image.shape());
            let has_planes_only = reader.is_volume || reader.pages().is_some();
            let may_be_polarised = sky.pixel_scale.is_some() && !has_planes_only;
            let are_stokes = may_be_polarised && (reader.stokes.is_some() || reader.polarisation);
            match Cube::new(image.header(), &image.axes, wanted.stokes, are_stokes)? {
                Some(cube) if reader.is_volume && cube.long_axes > 1 => {
                    let shape = image.axes.iter().rev().copied().collect();
                    return Err(ReadError::Shape { shape });
                }
                Some(cube) => {
                    let planes = planes(images.stream, &image, cube)?;
                    let is_open = may_be_polarised && cube.has_four_unnamed;
                    return Ok(if is_open { intensity_or_all(planes)? } else { planes }.on_sky(sky));
                }
                None => lacks_stokes = true,
            }
        }
        found.push(image.name());
    }
    Err(match wanted.name {
        _ if lacks_stokes => ReadError::NoStokes(wanted.stokes.unwrap_or(Stokes::I)),
        Some(name) => ReadError::NoDataset { name: name.to_owned(), found: some_names(found) },
        None => invalid("it holds no image, only headers, tables or visibilities"),
    })
}

fn planes(mut stream: Stream, image: &Image, cube: Cube) -> Result<Planes, ReadError> {
    let data = Data::new(image)?;
    let mut start = image.start;
    if let Some(unpacked) = data.decompressed(&mut stream, image)? {
        stream.verify()?;
        (stream, start) = (unpacked, 0);
    }
    let planes = Planes::new(cube.count, move |index| {
        let offset = (cube.plane(index) as u64).saturating_mul(data.plane_bytes as u64);
        stream.skip_to(start.saturating_add(offset))?;
        let values = data.plane(&mut stream)?;
        if index + 1 == cube.count {
            stream.verify()?;
        }
        Ok(values)
    });
    Ok(planes.timed(move |index| cube.time(index)))
}

/// The first of four planes if they can be I, Q, U and V, and otherwise the whole stack.
fn intensity_or_all(mut planes: Planes) -> Result<Planes, ReadError> {
    let load = &mut planes.load;
    let mut four = [load(0)?, load(1)?, load(2)?, load(3)?];
    planes.len = if axes::can_be_stokes(&four) { 1 } else { 4 };
    planes.load = Box::new(move |index| Ok(std::mem::take(&mut four[index])));
    Ok(planes)
}

/// One page from each image of a file.
fn as_pages(mut stream: Stream, images: Vec<Image>) -> Result<Planes, ReadError> {
    if images.iter().any(|image| image.axes.iter().skip(2).any(|&len| len > 1)) {
        return Err(ReadError::SeveralDatasets {
            found: some_names(images.iter().map(Image::name)),
        });
    }
    let sky = wcs::sky(images[0].header(), images[0].shape());
    let planes = Planes::new(images.len(), move |index| {
        let (image, data) = (&images[index], Data::new(&images[index])?);
        stream.skip_to(image.start)?;
        let values =
            data.plane(data.decompressed(&mut stream, image)?.as_mut().unwrap_or(&mut stream))?;
        if index + 1 == images.len() {
            stream.verify()?;
        }
        Ok(values)
    });
    Ok(planes.on_sky(sky))
}

/// How an image's planes are stored.
struct Data {
    shape: (usize, usize),
    plane_bytes: usize,
    element: Element,
    packing: Packing,
}

impl Data {
    fn new(image: &Image) -> Result<Self, ReadError> {
        let (header, shape) = (image.header(), image.shape());
        let is_tiled = matches!(image.hdu.info, HduInfo::CompressedImage { .. });
        let bits = header.integer(if is_tiled { "ZBITPIX" } else { "BITPIX" }).unwrap_or(0);
        let kind = match bits {
            8 => Kind::Unsigned,
            16 | 32 | 64 => Kind::Signed,
            -32 | -64 => Kind::Float,
            _ => return Err(invalid(format!("BITPIX is {bits}"))),
        };
        let element = Element::new(kind, bits.unsigned_abs() as usize / 8, true);
        let element = element.expect("FITS has only common widths");
        let blank = header.integer("BLANK").or(header.integer("ZBLANK").filter(|_| is_tiled));
        let packing = Packing {
            scale: header.number_or("BSCALE", 1.0)?,
            zero: header.number_or("BZERO", 0.0)?,
            blank_integers: Vec::from_iter(blank.filter(|_| kind != Kind::Float).map(i128::from)),
            ..Packing::NONE
        };
        let plane_bytes = count_values(&[shape.0, shape.1])? * element.size();
        Ok(Self { shape, plane_bytes, element, packing })
    }

    /// If the data that the stream is at are tile-compressed, the plain data that they stand for.
    fn decompressed(
        &self,
        stream: &mut Stream,
        image: &Image,
    ) -> Result<Option<Stream>, ReadError> {
        stream.expect(image.hdu.data_len as u64)?;
        let bytes = tiles::decompress(stream, &image.hdu, self.element.size())?;
        Ok(bytes.map(|bytes| Stream::piped(Cursor::new(bytes), None)))
    }

    fn plane(&self, stream: &mut Stream) -> Result<Array2<f64>, ReadError> {
        let values = self.element.unpack(&stream.bytes(self.plane_bytes)?, &self.packing)?;
        Array2::from_shape_vec(self.shape, values).map_err(invalid)
    }
}
