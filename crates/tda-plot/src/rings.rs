//! Figures of black-hole images. The sky is drawn with north up and east left, however the array
//! is stored, and offsets are from the middle of the frame.
//!
//! ```
//! use bh_rings::RingFinder;
//! use bh_rings::simulate::{Scene, Shape};
//!
//! let image = Scene::new(64, 64).shape(Shape::ring(30.0, 6.0)).render()?;
//! let finder = RingFinder::new();
//! let figure = tda_plot::rings::verdict(&finder.frame(&image)?, &finder.find(&image)?);
//! assert!(figure.to_svg()?.contains("Ring"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ops::Range;

use bh_rings::paper::{Metronization, PhaseDiagram};
use bh_rings::{Class, Frame, Ring, Unit, Verdict};
use ndarray::{Array2, s};

use crate::bars::{barcode_panel, counted, three_figures};
use crate::colour::{Colour, INK, PALE, WHITE, series};
use crate::figure::{Figure, PlotError};
use crate::heatmap::{shrink, true_to_shape};
use crate::mark::{Mark, Paint};
use crate::panel::{Panel, SIDE, ellipse};
use crate::scale::{Scale, extent};

/// The image with each measured ring on it: its circle, its width, its ridge and its bright side.
///
/// `frame` is the finder's [frame](bh_rings::RingFinder::frame) of the image. If the rings are
/// small in the field, the figure closes in on them.
pub fn verdict(frame: &Frame, verdict: &Verdict) -> Figure {
    let field = Field(frame);
    let (mut panel, bar) = field.image(field.around(&verdict.rings));
    let (circle, edges) = (Paint::Line(series(5), 1.6), Paint::Dashes(series(5), 1.0));
    let (ridge, bright_side) = (Paint::Dots(INK, 2.6), Paint::Line(series(2), 2.0));
    for ring in &verdict.rings {
        let centre @ [east, north] = field.of_input((ring.row, ring.col));
        let round = |diameter: f64| ellipse(centre, [diameter.max(0.0) / 2.0; 2], 0.0);
        panel.cased_line(round(ring.diameter - ring.width), edges, INK);
        panel.cased_line(round(ring.diameter + ring.width), edges, INK);
        panel.cased_line(round(ring.diameter), circle, INK);
        let peaks = ring.ridge.iter().step_by((ring.ridge.len() / 32).max(1));
        panel.cased_line(peaks.map(|&place| field.of_input(place)), ridge, WHITE);
        let (sin, cos) = ring.orientation.to_radians().sin_cos();
        let rim = [east + sin * ring.diameter / 2.0, north + cos * ring.diameter / 2.0];
        panel.cased_line([centre, rim], bright_side, INK);
    }
    if let Some(main) = verdict.rings.first() {
        let length = |value| format!("{} {}", three_figures(value), field.unit());
        panel.explain(circle, &format!("Diameter {}", length(main.diameter)));
        panel.explain(edges, &format!("Width {}", length(main.width)));
        panel.explain(
            bright_side,
            &format!("Bright side {}° east of north", main.orientation.round() % 360.0),
        );
        panel.explain(ridge, "Ridge");
    }
    let heading = match (verdict.class, verdict.rings.len()) {
        (Class::None, _) => "No ring".into(),
        (Class::Crescent, _) => "Crescent".into(),
        (Class::Ring, 1) => "Ring".into(),
        (Class::Ring, count) => format!("{count} rings, with the main one's measurements"),
    };
    panel.finish(&heading).beside(bar)
}

