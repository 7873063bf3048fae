//! Fast, exact cubical and Vietoris-Rips persistent homology.
//!
//! - [`Cubical`] sweeps a line, an image or a volume, upwards or downwards.
//! - [`Rips`] grows a point cloud, a full or sparse distance matrix, or a weighted graph.
//!
//! Both take any [`ndarray`] array or view, pick the fastest engine for it, and give a
//! [`Diagram`]. Vector instructions are chosen at run time, so no build flags are needed.
//!
//! ```
//! use tda_filtrations::ndarray::array;
//! use tda_filtrations::{Cubical, Rips};
//!
//! let crater = array![[7, 8, 9], [6, 1, 8], [7, 8, 9]];
//! let diagram = Cubical::superlevel().persistence(&crater)?;
//! assert_eq!(diagram.bars(1)?.to_array(), array![[6.0, 1.0]]);
//!
//! let corners = array![[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [0.0, 4.0]];
//! let diagram = Rips::new().persistence(&corners)?;
//! assert_eq!(diagram.bars(1)?.to_array(), array![[4.0, 5.0]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `petgraph` | `Rips::persistence_of_graph` and its kin |
//! | `rayon` | `persistence_of_each`, and one large volume, use every core |
//! | `serde` | Saving and loading of diagrams |

pub mod annotated;
mod bits;
pub mod cubical;
mod embedding;
mod memory;
pub mod rips;
pub mod smoothing;
mod sort;
mod vector;

pub use cubical::{Construction, Cubical, CubicalBuffers, CubicalError};
pub use embedding::{EmbeddingError, delay_embedding};
pub use rips::{Metric, Rips, RipsBuffers, RipsError};
pub use tda_core::{self, Diagram, Direction, Filtration, Interval, Scalar, ndarray};
pub use vector::VectorLevel;
