//! The explicit cubical complex of an array.
//!
//! Cells lie on a grid of twice the array's resolution. A cell extends along each axis on which
//! its coordinate is odd, so its faces are its two neighbours along each such axis.

use tda_core::{Direction, FilteredComplex};

use super::field::{Block, Levels};
use super::{Construction, Cubical, CubicalError};
use crate::VectorLevel;

/// Every vertex, edge, square and cube of an array, from [`Cubical::complex`].
///
/// ```
/// use ndarray::array;
/// use tda_core::FilteredComplex;
/// use tda_filtrations::Cubical;
///
/// let image = array![[3.0, 9.0], [8.0, 4.0]];
/// let complex = Cubical::sublevel().complex(&image)?;
/// assert_eq!(complex.cell_count(), 9 + 12 + 4);
/// assert_eq!((complex.pixel(24), complex.pixel(25)), (Some((1, 1)), None));
/// assert_eq!(complex.diagram()?, Cubical::sublevel().persistence(&image)?);
/// # Ok::<(), tda_filtrations::CubicalError>(())
/// ```
#[derive(Clone, Debug)]
pub struct CubicalComplex {
    /// Pixel values, negated in a falling sweep.
    levels: Vec<f64>,
    shape: [usize; 3],
    direction: Direction,
    construction: Construction,
    max_dimension: usize,
    /// An image has one cell along the first.
    pub(super) axes: [GridAxis; 3],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct GridAxis {
    pub(super) cells: usize,
    pub(super) periodic: bool,
    /// The coordinate of pixel 0: 1 for squares, 0 for vertices.
    first_pixel: usize,
}

impl GridAxis {
    fn new(pixels: usize, periodic: bool, construction: Construction) -> Self {
        let first_pixel = usize::from(construction == Construction::Squares);
        let cells = if periodic { 2 * pixels } else { 2 * (pixels + first_pixel) - 1 };
        Self { cells, periodic, first_pixel }
    }

    /// The pixels on either side of a coordinate, which are the same one on a pixel or a border.
    #[inline]
    fn pixels_at(self, coordinate: usize) -> [usize; 2] {
        if coordinate % 2 == self.first_pixel {
            return [coordinate / 2; 2];
        }
        let [before, after] = self.beside(coordinate);
        [before.or(after), after.or(before)].map(|side| side.unwrap_or(coordinate) / 2)
    }

    /// The coordinates before and after this one, unless the border is in the way.
    #[inline]
    pub(super) fn beside(self, coordinate: usize) -> [Option<usize>; 2] {
        let (first, last) = (self.periodic.then_some(0), self.periodic.then_some(self.cells - 1));
        let after = Some(coordinate + 1).filter(|&after| after < self.cells);
        [coordinate.checked_sub(1).or(last), after.or(first)]
    }

    #[inline]
    pub(super) fn faces_at(self, coordinate: usize) -> Option<[usize; 2]> {
        (coordinate % 2 == 1).then(|| self.beside(coordinate).map(Option::unwrap_or_default))
    }
}

impl CubicalComplex {
    pub(super) fn new(options: &Cubical, array: &dyn Levels) -> Result<Self, CubicalError> {
        let Cubical { direction, construction, .. } = *options;
        let shape @ [_, rows, cols] = array.shape();
        let mut levels = crate::memory::zeros(array.len())?;
        for (plane, levels) in levels.chunks_exact_mut(rows * cols).enumerate() {
            let whole = Block { plane, rows: 0..rows, cols: 0..cols };
            array.read(VectorLevel::default(), whole, levels, cols)?;
        }
        let mut axes =
            [0, 1, 2].map(|i| GridAxis::new(shape[i], array.periodic()[i], construction));
        if !array.is_volume() {
            axes[0] = GridAxis::new(1, false, Construction::Vertices);
        }
        let max_dimension = options.top_dimension(array.is_volume());
        Ok(Self { levels, shape, direction, construction, max_dimension, axes })
    }

    #[inline]
    pub(super) fn coordinates(&self, cell: usize) -> [usize; 3] {
        let [_, rows, cols] = self.axes.map(|axis| axis.cells);
        let (row, col) = (cell / cols, cell % cols);
        if row < rows { [0, row, col] } else { [row / rows, row % rows, col] }
    }

    /// The pixel, as `(row, col)`, that gives `cell` its value, or `None` if there is no such cell.
    pub fn pixel(&self, cell: usize) -> Option<(usize, usize)> {
        self.voxel(cell).map(|(_, row, col)| (row, col))
    }

