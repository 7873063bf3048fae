//! Makes a diagram of the reducer's pairs.

use crate::{BarCells, CellPair, ComplexError, Diagram, ImplicitComplex, Interval};
use crate::{OutOfMemory, memory};

/// Each dimension costs a list of bars, so an absurd one must be refused.
const MAX_DIMENSION: usize = 1 << 16;

pub(crate) fn check_dimension(dimension: usize) -> Result<usize, ComplexError> {
    if dimension > MAX_DIMENSION {
        return Err(ComplexError::TooManyDimensions { dimension, limit: MAX_DIMENSION });
    }
    Ok(dimension)
}

/// The bars of an implicit complex, as its pairs come in.
pub(crate) struct Found<Cell>(Vec<Vec<([Cell; 2], Interval)>>);

impl<Cell: Copy + Ord> Found<Cell> {
    pub(crate) fn new(max_dimension: usize) -> Result<Self, ComplexError> {
        Ok(Self(vec![Vec::new(); check_dimension(max_dimension)? + 1]))
    }

    #[inline]
    pub(crate) fn add<C: ImplicitComplex<Cell = Cell> + ?Sized>(
        &mut self,
        complex: &C,
        dimension: usize,
        CellPair { birth, death }: CellPair<Cell>,
    ) -> Result<(), OutOfMemory> {
        let (start, never) = (complex.value(dimension, birth), complex.direction().never());
        let end = death.map_or(never, |cell| complex.value(dimension + 1, cell));
        if start == end {
            return Ok(());
        }
        let bar = ([birth, death.unwrap_or(birth)], Interval::new(start + 0.0, end + 0.0));
        memory::push(&mut self.0[dimension], bar)
    }

    /// The diagram and the cells of its bars, in order of birth.
    pub(crate) fn finish<C: ImplicitComplex + ?Sized>(
        self,
        complex: &C,
    ) -> Result<(Diagram, BarCells<Cell>), ComplexError> {
        let (mut bars, mut cells) = (Vec::new(), Vec::new());
        for mut found in self.0 {
            found.sort_unstable_by_key(|&([birth, _], _)| birth);
            cells.push(memory::collect(found.iter().map(|bar| bar.0))?);
            bars.push(memory::collect(found.iter().map(|bar| bar.1))?);
        }
        let max_scale = complex.max_scale().unwrap_or(f64::INFINITY);
        Ok((Diagram::new(complex.direction(), bars)?.with_max_scale(max_scale)?, cells))
    }
}
