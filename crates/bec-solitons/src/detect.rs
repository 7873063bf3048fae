//! Counting and measuring dark solitons and vortices.
//!
//! The fitted cloud says only where to look. At each scale, persistence proposes candidates in the
//! smoothed [`field`]: the dips of the profile of a [`section`] in each likely [`direction`], and
//! the [`hole`]s of the image. Each dip is measured as a [`stripe`], in units of the local
//! [`noise`], and each hole against the [`ripple`] too. The [`rule`] decides from those measurements
//! alone.

mod background;
mod direction;
mod field;
mod hole;
mod noise;
mod results;
mod ripple;
mod rule;
mod search;
mod section;
mod stripe;

use ndarray::{Array2, ArrayRef2, AsArray, Ix2, s};
use tda_core::options::{check_finite_not_negative, check_positive, check_range};
use tda_core::{Scalar, batch};

use crate::error::check_pixel_size;
use crate::fit::Fitted;
use crate::{Class, FeatureVector, SolitonError, ThomasFermi};
pub use results::{Detection, Kind, Micrometres, Profile, Soliton, Vortex};
use rule::Rule;
use search::Search;

/// A soliton's tails and bright shoulders reach about this many full widths from its centre.
const REACH: f64 = 1.7;

/// Finds dark solitons and vortices, with no training, in a convex cloud of any size and direction.
///
/// A soliton is a dip in the cloud's profile that has atoms on both sides and is dark along much of
/// its length. A vortex is a round hole that is on no soliton. The stripes of one image need not be
/// parallel, and the fringes of the probe light count as noise.
///
/// ```
/// use bec_solitons::{Detector, Simulator, Trap};
///
/// let shot = Simulator::new().trap(Trap::Box).solitons(1).vortices(2).shot(0)?;
/// let detection = Detector::new().detect(&shot.image)?;
/// assert!((detection.solitons[0].col - shot.solitons[0].col).abs() < 1.5);
/// assert_eq!(detection.vortices.len(), 2);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Detector {
    fit: ThomasFermi,
    rule: Rule,
    width: Option<f64>,
    antidark: bool,
    pixel_size: Option<f64>,
}

impl Default for Detector {
    fn default() -> Self {
        Self::new()
    }
}

impl Detector {
    /// Takes dips of at least 7σ and 11% of the local density, of any width.
    pub fn new() -> Self {
        let (fit, rule) = (ThomasFermi::new(), Rule { min_significance: 7.0, min_depth: 0.11 });
        Self { fit, rule, width: None, antidark: false, pixel_size: None }
    }

    /// Sets how the cloud is found: with a known offset, or in a region of interest.
    pub fn thomas_fermi(self, fit: ThomasFermi) -> Self {
        Self { fit, ..self }
    }

    /// The least [significance](Soliton::significance) of a soliton or a vortex, and the least
    /// [lifespan](Soliton::lifespan) of a soliton's bar.
    pub fn min_significance(self, min_significance: f64) -> Self {
        Self { rule: Rule { min_significance, ..self.rule }, ..self }
    }

    /// The least fraction of the density that a soliton must lack in the smoothed profile, which
    /// keeps sound waves out. It adds in quadrature to what the least significance asks for.
    pub fn min_depth(self, min_depth: f64) -> Self {
        Self { rule: Rule { min_depth, ..self.rule }, ..self }
    }

    /// Looks only at the scale of solitons that are about `width` pixels wide at half depth.
    pub fn width(self, width: f64) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Looks for stripes that are denser than the cloud around them. For bright solitons with no
    /// cloud around them, use a [`BrightDetector`](crate::BrightDetector).
    pub fn antidark(self, antidark: bool) -> Self {
        Self { antidark, ..self }
    }

    /// The side of a pixel at the atoms, in µm. Results then have [`Micrometres`] too.
    pub fn pixel_size(self, micrometres: f64) -> Self {
        Self { pixel_size: Some(micrometres), ..self }
    }

