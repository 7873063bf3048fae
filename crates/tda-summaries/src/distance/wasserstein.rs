//! The matching whose sum of costs is least, by shortest augmenting paths.
//!
//! Each point has a price. These invariants prove the result optimal:
//! - for any two points of different diagrams, cost + both prices ≥ 0, with equality if matched;
//! - for any point, its cost to the diagonal + its price ≥ 0, with equality if it ends unmatched.
//!
//! The first diagram's points are settled, then the second's, by the same procedure. Prices start
//! at zero and never exceed the optimal sum in size, so rounding is relative to the answer and not
//! to the longest bar. Equal bars are one point with a count.
//!
//! No cost matrix is made. A source keeps a shortlist of its cheapest targets, with a floor under
//! the rest. Targets' prices only rise, so the floor stays valid, and the list is drawn up again
//! only when a search gets as far as the floor.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tree::{Point, Prices, Tree, larger};
use super::{Couple, bottleneck};
use crate::statistics::power_of_two_near;

/// The ids of the points that are matched, when a distance costs its `order`-th power.
pub(super) fn solve(mut points: [Vec<Point>; 2], order: f64) -> Vec<Couple> {
    for points in &mut points {
        points.sort_unstable_by(|a, b| {
            a.birth.total_cmp(&b.birth).then_with(|| a.death.total_cmp(&b.death))
        });
    }
    let widest_gap = points.iter().flatten().map(Point::gap).fold(0.0, larger);
    let (largest, couples) = solve_in_units(&points, order, widest_gap);
    if largest == 0.0 || (largest / widest_gap).powf(order) > 1e-250 {
        return couples;
    }
    // The costs that matter vanished. In units of the bottleneck distance their sum is at least 1.
    match bottleneck::solve(points.clone()) {
        (0.0, couples) => couples,
        (unit, _) => solve_in_units(&points, order, unit).1,
    }
}

/// The matching of sorted points, after the largest distance in it.
fn solve_in_units(points: &[Vec<Point>; 2], order: f64, unit: f64) -> (f64, Vec<Couple>) {
    let scale = power_of_two_near(unit).recip();
    match order {
        1.0 => transport(points, |distance| distance * scale),
        2.0 => transport(points, |distance| (distance * scale).powi(2)),
        _ => transport(points, |distance| (distance / unit).powf(order)),
    }
}

fn transport(points: &[Vec<Point>; 2], cost: impl Fn(f64) -> f64 + Copy) -> (f64, Vec<Couple>) {
    let [mut first, mut second] = points.each_ref().map(|points| Side::new(points));
    let mut shares = vec![Vec::new(); second.len()];
    Settlement::new(&mut first, &mut second, &mut shares, cost).settle_all();
    let mut inverse = vec![Vec::new(); first.len()];
    for (target, shares) in shares.iter().enumerate() {
        for share in shares {
            inverse[share.source].push(Share { source: target, count: share.count });
        }
    }
    Settlement::new(&mut second, &mut first, &mut inverse, cost).settle_all();

    let mut largest = first.widest_unmatched_gap().max(second.widest_unmatched_gap());
    let mut couples = Vec::with_capacity(points[0].len());
    for (a, shares) in first.tree.points.iter_mut().zip(inverse) {
        for Share { source, count } in shares {
            let b = &mut second.tree.points[source];
            largest = larger(largest, a.distance(b));
            couples.extend((0..count).map(|k| [points[0][a.id + k].id, points[1][b.id + k].id]));
            a.id += count;
            b.id += count;
        }
    }
    (largest, couples)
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

    fn widest_unmatched_gap(&self) -> f64 {
        let unmatched = self.tree.points.iter().zip(&self.unmatched).filter(|(_, n)| **n > 0);
        unmatched.map(|(point, _)| point.gap()).fold(0.0, larger)
    }
}

/// How many copies of a target are matched with copies of one source.
#[derive(Clone, Copy)]
struct Share {
    source: usize,
    count: usize,
}

#[derive(Clone)]
struct Shortlist {
    /// Targets, each after its cost.
    targets: Vec<(f64, usize)>,
    /// No other target's cost plus price is below this.
    floor: f64,
}

