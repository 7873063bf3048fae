//! Cuts text into lines, and lines into cells.

use super::cell::{Cell, is_spreadsheet_error};

pub(super) const MAX_COLUMNS: usize = 1 << 24;

/// A line that has something on it.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// From 1.
    pub(crate) number: usize,
    /// Without the mark that makes it a comment.
    pub(crate) text: &'a str,
    pub(crate) is_comment: bool,
}

impl<'a> Line<'a> {
    /// The line less a closing `# remark`.
    pub(super) fn without_remark(self) -> &'a str {
        match self.text.split_once('#') {
            Some((before, remark))
                if before.ends_with([' ', '\t'])
                    && !before.contains('"')
                    && !is_spreadsheet_error(&self.text[before.len()..])
                    && remark.starts_with(|c: char| c == ' ' || c.is_alphabetic()) =>
            {
                before
            }
            _ => self.text,
        }
    }
}

/// The lines of any system's text, less those with only spaces, separators, empty quotes or a rule.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let is_blank = |c: char| c.is_whitespace() || ",;|\"\u{1a}".contains(c);
    let is_rule = |text: &str| {
        text.chars().all(|c| "-=+|: \t".contains(c))
            && (text.contains("---") || text.contains("==="))
    };
    let is_filled = move |text: &str| !text.chars().all(is_blank) && !is_rule(text);
    let all = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    all.filter(move |(text, _)| is_filled(text)).map(|(text, number)| {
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

    /// The separator of a table of numbers. Only its `last` line is surely a row, but that may
    /// have one number, or a tab where other rows have spaces.
    pub(super) fn of_table<'a>(lines: impl Iterator<Item = Line<'a>>, last: &str) -> Self {
        let of_numbers = |line: Line| {
            let (row, separator) = (line.without_remark(), Self::of(line.without_remark()));
            let is_row =
                separator.cells(row).all(is_number) && separator.cells(row).nth(1).is_some();
            is_row.then_some(separator)
        };
        match (lines.take(20).find_map(of_numbers), Self::of(last)) {
            (Some(early), Self::Spaces) if is_number(last.trim()) => early,
            (Some(Self::Spaces), Self::Mark(b'\t')) => Self::Spaces,
            (_, late) => late,
        }
    }

    /// The separator of a row of numbers: the first that leaves no two numbers in one cell, or
    /// else the first that splits the row.
    fn of(row: &str) -> Self {
        let splits = |separator: &Self| match separator {
            Self::Mark(mark) => {
                row.as_bytes().contains(mark) && separator.cells(row).nth(1).is_some()
            }
            Self::Spaces => true,
        };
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
            let cell = &line[start..start + bytes.len()];
            // Most cells are bare numbers, and trimming would cost as much as parsing them.
            let is_bare = matches!(bytes, [b'-' | b'0'..=b'9', .., b'0'..=b'9']);
            let cell = if is_bare { cell } else { cell.trim() };
            start += bytes.len() + 1;
            let unquoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
            (self != Self::Spaces || !cell.is_empty()).then(|| unquoted.map_or(cell, str::trim))
        })
    }
}

fn is_number(cell: &str) -> bool {
    matches!(Cell::parse(cell), Cell::Number(..))
}
