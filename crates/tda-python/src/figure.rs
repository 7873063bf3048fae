//! Figures.

use std::path::PathBuf;

use pyo3::prelude::*;
use tda_plot::Figure;

use crate::error::Result;
use crate::threads::detached;

/// A finished drawing. Jupyter shows it, and it needs no plotting library.
#[pyclass(name = "Figure", module = "tda_physics", frozen)]
pub(crate) struct PyFigure(pub(crate) Figure);

#[pymethods]
impl PyFigure {
    /// The same figure with a line of text above it.
    fn title(&self, text: &str) -> Self {
        Self(self.0.clone().title(text))
    }

    /// Writes the figure as SVG or PNG, by the end of the name. It replaces any file of that name.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        detached(py, || Ok(self.0.save(path)?))
    }

    /// The figure as an SVG document.
    fn to_svg(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.0.to_svg()?))
    }

    /// The bytes of the figure as a PNG file.
    fn to_png(&self, py: Python<'_>) -> Result<Vec<u8>> {
        detached(py, || Ok(self.0.to_png()?))
    }

    fn _repr_svg_(&self, py: Python<'_>) -> Result<String> {
        self.to_svg(py)
    }

    fn __repr__(&self) -> &'static str {
        "<tda_physics.Figure: save() writes it as SVG or PNG>"
    }
}
