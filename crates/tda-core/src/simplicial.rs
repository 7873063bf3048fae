//! Filtered simplicial complexes built by hand.

use std::collections::HashMap;

use crate::{BoundaryMatrix, ComplexError, Direction, FilteredComplex};

/// Simplices with rising values, checked to form a filtered complex.
///
/// Cell `i` is the `i`th simplex given. The [crate's front page](crate) has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct SimplicialComplex {
    simplices: Vec<Vec<usize>>,
    matrix: BoundaryMatrix,
}

impl SimplicialComplex {
    /// The complex of these `(vertices, value)` pairs. Simplices and vertices may come in any order.
    ///
    /// # Errors
    /// A [`ComplexError`] that names the first simplex which is malformed, is repeated, lacks a
    /// face, or has a lower value than a face.
    pub fn new<V: IntoIterator<Item = usize>>(
        simplices: impl IntoIterator<Item = (V, f64)>,
    ) -> Result<Self, ComplexError> {
        let (mut simplices, values): (Vec<Vec<usize>>, Vec<f64>) = simplices
            .into_iter()
            .map(|(vertices, value)| (Vec::from_iter(vertices), value))
            .unzip();
        simplices.iter_mut().for_each(|simplex| simplex.sort_unstable());

        let mut cells = HashMap::with_capacity(simplices.len());
        for (cell, (simplex, &value)) in simplices.iter().zip(&values).enumerate() {
            if simplex.is_empty() || !simplex.is_sorted_by(|a, b| a < b) || value.is_nan() {
                return Err(ComplexError::InvalidSimplex { simplex: simplex.clone(), value });
            }
            if cells.insert(simplex.as_slice(), cell).is_some() {
                return Err(ComplexError::RepeatedSimplex { simplex: simplex.clone() });
            }
        }

        let mut matrix = BoundaryMatrix::new(Direction::Rising);
        for (simplex, &value) in simplices.iter().zip(&values) {
            let face_without = |omitted: usize| {
                let face = [&simplex[..omitted], &simplex[omitted + 1..]].concat();
                match cells.get(face.as_slice()) {
                    Some(&cell) if values[cell] <= value => Ok(cell),
                    Some(&cell) => Err(ComplexError::LateSimplexFace {
                        simplex: simplex.clone(),
                        value,
                        face,
                        face_value: values[cell],
                    }),
                    None => Err(ComplexError::MissingFace { simplex: simplex.clone(), face }),
                }
            };
            let face_count = if simplex.len() == 1 { 0 } else { simplex.len() };
            let faces: Vec<usize> = (0..face_count).map(face_without).collect::<Result<_, _>>()?;
            matrix.push(simplex.len() - 1, value, faces);
        }
        Ok(Self { simplices, matrix })
    }

    /// The vertices of `cell`, in rising order, or `None` if there is no such cell.
    pub fn vertices(&self, cell: usize) -> Option<&[usize]> {
        self.simplices.get(cell).map(Vec::as_slice)
    }
}

impl FilteredComplex for SimplicialComplex {
    fn cell_count(&self) -> usize {
        self.matrix.cell_count()
    }

    fn dimension(&self, cell: usize) -> usize {
        self.matrix.dimension(cell)
    }

    fn value(&self, cell: usize) -> f64 {
        self.matrix.value(cell)
    }

    fn boundary(&self, cell: usize) -> impl IntoIterator<Item = usize> {
        self.matrix.boundary(cell)
    }
}
