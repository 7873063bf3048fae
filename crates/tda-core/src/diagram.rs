//! The bars of a filtration, dimension by dimension.

use std::borrow::Cow;

use ndarray::{Array2, AsArray, Ix2};

use crate::{AsBars, Bars, Direction, Interval, Scalar};

/// Why a diagram could not be made or read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DiagramError {
    /// A bar has a NaN end, or dies before it is born.
    #[error(
        "bar {index} of H{dimension} is ({}, {}), which is not a bar of a {direction} filtration",
        .bar.birth, .bar.death
    )]
    InvalidBar {
        /// The bar's homology dimension.
        dimension: usize,
        /// Its index in that dimension.
        index: usize,
        /// The bar.
        bar: Interval,
        /// The direction that it should run in.
        direction: Direction,
    },
    /// An array of bars does not have two columns.
    #[error("the bars of H{dimension} have {columns} column(s), but need two: birth and death")]
    Columns {
        /// The array's homology dimension.
        dimension: usize,
        /// How many columns it has.
        columns: usize,
    },
    /// The maximum scale is NaN.
    #[error("the maximum scale is NaN")]
    NanScale,
    /// The diagram says nothing about this dimension.
    #[error("H{dimension} was not computed: the diagram has {computed} dimension(s), from H0 up")]
    NotComputed {
        /// The dimension that was asked for.
        dimension: usize,
        /// How many dimensions the diagram has.
        computed: usize,
    },
    /// The cells of a located diagram are not one pair for each bar.
    #[error("a located diagram needs one pair of cells for each bar")]
    Unlocated,
    /// The text is not a saved diagram.
    #[error("not a saved diagram: {0}")]
    Unreadable(String),
}

/// A persistence diagram: the bars of each computed dimension, from H0 up.
///
/// No bar has zero length or a NaN end, and all run in the diagram's [`Direction`]. Bars stay in
/// the order that their filtration gave, which is deterministic but not sorted; call
/// [`sorted`](Self::sorted) for longest first. Two diagrams are equal when they hold the same
/// bars, in any order.
#[derive(Clone, Debug)]
pub struct Diagram {
    direction: Direction,
    max_scale: Option<f64>,
    /// Each has the same maximum scale.
    dimensions: Vec<Bars>,
}

impl Diagram {
    /// The diagram with the bars `dimensions[k]` in dimension `k`, less those of zero length.
    ///
    /// # Errors
    /// [`DiagramError::InvalidBar`] for a NaN, or a bar that runs against `direction`.
    ///
    /// ```
    /// use tda_core::{Diagram, Direction, Interval};
    ///
    /// let h0 = vec![Interval::new(0.0, f64::INFINITY), Interval::new(2.0, 2.0)];
    /// let diagram = Diagram::new(Direction::Rising, vec![h0])?;
    /// assert_eq!(diagram.bars(0)?.len(), 1);
    /// assert!(diagram.bars(1).is_err());
    /// # Ok::<(), tda_core::DiagramError>(())
    /// ```
    #[inline]
    pub fn new(
        direction: Direction,
        mut dimensions: Vec<Vec<Interval>>,
    ) -> Result<Self, DiagramError> {
        for (dimension, bars) in dimensions.iter_mut().enumerate() {
            // No early exit, so that the usual case is one vectorised pass.
            let sign = direction.sign();
            let runs = |all, bar: &Interval| all & (sign * (bar.death - bar.birth) > 0.0);
            if !bars.iter().fold(true, runs) {
                drop_empty_bars(bars, dimension, direction)?;
            }
        }
        let uncut = |intervals| Bars { intervals, max_scale: None };
        Ok(Self {
            direction,
            max_scale: None,
            dimensions: dimensions.into_iter().map(uncut).collect(),
        })
    }

    /// The diagram with one (n, 2) array of births and deaths for each dimension, from H0 up, as
    /// [`Bars::to_array`], GUDHI and ripser.py give them.
    ///
    /// # Errors
    /// [`DiagramError::Columns`], or as for [`new`](Self::new).
    ///
    /// ```
    /// use tda_core::ndarray::array;
    /// use tda_core::{Diagram, Direction};
    ///
    /// let (h0, h1) = (array![[0.0, f64::INFINITY], [0.0, 1.0]], array![[1.0, 1.5]]);
    /// assert_eq!(Diagram::from_arrays(Direction::Rising, [&h0, &h1])?.bars(1)?.to_array(), h1);
    /// assert!(Diagram::from_arrays(Direction::Rising, [h1.t()]).is_err());
    /// # Ok::<(), tda_core::DiagramError>(())
    /// ```
    pub fn from_arrays<'a, A: Scalar>(
        direction: Direction,
        arrays: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Result<Self, DiagramError> {
        let mut dimensions = Vec::new();
        for (dimension, array) in arrays.into_iter().map(Into::into).enumerate() {
            if array.ncols() != 2 {
                return Err(DiagramError::Columns { dimension, columns: array.ncols() });
            }
            let bars = array.outer_iter().map(|row| Interval::new(row[0].as_(), row[1].as_()));
            dimensions.push(bars.collect());
        }
        Self::new(direction, dimensions)
    }

