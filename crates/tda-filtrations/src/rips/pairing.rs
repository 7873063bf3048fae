//! What an engine is asked for, and what it finds.

use std::sync::Arc;

use tda_core::{CycleError, Diagram, Direction, ElderForest, Interval, OutOfMemory, memory};

use super::RipsError;

/// How much of the filtration to compute.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scope {
    /// The longest edge that enters, or ∞.
    pub(super) max_scale: f64,
    pub(super) max_dimension: usize,
    /// Whether the way to each bar's cycle is wanted.
    pub(super) cycles: bool,
}

impl Scope {
    /// Whether H1 is wanted.
    #[inline]
    pub(super) fn loops(self) -> bool {
        self.max_dimension >= 1
    }

    /// Whether anything above H1 is.
    pub(super) fn voids(self) -> bool {
        self.max_dimension >= 2
    }

    /// The longest edge that enters. An infinite distance is never an edge.
    pub(super) fn limit(self) -> f64 {
        self.max_scale.min(f64::MAX)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edge {
    pub(super) length: f64,
    pub(super) ends: [u32; 2],
}

impl Edge {
    pub(super) fn new(length: f64, a: usize, b: usize) -> Self {
        Self { length, ends: [a as u32, b as u32] }
    }

    /// The two points, the lower first.
    pub(super) fn points(&self) -> (usize, usize) {
        let [a, b] = self.ends;
        (a.min(b) as usize, a.max(b) as usize)
    }

    /// Refuses an edge between two points whose distance has overflowed.
    #[inline]
    pub(super) fn check_finite(&self) -> Result<(), RipsError> {
        let (first, second) = self.points();
        if self.length.is_finite() { Ok(()) } else { Err(RipsError::TooFar { first, second }) }
    }

    /// Sorts edges by length. No length is negative, so the bits order as the numbers do.
    pub(super) fn order(&self) -> (u64, [u32; 2]) {
        (self.length.to_bits(), self.ends)
    }
}

/// The edges up to the maximum scale, with no pair twice.
pub(super) struct EdgeList {
    pub(super) points: usize,
    pub(super) edges: Vec<Edge>,
    /// The value at which each point enters; empty if all enter at zero.
    pub(super) births: Vec<f64>,
}

/// A bar above H0.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hole {
    pub(super) birth: Edge,
    pub(super) death: Option<Edge>,
    /// From the H1 engines: older edges outside the spanning forest. With `birth`, and closed up
    /// through the forest, they make the cycle that is filled at `death`.
    pub(super) companions: Vec<[u32; 2]>,
}

impl Hole {
    pub(super) fn interval(&self) -> Interval {
        Interval::new(self.birth.length, self.death.map_or(f64::INFINITY, |edge| edge.length))
    }
}

/// A bar of H0.
pub(super) struct Component {
    pub(super) interval: Interval,
    /// Its oldest point.
    pub(super) first: u32,
    pub(super) death: Option<Edge>,
}

type Trace = dyn Fn(usize, usize) -> Result<Vec<Vec<u32>>, CycleError> + Send + Sync;

/// Finds the simplices of a cycle, from the dimension and the number of its bar.
#[derive(Clone)]
pub(super) struct Simplices(pub(super) Arc<Trace>);

impl Simplices {
    fn renamed(self, names: Vec<u32>) -> Self {
        Self(Arc::new(move |dimension, bar| {
            let mut simplices = (self.0)(dimension, bar)?;
            simplices.iter_mut().flatten().for_each(|point| *point = names[*point as usize]);
            Ok(simplices)
        }))
    }
}

/// The edges at which bars begin and end. Some of the bars of H0 and H1 may have zero length.
#[derive(Default)]
pub(super) struct Pairing {
    pub(super) points: usize,
    /// The value at which each point enters; empty if all enter at zero.
    pub(super) births: Vec<f64>,
    /// The minimum spanning forest, shortest edge first.
    pub(super) merges: Vec<Edge>,
    pub(super) loops: Vec<Hole>,
    /// From H2 up. Dimensions that are missing are empty.
    pub(super) voids: Vec<Vec<Hole>>,
    /// Where the reducer ran, and cycles are wanted.
    pub(super) simplices: Option<Simplices>,
}

impl Pairing {
    pub(super) fn new(points: usize) -> Self {
        Self { points, ..Self::default() }
    }

