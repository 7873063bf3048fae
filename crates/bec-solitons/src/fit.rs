//! The plain Thomas-Fermi fit.
//!
//! A frame is first cleaned and put in a unit of its own ([`pixels`]). A coarse copy of it gives
//! the starting values ([`coarse`]), and least squares on every pixel refines them ([`quadric`]).

mod cells;
mod coarse;
pub(crate) mod least_squares;
mod line;
mod pixels;
mod quadric;

use ndarray::{ArrayRef1, ArrayRef2, AsArray, Ix2};
use tda_core::options::check_finite;
use tda_core::{Scalar, batch};

use crate::error::require_size;
use crate::{Cloud, LineCloud, Region, SolitonError, frame};
pub(crate) use cells::Cells;
use coarse::Coarse;
pub(crate) use pixels::{LANES, Pixels, total};

/// A cloud must lower the sum of squares by this many noise variances. The best fit to pure noise
/// lowers it by about 30.
pub(crate) const LEAST_GAIN: f64 = 100.0;

/// In the coarse image, a cloud must stand this many σ above what it leaves unexplained. This is
/// the test that noise with a long correlation length fails.
const LEAST_COARSE_CONTRAST: f64 = 8.0;

/// A fit whose dense part is empty by this share spans several clouds and their gaps.
const MOST_EMPTY: f64 = 0.15;

/// The least-squares fit of a [`Cloud`] to an image, with starting values found from the image.
///
/// The cloud may lie anywhere in the frame, at any angle, and the pixels may have any offset and
/// unit. These are left out: pixels that are NaN or infinite, corners filled with a constant that is
/// not the background, a lone constant row or column, and isolated pixels far outside the range of
/// the rest.
///
/// ```
/// use bec_solitons::{Simulator, ThomasFermi};
///
/// let shot = Simulator::new().shot(0)?;
/// let counts = shot.image.mapv(|density| 1000.0 + 300.0 * density);
/// let cloud = ThomasFermi::new().fit(&counts)?;
/// assert!((cloud.long_radius / shot.cloud.long_radius - 1.0).abs() < 0.02);
/// assert!((cloud.offset - 1000.0).abs() < 5.0);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct ThomasFermi {
    pub(crate) offset: Option<f64>,
    pub(crate) region: Option<Region>,
}

/// A cleaned frame, and its cloud in that frame's unit and coordinates.
pub(crate) struct Fitted {
    pub(crate) pixels: Pixels,
    pub(crate) cloud: Cloud,
}

impl ThomasFermi {
    /// Fits all seven parameters to the whole image.
    pub fn new() -> Self {
        Self::default()
    }

    /// Holds the background level at `offset`.
    pub fn offset(self, offset: f64) -> Self {
        Self { offset: Some(offset), ..self }
    }

    /// Uses only the pixels in `region`.
    pub fn region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// The cloud in `image`.
    ///
    /// # Errors
    /// [`SolitonError::NoCloud`] for a frame that is empty or holds only noise, and other
    /// variants for an image under 5 pixels a side, or an option that does not suit it.
    pub fn fit<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Cloud, SolitonError> {
        Ok(self.report(&self.solve(image)?))
    }

