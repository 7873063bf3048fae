//! Each point's neighbours as a row of bits, so that one `and` finds 512 cofacets.
//!
//! The columns of a long row are in the order of a [`bisection`], so the short edges at a point
//! fall into a few blocks, and the others are never read.

use fearless_simd::{Simd, prelude::*, u64x8};

use super::bisection;
use super::keys::Table;
use crate::bits::ones;
use crate::rips::classes::{Class, Classes, ZERO};
use crate::rips::sweep::Adjacency;

const BLOCK_POINTS: usize = 512;

/// Rows of so few blocks are read whole.
const FEW_BLOCKS: usize = 2;

/// The edges from one point to [`BLOCK_POINTS`] others.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Block {
    /// A point counts as its own neighbour, so that listing a cofacet also strikes it off.
    entered: [u64; 8],
    marked: [u64; 8],
}

/// What is known of a point with a long row.
#[derive(Clone, Copy, Default)]
struct Vertex {
    /// A bit for each block of its row that is not empty.
    occupied: u128,
    column: u16,
    marked_edges: u16,
}

const _: () = assert!(crate::rips::MAX_DENSE_POINTS <= u128::BITS as usize * BLOCK_POINTS);

pub(super) struct Bitsets<'a, S> {
    simd: S,
    /// Holds the class of each marked edge.
    pub(super) table: Table<'a, S>,
    blocks: &'a mut [Block],
    blocks_a_row: usize,
    /// Empty if the rows are short. A point's column is then its number.
    vertices: Vec<Vertex>,
    /// The point of each column.
    points: Vec<u16>,
    /// The third vertices of the cofacets listed for the present edge.
    listed: Vec<usize>,
}

impl<'a, S: Simd> Bitsets<'a, S> {
    pub(super) fn new(simd: S, table: Table<'a, S>, blocks: &'a mut Vec<Block>) -> Self {
        let blocks_a_row = table.points().div_ceil(BLOCK_POINTS);
        blocks.clear();
        crate::memory::reserve(blocks, table.points() * blocks_a_row);
        blocks.resize(table.points() * blocks_a_row, Block::default());
        let mut points = Vec::from_iter(0..table.points() as u16);
        let mut vertices = Vec::new();
        if blocks_a_row > FEW_BLOCKS {
            bisection::sort(&mut points, &|a, b| table.at(a.into(), b.into()));
            vertices.resize(points.len(), Vertex::default());
            points
                .iter()
                .zip(0..)
                .for_each(|(&point, at)| vertices[usize::from(point)].column = at);
        }
        let listed = Vec::new();
        let mut bitsets = Self { simd, table, blocks, blocks_a_row, vertices, points, listed };
        (0..bitsets.points.len()).for_each(|point| bitsets.insert(point, point, ZERO));
        bitsets
    }

    #[inline(always)]
    fn entered(&self, point: usize, block: usize) -> u64x8<S> {
        u64x8::load_array_ref(self.simd, &self.blocks[point * self.blocks_a_row + block].entered)
    }

    #[inline(always)]
    fn marked(&self, point: usize, block: usize) -> u64x8<S> {
        u64x8::load_array_ref(self.simd, &self.blocks[point * self.blocks_a_row + block].marked)
    }

    /// The blocks in which both points have neighbours.
    #[inline(always)]
    fn shared_blocks(&self, a: usize, b: usize) -> impl Iterator<Item = usize> + use<S> {
        let mut shared = self.vertices[a].occupied & self.vertices[b].occupied;
        std::iter::from_fn(move || {
            let block = (shared != 0).then(|| shared.trailing_zeros() as usize)?;
            shared &= shared - 1;
            Some(block)
        })
    }

    /// The block, the word and the bit of the edge from `a` to `b`.
    #[inline(always)]
    fn bit(&mut self, a: usize, b: usize) -> (&mut Block, usize, u64) {
        let column = self.vertices.get(b).map_or(b, |vertex| vertex.column.into());
        let block = &mut self.blocks[a * self.blocks_a_row + column / BLOCK_POINTS];
        (block, column / 64 % 8, 1 << (column % 64))
    }

    /// The up-to-date class of an edge. One that has become zero loses its mark.
    #[inline(always)]
    pub(super) fn class(&mut self, a: usize, b: usize, classes: &mut Classes) -> Class {
        let (block, word, bit) = self.bit(a, b);
        if block.marked[word] & bit == 0 {
            return ZERO;
        }
        let class = classes.current(self.table.class(a, b));
        self.table.set_class(a, b, class);
        if class == ZERO {
            for (from, to) in [(a, b), (b, a)] {
                let (block, word, bit) = self.bit(from, to);
                block.marked[word] &= !bit;
                if let Some(vertex) = self.vertices.get_mut(from) {
                    vertex.marked_edges -= 1;
                }
            }
        }
        class
    }

