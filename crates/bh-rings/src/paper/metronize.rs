//! Metronization: an image, at one threshold, as a few dozen points with the same loops.

use ndarray::{Array2, ArrayRef2};
use tda_core::options::check_range;
use tda_core::{Diagram, Scalar};
use tda_filtrations::Rips;

use super::flux::FluxCurve;
use super::mask::Mask;
use super::thinning::thin;
use crate::frame::{Empty, Framing};
use crate::{Beam, Frame, RingError, Sky, SkyLength};

/// The most cells on a side of the pooling grid.
pub const MAX_GRID: usize = 128;

/// Thresholds an image, thins it, pools it onto a coarse grid and thins it again.
///
/// ```
/// use bh_rings::paper::Metronizer;
/// use bh_rings::simulate::{Scene, Shape};
///
/// let image = Scene::new(64, 64).shape(Shape::ring(40.0, 6.0)).render()?;
/// let stages = Metronizer::new().metronize(&image, 0.5)?;
/// assert_eq!(stages.cells.dim(), (16, 16));
/// // The ring's radius is 5 cells, and a circle's hole dies near √3 times its radius.
/// let hole = stages.diagram()?.bars(1)?[0];
/// assert!((hole.death - 5.0 * 3f64.sqrt()).abs() < 1.0);
/// # Ok::<(), bh_rings::RingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Metronizer {
    pub(super) framing: Framing,
    grid: usize,
}

impl Default for Metronizer {
    fn default() -> Self {
        Self::new()
    }
}

/// Every stage of metronization at one threshold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metronization {
    /// The image that was thresholded.
    pub frame: Frame,
    /// The share of the flux that was cut away, from the faintest pixel up.
    pub threshold: f64,
    /// The faintest value that was kept: −∞ at threshold 0, and ∞ for an image with no flux.
    pub level: f64,
    /// The pixels at or above the level.
    pub thresholded: Array2<bool>,
    /// Their skeleton.
    pub skeleton: Array2<bool>,
    /// The cells that the skeleton touches.
    pub pooled: Array2<bool>,
    /// The skeleton of those cells: the metronized points.
    pub cells: Array2<bool>,
    /// The side of a cell, in the unit of the frame's sky. Cell (0, 0) starts at the outer corner
    /// of pixel (0, 0).
    pub cell_size: f64,
}

impl Metronizer {
    /// A grid of 16 cells over the whole image.
    pub fn new() -> Self {
        Self { framing: Framing::default(), grid: 16 }
    }

    /// The cells along the longer side of the field, up to [`MAX_GRID`]. Cells are square on the sky.
    pub fn grid(self, cells: usize) -> Self {
        Self { grid: cells, ..self }
    }

    /// The pixel scale and the directions of the axes.
    pub fn sky(self, sky: Sky) -> Self {
        Self { framing: Framing { sky, ..self.framing }, ..self }
    }

    /// Crops or pads the image to a square of this side about its middle, in the sky's unit.
    ///
    /// A cell is a share of the field, so this method's results depend on the field.
    pub fn field_of_view(self, side: impl Into<SkyLength>) -> Self {
        Self { framing: Framing { field_of_view: Some(side.into()), ..self.framing }, ..self }
    }

    /// First blurs with a Gaussian of this full width at half maximum, in the sky's unit, or with
    /// any other [`Beam`].
    pub fn beam(self, beam: impl Into<Beam>) -> Self {
        Self { framing: Framing { beam: Some(beam.into()), ..self.framing }, ..self }
    }

    /// Every stage at `threshold`, from 0 to 1. Negative and NaN pixels count as zero.
    ///
    /// # Errors
    /// A [`RingError`] for an empty image, an infinite pixel or an option out of range.
    pub fn metronize<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        threshold: f64,
    ) -> Result<Metronization, RingError> {
        check_threshold(threshold)?;
        let prepared = self.prepare(image)?;
        let mut stages = Vec::new();
        let level = prepared.level(threshold);
        let cells = prepared.cells(level, |mask| stages.push(mask.to_array())).to_array();
        let [thresholded, skeleton, pooled] = stages.try_into().expect("three stages come first");
        let Prepared { frame, cell_size, .. } = prepared;
        Ok(Metronization {
            frame,
            threshold,
            level,
            thresholded,
            skeleton,
            pooled,
            cells,
            cell_size,
        })
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`RingError::InvalidOption`].
    pub fn check(&self) -> Result<(), RingError> {
        check_range("the grid", self.grid as f64, 1.0..=MAX_GRID as f64)?;
        self.framing.check()
    }

    pub(super) fn prepare<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Prepared, RingError> {
        self.check()?;
        let frame = self.framing.frame(image, Empty::Zero)?;
        let ((rows, cols), (height, width)) =
            (frame.pixels.dim(), frame.sky.pixel_height_and_width());
        let side = f64::max(rows as f64 * height, cols as f64 * width);
        let cells_of = |pixels: usize, step: f64| {
            // The nudge keeps a pixel that starts on a cell's edge in that cell, despite rounding.
            let cells_a_pixel = self.grid as f64 * step / side;
            Vec::from_iter((0..pixels).map(|pixel| (pixel as f64 * cells_a_pixel + 1e-9) as usize))
        };
        Ok(Prepared {
            curve: FluxCurve::new(&frame),
            cell_of_row: cells_of(rows, height),
            cell_of_col: cells_of(cols, width),
            cell_size: side / self.grid as f64,
            grid: self.grid,
            frame,
        })
    }
}