/// Six panels: the image, the thresholded pixels, their skeleton, the pooled cells, the metro map
/// on the second skeleton, and the barcode of its points.
///
/// # Errors
/// [`PlotError::Input`], if the points' diagram cannot be computed.
pub fn metronization(stages: &Metronization) -> Result<Figure, PlotError> {
    let field = Field(&stages.frame);
    let bars = stages.diagram().map_err(|error| PlotError::Input(error.to_string()))?;
    let (height, width) = stages.frame.sky.pixel_height_and_width();
    let of_cell = |row: f64, col: f64| {
        field.of_pixel(row * stages.cell_size / height - 0.5, col * stages.cell_size / width - 0.5)
    };
    let grid =
        [of_cell(0.0, 0.0), of_cell(stages.cells.nrows() as f64, stages.cells.ncols() as f64)];
    let mask = |set: &Array2<bool>, corners, colour: Colour| {
        let mut panel = field.panel(field.corners());
        // A block is drawn if any of it is set, so that a skeleton stays unbroken.
        let shares = shrink(set, |&is_set| f64::from(is_set));
        panel.raster(&shares.mapv(|share| if share > 0.0 { colour } else { WHITE }), corners);
        panel
    };

    let mut map = mask(&stages.cells, grid, PALE);
    let centre =
        |&(row, col): &(usize, usize)| map.place(of_cell(row as f64 + 0.5, col as f64 + 0.5));
    let stations = Vec::from_iter(stages.points().iter().map(centre));
    let cell = (map.place(of_cell(0.0, 1.0))[0] - map.place(of_cell(0.0, 0.0))[0]).abs().min(24.0);
    let links = stages.links().into_iter().map(|(from, to)| vec![stations[from], stations[to]]);
    map.marks.push(Mark::Paths(links.collect(), Paint::Line(series(1), 0.28 * cell)));
    for paint in [Paint::Dots(INK, 0.5 * cell), Paint::Dots(WHITE, 0.32 * cell)] {
        map.marks.push(Mark::Paths(vec![stations.clone()], paint));
    }

    let threshold = format!("2. Threshold at T = {}", three_figures(stages.threshold));
    let pooling =
        format!("4. Pooled to cells of {} {}", three_figures(stages.cell_size), field.unit());
    let metro_map = format!("5. Metro map of {}", counted(stations.len(), "point"));
    let top = (field.image(field.around(&[])).0.finish("1. Image"))
        .beside(mask(&stages.thresholded, field.corners(), series(0)).finish(&threshold))
        .beside(mask(&stages.skeleton, field.corners(), series(0)).finish("3. Skeleton"));
    let bottom = (mask(&stages.pooled, grid, series(0)).finish(&pooling))
        .beside(map.finish(&metro_map))
        .beside(barcode_panel(&bars, "cells").finish("6. Barcode of the points"));
    Ok(top.above(bottom))
}

/// The number of holes at each threshold T and lifespan cutoff L.
pub fn phase_diagram(phases: &PhaseDiagram) -> Figure {
    const PIXELS: usize = 2 * SIDE as usize;
    // The ends of an axis, and the sample that is nearest to each of its pixels.
    let axis = |samples: &[f64], quantity, unit| {
        let scale = Scale::new(extent(samples.iter().copied()), quantity, unit);
        let nearest = |pixel: usize| {
            let distance =
                |k: usize| (scale.share(samples[k]) - (pixel as f64 + 0.5) / PIXELS as f64).abs();
            let finite = (0..samples.len()).filter(|&k| samples[k].is_finite());
            finite.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
        };
        (Vec::from_iter((0..PIXELS).map(nearest)), scale)
    };
    let (cols, x) = axis(&phases.thresholds, "Threshold T", "share of the flux removed");
    let (rows, y) = axis(&phases.cutoffs, "Lifespan cutoff L", "cells");
    let corners = [0, 1].map(|end| [x.ends[end], y.ends[end]]);

    let names = ["No hole", "1 hole", "2 holes", "3 holes", "4 or more"];
    let phase_at = |(row, col): (usize, usize)| {
        Some((*phases.holes.get((rows[row]?, cols[col]?))?).min(names.len() - 1))
    };
    let phases = Array2::from_shape_fn((PIXELS, PIXELS), phase_at);
    let colours = [PALE, series(0), series(4), series(1), INK];
    let mut panel = Panel::new(x, y, [SIDE; 2]);
    panel.raster(&phases.mapv(|phase| phase.map_or(WHITE, |phase| colours[phase])), corners);
    for phase in (0..names.len()).filter(|&phase| phases.iter().any(|&at| at == Some(phase))) {
        panel.explain(Paint::Fill(colours[phase]), names[phase]);
    }
    panel.finish("Phase diagram")
}