/// How a search got to a point.
#[derive(Clone, Copy)]
struct Step {
    length: f64,
    from: usize,
}

const UNREACHED: Step = Step { length: f64::INFINITY, from: 0 };

/// Where an augmenting path stops.
#[derive(Clone, Copy)]
enum End {
    /// This source gives up a partner and goes to the diagonal.
    Diagonal(usize),
    /// This target has an unmatched copy.
    Target(usize),
}

/// The state of settling every source: matching it, or proving that it belongs on the diagonal.
struct Settlement<'a, C> {
    sources: &'a mut Side,
    targets: &'a mut Side,
    target_prices: Prices,
    /// For each target, the sources that it is matched with.
    shares: &'a mut [Vec<Share>],
    cost: C,
    shortlists: Vec<Shortlist>,
    candidates: Vec<(f64, usize)>,

    // The rest is the state of one search.
    to_source: Vec<Step>,
    to_target: Vec<Step>,
    reached_sources: Vec<usize>,
    reached_targets: Vec<usize>,
    /// The bits of a length, which sort as it does, and a target; or, numbered after the targets,
    /// a source whose shortlist runs out at that length.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    shortest: (f64, End),
}

impl<'a, C: Fn(f64) -> f64 + Copy> Settlement<'a, C> {
    fn new(
        sources: &'a mut Side,
        targets: &'a mut Side,
        shares: &'a mut [Vec<Share>],
        cost: C,
    ) -> Self {
        let blank = Shortlist { targets: Vec::new(), floor: f64::NEG_INFINITY };
        Self {
            target_prices: targets.tree.prices(std::mem::take(&mut targets.prices)),
            shortlists: vec![blank; sources.len()],
            candidates: Vec::new(),
            to_source: vec![UNREACHED; sources.len()],
            to_target: vec![UNREACHED; targets.len()],
            reached_sources: Vec::new(),
            reached_targets: Vec::new(),
            queue: BinaryHeap::new(),
            shortest: (f64::INFINITY, End::Diagonal(0)),
            sources,
            targets,
            shares,
            cost,
        }
    }

    fn settle_all(mut self) {
        // Bit-reversed tree order spreads the sources evenly, which keeps the early paths short.
        let slots = self.sources.len().next_power_of_two().max(2);
        let spread = (0..slots).map(|slot| slot.reverse_bits() >> (usize::BITS - slots.ilog2()));
        let count = self.sources.len();
        for root in spread.filter(|&root| root < count) {
            while self.sources.unmatched[root] > 0 {
                self.search(root);
                let is_settled = matches!(self.shortest.1, End::Diagonal(last) if last == root);
                if !is_settled {
                    self.augment(root);
                }
                self.reprice();
                if is_settled {
                    break;
                }
            }
        }
        self.targets.prices = self.target_prices.of_point;
    }

    /// Dijkstra's search for the shortest augmenting path, in costs plus prices.
    fn search(&mut self, root: usize) {
        self.shortest = (f64::INFINITY, End::Diagonal(root));
        self.reach(root, Step { length: 0.0, from: 0 });
        while let Some(Reverse((bits, item))) = self.queue.pop() {
            let length = f64::from_bits(bits);
            if length >= self.shortest.0 {
                break;
            }
            if let Some(source) = item.checked_sub(self.targets.len()) {
                self.redraw(source);
                self.follow_shortlist(source, length);
            } else if length == self.to_target[item].length {
                for share in 0..self.shares[item].len() {
                    self.reach(self.shares[item][share].source, Step { length, from: item });
                }
            }
        }
        self.queue.clear();
    }

    fn diagonal_cost(&self, source: usize) -> f64 {
        (self.cost)(self.sources.tree.points[source].gap())
    }

    fn reach(&mut self, source: usize, step: Step) {
        if self.to_source[source].length <= step.length {
            return;
        }
        self.to_source[source] = step;
        self.reached_sources.push(source);
        let slack = larger(self.diagonal_cost(source) + self.sources.prices[source], 0.0);
        if step.length + slack < self.shortest.0 {
            self.shortest = (step.length + slack, End::Diagonal(source));
        }
        self.follow_shortlist(source, step.length);
    }

