//! The paper's two diagrams of an image, which has at least one pixel.

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayRef2, s};
use tda_core::options::require;
use tda_core::{Diagram, Scalar};
use tda_filtrations::Cubical;
use tda_filtrations::smoothing::{Border, gaussian};

use crate::frame::{column_sums, normalise, positive_peak, without_offset};
use crate::{SolitonError, vector};

/// The σ, in pixels, with which the paper smooths an image.
const LOOP_SMOOTHING: f64 = 2.0;

/// Where known pixels have less than this weight in the smoothing, it fades to the background.
const LEAST_KNOWN: f64 = 0.01;

pub(super) fn profile_diagram<A: Scalar>(
    image: &ArrayRef2<A>,
    offset: f64,
) -> Result<Diagram, SolitonError> {
    let mut profile = column_sums(image, offset);
    if !profile.sum().is_finite() {
        profile = column_sums(&without_offset(image, offset), 0.0);
    }
    let peak = positive_peak(profile.fold(0.0, |peak, &sum| sum.max(peak)))?;
    require(peak.is_finite(), "the largest column sum", peak, "finite")?;
    profile /= peak;
    Ok(Cubical::sublevel().max_dimension(0).persistence(&profile)?)
}

pub(super) fn loop_diagram<A: Scalar>(
    image: &ArrayRef2<A>,
    offset: f64,
) -> Result<Diagram, SolitonError> {
    let image = image.as_standard_layout();
    let Some(largest) = image.as_slice().and_then(largest_if_all_finite) else {
        return masked_loop_diagram(&image, offset);
    };
    // Smoothing commutes with the normalisation, which then needs no copy of the image.
    let scale = positive_peak(largest - offset)?.recip();
    let normalised = smooth(&image)?.mapv_into(|pixel| (pixel - offset) * scale);
    Ok(Cubical::sublevel().persistence(&normalised)?)
}

/// The smoothing bridges masked pixels. Those at the ends of a row are outside the image, so a
/// turned image has the border, and the bars, that it had before.
fn masked_loop_diagram<A: Scalar>(
    image: &ArrayRef2<A>,
    offset: f64,
) -> Result<Diagram, SolitonError> {
    let is_known = image.map(|pixel| pixel.as_().is_finite());
    let mut levels = smooth(&normalise(image, offset)?)?;
    levels.zip_mut_with(&smooth(&is_known.mapv(u8::from))?, |level, &known| {
        *level /= known.max(LEAST_KNOWN)
    });
    for (mut levels, is_known) in levels.rows_mut().into_iter().zip(is_known.rows()) {
        let start = is_known.iter().position(|&is_known| is_known).unwrap_or(is_known.len());
        let end = is_known.iter().rposition(|&is_known| is_known).map_or(0, |last| last + 1);
        levels.slice_mut(s![..start]).fill(f64::INFINITY);
        levels.slice_mut(s![end..]).fill(f64::INFINITY);
    }
    Ok(Cubical::sublevel().persistence(&levels)?)
}

fn smooth<A: Scalar>(image: &ArrayRef2<A>) -> Result<Array2<f64>, SolitonError> {
    Ok(gaussian(image, [LOOP_SMOOTHING; 2], Border::Reflect)?)
}

fn largest_if_all_finite<A: Scalar>(pixels: &[A]) -> Option<f64> {
    const LANES: usize = 16;
    let (mut largest, mut sums) = ([f64::MIN; LANES], [0.0; LANES]);
    let (chunks, rest) = pixels.as_chunks::<LANES>();
    dispatch!(vector::level(), _ => {
        for chunk in chunks {
            for ((largest, sum), pixel) in largest.iter_mut().zip(&mut sums).zip(chunk) {
                *largest = if pixel.as_() > *largest { pixel.as_() } else { *largest };
                *sum += pixel.as_();
            }
        }
    });
    let rest = rest.iter().map(|pixel| pixel.as_());
    let is_finite = rest.clone().chain(sums).sum::<f64>().is_finite();
    is_finite.then(|| rest.chain(largest).fold(f64::MIN, f64::max))
}
