//! The ridge around a hole, and the centre from which it looks most like a circle.

use super::background::{DETECTION, median};
use super::circle::{Circle, Point};
use super::holes::Basin;
use super::rays::{Crest, DIRECTIONS, RAYS, Rays, spokes, vertex};

/// How far the rays run, in radii of the hole.
const REACH: f64 = 3.0;

/// A ridge that closes at under this share of its peak is open, as far as an image would show.
pub(super) const ALL_BUT_OPEN: f64 = 0.02;

/// The crests of the rays from one centre. There are at least three.
pub(super) struct Ridge {
    pub(super) centre: Point,
    pub(super) crests: Vec<Crest>,
    /// The mean of the crests' radii.
    pub(super) radius: f64,
    /// Their standard deviation.
    pub(super) scatter: f64,
}

impl Ridge {
    pub(super) fn new(centre: Point, crests: Vec<Crest>) -> Option<Self> {
        let count = crests.len() as f64;
        let radius = crests.iter().map(|crest| crest.radius).sum::<f64>() / count;
        let squares: f64 = crests.iter().map(|crest| (crest.radius - radius).powi(2)).sum();
        let scatter = (squares / count).sqrt();
        (crests.len() >= 3).then_some(Self { centre, crests, radius, scatter })
    }

    /// The degrees that the crests cover.
    pub(super) fn arc(&self) -> f64 {
        360.0 * self.crests.len() as f64 / RAYS as f64
    }

    /// The scatter over the radius.
    pub(super) fn roughness(&self) -> f64 {
        self.scatter / self.radius
    }

    pub(super) fn median_brightness(&self) -> f64 {
        median(self.crests.iter().map(|crest| crest.brightness)).expect("a ridge has crests")
    }

    pub(super) fn peak_brightness(&self) -> f64 {
        self.crests.iter().map(|crest| crest.brightness).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Whether the rim of the ridge's `basin` has this `share` of its peak.
    pub(super) fn closes_above(&self, rays: &Rays, basin: &Basin, share: f64) -> bool {
        let sky = rays.background.level;
        basin.rim - sky >= share * (self.peak_brightness() - sky)
    }

    pub(super) fn point(&self, crest: &Crest) -> Point {
        self.centre + crest.direction * crest.radius
    }

    pub(super) fn circle(&self, weight: impl Fn(&Crest) -> f64) -> Option<Circle> {
        Circle::fit(self.crests.iter().map(|crest| (self.point(crest), weight(crest))))
    }
}

/// The ridge that closes `basin`, unless it is itself noise.
pub(super) fn around(rays: &Rays, basin: &Basin) -> Option<Ridge> {
    let sketch = |centre| trace(rays, basin, centre, spokes());
    let draw = |centre| {
        trace(rays, basin, centre, DIRECTIONS.iter().copied()).filter(|ridge| ridge.arc() >= 180.0)
    };
    let first = sketch(basin.centre)?;
    if first.median_brightness() < rays.background.above(DETECTION) {
        return None;
    }
    // The crests' own circle is close to the answer, but the crests slide as the centre moves.
    let ridge = first.circle(|_| 1.0).and_then(|circle| draw(circle.centre));
    let ridge = ridge.or_else(|| draw(basin.centre))?;
    // So finish on the scatter itself, with one parabola along each axis.
    let (centre, probe) = (ridge.centre, 0.08 * ridge.radius);
    let merit = |centre| sketch(centre).map_or(-1.0, |ridge| -ridge.roughness().powi(2));
    let here = merit(centre);
    let [down, across] = [Point { y: probe, x: 0.0 }, Point { y: 0.0, x: probe }]
        .map(|step| step * vertex(merit(centre - step), here, merit(centre + step)));
    let moved = draw(centre + down + across).filter(|moved| moved.roughness() < ridge.roughness());
    Some(moved.unwrap_or(ridge))
}

fn trace(
    rays: &Rays,
    basin: &Basin,
    centre: Point,
    directions: impl Iterator<Item = Point>,
) -> Option<Ridge> {
    // A moat between two rings may close on the inner one, which is then the ridge that it marks.
    let closes_inside = !basin.holds(rays.place(basin.centre))
        && (basin.saddle - basin.centre).norm() < 0.7 * basin.radius;
    let crest = |direction: Point| {
        let holds = |radius: f64| basin.holds(rays.place(centre + direction * radius));
        let radii = (0..(2.0 * basin.radius) as u32).map(f64::from);
        let span = if closes_inside {
            [0.0, radii.into_iter().find(|&radius| holds(radius))? + 2.0]
        } else {
            // From the hole's outer shore, past any islands.
            let shore = radii.rev().find(|&radius| holds(radius))?;
            [f64::max(shore - 1.0, 0.0), f64::max(REACH * basin.radius, shore + 4.0)]
        };
        rays.crest(centre, direction, span, basin.rim)
    };
    Ridge::new(centre, directions.filter_map(crest).collect())
}
