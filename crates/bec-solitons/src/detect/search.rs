//! Gathers the solitons and vortices of every scale and direction, each once.

use super::field::{FINEST, Field};
use super::hole::{Hole, holes};
use super::rule::Rule;
use super::section::{Dip, Section, WINDOW};
use super::stripe::{MOST_SLOPE, Stripe};
use super::{Detector, Profile, direction};
use crate::SolitonError;
use crate::fit::Fitted;
use crate::numeric::{SMOOTHING_PER_WIDTH, median, sine_between};

/// The smoothing is doubled up to this share of the cloud's long radius.
const COARSEST: f64 = 1.0 / 40.0;

/// Turning a section to a stripe's own line can raise its margin by about this factor.
const TURNING_GAIN: f64 = 1.6;

pub(super) struct Search {
    /// From the finest scale to the coarsest, and in each from the clearest to the faintest.
    pub(super) stripes: Vec<Stripe>,
    pub(super) holes: Vec<Hole>,
    pub(super) profile: Profile,
}

impl Search {
    /// Keeps the stripes that have at least this `margin` under the detector's rule.
    pub(super) fn run(
        detector: &Detector,
        fitted: &Fitted,
        margin: f64,
    ) -> Result<Self, SolitonError> {
        let (rows, cols) = fitted.pixels.shape;
        let radius = fitted.cloud.long_radius.min(rows.max(cols) as f64);
        // Medians that reach over half of the radius cut off the top of the cloud, and its dips.
        let least = if radius < 2.0 * WINDOW * FINEST { 0.5 * FINEST } else { FINEST };
        let finest = detector.width.map_or(least, |width| least.max(width * SMOOTHING_PER_WIDTH));
        let coarser = |smoothing: &f64| {
            Some(2.0 * smoothing)
                .filter(|&next| detector.width.is_none() && next <= FINEST.max(COARSEST * radius))
        };
        let mut found =
            Self { stripes: Vec::new(), holes: Vec::new(), profile: Profile::default() };
        for smoothing in std::iter::successors(Some(finest), coarser) {
            found.add(detector, &Field::new(fitted, smoothing)?, margin)?;
        }
        let solitons = &found.stripes;
        found.holes.retain(|hole| !solitons.iter().any(|stripe| stripe.line.covers(hole.place())));
        let usual = median(found.holes.iter().map(|hole| hole.over_ripple)).unwrap_or(0.0);
        found.holes.retain(|hole| Rule::is_vortex(hole, usual));
        Ok(found)
    }

    fn add(&mut self, detector: &Detector, field: &Field, margin: f64) -> Result<(), SolitonError> {
        let (rule, sign) = (&detector.rule, if detector.antidark { -1.0 } else { 1.0 });
        for hole in holes(field, rule.min_significance, |hole| rule.is_core(hole))? {
            if !self.holes.iter().any(|known| known.overlaps(&hole)) {
                self.holes.push(hole);
            }
        }

        let normals = direction::normals(field, sign);
        let sections = normals.into_iter().map(|normal| Section::new(field, normal, sign));
        let sections = sections.collect::<Result<Vec<_>, _>>()?;
        let promise =
            |dip: &Dip| rule.depth_margin(dip.significance, dip.bar.lifespan(), dip.contrast);
        let mut stripes = Vec::new();
        for section in &sections {
            for dip in &section.dips {
                let is_known = |known: &Stripe| known.line.is_same(section, dip);
                if TURNING_GAIN * promise(dip) >= margin
                    && !self.stripes.iter().chain(&stripes).any(is_known)
                {
                    let stripe =
                        Stripe::measure(section, dip, &self.holes, |dip| promise(dip) >= 1.0)?;
                    stripes.extend(stripe.filter(|stripe| rule.margin(stripe) >= margin));
                }
            }
        }
        stripes.sort_by(|a, b| b.significance.total_cmp(&a.significance));

        if self.profile.is_empty() {
            // The long axis serves, unless the clearest stripe does not lie across it.
            let turn = |section: &Section| {
                stripes
                    .first()
                    .map_or(0.0, |stripe| sine_between(stripe.line.normal, section.axes.angle))
            };
            let across = sections.iter().find(|section| turn(section) <= MOST_SLOPE);
            self.profile = across.unwrap_or(&sections[0]).to_profile()?;
        }
        for stripe in stripes {
            if !self.stripes.iter().any(|known| known.is_seen_again_in(&stripe)) {
                self.stripes.push(stripe);
            }
        }
        Ok(())
    }
}
