//! The distances of a cloud under a metric.

use std::cell::OnceCell;

use fearless_simd::dispatch;
use tda_core::memory;

use super::cloud::Cloud;
use super::distances::{self, Distances, LANES, NearEdges};
use super::metric::{CustomMetric, Norm};
use super::pairing::Edge;
use super::tree::Tree;
use super::{RipsError, dense, spanning};
use crate::VectorLevel;

/// A k-d tree is the faster way to H0 from this many points in each of its 2ᵈ orthants.
const POINTS_PER_ORTHANT: f64 = 24.0;

/// Points under a built-in metric.
pub(super) struct Normed<'a> {
    cloud: &'a Cloud,
    norm: Norm,
    vectors: VectorLevel,
    /// For each run of [`LANES`] points, each of their coordinates side by side.
    transposed: OnceCell<Vec<[f64; LANES]>>,
}

impl<'a> Normed<'a> {
    pub(super) fn new(cloud: &'a Cloud, norm: Norm, vectors: VectorLevel) -> Self {
        Self { cloud, norm, vectors, transposed: OnceCell::new() }
    }

    /// Writes the distances from `a` to the first `count` points.
    fn fill(&self, a: usize, count: usize, row: &mut [f64]) {
        let (point, transposed) =
            (self.cloud.point(a), self.transposed.get_or_init(|| self.transpose()));
        let row = &mut row.as_chunks_mut().0[..count.div_ceil(LANES)];
        // Each arm compiles to a loop of its own.
        dispatch!(self.vectors.0, _ => match self.norm {
            Norm::Euclidean => measure(Norm::Euclidean, point, transposed, row),
            Norm::CityBlock => measure(Norm::CityBlock, point, transposed, row),
            Norm::Cosine => measure(Norm::Cosine, point, transposed, row),
            Norm::Chebyshev => measure(Norm::Chebyshev, point, transposed, row),
        });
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
        self.fill(a, a, row);
        Ok(())
    }

    fn fill_whole_row(&self, a: usize, row: &mut [f64]) {
        self.fill(a, self.points(), row);
    }

    /// Finds the edges through a tree. Numbered by their indices in it, a point's neighbours also
    /// fall into few machine words.
    fn near_edges(&self, limit: f64) -> Result<NearEdges, RipsError> {
        let tree = Tree::new(&self.cloud.coordinates, self.cloud.dimension);
        let (mut edges, mut found) = (Vec::new(), Vec::new());
        for a in 0..self.points() {
            tree.earlier_neighbours(a, self.norm, limit, |b, length| {
                found.push(Edge::new(length, a, b))
            });
            memory::reserve(&mut edges, found.len())?;
            edges.append(&mut found);
            distances::check_edge_count(self.points(), edges.len() as f64)?;
        }
        crate::memory::release_spare(&mut edges);
        Ok(NearEdges { edges, names: Some(tree.rows().to_vec()) })
    }

    fn spanning_forest(&self, limit: f64) -> Result<Option<Vec<Edge>>, RipsError> {
        let (Cloud { coordinates, dimension }, points) = (self.cloud, self.points() as f64);
        let is_faster = points >= POINTS_PER_ORTHANT * (*dimension as f64).exp2();
        if !is_faster && dense::fits(self.points()) {
            return Ok(None);
        }
        memory::check(spanning::BYTES_PER_POINT * points + 16.0 * coordinates.len() as f64)?;
        let tree = Tree::new(coordinates, *dimension);
        let mut edges = spanning::forest(&tree, self.norm, limit);
        edges
            .iter_mut()
            .for_each(|edge| edge.ends = edge.ends.map(|end| tree.rows()[end as usize]));
        Ok(Some(edges))
    }

    fn nearest(&self, count: usize, visit: &mut dyn FnMut(usize, &[f64])) -> Result<(), RipsError> {
        let tree = Tree::new(&self.cloud.coordinates, self.cloud.dimension);
        for (index, &row) in tree.rows().iter().enumerate() {
            visit(row as usize, &tree.nearest(index, self.norm, count));
        }
        Ok(())
    }
}

/// Points under the caller's metric.
pub(super) struct Custom<'a>(pub(super) &'a Cloud, pub(super) &'a CustomMetric);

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
