//! Bottleneck and Wasserstein distances.
//!
//! Essential bars, with an infinite end, are matched here, in sorted order. The submodules match
//! the finite ones, as points in the plane.

mod bottleneck;
mod matching;
mod tree;
mod wasserstein;

use ndarray::Array2;
use tda_core::options::{check_finite_not_negative, require};
use tda_core::{Bars, Diagram, Interval, batch};

use crate::batch::{Batch, try_each};
use crate::error::{SummaryError, bars_running};
use crate::statistics::norm_by;
use tree::Point;

pub use matching::{MatchedPair, Matching};

/// A matrix of this many distances takes 20 GB.
const MOST_DISTANCES: f64 = 50_000.0 * 50_000.0;

/// A distance between diagrams: the cost of the cheapest way to match their bars. It is exact
/// unless a [`tolerance`](Self::tolerance) is set.
///
/// Matching two bars costs the larger of the differences of their births and of their deaths
/// (the L∞ ground metric). A bar that is left out goes to the diagonal, for half its lifespan.
///
/// An essential bar can only be matched with another, for the difference of their births, so the
/// distance is ∞ when the diagrams have different numbers of them. To compare the finite bars
/// alone, first apply `Selection::new().lifespan(..f64::INFINITY)`.
///
/// Diagrams that were cut must have the same [`max_scale`](Diagram::max_scale). The bars that are
/// alive there count as essential, unless the diagrams are first [`truncated`](Diagram::truncated).
/// A diagram that was cut can be compared with one that was not only if it has no such bar in the
/// dimension.
///
/// ```
/// use tda_core::{Diagram, Direction, Interval};
/// use tda_summaries::Distance;
///
/// let a = Diagram::new(Direction::Rising, vec![vec![(0.0, 4.0).into(), (1.0, 2.0).into()]])?;
/// let b = Diagram::new(Direction::Rising, vec![vec![Interval::new(0.0, 5.0)]])?;
/// assert_eq!(Distance::bottleneck().between(&a, &b, 0)?, 1.0);
/// assert_eq!(Distance::wasserstein().between(&a, &b, 0)?, 1.5);
/// assert_eq!(Distance::wasserstein().order(2.0).between(&a, &b, 0)?, 1.25f64.sqrt());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Distance {
    order: f64,
    tolerance: f64,
}

impl Distance {
    /// The bottleneck distance: the largest cost in the matching.
    pub const fn bottleneck() -> Self {
        Self { order: f64::INFINITY, tolerance: 0.0 }
    }

    /// The Wasserstein distance, (Σ costᵖ)^(1/p), of order p = 1 unless
    /// [`order`](Self::order) sets another.
    pub const fn wasserstein() -> Self {
        Self { order: 1.0, tolerance: 0.0 }
    }

    /// Sets the order p, which must be at least 1. Order ∞ is the bottleneck distance.
    pub const fn order(mut self, order: f64) -> Self {
        self.order = order;
        self
    }

