//! How camera frames become optical densities.

use std::sync::OnceLock;

use bec_solitons::SolitonError;
use bec_solitons::frame::{Calibration, is_counts, optical_density, order_of_shot};
use ndarray::Array2;
use tda_io::Reader;

use crate::error::{Error, Result};
use crate::images::{Held, Plane, Position, Source};
use crate::options::Options;
use crate::threads::detached;
use crate::tools::Task;

pub(super) struct Exposures {
    pub(super) reader: Reader,
    calibration: Calibration,
    /// For each source, the order of its pages if they are a camera's three frames.
    orders: Vec<OnceLock<Option<[usize; 3]>>>,
}

impl Exposures {
    pub(super) fn take(reader: Reader, sources: usize, options: &mut Options) -> Result<Self> {
        let mut load = |name| {
            let Some(given) = options.object(name)? else { return Ok(Vec::new()) };
            let held = Held::list(&given)?;
            let sources = Vec::from_iter(held.iter().map(Held::source));
            detached(given.py(), || {
                let each = sources.iter().map(|source| pages(source, &reader, usize::MAX));
                Ok(each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
            })
        };
        let calibration = Calibration { probe: load("probe")?, dark: load("dark")? };
        let reader = reader.frames(options.get::<Vec<String>>("frames")?.unwrap_or_default());
        Ok(Self { reader, calibration, orders: vec![OnceLock::new(); sources] })
    }

    /// The image to analyse.
    pub(super) fn density<'a>(&self, task: Task<'a, '_>) -> Result<Plane<'a>> {
        let Task { image, position, sources, .. } = task;
        let atoms = image.values;
        // Single images are numbered along their list, and those of a stack along it.
        let Position { source, index, total } = position;
        let (number, count) = if total == 1 { (source, sources.len()) } else { (index, total) };
        let density = match &image.companions[..] {
            [probe, dark] => Some(optical_density(&atoms, probe, dark)?),
            _ => self.calibration.density(&atoms, number, count)?,
        };
        match density {
            Some(density) => Ok(density.into()),
            None => self.check_not_raw(&atoms, position, sources).map(|()| atoms),
        }
    }

    /// The probe beam of a raw shot would pass for a cloud with no soliton.
    fn check_not_raw(&self, page: &Plane, position: Position, sources: &[Source]) -> Result<()> {
        if !position.total.is_multiple_of(3) || !is_counts(page) {
            return Ok(());
        }
        let order = self.orders[position.source].get_or_init(|| {
            match &pages(&sources[position.source], &self.reader, 3).unwrap_or_default()[..] {
                [a, b, c] => order_of_shot([a, b, c]),
                _ => None,
            }
        });
        let Some([atoms, probe, dark]) = order else { return Ok(()) };
        Err(Error::value(format_args!(
            "no cloud found: the pages are a camera's atom, probe and dark frames; give \
             frames=({atoms}, {probe}, {dark})"
        )))
    }
}

/// Adds the options for camera frames, where an image with no cloud looks like one.
pub(super) fn with_hint(error: SolitonError, image: &Plane) -> Error {
    match error {
        SolitonError::NoCloud { .. } if is_counts(image) => Error::value(format_args!(
            "{error}; if this is a camera's frame, give its probe frame as probe=, or take all \
             three frames from one file with frames="
        )),
        _ => error.into(),
    }
}

fn pages(source: &Source, reader: &Reader, most: usize) -> Result<Vec<Array2<f64>>> {
    let (_, images) = source.open(reader).map_err(|error| error.in_file(source.file()))?;
    images.take(most).map(|image| Ok(image?.values.into_owned())).collect()
}
