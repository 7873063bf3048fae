//! What a detection holds.

use std::fmt;

use tda_core::{Diagram, Direction};

use crate::{Class, Cloud};

/// What a [`Detector`](crate::Detector) found in one image.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Detection {
    /// The class that the paper would give this many solitons.
    pub class: Class,
    /// The number of solitons. Vortices are not among them.
    pub count: usize,
    /// The solitons, in their order along the profile.
    pub solitons: Vec<Soliton>,
    /// The vortices, by rising column.
    pub vortices: Vec<Vortex>,
    /// The `(row, col)` of the cloud's centre with its solitons filled in, from which positions count.
    pub centre: (f64, f64),
    /// The plain Thomas-Fermi fit, which gives the axis. It outlines all the atoms:
    /// a [`CloudFitter`](crate::CloudFitter) gives the condensate's own radii.
    pub cloud: Cloud,
    /// The profile along the cloud's long axis, or across the clearest soliton if that lies another
    /// way.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Profile::is_empty"))]
    pub profile: Profile,
}

/// How a soliton's depth runs along its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Kind {
    /// Dark from one side of the cloud to the other.
    Kink,
    /// Dark in only one half of the cloud.
    Partial,
    /// Much deeper at one point than at both its ends: a vortex that a narrow cloud has drawn out
    /// into a stripe.
    SolitonicVortex,
}

/// A dark stripe across a cloud. Errors are one σ of the image's noise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Soliton {
    /// Its kind.
    pub kind: Kind,
    /// The row at which it crosses the cloud's axis.
    pub row: f64,
    /// The column at which it does.
    pub col: f64,
    /// Its distance from the cloud's centre in the direction of the [`Profile`], in pixels.
    pub position: f64,
    /// The error of its position, across the stripe.
    pub position_error: f64,
    /// The fraction of the local density that is missing, on average along it; for an antidark
    /// soliton, that is added.
    pub depth: f64,
    /// The error of the depth.
    pub depth_error: f64,
    /// The full width at half depth, in pixels.
    pub width: f64,
    /// The direction of the stripe's normal, in degrees in [0, 180).
    pub angle: f64,
    /// How far the profile falls below the smooth cloud, in σ of the image's own noise.
    pub significance: f64,
    /// The lifespan of its bar, in σ: how far it lies below the lower of the two ridges that part
    /// it from any deeper dip.
    pub lifespan: f64,
    /// Whether it is [`Kind::Partial`]. The depth is then that of its dark half.
    pub partial: bool,
    /// Its position and width in µm, if the pixel size was given.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub micrometres: Option<Micrometres>,
}

/// A round hole in a cloud.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Vortex {
    /// The row of its core.
    pub row: f64,
    /// The column of its core.
    pub col: f64,
    /// The fraction of the local density that is missing there.
    pub depth: f64,
    /// Its full width at half depth in the smoothed image, in pixels.
    pub width: f64,
    /// Its depth in the smoothed image, in σ of the noise.
    pub significance: f64,
    /// Its position and width in µm, if the pixel size was given.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub micrometres: Option<Micrometres>,
}

/// A position and a width at the atoms.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Micrometres {
    /// The row times the pixel size.
    pub row_um: f64,
    /// The column times the pixel size.
    pub col_um: f64,
    /// The width times the pixel size.
    pub width_um: f64,
}

/// A cloud summed along its stripes. The density, the background and the score have one value
/// for each position.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Profile {
    /// The direction in which positions rise, in degrees from −45 up to 135, so that they rise
    /// with the columns or with the rows.
    pub angle: f64,
    /// The distance from the cloud's centre in pixels, in even steps.
    pub positions: Vec<f64>,
    /// The smoothed density, as a fraction of the background's peak.
    pub density: Vec<f64>,
    /// The density with no solitons, in the same unit.
    pub background: Vec<f64>,
    /// The density less the background, in σ of the noise. For antidark solitons its sign is turned.
    pub score: Vec<f64>,
    /// The dips: the sublevel H0 bars of the levelled profile that reach below the background, in σ
    /// of the noise. Both its ends are taken as older than any dip.
    pub diagram: Diagram,
    /// The position of each of those bars.
    pub dips: Vec<f64>,
}

impl Detection {
    /// The class that the paper would give this many solitons.
    pub fn class(&self) -> Class {
        self.class
    }

    /// The same with an empty profile, which is most of its size and is then not serialised.
    #[must_use]
    pub fn without_profile(self) -> Self {
        Self { profile: Profile::default(), ..self }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Kink => "kink",
            Self::Partial => "partial",
            Self::SolitonicVortex => "solitonic-vortex",
        })
    }
}

impl Micrometres {
    /// From a row, a column and a width in pixels.
    pub(crate) fn new(lengths: [f64; 3], pixel_size: Option<f64>) -> Option<Self> {
        let size = pixel_size?;
        let [row_um, col_um, width_um] = lengths.map(|length| length * size);
        Some(Self { row_um, col_um, width_um })
    }
}

impl Profile {
    /// The mean position of the denser atoms, once each soliton is bridged for `reach` times its
    /// width to each side. A soliton pushes the centre of a fit away from itself.
    pub(super) fn centre_without(&self, solitons: &[Soliton], reach: f64) -> f64 {
        const THIN: f64 = 0.2;
        let is_clear = |position: f64| {
            solitons.iter().all(|s| (position - s.position).abs() > reach * s.width)
        };
        let samples =
            self.positions.iter().zip(&self.density).filter(|(position, _)| is_clear(**position));
        let samples = Vec::from_iter(
            samples.map(|(&position, density)| (position, (density - THIN).max(0.0))),
        );
        let (mut atoms, mut moment) = (0.0, 0.0);
        for pair in samples.windows(2) {
            let ((left, a), (right, b)) = (pair[0], pair[1]);
            atoms += (right - left) * (a + b) / 2.0;
            moment += (right - left) * (a * (2.0 * left + right) + b * (left + 2.0 * right)) / 6.0;
        }
        if atoms > 0.0 { moment / atoms } else { 0.0 }
    }

    /// Whether it has no positions.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }
}

impl Default for Profile {
    fn default() -> Self {
        let diagram =
            Diagram::new(Direction::Rising, vec![Vec::new()]).expect("there is no bar to refuse");
        let [positions, density, background, score, dips] = Default::default();
        Self { angle: 0.0, positions, density, background, score, diagram, dips }
    }
}
