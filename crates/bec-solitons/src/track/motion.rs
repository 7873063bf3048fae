//! A straight line and a sine through a track's positions, whose times rise.

use std::f64::consts::TAU;

use nalgebra::{DVector, Matrix3, Vector3};

use crate::fit::least_squares::{Sums, minimise};

/// A sine needs two more positions than it has parameters, and this many periods.
const LEAST_TIMES: usize = 6;
const LEAST_PERIODS: f64 = 0.5;

/// It must lower the line's sum of squares by this many times its own variance.
const LEAST_GAIN: f64 = 30.0;

/// Frequencies are tried in steps of this many periods over the whole track.
const STEP: f64 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) slope: f64,
    /// `None` with only two positions.
    pub(super) error: Option<f64>,
    squares: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Oscillation {
    pub(super) frequency: f64,
    pub(super) frequency_error: f64,
    pub(super) amplitude: f64,
    pub(super) amplitude_error: f64,
    /// In radians, at time 0.
    pub(super) phase: f64,
    pub(super) centre: f64,
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(super) fn line(times: &[f64], positions: &[f64]) -> Option<Line> {
    let (time, position) = (mean(times), mean(positions));
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        times.iter().zip(positions).map(|(t, x)| term(t - time, x - position)).sum::<f64>()
    };
    let spread = sum(&|t, _| t * t);
    let slope = sum(&|t, x| t * x) / spread;
    let squares = sum(&|t, x| (x - slope * t).powi(2));
    let error = (times.len() > 2).then(|| (squares / (times.len() - 2) as f64 / spread).sqrt());
    (times.first() < times.last() && slope.is_finite()).then_some(Line { slope, error, squares })
}

/// The sine that fits clearly better than their `line`.
pub(super) fn oscillation(times: &[f64], positions: &[f64], line: Line) -> Option<Oscillation> {
    let distinct = times.chunk_by(|a, b| a == b).count();
    if distinct < LEAST_TIMES {
        return None;
    }
    // In units of the track's duration and from its middle, the parameters are nearly independent.
    let (middle, duration) = (mean(times), times[times.len() - 1] - times[0]);
    let samples =
        Vec::from_iter(times.iter().zip(positions).map(|(t, &x)| ((t - middle) / duration, x)));

    // A sine crosses its mean twice a period, and the shots cannot show one that is much faster.
    let level = mean(positions);
    let crossings =
        positions.windows(2).filter(|pair| (pair[0] < level) != (pair[1] < level)).count();
    let most = (crossings as f64 + 1.0).min(0.5 * (distinct - 1) as f64);
    let tried = periodogram(&samples, (most / STEP) as u32);
    let start = tried.min_by(|a, b| a.1.total_cmp(&b.1))?.0;
    let (best, squares) = minimise(&start, &|parameters| sums(&samples, parameters))?;
    let &[centre, cos, sin, periods] = &best[..] else { return None };

    let variance = squares / (samples.len() - 4) as f64;
    let covariance = sums(&samples, &best).curvature.try_inverse()? * variance;
    let amplitude = cos.hypot(sin);
    let direction = DVector::from_row_slice(&[0.0, cos, sin, 0.0]) / amplitude;
    let frequency = periods / duration;
    let (phase_sin, phase_cos) = (-sin.atan2(cos) - TAU * frequency * middle).sin_cos();
    (periods >= LEAST_PERIODS && line.squares - squares > LEAST_GAIN * variance).then(|| {
        Oscillation {
            frequency,
            frequency_error: covariance[(3, 3)].sqrt() / duration,
            amplitude,
            amplitude_error: direction.dot(&(&covariance * &direction)).sqrt(),
            phase: phase_sin.atan2(phase_cos),
            centre,
        }
    })
}

/// At each of the first `steps` frequencies, the best parameters and their sum of squares.
fn periodogram(samples: &[(f64, f64)], steps: u32) -> impl Iterator<Item = ([f64; 4], f64)> {
    // Each sample's phase turns by the same angle from one frequency to the next.
    let turns = Vec::from_iter(samples.iter().map(|(time, _)| (TAU * STEP * time).sin_cos()));
    let mut phases = vec![(0.0, 1.0); samples.len()];
    let count = samples.len() as f64;
    let (sum, squares) =
        samples.iter().fold((0.0, 0.0), |(sum, squares), (_, x)| (sum + x, squares + x * x));
    (1..=steps).filter_map(move |step| {
        let [mut c, mut s, mut cc, mut cs, mut xc, mut xs] = [0.0; 6];
        for (((sin, cos), turn), (_, x)) in phases.iter_mut().zip(&turns).zip(samples) {
            (*sin, *cos) = (*sin * turn.1 + *cos * turn.0, *cos * turn.1 - *sin * turn.0);
            (c, s, cc, cs) = (c + *cos, s + *sin, cc + *cos * *cos, cs + *cos * *sin);
            (xc, xs) = (xc + x * *cos, xs + x * *sin);
        }
        let normal = Matrix3::new(count, c, s, c, cc, cs, s, cs, count - cc);
        let right = Vector3::new(sum, xc, xs);
        let best = normal.cholesky()?.solve(&right);
        Some(([best.x, best.y, best.z, STEP * f64::from(step)], squares - best.dot(&right)))
    })
}

/// The parameters are the centre, the weights of the cosine and the sine, and the periods.
fn sums(samples: &[(f64, f64)], p: &[f64]) -> Sums {
    Sums::of(samples.iter().map(|&(time, position)| {
        let (sin, cos) = (TAU * p[3] * time).sin_cos();
        let by_periods = TAU * time * (p[2] * cos - p[1] * sin);
        ([1.0, cos, sin, by_periods], p[0] + p[1] * cos + p[2] * sin - position)
    }))
}
