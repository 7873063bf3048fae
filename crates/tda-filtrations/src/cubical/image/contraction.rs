//! Pairs each edge of the saddle graph with the minimum or the maximum whose bar it ends.
//!
//! Take a node and the first of its edges that the sweep meets. If that edge leads to an older
//! node, the node dies there, whatever else the graph holds. Every node can be tried at once, with
//! no sort, and the edges that served are contracted. An edge ends a bar on at most one side, so
//! it is then dropped from both. On usual images a round removes well over half of the graph, in
//! passes that go through memory in order. When a round gains little, what is left is sorted and
//! run through union-find.

use std::hint::select_unpredictable as select;

use fearless_simd::{Simd, dispatch};
use tda_core::ElderForest;

use super::graph::Graph;
use super::{DOWN, UP, bar};
use crate::cubical::bars::{Bars, Event, Location};
use crate::cubical::lists::{IndexList, RUN};
use crate::{VectorLevel, memory};

/// So few edges are quicker to sort.
const FEW_EDGES: usize = 12;
/// Marks an heir that is already numbered for the next round.
const SETTLED: u32 = 1 << 31;
/// The level of an edge that has ended a bar.
const SPENT: f64 = f64::NAN;

#[derive(Debug, Default)]
pub(super) struct Contraction {
    /// For each node of the side in hand, its first edge, and later the node that it merges into.
    heirs: Vec<u32>,
    /// The keys of the first edges, while they are sought.
    first_keys: Vec<i64>,
    survivors: Vec<u32>,
    unsettled: Vec<u32>,
}

/// Working space for a [`RUN`] of nodes.
struct Run<P> {
    dead: IndexList,
    alive: IndexList,
    first_edges: [u32; RUN],
    /// The level at the far end of each node's first edge.
    rivals: [f64; RUN],
    saddles: [Event<P>; RUN],
}

impl<P: Location> Run<P> {
    #[inline(always)]
    fn new() -> Self {
        let (dead, alive, saddles) =
            (IndexList::default(), IndexList::default(), [Event::default(); RUN]);
        Self { dead, alive, first_edges: [0; RUN], rivals: [0.0; RUN], saddles }
    }
}

impl Contraction {
    /// Adds to the `bars` of H0 and H1. `find_ends` is called once for each side, as late as can
    /// be, and turns the ends of the edges that are left into nodes.
    pub(super) fn pair<P: Location>(
        &mut self,
        graph: &mut Graph<P>,
        vectors: VectorLevel,
        mut bars: [Bars<P>; 2],
        find_ends: &mut dyn FnMut(usize, &mut [u32]),
    ) -> [Bars<P>; 2] {
        bars.iter_mut().zip(&graph.nodes).for_each(|(bars, nodes)| bars.reserve_exact(nodes.len()));
        let [mut h0, mut h1] = bars;
        let mut run = Run::new();
        let mut contract = |side: usize, graph: &mut Graph<P>| {
            dispatch!(vectors.0, simd => match side {
                DOWN => self.contract::<DOWN, _, _>(simd, graph, &mut run, &mut h0),
                _ => self.contract::<UP, _, _>(simd, graph, &mut run, &mut h1),
            })
        };
        let is_larger =
            |side: usize, graph: &Graph<P>| graph.nodes[side].len() >= graph.nodes[1 - side].len();
        let [first, second] = if is_larger(UP, graph) { [UP, DOWN] } else { [DOWN, UP] };

        find_ends(first, graph.ends[first].as_flattened_mut());
        let mut before = usize::MAX;
        while is_larger(first, graph) && is_worth_a_round(graph, &mut before) {
            contract(first, graph);
        }
        find_ends(second, graph.ends[second].as_flattened_mut());
        before = usize::MAX;
        while is_worth_a_round(graph, &mut before) {
            contract(second, graph);
            contract(first, graph);
        }

        let order = &mut self.unsettled;
        order.clear();
        order.extend(0..graph.edges.len() as u32);
        let levels = &graph.edges.levels;
        order.sort_by(|&a, &b| levels[a as usize].total_cmp(&levels[b as usize]));
        let oldest = sweep::<DOWN, _>(graph, order.iter().copied(), &mut h0);
        sweep::<UP, _>(graph, order.iter().copied().rev(), &mut h1);
        h0.push_essential(graph.nodes[DOWN].get(oldest));
        // Only around a periodic axis can an edge end no bar.
        let unspent =
            order.iter().map(|&edge| graph.edges.get(edge)).filter(|edge| !edge.0.is_nan());
        unspent.for_each(|edge| h1.push_essential(edge));
        [h0, h1]
    }

