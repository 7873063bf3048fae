//! The explicit cubical complex of an image.
//!
//! Cells lie on a grid of twice the image's resolution. A cell extends along each axis on which
//! its coordinate is odd, so its faces are its two neighbours along each such axis.

use ndarray::Array2;
use tda_core::{Direction, FilteredComplex};

use super::field::{Block, Levels};
use super::{Construction, Cubical, CubicalError};
use crate::VectorLevel;

/// Every vertex, edge and square of an image, from [`Cubical::complex`].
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
    pub(super) levels: Array2<f64>,
    direction: Direction,
    construction: Construction,
    max_dimension: usize,
    pub(super) axes: [GridAxis; 2],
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
    pub(super) fn new(options: &Cubical, image: &dyn Levels) -> Result<Self, CubicalError> {
        let Cubical { direction, construction, max_dimension, .. } = *options;
        let (rows, cols) = image.dim();
        let mut levels = vec![0.0; rows * cols];
        let whole = Block { rows: 0..rows, cols: 0..cols };
        image.read(VectorLevel::default(), whole, &mut levels, cols)?;
        let levels = Array2::from_shape_vec((rows, cols), levels).expect("a level for each pixel");
        let axes =
            [0, 1].map(|i| GridAxis::new(levels.shape()[i], image.periodic()[i], construction));
        Ok(Self { levels, direction, construction, max_dimension, axes })
    }

    fn coordinates(&self, cell: usize) -> (usize, usize) {
        (cell / self.axes[1].cells, cell % self.axes[1].cells)
    }

    /// The pixel, as `(row, col)`, that gives `cell` its value, or `None` if there is no such cell.
    pub fn pixel(&self, cell: usize) -> Option<(usize, usize)> {
        (cell < self.cell_count()).then(|| self.pixel_of(cell))
    }

    pub(super) fn pixel_of(&self, cell: usize) -> (usize, usize) {
        let (row, col) = self.coordinates(cell);
        self.pixel_at(row, col)
    }

    #[inline]
    pub(super) fn pixel_at(&self, row: usize, col: usize) -> (usize, usize) {
        let ([top, bottom], [left, right]) =
            (self.axes[0].pixels_at(row), self.axes[1].pixels_at(col));
        let pick = |best: (usize, usize), other: (usize, usize)| {
            let wins = match self.construction {
                Construction::Squares => self.levels[other] < self.levels[best],
                Construction::Vertices => self.levels[other] > self.levels[best],
            };
            if wins { other } else { best }
        };
        [(top, right), (bottom, left), (bottom, right)].into_iter().fold((top, left), pick)
    }

    /// The cell that is the pixel at `(row, col)`.
    pub(super) fn cell(&self, (row, col): (usize, usize)) -> usize {
        let [rows, cols] = self.axes;
        (2 * row + rows.first_pixel) * cols.cells + 2 * col + cols.first_pixel
    }

    pub(super) fn level(&self, cell: usize) -> f64 {
        self.levels[self.pixel_of(cell)]
    }

    /// The faces of `cell`, and the cells whose face it is.
    pub(super) fn beside(&self, cell: usize) -> impl Iterator<Item = usize> {
        let ((row, col), [rows, cols]) = (self.coordinates(cell), self.axes);
        let above_and_below = rows.beside(row).map(|side| Some(side? * cols.cells + col));
        let left_and_right = cols.beside(col).map(|side| Some(row * cols.cells + side?));
        above_and_below.into_iter().chain(left_and_right).flatten()
    }

    /// A closed walk of vertices and edges, as a closed walk of the pixels that carry it.
    pub(super) fn pixels_along(&self, cells: &[usize]) -> Vec<(usize, usize)> {
        let carriers = usize::from(self.construction == Construction::Squares);
        let carriers = cells.iter().filter(|&&cell| self.dimension(cell) == carriers);
        let mut pixels = Vec::from_iter(carriers.map(|&cell| self.pixel_of(cell)));
        pixels.push(pixels[0]);
        pixels.dedup();
        pixels
    }
}

impl FilteredComplex for CubicalComplex {
    fn cell_count(&self) -> usize {
        self.axes[0].cells * self.axes[1].cells
    }

    fn dimension(&self, cell: usize) -> usize {
        let (row, col) = self.coordinates(cell);
        row % 2 + col % 2
    }

    fn value(&self, cell: usize) -> f64 {
        self.direction.sign() * self.level(cell)
    }

    fn boundary(&self, cell: usize) -> impl IntoIterator<Item = usize> {
        let (row, col) = self.coordinates(cell);
        let width = self.axes[1].cells;
        let above_and_below = self.axes[0].faces_at(row).map(|rows| rows.map(|r| r * width + col));
        let left_and_right = self.axes[1].faces_at(col).map(|cols| cols.map(|c| row * width + c));
        above_and_below.into_iter().chain(left_and_right).flatten()
    }

    fn direction(&self) -> Direction {
        self.direction
    }

    fn max_dimension(&self) -> usize {
        self.max_dimension
    }
}