    /// Allows a Wasserstein distance to be too large by this share of itself, as Hera's `delta`
    /// does. The default is 0.
    ///
    /// The result is the cost of a true matching, so it lies from the exact distance to
    /// 1 + `tolerance` times that. Where an exact method is as quick, as for small diagrams and for
    /// the bottleneck distance, it is still used.
    pub const fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = tolerance;
        self
    }

    /// The distance between the bars of one dimension of two diagrams.
    ///
    /// # Errors
    /// An option out of range, diagrams of opposite directions or different maximum scales, or a
    /// dimension that was not computed.
    pub fn between(
        &self,
        first: &Diagram,
        second: &Diagram,
        dimension: usize,
    ) -> Result<f64, SummaryError> {
        self.check()?;
        let [first, second] = comparable(first, second, dimension)?;
        Ok(self.between_bars(first, second))
    }

    /// The distance, with a matching that attains it.
    ///
    /// # Errors
    /// As for [`between`](Self::between).
    ///
    /// ```
    /// use tda_core::{Diagram, Direction};
    /// use tda_summaries::Distance;
    ///
    /// let a = Diagram::new(Direction::Rising, vec![vec![(1.0, 2.0).into(), (0.0, 4.0).into()]])?;
    /// let b = Diagram::new(Direction::Rising, vec![vec![(0.0, 5.0).into()]])?;
    /// let matching = Distance::wasserstein().matching(&a, &b, 0)?;
    /// let partners = Vec::from_iter(matching.pairs.iter().map(|pair| pair.second));
    /// assert_eq!(partners, [None, Some(0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn matching(
        &self,
        first: &Diagram,
        second: &Diagram,
        dimension: usize,
    ) -> Result<Matching, SummaryError> {
        self.check()?;
        let [first, second] = comparable(first, second, dimension)?;
        Ok(self.match_bars(first, second))
    }

    /// The symmetric matrix of the distances between all the diagrams, in parallel with the
    /// `rayon` feature.
    ///
    /// # Errors
    /// As for [`between`](Self::between), with the diagram's index; or over 50,000 diagrams.
    pub fn pairwise(
        &self,
        diagrams: &(impl Batch + ?Sized),
        dimension: usize,
    ) -> Result<Array2<f64>, SummaryError> {
        self.check()?;
        let diagrams = diagrams.diagrams();
        let count = diagrams.len();
        check_size(count, count)?;
        let bars = bars_of_each(&diagrams, dimension)?;
        for (index, diagram) in diagrams.iter().enumerate() {
            check_comparable(&diagrams[..index], diagram, dimension)
                .map_err(|e| e.in_batch(index))?;
        }
        let below_diagonal = batch::map(&Vec::from_iter(0..count), |&row| {
            batch::map(&bars[..row], |earlier| self.between_bars(earlier, bars[row]))
        });
        Ok(Array2::from_shape_fn((count, count), |(row, col)| {
            below_diagonal[row.max(col)].get(row.min(col)).copied().unwrap_or(0.0)
        }))
    }

    /// The distance from each diagram of `rows` to each of `cols`, such as from a test set to a
    /// training set, in parallel with the `rayon` feature.
    ///
    /// # Errors
    /// As for [`between`](Self::between), with the diagram's index in its batch; or over 2.5
    /// billion distances.
    pub fn between_batches(
        &self,
        rows: &(impl Batch + ?Sized),
        cols: &(impl Batch + ?Sized),
        dimension: usize,
    ) -> Result<Array2<f64>, SummaryError> {
        self.check()?;
        let (rows, cols) = (rows.diagrams(), cols.diagrams());
        check_size(rows.len(), cols.len())?;
        let (firsts, seconds) = (bars_of_each(&rows, dimension)?, bars_of_each(&cols, dimension)?);
        try_each(&cols, |diagram| check_comparable(&rows, diagram, dimension))?;
        let distances = batch::map(&firsts, |first| {
            batch::map(&seconds, |second| self.between_bars(first, second))
        });
        Ok(Array2::from_shape_fn((rows.len(), cols.len()), |(row, col)| distances[row][col]))
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SummaryError::InvalidOption`].
    pub fn check(&self) -> Result<(), SummaryError> {
        require(self.order >= 1.0, "the distance's order", self.order, "at least 1")?;
        check_finite_not_negative("the tolerance", self.tolerance)?;
        Ok(())
    }

    fn between_bars(&self, first: &[Interval], second: &[Interval]) -> f64 {
        let essential = |bars: &[Interval]| bars.iter().filter(|bar| !bar.is_finite()).count();
        if essential(first) != essential(second) {
            return f64::INFINITY;
        }
        self.match_bars(first, second).distance
    }

    fn match_bars(&self, first: &[Interval], second: &[Interval]) -> Matching {
        let points = [first, second].map(finite_points);
        let mut couples = match self.order {
            f64::INFINITY => bottleneck::solve(points).1,
            order => wasserstein::solve(points, order, self.tolerance),
        };
        couples.extend(match_essential(first, second));

        let alone = |bar: &Interval| (bar.death / 2.0 - bar.birth / 2.0).abs();
        let mut pairs = Vec::with_capacity(first.len() + second.len() - couples.len());
        pairs.extend(first.iter().enumerate().map(|(index, bar)| MatchedPair {
            first: Some(index),
            second: None,
            cost: alone(bar),
        }));
        let mut is_matched = vec![false; second.len()];
        for [i, j] in couples {
            (pairs[i].second, pairs[i].cost) = (Some(j), separation(first[i], second[j]));
            is_matched[j] = true;
        }
        pairs.extend((0..second.len()).filter(|&j| !is_matched[j]).map(|j| MatchedPair {
            first: None,
            second: Some(j),
            cost: alone(&second[j]),
        }));
        Matching { distance: norm_by(&pairs, |pair| pair.cost, self.order), pairs }
    }
}

fn check_size(rows: usize, cols: usize) -> Result<(), SummaryError> {
    let count = rows as f64 * cols as f64;
    Ok(require(count <= MOST_DISTANCES, "the number of distances", count, "at most 50000 squared")?)
}

/// The bars of one dimension of two diagrams, if their values mean the same.
fn comparable<'a>(
    first: &'a Diagram,
    second: &'a Diagram,
    dimension: usize,
) -> Result<[&'a Bars; 2], SummaryError> {
    let bars = [first.bars(dimension)?, bars_running(first.direction(), second, dimension)?];
    let (expected, found) = (first.max_scale(), second.max_scale());
    let all_die = |bars: &[Interval]| bars.iter().all(|bar| bar.death.is_finite());
    let is_comparable = match (expected, found) {
        (Some(_), None) => all_die(bars[0]),
        (None, Some(_)) => all_die(bars[1]),
        _ => expected == found,
    };
    if is_comparable { Ok(bars) } else { Err(SummaryError::DifferentMaxScales { expected, found }) }
}

/// The bars of each diagram of a batch.
fn bars_of_each<'a>(
    diagrams: &[&'a Diagram],
    dimension: usize,
) -> Result<Vec<&'a Bars>, SummaryError> {
    try_each(diagrams, |diagram| Ok(diagram.bars(dimension)?))
}

fn check_comparable(
    others: &[&Diagram],
    diagram: &Diagram,
    dimension: usize,
) -> Result<(), SummaryError> {
    others.iter().try_for_each(|other| comparable(other, diagram, dimension).map(drop))
}

/// The indices of two matched bars, one in each diagram.
type Couple = [usize; 2];

fn finite_points(bars: &[Interval]) -> Vec<Point> {
    let mut points = Vec::with_capacity(bars.len());
    let finite = bars.iter().enumerate().filter(|(_, bar)| bar.is_finite());
    points.extend(finite.map(|(id, &bar)| Point::new(bar, id)));
    points
}

/// The L∞ distance, in which equal infinities are no distance apart.
fn separation(a: Interval, b: Interval) -> f64 {
    let apart = |a: f64, b: f64| if a == b { 0.0 } else { (a - b).abs() };
    apart(a.birth, b.birth).max(apart(a.death, b.death))
}

/// Matches bars that are infinite at the same ends. They lie on a line, where sorted order is
/// cheapest for every convex cost.
fn match_essential(first: &[Interval], second: &[Interval]) -> Vec<Couple> {
    let mut couples = Vec::new();
    for finite_ends in [(true, false), (false, true), (false, false)] {
        let [in_first, in_second] = [first, second].map(|bars| {
            let is_of_kind =
                |&i: &usize| (bars[i].birth.is_finite(), bars[i].death.is_finite()) == finite_ends;
            let mut indices = Vec::from_iter((0..bars.len()).filter(is_of_kind));
            indices.sort_by(|&i, &j| bars[i].total_cmp(&bars[j]));
            indices
        });
        couples.extend(in_first.into_iter().zip(in_second).map(Couple::from));
    }
    couples
}
