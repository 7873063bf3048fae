//! Tells a first row or column that only counts, as pandas writes them, from one of data.
//!
//! A count is taken off where the rest of the table rules out chance, read as data where chance
//! explains it, and refused in between.

use super::cell::is_bare;
use super::grid::Grid;
use super::lines::Separator;
use crate::{Content, ReadError};

/// A table with no more rows than this may well have been typed, and may count by chance.
pub(super) const FEW_ROWS: usize = 8;
/// A row of whole numbers is suspect if the odds against its counting by chance are above this.
const LONG_ODDS: f64 = 200.0;

/// Whether the values are 0, 1, 2, … or 1, 2, 3, …
pub(super) fn counts(mut values: impl Iterator<Item = f64>) -> bool {
    let start = values.next().filter(|&start| start == 0.0 || start == 1.0);
    start.is_some_and(|start| values.zip(1..).all(|(value, step)| value == start + f64::from(step)))
}

/// Whether a column's values are evenly spaced.
fn is_straight(grid: &Grid, place: usize) -> bool {
    let values = Vec::from_iter(grid.column(place));
    values.windows(3).all(|run| (run[0] + run[2] - 2.0 * run[1]).abs() <= 1e-9 * run[2].abs())
}

/// Whether the first of several rows only numbers the columns.
pub(super) fn is_header(grid: &Grid, content: Content) -> Result<bool, ReadError> {
    let first = grid.row(0);
    let width = first.len();
    if !grid.names.is_empty() || !counts(first.iter().copied()) {
        return Ok(false);
    }
    if content == Content::Distances {
        return Ok(width > 1 && grid.len() == width + 1);
    }
    if !grid.cells().take(width).all(is_bare) {
        return Ok(false);
    }
    let is_like_pandas = first[0] == 0.0 && (width == 1 || grid.separator != Separator::Spaces);
    let is_ramp = width > 2 && (1..grid.len()).all(|row| grid.row(row).is_sorted_by(|a, b| a < b));
    let verdict = match grid.cells().skip(width).any(is_bare) {
        true if is_ramp => Some(false),
        true => above_whole_numbers(grid, content, is_like_pandas),
        false => above_decimals(grid, is_like_pandas, is_ramp),
    };
    verdict.ok_or(ReadError::MaybeHeader { line: grid.line(0) })
}

/// Whether a row that counts is a header, if its values' range can tell.
fn above_whole_numbers(grid: &Grid, content: Content, is_like_pandas: bool) -> Option<bool> {
    let width = grid.row(0).len();
    if width == 1 || (grid.len() > 2 && (0..width).all(|place| is_straight(grid, place))) {
        return Some(false);
    }
    let below = (1..grid.len()).flat_map(|row| grid.row(row)).copied();
    let (low, high) = (below.clone().fold(0.0, f64::min), below.fold(0.0, f64::max));
    let last = grid.row(0)[width - 1];
    let is_unlikely = (high.max(last) - low + 1.0).powf(width as f64) > LONG_ODDS;
    let leaves_square = content == Content::Image && grid.len() == width + 1;
    let stands_out = last > high && grid.len() > FEW_ROWS;
    if is_like_pandas && width > 2 && (stands_out || (is_unlikely && leaves_square)) {
        return Some(true);
    }
    (width < 8 && !(is_like_pandas && is_unlikely)).then_some(false)
}

/// Whether a row that counts is a header, if the spelling of the decimals below it can tell.
fn above_decimals(grid: &Grid, is_like_pandas: bool, is_ramp: bool) -> Option<bool> {
    let width = grid.row(0).len();
    let decimals = || grid.cells().skip(width).filter(|cell| !cell.contains(['e', 'E']));
    // A writer that puts 2.0 or 2.50 would have put 0.0 for a value. Python is such a writer, and
    // is known by its digits: more than the 15 of R and Excel, but no more than the value needs.
    let is_padded = decimals().any(|cell| cell.ends_with('0'));
    let is_shortest = (decimals().take(100))
        .all(|cell| cell.parse().is_ok_and(|value: f64| value.to_string() == cell));
    let digits = |cell: &str| cell.trim_start_matches(['-', '0', '.']).replace('.', "").len();
    let is_python = is_shortest && decimals().any(|cell| digits(cell) > 15);
    if is_like_pandas && (is_padded || (is_python && width > 1) || (width > 2 && !is_ramp)) {
        return Some(true);
    }
    // Many signals start at zero.
    let may_be_header = is_like_pandas && (is_python || (is_shortest && grid.len() > FEW_ROWS));
    (width == 1 && !may_be_header).then_some(false)
}

/// Whether the first column only numbers the rows. The `kept` columns are those with numbers.
pub(super) fn is_index(grid: &Grid, kept: &[usize], content: Content) -> Result<bool, ReadError> {
    if !counts(grid.column(0)) {
        return Ok(false);
    }
    if content == Content::Distances {
        return Ok(kept.len() == grid.len() + 1);
    }
    let is_counter = grid.cells().next().is_some_and(is_bare);
    let is_plane = content == Content::Points && kept.len() == 2;
    let is_chance = match grid.len() {
        ..3 => true,
        3 if kept.iter().all(|&place| grid.is_whole(place)) => true,
        3..=FEW_ROWS => is_plane || !is_counter,
        _ => is_plane && !is_counter,
    };
    // Points along a line count in every column.
    match is_chance || kept.iter().all(|&place| is_straight(grid, place)) {
        true => Ok(false),
        false => Err(ReadError::MaybeIndex),
    }
}
