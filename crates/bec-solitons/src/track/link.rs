//! Which soliton of one shot is which of the next: a Kalman filter for each track.
//!
//! How far a soliton moves from shot to shot, and how well an experiment repeats, differ from series
//! to series. So a series is linked under several such models, and the likeliest result is kept.

use std::f64::consts::TAU;

use nalgebra::{Matrix2, Vector2};

use crate::numeric::median;

/// In radii of the cloud and usual steps of time: the σ of the change of velocity in one step, and
/// of a position from one repeat to the next.
const ACCELERATIONS: [f64; 6] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3];
const SCATTERS: [f64; 3] = [0.005, 0.02, 0.06];

/// A soliton can join a track within this many σ of its prediction.
const GATE: f64 = 4.0;

/// Twice the negative log-likelihood of a new track, anywhere in the cloud, and of a shot that a
/// track passes unseen.
const BIRTH: f64 = 12.0;
const UNSEEN: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub(super) shot: usize,
    pub(super) time: f64,
    pub(super) position: f64,
    pub(super) error: f64,
    pub(super) depth: f64,
    pub(super) width: f64,
}

struct Filter {
    chain: Vec<Sighting>,
    /// The position and the velocity, and their covariance.
    state: Vector2<f64>,
    covariance: Matrix2<f64>,
    /// The times and the shots since it was last seen.
    missed: usize,
    unseen: f64,
}

impl Filter {
    fn advance(&mut self, steps: f64, acceleration: f64) {
        let motion = Matrix2::new(1.0, steps, 0.0, 1.0);
        let push =
            Matrix2::new(steps.powi(3) / 3.0, steps * steps / 2.0, steps * steps / 2.0, steps);
        self.state = motion * self.state;
        self.covariance =
            motion * self.covariance * motion.transpose() + acceleration.powi(2) * push;
        self.missed += 1;
    }

    /// Twice the negative log-likelihood of a position with this variance, if it is in the gate.
    fn cost(&self, position: f64, variance: f64) -> Option<f64> {
        let variance = variance + self.covariance.m11;
        let square = (position - self.state.x).powi(2) / variance;
        (square <= GATE * GATE).then(|| square + (TAU * variance).ln())
    }

    fn update(&mut self, position: f64, variance: f64) {
        let gain = self.covariance.column(0) / (variance + self.covariance.m11);
        self.state += gain * (position - self.state.x);
        self.covariance -= gain * self.covariance.row(0);
        (self.missed, self.unseen) = (0, 0.0);
    }
}

/// One pass through a series, under one model.
struct Linker {
    radius: f64,
    acceleration: f64,
    scatter: f64,
    open: Vec<Filter>,
    ended: Vec<Filter>,
    cost: f64,
}

impl Linker {
    fn variance(&self, seen: &Sighting) -> f64 {
        (seen.error / self.radius).powi(2) + self.scatter.powi(2)
    }

    /// The track that takes each sighting, if any does. The likeliest pairs go first.
    fn assign(&mut self, sightings: &[Sighting]) -> Vec<Option<usize>> {
        let mut pairs = Vec::new();
        for (track, filter) in self.open.iter().enumerate() {
            let costs = sightings
                .iter()
                .map(|seen| filter.cost(seen.position / self.radius, self.variance(seen)));
            pairs.extend(costs.enumerate().filter_map(|(index, cost)| Some((cost?, track, index))));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut takers = vec![None; sightings.len()];
        for (cost, track, index) in pairs {
            if takers[index].is_none() && !takers.contains(&Some(track)) {
                takers[index] = Some(track);
                self.cost += cost + UNSEEN * self.open[track].unseen;
            }
        }
        self.open.iter_mut().for_each(|filter| filter.unseen += 1.0);
        takers
    }

    fn add_shot(&mut self, sightings: &[Sighting]) {
        let (takers, known) = (self.assign(sightings), self.open.len());
        for (seen, taker) in sightings.iter().zip(&takers) {
            let (position, width) = (seen.position / self.radius, seen.width / self.radius);
            let mut variance = self.variance(seen);
            let Some(taker) = *taker else {
                // A swing over half of the cloud has this speed for its acceleration.
                let covariance = Matrix2::new(variance, 0.0, 0.0, 0.5 * self.acceleration);
                self.open.push(Filter {
                    chain: vec![*seen],
                    state: Vector2::new(position, 0.0),
                    covariance,
                    missed: 0,
                    unseen: 0.0,
                });
                self.cost += BIRTH;
                continue;
            };
            // Two solitons that cross are one dip, which misses neither and locates neither well.
            for (track, filter) in self.open[..known].iter_mut().enumerate() {
                let is_moving = filter.chain.len() > 2 && filter.covariance.m11 < width * width;
                if is_moving
                    && !takers.contains(&Some(track))
                    && (filter.state.x - position).abs() < width
                {
                    (filter.missed, filter.unseen) = (0, 0.0);
                    variance += width * width;
                }
            }
            self.open[taker].update(position, variance);
            self.open[taker].chain.push(*seen);
        }
    }
}

/// The sightings of each soliton by rising time, from the time and the sightings of each shot.
pub(super) fn chains(
    mut shots: Vec<(f64, Vec<Sighting>)>,
    radius: f64,
    max_gap: usize,
) -> Vec<Vec<Sighting>> {
    shots.sort_by(|a, b| a.0.total_cmp(&b.0));
    let steps = shots.windows(2).map(|pair| pair[1].0 - pair[0].0);
    let usual_step = median(steps.filter(|&step| step > 0.0)).unwrap_or(1.0);
    let link = |(acceleration, scatter)| {
        let mut linker = Linker {
            radius,
            acceleration,
            scatter,
            open: Vec::new(),
            ended: Vec::new(),
            cost: 0.0,
        };
        let mut now = f64::NEG_INFINITY;
        for &(time, ref sightings) in &shots {
            if time > now {
                linker.ended.extend(linker.open.extract_if(.., |filter| filter.missed > max_gap));
                linker
                    .open
                    .iter_mut()
                    .for_each(|filter| filter.advance((time - now) / usual_step, acceleration));
                now = time;
            }
            linker.add_shot(sightings);
        }
        linker
    };
    let models = ACCELERATIONS
        .into_iter()
        .flat_map(|acceleration| SCATTERS.map(|scatter| (acceleration, scatter)));
    let likeliest = models.map(link).min_by(|a, b| a.cost.total_cmp(&b.cost));
    let filters =
        likeliest.into_iter().flat_map(|linker| linker.ended.into_iter().chain(linker.open));
    filters.map(|filter| filter.chain).collect()
}
