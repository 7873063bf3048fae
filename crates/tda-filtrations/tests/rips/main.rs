//! The Rips engines against closed forms, the column reducer and each other.

mod cases;
mod clouds;
mod cycles;
mod engines;
#[cfg(feature = "petgraph")]
mod graphs;
mod refusals;
