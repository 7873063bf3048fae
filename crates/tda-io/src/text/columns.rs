//! Tells a table's data from its index, its names and its notes.

use super::grid::Grid;
use crate::{Content, ReadError, Reader};

/// The names of columns that tell the rows apart, or class them, and hold no data.
const TAGS: [&str; 9] = ["index", "idx", "id", "#", "no.", "name", "label", "class", "unnamed: 0"];
const AXES: [&str; 4] = ["x", "y", "z", "w"];

fn is_tag(name: &str) -> bool {
    let name = name.to_lowercase();
    TAGS.contains(&&*name) || name.ends_with("_id") || name.ends_with(" id")
}

/// Whether the name is `x`, `Y (mm)`, `z_um` or the like.
fn is_axis(name: &str) -> bool {
    let first = name.split([' ', '_', '(', '[', '/']).next().unwrap_or_default();
    AXES.iter().any(|axis| axis.eq_ignore_ascii_case(first))
}

/// Whether the name marks its line as the header.
pub(super) fn is_known(name: &str) -> bool {
    is_tag(name) || is_axis(name)
}

/// Whether the values are 0, 1, 2, … or 1, 2, 3, …
fn counts(mut values: impl Iterator<Item = f64>) -> bool {
    let start = values.next().filter(|&start| start == 0.0 || start == 1.0);
    start.is_some_and(|start| values.zip(1..).all(|(value, step)| value == start + f64::from(step)))
}

/// The columns that hold data. A header of numbers is taken off the grid.
pub(super) fn choose(grid: &mut Grid, reader: &Reader) -> Result<Vec<usize>, ReadError> {
    let has_corner = has_corner(grid, reader.content);
    let has_header = match reader.header {
        Some(stated) => stated && grid.names.is_empty(),
        None => grid.len() > 1 && (has_corner || is_numbered(grid, reader.content)?),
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
            None => is_index(grid, &kept, is_unnamed, reader.content)?,
        };
        kept.drain(..usize::from(is_index));
    }
    if reader.content == Content::Points {
        let (axes, others): (Vec<_>, Vec<_>) =
            kept.iter().filter_map(|&column| name(column)).partition(|name| is_axis(name));
        if axes.len() >= 2 && !others.is_empty() {
            let others = others.into_iter().take(20).map(str::to_owned).collect();
            return Err(ReadError::MaybeCoordinates { others });
        }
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
        let found = (0..grid.columns.len().min(20)).map(name).collect();
        ReadError::NoColumn { name: asked.to_owned(), found }
    })
}

/// Whether the first row only numbers the columns.
fn is_numbered(grid: &Grid, content: Content) -> Result<bool, ReadError> {
    let (first, second) = (grid.row(0), grid.row(1));
    if !grid.names.is_empty() || first.len() < 2 || !counts(first.iter().copied()) {
        return Ok(false);
    }
    if content == Content::Distances {
        return Ok(grid.len() == first.len() + 1);
    }
    // A long run is no accident, unless the image is a ramp.
    let is_ramp = second.windows(2).all(|pair| pair[1] > pair[0]);
    if grid.is_first_row_bare || (first.len() >= 8 && !is_ramp) {
        return Err(ReadError::MaybeHeader { line: grid.line(0) });
    }
    Ok(false)
}

/// Whether the first column only numbers the rows.
fn is_index(
    grid: &Grid,
    kept: &[usize],
    is_unnamed: bool,
    content: Content,
) -> Result<bool, ReadError> {
    let column = |place: usize| {
        (0..grid.len()).map(move |row| grid.row(row).get(place).copied().unwrap_or(f64::NAN))
    };
    let is_whole = |place: usize| column(place).all(|value| value.fract() == 0.0);
    if is_unnamed && is_whole(0) {
        return Ok(true);
    }
    if !counts(column(0)) {
        return Ok(false);
    }
    if content == Content::Distances {
        return Ok(kept.len() == grid.len() + 1);
    }
    // Short runs come about by chance, and points along a line count in every column.
    let is_straight = |&place: &usize| {
        let values = Vec::from_iter(column(place));
        values.windows(3).all(|run| (run[0] + run[2] - 2.0 * run[1]).abs() <= 1e-9 * run[2].abs())
    };
    let shortest = if kept.iter().all(|&place| is_whole(place)) { 4 } else { 3 };
    let is_named_axis = |&place: &usize| grid.names.get(place).is_some_and(|name| is_axis(name));
    if kept.len() > 2 && !is_named_axis(&0) && kept[1..].iter().all(is_named_axis) {
        return Ok(true);
    }
    match is_named_axis(&0) || grid.len() < shortest || kept.iter().all(is_straight) {
        true => Ok(false),
        false => Err(ReadError::MaybeIndex),
    }
}
