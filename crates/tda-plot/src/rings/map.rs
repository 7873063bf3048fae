//! An image with the verdict on it.

use std::ops::Range;

use bh_rings::{Beam, Class, Frame, Ring, StokesFrames, Verdict};
use ndarray::s;

use super::field::Field;
use crate::bars::three_figures;
use crate::colour::{INK, WHITE, series};
use crate::figure::Figure;
use crate::mark::Paint;
use crate::panel::{Panel, ellipse};
use crate::scale::extent;

/// The most polarisation ticks along a side.
const TICKS: usize = 26;

/// No tick is drawn under this share of the peak, in brightness or in polarised brightness.
const FAINTEST_TICK: f64 = 0.1;

/// How brightness maps to colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stretch {
    /// In proportion, from the sky's level to the peak.
    #[default]
    Linear,
    /// By its logarithm, down to a thousandth of the peak.
    Log,
}

/// The image with each measured ring on it: its circle, its width, its ridge and its bright side.
///
/// `frame` is the finder's [frame](bh_rings::RingFinder::frame) of the image. If the rings are
/// small in the field, the figure closes in on them. [`SkyMap`] has the options.
pub fn verdict(frame: &Frame, verdict: &Verdict) -> Figure {
    SkyMap::new(frame).verdict(verdict)
}

/// The options of [`verdict`]'s figure.
///
/// ```
/// use bh_rings::RingFinder;
/// use bh_rings::simulate::{Scene, Shape};
/// use tda_plot::rings::{SkyMap, Stretch};
///
/// let i = Scene::new(64, 64).shape(Shape::ring(30.0, 6.0)).render()?;
/// let (finder, planes) = (RingFinder::new(), [&i * 0.2, &i * 0.1]);
/// let (stokes, verdict) = (finder.stokes_frames(&i, &planes)?, finder.find_polarised(&i, &planes)?);
/// let figure = SkyMap::polarised(&stokes).stretch(Stretch::Log).verdict(&verdict);
/// assert!(figure.to_svg()?.contains("Electric vector"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SkyMap<'a> {
    frame: &'a Frame,
    stokes: Option<&'a StokesFrames>,
    stretch: Stretch,
}

impl<'a> SkyMap<'a> {
    /// A map of the total intensity.
    pub fn new(frame: &'a Frame) -> Self {
        Self { frame, stokes: None, stretch: Stretch::Linear }
    }

    /// The same, with ticks along the electric vector, as long as the polarised brightness.
    pub fn polarised(stokes: &'a StokesFrames) -> Self {
        Self { stokes: Some(stokes), ..Self::new(&stokes.i) }
    }

    /// How brightness maps to colour.
    pub fn stretch(self, stretch: Stretch) -> Self {
        Self { stretch, ..self }
    }

    /// The map with the verdict's rings or its rejected candidate, and the beam of any blur.
    pub fn verdict(self, verdict: &Verdict) -> Figure {
        let field = Field(self.frame);
        let window = field.around(&verdict.rings);
        let (mut panel, bar) =
            field.image(window.clone(), verdict.evidence.sky_level, self.stretch);
        // Ticks need the room on the ridge.
        draw_rings(&mut panel, field, &verdict.rings, self.stokes.is_none());
        if let Some(ring) = &verdict.candidate {
            let paint = Paint::Dashes(WHITE, 1.2);
            panel.cased_line(circle(field, ring, ring.diameter), paint, INK);
            panel.explain(
                Paint::Dashes(INK, 1.2),
                &format!("Candidate, rejected as {}", verdict.reason),
            );
        }
        if let Some(stokes) = self.stokes {
            draw_ticks(&mut panel, stokes, window.clone(), verdict.evidence.sky_level);
        }
        if let Some(beam) = self.frame.beam {
            draw_beam(&mut panel, field, beam, field.corners_of(window));
        }
        let mut heading = match (verdict.class, verdict.rings.len()) {
            (Class::None, _) => "No ring".into(),
            (Class::Crescent, _) => "Crescent".into(),
            (Class::Ring, 1) => "Ring".into(),
            (Class::Ring, count) => format!("{count} rings, with the main one's measurements"),
        };
        if self.frame.sky.rotation.abs() >= 0.5 {
            heading += &format!(" (up is {:.0}° east of north)", self.frame.sky.rotation);
        }
        panel.finish(&heading).beside(bar)
    }
}

fn circle(field: Field, ring: &Ring, diameter: f64) -> impl Iterator<Item = [f64; 2]> + Clone {
    ellipse(field.of_input((ring.row, ring.col)), [diameter.max(0.0) / 2.0; 2], 0.0)
}

