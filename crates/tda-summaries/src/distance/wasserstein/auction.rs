//! Bertsekas's auction with ε-scaling, for diagrams in which very many matchings nearly tie, and
//! for distances with a tolerance.
//!
//! Matchings nearly tie when one crowd of bars lies far from another, and it makes augmenting paths
//! take cubic time. Prices mean what they do there, except that each inequality may fail by ε, so a
//! round's matching is within ε a point of the optimum. Rounds go on until that is rounding error,
//! or until the prices prove, by duality, that the matching is within the tolerance.

use std::collections::VecDeque;

use tda_core::compare::{larger, smaller};

use crate::distance::tree::{Point, Prices, Tree};
use crate::distance::{Couple, bottleneck};

/// The bound on the relative error of the sum.
const PRECISION: f64 = 1e-12;
/// How much smaller ε is in each round than in the last.
const SCALING: f64 = 4.0;
/// The most targets that a bidder keeps in view.
const LONGEST_SHORTLIST: usize = 4;

/// The indices in `points` of those that are matched, for a sum of at most `ratio` times the least.
/// The cost `IS_LINEAR` if it is proportional to the distance.
pub(super) fn solve<const IS_LINEAR: bool>(
    points: &[Vec<Point>; 2],
    cost: impl Fn(f64) -> f64 + Copy,
    ratio: f64,
) -> Vec<Couple> {
    let points = points.each_ref().map(|points| {
        Vec::from_iter(points.iter().enumerate().map(|(id, &point)| Point { id, ..point }))
    });
    // The optimal sum is at least this cost, and at most this cost for each point.
    let (distance, couples) = bottleneck::solve(points.clone());
    let scale = cost(distance);
    if scale < f64::MIN_POSITIVE / PRECISION {
        return couples;
    }
    let count = (points[0].len() + points[1].len()) as f64;
    let [mut first, mut second] = points.map(|points| Side::<IS_LINEAR>::new(points, cost));
    let mut epsilon = scale;
    loop {
        epsilon /= SCALING;
        first.partners.fill(None);
        second.partners.fill(None);
        first.bid_for(&mut second, cost, epsilon, scale);
        second.bid_for(&mut first, cost, epsilon, scale);

        let couples = || first.partners.iter().enumerate().filter_map(|(i, &j)| Some((i, j?)));
        let ends = |(i, j): (usize, usize)| [first.tree.points[i], second.tree.points[j]];
        let matched: f64 = couples().map(ends).map(|[a, b]| cost(a.distance(&b))).sum();
        let total = matched + first.unmatched_cost() + second.unmatched_cost();
        if count * epsilon <= PRECISION * total
            || (ratio > 1.0 && total / ratio <= lower_bound(&first, &second, cost))
        {
            return couples().map(ends).map(|[a, b]| [a.id, b.id]).collect();
        }
    }
}

/// A sum that no matching is below: the dual objective, once the prices of `second` have been made
/// into prices for both sides that break no inequality.
fn lower_bound<const IS_LINEAR: bool>(
    first: &Side<IS_LINEAR>,
    second: &Side<IS_LINEAR>,
    cost: impl Fn(f64) -> f64 + Copy,
) -> f64 {
    let of_first = first.least_prices(second, second.at_least_diagonal(), cost);
    let sum = of_first.iter().sum::<f64>();
    -(sum + second.least_prices(first, of_first, cost).iter().sum::<f64>())
}

struct Side<const IS_LINEAR: bool> {
    tree: Tree,
    diagonal_costs: Vec<f64>,
    prices: Vec<f64>,
    partners: Vec<Option<usize>>,
}

/// A bidder's cheapest targets, each after its cost, and a floor under the totals of the rest.
type Shortlist = (Vec<(f64, usize)>, f64);

impl<const IS_LINEAR: bool> Side<IS_LINEAR> {
    fn new(points: Vec<Point>, cost: impl Fn(f64) -> f64) -> Self {
        let (count, tree) = (points.len(), Tree::new(points));
        let diagonal_costs = tree.points.iter().map(|point| cost(point.gap())).collect();
        Self { tree, diagonal_costs, prices: vec![0.0; count], partners: vec![None; count] }
    }

    fn unmatched_cost(&self) -> f64 {
        let points = self.diagonal_costs.iter().zip(&self.partners);
        points.filter(|(_, partner)| partner.is_none()).map(|(cost, _)| cost).sum()
    }

