//! Counting and measuring dark solitons.
//!
//! 1. The fitted cloud is subtracted, and what is left shows the stripes' [`direction`].
//! 2. It is summed along the stripes, in a few [`bands`] that lie side by side.
//! 3. The bands add up to a profile, which a [`scan`] rids of broad structure and divides by its
//!    noise. The sublevel H0 bars of that profile are the dips.
//! 4. A dip that lasts, and lies well below the smooth cloud, is a soliton. The gap between the
//!    bright shoulders of two solitons lasts too, but lacks no atoms.
//! 5. The bands give each soliton's own tilt, along which it is [`measure`]d, unless it is a
//!    [`fringe`].
//!
//! Steps 1 to 3 run for the cloud's long axis and for the stripes' directions, at each scale. The
//! view with the strongest dips is the main one, and the others add the stripes that cross it.

mod bands;
mod direction;
mod fringe;
mod measure;
mod results;
mod scan;

use ndarray::{ArrayBase, ArrayRef2, Data, Ix2};
use tda_core::{Scalar, batch};

use crate::error::{require, require_not_negative};
use crate::fit::Fitted;
use crate::numeric::{SMOOTHING_PER_WIDTH, sine_between};
use crate::{FeatureVector, SolitonError, ThomasFermi};
use bands::Bands;
pub use results::{Detection, Profile, Soliton};
use scan::{Dip, Scan};

/// The coarsest smoothing that is tried, as a share of the cloud's long radius.
const SMOOTHING_PER_RADIUS: f64 = 1.0 / 40.0;

/// A soliton's bar lasts at least this share of the significance threshold, and is born at least
/// half of that below zero.
const LIFESPAN_SHARE: f64 = 0.9;

/// A second view must move the stripes' ends by this many times the smoothing: about 12° in a
/// cloud that is nearly round.
const NEW_VIEW: f64 = 7.0;

/// The sine of the largest tilt with which a soliton is taken from a second view.
const MOST_TILT: f64 = 0.14;

/// Finds dark solitons, with no training, in a cloud of any position, size and direction.
///
/// The stripes of one image need not be parallel. One that goes on outside the cloud is a fringe of
/// the probe light, and is left out.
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
        let cloud = self.fit.report(&fitted);
        let (main, others) = self.views(&fitted)?;
        let found = self.solitons(&fitted, &main, &others)?;
        let mut solitons = Vec::from_iter(found.into_iter().map(|(_, soliton)| Soliton {
            row: soliton.row + fitted.pixels.origin.0,
            col: soliton.col + fitted.pixels.origin.1,
            ..soliton
        }));
        solitons.sort_by(|a, b| a.position.total_cmp(&b.position));
        Ok(Detection { cloud, solitons, profile: main.into_profile()? })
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
        let fitted = self.fit.solve(image)?;
        let (main, others) = self.views(&fitted)?;
        let solitons = self.solitons(&fitted, &main, &others)?.into_iter().map(|(dip, _)| dip);
        let faint = main.dips.iter().filter(|dip| self.margin(dip) < 1.0);
        let mut dips = Vec::from_iter(solitons.chain(faint));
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

    fn clear_dips<'a>(&self, scan: &'a Scan) -> impl Iterator<Item = &'a Dip> {
        scan.dips.iter().filter(|dip| self.margin(dip) >= 1.0)
    }

    /// The view with the strongest dips, and the views at its scale in quite other directions.
    fn views(&self, fitted: &Fitted) -> Result<(Scan, Vec<Scan>), SolitonError> {
        let (cloud, sign) = (&fitted.cloud, if self.antidark { -1.0 } else { 1.0 });
        let coarsest = match self.width {
            Some(width) => width * SMOOTHING_PER_WIDTH,
            None => (cloud.long_radius * SMOOTHING_PER_RADIUS).clamp(1.0, 300.0),
        };
        let halved = |&scale: &f64| (self.width.is_none() && scale >= 2.0).then_some(scale / 2.0);
        let axis = cloud.angle.to_radians();
        let along_axis = Bands::new(fitted, axis);

        let mut scans = Vec::new();
        for smoothing in std::iter::successors(Some(coarsest), halved) {
            scans.push(Scan::new(along_axis.clone(), smoothing, sign)?);
            for angle in direction::of_stripes(fitted, smoothing)? {
                // A turn shows nothing new unless it moves the stripes' dense part, which is about
                // half of them, by the smoothing.
                if sine_between(angle, axis) * 0.5 * cloud.short_radius > smoothing {
                    scans.push(Scan::new(Bands::new(fitted, angle), smoothing, sign)?);
                }
            }
        }
        // The first view is the likeliest, so another must beat it by more than noise could.
        let strength = |index: usize| {
            let head_start = if index == 0 { self.min_significance.powi(2) } else { 0.0 };
            head_start
                + self.clear_dips(&scans[index]).map(|dip| dip.significance.powi(2)).sum::<f64>()
        };
        let strongest = (0..scans.len()).max_by(|&a, &b| strength(a).total_cmp(&strength(b)));
        let main = scans.remove(strongest.unwrap_or(0));
        scans.retain(|scan| {
            let turn = sine_between(scan.bands.angle, main.bands.angle);
            scan.smoothing == main.smoothing
                && turn * cloud.short_radius > NEW_VIEW * scan.smoothing
        });
        Ok((main, scans))
    }

    /// The solitons of the main view, and those of the others that it misses, in the coordinates of
    /// `fitted`.
    fn solitons<'a>(
        &self,
        fitted: &Fitted,
        main: &'a Scan,
        others: &'a [Scan],
    ) -> Result<Vec<(&'a Dip, Soliton)>, SolitonError> {
        let cloud = &fitted.cloud;
        let mut found: Vec<(&Dip, Soliton)> = Vec::new();
        for (rank, scan) in std::iter::once(main).chain(others).enumerate() {
            let (background, known) = (scan.background()?, found.len());
            for dip in self.clear_dips(scan) {
                let mut soliton = measure::soliton(scan, dip, &background, cloud)?;
                if rank > 0 {
                    // A stripe also leaves blurred dips in views that do not look along it, and a
                    // round hole shows in all of them.
                    let is_along =
                        sine_between(soliton.angle.to_radians(), scan.bands.angle) < MOST_TILT;
                    if !is_along
                        || soliton.partial
                        || found[..known].iter().any(|(_, other)| soliton.overlaps(other, cloud))
                    {
                        continue;
                    }
                    soliton.position =
                        soliton.distance_along(main.bands.angle, (cloud.row, cloud.col));
                }
                if !fringe::is_fringe(fitted, scan, dip, &soliton) {
                    found.push((dip, soliton));
                }
            }
        }
        Ok(found)
    }
}
