//! The trait that the reducer works on.

use std::hash::Hash;
use std::ops::RangeInclusive;

use crate::{CellPair, ComplexError, Diagram, Direction, LocatedDiagram, OutOfMemory, Reduced};
use crate::{found::Found, reduction};

/// A filtered complex that gives the cofacets of a cell on demand, and so need not store its cells.
///
/// The cells of one dimension must compare in the order in which they enter, with no ties.
/// [`Valued`] makes such a cell of any value and name. Cells of different dimensions are never
/// compared. Nothing here is checked: for cells that you can list, [`FilteredComplex`] is as fast
/// and names any mistake.
///
/// Four methods are required. [`facets`](Self::facets) adds apparent pairs and cycles, and those
/// from [`first_cofacet`](Self::first_cofacet) on are shortcuts, which change no result.
///
/// ```
/// use tda_core::{ImplicitComplex, Interval, Valued};
///
/// /// Samples around a circle. Edge `i` joins sample `i` to the next.
/// struct Circle(Vec<f64>);
///
/// impl Circle {
///     fn cell(&self, dimension: usize, i: usize) -> Valued<usize> {
///         let n = self.0.len();
///         Valued::new(self.0[i % n].max(self.0[(i + dimension) % n]), i % n)
///     }
/// }
///
/// impl ImplicitComplex for Circle {
///     type Cell = Valued<usize>;
///
///     fn max_dimension(&self) -> usize {
///         1
///     }
///
///     fn cells(&self, dimension: usize) -> impl IntoIterator<Item = Self::Cell> {
///         (0..self.0.len()).map(move |i| self.cell(dimension, i))
///     }
///
///     fn value(&self, _: usize, cell: Self::Cell) -> f64 {
///         cell.value()
///     }
///
///     fn cofacets(&self, dimension: usize, cell: Self::Cell) -> impl IntoIterator<Item = Self::Cell> {
///         let edges = [cell.name, cell.name + self.0.len() - 1].map(|i| self.cell(1, i));
///         edges.into_iter().filter(move |_| dimension == 0)
///     }
/// }
///
/// let diagram = Circle(vec![0.0, 3.0, 1.0, 4.0]).diagram()?;
/// assert_eq!(diagram.bars(0)?, [Interval::new(0.0, f64::INFINITY), Interval::new(1.0, 3.0)]);
/// assert_eq!(diagram.bars(1)?, [Interval::new(4.0, f64::INFINITY)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`FilteredComplex`]: crate::FilteredComplex
pub trait ImplicitComplex {
    /// A cell, ordered as the filtration is.
    type Cell: Copy + Ord + Hash;

    /// Whether a cell has so many cofacets, as in a Rips complex, that the reducer should store
    /// the cochain of a reduced column and not its coboundary.
    const HAS_MANY_COFACETS: bool = false;

    /// The highest homology dimension to compute.
    fn max_dimension(&self) -> usize;

    /// The cells of a dimension, in any order. It is asked for the vertices, the edges, and the
    /// others up to [`max_dimension`](Self::max_dimension).
    ///
    /// A complex that gives [`facets`](Self::facets) may leave out both cells of an *apparent pair*
    /// of equal values, unless one is a vertex. That is a cell and its first cofacet, where the
    /// cell is also that cofacet's last facet.
    fn cells(&self, dimension: usize) -> impl IntoIterator<Item = Self::Cell>;

    /// The value at which `cell` enters.
    fn value(&self, dimension: usize, cell: Self::Cell) -> f64;

    /// The cells one dimension up that have `cell` as a facet, each once, in any order.
    fn cofacets(&self, dimension: usize, cell: Self::Cell) -> impl IntoIterator<Item = Self::Cell>;

    /// The facets of `cell`, which is not a vertex, each once, in any order.
    ///
    /// With them H0 takes union-find, apparent pairs take no memory, and bars have cycles. By
    /// default they are unknown.
    fn facets(
        &self,
        _dimension: usize,
        _cell: Self::Cell,
    ) -> Option<impl IntoIterator<Item = Self::Cell>> {
        None::<[Self::Cell; 0]>
    }

