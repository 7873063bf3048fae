//! The holes of the superlevel diagram, and the pixels that each one holds.

use ndarray::Array2;
use tda_filtrations::cubical::LocatedBar;

use super::background::Background;
use super::circle::Point;
use crate::Frame;
use crate::frame::larger;

/// The most holes that are looked at as rings.
const MAX_BASINS: usize = 8;

/// Holes within holes are flooded again, so floods stop at this many times the image's area.
const MAX_FLOODS: usize = 32;

/// A dark region that brighter pixels enclose: an H1 bar of the image's superlevel diagram.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub significance: f64,
}

/// A hole with its extent.
pub(super) struct Basin {
    pub(super) rim: f64,
    floor: f64,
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
    /// Which pixels of its bounding box it holds.
    inside: Array2<bool>,
    corner: (usize, usize),
}

/// The holes that rise above the noise, with the greatest fill first.
pub(super) fn basins(
    frame: &Frame,
    background: Background,
    bars: impl Iterator<Item = LocatedBar>,
) -> Vec<Basin> {
    let depth =
        |bar: &LocatedBar| bar.interval.birth - larger(bar.interval.death, background.level);
    let mut bars = Vec::from_iter(bars.filter(|bar| depth(bar) > 1.5 * background.noise));
    bars.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    if bars.is_empty() {
        return Vec::new();
    }
    // The longest bar is not always the ring's, so every one is flooded.
    let mut flooder = Flooder::new(frame, background);
    let mut budget = MAX_FLOODS * frame.pixels.len();
    let mut basins: Vec<Basin> = Vec::new();
    for bar in bars {
        let Some(floor) = bar.death_pixel else { continue };
        let missing = flooder.flood(floor, bar.interval.birth);
        let place = basins.partition_point(|basin| basin.missing >= missing);
        if place < MAX_BASINS {
            basins.insert(place, flooder.basin(missing, floor, bar.birth_pixel));
            basins.truncate(MAX_BASINS);
        }
        let Some(rest) = budget.checked_sub(flooder.places.len()) else { break };
        budget = rest;
    }
    basins
}

struct Flooder<'a> {
    frame: &'a Frame,
    background: Background,
    /// The flux of the pixels that stand clear of the noise, which a wider field does not change.
    source_flux: f64,
    seen: Vec<bool>,
    places: Vec<(usize, usize)>,
}

impl<'a> Flooder<'a> {
    fn new(frame: &'a Frame, background: Background) -> Self {
        let clear = background.above(3.0);
        let source_flux =
            frame.sum_of(|pixel| if pixel > clear { pixel - background.level } else { 0.0 });
        let seen = vec![false; frame.pixels.len()];
        Self { frame, background, source_flux, seen, places: Vec::new() }
    }

    /// Collects the pixels below `rim` that `start` reaches by rows and columns, and gives the flux
    /// that would fill them. The pixels of a bar do not reach the image's edge.
    fn flood(&mut self, start: (usize, usize), rim: f64) -> f64 {
        let (pixels, cols) = (self.frame.values(), self.frame.pixels.ncols());
        for (row, col) in self.places.drain(..) {
            self.seen[row * cols + col] = false;
        }
        self.places.push(start);
        self.seen[start.0 * cols + start.1] = true;
        let (mut done, mut missing) = (0, 0.0);
        while let Some(&(row, col)) = self.places.get(done) {
            done += 1;
            missing += rim - larger(pixels[row * cols + col], self.background.level);
            for next in [(row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col)] {
                let index = next.0 * cols + next.1;
                if pixels[index] < rim && !std::mem::replace(&mut self.seen[index], true) {
                    self.places.push(next);
                }
            }
        }
        missing
    }

    /// The last flood, which began at `floor` and closed at `saddle`.
    fn basin(&self, missing: f64, floor: (usize, usize), saddle: (usize, usize)) -> Basin {
        let area = self.places.len() as f64;
        let points = self.places.iter().map(|&place| Point::of_pixel(self.frame, place));
        let centre = points.clone().fold(Point::default(), |sum, point| sum + point) * (1.0 / area);
        let spread = points.map(|point| (point - centre).norm_squared()).sum::<f64>() / area;
        let (corner, inside) = self.bounding_box(floor);
        Basin {
            rim: self.frame.pixels[saddle],
            floor: self.frame.pixels[floor],
            missing,
            fill: if self.source_flux > 0.0 { missing / self.source_flux } else { 0.0 },
            significance: missing / area / self.background.noise,
            centre,
            // A pixel's own extent adds ⅙ to the moment.
            radius: (2.0 * (spread + 1.0 / 6.0)).sqrt(),
            saddle: Point::of_pixel(self.frame, saddle),
            inside,
            corner,
        }
    }

    fn bounding_box(&self, start: (usize, usize)) -> ((usize, usize), Array2<bool>) {
        let (first, last) =
            self.places.iter().fold((start, start), |(first, last), &(row, col)| {
                ((first.0.min(row), first.1.min(col)), (last.0.max(row), last.1.max(col)))
            });
        let mut inside = Array2::from_elem((last.0 - first.0 + 1, last.1 - first.1 + 1), false);
        self.places.iter().for_each(|&(row, col)| inside[(row - first.0, col - first.1)] = true);
        (first, inside)
    }
}

impl Basin {
    pub(super) fn hole(&self, frame: &Frame) -> Hole {
        let threshold = |level: f64| {
            frame.sum_of(|pixel| if pixel <= level { larger(pixel, 0.0) } else { 0.0 }) / frame.flux
        };
        let Self { rim, floor, fill, significance, .. } = *self;
        let (rim_threshold, floor_threshold) = (threshold(rim), threshold(floor));
        Hole { rim, floor, rim_threshold, floor_threshold, fill, significance }
    }

    /// Whether the pixel nearest to `(row, col)` is in the hole.
    pub(super) fn holds(&self, (row, col): (f64, f64)) -> bool {
        // A place before the box wraps round to an index far beyond it.
        let index = |at: f64, first: usize| ((at + 0.5) as usize).wrapping_sub(first);
        self.inside.get((index(row, self.corner.0), index(col, self.corner.1))) == Some(&true)
    }
}
