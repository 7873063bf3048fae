//! Diagrams whose bars know their cells.

use std::fmt;

use crate::{Diagram, DiagramError, Interval, OutOfMemory};

/// The cells that begin and end a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellPair<Cell = usize> {
    /// The cell that creates the feature.
    pub birth: Cell,
    /// The cell that destroys it, or `None` if the feature is essential.
    pub death: Option<Cell>,
}

/// Says where the cells of a filtration are, in the terms of its input.
pub trait Locator {
    /// A cell, as it is stored.
    type Cell: Copy;
    /// A bar with its locations.
    type Bar;

    /// The bar `interval`, which `cells` begin and end.
    fn bar(&self, interval: Interval, cells: CellPair<Self::Cell>) -> Self::Bar;
}

/// A [`Locator`] that can also find cycles.
pub trait Tracer: Locator {
    /// A cell of a cycle.
    type Face;
    /// A stop on a walk.
    type Vertex;

    /// The cycle of bar number `bar` of a `dimension` above 0, which `cells` begin and end.
    ///
    /// # Errors
    /// As [`LocatedDiagram::representative`].
    fn representative(
        &self,
        dimension: usize,
        bar: usize,
        cells: CellPair<Self::Cell>,
    ) -> Result<Vec<Self::Face>, CycleError>;

    /// The `edges` of a representative of H1, joined into closed walks.
    fn walks(&self, edges: &[Self::Face]) -> Vec<Vec<Self::Vertex>>;
}

/// A [`Locator`] whose diagrams are saved with their locations, under the `serde` feature.
pub trait SavedLocator: Locator + Sized {
    /// A cell in the terms of the input, such as a pixel's `(row, col)`.
    type Location: Copy;

    /// Where `cell` is.
    fn location(&self, cell: Self::Cell) -> Self::Location;

    /// The cells at these locations and their locator, unless no input has such locations.
    fn restore(locations: BarCells<Self::Location>) -> Option<(BarCells<Self::Cell>, Self)>;
}

/// Why a bar has no representative cycle.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum CycleError {
    /// The diagram has no such bar.
    #[error("there is no bar {bar}: H{dimension} has {bars} bar(s)")]
    NoSuchBar { dimension: usize, bar: usize, bars: usize },
    /// A cycle of H0 was asked for.
    #[error("cycles start at H1; a bar of H0 is represented by the cell of its birth")]
    Component,
    /// An [`ImplicitComplex`](crate::ImplicitComplex) gives no facets, or facets that disagree
    /// with its cofacets.
    #[error("a cycle needs a complex that gives its facets, in agreement with its cofacets")]
    Facets,
    /// The diagram was loaded, and cycles are not saved.
    #[error("a saved diagram keeps its locations but not its cycles; locate it in its input again")]
    NotSaved,
    /// The diagram lacks the dimension.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
    /// The cycle does not fit in memory.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

/// For each dimension and each bar, the cells of its birth and death. The second cell of an
/// essential bar means nothing.
pub type BarCells<Cell> = Vec<Vec<[Cell; 2]>>;

/// A diagram with the cells at which each bar is born and dies.
///
/// Every filtration gives this one type, and its [`Locator`] says what a cell is: a pixel, a pair
/// of points, or a cell of your own complex. Two are equal if they list the same located bars.
#[derive(Clone)]
pub struct LocatedDiagram<L: Locator> {
    diagram: Diagram,
    cells: BarCells<L::Cell>,
    locator: L,
}

impl<L: Locator> LocatedDiagram<L> {
    /// Joins `diagram` to the `cells` of its bars.
    ///
    /// # Errors
    /// [`DiagramError::Unlocated`], unless each bar has one pair of cells.
    #[inline]
    pub fn from_parts(
        diagram: Diagram,
        cells: BarCells<L::Cell>,
        locator: L,
    ) -> Result<Self, DiagramError> {
        let is_located = diagram.dimensions().map(|bars| bars.len()).eq(cells.iter().map(Vec::len));
        is_located.then_some(Self { diagram, cells, locator }).ok_or(DiagramError::Unlocated)
    }

