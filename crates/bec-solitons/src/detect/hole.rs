//! Holes: the persistent minima of the smoothed image over its envelope.
//!
//! The envelope at a pixel is the highest level that the image has at both ends of a chord through
//! it. A cloud whose contours are convex is its own envelope, whatever the trap, so the ratio is 1
//! on its flanks and walls. A vortex is then closed in even where it sits on a steep slope.

use std::cell::LazyCell;
use std::f64::consts::PI;

use fearless_simd::dispatch;
use ndarray::Array2;
use tda_filtrations::Cubical;

use super::Vortex;
use super::field::{Field, sample};
use super::ripple::Ripple;
use crate::numeric::{larger, smaller, vertex};
use crate::{SolitonError, vector};

/// A hole is measured in this many directions.
const DIRECTIONS: i32 = 8;

/// How many times the smoothing a chord runs to each side, and in how many directions.
const CHORDS: [(f64, i32); 2] = [(4.5, 8), (9.0, 16)];

/// This share of the peak is added to the image and its envelope, so that their ratio comes back to
/// 1 where the atoms end.
const PEDESTAL: f64 = 0.15;

/// Minima that lack less than this share are the noise's or the sound's, and are not measured.
const LEAST_LACK: f64 = 0.15;

/// What is measured of a hole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hole {
    pub(super) vortex: Vortex,
    /// The envelope there, over the cloud's peak.
    pub(super) level: f64,
    /// What the smoothed image lacks there, over the densest point around it. A ripple in the wall
    /// of a box lacks much of the envelope, but little of that.
    pub(super) contrast: f64,
    /// How far it lies below the median around it, over the height of the cloud's brightest ripples.
    pub(super) over_ripple: f64,
    /// The lifespan of its bar, in σ of the noise.
    pub(super) lifespan: f64,
    /// Its least diameter over its greatest, a quarter of the way up from its floor.
    pub(super) roundness: f64,
}

impl Hole {
    pub(super) fn place(&self) -> (f64, f64) {
        (self.vortex.row, self.vortex.col)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (self.vortex, other.vortex);
        (a.row - b.row).hypot(a.col - b.col) < 0.5 * a.width.max(b.width)
    }
}

/// The holes that are at least `least_significance` σ deep, and that `is_core` takes from all their
/// measurements but the dearest, which is against the ripple.
pub(super) fn holes(
    field: &Field,
    least_significance: f64,
    is_core: impl Fn(&Hole) -> bool,
) -> Result<Vec<Hole>, SolitonError> {
    let ratio = over_envelope(field);
    let located = Cubical::sublevel().max_dimension(0).locate(&ratio)?;
    let deep = located.bars(0)?.filter(|bar| bar.interval.birth < 1.0 - LEAST_LACK);
    let ripple = LazyCell::new(|| Ripple::new(field));
    let holes = deep.filter_map(|bar| {
        let (pixel @ (row, col), floor) = (bar.birth_pixel, bar.interval.birth);
        // No chord passes through a pixel of the border, so no hole lies there.
        let place = (
            row as f64 + vertex(ratio[(row - 1, col)], floor, ratio[(row + 1, col)]),
            col as f64 + vertex(ratio[(row, col - 1)], floor, ratio[(row, col + 1)]),
        );
        let density = field.smooth[pixel].max(0.0);
        let level = (density + PEDESTAL) / floor - PEDESTAL;
        // The envelope is the highest of many noisy levels, so it is about one σ too high.
        let significance = (level - density) / field.noise.variance(place).sqrt() - 1.0;
        let hole = (significance >= least_significance).then(|| {
            let [least, greatest] = diameters(&ratio, place, floor + 0.25 * (1.0 - floor));
            let reach = greatest.max(2.0 * field.sigma);
            let around = directions(DIRECTIONS).flat_map(|(sin, cos)| {
                [reach, -reach].map(|reach| (place.0 + reach * sin, place.1 + reach * cos))
            });
            let densest = around.map(|place| sample(&field.smooth, place)).fold(level, f64::max);
            // In a round pit the width grows as the root of the height.
            let width = field.side * (2.0 * least * greatest).sqrt();
            let depth = 1.0 - sample(&field.density, place).clamp(0.0, density) / level;
            let (row, col) = field.in_pixels(place);
            Hole {
                vortex: Vortex { row, col, depth, width, significance, micrometres: None },
                level,
                contrast: (level - density) / densest,
                over_ripple: 0.0,
                lifespan: significance * (bar.interval.death.min(1.0) - floor) / (1.0 - floor),
                roundness: least / greatest,
            }
        });
        hole.filter(&is_core).map(|hole| Hole { over_ripple: ripple.depth_at(place), ..hole })
    });
    Ok(holes.collect())
}

/// The sine and the cosine of each direction of a half turn.
fn directions(count: i32) -> impl Iterator<Item = (f64, f64)> {
    (0..count).map(move |step| (PI * f64::from(step) / f64::from(count)).sin_cos())
}

fn over_envelope(field: &Field) -> Array2<f64> {
    let (rows, cols) = field.smooth.dim();
    let image = field.smooth.as_slice().expect("a field is in row order");
    let chords = Vec::from_iter(CHORDS.into_iter().flat_map(|(length, count)| {
        let cells = move |share: f64| (share * length * field.sigma).round() as isize;
        directions(count).map(move |(sin, cos)| (cells(sin) as usize, cells(cos)))
    }));
    let mut envelope = image.to_vec();
    dispatch!(vector::level(), _ => {
        for (row, levels) in envelope.chunks_exact_mut(cols).enumerate().take(rows - 1).skip(1) {
            for &(down, right) in &chords {
                let margin = right.unsigned_abs().max(1);
                if row >= down && row + down < rows && 2 * margin < cols {
                    let end = |row: usize, right| &image[(row * cols + margin).wrapping_add_signed(right)..];
                    let ends = end(row - down, -right).iter().zip(end(row + down, right));
                    for (level, (&a, &b)) in levels[margin..cols - margin].iter_mut().zip(ends) {
                        *level = larger(*level, smaller(a, b));
                    }
                }
            }
        }
        for (level, &density) in envelope.iter_mut().zip(image) {
            let ratio = (larger(density, 0.0) + PEDESTAL) / (larger(*level, 0.0) + PEDESTAL);
            // Levelling the shallows spares the engine a bar for each speck of noise.
            *level = if ratio < 1.0 - 0.5 * LEAST_LACK { ratio } else { 1.0 };
        }
    });
    Array2::from_shape_vec((rows, cols), envelope).expect("one level for each pixel")
}

/// The least and the greatest width of the part of `ratio` around `place` that is below `level`.
fn diameters(ratio: &Array2<f64>, place: (f64, f64), level: f64) -> [f64; 2] {
    let radius = |(sin, cos): (f64, f64)| {
        let at = |step: f64| sample(ratio, (place.0 + step * sin, place.1 + step * cos));
        let (mut step, mut inner) = (0.0, at(0.0));
        loop {
            // The ratio is 0 only beyond the image.
            let outer = at(step + 1.0);
            if outer >= level || outer == 0.0 {
                return step + ((level - inner) / (outer - inner)).clamp(0.1, 1.0);
            }
            (step, inner) = (step + 1.0, outer);
        }
    };
    let widths = directions(DIRECTIONS).map(|(sin, cos)| radius((sin, cos)) + radius((-sin, -cos)));
    widths.fold([f64::INFINITY, 0.0], |[least, most], width| [width.min(least), width.max(most)])
}
