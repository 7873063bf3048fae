//! Vietoris-Rips persistence of points, distance matrices, sparse matrices and weighted graphs.
//!
//! [`Rips`] holds the options and picks the engine.
//!
//! | Input | Engine | Memory |
//! |---|---|---|
//! | Up to 256 whole-numbered points in a square of 32 | lattice sweep | a few n² bytes |
//! | Points on a line | a sort | linear in the points |
//! | Points in the Euclidean plane | Delaunay triangulation | linear in the points |
//! | H0 alone of other points | minimum spanning tree | linear in the points |
//! | A graph, or a maximum scale that leaves few edges | sparse sweep | linear in the edges |
//! | Anything else, up to H1 | dense sweep | about 5 n² bytes |
//! | H2 and above | links of edges, and the reducer | about 40 bytes an edge, and the columns |

mod classes;
mod cloud;
mod complex;
mod dense;
mod distances;
mod engine;
mod error;
mod flag;
#[cfg(feature = "petgraph")]
mod graph;
mod lattice;
mod line;
mod located;
mod matrix;
mod measured;
mod metric;
mod pairing;
mod planar;
mod points;
mod spanning;
mod sparse;
mod subsample;
mod sweep;
mod tree;
mod triplets;
mod units;
mod weights;

use ndarray::{ArrayBase, ArrayRef, AsArray, Data, Dimension};
use tda_core::options::{check_not_negative, check_range, require};
use tda_core::{Diagram, Filtration, InvalidOption, Scalar, batch};

use crate::VectorLevel;
use cloud::Cloud;
pub use complex::RipsComplex;
use distances::Distances;
pub use error::RipsError;
pub use located::{LocatedBar, LocatedDiagram, RipsTracer};
use matrix::Matrix;
pub use metric::{CustomMetric, Metric};
use pairing::{EdgeList, Pairing, Scope};
pub use subsample::Subsample;
use weights::VertexValues;

/// The most rows of a distance matrix, and the most distinct points whose pairs are all kept, as
/// they are for H1 off the Euclidean plane with no maximum scale. That many need about 18 GB.
pub const MAX_DENSE_POINTS: usize = 60_000;

/// The most rows of a sparse matrix.
pub const MAX_SPARSE_POINTS: usize = 1 << 31;

/// The highest homology dimension that can be asked for. A large input has a lower limit, since a
/// simplex must fit in 128 bits: H10 for a thousand points, and H5 for a million.
pub const MAX_DIMENSION: usize = 64;

/// The most edges of a graph, within a maximum scale, or above H1. That many need about 19 GB.
pub const MAX_EDGES: usize = 400_000_000;

/// The most simplices of an explicit complex.
pub const MAX_SIMPLICES: usize = 10_000_000;

/// The Vietoris-Rips filtration: an edge enters at its length, and a simplex with its last edge.
///
/// The scale is the length of an edge, not half of it. The ends of every bar are distances,
/// computed in `f64`. An array may have any memory order and any [`Scalar`] type, and the bars and
/// their order do not depend on the processor.
///
/// ```
/// use ndarray::array;
/// use tda_filtrations::{Interval, Rips};
///
/// let square = array![[0, 0], [1, 0], [1, 1], [0, 1]];
/// let diagram = Rips::new().persistence(&square)?;
/// assert_eq!(diagram.bars(0)?.len(), 4);
/// assert_eq!(diagram.bars(1)?, [Interval::new(1.0, 2f64.sqrt())]);
/// # Ok::<(), tda_filtrations::RipsError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Rips {
    max_scale: f64,
    max_dimension: usize,
    metric: Metric,
    vertex_values: Option<VertexValues>,
}

/// Scratch memory that [`Rips::persistence_with`] reuses from one call to the next.
#[derive(Debug, Default)]
pub struct RipsBuffers {
    vectors: VectorLevel,
    dense: dense::Buffers,
    lattice: lattice::Buffers,
}

