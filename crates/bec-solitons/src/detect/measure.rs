//! The place, tilt, depth and width of one dip.

use std::ops::Range;

use ndarray::{Array1, Array2};

use super::Soliton;
use super::scan::{Dip, Scan, TINY, smooth};
use crate::numeric::{half_turn_degrees, interpolate, vertex};
use crate::{Cloud, SolitonError};

/// Tilts are tried in this many steps to each side, each of this slope: up to 20°.
const TILT_STEPS: i32 = 9;
const TILT_STEP: f64 = 0.04;

/// The σ of the prior on the slope. It decides only in a cloud too thin or faint to show a tilt.
const USUAL_SLOPE: f64 = 0.1;

/// Places are tried in this many steps to each side, each of half the smoothing.
const SHIFT_STEPS: i32 = 4;

/// A stripe is partial if one half of the cloud has under this share of the other's contrast.
const PARTIAL: f64 = 0.4;

/// The variance, in pixels², that sharing pixels between bins and shifting the bands add.
const RESAMPLING_BLUR: f64 = 1.0 / 3.0;

/// A stripe's line: it lies at `bin + slope * offset` in the band at `offset`.
#[derive(Clone, Copy)]
struct Line {
    bin: f64,
    slope: f64,
}

pub(super) fn soliton(
    scan: &Scan,
    dip: &Dip,
    background: &Array1<f64>,
    cloud: &Cloud,
) -> Result<Soliton, SolitonError> {
    let line = best_line(scan, dip);
    let (covered, partial) = covered_bands(scan, line);
    let depths = depths_along(scan, background, line.slope, covered)?;
    let (bin, depth, width) = peak_near(&depths, line.bin, scan.smoothing);
    // Where the stripe is too fine to resolve, the smoothed profile still bounds its depth.
    let (depth, width) = (depth.max(0.5 * dip.depth), (width / line.slope.hypot(1.0)).max(1.0));
    let (row, col) = crossing(scan, Line { bin, ..line }, cloud);
    Ok(Soliton {
        row,
        col,
        // Noise can take a black soliton below zero density.
        depth: if scan.sign > 0.0 { depth.min(1.0) } else { depth },
        width,
        angle: half_turn_degrees(scan.bands.angle - line.slope.atan()),
        significance: dip.significance,
        lifespan: dip.bar.lifespan(),
        position: dip.bin as f64 - scan.bands.middle,
        partial,
    })
}

fn halves(scan: &Scan) -> [Range<usize>; 2] {
    let count = scan.bands.offsets.len();
    [0..count / 2, count / 2..count]
}

/// The sum of `values` where `line` crosses the given bands.
fn sum_on(scan: &Scan, values: &Array2<f64>, line: Line, bands: Range<usize>) -> f64 {
    let (flat, bins) = (values.as_slice().expect("bands are in row order"), values.ncols());
    let at = |band: usize| {
        interpolate(&flat[band * bins..][..bins], line.bin + line.slope * scan.bands.offsets[band])
    };
    bands.map(at).sum()
}

/// The darkest line near a dip. The halves of the cloud count apart, so that a stripe in only one
/// of them keeps its own tilt.
fn best_line(scan: &Scan, dip: &Dip) -> Line {
    let upright = Line { bin: dip.bin as f64, slope: 0.0 };
    let halves =
        halves(scan).map(|half| (sum_on(scan, &scan.variances, upright, half.clone()), half));
    let darkness = |line: Line| -> f64 {
        let of_half = |(variance, half): &(f64, Range<usize>)| {
            let missing = -scan.sign * sum_on(scan, &scan.ripples, line, half.clone());
            missing.max(0.0).powi(2) / variance
        };
        halves.iter().map(of_half).sum::<f64>() - (line.slope / USUAL_SLOPE).powi(2)
    };
    // The best place for a tilt, and the darkness there, both between the steps.
    let best_at = |tilt: f64| {
        let line = |shift: f64| Line {
            bin: upright.bin + 0.5 * scan.smoothing * shift,
            slope: TILT_STEP * tilt,
        };
        let (shift, darkness) = maximise(SHIFT_STEPS, |shift| darkness(line(shift)));
        (line(shift), darkness)
    };
    best_at(maximise(TILT_STEPS, |tilt| best_at(tilt).1).0).0
}

/// The place and the height of the top of `f`, from its values at the integers in ±`steps`.
fn maximise(steps: i32, f: impl Fn(f64) -> f64) -> (f64, f64) {
    let values = Vec::from_iter((-steps..=steps).map(|step| f(step.into())));
    let higher = |best: usize, next: usize| if values[next] > values[best] { next } else { best };
    let (place, top) = summit(&values, (0..values.len()).fold(steps as usize, higher));
    (place - f64::from(steps), top)
}

