//! One pass over the pixels, which gives each its code and lists the critical ones.
//!
//! Levels pass through a window of a few rows that stays in the cache. The outside is NaN there,
//! so that it never compares as earlier.

use std::ops::Range;

use fearless_simd::{dispatch, mask32x16, prelude::*, u8x64, u32x16};

use super::contraction::{Graph, Key};
use super::neighbourhood::{PRECEDING, Rules, SUMMIT, chain_ends};
use super::{DOWN, UP};
use crate::VectorLevel;
use crate::cubical::CubicalError;
use crate::cubical::bars::Place;
use crate::cubical::field::{Block, Levels};

/// Places that are classified at once, one for each bit of a word.
const WORD: usize = 64;
/// Places whose critical pixels are gathered at once.
const RUN: usize = 16 * WORD;
/// Pixels that are read at once, where the rows are short enough.
const BAND: usize = 2048;

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) stride: usize,
    /// Where place 0 is in `codes` and `extrema`. It is a whole number of words, and leaves room
    /// for the row before the image.
    pub(super) origin: usize,
    pub(super) codes: Vec<u8>,
    pub(super) extrema: Vec<[Extrema; 2]>,
    pub(super) saddle_places: Vec<u32>,
    pub(super) saddle_keys: Vec<Key>,
    window: Vec<f64>,
}

/// The minima, or the maxima, among one word of places.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extrema {
    bits: u64,
    /// The node of the first of them. The others follow in order.
    first_node: u32,
}

impl Survey {
    /// The node at an index of `codes` from which no step leads on: 0 for the outside.
    #[inline(always)]
    pub(super) fn node(extrema: &[[Extrema; 2]], side: usize, index: u32) -> u32 {
        let Extrema { bits, first_node } = extrema[index as usize / WORD][side];
        let up_to_here = bits << (63 - index % 64);
        let node = (first_node + up_to_here.count_ones()).wrapping_sub(1);
        if side == DOWN { node } else { node & (up_to_here as i64 >> 63) as u32 }
    }

    /// Fills the survey, and gives `graph` its nodes.
    pub(super) fn scan<P: Place>(
        &mut self,
        image: &dyn Levels,
        rules: &Rules,
        vectors: VectorLevel,
        graph: &mut Graph<P>,
    ) -> Result<(), CubicalError> {
        let (rows, cols) = image.dim();
        let stride = cols + 1;
        let (margin, end) = (stride + 1, rows * stride);
        (self.stride, self.origin) = (stride, margin.next_multiple_of(WORD));
        let len = self.origin + (end + margin).next_multiple_of(WORD);
        self.codes.clear();
        self.codes.resize(len, SUMMIT);
        self.extrema.clear();
        self.extrema.resize(len / WORD, Default::default());
        self.saddle_places.clear();
        self.saddle_keys.clear();

        let least_rows = if image.is_column_major() { 32 } else { 4 };
        let band = (BAND / stride).max(least_rows).min(rows);
        self.window.clear();
        self.window.resize(band * stride + 3 * margin + 2 * WORD, f64::NAN);
        // The window starts one margin before the first place that is not yet done.
        let mut done = 0;
        for top in (0..rows).step_by(band) {
            let bottom = rows.min(top + band);
            let fresh = &mut self.window[margin + top * stride - done..];
            image.read(vectors, Block { rows: top..bottom, cols: 0..cols }, fresh, stride)?;
            let (fresh, beyond) = fresh.split_at_mut((bottom - top) * stride);
            fresh.chunks_exact_mut(stride).for_each(|row| row[cols] = f64::NAN);
            let ready = if bottom == rows {
                beyond[..margin + WORD].fill(f64::NAN);
                end.next_multiple_of(WORD)
            } else {
                (bottom * stride - margin) / WORD * WORD
            };
            dispatch!(vectors.0, simd => self.classify(simd, rules, done..ready, end, graph));
            if bottom < rows {
                self.window.copy_within(ready - done..margin + bottom * stride - done, 0);
            }
            done = ready;
        }
        Ok(())
    }

