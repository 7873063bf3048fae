//! What a detection holds.

use tda_core::Diagram;

use crate::numeric::sine_between;
use crate::{Class, Cloud};

/// What a [`Detector`](crate::Detector) found in one image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// The fitted cloud.
    pub cloud: Cloud,
    /// The solitons, in their order along the profile.
    pub solitons: Vec<Soliton>,
    /// The profile in which the strongest of them were found.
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
    /// The direction in which positions rise, in degrees from −45 up to 135, so that they rise
    /// with the columns or with the rows.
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

impl Soliton {
    /// How far it lies from `origin` in the direction `angle`, in radians.
    pub(super) fn distance_along(&self, angle: f64, origin: (f64, f64)) -> f64 {
        (self.row - origin.0) * angle.sin() + (self.col - origin.1) * angle.cos()
    }

    /// Whether the two stay close to each other through the dense part of the cloud.
    pub(super) fn overlaps(&self, other: &Self, cloud: &Cloud) -> bool {
        let (angle, other_angle) = (self.angle.to_radians(), other.angle.to_radians());
        let gap = self.distance_along(other_angle, (other.row, other.col)).abs();
        gap + 0.4 * cloud.short_radius * sine_between(angle, other_angle) < self.width + other.width
    }
}

impl Detection {
    /// The class that the paper would give this many solitons.
    pub fn class(&self) -> Class {
        Class::of_count(self.solitons.len())
    }
}
