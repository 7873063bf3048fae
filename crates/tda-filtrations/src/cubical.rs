//! Cubical persistence of lines and images.
//!
//! [`Cubical`] holds the options and picks the engine.
//!
//! | Input | Engine | Memory |
//! |---|---|---|
//! | A line, or an image of one row or column | turning points | the bars |
//! | An image | saddles and extrema | from 2 bytes a pixel if smooth to 16 for noise |
//! | Either, with a periodic axis | contraction of the whole complex | about 120 bytes a pixel |

mod bars;
mod buffers;
mod complex;
mod cycles;
mod engine;
mod events;
mod field;
mod image;
mod line;
mod lists;
mod located;

use ndarray::{ArrayBase, ArrayRef, Data, Dimension};
use tda_core::{ComplexError, Diagram, DiagramError, Direction, Filtration, Scalar};

pub use buffers::CubicalBuffers;
pub use complex::CubicalComplex;
pub use cycles::Cycles;
use field::Field;
pub use located::{LocatedBar, LocatedDiagram};

/// The most pixels that a line or an image may have: 2³⁰, or 32,768 × 32,768.
pub const MAX_PIXELS: usize = 1 << 30;

/// The most pixels of an array with a periodic axis: 2²⁷, which need about 16 GB.
pub const MAX_PERIODIC_PIXELS: usize = 1 << 27;

/// Why an array has no cubical diagram.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum CubicalError {
    /// A pixel that is not masked is NaN. In a line, `row` is 0.
    #[error("the pixel at row {row}, column {col} is NaN; mask it or give it a value")]
    NanPixel { row: usize, col: usize },
    /// An axis has length zero.
    #[error("the array of shape {shape:?} has no pixels")]
    Empty { shape: Vec<usize> },
    /// The array is neither a line nor an image.
    #[error("the array has shape {shape:?}, but a line has 1 axis and an image has 2")]
    Axes { shape: Vec<usize> },
    /// The array has more than [`MAX_PIXELS`] pixels, or [`MAX_PERIODIC_PIXELS`].
    #[error("the array of shape {shape:?} has more than the limit of {limit} pixels")]
    TooLarge { shape: Vec<usize>, limit: usize },
    /// The mask's shape is not the array's.
    #[error("the mask has shape {mask:?}, but the array has shape {shape:?}")]
    MaskShape { mask: Vec<usize>, shape: Vec<usize> },
    /// There is not one periodic flag for each axis.
    #[error(
        "{flags} periodic flag(s) were given for an array of shape {shape:?}; give one an axis"
    )]
    PeriodicAxes { flags: usize, shape: Vec<usize> },
    /// The explicit complex could not be reduced.
    #[error(transparent)]
    Complex(#[from] ComplexError),
    /// The diagram lacks the dimension that was asked for.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
}

/// What a pixel is in the complex, which decides whether diagonal neighbours touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Construction {
    /// Closed squares, so the growing set is 8-connected: GUDHI's `top_dimensional_cells`.
    #[default]
    Squares,
    /// Vertices, so the growing set is 4-connected: GUDHI's `vertices`.
    Vertices,
}

/// The sublevel or superlevel filtration of a line or an image.
///
/// The ends of every bar are pixel values, exactly. An array may have any memory order and any
/// [`Scalar`] type, and the bars and their order depend on its values alone. Time and memory are
/// close to linear in the number of pixels.
///
/// ```
/// use ndarray::array;
/// use tda_filtrations::{Cubical, Interval};
///
/// let image = array![[5, 2, 5], [2, 5, 2], [5, 2, 5]];
/// let diagram = Cubical::sublevel().persistence(&image)?;
/// assert_eq!(diagram.bars(0)?, [Interval::new(2.0, f64::INFINITY)]);
/// assert_eq!(diagram.bars(1)?, [Interval::new(2.0, 5.0)]);
/// # Ok::<(), tda_filtrations::CubicalError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Cubical {
    direction: Direction,
    construction: Construction,
    max_dimension: usize,
    periodic: Vec<bool>,
    mask: Option<ndarray::ArrayD<bool>>,
}

impl Cubical {
    /// Sweeps upwards: H0 bars are dips and H1 bars are peaks.
    #[inline]
    pub fn sublevel() -> Self {
        Self::new(Direction::Rising)
    }

    /// Sweeps downwards: H0 bars are peaks and H1 bars are dips. The diagram shows the image's
    /// own values, so birth > death, and a bar that never dies ends at −∞.
    #[inline]
    pub fn superlevel() -> Self {
        Self::new(Direction::Falling)
    }

    #[inline]
    fn new(direction: Direction) -> Self {
        let construction = Construction::Squares;
        Self { direction, construction, max_dimension: 1, periodic: Vec::new(), mask: None }
    }

    /// Takes pixels as squares, the default, or as vertices.
    pub fn construction(self, construction: Construction) -> Self {
        Self { construction, ..self }
    }

