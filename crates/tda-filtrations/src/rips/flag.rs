//! Any dimension: the flag complex of a list of edges, as an implicit complex for the reducer.
//!
//! Edges are ranked by length, and a [`simplex`] is known by its last edge and its other vertices.
//! The simplices that enter with one edge are that edge joined to the cliques of its *link*: the
//! points that are by then neighbours of both its ends. Nearly all of them lie in apparent pairs,
//! so [`links`] lists only the rest, from a few operations on rows of bits for each edge.
//!
//! How many are left depends on the [`order`] of the points. The filtration is cut at the
//! *enclosing radius*, where some point is joined to all others and the complex is a cone. Above H2
//! it is first thinned by edge [`collapse`].

mod collapse;
mod dense;
mod links;
mod order;
mod sets;
mod simplex;
mod sparse;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use tda_core::{CellPair, CycleError, ImplicitComplex, OutOfMemory, Reduced, Tracer, memory};

use super::RipsError;
use super::pairing::{Edge, Hole, Pairing, Scope, Simplices};
use crate::{VectorLevel, sort};
use dense::Dense;
use simplex::{Key, Packing, Vertices};
use sparse::Sparse;

/// A table of all pairs is the faster, and no more than a few times the larger, while one pair in
/// this many is an edge.
const PAIRS_PER_DENSE_EDGE: usize = 24;

/// Below this dimension, searching the link of an edge costs less than collapsing the edge.
const LEAST_COLLAPSED_DIMENSION: usize = 3;

/// The rank of the edge between two points that have none.
const ABSENT: u32 = i32::MAX as u32;

/// The ranks of the edges.
trait Graph: Send + Sync + 'static {
    /// Visits, in rising order, each other point whose last edge to `vertices` has one of `ranks`,
    /// with that rank and the index of the vertex at its other end. It stops when `visit` says so.
    fn common_neighbours(
        &self,
        vertices: &[u32],
        ranks: Range<u32>,
        visit: impl FnMut(u32, u32, usize) -> bool,
    );

    /// The rank of an edge that exists.
    fn rank(&self, a: u32, b: u32) -> u32;

    /// The links of `edges`, which are in order of rank.
    fn links<'a>(&'a self, edges: &'a [Edge]) -> Result<impl links::Links + 'a, OutOfMemory>;
}

/// Pairs the flag complex of `edges`, which hold no pair twice.
pub(super) fn pair(
    points: usize,
    mut edges: Vec<Edge>,
    scope: Scope,
    vectors: VectorLevel,
) -> Result<Pairing, RipsError> {
    sort::by_value(&mut edges, |edge| edge.length)?;
    let order::Order { names, most_neighbours } = order::apply(points, &mut edges)?;
    // In a cycle of dimension k, each vertex has at least 2k neighbours.
    let max_dimension = scope.max_dimension.min(most_neighbours / 2).max(1);
    let packing = Packing::new(points, max_dimension);
    let shape = Shape { points, max_dimension, packing, vectors };

    let is_dense = |edges: usize| points.saturating_mul(points) / 2 <= PAIRS_PER_DENSE_EDGE * edges;
    // A located bar needs the very edge whose length it has.
    if max_dimension >= LEAST_COLLAPSED_DIMENSION && !scope.cycles && is_dense(edges.len()) {
        collapse::apply(points, &mut edges, vectors)?;
    }
    let mut pairing = if is_dense(edges.len()) {
        shape.pair(Dense::new(points, &edges, vectors)?, edges, scope)
    } else {
        shape.pair(Sparse::new(points, &edges)?, edges, scope)
    }?;
    pairing.rename(&names);
    Ok(pairing)
}

#[derive(Clone, Copy)]
struct Shape {
    points: usize,
    max_dimension: usize,
    packing: Packing,
    vectors: VectorLevel,
}