    fn at_least_diagonal(&self) -> Vec<f64> {
        self.prices.iter().zip(&self.diagonal_costs).map(|(&p, &c)| larger(p, -c)).collect()
    }

    /// The least price of each point that breaks no inequality, given the `prices` of the targets.
    fn least_prices(
        &self,
        targets: &Self,
        prices: Vec<f64>,
        cost: impl Fn(f64) -> f64 + Copy,
    ) -> Vec<f64> {
        let mut prices = Prices::<IS_LINEAR>::new(&targets.tree, prices);
        let least = |(point, &diagonal)| {
            -targets.tree.search(&mut prices, point, cost, diagonal, |_, total| total)
        };
        self.tree.points.iter().zip(&self.diagonal_costs).map(least).collect()
    }

    /// Each unmatched point goes to the diagonal, or takes its cheapest target and raises the price
    /// by ε plus its lead over the next, up to `most`. A target with a partner always keeps one.
    fn bid_for(
        &mut self,
        targets: &mut Self,
        cost: impl Fn(f64) -> f64 + Copy,
        epsilon: f64,
        most: f64,
    ) {
        let mut prices = Prices::<IS_LINEAR>::new(&targets.tree, targets.at_least_diagonal());
        let mut waiting =
            VecDeque::from_iter((0..self.partners.len()).filter(|&i| self.partners[i].is_none()));
        let mut shortlists: Vec<Shortlist> =
            vec![(Vec::new(), f64::NEG_INFINITY); self.partners.len()];
        while let Some(bidder) = waiting.pop_front() {
            let (point, diagonal) = (&self.tree.points[bidder], self.diagonal_costs[bidder]);
            let (list, floor) = &mut shortlists[bidder];
            let (choice, best, next) = loop {
                let (mut choice, mut best, mut next) = (None, diagonal, diagonal);
                for &(cost, target) in list.iter() {
                    let total = cost + prices.of_point[target];
                    next = smaller(next, larger(total, best));
                    if total < best {
                        (choice, best) = (Some(target), total);
                    }
                }
                if best <= *floor {
                    break (choice, best, smaller(next, *floor));
                }
                let size = (2 * list.len()).clamp(2, LONGEST_SHORTLIST);
                *floor = targets.tree.cheapest(&mut prices, point, cost, diagonal, size, list);
            };
            let Some(target) = choice else {
                self.prices[bidder] = -diagonal;
                continue;
            };
            let (price, rise) =
                (&mut prices.of_point[target], smaller(next - best, most) + epsilon);
            *price = larger(*price + rise, price.next_up());
            (self.prices[bidder], self.partners[bidder]) = (-(best + rise), Some(target));
            if let Some(outbid) = targets.partners[target].replace(bidder) {
                self.partners[outbid] = None;
                waiting.push_back(outbid);
            }
        }
        targets.prices = prices.of_point;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::distance::wasserstein::{Budget, distances, paths};

    /// Sorted bars, many of them equal if the lattice is coarse.
    fn points() -> impl Strategy<Value = Vec<Point>> {
        let ends = prop::collection::vec((0.0..3.0f64, 0.01..3.0f64), 1..60);
        (ends, prop_oneof![Just(2.0), Just(1e9)]).prop_map(|(ends, lattice)| {
            let snap = |value: f64| (value * lattice).ceil() / lattice;
            let mut bars =
                Vec::from_iter(ends.iter().map(|&(b, l)| (snap(b), snap(b) + snap(l)).into()));
            bars.sort_by(tda_core::Interval::total_cmp);
            bars.into_iter().map(|bar| Point::new(bar, 0)).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_auction_is_within_its_ratio_of_augmenting_paths(points in [points(), points()], order in 1..9) {
            let cost = |distance: f64| distance.powi(order);
            let total = |couples: Vec<Couple>| distances(&points, &couples).map(cost).sum::<f64>();
            let budget = Budget { listed: usize::MAX, followed: usize::MAX };
            let least = total(paths::solve(&points, cost, budget).unwrap());
            for ratio in [1.0, 1.0001, 1.01, 1.1, 2.0] {
                let solve = if order == 1 { solve::<true> } else { solve::<false> };
                let found = total(solve(&points, cost, ratio));
                let allowed = least * (1.0 - 1e-11)..=least * (ratio + 1e-11);
                prop_assert!(allowed.contains(&found), "{found} is not in {allowed:?}");
            }
        }
    }
}
