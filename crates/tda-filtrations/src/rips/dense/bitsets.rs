//! Each point's neighbours as a row of bits, so that one `and` finds 512 cofacets.

use fearless_simd::{Simd, prelude::*, u64x8};

use super::cliques::{Graph, Loops};
use super::keys::Table;
use crate::rips::classes::{Class, Classes, ZERO};
use crate::rips::sweep::Adjacency;

pub(super) const BLOCK_POINTS: usize = 512;

/// The edges from one point to [`BLOCK_POINTS`] others.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Block {
    /// A point counts as its own neighbour, so that listing a cofacet also strikes it off.
    entered: [u64; 8],
    marked: [u64; 8],
}

pub(super) struct Bitsets<'a, S> {
    simd: S,
    /// Holds the class of each marked edge.
    pub(super) table: Table<'a, S>,
    blocks: &'a mut [Block],
    blocks_a_row: usize,
    /// The third vertices of the cofacets listed for the present edge.
    listed: Vec<usize>,
}

impl<'a, S: Simd> Bitsets<'a, S> {
    pub(super) fn new(simd: S, table: Table<'a, S>, blocks: &'a mut Vec<Block>) -> Self {
        let blocks_a_row = table.points().div_ceil(BLOCK_POINTS);
        blocks.clear();
        crate::memory::reserve(blocks, table.points() * blocks_a_row);
        blocks.resize(table.points() * blocks_a_row, Block::default());
        let mut bitsets = Self { simd, table, blocks, blocks_a_row, listed: Vec::new() };
        for point in 0..bitsets.table.points() {
            let (block, word, bit) = bitsets.bit(point, point);
            block.entered[word] |= bit;
        }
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

    /// The block, the word and the bit of the edge from `a` to `b`.
    #[inline(always)]
    fn bit(&mut self, a: usize, b: usize) -> (&mut Block, usize, u64) {
        (&mut self.blocks[a * self.blocks_a_row + b / BLOCK_POINTS], b / 64 % 8, 1 << (b % 64))
    }

    /// The up-to-date class of an edge. One that has become zero loses its mark.
    #[inline(always)]
    fn class(&mut self, a: usize, b: usize, classes: &mut Classes) -> Class {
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
            }
        }
        class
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
        for block in 0..self.blocks_a_row {
            if (self.entered(a, block) & self.entered(b, block)).simd_ne(0).any_true() {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn marked_cofacets(
        &mut self,
        a: usize,
        b: usize,
        classes: &mut Classes,
        cofacets: &mut Vec<[Class; 2]>,
    ) -> bool {
        self.listed.clear();
        let mut unmarked = u64x8::splat(self.simd, 0);
        for block in 0..self.blocks_a_row {
            let common = self.entered(a, block) & self.entered(b, block);
            let marked = self.marked(a, block) | self.marked(b, block);
            unmarked |= common & !marked;
            let mut open = common & marked;
            for &c in &self.listed {
                open &= !self.entered(c, block);
            }
            while let Some(bit) = first_bit(open) {
                let c = block * BLOCK_POINTS + bit;
                cofacets.push([self.class(a, c, classes), self.class(b, c, classes)]);
                self.listed.push(c);
                open &= !self.entered(c, block);
            }
        }
        unmarked.simd_ne(0).any_true()
    }
}

/// The graph with its classes as sums of the `living` generators.
pub(super) struct Living<'a, 'b, S> {
    pub(super) graph: &'a mut Bitsets<'b, S>,
    pub(super) classes: &'a mut Classes,
    pub(super) living: &'a [Class],
}

impl<S: Simd> Graph for Living<'_, '_, S> {
    fn points(&self) -> usize {
        self.graph.table.points()
    }

    fn neighbours(&self, point: usize, word: usize) -> u64 {
        self.graph.blocks[point * self.graph.blocks_a_row + word / 8].entered[word % 8]
    }

    fn class(&mut self, a: usize, b: usize) -> Loops {
        let class = self.graph.class(a, b, self.classes);
        let holds = |generator| self.classes.generators(class).contains(generator);
        self.living
            .iter()
            .rev()
            .fold(0, |loops, generator| loops << 1 | Loops::from(holds(generator)))
    }
}
