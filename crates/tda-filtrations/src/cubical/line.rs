//! H0 of a line, in one pass and with no sort.
//!
//! With a wall of infinite height at each end, the turning points of a line alternate: dip, peak,
//! dip, and so on. A turning point is *passed* if the next of its kind goes further. A neighbouring
//! dip and peak make a bar when the first of them is passed and the turning point before it is
//! not, for then they lie within the range of their neighbours. Taking them out leaves a line of
//! the same kind.
//!
//! The line is read in chunks. Most of a chunk's bars go in a few rounds of vector code, and
//! the turning points that remain go on a stack. Invariant: nothing on the stack is passed, so
//! only its top two can make a bar, and the next turning point decides whether they do.

use std::hint::select_unpredictable as select;

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::CubicalError;
use super::bars::{Bars, Event, Location};
use super::events::Events;
use super::field::{Block, Levels};
use super::lists::{IndexList, RUN, WORD};
use crate::VectorLevel;

/// With the sample before it and the right wall, a chunk fits a list.
const CHUNK: usize = RUN - 2;
/// So few turning points are quicker on the stack.
const FEW_TURNS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Scratch<P> {
    /// A chunk's samples, and then its turning points. The last word's comparisons overrun them.
    turns: Events<P>,
    list: IndexList,
    stack: Vec<Event<P>>,
}

pub(super) fn bars<P: Location>(
    line: &dyn Levels,
    vectors: VectorLevel,
    Scratch { turns, list, stack }: &mut Scratch<P>,
) -> Result<Bars<P>, CubicalError> {
    let (rows, cols) = line.dim();
    let len = rows * cols;
    turns.resize(RUN + 2);
    stack.clear();
    let mut bars = Bars::default();
    let (mut previous, mut is_rising) = (f64::NAN, false);
    for start in (0..len).step_by(CHUNK) {
        let end = len.min(start + CHUNK);
        let (block, stride) = match rows {
            1 => (Block { plane: 0, rows: 0..1, cols: start..end }, CHUNK),
            _ => (Block { plane: 0, rows: start..end, cols: 0..1 }, 1),
        };
        // A sample is judged once the next is known, so a chunk begins with the one before it.
        // Before the first is NaN, from which every step counts as a fall.
        line.read(vectors, block, &mut turns.levels[1..], stride)?;
        let wall = end - start + 1;
        turns.levels[0] = std::mem::replace(&mut previous, turns.levels[wall - 1]);
        turns.levels[wall] = f64::INFINITY;
        dispatch!(vectors.0, simd => {
            for (location, index) in turns.locations[..wall].iter_mut().zip(start as u32..) {
                *location = P::at(index.wrapping_sub(1));
            }
            list_turns(simd, &turns.levels, wall - usize::from(end < len), &mut is_rising, list);
            list.push_bits(simd, u64::from(end == len), wall as u32);
            let mut count = turns.move_to(0, list.take());
            if start == 0 {
                bars = Bars::with_capacity((count + len - end) / 2 + 1);
            }
            let (starts_with_dip, mut before) = (stack.len().is_multiple_of(2), usize::MAX);
            while count > FEW_TURNS && count < before - before / 4 {
                before = count;
                count = pair_neighbours(simd, turns, count, starts_with_dip, list, &mut bars);
            }
            for turn in 0..count as u32 {
                push_turn(turns.get(turn), stack, &mut bars);
            }
        });
    }
    // What is left is the deepest dip and the right wall.
    bars.push_essential(stack[0]);
    Ok(bars)
}

/// For a word of levels, whether each is at most the one `gap` further on.
#[inline(always)]
fn rises<S: Simd>(simd: S, levels: &[f64], gap: usize) -> u64 {
    let (levels, later) = (&levels[..WORD], &levels[gap..][..WORD]);
    let mut bits = 0;
    for first in (0..WORD).step_by(8) {
        let level = f64x8::from_slice(simd, &levels[first..][..8]);
        bits |= level.simd_le(f64x8::from_slice(simd, &later[first..][..8])).to_bitmask() << first;
    }
    bits
}

/// The bits, in the word from `start`, of the indices below `len`.
#[inline(always)]
fn below(len: usize, start: usize) -> u64 {
    !u64::MAX.unbounded_shl(len.saturating_sub(start) as u32)
}

/// Lists the turning points among the first `len` samples.
#[inline(always)]
fn list_turns<S: Simd>(
    simd: S,
    samples: &[f64],
    len: usize,
    is_rising: &mut bool,
    list: &mut IndexList,
) {
    for start in (0..len).step_by(WORD) {
        let rising = rises(simd, &samples[start..], 1);
        let turning = rising ^ (rising << 1 | u64::from(*is_rising));
        list.push_bits(simd, turning & below(len, start), start as u32);
        *is_rising = rising >> ((len - start).min(WORD) - 1) & 1 == 1;
    }
}

/// Takes every bar that is ready out of the first `len` turns, and counts those that stay.
#[inline(always)]
fn pair_neighbours<S: Simd, P: Location>(
    simd: S,
    turns: &mut Events<P>,
    len: usize,
    starts_with_dip: bool,
    list: &mut IndexList,
    bars: &mut Bars<P>,
) -> usize {
    let dips = 0x5555_5555_5555_5555 << u32::from(!starts_with_dip);
    let mut taken = [0; RUN / WORD];
    // What precedes the first turning point is unknown here, so that one must stay.
    let (mut was_passed, mut was_first) = (1, 0);
    for (taken, start) in taken.iter_mut().zip((0..len).step_by(WORD)) {
        let passed = rises(simd, &turns.levels[start..], 2) ^ dips;
        let firsts = passed & !(passed << 1 | was_passed) & below(len - 2, start);
        list.push_bits(simd, firsts, start as u32);
        *taken = firsts | firsts << 1 | was_first;
        (was_passed, was_first) = (passed >> 63, firsts >> 63);
    }
    let pairs = list.take().iter().map(|&first| [turns.get(first), turns.get(first + 1)]);
    bars.extend(pairs.map(dip_and_peak));
    for (taken, start) in taken.iter().zip((0..len).step_by(WORD)) {
        list.push_bits(simd, !taken & below(len, start), start as u32);
    }
    turns.move_to(0, list.take())
}

#[inline(always)]
fn dip_and_peak<P: Location>(pair: [Event<P>; 2]) -> [Event<P>; 2] {
    let [(a, a_location), (b, b_location)] = pair;
    let (dip, peak) = select(a < b, (a_location, b_location), (b_location, a_location));
    [(if a < b { a } else { b }, dip), (if a > b { a } else { b }, peak)]
}

#[inline(always)]
fn push_turn<P: Location>(turn: Event<P>, stack: &mut Vec<Event<P>>, bars: &mut Bars<P>) {
    let is_dip = stack.len().is_multiple_of(2);
    // Of two equal levels the later is the higher, as everywhere in the filtration.
    while let [.., first, second] = stack[..]
        && (first.0 <= turn.0) != is_dip
    {
        bars.push(dip_and_peak([first, second]));
        stack.truncate(stack.len() - 2);
    }
    stack.push(turn);
}