    /// The way in which the values run. Rising, unless overridden.
    fn direction(&self) -> Direction {
        Direction::Rising
    }

    /// The scale at which the complex was cut off, for [`Diagram::max_scale`].
    fn max_scale(&self) -> Option<f64> {
        None
    }

    /// The least of the [`cofacets`](Self::cofacets).
    #[inline]
    fn first_cofacet(&self, dimension: usize, cell: Self::Cell) -> Option<Self::Cell> {
        self.cofacets(dimension, cell).into_iter().min()
    }

    /// The greatest of the [`facets`](Self::facets).
    #[inline]
    fn last_facet(&self, dimension: usize, cell: Self::Cell) -> Option<Self::Cell> {
        self.facets(dimension, cell)?.into_iter().max()
    }

    /// For cells that are numbered, a small number that no other cell of the dimension has. The
    /// reducer then uses arrays in place of hash tables.
    #[inline]
    fn index(_cell: Self::Cell) -> Option<usize> {
        None
    }

    /// With [`HAS_MANY_COFACETS`](Self::HAS_MANY_COFACETS): how far to look for the death of the
    /// class born at `cell`, now that it has outlived the cofacet `reached`.
    ///
    /// The reducer holds only the cofacets up to this horizon, and asks again if the class outlives
    /// it. The horizon is later than `reached` unless no cofacet is. `None` is no limit.
    #[inline]
    fn horizon(&self, _cell: Self::Cell, _reached: Self::Cell) -> Option<Self::Cell> {
        None
    }

    /// Appends the [`cofacets`](Self::cofacets) in `range` to `found`. Others may come too.
    #[inline]
    fn cofacets_within(
        &self,
        dimension: usize,
        cell: Self::Cell,
        _range: RangeInclusive<Self::Cell>,
        found: &mut Vec<Self::Cell>,
    ) {
        found.extend(self.cofacets(dimension, cell));
    }

    /// Runs the reducer, and gives `visit` the dimension and the cells of each persistence pair,
    /// even if their values are equal. Only the pairs left out of [`cells`](Self::cells) are not
    /// visited.
    ///
    /// # Errors
    /// [`OutOfMemory`], from the reducer or from `visit`.
    fn for_each_pair(
        &self,
        mut visit: impl FnMut(usize, CellPair<Self::Cell>) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        reduction::pair(self, &mut visit)
    }

    /// The persistence diagram, with each dimension's bars in order of birth.
    ///
    /// # Errors
    /// A [`ComplexError`] if memory runs out, or if a bar has a NaN end or runs the wrong way.
    fn diagram(&self) -> Result<Diagram, ComplexError> {
        let mut found = Found::new(self.max_dimension())?;
        self.for_each_pair(|dimension, pair| found.add(self, dimension, pair))?;
        Ok(found.finish(self)?.0)
    }

    /// The diagram, with the cells of each bar and the way to its representative cycle.
    ///
    /// # Errors
    /// As [`diagram`](Self::diagram).
    fn locate(self) -> Result<LocatedDiagram<Reduced<Self>>, ComplexError>
    where
        Self: Sized,
    {
        let mut found = Found::new(self.max_dimension())?;
        let reduced = Reduced::new(self, |complex, k, pair| found.add(complex, k, pair))?;
        let (diagram, cells) = found.finish(reduced.complex())?;
        Ok(LocatedDiagram::from_parts(diagram, cells, reduced)?)
    }
}

/// A cell of an [`ImplicitComplex`] that is ordered by rising value, and then by name.
///
/// In a falling filtration, give it the negated value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Valued<N> {
    key: i64,
    /// What tells the cell from the others of its dimension.
    pub name: N,
}

impl<N> Valued<N> {
    /// The cell `name`, which enters at `value`.
    #[inline]
    pub fn new(value: f64, name: N) -> Self {
        Self { key: flip_negatives((value + 0.0).to_bits().cast_signed()), name }
    }

    /// The value at which the cell enters.
    #[inline]
    pub fn value(&self) -> f64 {
        f64::from_bits(flip_negatives(self.key).cast_unsigned())
    }
}

/// Takes the bits of floats to integers in the same order, and back.
#[inline]
fn flip_negatives(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}
