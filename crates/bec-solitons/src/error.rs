//! What can go wrong with one image.

use tda_core::options::check_positive;
use tda_core::{DiagramError, InvalidOption};
use tda_filtrations::CubicalError;
use tda_filtrations::smoothing::SmoothingError;
use tda_summaries::SummaryError;

use crate::Region;

/// Why an image could not be analysed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum SolitonError {
    /// The frame holds nothing that a Thomas-Fermi cloud describes.
    #[error("no cloud found: {reason}")]
    NoCloud { reason: &'static str },
    /// An axis is too short.
    #[error("the image has shape {shape:?}, but each axis needs at least {least} pixel(s)")]
    TooSmall { shape: Vec<usize>, least: usize },
    /// The region of interest is empty, or reaches past the image.
    #[error("the region {region} is empty or not inside the image, whose shape is {shape:?}")]
    Region { region: Region, shape: (usize, usize) },
    /// The frames of one shot differ in shape.
    #[error("the {frame} frame has shape {shape:?}, but the atom frame has shape {atoms:?}")]
    FrameShape { frame: &'static str, shape: (usize, usize), atoms: (usize, usize) },
    /// The probe or dark frames are neither one for all the atom frames nor one for each.
    #[error(
        "there are {count} {frame} frames for {atoms} atom frame(s); give one, or one for each"
    )]
    FrameCount { frame: &'static str, count: usize, atoms: usize },
    /// An option is out of its range.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// The dips features were asked of a diagram.
    #[error("the dips features need an image; a diagram gives only the profile and loops features")]
    NeedsImage,
    /// A filtration refused the image.
    #[error(transparent)]
    Cubical(#[from] CubicalError),
    /// A diagram lacks the dimension that the features use.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
    /// The image could not be smoothed.
    #[error(transparent)]
    Smoothing(#[from] SmoothingError),
    /// A diagram could not be summarised.
    #[error(transparent)]
    Summary(#[from] SummaryError),
}

/// Refuses a shape with an axis shorter than `least`.
pub(crate) fn require_size(shape: &[usize], least: usize) -> Result<(), SolitonError> {
    if shape.iter().all(|&len| len >= least) {
        Ok(())
    } else {
        Err(SolitonError::TooSmall { shape: shape.to_vec(), least })
    }
}

pub(crate) fn check_pixel_size(size: Option<f64>) -> Result<(), SolitonError> {
    check_positive("the pixel size", size.unwrap_or(1.0))?;
    Ok(())
}