    #[inline(always)]
    fn contract<const SIDE: usize, S: Simd, P: Location>(
        &mut self,
        simd: S,
        graph: &mut Graph<P>,
        run: &mut Run<P>,
        bars: &mut Bars<P>,
    ) {
        if graph.nodes[SIDE].len() > 1 {
            self.find_first_edges::<SIDE, _>(graph);
            self.retire_nodes::<SIDE, _, _>(simd, graph, run, bars);
            self.drop_spent_edges::<SIDE, _, _>(simd, graph, &mut run.alive);
        }
    }

    /// Finds the first edge at each node that the sweep of a side meets, loops aside.
    #[inline(always)]
    fn find_first_edges<const SIDE: usize, P: Location>(&mut self, graph: &Graph<P>) {
        let nodes = graph.nodes[SIDE].len();
        let first_edges = memory::refill(&mut self.heirs, nodes, 0);
        let first_keys = memory::refill(&mut self.first_keys, nodes, i64::MAX);
        let edges = graph.edges.levels.iter().zip(&graph.ends[SIDE]);
        for ((&level, &[a, b]), edge) in edges.zip(0..) {
            let key = select(a == b, i64::MAX, sweep_key::<SIDE>(level));
            for node in [a as usize, b as usize] {
                // The sweep of the maxima runs against the order of locations, so there a tie goes
                // to the newcomer.
                let (rival_key, rival) = (first_keys[node], first_edges[node]);
                let wins = if SIDE == DOWN { key < rival_key } else { key <= rival_key };
                first_keys[node] = select(wins, key, rival_key);
                first_edges[node] = select(wins, edge, rival);
            }
        }
    }

    /// Ends each node whose first edge leads to an older one, and numbers the others anew.
    ///
    /// The loops are short so that many of their scattered loads are under way at once.
    #[inline(always)]
    fn retire_nodes<const SIDE: usize, S: Simd, P: Location>(
        &mut self,
        simd: S,
        Graph { nodes, edges, ends }: &mut Graph<P>,
        Run { dead, alive, first_edges, rivals, saddles }: &mut Run<P>,
        bars: &mut Bars<P>,
    ) {
        let (nodes, ends, heirs) = (&mut nodes[SIDE], &ends[SIDE][..], &mut self.heirs[..]);
        self.unsettled.clear();
        self.survivors.clear();
        memory::reserve(&mut self.unsettled, heirs.len());
        for (heirs, start) in heirs.chunks_mut(RUN).zip((0u32..).step_by(RUN)) {
            let levels = &nodes.levels[..];
            first_edges[..heirs.len()].copy_from_slice(heirs);
            for (heir, node) in heirs.iter_mut().zip(start..) {
                let [a, b] = ends[*heir as usize];
                *heir = a ^ b ^ node;
            }
            for (rival, &heir) in rivals.iter_mut().zip(&*heirs) {
                *rival = levels[heir as usize];
            }
            let mut dies = [false; RUN];
            let contests = heirs.iter().zip(&*rivals).zip(&levels[start as usize..]);
            for (i, (dies, ((&heir, &rival), &level))) in dies.iter_mut().zip(contests).enumerate()
            {
                *dies = is_older::<SIDE>((rival, heir), (level, start + i as u32));
            }
            dead.push_chosen(simd, &dies[..heirs.len()], start, |dies| dies);
            alive.push_chosen(simd, &dies[..heirs.len()], start, |dies| !dies);

            let dead = dead.take();
            for (saddle, &node) in saddles.iter_mut().zip(dead) {
                *saddle = edges.take(first_edges[node as usize % RUN], SPENT);
            }
            let ended = dead.iter().zip(&*saddles);
            bars.extend(ended.map(|(&node, &saddle)| bar(SIDE, nodes.get(node), saddle)));
            self.unsettled.extend_from_slice(dead);

            let alive = alive.take();
            for (&node, number) in alive.iter().zip(self.survivors.len() as u32..) {
                heirs[node as usize % RUN] = SETTLED | number;
            }
            self.survivors.extend_from_slice(alive);
        }
        let kept = nodes.move_to(0, &self.survivors);
        nodes.shrink(kept);

        // Each pass at least halves the way from a node to its living heir. Among equal levels the
        // older nodes are taken first, so that one pass settles a whole chain of them.
        if SIDE == UP {
            self.unsettled.reverse();
        }
        let (unsettled, mut left) = (&mut self.unsettled[..], heirs.len() - kept);
        while left > 0 {
            for turn in 0..std::mem::take(&mut left) {
                let node = unsettled[turn];
                let heir = heirs[heirs[node as usize] as usize];
                heirs[node as usize] = heir;
                unsettled[left] = node;
                left += usize::from(heir < SETTLED);
            }
        }
    }

