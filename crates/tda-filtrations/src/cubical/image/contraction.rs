//! Pairs each edge of the saddle graph with the minimum or the maximum whose bar it ends.
//!
//! Take a node and the first of its edges that the sweep meets. If that edge leads to an older
//! node, the node dies there, whatever else the graph holds. Every node can be tried at once, with
//! no sort, and the edges that served are contracted. An edge ends a bar on exactly one side, so
//! it is then dropped from both. On usual images a round removes well over half of the graph, in
//! passes that go through memory in order. When a round gains little, what is left is sorted and
//! run through union-find.
//!
//! Invariants: nodes and edges stay in order of place, which breaks ties as the pixels' total
//! order does; each side is connected; and there are as many edges as nodes, less two.

use std::hint::select_unpredictable as select;

use fearless_simd::dispatch;
use tda_core::ElderForest;

use super::{DOWN, UP};
use crate::VectorLevel;
use crate::cubical::bars::{BarWriter, Bars, Place};

/// So few edges are quicker to sort.
const FEW_EDGES: usize = 12;
/// Marks an entry of `heirs` that is already a node of the next round.
const SETTLED: u32 = 1 << 31;
/// Nodes that are tried between two extensions of the bars.
const BATCH: usize = 512;

/// A level as an integer of the same order, which is quicker to choose between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(i64);

impl Key {
    const OUTSIDE: Self = Self(i64::MAX);

    #[inline(always)]
    pub(super) fn of(level: f64) -> Self {
        Self(Self::mirror_negatives(level.to_bits() as i64))
    }

    #[inline(always)]
    fn level(self) -> f64 {
        f64::from_bits(Self::mirror_negatives(self.0) as u64)
    }

    #[inline(always)]
    fn mirror_negatives(bits: i64) -> i64 {
        bits ^ (bits >> 63 & i64::MAX)
    }

