//! Simulated images, for examples and tests.
//!
//! A [`Scene`] is a sum of [`Shape`]s, with blur and noise. [`Simulator`] draws random scenes of
//! each [`Kind`] from a seed. Lengths are in pixels, and angles in degrees east of north, with row
//! 0 south and column 0 east.

mod random;
mod scene;
mod shape;

pub use random::{Kind, Simulated, Simulator, Truth};
pub use scene::Scene;
pub use shape::Shape;
