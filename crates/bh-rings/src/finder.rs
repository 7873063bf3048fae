//! The default verdict, from the cubical persistence of the image at full resolution.
//!
//! 1. Superlevel persistence gives every hole, with the levels of its rim and its floor.
//! 2. A hole is a ring's if it takes enough flux to fill, and is deep beside the noise.
//! 3. Rays from the hole's centre trace the ridge around it, which is then measured.
//! 4. An image with no such hole is a crescent if its bright pixels lie along half a circle.
//! 5. That arc is a ring after all if it fades into a gap that a small hole closes, or that is lit.

mod background;
mod circle;
mod crescent;
mod gap;
mod holes;
mod measure;
mod rays;
mod ridge;

use ndarray::{ArrayBase, ArrayRef2, Data, Ix2};
use tda_core::{Scalar, batch};
use tda_filtrations::Cubical;

use crate::error::{check_not_negative, check_range};
use crate::frame::Framing;
use crate::{Class, Frame, RingError, Sky, Unit};
use background::Background;
use crescent::{Arc, FAINTEST};
use gap::Gap;
use holes::Basin;
pub use holes::Hole;
pub use measure::Ring;
use rays::Rays;
use ridge::ALL_BUT_OPEN;

/// A hole with this many times the least fill makes a ring, whatever the shape around it.
const AMPLE: f64 = 4.0;

/// Tells rings and crescents from everything else, and measures them.
///
/// The verdict does not depend on the image's size, flux unit or field of view, or on where the
/// source sits. See the [crate's example](crate).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct RingFinder {
    framing: Framing,
    min_fill: f64,
    min_significance: f64,
    min_arc: f64,
    noise: Option<f64>,
}

impl Default for RingFinder {
    fn default() -> Self {
        Self::new()
    }
}

/// What a [`RingFinder`] found in one image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Ring, crescent or none.
    pub class: Class,
    /// The unit of the rings' lengths.
    pub unit: Unit,
    /// The rings, with the main one first; or the crescent; or nothing.
    pub rings: Vec<Ring>,
    /// Why.
    pub evidence: Evidence,
}

/// The numbers on which a verdict rests. Brightnesses are in the image's own unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The main ring's hole, or else the hole that takes most flux to fill, among those that
    /// rise above the noise.
    pub hole: Option<Hole>,
    /// The degrees of unbroken ridge around a dark centre, or 0 if there is none.
    pub arc: f64,
    /// The standard deviation of the noise.
    pub noise: f64,
    /// The level of the empty sky.
    pub sky_level: f64,
    /// [`Frame::negative_fraction`].
    pub negative_fraction: f64,
}

impl RingFinder {
    /// The default rule, on an image with no pixel scale.
    pub fn new() -> Self {
        let framing = Framing::default();
        Self { framing, min_fill: 0.002, min_significance: 1.5, min_arc: 180.0, noise: None }
    }

    /// The pixel scale and the directions of the axes.
    pub fn sky(self, sky: Sky) -> Self {
        Self { framing: Framing { sky, ..self.framing }, ..self }
    }

    /// Looks only at a square of this side about the image's middle, in the sky's unit.
    pub fn field_of_view(self, side: f64) -> Self {
        Self { framing: Framing { field_of_view: Some(side), ..self.framing }, ..self }
    }

    /// First blurs with a Gaussian of this full width at half maximum, in the sky's unit.
    pub fn beam(self, fwhm: f64) -> Self {
        Self { framing: Framing { beam: fwhm, ..self.framing }, ..self }
    }

    /// The least [`Hole::fill`] of a ring's hole: 0.002 by default.
    ///
    /// With under four times that, the source itself must also be a round arc about the hole.
    pub fn min_fill(self, share: f64) -> Self {
        Self { min_fill: share, ..self }
    }

    /// The least [`Hole::significance`] of a ring: 1.5 by default.
    pub fn min_significance(self, sigmas: f64) -> Self {
        Self { min_significance: sigmas, ..self }
    }

    /// The least arc of a crescent, in degrees: 180 by default.
    pub fn min_arc(self, degrees: f64) -> Self {
        Self { min_arc: degrees, ..self }
    }

    /// The standard deviation of the noise after any blur, in the image's unit, in place of the
    /// estimate from the image.
    pub fn noise(self, sigma: f64) -> Self {
        Self { noise: Some(sigma), ..self }
    }

    /// Checks the options alone, as before a long batch.
    ///
    /// # Errors
    /// A [`RingError`] that names an option out of range.
    pub fn check(&self) -> Result<(), RingError> {
        check_not_negative("the least fill", self.min_fill)?;
        check_not_negative("the least significance", self.min_significance)?;
        check_range("the least arc", self.min_arc, 90.0..=360.0)?;
        check_not_negative("the noise", self.noise.unwrap_or(0.0))?;
        self.framing.check()
    }

