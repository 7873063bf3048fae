//! The lines above a table's numbers: titles, column names and units.

use super::cell::Cell;
use super::columns::is_known;
use super::lines::{Line, MAX_COLUMNS, Separator};
use crate::ReadError;

/// The line on which the numbers start. `sample` is the table's last row.
///
/// A line with both words and numbers may be a title or a damaged row. It is taken as a row, and
/// so gives an error, unless a header follows it or it is plainly unlike the rows.
pub(super) fn first_row<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    separator: Separator,
    sample: &[Cell],
) -> Option<usize> {
    let width = sample.iter().rposition(|&cell| cell != Cell::Empty).map_or(0, |last| last + 1);
    let has_numbers = sample.iter().any(|cell| matches!(cell, Cell::Number(..)));
    let mut doubtful = None;
    for line in lines {
        let (mut words, mut numbers, mut filled) = (0, 0, 0);
        for (place, text) in separator.cells(line.without_remark()).enumerate() {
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
pub(super) fn header<'a>(
    above: impl Iterator<Item = Line<'a>>,
    separator: Separator,
    width: usize,
    last_row: &str,
) -> Result<Vec<&'a str>, ReadError> {
    let may_have_row_names = width > 2 || (last_row.starts_with('"') && !last_row.ends_with('"'));
    let (mut best, mut best_rank, mut misfit) = (Vec::new(), 0, None);
    for line in above {
        let mut names = Vec::from_iter(separator.cells(line.text).take(MAX_COLUMNS));
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        // R writes no name over its column of row names.
        if names.len() + 1 == width && may_have_row_names && line.text.starts_with('"') {
            names.insert(0, "");
        }
        let is_plain =
            |name: &&str| Cell::parse(name) == Cell::Word && !name.contains([' ', ':', '=']);
        let is_list = !line.is_comment && separator != Separator::Spaces && names.len() > 1;
        if names.len() == width {
            let is_distinct = names.windows(2).all(|pair| pair[0] != pair[1]);
            let is_known = names.iter().any(|name| is_known(name));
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
