//! Counting and measuring dark solitons.
//!
//! 1. The fitted cloud is subtracted, and what is left shows the stripes' [`direction`].
//! 2. It is summed along the stripes, in a few [`bands`] that lie side by side.
//! 3. The bands add up to a profile, which a [`scan`] rids of broad structure and divides by its
//!    noise. The sublevel H0 bars of that profile are the dips.
//! 4. A dip that lasts, and lies well below the smooth cloud, is a soliton. The gap between the
//!    bright shoulders of two solitons lasts too, but lacks no atoms.
//! 5. The bands give each soliton's own tilt, along which it is [`measure`]d.
//!
//! Steps 1 to 3 run for the cloud's long axis and for the stripes' direction, at each scale, and
//! the view with the strongest dips is kept.

mod bands;
mod direction;
mod measure;
mod scan;

use ndarray::{ArrayBase, ArrayRef2, Data, Ix2};
use tda_core::{Diagram, Scalar, batch};

use crate::error::{require, require_not_negative};
use crate::fit::Fitted;
use crate::numeric::SMOOTHING_PER_WIDTH;
use crate::{Class, Cloud, FeatureVector, SolitonError, ThomasFermi};
use bands::Bands;
use scan::{Dip, Scan};

/// The coarsest smoothing that is tried, as a share of the cloud's long radius.
const SMOOTHING_PER_RADIUS: f64 = 1.0 / 40.0;

/// A soliton's bar lasts at least this share of the significance threshold, and is born at least
/// half of that below zero.
const LIFESPAN_SHARE: f64 = 0.9;

/// Finds dark solitons, with no training, in a cloud of any position, size and direction.
///
/// The stripes of one image must be roughly parallel: each may tilt by about 15° from their common
/// direction.
///
/// ```
/// use bec_solitons::{Detector, Simulator};
///
/// let shot = Simulator::new().solitons(1).shot(0)?;
/// let detection = Detector::new().detect(&shot.image)?;
/// assert!((detection.solitons[0].col - shot.solitons[0].col).abs() < 1.5);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Detector {
    fit: ThomasFermi,
    min_significance: f64,
    min_depth: f64,
    width: Option<f64>,
    antidark: bool,
}

/// What a [`Detector`] found in one image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// The fitted cloud.
    pub cloud: Cloud,
    /// The solitons, in their order along the profile.
    pub solitons: Vec<Soliton>,
    /// The profile in which they were found.
    pub profile: Profile,
}

/// A dark stripe across a cloud.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Soliton {
    /// The row at which it crosses the cloud's axis.
    pub row: f64,
    /// The column at which it does.
    pub col: f64,
    /// The fraction of the local density that is missing; for an antidark soliton, that is added.
    pub depth: f64,
    /// The full width at half depth, in pixels.
    pub width: f64,
    /// The direction of the stripe's normal, in degrees in [0, 180).
    pub angle: f64,
    /// How far the profile falls below the smooth cloud, in σ of the image's own noise.
    pub significance: f64,
    /// The lifespan of its bar, in σ: how far it lies below the lower of the two ridges that part
    /// it from any deeper dip.
    pub lifespan: f64,
    /// Where it lies on the [`Profile`].
    pub position: f64,
    /// Whether it crosses only one half of the cloud. The depth is then that of this half.
    pub partial: bool,
}

/// A cloud summed along its stripes. The vectors have one value for each position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The direction in which positions rise, in degrees in [0, 180).
    pub angle: f64,
    /// The distance from the cloud's centre, in steps of one pixel.
    pub positions: Vec<f64>,
    /// The smoothed density, as a fraction of the fitted cloud's peak in this profile.
    pub density: Vec<f64>,
    /// The density with no solitons, in the same unit.
    pub background: Vec<f64>,
    /// The density less all that is much wider than a soliton, in σ of the noise. For antidark
    /// solitons its sign is turned.
    pub score: Vec<f64>,
    /// The dips: the finite sublevel H0 bars of `score`, with both its ends taken as older than any
    /// dip.
    pub diagram: Diagram,
}

impl Default for Detector {
    fn default() -> Self {
        Self::new()
    }
}

impl Detector {
    /// Takes dips of at least 7σ and 6% of the local density, of any width.
    pub fn new() -> Self {
        let fit = ThomasFermi::new();
        Self { fit, min_significance: 7.0, min_depth: 0.06, width: None, antidark: false }
    }

    /// Sets how the cloud is fitted: with a known offset, or in a region of interest.
    pub fn fit(self, fit: ThomasFermi) -> Self {
        Self { fit, ..self }
    }

    /// The least [significance](Soliton::significance). The [lifespan](Soliton::lifespan) must be
    /// 0.9 of it.
    pub fn min_significance(self, min_significance: f64) -> Self {
        Self { min_significance, ..self }
    }

