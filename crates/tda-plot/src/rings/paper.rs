//! The figures of the paper's method.

use bh_rings::paper::{Metronization, PhaseDiagram};
use ndarray::Array2;

use super::Stretch;
use super::field::Field;
use crate::bars::{barcode_panel, counted, three_figures};
use crate::colour::{Colour, INK, PALE, WHITE, series};
use crate::error::PlotError;
use crate::figure::Figure;
use crate::heatmap::shrink;
use crate::mark::{Mark, Paint};
use crate::panel::{Panel, SIDE};
use crate::scale::{Scale, extent};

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
        |&(row, col): &(usize, usize)| map.position(of_cell(row as f64 + 0.5, col as f64 + 0.5));
    let stations = Vec::from_iter(stages.points().iter().map(centre));
    let cell =
        (map.position(of_cell(0.0, 1.0))[0] - map.position(of_cell(0.0, 0.0))[0]).abs().min(24.0);
    let links = stages.links().into_iter().map(|(from, to)| vec![stations[from], stations[to]]);
    map.marks.push(Mark::Paths(links.collect(), Paint::Line(series(1), 0.28 * cell)));
    for paint in [Paint::Dots(INK, 0.5 * cell), Paint::Dots(WHITE, 0.32 * cell)] {
        map.marks.push(Mark::Paths(vec![stations.clone()], paint));
    }

    let threshold = format!("2. Threshold at T = {}", three_figures(stages.threshold));
    let pooling =
        format!("4. Pooled to cells of {} {}", three_figures(stages.cell_size), field.unit());
    let metro_map = format!("5. Metro map of {}", counted(stations.len(), "point"));
    let top = (field.image(field.around(&[]), 0.0, Stretch::Linear).0.finish("1. Image"))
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