    #[inline(always)]
    fn drop_spent_edges<const SIDE: usize, S: Simd, P: Location>(
        &self,
        simd: S,
        graph: &mut Graph<P>,
        list: &mut IndexList,
    ) {
        let (count, mut kept) = (graph.edges.len(), 0);
        for start in (0..count).step_by(RUN) {
            let levels = &graph.edges.levels[start..count.min(start + RUN)];
            list.push_chosen(simd, levels, start as u32, |level| !level.is_nan());
            let survivors = list.take();
            let [ends, other_ends] =
                graph.ends.get_disjoint_mut([SIDE, 1 - SIDE]).expect("two sides");
            let (other_ends, ends, heirs) =
                (&mut other_ends[..count], &mut ends[..count], &self.heirs[..]);
            for (&old, new) in survivors.iter().zip(kept..) {
                let [a, b] = ends[old as usize];
                ends[new] = [heirs[a as usize] ^ SETTLED, heirs[b as usize] ^ SETTLED];
                other_ends[new] = other_ends[old as usize];
            }
            kept += graph.edges.move_to(kept, survivors);
        }
        graph.edges.shrink(kept);
        for ends in &mut graph.ends {
            ends.truncate(kept);
            memory::release_spare(ends);
        }
    }
}

/// Whether many edges are left, but well fewer than `before` the last round, which is updated.
fn is_worth_a_round<P: Location>(graph: &Graph<P>, before: &mut usize) -> bool {
    let edges = graph.edges.len();
    let before = std::mem::replace(before, edges);
    edges > FEW_EDGES && edges <= before - before / 6
}

/// An integer that rises along the sweep of a side. Integers are quicker to choose between.
#[inline(always)]
fn sweep_key<const SIDE: usize>(level: f64) -> i64 {
    let bits = level.to_bits() as i64;
    let rising = bits ^ (bits >> 63 & i64::MAX);
    if SIDE == DOWN { rising } else { !rising }
}

/// Whether the sweep of a side meets node `a` before node `b`.
#[inline(always)]
fn is_older<const SIDE: usize>((a_level, a): (f64, u32), (b_level, b): (f64, u32)) -> bool {
    match SIDE {
        DOWN => (a_level < b_level) | ((a_level == b_level) & (a < b)),
        // The outside, node 0, comes after every location.
        _ => (a_level > b_level) | ((a_level == b_level) & (a.wrapping_sub(1) > b.wrapping_sub(1))),
    }
}

/// Union-find over the edges, in the order of a side's sweep. Returns the oldest node.
fn sweep<const SIDE: usize, P: Location>(
    graph: &mut Graph<P>,
    order: impl Iterator<Item = u32>,
    bars: &mut Bars<P>,
) -> u32 {
    let nodes = &graph.nodes[SIDE];
    let mut forest = ElderForest::new(nodes.len() as u32);
    let ranked = |node: u32| (nodes.levels[node as usize], node);
    for edge in order {
        let [a, b] = graph.ends[SIDE][edge as usize];
        if let Some(merge) = forest.join(a, b, |a, b| is_older::<SIDE>(ranked(a), ranked(b))) {
            bars.push(bar(SIDE, nodes.get(merge.younger), graph.edges.take(edge, SPENT)));
        }
    }
    forest.root(0)
}
