//! The ranks of all pairs in a table, and links as rows of bits.

use std::ops::Range;

use fearless_simd::{dispatch, i32x16, prelude::*};
use tda_core::OutOfMemory;

use super::links::Links;
use super::sets::{self, BLOCK_POINTS, Block};
use super::{ABSENT, Graph};
use crate::rips::pairing::Edge;
use crate::{VectorLevel, memory};

/// Ranks are compared in spans of one bit each in a `u64`.
const SPAN: usize = 64;
const LANES: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Span([i32; SPAN]);

pub(super) struct Dense {
    points: usize,
    spans_a_row: usize,
    /// The diagonal and the padding are [`ABSENT`].
    ranks: Vec<Span>,
    vectors: VectorLevel,
}

impl Dense {
    pub(super) fn new(
        points: usize,
        edges: &[Edge],
        vectors: VectorLevel,
    ) -> Result<Self, OutOfMemory> {
        let spans_a_row = points.div_ceil(SPAN);
        let mut ranks = memory::with_capacity(points * spans_a_row)?;
        ranks.resize(points * spans_a_row, Span([ABSENT as i32; SPAN]));
        for (edge, rank) in edges.iter().zip(0..) {
            let [a, b] = edge.ends.map(|end| end as usize);
            ranks[a * spans_a_row + b / SPAN].0[b % SPAN] = rank;
            ranks[b * spans_a_row + a / SPAN].0[a % SPAN] = rank;
        }
        Ok(Self { points, spans_a_row, ranks, vectors })
    }

    #[inline(always)]
    fn span(&self, point: u32, index: usize) -> &[i32; SPAN] {
        &self.ranks[point as usize * self.spans_a_row + index].0
    }
}

impl Graph for Dense {
    #[inline]
    fn common_neighbours(
        &self,
        vertices: &[u32],
        ranks: Range<u32>,
        mut visit: impl FnMut(u32, u32, usize) -> bool,
    ) {
        dispatch!(self.vectors.0, simd => {
            for index in 0..self.spans_a_row {
                // For each point of the span, its last edge and the vertex that it goes to.
                let mut last = [i32x16::splat(simd, -1); SPAN / LANES];
                let mut farthest = last;
                for (&vertex, number) in vertices.iter().zip(0..) {
                    let parts = self.span(vertex, index).as_chunks::<LANES>().0;
                    for part in 0..SPAN / LANES {
                        let ranks = i32x16::load_array_ref(simd, &parts[part]);
                        let number = i32x16::splat(simd, number);
                        farthest[part] = ranks.simd_gt(last[part]).select(number, farthest[part]);
                        last[part] = last[part].max(ranks);
                    }
                }
                let (mut found, mut lanes) = (0, [[0; SPAN]; 2]);
                for part in 0..SPAN / LANES {
                    let within = last[part].simd_ge(ranks.start as i32) & last[part].simd_lt(ranks.end as i32);
                    found |= within.to_bitmask() << (part * LANES);
                    last[part].store_slice(&mut lanes[0][part * LANES..][..LANES]);
                    farthest[part].store_slice(&mut lanes[1][part * LANES..][..LANES]);
                }
                while found != 0 {
                    let lane = found.trailing_zeros() as usize % SPAN;
                    found &= found - 1;
                    if visit((index * SPAN + lane) as u32, lanes[0][lane] as u32, lanes[1][lane] as usize) {
                        return;
                    }
                }
            }
        });
    }

    #[inline]
    fn rank(&self, a: u32, b: u32) -> u32 {
        self.span(a, b as usize / SPAN)[b as usize % SPAN] as u32
    }

    fn links<'a>(&'a self, edges: &'a [Edge]) -> Result<impl Links + 'a, OutOfMemory> {
        let blocks_a_row = self.points.div_ceil(BLOCK_POINTS);
        let rows = tda_core::memory::filled(self.points * blocks_a_row, Block::default())?;
        let mut entered = Entered { edges, next: 0, blocks_a_row, rows };
        (0..self.points).for_each(|point| entered.insert(point, point));
        Ok(entered)
    }
}

/// The edges that have entered, as they are taken in order. A member is its point.
struct Entered<'a> {
    edges: &'a [Edge],
    next: usize,
    blocks_a_row: usize,
    rows: Vec<Block>,
}

impl Entered<'_> {
    #[inline(always)]
    fn row(&self, point: usize) -> &[Block] {
        &self.rows[point * self.blocks_a_row..][..self.blocks_a_row]
    }

    #[inline(always)]
    fn insert(&mut self, from: usize, to: usize) {
        sets::insert(&mut self.rows[from * self.blocks_a_row..], to);
    }
}

impl Links for Entered<'_> {
    #[inline(always)]
    fn next_edge(&mut self, link: &mut Vec<Block>) -> Option<u32> {
        let [a, b] = self.edges.get(self.next)?.ends.map(|end| end as usize);
        sets::intersect(link, self.row(a), self.row(b));
        self.insert(a, b);
        self.insert(b, a);
        self.next += 1;
        Some(self.next as u32 - 1)
    }

    #[inline(always)]
    fn neighbours(&mut self, member: usize) -> &[Block] {
        self.row(member)
    }

    #[inline(always)]
    fn point(&self, member: usize) -> u32 {
        member as u32
    }
}
