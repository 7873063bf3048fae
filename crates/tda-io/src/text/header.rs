//! Takes the titles, the names and the units off the top of a table.

use super::cell::{Kind, parse};
use super::columns::{axis, is_tag, stem};
use super::grid::{Grid, Row};
use crate::{Content, ReadError, Reader};

/// What stands over the rows' names, or before the columns' coordinates, in a table of spectra.
const CORNERS: [&str; 9] =
    ["sample", "samples", "spectrum", "series", "run", "time", "wavelength", "frequency", "energy"];

/// Leaves only the rows of data, and gives the columns' names if they have any.
pub(crate) fn take(grid: &mut Grid, reader: &Reader) -> Result<Vec<String>, ReadError> {
    let no_rows = || ReadError::format("text", "it has no rows of numbers");
    let last = grid.rows.iter().rposition(|row| !grid.kinds(row).is_empty()).ok_or_else(no_rows)?;
    grid.rows.truncate(last + 1);
    let name = grid.rows[last].text.split([',', ';', '\t', ' ', '"', ':']).find(|w| !w.is_empty());
    if let Some("total" | "totals" | "sum" | "mean" | "average") =
        name.map(str::to_lowercase).as_deref()
    {
        return Err(ReadError::line(grid.line(&grid.rows[last]), "remove this row of totals"));
    }
    let first = first_row(grid, grid.kinds(&grid.rows[last])).ok_or_else(no_rows)?;
    let above = Vec::from_iter(grid.rows.drain(..first));
    if reader.content != Content::Image {
        let mut rows = std::mem::take(&mut grid.rows);
        rows.retain(|row| !grid.kinds(row).is_empty());
        grid.rows = rows;
    }
    let names = names(grid, &above, reader)?;
    if !names.is_empty() || !reader.header.map_or_else(|| is_numbered(grid, reader.content), Ok)? {
        return Ok(names);
    }
    let header = grid.rows.remove(0);
    grid.rows.first().map(|_| grid.texts(&header)).ok_or_else(no_rows)
}

/// The first line with numbers, and with words only where the `last` row has them. Lines just
/// above it that look like rows are taken too, so that a damaged one gives an error.
fn first_row(grid: &Grid, last: &[Kind]) -> Option<usize> {
    let is_text = |col| last.get(col) == Some(&Kind::Word) && last.iter().any(Kind::is_number);
    let count = |row: &Row, len: usize, wanted: fn(&Kind) -> bool| {
        let kinds = grid.kinds(row).iter().take(len).enumerate();
        kinds.filter(|&(col, kind)| wanted(kind) && !is_text(col)).count()
    };
    let words = |row: &Row, len| count(row, len, |&kind| kind == Kind::Word);
    let is_damaged = |row: &&Row| {
        let numbers = count(row, usize::MAX, |&kind| kind >= Kind::Broken);
        let is_prose = || row.text.split(' ').any(|part| parse(part).1 == Kind::Word);
        let is_title = || numbers <= words(row, usize::MAX) || (numbers == 1 && is_prose());
        numbers > 0 && (grid.kinds(row).len() == last.len() || !is_title())
    };
    let is_sound = |row| count(row, last.len(), Kind::is_number) > 0 && words(row, last.len()) == 0;
    let sound = grid.rows.iter().position(is_sound);
    let end = sound.unwrap_or(grid.rows.len());
    Some(end - grid.rows[..end].iter().rev().take_while(is_damaged).count())
        .filter(|&first| first < grid.rows.len())
}

/// Of the lines `above` with a cell for each column, the fullest with a name that has a meaning.
fn names(grid: &Grid, above: &[Row], reader: &Reader) -> Result<Vec<String>, ReadError> {
    let (width, first) = (grid.width(), &grid.rows[0]);
    let is_known = |names: &[String]| names.iter().any(|name| is_tag(name) || axis(name).is_some());
    let fitting = above.iter().rev().take(50).filter_map(|row| {
        let mut names = grid.texts(row);
        let corner = usize::from(grid.kinds(first).last() == Some(&Kind::Word));
        names.truncate(names.iter().rposition(|name| !name.is_empty())? + 1 + corner);
        // R writes no name over its quoted row names.
        let is_r = row.text.starts_with('"') && first.text.starts_with('"');
        if is_r && names.len() + 1 == width && (width > 2 || !first.text.trim().ends_with('"')) {
            names.insert(0, String::new());
        }
        let fits = (width..=width.max(first.cells.len())).contains(&names.len());
        (fits && (is_known(&names) || !row.cells.is_empty())).then_some(names)
    });
    let filled = |names: &[String]| names.iter().filter(|name| !name.is_empty()).count();
    let names = fitting.max_by_key(|names| (is_known(names), filled(names))).unwrap_or_default();
    let is_bare_list = |row: &&Row| {
        let (kinds, text) = (grid.kinds(row), row.text.trim().replace(", ", ","));
        kinds.iter().all(|&kind| kind == Kind::Word) && !text.contains([' ', ':', '='])
    };
    let misfit = above.last().filter(|_| names.is_empty()).filter(is_bare_list);
    match misfit.map(|row| (grid.line(row), grid.kinds(row).len())) {
        Some((line, 1)) if may_be_one_column(grid, reader) => {
            Err(ReadError::MaybeDecimalComma { line })
        }
        // The rows of a triangle are shorter than its header.
        Some((line, len @ 2..)) if reader.content != Content::Distances => {
            Err(ReadError::line(line, format!("it names {len} columns, and the rows have {width}")))
        }
        _ => Ok(names),
    }
}

