//! The table of all distances, rounded to *keys* of 32 bits.
//!
//! Rounding keeps order: a smaller key means a strictly shorter edge, and equal keys say nothing.
//! Keys halve the memory of `f64` and double the lanes of a vector.

use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use fearless_simd::{Simd, i32x16, prelude::*};
use tda_core::OutOfMemory;

use crate::bits::ones;
use crate::rips::RipsError;
use crate::rips::classes::Class;
use crate::rips::distances::{Distances, LANES};

/// The bits of a length as an `f32`.
pub(super) type Key = i32;

/// The key of a pair that is no edge.
pub(super) const ABSENT: Key = Key::MAX;

/// Keys are compared in spans of one bit each in a `u64`.
const SPAN: usize = 64;

/// How many of a point's neighbours are tried first as witnesses.
const FIRST_WITNESSES: usize = 24;

#[inline(always)]
pub(super) fn key(length: f64) -> Key {
    (length as f32).to_bits().cast_signed()
}

/// A key, then the two ends: so these sort by key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct KeyedEdge(u64);

const _: () = assert!(crate::rips::MAX_DENSE_POINTS <= 1 << 16);

impl KeyedEdge {
    #[inline(always)]
    pub(super) fn new(key: Key, a: usize, b: usize) -> Self {
        Self((key as u64) << 32 | (a as u64) << 16 | b as u64)
    }

    #[inline(always)]
    pub(super) fn key(self) -> Key {
        (self.0 >> 32) as Key
    }

    #[inline(always)]
    pub(super) fn ends(self) -> [usize; 2] {
        [(self.0 >> 16) as u16, self.0 as u16].map(usize::from)
    }
}

/// A symmetric table of keys, with rows padded by zeros to whole spans.
///
/// The sweep draws from the lower triangle alone, and keeps its edges' classes in the upper one.
/// Those are stored as negative numbers, so they still compare as shorter than any edge to come.
pub(super) struct Table<'a, S> {
    simd: S,
    keys: &'a mut [Key],
    points: usize,
    stride: usize,
}