impl Shape {
    /// Picks the narrowest key that holds a simplex.
    fn pair<G: Graph>(
        self,
        graph: G,
        edges: Vec<Edge>,
        scope: Scope,
    ) -> Result<Pairing, RipsError> {
        match self.packing.bits(edges.len()) {
            ..=64 => Flag::<G, u64>::new(self, graph, edges)?.pair(scope),
            65..=128 => Flag::<G, u128>::new(self, graph, edges)?.pair(scope),
            _ => {
                let fits = |&k: &usize| Packing::new(self.points, k).bits(edges.len()) <= 128;
                let limit = (1..self.max_dimension).rfind(fits).unwrap_or(1);
                Err(RipsError::Dimension { dimension: scope.max_dimension, limit })
            }
        }
    }
}

struct Flag<G, K> {
    shape: Shape,
    graph: G,
    /// In order of rank.
    edges: Vec<Edge>,
    /// By dimension, the simplices that are in no apparent pair. Vertices are their numbers.
    critical: Vec<Vec<K>>,
}

impl<G: Graph, K: Key> Flag<G, K> {
    fn new(shape: Shape, graph: G, edges: Vec<Edge>) -> Result<Self, OutOfMemory> {
        let mut critical = links::critical_simplices(shape, graph.links(&edges)?)?;
        critical[0] = memory::collect((0..shape.points as u32).map(K::from))?;
        Ok(Self { shape, graph, edges, critical })
    }

    fn pair(self, scope: Scope) -> Result<Pairing, RipsError> {
        let mut pairing = Pairing::new(self.shape.points);
        pairing.voids.resize(self.shape.max_dimension - 1, Vec::new());
        if !scope.cycles {
            self.for_each_pair(|dimension, pair| self.record(&mut pairing, dimension, pair))?;
            return Ok(pairing);
        }
        let mut births = vec![Vec::new(); self.shape.max_dimension + 1];
        let reduced = Reduced::new(self, |flag, dimension, pair| {
            if dimension > 0 && flag.hole(pair).is_some() {
                memory::push(&mut births[dimension], pair)?;
            }
            flag.record(&mut pairing, dimension, pair)
        })?;
        pairing.simplices = Some(Simplices(Arc::new(move |dimension, bar| {
            let cycle = reduced.representative(dimension, bar, births[dimension][bar])?;
            // Each simplex is a small allocation of its own.
            memory::check((cycle.len() * (dimension + 8) * size_of::<usize>()) as f64)?;
            let vertices = |&simplex| reduced.complex().vertices(dimension, simplex).to_vec();
            Ok::<_, CycleError>(cycle.iter().map(vertices).collect())
        })));
        Ok(pairing)
    }

    fn record(
        &self,
        pairing: &mut Pairing,
        dimension: usize,
        pair: CellPair<K>,
    ) -> Result<(), OutOfMemory> {
        let holes = match dimension {
            0 => {
                return pair
                    .death
                    .map_or(Ok(()), |e| memory::push(&mut pairing.merges, self.edge(e)));
            }
            1 => &mut pairing.loops,
            _ => &mut pairing.voids[dimension - 2],
        };
        self.hole(pair).map_or(Ok(()), |hole| memory::push(holes, hole))
    }

    /// The bar of a pair above H0, if it has a length.
    fn hole(&self, CellPair { birth, death }: CellPair<K>) -> Option<Hole> {
        let (birth, death) = (self.edge(birth), death.map(|simplex| self.edge(simplex)));
        let lasts = death.is_none_or(|death| birth.length < death.length);
        lasts.then(|| Hole { birth, death, companions: Vec::new() })
    }

    #[inline]
    fn edge(&self, simplex: K) -> Edge {
        self.edges[self.shape.packing.rank(simplex) as usize]
    }

    #[inline]
    fn vertices(&self, dimension: usize, simplex: K) -> Vertices {
        match dimension {
            0 => Vertices::of([simplex.low()]),
            _ => self.shape.packing.vertices(dimension, simplex, self.edge(simplex).ends),
        }
    }

