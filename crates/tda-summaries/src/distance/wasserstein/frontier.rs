//! What the search for an augmenting path needs of its edges, wherever they come from.

/// The targets that a search has yet to reach, and the prices of all targets.
///
/// An edge's length is its cost plus the prices at both ends.
pub(super) trait Frontier {
    /// Adds the edges of `source`, where `start` is its price plus the length of the path to it.
    fn extend(&mut self, source: usize, start: f64, within: Horizon);

    /// Removes the nearest target, if it is within the horizon.
    fn pop(&mut self, within: Horizon) -> Option<(usize, Step)>;

    /// Raises a target's price. Every target that a search popped is passed here.
    fn raise_price(&mut self, target: usize, by: f64);

    /// Forgets the edges, for the next search.
    fn clear(&mut self);

    /// Whether so many edges matter that this method no longer suits the diagrams, once this many
    /// sources are settled.
    fn is_overgrown(&self, _settled: usize) -> bool {
        false
    }

    fn into_prices(self) -> Vec<f64>;
}

/// What a search still cares about.
#[derive(Clone, Copy)]
pub(super) struct Horizon<'a> {
    /// The length that it has got to. Rounding must not take a path back to before this.
    pub(super) now: f64,
    /// The length of the best whole path so far.
    pub(super) limit: f64,
    /// The unmatched copies of each target. A path ends at a target that has one.
    pub(super) unmatched: &'a [usize],
}

/// How a search got to a point.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) length: f64,
    pub(super) from: usize,
}

pub(super) const UNREACHED: Step = Step { length: f64::INFINITY, from: 0 };
