//! Edge collapse, which thins a flag filtration and keeps all its bars (arXiv 2203.07022).
//!
//! An edge is *dominated* by a point of its link that is a neighbour of all the others. Taking it
//! out then leaves a complex of the same homotopy type. So the edges are taken from the last to the
//! first, and each is delayed for as long as it is dominated, or dropped if it always is. Little is
//! left of a cloud that fills a solid.
//!
//! The *time* of an edge is its rank, or the rank of the edge that it has been delayed to.

use std::hint::select_unpredictable as select;

use fearless_simd::{Simd, dispatch};
use tda_core::{OutOfMemory, memory};

use super::ABSENT;
use super::sets::{self, BLOCK_POINTS, Block, first};
use crate::VectorLevel;
use crate::rips::pairing::Edge;

/// Thins `edges`, which rise in length and still do afterwards. One that is delayed has a length
/// that is not the distance between its ends.
pub(super) fn apply(
    points: usize,
    edges: &mut Vec<Edge>,
    vectors: VectorLevel,
) -> Result<(), OutOfMemory> {
    // What one pass drops lets the next drop more. A pass that keeps half is the last.
    let mut before = usize::MAX;
    while edges.len() < before / 2 {
        before = edges.len();
        let (mut graph, mut kept) = (Graph::new(points, edges)?, Vec::new());
        dispatch!(vectors.0, simd => {
            let mut link = Link::default();
            for (rank, &Edge { ends, .. }) in edges.iter().enumerate().rev() {
                let time = graph.delay(simd, ends.map(|end| end as usize), rank as u32, &mut link);
                if time != ABSENT {
                    memory::push(&mut kept, (time, ends))?;
                }
            }
            Ok(())
        })?;
        kept.sort_unstable();
        let delayed = |&(time, ends): &(u32, _)| Edge { length: edges[time as usize].length, ends };
        *edges = memory::collect(kept.iter().map(delayed))?;
    }
    Ok(())
}

struct Graph {
    points: usize,
    blocks_a_row: usize,
    /// Each point, with its neighbours by the edges that are yet to be taken.
    earlier: Vec<Block>,
    /// Those, and its neighbours by the edges that were taken and kept.
    all: Vec<Block>,
    /// The time of each pair: 0 for an edge that is yet to be taken, and [`ABSENT`] for none.
    times: Vec<u32>,
}

/// The link of the edge in hand.
#[derive(Default)]
struct Link {
    members: Vec<Block>,
    /// The points that join it later.
    later: Vec<Block>,
    /// Those again, each after its time. They are listed only if one of them ends a domination.
    arrivals: Vec<(u32, usize)>,
    candidates: Vec<Block>,
}

impl Graph {
    fn new(points: usize, edges: &[Edge]) -> Result<Self, OutOfMemory> {
        let blocks_a_row = points.div_ceil(BLOCK_POINTS);
        let mut all = memory::filled(points * blocks_a_row, Block::default())?;
        let mut times = memory::filled(points * points, ABSENT)?;
        let ends = edges.iter().map(|edge| edge.ends.map(|end| end as usize));
        for [a, b] in ends.chain((0..points).map(|point| [point; 2])) {
            for (from, to) in [(a, b), (b, a)] {
                sets::insert(&mut all[from * blocks_a_row..], to);
                times[from * points + to] = 0;
            }
        }
        let earlier = memory::collect(all.iter().copied())?;
        Ok(Self { points, blocks_a_row, earlier, all, times })
    }

    #[inline(always)]
    fn row<'a>(&self, rows: &'a [Block], point: usize) -> &'a [Block] {
        &rows[point * self.blocks_a_row..][..self.blocks_a_row]
    }

    #[inline(always)]
    fn is_joined_at(&self, a: usize, b: usize, time: u32) -> bool {
        self.times[a * self.points + b] <= time
    }

    /// Moves the last edge that is yet to be taken to the first time at which it is not dominated,
    /// and returns that time, or [`ABSENT`].
    #[inline(always)]
    fn delay<S: Simd>(&mut self, simd: S, [a, b]: [usize; 2], rank: u32, link: &mut Link) -> u32 {
        for (from, to) in [(a, b), (b, a)] {
            sets::take(&mut self.earlier[from * self.blocks_a_row..], to);
            sets::take(&mut self.all[from * self.blocks_a_row..], to);
        }
        sets::intersect(&mut link.members, self.row(&self.earlier, a), self.row(&self.earlier, b));
        let time = self.first_undominated(simd, [a, b], rank, link);
        for (from, to) in [(a, b), (b, a)] {
            self.times[from * self.points + to] = time;
            if time != ABSENT {
                sets::insert(&mut self.all[from * self.blocks_a_row..], to);
            }
        }
        time
    }

    #[inline(always)]
    fn first_undominated<S: Simd>(
        &self,
        simd: S,
        [a, b]: [usize; 2],
        rank: u32,
        link: &mut Link,
    ) -> u32 {
        let Some(mut apex) = self.dominating(simd, link, &self.earlier, rank) else { return rank };
        sets::intersect(&mut link.later, self.row(&self.all, a), self.row(&self.all, b));
        sets::remove(simd, &mut link.later, &link.members);
        link.arrivals.clear();
        let arrival =
            |to: usize| self.times[a * self.points + to].max(self.times[b * self.points + to]);
        loop {
            let mut time = ABSENT;
            sets::difference(&link.later, self.row(&self.earlier, apex)).for_each(|point| {
                let joins = arrival(point);
                time = time.min(select(self.is_joined_at(apex, point, joins), ABSENT, joins));
            });
            if time == ABSENT {
                return ABSENT;
            }
            if link.arrivals.is_empty() {
                let later = sets::difference(&link.later, &link.members);
                later.for_each(|point| link.arrivals.push((arrival(point), point)));
            }
            link.arrivals.retain(|&(joins, point)| {
                if joins <= time {
                    sets::insert(&mut link.members, point);
                }
                joins > time
            });
            sets::remove(simd, &mut link.later, &link.members);
            let Some(next) = self.dominating(simd, link, &self.all, time) else { return time };
            apex = next;
        }
    }

    /// A member of the link that is a neighbour of all the others at `time`. `rows` hold at least
    /// the edges that have entered by then.
    #[inline(always)]
    fn dominating<S: Simd>(
        &self,
        simd: S,
        link: &mut Link,
        rows: &[Block],
        time: u32,
    ) -> Option<usize> {
        let Link { members, candidates, .. } = link;
        sets::copy(candidates, members);
        'candidates: loop {
            let apex = first(simd, candidates, candidates)?;
            for stranger in sets::difference(members, self.row(&self.earlier, apex)) {
                if !self.is_joined_at(apex, stranger, time) {
                    // Whatever dominates is a neighbour of this member too.
                    sets::retain(candidates, self.row(rows, stranger));
                    if sets::contains(self.row(rows, stranger), apex) {
                        sets::take(candidates, apex);
                    }
                    continue 'candidates;
                }
            }
            return Some(apex);
        }
    }
}
