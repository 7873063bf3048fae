//! The larger and the smaller of two numbers, for hot loops.

/// `f64::max` without its care for NaN, which costs several instructions.
#[inline]
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
