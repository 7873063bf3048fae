//! The Rips engines against closed forms, the textbook reduction and each other.

mod annotated;
mod cases;
mod clouds;
mod cycles;
mod engines;
#[cfg(feature = "petgraph")]
mod graphs;
mod higher;
mod refusals;
#[path = "../../../tda-core/tests/textbook/mod.rs"]
mod textbook;
