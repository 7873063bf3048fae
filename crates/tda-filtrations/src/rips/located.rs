//! Diagrams whose bars know their points.

use std::collections::BTreeSet;

use tda_core::{Diagram, DiagramError, ElderForest, Interval};

use super::RipsError;
use super::pairing::{Edge, Loop, Pairing, Scope};
use crate::walks::closed_walks;

/// A bar with the pairs of points, lower index first, whose distances are its ends.
///
/// Where distances tie, one pair is chosen, and always the same one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocatedBar {
    /// The bar.
    pub interval: Interval,
    /// For H0 the component's first point, twice; for H1 the edge that closes the loop.
    pub birth_points: (usize, usize),
    /// For H0 the edge that joins the component to one with an earlier point; for H1 the longest
    /// edge that is needed to fill the loop. `None` for a bar that never dies.
    pub death_points: Option<(usize, usize)>,
}

/// A diagram with the points of each bar and the cycle of each loop, from
/// [`Rips::locate`](super::Rips::locate).
#[derive(Clone, Debug, PartialEq)]
pub struct LocatedDiagram {
    diagram: Diagram,
    bars: [Vec<LocatedBar>; 2],
    loops: Vec<Loop>,
    /// The depth and the parent of each point in the spanning forest.
    forest: Vec<(u32, u32)>,
}

impl LocatedDiagram {
    pub(super) fn new(pairing: Pairing, scope: Scope) -> Result<Self, RipsError> {
        let diagram = pairing.diagram(scope)?;
        let Pairing { points, merges, mut loops } = pairing;

        let component = |first: u32, death: Option<&Edge>| LocatedBar {
            interval: Interval::new(0.0, death.map_or(f64::INFINITY, |edge| edge.length)),
            birth_points: (first as usize, first as usize),
            death_points: death.map(Edge::points),
        };
        let mut sets = ElderForest::new(points as u32);
        let mut components = Vec::with_capacity(points);
        for edge in &merges {
            let merge = sets.join(edge.ends[0], edge.ends[1], |x, y| x < y);
            let merge = merge.filter(|_| edge.length > 0.0);
            components.extend(merge.map(|merge| component(merge.younger, Some(edge))));
        }
        let roots = Vec::from_iter((0..points as u32).filter(|&point| sets.root(point) == point));
        components.extend(roots.iter().map(|&root| component(root, None)));

        loops.retain(|bar| bar.interval().lifespan() > 0.0);
        let holes = loops.iter().map(|bar| LocatedBar {
            interval: bar.interval(),
            birth_points: bar.birth.points(),
            death_points: bar.death.as_ref().map(Edge::points),
        });
        let bars = [components, holes.collect()];
        Ok(Self { diagram, bars, loops, forest: hang_forest(points, &merges, roots) })
    }

    /// The diagram.
    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    /// The diagram alone.
    pub fn into_diagram(self) -> Diagram {
        self.diagram
    }

    /// The bars of one dimension, in the diagram's order.
    ///
    /// # Errors
    /// [`DiagramError::NotComputed`].
    pub fn bars(
        &self,
        dimension: usize,
    ) -> Result<impl ExactSizeIterator<Item = LocatedBar> + '_, DiagramError> {
        self.diagram.bars(dimension)?;
        Ok(self.bars[dimension].iter().copied())
    }

    /// A cycle that stands for H1 bar number `bar`, or `None` if there is no such bar.
    ///
    /// The cycle is there at the bar's birth, and becomes a boundary exactly at its death. It comes
    /// as closed walks of points, each ending where it starts, and the first begins with the bar's
    /// `birth_points`. There can be several, as when a hole surrounds an island. The cycle need not
    /// be the shortest, and its cost is close to linear in its length.
    pub fn cycle(&self, bar: usize) -> Option<Vec<Vec<usize>>> {
        let Loop { birth, companions, .. } = self.loops.get(bar)?;
        let (first, second) = birth.points();
        let mut edges = vec![[first as u32, second as u32]];
        edges.extend(companions);

        // Each loose end climbs the forest, the deepest first, until it meets another.
        let mut loose_ends = BTreeSet::new();
        let toggle = |loose_ends: &mut BTreeSet<_>, point: u32| {
            let entry = (self.forest[point as usize].0, point);
            if !loose_ends.remove(&entry) {
                loose_ends.insert(entry);
            }
        };
        edges.as_flattened().iter().for_each(|&end| toggle(&mut loose_ends, end));
        while let Some((1.., point)) = loose_ends.pop_last() {
            let parent = self.forest[point as usize].1;
            edges.push([point, parent]);
            toggle(&mut loose_ends, parent);
        }
        Some(closed_walks(&Vec::from_iter(edges.iter().map(|ends| ends.map(|end| end as usize)))))
    }
}

/// The depth and the parent of each point, when the trees of `merges` hang from `roots`.
fn hang_forest(points: usize, merges: &[Edge], roots: Vec<u32>) -> Vec<(u32, u32)> {
    let mut neighbours = vec![smallvec::SmallVec::<[u32; 4]>::new(); points];
    for &Edge { ends: [a, b], .. } in merges {
        neighbours[a as usize].push(b);
        neighbours[b as usize].push(a);
    }
    let mut forest = Vec::from_iter((0..points as u32).map(|point| (0, point)));
    let mut pending = roots;
    while let Some(point) = pending.pop() {
        let (depth, parent) = forest[point as usize];
        for &child in neighbours[point as usize].iter().filter(|&&other| other != parent) {
            forest[child as usize] = (depth + 1, point);
            pending.push(child);
        }
    }
    forest
}
