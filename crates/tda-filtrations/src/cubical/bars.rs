//! The bars that an engine finds, with their locations if those are wanted.

use std::fmt::Debug;

use tda_core::{Direction, Interval, OutOfMemory};

use crate::memory;

/// The index of the death that never comes.
pub(super) const NO_LOCATION: u32 = u32::MAX;

/// What an engine remembers of where a pixel is: its index, or nothing at no cost.
pub(super) trait Location: Copy + Debug + Default {
    fn at(index: u32) -> Self;
}

impl Location for () {
    #[inline(always)]
    fn at(_: u32) {}
}

impl Location for u32 {
    #[inline(always)]
    fn at(index: u32) -> Self {
        index
    }
}

/// A level with its location.
pub(super) type Event<P> = (f64, P);

/// The bars of one dimension, in levels.
#[derive(Debug, Default)]
pub(super) struct Bars<P> {
    intervals: Vec<Interval>,
    locations: Vec<[P; 2]>,
}

impl<P: Location> Bars<P> {
    #[inline]
    pub(super) fn with_capacity(bars: usize) -> Self {
        let mut empty = Self::default();
        empty.reserve_exact(bars);
        empty
    }

    /// Makes room for the last `more` bars.
    #[inline]
    pub(super) fn reserve_exact(&mut self, more: usize) {
        let len = self.intervals.len() + more;
        memory::reserve(&mut self.intervals, len);
        memory::reserve(&mut self.locations, len);
    }

    /// Makes room for `more` bars, where others may follow.
    #[inline]
    pub(super) fn reserve(&mut self, more: usize) -> Result<(), OutOfMemory> {
        tda_core::memory::reserve(&mut self.intervals, more)?;
        tda_core::memory::reserve(&mut self.locations, more)
    }

    /// Adds each of these births and deaths that differ, with no branch on that.
    #[inline(always)]
    pub(super) fn extend(&mut self, candidates: impl ExactSizeIterator<Item = [Event<P>; 2]>) {
        let mut count = self.intervals.len();
        self.intervals.resize(count + candidates.len(), Interval::default());
        self.locations.resize(self.intervals.len(), Default::default());
        let intervals = &mut self.intervals[..];
        let locations = &mut self.locations[..intervals.len()];
        for [birth, death] in candidates {
            intervals[count] = Interval::new(birth.0, death.0);
            locations[count] = [birth.1, death.1];
            count += usize::from(birth.0 < death.0);
        }
        self.intervals.truncate(count);
        self.locations.truncate(count);
    }

    /// The same bars, with room for one more.
    #[inline(always)]
    pub(super) fn grown(&mut self) -> Result<&mut Self, OutOfMemory> {
        memory::grow(&mut self.intervals)?;
        memory::grow(&mut self.locations)?;
        Ok(self)
    }

    /// Adds one bar, if it has a length.
    #[inline(always)]
    pub(super) fn push(&mut self, [birth, death]: [Event<P>; 2]) {
        if birth.0 < death.0 {
            self.intervals.push(Interval::new(birth.0, death.0));
            self.locations.push([birth.1, death.1]);
        }
    }

    /// Adds an essential bar.
    #[inline(always)]
    pub(super) fn push_essential(&mut self, birth: Event<P>) {
        self.push([birth, (f64::INFINITY, P::at(NO_LOCATION))]);
    }

    /// The bars in the image's own values, and their locations.
    #[inline]
    pub(super) fn finish(mut self, direction: Direction) -> (Vec<Interval>, Vec<[P; 2]>) {
        if direction == Direction::Falling {
            // Subtraction from zero, unlike negation, never gives −0.
            let flip = |bar: &mut Interval| *bar = Interval::new(0.0 - bar.birth, 0.0 - bar.death);
            self.intervals.iter_mut().for_each(flip);
        }
        // Diagrams are kept by the thousand, so they should not hold on to unused room.
        if self.intervals.capacity() > 2 * self.intervals.len() + 16 {
            self.intervals.shrink_to_fit();
            self.locations.shrink_to_fit();
        }
        (self.intervals, self.locations)
    }
}
