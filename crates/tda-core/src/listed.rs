//! A [`FilteredComplex`], checked and laid out for the reducer.

use crate::found::check_dimension;
use crate::reduction::cancel_pairs;
use crate::{CellBar, CellPair, ComplexError, CycleError, Direction, FilteredComplex};
use crate::{ImplicitComplex, Interval, LocatedDiagram, Locator, Reduced, Tracer};
use crate::{Lists, Valued, memory};

/// A solved [`FilteredComplex`]: its diagram, and the cells and the cycle of each bar.
///
/// ```
/// use tda_core::{CellPair, Reduction, SimplicialComplex};
///
/// let path = SimplicialComplex::new([(vec![0], 0.0), (vec![1], 1.0), (vec![0, 1], 4.0)])?;
/// let reduction = Reduction::new(&path)?;
/// assert_eq!(reduction.pairs(0)[1], CellPair { birth: 1, death: Some(2) });
/// # Ok::<(), tda_core::ComplexError>(())
/// ```
pub type Reduction = LocatedDiagram<CellNumbers>;

impl Reduction {
    /// Checks and reduces `complex`. Each dimension's bars come in order of birth.
    ///
    /// # Errors
    /// A [`ComplexError`] that names a cell whose value is NaN, or whose faces are unknown, of the
    /// wrong dimension, later than the cell or not closed up.
    pub fn new<C: FilteredComplex + ?Sized>(complex: &C) -> Result<Self, ComplexError> {
        let (diagram, cells, reduced) = Listed::new(complex)?.locate()?.into_parts();
        Ok(Self::from_parts(diagram, cells, CellNumbers(reduced))?)
    }

    /// The cells of each bar of `dimension`, in the diagram's order.
    pub fn pairs(&self, dimension: usize) -> Vec<CellPair> {
        let pair = |bar: CellBar| CellPair { birth: bar.birth_cell, death: bar.death_cell };
        self.bars(dimension).into_iter().flatten().map(pair).collect()
    }
}

/// The [`Tracer`] of a [`Reduction`], which gives cells by their numbers in the complex.
#[derive(Clone)]
pub struct CellNumbers(Reduced<Listed>);

impl CellNumbers {
    fn number(&self, rank: u32) -> usize {
        self.0.complex().cells[rank as usize].name as usize
    }
}

impl Locator for CellNumbers {
    type Cell = u32;
    type Bar = CellBar;

    fn bar(&self, interval: Interval, CellPair { birth, death }: CellPair<u32>) -> CellBar {
        let death_cell = death.map(|rank| self.number(rank));
        CellBar { interval, birth_cell: self.number(birth), death_cell }
    }
}

impl Tracer for CellNumbers {
    type Face = usize;
    type Vertex = usize;

    fn representative(
        &self,
        dimension: usize,
        bar: usize,
        cells: CellPair<u32>,
    ) -> Result<Vec<usize>, CycleError> {
        let ranks = self.0.representative(dimension, bar, cells)?;
        Ok(memory::collect(ranks.into_iter().map(|rank| self.number(rank)))?)
    }

    fn walks(&self, edges: &[usize]) -> Vec<Vec<usize>> {
        let ranks = edges.iter().filter_map(|&edge| self.0.complex().ranks.get(edge).copied());
        let numbered = |walk: Vec<u32>| walk.into_iter().map(|rank| self.number(rank)).collect();
        self.0.walks(&Vec::from_iter(ranks)).into_iter().map(numbered).collect()
    }
}

/// The cells are known by their *rank*: by dimension, then along the sweep, then by number.
pub(crate) struct Listed {
    direction: Direction,
    max_dimension: usize,
    max_scale: Option<f64>,
    /// By rank, each cell's number and its value, which is negated in a falling sweep.
    cells: Vec<Valued<u32>>,
    ranks: Vec<u32>,
    /// The first rank of each dimension, and then the number of cells.
    firsts: Vec<u32>,
    /// By number, which is the order in which the complex is read.
    facets: Lists<u32>,
    /// By rank, since every cell is asked for it. A cell with none has its own rank.
    last_facets: Vec<u32>,
    /// By rank.
    cofacets: Lists<u32>,
}

