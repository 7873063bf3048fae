//! Cuts text into records of cells, less blank lines, rules and remarks.

use std::borrow::Cow;
use std::io::Cursor;

use csv::{Position, ReaderBuilder, StringRecord};

use super::cell::{is_spreadsheet_error, parse};
use crate::ReadError;

/// In the order that settles a tie. A space stands for any run of spaces and tabs.
pub(crate) const SEPARATORS: [u8; 5] = *b",\t;| ";
const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub(crate) struct Records<'a> {
    text: &'a str,
    separator: u8,
    csv: csv::Reader<Cursor<Cow<'a, [u8]>>>,
    record: StringRecord,
    /// No line that starts at this byte or after it has a remark.
    remarks_end: usize,
    /// The bytes of the current record.
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// Whether it is a comment, which may still hold the header.
    pub(crate) is_comment: bool,
}

impl<'a> Records<'a> {
    pub(crate) fn new(text: &'a str, separator: u8) -> Self {
        let bytes = match separator == b' ' && text.contains('\t') {
            true => text.replace('\t', " ").into_bytes().into(),
            false => text.as_bytes().into(),
        };
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let (csv, record) = (builder.from_reader(Cursor::new(bytes)), StringRecord::new());
        let remarks_end = text.rfind('#').unwrap_or(0);
        Self { text, separator, csv, record, remarks_end, start: 0, end: 0, is_comment: false }
    }

    /// Moves to the next record, if there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, ReadError> {
        let (rest, comment) = loop {
            let rest = self.text[self.end..].trim_start_matches(LINE_ENDS);
            self.start = self.text.len() - rest.len();
            // Most lines start with a number or a name, and are neither filler nor comment.
            if rest
                .strip_prefix('-')
                .unwrap_or(rest)
                .starts_with(|c: char| c.is_ascii_alphanumeric())
            {
                break (rest, None);
            }
            match self.filler(rest) {
                _ if rest.is_empty() => return Ok(false),
                Some(len) => self.end = self.start + len,
                None => break (rest, comment(rest.trim_start_matches([' ', '\t']))),
            }
        };
        self.is_comment = comment.is_some();
        // A quote in a comment or a remark opens no cell.
        let may_have_remark = self.start < self.remarks_end;
        if let Some(plain) = comment.or_else(|| may_have_remark.then(|| before_remark(rest))?) {
            self.record = cut(plain, self.separator).collect();
            self.end = self.start + first_line(rest).len();
            return Ok(true);
        }
        let invalid = |cause| ReadError::format("text", cause);
        if self.csv.position().byte() + 1 < self.start as u64 {
            self.csv.seek(Position::new().set_byte(self.start as u64).clone()).map_err(invalid)?;
        }
        self.csv.read_record(&mut self.record).map_err(invalid)?;
        self.end = self.text.ceil_char_boundary(self.start + 1);
        self.end = self.end.max(self.csv.position().byte() as usize);
        // The parser takes all the rest for one cell.
        let raw = &self.text[self.start..self.end];
        if self.end == self.text.len()
            && raw.trim_end().contains(LINE_ENDS)
            && raw.matches('"').count() % 2 == 1
        {
            return Err(ReadError::line(line_at(self.text, self.start), "a quote is never closed"));
        }
        Ok(true)
    }

    /// The length of the first line, if that is blank or a rule such as `|---|---|`.
    fn filler(&self, rest: &str) -> Option<usize> {
        let after = rest.trim_start_matches(|c: char| " \t\u{a0}\u{feff}\u{1a}-=+|:".contains(c));
        let line = &rest[..rest.len() - after.len()];
        let is_blank = || {
            !line.contains(['-', '=', '+', '|', ':'])
                && (self.separator != b'\t' || !line.contains('\t'))
        };
        let is_whole_line = after.is_empty() || after.starts_with(LINE_ENDS);
        (is_whole_line && (is_blank() || line.contains("---") || line.contains("===")))
            .then_some(line.len())
    }

    /// The current record has no more cells than this.
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// The current record's cells, without the spaces and quotes around them.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        let cells = self.record.iter().filter(|cell| self.separator != b' ' || !cell.is_empty());
        // Most cells are bare numbers, and trimming would cost as much as parsing them.
        cells.map(|cell| match cell.as_bytes() {
            [b'-' | b'0'..=b'9', .., b'0'..=b'9'] => cell,
            _ => cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\u{feff}')),
        })
    }
}

/// The parts of a line, with no regard to quotes.
fn cut(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    line.split(move |c| c == char::from(separator) || (separator, c) == (b' ', '\t'))
}

fn first_line(text: &str) -> &str {
    text.split(LINE_ENDS).next().unwrap_or(text)
}

/// The first line less its mark, if it is a comment.
fn comment(text: &str) -> Option<&str> {
    let rest = ["#", "%", "//", "```"].iter().find_map(|mark| text.strip_prefix(mark))?;
    (!is_spreadsheet_error(text)).then(|| first_line(rest))
}

/// The first line less its closing `# remark`, if it has one.
fn before_remark(text: &str) -> Option<&str> {
    let (before, remark) = first_line(text).split_once('#')?;
    let is_remark = before.ends_with([' ', '\t'])
        && remark.starts_with(|c: char| c == ' ' || c.is_alphabetic())
        && !before.contains('"')
        && !is_spreadsheet_error(&text[before.len()..]);
    is_remark.then_some(before)
}

/// The number, from 1, of the line that starts at this byte.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches(LINE_ENDS).count() - text[..offset].matches("\r\n").count()
}

/// The separator with which the last lines, which are surely no titles, have most digits in
/// numbers. Earlier lines of numbers alone settle a tie.
pub(super) fn separator_of<'a>(text: &'a str, candidates: &[u8]) -> u8 {
    let lines = text.rsplit(LINE_ENDS).filter(|line| line.contains(char::is_numeric));
    let lines = lines.filter(|line| comment(line.trim_start()).is_none()).take(20);
    let lines = Vec::from_iter(lines.map(|line| &line[..line.floor_char_boundary(200)]));
    let (later, earlier) = lines.split_at(lines.len().div_ceil(2));
    let score = |&separator: &u8| {
        let cells = |line| cut(line, separator).map(|cell| cell.trim().trim_matches('"'));
        let is_number = |cell: &&str| cell.is_empty() || parse(cell).1.is_number();
        let digits = |line: &&'a str| {
            cells(line).filter(is_number).flat_map(|cell| cell.matches(char::is_numeric)).count()
        };
        let plain = earlier.iter().filter(|line| cells(line).all(|cell| is_number(&cell)));
        [later.iter().map(digits).sum::<usize>(), plain.map(digits).sum()]
    };
    // A single column has no separator, and is cut at semicolons to no effect.
    let occurs =
        |&mark: &u8| mark == b';' || lines.iter().any(|line| cut(line, mark).nth(1).is_some());
    candidates.iter().copied().filter(occurs).rev().max_by_key(score).unwrap_or(b';')
}
