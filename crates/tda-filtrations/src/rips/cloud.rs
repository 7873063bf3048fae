//! The caller's points: checked, brought into a safe range, and sent to an engine.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fearless_simd::dispatch;
use foldhash::{HashMap, HashMapExt};
use ndarray::{ArrayRef, Dimension, Ix2};
use tda_core::Scalar;

use super::distances::{self, Distances, LANES};
use super::metric::{CustomMetric, Metric, Norm, larger};
use super::pairing::{Edge, Pairing, Scope};
use super::tree::Tree;
use super::{RipsBuffers, RipsError, complex, lattice, line, planar, sparse};
use crate::VectorLevel;

/// The most coordinates that are copied. It also keeps every index within `u32`.
const MAX_COORDINATES: usize = 1 << 31;

/// Below this many points the dense sweep is faster than a triangulation.
const FEWEST_PLANAR_POINTS: usize = 128;

/// Coordinates are scaled by a power of two, which is exact, so that the largest is near 2⁶⁴.
/// Squares then stay far from both ends of `f64`, and lengths fit in `f32`.
const WORKING_EXPONENT: i32 = 64;

/// The square of a shorter working length may have lost digits to underflow.
const SHORTEST_LENGTH: f64 = 1e-140;

#[derive(Clone)]
pub(super) struct Cloud {
    /// One point after another, all finite, and none −0.
    coordinates: Vec<f64>,
    dimension: usize,
}

impl Cloud {
    pub(super) fn new<A: Scalar, D: Dimension>(array: &ArrayRef<A, D>) -> Result<Self, RipsError> {
        let table = array.view().into_dimensionality::<Ix2>().ok();
        let table = table
            .filter(|table| table.ncols() > 0 || table.nrows() == 0)
            .ok_or_else(|| RipsError::PointsShape { shape: array.shape().into() })?;
        if table.len() > MAX_COORDINATES {
            return Err(RipsError::too_large(table.nrows(), 16.0 * table.len() as f64));
        }
        let mut coordinates = Vec::with_capacity(table.len());
        table.iter().for_each(|x| coordinates.push(x.as_() + 0.0));
        let dimension = table.ncols().max(1);
        if let Some(place) = coordinates.iter().position(|x| !x.is_finite()) {
            let (row, col, value) = (place / dimension, place % dimension, coordinates[place]);
            return Err(RipsError::InvalidCoordinate { row, col, value });
        }
        Ok(Self { coordinates, dimension })
    }

    fn points(&self) -> usize {
        self.coordinates.len() / self.dimension
    }

    #[inline]
    fn point(&self, index: usize) -> &[f64] {
        &self.coordinates[index * self.dimension..][..self.dimension]
    }

    pub(super) fn pair(
        mut self,
        metric: &Metric,
        scope: Scope,
        buffers: &mut RipsBuffers,
    ) -> Result<Pairing, RipsError> {
        let norm = match metric.norm() {
            Ok(norm) => norm,
            Err(custom) => return distances::pair(&Custom(&self, custom), scope, buffers),
        };
        if self.dimension == 1 {
            return line::pair(&self.coordinates, scope);
        }
        if self.dimension == 2
            && norm == Norm::Euclidean
            && (scope.loops && !scope.cycles)
            && let Some(mut pairing) =
                lattice::pair(self.coordinates.as_chunks().0, &mut buffers.lattice)
        {
            pairing.cut_off(scope.max_scale);
            return Ok(pairing);
        }
        let points = self.points();
        let (rows, repeats) = self.drop_repeats();
        let factor = working_factor(self.coordinates.iter().copied());
        // Scaling up can be undone, but scaling down can lose the smallest coordinates.
        let original = (factor < 1.0).then(|| self.clone());
        self = self.scaled(factor);
        let working = Scope { max_scale: scope.max_scale * factor, ..scope };

        let mut pairing = match self.pair_in_plane(norm, working) {
            Some(pairing) => pairing,
            None => distances::pair(&Normed::new(&self, norm, buffers.vectors), working, buffers)?,
        };
        // If any two points are too close, then so are the two closest.
        let is_inexact = pairing.merges.first().is_some_and(is_too_short);
        let rename = |pairing: &mut Pairing| {
            if !repeats.is_empty() {
                pairing.rename(&rows);
            }
        };
        rename(&mut pairing);
        restore_unit(pairing.edges_mut(), factor)?;
        if is_inexact {
            let original = original.unwrap_or_else(|| self.scaled(factor.recip()));
            pairing = distances::pair(&Custom(&original, &at_any_scale(norm)), scope, buffers)?;
            rename(&mut pairing);
        }
        pairing.merges.splice(0..0, repeats);
        Ok(Pairing { points, ..pairing })
    }

