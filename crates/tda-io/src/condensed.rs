//! Distances that are given once each: as the rows of a triangle, or as one list.

use std::path::Path;

use ndarray::Array2;

use crate::ReadError;
use crate::error::reserve;
use crate::layout::count_values;

/// The triangle of a matrix, less its diagonal, that a list of distances runs through row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// d₁₀, d₂₀, d₂₁, d₃₀, …: Ripser's default, and NumPy's `tril_indices(n, -1)`.
    Lower,
    /// d₀₁, d₀₂, d₀₃, …: SciPy's and MATLAB's `pdist`, and R's `dist`.
    Upper,
}

impl Triangle {
    /// The symmetric matrix of a list of distances in this order.
    ///
    /// # Errors
    /// If the list does not fill a triangle, or the matrix is too large.
    pub fn matrix(self, list: &[f64]) -> Result<Array2<f64>, ReadError> {
        matrix(list, Some(self))
    }

    /// The order that Ripser's two extensions state.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
            "lower_distance_matrix" => Some(Self::Lower),
            "upper_distance_matrix" => Some(Self::Upper),
            _ => None,
        }
    }
}

/// The matrix of the rows of a triangle, which have these lengths. Rows of other lengths are one
/// list, since Ripser's formats may break their lines anywhere.
pub(crate) fn of_rows(
    mut list: Vec<f64>,
    lens: &[usize],
    stated: Option<Triangle>,
) -> Result<Array2<f64>, ReadError> {
    // A triangle with no diagonal may have a row with nothing but its point's name.
    let lens = Vec::from_iter(lens.iter().copied().filter(|&len| len > 0));
    let triangle = if lens.starts_with(&[1]) { Triangle::Lower } else { Triangle::Upper };
    let expected = |row| if triangle == Triangle::Lower { row + 1 } else { lens.len() - row };
    if let Some(row) = (0..lens.len()).find(|&row| lens[row] != expected(row)) {
        let odd = lens.iter().position(|&len| len != lens[0]).filter(|_| row < 2).unwrap_or(row);
        let cause =
            format!("its row {} has {} values, as in no matrix or triangle", odd + 1, lens[odd]);
        let stated = stated.ok_or_else(|| ReadError::format("distance", cause))?;
        return matrix(&list, Some(stated));
    }
    // A triangle includes the diagonal if its edge is all zeros.
    let edge = Vec::from_iter(lens.iter().scan(0, |end, &len| {
        *end += len;
        Some(if triangle == Triangle::Lower { *end - 1 } else { *end - len })
    }));
    if edge.iter().all(|&at| list[at] == 0.0) {
        let mut indices = 0..;
        list.retain(|_| indices.next().is_some_and(|at| edge.binary_search(&at).is_err()));
    }
    matrix(&list, Some(triangle))
}

/// The matrix of a list of distances. Any other array is left as it is.
pub(crate) fn expand(
    values: Array2<f64>,
    triangle: Option<Triangle>,
) -> Result<Array2<f64>, ReadError> {
    let is_one_point = values.len() == 1 && values[(0, 0)] == 0.0;
    match values.shape().contains(&1) && !is_one_point {
        true => matrix(&Vec::from_iter(values), triangle),
        false => Ok(values),
    }
}

fn matrix(list: &[f64], triangle: Option<Triangle>) -> Result<Array2<f64>, ReadError> {
    let count = list.len();
    let points = (2 * count).isqrt() + 1;
    if points * (points - 1) / 2 != count {
        return Err(ReadError::format(
            "distance",
            format!("its {count} values do not fill a triangle"),
        ));
    }
    // Up to three points, the two orders are the same.
    let triangle = triangle.or((points <= 3).then_some(Triangle::Lower));
    let triangle = triangle.ok_or(ReadError::MaybeTriangle)?;
    let mut entries = Vec::new();
    reserve(&mut entries, count_values(&[points, points])?)?;
    let entry = |a: usize, b: usize| match (a.min(b), a.max(b), triangle) {
        _ if a == b => 0.0,
        (near, far, Triangle::Lower) => list[far * (far - 1) / 2 + near],
        (near, far, Triangle::Upper) => list[near * (2 * points - near - 3) / 2 + far - 1],
    };
    (0..points).for_each(|a| entries.extend((0..points).map(|b| entry(a, b))));
    Ok(Array2::from_shape_vec((points, points), entries).expect("it has an entry for each pair"))
}
