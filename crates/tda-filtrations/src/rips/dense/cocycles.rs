//! The cocycles of a few loops, on the edges from points into [cliques](super::cliques).

use tda_core::{OutOfMemory, memory};

use crate::bits::ones;

/// A sum of the living loops, with a bit for each.
pub(super) type Loops = u8;

/// The most loops that may live.
pub(super) const MOST_LOOPS: usize = Loops::BITS as usize;

/// Among 64 cliques, those that an edge leads into on which one cocycle is 0, and is 1.
type Word = [u64; 2];

/// A row for each point, or for each set of points.
pub(super) struct Cocycles {
    loops: usize,
    words_a_loop: usize,
    words: Vec<Word>,
}

/// The words of each loop in turn.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    words_a_loop: usize,
    loops: usize,
    words: &'a [Word],
}

impl Cocycles {
    pub(super) fn new(rows: usize, cliques: usize, loops: usize) -> Result<Self, OutOfMemory> {
        let words_a_loop = cliques.div_ceil(64);
        let words = memory::filled(rows * loops * words_a_loop, [0; 2])?;
        Ok(Self { loops, words_a_loop, words })
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> Row<'_> {
        let Self { loops, words_a_loop, .. } = *self;
        let len = loops * words_a_loop;
        Row { words_a_loop, loops, words: &self.words[row * len..][..len] }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, point: usize, clique: usize, class: Loops) {
        for index in 0..self.loops {
            let word = (point * self.loops + index) * self.words_a_loop + clique / 64;
            self.words[word][usize::from(class >> index & 1)] |= 1 << (clique % 64);
        }
    }

    /// A row for each of `sets`, with the edges from all its points.
    pub(super) fn unions(&self, sets: &[Vec<usize>]) -> Result<Self, OutOfMemory> {
        let mut unions = Self::new(sets.len(), 64 * self.words_a_loop, self.loops)?;
        for (union, set) in unions.words.chunks_mut(self.loops * self.words_a_loop).zip(sets) {
            for &point in set {
                let words = self.row(point).words.as_flattened();
                union.as_flattened_mut().iter_mut().zip(words).for_each(|(all, own)| *all |= own);
            }
        }
        Ok(unions)
    }

    /// Adds `bounded`, which has become zero, to every class that holds its highest loop.
    #[cold]
    pub(super) fn remove_highest(&mut self, bounded: Loops) {
        for row in self.words.chunks_mut(self.loops * self.words_a_loop) {
            for word in 0..self.words_a_loop {
                let [_, holders] = row[bounded.ilog2() as usize * self.words_a_loop + word];
                for index in ones(bounded.into()) {
                    let word = &mut row[index * self.words_a_loop + word];
                    *word = word.map(|cliques| cliques ^ holders);
                }
            }
        }
    }
}

impl Row<'_> {
    /// The class of a point's edges into `clique`.
    #[inline(always)]
    pub(super) fn class(self, clique: usize) -> Loops {
        let bit = |index: usize| Loops::from(self.values(index, clique)[1]) << index;
        (0..self.loops).fold(0, |class, index| class | bit(index))
    }

    /// Whether the cocycle of a loop is 0 on some edge into `clique`, and whether it is 1 on some.
    #[inline(always)]
    fn values(self, index: usize, clique: usize) -> [bool; 2] {
        let word = self.words[index * self.words_a_loop + clique / 64];
        word.map(|cliques| cliques >> (clique % 64) & 1 == 1)
    }

    /// The cliques in one word through which a path to `other`, which lies in the clique `to`, may
    /// differ by a loop from an edge that goes straight there.
    #[inline(always)]
    fn differing(self, other: Self, to: usize, index: usize) -> impl Iterator<Item = u64> {
        let [zero, one] = self.values(index, to).map(|is| u64::from(is).wrapping_neg());
        let start = index * self.words_a_loop;
        let range = start..start + if zero | one == 0 { 0 } else { self.words_a_loop };
        self.words[range.clone()].iter().zip(&other.words[range]).map(move |(x, y)| {
            zero & (x[0] & y[1] | x[1] & y[0]) | one & (x[0] & y[0] | x[1] & y[1])
        })
    }

    /// The cliques in which a common neighbour would end a loop, some of them more than once.
    #[inline(always)]
    pub(super) fn disagreements(self, other: Self, to: usize) -> impl Iterator<Item = usize> {
        let words =
            (0..self.loops).flat_map(move |index| self.differing(other, to, index).zip(0..));
        words.flat_map(|(cliques, word)| ones(cliques).map(move |bit| 64 * word + bit))
    }

    /// Whether there are any [`disagreements`](Self::disagreements).
    #[inline(always)]
    pub(super) fn may_disagree(self, other: Self, to: usize) -> bool {
        (0..self.loops).any(|index| self.differing(other, to, index).fold(0, |x, y| x | y) != 0)
    }
}
