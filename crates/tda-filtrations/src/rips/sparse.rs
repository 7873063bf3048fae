//! The [sweep](super::sweep) over a list of edges, in memory that follows their number.
//!
//! A point's neighbours are a row of bits, as in the dense sweep, but only the words in which it
//! will ever have a neighbour are stored. All edges are known beforehand, so the layout is fixed,
//! and counting the bits below a neighbour's gives the slot of that edge's class.

use std::ops::Range;

use tda_core::{Lists, OutOfMemory, memory};

use super::classes::{Class, Classes, ZERO};
use super::pairing::{Edge, Pairing, Scope};
use super::sweep::{Adjacency, EDGES_A_CHECK, Sweep};

/// The typical memory of an edge, and the most of a point.
const BYTES_PER_EDGE: f64 = 48.0;
const BYTES_PER_POINT: f64 = 80.0;

/// About how much memory the sweep needs.
pub(super) fn bytes(points: usize, edges: f64) -> f64 {
    BYTES_PER_POINT * points as f64 + BYTES_PER_EDGE * edges
}

/// Sweeps `edges`, which hold no pair twice.
pub(super) fn pair(
    points: usize,
    mut edges: Vec<Edge>,
    scope: Scope,
) -> Result<Pairing, OutOfMemory> {
    let mut graph = Rows::new(points, if scope.loops() { &edges } else { &[] })?;
    edges.sort_unstable_by_key(Edge::order);
    memory::check(bytes(points, 0.0))?;
    let mut sweep = Sweep::new(points, scope);
    for run in edges.chunks(EDGES_A_CHECK) {
        for edge in run {
            sweep.add(&mut graph, edge.ends.map(|end| end as usize), || edge.length);
        }
        sweep.reserve(if run.len() == EDGES_A_CHECK { EDGES_A_CHECK } else { 0 })?;
    }
    Ok(sweep.finish(None))
}

/// The edges from one point to the 64 points from `64 * number` on.
#[derive(Clone, Copy, Default)]
struct Word {
    number: u32,
    first_slot: u32,
    /// The edges that will have entered in the end.
    all: u64,
    entered: u64,
    marked: u64,
}

impl Word {
    #[inline]
    fn slot(&self, bit: u64) -> usize {
        (self.first_slot + (self.all & (bit - 1)).count_ones()) as usize
    }
}

struct Rows {
    /// Where each point's words start, and where the last one's end.
    starts: Vec<u32>,
    words: Vec<Word>,
    /// The class of each marked edge, once from each end.
    slots: Vec<Class>,
    /// For each cofacet listed for the present edge, the words of its third vertex still to come.
    listed: Vec<Range<usize>>,
}

impl Rows {
    fn new(points: usize, edges: &[Edge]) -> Result<Self, OutOfMemory> {
        let both_ways = |&Edge { ends: [a, b], .. }| [(a as usize, b), (b as usize, a)];
        let mut neighbours = Lists::grouped(points, edges.iter().flat_map(both_ways))?;

        let (mut starts, mut words, mut first_slot) = (vec![0], Vec::new(), 0);
        for point in 0..points {
            let row = neighbours.get_mut(point);
            row.sort_unstable();
            memory::reserve(&mut words, row.len())?;
            for group in row.chunk_by(|x, y| x / 64 == y / 64) {
                let all = group.iter().fold(0, |all, to| all | 1 << (to % 64));
                words.push(Word { number: group[0] / 64, first_slot, all, ..Word::default() });
                first_slot += group.len() as u32;
            }
            memory::push(&mut starts, words.len() as u32)?;
        }
        // A slot is written before it is read, so the list of neighbours can serve as it is.
        Ok(Self { starts, words, slots: neighbours.into_items(), listed: Vec::new() })
    }

    #[inline]
    fn row(&self, point: usize) -> Range<usize> {
        self.starts[point] as usize..self.starts[point + 1] as usize
    }

    /// The rows of two points, the shorter first.
    #[inline]
    fn rows(&self, a: usize, b: usize) -> [Range<usize>; 2] {
        let (a, b) = (self.row(a), self.row(b));
        if a.len() <= b.len() { [a, b] } else { [b, a] }
    }

    /// The up-to-date class of the edge at `bit` of a word. If it is zero, this end's mark goes.
    #[inline]
    fn class(&mut self, word: usize, bit: u64, classes: &mut Classes) -> Class {
        let word = &mut self.words[word];
        if word.marked & bit == 0 {
            return ZERO;
        }
        let class = &mut self.slots[word.slot(bit)];
        *class = classes.current(*class);
        if *class == ZERO {
            word.marked &= !bit;
        }
        *class
    }
}

/// Drops the words of `row` before the one with `number`, and finds that one, if it is there.
#[inline]
fn seek(words: &[Word], row: &mut Range<usize>, number: u32) -> Option<usize> {
    // Long strides keep a point with very many neighbours from costing that much on each edge.
    const STRIDE: usize = 16;
    if row.len() > STRIDE && words[row.start + STRIDE].number < number {
        row.start += words[row.clone()].partition_point(|word| word.number < number);
    }
    row.start += words[row.clone()].iter().take_while(|word| word.number < number).count();
    (row.start < row.end && words[row.start].number == number).then_some(row.start)
}

impl Adjacency for Rows {
    #[inline]
    fn insert(&mut self, a: usize, b: usize, class: Class) {
        for (from, to) in [(a, b), (b, a)] {
            let row = self.row(from);
            let words = &mut self.words[row];
            let word = &mut words[words.partition_point(|word| (word.number as usize) < to / 64)];
            let bit = 1 << (to % 64);
            word.entered |= bit;
            if class != ZERO {
                word.marked |= bit;
                self.slots[word.slot(bit)] = class;
            }
        }
    }

    #[inline]
    fn has_cofacet(&self, a: usize, b: usize) -> bool {
        let [short, mut long] = self.rows(a, b);
        self.words[short].iter().any(|word| {
            seek(&self.words, &mut long, word.number)
                .is_some_and(|other| word.entered & self.words[other].entered != 0)
        })
    }

    #[inline]
    fn marked_cofacets(
        &mut self,
        a: usize,
        b: usize,
        classes: &mut Classes,
        cofacets: &mut Vec<[Class; 2]>,
    ) -> bool {
        self.listed.clear();
        let mut unmarked = 0;
        let [short, mut long] = self.rows(a, b);
        for first in short {
            let Word { number, entered, marked, .. } = self.words[first];
            let Some(second) = seek(&self.words, &mut long, number) else { continue };
            let common = entered & self.words[second].entered;
            let marked = marked | self.words[second].marked;
            unmarked |= common & !marked;

            let mut open = common & marked;
            let mut applied = 0;
            while open != 0 {
                if let Some(row) = self.listed.get_mut(applied) {
                    open &= !seek(&self.words, row, number).map_or(0, |at| self.words[at].entered);
                    applied += 1;
                } else {
                    let lane = open.trailing_zeros() as usize;
                    let bit = 1 << lane;
                    cofacets
                        .push([self.class(first, bit, classes), self.class(second, bit, classes)]);
                    self.listed.push(self.row(64 * number as usize + lane));
                    open &= open - 1;
                }
            }
        }
        unmarked != 0
    }
}
