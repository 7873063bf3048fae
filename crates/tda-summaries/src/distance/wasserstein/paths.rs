//! Shortest augmenting paths, with the diagonal as a partner that never runs out.
//!
//! Each point has a price. These invariants prove the result optimal:
//! - for any two points of different diagrams, cost + both prices ≥ 0, with equality if matched;
//! - for any point, its cost to the diagonal + its price ≥ 0, with equality if it ends unmatched.
//!
//! The first diagram's points are settled, then the second's, by the same procedure. Prices start
//! at zero and never exceed the optimal sum in size, so rounding is relative to the answer and not
//! to the longest bar. Equal bars are one point with a count.

use tda_core::compare::larger;

use super::dense::Dense;
use super::frontier::{Frontier, Horizon, Step, UNREACHED};
use super::sparse::{Budget, Sparse};
use crate::distance::Couple;
use crate::distance::tree::{Point, Tree};

/// Up to this many distinct points a side, scanning whole rows beats searching a tree.
const MOST_DENSE: usize = 400;

/// The indices in the sorted `points` of those that are matched, if they are found within the
/// budget.
pub(super) fn solve(
    points: &[Vec<Point>; 2],
    cost: impl Fn(f64) -> f64 + Copy,
    budget: Budget,
) -> Option<Vec<Couple>> {
    let [mut first, mut second] = points.each_ref().map(|points| Side::new(points));
    let mut shares = vec![Vec::new(); second.len()];
    settle(&mut first, &mut second, &mut shares, cost, budget)?;
    let mut inverse = vec![Vec::new(); first.len()];
    for (target, shares) in shares.iter().enumerate() {
        for share in shares {
            inverse[share.source].push(Share { source: target, count: share.count });
        }
    }
    settle(&mut second, &mut first, &mut inverse, cost, budget)?;

    let mut couples = Vec::with_capacity(points[0].len());
    for (a, shares) in first.tree.points.iter_mut().zip(inverse) {
        for Share { source, count } in shares {
            let b = &mut second.tree.points[source];
            couples.extend((0..count).map(|copy| [a.id + copy, b.id + copy]));
            a.id += count;
            b.id += count;
        }
    }
    Some(couples)
}

/// Matches every source, or proves that it belongs on the diagonal.
fn settle(
    sources: &mut Side,
    targets: &mut Side,
    shares: &mut [Vec<Share>],
    cost: impl Fn(f64) -> f64 + Copy,
    budget: Budget,
) -> Option<()> {
    let points = &sources.tree.points;
    let mut settlement = Settlement {
        diagonal_costs: points.iter().map(|point| cost(point.gap())).collect(),
        to_source: vec![UNREACHED; points.len()],
        to_target: vec![UNREACHED; targets.len()],
        reached_sources: Vec::new(),
        reached_targets: Vec::new(),
        shortest: (f64::INFINITY, End::Diagonal(0)),
        source_prices: &mut sources.prices,
        sources_unmatched: &mut sources.unmatched,
        targets_unmatched: &mut targets.unmatched,
        shares,
    };
    let prices = std::mem::take(&mut targets.prices);
    targets.prices = if points.len().max(prices.len()) <= MOST_DENSE {
        settlement.run(Dense::new(points, &targets.tree.points, prices, cost))
    } else {
        settlement.run(Sparse::new(points, &targets.tree, prices, cost, budget))
    }?;
    Some(())
}

/// The distinct points of a diagram. A point's id is where its copies start in the sorted list.
struct Side {
    tree: Tree,
    prices: Vec<f64>,
    unmatched: Vec<usize>,
}

impl Side {
    fn new(sorted: &[Point]) -> Self {
        let mut distinct = Vec::with_capacity(sorted.len());
        let mut copies = vec![0; sorted.len()];
        let mut id = 0;
        for run in sorted.chunk_by(|a, b| (a.birth, a.death) == (b.birth, b.death)) {
            distinct.push(Point { id, ..run[0] });
            copies[id] = run.len();
            id += run.len();
        }
        let tree = Tree::new(distinct);
        let unmatched = Vec::from_iter(tree.points.iter().map(|point| copies[point.id]));
        Self { tree, prices: vec![0.0; unmatched.len()], unmatched }
    }

    fn len(&self) -> usize {
        self.unmatched.len()
    }
}

/// How many copies of a target are matched with copies of one source.
#[derive(Clone, Copy)]
struct Share {
    source: usize,
    count: usize,
}

/// Where an augmenting path stops.
#[derive(Clone, Copy)]
enum End {
    /// This source gives up a partner and goes to the diagonal.
    Diagonal(usize),
    /// This target has an unmatched copy.
    Target(usize),
}

