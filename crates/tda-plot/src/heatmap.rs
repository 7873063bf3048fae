//! Arrays as coloured pixels.

use colorous::Gradient;
use ndarray::{Array2, ArrayRef2};
use tda_core::Scalar;
use tiny_skia::{ColorU8, Pixmap};

use crate::colour::{Colour, GREY};
use crate::figure::Figure;
use crate::mark::{Area, Mark};
use crate::panel::{Panel, SIDE, TOP, outline, upright_axis};
use crate::scale::{Scale, extent};

/// The most pixels that are drawn on a side: one for each pixel of a default PNG.
const MOST_PIXELS: usize = 2 * SIDE as usize;

/// An image with row 0 at the top, beside a colour bar that is labelled `quantity`.
///
/// Pixels that are NaN or infinite are grey. An image of more than 600 pixels a side is averaged
/// down.
///
/// ```
/// let figure = tda_plot::image(&ndarray::array![[1, 2], [3, 4]], "Counts");
/// assert!(figure.to_png()?.starts_with(b"\x89PNG"));
/// # Ok::<(), tda_plot::PlotError>(())
/// ```
pub fn image<A: Scalar>(pixels: &ArrayRef2<A>, quantity: &str) -> Figure {
    let (panel, bar) = pixel_panel(pixels, [0, 0], None, quantity);
    panel.finish("").beside(bar)
}

/// A panel that shows an image whose first pixel is at `[left, top]`, and its colour bar. The
/// colours span `limits`, or else the values.
pub(crate) fn pixel_panel<A: Scalar>(
    pixels: &ArrayRef2<A>,
    [left, top]: [usize; 2],
    limits: Option<[f64; 2]>,
    quantity: &str,
) -> (Panel, Figure) {
    let [rows, cols] = [pixels.nrows(), pixels.ncols()].map(|count| count.max(1) as f64);
    let [left, top] = [left, top].map(|first| first as f64 - 0.5);
    let x = Scale::new([left, left + cols], "Column", "pixels").whole();
    let y = Scale::new([top + rows, top], "Row", "pixels").whole();
    let mut panel = Panel::new(x, y, true_to_shape(cols, rows));
    let corners = [[left, top], [left + cols, top + rows]];
    let values = shrink(pixels, |value| value.as_());
    let limits = limits.unwrap_or_else(|| extent(values.iter().copied()));
    let bar = panel.heatmap(&values, corners, colorous::VIRIDIS, Scale::new(limits, quantity, ""));
    (panel, bar)
}

/// The size of a panel of this shape, unless that would be too thin to read or label.
pub(crate) fn true_to_shape(width: f64, height: f64) -> [f32; 2] {
    let aspect = (width / height) as f32;
    let width = (SIDE * aspect).clamp(0.5 * SIDE, 1.6 * SIDE);
    [width.round(), (width / aspect).clamp(0.2 * SIDE, 1.6 * SIDE).round()]
}

/// The means of the finite values in blocks that are small enough to draw; NaN if there are none.
pub(crate) fn shrink<A>(pixels: &ArrayRef2<A>, value: impl Fn(&A) -> f64) -> Array2<f64> {
    let (rows, cols) = pixels.dim();
    let shape = (rows.min(MOST_PIXELS), cols.min(MOST_PIXELS));
    let block_of_col = Vec::from_iter((0..cols).map(|col| (2 * col + 1) * shape.1 / (2 * cols)));
    // Each term is scaled down first, so that no sum overflows.
    let share = 1.0 / (rows.div_ceil(MOST_PIXELS) * cols.div_ceil(MOST_PIXELS)) as f64;
    let mut blocks = Array2::from_elem(shape, (0.0, 0.0));
    for (row, values) in pixels.rows().into_iter().enumerate() {
        let mut blocks = blocks.row_mut((2 * row + 1) * shape.0 / (2 * rows));
        for (value, &block) in values.iter().map(&value).zip(&block_of_col) {
            if value.is_finite() {
                blocks[block].0 += share * value;
                blocks[block].1 += share;
            }
        }
    }
    // Rounding in the means must not put a pattern on a constant image.
    let [low, high] = extent(pixels.iter().map(value));
    blocks.mapv(|(sum, weight)| (sum / weight).clamp(low, high))
}

impl Panel {
    /// Draws the values in the colours of `gradient` over `scale`, and gives the colour bar.
    pub(crate) fn heatmap(
        &mut self,
        values: &Array2<f64>,
        corners: [[f64; 2]; 2],
        gradient: Gradient,
        scale: Scale,
    ) -> Figure {
        let colour = |value: f64| {
            if value.is_nan() { GREY } else { gradient.eval_continuous(scale.share(value)) }
        };
        self.raster(&values.mapv(colour), corners);

        let area = Area { corner: [1.0, TOP], size: [12.0, self.size[1]] };
        let ramp = pixmap((256, 1), [1, 1], |row, _| gradient.eval_rational(255 - row, 256));
        let mut marks = Vec::from_iter(ramp.map(|ramp| Mark::Raster(ramp, area)));
        marks.push(outline(area.corner, area.size));
        let (axis, width) = upright_axis(&scale, 13.0, self.size[1], 1.0);
        marks.extend(axis);
        Figure::new([13.0 + width, self.size[1] + 2.0 * TOP], marks)
    }

    /// Draws pixels between two outer corners: that of the first pixel, and that of the last.
    pub(crate) fn raster(&mut self, colours: &Array2<Colour>, corners: [[f64; 2]; 2]) {
        let [first, last] = corners.map(|corner| self.position(corner));
        let (rows, cols) = colours.dim();
        let flip = |axis: usize, index, count: usize| {
            if first[axis] < last[axis] { index } else { count - 1 - index }
        };
        // Some SVG viewers blur what they enlarge, so a coarse image is enlarged here.
        let [tall, wide] = [rows, cols].map(|count| (MOST_PIXELS / 2 / count.max(1)).max(1));
        let pixels = pixmap((rows, cols), [tall, wide], |row, col| {
            colours[[flip(1, row, rows), flip(0, col, cols)]]
        });
        let corner = [0, 1].map(|axis| first[axis].min(last[axis]));
        let size = [0, 1].map(|axis| (first[axis] - last[axis]).abs());
        self.marks.extend(pixels.map(|pixels| Mark::Raster(pixels, Area { corner, size })));
    }
}

/// A block of `tall` by `wide` pixels for each colour. `None` if there are no pixels.
fn pixmap(
    (rows, cols): (usize, usize),
    [tall, wide]: [usize; 2],
    colour: impl Fn(usize, usize) -> Colour,
) -> Option<Pixmap> {
    let width = cols * wide;
    let mut pixels = Pixmap::new(width as u32, (rows * tall) as u32)?;
    for (row, band) in pixels.pixels_mut().chunks_exact_mut(tall * width).enumerate() {
        for (col, block) in band[..width].chunks_exact_mut(wide).enumerate() {
            let Colour { r, g, b } = colour(row, col);
            block.fill(ColorU8::from_rgba(r, g, b, u8::MAX).premultiply());
        }
        (1..tall).for_each(|copy| band.copy_within(..width, copy * width));
    }
    Some(pixels)
}