    /// The least fraction of the density that a dip must lack in the smoothed profile. It keeps
    /// ripples out of images with little noise.
    pub fn min_depth(self, min_depth: f64) -> Self {
        Self { min_depth, ..self }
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

    /// The cloud and the solitons in `image`.
    ///
    /// # Errors
    /// As for [`ThomasFermi::fit`], and [`SolitonError::InvalidOption`].
    pub fn detect<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Detection, SolitonError> {
        self.check()?;
        let fitted = self.fit.solve(image)?;
        let (scan, cloud) = (self.best_scan(&fitted)?, self.fit.report(&fitted));
        let background = scan.background()?;
        let dips = scan.dips.iter().filter(|dip| self.margin(dip) >= 1.0);
        let mut solitons: Vec<_> = dips
            .map(|dip| measure::soliton(&scan, dip, &background, &cloud))
            .collect::<Result<_, _>>()?;
        solitons.sort_by(|a, b| a.position.total_cmp(&b.position));
        Ok(Detection { cloud, solitons, profile: scan.into_profile(&background)? })
    }

    /// The detection in each image, in order. With the `rayon` feature they run in parallel.
    pub fn detect_each<A: Scalar, S: Data<Elem = A> + Sync>(
        &self,
        images: &[ArrayBase<S, Ix2>],
    ) -> Vec<Result<Detection, SolitonError>> {
        batch::map(images, |image| self.detect(image))
    }

    /// The features of [`FeatureSet::Dips`](crate::FeatureSet::Dips).
    pub(crate) fn dip_features<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        cutoff: f64,
    ) -> Result<FeatureVector, SolitonError> {
        let mut dips = self.best_scan(&self.fit.solve(image)?)?.dips;
        dips.retain(|dip| dip.bar.lifespan() > cutoff && self.margin(dip) > 0.0);
        dips.sort_by(|a, b| self.margin(b).total_cmp(&self.margin(a)));
        let mut features = [0.0; 6];
        for (rank, dip) in dips.iter().take(3).enumerate() {
            // Levelling off keeps a few very clear dips from setting the scale of a linear model.
            features[rank] = 1.0 / (1.0 + self.margin(dip).powi(-4));
            features[3 + rank] = dip.depth;
        }
        Ok(features)
    }

    /// Checks the options, as every detection does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        self.fit.check()?;
        let significance = self.min_significance;
        let is_positive = significance > 0.0 && significance.is_finite();
        require(is_positive, "the least significance", significance, "finite and above 0")?;
        require_not_negative("the least depth", self.min_depth)?;
        let width = self.width.unwrap_or(1.0);
        require((1.0..=1000.0).contains(&width), "the width", width, "from 1 to 1000 pixels")
    }

    /// The factor by which a dip passes the threshold that it comes closest to failing.
    fn margin(&self, dip: &Dip) -> f64 {
        let sharpness = dip.bar.lifespan().min(-2.0 * dip.bar.birth);
        let over_noise = dip.significance.min(sharpness / LIFESPAN_SHARE) / self.min_significance;
        over_noise.min(dip.depth / self.min_depth)
    }

    fn best_scan(&self, fitted: &Fitted) -> Result<Scan, SolitonError> {
        let sign = if self.antidark { -1.0 } else { 1.0 };
        let coarsest = match self.width {
            Some(width) => width * SMOOTHING_PER_WIDTH,
            None => (fitted.cloud.long_radius * SMOOTHING_PER_RADIUS).clamp(1.0, 300.0),
        };
        let halved = |&scale: &f64| (self.width.is_none() && scale >= 2.0).then_some(scale / 2.0);
        let along_axis = Bands::new(fitted, fitted.cloud.angle.to_radians());

        let mut scans = Vec::new();
        for smoothing in std::iter::successors(Some(coarsest), halved) {
            scans.push(Scan::new(along_axis.clone(), smoothing, sign)?);
            if let Some(angle) = direction::of_stripes(fitted, smoothing)? {
                scans.push(Scan::new(Bands::new(fitted, angle), smoothing, sign)?);
            }
        }
        let strength = |scan: &Scan| -> f64 {
            let solitons = scan.dips.iter().filter(|dip| self.margin(dip) >= 1.0);
            solitons.map(|dip| dip.significance.powi(2)).sum()
        };
        // The first view is the likeliest, so another must beat it by more than noise could.
        let mut best = scans.remove(0);
        let mut to_beat = strength(&best) + self.min_significance.powi(2);
        for scan in scans {
            if strength(&scan) > to_beat {
                (to_beat, best) = (strength(&scan), scan);
            }
        }
        Ok(best)
    }
}

impl Detection {
    /// The class that the paper would give this many solitons.
    pub fn class(&self) -> Class {
        Class::of_count(self.solitons.len())
    }
}
