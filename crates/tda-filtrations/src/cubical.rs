//! Cubical persistence of lines, images and volumes.
//!
//! [`Cubical`] holds the options and picks the engine.
//!
//! | Input | Engine | Memory |
//! |---|---|---|
//! | A line, or an image of one row or column | turning points | the bars |
//! | An image | saddles and extrema | from 2 bytes a pixel if smooth to 16 for noise |
//! | Either, with a periodic axis | the same, with a halo | 4 bytes a pixel more |
//! | A volume, periodic or not | a discrete gradient, and the reducer | from 5 bytes a voxel if smooth to 50 for noise |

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
mod volume;

use std::marker::PhantomData;

use ndarray::{ArrayBase, ArrayRef, AsArray, Data, Dimension};
use tda_core::{
    ComplexError, Diagram, DiagramError, Direction, Filtration, InvalidOption, OutOfMemory, Scalar,
    batch,
};

pub use buffers::CubicalBuffers;
pub use complex::CubicalComplex;
pub use cycles::{CubicalTracer, Cycles};
use field::Field;
pub use located::{Axes, LocatedBar, LocatedDiagram, Pixel, Pixels};

/// The highest homology dimension that can be asked for, as in a Rips filtration.
pub const MAX_DIMENSION: usize = crate::rips::MAX_DIMENSION;

/// The most pixels that an array may have: 2³⁰, as in 32,768² or 1,024³.
pub const MAX_PIXELS: usize = 1 << 30;

/// The most pixels of a line or an image with a periodic axis: 2²⁷, as in 11,585².
pub const MAX_PERIODIC_PIXELS: usize = 1 << 27;

/// Why an array has no cubical diagram.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum CubicalError {
    /// A pixel that is not masked is NaN. In a line, `row` is 0.
    #[error("the pixel at row {row}, column {col} is NaN; mask it or give it a value")]
    NanPixel { row: usize, col: usize },
    /// A voxel that is not masked is NaN.
    #[error(
        "the voxel at plane {plane}, row {row}, column {col} is NaN; mask it or give it a value"
    )]
    NanVoxel { plane: usize, row: usize, col: usize },
    /// An axis has length zero.
    #[error("the array of shape {shape:?} has no pixels")]
    Empty { shape: Vec<usize> },
    /// The array is not a line, an image or a volume.
    #[error("the array has shape {shape:?}, but a line has 1 axis, an image 2 and a volume 3")]
    Axes { shape: Vec<usize> },
    /// Locations were asked of a volume whose type does not show its three axes.
    #[error(
        "to locate bars in the volume of shape {shape:?}, pass it `into_dimensionality::<Ix3>()`"
    )]
    DynamicVolume { shape: Vec<usize> },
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
    /// An option is out of its range.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// The explicit complex could not be reduced.
    #[error(transparent)]
    Complex(#[from] ComplexError),
    /// The diagram lacks the dimension that was asked for.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
    /// The work does not fit in memory.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

/// What a pixel is in the complex, which decides whether diagonal neighbours touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Construction {
    /// Closed squares or cubes, so the growing set is 8- or 26-connected: GUDHI's
    /// `top_dimensional_cells`, or the T-construction.
    #[default]
    Squares,
    /// Vertices, so the growing set is 4- or 6-connected: GUDHI's `vertices`, or the
    /// V-construction.
    Vertices,
}

/// The sublevel or superlevel filtration of a line, an image or a volume.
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
    max_dimension: Option<usize>,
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
        Self { direction, construction, max_dimension: None, periodic: Vec::new(), mask: None }
    }

    /// Takes pixels as squares, the default, or as vertices.
    pub fn construction(self, construction: Construction) -> Self {
        Self { construction, ..self }
    }

    /// The highest homology dimension to compute. By default it is 1, and 2 for a volume.
    ///
    /// An image has H2, and a volume H3, only if every axis is periodic. All above that are empty.
    pub fn max_dimension(self, dimension: usize) -> Self {
        Self { max_dimension: Some(dimension), ..self }
    }

    #[inline]
    fn top_dimension(&self, is_volume: bool) -> usize {
        self.max_dimension.unwrap_or(1 + usize::from(is_volume))
    }

    /// Says, for each axis of the array, whether its ends are joined.
    ///
    /// A periodic smooth image takes about three times as long as any other, and a periodic line ten
    /// times. A periodic volume takes about as long as any other.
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

    /// The persistence diagram of a line, an image or a volume.
    ///
    /// With the `rayon` feature a large volume uses all threads, with the same result.
    ///
    /// ```
    /// use ndarray::{Array3, array};
    /// use tda_filtrations::Cubical;
    ///
    /// let mut bubble = Array3::from_elem((3, 3, 3), 8);
    /// bubble[(1, 1, 1)] = 2;
    /// assert_eq!(Cubical::superlevel().persistence(&bubble)?.bars(2)?.to_array(), array![[8.0, 2.0]]);
    /// # Ok::<(), tda_filtrations::CubicalError>(())
    /// ```
    ///
    /// # Errors
    /// A [`CubicalError`] that names a NaN pixel or a shape that cannot be taken, or says that
    /// memory ran out.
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
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::Cubical;
    ///
    /// let stack = array![[[false, true, false]], [[false, false, true]]];
    /// let diagrams = Cubical::sublevel().persistence_of_each(stack.outer_iter());
    /// assert_eq!(diagrams[0].clone()?.betti_numbers(0.0), [2, 0]);
    /// assert_eq!(diagrams[1].clone()?.betti_numbers(0.0), [1, 0]);
    /// # Ok::<(), tda_filtrations::CubicalError>(())
    /// ```
    pub fn persistence_of_each<'a, A: Scalar, D: Dimension>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, D>>,
    ) -> Vec<Result<Diagram, CubicalError>> {
        Filtration::persistence_of_each(self, &batch::views(images))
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
    pub fn locate<A: Scalar, D: Axes>(
        &self,
        image: &ArrayRef<A, D>,
    ) -> Result<LocatedDiagram<D::Pixel>, CubicalError> {
        let field = self.located_field(image)?;
        let ((diagram, locations), layout) =
            CubicalBuffers::lend(&field, |buffers| engine::locate(self, &field, buffers))?;
        Ok(LocatedDiagram::from_parts(diagram, locations, Pixels(layout, PhantomData))?)
    }

    /// As [`locate`](Self::locate), and able to trace a cycle for each bar above H0.
    ///
    /// For a volume this reduces every cell, at up to 700 bytes and a few microseconds a voxel.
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
    pub fn cycles<A: Scalar, D: Axes>(
        &self,
        image: &ArrayRef<A, D>,
    ) -> Result<Cycles<D::Pixel>, CubicalError> {
        let field = self.located_field(image)?;
        let ((diagram, cells), complex, source) =
            CubicalBuffers::lend(&field, |buffers| engine::cycles(self, &field, buffers))?;
        Ok(Cycles::from_parts(
            diagram,
            cells,
            CubicalTracer { complex, source, spare: Default::default(), pixel: PhantomData },
        )?)
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`CubicalError::InvalidOption`].
    #[inline]
    pub fn check(&self) -> Result<(), CubicalError> {
        Ok(crate::rips::check_dimension(self.max_dimension.unwrap_or(0))?)
    }

    fn located_field<'a, A: Scalar, D: Axes>(
        &'a self,
        array: &'a ArrayRef<A, D>,
    ) -> Result<Field<'a, A>, CubicalError> {
        let field = Field::new(self, array)?;
        if array.ndim() > D::Pixel::AXES {
            return Err(CubicalError::DynamicVolume { shape: array.shape().to_vec() });
        }
        Ok(field)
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
