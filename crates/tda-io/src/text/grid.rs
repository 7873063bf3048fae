//! A table's rows of numbers, told apart from the titles and names above them.

use ndarray::Array2;

use super::cell::{Cell, Spelling, quoted};
use super::invalid;
use super::lines::{Line, Separator, lines};
use crate::layout::count_values;
use crate::{MAX_VALUES, ReadError};

const MAX_COLUMNS: usize = 1 << 24;

/// What one column's cells are.
#[derive(Clone, Default)]
pub(super) struct Column {
    pub(super) numbers: usize,
    pub(super) words: usize,
    /// The line and text of the first cell that is not a number.
    pub(super) flaw: Option<Box<(usize, String)>>,
}

/// Rows of any lengths, less their empty cells on the right. A cell that is no number is NaN.
#[derive(Default)]
pub(super) struct Grid<'a> {
    values: Vec<f64>,
    /// Each row's line, and its place in `values`.
    rows: Vec<(usize, std::ops::Range<usize>)>,
    pub(super) columns: Vec<Column>,
    /// The header's cells, if there is one.
    pub(super) names: Vec<&'a str>,
    /// Whether the first row has only bare integers, while decimal marks are the rule below it.
    pub(super) is_first_row_bare: bool,
    /// How many numbers have each [`Spelling`], and the line of the first.
    spellings: [(usize, usize); 4],
}

fn without_remark(line: Line<'_>) -> &str {
    let starts_remark = |&(at, _): &(usize, _)| {
        let (before, rest) = line.text.split_at(at);
        !before.contains('"') && before.ends_with([' ', '\t']) && Cell::parse(rest) == Cell::Word
    };
    match line.text.contains('#') {
        true => line
            .text
            .match_indices('#')
            .take(4)
            .find(starts_remark)
            .map_or(line.text, |(at, _)| &line.text[..at]),
        false => line.text,
    }
}

impl<'a> Grid<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, ReadError> {
        let data = || lines(text).filter(|line| !line.is_comment);
        let no_numbers = || invalid("it has no rows of numbers");
        let last = without_remark(data().last().ok_or_else(no_numbers)?);
        let separator = Separator::of(last);
        let sample = Vec::from_iter(separator.cells(last).take(MAX_COLUMNS).map(Cell::parse));
        let first = first_row(data(), separator, &sample).ok_or_else(no_numbers)?;

        let mut grid = Self::default();
        for line in data().skip_while(|line| line.number < first) {
            grid.push_row(line.number, separator.cells(without_remark(line)))?;
            if grid.rows.len() == 1 {
                grid.is_first_row_bare = grid.spelt(Spelling::Plain).0 == grid.values.len();
            }
        }
        if grid.columns.iter().all(|column| column.numbers == 0) {
            let flaw = grid.columns.iter().find_map(|column| column.flaw.as_deref());
            return Err(flaw.map_or_else(no_numbers, not_a_number));
        }
        grid.is_first_row_bare &= grid.spelt(Spelling::Plain).0 == grid.row(0).len();
        grid.check_decimal_marks(separator)?;
        let above = lines(text).take_while(|line| line.number < first);
        grid.names = header(above, separator, grid.columns.len())?;
        Ok(grid)
    }

    fn push_row(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'a str>,
    ) -> Result<(), ReadError> {
        let start = self.values.len();
        for (place, text) in cells.enumerate().filter(|(_, text)| !text.is_empty()) {
            if place >= MAX_COLUMNS || start + place >= MAX_VALUES {
                return Err(ReadError::TooLarge { shape: vec![self.rows.len() + 1, place + 1] });
            }
            if self.columns.len() <= place {
                self.columns.resize(place + 1, Column::default());
            }
            for skipped in &mut self.columns[self.values.len() - start..place] {
                skipped.flaw.get_or_insert_with(|| (line, String::new()).into());
                self.values.push(f64::NAN);
            }
            let column = &mut self.columns[place];
            self.values.push(match Cell::parse(text) {
                Cell::Number(number, spelling) => {
                    let (count, first) = &mut self.spellings[spelling as usize];
                    *first = if *count == 0 { line } else { *first };
                    *count += 1;
                    column.numbers += 1;
                    number
                }
                other => {
                    column.words += usize::from(other == Cell::Word);
                    column.flaw.get_or_insert_with(|| (line, text.to_owned()).into());
                    f64::NAN
                }
            });
        }
        self.rows.push((line, start..self.values.len()));
        Ok(())
    }

    fn spelt(&self, spelling: Spelling) -> (usize, usize) {
        self.spellings[spelling as usize]
    }

    fn check_decimal_marks(&self, separator: Separator) -> Result<(), ReadError> {
        let (commas, comma_line) = self.spelt(Spelling::Comma);
        let (doubtful, doubtful_line) = self.spelt(Spelling::DoubtfulComma);
        let (points, point_line) = self.spelt(Spelling::Point);
        let line = if commas > 0 { comma_line } else { doubtful_line };
        if points > 0 && commas + doubtful > 0 {
            let cause = format!(
                "a number has a comma, and one on line {point_line} has a point; \
                 use one decimal mark, and no mark between thousands"
            );
            return Err(ReadError::line(line, cause));
        }
        let has_whole_numbers = self.spelt(Spelling::Plain).0 > 0;
        if doubtful > 0 && commas == 0 && has_whole_numbers && separator != Separator::Mark(b';') {
            let cause = "a number such as 1,234 may have a decimal comma or a thousands comma; \
                         write 1.234 or 1234";
            return Err(ReadError::line(line, cause));
        }
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.values[self.rows[row].1.clone()]
    }

    pub(super) fn line(&self, row: usize) -> usize {
        self.rows[row].0
    }

    /// Takes the first row for a header.
    pub(super) fn drop_first_row(&mut self) {
        let (line, _) = self.rows.remove(0);
        for column in &mut self.columns {
            column.flaw.take_if(|flaw| flaw.0 == line && column.numbers == self.rows.len());
        }
    }

    /// Fails at the first cell of these columns that holds something other than a number.
    pub(super) fn check_numbers(&self, kept: &[usize]) -> Result<(), ReadError> {
        let flaws = kept.iter().filter_map(|&column| self.columns.get(column)?.flaw.as_deref());
        flaws.min().map_or(Ok(()), |flaw| Err(not_a_number(flaw)))
    }

    /// These columns, which every row must have.
    pub(super) fn to_array(&self, kept: &[usize]) -> Result<Array2<f64>, ReadError> {
        self.check_numbers(kept)?;
        let width = kept.iter().max().map_or(0, |last| last + 1);
        if let Some(short) = (0..self.len()).find(|&row| self.row(row).len() < width) {
            let full = (0..self.len()).find(|&row| self.row(row).len() >= width);
            let other = full.map_or("the header".into(), |row| format!("line {}", self.line(row)));
            let cause = format!("it has {} values, and {other} has {width}", self.row(short).len());
            return Err(ReadError::line(self.line(short), cause));
        }
        let mut values = Vec::with_capacity(count_values(&[self.len(), kept.len()])?);
        for row in (0..self.len()).map(|row| self.row(row)) {
            values.extend(kept.iter().map(|&column| row[column]));
        }
        Array2::from_shape_vec((self.len(), kept.len()), values).map_err(invalid)
    }
}