impl Listed {
    pub(crate) fn new<C: FilteredComplex + ?Sized>(complex: &C) -> Result<Self, ComplexError> {
        let (cells, firsts) = rank_cells(complex)?;
        let mut ranks = memory::filled(cells.len(), 0)?;
        cells.iter().zip(0..).for_each(|(cell, rank)| ranks[cell.name as usize] = rank);
        // The caller's numbers keep neighbours close in memory, so ranks come last.
        let mut facets = list_facets(complex, ranks.len())?;
        check_closed(&facets, ranks.len())?;
        let mut last_facets = memory::filled(ranks.len(), 0)?;
        for (cell, &rank) in ranks.iter().enumerate() {
            let facets = facets.get_mut(cell);
            facets.iter_mut().for_each(|facet| *facet = ranks[*facet as usize]);
            last_facets[rank as usize] = facets.iter().copied().max().unwrap_or(rank);
        }
        let incidences = ranks.iter().enumerate().flat_map(|(cell, &rank)| {
            facets.get(cell).iter().map(move |&facet| (facet as usize, rank))
        });
        Ok(Self {
            direction: complex.direction(),
            max_dimension: complex.max_dimension(),
            max_scale: complex.max_scale(),
            cofacets: Lists::grouped(ranks.len(), incidences)?,
            cells,
            ranks,
            firsts,
            facets,
            last_facets,
        })
    }
}

fn rank_cells<C: FilteredComplex + ?Sized>(
    complex: &C,
) -> Result<(Vec<Valued<u32>>, Vec<u32>), ComplexError> {
    let count = complex.cell_count();
    if count >= u32::MAX as usize {
        return Err(ComplexError::TooManyCells { cells: count });
    }
    let sign = complex.direction().sign();
    let mut dimensions: Vec<Vec<Valued<u32>>> = Vec::new();
    for cell in 0..count {
        let (dimension, value) = (check_dimension(complex.dimension(cell))?, complex.value(cell));
        if value.is_nan() {
            return Err(ComplexError::NanValue { cell });
        }
        dimensions.resize_with(dimensions.len().max(dimension + 1), Vec::new);
        memory::push(&mut dimensions[dimension], Valued::new(sign * value, cell as u32))?;
    }
    let (mut cells, mut firsts) = (Vec::new(), vec![0]);
    memory::reserve(&mut cells, count)?;
    for mut dimension in dimensions {
        dimension.sort_unstable();
        cells.append(&mut dimension);
        firsts.push(cells.len() as u32);
    }
    Ok((cells, firsts))
}

fn list_facets<C: FilteredComplex + ?Sized>(
    complex: &C,
    cells: usize,
) -> Result<Lists<u32>, ComplexError> {
    let sign = complex.direction().sign();
    let mut facets = Lists::default();
    let mut list = Vec::new();
    for cell in 0..cells {
        let (dimension, value) = (complex.dimension(cell), complex.value(cell));
        for face in complex.boundary(cell) {
            if face >= cells {
                return Err(ComplexError::UnknownFace { cell, face, cells });
            }
            list.push(face as u32);
            let (face_dimension, face_value) = (complex.dimension(face), complex.value(face));
            if face_dimension + 1 != dimension {
                return Err(ComplexError::FaceDimension { cell, dimension, face, face_dimension });
            } else if sign * face_value > sign * value {
                return Err(ComplexError::LateFace { cell, value, face, face_value });
            }
        }
        cancel_pairs(&mut list);
        facets.push(&list)?;
        list.clear();
    }
    Ok(facets)
}

/// Checks that the boundary of each boundary is empty.
fn check_closed(facets: &Lists<u32>, cells: usize) -> Result<(), ComplexError> {
    let mut is_odd = memory::filled(cells, false)?;
    for cell in 0..cells {
        let mut odd = 0isize;
        for &facet in facets.get(cell) {
            for &ridge in facets.get(facet as usize) {
                is_odd[ridge as usize] ^= true;
                odd += if is_odd[ridge as usize] { 1 } else { -1 };
            }
        }
        if odd != 0 {
            return Err(ComplexError::OpenBoundary { cell });
        }
    }
    Ok(())
}

impl ImplicitComplex for Listed {
    type Cell = u32;

    fn max_dimension(&self) -> usize {
        self.max_dimension
    }

    fn cells(&self, dimension: usize) -> impl IntoIterator<Item = u32> {
        self.firsts.get(dimension..dimension + 2).map_or(0..0, |firsts| firsts[0]..firsts[1])
    }

    #[inline]
    fn value(&self, _: usize, cell: u32) -> f64 {
        self.direction.sign() * self.cells[cell as usize].value()
    }

    #[inline]
    fn cofacets(&self, _: usize, cell: u32) -> impl IntoIterator<Item = u32> {
        self.cofacets.get(cell as usize).iter().copied()
    }

    fn facets(&self, _: usize, cell: u32) -> Option<impl IntoIterator<Item = u32>> {
        Some(self.facets.get(self.cells[cell as usize].name as usize).iter().copied())
    }

    fn direction(&self) -> Direction {
        self.direction
    }

    fn max_scale(&self) -> Option<f64> {
        self.max_scale
    }

    #[inline]
    fn last_facet(&self, _: usize, cell: u32) -> Option<u32> {
        Some(self.last_facets[cell as usize]).filter(|&facet| facet != cell)
    }

    #[inline]
    fn index(cell: u32) -> Option<usize> {
        Some(cell as usize)
    }
}
