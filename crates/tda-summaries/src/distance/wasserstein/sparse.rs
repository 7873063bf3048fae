//! The frontier for large diagrams, which never lists all the edges.
//!
//! A source keeps a shortlist of its cheapest targets, with a floor under the rest. Targets' prices
//! only rise, so the floor stays valid, and the list is drawn up again only when a search gets as
//! far as the floor.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tda_core::compare::{larger, smaller};

use super::frontier::{Frontier, Horizon, Step, UNREACHED};
use crate::distance::tree::{Point, Prices, Tree};

/// One source in this many may use its budget ahead of its turn.
const HEAD_START: usize = 16;

/// The effort after which augmenting paths give way to an auction.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The most edges to keep in memory.
    pub(super) listed: usize,
    /// The most edges to follow for each source.
    pub(super) followed: usize,
}

#[derive(Clone)]
struct Shortlist {
    /// Targets, each after its cost.
    targets: Vec<(f64, usize)>,
    /// No other target's cost plus price is below this.
    floor: f64,
    /// As given to [`Frontier::extend`] in this search.
    start: f64,
}

pub(super) struct Sparse<'a, C> {
    sources: &'a [Point],
    targets: &'a Tree,
    prices: Prices,
    cost: C,
    shortlists: Vec<Shortlist>,
    /// The sum of the shortlists' lengths.
    listed: usize,
    budget: Budget,
    /// How many edges all the searches have followed.
    followed: usize,
    steps: Vec<Step>,
    touched: Vec<usize>,
    /// The bits of a length, which sort as it does, and a matched target; or, numbered after the
    /// targets, a source whose shortlist runs out at that length.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// The nearest target with an unmatched copy, after its length. Nothing further matters.
    end: (f64, usize),
}

impl<'a, C: Fn(f64) -> f64 + Copy> Sparse<'a, C> {
    pub(super) fn new(
        sources: &'a [Point],
        targets: &'a Tree,
        prices: Vec<f64>,
        cost: C,
        budget: Budget,
    ) -> Self {
        let blank = Shortlist { targets: Vec::new(), floor: f64::NEG_INFINITY, start: 0.0 };
        Self {
            steps: vec![UNREACHED; prices.len()],
            prices: targets.prices(prices),
            shortlists: vec![blank; sources.len()],
            listed: 0,
            budget,
            followed: 0,
            touched: Vec::new(),
            queue: BinaryHeap::new(),
            end: (f64::INFINITY, 0),
            sources,
            targets,
            cost,
        }
    }

    /// Draws up a longer shortlist at today's prices.
    fn redraw(&mut self, source: usize) {
        let (point, Shortlist { targets, floor, .. }) =
            (&self.sources[source], &mut self.shortlists[source]);
        let before = targets.len();
        // A target that is dearer than the diagonal is never of use.
        let (bound, size) = ((self.cost)(point.gap()), (2 * before).max(4));
        *floor = self.targets.cheapest(&mut self.prices, point, self.cost, bound, size, targets);
        self.listed = self.listed + targets.len() - before;
    }
}

impl<C: Fn(f64) -> f64 + Copy> Frontier for Sparse<'_, C> {
    fn extend(&mut self, source: usize, start: f64, within: Horizon) {
        let mut limit = smaller(within.limit, self.end.0);
        let shortlist = &mut self.shortlists[source];
        shortlist.start = start;
        self.followed += shortlist.targets.len();
        for &(cost, target) in &shortlist.targets {
            let length = larger(start + (cost + self.prices.of_point[target]), within.now);
            let step = &mut self.steps[target];
            if length < smaller(step.length, limit) {
                if step.length == UNREACHED.length {
                    self.touched.push(target);
                }
                *step = Step { length, from: source };
                if within.unmatched[target] > 0 {
                    (self.end, limit) = ((length, target), length);
                } else {
                    self.queue.push(Reverse((length.to_bits(), target)));
                }
            }
        }
        let runs_out = larger(start + shortlist.floor, within.now);
        if runs_out < limit {
            self.queue.push(Reverse((runs_out.to_bits(), self.steps.len() + source)));
        }
    }

    fn pop(&mut self, within: Horizon) -> Option<(usize, Step)> {
        while let Some(Reverse((bits, item))) = self.queue.pop() {
            let now = f64::from_bits(bits);
            if now >= smaller(within.limit, self.end.0) {
                break;
            }
            if let Some(source) = item.checked_sub(self.steps.len()) {
                self.redraw(source);
                self.extend(source, self.shortlists[source].start, Horizon { now, ..within });
            } else if now == self.steps[item].length {
                return Some((item, self.steps[item]));
            }
        }
        let (length, target) = self.end;
        (length < within.limit).then(|| (target, self.steps[target]))
    }

    fn raise_price(&mut self, target: usize, by: f64) {
        self.prices.of_point[target] += by;
    }

    fn clear(&mut self) {
        self.touched.drain(..).for_each(|target| self.steps[target] = UNREACHED);
        self.queue.clear();
        self.end.0 = f64::INFINITY;
    }

    fn is_overgrown(&self, settled: usize) -> bool {
        // Paths only lengthen, so a search that is over its budget early will not catch up.
        let sources = settled + 1 + self.sources.len() / HEAD_START;
        self.listed > self.budget.listed || self.followed / sources > self.budget.followed
    }

    fn into_prices(self) -> Vec<f64> {
        self.prices.of_point
    }
}
