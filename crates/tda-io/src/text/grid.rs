//! A table's rows of numbers, told apart from the titles and names above them.

use ndarray::Array2;

use super::cell::{Cell, Spelling, quoted};
use super::invalid;
use super::lines::{Line, MAX_COLUMNS, Separator, lines};
use super::preamble::{first_row, header};
use crate::layout::count_values;
use crate::{Content, MAX_VALUES, ReadError};

/// What one column's cells are.
#[derive(Clone, Default)]
pub(super) struct Column {
    pub(super) numbers: usize,
    pub(super) words: usize,
    /// The line and text of the first cell that is not a number.
    pub(super) flaw: Option<Box<(usize, String)>>,
}

/// Rows of any lengths, less their empty cells on the right. A cell that is no number is NaN.
pub(super) struct Grid<'a> {
    text: &'a str,
    pub(super) separator: Separator,
    values: Vec<f64>,
    /// Each row's line, and its place in `values`.
    rows: Vec<(usize, std::ops::Range<usize>)>,
    pub(super) columns: Vec<Column>,
    /// The header's cells, if there is one.
    pub(super) names: Vec<&'a str>,
    /// How many numbers have each [`Spelling`], and the line of the first.
    spellings: [(usize, usize); 4],
}

impl<'a> Grid<'a> {
    pub(super) fn parse(text: &'a str, content: Content) -> Result<Self, ReadError> {
        let data = || lines(text).filter(|line| !line.is_comment);
        let no_numbers = || invalid("it has no rows of numbers");
        let backwards = text.rsplit(['\n', '\r']).flat_map(lines);
        let last = backwards.filter(|line| !line.is_comment).map(Line::without_remark).next();
        let last = last.ok_or_else(no_numbers)?;
        let separator = Separator::of_table(data(), last);
        let sample = Vec::from_iter(separator.cells(last).take(MAX_COLUMNS).map(Cell::parse));
        let first = first_row(data(), separator, &sample).ok_or_else(no_numbers)?;

        let (values, rows, columns, names, spellings) = Default::default();
        let mut grid = Self { text, separator, values, rows, columns, names, spellings };
        for line in data().skip_while(|line| line.number < first) {
            grid.push_row(line.number, separator.cells(line.without_remark()))?;
        }
        if grid.columns.iter().all(|column| column.numbers == 0) {
            let flaw = grid.columns.iter().find_map(|column| column.flaw.as_deref());
            return Err(flaw.map_or_else(no_numbers, not_a_number));
        }
        check_not_totals(last, grid.line(grid.len() - 1))?;
        grid.check_decimal_marks()?;
        if separator == Separator::Mark(b',')
            && grid.columns.len() == 2
            && grid.spelt(Spelling::Point).0 == 0
        {
            let is_named = |line: Line| line.number < first && line.text.contains(',');
            if !data().any(is_named) {
                check_not_one_column(data(), first)?;
            }
        }
        // The rows of a triangle are shorter than its header, and their names tell nothing.
        let above = lines(text).take_while(|line| line.number < first);
        let names = header(above, separator, grid.columns.len(), last);
        grid.names = if content == Content::Distances { names.unwrap_or_default() } else { names? };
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

    fn check_decimal_marks(&self) -> Result<(), ReadError> {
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
        if doubtful > 0
            && commas == 0
            && has_whole_numbers
            && self.separator != Separator::Mark(b';')
        {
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

    pub(super) fn column(&self, place: usize) -> impl Iterator<Item = f64> {
        (0..self.len()).map(move |row| self.row(row).get(place).copied().unwrap_or(f64::NAN))
    }

    pub(super) fn is_whole(&self, place: usize) -> bool {
        self.column(place).all(|value| value.fract() == 0.0)
    }

    /// The rows' filled cells, as they are written.
    pub(super) fn cells(&self) -> impl Iterator<Item = &'a str> {
        let rows = lines(self.text).filter(|line| !line.is_comment && line.number >= self.line(0));
        let cells = rows.flat_map(|line| self.separator.cells(line.without_remark()));
        cells.filter(|cell| !cell.is_empty())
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
    pub(super) fn into_array(self, kept: &[usize]) -> Result<Array2<f64>, ReadError> {
        self.check_numbers(kept)?;
        let width = kept.iter().max().map_or(0, |last| last + 1);
        if let Some(short) = (0..self.len()).find(|&row| self.row(row).len() < width) {
            let full = (0..self.len()).find(|&row| self.row(row).len() >= width);
            let other = full.map_or("the header".into(), |row| format!("line {}", self.line(row)));
            let cause = format!("it has {} values, and {other} has {width}", self.row(short).len());
            return Err(ReadError::line(self.line(short), cause));
        }
        let shape = (self.len(), kept.len());
        let is_all = kept.iter().copied().eq(0..self.columns.len());
        let mut values = Vec::with_capacity(count_values(&[shape.0, shape.1])?);
        if is_all && self.values.len() == shape.0 * shape.1 {
            values = self.values;
        } else {
            for row in (0..shape.0).map(|row| self.row(row)) {
                values.extend(kept.iter().map(|&column| row[column]));
            }
        }
        Array2::from_shape_vec(shape, values).map_err(invalid)
    }
}

/// In a table whose rows have names, a spreadsheet's last row would pass for one more point.
fn check_not_totals(last: &str, line: usize) -> Result<(), ReadError> {
    let name = last.split([',', ';', '\t', ' ', '"', ':']).find(|word| !word.is_empty());
    let is_name = |word: &&str| name.is_some_and(|name| name.eq_ignore_ascii_case(word));
    match ["total", "totals", "sum", "mean", "average"].into_iter().find(is_name) {
        Some(word) => Err(ReadError::line(line, format!("remove this row, the table's {word}"))),
        None => Ok(()),
    }
}

/// Pairs of whole numbers may be one column with decimal commas. A zero after the comma, or a
/// single name above them, suggests so.
fn check_not_one_column<'a>(
    mut lines: impl Iterator<Item = Line<'a>>,
    first: usize,
) -> Result<(), ReadError> {
    let is_suspect = |line: &Line| match line.text.split_once(',') {
        Some((_, after)) => {
            line.number >= first && matches!(after.as_bytes(), [b'0', b'0'..=b'9', ..])
        }
        None => line.number + 1 == first && !line.text.trim().contains(' '),
    };
    let cause =
        "this may be one column with decimal commas, or two; write 1.5 for one, or name both";
    lines.find(is_suspect).map_or(Ok(()), |line| Err(ReadError::line(line.number, cause)))
}

fn not_a_number((line, text): &(usize, String)) -> ReadError {
    match text.is_empty() {
        true => ReadError::line(*line, "a cell is empty"),
        false => ReadError::line(*line, format!("{} is not a number", quoted(text))),
    }
}
