//! The directions of the stripes, from the slopes of what the fit leaves.

use std::f64::consts::PI;

use ndarray::Array2;
use tda_filtrations::smoothing::{Border, gaussian};

use super::bands::for_each_sample;
use crate::SolitonError;
use crate::fit::Fitted;

/// A direction in which the cloud has less than this share of its length is not tried. Stripes
/// along a thin cloud are not solitons, but the fit's error in its cross-section.
const LEAST_REACH: f64 = 0.6;

/// Directions are sorted into this many sectors of a half turn.
const SECTORS: usize = 36;

/// A peak is taken with this many sectors to each side: ±12.5°.
const PEAK_SECTORS: usize = 2;

/// A further direction must have this many times the energy that is usual, and this share of the
/// energy of the first.
const LEAST_PROMINENCE: f64 = 4.0;
const LEAST_SHARE: f64 = 0.05;
const MOST_DIRECTIONS: usize = 4;

/// The directions, in radians, in which the cloud has its steepest slopes at the scale `smoothing`,
/// the strongest first.
pub(super) fn of_stripes(fitted: &Fitted, smoothing: f64) -> Result<Vec<f64>, SolitonError> {
    let sectors = slopes_by_sector(&smoothed_excess(fitted, smoothing)?);
    let around = |sector: usize, reach: usize| {
        (sector + SECTORS - reach..=sector + SECTORS + reach).map(|sector| sector % SECTORS)
    };
    let energy = |sector: usize| -> f64 {
        around(sector, 1).chain([sector]).map(|near| sectors[near].0.hypot(sectors[near].1)).sum()
    };
    let energies: [f64; SECTORS] = std::array::from_fn(energy);
    let mut ranked: [usize; SECTORS] = std::array::from_fn(|sector| sector);
    ranked.sort_by(|&a, &b| energies[b].total_cmp(&energies[a]));
    let (top, usual) = (energies[ranked[0]], energies[ranked[SECTORS / 2]]);
    let least = (LEAST_PROMINENCE * usual).max(LEAST_SHARE * top).min(top);

    let is_peak = |&sector: &usize| {
        energies[sector] >= least
            && around(sector, PEAK_SECTORS).all(|near| energies[near] <= energies[sector])
    };
    let mean_direction = |sector: usize| {
        let add = |sum: (f64, f64), near: usize| (sum.0 + sectors[near].0, sum.1 + sectors[near].1);
        let (sin, cos) = around(sector, PEAK_SECTORS).fold((0.0, 0.0), add);
        0.5 * f64::atan2(sin, cos)
    };
    let is_long =
        |&angle: &f64| fitted.cloud.reach(angle) >= LEAST_REACH * fitted.cloud.long_radius;
    Ok(ranked
        .into_iter()
        .filter(is_peak)
        .take(MOST_DIRECTIONS)
        .map(mean_direction)
        .filter(is_long)
        .collect())
}

fn smoothed_excess(fitted: &Fitted, smoothing: f64) -> Result<Array2<f64>, SolitonError> {
    let (cloud, (rows, cols)) = (&fitted.cloud, fitted.pixels.shape);
    // Cells are 2^shift pixels a side, and cover the part of the frame that holds the cloud.
    let shift = (1.5 * smoothing).log2().max(0.0) as u32;
    let cover = |centre: f64, angle: f64, len: usize| {
        let reach = cloud.reach(angle) + 2.0;
        let first = (centre - reach) as usize;
        (first, ((((centre + reach) as usize).min(len) - first) >> shift) + 1)
    };
    let ((top, height), (left, width)) =
        (cover(cloud.row, 0.5 * PI, rows), cover(cloud.col, 0.0, cols));
    let mut cells = Array2::<f64>::zeros((height, width));
    for_each_sample(fitted, |sample| {
        let cell = ((sample.row - top) >> shift, (sample.col - left) >> shift);
        cells[cell] += sample.weight * sample.excess;
    });
    let sigma = 1.3 * smoothing / f64::from(1 << shift);
    Ok(gaussian(&cells, [sigma; 2], Border::Reflect)?)
}

/// For each sector, the sum of slope²·(sin 2θ, cos 2θ) over the steep slopes whose direction θ is
/// in it. Doubling the angle makes the two sides of a stripe agree.
fn slopes_by_sector(image: &Array2<f64>) -> [(f64, f64); SECTORS] {
    let slopes = Vec::from_iter(image.windows((2, 2)).into_iter().map(|square| {
        let (falling, rising) = (square[(1, 1)] - square[(0, 0)], square[(1, 0)] - square[(0, 1)]);
        (falling + rising, falling - rising)
    }));
    let energy = |&(down, right): &(f64, f64)| down * down + right * right;
    let steep = 2.0 * slopes.iter().map(energy).sum::<f64>() / slopes.len() as f64;
    let mut sectors = [(0.0, 0.0); SECTORS];
    for &(down, right) in slopes.iter().filter(|slope| energy(slope) > steep) {
        let (sin, cos) = (2.0 * down * right, right * right - down * down);
        let sector =
            &mut sectors[((0.5 + 0.5 * sin.atan2(cos) / PI) * SECTORS as f64) as usize % SECTORS];
        *sector = (sector.0 + sin, sector.1 + cos);
    }
    sectors
}
