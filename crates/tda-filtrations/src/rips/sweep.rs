//! H0 and H1 in one pass over the edges, shortest first, without listing a triangle.
//!
//! The idea of carrying classes on edges is that of RedZeD (arXiv 2606.06310).
//!
//! **Invariant.** Each edge that has entered carries a class, a sum of living generators, such
//! that the homology class of any cycle is the sum over its edges. Edges of the spanning forest
//! carry zero, and the three edges of a triangle add up to zero.
//!
//! When the edge `ab` enters, each vertex `c` of its link, which is each common neighbour, gives a
//! cofacet `abc` that enters with it. The class of a cofacet is that of the path `a–c–b`.
//!
//! - With no cofacet, the edge joins two components, or else closes a loop and carries a new
//!   generator.
//! - Otherwise it takes the class of one cofacet. Wherever another has a different class, the two
//!   fill the loop between their paths, and the youngest generator in the difference dies.
//!
//! Few cofacets need a look. All those over two edges of class zero agree. So do two cofacets whose
//! third vertices are neighbours, because two older triangles lie between them.

use tda_core::{ElderForest, OutOfMemory, memory};

use super::classes::{Class, Classes, ZERO};
use super::pairing::{Edge, Hole, Pairing, Scope};

/// The edges that have entered, with their classes. An edge is *marked* unless its class is known
/// to be zero.
pub(super) trait Adjacency {
    fn insert(&mut self, a: usize, b: usize, class: Class);

    fn has_cofacet(&self, a: usize, b: usize) -> bool;

    /// Lists the up-to-date classes along enough cofacets over a marked edge that every other such
    /// cofacet agrees with one of them. Returns whether there is also a cofacet with no marked
    /// edge.
    fn marked_cofacets(
        &mut self,
        a: usize,
        b: usize,
        classes: &mut Classes,
        cofacets: &mut Vec<[Class; 2]>,
    ) -> bool;
}

/// A large sweep checks its memory once in this many edges.
pub(super) const EDGES_A_CHECK: usize = 1 << 16;

pub(super) struct Sweep {
    scope: Scope,
    forest: ElderForest,
    classes: Classes,
    /// Every generator so far, oldest first, with the edge that started it.
    births: Vec<(Class, Edge)>,
    cofacets: Vec<[Class; 2]>,
    pairing: Pairing,
}

impl Sweep {
    pub(super) fn new(points: usize, scope: Scope) -> Self {
        Self {
            scope,
            forest: ElderForest::new(points as u32),
            classes: Classes::new(points),
            births: Vec::with_capacity(points),
            cofacets: Vec::new(),
            pairing: Pairing { merges: Vec::with_capacity(points), ..Pairing::new(points) },
        }
    }

    /// Makes room for what `edges` more edges can bring, so that no large list grows unchecked.
    pub(super) fn reserve(&mut self, edges: usize) -> Result<(), OutOfMemory> {
        self.classes.reserve(edges)?;
        memory::reserve(&mut self.births, edges)?;
        memory::reserve(&mut self.pairing.loops, edges + self.classes.living())
    }

    #[inline]
    pub(super) fn living_loops(&self) -> usize {
        self.classes.living()
    }

    /// Whether nothing is left to end: no loop, or for H0 alone, no second component.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        match self.scope.loops() {
            true => self.classes.living() == 0,
            false => self.pairing.merges.len() + 1 >= self.pairing.points,
        }
    }

    /// Lets the next edge enter. Its `length` is asked for only if a bar begins or ends there.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        graph: &mut impl Adjacency,
        [a, b]: [usize; 2],
        length: impl Fn() -> f64,
    ) {
        if !self.scope.loops() {
            self.connect(a, b, length);
            return;
        }

        let edge = || Edge::new(length(), a, b);
        self.cofacets.clear();
        let has_zero_cofacet = match self.classes.living() {
            0 => graph.has_cofacet(a, b),
            _ => graph.marked_cofacets(a, b, &mut self.classes, &mut self.cofacets),
        };
        let mut class = if has_zero_cofacet {
            ZERO
        } else if let Some(cofacet) = self.cofacets.pop() {
            self.classes.add(cofacet)
        } else if self.connect(a, b, &length) {
            ZERO
        } else {
            let generator = self.classes.new_generator();
            self.births.push((generator, edge()));
            generator
        };

        for &cofacet in &self.cofacets {
            if let Some(bounded) = self.classes.equate(class, cofacet) {
                self.pairing.loops.extend(hole(&self.births, bounded, edge(), self.scope));
                class = self.classes.current(class);
            }
        }
        graph.insert(a, b, class);
    }

    /// The classes, and the generators that live, oldest first.
    pub(super) fn living(&mut self) -> (&mut Classes, Vec<Class>) {
        let generators = self.births.iter().map(|&(generator, _)| generator);
        let living = generators.filter(|&generator| self.classes.is_alive(generator)).collect();
        (&mut self.classes, living)
    }

    /// Ends the youngest of some living `generators`, whose sum becomes a boundary at `death`.
    pub(super) fn fill(&mut self, generators: impl Iterator<Item = Class>, death: Edge) {
        let sum = generators.fold(ZERO, |sum, generator| self.classes.add([sum, generator]));
        let bounded = self.classes.equate(sum, [ZERO; 2]).unwrap_or_default();
        self.pairing.loops.extend(hole(&self.births, bounded, death, self.scope));
    }

    /// Lets an edge enter for H0 alone, and says whether it joined two components.
    #[inline]
    pub(super) fn connect(&mut self, a: usize, b: usize, length: impl Fn() -> f64) -> bool {
        let joins = self.forest.join(a as u32, b as u32, |x, y| x < y).is_some();
        if joins {
            self.pairing.merges.push(Edge::new(length(), a, b));
        }
        joins
    }

    /// Ends the sweep. The loops that still live die at `death`, or never.
    pub(super) fn finish(mut self, death: Option<Edge>) -> Pairing {
        let living = self.births.iter().filter(|(generator, _)| self.classes.is_alive(*generator));
        let loops = living.map(|&(_, birth)| Hole { birth, death, companions: Vec::new() });
        self.pairing.loops.extend(loops);
        self.pairing
    }
}

/// The bar that ends when the sum of the `bounded` generators is filled, if it has a length.
fn hole(births: &[(Class, Edge)], bounded: &[Class], death: Edge, scope: Scope) -> Option<Hole> {
    let (&youngest, older) = bounded.split_last()?;
    let (birth, older) = (birth_of(births, youngest), if scope.cycles { older } else { &[] });
    let companions = older.iter().map(|&generator| birth_of(births, generator).ends);
    (birth.length < death.length).then(|| Hole {
        birth,
        death: Some(death),
        companions: companions.collect(),
    })
}

fn birth_of(births: &[(Class, Edge)], generator: Class) -> Edge {
    births[births.partition_point(|&(older, _)| older < generator)].1
}
