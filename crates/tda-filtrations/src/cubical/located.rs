//! Where the bars of a line, an image or a volume are.

use std::fmt::Debug;
use std::marker::PhantomData;

use ndarray::{Dimension, Ix1, Ix2, Ix3, IxDyn};
use tda_core::{BarCells, CellPair, Interval, Locator, SavedLocator};

/// A diagram with the pixels of each bar, from [`Cubical::locate`](super::Cubical::locate).
pub type LocatedDiagram<P = (usize, usize)> = tda_core::LocatedDiagram<Pixels<P>>;

/// A bar with the pixels whose values are its ends: `(row, col)`, or `(plane, row, col)` in a
/// volume. In a line, `row` is 0.
///
/// Where pixels tie, one of them is chosen, and always the same one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocatedBar<P = (usize, usize)> {
    /// The bar.
    pub interval: Interval,
    /// For H0 the extremum at which the component starts; above that, the pixel that closes the
    /// loop or the void.
    pub birth_pixel: P,
    /// For H0 the pixel that joins the component to an older one; above that, the last pixel that
    /// fills the loop or the void. `None` for an essential bar.
    pub death_pixel: Option<P>,
}

/// The index of a pixel: `(row, col)` or `(plane, row, col)`.
pub trait Pixel: Copy + Debug + PartialEq {
    /// How many axes it can tell.
    const AXES: usize;

    /// The pixel at `[plane, row, col]`.
    fn at(index: [usize; 3]) -> Self;

    /// Its `[plane, row, col]`.
    fn index(self) -> [usize; 3];
}

impl Pixel for (usize, usize) {
    const AXES: usize = 2;

    #[inline]
    fn at([_, row, col]: [usize; 3]) -> Self {
        (row, col)
    }

    fn index(self) -> [usize; 3] {
        [0, self.0, self.1]
    }
}

impl Pixel for (usize, usize, usize) {
    const AXES: usize = 3;

    #[inline]
    fn at(index: [usize; 3]) -> Self {
        index.into()
    }

    fn index(self) -> [usize; 3] {
        self.into()
    }
}

/// The type of an array's axes, which decides the type of its locations.
///
/// An array of dynamic dimension is located as a line or an image. Make a volume an `Ix3` first.
pub trait Axes: Dimension {
    /// The index of one of its pixels.
    type Pixel: Pixel;
}

impl Axes for Ix1 {
    type Pixel = (usize, usize);
}

impl Axes for Ix2 {
    type Pixel = (usize, usize);
}

impl Axes for IxDyn {
    type Pixel = (usize, usize);
}

impl Axes for Ix3 {
    type Pixel = (usize, usize, usize);
}

/// How an engine counts its locations: `(plane * rows + row) * stride + col`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub(super) rows: usize,
    pub(super) stride: usize,
}

impl Layout {
    #[inline]
    pub(super) fn pixel<P: Pixel>(self, location: u32) -> P {
        let (row, col) = (location as usize / self.stride, location as usize % self.stride);
        P::at(if P::AXES == 3 { [row / self.rows, row % self.rows, col] } else { [0, row, col] })
    }
}

/// The [`Locator`] of a cubical [`LocatedDiagram`].
#[derive(Clone, Copy, Debug)]
pub struct Pixels<P>(pub(super) Layout, pub(super) PhantomData<P>);

impl<P: Pixel> Locator for Pixels<P> {
    type Cell = u32;
    type Bar = LocatedBar<P>;

    #[inline]
    fn bar(&self, interval: Interval, CellPair { birth, death }: CellPair<u32>) -> LocatedBar<P> {
        let death_pixel = death.map(|location| self.0.pixel(location));
        LocatedBar { interval, birth_pixel: self.0.pixel(birth), death_pixel }
    }
}

impl<P: Pixel> SavedLocator for Pixels<P> {
    type Location = P;

    fn location(&self, cell: u32) -> P {
        self.0.pixel(cell)
    }

    fn restore(pixels: BarCells<P>) -> Option<(BarCells<u32>, Self)> {
        let extent = |axis: usize| {
            let all = pixels.iter().flatten().flatten();
            all.map(|pixel| pixel.index()[axis]).max().unwrap_or(0).checked_add(1)
        };
        let (rows, stride) = (extent(1)?, extent(2)?);
        u32::try_from(extent(0)?.checked_mul(rows)?.checked_mul(stride)?).ok()?;
        let cell = |pixel: P| {
            let [plane, row, col] = pixel.index();
            ((plane * rows + row) * stride + col) as u32
        };
        let cells = pixels.iter().map(|bars| bars.iter().map(|ends| ends.map(cell)).collect());
        Some((cells.collect(), Self(Layout { rows, stride }, PhantomData)))
    }
}
