//! H0 of a line, in one pass and with no sort.
//!
//! With a wall of infinite height at each end, the turning points of a line alternate: dip, peak,
//! dip, and so on. A turning point is *passed* if the next of its kind goes further. A neighbouring
//! dip and peak make a bar when the first of them is passed and the turning point before it is
//! not, for then they lie within the range of their neighbours. Taking them out leaves a line of
//! the same kind.
//!
//! The line is read in chunks. Most of a chunk's bars go in a few rounds that have no branches, and
//! the turning points that remain go on a stack. Invariant: nothing on the stack is passed, so
//! only its top two can make a bar, and the next turning point decides whether they do.

use std::hint::select_unpredictable as select;

use super::CubicalError;
use super::bars::{Bars, Event, Place};
use super::field::{Block, Levels};
use crate::VectorLevel;

const CHUNK: usize = 1024;
/// So few turning points are quicker on the stack.
const FEW_TURNS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Scratch<P> {
    samples: Vec<f64>,
    turns: Vec<Event<P>>,
    pairs: Vec<[Event<P>; 2]>,
    stack: Vec<Event<P>>,
}

pub(super) fn bars<P: Place>(
    line: &dyn Levels,
    vectors: VectorLevel,
    Scratch { samples, turns, pairs, stack }: &mut Scratch<P>,
) -> Result<Bars<P>, CubicalError> {
    let (rows, cols) = line.dim();
    let len = rows * cols;
    let wall = (f64::INFINITY, P::default());
    samples.resize(len.min(CHUNK) + 2, 0.0);
    turns.resize(samples.len(), wall);
    pairs.resize(samples.len() / 2, [wall; 2]);
    stack.clear();
    let mut bars = Bars::with_capacity(len / 2 + 1);
    let mut is_rising = false;
    for start in (0..len).step_by(CHUNK) {
        let end = len.min(start + CHUNK);
        let (block, stride) = match rows {
            1 => (Block { rows: 0..1, cols: start..end }, CHUNK),
            _ => (Block { rows: start..end, cols: 0..1 }, 1),
        };
        // A sample is judged once the next is known, so a chunk begins with the one before it.
        line.read(vectors, block, &mut samples[1..], stride)?;
        samples[end - start + 1] = wall.0;
        let (is_first, is_last) = (usize::from(start == 0), usize::from(end == len));
        let chunk = &samples[is_first..=end - start + is_last];
        let mut count = find_turns(chunk, (start + is_first - 1) as u32, &mut is_rising, turns);
        samples[0] = samples[end - start];
        turns[count] = wall;
        count += is_last;

        let mut before = usize::MAX;
        while count > FEW_TURNS && count < before - before / 4 {
            before = count;
            count = pair_neighbours(
                &mut turns[..count],
                stack.len().is_multiple_of(2),
                pairs,
                &mut bars,
            );
        }
        turns[..count].iter().for_each(|&turn| push_turn(turn, stack, &mut bars));
    }
    // What is left is the deepest dip and the right wall.
    bars.push_endless(stack[0]);
    Ok(bars)
}

/// Lists the turning points among all but the last of `samples`, and counts them.
#[inline(always)]
fn find_turns<P: Place>(
    samples: &[f64],
    first_place: u32,
    is_rising: &mut bool,
    turns: &mut [Event<P>],
) -> usize {
    let mut count = 0;
    for (pair, place) in samples.windows(2).zip(first_place..) {
        let was_rising = std::mem::replace(is_rising, pair[0] <= pair[1]);
        turns[count] = (pair[0], P::at(place));
        count += usize::from(*is_rising != was_rising);
    }
    count
}

/// Of two equal levels the later is the higher, as everywhere in the filtration.
#[inline(always)]
fn is_passed(is_dip: bool, level: f64, next_of_its_kind: f64) -> bool {
    (level <= next_of_its_kind) != is_dip
}

/// Takes every bar that is ready out of `turns`, and counts the turning points that stay.
#[inline(always)]
fn pair_neighbours<P: Place>(
    turns: &mut [Event<P>],
    mut is_dip: bool,
    pairs: &mut [[Event<P>; 2]],
    bars: &mut Bars<P>,
) -> usize {
    let (mut kept, mut paired) = (0, 0);
    let (mut was_passed, mut is_second) = (true, false);
    for index in 0..turns.len() - 2 {
        let pair = [turns[index], turns[index + 1]];
        let passed = is_passed(is_dip, pair[0].0, turns[index + 2].0);
        let is_first = passed & !was_passed;
        pairs[paired] = pair;
        paired += usize::from(is_first);
        turns[kept] = pair[0];
        kept += usize::from(!(is_first | is_second));
        (was_passed, is_second, is_dip) = (passed, is_first, !is_dip);
    }
    bars.extend(pairs[..paired].iter().map(|&pair| dip_and_peak(pair)));
    turns[kept] = turns[turns.len() - 2];
    kept += usize::from(!is_second);
    turns[kept] = turns[turns.len() - 1];
    kept + 1
}

#[inline(always)]
fn dip_and_peak<P: Place>(pair: [Event<P>; 2]) -> [Event<P>; 2] {
    let [(a, a_place), (b, b_place)] = pair;
    let (dip, peak) = select(a < b, (a_place, b_place), (b_place, a_place));
    [(if a < b { a } else { b }, dip), (if a > b { a } else { b }, peak)]
}

#[inline(always)]
fn push_turn<P: Place>(turn: Event<P>, stack: &mut Vec<Event<P>>, bars: &mut Bars<P>) {
    let is_dip = stack.len().is_multiple_of(2);
    while let [.., first, second] = stack[..]
        && is_passed(is_dip, first.0, turn.0)
    {
        bars.push(dip_and_peak([first, second]));
        stack.truncate(stack.len() - 2);
    }
    stack.push(turn);
}
