//! Points on the sky, and the circle through them.

use std::ops::{Add, Mul, Sub};

use crate::Frame;
use crate::numeric::least_squares;

/// A position or a step along the rows (`y`) and columns (`x`), in units of a pixel's shorter side,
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

    /// The product of two complex numbers x + iy.
    pub(super) fn turned(self, by: Self) -> Self {
        Self { y: self.x * by.y + self.y * by.x, x: self.x * by.x - self.y * by.y }
    }

    pub(super) fn dot(self, other: Self) -> f64 {
        self.y * other.y + self.x * other.x
    }

    pub(super) fn norm_squared(self) -> f64 {
        self.dot(self)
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
    pub(super) fn fit(points: impl Iterator<Item = (Point, f64)>) -> Option<Self> {
        let mut points = points.peekable();
        let origin = points.peek()?.0;
        let [constant, y, x] = least_squares(points.map(|(point, weight)| {
            let step = point - origin;
            ([1.0, step.y, step.x], step.norm_squared(), weight)
        }))?;
        let centre = Point { y, x } * 0.5;
        Some(Self { centre: origin + centre, radius: (constant + centre.norm_squared()).sqrt() })
    }
}
