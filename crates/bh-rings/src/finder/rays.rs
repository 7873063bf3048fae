//! The brightness between pixels, and along rays.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use super::circle::{Circle, Point};
use crate::Frame;
use crate::background::{Background, DETECTION};
use crate::numeric::{catmull_rom, vertex};

/// The rays around a centre. A multiple of four, so that flips and quarter turns keep them.
pub(super) const RAYS: usize = 72;

/// Unit steps, evenly around the circle.
pub(super) static DIRECTIONS: LazyLock<[Point; RAYS]> = LazyLock::new(|| {
    std::array::from_fn(|ray| {
        let (y, x) = (TAU * (ray as f64 + 0.5) / RAYS as f64).sin_cos();
        Point { y, x }
    })
});

/// A third of the directions, with the same symmetry.
pub(super) fn spokes() -> impl Iterator<Item = Point> {
    DIRECTIONS.iter().copied().skip(1).step_by(3)
}

/// The distance between samples along a ray.
pub(super) const STEP: f64 = 0.5;

/// A frame as a smooth function of position.
pub(super) struct Rays<'a> {
    pub(super) frame: &'a Frame,
    pub(super) background: Background,
    /// The brightest pixel, above the sky.
    pub(super) peak: f64,
    pixels: &'a [f64],
    per_length: Point,
}

/// The brightest local maximum of a ray.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crest {
    pub(super) direction: Point,
    pub(super) radius: f64,
    pub(super) brightness: f64,
    /// How far the ray rises to it.
    pub(super) rise: f64,
}

impl Crest {
    /// The index of its direction among the [`DIRECTIONS`].
    pub(super) fn ray(&self) -> usize {
        (self.direction.y.atan2(self.direction.x).rem_euclid(TAU) / TAU * RAYS as f64) as usize
    }
}

impl<'a> Rays<'a> {
    pub(super) fn new(frame: &'a Frame, background: Background) -> Self {
        let size = Point::pixel_size(frame);
        let per_length = Point { y: 1.0 / size.y, x: 1.0 / size.x };
        Self {
            frame,
            background,
            peak: frame.peak - background.level,
            pixels: frame.values(),
            per_length,
        }
    }

    /// The fractional `(row, col)` of a point.
    #[inline]
    pub(super) fn row_col(&self, point: Point) -> (f64, f64) {
        (point.y * self.per_length.y, point.x * self.per_length.x)
    }

    /// The pixel that is nearest to a point.
    pub(super) fn pixel(&self, point: Point) -> (usize, usize) {
        let ((row, col), (rows, cols)) = (self.row_col(point), self.frame.pixels.dim());
        (((row + 0.5) as usize).min(rows - 1), ((col + 0.5) as usize).min(cols - 1))
    }

    /// The fractional `(row, col)` of a point in the image that the frame was cut from.
    pub(super) fn in_input(&self, point: Point) -> (f64, f64) {
        let ((row, col), origin) = (self.row_col(point), self.frame.origin);
        (row + origin.0 as f64, col + origin.1 as f64)
    }

    /// The point at such a `(row, col)`.
    pub(super) fn of_input(&self, (row, col): (f64, f64)) -> Point {
        let origin = self.frame.origin;
        self.step((row - origin.0 as f64, col - origin.1 as f64))
    }

    /// A step of so many `(rows, cols)`.
    pub(super) fn step(&self, (rows, cols): (f64, f64)) -> Point {
        Point { y: rows / self.per_length.y, x: cols / self.per_length.x }
    }

    /// A length of 1, in the sky's unit.
    pub(super) fn unit(&self) -> f64 {
        let (height, width) = self.frame.sky.pixel_height_and_width();
        height.min(width)
    }

    /// The unit step so many degrees east of north.
    pub(super) fn towards(&self, degrees: f64) -> Point {
        self.step(self.frame.sky.step(degrees, self.unit()))
    }

    /// The first maximum, in degrees east of north, of an angular `mode` of order `m`.
    pub(super) fn orientation(&self, mode: Point, m: usize) -> f64 {
        let (y, x) = (mode.y.atan2(mode.x) / m as f64).sin_cos();
        self.frame.sky.position_angle(self.row_col(Point { y, x })) % (360.0 / m as f64)
    }

    pub(super) fn diagonal(&self) -> f64 {
        Point::of_pixel(self.frame, self.frame.pixels.dim()).norm()
    }

    /// Whether a circle is larger than a pixel, and not so large as to be a line.
    pub(super) fn can_hold(&self, circle: &Circle) -> bool {
        (1.0..self.diagonal()).contains(&circle.radius)
    }