    /// The parts that [`from_parts`](Self::from_parts) takes.
    pub fn into_parts(self) -> (Diagram, BarCells<L::Cell>, L) {
        (self.diagram, self.cells, self.locator)
    }

    /// The diagram.
    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    #[cfg(feature = "serde")]
    pub(crate) fn cell_pairs(
        &self,
    ) -> impl Iterator<Item = impl Iterator<Item = CellPair<L::Cell>>> {
        let dimensions = self.diagram.dimensions().zip(&self.cells);
        dimensions
            .map(|(bars, cells)| bars.iter().zip(cells).map(|(&bar, &ends)| pair_of(bar, ends)))
    }

    /// The diagram alone.
    pub fn into_diagram(self) -> Diagram {
        self.diagram
    }

    /// What knows the cells.
    pub fn locator(&self) -> &L {
        &self.locator
    }

    /// The bars of one dimension with their locations, in the diagram's order.
    ///
    /// # Errors
    /// [`DiagramError::NotComputed`].
    pub fn bars(
        &self,
        dimension: usize,
    ) -> Result<impl ExactSizeIterator<Item = L::Bar> + '_, DiagramError> {
        let bars = self.diagram.bars(dimension)?.iter().zip(&self.cells[dimension]);
        Ok(bars.map(|(&interval, &cells)| self.locator.bar(interval, pair_of(interval, cells))))
    }
}

impl<L: Tracer> LocatedDiagram<L> {
    /// The cells of a cycle that stands for bar number `bar` of `dimension`, from H1 up.
    ///
    /// The cycle is there at the bar's birth, and becomes a boundary exactly at its death. It need
    /// not be the smallest such cycle. Only the bars that are asked for are traced.
    ///
    /// # Errors
    /// A [`CycleError`] if there is no such bar, or if memory runs out.
    pub fn representative(&self, dimension: usize, bar: usize) -> Result<Vec<L::Face>, CycleError> {
        let bars = self.diagram.bars(dimension)?;
        let missing = CycleError::NoSuchBar { dimension, bar, bars: bars.len() };
        let cells = pair_of(*bars.get(bar).ok_or(missing)?, self.cells[dimension][bar]);
        match dimension {
            0 => Err(CycleError::Component),
            _ => self.locator.representative(dimension, bar, cells),
        }
    }

    /// The [`representative`](Self::representative) of H1 bar number `bar` as closed walks, ready
    /// to draw, or `None` where that is an error.
    ///
    /// Each walk ends where it starts. There can be several, as when a hole surrounds an island.
    pub fn cycle(&self, bar: usize) -> Option<Vec<Vec<L::Vertex>>> {
        Some(self.locator.walks(&self.representative(1, bar).ok()?))
    }

    /// The located diagram of these cycles, which is this one.
    pub fn located(&self) -> &Self {
        self
    }
}

#[inline]
fn pair_of<Cell>(interval: Interval, [birth, death]: [Cell; 2]) -> CellPair<Cell> {
    CellPair { birth, death: interval.death.is_finite().then_some(death) }
}

impl<L: Locator<Bar: PartialEq>> PartialEq for LocatedDiagram<L> {
    fn eq(&self, other: &Self) -> bool {
        let same = |k| self.bars(k).into_iter().flatten().eq(other.bars(k).into_iter().flatten());
        self.diagram == other.diagram && (0..self.cells.len()).all(same)
    }
}

impl<L: Locator<Bar: fmt::Debug>> fmt::Debug for LocatedDiagram<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimensions = (0..self.cells.len()).flat_map(|k| self.bars(k).map(Vec::from_iter));
        f.debug_tuple("LocatedDiagram").field(&Vec::from_iter(dimensions)).finish()
    }
}
