//! Reads images, point clouds and distance matrices from the files that scientists have.
//!
//! [`read_image`], [`read_points`] and [`read_distances`] take a file with one array. A [`Reader`]
//! has the options, and opens a stack as [`Frames`], which holds one image at a time. Values come
//! as `f64`. [`read_volume`] takes an array with three axes, and [`read_sparse`] a sparse matrix.
//! A file's first bytes tell its format, whatever its name. FITS, `.npy` and text may be gzipped.
//!
//! ```
//! use ndarray::Array3;
//! use tda_io::{Reader, write_npy};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("stack.npy");
//! let stack = Array3::from_shape_fn((3, 8, 8), |(image, _, _)| image as f64);
//! write_npy(std::fs::File::create_new(&path)?, &stack)?;
//!
//! for (index, frame) in Reader::new().open(&path)?.enumerate() {
//!     assert_eq!(frame?.values.sum(), 64.0 * index as f64);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Cargo features
//!
//! `.npy` files, text tables and eht-imaging's text images are always read. So is a `.npy` file that
//! holds a pickled dict of arrays, and no pickled code is run.
//!
//! | Feature | Adds |
//! |---|---|
//! | `fits` | FITS images and cubes |
//! | `hdf5` | HDF5 datasets and attributes, netCDF-4, MATLAB 7.3, ipole's images and eht-imaging's movies |
//! | `npz` | NumPy's `.npz` archives, and SciPy's sparse matrices |
//! | `png`, `tiff` | Camera pictures at full depth, and TIFF stacks |
//! | `all-formats` | All of these |

#![forbid(unsafe_code)]

mod condensed;
mod element;
mod error;
#[cfg(feature = "fits")]
mod fits;
mod foreign;
mod format;
mod frames;
#[cfg(feature = "hdf5")]
mod hdf5;
mod labels;
mod layout;
mod npy;
#[cfg(any(feature = "png", feature = "tiff"))]
mod picture;
mod planes;
#[cfg(feature = "png")]
mod png;
mod reader;
mod selection;
mod sparse;
mod stream;
mod text;
#[cfg(feature = "tiff")]
mod tiff;
mod volume;

pub use condensed::Triangle;
pub use error::ReadError;
pub use frames::{Frame, Frames};
#[cfg(feature = "hdf5")]
pub use hdf5::read_attribute;
pub use labels::{Labels, Times, nist_roster};
pub use layout::MAX_VALUES;
pub use npy::{NpyWriter, write_npy};
pub use reader::{Channel, Content, Reader, Stokes, read_distances, read_image, read_points};
pub use sparse::{Sparse, read_sparse};
pub use tda_sky::Sky;
pub use text::read_text;
pub use volume::{MAX_VOXELS, Volume, read_volume};
