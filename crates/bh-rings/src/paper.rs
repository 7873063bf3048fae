//! The method of Christian et al., *Topological Data Analysis of Black Hole Images* (2022).
//!
//! A [`Metronizer`] reduces an image, at a threshold T, to a few dozen cells of a coarse grid. A
//! [`GridScan`] takes the Rips persistence of those cells at several thresholds and counts pieces
//! and holes. It also bisects for the thresholds at which the counts change, and draws up the
//! [`PhaseDiagram`].
//!
//! A cell is a share of the field of view, so compare images at one field. The rule takes any hole
//! for a ring, in jets and noise too; [`RingFinder`](crate::RingFinder) has neither weakness.

mod bisection;
mod flux;
mod mask;
mod metronize;
mod phase;
mod scan;
mod step;
mod thinning;
mod tracks;

pub use bisection::Transition;
pub use metronize::{MAX_GRID, Metronization, Metronizer};
pub use phase::PhaseDiagram;
pub use scan::{GridScan, Scan, Strictness};
pub use step::{Length, Step};
pub use tracks::Track;
