//! The pattern speed of Conroy et al. (2023): the slope of the central ridge of the autocorrelation
//! of the brightness in time and angle.
//!
//! The autocorrelation is taken mode by mode, so it is smooth in angle, and a pattern that turns by
//! a fraction of a sample between frames is measured as well as any.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use ndarray::{Array2, ArrayView1, Axis};

use super::circle::Point;
use crate::numeric::mean_and_deviation;

/// The highest angular mode. A beam leaves little above it but noise.
const MODES: usize = 24;

/// The samples of the autocorrelation around the circle.
const SHIFTS: usize = 720;

static WAVES: LazyLock<[Vec<Point>; MODES]> = LazyLock::new(|| waves(SHIFTS));

/// The central ridge is where the autocorrelation has this share of its height one frame on. Noise
/// adds to the height at no lag alone.
const RIDGE: f64 = 0.5;

/// The longest lag, in frames, and as a share of the movie. Longer ones have too few pairs.
const MAX_LAG: usize = 128;
const MAX_SHARE: f64 = 0.5;

/// Long lags that are close say the same, so one stands for several.
const LAGS_PER_DOUBLING: usize = 8;

/// A change in the logarithm that is below this is rounding.
const STILL: f64 = 1e-6;

/// The brightness itself is used where its pattern fades by under this share of its logarithm's.
const MORE_RIGID: f64 = 0.5;

/// The stretches into which the jackknife cuts a movie.
const STRETCHES: usize = 12;

/// The part of `brightness` that moves, and how it turns. Levels under `noise` count as that.
///
/// A pattern that scales a fixed bright side is rigid in the logarithm, and one that adds to that
/// side is rigid in the brightness itself.
pub(super) fn moving_part(
    brightness: &Array2<f64>,
    noise: f64,
    times: &[f64],
    step: f64,
) -> (Array2<f64>, Option<Pattern>) {
    let peak = brightness.fold(f64::MIN_POSITIVE, |peak: f64, &it| peak.max(it));
    let least = noise.max(1e-3 * peak);
    let waves = waves(brightness.ncols());
    let [scaling, adding] =
        [brightness.mapv(|it| it.max(least).ln()), brightness / peak].map(|mut levels| {
            for axis in [Axis(0), Axis(1)] {
                let means = levels.mean_axis(axis).expect("there are frames and angles");
                levels -= &means.insert_axis(axis);
            }
            let spectra = levels.rows().into_iter().map(|row| spectrum(row, &waves));
            let frames = Vec::from_iter(times.iter().map(|time| time / step).zip(spectra));
            (turning(&frames, max_lag(times.len())), levels, frames)
        });
    let (turning, levels, frames) = match (scaling.0, adding.0) {
        (Some(a), Some(b)) if b.fading < MORE_RIGID * a.fading => adding,
        _ => scaling,
    };
    let pattern = |it: Turning| Pattern {
        speed: it.speed / step,
        error: jackknife(&frames, it.lags).map(|error| error / step),
        correlation: it.correlation,
    };
    (levels, turning.map(pattern))
}

fn max_lag(frames: usize) -> usize {
    ((MAX_SHARE * frames as f64) as usize).clamp(1, MAX_LAG)
}

/// The standard error of the speed, from its scatter as each stretch of the movie is left out.
fn jackknife(frames: &[Timed], lags: usize) -> Option<f64> {
    let count = frames.len().min(STRETCHES);
    let without = |stretch: usize| {
        let [start, end] = [stretch, stretch + 1].map(|it| it * frames.len() / count);
        Some((turning(&[&frames[..start], &frames[end..]].concat(), lags)?.speed, 1.0))
    };
    let speeds: Vec<_> = (0..count).map(without).collect::<Option<_>>()?;
    Some(mean_and_deviation(speeds.into_iter()).1 * (count as f64 - 1.0).sqrt())
}

/// A frame's time, in steps, and its angular modes.
type Timed = (f64, [Point; MODES]);

#[derive(Clone, Copy)]
pub(super) struct Pattern {
    /// In degrees per unit of time.
    pub(super) speed: f64,
    pub(super) error: Option<f64>,
    pub(super) correlation: f64,
}

#[derive(Clone, Copy)]
struct Turning {
    /// In degrees a step.
    speed: f64,
    correlation: f64,
    /// The longest lag, in steps, that the ridge reaches.
    lags: usize,
    /// By what share the ridge's height at the longer lags differs from its first, on average.
    fading: f64,
}

/// The pairs of frames that lie about the same time apart.
#[derive(Clone, Default)]
struct Lag {
    pairs: f64,
    time: f64,
    /// For each mode, the sum of the later frame's times the conjugate of the earlier one's.
    cross: [Point; MODES],
    /// The power of the earlier frames, and of the later ones.
    powers: [f64; 2],
    /// The sums of their modes.
    sums: [[Point; MODES]; 2],
}

