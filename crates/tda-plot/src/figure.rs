//! A finished drawing, and its way to a file.

use std::path::Path;

use crate::error::PlotError;
use crate::mark::{Anchor, Area, Layer, Mark, Position, Text};
use crate::{png, svg};

/// A file format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    /// Pixels.
    #[default]
    Png,
    /// Vector graphics, in which text stays editable.
    Svg,
}

impl Format {
    /// `png` or `svg`.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Svg => "svg",
        }
    }
}

/// One panel or several, ready to save.
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    pub(crate) size: [f32; 2],
    pub(crate) layers: Vec<Layer>,
    png_scale: f32,
}

impl Figure {
    pub(crate) fn new(size: [f32; 2], marks: Vec<Mark>) -> Self {
        let layer = Layer { area: Area { corner: [0.0; 2], size }, marks };
        Self { size, layers: vec![layer], png_scale: 2.0 }
    }

    /// Draws `other` over this figure, which grows to hold it.
    pub(crate) fn overlay(mut self, other: Self, corner: Position) -> Self {
        self.size = [0, 1].map(|axis| self.size[axis].max(corner[axis] + other.size[axis]));
        self.layers.extend(other.layers.into_iter().map(|mut layer| {
            layer.area.corner = [0, 1].map(|axis| layer.area.corner[axis] + corner[axis]);
            layer
        }));
        self
    }

    /// Adds a line of text above the figure.
    ///
    /// The text is never markup. Control characters are spelt out, and a line that is too long
    /// loses its middle.
    pub fn title(self, text: &str) -> Self {
        let width = self.size[0];
        let text = Text::new(text, [width / 2.0, 20.0], Anchor::Middle, 15.0).within(width - 16.0);
        let band = Self::new([width, 32.0], vec![text.into()]);
        Self { png_scale: self.png_scale, ..band }.above(self)
    }

    /// Puts `right` to the right of this figure.
    pub fn beside(self, right: Self) -> Self {
        let corner = [self.size[0], 0.0];
        self.overlay(right, corner)
    }

    /// Puts `below` under this figure.
    pub fn above(self, below: Self) -> Self {
        let corner = [0.0, self.size[1]];
        self.overlay(below, corner)
    }

    /// Sets a PNG's pixels for each pixel of the SVG. The default, 2, is 192 to the inch.
    pub fn png_scale(self, png_scale: f32) -> Self {
        Self { png_scale, ..self }
    }

    /// The figure as an SVG document, with any images embedded.
    ///
    /// # Errors
    /// [`PlotError::Encode`].
    pub fn to_svg(&self) -> Result<String, PlotError> {
        svg::write(self.size, &self.layers)
    }

    /// The figure as a PNG file.
    ///
    /// # Errors
    /// [`PlotError::PngSize`] or [`PlotError::Encode`].
    pub fn to_png(&self) -> Result<Vec<u8>, PlotError> {
        png::encode(&png::paint(self.size, &self.layers, self.png_scale)?)
    }

    /// The bytes of a file of either format.
    ///
    /// # Errors
    /// As for [`to_svg`](Self::to_svg) and [`to_png`](Self::to_png).
    pub fn encode(&self, format: Format) -> Result<Vec<u8>, PlotError> {
        match format {
            Format::Png => self.to_png(),
            Format::Svg => self.to_svg().map(String::into_bytes),
        }
    }

    /// Writes the figure in the format that the name ends in, and replaces any file of that name.
    ///
    /// # Errors
    /// [`PlotError::UnknownFormat`], [`PlotError::Write`], or as for [`encode`](Self::encode).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), PlotError> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default();
        let format = [Format::Png, Format::Svg]
            .into_iter()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()))
            .ok_or_else(|| PlotError::UnknownFormat(path.into()))?;
        std::fs::write(path, self.encode(format)?)
            .map_err(|cause| PlotError::Write { path: path.into(), cause })
    }
}
