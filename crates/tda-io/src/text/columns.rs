//! Tells a table's data from its index, its names and its notes.

use super::cell::Kind;
use super::grid::Grid;
use super::header::may_be_one_column;
use crate::error::some_names;
use crate::{Content, ReadError, Reader};

/// The names of columns that tell the rows apart, or class them, and hold no data.
const TAGS: [&str; 9] = ["index", "idx", "id", "#", "no.", "name", "label", "class", "unnamed: 0"];

pub(super) fn is_tag(name: &str) -> bool {
    let name = name.to_lowercase();
    TAGS.contains(&&*name) || name.ends_with("_id") || name.ends_with(" id")
}

/// A name such as `Y (mm)` or `z_um`, less its unit.
pub(crate) fn stem(name: &str) -> &str {
    name.split([' ', '_', '(', '[', '/']).next().unwrap_or(name)
}

pub(super) fn axis(name: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|axis| axis.eq_ignore_ascii_case(stem(name)))
}

/// The columns that hold data.
pub(super) fn choose(
    grid: &Grid,
    names: &[String],
    reader: &Reader,
) -> Result<Vec<usize>, ReadError> {
    let (width, rows, content) = (grid.width().max(names.len()), grid.rows.len(), reader.content);
    let find = |asked: &String| {
        let by_name = names.iter().position(|name| name.eq_ignore_ascii_case(asked.trim()));
        let missing = || ReadError::NoColumn { name: asked.clone(), found: some_names(names) };
        asked.parse().ok().filter(|&number| number < width).or(by_name).ok_or_else(missing)
    };
    if !reader.columns.is_empty() {
        return reader.columns.iter().map(find).collect();
    }
    // Pairs of whole numbers are the usual way to write lattice points, but not an image.
    let is_padded =
        |text: &str| text.split_once(",0").is_some_and(|(_, end)| !end.trim().is_empty());
    if names.is_empty()
        && may_be_one_column(grid, reader)
        && let Some(row) = grid
            .rows
            .iter()
            .find(|row| (content == Content::Image && rows > 2) || is_padded(row.text))
    {
        return Err(ReadError::MaybeDecimalComma { line: grid.line(row) });
    }

    let name = |col: usize| names.get(col).map_or("", String::as_str);
    let is_axis = |&col: &usize| content != Content::Distances && axis(name(col)).is_some();
    let has = |col, wanted: fn(Kind) -> bool| grid.column(col).any(|(_, kind)| wanted(kind));
    let is_filled = |&col: &usize| has(col, |kind| kind != Kind::Empty);
    let start = (0..width).find(is_filled).unwrap_or(0);
    let inside = start..(0..width).rfind(is_filled).unwrap_or(0);
    // In a matrix, the names are those of the points.
    let can_be_tag =
        |col| width > 1 && (content != Content::Distances || (col == 0 && width != rows));
    let holds_data = |&col: &usize| match name(col) {
        name if can_be_tag(col) && is_tag(name) => col == 0 && reader.index_column == Some(false),
        _ if is_axis(&col) || has(col, |kind| kind.is_number()) => true,
        _ if is_filled(&col) => !has(col, |kind| kind == Kind::Word),
        name => content == Content::Image && (inside.contains(&col) || name.parse::<u32>().is_ok()),
    };
    let mut kept = Vec::from_iter((0..width).filter(holds_data));
    let values = |col| grid.column(col).map(|(value, _)| value);

    if let [0, rest @ ..] = &kept[..]
        && !rest.is_empty()
    {
        let (is_whole, has_corner) =
            (!has(0, |kind| kind != Kind::Whole), name(0).is_empty() && !names.is_empty());
        let counts = is_whole && rows > 2 && values(0).is_sorted_by(|a, b| a + 1.0 == *b);
        let is_beside_decimals = || rest.iter().all(|&col| !has(col, |kind| kind == Kind::Whole));
        let is_index = match reader.index_column {
            Some(stated) => stated,
            None if has_corner && is_whole => true,
            None if content == Content::Distances => counts && rest.len() == rows,
            None if is_axis(&0) => false,
            None if counts && rest.len() > 1 && rest.iter().all(is_axis) => true,
            None if has_corner
                || counts
                || (is_whole && rows > 2 && names.is_empty() && is_beside_decimals()) =>
            {
                return Err(ReadError::MaybeIndex);
            }
            None => false,
        };
        kept.drain(..usize::from(is_index));
    }

    // Beside `x` and `y`, a `mass` or an `x_err` may or may not be a coordinate.
    let mut axes = std::collections::HashSet::new();
    let named = kept.iter().filter_map(|&col| names.get(col));
    let others = Vec::from_iter(named.filter(|name| !axis(name).is_some_and(|x| axes.insert(x))));
    // A tall, narrow table may list times and readings, or `x`, `y` and a value for each pixel.
    let is_ordered = |&col: &usize| {
        values(col).is_sorted_by(|a, b| a < b) || values(col).is_sorted_by(|a, b| a > b)
    };
    let is_list = || axes.len() > 1 || (is_ordered(&kept[0]) && !kept.iter().all(is_ordered));
    match content {
        Content::Points if axes.len() > 1 && !others.is_empty() => {
            Err(ReadError::MaybeCoordinates { others: some_names(others) })
        }
        Content::Distances if rows > 1 && kept.len() == rows && width == rows + 1 => {
            // Names say which column goes with which row.
            let label = (0..width).find(|col| !kept.contains(col)).unwrap_or(0);
            let column = |row| {
                let point = grid.texts(row).into_iter().nth(label)?;
                kept.iter().copied().find(|&col| name(col) == point)
            };
            let is_diagonal = |(row, &col)| grid.values(row).get(col) == Some(&0.0);
            let is_in_order = grid.rows.iter().zip(&kept).all(is_diagonal);
            let by_name = (!is_in_order).then(|| grid.rows.iter().map(column).collect()).flatten();
            let is_whole = |order: &Vec<usize>| kept.iter().all(|col| order.contains(col));
            Ok(by_name.filter(is_whole).unwrap_or(kept))
        }
        Content::Image if rows > 8 && (2..=4).contains(&kept.len()) && is_list() => {
            Err(ReadError::MaybePixels)
        }
        _ => Ok(kept),
    }
}
