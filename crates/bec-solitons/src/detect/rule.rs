//! What counts as a soliton or a vortex. docs/solitons.md says the same in words.

use super::Kind;
use super::hole::Hole;
use super::stripe::Stripe;

/// A soliton lies where the profile has this share of its peak, and a vortex where the image has
/// this. In a Thomas-Fermi cloud both are within about 80% of the radius.
const LEAST_LEVEL: f64 = 0.1;
const LEAST_VORTEX_LEVEL: f64 = 0.15;

/// A soliton's mean depth along its line is at least this share of its greatest. A vortex in a
/// wide cloud has about 0.2, and one that a narrow cloud has drawn out into a stripe about 0.5.
const LEAST_SPAN: f64 = 0.38;

/// Ripples are at most this share of the density. What is stronger is the shape of the cloud.
const MOST_RIPPLE: f64 = 0.07;

/// A stripe that has broken into this many vortices is a row of them.
const ROW: usize = 3;

/// A solitonic vortex has a core of this strength, and a partial stripe has under this balance.
const LEAST_CORE: f64 = 0.1;
const LEAST_BALANCE: f64 = 0.4;

/// A round vortex lacks this share of the density beside it. A longer one, which is more like a
/// pulse of sound, must lack more, and none is less round than this.
const LEAST_VORTEX_CONTRAST: f64 = 0.25;
const LEAST_ROUNDNESS: f64 = 0.45;

/// A vortex is this many times as deep as the brightest ripples are high, or the image's median core
/// is this many. The pits of speckle have about 1.
const LEAST_OVER_RIPPLE: f64 = 2.0;
const LEAST_USUAL_OVER_RIPPLE: f64 = 1.5;

/// A soliton stands above the ripple, and a vortex's bar above the noise, by this share of the least
/// significance. Its neighbours add to the first and cut the second short.
const LESSER_SHARE: f64 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rule {
    pub(super) min_significance: f64,
    pub(super) min_depth: f64,
}

impl Rule {
    /// A stripe is a soliton if this is at least 1.
    pub(super) fn margin(&self, stripe: &Stripe) -> f64 {
        if stripe.level >= LEAST_LEVEL && stripe.span >= LEAST_SPAN && stripe.vortices < ROW {
            let over_ripple = (stripe.significance / stripe.ripple)
                .max(stripe.contrast / MOST_RIPPLE)
                / self.lesser_significance();
            self.depth_margin(stripe.significance, stripe.lifespan, stripe.contrast)
                .min(over_ripple)
        } else {
            0.0
        }
    }

    /// The factor by which a dip passes the limit that it comes closest to failing. The limits on
    /// noise and depth add up as errors do. A dip must lie below its two sides as well as the background: the
    /// gap between the bright shoulders of two solitons does only the first.
    pub(super) fn depth_margin(&self, significance: f64, lifespan: f64, contrast: f64) -> f64 {
        let over_both =
            (self.min_significance / significance).hypot(self.min_depth / contrast).recip();
        over_both.min(lifespan / self.min_significance)
    }

    /// Whether a hole that has the least significance is as deep and as round as a vortex.
    pub(super) fn is_core(&self, hole: &Hole) -> bool {
        hole.level >= LEAST_VORTEX_LEVEL
            && hole.lifespan >= self.lesser_significance()
            && hole.contrast * hole.roundness.sqrt() >= LEAST_VORTEX_CONTRAST
            && hole.roundness >= LEAST_ROUNDNESS
    }

    /// Of a core that lies on no soliton, where the median of all such has `usual_over_ripple`. One
    /// core says little: the deepest of many pits can pass, and a vortex in a wall can fail.
    pub(super) fn is_vortex(core: &Hole, usual_over_ripple: f64) -> bool {
        core.over_ripple >= LEAST_OVER_RIPPLE || usual_over_ripple >= LEAST_USUAL_OVER_RIPPLE
    }

    fn lesser_significance(&self) -> f64 {
        LESSER_SHARE * self.min_significance
    }
}

pub(super) fn kind(stripe: &Stripe) -> Kind {
    if stripe.core >= LEAST_CORE {
        Kind::SolitonicVortex
    } else if stripe.balance < LEAST_BALANCE {
        Kind::Partial
    } else {
        Kind::Kink
    }
}
