//! Pixels that matter, as a list of levels beside a list of locations.

use tda_core::OutOfMemory;

use super::bars::{Event, Location};
use crate::memory;

/// The levels and locations of some pixels.
#[derive(Debug, Default)]
pub(super) struct Events<P> {
    pub(super) levels: Vec<f64>,
    pub(super) locations: Vec<P>,
}

impl<P: Location> Events<P> {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.levels.len()
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> Event<P> {
        let location =
            if size_of::<P>() > 0 { self.locations[index as usize] } else { P::default() };
        (self.levels[index as usize], location)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, (level, location): Event<P>) {
        self.levels.push(level);
        self.locations.push(location);
    }

    /// The event at `index`, whose level becomes `instead`.
    #[inline(always)]
    pub(super) fn take(&mut self, index: u32, instead: f64) -> Event<P> {
        let event = self.get(index);
        self.levels[index as usize] = instead;
        event
    }

    #[inline(always)]
    pub(super) fn resize(&mut self, len: usize) {
        self.levels.resize(len, 0.0);
        self.locations.resize(len, P::default());
    }

    /// Moves the events at `indices` down to `start` and on, and counts them.
    #[inline(always)]
    pub(super) fn move_to(&mut self, start: usize, indices: &[u32]) -> usize {
        let levels = &mut self.levels[..];
        let locations = &mut self.locations[..levels.len()];
        for (&old, new) in indices.iter().zip(start..) {
            (levels[new], locations[new]) = (levels[old as usize], locations[old as usize]);
        }
        indices.len()
    }

    /// Drops all but the first `len`, and gives back their memory if it is much.
    pub(super) fn shrink(&mut self, len: usize) {
        self.resize(len);
        memory::release_spare(&mut self.levels);
        memory::release_spare(&mut self.locations);
    }

    #[inline]
    pub(super) fn reserve(&mut self, more: usize) -> Result<(), OutOfMemory> {
        tda_core::memory::reserve(&mut self.levels, more)?;
        tda_core::memory::reserve(&mut self.locations, more)
    }

    /// Drops all, and makes room for so many.
    pub(super) fn reset(&mut self, room: usize) {
        self.resize(0);
        memory::reserve(&mut self.levels, room);
        memory::reserve(&mut self.locations, room);
    }
}
