//! Sparse matrices as input.

use tda_core::{Diagram, Scalar, memory};

use super::pairing::{Edge, EdgeList, Pairing, Scope};
use super::weights::Weights;
use super::{
    LocatedDiagram, MAX_SPARSE_POINTS, Rips, RipsComplex, RipsError, distances, engine, sparse,
};
use crate::VectorLevel;

impl Rips {
    /// The persistence diagram of a sparse matrix of `size` rows, from its `(row, col, value)`.
    ///
    /// An entry off the diagonal is an edge, even if it is zero, and a missing one is no edge.
    /// Either triangle will do, and of several entries for one pair the least counts. An entry on
    /// the diagonal is the value at which that point enters, unless
    /// [`vertex_values`](Self::vertex_values) or the distance to measure is set. Memory follows the
    /// number of entries.
    ///
    /// ```
    /// use tda_filtrations::{Interval, Rips};
    ///
    /// let square = [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0), (3, 0, 2.0), (0, 2, 5.0)];
    /// let diagram = Rips::new().persistence_of_triplets(4, square)?;
    /// assert_eq!(diagram.bars(1)?, [Interval::new(2.0, 5.0)]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    ///
    /// # Errors
    /// A [`RipsError`] that names an entry which is NaN, a negative edge or outside the matrix, or
    /// an option that cannot be taken; or says that memory ran out.
    pub fn persistence_of_triplets<A: Scalar>(
        &self,
        size: usize,
        entries: impl IntoIterator<Item = (usize, usize, A)>,
    ) -> Result<Diagram, RipsError> {
        let scope = self.scope(false)?;
        EdgeList::new(self, size, &mut as_f64(entries))?.pair(scope)?.diagram(scope)
    }

    /// As [`locate`](Self::locate), for a sparse matrix.
    ///
    /// # Errors
    /// As [`persistence_of_triplets`](Self::persistence_of_triplets).
    pub fn locate_in_triplets<A: Scalar>(
        &self,
        size: usize,
        entries: impl IntoIterator<Item = (usize, usize, A)>,
    ) -> Result<LocatedDiagram, RipsError> {
        let scope = self.scope(true)?;
        EdgeList::new(self, size, &mut as_f64(entries))?.pair(scope)?.locate(scope)
    }

    /// As [`complex`](Self::complex), for a sparse matrix.
    ///
    /// # Errors
    /// As [`persistence_of_triplets`](Self::persistence_of_triplets) and
    /// [`complex`](Self::complex).
    pub fn complex_of_triplets<A: Scalar>(
        &self,
        size: usize,
        entries: impl IntoIterator<Item = (usize, usize, A)>,
    ) -> Result<RipsComplex, RipsError> {
        RipsComplex::new(self, EdgeList::new(self, size, &mut as_f64(entries))?)
    }
}

fn as_f64<A: Scalar>(
    entries: impl IntoIterator<Item = (usize, usize, A)>,
) -> impl Iterator<Item = (usize, usize, f64)> {
    entries.into_iter().map(|(row, col, value)| (row, col, value.as_() + 0.0))
}

impl EdgeList {
    fn new(
        options: &Rips,
        points: usize,
        entries: &mut dyn Iterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, RipsError> {
        let limit = options.checked_scale()?.min(f64::MAX);
        if points > MAX_SPARSE_POINTS {
            return Err(RipsError::too_large(points, sparse::bytes(points, 0.0)));
        }
        // The distance to measure also counts the neighbours beyond the maximum scale.
        let longest = if options.vertex_values.is_some() { f64::MAX } else { limit };
        let (mut edges, mut diagonal) = (Vec::new(), Vec::new());
        for (row, col, value) in entries {
            if row.max(col) >= points {
                return Err(RipsError::Outside { row, col, size: points });
            } else if value.is_nan() || value < 0.0 && row != col {
                return Err(RipsError::InvalidDistance { row, col, value });
            } else if row == col {
                memory::push(&mut diagonal, (row, value))?;
            } else if value <= longest {
                memory::push(&mut edges, Edge::new(value, row.max(col), row.min(col)))?;
            }
        }
        edges.sort_unstable_by_key(|edge| (edge.ends, edge.length.to_bits()));
        edges.dedup_by_key(|edge| edge.ends);
        distances::check_edge_count(points, edges.len() as f64)?;

        let nearest =
            |count, visit: &mut dyn FnMut(usize, &[f64])| nearest(points, &edges, count, visit);
        let weights = match &options.vertex_values {
            Some(values) => Some(values.weights(points, 1.0, &nearest)?),
            None if diagonal.is_empty() => None,
            None => {
                let mut values = memory::filled(points, 0.0)?;
                diagonal.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
                diagonal.iter().for_each(|&(point, value)| values[point] = value);
                Some(Weights::of(values))
            }
        };
        weights.iter().for_each(|weights| weights.apply(&mut edges, None, limit));
        Ok(Self { points, edges, births: weights.map_or(Vec::new(), |weights| weights.values) })
    }

    fn pair(self, scope: Scope) -> Result<Pairing, RipsError> {
        let pairing = engine::pair_edges(self.points, self.edges, scope, VectorLevel::default())?;
        Ok(Pairing { births: self.births, ..pairing })
    }
}

/// Visits each point with the lengths of its `count` shortest edges, rising.
fn nearest(
    points: usize,
    edges: &[Edge],
    count: usize,
    visit: &mut dyn FnMut(usize, &[f64]),
) -> Result<(), RipsError> {
    let ends = edges.iter().flat_map(|edge| edge.ends.map(|end| (end as usize, edge.length)));
    let mut ends = memory::collect(ends)?;
    ends.sort_unstable_by_key(|&(point, length)| (point, length.to_bits()));
    let (mut rest, mut lengths) = (&ends[..], Vec::new());
    for point in 0..points {
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|end| end.0 == point));
        lengths.clear();
        lengths.extend(own.iter().take(count).map(|end| end.1));
        visit(point, &lengths);
    }
    Ok(())
}