/// The place and the height of the parabola's top, around the sample `index`.
fn summit(values: &[f64], index: usize) -> (f64, f64) {
    match values.get(index.wrapping_sub(1)..index + 2) {
        Some(&[before, at, after]) if at >= before.max(after) => {
            let shift = vertex(before, at, after);
            (index as f64 + shift, at + 0.25 * (after - before) * shift)
        }
        _ => (index as f64, values[index]),
    }
}

/// The bands that a stripe crosses, and whether they are only one half.
fn covered_bands(scan: &Scan, line: Line) -> (Range<usize>, bool) {
    let [mut strong, mut weak] = halves(scan).map(|half| {
        let sum = |values| sum_on(scan, values, line, half.clone());
        let density = sum(&scan.bands.density) + TINY;
        (-scan.sign * sum(&scan.ripples) / density, sum(&scan.variances).sqrt() / density, half)
    });
    if weak.0 > strong.0 {
        std::mem::swap(&mut strong, &mut weak);
    }
    let partial = weak.0 < PARTIAL * strong.0 && strong.0 - weak.0 > 3.0 * strong.1.hypot(weak.1);
    (if partial { strong.2 } else { 0..scan.bands.offsets.len() }, partial)
}

/// The missing fraction of the density on each line of this `slope`.
fn depths_along(
    scan: &Scan,
    background: &Array1<f64>,
    slope: f64,
    bands: Range<usize>,
) -> Result<Vec<f64>, SolitonError> {
    // Two Gaussians are mixed so that the kernel, with the resampling, has no second moment. It
    // then removes noise but does not widen a dip or make it shallower.
    let sigma = (0.6 * scan.smoothing).max(0.8);
    let mix = 1.0 + RESAMPLING_BLUR / (sigma * sigma);
    let profile = |values: &Array2<f64>| {
        let on = |bin: usize| sum_on(scan, values, Line { bin: bin as f64, slope }, bands.clone());
        let sums = Array1::from_shape_fn(values.ncols(), on);
        let (narrow, wide) = (smooth(&sums, sigma)?, smooth(&sums, sigma * 2f64.sqrt())?);
        Ok::<_, SolitonError>((1.0 + mix) * narrow - mix * wide)
    };
    let (excess, density) = (profile(&scan.bands.excess)?, profile(&scan.bands.density)?);
    let depth = |bin: usize| {
        scan.sign * (1.0 - (1.0 + excess[bin] / density[bin].max(TINY)) / background[bin])
    };
    Ok((0..excess.len()).map(depth).collect())
}

/// The place, the height and the full width at half height of the peak within `reach` of `near`.
fn peak_near(depths: &[f64], near: f64, reach: f64) -> (f64, f64, f64) {
    let last = depths.len() - 1;
    let bin = |place: f64| (place.round() as usize).min(last);
    let deeper = |best: usize, next: usize| if depths[next] > depths[best] { next } else { best };
    let top = (bin(near - reach)..=bin(near + reach)).fold(bin(near), deeper);
    let (place, depth) = summit(depths, top);

    // A side ends at half depth, or failing that where the next dip begins.
    let side = |bins: &mut dyn Iterator<Item = usize>| {
        let (mut previous, mut ridge) = (top, top);
        for bin in bins {
            if depths[bin] <= 0.5 * depth {
                let share =
                    (depths[previous] - 0.5 * depth) / (depths[previous] - depths[bin]).max(TINY);
                return previous as f64 + share.clamp(0.0, 1.0) * (bin as f64 - previous as f64);
            }
            if depths[bin] > depths[ridge] + 0.2 * depth {
                break;
            }
            (previous, ridge) = (bin, if depths[bin] < depths[ridge] { bin } else { ridge });
        }
        ridge as f64
    };
    (place, depth, side(&mut (top + 1..=last)) - side(&mut (0..top).rev()))
}

/// Where `line` crosses the cloud's axis: the long one, unless the cloud is round or the stripes
/// do not lie across it. Then it is the line through the centre that they do lie across.
fn crossing(scan: &Scan, line: Line, cloud: &Cloud) -> (f64, f64) {
    let turn = cloud.angle.to_radians() - scan.bands.angle;
    let has_axis = cloud.long_radius > 1.03 * cloud.short_radius && turn.cos().abs() > 0.7;
    let turn = if has_axis { turn } else { 0.0 };
    let distance = (line.bin - scan.bands.middle) / (turn.cos() - line.slope * turn.sin());
    let (sin, cos) = (scan.bands.angle + turn).sin_cos();
    (cloud.row + distance * sin, cloud.col + distance * cos)
}
