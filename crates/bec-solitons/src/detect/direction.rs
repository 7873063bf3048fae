//! The directions in which stripes are sought. They are only proposals: each stripe finds its own.

use std::f64::consts::PI;

use super::field::Field;
use crate::numeric::{Axes, median, sine_between};

/// Directions are sorted into this many sectors of a half turn.
const SECTORS: usize = 36;

/// A direction is tried if the valleys that lie across it have this many times the usual energy.
const LEAST_PROMINENCE: f64 = 2.5;
const MOST_DIRECTIONS: usize = 4;

/// The cloud must have this share of its length in that direction. A dark line along a thin cloud
/// is diffraction, or the gap between two tubes.
const LEAST_REACH: f64 = 1.0 / 3.0;

/// The normals to try, in radians: the cloud's long axis, and then those of the image's valleys, or
/// of its ridges if `sign` is negative.
pub(super) fn normals(field: &Field, sign: f64) -> Vec<f64> {
    let sectors = valleys_by_sector(field, sign);
    let around = |sector: usize| [SECTORS - 1, 0, 1].map(|step| (sector + step) % SECTORS);
    let sums: [(f64, f64); SECTORS] = std::array::from_fn(|sector| {
        let near = around(sector).map(|near| sectors[near]);
        (near.iter().map(|sum| sum.0).sum(), near.iter().map(|sum| sum.1).sum())
    });
    let energies = sums.map(|(sin, cos)| sin.hypot(cos));
    let least = LEAST_PROMINENCE * median(energies).unwrap_or(0.0);
    let mut peaks = Vec::from_iter((0..SECTORS).filter(|&sector| {
        energies[sector] > least
            && around(sector).iter().all(|&near| energies[near] <= energies[sector])
    }));
    peaks.sort_by(|&a, &b| energies[b].total_cmp(&energies[a]));

    let cloud = &field.cloud;
    let mut normals = vec![cloud.angle.to_radians()];
    for normal in peaks.into_iter().map(|peak| 0.5 * sums[peak].0.atan2(sums[peak].1)) {
        // A turn shows nothing new unless it moves the dense half of a stripe by twice the smoothing.
        let is_new =
            |&old: &f64| sine_between(old, normal) * 0.5 * cloud.short_radius > 2.0 * field.sigma;
        if cloud.reach(normal) >= LEAST_REACH * cloud.long_radius && normals.iter().all(is_new) {
            normals.push(normal);
        }
    }
    normals.truncate(MOST_DIRECTIONS);
    normals
}

/// For each sector, the sum of curvature²·(sin 2θ, cos 2θ) over the valleys that stand above the
/// noise and whose normal θ is in it.
fn valleys_by_sector(field: &Field, sign: f64) -> [(f64, f64); SECTORS] {
    let (image, outline) = (&field.smooth, field.cloud.outline());
    let ((rows, cols), gap) = (image.dim(), (1.5 * field.sigma).ceil() as usize);
    let mut sectors = [(0.0, 0.0); SECTORS];
    for row in (gap..rows.saturating_sub(gap)).step_by(gap) {
        let span = outline.span(row, cols.saturating_sub(gap));
        for col in (span.start.max(gap)..span.end).step_by(gap) {
            let at = |down: usize, right: usize| {
                sign * image[(row + down * gap - gap, col + right * gap - gap)]
            };
            // Differences along the diagonals keep the curvature the same in every direction.
            let (falling, rising) = (at(0, 0) + at(2, 2), at(0, 2) + at(2, 0));
            let bend = |sides: f64, others: f64| {
                (4.0 * sides - 2.0 * others + falling + rising - 8.0 * at(1, 1)) / 6.0
            };
            let (upright, level) = (at(0, 1) + at(2, 1), at(1, 0) + at(1, 2));
            let (down, right, twist) =
                (bend(upright, level), bend(level, upright), 0.25 * (falling - rising));
            let (cos, sin) = (right - down, 2.0 * twist);
            let energy = cos * cos + sin * sin;
            let variance = field.noise.variance((row as f64, col as f64));
            if down + right > 0.0 && energy > 4.0 * variance {
                let normal = Axes::new(down, twist, right).angle;
                let sum = &mut sectors[((normal / PI + 1.0) * SECTORS as f64) as usize % SECTORS];
                let weight = energy.sqrt();
                *sum = (sum.0 + weight * sin, sum.1 + weight * cos);
            }
        }
    }
    sectors
}
