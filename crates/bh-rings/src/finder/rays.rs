//! The brightness between pixels, and along rays.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f64x4, prelude::*};

use super::circle::{Circle, Point};
use crate::background::{Background, DETECTION};
use crate::numeric::{CATMULL_ROM, vertex};
use crate::{Frame, vector};

/// The rays around a centre. A multiple of four, so that flips and quarter turns keep them.
pub(super) const RAYS: usize = 72;

/// Unit steps, evenly around the circle.
pub(super) static DIRECTIONS: LazyLock<[Point; RAYS]> = LazyLock::new(|| {
    std::array::from_fn(|ray| {
        let (y, x) = (TAU * (ray as f64 + 0.5) / RAYS as f64).sin_cos();
        Point { y, x }
    })
});

/// A third of the rays, with the same symmetry.
pub(super) fn spokes() -> impl Iterator<Item = usize> {
    (1..RAYS).step_by(3)
}

/// The distance between samples along a ray.
pub(super) const STEP: f64 = 0.5;

/// The samples of a ray that are taken at once, so that no test of one holds up the next.
const BATCH: usize = 8;

/// A frame as a smooth function of position.
pub(super) struct Rays<'a> {
    pub(super) frame: &'a Frame,
    pub(super) background: Background,
    /// The brightest pixel, above the sky.
    pub(super) peak: f64,
    pixels: &'a [f64],
    per_length: Point,
    level: Level,
}

