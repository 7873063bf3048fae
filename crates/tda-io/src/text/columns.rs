//! Tells a table's data from its index, its names and its notes.

use std::collections::HashSet;

use super::grid::Grid;
use super::numbering::{self, FEW_ROWS, counts};
use crate::error::some_names;
use crate::{Content, ReadError, Reader};

/// The names of columns that tell the rows apart, or class them, and hold no data.
const TAGS: [&str; 9] = ["index", "idx", "id", "#", "no.", "name", "label", "class", "unnamed: 0"];
const AXES: [&str; 4] = ["x", "y", "z", "w"];

fn is_tag(name: &str) -> bool {
    let name = name.to_lowercase();
    TAGS.contains(&&*name) || name.ends_with("_id") || name.ends_with(" id")
}

/// The axis of a name such as `x`, `Y (mm)` or `z_um`.
fn axis(name: &str) -> Option<usize> {
    let first = name.split([' ', '_', '(', '[', '/']).next()?;
    AXES.iter().position(|axis| axis.eq_ignore_ascii_case(first))
}

fn is_axis(name: &str) -> bool {
    axis(name).is_some()
}

/// Whether the name marks its line as the header.
pub(super) fn is_known(name: &str) -> bool {
    is_tag(name) || is_axis(name)
}

/// The columns that hold data. A header of numbers is taken off the grid.
pub(super) fn choose(grid: &mut Grid, reader: &Reader) -> Result<Vec<usize>, ReadError> {
    let has_corner = has_corner(grid, reader.content);
    let has_header = match reader.header {
        Some(stated) => stated && grid.names.is_empty(),
        None => grid.len() > 1 && (has_corner || numbering::is_header(grid, reader.content)?),
    };
    if has_header {
        if grid.len() == 1 {
            return Err(super::invalid("it has a header and no rows"));
        }
        grid.drop_first_row();
    }
    if !reader.columns.is_empty() {
        return reader.columns.iter().map(|asked| find(grid, asked)).collect();
    }

    let name = |column: usize| grid.names.get(column).copied();
    // In a matrix, the names are those of the points.
    let can_be_tag = |place| match reader.content {
        Content::Distances => place == 0 && grid.columns.len() != grid.len(),
        Content::Image | Content::Points => grid.columns.len() > 1,
    };
    let holds_data = |&place: &usize| {
        let column = &grid.columns[place];
        let is_void = column.flaw.as_ref().is_none_or(|flaw| flaw.1.is_empty());
        let is_text = column.words > 0 || (is_void && name(place).is_none_or(str::is_empty));
        let is_tagged = can_be_tag(place) && name(place).is_some_and(is_tag);
        let is_stated_data = place == 0 && reader.index_column == Some(false);
        (column.numbers > 0 || !is_text || name(place).is_some_and(is_axis))
            && (!is_tagged || is_stated_data)
    };
    let mut kept = Vec::from_iter((0..grid.columns.len()).filter(holds_data));
    let is_unnamed = (has_header && has_corner) || name(0) == Some("");
    if kept.len() > 1 && kept[0] == 0 {
        let is_index = match reader.index_column {
            Some(stated) => stated,
            None => (is_unnamed && grid.is_whole(0)) || is_index(grid, &kept, reader.content)?,
        };
        kept.drain(..usize::from(is_index));
    }
    match reader.content {
        Content::Points => check_coordinates(grid, &kept)?,
        Content::Image => check_pixels(grid, &kept)?,
        Content::Distances => {}
    }
    Ok(kept)
}

/// Whether the first row numbers the columns after an index, over which it has a tag or, as pandas
/// writes it, nothing.
fn has_corner(grid: &Grid, content: Content) -> bool {
    let is_corner =
        |(line, text): &(usize, String)| *line == grid.line(0) && (text.is_empty() || is_tag(text));
    grid.columns[0].flaw.as_deref().is_some_and(is_corner)
        && grid.names.is_empty()
        && (counts(grid.row(0)[1..].iter().copied())
            || (content == Content::Distances && grid.row(0).len() == grid.len()))
}

fn find(grid: &Grid, asked: &str) -> Result<usize, ReadError> {
    let by_name = grid.names.iter().position(|name| name.eq_ignore_ascii_case(asked.trim()));
    let by_number = asked.parse().ok().filter(|&number| number < grid.columns.len());
    by_name.or(by_number).ok_or_else(|| {
        let name =
            |column: usize| grid.names.get(column).map_or(column.to_string(), |&name| name.into());
        let found = some_names((0..grid.columns.len()).map(name));
        ReadError::NoColumn { name: asked.to_owned(), found }
    })
}

/// Whether the first column only numbers the rows.
fn is_index(grid: &Grid, kept: &[usize], content: Content) -> Result<bool, ReadError> {
    let is_named_axis = |&place: &usize| grid.names.get(place).is_some_and(|name| is_axis(name));
    if content != Content::Distances {
        if is_named_axis(&0) {
            return Ok(false);
        }
        if kept.len() > 2 && kept[1..].iter().all(is_named_axis) && counts(grid.column(0)) {
            return Ok(true);
        }
    }
    numbering::is_index(grid, kept, content)
}

/// Beside `x` and `y`, a `mass` or an `x_err` may or may not be a coordinate.
fn check_coordinates(grid: &Grid, kept: &[usize]) -> Result<(), ReadError> {
    let mut seen = HashSet::new();
    let names = kept.iter().filter_map(|&place| grid.names.get(place).copied());
    let others = Vec::from_iter(names.filter(|name| !axis(name).is_some_and(|x| seen.insert(x))));
    match seen.len() >= 2 && !others.is_empty() {
        true => Err(ReadError::MaybeCoordinates { others: some_names(others) }),
        false => Ok(()),
    }
}

/// A tall, narrow table may list times and readings, or `x`, `y` and a value for each pixel.
fn check_pixels(grid: &Grid, kept: &[usize]) -> Result<(), ReadError> {
    if grid.len() <= FEW_ROWS || !(2..=4).contains(&kept.len()) {
        return Ok(());
    }
    let is_ordered = |&place: &usize| {
        grid.column(place).is_sorted_by(|a, b| a < b)
            || grid.column(place).is_sorted_by(|a, b| a > b)
    };
    let is_series = is_ordered(&kept[0]) && !kept.iter().all(is_ordered);
    let is_named_axis = |&place: &usize| grid.names.get(place).is_some_and(|name| is_axis(name));
    match is_series || kept[..2].iter().all(is_named_axis) {
        true => Err(ReadError::MaybePixels),
        false => Ok(()),
    }
}
