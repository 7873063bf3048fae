//! Takes a cloud into the working unit, to the engine that suits its geometry, and back.

use tda_core::memory;

use super::cloud::Cloud;
use super::distances::Distances;
use super::measured::{Custom, Normed};
use super::metric::Norm;
use super::pairing::{EdgeList, Pairing, Scope};
use super::units::{at_any_scale, is_too_short, restore_unit, working_factor};
use super::{Rips, RipsBuffers, RipsError, complex, engine, lattice, line, planar, weights};
use crate::VectorLevel;

/// Below this many points the dense sweep is faster than a triangulation.
const FEWEST_PLANAR_POINTS: usize = 128;

impl Cloud {
    pub(super) fn pair(
        mut self,
        options: &Rips,
        scope: Scope,
        buffers: &mut RipsBuffers,
    ) -> Result<Pairing, RipsError> {
        let Some(norm) = plain_norm(options) else {
            let (mut pairing, births, factor) =
                self.measure(options, buffers.vectors, |lengths, max_scale| {
                    engine::pair(lengths, Scope { max_scale, ..scope }, buffers)
                })?;
            restore_unit(pairing.edges_mut(), factor)?;
            return Ok(Pairing { births, ..pairing });
        };
        if self.dimension == 1 {
            return line::pair(&self.coordinates, scope);
        }
        if self.dimension == 2
            && norm == Norm::Euclidean
            && (scope.max_dimension == 1 && !scope.cycles)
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

        let mut pairing = match self.pair_in_plane(norm, working)? {
            Some(pairing) => pairing,
            None => engine::pair(&Normed::new(&self, norm, buffers.vectors), working, buffers)?,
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
            pairing = engine::pair(&Custom(&original, &at_any_scale(norm)), scope, buffers)?;
            rename(&mut pairing);
        }
        pairing.merges.splice(0..0, repeats);
        Ok(Pairing { points, ..pairing })
    }

    /// Runs the planar engine, if it applies.
    fn pair_in_plane(&self, norm: Norm, scope: Scope) -> Result<Option<Pairing>, RipsError> {
        let is_planar = self.dimension == 2 && norm == Norm::Euclidean && !scope.voids();
        if !is_planar || self.points() < FEWEST_PLANAR_POINTS {
            return Ok(None);
        }
        memory::check(planar::BYTES_PER_POINT * self.points() as f64)?;
        Ok(planar::pair(&self.coordinates, scope))
    }

    /// Runs `job` on the distances and the maximum scale in a working unit, for any metric and
    /// vertex values. Also returns those values, and the factor from the caller's unit.
    pub(super) fn measure<R>(
        mut self,
        Rips { metric, vertex_values, max_scale, .. }: &Rips,
        vectors: VectorLevel,
        job: impl FnOnce(&dyn Distances, f64) -> Result<R, RipsError>,
    ) -> Result<(R, Vec<f64>, f64), RipsError> {
        let (values, mut factor) = (vertex_values.as_ref(), 1.0);
        match metric.norm() {
            Ok(Norm::Cosine) => self.normalise()?,
            Ok(_) => {
                let given = values.map_or(&[][..], |values| values.given());
                factor = working_factor(
                    self.coordinates.iter().chain(given).copied().filter(|x| x.is_finite()),
                );
                self = self.scaled(factor);
            }
            Err(_) => {}
        }
        let distances: &dyn Distances = match metric.norm() {
            Ok(norm) => &Normed::new(&self, norm, vectors),
            Err(custom) => &Custom(&self, custom),
        };
        let (result, births) =
            weights::with(values, distances, factor, |lengths| job(lengths, max_scale * factor))?;
        Ok((result, births, factor))
    }

    /// The edges of the explicit complex.
    pub(super) fn edges(self, options: &Rips) -> Result<EdgeList, RipsError> {
        let (points, max_scale) = (self.points(), options.checked_scale()?);
        let (edges, births) = match plain_norm(options) {
            Some(norm) => {
                let factor = working_factor(self.coordinates.iter().copied());
                let scaled = self.clone().scaled(factor);
                let distances = Normed::new(&scaled, norm, VectorLevel::default());
                let mut edges = complex::list_edges(&distances, max_scale * factor)?;
                let is_repeat = |(a, b)| self.point(a) == self.point(b);
                let is_inexact =
                    edges.iter().any(|edge| is_too_short(edge) && !is_repeat(edge.points()));
                restore_unit(edges.iter_mut(), factor)?;
                if is_inexact {
                    edges = complex::list_edges(&Custom(&self, &at_any_scale(norm)), max_scale)?;
                }
                (edges, Vec::new())
            }
            None => {
                let (mut edges, births, factor) =
                    self.measure(options, VectorLevel::default(), complex::list_edges)?;
                restore_unit(edges.iter_mut(), factor)?;
                (edges, births)
            }
        };
        Ok(EdgeList { points, edges, births })
    }
}

/// The norm, if the filtration is that of a norm alone, whose geometry the engines can use.
fn plain_norm(options: &Rips) -> Option<Norm> {
    options
        .metric
        .norm()
        .ok()
        .filter(|&norm| norm != Norm::Cosine && options.vertex_values.is_none())
}
