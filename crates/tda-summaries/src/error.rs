//! The crate's one error type.

use tda_core::DiagramError;

/// Why a summary could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SummaryError {
    /// An option is out of its range.
    #[error("{name} is {value}, but must be {expected}")]
    InvalidOption {
        /// What the option sets.
        name: &'static str,
        /// The value that it was given.
        value: f64,
        /// The values that it can take.
        expected: &'static str,
    },
    /// The diagram lacks the dimension that was asked for.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
}

/// Fails with [`SummaryError::InvalidOption`] unless `is_valid`.
pub(crate) fn require(
    is_valid: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), SummaryError> {
    if is_valid { Ok(()) } else { Err(SummaryError::InvalidOption { name, value, expected }) }
}
