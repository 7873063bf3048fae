//! Cuts text into lines, and lines into cells.

use super::cell::{Cell, is_spreadsheet_error};

/// A line that has something on it.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// From 1.
    pub(crate) number: usize,
    /// Without the mark that makes it a comment.
    pub(crate) text: &'a str,
    pub(crate) is_comment: bool,
}

/// The lines of any system's text, less those with only spaces, separators or empty quotes.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let is_blank = |c: char| c.is_whitespace() || ",;|\"\u{1a}".contains(c);
    let all = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    all.filter(move |(text, _)| !text.chars().all(is_blank)).map(|(text, number)| {
        let start = text.trim_start();
        let comment = ["#", "%", "//", "```"].iter().find_map(|mark| start.strip_prefix(mark));
        let comment = comment.filter(|_| !is_spreadsheet_error(start));
        Line { number, text: comment.unwrap_or(text), is_comment: comment.is_some() }
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Separator {
    Mark(u8),
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    pub(crate) const ALL: [Self; 5] =
        [Self::Mark(b'\t'), Self::Mark(b';'), Self::Mark(b'|'), Self::Mark(b','), Self::Spaces];

    /// The separator of a row of numbers: the first that leaves no two numbers in one cell, or
    /// else the first that splits the row.
    pub(super) fn of(row: &str) -> Self {
        let splits = |separator: &Self| match separator {
            Self::Mark(mark) => {
                row.as_bytes().contains(mark) && separator.cells(row).nth(1).is_some()
            }
            Self::Spaces => true,
        };
        let is_number = |cell| matches!(Cell::parse(cell), Cell::Number(..));
        let holds_several =
            |cell| Self::Spaces.cells(cell).filter(|&part| is_number(part)).count() > 1;
        let mut candidates = Self::ALL.into_iter().filter(splits);
        let clean = candidates.clone().find(|separator| match separator {
            Self::Mark(b'\t' | b',') => !separator.cells(row).any(holds_several),
            Self::Mark(_) => true,
            Self::Spaces => separator.cells(row).all(is_number),
        });
        clean.or(candidates.next()).unwrap_or(Self::Spaces)
    }

    /// The cells of a line, without the spaces and quotes around them.
    pub(crate) fn cells(self, line: &str) -> impl Iterator<Item = &str> {
        let (mut is_quoted, mut start) = (false, 0);
        let is_cut = move |&byte: &u8| {
            is_quoted ^= byte == b'"';
            !is_quoted
                && match self {
                    Self::Mark(mark) => byte == mark,
                    Self::Spaces => byte == b' ' || byte == b'\t',
                }
        };
        line.as_bytes().split(is_cut).filter_map(move |bytes| {
            let cell = line[start..start + bytes.len()].trim();
            start += bytes.len() + 1;
            let unquoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
            (self != Self::Spaces || !cell.is_empty()).then(|| unquoted.map_or(cell, str::trim))
        })
    }
}
