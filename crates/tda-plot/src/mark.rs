//! What a figure is made of. Lengths are in CSS pixels, and y runs down.

use tiny_skia::Pixmap;

use crate::colour::{self, Colour};
use crate::font;

pub(crate) type Position = [f32; 2];

/// The size of ordinary text.
pub(crate) const TEXT: f32 = 12.0;
/// The lengths of a dash and of the gap after it.
pub(crate) const DASHES: [f32; 2] = [4.0, 5.0];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub(crate) corner: Position,
    pub(crate) size: [f32; 2],
}

/// Marks whose positions are measured from the corner of an area, and which are cut off at its edges.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub(crate) area: Area,
    pub(crate) marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    /// Lines or polygons, each through its positions.
    Paths(Vec<Vec<Position>>, Paint),
    Text(Text),
    /// Pixels with sharp edges, stretched over an area.
    Raster(Pixmap, Area),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Paint {
    Fill(Colour),
    /// A disc of this diameter at each position.
    Dots(Colour, f32),
    /// Lines of this width, with round ends.
    Line(Colour, f32),
    Dashes(Colour, f32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Text {
    /// Printable characters alone.
    pub(crate) content: String,
    /// Where the anchor meets the baseline.
    pub(crate) position: Position,
    pub(crate) anchor: Anchor,
    pub(crate) size: f32,
    pub(crate) colour: Colour,
    /// Whether it reads from bottom to top.
    pub(crate) upwards: bool,
}

impl Text {
    /// Text whose digits are centred on the height of `position`.
    pub(crate) fn new(content: &str, [x, y]: Position, anchor: Anchor, size: f32) -> Self {
        let (content, position) = (font::printable(content), [x, y + 0.36 * size]);
        Self { content, position, anchor, size, colour: colour::INK, upwards: false }
    }

    /// Cuts out the middle, if the text is wider than `room`.
    pub(crate) fn within(self, room: f32) -> Self {
        Self { content: font::shorten(self.content, room / self.size), ..self }
    }
}

impl From<Text> for Mark {
    fn from(text: Text) -> Self {
        Self::Text(text)
    }
}

/// The markers of a series. Series differ in shape too, for print with no colour.
pub(crate) fn markers(
    series: usize,
    radius: f32,
    positions: impl Iterator<Item = Position>,
) -> Mark {
    let colour = colour::series(series);
    let corners: &[Position] = match series % 4 {
        0 => return Mark::Paths(vec![positions.collect()], Paint::Dots(colour, 2.0 * radius)),
        1 => &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]],
        2 => &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
        _ => &[[0.0, -1.4], [1.25, 0.8], [-1.25, 0.8]],
    };
    let polygon = |[x, y]: Position| {
        corners.iter().map(|[dx, dy]| [x + radius * dx, y + radius * dy]).collect()
    };
    Mark::Paths(positions.map(polygon).collect(), Paint::Fill(colour))
}
