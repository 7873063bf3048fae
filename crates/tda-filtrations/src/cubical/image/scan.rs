//! One pass over the pixels, which gives each its code and lists the critical ones.
//!
//! Levels pass through a window of a few rows that stays in the cache. The outside is NaN there,
//! so that it never compares as earlier.

use std::ops::Range;

use fearless_simd::{dispatch, f64x8, i64x8, prelude::*, u8x64};

use super::cancellation::Strip;
use super::graph::Graph;
use super::neighbourhood::{PRECEDING, Rules, STOPS, chain_ends};
use super::periodic::Halo;
use super::{DOWN, UP};
use crate::cubical::CubicalError;
use crate::cubical::bars::{Bars, Location};
use crate::cubical::field::{Block, Levels};
use crate::cubical::lists::{IndexList, RUN, WORD};
use crate::{VectorLevel, memory};

/// Pixels that are read at once, where the rows are short enough.
const BAND: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Scan {
    pub(super) stride: usize,
    /// Where location 0 is in `codes` and `extrema`. It is a whole number of words, and leaves room
    /// for the row before the image.
    pub(super) origin: usize,
    pub(super) codes: Vec<u8>,
    extrema: [Vec<Extrema>; 2],
    window: Vec<f64>,
}

/// The minima, or the maxima, among one word of pixels.
#[derive(Clone, Copy, Debug, Default)]
struct Extrema {
    bits: u64,
    /// The node of the first of them. The others follow in order.
    first_node: u32,
}

impl Scan {
    /// The node at an index of `codes` from which no step leads on: 0 for the outside.
    #[inline(always)]
    pub(super) fn node<const SIDE: usize>(&self, index: u32) -> u32 {
        let Extrema { bits, first_node } = self.extrema[SIDE][index as usize / WORD];
        let up_to_here = bits << (63 - index % 64);
        let node = (first_node + up_to_here.count_ones()).wrapping_sub(1);
        if SIDE == DOWN { node } else { node & (up_to_here as i64 >> 63) as u32 }
    }

    /// Gives back the memory of a large image's scan.
    pub(super) fn release(&mut self) {
        self.codes.clear();
        memory::release_spare(&mut self.codes);
        if self.codes.capacity() == 0 {
            *self = Self::default();
        }
    }

    /// Fills the scan and `graph`, whose edges end, for now, at their saddles' neighbours. The
    /// pairs that are `cancelled` on the way are left out.
    pub(super) fn run<P: Location>(
        &mut self,
        image: &dyn Levels,
        halo: Option<&Halo>,
        rules: &Rules,
        vectors: VectorLevel,
        graph: &mut Graph<P>,
        cancelled: &mut Bars<P>,
    ) -> Result<(), CubicalError> {
        let image = halo.map_or(image, |halo| halo);
        let (rows, cols) = image.dim();
        let stride = cols + 1;
        let (margin, end) = (stride + 1, rows * stride);
        (self.stride, self.origin) = (stride, margin.next_multiple_of(WORD));
        let len = self.origin + (end + margin).next_multiple_of(WORD) + WORD;
        memory::refill(&mut self.codes, len, STOPS[UP]);
        for extrema in &mut self.extrema {
            memory::refill(extrema, len / WORD, Extrema::default());
        }
        // Noise has a little fewer critical pixels than this.
        graph.reset(rows * cols / 3, rows * cols / 4, !halo.is_some_and(Halo::is_torus));
        let mut lists = [(); 3].map(|()| IndexList::default());

        let least_rows = if image.is_column_major() { 32 } else { 8 };
        let band = (BAND / stride).max(least_rows).min(rows);
        // Cancellation reads and changes the codes of the next row and the last, so it runs a row
        // behind the comparisons, and the lists a row behind it.
        let lag = stride.next_multiple_of(WORD);
        self.window.clear();
        self.window.resize(band * stride + 3 * margin + 2 * (lag + WORD), f64::NAN);
        // The window starts one margin before the first pixel that is not yet listed.
        let [mut compared, mut paired, mut listed] = [0; 3];
        for top in (0..rows).step_by(band) {
            let bottom = rows.min(top + band);
            let fresh = &mut self.window[margin + top * stride - listed..];
            image.read(
                vectors,
                Block { plane: 0, rows: top..bottom, cols: 0..cols },
                fresh,
                stride,
            )?;
            let (fresh, beyond) = fresh.split_at_mut((bottom - top) * stride);
            fresh.chunks_exact_mut(stride).for_each(|row| row[cols] = f64::NAN);
            let [to_compare, to_pair, to_list] = if bottom == rows {
                beyond[..margin + WORD].fill(f64::NAN);
                [end.next_multiple_of(WORD); 3]
            } else {
                let ready = (bottom * stride - margin) / WORD * WORD;
                [ready, ready.saturating_sub(lag), ready.saturating_sub(2 * lag)]
            };
            graph.reserve(to_list - listed)?;
            dispatch!(vectors.0, simd => {
                let codes = &mut self.codes[self.origin..][compared..to_compare];
                compare_neighbours(simd, &self.window[compared - listed..], stride, codes);
                // The outside passes for regular at first; later it must end every ascent.
                self.mark_outside(compared..to_compare, end, PRECEDING);
                if let Some(halo) = halo {
                    // Nothing is cancelled, since a ghost does not have the code of its twin.
                    let codes = &mut self.codes[self.origin..];
                    let level = |at: usize, step| self.window[(margin + at - listed).wrapping_add_signed(step)];
                    halo.break_ties(compared..to_compare, codes, level);
                    halo.ghosts(compared..to_compare, |ghost| codes[ghost] = PRECEDING);
                    return Ok(());
                }
                let strip = Strip {
                    codes: &mut self.codes[self.origin + listed - margin..],
                    levels: &self.window,
                    stride,
                    origin: listed.wrapping_sub(margin) as u32,
                };
                let indices = margin + paired - listed..margin + to_pair - listed;
                strip.cancel(simd, rules, indices, &mut lists[0], cancelled)
            })?;
            dispatch!(vectors.0, simd => self.list(simd, rules, listed..to_list, &mut lists, graph));
            self.mark_outside(listed..to_list, end, STOPS[UP]);
            if bottom < rows {
                self.window.copy_within(to_list - listed..margin + bottom * stride - listed, 0);
            }
            [compared, paired, listed] = [to_compare, to_pair, to_list];
        }
        Ok(())
    }