    /// A key that the sweep of `side` meets after every pixel's.
    const fn last(side: usize) -> Self {
        Self(if side == DOWN { i64::MAX } else { i64::MIN })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge<P> {
    pub(super) key: Key,
    /// Two minima, and two maxima.
    pub(super) ends: [[u32; 2]; 2],
    pub(super) place: P,
}

/// The first edge at a node that the sweep meets, loops aside.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
struct FirstEdge {
    key: Key,
    edge: u32,
}

/// The minima, or the maxima with the outside as node 0.
#[derive(Debug, Default)]
struct Side<const SIDE: usize, P> {
    keys: Vec<Key>,
    places: Vec<P>,
    first_edges: Vec<FirstEdge>,
    /// The node that takes each one's place in the next round.
    heirs: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Graph<P> {
    minima: Side<DOWN, P>,
    maxima: Side<UP, P>,
    edges: Vec<Edge<P>>,
    is_spent: Vec<bool>,
    /// A list of nodes or of edges that is being worked through.
    queue: Vec<u32>,
}

impl<P: Place> Graph<P> {
    pub(super) fn clear(&mut self) {
        self.minima.truncate(0);
        self.maxima.truncate(0);
        self.edges.clear();
        self.add_nodes(UP, [Key::OUTSIDE].into_iter(), [P::default()].into_iter());
    }

    #[inline(always)]
    pub(super) fn node_count(&self, side: usize) -> usize {
        if side == DOWN { self.minima.keys.len() } else { self.maxima.keys.len() }
    }

    #[inline(always)]
    pub(super) fn add_nodes(
        &mut self,
        side: usize,
        new_keys: impl Iterator<Item = Key>,
        new_places: impl Iterator<Item = P>,
    ) {
        let (keys, places) = match side {
            DOWN => (&mut self.minima.keys, &mut self.minima.places),
            _ => (&mut self.maxima.keys, &mut self.maxima.places),
        };
        keys.extend(new_keys);
        places.extend(new_places);
    }

    /// To be called after the last node and before the first edge.
    pub(super) fn reserve_edges(&mut self) {
        self.edges.reserve_exact(self.node_count(DOWN) + self.node_count(UP) - 2);
        self.minima.forget_edges();
        self.maxima.forget_edges();
    }

    #[inline(always)]
    pub(super) fn add_edges(&mut self, edges: impl Iterator<Item = Edge<P>>) {
        let first = self.edges.len();
        self.edges.extend(edges);
        let first_edges = [&mut self.minima.first_edges[..], &mut self.maxima.first_edges[..]];
        let [down, up] = first_edges;
        for (edge, index) in self.edges[first..].iter().zip(first as u32..) {
            offer::<DOWN, P>(down, edge, index);
            offer::<UP, P>(up, edge, index);
        }
    }

    /// The bars of H0 and H1. `sign` turns levels into values.
    pub(super) fn pair(&mut self, sign: f64, vectors: VectorLevel) -> [Bars<P>; 2] {
        let [mut h0, mut h1] = [DOWN, UP].map(|side| Bars::with_capacity(self.node_count(side)));
        let mut before = usize::MAX;
        while self.edges.len() > FEW_EDGES && self.edges.len() <= before - before / 6 {
            before = self.edges.len();
            dispatch!(vectors.0, _ => self.contract(sign, &mut h0, &mut h1));
        }
        self.edges.sort_unstable_by_key(|edge| edge.key);
        let oldest = self.minima.sweep(self.edges.iter(), sign, &mut h0);
        self.maxima.sweep(self.edges.iter().rev(), sign, &mut h1);
        h0.add(1, sign, |bars| {
            let birth = (self.minima.keys[oldest].level(), self.minima.places[oldest]);
            bars.push_if(true, birth, (f64::INFINITY, P::default()));
        });
        [h0, h1]
    }

    #[inline(always)]
    fn contract(&mut self, sign: f64, h0: &mut Bars<P>, h1: &mut Bars<P>) {
        let Self { minima, maxima, edges, is_spent, queue } = self;
        is_spent.clear();
        is_spent.resize(edges.len(), false);
        queue.resize(edges.len() + 1, 0);
        minima.retire(edges, is_spent, queue, sign, h0);
        maxima.retire(edges, is_spent, queue, sign, h1);

        let mut left = 0;
        for (&is_spent, index) in is_spent.iter().zip(0..) {
            queue[left] = index;
            left += usize::from(!is_spent);
        }
        let (down, up) = (&mut minima.first_edges[..], &mut maxima.first_edges[..]);
        let (heirs, survivors) = ([&minima.heirs[..], &maxima.heirs[..]], &mut edges[..]);
        for (&old, new) in queue[..left].iter().zip(0..) {
            let mut edge = survivors[old as usize];
            for side in [DOWN, UP] {
                let [a, b] = edge.ends[side];
                edge.ends[side] =
                    [heirs[side][a as usize] ^ SETTLED, heirs[side][b as usize] ^ SETTLED];
            }
            survivors[new as usize] = edge;
            offer::<DOWN, P>(down, &edge, new);
            offer::<UP, P>(up, &edge, new);
        }
        edges.truncate(left);
    }
}

/// Shows `edge` to its two ends on one side. Edges come in order of place, and the sweep of the
/// maxima runs against that order, so there a tie goes to the newcomer.
#[inline(always)]
fn offer<const SIDE: usize, P>(first_edges: &mut [FirstEdge], edge: &Edge<P>, index: u32) {
    let [a, b] = edge.ends[SIDE];
    let key = select(a == b, Key::last(SIDE), edge.key);
    for node in [a, b] {
        let first = &mut first_edges[node as usize];
        let FirstEdge { key: old_key, edge: old_index } = *first;
        let wins = if SIDE == DOWN { key < old_key } else { key >= old_key };
        *first =
            FirstEdge { key: select(wins, key, old_key), edge: select(wins, index, old_index) };
    }
}

impl<const SIDE: usize, P: Place> Side<SIDE, P> {
    fn truncate(&mut self, nodes: usize) {
        self.keys.truncate(nodes);
        self.places.truncate(nodes);
    }

    #[inline(always)]
    fn forget_edges(&mut self) {
        self.first_edges.clear();
        self.first_edges.resize(self.keys.len(), FirstEdge { key: Key::last(SIDE), edge: 0 });
    }

    #[inline(always)]
    fn is_older(keys: &[Key], a: u32, b: u32) -> bool {
        let rank = |node: u32| i128::from(keys[node as usize].0) << 64 | i128::from(node);
        if SIDE == DOWN { rank(a) < rank(b) } else { rank(a) > rank(b) }
    }

    #[inline(always)]
    fn push_if(bars: &mut BarWriter<P>, dies: bool, node: (Key, P), edge: &Edge<P>) {
        let (extremum, saddle) = ((node.0.level(), node.1), (edge.key.level(), edge.place));
        match SIDE {
            DOWN => bars.push_if(dies, extremum, saddle),
            _ => bars.push_if(dies, saddle, extremum),
        }
    }

    /// Ends each node whose first edge leads to an older one, and renumbers the others.
    #[inline(always)]
    fn retire(
        &mut self,
        edges: &[Edge<P>],
        is_spent: &mut [bool],
        unsettled: &mut [u32],
        sign: f64,
        bars: &mut Bars<P>,
    ) {
        let nodes = self.keys.len();
        self.heirs.resize(nodes, 0);
        let (keys, places) = (&mut self.keys[..], &mut self.places[..nodes]);
        let (first_edges, heirs) = (&self.first_edges[..nodes], &mut self.heirs[..nodes]);
        let is_spent = &mut is_spent[..edges.len()];
        let mut retired = 0;
        for start in (0..nodes).step_by(BATCH) {
            let end = nodes.min(start + BATCH);
            bars.add(
                end - start,
                sign,
                #[inline(always)]
                |bars| {
                    for node in start..end {
                        let index = first_edges[node].edge as usize;
                        let edge = &edges[index];
                        let other = edge.ends[SIDE][0] ^ edge.ends[SIDE][1] ^ node as u32;
                        let dies = Self::is_older(keys, other, node as u32);
                        Self::push_if(bars, dies, (keys[node], places[node]), edge);
                        is_spent[index] |= dies;
                        heirs[node] = select(dies, other, SETTLED | (node - retired) as u32);
                        unsettled[retired] = node as u32;
                        retired += usize::from(dies);
                    }
                },
            );
        }
        let mut kept = 0;
        for node in 0..nodes {
            (keys[kept], places[kept]) = (keys[node], places[node]);
            kept += usize::from(heirs[node] >= SETTLED);
        }
        // Each pass at least halves the way from a node to its living heir.
        while retired > 0 {
            for turn in 0..std::mem::take(&mut retired) {
                let node = unsettled[turn];
                let heir = heirs[heirs[node as usize] as usize];
                heirs[node as usize] = heir;
                unsettled[retired] = node;
                retired += usize::from(heir < SETTLED);
            }
        }
        self.truncate(kept);
        self.forget_edges();
    }

    /// Union-find over `edges`, in the order of this side's sweep. Returns the oldest node.
    fn sweep<'a>(
        &self,
        edges: impl Iterator<Item = &'a Edge<P>>,
        sign: f64,
        bars: &mut Bars<P>,
    ) -> usize
    where
        P: 'a,
    {
        let mut forest = ElderForest::new(self.keys.len() as u32);
        bars.add(self.keys.len() - 1, sign, |bars| {
            for edge in edges {
                let [a, b] = edge.ends[SIDE];
                if let Some(merge) = forest.join(a, b, |a, b| Self::is_older(&self.keys, a, b)) {
                    let node = merge.younger as usize;
                    Self::push_if(bars, true, (self.keys[node], self.places[node]), edge);
                }
            }
        });
        forest.root(0) as usize
    }
}
