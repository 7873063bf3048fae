//! The default verdict, from the cubical persistence of the image at full resolution.
//!
//! 1. Superlevel persistence proposes the holes. A circle through the bright pixels proposes an arc.
//! 2. Rays follow the ridge around each proposal, and every ridge is measured in the same way.
//! 3. One short rule decides on those measurements, and gives its reason.

mod candidate;
mod circle;
mod flood;
mod holes;
mod measure;
mod motion;
mod pattern;
mod polarisation;
mod rays;
mod ridge;
mod rule;
mod seeds;
mod verdict;

use std::cmp::Reverse;

use ndarray::{ArrayRef2, AsArray, Ix2};
use tda_core::options::{check_not_negative, check_range, require};
use tda_core::{Scalar, batch};
use tda_filtrations::Cubical;

use crate::background::Background;
use crate::frame::{Empty, Framing};
use crate::{Beam, Class, Frame, RingError, Sky, SkyLength};
use candidate::Candidate;
use flood::Flood;
use holes::Basin;
pub use holes::Hole;
pub use measure::{Mode, Profile, Ring};
pub use motion::{Cylinder, Motion};
pub use polarisation::{Polarisation, StokesFrames};
use rays::Rays;
use ridge::{Ridge, Search};
pub use rule::Reason;
use rule::Rule;
use seeds::Seed;
pub use verdict::{Evidence, Verdict};

/// The most scatter, over the diameter, of a ring after the main one. A gap between spiral arms is
/// a hole too.
const FURTHER_RING: f64 = 0.1;

/// The least significance of a hole, after the fullest, whose ridge is followed.
const FURTHER_HOLE: f64 = 1.5;

/// Two ridges within this share of the radius of one another are one.
const SAME_RIDGE: f64 = 0.2;

/// Tells rings and crescents from everything else, and measures them.
///
/// The verdict does not depend on the image's size, flux unit, pedestal or field of view, or on
/// where the source sits. See the [crate's example](crate).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct RingFinder {
    framing: Framing,
    rule: Rule,
    noise: Option<f64>,
    centre: Option<(f64, f64)>,
    diameters: Option<[SkyLength; 2]>,
    profile: bool,
}

impl Default for RingFinder {
    fn default() -> Self {
        Self::new()
    }
}

impl RingFinder {
    /// The default rule, on an image with no pixel scale.
    pub fn new() -> Self {
        Self {
            framing: Framing::default(),
            rule: Rule { min_fill: 0.0, min_significance: 0.0, min_arc: 180.0 },
            noise: None,
            centre: None,
            diameters: None,
            profile: false,
        }
    }

    /// The pixel scale and the directions of the axes.
    pub fn sky(self, sky: Sky) -> Self {
        Self { framing: Framing { sky, ..self.framing }, ..self }
    }

    /// Looks only at a square of this side about the image's middle, in the sky's unit.
    pub fn field_of_view(self, side: impl Into<SkyLength>) -> Self {
        Self { framing: Framing { field_of_view: Some(side.into()), ..self.framing }, ..self }
    }

    /// First blurs with a Gaussian of this full width at half maximum, in the sky's unit, or with
    /// any other [`Beam`].
    pub fn beam(self, beam: impl Into<Beam>) -> Self {
        Self { framing: Framing { beam: Some(beam.into()), ..self.framing }, ..self }
    }

    /// Measures about this point of the input, in place of a fitted centre.
    ///
    /// With this or [`diameters`](Self::diameters), an image with anything above its sky there
    /// has a ring, a crescent or a [`candidate`](Verdict::candidate).
    pub fn centre(self, row: f64, col: f64) -> Self {
        Self { centre: Some((row, col)), ..self }
    }

    /// Looks for the ridge only between circles of these two diameters, in the sky's unit.
    pub fn diameters(self, least: impl Into<SkyLength>, most: impl Into<SkyLength>) -> Self {
        Self { diameters: Some([least.into(), most.into()]), ..self }
    }

    /// Whether each ring gets its unwrapped [`Profile`].
    pub fn profile(self, profile: bool) -> Self {
        Self { profile, ..self }
    }

    /// The least [`Hole::fill`] of a ring's hole. There is no limit by default: a beam leaves
    /// little of a true ring's.
    pub fn min_fill(self, share: f64) -> Self {
        Self { rule: Rule { min_fill: share, ..self.rule }, ..self }
    }

    /// The least [`Hole::significance`] of a ring's hole. There is no limit by default.
    pub fn min_significance(self, sigmas: f64) -> Self {
        Self { rule: Rule { min_significance: sigmas, ..self.rule }, ..self }
    }

    /// The least arc of a crescent, in degrees: 180 by default.
    pub fn min_arc(self, degrees: f64) -> Self {
        Self { rule: Rule { min_arc: degrees, ..self.rule }, ..self }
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
        check_not_negative("the least fill", self.rule.min_fill)?;
        check_not_negative("the least significance", self.rule.min_significance)?;
        check_range("the least arc", self.rule.min_arc, 90.0..=360.0)?;
        check_not_negative("the noise", self.noise.unwrap_or(0.0))?;
        if let Some((row, col)) = self.centre {
            check_range("the centre's row", row, -1e9..=1e9)?;
            check_range("the centre's column", col, -1e9..=1e9)?;
        }
        if let Some([least, most]) = self.diameters {
            let (least, most) = (least.value(), most.value());
            check_not_negative("the smallest diameter", least)?;
            require(most > least, "the largest diameter", most, "above the smallest")?;
        }
        self.framing.check()
    }

