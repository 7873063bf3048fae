//! Runs any of the tools' jobs on one image, or on a batch.

use std::ffi::OsString;

use pyo3::prelude::*;
use rayon::prelude::*;
use serde::Serialize;
use tda_io::Reader;
use tda_plot::Figure;

use crate::error::{Error, Result};
use crate::figure::PyFigure;
use crate::images::{Held, Image, Position, Source, take_reader};
use crate::options::{Keywords, Options};
use crate::threads::{Stop, Threads, detached, guarded};
use crate::{rings, solitons};

/// A result's JSON, and its figure if that was asked for.
pub(crate) type Report = (String, Option<PyFigure>);

pub(crate) fn report(result: &impl Serialize, figure: Option<Figure>) -> Result<Report> {
    Ok((serde_json::to_string(result)?, figure.map(PyFigure)))
}

/// One image, and all that a job may need to know of where it is.
pub(crate) struct Task<'a, 'source> {
    pub(crate) image: Image<'a>,
    pub(crate) position: Position,
    pub(crate) sources: &'a [Source<'source>],
    pub(crate) draws: bool,
}

pub(crate) struct Tool {
    pub(crate) reader: Reader,
    pub(crate) job: Box<dyn Fn(Task) -> Result<Report> + Send + Sync>,
    /// What to say of several images where one is needed, besides the batch call.
    pub(crate) stack_hint: &'static str,
}

impl Tool {
    fn new(name: &str, sources: usize, options: &mut Options) -> Result<Self> {
        let reader = take_reader(options)?;
        match name {
            "find" => rings::find(reader, options),
            "scan" => rings::scan(reader, options),
            _ => solitons::tool(name, reader, sources, options),
        }
    }

    /// The index and the report of each image of one source, of which few are in memory at once.
    fn each<'a>(
        &self,
        sources: &'a [Source],
        source: usize,
        stop: &Stop,
    ) -> Vec<(usize, Result<Report>)> {
        let (total, images) = match stop.check().and_then(|()| sources[source].open(&self.reader)) {
            Ok(opened) => opened,
            Err(error) => return vec![(0, Err(error))],
        };
        let of_image = |(index, image): (usize, Result<Image<'a>>)| {
            let position = Position { source, index, total };
            (index, guarded(|| (self.job)(Task { image: image?, position, sources, draws: false })))
        };
        let images = images.take_while(|_| stop.check().is_ok()).enumerate();
        let mut results: Vec<_> = images.par_bridge().map(of_image).collect();
        results.sort_unstable_by_key(|&(index, _)| index);
        results
    }
}

/// The report of the tool `name` on the one image of `sources`.
#[pyfunction]
#[pyo3(signature = (name, sources, draws, /, **options))]
pub(crate) fn analyse(
    name: &str,
    sources: &Bound<'_, PyAny>,
    draws: bool,
    options: Option<&Keywords>,
) -> Result<Report> {
    let (py, held, mut options) = (sources.py(), Held::list(sources)?, Options::new(options));
    let tool = Tool::new(name, held.len(), &mut options)?;
    options.finish()?;
    let sources = &Vec::from_iter(held.iter().map(Held::source))[..];
    let several = |count| {
        Error::value(format_args!(
            "there are {count} images, where one is needed; use {name}_each for a batch{}",
            tool.stack_hint
        ))
    };
    let [source] = sources else { return Err(several(sources.len())) };
    let result = detached(py, || {
        let (total, mut images) = source.open(&tool.reader)?;
        let image = images.next().filter(|_| total == 1).ok_or_else(|| several(total))??;
        (tool.job)(Task {
            image,
            position: Position { source: 0, index: 0, total },
            sources,
            draws,
        })
    });
    result.map_err(|error| error.in_file(source.file()))
}

/// An image's file and index, and its JSON or else its error.
type Row = (Option<OsString>, usize, Option<String>, Option<String>);

/// A row for each image of `sources`, in order. An image with no file is numbered among all the rows.
#[pyfunction]
#[pyo3(signature = (name, sources, /, **options))]
pub(crate) fn analyse_each(
    name: &str,
    sources: &Bound<'_, PyAny>,
    options: Option<&Keywords>,
) -> Result<Vec<Row>> {
    let (py, held, mut options) = (sources.py(), Held::list(sources)?, Options::new(options));
    let tool = Tool::new(name, held.len(), &mut options)?;
    let threads = Threads::take(&mut options)?;
    options.finish()?;
    let sources = &Vec::from_iter(held.iter().map(Held::source))[..];

    let of_sources: Vec<_> = threads.run(py, |stop| {
        Ok((0..sources.len()).into_par_iter().map(|it| tool.each(sources, it, stop)).collect())
    })?;

    let mut rows = Vec::new();
    for (source, results) in sources.iter().zip(of_sources) {
        let file = source.file().map(OsString::from);
        for (index, result) in results {
            let index = if file.is_some() { index } else { rows.len() };
            let error = result.as_ref().err().map(Error::to_string);
            rows.push((file.clone(), index, result.ok().map(|(json, _)| json), error));
        }
    }
    Ok(rows)
}
