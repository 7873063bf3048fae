//! What the fit leaves of a cloud, summed along one direction in bands that lie side by side.

use std::f64::consts::PI;

use ndarray::Array2;

use crate::fit::Fitted;

/// A cloud is cut into about this many bands.
const BANDS: f64 = 16.0;

/// The least height of a band, in pixels. Neighbouring bands must have nearly independent noise.
const LEAST_HEIGHT: f64 = 4.0;

/// One pixel inside the cloud.
pub(super) struct Sample {
    pub(super) row: usize,
    pub(super) col: usize,
    /// Nearly flat, and 0 at the edge: noise grows with the density, so this is close to the best
    /// weight for a dip that is proportional to the density.
    pub(super) weight: f64,
    /// The fitted density, as a share of its peak.
    pub(super) density: f64,
    /// The pixel less the fit, in the same unit.
    pub(super) excess: f64,
}

/// Visits the pixels inside the cloud that are not masked.
#[inline]
pub(super) fn for_each_sample(Fitted { pixels, cloud }: &Fitted, mut visit: impl FnMut(Sample)) {
    let (outline, scale) = (cloud.outline(), cloud.peak.recip());
    for row in 0..pixels.shape.0 {
        let (span, down) = (outline.span(row, pixels.shape.1), row as f64 - cloud.row);
        for (col, &pixel) in span.clone().zip(&pixels.row(row)[span]) {
            if !pixel.is_nan() {
                let inside = outline.inside(down, col as f64 - cloud.col);
                let weight = inside.sqrt();
                let density = inside * weight;
                let excess = (pixel - cloud.offset) * scale - density;
                visit(Sample { row, col, weight, density, excess });
            }
        }
    }
}

/// Weighted sums with a row for each band and a column for each pixel of distance along `angle`.
/// Their ratio `excess / density` is the contrast, and its variance goes as `weight / density²`.
#[derive(Clone)]
pub(super) struct Bands {
    /// The direction of the stripes' normal, in radians in [−π/4, 3π/4).
    pub(super) angle: f64,
    /// The column of the cloud's centre.
    pub(super) middle: f64,
    /// Each band's distance from the line through the centre. Half of them lie on each side.
    pub(super) offsets: Vec<f64>,
    pub(super) excess: Array2<f64>,
    pub(super) density: Array2<f64>,
    /// The sum of the squared weights.
    pub(super) weight: Array2<f64>,
}

impl Bands {
    pub(super) fn new(fitted: &Fitted, angle: f64) -> Self {
        // Clouds mostly lie along an axis of the frame, where the direction must not flip.
        let angle = (angle + 0.25 * PI).rem_euclid(PI) - 0.25 * PI;
        let (cloud, (rows, cols)) = (&fitted.cloud, fitted.pixels.shape);
        // A cloud can be longer than its frame.
        let reach_in_frame = |angle| cloud.reach(angle).min((rows as f64).hypot(cols as f64) + 1.0);
        let (reach, half_height) = (reach_in_frame(angle), reach_in_frame(angle + 0.5 * PI));
        let per_side = (half_height / LEAST_HEIGHT).floor().clamp(1.0, 0.5 * BANDS);
        let middle = reach.ceil() + 1.0;
        let shape = (2 * per_side as usize, 2 * middle as usize + 2);

        let (sin, cos) = angle.sin_cos();
        let bands_per_pixel = per_side / half_height;
        let mut cells = vec![[0.0; 4]; shape.0 * shape.1];
        for_each_sample(fitted, |Sample { row, col, weight, density, excess }| {
            let (down, right) = (row as f64 - cloud.row, col as f64 - cloud.col);
            let (along, aside) = (down * sin + right * cos + middle, down * cos - right * sin);
            let band = ((aside * bands_per_pixel + per_side) as u32 as usize).min(shape.0 - 1);
            let bin = (along as u32 as usize).min(shape.1 - 2);
            let terms = [excess, density, weight, density * aside].map(|term| weight * term);
            // Sharing a pixel between two bins keeps the pixel grid from beating against them.
            let share = along - bin as f64;
            let pair = &mut cells[band * shape.1 + bin..][..2];
            for (cell, share) in pair.iter_mut().zip([1.0 - share, share]) {
                *cell = std::array::from_fn(|term| cell[term] + share * terms[term]);
            }
        });

        let sums = |term: usize| {
            Array2::from_shape_fn(shape, |(band, bin)| cells[band * shape.1 + bin][term])
        };
        let offset = |band: &[[f64; 4]]| {
            let sum = |term: usize| band.iter().map(|cell| cell[term]).sum::<f64>();
            sum(3) / sum(1).max(f64::MIN_POSITIVE)
        };
        let offsets = cells.chunks_exact(shape.1).map(offset).collect();
        Self { angle, middle, offsets, excess: sums(0), density: sums(1), weight: sums(2) }
    }
}