    /// The brightness above the sky, by Catmull-Rom interpolation: a linear one would put every
    /// crest on a pixel's edge. Beyond the image is empty sky.
    #[inline(always)]
    pub(super) fn at(&self, point: Point) -> f64 {
        let ((row, col), (rows, cols)) = (self.row_col(point), self.frame.pixels.dim());
        // Counted from one pixel before the image, so that casts round down.
        let (row, col) = (row + 1.0, col + 1.0);
        if !(row >= 0.5 && col >= 0.5 && row <= rows as f64 + 0.5 && col <= cols as f64 + 0.5) {
            return 0.0;
        }
        let (next_row, next_col) = (row as u32, col as u32);
        let down = catmull_rom(row - f64::from(next_row));
        let across = catmull_rom(col - f64::from(next_col));
        let (next_row, next_col) = (next_row as usize, next_col as usize);

        let mut sums = [0.0; 4];
        let is_inside =
            next_row >= 2 && next_col >= 2 && next_row + 2 <= rows && next_col + 2 <= cols;
        let clamped =
            |next: usize, tap: usize, len: usize| (next + tap).saturating_sub(2).min(len - 1);
        for (tap, weight) in down.into_iter().enumerate() {
            let taps: [f64; 4] = if is_inside {
                let start = (next_row + tap - 2) * cols + next_col - 2;
                self.pixels[start..start + 4].try_into().expect("four pixels")
            } else {
                let start = clamped(next_row, tap, rows) * cols;
                std::array::from_fn(|tap| self.pixels[start + clamped(next_col, tap, cols)])
            };
            for (sum, pixel) in sums.iter_mut().zip(taps) {
                *sum += weight * pixel;
            }
        }
        let [a, b, c, d] = std::array::from_fn(|tap| sums[tap] * across[tap]);
        (a + c) + (b + d) - self.background.level
    }

    /// The brightest local maximum from `start` to `end` along a ray.
    ///
    /// Once the ray has crossed a ridge as bright as `ridge`, it stops where it falls to half, clear
    /// of the noise: what lies further out is another source.
    pub(super) fn crest(
        &self,
        centre: Point,
        direction: Point,
        [start, end]: [f64; 2],
        ridge: f64,
    ) -> Option<Crest> {
        let at = |step: u32| self.at(centre + direction * (start + STEP * f64::from(step)));
        // Rounding must not put crests on a flat top.
        let tolerance = 1e-9 * self.frame.peak;
        let mut best: Option<Crest> = None;
        let mut last = at(0);
        let mut darkest = last;
        // While the ray has not fallen since it last rose: the step and the brightness before that.
        let mut risen: Option<(u32, f64)> = None;
        for step in 1..=((end - start) / STEP) as u32 {
            let brightness = at(step);
            if brightness > last + tolerance {
                risen = Some((step, last));
            } else if brightness < last - tolerance {
                let is_best = best.is_none_or(|best| last > best.brightness);
                if let Some((first, before)) = risen.take().filter(|_| is_best) {
                    // A top of more than one sample is that of a saturated ring.
                    let shift =
                        if first + 1 == step { vertex(before, last, brightness) } else { 0.0 };
                    let radius = start + STEP * (0.5 * f64::from(first + step - 1) + shift);
                    best =
                        Some(Crest { direction, radius, brightness: last, rise: last - darkest });
                }
                // Samples can straddle a thin ridge, so they need not quite reach it.
                let has_crossed = |Crest { brightness: top, .. }| {
                    let faded = f64::min(0.5 * top, top - DETECTION * self.background.noise);
                    top >= 0.75 * ridge && brightness < faded
                };
                if best.is_some_and(has_crossed) {
                    break;
                }
            }
            (last, darkest) = (brightness, darkest.min(brightness));
        }
        best
    }

    /// The brightness around a circle, in each of the [`DIRECTIONS`].
    pub(super) fn around(&self, centre: Point, radius: f64) -> [f64; RAYS] {
        DIRECTIONS.map(|direction| self.at(centre + direction * radius))
    }

    /// How far inwards and outwards of `crest` its ray falls to half, within twice its radius.
    pub(super) fn half_widths(&self, centre: Point, crest: Crest) -> [f64; 2] {
        let half = 0.5 * crest.brightness;
        let reach = |sign: f64, most: f64| {
            let (mut distance, mut before) = (0.0, crest.brightness);
            while distance < most {
                let radius = crest.radius + sign * (distance + STEP);
                let brightness = self.at(centre + crest.direction * radius);
                if brightness < half {
                    return distance + STEP * (before - half) / (before - brightness);
                }
                (distance, before) = (distance + STEP, brightness);
            }
            most
        };
        [reach(-1.0, crest.radius), reach(1.0, 2.0 * crest.radius)]
    }

    /// The mean brightness within a quarter of `radius`, or within a pixel: one dark pixel is no hole.
    pub(super) fn central_mean(&self, centre: Point, radius: f64) -> f64 {
        // The middles of three annuli of equal area.
        let reach = f64::max(0.25 * radius, 1.0);
        let radii = [1.0, 3.0, 5.0].map(|sixths: f64| reach * (sixths / 6.0).sqrt());
        let sum: f64 = spokes().flat_map(|spoke| radii.map(|r| self.at(centre + spoke * r))).sum();
        sum / RAYS as f64
    }
}
