//! Single numbers from the lifespans of the finite bars.

use tda_core::compare::larger;
use tda_core::options::require;
use tda_core::{AsBars, Interval};

use crate::error::SummaryError;

/// Persistent entropy, −Σ (ℓ/S)·ln(ℓ/S), over the lifespans ℓ of the finite bars, whose sum is S.
///
/// It is ln N for N equal bars, and 0 for one bar or none. Essential bars are left out, unless
/// their diagram has a maximum scale for them to end at.
///
/// ```
/// use tda_core::Interval;
///
/// let bars = [(0.0, 1.0), (5.0, 6.0), (0.0, f64::INFINITY)].map(Interval::from);
/// assert_eq!(tda_summaries::entropy(&bars), 2f64.ln());
/// ```
pub fn entropy(bars: &(impl AsBars + ?Sized)) -> f64 {
    entropy_of_finite(&bars.truncated())
}

fn entropy_of_finite(bars: &[Interval]) -> f64 {
    let longest = longest(bars);
    if longest == 0.0 {
        return 0.0;
    }
    if longest == f64::INFINITY {
        // Two finite ends are too far apart to subtract. Entropy does not depend on the scale.
        let halve = |bar: &Interval| Interval::new(bar.birth / 2.0, bar.death / 2.0);
        return entropy_of_finite(&Vec::from_iter(bars.iter().map(halve)));
    }
    let scale = power_of_two_near(longest).recip();
    let total = sum(bars, |lifespan| lifespan * scale);
    sum(bars, |lifespan| {
        let share = lifespan * scale / total;
        if share > 0.0 { -share * share.ln() } else { 0.0 }
    })
}

/// (Σ ℓᵖ)^(1/p) over the lifespans ℓ of the finite bars, or the longest of them for `p` = ∞.
///
/// It is 0 for no bars, and is not divided by their number. Essential bars are left out, unless
/// their diagram has a maximum scale for them to end at. No intermediate value overflows or
/// vanishes, whatever the scale of the bars.
///
/// # Errors
/// [`SummaryError::InvalidOption`] unless `p` is at least 1.
///
/// ```
/// use tda_core::Interval;
/// use tda_summaries::p_norm;
///
/// let bars = [(0.0, 3.0), (1.0, 5.0)].map(Interval::from);
/// assert_eq!(p_norm(&bars, 1.0)?, 7.0);
/// assert_eq!(p_norm(&bars, 2.0)?, 5.0);
/// assert_eq!(p_norm(&bars, f64::INFINITY)?, 4.0);
/// # Ok::<(), tda_summaries::SummaryError>(())
/// ```
pub fn p_norm(bars: &(impl AsBars + ?Sized), p: f64) -> Result<f64, SummaryError> {
    require(p >= 1.0, "the norm's order", p, "at least 1")?;
    Ok(norm_by(&bars.truncated(), finite_lifespan, p))
}

/// The `p`-norm of `size(item)`, which is never negative, over the items.
pub(crate) fn norm_by<T>(items: &[T], size: impl Fn(&T) -> f64 + Copy, p: f64) -> f64 {
    if p == 1.0 {
        return fold(items, size, add);
    }
    let largest = fold(items, size, larger);
    if p == f64::INFINITY || largest == 0.0 || largest == f64::INFINITY {
        return largest;
    }
    let unit = power_of_two_near(largest);
    let scale = unit.recip();
    let scaled = |item: &T| size(item) * scale;
    match p {
        2.0 => unit * fold(items, |item| scaled(item).powi(2), add).sqrt(),
        3.0 => unit * fold(items, |item| scaled(item).powi(3), add).cbrt(),
        4.0 => unit * fold(items, |item| scaled(item).powi(4), add).sqrt().sqrt(),
        _ => largest * fold(items, |item| (size(item) / largest).powf(p), add).powf(p.recip()),
    }
}

/// A normal power of two within a factor of 4 of `value`, if that is normal too. Dividing by it
/// is exact.
pub(crate) fn power_of_two_near(value: f64) -> f64 {
    let exponent_alone = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    exponent_alone.clamp(f64::MIN_POSITIVE, f64::MIN_POSITIVE.recip())
}

fn finite_lifespan(bar: &Interval) -> f64 {
    if bar.is_finite() { bar.lifespan() } else { 0.0 }
}

fn longest(bars: &[Interval]) -> f64 {
    fold(bars, finite_lifespan, larger)
}

fn sum(bars: &[Interval], term: impl Fn(f64) -> f64) -> f64 {
    fold(bars, |bar| term(finite_lifespan(bar)), add)
}

fn add(a: f64, b: f64) -> f64 {
    a + b
}

/// Combines the terms from 0 in four independent runs, which the compiler can vectorise.
#[inline]
fn fold<T>(items: &[T], term: impl Fn(&T) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let (chunks, rest) = items.as_chunks::<4>();
    let mut runs = [0.0; 4];
    for chunk in chunks {
        runs = std::array::from_fn(|lane| combine(runs[lane], term(&chunk[lane])));
    }
    rest.iter().map(&term).chain(runs).fold(0.0, &combine)
}
