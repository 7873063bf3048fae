//! The images of a tool's call, from arrays, files and FITS bytes.

use std::path::PathBuf;
use std::sync::Arc;

use ndarray::{CowArray, Ix2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use tda_cli::Given;
use tda_io::{Channel, Frames, Reader, Sky, Stokes};

use crate::arrays::{Array, View};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::threads::detached;

/// What messages call the bytes of an astropy HDU.
const HDU: &str = "the HDU";

/// One input of `_sources.py`, while the GIL is held.
pub(crate) enum Held<'py> {
    Planes(Vec<Array<'py>>, Sky, Option<f64>),
    Stored(Stored),
}

/// An input that is not an array.
pub(crate) enum Stored {
    File(PathBuf),
    Fits(Arc<[u8]>),
    /// What was wrong with an item of a batch.
    Refused(Option<PathBuf>, String),
}

/// One input, without the GIL: an image or a stack.
pub(crate) enum Source<'a> {
    /// The values and then their companions, with their sky and time.
    Planes(Vec<View<'a>>, Sky, Option<f64>),
    Stored(&'a Stored),
}

pub(crate) type Plane<'a> = CowArray<'a, f64, Ix2>;

/// As a [`tda_io::Frame`], but it may borrow its pixels.
pub(crate) struct Image<'a> {
    pub(crate) values: Plane<'a>,
    pub(crate) companions: Vec<Plane<'a>>,
    pub(crate) sky: Sky,
    pub(crate) time: Option<f64>,
}

/// Where an image is among the inputs.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) source: usize,
    pub(crate) index: usize,
    /// How many images its source has.
    pub(crate) total: usize,
}

type Images<'a> = Box<dyn Iterator<Item = Result<Image<'a>>> + Send + 'a>;

impl<'py> Held<'py> {
    /// A list that `_sources.py` has made.
    pub(crate) fn list(sources: &Bound<'py, PyAny>) -> Result<Vec<Self>> {
        sources.try_iter()?.map(|source| Self::new(&source?)).collect()
    }

    fn new(source: &Bound<'py, PyAny>) -> Result<Self> {
        if let Ok(bytes) = source.cast::<PyBytes>() {
            return Ok(Self::Stored(Stored::Fits(bytes.as_bytes().into())));
        }
        let Some(planes) = source.getattr_opt("planes")? else {
            return Ok(Self::Stored(match source.getattr_opt("error")? {
                Some(error) => {
                    Stored::Refused(source.getattr("file")?.extract()?, error.extract()?)
                }
                None => Stored::File(source.extract()?),
            }));
        };
        let planes = planes.try_iter()?.map(|plane| Array::converted(&plane?));
        let sky = match source.getattr("sky")?.extract::<Option<(f64, f64, bool)>>()? {
            Some((pixel, rotation, north_first)) => Sky::with_scale_in_radians(pixel)
                .north_first(north_first)
                .rotation(rotation.to_degrees()),
            None => Sky::new(),
        };
        Ok(Self::Planes(planes.collect::<Result<_>>()?, sky, source.getattr("time")?.extract()?))
    }

    pub(crate) fn source(&self) -> Source<'_> {
        match self {
            Self::Planes(planes, sky, time) => {
                Source::Planes(planes.iter().map(Array::view).collect(), *sky, *time)
            }
            Self::Stored(stored) => Source::Stored(stored),
        }
    }
}

impl Source<'_> {
    pub(crate) fn file(&self) -> Option<PathBuf> {
        match self {
            Self::Stored(Stored::File(path) | Stored::Refused(Some(path), _)) => Some(path.clone()),
            _ => None,
        }
    }

    /// How many images there are, and each in turn.
    pub(crate) fn open(&self, reader: &Reader) -> Result<(usize, Images<'_>)> {
        let frames: Frames = match self {
            Self::Planes(planes, sky, time) => {
                let total = planes.first().map_or(Ok(0), View::pages)?;
                let image = move |index| {
                    let mut pages = planes.iter().map(|plane| plane.page(index));
                    let values = pages.next().expect("there are pages, so there is a plane")?;
                    Ok(Image {
                        values,
                        companions: pages.collect::<Result<_>>()?,
                        sky: *sky,
                        time: *time,
                    })
                };
                return Ok((total, Box::new((0..total).map(image))));
            }
            Self::Stored(Stored::File(path)) => reader.open(path)?,
            Self::Stored(Stored::Fits(bytes)) => reader.open_fits(bytes.clone(), HDU)?,
            Self::Stored(Stored::Refused(_, cause)) => return Err(Error::value(cause)),
        };
        let total = frames.total();
        let images = frames.map(|frame| {
            let tda_io::Frame { values, companions, sky, time, .. } = frame?;
            let companions = companions.into_iter().map(Into::into).collect();
            Ok(Image { values: values.into(), companions, sky, time })
        });
        Ok((total, Box::new(images)))
    }
}

/// The options for reading files.
pub(crate) fn take_reader(options: &mut Options) -> Result<Reader> {
    let stokes = [("I", Stokes::I), ("Q", Stokes::Q), ("U", Stokes::U), ("V", Stokes::V)];
    let channels = [("red", Channel::Red), ("green", Channel::Green), ("blue", Channel::Blue)];
    Ok(Reader::new()
        .given(options.get::<String>("dataset")?, Reader::dataset)
        .given(options.choice("stokes", &stokes)?, Reader::stokes)
        .given(options.choice("channel", &channels)?, Reader::channel)
        .given(options.get("header")?, Reader::header)
        .given(options.get("index_column")?, Reader::index_column)
        .given(options.get::<Vec<String>>("columns")?, Reader::columns)
        .given(options.get("decimal_comma")?, Reader::decimal_comma))
}

/// The files that the command would take from a folder, each with any reason why it cannot be read.
#[pyfunction]
pub(crate) fn images_in(py: Python<'_>, folder: PathBuf) -> Result<Vec<(PathBuf, Option<String>)>> {
    detached(py, || Ok(tda_cli::images_in(folder)))
}

/// The positions of these files in the order of a series, in which shot_2 comes before shot_10.
#[pyfunction]
pub(crate) fn series_order(files: Vec<PathBuf>) -> Vec<usize> {
    let mut numbered = Vec::from_iter(files.into_iter().enumerate());
    tda_cli::sort_series(&mut numbered, |(_, path)| path);
    numbered.into_iter().map(|(position, _)| position).collect()
}

/// The number in an attribute of an HDF5 file.
#[pyfunction]
pub(crate) fn read_attribute(py: Python<'_>, file: PathBuf, name: &str) -> Result<f64> {
    detached(py, || Ok(tda_io::read_attribute(file, name)?))
}
