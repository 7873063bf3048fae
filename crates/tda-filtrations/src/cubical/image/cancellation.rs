//! Cancels the extrema whose bars the codes alone decide, before they enter the graph.
//!
//! Take an extremum of the 4-connected side, and the first of its four neighbours that the sweep of
//! that side meets. Until then the extremum is alone. If that neighbour also touches an older pixel
//! at a corner of the extremum, it is the saddle that ends the extremum's bar. Changing their two
//! codes, as if the extremum came just after the saddle, makes it regular and moves no other pair.
//! This takes a fifth of those extrema from noise, and nearly all from a dithered image.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x64};
use tda_core::OutOfMemory;

use super::bar;
use super::neighbourhood::{Rules, SIDES, neighbour_steps};
use crate::cubical::bars::{Bars, Location};
use crate::cubical::lists::{IndexList, RUN, WORD};

/// A part of the image, with a margin of one row or more on each side.
pub(super) struct Strip<'a> {
    pub(super) codes: &'a mut [u8],
    pub(super) levels: &'a [f64],
    pub(super) stride: usize,
    /// The location of index 0 of `codes` and `levels`, modulo 2³².
    pub(super) origin: u32,
}

impl Strip<'_> {
    /// Cancels the extrema at `indices`, which are whole words, and adds their `bars`.
    #[inline(always)]
    pub(super) fn cancel<S: Simd, P: Location>(
        self,
        simd: S,
        rules: &Rules,
        indices: Range<usize>,
        list: &mut IndexList,
        bars: &mut Bars<P>,
    ) -> Result<(), OutOfMemory> {
        let steps = neighbour_steps(self.stride);
        let mut saddles = [[0; WORD]; RUN / WORD];
        for run in indices.clone().step_by(RUN) {
            for (start, saddles) in (run..indices.end).step_by(WORD).zip(&mut saddles) {
                let found = self.find_saddles(simd, rules.flip, start, &steps, saddles);
                list.push_bits(simd, found, (start - run) as u32);
            }
            bars.reserve(list.len())?;
            let event =
                |index: usize| (self.levels[index], P::at(self.origin.wrapping_add(index as u32)));
            bars.extend(list.take().iter().map(
                #[inline(always)]
                |&offset| {
                    let bit = saddles.as_flattened()[offset as usize % RUN];
                    let extremum = run + offset as usize;
                    let saddle =
                        extremum.wrapping_add_signed(steps[bit.trailing_zeros() as usize % 8]);
                    // A corner may lie between the two in level, so no path may leave by one.
                    self.codes[extremum] = (bit | !SIDES) ^ rules.flip;
                    self.codes[saddle] ^= bit.rotate_left(4);
                    bar(rules.chain_side, event(extremum), event(saddle))
                },
            ));
        }
        Ok(())
    }

    /// The extrema to cancel in the word at `start`, as bits. For each, `saddles` gets the bit of
    /// the neighbour that is its saddle.
    #[inline(always)]
    fn find_saddles<S: Simd>(
        &self,
        simd: S,
        flip: u8,
        start: usize,
        steps: &[isize; 8],
        saddles: &mut [u8; WORD],
    ) -> u64 {
        // With `flip`, a bit is set for each neighbour that the sweep meets first.
        let word = |step: isize| &self.codes[start.wrapping_add_signed(step)..][..WORD];
        let own = u8x64::from_slice(simd, word(0)) ^ flip;
        let candidates = (own & SIDES).simd_eq(0) & own.simd_ne(0);
        if !candidates.any_true() {
            return 0;
        }
        let mut bits = u8x64::splat(simd, 0);
        for side in [0, 2, 4, 6] {
            let ahead = 0b1000_0010u8.rotate_left(side as u32);
            let saddle = u8x64::from_slice(simd, word(steps[side])) ^ flip;
            let opposite = u8x64::from_slice(simd, word(steps[side ^ 4])) ^ flip;
            // The saddle comes before the two sides next to it, and one of those before the fourth.
            let is_first =
                (saddle & ahead.rotate_left(4)).simd_eq(0) & (opposite & ahead).simd_ne(0);
            let is_saddle = candidates & is_first & (own & ahead).simd_ne(0);
            bits = is_saddle.select(u8x64::splat(simd, 1 << side), bits);
        }
        bits.store_slice(saddles);
        bits.simd_ne(0).to_bitmask()
    }
}