    /// As [`pixel`](Self::pixel), as `(plane, row, col)`. In an image, `plane` is 0.
    pub fn voxel(&self, cell: usize) -> Option<(usize, usize, usize)> {
        (cell < self.cell_count()).then(|| self.voxel_of(cell).into())
    }

    pub(super) fn voxel_of(&self, cell: usize) -> [usize; 3] {
        self.owner(self.coordinates(cell)).1
    }

    pub(super) fn level(&self, cell: usize) -> f64 {
        self.owner(self.coordinates(cell)).0
    }

    /// The level of the cell at these coordinates, and the voxel that gives it.
    #[inline]
    pub(super) fn owner(&self, [plane, row, col]: [usize; 3]) -> (f64, [usize; 3]) {
        let [front, back] = self.axes[0].pixels_at(plane);
        let ([top, bottom], [left, right]) =
            (self.axes[1].pixels_at(row), self.axes[2].pixels_at(col));
        let at = |voxel @ [plane, row, col]: [usize; 3]| {
            (self.levels[(plane * self.shape[1] + row) * self.shape[2] + col], voxel)
        };
        let pick = |best: (f64, [usize; 3]), other: (f64, [usize; 3])| {
            let wins = match self.construction {
                Construction::Squares => other.0 < best.0,
                Construction::Vertices => other.0 > best.0,
            };
            if wins { other } else { best }
        };
        let in_plane = |plane| {
            let others = [[plane, top, right], [plane, bottom, left], [plane, bottom, right]];
            others.map(at).into_iter().fold(at([plane, top, left]), pick)
        };
        if front == back { in_plane(front) } else { pick(in_plane(front), in_plane(back)) }
    }

    /// The cell that is the pixel at `(row, col)` of an image.
    pub(super) fn cell(&self, (row, col): (usize, usize)) -> usize {
        let [_, rows, cols] = self.axes;
        (2 * row + rows.first_pixel) * cols.cells + 2 * col + cols.first_pixel
    }

    /// The cells that differ from `cell` along one axis, where `sides` gives their coordinates.
    #[inline]
    fn along_axes(
        &self,
        cell: usize,
        sides: impl Fn(GridAxis, usize) -> [Option<usize>; 2],
    ) -> impl Iterator<Item = usize> {
        let coordinates = self.coordinates(cell);
        let strides = [self.axes[1].cells * self.axes[2].cells, self.axes[2].cells, 1];
        let along = |i: usize| {
            let moved = |side: usize| cell - coordinates[i] * strides[i] + side * strides[i];
            sides(self.axes[i], coordinates[i]).map(|side| side.map(moved))
        };
        let ([a, b], [c, d], [e, f]) = (along(0), along(1), along(2));
        [a, b, c, d, e, f].into_iter().flatten()
    }

    /// The facets and the cofacets of `cell`.
    pub(super) fn beside(&self, cell: usize) -> impl Iterator<Item = usize> {
        self.along_axes(cell, GridAxis::beside)
    }

    /// The cell at these coordinates.
    #[inline(always)]
    pub(super) fn cell_at(&self, [plane, row, col]: [usize; 3]) -> usize {
        (plane * self.axes[1].cells + row) * self.axes[2].cells + col
    }

    /// The coordinates one step back along `axis`, for a `side` of 0, or forward, for 1.
    #[inline(always)]
    pub(super) fn step(&self, mut at: [usize; 3], axis: usize, side: usize) -> Option<[usize; 3]> {
        at[axis] = self.axes[axis].beside(at[axis])[side]?;
        Some(at)
    }

    /// The voxel that carries a walk from `vertex` along `edge`.
    #[inline(always)]
    pub(super) fn carrier(&self, vertex: [usize; 3], edge: [usize; 3]) -> [usize; 3] {
        self.owner(if self.construction == Construction::Squares { edge } else { vertex }).1
    }
}

impl FilteredComplex for CubicalComplex {
    fn cell_count(&self) -> usize {
        self.axes.iter().map(|axis| axis.cells).product()
    }

    fn dimension(&self, cell: usize) -> usize {
        self.coordinates(cell).iter().map(|coordinate| coordinate % 2).sum()
    }

    fn value(&self, cell: usize) -> f64 {
        self.direction.sign() * self.level(cell)
    }

    fn boundary(&self, cell: usize) -> impl IntoIterator<Item = usize> {
        self.along_axes(cell, |axis, at| axis.faces_at(at).map_or([None; 2], |ends| ends.map(Some)))
    }

    fn direction(&self) -> Direction {
        self.direction
    }

    fn max_dimension(&self) -> usize {
        self.max_dimension
    }
}