    /// Records that the sweep stopped at `scale`, so that a bar which never dies is only known to
    /// be alive there. An infinite scale is no limit.
    ///
    /// # Errors
    /// [`DiagramError::NanScale`].
    pub fn with_max_scale(mut self, scale: f64) -> Result<Self, DiagramError> {
        if scale.is_nan() {
            return Err(DiagramError::NanScale);
        }
        self.max_scale = scale.is_finite().then_some(scale);
        self.dimensions.iter_mut().for_each(|bars| bars.max_scale = self.max_scale);
        Ok(self)
    }

    /// The way in which the bars run.
    #[inline]
    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// The scale at which the sweep was cut off, if it was. An infinite death then means "still
    /// alive at this scale".
    pub fn max_scale(&self) -> Option<f64> {
        self.max_scale
    }

    /// The diagram in which the bars that are alive at the [`max_scale`](Self::max_scale) end
    /// there. A diagram that was not cut is returned as it is.
    ///
    /// ```
    /// use tda_core::{Diagram, Direction, Interval};
    ///
    /// let alive = [1.0, 3.0].map(|birth| Interval::new(birth, f64::INFINITY));
    /// let cut = Diagram::new(Direction::Rising, vec![alive.into()])?.with_max_scale(3.0)?;
    /// assert_eq!(cut.truncated().bars(0)?, [Interval::new(1.0, 3.0)]);
    /// # Ok::<(), tda_core::DiagramError>(())
    /// ```
    pub fn truncated(&self) -> Cow<'_, Self> {
        if self.max_scale.is_none() {
            return Cow::Borrowed(self);
        }
        let end = |bars: &Bars| Bars { intervals: bars.truncated().into_owned(), ..*bars };
        let dimensions = self.dimensions().map(end);
        Cow::Owned(Self { dimensions: dimensions.collect(), ..*self })
    }

    /// The bars of each computed dimension, from H0 up.
    #[inline]
    pub fn dimensions(&self) -> impl ExactSizeIterator<Item = &Bars> {
        self.dimensions.iter()
    }

    /// The bars of one dimension.
    ///
    /// # Errors
    /// [`DiagramError::NotComputed`], which keeps an unknown dimension apart from an empty one.
    #[inline]
    pub fn bars(&self, dimension: usize) -> Result<&Bars, DiagramError> {
        let computed = self.dimensions.len();
        match self.dimensions.get(dimension) {
            Some(bars) => Ok(bars),
            None => Err(DiagramError::NotComputed { dimension, computed }),
        }
    }

    /// A shorthand for `bars(dimension)?.to_array()`, where the dimension is known to be there.
    ///
    /// In place of the error for one that was not computed, it gives the shape `(0, 0)`. An empty
    /// dimension has the shape `(0, 2)`.
    pub fn to_array(&self, dimension: usize) -> Array2<f64> {
        self.bars(dimension).map_or_else(|_| Array2::zeros((0, 0)), Bars::to_array)
    }

    /// The bars of each dimension as rows of birth and death, in the memory that they are in.
    #[inline]
    pub fn into_arrays(self) -> impl ExactSizeIterator<Item = Array2<f64>> {
        let rows = |bars: Bars| bars.into_iter().map(|bar| [bar.birth, bar.death]);
        self.dimensions.into_iter().map(move |bars| Vec::from_iter(rows(bars)).into())
    }

    /// How many bars of each computed dimension are alive at `scale`.
    ///
    /// Past the [`max_scale`](Self::max_scale) these are the numbers at that scale.
    pub fn betti_numbers(&self, scale: f64) -> Vec<usize> {
        let alive = |bars: &Bars| bars.iter().filter(|bar| bar.is_alive_at(scale)).count();
        self.dimensions().map(alive).collect()
    }

    /// Keeps the bars for which `keep(dimension, bar)` holds.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, Interval) -> bool) {
        for (dimension, bars) in self.dimensions.iter_mut().enumerate() {
            bars.retain(|&bar| keep(dimension, bar));
        }
    }

    /// The same diagram with the longest bars first, and equal lifespans by birth and death.
    #[must_use]
    pub fn sorted(mut self) -> Self {
        for bars in &mut self.dimensions {
            bars.sort_unstable_by(Interval::cmp_longest_first);
        }
        self
    }
}

#[cold]
fn drop_empty_bars(
    bars: &mut Vec<Interval>,
    dimension: usize,
    direction: Direction,
) -> Result<(), DiagramError> {
    let sign = direction.sign();
    let is_valid = |bar: &Interval| sign * bar.birth <= sign * bar.death;
    if let Some(index) = bars.iter().position(|bar| !is_valid(bar)) {
        return Err(DiagramError::InvalidBar { dimension, index, bar: bars[index], direction });
    }
    bars.retain(|bar| bar.birth != bar.death);
    Ok(())
}

impl PartialEq for Diagram {
    fn eq(&self, other: &Self) -> bool {
        self.direction == other.direction
            && self.max_scale == other.max_scale
            && (self.dimensions == other.dimensions
                || self.clone().sorted().dimensions == other.clone().sorted().dimensions)
    }
}
