//! The ridge about a seed, and the centre from which it looks most like a circle.

use super::circle::{Circle, Point};
use super::rays::{Crest, DIRECTIONS, RAYS, Rays, STEP, spokes};
use super::seeds::Seed;
use crate::numeric::{mean_and_deviation, median};

/// Crests are sought within this share of the radius from the circle.
pub(super) const BAND: f64 = 0.5;

/// A crest counts in full if it stands this share of the brightest one above the inside of the ring
/// and above the noise. Lower ones count for less, so nothing jumps when one vanishes.
const FULL_WEIGHT: f64 = 0.1;

/// The median leaves out crests under this share of the brightest, which only low noise would show.
pub(super) const VISIBLE: f64 = 0.04;

/// Noise puts crests of up to this many standard deviations on a ray.
pub(super) const NOISE_CREST: f64 = 3.0;

/// The most times that the circle is fitted again.
const REFITS: usize = 10;

/// A circle has settled once it moves by under this share of its radius.
const SETTLED: f64 = 0.004;

/// Moves of under this share that do not shrink come from noise.
const JITTER: f64 = 0.03;

/// What the user has fixed.
#[derive(Clone, Copy)]
pub(super) struct Search {
    pub(super) centre: Option<Point>,
    pub(super) radii: [f64; 2],
}

/// The crests of the rays from one centre. There are at least three.
pub(super) struct Ridge {
    pub(super) centre: Point,
    /// Each with its weight, which is positive.
    pub(super) crests: Vec<(Crest, f64)>,
    /// The mean of the crests' radii.
    pub(super) radius: f64,
    /// Their standard deviation.
    pub(super) scatter: f64,
}

/// The radial full width at half maximum, over the rays.
pub(super) struct Width {
    pub(super) mean: f64,
    pub(super) deviation: f64,
    /// The part of the mean that lies inside the ridge.
    pub(super) inwards: f64,
}

impl Ridge {
    fn new(centre: Point, crests: Vec<(Crest, f64)>) -> Option<Self> {
        let radii = crests.iter().map(|&(crest, weight)| (crest.radius, weight));
        let (radius, scatter) = mean_and_deviation(radii);
        (crests.len() >= 3).then_some(Self { centre, crests, radius, scatter })
    }

    fn weighed(rays: &Rays, centre: Point, crests: impl Iterator<Item = Crest>) -> Option<Self> {
        let mut crests = Vec::from_iter(crests.map(|crest| (crest, 0.0)));
        let brightest = crests.iter().map(|(crest, _)| crest.brightness).fold(0.0, f64::max);
        crests.retain_mut(|(crest, weight)| {
            let height = crest.rise.min(crest.brightness - NOISE_CREST * rays.background.noise);
            *weight = f64::min(height / (FULL_WEIGHT * brightest), 1.0);
            height > 0.0
        });
        Self::new(centre, crests)
    }

    pub(super) fn median_brightness(&self) -> f64 {
        let visible = VISIBLE * self.brightest();
        let crests = self.crests.iter().map(|(crest, _)| crest.brightness);
        median(crests.filter(|&brightness| brightness >= visible))
            .expect("the brightest is visible")
    }

    pub(super) fn brightest(&self) -> f64 {
        self.crests.iter().map(|(crest, _)| crest.brightness).fold(0.0, f64::max)
    }

    pub(super) fn width(&self, rays: &Rays) -> Width {
        let halves =
            self.crests.iter().map(|&(it, weight)| (rays.half_widths(self.centre, it), weight));
        let halves = Vec::from_iter(halves);
        let (mean, deviation) =
            mean_and_deviation(halves.iter().map(|&([a, b], weight)| (a + b, weight)));
        let (inwards, _) = mean_and_deviation(halves.iter().map(|&([a, _], weight)| (a, weight)));
        Width { mean, deviation, inwards }
    }

    pub(super) fn point(&self, crest: &Crest) -> Point {
        self.centre + crest.direction * crest.radius
    }

    /// How far a circle lies from this ridge, as a share of the radius.
    pub(super) fn distance(&self, other: Circle) -> f64 {
        ((self.centre - other.centre).norm() + (self.radius - other.radius).abs()) / self.radius
    }

    /// Whether a point is in the band about the circle.
    pub(super) fn covers(&self, point: Point) -> bool {
        ((point - self.centre).norm() / self.radius - 1.0).abs() < BAND
    }

    pub(super) fn circle(&self) -> Circle {
        Circle { centre: self.centre, radius: self.radius }
    }
}

impl Search {
    /// Fits a circle to the crests, and finds the crests about that circle, until the two agree.
    pub(super) fn follow(&self, rays: &Rays, seed: Seed) -> Option<Ridge> {
        let centre = self.centre.unwrap_or(seed.centre);
        let span = self.within(seed.span);
        let crests = spokes().filter_map(|ray| rays.crest(centre, ray, span, seed.ridge));
        let mut circle = self.fit(rays, &Ridge::weighed(rays, centre, crests)?)?;
        let mut last_move = f64::INFINITY;
        for _ in 0..REFITS {
            let sketch = self.trace(rays, circle, spokes())?;
            circle = self.fit(rays, &sketch)?;
            let moved = sketch.distance(circle);
            if moved < SETTLED || (moved < JITTER && moved > 0.9 * last_move) {
                break;
            }
            last_move = moved;
        }
        self.trace(rays, circle, 0..RAYS)
    }

    /// The brightest point of each ray in the user's range, be it a crest or not, as REx takes it.
    pub(super) fn brightest_points(&self, rays: &Rays, centre: Point) -> Option<Ridge> {
        let [start, end] = self.within([1.0, rays.diagonal()]);
        let brightest = |(ray, &direction): (usize, &Point)| {
            let radii = (0..).map(|step| start + STEP * f64::from(step));
            let samples = radii.take_while(|&radius| radius <= end);
            let samples = samples.map(|radius| (radius, rays.at(centre + direction * radius)));
            let (radius, brightness) = samples.reduce(|a, b| if b.1 > a.1 { b } else { a })?;
            (brightness > 0.0)
                .then_some((Crest { ray, direction, radius, brightness, rise: 0.0 }, 1.0))
        };
        Ridge::new(centre, DIRECTIONS.iter().enumerate().filter_map(brightest).collect())
    }

    fn within(&self, [start, end]: [f64; 2]) -> [f64; 2] {
        [start.max(self.radii[0]), end.min(self.radii[1])]
    }

    fn fit(&self, rays: &Rays, ridge: &Ridge) -> Option<Circle> {
        let points = ridge.crests.iter().map(|(crest, weight)| (ridge.point(crest), *weight));
        let circle = if self.centre.is_some() { ridge.circle() } else { Circle::fit(points)? };
        rays.can_hold(&circle).then_some(circle)
    }

    fn trace(
        &self,
        rays: &Rays,
        Circle { centre, radius }: Circle,
        along: impl Iterator<Item = usize>,
    ) -> Option<Ridge> {
        let span = self.within([(1.0 - BAND) * radius, (1.0 + BAND) * radius + 1.0]);
        let crests = along.filter_map(|ray| rays.crest(centre, ray, span, f64::INFINITY));
        Ridge::weighed(rays, centre, crests)
    }
}
