//! The bars that an engine finds, with their places if those are wanted.

use std::fmt::Debug;

use tda_core::Interval;

/// What an engine remembers of where a pixel is: its index, or nothing at no cost.
pub(super) trait Place: Copy + Debug + Default {
    fn at(index: u32) -> Self;
}

impl Place for () {
    #[inline(always)]
    fn at(_: u32) {}
}

impl Place for u32 {
    #[inline(always)]
    fn at(index: u32) -> Self {
        index
    }
}

/// A level with its place.
pub(super) type Event<P> = (f64, P);

/// The bars of one dimension, in the image's own values.
#[derive(Debug, Default)]
pub(super) struct Bars<P> {
    pub(super) intervals: Vec<Interval>,
    pub(super) places: Vec<[P; 2]>,
}

impl<P: Place> Bars<P> {
    pub(super) fn with_capacity(bars: usize) -> Self {
        Self { intervals: Vec::with_capacity(bars), places: Vec::with_capacity(bars) }
    }

    /// Adds the bar if it has a length. `sign` turns its levels into values.
    #[inline(always)]
    pub(super) fn push(&mut self, sign: f64, birth: Event<P>, death: Event<P>) {
        if birth.0 < death.0 {
            self.intervals.push(Interval::new(sign * birth.0 + 0.0, sign * death.0 + 0.0));
            self.places.push([birth.1, death.1]);
        }
    }

    /// Lets `find` add up to `most` bars. `sign` turns their levels into values.
    #[inline(always)]
    pub(super) fn add(&mut self, most: usize, sign: f64, find: impl FnOnce(&mut BarWriter<P>)) {
        let len = self.intervals.len();
        self.intervals.resize(len + most, Interval::default());
        self.places.resize(len + most, Default::default());
        let (intervals, places) = (&mut self.intervals[len..], &mut self.places[len..]);
        let mut writer = BarWriter { intervals, places, count: 0, sign };
        find(&mut writer);
        let count = writer.count;
        self.intervals.truncate(len + count);
        self.places.truncate(len + count);
    }
}

/// Writes every candidate and counts only the true bars, so that no branch depends on the data.
pub(super) struct BarWriter<'a, P> {
    intervals: &'a mut [Interval],
    places: &'a mut [[P; 2]],
    count: usize,
    sign: f64,
}

impl<P: Place> BarWriter<'_, P> {
    /// Adds the bar if `is_bar` holds and it has a length.
    #[inline(always)]
    pub(super) fn push_if(&mut self, is_bar: bool, birth: Event<P>, death: Event<P>) {
        let value = |level: f64| self.sign * level + 0.0;
        self.intervals[self.count] = Interval::new(value(birth.0), value(death.0));
        if size_of::<P>() > 0 {
            self.places[self.count] = [birth.1, death.1];
        }
        self.count += usize::from(is_bar & (birth.0 < death.0));
    }
}
