//! The line along which a dip is darkest.

use crate::detect::section::{Dip, Section};
use crate::numeric::{interpolate, vertex};

/// Slopes are tried up to this one, about 20°, in this many steps to each side.
pub(in crate::detect) const MOST_SLOPE: f64 = 0.36;
const STEPS: i32 = 9;

/// The σ of the prior on the slope. It decides only in a cloud too thin or faint to show a tilt.
const USUAL_SLOPE: f64 = 0.1;

/// The bin at which the darkest line near `dip` crosses the section's middle, and its slope.
pub(super) fn darkest_line(section: &Section, dip: &Dip) -> (f64, f64) {
    let sigma = section.field.sigma;
    let (gap, bins) = ((4.0 * sigma).round() as usize, section.profile.len());
    let reach = (MOST_SLOPE * section.half_width + 2.0 * sigma) as usize + 2;
    let near = dip.bin.saturating_sub(reach)..(dip.bin + reach).min(bins);
    // Half the second difference is the depth of a valley, on any slope.
    let valleys = Vec::from_iter(section.strips().map(|(aside, strip)| {
        let scale = section.sign * section.weight(aside) / section.noise[dip.bin];
        let sides = |bin: usize| strip[bin.saturating_sub(gap)] + strip[(bin + gap).min(bins - 1)];
        (aside, Vec::from_iter(near.clone().map(|bin| scale * (0.5 * sides(bin) - strip[bin]))))
    }));
    // The halves of the cloud count apart, so that a stripe in only one of them keeps its own tilt.
    let darkness = |bin: f64, slope: f64| {
        let depth = |(aside, valleys): &(f64, Vec<f64>)| {
            interpolate(valleys, bin - near.start as f64 + slope * aside)
        };
        let halves =
            valleys.chunks(valleys.len() / 2).map(|half| half.iter().map(depth).sum::<f64>());
        halves.map(|sum| 2.0 * sum.max(0.0).powi(2)).sum::<f64>() - (slope / USUAL_SLOPE).powi(2)
    };
    let slope = |step: f64| MOST_SLOPE * step / f64::from(STEPS);
    let best_at = |step: f64| {
        let bin = |shift: f64| dip.bin as f64 + shift * sigma;
        let (shift, darkness) = maximise(2, |shift| darkness(bin(shift), slope(step)));
        (bin(shift), darkness)
    };
    let step = maximise(STEPS, |step| best_at(step).1).0;
    (best_at(step).0, slope(step))
}

/// The position and the height of the top of `f`, from its values at the integers in ±`steps`.
fn maximise(steps: i32, f: impl Fn(f64) -> f64) -> (f64, f64) {
    let values = Vec::from_iter((-steps..=steps).map(|step| f(step.into())));
    let higher = |best: usize, next: usize| if values[next] > values[best] { next } else { best };
    let best = (0..values.len()).fold(steps as usize, higher);
    let (shift, rise) = match values.get(best.wrapping_sub(1)..best + 2) {
        Some(&[before, at, after]) => (vertex(before, at, after), after - before),
        _ => (0.0, 0.0),
    };
    (best as f64 - f64::from(steps) + shift, values[best] + 0.25 * rise * shift)
}
