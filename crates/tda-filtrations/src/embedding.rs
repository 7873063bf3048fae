//! From a time series to a point cloud.

use ndarray::{Array2, ArrayRef1};
use tda_core::options::require;
use tda_core::{InvalidOption, OutOfMemory, memory};

/// Why a series has no delay embedding.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum EmbeddingError {
    /// The dimension or the delay is zero.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// The series is shorter than one window.
    #[error("{samples} sample(s) are too few for dimension {dimension} at a delay of {delay}")]
    TooShort { samples: usize, dimension: usize, delay: usize },
    /// The points do not fit in memory.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

/// The delay (Takens, or sliding-window) embedding of `series`.
///
/// Row `t` is `series[t]`, `series[t + delay]` and so on, `dimension` values in all.
///
/// ```
/// use ndarray::{Array1, array};
/// use tda_filtrations::{Rips, delay_embedding};
///
/// assert_eq!(delay_embedding(&array![0, 1, 2, 3, 4], 2, 3)?, array![[0, 3], [1, 4]]);
///
/// // A periodic signal becomes a loop.
/// let wave = Array1::from_shape_fn(500, |t| (0.1 * t as f64).sin());
/// let diagram = Rips::new().persistence(&delay_embedding(&wave, 2, 16)?)?;
/// assert_eq!(diagram.betti_numbers(1.0), [1, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// An [`EmbeddingError`] if `dimension` or `delay` is zero, or the series is shorter than one row.
pub fn delay_embedding<A: Clone>(
    series: &ArrayRef1<A>,
    dimension: usize,
    delay: usize,
) -> Result<Array2<A>, EmbeddingError> {
    require(dimension > 0, "the dimension", dimension as f64, "at least 1")?;
    require(delay > 0, "the delay", delay as f64, "at least 1")?;
    let samples = series.len();
    let rows = samples.saturating_sub((dimension - 1).saturating_mul(delay));
    if rows == 0 {
        return Err(EmbeddingError::TooShort { samples, dimension, delay });
    }
    memory::check(rows as f64 * dimension as f64 * size_of::<A>() as f64)?;
    Ok(Array2::from_shape_fn((rows, dimension), |(row, col)| series[row + col * delay].clone()))
}
