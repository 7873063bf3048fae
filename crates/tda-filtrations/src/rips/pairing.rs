//! What an engine is asked for, and what it finds.

use tda_core::{Diagram, DiagramError, Direction, Interval};

use super::RipsError;

/// How much of the filtration to compute.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scope {
    /// The longest edge that enters, or ∞.
    pub(super) max_scale: f64,
    /// Whether H1 is wanted.
    pub(super) loops: bool,
    /// Whether [`Loop::companions`] is wanted.
    pub(super) cycles: bool,
}

impl Scope {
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

/// An H1 bar.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Loop {
    pub(super) birth: Edge,
    pub(super) death: Option<Edge>,
    /// Older edges outside the spanning forest. With `birth`, and closed up through the forest,
    /// they make the cycle that is filled at `death`.
    pub(super) companions: Vec<[u32; 2]>,
}

impl Loop {
    pub(super) fn interval(&self) -> Interval {
        Interval::new(self.birth.length, self.death.map_or(f64::INFINITY, |edge| edge.length))
    }
}

/// The edges at which bars begin and end. Some of the bars may have zero length.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Pairing {
    pub(super) points: usize,
    /// The minimum spanning forest, shortest edge first.
    pub(super) merges: Vec<Edge>,
    pub(super) loops: Vec<Loop>,
}

impl Pairing {
    pub(super) fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let loops = self.loops.iter_mut();
        let of_loops = loops.flat_map(|bar| std::iter::once(&mut bar.birth).chain(&mut bar.death));
        self.merges.iter_mut().chain(of_loops)
    }

    /// Calls each point `names[point]`.
    pub(super) fn rename(&mut self, names: &[u32]) {
        let rename = |ends: &mut [u32; 2]| *ends = ends.map(|point| names[point as usize]);
        self.edges_mut().for_each(|edge| rename(&mut edge.ends));
        self.loops.iter_mut().flat_map(|bar| &mut bar.companions).for_each(rename);
    }

    /// Forgets all that happens above `scale`.
    pub(super) fn cut_off(&mut self, scale: f64) {
        self.merges.retain(|edge| edge.length <= scale);
        self.loops.retain_mut(|bar| {
            bar.death.take_if(|edge| edge.length > scale);
            bar.birth.length <= scale
        });
    }

    /// The diagram, whose bars are in the order of `merges` and of `loops`.
    pub(super) fn diagram(&self, scope: Scope) -> Result<Diagram, DiagramError> {
        let mut components = Vec::with_capacity(self.points);
        components.extend(self.merges.iter().map(|edge| Interval::new(0.0, edge.length)));
        components.resize(self.points, Interval::new(0.0, f64::INFINITY));
        let loops = scope.loops.then(|| self.loops.iter().map(Loop::interval).collect());
        let dimensions = std::iter::once(components).chain(loops).collect();
        Diagram::new(Direction::Rising, dimensions)?.with_max_scale(scope.max_scale)
    }
}