/// A frame on the sky, where places are `[east, north]` of its middle.
#[derive(Clone, Copy)]
struct Field<'a>(&'a Frame);

impl Field<'_> {
    fn unit(self) -> &'static str {
        match self.0.sky.unit() {
            Unit::Microarcsecond => "µas",
            Unit::Pixel => "pixels",
        }
    }

    fn of_pixel(self, row: f64, col: f64) -> [f64; 2] {
        let middle = |count: usize| (count as f64 - 1.0) / 2.0;
        let (rows, cols) = self.0.pixels.dim();
        let (north, east) = self.0.sky.offset((row - middle(rows), col - middle(cols)));
        [east, north]
    }

    /// The place of a pixel of the image that the frame was cut from.
    fn of_input(self, (row, col): (f64, f64)) -> [f64; 2] {
        self.of_pixel(row - self.0.origin.0 as f64, col - self.0.origin.1 as f64)
    }

    /// The outer corners of the first pixel and of the last.
    fn corners(self) -> [[f64; 2]; 2] {
        let (rows, cols) = self.0.pixels.dim();
        self.corners_of([0..rows, 0..cols])
    }

    fn corners_of(self, [rows, cols]: [Range<usize>; 2]) -> [[f64; 2]; 2] {
        [(rows.start, cols.start), (rows.end, cols.end)]
            .map(|(row, col)| self.of_pixel(row as f64 - 0.5, col as f64 - 0.5))
    }

    /// The rows and columns within 1.5 diameters of the rings' centres, or all of them.
    fn around(self, rings: &[Ring]) -> [Range<usize>; 2] {
        let Frame { pixels, origin, sky, .. } = self.0;
        let span = |count: usize, origin: isize, step: f64, centre: fn(&Ring) -> f64| {
            let reach =
                |ring| [-1.5, 1.5].map(|k| centre(ring) - origin as f64 + k * ring.diameter / step);
            let [low, high] = extent(rings.iter().flat_map(reach));
            let span = low as usize..(high.ceil() as usize).min(count);
            if rings.is_empty() || span.is_empty() { 0..count } else { span }
        };
        [
            span(pixels.nrows(), origin.0, sky.pixel_height_and_width().0, |ring| ring.row),
            span(pixels.ncols(), origin.1, sky.pixel_height_and_width().1, |ring| ring.col),
        ]
    }

    fn panel(self, corners: [[f64; 2]; 2]) -> Panel {
        let [[west, east], [south, north]] =
            [0, 1].map(|axis| extent(corners.iter().map(|corner| corner[axis])));
        let x = Scale::new([east, west], "Offset east", self.unit());
        let y = Scale::new([south, north], "Offset north", self.unit());
        Panel::new(x, y, true_to_shape(east - west, north - south))
    }

    /// A panel of these rows and columns, and its colour bar.
    fn image(self, [rows, cols]: [Range<usize>; 2]) -> (Panel, Figure) {
        let corners = self.corners_of([rows.clone(), cols.clone()]);
        let peak = if self.0.peak > 0.0 { self.0.peak } else { 1.0 };
        let values = shrink(&self.0.pixels.slice(s![rows, cols]), |pixel| pixel / peak);
        let scale = Scale::new([0.0, 1.0], "Brightness", "share of the peak");
        let mut panel = self.panel(corners);
        let bar = panel.heatmap(&values, corners, colorous::INFERNO, scale);
        (panel, bar)
    }
}