pub(super) fn check_threshold(threshold: f64) -> Result<f64, RingError> {
    Ok(check_range("a threshold", threshold, 0.0..=1.0)?)
}

/// The work that all thresholds of one image share.
pub(super) struct Prepared {
    pub(super) frame: Frame,
    pub(super) cell_size: f64,
    pub(super) grid: usize,
    curve: FluxCurve,
    cell_of_row: Vec<usize>,
    cell_of_col: Vec<usize>,
}

impl Prepared {
    pub(super) fn level(&self, threshold: f64) -> f64 {
        self.curve.level(&self.frame, threshold)
    }

    /// The metronized points at `level`. `inspect` sees each of the three stages before them.
    pub(super) fn cells(&self, level: f64, mut inspect: impl FnMut(&Mask)) -> Mask {
        let mut pixels = Mask::at_or_above(&self.frame, level);
        inspect(&pixels);
        thin(&mut pixels);
        inspect(&pixels);
        let count = |cell_of: &[usize]| cell_of[cell_of.len() - 1] + 1;
        let mut cells = Mask::empty((count(&self.cell_of_row), count(&self.cell_of_col)));
        pixels.for_each(|(row, col)| cells.set((self.cell_of_row[row], self.cell_of_col[col])));
        inspect(&cells);
        thin(&mut cells);
        cells
    }
}

/// Cells as the rows of a point cloud.
pub(super) fn cloud(cells: &[(usize, usize)]) -> Array2<f64> {
    Vec::from_iter(cells.iter().map(|&(row, col)| [row as f64, col as f64])).into()
}

impl Metronization {
    /// The `(row, col)` of each metronized point, in cells and in row-major order.
    pub fn points(&self) -> Vec<(usize, usize)> {
        self.cells.indexed_iter().filter_map(|(index, &set)| set.then_some(index)).collect()
    }

    /// The Rips diagram of the points, in cells.
    ///
    /// # Errors
    /// [`RingError::Rips`], if there are more points than the engine takes.
    pub fn diagram(&self) -> Result<Diagram, RingError> {
        Ok(Rips::new().persistence(&cloud(&self.points()))?.sorted())
    }

    /// The lines of the metro map, as pairs of indices into [`points`](Self::points).
    ///
    /// Neighbours are joined, except by a diagonal that only cuts a corner of the line.
    pub fn links(&self) -> Vec<(usize, usize)> {
        let points = self.points();
        let mut links = Vec::new();
        for (from, &(row, col)) in points.iter().enumerate() {
            let (below, left, right) = (row + 1, col.wrapping_sub(1), col + 1);
            for next in [(row, right), (below, left), (below, col), (below, right)] {
                let Ok(to) = points.binary_search(&next) else { continue };
                let is_diagonal = next.0 != row && next.1 != col;
                if !(is_diagonal && (self.cells[(row, next.1)] || self.cells[(next.0, col)])) {
                    links.push((from, to));
                }
            }
        }
        links
    }

    /// The metro map: a node for each of the [`points`](Self::points), in order, and an edge for
    /// each of the [`links`](Self::links), weighted by its length in cells.
    #[cfg(feature = "petgraph")]
    pub fn metro_map(&self) -> petgraph::graph::UnGraph<(usize, usize), f64> {
        let mut map = petgraph::graph::UnGraph::default();
        let nodes = Vec::from_iter(self.points().into_iter().map(|point| map.add_node(point)));
        for (from, to) in self.links() {
            let (a, b) = (map[nodes[from]], map[nodes[to]]);
            let length = ((a.0.abs_diff(b.0) + a.1.abs_diff(b.1)) as f64).sqrt();
            map.add_edge(nodes[from], nodes[to], length);
        }
        map
    }
}
