//! Other programs' text formats, whose counts and colours would pass for data in a table.

use ndarray::Array2;

use crate::text::{grid::Grid, table};
use crate::{Content, ReadError, Reader};

/// How the first line of each starts.
const SIGNATURES: [(&[&str], &str); 7] = [
    (&["ply"], "PLY"),
    (&["%%MatrixMarket"], "MatrixMarket"),
    (&["#", "vtk"], "VTK"),
    (&["#", ".PCD"], "PCD"),
    (&["$MeshFormat"], "Gmsh"),
    (&["ncols"], "ESRI grid"),
    (&["ITEM:"], "LAMMPS dump"),
];

fn refusal(format: &'static str) -> ReadError {
    ReadError::format(format, "the format is not supported; save its numbers as a table or .npy")
}

/// Fails if the text starts as one of these formats does.
pub(crate) fn check_signature(text: &str) -> Result<(), ReadError> {
    let start = &text[..text.floor_char_boundary(1 << 14)];
    let lines = Vec::from_iter(start.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    let first = lines.first().map_or(&[][..], Vec::as_slice);
    let count = |words: &[&str]| {
        lines.iter().filter(|line| line.first().is_some_and(|word| words.contains(word))).count()
    };
    match SIGNATURES.iter().find(|(words, _)| first.starts_with(words)) {
        Some((_, format)) => Err(refusal(format)),
        None if matches!(first, ["P1" | "P2" | "P3"]) => Err(refusal("Netpbm")),
        None if count(&["facet"]) > 0 && count(&["vertex"]) > 0 => Err(refusal("STL")),
        None if count(&["v", "vn", "vt"]) > 1 => Err(refusal("OBJ")),
        None => Ok(()),
    }
}

/// Fails for Perseus's files, which start with their dimension on a line of its own. An image's
/// sizes follow, one a line, and negative for a periodic axis.
pub(crate) fn check_not_perseus(grid: &Grid, content: Content) -> Result<(), ReadError> {
    let rows = grid.rows.iter().map(|row| grid.values(row));
    let alone = rows.clone().take(9).take_while(|row| row.len() == 1 && row[0].fract() == 0.0);
    let start = Vec::from_iter(alone.flatten().copied());
    let Some((&dimension, rest)) = start.split_first() else { return Ok(()) };
    let is_image = |sizes: &[f64]| {
        let pixels: usize = rows.clone().skip(1 + sizes.len()).map(<[f64]>::len).sum();
        content == Content::Image
            && pixels > 1
            && sizes.iter().product::<f64>().abs() == pixels as f64
    };
    let is_list = |row: &[f64]| row.len() > 2 && row.iter().all(|value| !value.is_nan());
    if rest.get(..dimension as usize).is_some_and(is_image)
        || rows.clone().nth(1).is_some_and(is_list)
    {
        return Err(ReadError::MaybePerseus);
    }
    Ok(())
}

/// The vertices, if the text is an OFF file. Its faces, normals and colours are passed over.
pub(crate) fn off(text: &str, reader: &Reader) -> Option<Result<Array2<f64>, ReadError>> {
    let first =
        text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
    let (prefix, counts) = first.split_once("OFF")?;
    let is_off = prefix.chars().all(|c| "STCN4n".contains(c))
        && counts.split('#').next()?.chars().all(|c| c.is_ascii_digit() || c.is_whitespace());
    let body = &text[text.find(first)? + prefix.len() + "OFF".len()..];
    is_off.then(|| vertices(prefix, body, reader))
}

fn vertices(prefix: &str, body: &str, reader: &Reader) -> Result<Array2<f64>, ReadError> {
    let invalid = |cause: String| ReadError::format("OFF", cause);
    if reader.content != Content::Points || prefix.contains('4') {
        return Err(invalid("only points in plain coordinates are read from it".into()));
    }
    let lines = body.lines().filter_map(|line| line.split('#').next());
    let mut lines = lines.filter(|line| !line.trim().is_empty());
    let (mut sizes, has_dimension) = (Vec::new(), prefix.contains('n'));
    while sizes.len() <= usize::from(has_dimension)
        && let Some(line) = lines.next()
    {
        sizes.extend(line.split_whitespace().map(|size| size.parse::<usize>().ok()));
    }
    let (dimension, count) = match (has_dimension, &sizes[..]) {
        (true, &[Some(dimension), Some(count), ..]) => (dimension, count),
        (false, &[Some(count), ..]) => (3, count),
        _ => return Err(invalid("its counts are missing".into())),
    };
    let rows = Vec::from_iter(lines.take(count)).join("\n");
    let plain = reader.clone().header(false).index_column(false);
    let points =
        table(&rows, &plain).map_err(|error| invalid(format!("in its vertices, {error}")))?;
    let has_extras = prefix.contains(['S', 'C', 'N']);
    match points.dim() {
        (rows, _) if rows != count => {
            Err(invalid(format!("it has {rows} of its {count} vertices")))
        }
        // GUDHI has written points in the plane under a plain OFF.
        (_, cols) if cols == dimension || (cols < dimension && !has_dimension) => Ok(points),
        _ if !reader.columns.is_empty() => Ok(points),
        (_, cols) if cols > dimension && has_extras => {
            Ok(Array2::from_shape_fn((count, dimension), |index| points[index]))
        }
        (_, cols) if cols > dimension => {
            let others = (dimension..cols).take(20).map(|col| col.to_string()).collect();
            Err(ReadError::MaybeCoordinates { others })
        }
        (_, cols) => Err(invalid(format!("its vertices have {cols} of {dimension} coordinates"))),
    }
}
