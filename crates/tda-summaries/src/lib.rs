//! Summaries of persistence diagrams: numbers, vectors and distances.
//!
//! | To get | Use |
//! |---|---|
//! | The bars that matter | [`Selection`] |
//! | One number | [`entropy`], [`p_norm`] |
//! | A feature vector | [`BettiCurve`], [`Landscape`], [`Silhouette`] or [`PersistenceImage`], fitted to give a [`Vectoriser`] |
//! | A landscape with no sampling | [`landscape_corners`] |
//! | How far apart diagrams are | [`Distance`] |
//!
//! ```
//! use tda_summaries::{Diagram, Direction, Distance, Interval, Landscape, Selection, p_norm};
//!
//! let diagram = |ends: &[(f64, f64)]| {
//!     Diagram::new(Direction::Rising, vec![ends.iter().copied().map(Interval::from).collect()])
//! };
//! let a = diagram(&[(0.0, f64::INFINITY), (1.0, 4.0), (2.0, 6.0), (3.0, 3.1)])?;
//! let b = diagram(&[(0.0, f64::INFINITY), (1.0, 4.0), (2.0, 6.5)])?;
//!
//! let long = Selection::new().lifespan_above(0.5).select(a.bars(0)?)?;
//! assert_eq!(p_norm(&long, 2.0)?, 5.0);
//! assert_eq!(Distance::bottleneck().between(&a, &b, 0)?, 0.5);
//!
//! let batch = [a, b];
//! let landscapes = Landscape::new().layers(2).resolution(50).fit(&batch, 0)?;
//! assert_eq!(landscapes.feature_matrix(&batch)?.dim(), (2, 100));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `rayon` | Matrices of distances and [`Vectoriser::feature_matrix`] use every core |
//! | `serde` | `Serialize` and `Deserialize` for a [`Vectoriser`], a [`Matching`] and a [`Diagram`] |

#![forbid(unsafe_code)]

mod batch;
mod distance;
mod error;
mod selection;
mod statistics;
mod vectoriser;

pub use batch::Batch;
pub use distance::{Distance, MatchedPair, Matching};
pub use error::SummaryError;
pub use selection::Selection;
pub use statistics::{entropy, p_norm};
pub use tda_core::{self, AsBars, Bars, Diagram, Direction, Interval, ndarray};
pub use vectoriser::{
    BettiCurve, Landscape, PersistenceImage, Silhouette, Vectoriser, landscape_corners,
};