    /// The image as [`find`](Self::find) sees it, after any blur and crop.
    ///
    /// # Errors
    /// As [`find`](Self::find).
    pub fn frame<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Frame, RingError> {
        self.check()?;
        self.framing.frame(image)
    }

    /// The verdict on one image. NaN pixels count as zero.
    ///
    /// # Errors
    /// A [`RingError`] for an empty image, an infinite pixel or an option out of range.
    pub fn find<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Verdict, RingError> {
        let frame = self.frame(image)?;
        let diagram = Cubical::superlevel().locate(&frame.pixels)?;
        let mut background = Background::estimate(&frame, diagram.diagram().bars(0)?);
        background.noise = self.noise.unwrap_or(background.noise);
        let basins = holes::basins(&frame, background, diagram.bars(1)?);
        let rays = Rays::new(&frame, background);

        let mut rings = self.rings(&rays, &basins);
        let (class, arc) = if rings.is_empty() {
            let (class, ring, arc) = self.judge_arc(&rays, basins.first());
            rings.extend(ring);
            (class, arc)
        } else {
            (Class::Ring, 360.0)
        };
        let hole = rings.first().and_then(|main| main.hole);
        let hole = hole.or_else(|| basins.first().map(|basin| basin.hole(&frame)));
        let Background { level: sky_level, noise } = background;
        let negative_fraction = frame.negative_fraction();
        let evidence = Evidence { hole, arc, noise, sky_level, negative_fraction };
        Ok(Verdict { class, unit: frame.sky.unit(), rings, evidence })
    }

    /// The verdict on each image, in order. With the `rayon` feature they run in parallel.
    pub fn find_each<A: Scalar, S: Data<Elem = A> + Sync>(
        &self,
        images: &[ArrayBase<S, Ix2>],
    ) -> Vec<Result<Verdict, RingError>> {
        batch::map(images, |image| self.find(image))
    }

    /// The ring around each basin that passes.
    fn rings(&self, rays: &Rays, basins: &[Basin]) -> Vec<Ring> {
        let mut rings: Vec<Ring> = Vec::new();
        for basin in basins.iter().filter(|basin| self.passes(basin, AMPLE)) {
            let Some(ridge) = ridge::around(rays, basin) else { continue };
            if !ridge.closes_above(rays, basin, ALL_BUT_OPEN) {
                continue;
            }
            // A gap between spiral arms is a hole too, so a further ring must be round and new.
            if rings.is_empty() || ridge.roughness() <= 0.1 {
                let ring = ridge.measure(rays, Some(basin));
                if !rings.iter().any(|other| other.is_same_as(&ring, &rays.frame.sky)) {
                    rings.push(ring);
                }
            }
        }
        rings
    }

    /// The class, the ring or crescent, and the degrees of ridge, where no hole is ample.
    /// `basin` is the best hole.
    fn judge_arc(&self, rays: &Rays, basin: Option<&Basin>) -> (Class, Option<Ring>, f64) {
        let arc = crescent::longest_arc(rays, basin);
        let degrees = arc.as_ref().map_or(0.0, |arc| arc.degrees);
        let arc = arc.filter(|_| degrees >= self.min_arc);

        // A small hole counts only if it is the source's own. With no round arc about it, it must
        // be larger and all but open, and makes only a crescent.
        let times = if arc.is_some() { 1.0 } else { 2.0 };
        let closed = basin.filter(|basin| self.passes(basin, times)).and_then(|basin| {
            let ridge = ridge::around(rays, basin)?;
            let is_arc = arc.is_some() || !ridge.closes_above(rays, basin, ALL_BUT_OPEN);
            (is_arc && ridge.peak_brightness() >= 0.5 * rays.frame.peak).then_some((basin, ridge))
        });
        let gap = arc.as_ref().map(|arc| Gap::of(rays, &arc.ridge));
        let fades = gap.as_ref().is_some_and(Gap::is_gradual);
        let is_lit = gap.is_some_and(|gap| gap.is_faintly_lit(self.min_significance));
        match (closed, arc) {
            (Some((basin, ridge)), _) if fades && ridge.closes_above(rays, basin, FAINTEST) => {
                (Class::Ring, Some(ridge.measure(rays, Some(basin))), 360.0)
            }
            (_, Some(Arc { ridge, .. })) if fades && is_lit => {
                (Class::Ring, Some(ridge.measure(rays, None)), 360.0)
            }
            (_, Some(arc)) => (Class::Crescent, Some(arc.ridge.measure(rays, None)), degrees),
            (Some((_, ridge)), None) => (Class::Crescent, Some(ridge.measure(rays, None)), 360.0),
            (None, None) => (Class::None, None, degrees),
        }
    }

    /// Whether a hole is deep beside the noise, and has so many `times` the least fill.
    fn passes(&self, basin: &Basin, times: f64) -> bool {
        basin.fill >= times * self.min_fill && basin.significance >= self.min_significance
    }
}
