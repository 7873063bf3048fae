//! What a FITS image's axes after the second mean: polarisation, time, or a plain stack.

use ndarray::{Array2, Zip};

use super::header::Header;
use super::{invalid, wcs};
use crate::{ReadError, Stokes};

/// CASA and AIPS keep the cards of axes that `NAXIS` does not count, which have one step.
const DESCRIBED_AXES: usize = 7;
const TIME_TYPES: [&str; 14] = [
    "TIME", "MJD", "JD", "UTC", "UT", "UT1", "TAI", "TT", "TDB", "TCB", "TCG", "GPS", "LOCAL", "T",
];

/// The most polarised intensity, over the peak of I, with room for noise.
const MOST_POLARISED: f64 = 1.2;
/// The most V, over I, at that peak. Only masers and pulsars have more.
const MOST_CIRCULAR: f64 = 0.15;

/// One of the axes along which the planes are stacked.
#[derive(Clone, Copy)]
struct Axis {
    /// The planes in one step along it.
    stride: usize,
    len: usize,
    /// The coordinate of its first step, and the rise from one to the next.
    first: f64,
    step: f64,
}

impl Axis {
    /// `default` stands for a missing `CRVAL` or `CRPIX`.
    fn new(header: Header, axes: &[usize], number: usize, default: f64) -> Self {
        let card = |keyword| header.number(&format!("{keyword}{number}"));
        let step = match wcs::entry(header, "PC", number, number) {
            Some(factor) => factor * card("CDELT").unwrap_or(1.0),
            None => wcs::entry(header, "CD", number, number).or(card("CDELT")).unwrap_or(1.0),
        };
        Self {
            stride: axes.iter().take(number - 1).skip(2).product(),
            len: axes.get(number - 1).copied().unwrap_or(1),
            first: card("CRVAL").unwrap_or(default)
                + step * (1.0 - card("CRPIX").unwrap_or(default)),
            step,
        }
    }

    fn coordinate(self, index: usize) -> f64 {
        self.first + self.step * index as f64
    }

    /// FITS numbers I, Q, U and V from 1, and the products of two feeds down from −1.
    fn has_stokes_codes(self) -> bool {
        let is_code = |code: f64| (1.0..=4.0).contains(&code) || (-8.0..=-1.0).contains(&code);
        is_code(self.first) && is_code(self.coordinate(self.len - 1))
    }

    fn index_of(self, stokes: Stokes) -> Option<usize> {
        let code = f64::from(stokes as u8 + 1);
        (0..self.len.min(12)).find(|&index| (self.coordinate(index) - code).abs() < 1e-3)
    }
}

/// The planes of a cube that have one polarisation.
#[derive(Clone, Copy)]
pub(super) struct Cube {
    pub(super) count: usize,
    /// How many axes with several steps those planes lie along.
    pub(super) long_axes: usize,
    /// Whether they are four along an axis with no type, in a file with no Stokes axis.
    pub(super) has_four_unnamed: bool,
    /// The Stokes axis, and the index on it that is wanted.
    stokes: Option<(Axis, usize)>,
    time: Option<Axis>,
}

