//! Cubical persistence against known answers and the column reducer.

mod cases;
mod conformance;
mod cycles;
mod smoothing;
