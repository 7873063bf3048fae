//! How camera frames become optical densities.

use std::sync::OnceLock;

use bec_solitons::SolitonError;
use bec_solitons::frame::{is_counts, optical_density, order_of_shot};
use ndarray::Array2;
use tda_io::Reader;

use crate::error::{Error, Result};
use crate::images::{Held, Plane, Position, Source};
use crate::options::Options;
use crate::threads::detached;
use crate::tools::Task;

pub(super) struct Exposures {
    pub(super) reader: Reader,
    probe: Vec<Array2<f64>>,
    dark: Vec<Array2<f64>>,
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
        let (probe, dark) = (load("probe")?, load("dark")?);
        let reader = reader.frames(options.get::<Vec<String>>("frames")?.unwrap_or_default());
        Ok(Self { reader, probe, dark, orders: vec![OnceLock::new(); sources] })
    }

    /// The image to analyse.
    pub(super) fn density<'a>(&self, task: Task<'a, '_>) -> Result<Plane<'a>> {
        let Task { image, position, sources, .. } = task;
        let atoms = image.values;
        if let [probe, dark] = &image.companions[..] {
            return Ok(optical_density(&atoms, probe, dark)?.into());
        }
        let partner = |frames, kind| partner(frames, kind, position, sources.len());
        Ok(match (partner(&self.probe, "probe")?, partner(&self.dark, "dark")?) {
            (Some(probe), Some(dark)) => optical_density(&atoms, probe, dark)?.into(),
            (Some(probe), None) => {
                optical_density(&atoms, probe, &Array2::zeros(atoms.dim()))?.into()
            }
            _ => self.check_not_raw(&atoms, position, sources).map(|()| atoms)?,
        })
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

/// The one of `frames` that goes with an image: the only one, or that of its page in a stack, or
/// that of its place in a list of single images.
fn partner<'a>(
    frames: &'a [Array2<f64>],
    kind: &str,
    Position { source, index, total }: Position,
    sources: usize,
) -> Result<Option<&'a Array2<f64>>> {
    let (atoms, number) = if total == 1 { (sources, source) } else { (total, index) };
    match frames.len() {
        0 | 1 => Ok(frames.first()),
        count if count == atoms => Ok(frames.get(number)),
        count => Err(Error::value(format_args!(
            "there are {count} {kind} frames for {atoms} atom frame(s); give one, or one for each"
        ))),
    }
}
