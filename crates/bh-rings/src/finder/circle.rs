//! Points on the sky, and the circle through them.

use std::ops::{Add, Mul, Sub};

use crate::Frame;

/// A place or a step along the rows (`y`) and columns (`x`), in units of a pixel's shorter side,
/// so that lengths are true where pixels are not square.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Point {
    pub(super) y: f64,
    pub(super) x: f64,
}

impl Point {
    /// A pixel's height and width.
    #[inline]
    pub(super) fn pixel_size(frame: &Frame) -> Self {
        let (height, width) = frame.sky.pixel_height_and_width();
        Self { y: height, x: width } * (1.0 / height.min(width))
    }

    #[inline]
    pub(super) fn of_pixel(frame: &Frame, (row, col): (usize, usize)) -> Self {
        let size = Self::pixel_size(frame);
        Self { y: row as f64 * size.y, x: col as f64 * size.x }
    }

    pub(super) fn norm_squared(self) -> f64 {
        self.y * self.y + self.x * self.x
    }

    pub(super) fn norm(self) -> f64 {
        self.norm_squared().sqrt()
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { y: self.y + other.y, x: self.x + other.x }
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { y: self.y - other.y, x: self.x - other.x }
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { y: self.y * factor, x: self.x * factor }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Circle {
    pub(super) centre: Point,
    pub(super) radius: f64,
}

impl Circle {
    /// The circle from which the squared distances of the weighted points vary least (Kåsa's fit).
    /// Points on a line have none.
    pub(super) fn fit(points: impl Iterator<Item = (Point, f64)> + Clone) -> Option<Self> {
        let add = |(sum, total), (point, weight)| (sum + point * weight, total + weight);
        let (sum, total): (Point, f64) = points.clone().fold((Point::default(), 0.0), add);
        let mean = sum * (1.0 / total);
        let (mut yy, mut xx, mut xy, mut skew) = (0.0, 0.0, 0.0, Point::default());
        for (point, weight) in points {
            let step = point - mean;
            yy += weight * step.y * step.y;
            xx += weight * step.x * step.x;
            xy += weight * step.x * step.y;
            skew = skew + step * (weight * step.norm_squared());
        }
        let determinant = xx * yy - xy * xy;
        let shift = Point { y: xx * skew.y - xy * skew.x, x: yy * skew.x - xy * skew.y };
        let shift = shift * (0.5 / determinant);
        let radius = (shift.norm_squared() + (xx + yy) / total).sqrt();
        (determinant > 1e-6 * (xx + yy).powi(2)).then_some(Self { centre: mean + shift, radius })
    }
}
