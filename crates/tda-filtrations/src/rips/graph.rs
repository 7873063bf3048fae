//! Weighted graphs as input.

use petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable};
use tda_core::{Diagram, Scalar};

use super::pairing::Edge;
use super::{LocatedDiagram, Rips, RipsComplex, RipsError, distances, sparse};

impl Rips {
    /// The persistence diagram of a petgraph graph whose edge weights are lengths.
    ///
    /// Each edge enters at its weight, and each triangle with its last edge. Nodes that no edge
    /// joins are never joined: this is not the shortest-path metric. Directions and self-loops are
    /// ignored, and of parallel edges the lightest counts. Memory follows the number of edges.
    ///
    /// ```
    /// use petgraph::graph::UnGraph;
    /// use tda_filtrations::{Interval, Rips};
    ///
    /// let edges = [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0), (3, 0, 2.0), (0, 2, 5.0)];
    /// let diagram = Rips::new().persistence_of_graph(&UnGraph::<(), f64>::from_edges(edges))?;
    /// assert_eq!(diagram.bars(1)?, [Interval::new(2.0, 5.0)]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    ///
    /// # Errors
    /// A [`RipsError`] that names a negative or NaN weight, or an option that cannot be taken.
    pub fn persistence_of_graph<G>(&self, graph: G) -> Result<Diagram, RipsError>
    where
        G: IntoEdgeReferences<EdgeWeight: Scalar> + IntoNodeIdentifiers + NodeIndexable,
    {
        let scope = self.scope(false)?;
        let (points, edges) = list_edges(graph, scope.limit())?;
        Ok(sparse::pair(points, edges, scope).diagram(scope)?)
    }

    /// As [`locate`](Self::locate), for a graph. Nodes are numbered in the order in which the
    /// graph lists them, which for a `Graph` is their index.
    ///
    /// # Errors
    /// As [`persistence_of_graph`](Self::persistence_of_graph).
    pub fn locate_in_graph<G>(&self, graph: G) -> Result<LocatedDiagram, RipsError>
    where
        G: IntoEdgeReferences<EdgeWeight: Scalar> + IntoNodeIdentifiers + NodeIndexable,
    {
        let scope = self.scope(true)?;
        let (points, edges) = list_edges(graph, scope.limit())?;
        LocatedDiagram::new(sparse::pair(points, edges, scope), scope)
    }

    /// As [`complex`](Self::complex), for a graph, with nodes numbered as in
    /// [`locate_in_graph`](Self::locate_in_graph).
    ///
    /// # Errors
    /// As [`persistence_of_graph`](Self::persistence_of_graph) and [`complex`](Self::complex).
    pub fn complex_of_graph<G>(&self, graph: G) -> Result<RipsComplex, RipsError>
    where
        G: IntoEdgeReferences<EdgeWeight: Scalar> + IntoNodeIdentifiers + NodeIndexable,
    {
        let (points, edges) = list_edges(graph, self.checked_scale()?.min(f64::MAX))?;
        RipsComplex::new(self, points, edges)
    }
}

/// The number of nodes, and the lightest edge of each pair that has one within `limit`.
fn list_edges<G>(graph: G, limit: f64) -> Result<(usize, Vec<Edge>), RipsError>
where
    G: IntoEdgeReferences<EdgeWeight: Scalar> + IntoNodeIdentifiers + NodeIndexable,
{
    // A stable graph has gaps in its indices.
    let mut numbers = vec![0; graph.node_bound()];
    let mut points = 0;
    for node in graph.node_identifiers() {
        numbers[graph.to_index(node)] = points;
        points += 1;
    }

    let mut edges = Vec::new();
    for edge in graph.edge_references() {
        let (from, to) = (graph.to_index(edge.source()), graph.to_index(edge.target()));
        let value = as_f64(*edge.weight());
        if value.is_nan() || value < 0.0 {
            return Err(RipsError::InvalidWeight { from, to, value });
        }
        let (a, b) = (numbers[from], numbers[to]);
        if a != b && value <= limit {
            edges.push(Edge::new(value.abs(), a.max(b), a.min(b)));
        }
    }
    edges.sort_unstable_by_key(|edge| (edge.ends, edge.length.to_bits()));
    edges.dedup_by_key(|edge| edge.ends);
    distances::check_edge_count(points, edges.len() as f64)?;
    Ok((points, edges))
}

fn as_f64(weight: impl Scalar) -> f64 {
    weight.as_()
}