    /// Runs the planar engine, if it applies.
    fn pair_in_plane(&self, norm: Norm, scope: Scope) -> Option<Pairing> {
        let applies =
            self.dimension == 2 && norm == Norm::Euclidean && self.points() >= FEWEST_PLANAR_POINTS;
        applies.then(|| planar::pair(&self.coordinates, scope))?
    }

    /// The number of points, and the edges of their explicit complex.
    pub(super) fn edges(
        &self,
        metric: &Metric,
        max_scale: f64,
    ) -> Result<(usize, Vec<Edge>), RipsError> {
        let edges = match metric.norm() {
            Ok(norm) => {
                let factor = working_factor(self.coordinates.iter().copied());
                let scaled = self.clone().scaled(factor);
                let distances = Normed::new(&scaled, norm, VectorLevel::default());
                let mut edges = complex::list_edges(&distances, max_scale * factor)?;
                let is_repeat = |(a, b)| self.point(a) == self.point(b);
                let is_inexact =
                    edges.iter().any(|edge| is_too_short(edge) && !is_repeat(edge.points()));
                restore_unit(edges.iter_mut(), factor)?;
                if is_inexact {
                    edges = complex::list_edges(&Custom(self, &at_any_scale(norm)), max_scale)?;
                }
                edges
            }
            Err(custom) => complex::list_edges(&Custom(self, custom), max_scale)?,
        };
        Ok((self.points(), edges))
    }

    /// Keeps the first copy of each point, which changes no bar. Returns the rows that were kept,
    /// and an edge of length zero from each other row to its first copy.
    fn drop_repeats(&mut self) -> (Vec<u32>, Vec<Edge>) {
        let (mut kept, mut repeats) = (Vec::with_capacity(self.points()), Vec::new());
        let mut first_copies = HashMap::with_capacity(self.points());
        for (row, point) in self.coordinates.chunks_exact(self.dimension).enumerate() {
            match *first_copies.entry(PointKey(point)).or_insert(row) {
                first if first == row => kept.push(row as u32),
                first => repeats.push(Edge::new(0.0, row, first)),
            }
        }
        if !repeats.is_empty() {
            let points = kept.iter().flat_map(|&row| self.point(row as usize));
            self.coordinates = points.copied().collect();
        }
        (kept, repeats)
    }

    fn scaled(mut self, factor: f64) -> Self {
        self.coordinates.iter_mut().for_each(|x| *x *= factor);
        self
    }
}

/// The power of two that takes the largest of `values` to the [`WORKING_EXPONENT`].
#[inline]
fn working_factor(values: impl Iterator<Item = f64>) -> f64 {
    const BIAS: i32 = f64::MAX_EXP - 1;
    const SHIFT: u32 = f64::MANTISSA_DIGITS - 1;
    let largest = values.fold(0.0, |largest, x| larger(largest, x.abs()));
    let exponent = (largest.to_bits() >> SHIFT) as i32 - BIAS;
    let power = (WORKING_EXPONENT - exponent).min(BIAS - 1);
    f64::from_bits(((power + BIAS) as u64) << SHIFT)
}

fn is_too_short(edge: &Edge) -> bool {
    edge.length < SHORTEST_LENGTH
}

/// `norm` with a factor of its own for each pair, for clouds whose lengths no one factor suits,
/// such as those with points in the far tail of a Gaussian.
fn at_any_scale(norm: Norm) -> CustomMetric {
    CustomMetric(Arc::new(move |a, b| {
        let differences = || a.iter().zip(b).map(|(x, y)| x - y);
        let factor = working_factor(differences());
        norm.length(differences().map(|difference| difference * factor)) / factor
    }))
}

fn restore_unit<'a>(
    mut edges: impl Iterator<Item = &'a mut Edge>,
    factor: f64,
) -> Result<(), RipsError> {
    let inverse = factor.recip();
    edges.try_for_each(|edge| {
        edge.length *= inverse;
        edge.check_finite()
    })
}

