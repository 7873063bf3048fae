//! Reads a table whose rows name images, and give each a value.

use crate::ReadError;
use crate::error::some_names;
use crate::text::cell::{Kind, is_missing, parse, quoted};
use crate::text::records::{Records, SEPARATORS, line_at};

const FILE_NAMES: [&str; 5] = ["file", "file_name", "filename", "file name", "path"];

/// The header is among the first of this many lines.
const TOP_LINES: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) file: Option<String>,
    pub(super) index: Option<usize>,
    pub(super) value: Option<f64>,
}

/// The column of values in a list of names, if it has one.
pub(super) type Finder<'a> = &'a dyn Fn(&[String]) -> Option<usize>;

pub(super) fn position(names: &[String], known: &[&str]) -> Option<usize> {
    known.iter().find_map(|known| names.iter().position(|name| name.eq_ignore_ascii_case(known)))
}

/// Where the header has its columns.
pub(super) struct Header {
    separator: u8,
    /// The byte at which it ends.
    end: usize,
    names: Vec<String>,
    value: usize,
    file: Option<usize>,
    index: Option<usize>,
}

/// The first lines, cut by each separator, with the byte at which each ends.
fn candidates(text: &str) -> Vec<(usize, u8, Vec<String>)> {
    let mut lines = Vec::new();
    for separator in SEPARATORS {
        let mut records = Records::new(&text[..text.floor_char_boundary(1 << 20)], separator);
        for _ in 0..TOP_LINES {
            let Ok(true) = records.advance() else { break };
            lines.push((records.end, separator, records.cells().map(str::to_owned).collect()));
        }
    }
    lines.sort_by_key(|&(end, ..)| end);
    lines
}

/// Says what the likeliest header lacks.
pub(super) fn no_header(text: &str, find: Finder, wanted: &str) -> ReadError {
    let lines = Vec::from_iter(candidates(text).into_iter().map(|(_, _, names)| names));
    if let Some(names) = lines.iter().find(|names| find(names).is_some()) {
        let cause = format!(
            "it needs a column named \"index\" or \"file\"; it has {:?}",
            some_names(names)
        );
        return ReadError::format("labels", cause);
    }
    match lines.iter().find(|names| names.len() > 1).or(lines.first()) {
        Some(names) => ReadError::NoColumn { name: wanted.into(), found: some_names(names) },
        None => ReadError::Empty,
    }
}

impl Header {
    /// The first line that names the values, and their files or indices.
    pub(super) fn find(text: &str, find: Finder) -> Option<Self> {
        candidates(text).into_iter().find_map(|(end, separator, names)| {
            let (value, file) = (find(&names)?, position(&names, &FILE_NAMES));
            // pandas gives its index no name.
            let unnamed = (file.is_none() && names[0].is_empty()).then_some(0);
            let index = position(&names, &["index"]).or(unnamed);
            file.or(index).map(|_| Self { separator, end, names, value, file, index })
        })
    }

    pub(super) fn column(&self) -> &str {
        &self.names[self.value]
    }

    /// The rows below. With `is_whole`, a value that is no whole number is an error.
    pub(super) fn rows(&self, text: &str, is_whole: bool) -> Result<Vec<Row>, ReadError> {
        let line = line_at(text, text[..self.end].trim_end_matches(['\n', '\r']).len());
        let used = [Some(self.value), self.file, self.index].into_iter().flatten();
        for name in used.map(|col| &self.names[col]).filter(|name| !name.is_empty()) {
            if self.names.iter().filter(|other| other.eq_ignore_ascii_case(name)).count() > 1 {
                return Err(ReadError::line(line, format!("two columns are named {name:?}")));
            }
        }
        let (mut records, mut rows, mut start) = (Records::new(text, self.separator), vec![], 0);
        let mut line = 1;
        records.end = self.end;
        while records.advance()? {
            line += line_at(&text[start..], records.start - start) - 1;
            start = records.start;
            let cells = Vec::from_iter(records.cells());
            let key = self.file.or(self.index).and_then(|col| cells.get(col));
            let is_units = rows.is_empty()
                && key.is_none_or(|key| parse(key).1 <= Kind::Symbol)
                && cells.iter().all(|cell| !parse(cell).1.is_number());
            if !records.is_comment && !is_units && cells.iter().any(|cell| !cell.is_empty()) {
                let row = self.row(line, &cells, is_whole);
                rows.push(row.map_err(|cause| ReadError::line(line, cause))?);
            }
        }
        Ok(rows)
    }

    fn row(&self, line: usize, cells: &[&str], is_whole: bool) -> Result<Row, String> {
        let (len, width) = (cells.len(), self.names.len());
        let last_used = self.value.max(self.file.max(self.index).unwrap_or(0));
        let is_short = len <= last_used || (len < width && self.separator == b' ');
        if is_short || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(format!("it has {len} cells, and the header has {width}"));
        }
        let number = |col: usize, is_whole: bool| {
            let (number, kind) = parse(cells[col]);
            let is_doubtful = kind == Kind::DoubtfulComma && (is_whole || self.separator == b',');
            let fits = !is_whole || (number.fract() == 0.0 && number.abs() < 1e15);
            if kind > Kind::Inexact && number.is_finite() && fits && !is_doubtful {
                return Ok(number);
            }
            let what = if col == self.value { self.column() } else { "index" };
            let wanted = if is_whole { "a whole number" } else { "a number that can be read" };
            Err(format!("the {what} is {}, which is not {wanted}", quoted(cells[col])))
        };
        let index = |col| {
            usize::try_from(number(col, true)? as i64).or(Err("the index is negative".to_owned()))
        };
        let file = self.file.map(|col| cells[col].to_owned());
        if file.as_deref() == Some("") {
            return Err("it names no file".into());
        }
        let is_indexed = |&col: &usize| file.is_none() || !cells[col].is_empty();
        let has_value = !is_missing(cells[self.value]);
        Ok(Row {
            line,
            index: self.index.filter(is_indexed).map(index).transpose()?,
            value: has_value.then(|| number(self.value, is_whole)).transpose()?,
            file,
        })
    }
}