    /// Gives `code` to the spare column within `locations`, and to all from the image's `end` on.
    #[inline(always)]
    fn mark_outside(&mut self, locations: Range<usize>, end: usize, code: u8) {
        let codes = &mut self.codes[self.origin..][..locations.end];
        let first = locations.start / self.stride * self.stride + self.stride - 1;
        codes.iter_mut().skip(first).step_by(self.stride).for_each(|spare| *spare = code);
        codes[end.min(locations.end)..].fill(code);
    }

    /// Adds the critical pixels among `locations`, with which the window starts, to `graph`.
    #[inline(always)]
    fn list<S: Simd, P: Location>(
        &mut self,
        simd: S,
        rules: &Rules,
        locations: Range<usize>,
        lists: &mut [IndexList; 3],
        graph: &mut Graph<P>,
    ) {
        let (stride, first) = (self.stride, locations.start);
        let codes = &self.codes[self.origin..][locations];
        let levels = &self.window[stride + 1..];
        for (run, start) in codes.chunks(RUN).zip((0..).step_by(RUN)) {
            for (word, offset) in run.as_chunks::<WORD>().0.iter().zip((start..).step_by(WORD)) {
                let kinds = critical_pixels(simd, rules, word);
                for side in [DOWN, UP] {
                    let first_node = (graph.nodes[side].len() + lists[side].len()) as u32;
                    let word = (self.origin + first + offset) / WORD;
                    self.extrema[side][word] = Extrema { bits: kinds[side], first_node };
                }
                for (list, bits) in lists.iter_mut().zip(kinds) {
                    list.push_bits(simd, bits, offset as u32);
                }
            }
            for (nodes, list) in graph.nodes.iter_mut().zip(&mut *lists) {
                let offsets = list.take();
                nodes.levels.extend(offsets.iter().map(|&offset| levels[offset as usize]));
                nodes.locations.extend(offsets.iter().map(|&offset| P::at(first as u32 + offset)));
            }

            // A whole vector of edges is written for every saddle, and the true ones are kept.
            let saddles = lists[2].take();
            let mut count = graph.edges.len();
            let added = saddles.iter().map(|&offset| rules.edge_count(codes[offset as usize]));
            graph.resize_edges(count + added.sum::<usize>() + 3);
            let Graph { edges, ends: [down, up], .. } = graph;
            let (edge_levels, edge_locations) = (&mut edges.levels[..], &mut edges.locations[..]);
            let (down, up) = (&mut down[..edge_levels.len()], &mut up[..edge_levels.len()]);
            for &offset in saddles {
                let (code, location) = (codes[offset as usize], first as u32 + offset);
                let mut ends = [0; 16];
                rules.edge_ends[usize::from(code)].from(
                    self.origin as u32 + location,
                    stride as u32,
                    &mut ends,
                );
                edge_levels[count..count + 4].fill(levels[offset as usize]);
                edge_locations[count..count + 4].fill(P::at(location));
                down[count..count + 4].as_flattened_mut().copy_from_slice(&ends[..8]);
                up[count..count + 4].as_flattened_mut().copy_from_slice(&ends[8..]);
                count += rules.edge_count(code);
            }
            graph.resize_edges(count);
        }
    }
}

/// The code of each pixel, from a window that starts at the first one's north-west neighbour.
#[inline(always)]
fn compare_neighbours<S: Simd>(simd: S, window: &[f64], stride: usize, codes: &mut [u8]) {
    let in_order = u8x64::from_fn(simd, |lane| (lane % 8 * 8 + lane / 8) as u8);
    for (word, start) in codes.chunks_exact_mut(WORD).zip((0..).step_by(WORD)) {
        let row = |row: usize| &window[row * stride + start..][..WORD + 2];
        let (north, middle, south) = (row(0), row(1), row(2));
        // Each lane gathers a byte from each of eight vectors, since narrowing masks is slow.
        let mut bytes = i64x8::splat(simd, 0);
        for vector in 0..8 {
            let first = 8 * if cfg!(target_endian = "little") { 7 - vector } else { vector };
            let level = f64x8::from_slice(simd, &middle[first + 1..][..8]);
            let clockwise = [
                (north, 1),
                (north, 2),
                (middle, 2),
                (south, 2),
                (south, 1),
                (south, 0),
                (middle, 0),
                (north, 0),
            ];
            bytes <<= 8;
            for (bit, (row, col)) in clockwise.into_iter().enumerate() {
                let neighbour = f64x8::from_slice(simd, &row[first + col..][..8]);
                let is_earlier = match PRECEDING >> bit & 1 {
                    1 => neighbour.simd_le(level),
                    _ => neighbour.simd_lt(level),
                };
                bytes |= is_earlier.to_vector() & (1 << bit);
            }
        }
        bytes.to_bytes().swizzle_dyn(in_order).store_slice(word);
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