/// With neither NaN nor −0 about, equal coordinates have equal bits.
#[derive(PartialEq)]
struct PointKey<'a>(&'a [f64]);

impl Eq for PointKey<'_> {}

impl Hash for PointKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|x| state.write_u64(x.to_bits()));
    }
}

/// Points under a built-in metric.
struct Normed<'a> {
    cloud: &'a Cloud,
    norm: Norm,
    vectors: VectorLevel,
    /// For each run of [`LANES`] points, each of their coordinates side by side.
    transposed: OnceCell<Vec<[f64; LANES]>>,
}

impl<'a> Normed<'a> {
    fn new(cloud: &'a Cloud, norm: Norm, vectors: VectorLevel) -> Self {
        Self { cloud, norm, vectors, transposed: OnceCell::new() }
    }

    fn transpose(&self) -> Vec<[f64; LANES]> {
        let dimension = self.cloud.dimension;
        let mut runs = vec![[0.0; LANES]; self.points().div_ceil(LANES) * dimension];
        for (index, point) in self.cloud.coordinates.chunks_exact(dimension).enumerate() {
            for (lanes, &x) in runs[index / LANES * dimension..].iter_mut().zip(point) {
                lanes[index % LANES] = x;
            }
        }
        runs
    }
}

/// Each lane is another point, so the sums round just as in [`Norm::between`].
#[inline(always)]
fn measure(norm: Norm, point: &[f64], transposed: &[[f64; LANES]], row: &mut [[f64; LANES]]) {
    for (lengths, run) in row.iter_mut().zip(transposed.chunks_exact(point.len())) {
        let mut totals = [0.0; LANES];
        for (x, lanes) in point.iter().zip(run) {
            for lane in 0..LANES {
                totals[lane] = norm.add(totals[lane], x - lanes[lane]);
            }
        }
        for lane in 0..LANES {
            lengths[lane] = norm.finish(totals[lane]);
        }
    }
}

impl Distances for Normed<'_> {
    fn points(&self) -> usize {
        self.cloud.points()
    }

    fn between(&self, a: usize, b: usize) -> f64 {
        self.norm.between(self.cloud.point(a), self.cloud.point(b))
    }

    fn fill_row(&self, a: usize, row: &mut [f64]) -> Result<(), RipsError> {
        let (point, transposed) =
            (self.cloud.point(a), self.transposed.get_or_init(|| self.transpose()));
        let row = &mut row.as_chunks_mut().0[..a.div_ceil(LANES)];
        // Each arm compiles to a loop of its own.
        dispatch!(self.vectors.0, _ => match self.norm {
            Norm::Euclidean => measure(Norm::Euclidean, point, transposed, row),
            Norm::CityBlock => measure(Norm::CityBlock, point, transposed, row),
            Norm::Chebyshev => measure(Norm::Chebyshev, point, transposed, row),
        });
        Ok(())
    }

    /// Finds the edges through a tree. Numbered by their places in it, a point's neighbours also
    /// fall into few machine words.
    fn pair_sparsely(&self, scope: Scope) -> Result<Pairing, RipsError> {
        let tree = Tree::new(&self.cloud.coordinates, self.cloud.dimension);
        let mut edges = Vec::new();
        for a in 0..self.points() {
            let report = |b, length| edges.push(Edge::new(length, a, b));
            tree.earlier_neighbours(a, self.norm, scope.limit(), report);
            distances::check_edge_count(self.points(), edges.len() as f64)?;
        }
        let mut pairing = sparse::pair(self.points(), edges, scope);
        pairing.rename(tree.rows());
        Ok(pairing)
    }
}

/// Points under the caller's metric.
struct Custom<'a>(&'a Cloud, &'a CustomMetric);

impl Distances for Custom<'_> {
    fn points(&self) -> usize {
        self.0.points()
    }

    fn between(&self, a: usize, b: usize) -> f64 {
        let Self(cloud, CustomMetric(distance)) = self;
        distance(cloud.point(a), cloud.point(b)) + 0.0
    }

    fn fill_row(&self, a: usize, row: &mut [f64]) -> Result<(), RipsError> {
        for (b, length) in row[..a].iter_mut().enumerate() {
            *length = self.between(a, b);
            if length.is_nan() || *length < 0.0 {
                return Err(RipsError::InvalidDistance { row: a, col: b, value: *length });
            }
        }
        Ok(())
    }
}
