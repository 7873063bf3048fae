//! Why an image or an option is refused.

use tda_core::{DiagramError, InvalidOption};
use tda_filtrations::{CubicalError, RipsError, smoothing::SmoothingError};
use tda_summaries::SummaryError;

/// Why an image could not be judged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum RingError {
    /// An axis has length zero.
    #[error("the image of {rows} rows and {cols} columns has no pixels")]
    Empty { rows: usize, cols: usize },
    /// A pixel is infinite, or so large that the flux is.
    #[error("the pixel at row {row}, column {col} is {value:e}, so the flux is not finite")]
    InfiniteFlux { row: usize, col: usize, value: f64 },
    /// An option is out of its range.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// An option is in µas, and the image has no pixel scale.
    #[error("{name} is in µas, but the image's pixel scale is not known; give one")]
    NeedsPixelScale { name: &'static str },
    /// Text is no length or beam.
    #[error("{text:?} is not {expected}")]
    Unreadable { text: String, expected: &'static str },
    /// The beam is wider than the image, as when one of the two is in the wrong unit.
    #[error("the beam of {beam} is wider than the field of {}, {}", *field as f32, at_scale(*pixel_scale))]
    WideBeam { beam: f64, field: f64, pixel_scale: Option<(f64, f64)> },
    /// The axes are not at right angles on the sky.
    #[error("the pixels are skewed by {degrees:.1}° on the sky; regrid the image")]
    Skewed { degrees: f64 },
    /// Two Stokes planes, or two frames of a movie, differ in shape.
    #[error("the first image has the shape {first:?}, but another has {other:?}")]
    Shapes { first: (usize, usize), other: (usize, usize) },
    /// The planes beside Stokes I are not Q, U and perhaps V.
    #[error("polarisation needs the planes Q, U and perhaps V, but there are {count}")]
    StokesPlanes { count: usize },
    /// A movie has too few frames.
    #[error("motion needs at least {least} frames, but there are {frames}")]
    ShortMovie { frames: usize, least: usize },
    /// Some frames of a movie have no time.
    #[error("there are {frames} frames, but {times} times")]
    Times { frames: usize, times: usize },
    /// Two frames of a movie have the same time.
    #[error("two frames have the time {time}")]
    SameTime { time: f64 },
    /// There is no ring on which to measure a movie's motion.
    #[error("the mean of the frames shows no ring ({reason}); give its centre or its diameters")]
    NoMeanRing { reason: crate::Reason },
    /// The image to be made would have too many pixels.
    #[error("{name} comes to {rows} by {cols} pixels; a side must have from 1 to {most}")]
    FieldSize { name: &'static str, rows: f64, cols: f64, most: usize },
    /// The beam is too wide to blur with.
    #[error("cannot blur to the beam")]
    Smoothing(#[from] SmoothingError),
    /// The image has no cubical diagram.
    #[error(transparent)]
    Cubical(#[from] CubicalError),
    /// The metronized points have no Rips diagram.
    #[error(transparent)]
    Rips(#[from] RipsError),
    /// A diagram lacks a dimension.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
    /// Bars could not be selected.
    #[error(transparent)]
    Summary(#[from] SummaryError),
}

/// Numbers are cut to single precision, since a header's rounding leaves 2 as 1.9999999999999798.
fn at_scale(pixel_scale: Option<(f64, f64)>) -> String {
    match pixel_scale {
        Some((height, width)) => {
            format!("at a pixel scale of {} by {} µas", width as f32, height as f32)
        }
        None => "in pixels, since the image has no pixel scale".into(),
    }
}