struct Settlement<'a> {
    diagonal_costs: Vec<f64>,
    source_prices: &'a mut [f64],
    sources_unmatched: &'a mut [usize],
    targets_unmatched: &'a mut [usize],
    /// For each target, the sources that it is matched with.
    shares: &'a mut [Vec<Share>],

    // The rest is the state of one search.
    to_source: Vec<Step>,
    to_target: Vec<Step>,
    reached_sources: Vec<usize>,
    reached_targets: Vec<usize>,
    shortest: (f64, End),
}

impl Settlement<'_> {
    /// Settles every source, and gives the targets' new prices.
    fn run(&mut self, mut frontier: impl Frontier) -> Option<Vec<f64>> {
        // Bit-reversed tree order spreads the sources evenly, which keeps the early paths short.
        let count = self.to_source.len();
        let slots = count.next_power_of_two().max(2);
        let spread = (0..slots).map(|slot| slot.reverse_bits() >> (usize::BITS - slots.ilog2()));
        for (settled, root) in spread.filter(|&root| root < count).enumerate() {
            let mut is_on_diagonal = false;
            while self.sources_unmatched[root] > 0 && !is_on_diagonal {
                self.search(root, &mut frontier);
                is_on_diagonal = matches!(self.shortest.1, End::Diagonal(last) if last == root);
                self.augment(root);
                self.reprice(&mut frontier);
                if frontier.is_overgrown(settled) {
                    return None;
                }
            }
        }
        Some(frontier.into_prices())
    }

    /// Dijkstra's search for the shortest augmenting path.
    fn search(&mut self, root: usize, frontier: &mut impl Frontier) {
        self.shortest = (f64::INFINITY, End::Diagonal(root));
        let mut now = 0.0;
        self.reach(root, Step { length: now, from: 0 }, frontier);
        while let Some((target, step)) = frontier.pop(self.horizon(now)) {
            now = step.length;
            self.to_target[target] = step;
            self.reached_targets.push(target);
            if self.targets_unmatched[target] > 0 {
                self.shortest = (now, End::Target(target));
                break;
            }
            for share in 0..self.shares[target].len() {
                let source = self.shares[target][share].source;
                self.reach(source, Step { length: now, from: target }, frontier);
            }
        }
    }

    fn horizon(&self, now: f64) -> Horizon<'_> {
        Horizon { now, limit: self.shortest.0, unmatched: self.targets_unmatched }
    }

    #[inline]
    fn reach(&mut self, source: usize, step: Step, frontier: &mut impl Frontier) {
        if self.to_source[source].length <= step.length {
            return;
        }
        self.to_source[source] = step;
        self.reached_sources.push(source);
        let price = self.source_prices[source];
        let to_diagonal = step.length + larger(self.diagonal_costs[source] + price, 0.0);
        if to_diagonal < self.shortest.0 {
            self.shortest = (to_diagonal, End::Diagonal(source));
        }
        frontier.extend(source, step.length + price, self.horizon(step.length));
    }

    /// Moves as many copies as the shortest path can carry.
    fn augment(&mut self, root: usize) {
        let (last, mut count) = match self.shortest.1 {
            End::Diagonal(source) => (source, usize::MAX),
            End::Target(target) => (self.to_target[target].from, self.targets_unmatched[target]),
        };
        count = count.min(self.sources_unmatched[root]);
        let mut source = last;
        while source != root {
            let target = self.to_source[source].from;
            count = count.min(*share_of(&mut self.shares[target], source));
            source = self.to_target[target].from;
        }

        self.sources_unmatched[root] -= count;
        match self.shortest.1 {
            End::Diagonal(source) => self.sources_unmatched[source] += count,
            End::Target(target) => {
                self.targets_unmatched[target] -= count;
                *share_of(&mut self.shares[target], last) += count;
            }
        }
        source = last;
        while source != root {
            let target = self.to_source[source].from;
            let shares = &mut self.shares[target];
            *share_of(shares, source) -= count;
            shares.retain(|share| share.count > 0);
            source = self.to_target[target].from;
            *share_of(shares, source) += count;
        }
    }

    /// Makes the shortest path cost nothing, and clears the search.
    fn reprice(&mut self, frontier: &mut impl Frontier) {
        let lead = |step: &mut Step| {
            larger(self.shortest.0 - std::mem::replace(step, UNREACHED).length, 0.0)
        };
        for source in self.reached_sources.drain(..) {
            self.source_prices[source] -= lead(&mut self.to_source[source]);
        }
        for target in self.reached_targets.drain(..) {
            frontier.raise_price(target, lead(&mut self.to_target[target]));
        }
        frontier.clear();
    }
}

fn share_of(shares: &mut Vec<Share>, source: usize) -> &mut usize {
    let index = shares.iter().position(|share| share.source == source).unwrap_or_else(|| {
        shares.push(Share { source, count: 0 });
        shares.len() - 1
    });
    &mut shares[index].count
}
