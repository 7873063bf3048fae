//! Diagrams whose bars know their pixels.

use tda_core::{Diagram, DiagramError, Interval};

/// A bar with the pixels, as `(row, col)`, whose values are its ends. In a line, `row` is 0.
///
/// Where pixels tie, one of them is chosen, and always the same one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocatedBar {
    /// The bar.
    pub interval: Interval,
    /// For H0 the extremum at which the component starts; for H1 the pixel that closes the loop.
    pub birth_pixel: (usize, usize),
    /// For H0 the pixel that joins the component to an older one; for H1 the last pixel that
    /// fills the loop. `None` for a bar that never dies.
    pub death_pixel: Option<(usize, usize)>,
}

/// A diagram with the pixels of each bar, from [`Cubical::locate`](super::Cubical::locate).
#[derive(Clone, Debug, PartialEq)]
pub struct LocatedDiagram {
    pub(super) diagram: Diagram,
    /// Birth and death of each bar, as `row * stride + col`.
    pub(super) places: [Vec<[u32; 2]>; 3],
    pub(super) stride: usize,
}

impl LocatedDiagram {
    /// The diagram.
    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    /// The diagram alone.
    pub fn into_diagram(self) -> Diagram {
        self.diagram
    }

    pub(super) fn pixel(&self, place: u32) -> (usize, usize) {
        (place as usize / self.stride, place as usize % self.stride)
    }

    /// The bars of one dimension, in the diagram's order.
    ///
    /// # Errors
    /// [`DiagramError::NotComputed`].
    pub fn bars(
        &self,
        dimension: usize,
    ) -> Result<impl ExactSizeIterator<Item = LocatedBar> + '_, DiagramError> {
        let bars = self.diagram.bars(dimension)?.iter().zip(&self.places[dimension]);
        Ok(bars.map(move |(&interval, &[birth, death])| LocatedBar {
            interval,
            birth_pixel: self.pixel(birth),
            death_pixel: interval.death.is_finite().then(|| self.pixel(death)),
        }))
    }
}
