//! Choosing bars by their lifespan and their ends.

use std::ops::{Bound, RangeBounds};

use tda_core::options::require;
use tda_core::{AsBars, Bars, Diagram, Interval};

use crate::error::SummaryError;

type Bounds = (Bound<f64>, Bound<f64>);

/// A rule for which bars to keep. The default keeps all of them.
///
/// A bar is kept if it passes every bound and is not among the longest of those that do. Bounds
/// are on the diagram's own values, whichever way it runs. A bar that is alive at a diagram's
/// maximum scale may last for any length, so here its lifespan and its death are infinite.
///
/// ```
/// use tda_core::Interval;
/// use tda_summaries::Selection;
///
/// let bars = [(1.0, 6.0), (1.0, 1.2), (3.0, 7.0), (2.0, 4.0)].map(Interval::from);
/// let early_and_long = Selection::new().lifespan_above(0.5).birth(..=2.0);
/// assert_eq!(early_and_long.select(&bars)?, [bars[0], bars[3]]);
/// assert_eq!(early_and_long.drop_longest(1).select(&bars)?, [bars[3]]);
/// # Ok::<(), tda_summaries::SummaryError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Selection {
    lifespan: Bounds,
    birth: Bounds,
    death: Bounds,
    drop_longest: usize,
}

impl Default for Selection {
    fn default() -> Self {
        Self::new()
    }
}

impl Selection {
    /// Keeps every bar.
    pub const fn new() -> Self {
        const ANY: Bounds = (Bound::Unbounded, Bound::Unbounded);
        Self { lifespan: ANY, birth: ANY, death: ANY, drop_longest: 0 }
    }

    /// Keeps bars whose lifespan is strictly above `cutoff`. This replaces the lower bound of
    /// [`lifespan`](Self::lifespan).
    pub const fn lifespan_above(mut self, cutoff: f64) -> Self {
        self.lifespan.0 = Bound::Excluded(cutoff);
        self
    }

    /// Keeps bars whose lifespan is in `range`: `1.6..` is at least 1.6, and `..f64::INFINITY`
    /// leaves out the essential bars.
    pub fn lifespan(mut self, range: impl RangeBounds<f64>) -> Self {
        self.lifespan = bounds(range);
        self
    }

    /// Keeps bars whose birth is in `range`.
    pub fn birth(mut self, range: impl RangeBounds<f64>) -> Self {
        self.birth = bounds(range);
        self
    }

    /// Keeps bars whose death is in `range`.
    pub fn death(mut self, range: impl RangeBounds<f64>) -> Self {
        self.death = bounds(range);
        self
    }

    /// Drops the `count` longest of the bars that pass the bounds. An essential bar is longer
    /// than any other, and of equally long bars the first goes first.
    pub const fn drop_longest(mut self, count: usize) -> Self {
        self.drop_longest = count;
        self
    }

    /// The bars that are kept, in their order and with their maximum scale.
    ///
    /// # Errors
    /// [`SummaryError::InvalidOption`] for a bound that is NaN, or a range that runs backwards.
    pub fn select(&self, bars: &(impl AsBars + ?Sized)) -> Result<Bars, SummaryError> {
        self.check()?;
        let mut kept = bars.filtered(|bar| self.admits(&bar));
        drop_longest(&mut kept, self.drop_longest);
        Ok(kept)
    }

    /// How many bars [`select`](Self::select) keeps.
    ///
    /// # Errors
    /// As for [`select`](Self::select).
    pub fn count(&self, bars: &[Interval]) -> Result<usize, SummaryError> {
        self.check()?;
        Ok(bars.iter().filter(|bar| self.admits(bar)).count().saturating_sub(self.drop_longest))
    }

    /// The diagram of the bars that are kept, with each dimension taken on its own.
    ///
    /// # Errors
    /// As for [`select`](Self::select).
    pub fn apply(&self, diagram: &Diagram) -> Result<Diagram, SummaryError> {
        let kept = diagram.dimensions().map(|bars| self.select(bars).map(Vec::from));
        let kept = kept.collect::<Result<_, _>>()?;
        let max_scale = diagram.max_scale().unwrap_or(f64::INFINITY);
        Ok(Diagram::new(diagram.direction(), kept)?.with_max_scale(max_scale)?)
    }

    fn admits(&self, bar: &Interval) -> bool {
        self.lifespan.contains(&bar.lifespan())
            && self.birth.contains(&bar.birth)
            && self.death.contains(&bar.death)
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SummaryError::InvalidOption`].
    pub fn check(&self) -> Result<(), SummaryError> {
        let value = |bound, unbounded| match bound {
            Bound::Included(value) | Bound::Excluded(value) => value,
            Bound::Unbounded => unbounded,
        };
        for (name, (low, high)) in [
            ("a bound on lifespans", self.lifespan),
            ("a bound on births", self.birth),
            ("a bound on deaths", self.death),
        ] {
            let (low, high) = (value(low, f64::NEG_INFINITY), value(high, f64::INFINITY));
            require(!high.is_nan(), name, high, "a number")?;
            require(low <= high, name, low, "a number no greater than the upper bound")?;
        }
        Ok(())
    }
}

fn bounds(range: impl RangeBounds<f64>) -> Bounds {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

fn drop_longest(bars: &mut Vec<Interval>, count: usize) {
    if count == 0 {
        return;
    }
    if count >= bars.len() {
        return bars.clear();
    }
    let mut lifespans = Vec::from_iter(bars.iter().map(|bar| bar.lifespan()));
    let (longer, &mut cutoff, _) =
        lifespans.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a));
    let mut ties_to_drop = 1 + longer.iter().filter(|&&lifespan| lifespan == cutoff).count();
    bars.retain(|bar| {
        if bar.lifespan() == cutoff && ties_to_drop > 0 {
            ties_to_drop -= 1;
            return false;
        }
        bar.lifespan() <= cutoff
    });
}
