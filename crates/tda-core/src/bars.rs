//! The bars of one dimension, with the scale at which their sweep stopped.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};
use std::{fmt, slice, vec};

use ndarray::Array2;

use crate::Interval;

/// The bars of one dimension, as [`Diagram::bars`](crate::Diagram::bars) gives them.
///
/// It reads, prints and compares as the `Vec<Interval>` that it derefs to. It also knows the
/// diagram's maximum scale, so that a summary can count a bar which is still alive there.
///
/// ```
/// use tda_core::{AsBars, Diagram, Direction, Interval};
///
/// let alive = Interval::new(1.0, f64::INFINITY);
/// let cut = Diagram::new(Direction::Rising, vec![vec![alive]])?.with_max_scale(3.0)?;
/// assert_eq!(cut.bars(0)?, [alive]);
/// assert_eq!(*cut.bars(0)?.truncated(), [Interval::new(1.0, 3.0)]);
/// # Ok::<(), tda_core::DiagramError>(())
/// ```
#[derive(Clone, Default)]
pub struct Bars {
    pub(crate) intervals: Vec<Interval>,
    pub(crate) max_scale: Option<f64>,
}

/// [`Bars`], or a slice, array or `Vec` of intervals, which has no maximum scale.
pub trait AsBars {
    /// The bars themselves.
    fn intervals(&self) -> &[Interval];

    /// The scale at which the sweep was cut off, if it was.
    fn max_scale(&self) -> Option<f64>;

    /// The bars for which `keep` holds, with the same maximum scale.
    fn filtered(&self, mut keep: impl FnMut(Interval) -> bool) -> Bars {
        let mut intervals = Vec::with_capacity(self.intervals().len());
        intervals.extend(self.intervals().iter().filter(|&&bar| keep(bar)));
        Bars { intervals, max_scale: self.max_scale() }
    }

    /// The bars, with those that are alive at the maximum scale ending there. One that is born at
    /// that scale has no length, and is left out.
    fn truncated(&self) -> Cow<'_, [Interval]> {
        let Some(scale) = self.max_scale() else { return Cow::Borrowed(self.intervals()) };
        let end = |&bar: &Interval| match bar.death.is_finite() {
            true => Some(bar),
            false => (bar.death.signum() * (scale - bar.birth) > 0.0)
                .then_some(Interval { death: scale, ..bar }),
        };
        self.intervals().iter().filter_map(end).collect()
    }
}

impl<T: AsRef<[Interval]> + ?Sized> AsBars for T {
    #[inline]
    fn intervals(&self) -> &[Interval] {
        self.as_ref()
    }

    #[inline]
    fn max_scale(&self) -> Option<f64> {
        None
    }
}

macro_rules! with_a_scale {
    ($($bars:ty),*) => {$(
        impl AsBars for $bars {
            #[inline]
            fn intervals(&self) -> &[Interval] {
                &self.intervals
            }

            #[inline]
            fn max_scale(&self) -> Option<f64> {
                self.max_scale
            }
        }
    )*};
}
with_a_scale!(Bars, &Bars);

impl Bars {
    /// An (n, 2) array of births and deaths.
    pub fn to_array(&self) -> Array2<f64> {
        Vec::from_iter(self.iter().map(|bar| [bar.birth, bar.death])).into()
    }
}

impl Deref for Bars {
    type Target = Vec<Interval>;

    #[inline]
    fn deref(&self) -> &Vec<Interval> {
        &self.intervals
    }
}

impl DerefMut for Bars {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Interval> {
        &mut self.intervals
    }
}

impl From<Bars> for Vec<Interval> {
    fn from(bars: Bars) -> Self {
        bars.intervals
    }
}

impl IntoIterator for Bars {
    type Item = Interval;
    type IntoIter = vec::IntoIter<Interval>;

    fn into_iter(self) -> Self::IntoIter {
        self.intervals.into_iter()
    }
}

impl<'a> IntoIterator for &'a Bars {
    type Item = &'a Interval;
    type IntoIter = slice::Iter<'a, Interval>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Bars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.intervals.fmt(f)
    }
}

impl<T: AsBars + ?Sized> PartialEq<T> for Bars {
    fn eq(&self, other: &T) -> bool {
        self.intervals == other.intervals()
    }
}

impl<const N: usize> PartialEq<[Interval; N]> for &Bars {
    fn eq(&self, other: &[Interval; N]) -> bool {
        self.intervals == other
    }
}

impl PartialEq<Vec<Interval>> for &Bars {
    fn eq(&self, other: &Vec<Interval>) -> bool {
        self.intervals == *other
    }
}