impl<'a, S: Simd> Table<'a, S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        distances: &dyn Distances,
        limit: f64,
        memory: &'a mut Vec<Key>,
    ) -> Result<Self, RipsError> {
        let points = distances.points();
        // An odd number of cache lines a row spreads each column over the whole cache.
        let stride = points.next_multiple_of(SPAN) + LANES;
        let size = points.checked_mul(stride).ok_or_else(|| super::too_large(points))? + LANES;
        memory.clear();
        crate::memory::try_reserve(memory, size).map_err(|_| super::too_large(points))?;
        memory.resize(size, 0);
        let aligned = memory.as_ptr().align_offset(size_of::<[Key; LANES]>()).min(LANES);
        let keys = &mut memory[aligned..];

        let mut lengths = vec![0.0; stride];
        for first in (0..points).step_by(LANES) {
            let band = first..points.min(first + LANES);
            for a in band.clone() {
                distances.fill_row(a, &mut lengths)?;
                let padded = a.next_multiple_of(LANES);
                lengths[a..padded].fill(0.0);
                for (slot, &length) in keys[a * stride..][..padded].iter_mut().zip(&lengths) {
                    *slot = if length <= limit { key(length) } else { ABSENT };
                }
            }
            // The band is mirrored while it is in the cache, a whole cache line at a time.
            for b in 0..band.end {
                for a in band.start.max(b + 1)..band.end {
                    keys[b * stride + a] = keys[a * stride + b];
                }
            }
        }
        Ok(Self { simd, keys, points, stride })
    }

    pub(super) fn points(&self) -> usize {
        self.points
    }

    #[inline(always)]
    fn row(&self, a: usize) -> &[[Key; SPAN]] {
        self.keys[a * self.stride..][..self.stride].as_chunks().0
    }

    #[inline(always)]
    pub(super) fn at(&self, a: usize, b: usize) -> Key {
        self.keys[a * self.stride + b]
    }

    /// The entry above the diagonal that holds the class of an edge.
    #[inline(always)]
    fn class_slot(&self, a: usize, b: usize) -> usize {
        a.min(b) * self.stride + a.max(b)
    }

    #[inline(always)]
    pub(super) fn class(&self, a: usize, b: usize) -> Class {
        !self.keys[self.class_slot(a, b)].cast_unsigned()
    }

    #[inline(always)]
    pub(super) fn set_class(&mut self, a: usize, b: usize, class: Class) {
        self.keys[self.class_slot(a, b)] = !class.cast_signed();
    }

    /// The point whose farthest point is nearest, unless every point lacks an edge.
    #[inline(always)]
    pub(super) fn centre(&self) -> Option<usize> {
        let (mut centre, mut radius) = (None, ABSENT);
        for a in 0..self.points {
            // Most rows show in their first span that they are no better.
            if self.row(a).iter().all(
                #[inline(always)]
                |span| self.below(span, radius) == u64::MAX,
            ) {
                let farthest = self.row(a).as_flattened().iter().fold(0, |far, &key| far.max(key));
                (centre, radius) = (Some(a), farthest);
            }
        }
        centre
    }

    /// A key, up to `last_key`, above which every edge has a *witness*: a point with smaller keys
    /// to both its ends. No bar begins at such an edge.
    #[inline(always)]
    pub(super) fn last_birth(&self, last_key: Key) -> Key {
        let mut bound = 0;
        let mut witnesses = Vec::with_capacity(2 * FIRST_WITNESSES);
        for a in 1..self.points {
            // A near neighbour of `a` is a witness for about half of the long edges at `a`.
            witnesses.clear();
            for (index, span) in self.row(a).iter().enumerate() {
                let near = self.below(span, bound + 1) & first_lanes(self.points - index * SPAN);
                witnesses.extend(ones(near).map(|lane| index * SPAN + lane).take(FIRST_WITNESSES));
                if witnesses.len() >= FIRST_WITNESSES {
                    break;
                }
            }

            for (index, span) in self.row(a)[..a.div_ceil(SPAN)].iter().enumerate() {
                let mut open =
                    self.within(span, bound + 1..=last_key) & first_lanes(a - index * SPAN);
                for &c in witnesses.iter().rev() {
                    if open == 0 {
                        break;
                    }
                    open &= !self.witnessed(a, c, index);
                }
                while open != 0 {
                    let lane = open.trailing_zeros() as usize;
                    if let Some(c) =
                        self.find_witness(KeyedEdge::new(span[lane], a, index * SPAN + lane), 0)
                    {
                        open &= !self.witnessed(a, c, index);
                        witnesses.push(c);
                    } else {
                        bound = span[lane];
                        open &= !self.below(span, bound + 1);
                    }
                }
            }
        }
        bound
    }

    /// The edges from `a` into one span for which `c` is a witness.
    #[inline(always)]
    fn witnessed(&self, a: usize, c: usize, index: usize) -> u64 {
        let (from_a, from_c) = (&self.row(a)[index], &self.row(c)[index]);
        let to_c = i32x16::splat(self.simd, self.at(a, c));
        let mut bits = 0;
        for part in 0..SPAN / LANES {
            let longer_leg = self.load(from_c, part).max(to_c);
            bits |= longer_leg.simd_lt(self.load(from_a, part)).to_bitmask() << (part * LANES);
        }
        bits
    }

    /// A witness of `edge`. The search starts among the points around `hint`.
    #[inline(always)]
    pub(super) fn find_witness(&self, edge: KeyedEdge, hint: usize) -> Option<usize> {
        let ([a, b], spans) = (edge.ends(), self.points.div_ceil(SPAN));
        let mut index = hint / SPAN;
        for _ in 0..spans {
            let (from_a, from_b) = (&self.row(a)[index], &self.row(b)[index]);
            let nearer = self.below(from_a, edge.key()) & self.below(from_b, edge.key());
            if let Some(lane) = ones(nearer & first_lanes(self.points - index * SPAN)).next() {
                return Some(index * SPAN + lane);
            }
            index = if index + 1 == spans { 0 } else { index + 1 };
        }
        None
    }

    /// Lowers each point's entry of `least` to its least key to `members`. Returns, for each point,
    /// the first and the last index into `members` that has that key.
    #[inline(always)]
    pub(super) fn least_keys(&self, members: &[usize], least: &mut [Key]) -> [Vec<u32>; 2] {
        let (mut firsts, mut lasts) = (vec![0; least.len()], vec![0; least.len()]);
        for (&member, index) in members.iter().zip(0..) {
            let ends = firsts.iter_mut().zip(&mut lasts);
            for ((least, &key), (first, last)) in
                least.iter_mut().zip(self.row(member).as_flattened()).zip(ends)
            {
                *first = select_unpredictable(key < *least, index, *first);
                *last = select_unpredictable(key <= *least, index, *last);
                *least = key.min(*least);
            }
        }
        [firsts, lasts]
    }

    /// Keys of pairs from all over the table, whose ranks tell how many edges a range holds.
    #[inline(always)]
    pub(super) fn sorted_sample(&self) -> Vec<Key> {
        // Multiples of the golden ratio, as fractions of 2³², spread evenly.
        let partner =
            |a: usize| (u64::from((a as u32).wrapping_mul(0x9E37_79B9)) * self.points as u64) >> 32;
        let mut sample = Vec::from_iter((0..self.points).map(|a| self.at(a, partner(a) as usize)));
        sample.sort_unstable();
        sample
    }

    /// Lists the edges whose keys are in `range`, in the order of their ends.
    #[inline(always)]
    pub(super) fn draw(
        &self,
        range: RangeInclusive<Key>,
        edges: &mut Vec<KeyedEdge>,
    ) -> Result<(), OutOfMemory> {
        edges.clear();
        for a in 1..self.points {
            self.draw_row(a, range.clone(), edges)?;
        }
        Ok(())
    }

    /// Appends the edges from `a` to the lesser points, with keys in `range`.
    #[inline(always)]
    pub(super) fn draw_row(
        &self,
        a: usize,
        range: RangeInclusive<Key>,
        edges: &mut Vec<KeyedEdge>,
    ) -> Result<(), OutOfMemory> {
        tda_core::memory::reserve(edges, a)?;
        for (index, span) in self.row(a)[..a.div_ceil(SPAN)].iter().enumerate() {
            let drawn = self.within(span, range.clone()) & first_lanes(a - index * SPAN);
            let edge = |lane: usize| KeyedEdge::new(span[lane % SPAN], a, index * SPAN + lane);
            edges.extend(ones(drawn).map(edge));
        }
        Ok(())
    }

    #[inline(always)]
    fn load(&self, span: &[Key; SPAN], part: usize) -> i32x16<S> {
        i32x16::from_slice(self.simd, &span[part * LANES..][..LANES])
    }

    #[inline(always)]
    fn below(&self, span: &[Key; SPAN], ceiling: Key) -> u64 {
        let mut bits = 0;
        for part in 0..SPAN / LANES {
            bits |= self.load(span, part).simd_lt(ceiling).to_bitmask() << (part * LANES);
        }
        bits
    }

    #[inline(always)]
    fn within(&self, span: &[Key; SPAN], range: RangeInclusive<Key>) -> u64 {
        self.below(span, range.end() + 1) & !self.below(span, *range.start())
    }
}

/// The lowest `count` bits, for a `count` of 1 or more.
#[inline(always)]
fn first_lanes(count: usize) -> u64 {
    u64::MAX >> SPAN.saturating_sub(count)
}
