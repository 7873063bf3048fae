//! Results as a table, CSV or JSON lines, on standard output or in a new file.

mod cell;
mod sheet;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum, ValueHint};
use serde::Serialize;

use crate::Common;
use crate::inputs::{is_same_file, name_of};
pub(crate) use cell::{Cell, printable};
pub(crate) use sheet::Sheet;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Format {
    /// Aligned columns with rounded numbers, for reading
    Table,
    /// Full precision, with a header
    Csv,
    /// One object a line
    Json,
}

/// A result. Its serde form, a struct or a map, is its JSON.
pub(crate) trait Record: Serialize {
    /// Its rows in a table or CSV, with a cell for each column. Missing cells are left empty.
    fn rows(&self) -> Vec<Vec<Cell>>;

    /// The class that a survey counts it under. It must also be the field and the column `class`.
    fn class(&self) -> Option<String> {
        None
    }
}

impl<R: Record> Record for &R {
    fn rows(&self) -> Vec<Vec<Cell>> {
        R::rows(self)
    }
}

#[derive(Args)]
pub(crate) struct OutputArgs {
    /// Write the results to this file, which must not exist
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub(crate) output: Option<PathBuf>,
    /// Replace the output file if it exists
    #[arg(long, help_heading = "Output")]
    pub(crate) overwrite: bool,
}

impl OutputArgs {
    pub(crate) fn chosen_format(&self, common: &Common) -> Format {
        let is_json = |end: &str| ["json", "jsonl", "ndjson"].contains(&&*end.to_ascii_lowercase());
        common.format.unwrap_or_else(|| match &self.output {
            None => Format::Table,
            Some(path) if path.extension().and_then(|end| end.to_str()).is_some_and(is_json) => {
                Format::Json
            }
            Some(_) => Format::Csv,
        })
    }

    /// Fails now if the output would be refused after a long computation.
    pub(crate) fn check(&self) -> Result<()> {
        self.output.as_deref().map_or(Ok(()), |path| check_new(path, self.overwrite))
    }

    /// Fails if the output is one of these inputs, which not even `--overwrite` may replace.
    pub(crate) fn check_apart_from<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let is_input =
            |output: &&PathBuf| inputs.into_iter().any(|input| is_same_file(input, output));
        match self.output.as_ref().filter(is_input) {
            Some(output) => bail!("{} is both an input and the output", name_of(output)),
            None => Ok(()),
        }
    }

    fn open(&self) -> Result<Box<dyn Write + Send>> {
        Ok(match &self.output {
            Some(path) => Box::new(create_file(path, self.overwrite)?),
            None => Box::new(io::stdout()),
        })
    }

    /// Prints results that are not those of a survey, so have no `file`, `index` or `error`.
    pub(crate) fn report<R: Record>(
        &self,
        common: &Common,
        columns: &[impl AsRef<str>],
        records: &[R],
    ) -> Result<()> {
        self.report_each(common, columns, records.iter().map(Ok))
    }

    /// As [`report`](Self::report), for records that are made as they are printed.
    pub(crate) fn report_each<R: Record>(
        &self,
        common: &Common,
        columns: &[impl AsRef<str>],
        mut records: impl Iterator<Item = Result<R>>,
    ) -> Result<()> {
        // These set a table's widths, and an early error leaves no file behind.
        let first: Vec<R> = records.by_ref().take(1000).collect::<Result<_>>()?;
        let format = self.chosen_format(common);
        let (mut sheet, mut text) = (Sheet::new(format, columns), Vec::new());
        if format != Format::Json {
            sheet = sheet.fitted_to(&Vec::from_iter(first.iter().flat_map(R::rows)));
            sheet.header(&mut text);
        }
        let mut out = BufWriter::new(self.open()?);
        out.write_all(&text)?;
        for record in first.into_iter().map(Ok).chain(records) {
            text.clear();
            match format {
                Format::Json => json_line(&record?, &mut text)?,
                _ => record?.rows().iter().for_each(|row| sheet.row(row, &mut text)),
            }
            out.write_all(&text)?;
        }
        Ok(out.flush()?)
    }
}

pub(crate) fn json_line(value: &impl Serialize, text: &mut Vec<u8>) -> Result<()> {
    serde_json::to_writer(&mut *text, value)?;
    text.push(b'\n');
    Ok(())
}

/// Fails if a file is in the way.
pub(crate) fn check_new(path: &Path, overwrite: bool) -> Result<()> {
    if !overwrite && path.is_file() {
        bail!("{} exists; add --overwrite to replace it", name_of(path));
    }
    Ok(())
}

/// Creates a file. One that exists is replaced only with `overwrite`.
pub(crate) fn create_file(path: &Path, overwrite: bool) -> Result<File> {
    check_new(path, overwrite)?;
    // What exists by now is a device or a pipe, which holds nothing to lose.
    let file = if overwrite || path.exists() { File::create(path) } else { File::create_new(path) };
    file.with_context(|| format!("cannot create {}", name_of(path)))
}
