//! The lines that a survey prints for one input, and how they are read back.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::tally::Outcome;
use crate::inputs::Input;
use crate::output::{Cell, Format, Record, Sheet, json_line};

/// All the lines of one input.
pub(super) struct Row {
    pub(super) text: Vec<u8>,
    pub(super) outcome: Outcome,
}

#[derive(Serialize)]
struct JsonLine<'a, R> {
    file: &'a str,
    index: usize,
    #[serde(flatten)]
    record: Option<&'a R>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

/// What resuming needs of a line of an earlier run.
#[derive(Deserialize)]
pub(super) struct OldLine {
    pub(super) file: String,
    pub(super) index: usize,
    class: Option<serde_json::Value>,
    error: Option<String>,
}

impl OldLine {
    pub(super) fn outcome(self) -> Outcome {
        let name = |class: serde_json::Value| class.as_str().map_or(class.to_string(), Into::into);
        match self.error {
            Some(error) => Outcome::Failed(format!("{}: {error}", self.file)),
            None => Outcome::Done(self.class.map(name)),
        }
    }
}

pub(super) struct Rows {
    pub(super) format: Format,
    sheet: Sheet,
    /// How many columns lie between `index` and `error`.
    own_columns: usize,
    class_column: Option<usize>,
}

impl Rows {
    pub(super) fn new(format: Format, own: &[String], names: impl FnOnce() -> Vec<String>) -> Self {
        let mut columns = vec!["file", "index"];
        columns.extend(own.iter().map(String::as_str));
        columns.extend((format == Format::Csv).then_some("error"));
        let mut sheet = Sheet::new(format, &columns);
        if format == Format::Table {
            let row = |name: &String| vec![Cell::path(name), Cell::Empty];
            sheet = sheet.fitted_to(&Vec::from_iter(names().iter().map(row)));
        }
        let class_column = columns.iter().position(|&name| name == "class");
        Self { format, sheet, own_columns: own.len(), class_column }
    }

    pub(super) fn header(&self) -> Vec<u8> {
        let mut text = Vec::new();
        if self.format != Format::Json {
            self.sheet.header(&mut text);
        }
        text
    }

    pub(super) fn of(&self, input: &Input, record: &impl Record) -> Result<Row> {
        let text = self.text(input, Some(record), None)?;
        Ok(Row { text, outcome: Outcome::Done(record.class()) })
    }

    pub(super) fn of_error<R: Record>(&self, input: &Input, error: &anyhow::Error) -> Row {
        let error = format!("{error:#}");
        let text = self.text::<R>(input, None, Some(&error)).expect("it is all plain text");
        Row { text, outcome: Outcome::Failed(format!("{input}: {error}")) }
    }

    fn text<R: Record>(
        &self,
        input: &Input,
        record: Option<&R>,
        error: Option<&str>,
    ) -> Result<Vec<u8>> {
        let (file, index) = (&input.file(), input.index);
        let mut text = Vec::with_capacity(512);
        if self.format == Format::Json {
            json_line(&JsonLine { file, index, record, error }, &mut text)?;
            return Ok(text);
        }
        let mut rows = match error {
            Some(error) if self.format == Format::Table => {
                vec![vec![format!("error: {error}").into()]]
            }
            Some(error) => vec![[vec![Cell::Empty; self.own_columns], vec![error.into()]].concat()],
            None => record.map(Record::rows).unwrap_or_default(),
        };
        if rows.is_empty() {
            rows.push(Vec::new());
        }
        let place = [Cell::path(file), index.into()];
        for row in &rows {
            debug_assert!(error.is_some() || row.len() <= self.own_columns, "too many cells");
            self.sheet.row(place.iter().chain(row), &mut text);
        }
        Ok(text)
    }

    /// A file's name as [`parse`](Self::parse) gives it back.
    pub(super) fn written_name(&self, name: String) -> String {
        match Cell::path(&name) {
            Cell::Text(text) if self.format == Format::Csv => text,
            _ => name,
        }
    }

    /// Reads back a line of JSON or CSV, with `csv` as a reusable parser.
    pub(super) fn parse(&self, line: &[u8], csv: &mut csv_core::Reader) -> Option<OldLine> {
        if self.format == Format::Json {
            return serde_json::from_slice(line).ok();
        }
        let (mut text, mut ends) = (vec![0; line.len()], vec![0; self.own_columns + 3]);
        let (state, _, _, count) = csv.read_record(line, &mut text, &mut ends);
        if state != csv_core::ReadRecordResult::Record || count != ends.len() {
            return None;
        }
        let cell = |column: usize| {
            let start = column.checked_sub(1).map_or(0, |before| ends[before]);
            let cell = String::from_utf8_lossy(&text[start..ends[column]]);
            (!cell.is_empty()).then(|| cell.into_owned())
        };
        Some(OldLine {
            file: cell(0)?,
            index: cell(1)?.parse().ok()?,
            class: self.class_column.and_then(cell).map(Into::into),
            error: cell(count - 1),
        })
    }
}
