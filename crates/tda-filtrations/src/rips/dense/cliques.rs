//! The end of the sweep, when no loop can start and a few large ones live on.
//!
//! Those can outlast a third of all edges, nearly none of which ends one. So the points are parted
//! into cliques, and a coboundary is added to the classes that makes them zero within each clique.
//!
//! **Invariant.** All the edges from a point into one clique have one class, since any two of them
//! are sides of a triangle. So only the shortest of them needs its class worked out.
//!
//! A triangle ends a loop if the classes of its sides do not add up to zero. Whole cliques, and
//! then single points, are tested for whether any of their edges could lie in such a triangle. Only
//! the few edges that remain are searched for one, and none are sorted.

use std::ops::RangeInclusive;

use fearless_simd::Simd;
use tda_core::{OutOfMemory, memory};

use super::bitsets::Bitsets;
use super::cocycles::{Cocycles, Loops};
use super::keys::{ABSENT, Key, KeyedEdge, Table};
use super::order;
use crate::bits::ones;
use crate::rips::classes::{Class, Classes};
use crate::rips::distances::Distances;

/// Larger cliques would be so wide that their tests rule out little.
const MOST_MEMBERS: usize = 64;

/// Smaller cliques than this, on average, would save too little.
const LEAST_MEAN_SIZE: usize = 16;

/// A round adds one part in this many to the edges. Its tests hold for its end, so in a long round
/// they would pass many edges from before a death.
const ROUND_PARTS: usize = 4;

pub(super) struct Cliques<'a> {
    distances: &'a dyn Distances,
    /// The generator of each loop.
    living: Vec<Class>,
    members: Vec<Vec<usize>>,
    clique_of: Vec<usize>,
    /// For each clique and point, the key of the shortest edge between them.
    least_keys: Vec<Key>,
    /// Those edges, if they had not entered at the start, by key. Each leads from its point.
    shortest_edges: Vec<KeyedEdge>,
    /// How many of them have entered since, and how many others had before.
    entered: usize,
    entered_before: usize,
    /// The key up to which they have entered.
    extended: Key,
    /// For each point, where the last search for a common neighbour ended.
    hints: Vec<usize>,
    /// A row for each point.
    cocycles: Cocycles,
}

impl<'a> Cliques<'a> {
    /// Takes over `graph` for the edges with `keys`, unless its cliques are still too small. All
    /// edges with smaller keys have entered it.
    #[inline(always)]
    pub(super) fn new<S: Simd>(
        graph: &mut Bitsets<S>,
        distances: &'a dyn Distances,
        (classes, living): (&mut Classes, Vec<Class>),
        keys: RangeInclusive<Key>,
    ) -> Result<Option<Self>, OutOfMemory> {
        let points = distances.points();
        let Some(members) = graph.cliques(MOST_MEMBERS, points / LEAST_MEAN_SIZE) else {
            return Ok(None);
        };
        let mut loops_of = |graph: &mut Bitsets<S>, a, b| {
            let class = graph.class(a, b, classes);
            let holds = |generator| Loops::from(classes.generators(class).contains(generator));
            living.iter().rev().fold(0, |loops, generator| loops << 1 | holds(generator))
        };
        let (mut clique_of, mut coboundary) = (vec![0; points], vec![0; points]);
        for (clique, members) in members.iter().enumerate() {
            for &point in members {
                (clique_of[point], coboundary[point]) =
                    (clique, loops_of(graph, point, members[0]));
            }
        }

        let mut cocycles = Cocycles::new(points, members.len(), living.len())?;
        let mut least_keys = crate::memory::with_capacity(members.len() * points)?;
        let mut shortest_edges = crate::memory::with_capacity(members.len() * points)?;
        let mut entered_before = 0;
        for (clique, members) in members.iter().enumerate() {
            least_keys.resize((clique + 1) * points, ABSENT);
            let least_keys = &mut least_keys[clique * points..];
            let [firsts, lasts] = graph.table.least_keys(members, least_keys);
            for (a, &key) in least_keys.iter().enumerate() {
                let (first, last) = (firsts[a] as usize, lasts[a] as usize);
                let mut b = members[first];
                if key < *keys.start() {
                    cocycles.insert(
                        a,
                        clique,
                        loops_of(graph, a, b) ^ coboundary[a] ^ coboundary[b],
                    );
                    entered_before += 1;
                } else if key <= *keys.end() {
                    if first != last {
                        let tied = members[first..=last].iter().copied();
                        let tied = tied.filter(|&b| graph.table.at(b, a) == key);
                        b = tied.min_by_key(|&b| length(distances, a, b).to_bits()).unwrap_or(b);
                    }
                    shortest_edges.push(KeyedEdge::new(key, a, b));
                }
            }
        }
        order::sort_by_key(&mut shortest_edges, &mut Vec::new())?;
        Ok(Some(Self {
            distances,
            living,
            members,
            clique_of,
            least_keys,
            shortest_edges,
            entered: 0,
            entered_before,
            extended: keys.start() - 1,
            hints: vec![0; points],
            cocycles,
        }))
    }

