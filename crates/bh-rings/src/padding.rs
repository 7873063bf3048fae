//! Padding, or a mask, around an image whose sky has another level.
//!
//! A constant margin is either the sky around a source or no data around a field. A field is convex,
//! and its own edge is as dark as most of it, so that there is a step from the margin to its sky.

use std::ops::Range;

use crate::background::{Background, sorted_sample};
use crate::numeric::{larger, median};

/// The share of a field that may have the margin's value, as dead pixels do.
const DEAD: f64 = 0.01;

/// A field's median is within this share of the source's height from its edge.
const FLAT: f64 = 0.2;

/// Its darkest tenth begins within this share.
const DARK: f64 = 0.5;

/// If the row-major `pixels` are a padded field, extends its sky over the padding and gives the level.
pub(crate) fn fill(pixels: &mut [f64], cols: usize) -> Option<f64> {
    let last = pixels.len() - 1;
    let corners = [0, cols - 1, last + 1 - cols, last].map(|index| pixels[index]);
    // Padding on any one side covers two corners.
    let is_margin = |&corner: &usize| {
        let is_alike = |&other: &f64| is_same(other, corners[corner]);
        !corners[corner].is_infinite()
            && !corners[..corner].iter().any(is_alike)
            && corners[corner + 1..].iter().any(is_alike)
    };
    let (spans, level) = (0..4).filter(is_margin).find_map(|corner| {
        let spans = convex_field(pixels, cols, corners[corner])?;
        let level = sky_of_field(pixels, &spans, corners[corner])?;
        Some((spans, level))
    })?;
    let mut end = 0;
    for span in spans {
        pixels[end..span.start].fill(level);
        end = span.end;
    }
    pixels[end..].fill(level);
    Some(level)
}

fn is_same(pixel: f64, margin: f64) -> bool {
    pixel == margin || (pixel.is_nan() && margin.is_nan())
}

/// The indices that the `margin` leaves of each row, unless it also lies between them.
fn convex_field(pixels: &[f64], cols: usize, margin: f64) -> Option<Vec<Range<usize>>> {
    let is_data = |pixel: &f64| !is_same(*pixel, margin);
    let (mut spans, mut gaps) = (Vec::<Range<usize>>::new(), 0);
    for (start, row) in (0..).step_by(cols).zip(pixels.chunks_exact(cols)) {
        let Some(first) = row.iter().position(is_data) else { continue };
        let end = row.iter().rposition(is_data)? + 1;
        gaps += row[first..end].iter().filter(|pixel| !is_data(pixel)).count();
        let skipped = spans.last().map_or(0, |above| (start - above.start - 1) / cols);
        gaps += skipped * (end - first);
        if gaps as f64 > DEAD * pixels.len() as f64 {
            return None;
        }
        spans.push(start + first..start + end);
    }
    let area: usize = spans.iter().map(Range::len).sum();
    (gaps as f64 <= DEAD * area as f64).then_some(spans)
}

/// The level of the sky in these `spans`, unless they hold a source and the `margin` is its sky.
fn sky_of_field(pixels: &[f64], spans: &[Range<usize>], margin: f64) -> Option<f64> {
    let ends = spans.iter().flat_map(|span| [pixels[span.start], pixels[span.end - 1]]);
    let ends = ends.filter(|pixel| pixel.is_finite());
    let edge = median(ends.clone())?;
    let mut field = Vec::new();
    spans.iter().for_each(|span| field.extend_from_slice(&pixels[span.clone()]));
    field.retain(|pixel| pixel.is_finite());
    let height = field.iter().copied().fold(edge, larger) - edge;
    let sorted = sorted_sample(&field);
    let (dark, rise) = (sorted[sorted.len() / 10], (sorted[sorted.len() / 2] - edge).abs());
    // Blanks around a source stand for a sky of zero.
    let step = if margin.is_nan() { edge } else { edge - margin }.abs();
    // A model's disk is flat too, but it is no rectangle, and has no noise on its edge.
    let is_field = spans.iter().all(|span| span.len() == spans[0].len())
        || ends.into_iter().any(|pixel| pixel < dark);
    (is_field && rise < step.min(FLAT * height) && edge - dark < DARK * height)
        .then(|| Background::of_pixels(&field).level)
}
