//! Every cell of a table, as a value and a kind.

use std::ops::Range;

use super::cell::{Kind, parse, quoted};
use super::records::{Records, SEPARATORS, line_at, separator_of};
use crate::error::reserve;
use crate::{Content, MAX_VALUES, ReadError, Reader};

pub(crate) struct Row<'a> {
    pub(super) text: &'a str,
    /// Its indices in the values and the kinds. A comment above the first row has none.
    pub(super) cells: Range<usize>,
}

pub(crate) struct Grid<'a> {
    text: &'a str,
    pub(super) separator: u8,
    values: Vec<f64>,
    kinds: Vec<Kind>,
    pub(crate) rows: Vec<Row<'a>>,
}

impl<'a> Grid<'a> {
    pub(crate) fn parse(text: &'a str, reader: &Reader) -> Result<Self, ReadError> {
        let candidates = &SEPARATORS[usize::from(reader.decimal_comma == Some(true))..];
        let separator = separator_of(text, candidates);
        let (mut values, mut kinds, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        let mut records = Records::new(text, separator);
        while records.advance()? && values.len() <= MAX_VALUES {
            let start = values.len();
            let room = values.try_reserve(records.len()).and(kinds.try_reserve(records.len()));
            room.and(rows.try_reserve(1)).map_err(std::io::Error::from)?;
            if !records.is_comment {
                for (value, kind) in records.cells().map(parse) {
                    values.push(value);
                    kinds.push(kind);
                }
            } else if start > 0 {
                continue;
            }
            rows.push(Row { text: &text[records.start..records.end], cells: start..values.len() });
        }
        let grid = Self { text, separator, values, kinds, rows };
        let shape = [grid.rows.len(), grid.width()];
        match grid.values.len().max(shape[0].saturating_mul(shape[1])) > MAX_VALUES {
            true => Err(ReadError::TooLarge { shape: shape.into() }),
            false => Ok(grid),
        }
    }

    /// A row's kinds, less the empty cells at its end.
    pub(crate) fn kinds(&self, row: &Row) -> &[Kind] {
        let kinds = &self.kinds[row.cells.clone()];
        &kinds[..kinds.iter().rposition(|&kind| kind != Kind::Empty).map_or(0, |last| last + 1)]
    }

    pub(crate) fn values(&self, row: &Row) -> &[f64] {
        &self.values[row.cells.clone()]
    }

    pub(super) fn width(&self) -> usize {
        self.rows.iter().map(|row| self.kinds(row).len()).max().unwrap_or(0)
    }

    /// The cells of the rows that reach this column.
    pub(super) fn column(&self, col: usize) -> impl Iterator<Item = (f64, Kind)> {
        let cells = self.rows.iter().filter_map(move |row| row.cells.clone().nth(col));
        cells.map(|at| (self.values[at], self.kinds[at]))
    }

    /// A row's cells as they are written. This parses it again, so is for a few rows only.
    pub(super) fn texts(&self, row: &Row) -> Vec<String> {
        let mut records = Records::new(row.text, self.separator);
        let _ = records.advance();
        records.cells().map(str::to_owned).collect()
    }

    pub(super) fn line(&self, row: &Row) -> usize {
        line_at(self.text, row.text.as_ptr().addr() - self.text.as_ptr().addr())
    }

    /// The `kept` columns up to a row's last filled cell.
    pub(super) fn filled<'k>(&self, row: &Row, kept: &'k [usize]) -> &'k [usize] {
        &kept[..kept.iter().rposition(|&at| at < self.kinds(row).len()).map_or(0, |last| last + 1)]
    }

    /// Row after row, the numbers in the `kept` columns. Only rows of distances may stop short.
    pub(super) fn into_numbers(
        mut self,
        kept: &[usize],
        reader: &Reader,
    ) -> Result<Vec<f64>, ReadError> {
        let mut values = std::mem::take(&mut self.values);
        let is_ragged = reader.content == Content::Distances;
        let of = |row: &Row| if is_ragged { self.filled(row, kept) } else { kept };
        let (mut seen, mut count) = ([None; Kind::DoubtfulComma as usize + 1], 0);
        for row in &self.rows {
            let fault = |cause: String| ReadError::line(self.line(row), cause);
            let short = || format!("it has {} cells, too few for the table", row.cells.len());
            for &col in of(row) {
                let at = row.cells.clone().nth(col).ok_or_else(|| fault(short()))?;
                let cell = |cause| {
                    Err(fault(format!(
                        "{} {cause}",
                        quoted(self.texts(row).get(col).map_or("", |text| text))
                    )))
                };
                match self.kinds[at] {
                    Kind::Empty if reader.content == Content::Image => {}
                    Kind::Empty => return Err(fault("a cell is empty".into())),
                    Kind::Symbol | Kind::Word | Kind::Broken => return cell("is not a number"),
                    Kind::Inexact => return cell("does not fit a 64-bit float"),
                    _ => {}
                }
                seen[self.kinds[at] as usize].get_or_insert(row);
            }
            count += of(row).len();
        }
        if let Some(thousands) = self.thousands(|kind| seen[kind as usize], reader)? {
            let grouped =
                values.iter_mut().zip(&self.kinds).filter(|(_, kind)| **kind == thousands);
            grouped.for_each(|(value, _)| *value = (*value * 1e3).round());
        }
        if count == values.len() && kept.is_sorted_by(|a, b| a < b) {
            return Ok(values);
        }
        let mut numbers = Vec::new();
        reserve(&mut numbers, count)?;
        for row in &self.rows {
            numbers.extend(of(row).iter().map(|col| values[row.cells.start + col]));
        }
        Ok(numbers)
    }

    /// The doubtful kind whose mark parts thousands, given the `first` row with each kind.
    fn thousands<'r>(
        &self,
        first: impl Fn(Kind) -> Option<&'r Row<'r>>,
        reader: &Reader,
    ) -> Result<Option<Kind>, ReadError> {
        let (comma, point) = (first(Kind::DoubtfulComma), first(Kind::DoubtfulPoint));
        let has_whole = first(Kind::Whole).is_some();
        let may_group = match self.separator {
            b',' => comma,
            b';' if self.width() > 1 => point.filter(|_| has_whole || comma.is_some()),
            _ => comma.filter(|_| has_whole || point.is_some()),
        };
        match (first(Kind::Comma), first(Kind::Point), reader.decimal_comma, may_group) {
            (Some(row), Some(_), ..)
            | (Some(row), _, Some(false), _)
            | (_, Some(row), Some(true), _) => {
                Err(ReadError::line(self.line(row), "use one decimal mark in the whole table"))
            }
            (Some(_), ..) | (_, _, Some(true), _) => Ok(point.and(Some(Kind::DoubtfulPoint))),
            (_, Some(_), ..) | (_, _, Some(false), _) => Ok(comma.and(Some(Kind::DoubtfulComma))),
            (.., Some(row)) => Err(ReadError::MaybeDecimalComma { line: self.line(row) }),
            _ => Ok(None),
        }
    }
}