impl Cube {
    /// `None` if the image lacks the polarisation. With none asked for, an image that has only
    /// one gives that one. Four unnamed planes are I, Q, U and V if they `are_stokes`.
    pub(super) fn new(
        header: Header,
        axes: &[usize],
        asked: Option<Stokes>,
        are_stokes: bool,
    ) -> Result<Option<Self>, ReadError> {
        let total = axes.iter().skip(2).try_fold(1usize, |total, &len| total.checked_mul(len));
        let total = total.ok_or_else(|| ReadError::TooLarge { shape: axes.to_vec() })?;
        let types =
            Vec::from_iter((1..=axes.len().max(DESCRIBED_AXES)).map(|n| header.axis_type(n)));
        let name = |number: usize| types[number - 1].first().map(String::as_str);
        let long = Vec::from_iter((3..=axes.len()).filter(|number| axes[number - 1] > 1));
        if let Some(number) =
            long.iter().find(|&&number| name(number).is_some_and(wcs::is_celestial))
        {
            return Err(invalid(format!("axis {number} is a sky axis; put those first")));
        }
        if let Some(number) = (1..=2).find(|&number| name(number) == Some("STOKES")) {
            return Err(invalid(format!(
                "axis {number} is the Stokes axis; put the sky axes first"
            )));
        }
        let find = |names: &[&str]| {
            (3..=types.len()).find(|&number| name(number).is_some_and(|name| names.contains(&name)))
        };
        let has_four_unnamed =
            matches!(long[..], [only] if axes[only - 1] == 4 && name(only).is_none());
        let axis = match find(&["STOKES"]) {
            // Writers that leave out `CRVAL` or `CRPIX` mostly mean 1, where the standard says 0.
            Some(number) => {
                let [meant, standard] = [1.0, 0.0].map(|or| Axis::new(header, axes, number, or));
                Some([meant, standard].into_iter().find(|a| a.has_stokes_codes()).unwrap_or(meant))
            }
            None if are_stokes && has_four_unnamed => {
                Some(Axis { stride: 1, len: 4, first: 1.0, step: 1.0 })
            }
            _ => None,
        };
        let wanted = asked.unwrap_or(Stokes::I);
        let stokes = match axis.filter(|axis| axis.len > 1) {
            Some(axis) => match axis.index_of(wanted) {
                Some(index) => Some((axis, index)),
                None => return Ok(None),
            },
            None => {
                // A name comes first, since the other cards are often copied from the I plane.
                let own = ["EXTNAME", "STOKES"].iter().find_map(|key| letter(header.text(key)?));
                let is_wanted = match (own, axis) {
                    (Some(own), _) => own == wanted,
                    (None, Some(axis)) if axis.has_stokes_codes() => {
                        axis.index_of(wanted).is_some()
                    }
                    (None, _) => wanted == Stokes::I,
                };
                if asked.is_some() && !is_wanted {
                    return Ok(None);
                }
                None
            }
        };
        Ok(Some(Self {
            count: total / stokes.map_or(1, |(axis, _)| axis.len),
            long_axes: long.len() - usize::from(stokes.is_some()),
            has_four_unnamed: has_four_unnamed && axis.is_none(),
            stokes,
            time: find(&TIME_TYPES).map(|number| Axis::new(header, axes, number, 0.0)),
        }))
    }

    /// Where a frame lies among all the planes.
    pub(super) fn plane(self, index: usize) -> usize {
        self.stokes.map_or(index, |(Axis { stride, len, .. }, chosen)| {
            (index / stride * len + chosen) * stride + index % stride
        })
    }

    pub(super) fn time(self, index: usize) -> Option<f64> {
        self.time.map(|axis| axis.coordinate(self.plane(index) / axis.stride % axis.len))
    }
}

/// Whether four planes can be I, Q, U and V. Those of a movie or a spectrum would be more than wholly
/// polarised, or strongly circular.
pub(super) fn can_be_stokes([i, q, u, v]: &[Array2<f64>; 4]) -> bool {
    let pixels = Zip::from(i).and(q).and(u).and(v);
    let [peak, polarised, circular] = pixels.fold([0.0f64; 3], |most, &i, &q, &u, &v| {
        let at_peak = if i > most[0] { v } else { most[2] };
        [most[0].max(i), most[1].max(q.hypot(u).hypot(v)), at_peak]
    });
    polarised <= MOST_POLARISED * peak && circular <= MOST_CIRCULAR * peak
}

/// The polarisation in a name such as `Q` or `STOKES_Q`.
fn letter(name: &str) -> Option<Stokes> {
    let name = name.to_ascii_uppercase();
    let letter = name.trim_start_matches("STOKES").trim_start_matches([' ', '_', '-']);
    let index = ["I", "Q", "U", "V"].iter().position(|&other| other == letter)?;
    Some([Stokes::I, Stokes::Q, Stokes::U, Stokes::V][index])
}
