//! Finds and measures rings in images of black holes.
//!
//! - [`RingFinder`] gives a verdict (ring, crescent or none) with its evidence, and measures each
//!   ring. It works on the cubical persistence of the image at full resolution. It also
//!   measures [polarisation](RingFinder::find_polarised), and the [motion](RingFinder::motion) in a
//!   movie.
//! - [`paper`] is the published method: metronization, the grid scan and bisection.
//! - [`simulate`] makes test images from a seed.
//!
//! ```
//! use bh_rings::simulate::{Scene, Shape};
//! use bh_rings::{Class, RingFinder, Sky};
//!
//! let ring = Shape::ring(21.0, 6.0).dipole(0.5).orientation(160.0);
//! let image = Scene::new(64, 64).shape(ring).noise(0.02).render()?;
//!
//! let verdict = RingFinder::new().sky(Sky::new().pixel_scale(2.0, 2.0)).find(&image)?;
//! assert_eq!(verdict.class, Class::Ring);
//! let ring = &verdict.rings[0];
//! assert!((ring.diameter - 42.0).abs() < 0.5); // µas
//! assert!((ring.orientation - 160.0).abs() < 3.0); // degrees east of north
//! # Ok::<(), bh_rings::RingError>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `petgraph` | `Metronization::metro_map`, the metro map as a graph |
//! | `rayon` | [`RingFinder::find_each`] and [`paper::GridScan::scan_each`] use every core |
//! | `serde` | Every result saves and opens, as the JSON that `tda rings` prints |

#![deny(unsafe_code)]

mod background;
mod beam;
mod class;
mod error;
mod finder;
mod frame;
mod length;
mod numeric;
mod padding;
pub mod paper;
#[cfg(feature = "serde")]
mod saved;
pub mod simulate;
mod vector;

pub use beam::Beam;
pub use class::Class;
pub use error::RingError;
pub use finder::{
    Cylinder, Evidence, Hole, Mode, Motion, Polarisation, Profile, Reason, Ring, RingFinder,
    StokesFrames, Verdict,
};
pub use frame::{Frame, MAX_SIDE};
pub use length::SkyLength;
pub use ndarray;
pub use tda_sky::{Sky, Unit};