    #[inline(always)]
    fn classify<S: Simd, P: Place>(
        &mut self,
        simd: S,
        rules: &Rules,
        places: Range<usize>,
        end: usize,
        graph: &mut Graph<P>,
    ) {
        let (stride, first) = (self.stride, places.start);
        let codes = &mut self.codes[self.origin..][places.clone()];
        compare_neighbours(&self.window, stride, codes);
        // The outside passes for regular while the lists are made; later it must end every ascent.
        let mark_outside = |codes: &mut [u8], code| {
            codes
                .iter_mut()
                .skip(stride - 1 - first % stride)
                .step_by(stride)
                .for_each(|c| *c = code);
            codes[end.min(places.end) - first..].fill(code);
        };
        mark_outside(codes, PRECEDING);

        let levels = &self.window[stride + 1..];
        let key = |&place: &u32| Key::of(levels[place as usize - first]);
        let mut lists = [[0; RUN + 16]; 3];
        for (run, start) in codes.chunks(RUN).zip(places.clone().step_by(RUN)) {
            let mut counts = [0; 3];
            let nodes = [graph.node_count(DOWN), graph.node_count(UP)];
            for (word, place) in run.as_chunks::<WORD>().0.iter().zip((start..).step_by(WORD)) {
                let kinds = critical_pixels(simd, rules, word);
                self.extrema[(self.origin + place) / WORD] = [DOWN, UP].map(|side| Extrema {
                    bits: kinds[side],
                    first_node: (nodes[side] + counts[side]) as u32,
                });
                for kind in 0..3 {
                    list_bits(simd, kinds[kind], place as u32, &mut lists[kind], &mut counts[kind]);
                }
            }
            for side in [DOWN, UP] {
                let found = &lists[side][..counts[side]];
                graph.add_nodes(
                    side,
                    found.iter().map(key),
                    found.iter().map(|&place| P::at(place)),
                );
            }
            let saddles = &lists[2][..counts[2]];
            self.saddle_places.extend_from_slice(saddles);
            self.saddle_keys.extend(saddles.iter().map(key));
        }
        mark_outside(codes, SUMMIT);
    }
}

/// The code of each place, from a window that starts at the first one's north-west neighbour.
#[inline(always)]
fn compare_neighbours(window: &[f64], stride: usize, codes: &mut [u8]) {
    let len = codes.len();
    let [north, middle, south] = [0, 1, 2].map(|row| &window[row * stride..][..len + 2]);
    for (i, code) in codes.iter_mut().enumerate() {
        let level = middle[i + 1];
        *code = u8::from(north[i + 1] <= level)
            | u8::from(north[i + 2] <= level) << 1
            | u8::from(middle[i + 2] < level) << 2
            | u8::from(south[i + 2] < level) << 3
            | u8::from(south[i + 1] < level) << 4
            | u8::from(south[i] < level) << 5
            | u8::from(middle[i] <= level) << 6
            | u8::from(north[i] <= level) << 7;
    }
}

/// The minima, the maxima and the saddles among a word of codes, as bits.
#[inline(always)]
fn critical_pixels<S: Simd>(simd: S, rules: &Rules, word: &[u8; WORD]) -> [u64; 3] {
    let codes = u8x64::from_slice(simd, word);
    let mut ends = [0; WORD];
    for (ends, code) in ends.iter_mut().zip(word) {
        *ends = chain_ends(code ^ rules.flip);
    }
    let ends = u8x64::from_slice(simd, &ends);
    [
        (codes & rules.reach[DOWN]).simd_eq(0).to_bitmask(),
        (!codes & rules.reach[UP]).simd_eq(0).to_bitmask(),
        !(ends & (ends - 1)).simd_eq(0).to_bitmask(),
    ]
}

/// Appends the places of the set bits to `list`, which needs room for 16 more.
#[inline(always)]
fn list_bits<S: Simd>(simd: S, bits: u64, first: u32, list: &mut [u32], count: &mut usize) {
    for shift in [0, 16, 32, 48] {
        let chosen = bits >> shift & 0xffff;
        let places = u32x16::from_fn(simd, |lane| lane as u32) + (first + shift);
        let packed = places.compress(mask32x16::from_bitmask(simd, chosen));
        packed.store_slice(&mut list[*count..][..16]);
        *count += chosen.count_ones() as usize;
    }
}