    /// Goes on through some of `keys`, no further than the next death, and returns the last. Lists
    /// the edges with that key at which a loop could end.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        table: &Table<S>,
        keys: RangeInclusive<Key>,
        edges: &mut Vec<KeyedEdge>,
    ) -> Result<Key, OutOfMemory> {
        // A round that was cut short is first taken to its end.
        if self.extended < *keys.start() {
            let ahead = self.entered + (self.entered_before + self.entered) / ROUND_PARTS;
            self.extended = self.shortest_edges.get(ahead).map_or(*keys.end(), |edge| edge.key());
            self.extend_cocycles(table);
        }
        let mut end = self.extended;

        edges.clear();
        let (cocycles, unions) = (&self.cocycles, self.cocycles.unions(&self.members)?);
        let (mut targets, mut is_target) = (Vec::new(), vec![false; self.members.len()]);
        let mut row = Vec::new();
        for (own, members) in self.members.iter().enumerate() {
            targets.clear();
            let all = 0..self.members.len();
            targets.extend(all.filter(|&to| unions.row(own).may_disagree(unions.row(to), to)));
            for &a in members {
                let mut any = false;
                for &to in &targets {
                    is_target[to] = cocycles.row(a).may_disagree(unions.row(to), to);
                    any |= is_target[to];
                }
                if any {
                    row.clear();
                    table.draw_row(a, *keys.start()..=end, &mut row)?;
                    for &edge in &row {
                        let [_, b] = edge.ends();
                        let to = self.clique_of[b];
                        if is_target[to]
                            && edge.key() <= end
                            && cocycles.row(a).may_disagree(cocycles.row(b), to)
                            && self.bounded(table, edge).is_some()
                        {
                            memory::push(edges, edge)?;
                            end = edge.key();
                        }
                    }
                }
            }
            is_target.fill(false);
        }
        edges.retain(|edge| edge.key() <= end);
        Ok(end)
    }

    /// Gives each shortest edge, up to the end of the round, the class of a path through a point in
    /// its lune. There is such a point, since no loop starts there.
    #[inline(always)]
    fn extend_cocycles<S: Simd>(&mut self, table: &Table<S>) {
        let end = self.extended;
        while let Some(edge) = self.shortest_edges.get(self.entered).filter(|e| e.key() <= end) {
            let [a, b] = edge.ends();
            let c = table.find_witness(*edge, self.hints[a]).expect("the last birth has passed");
            self.hints[a] = c;
            let class = |point| self.cocycles.row(point).class(self.clique_of[c]);
            self.cocycles.insert(a, self.clique_of[b], class(a) ^ class(b));
            self.entered += 1;
        }
    }

    /// Lets a drawn edge enter. `fill` is given the generators of each sum of loops that its
    /// triangles bound, and the youngest of them is then gone.
    pub(super) fn add<S: Simd>(
        &mut self,
        table: &Table<S>,
        edge: KeyedEdge,
        mut fill: impl FnMut(&mut dyn Iterator<Item = Class>),
    ) {
        while let Some(bounded) = self.bounded(table, edge) {
            fill(&mut ones(bounded.into()).map(|index| self.living[index]));
            self.cocycles.remove_highest(bounded);
        }
    }

    /// A sum of loops, other than zero, that is the boundary of a triangle with no side longer than
    /// `edge`.
    fn bounded<S: Simd>(&self, table: &Table<S>, edge: KeyedEdge) -> Option<Loops> {
        let ([a, b], points) = (edge.ends(), self.clique_of.len());
        let is_no_longer = |from: usize, to: usize| match table.at(from, to) {
            key if key != edge.key() => key < edge.key(),
            _ => from == to || length(self.distances, from, to) <= length(self.distances, a, b),
        };
        let has_triangle = |&clique: &usize| {
            [a, b].iter().all(|end| self.least_keys[clique * points + end] <= edge.key())
                && self.members[clique].iter().any(|&c| is_no_longer(a, c) && is_no_longer(c, b))
        };
        let (from_a, from_b, to) = (self.cocycles.row(a), self.cocycles.row(b), self.clique_of[b]);
        let third = from_a.disagreements(from_b, to).find(has_triangle)?;
        Some(from_a.class(to) ^ from_a.class(third) ^ from_b.class(third))
    }
}

fn length(distances: &dyn Distances, a: usize, b: usize) -> f64 {
    distances.between(a.max(b), a.min(b))
}
