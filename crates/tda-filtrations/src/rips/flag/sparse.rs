//! The ranks of few edges, as a sorted list for each point.

use std::ops::Range;

use tda_core::{Lists, OutOfMemory};

use super::links::Links;
use super::sets::{self, BLOCK_POINTS, Block};
use super::simplex::MOST_VERTICES;
use super::{ABSENT, Graph};
use crate::rips::pairing::Edge;

#[derive(Clone, Copy, Default)]
pub(super) struct Neighbour {
    pub(super) point: u32,
    rank: u32,
}

pub(super) struct Sparse(Lists<Neighbour>);

impl Sparse {
    pub(super) fn new(points: usize, edges: &[Edge]) -> Result<Self, OutOfMemory> {
        let mut rows = neighbours_by_rank(points, edges)?;
        (0..points).for_each(|point| rows.get_mut(point).sort_unstable_by_key(|to| to.point));
        Ok(Self(rows))
    }

    #[inline]
    fn row(&self, point: u32) -> &[Neighbour] {
        self.0.get(point as usize)
    }
}

/// Each point's neighbours, in the order of `edges`.
pub(super) fn neighbours_by_rank(
    points: usize,
    edges: &[Edge],
) -> Result<Lists<Neighbour>, OutOfMemory> {
    let both_ways = edges.iter().zip(0..).flat_map(|(&Edge { ends: [a, b], .. }, rank)| {
        [(a, b), (b, a)].map(|(from, point)| (from as usize, Neighbour { point, rank }))
    });
    Lists::grouped(points, both_ways)
}

/// Drops the neighbours before `point`, and gives the rank of the edge to it.
#[inline(always)]
fn seek(row: &mut &[Neighbour], point: u32) -> u32 {
    const STRIDE: usize = 8;
    let is_before = |neighbour: &Neighbour| neighbour.point < point;
    // The search keeps a point with very many neighbours from costing that much on each edge.
    let skipped = match row.first_chunk::<STRIDE>() {
        Some(next) if !is_before(&next[STRIDE - 1]) => next.iter().filter(|n| is_before(n)).count(),
        _ => row.partition_point(is_before),
    };
    *row = &row[skipped..];
    row.first().filter(|next| next.point == point).map_or(ABSENT, |next| next.rank)
}

impl Graph for Sparse {
    #[inline]
    fn common_neighbours(
        &self,
        vertices: &[u32],
        ranks: Range<u32>,
        mut visit: impl FnMut(u32, u32, usize) -> bool,
    ) {
        let mut rows = [&[][..]; MOST_VERTICES];
        let rows = &mut rows[..vertices.len()];
        rows.iter_mut().zip(vertices).for_each(|(row, &vertex)| *row = self.row(vertex));
        let shortest = (0..rows.len()).min_by_key(|&index| rows[index].len()).unwrap_or(0);
        for &Neighbour { point, rank } in rows[shortest] {
            let mut last = (rank, shortest);
            for index in (0..rows.len()).filter(|&index| index != shortest) {
                if last.0 >= ranks.end {
                    break;
                }
                last = last.max((seek(&mut rows[index], point), index));
            }
            if ranks.contains(&last.0) && visit(point, last.0, last.1) {
                return;
            }
        }
    }

    #[inline]
    fn rank(&self, a: u32, b: u32) -> u32 {
        seek(&mut self.row(a), b)
    }

    fn links<'a>(&'a self, _: &'a [Edge]) -> Result<impl Links + 'a, OutOfMemory> {
        Ok(LocalLinks {
            graph: self,
            from: 0,
            next: 0,
            rank: 0,
            members: Vec::new(),
            set: Vec::new(),
        })
    }
}

/// Takes the edges point by point, so that one link finds in the cache what the last one read.
struct LocalLinks<'a> {
    graph: &'a Sparse,
    from: usize,
    next: usize,
    rank: u32,
    members: Vec<u32>,
    set: Vec<Block>,
}

impl LocalLinks<'_> {
    fn clear(&self, set: &mut Vec<Block>) {
        set.clear();
        set.resize(self.members.len().div_ceil(BLOCK_POINTS), Block::default());
    }
}

impl Links for LocalLinks<'_> {
    #[inline(always)]
    fn next_edge(&mut self, link: &mut Vec<Block>) -> Option<u32> {
        let Neighbour { point, rank } = loop {
            (self.from < self.graph.0.count()).then_some(())?;
            match self.graph.0.get(self.from).get(self.next) {
                Some(&neighbour) if (neighbour.point as usize) < self.from => break neighbour,
                _ => (self.from, self.next) = (self.from + 1, 0),
            }
        };
        (self.next, self.rank) = (self.next + 1, rank);
        self.members.clear();
        self.graph.common_neighbours(&[self.from as u32, point], 0..rank, |member, _, _| {
            self.members.push(member);
            false
        });
        self.clear(link);
        (0..self.members.len()).for_each(|member| sets::insert(link, member));
        Some(rank)
    }

    #[inline(always)]
    fn neighbours(&mut self, member: usize) -> &[Block] {
        let (mut set, mut row) =
            (std::mem::take(&mut self.set), self.graph.row(self.members[member]));
        self.clear(&mut set);
        for (other, &point) in self.members.iter().enumerate() {
            let is_near = (seek(&mut row, point) < self.rank) | (other == member);
            set[other / BLOCK_POINTS].0[other / 64 % 8] |= u64::from(is_near) << (other % 64);
        }
        self.set = set;
        &self.set
    }

    #[inline(always)]
    fn point(&self, member: usize) -> u32 {
        self.members[member]
    }
}
