//! Persistence diagrams, and the pieces from which any filtration can be built.
//!
//! - [`Diagram`] and [`Interval`] are the result of every filtration.
//! - [`Filtration`] turns an input into a diagram.
//! - [`ImplicitComplex`] gives the cofacets of a cell on demand, and the reducer solves any such
//!   complex, in any dimension.
//! - [`FilteredComplex`] lists cells with their values and faces. It is checked, and then goes
//!   through the same reducer. [`SimplicialComplex`] and [`BoundaryMatrix`] are ready-made ones.
//! - [`LocatedDiagram`] adds the cells and a representative cycle of each bar.
//!
//! Coefficients are Z/2 throughout.
//!
//! ```
//! use tda_core::{FilteredComplex, Interval, SimplicialComplex};
//!
//! // A triangle whose outline closes at 2 and which is filled at 5.
//! let triangle = SimplicialComplex::new([
//!     (vec![0], 0.0), (vec![1], 0.0), (vec![2], 0.0),
//!     (vec![0, 1], 1.0), (vec![1, 2], 1.0), (vec![0, 2], 2.0),
//!     (vec![0, 1, 2], 5.0),
//! ])?;
//! let diagram = triangle.diagram()?;
//! assert_eq!(diagram.bars(1)?, [Interval::new(2.0, 5.0)]);
//! assert_eq!(diagram.betti_numbers(3.0), [1, 1, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `rayon` | [`batch`] and [`Filtration::persistence_of_each`] use every core |
//! | `serde` | `Serialize` and `Deserialize` for diagrams, located or not, and `Diagram::to_json` and `from_json` |

#![forbid(unsafe_code)]

mod bars;
pub mod batch;
mod boundary;
pub mod compare;
mod complex;
mod cycles;
mod diagram;
mod elder;
mod filtration;
mod found;
mod implicit;
mod interval;
mod listed;
mod lists;
mod located;
pub mod memory;
pub mod numeric;
pub mod options;
mod reduction;
#[cfg(feature = "serde")]
mod saved;
mod scalar;
mod simplicial;
mod walks;

pub use bars::{AsBars, Bars};
pub use boundary::BoundaryMatrix;
pub use complex::{ComplexError, FilteredComplex};
pub use cycles::{CellBar, Reduced};
pub use diagram::{Diagram, DiagramError};
pub use elder::{ElderForest, Merge};
pub use filtration::Filtration;
pub use implicit::{ImplicitComplex, Valued};
pub use interval::{Direction, Interval};
pub use listed::{CellNumbers, Reduction};
pub use lists::Lists;
pub use located::{BarCells, CellPair, CycleError, LocatedDiagram, Locator, SavedLocator, Tracer};
pub use memory::OutOfMemory;
pub use ndarray;
pub use options::InvalidOption;
pub use reduction::cancel_pairs;
pub use scalar::Scalar;
pub use simplicial::SimplicialComplex;
pub use walks::closed_walks;
