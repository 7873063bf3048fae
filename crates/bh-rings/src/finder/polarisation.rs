//! The polarisation of a ring, as the EHT's M87* paper VII defines it.

use ndarray::{ArrayBase, ArrayRef2, Data, Ix2};
use tda_core::Scalar;

use super::circle::Point;
use super::flood::Flood;
use super::rays::Rays;
use super::{Ring, RingFinder, Verdict};
use crate::frame::Empty;
use crate::{Frame, RingError};

/// Sums over a ring's source, with P = Q + iU.
///
/// The source is the ring, its inside, and all that joins it above the noise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Polarisation {
    /// |ΣP| / ΣI: the fraction that an unresolved source would show.
    pub net: f64,
    /// Σ|P| / ΣI. Noise in Q and U raises it.
    pub mean: f64,
    /// ΣV / ΣI, or `None` if there is no V.
    pub circular: Option<f64>,
    /// |β₂|, where β₂ = Σ P·e^(−2iφ) / ΣI and φ is east of north about the ring's centre.
    pub beta2_amplitude: f64,
    /// The phase of β₂ in degrees, in (−180, 180]: 0 for a radial pattern, 180 for an azimuthal one.
    pub beta2_phase: f64,
}

/// The four Stokes planes as the finder sees them, with the same blur and crop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StokesFrames {
    /// The total intensity.
    pub i: Frame,
    /// Positive for an electric vector that runs from north to south.
    pub q: Frame,
    /// Positive for one that runs from north-east to south-west.
    pub u: Frame,
    /// The circular polarisation, if there is a plane for it.
    pub v: Option<Frame>,
}

impl RingFinder {
    /// The verdict on `image`, which is Stokes I, with each ring's [`Polarisation`]. `planes` are Q,
    /// U and perhaps V, with the IAU's angles: from north through east.
    ///
    /// ```
    /// use bh_rings::RingFinder;
    /// use bh_rings::simulate::{Scene, Shape};
    ///
    /// let i = Scene::new(64, 64).shape(Shape::ring(30.0, 6.0)).render()?;
    /// let verdict = RingFinder::new().find_polarised(&i, &[&i * 0.3, &i * 0.4])?;
    /// let polarisation = verdict.rings[0].polarisation.unwrap();
    /// assert!((polarisation.net - 0.5).abs() < 1e-6 && polarisation.beta2_amplitude < 1e-3);
    /// # Ok::<(), bh_rings::RingError>(())
    /// ```
    ///
    /// # Errors
    /// As [`find`](Self::find), and unless there are two or three planes of the image's shape.
    pub fn find_polarised<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        planes: &[ArrayBase<impl Data<Elem = A>, Ix2>],
    ) -> Result<Verdict, RingError> {
        let stokes = self.stokes_frames(image, planes)?;
        self.judge(&stokes.i, |rays, ring| {
            ring.polarisation = Polarisation::new(rays, &stokes, ring)
        })
    }

    /// The planes as [`find_polarised`](Self::find_polarised) sees them.
    ///
    /// # Errors
    /// As [`find_polarised`](Self::find_polarised).
    pub fn stokes_frames<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        planes: &[ArrayBase<impl Data<Elem = A>, Ix2>],
    ) -> Result<StokesFrames, RingError> {
        let frame = |plane: &ArrayRef2<A>| match plane.dim() == image.dim() {
            true => self.framing.frame(plane, Empty::Zero),
            false => Err(RingError::Shapes { first: image.dim(), other: plane.dim() }),
        };
        let ([q, u] | [q, u, _]) = planes else {
            return Err(RingError::StokesPlanes { count: planes.len() });
        };
        let i = self.frame(image)?;
        let v = planes.get(2).map(|v| frame(v)).transpose()?;
        Ok(StokesFrames { i, q: frame(q)?, u: frame(u)?, v })
    }
}

impl Polarisation {
    /// `None` if the source has no flux.
    fn new(rays: &Rays, stokes: &StokesFrames, ring: &Ring) -> Option<Self> {
        let centre = rays.of_input((ring.row, ring.col));
        let from_centre = |(row, col): (usize, usize)| rays.step((row as f64, col as f64)) - centre;
        let reach = (0.5 * ring.diameter + ring.width) / rays.unit();
        let corner = Point { y: reach, x: reach };
        let (first, last) = (rays.pixel(centre - corner), rays.pixel(centre + corner));
        let square =
            (first.0..=last.0).flat_map(|row| (first.1..=last.1).map(move |col| (row, col)));
        let disk = square.filter(|&index| from_centre(index).norm() <= reach);

        // Complex numbers are points, with the real part in x.
        let (north, east) = (rays.towards(0.0), rays.towards(90.0));
        let (mut flux, mut polarised, mut circular) = (0.0, 0.0, 0.0);
        let (mut net, mut beta2) = (Point::default(), Point::default());
        let least = rays.background.above(1.0);
        for &index in Flood::new(rays.frame).from(disk, |pixel| pixel > least) {
            // In units of the peak, so that no square overflows.
            let of = |plane: &Frame| plane.pixels[index] / rays.peak;
            let (p, step) = (Point { y: of(&stokes.u), x: of(&stokes.q) }, from_centre(index));
            let back = Point { y: -step.dot(east), x: step.dot(north) };
            let twice_back = back.turned(back) * (1.0 / step.norm_squared().max(f64::MIN_POSITIVE));
            flux += of(&stokes.i) - rays.background.level / rays.peak;
            polarised += p.norm();
            circular += stokes.v.as_ref().map_or(0.0, of);
            (net, beta2) = (net + p, beta2 + p.turned(twice_back));
        }
        let phase = beta2.y.atan2(beta2.x).to_degrees();
        (flux > 0.0).then(|| Self {
            net: net.norm() / flux,
            mean: polarised / flux,
            circular: stokes.v.as_ref().map(|_| circular / flux),
            beta2_amplitude: beta2.norm() / flux,
            // Rounding must not flip an azimuthal pattern to the other end of the range.
            beta2_phase: if phase < -180.0 + 1e-6 { 180.0 } else { phase },
        })
    }
}
