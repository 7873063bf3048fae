//! The files that a command is given, and how they are read.

mod listing;
mod opened;
mod order;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum, ValueHint};
use rayon::prelude::*;
use tda_io::{Channel, Content, Frame, ReadError, Reader, Stokes};

use crate::files::Files;
use crate::{Common, guarded};
pub(crate) use listing::{Listed, Listing};
pub(crate) use opened::{Open, Opened, open_frames};
pub use order::sort_series;

#[derive(Args)]
pub(crate) struct InputArgs {
    /// Files, stacks and folders; `-` reads a list of paths from standard input
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) read: ReadArgs,
}

#[derive(Args)]
pub(crate) struct ReadArgs {
    /// The array to read: an HDF5 path, a key of a .npz file or a pickled dict, or a FITS extension
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    dataset: Option<String>,
    /// The polarisation to read [default: I]
    #[arg(long, ignore_case = true, help_heading = "Reading")]
    stokes: Option<StokesName>,
    /// The channel of a colour picture to take as intensity
    #[arg(long, ignore_case = true, help_heading = "Reading")]
    channel: Option<ChannelName>,
    /// Whether a text table's first row of numbers is a header [default: refuse if unclear]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true, hide_short_help = true, help_heading = "Reading")]
    header: Option<bool>,
    /// Whether a text table's first column is an index [default: refuse if unclear]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true, hide_short_help = true, help_heading = "Reading")]
    index_column: Option<bool>,
    /// The columns of a text table to read, by name or by number from 0
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    #[arg(hide_short_help = true, help_heading = "Reading")]
    columns: Vec<String>,
    /// Whether a text table's commas are decimal marks [default: refuse if unclear]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true, hide_short_help = true, help_heading = "Reading")]
    decimal_comma: Option<bool>,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum StokesName {
    I,
    Q,
    U,
    V,
}

#[derive(Clone, Copy, ValueEnum)]
enum ChannelName {
    Red,
    Green,
    Blue,
}

impl ReadArgs {
    pub(crate) fn reader(&self, content: Content) -> Reader {
        let mut reader = Reader::new().content(content).columns(&self.columns);
        if let Some(header) = self.header {
            reader = reader.header(header);
        }
        if let Some(index_column) = self.index_column {
            reader = reader.index_column(index_column);
        }
        if let Some(decimal_comma) = self.decimal_comma {
            reader = reader.decimal_comma(decimal_comma);
        }
        if let Some(name) = &self.dataset {
            reader = reader.dataset(name);
        }
        if let Some(name) = self.stokes {
            reader = reader.stokes([Stokes::I, Stokes::Q, Stokes::U, Stokes::V][name as usize]);
        }
        if let Some(name) = self.channel {
            reader = reader.channel([Channel::Red, Channel::Green, Channel::Blue][name as usize]);
        }
        reader
    }
}

/// One frame of one file.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The frame's place in its file, from 0.
    pub(crate) index: usize,
    /// How many frames the file has.
    pub(crate) total: usize,
}

impl Input {
    /// The file's name as results give it.
    pub(crate) fn file(&self) -> String {
        name_of(&self.path)
    }
}

/// The file's name, with the index if it is a stack: for titles and messages.
impl std::fmt::Display for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.total {
            1 => f.write_str(&self.file()),
            _ => write!(f, "{}[{}]", self.file(), self.index),
        }
    }
}

/// A path as text. Bytes that are not UTF-8 become `\xNN`, so that such names stay distinct.
pub(crate) fn name_of(path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(name, "\\x{byte:02x}");
        }
    }
    name
}

/// The files under `folder` that the command takes for images, in its order, each with the reason
/// why it cannot be read if the listing shows one.
pub fn images_in(folder: PathBuf) -> Vec<(PathBuf, Option<String>)> {
    let (paths, files) = ([folder], Files::default());
    let entry = |Listed { path, problem }| (path, problem.map(|cause| format!("{cause:#}")));
    Listing::new(&paths, Content::Image, &files).map(entry).collect()
}