fn not_a_number((line, text): &(usize, String)) -> ReadError {
    match text.is_empty() {
        true => ReadError::line(*line, "a cell is empty"),
        false => ReadError::line(*line, format!("{} is not a number", quoted(text))),
    }
}

/// The line on which the numbers start. `sample` is the table's last row.
///
/// A line with both words and numbers may be a title or a damaged row. It is taken as a row, and
/// so gives an error, unless a header follows it or it is plainly unlike the rows.
fn first_row<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    separator: Separator,
    sample: &[Cell],
) -> Option<usize> {
    let width = sample.iter().rposition(|&cell| cell != Cell::Empty).map_or(0, |last| last + 1);
    let has_numbers = sample.iter().any(|cell| matches!(cell, Cell::Number(..)));
    let mut doubtful = None;
    for line in lines {
        let (mut words, mut numbers, mut filled) = (0, 0, 0);
        for (place, text) in separator.cells(without_remark(line)).enumerate() {
            let is_text_column = has_numbers && sample.get(place) == Some(&Cell::Word);
            match Cell::parse(text) {
                Cell::Empty => continue,
                _ if is_text_column => {}
                Cell::Word => words += 1,
                Cell::Broken if !text.contains(char::is_numeric) && words > 0 => {}
                Cell::Broken if text.split(' ').any(|part| Cell::parse(part) == Cell::Word) => {
                    words += usize::from(width > 1 && filled == 0);
                    numbers += usize::from(width == 1 || filled > 0);
                }
                Cell::Number(..) | Cell::Broken => numbers += 1,
            }
            filled += 1;
        }
        match (words, numbers) {
            (_, 0) => doubtful = None,
            (0, _) => return doubtful.or(Some(line.number)),
            _ if filled == width || numbers > words => doubtful = doubtful.or(Some(line.number)),
            _ => {}
        }
    }
    doubtful
}

/// The line of names among those above the numbers, which also hold titles, groups and units.
fn header<'a>(
    above: impl Iterator<Item = Line<'a>>,
    separator: Separator,
    width: usize,
) -> Result<Vec<&'a str>, ReadError> {
    let (mut best, mut best_rank, mut misfit) = (Vec::new(), 0, None);
    for line in above {
        let mut names = Vec::from_iter(separator.cells(line.text).take(MAX_COLUMNS));
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        // R writes no name over its column of row names.
        if names.len() + 1 == width && width > 2 && line.text.starts_with('"') {
            names.insert(0, "");
        }
        let is_plain =
            |name: &&str| Cell::parse(name) == Cell::Word && !name.contains([' ', ':', '=']);
        let is_list = !line.is_comment && separator != Separator::Spaces && names.len() > 1;
        if names.len() == width {
            let is_distinct = names.windows(2).all(|pair| pair[0] != pair[1]);
            let is_known = names.iter().any(|name| super::columns::is_known(name));
            let is_full = names.iter().all(|name| !name.is_empty());
            let rank = 1 + 4 * u8::from(is_known) + 2 * u8::from(is_distinct) + u8::from(is_full);
            if rank > best_rank && (is_known || !line.is_comment) {
                (best, best_rank) = (names, rank);
            }
        } else if is_list && names.iter().all(is_plain) {
            misfit = Some((line.number, names.len()));
        }
    }
    match misfit.filter(|_| best.is_empty()) {
        Some((line, count)) => Err(ReadError::line(
            line,
            format!("it names {count} columns, and the rows have {width}"),
        )),
        None => Ok(best),
    }
}
