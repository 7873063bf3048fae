//! A sparse boundary matrix over Z/2.

use crate::{Direction, FilteredComplex};

/// A sparse Z/2 boundary matrix: a column for each cell, with the cell's dimension and value.
///
/// It is the plainest [`FilteredComplex`], for cells of any shape. Columns are checked when the
/// matrix is reduced.
///
/// ```
/// use tda_core::{BoundaryMatrix, Direction, FilteredComplex};
///
/// // A torus from one vertex, two loops and one square, all of whose faces cancel.
/// let mut torus = BoundaryMatrix::new(Direction::Rising);
/// let vertex = torus.push(0, 0.0, []);
/// let a = torus.push(1, 1.0, [vertex, vertex]);
/// let b = torus.push(1, 2.0, [vertex, vertex]);
/// torus.push(2, 3.0, [a, b, a, b]);
/// assert_eq!(torus.diagram()?.betti_numbers(3.0), [1, 2, 1]);
/// # Ok::<(), tda_core::ComplexError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoundaryMatrix {
    direction: Direction,
    columns: Vec<Column>,
    faces: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Column {
    dimension: usize,
    value: f64,
    faces: std::ops::Range<usize>,
}

impl BoundaryMatrix {
    /// A matrix with no columns, whose values are swept in `direction`.
    pub fn new(direction: Direction) -> Self {
        Self { direction, ..Self::default() }
    }

    /// Adds a cell and returns its number.
    pub fn push(
        &mut self,
        dimension: usize,
        value: f64,
        faces: impl IntoIterator<Item = usize>,
    ) -> usize {
        let start = self.faces.len();
        self.faces.extend(faces);
        self.columns.push(Column { dimension, value, faces: start..self.faces.len() });
        self.columns.len() - 1
    }
}

impl FilteredComplex for BoundaryMatrix {
    fn cell_count(&self) -> usize {
        self.columns.len()
    }

    fn dimension(&self, cell: usize) -> usize {
        self.columns[cell].dimension
    }

    fn value(&self, cell: usize) -> f64 {
        self.columns[cell].value
    }

    fn boundary(&self, cell: usize) -> impl IntoIterator<Item = usize> {
        self.faces[self.columns[cell].faces.clone()].iter().copied()
    }

    fn direction(&self) -> Direction {
        self.direction
    }
}