/// The brightest local maximum of a ray.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crest {
    /// The index of its direction among the [`DIRECTIONS`].
    pub(super) ray: usize,
    pub(super) direction: Point,
    pub(super) radius: f64,
    pub(super) brightness: f64,
    /// How far the ray rises to it.
    pub(super) rise: f64,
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
            level: vector::level(),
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
    pub(super) fn at(&self, point: Point) -> f64 {
        self.at_each::<1>(|_| point)[0]
    }

    /// As [`at`](Self::at), for the `point` of each index.
    pub(super) fn at_each<const N: usize>(&self, point: impl Fn(usize) -> Point) -> [f64; N] {
        let (rows, cols) = self.frame.pixels.dim();
        let (mut values, [height, width]) = ([0.0; N], [rows as f64, cols as f64]);
        dispatch!(self.level, simd => {
            // A pass of its own, with no branch, so that it runs on vectors.
            let (mut downs, mut acrosses, mut firsts) = ([0.0; N], [0.0; N], [0.0; N]);
            for index in 0..N {
                let (row, col) = self.row_col(point(index));
                let (top, left) = (row.floor() - 1.0, col.floor() - 1.0);
                let is_inside =
                    (top >= 0.0) & (left >= 0.0) & (top + 4.0 <= height) & (left + 4.0 <= width);
                (downs[index], acrosses[index]) = (row - row.floor(), col - col.floor());
                firsts[index] = if is_inside { top * width + left } else { -1.0 };
            }
            for (index, value) in values.iter_mut().enumerate() {
                let block = match firsts[index] as i64 {
                    first @ 0.. => {
                        let pixels = &self.pixels[first as usize..][..3 * cols + 4];
                        let row = |row| f64x4::from_slice(simd, &pixels[row * cols..][..4]);
                        [row(0), row(1), row(2), row(3)]
                    }
                    _ => match self.block_at_edge(point(index)) {
                        Some(block) => block.map(|row| f64x4::from_slice(simd, &row)),
                        None => continue,
                    },
                };
                let down: [f64; 4] = weights(simd, downs[index]).into();
                let sums =
                    block[0] * down[0] + block[1] * down[1] + block[2] * down[2] + block[3] * down[3];
                let [a, b, c, d]: [f64; 4] = (sums * weights(simd, acrosses[index])).into();
                *value = (a + c) + (b + d) - self.background.level;
            }
        });
        values
    }

    /// The four by four pixels around a point, with the edge repeated, unless it is beyond the image.
    #[cold]
    fn block_at_edge(&self, point: Point) -> Option<[[f64; 4]; 4]> {
        let ((row, col), (rows, cols)) = (self.row_col(point), self.frame.pixels.dim());
        let taps = |at: f64, len: usize| {
            let tap =
                |tap: usize| ((at.floor() + 1.0) as usize + tap).saturating_sub(2).min(len - 1);
            (-0.5..=len as f64 - 0.5).contains(&at).then(|| [0, 1, 2, 3].map(tap))
        };
        let (down, across) = (taps(row, rows)?, taps(col, cols)?);
        Some(down.map(|row| across.map(|col| self.pixels[row * cols + col])))
    }

    /// Gives the brightness at `start + step * n` along a ray, for each n in turn from `first`.
    fn along(
        &self,
        (centre, direction): (Point, Point),
        [start, step]: [f64; 2],
        first: usize,
    ) -> impl FnMut() -> f64 {
        let (mut batch, mut taken) = ([0.0; BATCH], 0);
        move || {
            if taken % BATCH == 0 {
                let steps = f64::from((first + taken) as u32);
                let radius = |ahead: usize| start + step * (steps + ahead as f64);
                batch = self.at_each(|ahead| centre + direction * radius(ahead));
            }
            taken += 1;
            batch[(taken - 1) % BATCH]
        }
    }

    /// The brightest local maximum from `start` to `end` along a ray.
    ///
    /// Once the ray has crossed a ridge as bright as `ridge`, it stops where it falls to half, clear
    /// of the noise: what lies further out is another source.
    pub(super) fn crest(
        &self,
        centre: Point,
        ray: usize,
        [start, end]: [f64; 2],
        ridge: f64,
    ) -> Option<Crest> {
        let direction = DIRECTIONS[ray];
        let mut next = self.along((centre, direction), [start, STEP], 0);
        // Rounding must not put crests on a flat top.
        let tolerance = 1e-9 * self.frame.peak;
        let mut best: Option<Crest> = None;
        let mut last = next();
        let mut darkest = last;
        // While the ray has not fallen since it last rose: the step and the brightness before that.
        let mut risen: Option<(u32, f64)> = None;
        for step in 1..=((end - start) / STEP) as u32 {
            let brightness = next();
            if brightness > last + tolerance {
                risen = Some((step, last));
            } else if brightness < last - tolerance {
                let is_best = best.is_none_or(|best| last > best.brightness);
                if let Some((first, before)) = risen.take().filter(|_| is_best) {
                    // A top of more than one sample is that of a saturated ring.
                    let shift =
                        if first + 1 == step { vertex(before, last, brightness) } else { 0.0 };
                    let radius = start + STEP * (0.5 * f64::from(first + step - 1) + shift);
                    best = Some(Crest {
                        ray,
                        direction,
                        radius,
                        brightness: last,
                        rise: last - darkest,
                    });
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
        let directions = &*DIRECTIONS;
        self.at_each(|ray| centre + directions[ray] * radius)
    }

    /// How far inwards and outwards of `crest` its ray falls to half, within twice its radius.
    pub(super) fn half_widths(&self, centre: Point, crest: Crest) -> [f64; 2] {
        let half = 0.5 * crest.brightness;
        let reach = |sign: f64, most: f64| {
            let (mut distance, mut before) = (0.0, crest.brightness);
            let mut next = self.along((centre, crest.direction), [crest.radius, sign * STEP], 1);
            while distance < most {
                let brightness = next();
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
        let on_spoke = |ray| self.at_each::<3>(|annulus| centre + DIRECTIONS[ray] * radii[annulus]);
        spokes().flat_map(on_spoke).sum::<f64>() / RAYS as f64
    }
}

/// Of the four pixels around a point that is `t` of the way from the second.
#[inline(always)]
fn weights<S: Simd>(simd: S, t: f64) -> f64x4<S> {
    let term = |power: usize| f64x4::from_slice(simd, &CATMULL_ROM[power]);
    ((term(0) * t + term(1)) * t + term(2)) * t + term(3)
}