impl Lag {
    /// Of the pairs that are `steps` apart, to the nearest step, if there are several.
    fn of(frames: &[Timed], steps: usize) -> Option<Self> {
        let (least, most) = (if steps > 1 { steps as f64 - 0.5 } else { 0.0 }, steps as f64 + 0.5);
        let (mut lag, mut first) = (Self::default(), 0);
        for (time, earlier) in frames {
            first += frames[first..].iter().take_while(|later| later.0 - time <= least).count();
            for (then, later) in frames[first..].iter().take_while(|later| later.0 - time <= most) {
                lag.add(then - time, [earlier, later]);
            }
        }
        (lag.pairs > 1.0).then(|| lag.centred())
    }

    fn add(&mut self, steps: f64, frames: [&[Point; MODES]; 2]) {
        (self.pairs, self.time) = (self.pairs + 1.0, self.time + steps);
        self.add_product(frames, 1.0);
        for (sums, modes) in self.sums.iter_mut().zip(frames) {
            sums.iter_mut().zip(modes).for_each(|(sum, &mode)| *sum = *sum + mode);
        }
    }

    fn add_product(&mut self, frames @ [earlier, later]: [&[Point; MODES]; 2], weight: f64) {
        for ((sum, before), after) in self.cross.iter_mut().zip(earlier).zip(later) {
            *sum = *sum + after.turned(Point { y: -before.y, x: before.x }) * weight;
        }
        for (power, modes) in self.powers.iter_mut().zip(frames) {
            *power += weight * modes.iter().map(|mode| mode.norm_squared()).sum::<f64>();
        }
    }

    /// With the earlier frames and the later ones each less their own mean. A movie of less than a
    /// turn holds some of the pattern in its mean, and one mean for both would raise the speed.
    fn centred(mut self) -> Self {
        let [earlier, later] = self.sums;
        self.add_product([&earlier, &later], -1.0 / self.pairs);
        self
    }
}

/// The times of `frames` rise.
fn turning(frames: &[Timed], max_lag: usize) -> Option<Turning> {
    let (mut heights, mut reached) = (Vec::new(), 0);
    // The ridge's second moments: of time, and of time by angle.
    let (mut time_time, mut time_angle) = (0.0, 0.0);
    let stride = |steps: usize| (steps / LAGS_PER_DOUBLING).max(1);
    let lags = std::iter::successors(Some(1), |&steps| Some(steps + stride(steps)));
    for steps in lags.take_while(|&steps| steps <= max_lag) {
        let Some(lag) = Lag::of(frames, steps) else { continue };
        let (time, power) = (lag.time / lag.pairs, (lag.powers[0] * lag.powers[1]).sqrt());
        if power.is_nan() || power < STILL * STILL * lag.pairs {
            break;
        }
        let mut correlation = [0.0; SHIFTS];
        for (&cross, wave) in lag.cross.iter().zip(WAVES.iter()) {
            let cross = cross * (1.0 / power);
            correlation.iter_mut().zip(wave).for_each(|(sum, &phase)| *sum += cross.dot(phase));
        }
        let at = |shift: isize| correlation[shift.rem_euclid(SHIFTS as isize) as usize];
        heights.push(correlation.iter().copied().fold(0.0, f64::max));
        let least = RIDGE * heights[0];

        // A pattern of several arms has as many ridges. The central one goes on as it began.
        let expected = if time_time > 0.0 { (time_angle / time_time * time) as isize } else { 0 };
        let reach = SHIFTS as isize / if time_time > 0.0 { 24 } else { 2 };
        let mut near = (0..=reach).flat_map(|away| [expected + away, expected - away]);
        let Some(start) = near.find(|&shift| at(shift) > least) else { break };
        reached = steps;
        let after = (start..).take_while(|&shift| at(shift) > least);
        let before = (1..).map(|back| start - back).take_while(|&shift| at(shift) > least);
        for shift in after.chain(before) {
            let weight = stride(steps) as f64 * lag.pairs * (at(shift) - least);
            time_time += weight * time * time;
            time_angle += weight * time * shift as f64;
        }
    }
    let speed = time_angle / time_time * 360.0 / SHIFTS as f64;
    let correlation = *heights.first().filter(|_| time_time > 0.0)?;
    let changes = heights.iter().map(|height| (1.0 - height / correlation).abs());
    Some(Turning {
        speed,
        correlation,
        lags: reached,
        fading: changes.sum::<f64>() / heights.len() as f64,
    })
}

/// The modes from 1 up, with phases that rise as the pattern turns from north through east.
fn spectrum(row: ArrayView1<f64>, waves: &[Vec<Point>; MODES]) -> [Point; MODES] {
    waves.each_ref().map(|wave| {
        let terms = row.iter().zip(wave).map(|(&level, &phase)| phase * level);
        terms.fold(Point::default(), |sum, term| sum + term) * (1.0 / row.len() as f64)
    })
}

/// For each mode from 1 up, its phase at `count` angles around the circle.
fn waves(count: usize) -> [Vec<Point>; MODES] {
    let phase = |step: usize| (TAU * step as f64 / count as f64).sin_cos();
    let circle = Vec::from_iter((0..count).map(phase).map(|(y, x)| Point { y, x }));
    std::array::from_fn(|mode| (0..count).map(|step| circle[(mode + 1) * step % count]).collect())
}