    /// The image as [`find`](Self::find) sees it, after any blur and crop.
    ///
    /// # Errors
    /// As [`find`](Self::find).
    pub fn frame<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Frame, RingError> {
        self.check()?;
        self.framing.frame(image, Empty::Sky)
    }

    /// The verdict on one image. NaN pixels count as empty sky.
    ///
    /// # Errors
    /// A [`RingError`] for an empty image, an infinite pixel or an option out of range.
    pub fn find<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Verdict, RingError> {
        self.judge(&self.frame(image)?, |_, _| ())
    }

    /// The verdict on each image, in order. With the `rayon` feature they run in parallel.
    pub fn find_each<'a, A: Scalar>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Vec<Result<Verdict, RingError>> {
        batch::map(&batch::views(images), |image| self.find(image))
    }

    /// `measure_more` adds to each ring that is reported.
    fn judge(
        &self,
        frame: &Frame,
        measure_more: impl Fn(&Rays, &mut Ring),
    ) -> Result<Verdict, RingError> {
        let diagram = Cubical::superlevel().locate(&frame.pixels)?;
        let peaks = diagram.diagram().bars(0)?;
        let mut background = Background::of_pixels(frame.values()).bounded_by_peaks(peaks);
        background.noise = self.noise.unwrap_or(background.noise);
        let basins = holes::basins(frame, background, diagram.bars(1)?);
        let rays = Rays::new(frame, background);

        let judged = self.candidates(&rays, &basins)?;
        let reason = judged.first().map_or(Reason::NoRidge, |&(reason, _)| reason);
        let is_further_ring = |(reason, it): &&(Reason, Candidate)| {
            *reason == Reason::Closed && it.roughness <= FURTHER_RING
        };
        let listed =
            judged.first().into_iter().chain(judged.iter().skip(1).filter(is_further_ring));
        let mut rings = Vec::from_iter(listed.map(|(_, it)| Ring {
            profile: self.profile.then(|| Profile::new(&rays, &it.ridge)),
            ..it.measure(&rays)
        }));
        rings.iter_mut().for_each(|ring| measure_more(&rays, ring));

        let fullest = || basins.first().map(|basin| basin.hole(frame, background.level));
        let evidence = Evidence {
            hole: rings.first().and_then(|best| best.hole).or_else(fullest),
            arc: rings.first().map_or(0.0, |best| best.arc),
            noise: background.noise,
            sky_level: background.level,
            negative_fraction: frame.negative_fraction(),
        };
        let (class, unit) = (reason.class(), frame.sky.unit());
        let candidate = rings.pop_if(|_| class == Class::None);
        Ok(Verdict { class, reason, unit, time: None, rings, candidate, evidence })
    }

    /// Every ridge with the rule's decision on it. Those that passed the most tests come first, and
    /// among them those around the fullest holes.
    fn candidates<'a>(
        &self,
        rays: &Rays,
        basins: &'a [Basin],
    ) -> Result<Vec<(Reason, Candidate<'a>)>, RingError> {
        let search = self.search(rays)?;
        let mut judged: Vec<(Reason, Candidate)> = Vec::new();
        let mut flood = Flood::new(rays.frame);
        let mut add = |judged: &mut Vec<(Reason, Candidate<'a>)>, ridge: Option<Ridge>| {
            let Some(ridge) = ridge else { return };
            let is_known = |(reason, it): &(Reason, Candidate)| {
                *reason == Reason::Closed && it.ridge.distance(ridge.circle()) < SAME_RIDGE
            };
            if !judged.iter().any(is_known) {
                let candidate = Candidate::new(rays, ridge, basins, &mut flood);
                judged.push((self.rule.decide(&candidate), candidate));
            }
        };
        for (rank, basin) in basins.iter().enumerate() {
            // Noise makes many holes, on the sky and on a ridge, and following them takes time.
            let is_on_ring = |(reason, it): &(Reason, Candidate)| {
                *reason == Reason::Closed && it.ridge.covers(basin.centre)
            };
            if rank == 0 || (basin.significance >= FURTHER_HOLE && !judged.iter().any(is_on_ring)) {
                add(&mut judged, search.follow(rays, Seed::of_hole(rays, basin)));
            }
        }
        if let Some(centre) = search.centre {
            add(&mut judged, search.follow(rays, Seed::about(rays, centre)));
        }
        if judged.iter().all(|&(reason, _)| reason != Reason::Closed) {
            add(&mut judged, Seed::of_bright_pixels(rays).and_then(|it| search.follow(rays, it)));
        }
        if judged.is_empty() && (self.centre.is_some() || self.diameters.is_some()) {
            let centre = search.centre.unwrap_or_else(|| seeds::centre_of_light(rays));
            add(&mut judged, search.brightest_points(rays, centre));
        }
        judged.sort_by_key(|&(reason, _)| Reverse(reason));
        Ok(judged)
    }

    fn search(&self, rays: &Rays) -> Result<Search, RingError> {
        let radius = |diameter: SkyLength| {
            Ok::<_, RingError>(0.5 * diameter.on(&rays.frame.sky, "a diameter")? / rays.unit())
        };
        let radii = match self.diameters {
            Some([least, most]) => [radius(least)?, radius(most)?],
            None => [0.0, f64::INFINITY],
        };
        Ok(Search { centre: self.centre.map(|centre| rays.of_input(centre)), radii })
    }
}
