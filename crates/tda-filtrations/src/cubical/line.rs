//! H0 of a line, in one pass and with no sort.
//!
//! With a wall of infinite height at each end, the turning points of a line alternate: peak, dip,
//! peak, …, peak. A neighbouring dip and peak make a bar once they lie within the range of the
//! turning points on either side of them, and taking them out leaves a line of the same kind.
//!
//! Invariant: on the stack of open turning points, from the left wall on, the peaks fall and the
//! dips rise. So only the top two can make a bar, and the next turning point decides whether they do.

use tda_core::Direction;

use super::CubicalError;
use super::bars::{Bars, Event, Place};
use super::field::{Block, Levels};
use crate::VectorLevel;

/// Samples that are read at a time.
const CHUNK: usize = 256;

pub(super) fn bars<P: Place>(
    line: &dyn Levels,
    direction: Direction,
    vectors: VectorLevel,
) -> Result<Bars<P>, CubicalError> {
    let (rows, cols) = line.dim();
    let len = rows * cols;
    let mut bars = Bars::with_capacity(len / 2 + 2);
    let mut open = Zigzag::new();
    // A sample is judged when the next one is known, so a chunk starts with the sample before it.
    let mut samples = [f64::INFINITY; CHUNK + 2];
    let mut turns = [(0.0, P::default()); CHUNK + 2];
    let mut was_rising = false;
    for start in (0..len).step_by(CHUNK) {
        let end = len.min(start + CHUNK);
        let (block, stride) = match rows {
            1 => (Block { rows: 0..1, cols: start..end }, CHUNK),
            _ => (Block { rows: start..end, cols: 0..1 }, 1),
        };
        line.read(vectors, block, &mut samples[1..], stride)?;
        samples[end - start + 1] = f64::INFINITY;
        let chunk = &samples[..end - start + 1 + usize::from(end == len)];

        let mut count = 0;
        for (offset, pair) in chunk.windows(2).enumerate().skip(usize::from(start == 0)) {
            let is_rising = pair[0] <= pair[1];
            turns[count] = (pair[0], P::at((start + offset - 1) as u32));
            count += usize::from(is_rising != was_rising);
            was_rising = is_rising;
        }
        turns[count] = (f64::INFINITY, P::default());
        open.extend(&turns[..count + usize::from(end == len)], direction.sign(), &mut bars);
        samples[0] = samples[end - start];
    }
    // The two walls are left, with the deepest dip between them.
    bars.push(direction.sign(), open.stack[2], open.stack[3]);
    Ok(bars)
}

/// The open turning points. The first two are the left wall and, before it, a bottomless dip.
struct Zigzag<P> {
    stack: Vec<Event<P>>,
}

impl<P: Place> Zigzag<P> {
    fn new() -> Self {
        // Nothing compares with NaN, so these two never take part in a bar.
        let mut stack = Vec::with_capacity(32);
        stack.extend([(f64::NAN, P::default()); 2]);
        Self { stack }
    }

    #[inline(always)]
    fn extend(&mut self, turns: &[Event<P>], sign: f64, bars: &mut Bars<P>) {
        let stack = &mut self.stack;
        for &turn in turns {
            let is_peak = stack.len() % 2 == 1;
            while let [.., same, opposite] = stack[..] {
                let (passes, dip, peak) = match is_peak {
                    true => (turn.0 >= same.0, opposite, same),
                    false => (turn.0 < same.0, same, opposite),
                };
                if !passes {
                    break;
                }
                bars.push(sign, dip, peak);
                stack.truncate(stack.len() - 2);
            }
            stack.push(turn);
        }
    }
}
