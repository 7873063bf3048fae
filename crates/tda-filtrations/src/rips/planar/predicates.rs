//! Exact geometric tests, which stay quick on crowds of near copies.
//!
//! A sampled orbit gives such crowds, and they lie on one circle to within rounding. The usual
//! floating-point filter of the in-circle test fails on nearly all of them, and exact arithmetic
//! would take ten times as long as all else.
//!
//! As complex numbers, (a − b)(c − p), (b − c)(a − p) and (c − a)(b − p) add up to zero, and the
//! in-circle determinant is the cross product of any two of them. Its rounding error is relative to
//! those two. So the smaller two are taken: each pair of near copies then gives one factor, and
//! costs no digits. Twice the digits of `f64` decide nearly all that is left.

use std::ops::{Add, Mul, Neg};

use robust::Coord;

use super::Point;

#[inline]
pub(super) fn coord([x, y]: Point) -> Coord<f64> {
    Coord { x, y }
}

/// Positive if the points run anticlockwise, and zero if they are on one line.
#[inline]
pub(super) fn orientation(a: Point, b: Point, c: Point) -> f64 {
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// Whether `p` is strictly inside the circle through three points that run anticlockwise.
#[inline]
pub(super) fn is_in_circle(corners: [Point; 3], p: Point) -> bool {
    // Each term of the determinant is rounded ten times, by at most ε/2 each time.
    let determinant = determinant(corners, p, |x, y| x - y);
    match determinant.abs() >= 6.0 * f64::EPSILON * size(corners, p) {
        true => determinant > 0.0,
        false => is_in_circle_closely(corners, p),
    }
}

#[inline(never)]
fn is_in_circle_closely([a, b, c]: [Point; 3], p: Point) -> bool {
    let turns = [[a, b, c], [b, c, a], [c, a, b]].map(|corners| (size(corners, p), corners));
    let smaller = |x: (f64, _), y: (f64, _)| if y.0 < x.0 { y } else { x };
    let (size, corners) = smaller(smaller(turns[0], turns[1]), turns[2]);
    // The differences are exact, and three products and three sums lose under 2ε² each.
    let determinant = determinant(corners, p, |x, y| Double::sum(x, -y)).high;
    match determinant.abs() >= 64.0 * f64::EPSILON * f64::EPSILON * size {
        true => determinant > 0.0,
        false => robust::incircle(coord(a), coord(b), coord(c), coord(p)) > 0.0,
    }
}

/// The cross product of (b − c)(a − p) and (a − b)(c − p), in the numbers that `minus` gives.
#[inline(always)]
fn determinant<T>(corners: [Point; 3], p: Point, minus: impl Fn(f64, f64) -> T) -> T
where
    T: Copy + Add<Output = T> + Mul<Output = T> + Neg<Output = T>,
{
    expand(corners, p, minus, |x, y| x + -y)
}

/// What the [`determinant`] would be if none of its terms cancelled.
#[inline(always)]
fn size(corners: [Point; 3], p: Point) -> f64 {
    expand(corners, p, |x, y| (x - y).abs(), |x, y| x + y)
}

#[inline(always)]
fn expand<T: Copy + Add<Output = T> + Mul<Output = T>>(
    [a, b, c]: [Point; 3],
    p: Point,
    minus: impl Fn(f64, f64) -> T,
    subtract: impl Fn(T, T) -> T,
) -> T {
    let product = |from: Point, to: Point, third: Point| {
        let u = [minus(from[0], to[0]), minus(from[1], to[1])];
        let v = [minus(third[0], p[0]), minus(third[1], p[1])];
        [subtract(u[0] * v[0], u[1] * v[1]), u[0] * v[1] + u[1] * v[0]]
    };
    let (u, v) = (product(b, c, a), product(a, b, c));
    subtract(u[0] * v[1], u[1] * v[0])
}

/// A double-double number: an `f64`, and what rounding took from it.
#[derive(Clone, Copy)]
struct Double {
    high: f64,
    low: f64,
}

impl Double {
    /// The exact sum.
    #[inline(always)]
    fn sum(x: f64, y: f64) -> Self {
        let high = x + y;
        let from_y = high - x;
        Self { high, low: (x - (high - from_y)) + (y - from_y) }
    }
}

impl Add for Double {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let Self { high, low } = Self::sum(self.high, other.high);
        Self::sum(high, low + (self.low + other.low))
    }
}

impl Mul for Double {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let high = self.high * other.high;
        let low = self.high.mul_add(other.high, -high);
        Self::sum(high, low + (self.high * other.low + self.low * other.high))
    }
}

impl Neg for Double {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}
