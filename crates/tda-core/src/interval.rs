//! One bar, and the direction in which bars run.

use std::cmp::Ordering;

/// The way in which a filtration sweeps its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Direction {
    /// From low to high, as in sublevel and Rips filtrations: birth < death.
    #[default]
    Rising,
    /// From high to low, as in superlevel filtrations: birth > death.
    Falling,
}

impl Direction {
    /// The factor, 1 or −1, that makes a sweep in this direction rise.
    #[inline]
    pub const fn sign(self) -> f64 {
        match self {
            Self::Rising => 1.0,
            Self::Falling => -1.0,
        }
    }

    /// The way in which the first of these bars with any length runs.
    pub fn of_bars(bars: impl IntoIterator<Item = Interval>) -> Option<Self> {
        let bar = bars.into_iter().find(|bar| bar.birth != bar.death)?;
        Some(if bar.death < bar.birth { Self::Falling } else { Self::Rising })
    }

    /// The death of a bar that never dies: ∞ when rising, −∞ when falling.
    #[inline]
    pub const fn never(self) -> f64 {
        self.sign() * f64::INFINITY
    }
}

impl std::fmt::Display for Direction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Rising => "rising",
            Self::Falling => "falling",
        })
    }
}

/// A bar: the stretch of a sweep over which one component, loop or void exists.
///
/// The feature is present at `birth` and gone at `death`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    /// The value at which the feature appears.
    pub birth: f64,
    /// The value at which it vanishes, or [`Direction::never`].
    pub death: f64,
}

impl Interval {
    /// The bar from `birth` to `death`.
    #[inline]
    pub const fn new(birth: f64, death: f64) -> Self {
        Self { birth, death }
    }

    /// |death − birth|, which is ∞ for a bar that never dies.
    #[inline]
    pub fn lifespan(self) -> f64 {
        (self.death - self.birth).abs()
    }

    /// Whether both ends are finite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.birth.is_finite() & self.death.is_finite()
    }

    /// Whether the feature exists at `scale`: from its birth up to, but not at, its death.
    pub fn is_alive_at(self, scale: f64) -> bool {
        if self.birth <= self.death {
            self.birth <= scale && scale < self.death
        } else {
            self.birth >= scale && scale > self.death
        }
    }

    /// Orders bars by birth, then by death. The two zeros are equal.
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        let compare = |a: f64, b: f64| (a + 0.0).total_cmp(&(b + 0.0));
        compare(self.birth, other.birth).then(compare(self.death, other.death))
    }

    /// Orders bars from the longest to the shortest, and equal lifespans by birth and death.
    #[inline]
    pub fn cmp_longest_first(&self, other: &Self) -> Ordering {
        other.lifespan().total_cmp(&self.lifespan()).then_with(|| self.total_cmp(other))
    }
}

impl From<(f64, f64)> for Interval {
    fn from((birth, death): (f64, f64)) -> Self {
        Self { birth, death }
    }
}
