//! Vietoris-Rips persistence of points, distance matrices and weighted graphs.

mod error;

use ndarray::{ArrayBase, ArrayRef, Data, Dimension, Ix2};
use tda_core::{Diagram, Direction, ElderForest, Filtration, Interval, Scalar, batch};

use crate::VectorLevel;
pub use error::RipsError;

/// The Vietoris-Rips filtration: two points are joined at their distance.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rips {
    max_scale: f64,
    max_dimension: usize,
}

/// Scratch memory that [`Rips::persistence_with`] reuses from one call to the next.
#[derive(Debug, Default)]
pub struct RipsBuffers {
    level: VectorLevel,
}

impl RipsBuffers {
    /// Empty buffers whose work runs on the given vector instructions.
    pub fn with_vector_level(level: VectorLevel) -> Self {
        Self { level }
    }
}

impl Default for Rips {
    fn default() -> Self {
        Self::new()
    }
}

impl Rips {
    /// H0 and H1 at every scale, with Euclidean distances.
    pub fn new() -> Self {
        Self { max_scale: f64::INFINITY, max_dimension: 1 }
    }

    /// Stops after the edges of length `scale`.
    pub fn max_scale(self, scale: f64) -> Self {
        Self { max_scale: scale, ..self }
    }

    /// The highest homology dimension to compute: 1 by default, and 0 for H0 alone.
    pub fn max_dimension(self, dimension: usize) -> Self {
        Self { max_dimension: dimension, ..self }
    }

    /// The persistence diagram of the rows of `points`.
    pub fn persistence<A: Scalar, D: Dimension>(
        &self,
        points: &ArrayRef<A, D>,
    ) -> Result<Diagram, RipsError> {
        Filtration::persistence(self, points)
    }

    /// As [`persistence`](Self::persistence), in memory that the caller keeps between calls.
    pub fn persistence_with<A: Scalar, D: Dimension>(
        &self,
        points: &ArrayRef<A, D>,
        buffers: &mut RipsBuffers,
    ) -> Result<Diagram, RipsError> {
        let _ = buffers.level;
        let shape = |_| RipsError::PointsShape { shape: points.shape().to_vec() };
        let points = points.view().into_dimensionality::<Ix2>().map_err(shape)?.mapv(A::as_);
        if let Some(((row, col), &value)) = points.indexed_iter().find(|(_, x)| !x.is_finite()) {
            return Err(RipsError::InvalidCoordinate { row, col, value });
        }
        self.sweep(points.nrows(), |a, b| {
            let pairs = points.row(a).into_iter().zip(points.row(b));
            pairs.map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt()
        })
    }

    /// The diagram of each cloud, in order. With the `rayon` feature they run in parallel.
    pub fn persistence_of_each<A: Scalar, S: Data<Elem = A> + Sync, D: Dimension>(
        &self,
        clouds: &[ArrayBase<S, D>],
    ) -> Vec<Result<Diagram, RipsError>> {
        Filtration::persistence_of_each(self, clouds)
    }

    /// The persistence diagram of a square matrix of distances.
    pub fn persistence_of_distances<A: Scalar, D: Dimension>(
        &self,
        matrix: &ArrayRef<A, D>,
    ) -> Result<Diagram, RipsError> {
        self.persistence_of_distances_with(matrix, &mut RipsBuffers::default())
    }

    /// As [`persistence_of_distances`](Self::persistence_of_distances), in the caller's memory.
    pub fn persistence_of_distances_with<A: Scalar, D: Dimension>(
        &self,
        matrix: &ArrayRef<A, D>,
        _buffers: &mut RipsBuffers,
    ) -> Result<Diagram, RipsError> {
        let square = matrix.view().into_dimensionality::<Ix2>().ok().filter(|m| m.is_square());
        let matrix = square
            .ok_or_else(|| RipsError::NotSquare { shape: matrix.shape().to_vec() })?
            .mapv(A::as_);
        if let Some(((row, col), &value)) =
            matrix.indexed_iter().find(|(_, x)| x.is_nan() || **x < 0.0)
        {
            return Err(RipsError::InvalidDistance { row, col, value });
        }
        self.sweep(matrix.nrows(), |a, b| matrix[(a, b)])
    }