    /// The highest homology dimension to compute: 1 by default, and 0 for H0 alone.
    ///
    /// H2 is empty unless both axes are periodic, and nothing above it is computed.
    pub fn max_dimension(self, dimension: usize) -> Self {
        Self { max_dimension: dimension.min(2), ..self }
    }

    /// Says, for each axis of the array, whether its ends are joined.
    ///
    /// A periodic array takes about ten times as long as noise of its size without that.
    pub fn periodic(self, axes: impl AsRef<[bool]>) -> Self {
        Self { periodic: axes.as_ref().to_vec(), ..self }
    }

    /// Leaves out the pixels where `mask` is true, as NumPy's masked arrays do.
    ///
    /// They never enter the filtration, and may hold NaN. Nor does a pixel of ∞ in a sublevel
    /// sweep, or of −∞ in a superlevel one.
    pub fn mask<D: Dimension>(self, mask: &ArrayRef<bool, D>) -> Self {
        Self { mask: Some(mask.to_owned().into_dyn()), ..self }
    }

    /// The persistence diagram of a line or an image.
    ///
    /// # Errors
    /// A [`CubicalError`] that names a NaN pixel, or a shape that cannot be taken.
    pub fn persistence<A: Scalar, D: Dimension>(
        &self,
        image: &ArrayRef<A, D>,
    ) -> Result<Diagram, CubicalError> {
        Filtration::persistence(self, image)
    }

    /// As [`persistence`](Self::persistence), in memory that the caller keeps between calls.
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence).
    pub fn persistence_with<A: Scalar, D: Dimension>(
        &self,
        image: &ArrayRef<A, D>,
        buffers: &mut CubicalBuffers,
    ) -> Result<Diagram, CubicalError> {
        engine::diagram(self, &Field::new(self, image)?, buffers)
    }

    /// The diagram of each image, in order. With the `rayon` feature they run in parallel.
    pub fn persistence_of_each<A: Scalar, S: Data<Elem = A> + Sync, D: Dimension>(
        &self,
        images: &[ArrayBase<S, D>],
    ) -> Vec<Result<Diagram, CubicalError>> {
        Filtration::persistence_of_each(self, images)
    }

    /// The diagram, with the pixels at which each bar is born and dies.
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::Cubical;
    ///
    /// let crater = array![[7, 8, 9], [6, 1, 8], [7, 8, 9]];
    /// let located = Cubical::superlevel().locate(&crater)?;
    /// let hole = located.bars(1)?.next().unwrap();
    /// assert_eq!((hole.birth_pixel, hole.death_pixel), ((1, 0), Some((1, 1))));
    /// # Ok::<(), tda_filtrations::CubicalError>(())
    /// ```
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence).
    pub fn locate<A: Scalar, D: Dimension>(
        &self,
        image: &ArrayRef<A, D>,
    ) -> Result<LocatedDiagram, CubicalError> {
        let field = Field::new(self, image)?;
        CubicalBuffers::lend(&field, |buffers| engine::locate(self, &field, buffers))
    }

    /// As [`locate`](Self::locate), and able to trace a loop of pixels for each H1 bar.
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::Cubical;
    ///
    /// let crater = array![[7, 8, 9], [6, 1, 8], [7, 8, 9]];
    /// let walks = Cubical::superlevel().cycles(&crater)?.cycle(0).unwrap();
    /// assert_eq!(walks, [[(0, 1), (1, 2), (2, 1), (1, 0), (0, 1)]]);
    /// # Ok::<(), tda_filtrations::CubicalError>(())
    /// ```
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence), and if H1 is not asked for.
    pub fn cycles<A: Scalar, D: Dimension>(
        &self,
        image: &ArrayRef<A, D>,
    ) -> Result<Cycles, CubicalError> {
        let field = Field::new(self, image)?;
        let cycles = CubicalBuffers::lend(&field, |buffers| engine::cycles(self, &field, buffers))?;
        cycles.located.diagram.bars(1)?;
        Ok(cycles)
    }

    /// The explicit complex, which [`tda_core::Reduction`] solves to the same diagram.
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence).
    pub fn complex<A: Scalar, D: Dimension>(
        &self,
        image: &ArrayRef<A, D>,
    ) -> Result<CubicalComplex, CubicalError> {
        CubicalComplex::new(self, &Field::new(self, image)?)
    }
}

impl<A: Scalar, D: Dimension> Filtration<ArrayRef<A, D>> for Cubical {
    type Error = CubicalError;

    fn persistence(&self, image: &ArrayRef<A, D>) -> Result<Diagram, CubicalError> {
        let field = Field::new(self, image)?;
        CubicalBuffers::lend(&field, |buffers| engine::diagram(self, &field, buffers))
    }
}

impl<A: Scalar, S: Data<Elem = A>, D: Dimension> Filtration<ArrayBase<S, D>> for Cubical {
    type Error = CubicalError;

    fn persistence(&self, image: &ArrayBase<S, D>) -> Result<Diagram, CubicalError> {
        Cubical::persistence(self, image)
    }
}