fn draw_rings(panel: &mut Panel, field: Field, rings: &[Ring], in_detail: bool) {
    let (middle, edges) = (Paint::Line(series(5), 1.6), Paint::Dashes(series(5), 1.0));
    let (ridge, bright_side) = (Paint::Dots(INK, 2.6), Paint::Line(series(2), 2.0));
    for ring in rings {
        panel.cased_line(circle(field, ring, ring.diameter - ring.width), edges, INK);
        panel.cased_line(circle(field, ring, ring.diameter + ring.width), edges, INK);
        if in_detail {
            panel.cased_line(circle(field, ring, ring.diameter), middle, INK);
            let peaks = ring.ridge.iter().step_by((ring.ridge.len() / 32).max(1));
            panel.cased_line(peaks.map(|&position| field.of_input(position)), ridge, WHITE);
        }
        let centre = field.of_input((ring.row, ring.col));
        let [east, north] = field.towards(ring.orientation, ring.diameter / 2.0);
        panel.cased_line([centre, [centre[0] + east, centre[1] + north]], bright_side, INK);
    }
    let Some(main) = rings.first() else { return };
    let length = |value| format!("{} {}", three_figures(value), field.unit());
    if in_detail {
        panel.explain(middle, &format!("Diameter {}", length(main.diameter)));
        panel.explain(ridge, "Ridge");
    }
    panel.explain(edges, &format!("Width {}", length(main.width)));
    let degrees = main.orientation.round() % 360.0;
    panel.explain(bright_side, &format!("Bright side {degrees}° east of north"));
}

/// One tick for each block of pixels, from the block's mean Q and U.
fn draw_ticks(panel: &mut Panel, stokes: &StokesFrames, [rows, cols]: [Range<usize>; 2], sky: f64) {
    let field = Field(&stokes.i);
    let (height, width) = stokes.i.sky.pixel_height_and_width();
    let spacing = f64::max(rows.len() as f64 * height, cols.len() as f64 * width) / TICKS as f64;
    let [tall, wide] = [height, width].map(|step| ((spacing / step).round() as usize).max(1));
    let mut ticks = Vec::new();
    for top in rows.clone().step_by(tall) {
        for left in cols.clone().step_by(wide) {
            let (bottom, right) = (rows.end.min(top + tall), cols.end.min(left + wide));
            let [i, q, u] = [&stokes.i, &stokes.q, &stokes.u].map(|plane| {
                plane.pixels.slice(s![top..bottom, left..right]).mean().unwrap_or(0.0)
            });
            if i - sky > FAINTEST_TICK * (stokes.i.peak - sky) {
                let middle = |first: usize, end: usize| (first + end - 1) as f64 / 2.0;
                let position = field.of_pixel(middle(top, bottom), middle(left, right));
                ticks.push((position, q.hypot(u), 0.5 * u.atan2(q).to_degrees()));
            }
        }
    }
    let longest = extent(ticks.iter().map(|tick| tick.1))[1];
    let reach = 0.65 * f64::min(tall as f64 * height, wide as f64 * width);
    ticks.retain(|tick| tick.1 > FAINTEST_TICK * longest);
    let ends = ticks.iter().flat_map(|&([x, y], length, degrees)| {
        let [east, north] = field.towards(degrees, reach * length / longest);
        [[x - east, y - north], [x + east, y + north], [f64::NAN; 2]]
    });
    panel.cased_line(ends, Paint::Line(WHITE, 1.3), INK);
    panel.explain(Paint::Line(INK, 1.3), "Electric vector");
}

/// Its contour at half of the maximum, in the lower left corner.
fn draw_beam(panel: &mut Panel, field: Field, beam: Beam, corners: [[f64; 2]; 2]) {
    let [[west, east], [south, _]] = [0, 1].map(|axis| extent(corners.iter().map(|it| it[axis])));
    let [major, minor] = [beam.major.value(), beam.minor.value()];
    let inset = 0.5 * major + 0.03 * (east - west);
    let degrees = 90.0 - (beam.angle - field.0.sky.rotation);
    let outline = ellipse([east - inset, south + inset], [major / 2.0, minor / 2.0], degrees);
    let paint = Paint::Line(series(4), 1.4);
    panel.cased_line(outline, paint, INK);
    let across = if minor < major { format!(" × {}", three_figures(minor)) } else { "".into() };
    panel.explain(paint, &format!("Beam {}{across} {}", three_figures(major), field.unit()));
}