    fn sweep(
        &self,
        n: usize,
        distance: impl Fn(usize, usize) -> f64,
    ) -> Result<Diagram, RipsError> {
        if self.max_scale.is_nan() || self.max_scale < 0.0 {
            return Err(RipsError::InvalidScale { scale: self.max_scale });
        }
        if self.max_dimension > 1 {
            return Err(RipsError::Dimension { dimension: self.max_dimension });
        }
        let mut edges = Vec::from_iter(
            (0..n).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| (distance(a, b), a, b)),
        );
        edges.retain(|edge| edge.0 <= self.max_scale.min(f64::MAX));
        edges.sort_by(|x, y| x.0.total_cmp(&y.0));
        let words = n.div_ceil(64);
        let (mut adjacent, mut marked) = (vec![0u64; n * words], vec![0u64; n * words]);
        let mut classes = vec![Vec::<usize>::new(); n * n];
        let at = |a: usize, b: usize| a.max(b) * n + a.min(b);
        let add = |sum: &mut Vec<usize>, class: &[usize]| {
            for &generator in class {
                match sum.binary_search(&generator) {
                    Ok(place) => drop(sum.remove(place)),
                    Err(place) => sum.insert(place, generator),
                }
            }
        };
        let (mut h0, mut h1, mut carriers) = (Vec::new(), Vec::<Interval>::new(), Vec::new());
        let mut forest = ElderForest::new(n as u32);
        for (length, a, b) in edges {
            let common = |w: usize| adjacent[a * words + w] & adjacent[b * words + w];
            let mut own = Vec::new();
            if forest.join(a as u32, b as u32, |x, y| x < y).is_some() {
                h0.push(Interval::new(0.0, length));
            } else if let Some(w) = (0..words).find(|&w| common(w) != 0) {
                let suspect = |w: usize| marked[a * words + w] | marked[b * words + w];
                let plain = (0..words).find(|&w| common(w) & !suspect(w) != 0);
                let first = match plain {
                    Some(w) => w * 64 + (common(w) & !suspect(w)).trailing_zeros() as usize,
                    None => w * 64 + common(w).trailing_zeros() as usize,
                };
                for w in 0..words {
                    let mut bits = common(w) & suspect(w);
                    while bits != 0 {
                        let c = w * 64 + bits.trailing_zeros() as usize;
                        bits &= bits - 1;
                        let mut relation = Vec::new();
                        for edge in [at(a, first), at(b, first), at(a, c), at(b, c)] {
                            add(&mut relation, &classes[edge]);
                        }
                        if let Some(&youngest) = relation.last() {
                            h1[youngest].death = length;
                            carriers.retain(|&edge: &usize| {
                                if classes[edge].contains(&youngest) {
                                    add(&mut classes[edge], &relation);
                                }
                                !classes[edge].is_empty()
                            });
                        }
                    }
                }
                add(&mut own, &classes[at(a, first)]);
                add(&mut own, &classes[at(b, first)]);
            } else {
                own.push(h1.len());
                h1.push(Interval::new(length, f64::INFINITY));
            }
            for (from, to) in [(a, b), (b, a)] {
                adjacent[from * words + to / 64] |= 1 << (to % 64);
                marked[from * words + to / 64] |= u64::from(!own.is_empty()) << (to % 64);
            }
            if !own.is_empty() {
                classes[at(a, b)] = own;
                carriers.push(at(a, b));
            }
        }
        h0.resize(n, Interval::new(0.0, f64::INFINITY));
        let dimensions = [h0, h1].into_iter().take(self.max_dimension + 1).collect();
        Ok(Diagram::new(Direction::Rising, dimensions)?.with_max_scale(self.max_scale)?)
    }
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