    /// Extends the search, which has got to the length `now`, from `source`.
    fn follow_shortlist(&mut self, source: usize, now: f64) {
        let start = self.to_source[source].length + self.sources.prices[source];
        // Rounding must not take a path back to before the present.
        let length_of = |total: f64| larger(start + total, now);
        let shortlist = &self.shortlists[source];
        for &(cost, target) in &shortlist.targets {
            let length = length_of(cost + self.target_prices.of_point[target]);
            let step = &mut self.to_target[target];
            if (length < step.length) & (length < self.shortest.0) {
                if step.length == UNREACHED.length {
                    self.reached_targets.push(target);
                }
                *step = Step { length, from: source };
                if self.targets.unmatched[target] > 0 {
                    self.shortest = (length, End::Target(target));
                } else {
                    self.queue.push(Reverse((length.to_bits(), target)));
                }
            }
        }
        let runs_out = length_of(shortlist.floor);
        if runs_out < self.shortest.0 {
            self.queue.push(Reverse((runs_out.to_bits(), self.targets.len() + source)));
        }
    }

    /// Draws up a longer shortlist at today's prices.
    fn redraw(&mut self, source: usize) {
        let point = &self.sources.tree.points[source];
        let size = (2 * self.shortlists[source].targets.len()).max(4);
        // A target that is dearer than the diagonal is never of use.
        let diagonal = self.diagonal_cost(source);
        let candidates = &mut self.candidates;
        let keep_cheapest = |candidates: &mut Vec<(f64, usize)>| {
            let floor = candidates.select_nth_unstable_by(size, |a, b| a.0.total_cmp(&b.0)).1.0;
            candidates.truncate(size);
            floor
        };
        let mut floor = diagonal;
        let prices = &mut self.target_prices;
        self.targets.tree.search(prices, point, self.cost, diagonal, |target, total| {
            candidates.push((total, target));
            if candidates.len() == 2 * size {
                floor = keep_cheapest(candidates);
            }
            floor
        });
        if candidates.len() > size {
            floor = keep_cheapest(candidates);
        }
        let shortlist = &mut self.shortlists[source];
        shortlist.floor = if floor < diagonal { floor } else { f64::INFINITY };
        shortlist.targets.clear();
        shortlist.targets.extend(candidates.drain(..).map(|(_, target)| {
            ((self.cost)(point.distance(&self.targets.tree.points[target])), target)
        }));
    }

    /// Moves as many copies as the shortest path can carry.
    fn augment(&mut self, root: usize) {
        let (last, mut count) = match self.shortest.1 {
            End::Diagonal(source) => (source, usize::MAX),
            End::Target(target) => (self.to_target[target].from, self.targets.unmatched[target]),
        };
        count = count.min(self.sources.unmatched[root]);
        let mut source = last;
        while source != root {
            let target = self.to_source[source].from;
            count = count.min(*share_of(&mut self.shares[target], source));
            source = self.to_target[target].from;
        }

        self.sources.unmatched[root] -= count;
        match self.shortest.1 {
            End::Diagonal(source) => self.sources.unmatched[source] += count,
            End::Target(target) => {
                self.targets.unmatched[target] -= count;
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
    fn reprice(&mut self) {
        let lead = |step: &mut Step| {
            larger(self.shortest.0 - std::mem::replace(step, UNREACHED).length, 0.0)
        };
        for source in self.reached_sources.drain(..) {
            self.sources.prices[source] -= lead(&mut self.to_source[source]);
        }
        for target in self.reached_targets.drain(..) {
            self.target_prices.of_point[target] += lead(&mut self.to_target[target]);
        }
    }
}

fn share_of(shares: &mut Vec<Share>, source: usize) -> &mut usize {
    let place = shares.iter().position(|share| share.source == source).unwrap_or_else(|| {
        shares.push(Share { source, count: 0 });
        shares.len() - 1
    });
    &mut shares[place].count
}
