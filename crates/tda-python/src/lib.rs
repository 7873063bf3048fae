//! The native module of the Python package, `tda_physics._native`.
//!
//! It borrows arrays, reads options, releases the GIL and turns errors into exceptions. The
//! results of the two tools leave as their serde form, which is the command's JSON, and the Python
//! sources beside this crate give them attributes.

mod arrays;
mod cubical;
mod diagram;
mod distance;
mod error;
mod figure;
mod images;
mod options;
mod rings;
mod rips;
mod solitons;
mod summaries;
mod threads;
mod tools;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        cubical::{cubical, cubical_each},
        diagram::PyDiagram,
        distance::{bottleneck, distance_matrix, matching, wasserstein},
        figure::PyFigure,
        images::{images_in, read_attribute, series_order},
        rings::{motion, simulate_rings},
        rips::{delay_embedding, farthest_points, rips, rips_each},
        solitons::{check_model, evaluate, optical_density, simulate_solitons, track, train},
        summaries::{PyVectoriser, entropy, landscape_corners, p_norm},
        tools::{analyse, analyse_each},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Runs the `tda` command, once in a process, and gives its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| tda_cli::run(arguments))
    }
}