    /// Visits the cofacets whose last edge has one of `ranks`, until `visit` says to stop.
    #[inline]
    fn visit_cofacets(
        &self,
        dimension: usize,
        simplex: K,
        ranks: Range<u32>,
        mut visit: impl FnMut(K) -> bool,
    ) {
        let (packing, vertices) = (self.shape.packing, self.vertices(dimension, simplex));
        let own = if dimension == 0 { 0 } else { packing.rank(simplex) };
        // A point whose edges are all earlier makes a cofacet that has this simplex's rank.
        let ranks = if ranks.start <= own { 0..ranks.end } else { ranks };
        self.graph.common_neighbours(&vertices, ranks, |point, rank, farthest| {
            visit(match rank < own {
                true => packing.with_vertex(dimension, simplex, point),
                false => packing.simplex(rank, vertices.without(farthest)),
            })
        });
    }
}

impl<G: Graph, K: Key> ImplicitComplex for Flag<G, K> {
    type Cell = K;

    const HAS_MANY_COFACETS: bool = true;

    fn max_dimension(&self) -> usize {
        self.shape.max_dimension
    }

    fn cells(&self, dimension: usize) -> impl IntoIterator<Item = K> {
        self.critical[dimension].iter().copied()
    }

    fn value(&self, dimension: usize, simplex: K) -> f64 {
        if dimension == 0 { 0.0 } else { self.edge(simplex).length }
    }

    fn cofacets(&self, dimension: usize, simplex: K) -> impl IntoIterator<Item = K> {
        let mut found = Vec::new();
        self.visit_cofacets(dimension, simplex, 0..ABSENT, |cofacet| {
            found.push(cofacet);
            false
        });
        found
    }

    fn facets(&self, dimension: usize, simplex: K) -> Option<impl IntoIterator<Item = K>> {
        let vertices = self.vertices(dimension, simplex);
        Some((0..=dimension).map(move |omitted| {
            let facet = Vertices::of(vertices.without(omitted));
            let pairs = (0..dimension).flat_map(|b| (0..b).map(move |a| (a, b)));
            match pairs.map(|(a, b)| (self.graph.rank(facet[a], facet[b]), a, b)).max() {
                Some((rank, a, b)) => {
                    let others = (0..dimension).filter(|&i| i != a && i != b).map(|i| facet[i]);
                    self.shape.packing.simplex(rank, others)
                }
                None => K::from(facet[0]),
            }
        }))
    }

    #[inline]
    fn first_cofacet(&self, dimension: usize, simplex: K) -> Option<K> {
        let mut first = None;
        let later = if dimension == 0 { 0 } else { self.shape.packing.rank(simplex) + 1 };
        self.visit_cofacets(dimension, simplex, 0..later, |cofacet| {
            first = Some(cofacet);
            true
        });
        let mut ranks = later..later;
        while first.is_none() && (ranks.end as usize) < self.edges.len() {
            ranks = ranks.end..ranks.end.saturating_mul(2).saturating_add(64).min(ABSENT);
            self.visit_cofacets(dimension, simplex, ranks.clone(), |cofacet| {
                first = Some(first.map_or(cofacet, |first| cofacet.min(first)));
                false
            });
        }
        first
    }

    #[inline]
    fn last_facet(&self, dimension: usize, simplex: K) -> Option<K> {
        Some(match dimension {
            1 => K::from(self.vertices(1, simplex)[0]),
            _ => self.shape.packing.without_least(simplex),
        })
    }

    /// First the rest of the edge at which the class was born, where most die, and then steps that
    /// grow with its age.
    #[inline]
    fn horizon(&self, birth: K, reached: K) -> Option<K> {
        let packing = self.shape.packing;
        let (born, rank) = (packing.rank(birth) as usize, packing.rank(reached) as usize);
        let is_new = rank == born && reached != packing.last_of(born as u32);
        let step = if is_new { 0 } else { (rank - born) / 16 + rank / 16 + 256 };
        Some(packing.last_of((rank + step).min(self.edges.len() - 1) as u32))
    }

    #[inline]
    fn cofacets_within(
        &self,
        dimension: usize,
        simplex: K,
        range: RangeInclusive<K>,
        found: &mut Vec<K>,
    ) {
        let [first, last] = [*range.start(), *range.end()].map(|end| self.shape.packing.rank(end));
        self.visit_cofacets(dimension, simplex, first..last + 1, |cofacet| {
            found.push(cofacet);
            false
        });
    }
}
