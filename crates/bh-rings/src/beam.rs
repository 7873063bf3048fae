//! The Gaussian beam with which an image is blurred.

mod blur;

use std::str::FromStr;

pub(crate) use blur::Covariance;

use tda_core::options::{check_not_negative, check_range};

use crate::numeric::FWHM_PER_SIGMA;
use crate::{RingError, Sky, SkyLength};

/// A Gaussian beam. A number converts to a circular one, and text parses as `FWHM` or as
/// `MAJOR,MINOR,ANGLE`.
///
/// ```
/// use bh_rings::Beam;
///
/// assert_eq!("25,15,40".parse(), Ok(Beam::elliptical(25.0, 15.0, 40.0)));
/// assert_eq!("0.02mas".parse::<Beam>()?.minor.value(), 20.0);
/// # Ok::<(), bh_rings::RingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Beam {
    /// The full width at half maximum along the major axis.
    pub major: SkyLength,
    /// The same across it.
    pub minor: SkyLength,
    /// The direction of the major axis, in degrees east of north.
    pub angle: f64,
}

impl Beam {
    /// A beam with these full widths at half maximum, whose major axis points `angle` degrees east
    /// of north, as BMAJ, BMIN and BPA do in a FITS header.
    pub fn elliptical(
        major: impl Into<SkyLength>,
        minor: impl Into<SkyLength>,
        angle: f64,
    ) -> Self {
        Self { major: major.into(), minor: minor.into(), angle }
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`RingError::InvalidOption`].
    pub fn check(&self) -> Result<(), RingError> {
        let major = check_not_negative("the beam", self.major.value())?;
        check_range("the beam's minor axis", self.minor.value(), 0.0..=major)?;
        check_range("the beam's angle", self.angle, -360.0..=360.0)?;
        Ok(())
    }

    /// The beam in the pixels of an image of this shape.
    pub(crate) fn in_pixels(
        &self,
        sky: &Sky,
        (rows, cols): (usize, usize),
    ) -> Result<Covariance, RingError> {
        let (major, minor) = (self.major.on(sky, "the beam")?, self.minor.on(sky, "the beam")?);
        let (height, width) = sky.pixel_height_and_width();
        let field = f64::max(rows as f64 * height, cols as f64 * width);
        if major > field {
            return Err(RingError::WideBeam { beam: major, field, pixel_scale: sky.pixel_scale });
        }
        // A circular beam of the minor axis, and what the major one adds along its own direction.
        let [major, minor] = [major, minor].map(|fwhm| fwhm / FWHM_PER_SIGMA);
        let added = ((major - minor) * (major + minor)).sqrt();
        let (down, across) = sky.step(self.angle, added);
        Ok(Covariance {
            rows: (minor / height).powi(2) + down * down,
            cols: (minor / width).powi(2) + across * across,
            both: down * across,
        })
    }
}

impl<L: Into<SkyLength>> From<L> for Beam {
    fn from(fwhm: L) -> Self {
        let fwhm = fwhm.into();
        Self::elliptical(fwhm, fwhm, 0.0)
    }
}

impl FromStr for Beam {
    type Err = RingError;

    fn from_str(text: &str) -> Result<Self, RingError> {
        let Some((axes, angle)) = text.rsplit_once(',') else {
            return text.parse::<SkyLength>().map(Self::from);
        };
        let angle = angle.trim().trim_end_matches("deg").trim_end().parse().ok();
        let expected =
            "a beam, such as 20, or 25,15,40 for its two widths and its angle in degrees";
        let unreadable = || RingError::Unreadable { text: text.into(), expected };
        let angle = angle.filter(|_| axes.contains(',')).ok_or_else(unreadable)?;
        let [major, minor] = SkyLength::pair(axes)?;
        Ok(Self::elliptical(major, minor, angle))
    }
}
