//! How every crate refuses an option.
//!
//! Each type of options has a public `check`, which its computations also call. A number that is
//! out of range gives an [`InvalidOption`], in the variant of that name of the crate's own error.
//!
//! ```
//! let error = tda_core::options::check_range("the share", 2.0, 0.0..=1.0).unwrap_err();
//! assert_eq!(error.to_string(), "the share must be from 0 to 1, but it is 2");
//! ```

use std::fmt::Display;
use std::ops::RangeInclusive;

/// An option is out of its range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be {expected}, but it is {value}")]
#[non_exhaustive]
pub struct InvalidOption {
    /// What the option sets.
    pub name: &'static str,
    /// The value that it was given.
    pub value: f64,
    /// The values that it can take.
    pub expected: String,
}

/// Refuses the option `name` unless it `is_valid`.
///
/// # Errors
/// [`InvalidOption`], as for each function here.
#[inline]
pub fn require(
    is_valid: bool,
    name: &'static str,
    value: f64,
    expected: impl Display,
) -> Result<(), InvalidOption> {
    if is_valid { Ok(()) } else { Err(refusal(name, value, &expected)) }
}

#[cold]
fn refusal(name: &'static str, value: f64, expected: &dyn Display) -> InvalidOption {
    InvalidOption { name, value, expected: expected.to_string() }
}

/// `value`, if it is in `range`.
#[inline]
pub fn check_range(
    name: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<f64, InvalidOption> {
    let (least, most) = (range.start(), range.end());
    require(range.contains(&value), name, value, format_args!("from {least} to {most}"))?;
    Ok(value)
}

/// `value`, if it is finite.
#[inline]
pub fn check_finite(name: &'static str, value: f64) -> Result<f64, InvalidOption> {
    require(value.is_finite(), name, value, "finite").map(|()| value)
}

/// `value`, if it is from 0 to ∞.
#[inline]
pub fn check_not_negative(name: &'static str, value: f64) -> Result<f64, InvalidOption> {
    require(value >= 0.0, name, value, "zero or more").map(|()| value)
}

/// `value`, if it is finite and 0 or more.
#[inline]
pub fn check_finite_not_negative(name: &'static str, value: f64) -> Result<f64, InvalidOption> {
    check_finite(name, check_not_negative(name, value)?)
}

/// `value`, if it is finite and above 0.
#[inline]
pub fn check_positive(name: &'static str, value: f64) -> Result<f64, InvalidOption> {
    require(value > 0.0 && value.is_finite(), name, value, "positive and finite").map(|()| value)
}