impl RipsBuffers {
    /// Empty buffers whose work runs on the given vector instructions.
    pub fn with_vector_level(level: VectorLevel) -> Self {
        Self { vectors: level, ..Self::default() }
    }
}

impl Default for Rips {
    fn default() -> Self {
        Self::new()
    }
}

impl Rips {
    /// H0 and H1 at every scale, with Euclidean distances.
    #[inline]
    pub fn new() -> Self {
        Self {
            max_scale: f64::INFINITY,
            max_dimension: 1,
            metric: Metric::Euclidean,
            vertex_values: None,
        }
    }

    /// Stops after the edges of length `scale`.
    ///
    /// The diagram records it, and a death of ∞ then means "still alive at this scale". Memory
    /// follows the number of edges, so this is the way to take large clouds in three or more
    /// dimensions.
    pub fn max_scale(self, scale: f64) -> Self {
        Self { max_scale: scale, ..self }
    }

    /// The highest homology dimension to compute: 1 by default, and 0 for H0 alone.
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::Rips;
    ///
    /// let octahedron = array![[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    /// let diagram = Rips::new().max_dimension(2).persistence(&octahedron)?;
    /// assert_eq!(diagram.bars(2)?.to_array(), array![[2f64.sqrt(), 2.0]]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    pub fn max_dimension(self, dimension: usize) -> Self {
        Self { max_dimension: dimension, ..self }
    }

    /// How points are measured: [`Metric::Euclidean`] by default. Matrices and graphs ignore it.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The value at which each point enters, in place of zero: ripser.py's diagonal.
    ///
    /// An edge then enters at its length or with the later of its ends, whichever is last. A value
    /// may be negative, and a point at ∞ never enters. A matrix's own diagonal is passed over, so
    /// it can be given here. This replaces any [`distance_to_measure`](Self::distance_to_measure).
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::Rips;
    ///
    /// let matrix = array![[1.0, 5.0], [5.0, 2.0]];
    /// let diagram = Rips::new().vertex_values(matrix.diag()).persistence_of_distances(&matrix)?;
    /// assert_eq!(diagram.bars(0)?.to_array(), array![[2.0, 5.0], [1.0, f64::INFINITY]]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    pub fn vertex_values<'a, A: Scalar>(self, values: impl IntoIterator<Item = &'a A>) -> Self {
        let values = values.into_iter().map(|value| value.as_()).collect();
        Self { vertex_values: Some(VertexValues::Given(values)), ..self }
    }

    /// Weights the points by their distance to measure (DTM), so that outliers enter late.
    ///
    /// A point's weight `w` is its root mean square distance to the `neighbours` nearest points,
    /// itself among them. It enters at `2w`, and an edge at its length plus the weights of its
    /// ends, but not before them. This is GUDHI's `DTMRipsComplex` with `k = neighbours`. It
    /// replaces any [`vertex_values`](Self::vertex_values).
    pub fn distance_to_measure(self, neighbours: usize) -> Self {
        Self { vertex_values: Some(VertexValues::DistanceToMeasure(neighbours)), ..self }
    }

    /// The persistence diagram of `points`, one point a row, in any number of dimensions.
    ///
    /// # Errors
    /// A [`RipsError`] that names a coordinate which is not finite, a shape or an option that
    /// cannot be taken, or the memory that too large a cloud would need.
    pub fn persistence<A: Scalar, D: Dimension>(
        &self,
        points: &ArrayRef<A, D>,
    ) -> Result<Diagram, RipsError> {
        Filtration::persistence(self, points)
    }

    /// As [`persistence`](Self::persistence), in memory that the caller keeps between calls.
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence).
    pub fn persistence_with<A: Scalar, D: Dimension>(
        &self,
        points: &ArrayRef<A, D>,
        buffers: &mut RipsBuffers,
    ) -> Result<Diagram, RipsError> {
        let scope = self.scope(false)?;
        Cloud::new(points)?.pair(self, scope, buffers)?.diagram(scope)
    }

    /// The diagram of each cloud, in order. With the `rayon` feature they run in parallel.
    pub fn persistence_of_each<'a, A: Scalar, D: Dimension>(
        &self,
        clouds: impl IntoIterator<Item = impl AsArray<'a, A, D>>,
    ) -> Vec<Result<Diagram, RipsError>> {
        Filtration::persistence_of_each(self, &batch::views(clouds))
    }

    /// The persistence diagram of a square matrix of distances.
    ///
    /// The lower triangle is used. An entry may differ from its mirror image by 1e-3 of the larger,
    /// and rounding may leave a zero slightly negative. An entry of ∞ is no edge, one of zero is an
    /// edge, and no triangle inequality is needed.
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::Rips;
    ///
    /// let hops = array![[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]];
    /// assert_eq!(Rips::new().persistence_of_distances(&hops)?.bars(1)?.to_array(), array![[1.0, 2.0]]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    ///
    /// # Errors
    /// A [`RipsError`] that names an entry which is negative, NaN or unlike its mirror image, or a
    /// shape or an option that cannot be taken.
    pub fn persistence_of_distances<A: Scalar, D: Dimension>(
        &self,
        matrix: &ArrayRef<A, D>,
    ) -> Result<Diagram, RipsError> {
        self.persistence_of_distances_with(matrix, &mut RipsBuffers::default())
    }

    /// As [`persistence_of_distances`](Self::persistence_of_distances), in memory that the caller
    /// keeps between calls.
    ///
    /// # Errors
    /// As [`persistence_of_distances`](Self::persistence_of_distances).
    pub fn persistence_of_distances_with<A: Scalar, D: Dimension>(
        &self,
        matrix: &ArrayRef<A, D>,
        buffers: &mut RipsBuffers,
    ) -> Result<Diagram, RipsError> {
        let scope = self.scope(false)?;
        self.pair_matrix(&self.matrix(matrix)?, scope, buffers)?.diagram(scope)
    }

    /// The diagram, with the points at which each bar is born and dies, and a cycle for each hole.
    ///
    /// The bars are those of [`persistence`](Self::persistence), but can come in another order.
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::Rips;
    ///
    /// let kite = array![[0, 0], [4, 0], [4, 3], [0, 4], [20, 20]];
    /// let located = Rips::new().locate(&kite)?;
    /// let hole = located.bars(1)?.next().unwrap();
    /// assert_eq!((hole.birth_points, hole.death_points), ((2, 3), Some((0, 2))));
    /// assert_eq!(located.cycle(0).unwrap(), [[2, 3, 0, 1, 2]]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence).
    pub fn locate<A: Scalar, D: Dimension>(
        &self,
        points: &ArrayRef<A, D>,
    ) -> Result<LocatedDiagram, RipsError> {
        let (scope, buffers) = (self.scope(true)?, &mut RipsBuffers::default());
        Cloud::new(points)?.pair(self, scope, buffers)?.locate(scope)
    }

    /// As [`locate`](Self::locate), for a matrix of distances.
    ///
    /// # Errors
    /// As [`persistence_of_distances`](Self::persistence_of_distances).
    pub fn locate_in_distances<A: Scalar, D: Dimension>(
        &self,
        matrix: &ArrayRef<A, D>,
    ) -> Result<LocatedDiagram, RipsError> {
        let (scope, buffers) = (self.scope(true)?, &mut RipsBuffers::default());
        self.pair_matrix(&self.matrix(matrix)?, scope, buffers)?.locate(scope)
    }

    /// The explicit complex, which [`tda_core::Reduction`] solves to the same diagram.
    ///
    /// It lists every simplex, so it is for small inputs.
    ///
    /// ```
    /// use ndarray::array;
    /// use tda_filtrations::{Rips, tda_core::FilteredComplex};
    ///
    /// let octahedron = array![[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    /// let diagram = Rips::new().max_dimension(2).complex(&octahedron)?.diagram()?;
    /// assert_eq!(diagram.bars(2)?.to_array(), array![[2f64.sqrt(), 2.0]]);
    /// # Ok::<(), tda_filtrations::RipsError>(())
    /// ```
    ///
    /// # Errors
    /// As [`persistence`](Self::persistence), and for more than [`MAX_SIMPLICES`] simplices.
    pub fn complex<A: Scalar, D: Dimension>(
        &self,
        points: &ArrayRef<A, D>,
    ) -> Result<RipsComplex, RipsError> {
        RipsComplex::new(self, Cloud::new(points)?.edges(self)?)
    }

    /// As [`complex`](Self::complex), for a matrix of distances.
    ///
    /// # Errors
    /// As [`persistence_of_distances`](Self::persistence_of_distances) and
    /// [`complex`](Self::complex).
    pub fn complex_of_distances<A: Scalar, D: Dimension>(
        &self,
        matrix: &ArrayRef<A, D>,
    ) -> Result<RipsComplex, RipsError> {
        let (matrix, max_scale) = (self.matrix(matrix)?, self.checked_scale()?);
        let list = |lengths: &dyn Distances| complex::list_edges(lengths, max_scale);
        let (edges, births) = weights::with(self.vertex_values.as_ref(), &matrix, 1.0, list)?;
        RipsComplex::new(self, EdgeList { points: matrix.points(), edges, births })
    }

    fn matrix<'a, A: Scalar, D: Dimension>(
        &self,
        array: &'a ArrayRef<A, D>,
    ) -> Result<Matrix<'a, A>, RipsError> {
        Matrix::new(array, matches!(self.vertex_values, Some(VertexValues::Given(_))))
    }

    fn pair_matrix(
        &self,
        matrix: &dyn Distances,
        scope: Scope,
        buffers: &mut RipsBuffers,
    ) -> Result<Pairing, RipsError> {
        let pair = |lengths: &dyn Distances| engine::pair(lengths, scope, buffers);
        let (pairing, births) = weights::with(self.vertex_values.as_ref(), matrix, 1.0, pair)?;
        Ok(Pairing { births, ..pairing })
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`RipsError::InvalidOption`].
    pub fn check(&self) -> Result<(), RipsError> {
        check_not_negative("the maximum scale", self.max_scale)?;
        check_dimension(self.max_dimension)?;
        if let Some(VertexValues::DistanceToMeasure(neighbours)) = self.vertex_values {
            require(neighbours > 0, "the number of neighbours", neighbours as f64, "at least 1")?;
        }
        Ok(())
    }

    fn checked_scale(&self) -> Result<f64, RipsError> {
        self.check().map(|()| self.max_scale)
    }

    fn scope(&self, cycles: bool) -> Result<Scope, RipsError> {
        Ok(Scope { max_scale: self.checked_scale()?, max_dimension: self.max_dimension, cycles })
    }
}

/// Refuses a highest homology dimension above [`MAX_DIMENSION`].
#[inline]
pub(crate) fn check_dimension(dimension: usize) -> Result<(), InvalidOption> {
    check_range("the maximum dimension", dimension as f64, 0.0..=MAX_DIMENSION as f64).map(drop)
}

impl<A: Scalar, D: Dimension> Filtration<ArrayRef<A, D>> for Rips {
    type Error = RipsError;

    fn persistence(&self, points: &ArrayRef<A, D>) -> Result<Diagram, RipsError> {
        self.persistence_with(points, &mut RipsBuffers::default())
    }
}

impl<A: Scalar, S: Data<Elem = A>, D: Dimension> Filtration<ArrayBase<S, D>> for Rips {
    type Error = RipsError;

    fn persistence(&self, points: &ArrayBase<S, D>) -> Result<Diagram, RipsError> {
        Rips::persistence(self, points)
    }

    fn persistence_of_each(&self, clouds: &[ArrayBase<S, D>]) -> Vec<Result<Diagram, RipsError>>
    where
        ArrayBase<S, D>: Sync,
    {
        batch::map_with(clouds, RipsBuffers::default, |buffers, points| {
            self.persistence_with(points, buffers)
        })
    }
}
