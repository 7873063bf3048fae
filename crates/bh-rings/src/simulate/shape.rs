//! The parts of a simulated source.

use tda_core::options::{check_not_negative, check_positive, check_range};

use crate::RingError;
use crate::numeric::FWHM_PER_SIGMA;

/// A ring, a disk or a spot, by default at the middle of the image and with a brightness of 1.
///
/// Widths are full widths at half maximum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Shape {
    radius: f64,
    width: f64,
    filled: bool,
    offset: (f64, f64),
    brightness: f64,
    orientation: f64,
    dipole: f64,
    axis_ratio: f64,
    arc: f64,
}

impl Shape {
    /// A ring with a Gaussian cross-section, whose `diameter` is from peak to peak.
    pub fn ring(diameter: f64, width: f64) -> Self {
        Self {
            radius: 0.5 * diameter,
            width,
            filled: false,
            offset: (0.0, 0.0),
            brightness: 1.0,
            orientation: 0.0,
            dipole: 0.0,
            axis_ratio: 1.0,
            arc: 360.0,
        }
    }

    /// A flat disk, whose edge fades within a pixel or two.
    pub fn disk(diameter: f64) -> Self {
        Self { filled: true, ..Self::ring(diameter, 1.5) }
    }

    /// A Gaussian spot.
    pub fn spot(width: f64) -> Self {
        Self::ring(0.0, width)
    }

    /// Moves the centre by `(rows, cols)` from the middle of the image.
    pub fn offset(self, rows: f64, cols: f64) -> Self {
        Self { offset: (rows, cols), ..self }
    }

    /// The mean brightness along the ridge.
    pub fn brightness(self, brightness: f64) -> Self {
        Self { brightness, ..self }
    }

    /// The direction of the bright side, of the middle of an arc, and of the long axis.
    pub fn orientation(self, degrees: f64) -> Self {
        Self { orientation: degrees, ..self }
    }

    /// Scales the brightness by 1 + `dipole`·cos θ, from 0 to 1. The measured asymmetry is half
    /// of this.
    pub fn dipole(self, dipole: f64) -> Self {
        Self { dipole, ..self }
    }

    /// Narrows the shape across its orientation, to this share of its length.
    pub fn axis_ratio(self, ratio: f64) -> Self {
        Self { axis_ratio: ratio, ..self }
    }

    /// Keeps only this many degrees of the ring.
    pub fn arc(self, degrees: f64) -> Self {
        Self { arc: degrees, ..self }
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`RingError::InvalidOption`].
    pub fn check(&self) -> Result<(), RingError> {
        check_not_negative("a shape's diameter", 2.0 * self.radius)?;
        check_positive("a shape's width", self.width)?;
        check_positive("a shape's brightness", self.brightness)?;
        check_range("a shape's orientation", self.orientation, -360.0..=360.0)?;
        check_range("a shape's dipole", self.dipole, 0.0..=1.0)?;
        check_range("a shape's axis ratio", self.axis_ratio, 0.01..=1.0)?;
        check_not_negative("a shape's offset", self.offset.0.hypot(self.offset.1))?;
        check_range("a shape's arc", self.arc, 0.0..=360.0)?;
        Ok(())
    }

    /// The brightness as a function of the `(rows, cols)` from the middle of the image.
    pub(super) fn profile(self) -> impl Fn(f64, f64) -> f64 {
        let (sin, cos) = self.orientation.to_radians().sin_cos();
        let end_of_arc = (0.5 * self.arc).to_radians().cos();
        let sigma = self.width / FWHM_PER_SIGMA;
        move |row, col| {
            let (north, east) = (row - self.offset.0, self.offset.1 - col);
            let along = north * cos + east * sin;
            let across = (east * cos - north * sin) / self.axis_ratio;
            let distance = (along * along + across * across).sqrt();
            let facing = if distance > 0.0 { (along / distance).max(-1.0) } else { 0.0 };
            let past_ridge = (distance - self.radius) / sigma;
            let depth = if self.filled { past_ridge.max(0.0) } else { past_ridge };
            if facing < end_of_arc || depth.abs() > 8.0 {
                return 0.0;
            }
            self.brightness * (1.0 + self.dipole * facing) * (-0.5 * depth * depth).exp()
        }
    }
}