/// Whether each row may be one number with a decimal comma, and not two whole ones.
pub(super) fn may_be_one_column(grid: &Grid, reader: &Reader) -> bool {
    let is_one = |row: &Row| !row.text.contains('.') && parse(row.text.trim()).1.is_number();
    (grid.separator, reader.decimal_comma) == (b',', None)
        && grid.rows.iter().all(is_one)
        && grid.width() == 2
}

/// Whether the first row only numbers the columns.
fn is_numbered(grid: &Grid, content: Content) -> Result<bool, ReadError> {
    let Some((first, rest @ [_, ..])) = grid.rows.split_first() else { return Ok(false) };
    let kinds = grid.kinds(first);
    let numbers = kinds.iter().zip(grid.values(first)).filter(|(kind, _)| kind.is_number());
    let [from_0, from_1] = [0, 1].map(|start| {
        let mut pairs = numbers.clone().zip(start..);
        pairs.all(|((&kind, &value), next)| kind == Kind::Whole && value == f64::from(next))
    });
    let below = || grid.column(0).skip(1);
    let has_corner = kinds[0] == Kind::Empty && below().all(|(_, kind)| kind != Kind::Empty);
    let is_indexed = || below().is_sorted_by(|a, b| a.0 + 1.0 == b.0 || b.1 == Kind::Word);
    let is_whole = !kinds.contains(&Kind::Point);
    let is_over_decimals =
        || rest.len() >= 10 && rest.iter().all(|row| !grid.kinds(row).contains(&Kind::Whole));
    match numbers.count() {
        _ if is_whole
            && kinds.contains(&Kind::Word)
            && grid.texts(first).iter().any(|name| is_tag(name)) =>
        {
            Ok(true)
        }
        0 => Ok(false),
        count if content == Content::Distances => {
            Ok(((has_corner && is_whole) || from_0 || from_1) && count > 1 && count == rest.len())
        }
        _ if (has_corner && (from_0 || from_1)) || (from_0 && is_over_decimals()) => Ok(true),
        count
            if from_0
                || (has_corner && rest.len() > 1 && is_indexed())
                || (from_1 && count > 1 && is_over_decimals())
                || may_be_coordinates(grid) =>
        {
            Err(ReadError::MaybeHeader { line: grid.line(first) })
        }
        _ => Ok(false),
    }
}

/// Whether the first of some named rows, such as `sample,400,500`, may hold the columns' coordinates:
/// its numbers are in order, and it is unlike every other row.
fn may_be_coordinates(grid: &Grid) -> bool {
    let Some((first, rest)) = grid.rows.split_first() else { return false };
    let numbers = |row: &Row| {
        let cells = grid.kinds(row).iter().zip(grid.values(row));
        cells.filter(|(kind, _)| kind.is_number()).map(|(_, &value)| value).collect::<Vec<_>>()
    };
    let top = numbers(first);
    let is_ordered = top.is_sorted_by(|a, b| a < b) || top.is_sorted_by(|a, b| a > b);
    if grid.kinds(first).first() != Some(&Kind::Word) || top.len() < 2 || !is_ordered {
        return false;
    }
    let least = top.iter().fold(f64::INFINITY, |least, value| least.min(value.abs()));
    let is_whole =
        |row: &Row| grid.kinds(row).iter().all(|&kind| kind == Kind::Whole || !kind.is_number());
    let is_even = |row: &Row| {
        let steps = Vec::from_iter(numbers(row).windows(2).map(|pair| pair[1] - pair[0]));
        steps.len() > 2 && steps.iter().all(|step| (step / steps[0] - 1.0).abs() < 0.01)
    };
    let is_large = |row: &Row| numbers(row).iter().any(|value| value.abs() > 0.1 * least);
    let is_corner = |row: &Row| {
        let name = grid.texts(row).first().map(|name| name.to_lowercase()).unwrap_or_default();
        CORNERS.contains(&stem(&name)) || is_tag(&name)
    };
    let traits: [&dyn Fn(&Row) -> bool; 4] = [&is_whole, &is_even, &is_large, &is_corner];
    traits.iter().any(|has| has(first) && !rest.iter().any(has))
}
