//! From each saddle, down and up to the extrema that it joins.
//!
//! A step is two dependent loads, so a lone walk would leave the processor idle. A few hundred
//! walkers go in turn instead, a few steps each, and a step from an extremum stays there.
//!
//! Many walkers on one long slope would take quadratic time. So they share a budget of steps,
//! proportional to the image, and after that each leaves its destination along its path.

use fearless_simd::dispatch;

use super::neighbourhood::Rules;
use super::survey::Survey;
use crate::VectorLevel;

/// Walkers that go in turn.
const GROUP: usize = 1024;
/// Steps that a walker takes in one turn.
const TURN: usize = 3;

/// Replaces each of `walkers`, an index of the survey's codes, by the node that it leads to.
pub(super) fn walk<const SIDE: usize>(
    survey: &Survey,
    rules: &Rules,
    vectors: VectorLevel,
    walkers: &mut [u32],
) {
    dispatch!(vectors.0, _ => {
        let mut steps = [0; 256];
        rules.slopes[SIDE].from(0, survey.stride as u32, &mut steps);
        let slope = Slope { codes: &survey.codes, steps: &steps };
        let (mut budget, mut destinations) = (survey.codes.len(), Vec::new());
        let mut active = [0; GROUP];
        for group in walkers.chunks_mut(GROUP) {
            let left = slope.walk_together(group, &mut active, &mut budget);
            for &walker in &active[..left] {
                let index = &mut group[usize::from(walker)];
                *index = slope.walk_and_remember(*index, &mut destinations);
            }
            for index in group {
                *index = survey.node::<SIDE>(*index);
            }
        }
    });
}

#[derive(Clone, Copy)]
struct Slope<'a> {
    codes: &'a [u8],
    /// For each code, what to add to an index to take one step.
    steps: &'a [u32; 256],
}

impl Slope<'_> {
    #[inline(always)]
    fn next(self, index: u32) -> u32 {
        index.wrapping_add(self.steps[usize::from(self.codes[index as usize])])
    }

    /// Takes one turn, and says whether the walker may have further to go.
    #[inline(always)]
    fn take_turn(self, index: &mut u32) -> bool {
        let last_but_one = (1..TURN).fold(*index, |index, _| self.next(index));
        *index = self.next(last_but_one);
        *index != last_but_one
    }

    /// Walks until all have arrived or the budget is spent. Lists and counts those still `active`.
    #[inline(always)]
    fn walk_together(
        self,
        group: &mut [u32],
        active: &mut [u16; GROUP],
        budget: &mut usize,
    ) -> usize {
        let mut left = 0;
        for (index, walker) in group.iter_mut().zip(0..) {
            active[left % GROUP] = walker;
            left += usize::from(self.take_turn(index));
        }
        while left > 0 && *budget >= TURN * left {
            *budget -= TURN * left;
            for turn in 0..std::mem::take(&mut left) {
                let walker = active[turn % GROUP];
                active[left % GROUP] = walker;
                left += usize::from(self.take_turn(&mut group[usize::from(walker)]));
            }
        }
        left
    }

    /// `known` holds where each index leads, or 0 where no walker has been.
    fn walk_and_remember(self, start: u32, known: &mut Vec<u32>) -> u32 {
        if known.is_empty() {
            *known = vec![0; self.codes.len()];
        }
        let mut stop = start;
        while known[stop as usize] == 0 && self.next(stop) != stop {
            stop = self.next(stop);
        }
        let destination = if known[stop as usize] == 0 { stop } else { known[stop as usize] };
        let mut index = start;
        while index != stop {
            known[index as usize] = destination;
            index = self.next(index);
        }
        destination
    }
}