    pub(super) fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let holes = self.loops.iter_mut().chain(self.voids.iter_mut().flatten());
        let of_holes = holes.flat_map(|bar| std::iter::once(&mut bar.birth).chain(&mut bar.death));
        self.merges.iter_mut().chain(of_holes)
    }

    /// Calls each point `names[point]`.
    pub(super) fn rename(&mut self, names: &[u32]) {
        let rename = |ends: &mut [u32; 2]| *ends = ends.map(|point| names[point as usize]);
        self.edges_mut().for_each(|edge| rename(&mut edge.ends));
        self.loops.iter_mut().flat_map(|bar| &mut bar.companions).for_each(rename);
        self.simplices = self.simplices.take().map(|simplices| simplices.renamed(names.to_vec()));
    }

    /// Forgets all that happens to H0 and H1 above `scale`.
    pub(super) fn cut_off(&mut self, scale: f64) {
        self.merges.retain(|edge| edge.length <= scale);
        self.loops.retain_mut(|bar| {
            bar.death.take_if(|edge| edge.length > scale);
            bar.birth.length <= scale
        });
    }

    /// The bars of each dimension in `scope` above H0.
    pub(super) fn holes(&self, scope: Scope) -> impl Iterator<Item = &[Hole]> {
        let found = std::iter::once(&self.loops).chain(&self.voids).map(Vec::as_slice);
        found.chain(std::iter::repeat(&[][..])).take(scope.max_dimension)
    }

    /// The bars of H0 that have a length, by the elder rule: those of `merges`, then the essential.
    pub(super) fn components(&self, scope: Scope) -> Result<Vec<Component>, OutOfMemory> {
        let birth = |point: u32| self.births.get(point as usize).map_or(0.0, |birth| birth + 0.0);
        let mut components = Vec::new();
        memory::reserve(&mut components, self.points)?;
        let mut add = |first: u32, death: Option<Edge>| {
            let interval =
                Interval::new(birth(first), death.map_or(f64::INFINITY, |edge| edge.length));
            if interval.birth < interval.death && interval.birth <= scope.max_scale {
                components.push(Component { interval, first, death });
            }
        };
        let mut sets = ElderForest::try_new(self.points as u32)?;
        for &edge in &self.merges {
            let merge = sets.join(edge.ends[0], edge.ends[1], |x, y| (birth(x), x) < (birth(y), y));
            merge.into_iter().for_each(|merge| add(merge.younger, Some(edge)));
        }
        (0..self.points as u32)
            .filter(|&point| sets.root(point) == point)
            .for_each(|root| add(root, None));
        Ok(components)
    }

    /// The diagram, whose bars are in the order of `merges` and of the holes.
    pub(super) fn diagram(&self, scope: Scope) -> Result<Diagram, RipsError> {
        let mut components = Vec::new();
        memory::reserve(&mut components, self.points)?;
        if self.births.is_empty() {
            components.extend(self.merges.iter().map(|edge| Interval::new(0.0, edge.length)));
            components.resize(self.points, Interval::new(0.0, f64::INFINITY));
        } else {
            components.extend(self.components(scope)?.iter().map(|component| component.interval));
        }
        self.diagram_with(components, scope)
    }

    pub(super) fn diagram_with(
        &self,
        h0: Vec<Interval>,
        scope: Scope,
    ) -> Result<Diagram, RipsError> {
        let mut dimensions = Vec::with_capacity(scope.max_dimension + 1);
        dimensions.push(h0);
        for holes in self.holes(scope) {
            dimensions.push(memory::collect(holes.iter().map(Hole::interval))?);
        }
        Ok(Diagram::new(Direction::Rising, dimensions)?.with_max_scale(scope.max_scale)?)
    }
}
