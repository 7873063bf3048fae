//! The measurements of a ring, as REx in eht-imaging defines them.

use super::circle::Point;
use super::holes::{Basin, Hole};
use super::rays::{DIRECTIONS, Rays, first_modes};
use super::ridge::Ridge;
use crate::Sky;

/// The circles, across the ring's width, on which the first Fourier mode is taken.
const CIRCLES: u32 = 7;

/// A measured ring or crescent. Lengths are in the [verdict's unit](crate::Verdict::unit).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ring {
    /// The row of the centre, in the input's pixels: the point from which the radii of peak
    /// brightness scatter least, relative to their mean.
    pub row: f64,
    /// The column of the centre.
    pub col: f64,
    /// Twice the mean radius of peak brightness.
    pub diameter: f64,
    /// The standard deviation of that diameter over the rays.
    pub scatter: f64,
    /// The mean radial full width at half maximum.
    pub width: f64,
    /// The direction of the bright side, in degrees east of north, in [0, 360): the phase of the
    /// first angular Fourier mode.
    pub orientation: f64,
    /// That mode's amplitude over the flux: 0 for an even ring, and 1 for a point on it.
    pub asymmetry: f64,
    /// The mean brightness within a quarter of the radius, over the mean on the ring.
    pub central_brightness: f64,
    /// The `(row, col)` of the peak on each ray, in order along the ridge.
    pub ridge: Vec<(f64, f64)>,
    /// The hole that it closes; `None` for a crescent, or where noise hides the dim side.
    pub hole: Option<Hole>,
}

impl Ring {
    /// Whether two ridges lie on one another, to within a tenth of the diameter.
    pub(super) fn is_same_as(&self, other: &Self, sky: &Sky) -> bool {
        let (north, east) = sky.offset((self.row - other.row, self.col - other.col));
        north.hypot(east) + 0.5 * (self.diameter - other.diameter).abs() < 0.1 * self.diameter
    }
}

impl Ridge {
    pub(super) fn measure(&self, rays: &Rays, basin: Option<&Basin>) -> Ring {
        let (sky, origin) = (rays.frame.sky, rays.frame.origin);
        let unit = f64::min(sky.pixel_height_and_width().0, sky.pixel_height_and_width().1);
        let in_input = |point: Point| {
            let (row, col) = rays.place(point);
            (row + origin.0 as f64, col + origin.1 as f64)
        };
        let [inwards, outwards] = self.half_widths(rays);
        let width = inwards + outwards;

        let (mut bright_side, mut asymmetry) = (Point::default(), 0.0);
        for circle in 0..CIRCLES {
            let across = (f64::from(circle) + 0.5) / f64::from(CIRCLES);
            let (_, mode) = self.modes(rays, self.radius - inwards + across * width);
            bright_side = bright_side + mode;
            asymmetry += mode.norm() / f64::from(CIRCLES);
        }
        let (on_ring, _) = self.modes(rays, self.radius);
        let (row, col) = in_input(self.centre);
        Ring {
            row,
            col,
            diameter: 2.0 * self.radius * unit,
            scatter: 2.0 * self.scatter * unit,
            width: width * unit,
            orientation: sky.position_angle(rays.place(bright_side)),
            asymmetry,
            central_brightness: rays.central_mean(self.centre, self.radius) / on_ring,
            ridge: self.crests.iter().map(|crest| in_input(self.point(crest))).collect(),
            hole: basin.map(|basin| basin.hole(rays.frame)),
        }
    }

    /// The mean radial full width at half maximum.
    pub(super) fn width(&self, rays: &Rays) -> f64 {
        self.half_widths(rays).iter().sum()
    }

    /// The mean distances, inwards and outwards, from the crests to half of their brightness.
    fn half_widths(&self, rays: &Rays) -> [f64; 2] {
        let halves = self.crests.iter().map(|&crest| rays.half_widths(self.centre, crest));
        let sums = halves.fold([0.0; 2], |sums, half| [sums[0] + half[0], sums[1] + half[1]]);
        sums.map(|sum| sum / self.crests.len() as f64)
    }

    /// The mean brightness on a circle, and its first Fourier mode over that mean.
    fn modes(&self, rays: &Rays, radius: f64) -> (f64, Point) {
        let (mean, mode) = first_modes(DIRECTIONS.map(|to| rays.at(self.centre + to * radius)));
        (mean, mode * (1.0 / mean.max(mode.y.hypot(mode.x)).max(f64::MIN_POSITIVE)))
    }
}
