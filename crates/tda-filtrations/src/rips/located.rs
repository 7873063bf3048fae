//! Where the bars of a cloud are, and their cycles.

use std::collections::BTreeSet;

use tda_core::{BarCells, CellPair, CycleError, Interval, Locator, SavedLocator, Tracer};
use tda_core::{closed_walks, memory};

use super::RipsError;
use super::pairing::{Edge, Hole, Pairing, Scope, Simplices};

/// About what a point takes while its diagram is located.
const BYTES_PER_POINT: f64 = 100.0;

/// A diagram with the points and the cycle of each bar, from [`Rips::locate`](super::Rips::locate).
///
/// A representative lists simplices, each by its points in rising order. The first walk of a loop
/// begins with the bar's `birth_points`.
pub type LocatedDiagram = tda_core::LocatedDiagram<RipsTracer>;

/// A bar with the pairs of points, lower index first, whose edges enter at its ends.
///
/// Where distances tie, one pair is chosen, and always the same one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocatedBar {
    /// The bar.
    pub interval: Interval,
    /// For H0 the component's first point, twice; above that, the edge that closes the loop or the
    /// void.
    pub birth_points: (usize, usize),
    /// For H0 the edge that joins the component to an older one; above that, the longest edge that
    /// is needed to fill the loop or the void. `None` for an essential bar.
    pub death_points: Option<(usize, usize)>,
}

/// The [`Tracer`] of a Rips [`LocatedDiagram`].
#[derive(Clone)]
pub struct RipsTracer(Source);

#[derive(Clone)]
enum Source {
    /// Each loop's [companions](Hole::companions), and the depth and the parent of each point in
    /// the spanning forest.
    Forest {
        companions: Vec<Vec<[u32; 2]>>,
        forest: Vec<(u32, u32)>,
    },
    Reducer(Simplices),
    Saved,
}

impl Pairing {
    pub(super) fn locate(mut self, scope: Scope) -> Result<LocatedDiagram, RipsError> {
        memory::check(BYTES_PER_POINT * (self.points + self.loops.len()) as f64)?;
        self.loops.retain(|hole| hole.interval().lifespan() > 0.0);
        let components = self.components(scope)?;
        let ends = |edge: Option<Edge>| edge.map_or([0; 2], |edge| edge.ends);
        let of_hole = |hole: &Hole| [hole.birth.ends, ends(hole.death)];
        let mut cells =
            vec![Vec::from_iter(components.iter().map(|c| [[c.first; 2], ends(c.death)]))];
        cells.extend(self.holes(scope).map(|holes| holes.iter().map(of_hole).collect()));
        let diagram = self.diagram_with(components.iter().map(|c| c.interval).collect(), scope)?;

        let source = match self.simplices {
            Some(simplices) => Source::Reducer(simplices),
            None => Source::Forest {
                forest: hang_forest(self.points, &self.merges),
                companions: self.loops.into_iter().map(|hole| hole.companions).collect(),
            },
        };
        Ok(LocatedDiagram::from_parts(diagram, cells, RipsTracer(source))?)
    }
}

impl Locator for RipsTracer {
    type Cell = [u32; 2];
    type Bar = LocatedBar;

    fn bar(&self, interval: Interval, cells: CellPair<[u32; 2]>) -> LocatedBar {
        let points = |cell| self.location(cell);
        LocatedBar {
            interval,
            birth_points: points(cells.birth),
            death_points: cells.death.map(points),
        }
    }
}

impl SavedLocator for RipsTracer {
    type Location = (usize, usize);

    fn location(&self, [a, b]: [u32; 2]) -> (usize, usize) {
        (a.min(b) as usize, a.max(b) as usize)
    }

    fn restore(points: BarCells<(usize, usize)>) -> Option<(BarCells<[u32; 2]>, Self)> {
        let cell = |(a, b): (usize, usize)| Some([a.try_into().ok()?, b.try_into().ok()?]);
        let bar = |[birth, death]: [(usize, usize); 2]| Some([cell(birth)?, cell(death)?]);
        let cells = points.into_iter().map(|bars| bars.into_iter().map(bar).collect());
        Some((cells.collect::<Option<_>>()?, Self(Source::Saved)))
    }
}

impl Tracer for RipsTracer {
    type Face = Vec<usize>;
    type Vertex = usize;

    fn representative(
        &self,
        dimension: usize,
        bar: usize,
        cells: CellPair<[u32; 2]>,
    ) -> Result<Vec<Vec<usize>>, CycleError> {
        let simplices = match &self.0 {
            Source::Saved => return Err(CycleError::NotSaved),
            Source::Reducer(simplices) => (simplices.0)(dimension, bar)?,
            Source::Forest { companions, forest } => {
                let edges = [&[cells.birth], &companions[bar][..]].concat();
                close_up(edges, forest).into_iter().map(Vec::from).collect()
            }
        };
        let rising = |mut simplex: Vec<u32>| {
            simplex.sort_unstable();
            simplex.into_iter().map(|point| point as usize).collect()
        };
        Ok(simplices.into_iter().map(rising).collect())
    }

    fn walks(&self, edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
        closed_walks(&Vec::from_iter(edges.iter().filter_map(|edge| edge[..].try_into().ok())))
    }
}

/// Makes `edges` a cycle. Each loose end climbs the forest, the deepest first, until it meets
/// another.
fn close_up(mut edges: Vec<[u32; 2]>, forest: &[(u32, u32)]) -> Vec<[u32; 2]> {
    let mut loose_ends = BTreeSet::new();
    let toggle = |loose_ends: &mut BTreeSet<_>, point: u32| {
        let entry = (forest[point as usize].0, point);
        if !loose_ends.remove(&entry) {
            loose_ends.insert(entry);
        }
    };
    edges.as_flattened().iter().for_each(|&end| toggle(&mut loose_ends, end));
    while let Some((1.., point)) = loose_ends.pop_last() {
        let parent = forest[point as usize].1;
        edges.push([point, parent]);
        toggle(&mut loose_ends, parent);
    }
    edges
}

/// The depth and the parent of each point, when each tree of `merges` hangs from its first point.
fn hang_forest(points: usize, merges: &[Edge]) -> Vec<(u32, u32)> {
    let mut neighbours = vec![smallvec::SmallVec::<[u32; 4]>::new(); points];
    for &Edge { ends: [a, b], .. } in merges {
        neighbours[a as usize].push(b);
        neighbours[b as usize].push(a);
    }
    let mut forest = Vec::from_iter((0..points as u32).map(|point| (0, point)));
    let mut pending = Vec::new();
    for root in 0..points as u32 {
        pending.extend((forest[root as usize].0 == 0).then_some(root));
        while let Some(point) = pending.pop() {
            let (depth, parent) = forest[point as usize];
            for &child in neighbours[point as usize].iter().filter(|&&other| other != parent) {
                forest[child as usize] = (depth + 1, point);
                pending.push(child);
            }
        }
    }
    forest
}
