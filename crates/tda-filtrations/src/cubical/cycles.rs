//! A loop of pixels for each H1 bar.
//!
//! When a bar is born, its hole is the part of the image that is still missing around the pixel
//! that will end it. The outline of that part is there from the bar's birth and is filled exactly
//! at its death. A loop around a periodic axis has no hole: it is the edge that closes it, and the
//! shortest way back over earlier edges.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};
use tda_core::FilteredComplex;

use super::{CubicalComplex, LocatedDiagram};
use crate::walks::closed_walks;

/// A located diagram that can trace the loop of each H1 bar, from
/// [`Cubical::cycles`](super::Cubical::cycles). It holds a copy of the image.
#[derive(Clone, Debug)]
pub struct Cycles {
    pub(super) complex: CubicalComplex,
    pub(super) located: LocatedDiagram,
    pub(super) seeds: Vec<Seed>,
}

/// The cell from which an H1 bar's loop is found.
#[derive(Clone, Copy, Debug)]
pub(super) enum Seed {
    /// The last cell of its hole.
    Hole(usize),
    /// The edge that closes a loop around a periodic axis.
    Closing(usize),
}

impl Cycles {
    /// The diagram, with the pixels at which each bar is born and dies.
    pub fn located(&self) -> &LocatedDiagram {
        &self.located
    }

    /// A cycle that stands for H1 bar number `bar`, or `None` if there is no such bar.
    ///
    /// The cycle is there at the bar's birth, and becomes a boundary exactly at its death. It is
    /// one closed walk of pixels, as `(row, col)`, or several where a hole surrounds islands. Each
    /// pixel of a walk touches the next, and the last is the first again. The cost is close to
    /// linear in the area of the hole.
    pub fn cycle(&self, bar: usize) -> Option<Vec<Vec<(usize, usize)>>> {
        let diagram = self.located.diagram();
        let birth = diagram.direction().sign() * diagram.bars(1).ok()?.get(bar)?.birth;
        let edges = match self.seeds[bar] {
            Seed::Hole(cell) => self.outline(cell, birth),
            Seed::Closing(edge) => self.close(edge),
        };
        // Edges are nodes of the walk too, since on a short periodic axis two can share both ends.
        let halves =
            |edge: usize| self.complex.boundary(edge).into_iter().map(move |end| [end, edge]);
        let walks = closed_walks(&Vec::from_iter(edges.into_iter().flat_map(halves)));
        Some(walks.iter().map(|cells| self.complex.pixels_along(cells)).collect())
    }

    /// The edges around the cells that are later than `birth` and connected to `seed`.
    fn outline(&self, seed: usize, birth: f64) -> Vec<usize> {
        let complex = &self.complex;
        let mut hole = HashSet::from_iter([seed]);
        let (mut pending, mut outline) = (vec![seed], BTreeSet::new());
        while let Some(cell) = pending.pop() {
            for next in complex.beside(cell) {
                if complex.level(next) > birth {
                    pending.extend(hole.insert(next).then_some(next));
                } else if complex.dimension(cell) == 2 && !outline.remove(&next) {
                    outline.insert(next);
                }
            }
        }
        outline.into_iter().collect()
    }

    /// `closing` and the fewest edges that precede it, in the reducer's order, and join its ends.
    fn close(&self, closing: usize) -> Vec<usize> {
        let complex = &self.complex;
        let far_end = |edge, end| complex.boundary(edge).into_iter().fold(end, |a, b| a ^ b);
        let start = complex.boundary(closing).into_iter().next().expect("an edge has ends");
        let mut end = far_end(closing, start);
        let mut reached_by = HashMap::from_iter([(start, closing)]);
        let mut pending = VecDeque::from([start]);
        while let Some(vertex) = pending.pop_front().filter(|&vertex| vertex != end) {
            for edge in complex.beside(vertex) {
                let next = far_end(edge, vertex);
                let is_earlier = (complex.level(edge), edge) < (complex.level(closing), closing);
                if is_earlier && !reached_by.contains_key(&next) {
                    reached_by.insert(next, edge);
                    pending.push_back(next);
                }
            }
        }
        let mut edges = vec![closing];
        while end != start {
            edges.push(reached_by[&end]);
            end = far_end(reached_by[&end], end);
        }
        edges
    }
}
