//! The saddle graph: each edge joins two minima and, at once, two maxima.
//!
//! Invariants: nodes and edges are in order of location, which breaks ties as the pixels' total
//! order does, and each side is connected. Node 0 of the maxima is the outside, if there is one.

use tda_core::OutOfMemory;

use super::{DOWN, UP};
use crate::cubical::bars::Location;
use crate::cubical::events::Events;
use crate::memory;

#[derive(Debug, Default)]
pub(super) struct Graph<P> {
    /// The minima and the maxima.
    pub(super) nodes: [Events<P>; 2],
    pub(super) edges: Events<P>,
    /// The two ends of each edge, on each side.
    pub(super) ends: [Vec<[u32; 2]>; 2],
}

impl<P: Location> Graph<P> {
    /// Leaves only the outside, if any, with room for so many edges and for so many nodes a side.
    pub(super) fn reset(&mut self, edges: usize, nodes: usize, has_outside: bool) {
        self.edges.reset(edges);
        for side in [DOWN, UP] {
            self.nodes[side].reset(nodes);
            self.ends[side].clear();
            memory::reserve(&mut self.ends[side], edges);
        }
        if has_outside {
            self.nodes[UP].push((f64::INFINITY, P::default()));
        }
    }

    /// Makes room for all that so many more pixels can bring, as a checkerboard's do.
    #[inline]
    pub(super) fn reserve(&mut self, pixels: usize) -> Result<(), OutOfMemory> {
        self.edges.reserve(2 * pixels)?;
        self.nodes.iter_mut().try_for_each(|nodes| nodes.reserve(pixels))?;
        self.ends.iter_mut().try_for_each(|ends| tda_core::memory::reserve(ends, 2 * pixels))
    }

    #[inline(always)]
    pub(super) fn resize_edges(&mut self, len: usize) {
        self.edges.resize(len);
        self.ends.iter_mut().for_each(|ends| ends.resize(len, [0; 2]));
    }
}