/// Adds the option that would let the file be read.
pub(crate) fn explain(error: ReadError) -> anyhow::Error {
    // The command names the file itself.
    let error = error.into_cause();
    let option = match error {
        ReadError::Colour => "with --channel red, green or blue",
        ReadError::SeveralDatasets { .. } => "with --dataset",
        ReadError::Volume { .. } => {
            "(add --stack if it is a stack along its first axis; `tda diagram` also takes --volume)"
        }
        ReadError::Sparse => "(give it to `tda diagram --filtration sparse`)",
        ReadError::MaybeHeader { .. } => "with --header yes or no",
        ReadError::MaybeIndex => "with --index-column yes or no",
        ReadError::MaybeDecimalComma { .. } => "with --decimal-comma yes or no",
        ReadError::MaybePerseus => "with --columns 0",
        ReadError::MaybeTriangle => "with --triangle lower or upper",
        ReadError::MaybeCoordinates { .. } | ReadError::MaybePixels => "with --columns",
        _ => return error.into(),
    };
    anyhow!("{error} {option}")
}

impl InputArgs {
    /// Whether the inputs can be listed again, as a list on standard input cannot.
    pub(crate) fn can_repeat(&self) -> bool {
        !self.files.iter().any(|file| file == Path::new("-"))
    }

    fn listed(&self, common: &Common, content: Content) -> Result<Vec<Listed>> {
        let files = Vec::from_iter(Listing::new(&self.files, content, &common.files));
        // Whatever follows from these results depends on every one of the files.
        files.iter().try_for_each(|file| common.files.consult(&file.path))?;
        common.files.check()?;
        Ok(files)
    }

    /// The inputs' paths, for a job that reads them more than once. The first bad one is an error.
    pub(crate) fn list_all(&self, common: &Common, content: Content) -> Result<Vec<PathBuf>> {
        let path = |Listed { path, problem }: Listed| match problem {
            Some(problem) => Err(problem.context(name_of(&path))),
            None => Ok(path),
        };
        self.listed(common, content)?.into_iter().map(path).collect()
    }

    /// `job` of every image of the inputs, in order and in parallel, with few images in memory.
    /// The first bad input is an error.
    pub(crate) fn map_all<R: Send>(
        &self,
        common: &Common,
        reader: &Reader,
        job: impl Fn(&Input, Frame) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_opened(common, Content::Image, reader, &open_frames, job)?.collect()
    }

    /// As [`map_all`](Self::map_all), with a result for each item that `open` finds. An error names
    /// its input.
    pub(crate) fn map_opened<T: Send, R: Send>(
        &self,
        common: &Common,
        content: Content,
        reader: &Reader,
        open: Open<'_, T>,
        job: impl Fn(&Input, T) -> Result<R> + Sync,
    ) -> Result<impl Iterator<Item = Result<R>>> {
        let files = self.listed(common, content)?;
        let of_file = |Listed { path, problem }: Listed| {
            let open = || guarded(|| open(reader, &path).map_err(explain));
            let frames = match problem.map_or_else(open, Err) {
                Ok(frames) => frames,
                Err(error) => return vec![(0, Err(error.context(name_of(&path))))],
            };
            let total = frames.total();
            let of_frame = |(index, frame): (usize, Result<T, ReadError>)| {
                let input = Input { path: path.clone(), index, total };
                let result = guarded(|| job(&input, frame.map_err(explain)?));
                (index, result.with_context(|| input.to_string()))
            };
            let mut results: Vec<_> = frames.enumerate().par_bridge().map(of_frame).collect();
            results.sort_unstable_by_key(|&(index, _)| index);
            results
        };
        let results: Vec<_> = files.into_par_iter().map(of_file).collect();
        Ok(results.into_iter().flatten().map(|(_, result)| result))
    }
}
