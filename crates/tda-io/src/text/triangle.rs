//! A distance matrix from the whole of it, or from one triangle.

use ndarray::Array2;

use super::grid::Grid;
use super::invalid;
use crate::ReadError;
use crate::layout::count_values;

pub(super) fn distances(grid: Grid, kept: &[usize]) -> Result<Array2<f64>, ReadError> {
    let len = |row: usize| kept.iter().filter(|&&column| column < grid.row(row).len()).count();
    let value = |row: usize, place: usize| grid.row(row)[kept[place]];
    let rows = grid.len();
    count_values(&[rows.max(1), kept.len().max(1)])?;
    if rows == 0 || kept.is_empty() || !kept.is_sorted() {
        return grid.into_array(kept);
    }
    grid.check_numbers(kept)?;

    if rows == 1 && len(0) == kept.len() && (len(0) > 1 || value(0, 0) != 0.0) {
        // Ripser's format needs no line breaks.
        let points = (2 * len(0)).isqrt() + 1;
        if points * (points - 1) / 2 != len(0) {
            return Err(invalid(format!("its {} distances do not fill a lower triangle", len(0))));
        }
        return symmetric(points, |far, near| value(0, far * (far - 1) / 2 + near));
    }
    if rows > 1 && kept.len() == 1 {
        return Err(invalid(
            "one column of distances may be in SciPy's order or in Ripser's; save the matrix",
        ));
    }
    let is_lower = rows > 1 && (len(0), len(1)) == (1, 2);
    let is_upper = rows > 1 && (len(0), len(1)) == (rows, rows - 1);
    if !is_lower && !is_upper {
        return grid.into_array(kept);
    }
    let expected = |row: usize| if is_lower { row + 1 } else { rows - row };
    if let Some(row) = (0..rows).find(|&row| len(row) != expected(row)) {
        let cause = format!("it has {} values, where a triangle has {}", len(row), expected(row));
        return Err(ReadError::line(grid.line(row), cause));
    }
    // A triangle includes the diagonal if its edge is all zeros.
    let has_diagonal = (0..rows).all(|row| value(row, if is_lower { row } else { 0 }) == 0.0);
    let shift = usize::from(!has_diagonal);
    symmetric(rows + shift, |far, near| match is_lower {
        true => value(far - shift, near),
        false => value(near, far - near - shift),
    })
}

/// The matrix whose entry for two points is `distance(later, earlier)`.
fn symmetric(
    points: usize,
    distance: impl Fn(usize, usize) -> f64,
) -> Result<Array2<f64>, ReadError> {
    count_values(&[points, points])?;
    let entry = |(a, b): (usize, usize)| if a == b { 0.0 } else { distance(a.max(b), a.min(b)) };
    Ok(Array2::from_shape_fn((points, points), entry))
}
