//! Fast, exact cubical and Vietoris-Rips persistent homology.

pub mod cubical;
mod memory;
pub mod rips;
pub mod smoothing;
mod vector;

pub use cubical::{Cubical, CubicalError};
pub use rips::{Rips, RipsBuffers, RipsError};
pub use tda_core::{self, Diagram, Direction, Filtration, Interval, Scalar, ndarray};
pub use vector::VectorLevel;