    /// The cloud in each image, in order. With the `rayon` feature they run in parallel.
    pub fn fit_each<'a, A: Scalar>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Vec<Result<Cloud, SolitonError>> {
        batch::map(&batch::views(images), |image| self.fit(image))
    }

    /// The cloud in a profile, such as an image's sum over its rows. The offset, if given, is that
    /// of the profile; the region is not used.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_line<A: Scalar>(&self, profile: &ArrayRef1<A>) -> Result<LineCloud, SolitonError> {
        self.check()?;
        line::fit(&profile.map(|value| value.as_()), self.offset)
    }

    /// The cloud in the sum over the rows of `image`, whose offset is the number of rows times that
    /// of the image. A column with a masked pixel is left out.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit).
    pub fn fit_column_sums<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
    ) -> Result<LineCloud, SolitonError> {
        self.check()?;
        let (image, origin) = frame::view(image, self.region.as_ref())?;
        require_size(image.shape(), 1)?;
        let offset = self.offset.map(|offset| offset * image.nrows() as f64);
        let cloud = line::fit(&frame::column_sums(&image, 0.0), offset)?;
        Ok(LineCloud { centre: cloud.centre + origin.1, ..cloud })
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        check_finite("the offset", self.offset.unwrap_or(0.0))?;
        Ok(())
    }

    pub(crate) fn solve<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Fitted, SolitonError> {
        self.check()?;
        let pixels = Pixels::new(image, self.region.as_ref())?;
        let cloud = find_cloud(&pixels, self.offset)?;
        let (rows, cols) = (pixels.shape.0 as f64, pixels.shape.1 as f64);
        let corners = [(0.0, 0.0), (0.0, cols), (rows, 0.0), (rows, cols)];
        if corners.iter().all(|&corner| cloud.density(corner) > cloud.offset)
            && frame::is_counts(image)
        {
            return Err(ALL_LIT);
        }
        Ok(Fitted { pixels, cloud })
    }

    /// The cloud in the unit and the coordinates of the caller's image.
    pub(crate) fn report(&self, Fitted { pixels, cloud }: &Fitted) -> Cloud {
        Cloud {
            row: cloud.row + pixels.origin.0,
            col: cloud.col + pixels.origin.1,
            peak: cloud.peak * pixels.unit,
            offset: self.offset.unwrap_or(pixels.zero + cloud.offset * pixels.unit),
            ..*cloud
        }
    }
}

fn find_cloud(pixels: &Pixels, offset: Option<f64>) -> Result<Cloud, SolitonError> {
    let offset = offset.map(|offset| (offset - pixels.zero) / pixels.unit);
    let coarse = Coarse::new(pixels)?;
    let start = coarse.guess().ok_or(TOO_FAINT)?;
    // No fit to a ring can be trusted, so this is measured before there is one.
    if coarse.is_hollow(&start) && coarse.contrast(&start) > LEAST_COARSE_CONTRAST {
        return Err(HOLLOW);
    }
    let start = Cloud { offset: offset.unwrap_or(start.offset), ..start };
    let (cloud, squares) = quadric::fit(pixels, &start, offset.is_some()).ok_or(NO_SHAPE)?;

    let (rows, cols) = (pixels.shape.0 as f64, pixels.shape.1 as f64);
    let is_in_frame = (-0.5..rows).contains(&cloud.row) && (-0.5..cols).contains(&cloud.col);
    if !is_in_frame || cloud.short_radius > rows.hypot(cols) {
        return Err(NO_SHAPE);
    }
    let variance = squares / pixels.count;
    let gain = pixels.squares_about(pixels.sum / pixels.count) - squares;
    if !(gain > LEAST_GAIN * variance && cloud.peak * cloud.peak > variance) {
        return Err(TOO_FAINT);
    }
    let is_alone =
        coarse.contrast(&cloud) > LEAST_COARSE_CONTRAST && coarse.empty_share(&cloud) < MOST_EMPTY;
    if is_alone { Ok(cloud) } else { Err(NOT_ALONE) }
}

const TOO_FAINT: SolitonError = SolitonError::NoCloud { reason: "nothing stands above the noise" };
const ALL_LIT: SolitonError =
    SolitonError::NoCloud { reason: "light fills the frame, as a probe beam does" };
const NOT_ALONE: SolitonError = SolitonError::NoCloud {
    reason: "no single cloud stands out; among several clouds, choose one with a region",
};
const HOLLOW: SolitonError = SolitonError::NoCloud {
    reason: "the middle is empty; ring traps are not supported, and among several clouds a region must choose one",
};
pub(crate) const NO_SHAPE: SolitonError =
    SolitonError::NoCloud { reason: "no peak inside the frame fits it" };
