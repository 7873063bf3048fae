//! The holes of the superlevel diagram, and the pixels that each one holds.

use tda_filtrations::cubical::LocatedBar;

use super::circle::{Circle, Point};
use super::flood::Flood;
use crate::Frame;
use crate::background::Background;
use crate::numeric::larger;

/// The most holes that are looked at as rings.
const MAX_BASINS: usize = 8;

/// Holes within holes are flooded again, so floods stop at this many times the image's area.
const MAX_FLOODS: usize = 32;

/// Noise takes the darkest pixel of a hole about this many standard deviations below its floor.
pub(super) const NOISE_DIP: f64 = 1.5;

/// A dark region that brighter pixels enclose: an H1 bar of the image's superlevel diagram.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hole {
    /// The level at which the loop closes: the faintest point of the ridge.
    pub rim: f64,
    /// The darkest pixel inside.
    pub floor: f64,
    /// The highest flux threshold T, as in [`paper`](crate::paper), that keeps the rim.
    pub rim_threshold: f64,
    /// The highest that keeps the floor. The hole is open between the two.
    pub floor_threshold: f64,
    /// The flux that would fill the hole to its rim, over the source's flux.
    pub fill: f64,
    /// The hole's mean depth below its rim, in standard deviations of the noise; ∞ with no noise.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::infinite"))]
    pub significance: f64,
}

/// A hole with its extent.
pub(super) struct Basin {
    pub(super) rim: f64,
    pub(super) floor: f64,
    /// The flux that would fill it.
    missing: f64,
    pub(super) fill: f64,
    pub(super) significance: f64,
    /// The middle of its pixels.
    pub(super) centre: Point,
    /// The radius of a disk with the same second moment.
    pub(super) radius: f64,
    /// The pixel at which the loop closes.
    pub(super) saddle: Point,
}

/// The holes that rise above the noise, with the greatest fill first.
pub(super) fn basins(
    frame: &Frame,
    background: Background,
    bars: impl Iterator<Item = LocatedBar>,
) -> Vec<Basin> {
    let depth =
        |bar: &LocatedBar| bar.interval.birth - larger(bar.interval.death, background.level);
    let mut bars = Vec::from_iter(bars.filter(|bar| depth(bar) > NOISE_DIP * background.noise));
    bars.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    if bars.is_empty() {
        return Vec::new();
    }
    // The flux of the pixels that stand clear of the noise, which a wider field does not change.
    let (sky, clear) = (background.level, background.above(3.0));
    let source_flux = frame.sum_of(|pixel| if pixel > clear { pixel - sky } else { 0.0 });

    // The longest bar is not always the ring's, so every one is flooded.
    let mut flood = Flood::new(frame);
    let mut budget = MAX_FLOODS * frame.pixels.len();
    let mut basins: Vec<Basin> = Vec::new();
    for LocatedBar { interval, birth_pixel, death_pixel, .. } in bars {
        let (Some(start), rim) = (death_pixel, interval.birth) else { continue };
        let region = flood.from([start], |pixel| pixel < rim);
        let missing: f64 = region.iter().map(|&pixel| rim - larger(frame.pixels[pixel], sky)).sum();
        let rank = basins.partition_point(|basin| basin.missing >= missing);
        if rank < MAX_BASINS {
            let Circle { centre, radius } = disk_of(frame, region);
            let basin = Basin {
                rim,
                floor: interval.death,
                missing,
                fill: if source_flux > 0.0 { missing / source_flux } else { 0.0 },
                significance: missing / region.len() as f64 / background.noise,
                centre,
                radius,
                saddle: Point::of_pixel(frame, birth_pixel),
            };
            basins.insert(rank, basin);
            basins.truncate(MAX_BASINS);
        }
        let Some(rest) = budget.checked_sub(region.len()) else { break };
        budget = rest;
    }
    basins
}

/// The disk with the same middle and second moment as these pixels.
fn disk_of(frame: &Frame, region: &[(usize, usize)]) -> Circle {
    let (area, size) = (region.len() as f64, Point::pixel_size(frame));
    let points =
        region.iter().map(|&(row, col)| Point { y: row as f64 * size.y, x: col as f64 * size.x });
    let centre = points.clone().fold(Point::default(), |sum, point| sum + point) * (1.0 / area);
    let spread = points.map(|point| (point - centre).norm_squared()).sum::<f64>() / area;
    // A pixel's own extent adds ⅙ to the moment.
    Circle { centre, radius: (2.0 * (spread + 1.0 / 6.0)).sqrt() }
}

impl Basin {
    pub(super) fn hole(&self, frame: &Frame, sky: f64) -> Hole {
        let flux_up_to = |level: f64| {
            frame.sum_of(|pixel| if pixel <= level { larger(pixel - sky, 0.0) } else { 0.0 })
        };
        let Self { rim, floor, fill, significance, .. } = *self;
        let flux = flux_up_to(f64::INFINITY);
        let [rim_threshold, floor_threshold] = [rim, floor].map(|level| flux_up_to(level) / flux);
        Hole { rim, floor, rim_threshold, floor_threshold, fill, significance }
    }
}
