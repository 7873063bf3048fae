//! The explicit complex, with every simplex listed.

use tda_core::{FilteredComplex, SimplicialComplex};

use super::distances::{self, Distances};
use super::pairing::{Edge, EdgeList};
use super::{MAX_SIMPLICES, Rips, RipsError};

/// About what a simplex takes while the complex is built.
const BYTES_PER_SIMPLEX: f64 = 200.0;

const TOO_MANY: RipsError = RipsError::TooManySimplices { limit: MAX_SIMPLICES };

/// The simplices of a Rips filtration, up to one dimension above the highest homology asked for.
///
/// It comes from [`Rips::complex`], and [`tda_core::Reduction`] solves it. Point `i` is vertex `i`.
#[derive(Clone, Debug, PartialEq)]
pub struct RipsComplex {
    simplices: SimplicialComplex,
    max_dimension: usize,
    max_scale: f64,
}

/// The edges up to `max_scale`, unless they alone are far too many.
pub(super) fn list_edges(
    distances: &dyn Distances,
    max_scale: f64,
) -> Result<Vec<Edge>, RipsError> {
    let limit = max_scale.min(f64::MAX);
    if distances::estimate_edges(distances, limit) > 2.0 * MAX_SIMPLICES as f64 {
        return Err(TOO_MANY);
    }
    distances.edges(limit)
}

/// A point that can be added to a simplex, and the longest edge that it would bring.
type Candidate = (usize, f64);

impl RipsComplex {
    pub(super) fn new(options: &Rips, list: EdgeList) -> Result<Self, RipsError> {
        let EdgeList { points, edges, births } = list;
        if points > MAX_SIMPLICES {
            return Err(TOO_MANY);
        }
        let Rips { max_dimension, max_scale, .. } = *options;
        let mut later_neighbours = vec![Vec::new(); points];
        for edge in edges {
            let (first, second) = edge.points();
            later_neighbours[first].push((second, edge.length));
        }
        later_neighbours.iter_mut().for_each(|row| row.sort_unstable_by_key(|&(point, _)| point));
        let cliques = Cliques { later_neighbours, most_vertices: max_dimension.saturating_add(2) };

        // Counting first makes a refusal quick, and free of memory.
        let mut count = 0;
        cliques.visit(&mut |simplex, _| {
            count += 1;
            // A simplex of k vertices has 2ᵏ − 1 faces.
            let fits = count <= MAX_SIMPLICES && simplex.len() <= MAX_SIMPLICES.ilog2() as usize;
            fits.then_some(()).ok_or(TOO_MANY)
        })?;
        tda_core::memory::check(BYTES_PER_SIMPLEX * count as f64)?;
        let mut simplices = Vec::with_capacity(count);
        cliques.visit(&mut |simplex, value| {
            let birth = births.get(simplex[0]).filter(|_| simplex.len() == 1);
            // A point that enters after the maximum scale keeps its number, and never enters.
            let cut = |&birth: &f64| if birth <= max_scale { birth } else { f64::INFINITY };
            simplices.push((simplex.to_vec(), birth.map_or(value, cut)));
            Ok(())
        })?;
        Ok(Self { simplices: SimplicialComplex::new(simplices)?, max_dimension, max_scale })
    }

    /// The points of `cell`, in rising order, or `None` if there is no such cell.
    pub fn vertices(&self, cell: usize) -> Option<&[usize]> {
        self.simplices.vertices(cell)
    }
}

struct Cliques {
    later_neighbours: Vec<Vec<Candidate>>,
    most_vertices: usize,
}

type Visitor<'a> = dyn FnMut(&[usize], f64) -> Result<(), RipsError> + 'a;

impl Cliques {
    fn visit(&self, visitor: &mut Visitor<'_>) -> Result<(), RipsError> {
        let mut rows = self.later_neighbours.iter().enumerate();
        rows.try_for_each(|(point, row)| self.extend(&mut vec![point], 0.0, row, visitor))
    }

    /// Visits `simplex`, and all that it grows into by adding `candidates` in order.
    fn extend(
        &self,
        simplex: &mut Vec<usize>,
        value: f64,
        candidates: &[Candidate],
        visitor: &mut Visitor<'_>,
    ) -> Result<(), RipsError> {
        visitor(simplex, value)?;
        for (index, &(point, reach)) in candidates.iter().enumerate() {
            simplex.push(point);
            let row = &self.later_neighbours[point];
            let if_neighbour = |&(other, other_reach): &Candidate| {
                let found = row.binary_search_by_key(&other, |&(neighbour, _)| neighbour).ok()?;
                Some((other, other_reach.max(row[found].1)))
            };
            let later =
                if simplex.len() < self.most_vertices { &candidates[index + 1..] } else { &[] };
            let remaining = Vec::from_iter(later.iter().filter_map(if_neighbour));
            self.extend(simplex, value.max(reach), &remaining, visitor)?;
            simplex.pop();
        }
        Ok(())
    }
}

impl FilteredComplex for RipsComplex {
    fn cell_count(&self) -> usize {
        self.simplices.cell_count()
    }

    fn dimension(&self, cell: usize) -> usize {
        self.simplices.dimension(cell)
    }

    fn value(&self, cell: usize) -> f64 {
        self.simplices.value(cell)
    }

    fn boundary(&self, cell: usize) -> impl IntoIterator<Item = usize> {
        self.simplices.boundary(cell)
    }

    fn max_dimension(&self) -> usize {
        self.max_dimension
    }

    fn max_scale(&self) -> Option<f64> {
        Some(self.max_scale).filter(|scale| scale.is_finite())
    }
}