    /// The cloud, the solitons and the vortices in `image`.
    ///
    /// # Errors
    /// As for [`ThomasFermi::fit`], and [`SolitonError::InvalidOption`].
    pub fn detect<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Detection, SolitonError> {
        self.check()?;
        let fitted = self.fit.solve(image)?;
        let cloud = self.fit.report(&fitted);
        let Search { stripes, holes, mut profile } = Search::run(self, &fitted, 1.0)?;
        let (sin, cos) = profile.angle.to_radians().sin_cos();
        let in_um = |row, col, width| Micrometres::new([row, col, width], self.pixel_size);
        let mut solitons = Vec::from_iter(stripes.iter().map(|stripe| {
            let soliton @ Soliton { row, col, width, .. } = stripe.soliton(rule::kind(stripe));
            let position = (row - cloud.row) * sin + (col - cloud.col) * cos;
            Soliton { position, micrometres: in_um(row, col, width), ..soliton }
        }));
        solitons.sort_by(|a, b| a.position.total_cmp(&b.position));
        let shift = profile.centre_without(&solitons, REACH);
        profile
            .positions
            .iter_mut()
            .chain(&mut profile.dips)
            .for_each(|position| *position -= shift);
        solitons.iter_mut().for_each(|soliton| soliton.position -= shift);
        let centre = (cloud.row + shift * sin, cloud.col + shift * cos);
        let mut vortices = Vec::from_iter(holes.iter().map(|hole| {
            let vortex @ Vortex { row, col, width, .. } = hole.vortex;
            Vortex { micrometres: in_um(row, col, width), ..vortex }
        }));
        vortices.sort_by(|a, b| a.col.total_cmp(&b.col));
        let count = solitons.len();
        Ok(Detection {
            class: Class::of_count(count),
            count,
            solitons,
            vortices,
            centre,
            cloud,
            profile,
        })
    }

    /// The detection in each image, in order. With the `rayon` feature they run in parallel.
    pub fn detect_each<'a, A: Scalar>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Vec<Result<Detection, SolitonError>> {
        batch::map(&batch::views(images), |image| self.detect(image))
    }

    /// The pixels of `fitted`, with NaN on each soliton and vortex.
    pub(crate) fn mask_excitations(&self, fitted: &Fitted) -> Result<Array2<f64>, SolitonError> {
        let Search { stripes, holes, .. } = Search::run(self, fitted, 1.0)?;
        let (mut pixels, origin) =
            (fitted.pixels.view().as_standard_layout().into_owned(), fitted.pixels.origin);
        let (rows, cols) = pixels.dim();
        let between = |[low, high]: [f64; 2], len: usize| {
            (low.ceil() as usize).min(len)..((high + 1.0) as usize).min(len)
        };
        let mut mask = |row: usize, ends: [f64; 2]| {
            let masked = between(ends.map(|col| col - origin.1), cols);
            pixels.slice_mut(s![row, masked]).fill(f64::NAN);
        };
        for line in stripes.iter().map(|stripe| stripe.line) {
            for row in 0..rows {
                mask(row, line.columns_within(REACH * line.width, origin.0 + row as f64));
            }
        }
        for Vortex { row: centre, col, width, .. } in holes.into_iter().map(|hole| hole.vortex) {
            for row in between([-width, width].map(|down| centre + down - origin.0), rows) {
                let half =
                    (width * width - (origin.0 + row as f64 - centre).powi(2)).max(0.0).sqrt();
                mask(row, [col - half, col + half]);
            }
        }
        Ok(pixels)
    }

    /// The features of [`FeatureSet::Dips`](crate::FeatureSet::Dips).
    pub(crate) fn dip_features<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        cutoff: f64,
    ) -> Result<FeatureVector, SolitonError> {
        // A dip with half the margin of a soliton has an evidence of 1/17.
        let mut stripes = Search::run(self, &self.fit.solve(image)?, 0.5)?.stripes;
        stripes.retain(|stripe| stripe.lifespan > cutoff);
        stripes.sort_by(|a, b| self.rule.margin(b).total_cmp(&self.rule.margin(a)));
        let mut features = [0.0; 6];
        for (rank, stripe) in stripes.iter().take(3).enumerate() {
            // Levelling off keeps a few very clear dips from setting the scale of a linear model.
            features[rank] = 1.0 / (1.0 + self.rule.margin(stripe).powi(-4));
            features[3 + rank] = stripe.contrast;
        }
        Ok(features)
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        self.fit.check()?;
        check_positive("the least significance", self.rule.min_significance)?;
        check_finite_not_negative("the least depth", self.rule.min_depth)?;
        check_range("the width in pixels", self.width.unwrap_or(1.0), 1.0..=1000.0)?;
        check_pixel_size(self.pixel_size)
    }
}
