//! From each saddle, down and up to the extrema that it joins.
//!
//! A step is two dependent loads, so a lone walk would leave the processor idle. A few hundred
//! walkers go in turn instead, a few steps each, and a step from an extremum stays there.
//!
//! Many walkers on one long slope or plateau would take quadratic time. So they share a budget of
//! steps, proportional to the image. If they run ahead of it, one pass over the image gives each
//! pixel a shortcut, and the remaining walkers take those and compress them further. A
//! periodic image has shortcuts from the start, since only those lead from one end to the other.

use fearless_simd::dispatch;

use super::DOWN;
use super::neighbourhood::{Rules, STOPS};
use super::periodic::Halo;
use super::scan::Scan;
use crate::{VectorLevel, memory};

/// Walkers that go in turn.
const GROUP: usize = 1024;
/// Steps that a walker takes in one turn.
const TURN: usize = 3;

/// Replaces each of `walkers`, an index of the scan's codes, by the node that it leads to.
pub(super) fn walk<const SIDE: usize>(
    scan: &mut Scan,
    halo: Option<&Halo>,
    rules: &Rules,
    vectors: VectorLevel,
    walkers: &mut [u32],
    shortcuts: &mut Vec<u32>,
) {
    let (origin, locations) = (scan.origin, 0..scan.codes.len() - scan.origin);
    if let Some(halo) = halo {
        halo.ghosts(locations.clone(), |ghost| scan.codes[origin + ghost] = STOPS[SIDE]);
    }
    dispatch!(vectors.0, _ => {
        let mut steps = [0; 256];
        rules.slopes[SIDE].from(0, scan.stride as u32, &mut steps);
        let slope = Slope { codes: &scan.codes, steps: &steps };
        // Part of the budget is there from the start, and each walker brings its share of the rest.
        let (mut budget, share) = (scan.codes.len() / 8, scan.codes.len().div_ceil(walkers.len().max(1)));
        let mut active = [0; GROUP];
        shortcuts.clear();
        if let Some(halo) = halo {
            slope.find_shortcuts::<SIDE>(shortcuts);
            halo.ghosts(locations, |ghost| shortcuts[origin + ghost] = (origin + halo.twin(ghost)) as u32);
        }
        for group in walkers.chunks_mut(GROUP) {
            budget += share * group.len();
            if shortcuts.is_empty() && !slope.walk_together(group, &mut active, &mut budget) {
                slope.find_shortcuts::<SIDE>(shortcuts);
            }
            if !shortcuts.is_empty() {
                group.iter_mut().for_each(|index| *index = follow(shortcuts, *index));
            }
            for index in group {
                *index = scan.node::<SIDE>(*index);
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

    /// Walks until all have arrived or the budget is spent. Says whether all have.
    #[inline(always)]
    fn walk_together(
        self,
        group: &mut [u32],
        active: &mut [u16; GROUP],
        budget: &mut usize,
    ) -> bool {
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
        left == 0
    }

    /// Points each index to one further along its path. Ties fall towards lower indices, so the
    /// pass runs upwards for a descent and downwards for an ascent, and crosses a plateau at once.
    #[inline(always)]
    fn find_shortcuts<const SIDE: usize>(self, shortcuts: &mut Vec<u32>) {
        memory::reserve(shortcuts, self.codes.len());
        shortcuts.extend(0..self.codes.len() as u32);
        let shortcuts = &mut shortcuts[..self.codes.len()];
        let shorten = |index: usize| {
            // The pass leaves the indices that it has yet to reach pointing to themselves. Only
            // a step from the outside, where no path leads, can leave the table.
            let next = self.next(index as u32);
            shortcuts[index] = shortcuts.get(next as usize).copied().unwrap_or(0);
        };
        match SIDE {
            DOWN => (0..self.codes.len()).for_each(shorten),
            _ => (0..self.codes.len()).rev().for_each(shorten),
        }
    }
}

/// The end of the path from `index`, which is halved on the way.
#[inline(always)]
fn follow(shortcuts: &mut [u32], mut index: u32) -> u32 {
    loop {
        let next = shortcuts[index as usize];
        let after = shortcuts[next as usize];
        if after == next {
            return next;
        }
        shortcuts[index as usize] = after;
        index = after;
    }
}