    /// Parts the points greedily into cliques of `most_members`, unless it takes over
    /// `most_cliques`.
    #[inline(always)]
    pub(super) fn cliques(
        &self,
        most_members: usize,
        most_cliques: usize,
    ) -> Option<Vec<Vec<usize>>> {
        let mut free = vec![u64::MAX; self.points.len().div_ceil(64)];
        let mut cliques = Vec::new();
        for first in 0..self.points.len() {
            if free[first / 64] >> (first % 64) & 1 == 0 {
                continue;
            }
            (cliques.len() < most_cliques).then_some(())?;
            let (mut members, mut candidates, mut next) = (Vec::new(), free.clone(), Some(first));
            while let Some(column) = next.filter(|_| members.len() < most_members) {
                let point = usize::from(self.points[column]);
                members.push(point);
                free[column / 64] ^= 1 << (column % 64);
                let row = &self.blocks[point * self.blocks_a_row..];
                next = None;
                for word in (column / 64..free.len()).rev() {
                    if candidates[word] != 0 {
                        candidates[word] &= row[word / 8].entered[word % 8] & free[word];
                        next = ones(candidates[word]).next().map(|bit| 64 * word + bit).or(next);
                    }
                }
            }
            cliques.push(members);
        }
        Some(cliques)
    }
}

#[inline(always)]
fn first_bit<S: Simd>(bits: u64x8<S>) -> Option<usize> {
    let words = bits.simd_ne(0).to_bitmask();
    let word = words.trailing_zeros() as usize;
    (words != 0).then(|| word * 64 + bits[word % 8].trailing_zeros() as usize)
}

impl<S: Simd> Adjacency for Bitsets<'_, S> {
    #[inline(always)]
    fn insert(&mut self, a: usize, b: usize, class: Class) {
        for (from, to) in [(a, b), (b, a)] {
            if let Some(&Vertex { column, .. }) = self.vertices.get(to) {
                self.vertices[from].occupied |= 1 << (usize::from(column) / BLOCK_POINTS);
                self.vertices[from].marked_edges += u16::from(class != ZERO);
            }
            let (block, word, bit) = self.bit(from, to);
            block.entered[word] |= bit;
            if class != ZERO {
                block.marked[word] |= bit;
            }
        }
        if class != ZERO {
            self.table.set_class(a, b, class);
        }
    }

    #[inline(always)]
    fn has_cofacet(&self, a: usize, b: usize) -> bool {
        match self.vertices.is_empty() {
            true => self.has_cofacet_in(0..self.blocks_a_row, a, b),
            false => self.has_cofacet_in(self.shared_blocks(a, b), a, b),
        }
    }

    #[inline(always)]
    fn marked_cofacets(
        &mut self,
        a: usize,
        b: usize,
        classes: &mut Classes,
        cofacets: &mut Vec<[Class; 2]>,
    ) -> bool {
        if self.vertices.is_empty() {
            self.marked_cofacets_in(0..self.blocks_a_row, [a, b], classes, cofacets)
        } else if self.vertices[a].marked_edges | self.vertices[b].marked_edges == 0 {
            self.has_cofacet(a, b)
        } else {
            self.marked_cofacets_in(self.shared_blocks(a, b), [a, b], classes, cofacets)
        }
    }
}

impl<S: Simd> Bitsets<'_, S> {
    #[inline(always)]
    fn has_cofacet_in(&self, blocks: impl Iterator<Item = usize>, a: usize, b: usize) -> bool {
        for block in blocks {
            if (self.entered(a, block) & self.entered(b, block)).simd_ne(0).any_true() {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn marked_cofacets_in(
        &mut self,
        blocks: impl Iterator<Item = usize>,
        [a, b]: [usize; 2],
        classes: &mut Classes,
        cofacets: &mut Vec<[Class; 2]>,
    ) -> bool {
        self.listed.clear();
        let mut unmarked = u64x8::splat(self.simd, 0);
        for block in blocks {
            let common = self.entered(a, block) & self.entered(b, block);
            let marked = self.marked(a, block) | self.marked(b, block);
            unmarked |= common & !marked;
            let mut open = common & marked;
            for &c in &self.listed {
                open &= !self.entered(c, block);
            }
            while let Some(bit) = first_bit(open) {
                let c = usize::from(self.points[block * BLOCK_POINTS + bit]);
                cofacets.push([self.class(a, c, classes), self.class(b, c, classes)]);
                self.listed.push(c);
                open &= !self.entered(c, block);
            }
        }
        unmarked.simd_ne(0).any_true()
    }
}
