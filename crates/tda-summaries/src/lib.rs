//! Summaries of persistence diagrams.
//!
//! ```
//! use tda_core::Interval;
//! use tda_summaries::{Selection, entropy, p_norm};
//!
//! let bars = [(0.0, f64::INFINITY), (1.0, 4.0), (2.0, 6.0), (3.0, 3.1)].map(Interval::from);
//! let kept = Selection::new().lifespan_above(0.5).drop_longest(1).select(&bars)?;
//! assert_eq!(p_norm(&kept, 2.0)?, 5.0);
//! assert!(entropy(&kept) < 2f64.ln());
//! # Ok::<(), tda_summaries::SummaryError>(())
//! ```

#![forbid(unsafe_code)]

mod error;
mod selection;
mod statistics;

pub use error::SummaryError;
pub use selection::Selection;
pub use statistics::{entropy, p_norm};
