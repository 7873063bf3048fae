//! Following solitons through a series of shots.

mod link;
mod motion;

use tda_core::options::check_finite;

use crate::error::check_pixel_size;
use crate::numeric::{median, upright};
use crate::{Detection, SolitonError};
use link::Sighting;

/// Links the solitons of a series of shots into tracks, and fits the motion of each.
///
/// Each soliton joins the track whose last positions predict it best, so tracks go on through
/// crossings and through shots in which they are missed. The shots may come in any order, at uneven
/// times, and several at one time. They must be close enough to follow by eye: about eight to a
/// period.
///
/// ```
/// use bec_solitons::{Detector, Simulator, Tracker};
///
/// let simulator = Simulator::new().solitons(1).period(16.0);
/// let mut shots = Vec::new();
/// for index in 0..24 {
///     let time = 0.01 * index as f64;
///     shots.push((time, Detector::new().detect(&simulator.shot(index)?.image)?));
/// }
/// let tracks = Tracker::new().track(&shots)?;
/// assert!((tracks[0].frequency.unwrap() - 1.0 / 0.16).abs() < 0.05);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Tracker {
    max_gap: usize,
    min_length: usize,
    pixel_size: Option<f64>,
}

/// One soliton through a series. Lengths are in pixels and times in the caller's unit. Errors are
/// one σ, from the scatter about each fit.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Track {
    /// The index of each shot in which it was seen, by rising time.
    pub shots: Vec<usize>,
    /// The time of each.
    pub times: Vec<f64>,
    /// Its distance from that shot's centre, in the direction `angle`.
    pub positions: Vec<f64>,
    /// The error of each position, from the noise of the image.
    pub position_errors: Vec<f64>,
    /// Its depth in each shot.
    pub depths: Vec<f64>,
    /// The direction in which positions rise, in degrees. It is the same for a whole series.
    pub angle: f64,
    /// The slope of a straight line through the positions, if they span any time.
    pub velocity: Option<f64>,
    /// Its error.
    pub velocity_error: Option<f64>,
    /// In cycles per unit of time, of `centre + amplitude·cos(2π·frequency·t + phase)`. The
    /// oscillation is given if the track spans half a period, and is clearly not a straight line.
    pub frequency: Option<f64>,
    /// Its error.
    pub frequency_error: Option<f64>,
    /// Half the swing.
    pub amplitude: Option<f64>,
    /// Its error.
    pub amplitude_error: Option<f64>,
    /// In degrees, from −180 to 180.
    pub phase: Option<f64>,
    /// The position about which it swings.
    pub centre: Option<f64>,
    /// The velocity in µm per unit of time, if the pixel size was given.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub velocity_um: Option<f64>,
    /// The amplitude in µm.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub amplitude_um: Option<f64>,
}

impl Default for Tracker {
    fn default() -> Self {
        Self::new()
    }
}

impl Tracker {
    /// Bridges up to 5 missed times, and keeps the tracks that are seen 3 times.
    pub fn new() -> Self {
        Self { max_gap: 5, min_length: 3, pixel_size: None }
    }

    /// A track ends once it has been missed at more than this many times in a row.
    pub fn max_gap(self, max_gap: usize) -> Self {
        Self { max_gap, ..self }
    }

    /// Leaves out the tracks that are seen in fewer shots.
    pub fn min_length(self, min_length: usize) -> Self {
        Self { min_length, ..self }
    }

    /// The side of a pixel at the atoms, in µm.
    pub fn pixel_size(self, micrometres: f64) -> Self {
        Self { pixel_size: Some(micrometres), ..self }
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        check_pixel_size(self.pixel_size)
    }

    /// The tracks through `shots`, each a time and what was detected then, longest first.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`] for a time that is not finite, or a bad pixel size.
    pub fn track(&self, shots: &[(f64, Detection)]) -> Result<Vec<Track>, SolitonError> {
        self.check()?;
        shots.iter().try_for_each(|(time, _)| check_finite("each time", *time).map(drop))?;
        let angle = common_normal(shots);
        let (sin, cos) = angle.sin_cos();
        let radius = median(shots.iter().map(|(_, found)| found.cloud.reach(angle))).unwrap_or(1.0);
        let sightings = shots.iter().enumerate().map(|(shot, &(time, ref found))| {
            let sighting = |soliton: &crate::Soliton| Sighting {
                shot,
                time,
                position: (soliton.row - found.centre.0) * sin
                    + (soliton.col - found.centre.1) * cos,
                error: soliton.position_error,
                depth: soliton.depth,
                width: soliton.width,
            };
            (time, Vec::from_iter(found.solitons.iter().map(sighting)))
        });
        let mut chains = link::chains(sightings.collect(), radius, self.max_gap);
        chains.retain(|chain| chain.len() >= self.min_length);
        chains.sort_by_key(|chain| std::cmp::Reverse(chain.len()));
        Ok(chains.iter().map(|chain| self.measure(chain, angle)).collect())
    }

    fn measure(&self, chain: &[Sighting], angle: f64) -> Track {
        let each = |field: fn(&Sighting) -> f64| Vec::from_iter(chain.iter().map(field));
        let (times, positions) = (each(|seen| seen.time), each(|seen| seen.position));
        let line = motion::line(&times, &positions);
        let swing = line.and_then(|line| motion::oscillation(&times, &positions, line));
        let (velocity, amplitude) =
            (line.map(|line| line.slope), swing.map(|swing| swing.amplitude));
        let in_um = |length: Option<f64>| Some(length? * self.pixel_size?);
        Track {
            shots: chain.iter().map(|seen| seen.shot).collect(),
            times,
            positions,
            position_errors: each(|seen| seen.error),
            depths: each(|seen| seen.depth),
            angle: angle.to_degrees(),
            velocity,
            velocity_error: line.and_then(|line| line.error),
            frequency: swing.map(|swing| swing.frequency),
            frequency_error: swing.map(|swing| swing.frequency_error),
            amplitude,
            amplitude_error: swing.map(|swing| swing.amplitude_error),
            phase: swing.map(|swing| swing.phase.to_degrees()),
            centre: swing.map(|swing| swing.centre),
            velocity_um: in_um(velocity),
            amplitude_um: in_um(amplitude),
        }
    }
}

impl Track {
    /// The position that the fitted oscillation has at `time`, if there is one.
    pub fn oscillation_at(&self, time: f64) -> Option<f64> {
        let turn = std::f64::consts::TAU * self.frequency? * time + self.phase?.to_radians();
        Some(self.centre? + self.amplitude? * turn.cos())
    }
}

/// The mean normal of all the solitons, in radians. Doubled angles do not mind which way it points.
fn common_normal(shots: &[(f64, Detection)]) -> f64 {
    let solitons = shots.iter().flat_map(|(_, found)| &found.solitons);
    let doubled = solitons.map(|soliton| (2.0 * soliton.angle.to_radians()).sin_cos());
    let (sin, cos) = doubled.fold((0.0, 0.0), |sum, (sin, cos)| (sum.0 + sin, sum.1 + cos));
    upright(0.5 * f64::atan2(sin, cos))
}
