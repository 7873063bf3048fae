//! The decision.

use super::candidate::Candidate;
use crate::Class;
use crate::background::DETECTION;

/// The most central brightness.
const DARK: f64 = 0.75;
/// The most scatter, over the diameter, of a ridge with no contrast.
const ROUND: f64 = 0.05;
/// What an even ridge around a black centre may add to that.
const RAGGED: f64 = 0.5;
/// The least share of its source that a ridge holds.
const OWN_SOURCE: f64 = 0.75;
/// The least closure of a ring.
const CLOSED: f64 = 0.07;
/// The least brightness of its dimmest stretch above its inside, in standard deviations of the noise.
const LIT: f64 = 1.0;

/// Why a verdict is what it is: the first test of the rule that its best candidate failed, or that
/// it passed them all. The variants are in the order of the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Reason {
    /// No ridge runs around any centre, so there is no candidate.
    NoRidge,
    /// The ridge is lost in the noise.
    Faint,
    /// The ridge is a blemish on a larger source.
    Blemish,
    /// The centre is nearly as bright as the ridge.
    BrightCentre,
    /// The ridge is far from a circle.
    NotRound,
    /// The ridge is open, and covers less than [`min_arc`](super::RingFinder::min_arc).
    ShortArc,
    /// The ridge closes, around a hole with less than [`min_fill`](super::RingFinder::min_fill) or
    /// [`min_significance`](super::RingFinder::min_significance).
    ShallowHole,
    /// A crescent: the ridge is open, or closes only faintly.
    Open,
    /// A ring: the ridge closes.
    Closed,
}

impl Reason {
    /// The class that follows from it.
    pub fn class(self) -> Class {
        match self {
            Self::Closed => Class::Ring,
            Self::Open => Class::Crescent,
            _ => Class::None,
        }
    }

    /// Its name in results, such as `bright-centre`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoRidge => "no-ridge",
            Self::Faint => "faint",
            Self::Blemish => "blemish",
            Self::BrightCentre => "bright-centre",
            Self::NotRound => "not-round",
            Self::ShortArc => "short-arc",
            Self::ShallowHole => "shallow-hole",
            Self::Open => "open",
            Self::Closed => "closed",
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// The limits that users set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rule {
    pub(super) min_fill: f64,
    pub(super) min_significance: f64,
    pub(super) min_arc: f64,
}

impl Rule {
    pub(super) fn decide(&self, it: &Candidate) -> Reason {
        let closes =
            it.closure >= CLOSED && it.closure * it.signal_to_noise >= LIT && it.arc >= 180.0;
        let (fill, depth) = it.basin.map_or((0.0, 0.0), |hole| (hole.fill, hole.significance));
        let is_shallow = fill < self.min_fill || depth < self.min_significance;
        // Any smooth blob has a slight dip or a faint loop beside it, but not a round one.
        let contrast = it.evenness * (1.0 - it.central_brightness.max(0.0)).powi(3);
        let failures = [
            (it.signal_to_noise < DETECTION, Reason::Faint),
            (it.source_share < OWN_SOURCE, Reason::Blemish),
            (it.central_brightness > DARK, Reason::BrightCentre),
            (it.roughness > ROUND + RAGGED * contrast, Reason::NotRound),
            (!closes && it.arc < self.min_arc, Reason::ShortArc),
            (closes && is_shallow, Reason::ShallowHole),
            (!closes, Reason::Open),
        ];
        failures.into_iter().find(|&(fails, _)| fails).map_or(Reason::Closed, |(_, reason)| reason)
    }
}
