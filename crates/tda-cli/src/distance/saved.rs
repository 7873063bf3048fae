//! The diagrams in a file: the JSON that `tda diagram` saves, or a table of births and deaths.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Deserializer;
use tda_core::{Diagram, Direction};
use tda_io::{Content, ReadError};

use crate::inputs::{ReadArgs, explain, name_of};

const NOT_SAVED: &str = "cannot read it as the output of `tda diagram --format json`";
const NOT_BARS: &str =
    "cannot read it as births and deaths, or as the output of `tda diagram --format json`";

/// What a saved line says of its input.
#[derive(Deserialize)]
struct Origin {
    file: Option<String>,
    index: Option<usize>,
    error: Option<String>,
}

pub(super) struct Saved {
    pub(super) file: String,
    pub(super) index: usize,
    /// The bars of the dimension that is compared, as its H0.
    bars: Diagram,
    /// Whether the file says, or its bars show, which way they run. An empty table does not.
    has_direction: bool,
}

impl Saved {
    /// The bars to compare with those of `other`.
    pub(super) fn bars_beside(&self, other: &Self) -> Result<Cow<'_, Diagram>> {
        Ok(match self.has_direction {
            true => Cow::Borrowed(&self.bars),
            false => Cow::Owned(Diagram::new(other.bars.direction(), vec![Vec::new()])?),
        })
    }
}

/// The diagrams in a file. Its error rows are reported, counted in `failures` and left out.
pub(super) fn load(
    path: &Path,
    read: &ReadArgs,
    dimension: Option<usize>,
    failures: &mut usize,
) -> Result<Vec<Saved>> {
    match tda_io::read_text(path) {
        Ok(text) if text.trim_start().starts_with('{') => {
            let dimension = dimension.context("choose one of its dimensions with --dim")?;
            from_json(path, &text, dimension, failures)
        }
        Err(error) if matches!(error.cause(), ReadError::Io(_)) => Err(explain(error)),
        _ => {
            ensure!(path.is_file(), "only JSON can come through a pipe; save the bars in a file");
            Ok(vec![from_table(path, read).context(NOT_BARS)?])
        }
    }
}

fn from_json(
    path: &Path,
    text: &str,
    dimension: usize,
    failures: &mut usize,
) -> Result<Vec<Saved>> {
    let mut origins = Deserializer::from_str(text).into_iter::<Origin>();
    let (mut saved, mut start) = (Vec::new(), 0);
    while let Some(origin) = origins.next() {
        let origin = origin.context(NOT_SAVED)?;
        let json = &text[start..origins.byte_offset()];
        start = origins.byte_offset();
        let index = origin.index.unwrap_or(saved.len());
        let file = origin.file.unwrap_or_else(|| name_of(path));
        if let Some(error) = origin.error {
            crate::note(&format!("left out {file}, which has no diagram: {error}"));
            *failures += 1;
        } else {
            let bars = Diagram::from_json(json).and_then(|diagram| {
                Diagram::new(diagram.direction(), vec![diagram.bars(dimension)?.to_vec()])?
                    .with_max_scale(diagram.max_scale().unwrap_or(f64::INFINITY))
            });
            let bars = bars.with_context(|| format!("diagram {}", saved.len()))?;
            saved.push(Saved { file, index, bars, has_direction: true });
        }
    }
    ensure!(!saved.is_empty(), "it holds no diagram");
    Ok(saved)
}

fn from_table(path: &Path, read: &ReadArgs) -> Result<Saved> {
    let reader = read.reader(Content::Points);
    let frame = reader.read(path).or_else(|error| match error.cause() {
        // The births of Rips H0 are whole numbers, and a bar needs both columns.
        ReadError::MaybeIndex => reader.clone().index_column(false).read(path),
        _ => Err(error),
    });
    let table = frame.map_err(explain)?.values;
    let columns = table.ncols();
    ensure!(columns == 2, "it has {columns} column(s), where the bars of one dimension take two");

    let direction = Direction::of_bars(table.outer_iter().map(|bar| (bar[0], bar[1]).into()));
    let bars = Diagram::from_arrays(direction.unwrap_or_default(), [&table])?;
    Ok(Saved { file: name_of(path), index: 0, bars, has_direction: direction.is_some() })
}
