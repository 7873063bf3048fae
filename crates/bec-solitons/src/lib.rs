//! Finds solitons in images of Bose-Einstein condensates, with persistent homology.
//!
//! - [`Detector`] counts and measures dark solitons and vortices, in harmonic and box traps,
//!   with no training. [`BrightDetector`] does so for bright solitons, and [`Tracker`] follows dark
//!   ones through a series of shots.
//! - [`CloudFitter`] fits the cloud with the [`Shape`] that suits it, in a raw frame of any offset
//!   and unit. [`ThomasFermi`] is the plain fit of a [`Cloud`].
//! - [`Features`] reduces an image to six numbers: those of the paper "Dark soliton detection using
//!   persistent homology", or a stronger set. A [`Model`] learns classes from them, and
//!   [`Evaluator`] scores it.
//! - [`frame`] makes optical densities and turns images, and [`Simulator`] draws test images.
//!
//! ```
//! use bec_solitons::{Detector, Simulator};
//!
//! let shot = Simulator::new().solitons(2).rotate(true).shot(0)?;
//! let found = Detector::new().detect(&shot.image)?;
//! assert_eq!(found.solitons.len(), 2);
//! for soliton in &found.solitons {
//!     println!("({:.1}, {:.1}): {:.0}% deep", soliton.row, soliton.col, 100.0 * soliton.depth);
//! }
//! # Ok::<(), bec_solitons::SolitonError>(())
//! ```
//!
//! Positions are `(row, col)` and lengths are in pixels. Angles are in degrees, from the direction
//! of rising columns towards rising rows. A pixel that is NaN or infinite is masked.
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `rayon` | The `_each` methods use every core |
//! | `serde` | `Model::to_json` and `from_json`, and `Serialize` and `Deserialize` for results |

#![deny(unsafe_code)]

mod bright;
mod classify;
mod cloud;
mod detect;
mod error;
mod features;
mod fit;
pub mod frame;
mod numeric;
mod shape;
mod simulate;
mod theory;
mod track;
mod vector;

pub use bright::{BrightDetection, BrightDetector, BrightSoliton};
pub use classify::{
    Class, Classes, Classifier, ClassifierError, Confusion, Evaluation, Evaluator, Model,
    Prediction, Scores, Split, Trainer,
};
pub use cloud::{Cloud, LineCloud};
pub use detect::{Detection, Detector, Kind, Micrometres, Profile, Soliton, Vortex};
pub use error::SolitonError;
pub use features::{FeatureSet, FeatureVector, Features};
pub use fit::ThomasFermi;
pub use frame::Region;
pub use shape::{CloudFit, CloudFitter, LineFit, Shape, Thermal};
pub use simulate::{Shot, Simulator, Stripe, Trap, Truth};
pub use tda_core::{self, ndarray};
pub use theory::DarkSoliton;
pub use track::{Track, Tracker};
