//! The brightness between pixels, and along rays.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use super::background::Background;
use super::circle::Point;
use crate::Frame;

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

/// A frame as a smooth function of place.
pub(super) struct Rays<'a> {
    pub(super) frame: &'a Frame,
    pub(super) background: Background,
    pixels: &'a [f64],
    per_length: Point,
}

/// The brightest point of a ray.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crest {
    pub(super) direction: Point,
    pub(super) radius: f64,
    pub(super) brightness: f64,
}

impl<'a> Rays<'a> {
    pub(super) fn new(frame: &'a Frame, background: Background) -> Self {
        let size = Point::pixel_size(frame);
        let per_length = Point { y: 1.0 / size.y, x: 1.0 / size.x };
        Self { frame, background, pixels: frame.values(), per_length }
    }

    /// The fractional `(row, col)` of a point.
    #[inline]
    pub(super) fn place(&self, point: Point) -> (f64, f64) {
        (point.y * self.per_length.y, point.x * self.per_length.x)
    }

    /// The brightness, by Catmull-Rom interpolation: a linear one would put every
    /// crest on a pixel's edge. Beyond the image is empty sky.
    #[inline(always)]
    pub(super) fn at(&self, point: Point) -> f64 {
        let ((row, col), (rows, cols)) = (self.place(point), self.frame.pixels.dim());
        // Counted from one pixel before the image, so that casts round down.
        let (row, col) = (row + 1.0, col + 1.0);
        if !(row >= 0.5 && col >= 0.5 && row <= rows as f64 + 0.5 && col <= cols as f64 + 0.5) {
            return self.background.level;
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
        (a + c) + (b + d)
    }

    /// The brightest point from `start` to `end` along a ray, unless it is at either end.
    ///
    /// Once the ray has reached `ridge`, it stops where it falls to half of that, clear of the
    /// noise: what lies further out is another source.
    pub(super) fn crest(
        &self,
        centre: Point,
        direction: Point,
        [start, end]: [f64; 2],
        ridge: f64,
    ) -> Option<Crest> {
        let at = |radius: f64| self.at(centre + direction * radius);
        let share = |share: f64| self.background.level + share * (ridge - self.background.level);
        // Samples can straddle a thin ridge, so they need not quite reach it.
        let (reached, faded) = (share(0.75), share(0.5));
        let (mut best, mut peak) = (start, at(start));
        // The stretch that is as bright as the peak: more than a point if the ring is saturated.
        let mut top = [start; 2];
        let mut radius = start + STEP;
        while radius <= end {
            let brightness = at(radius);
            if (brightness - peak).abs() <= 1e-9 * peak.abs() && radius - top[1] < 1.5 * STEP {
                top[1] = radius;
            } else if brightness > peak {
                (best, peak, top) = (radius, brightness, [radius; 2]);
            } else if peak >= reached && brightness < faded.min(peak - 4.0 * self.background.noise)
            {
                break;
            }
            radius += STEP;
        }
        if best == start || best + STEP > end {
            return None;
        }
        let middle = 0.5 * (top[0] + top[1]);
        let shift =
            if top[0] == top[1] { vertex(at(best - STEP), peak, at(best + STEP)) } else { 0.0 };
        let radius = middle + STEP * shift;
        Some(Crest { direction, radius, brightness: peak })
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

    /// The mean brightness within a quarter of `radius`.
    pub(super) fn central_mean(&self, centre: Point, radius: f64) -> f64 {
        // The middles of three annuli of equal area.
        let radii = [1.0, 3.0, 5.0].map(|sixths: f64| 0.25 * radius * (sixths / 6.0).sqrt());
        let sum: f64 = spokes().flat_map(|spoke| radii.map(|r| self.at(centre + spoke * r))).sum();
        sum / RAYS as f64
    }
}

/// The mean of one value for each of the [`DIRECTIONS`], and their first angular Fourier mode.
pub(super) fn first_modes(values: [f64; RAYS]) -> (f64, Point) {
    let steps = DIRECTIONS.iter().zip(values).map(|(&direction, value)| direction * value);
    let mode = steps.fold(Point::default(), |sum, step| sum + step);
    (values.iter().sum::<f64>() / RAYS as f64, mode * (1.0 / RAYS as f64))
}

/// The weights of the four pixels around a point that is `t` of the way from the second.
#[inline]
fn catmull_rom(t: f64) -> [f64; 4] {
    const CUBICS: [[f64; 4]; 4] = [
        [-0.5, 1.5, -1.5, 0.5],
        [1.0, -2.5, 2.0, -0.5],
        [-0.5, 0.0, 0.5, 0.0],
        [0.0, 1.0, 0.0, 0.0],
    ];
    let [a, b, c, d] = CUBICS;
    std::array::from_fn(|tap| ((a[tap] * t + b[tap]) * t + c[tap]) * t + d[tap])
}

/// Where the parabola through values at −1, 0 and 1 peaks, kept within that range.
pub(super) fn vertex(before: f64, middle: f64, after: f64) -> f64 {
    let bend = 2.0 * middle - before - after;
    if bend > 0.0 { (0.5 * (after - before) / bend).clamp(-1.0, 1.0) } else { 0.0 }
}
