//! The matching whose sum of costs is least.
//!
//! Bars that share an end lie on a line, where the problem is one of aligning two sequences. Any
//! others go to shortest augmenting paths, which find their edges in a matrix if the diagrams are
//! small, and in a k-d tree if not. Should too many edges come to matter, an auction takes over.
//! With a tolerance the auction can stop early, so it takes over much sooner.

mod auction;
mod dense;
mod frontier;
mod line;
mod paths;
mod sparse;

use tda_core::compare::larger;

use super::tree::Point;
use super::{Couple, bottleneck};
use crate::statistics::power_of_two_near;
use sparse::Budget;

/// The ids of the points that are matched, when a distance costs its `order`-th power. The
/// `order`-th root of the sum is at most 1 + `tolerance` times the least.
pub(super) fn solve(mut points: [Vec<Point>; 2], order: f64, tolerance: f64) -> Vec<Couple> {
    for points in &mut points {
        points.sort_unstable_by(|a, b| {
            a.birth.total_cmp(&b.birth).then_with(|| a.death.total_cmp(&b.death))
        });
    }
    let widest_gap = points.iter().flatten().map(Point::gap).fold(0.0, larger);
    let (largest, couples) = solve_in_units(&points, order, tolerance, widest_gap);
    if largest == 0.0 || (largest / widest_gap).powf(order) > 1e-250 {
        return couples;
    }
    // The costs that matter vanished. In units of the bottleneck distance their sum is at least 1.
    match bottleneck::solve(points.clone()) {
        (0.0, couples) => couples,
        (unit, _) => solve_in_units(&points, order, tolerance, unit).1,
    }
}

/// The largest distance in the matching of sorted points, and the matching.
fn solve_in_units(
    points: &[Vec<Point>; 2],
    order: f64,
    tolerance: f64,
    unit: f64,
) -> (f64, Vec<Couple>) {
    let scale = power_of_two_near(unit).recip();
    let indices = match order {
        1.0 => solve_with(points, order, tolerance, |distance| distance * scale),
        2.0 => solve_with(points, order, tolerance, |distance| (distance * scale).powi(2)),
        _ if order.fract() == 0.0 && order <= 8.0 => {
            solve_with(points, order, tolerance, |distance| (distance * scale).powi(order as i32))
        }
        _ => solve_with(points, order, tolerance, |distance| (distance / unit).powf(order)),
    };
    let largest = distances(points, &indices).fold(0.0, larger);
    (largest, indices.into_iter().map(|[i, j]| [points[0][i].id, points[1][j].id]).collect())
}

/// The distances that a matching of indices pays for, with some zeros.
fn distances(points: &[Vec<Point>; 2], indices: &[Couple]) -> impl Iterator<Item = f64> + use<> {
    let mut distances = points.each_ref().map(|side| Vec::from_iter(side.iter().map(Point::gap)));
    for &[i, j] in indices {
        (distances[0][i], distances[1][j]) = (points[0][i].distance(&points[1][j]), 0.0);
    }
    distances.into_iter().flatten()
}

/// The indices in `points` of those that are matched.
fn solve_with(
    points: &[Vec<Point>; 2],
    order: f64,
    tolerance: f64,
    cost: impl Fn(f64) -> f64 + Copy,
) -> Vec<Couple> {
    // At order 1 many matchings tie exactly, which slows the auction, so only memory is a limit.
    let count = points[0].len() + points[1].len();
    let listed = 16 * count + if order == 1.0 { 1 << 24 } else { 0 };
    // About what the auction takes for a point, or a fraction of that where it may stop early.
    let followed = (16 * count).min(1024 * count.isqrt()).min((10.0 / tolerance.sqrt()) as usize);
    line::solve(points, cost)
        .or_else(|| paths::solve(points, cost, Budget { listed, followed }))
        .unwrap_or_else(|| match order {
            1.0 => auction::solve::<true>(points, cost, 1.0 + tolerance),
            _ => auction::solve::<false>(points, cost, (1.0 + tolerance).powf(order)),
        })
}
