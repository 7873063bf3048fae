//! Figures of condensates and of the classifier.
//!
//! ```
//! use bec_solitons::{Detector, Simulator};
//!
//! let image = Simulator::new().solitons(2).shot(0)?.image;
//! let figure = tda_plot::solitons::detection(&image, &Detector::new().detect(&image)?);
//! assert!(figure.to_svg()?.contains("2 solitons"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod tracks;

use bec_solitons::{
    BrightDetection, Class, Classes, Confusion, Detection, FeatureSet, FeatureVector, Kind, Profile,
};
use ndarray::{Array2, ArrayRef2, s};
use tda_core::Scalar;

use crate::bars::{counted, diagram_panel};
use crate::colour::{GREY, INK, WHITE, series};
use crate::error::PlotError;
use crate::figure::Figure;
use crate::heatmap::pixel_panel;
use crate::mark::{Anchor, Mark, Paint, TEXT, Text};
use crate::panel::{Panel, SIDE, ellipse};
use crate::scale::{Scale, extent};
pub use tracks::tracks;

/// The series that marks a soliton in every panel.
const SOLITON: usize = 1;
const VORTEX: usize = 3;
const DENSITY: &str = "Density (the image's unit)";
const NOISE: &str = "σ of the noise";

/// A wide frame is cut off this many long radii beyond the cloud.
const MARGIN: f64 = 0.5;

/// The condensate with its solitons numbered and its vortices ringed, beside its profile and the diagram of its dips.
///
/// `image` is the one that the detector was given. Only the part around the cloud is drawn, with
/// its first row at the top.
pub fn detection<A: Scalar>(image: &ArrayRef2<A>, found: &Detection) -> Figure {
    condensate(image, found).beside(profile(found)).beside(dips(found))
}

/// The image with each bright soliton outlined at half its height, beside the diagram of its peaks.
pub fn bright_detection<A: Scalar>(image: &ArrayRef2<A>, found: &BrightDetection) -> Figure {
    let (mut panel, bar) = pixel_panel(image, [0, 0], None, DENSITY);
    let outline = Paint::Line(series(SOLITON), 1.5);
    for soliton in &found.solitons {
        let radii = [soliton.width / 2.0, soliton.length / 2.0];
        panel.cased_line(ellipse([soliton.col, soliton.row], radii, soliton.angle), outline, WHITE);
    }
    panel.explain(outline, "Soliton, at half height");
    let mut peaks = diagram_panel(&found.diagram, NOISE);
    peaks.explain_markers(0, "Peak");
    let heading = counted(found.solitons.len(), "bright soliton");
    panel.finish(&heading).beside(bar).beside(peaks.finish("Persistence of the peaks"))
}

fn condensate<A: Scalar>(image: &ArrayRef2<A>, found: &Detection) -> Figure {
    let cloud = &found.cloud;
    // Limits from the fit are not thrown by a hot pixel.
    let limits = [-0.1, 1.2].map(|share| cloud.offset + share * cloud.peak);
    let edge = Vec::from_iter(ellipse(
        [cloud.col, cloud.row],
        [cloud.long_radius, cloud.short_radius],
        cloud.angle,
    ));
    let [cols, rows] = [(0, image.ncols()), (1, image.nrows())].map(|(axis, len)| {
        let [low, high] = extent(edge.iter().map(|point| point[axis]));
        let margin = MARGIN * cloud.long_radius;
        ((low - margin) as usize).min(len)..((high + margin).ceil() as usize).min(len)
    });
    let (corner, around) = ([cols.start, rows.start], image.slice(s![rows, cols]));
    let (mut panel, bar) = pixel_panel(&around, corner, Some(limits), DENSITY);
    let pointer = Paint::Line(series(SOLITON), 2.2);
    for (index, soliton) in found.solitons.iter().enumerate() {
        let (sin, cos) = soliton.angle.to_radians().sin_cos();
        // Parallel stripes get their numbers on one side: above upright ones, left of level ones.
        let reach = cloud.short_radius.copysign(cos - sin);
        let along =
            |share: f64| [soliton.col + share * reach * sin, soliton.row - share * reach * cos];
        // The pointers stop short, so that the stripe stays in sight.
        for side in [1.0, -1.0] {
            panel.cased_line([along(0.75 * side), along(1.1 * side)], pointer, WHITE);
        }
        number(&mut panel, index, along(1.1));
    }
    panel.explain(pointer, "Soliton");
    let ring = Paint::Line(series(VORTEX), 1.6);
    for vortex in &found.vortices {
        panel.cased_line(
            ellipse([vortex.col, vortex.row], [1.2 * vortex.width; 2], 0.0),
            ring,
            WHITE,
        );
    }
    let mut heading = counted(found.solitons.len(), "soliton");
    if let count @ 1.. = found.vortices.len() {
        panel.explain(ring, "Vortex");
        heading += &format!(", {count} {}", if count == 1 { "vortex" } else { "vortices" });
    }
    for (index, soliton) in found.solitons.iter().enumerate().filter(|(_, s)| s.kind != Kind::Kink)
    {
        panel.explain(
            Paint::Dots(series(SOLITON), 11.0),
            &format!("{}: {}", index + 1, soliton.kind),
        );
    }
    panel.finish(&heading).beside(bar)
}

fn profile(found: &Detection) -> Figure {
    let profile = &found.profile;
    let heights = profile.density.iter().chain(&profile.background).copied();
    let mut ends = extent(profile.positions.iter().copied());
    if profile.angle > 90.0 {
        // Positions rise to the left in the image, so they do here too.
        ends.reverse();
    }
    let x = Scale::new(ends, "Distance from the centre", "pixels");
    let y = Scale::new(extent(heights.chain([0.0])), "Density", "share of the peak");
    let mut panel = Panel::new(x, y.padded(), [SIDE; 2]);
    for (values, paint, meaning) in [
        (&profile.background, Paint::Dashes(GREY, 1.4), "With no solitons"),
        (&profile.density, Paint::Line(series(0), 1.6), "Measured"),
    ] {
        panel.line(profile.positions.iter().zip(values).map(|(&x, &y)| [x, y]), paint);
        panel.explain(paint, meaning);
    }
    for (index, soliton) in found.solitons.iter().enumerate() {
        let sample =
            profile.positions.partition_point(|&position| position < soliton.position - 0.5);
        if let Some(&density) = profile.density.get(sample) {
            let floor = [soliton.position, 0.03];
            panel.line([[soliton.position, density], floor], Paint::Dashes(series(SOLITON), 1.0));
            number(&mut panel, index, floor);
        }
    }
    panel.finish("Profile across the stripes")
}

fn dips(found: &Detection) -> Figure {
    let mut panel = diagram_panel(&found.profile.diagram, NOISE);
    let Profile { dips, diagram, .. } = &found.profile;
    for (index, soliton) in found.solitons.iter().enumerate() {
        // A soliton is measured at its own angle, so its bar here is found by its position.
        let is_near =
            |position: &f64| (position - soliton.position).abs() <= soliton.width.max(2.0);
        let bars = diagram.dimensions().flatten().zip(dips).filter(|(_, dip)| is_near(dip));
        if let Some((bar, _)) = bars.max_by(|a, b| a.0.lifespan().total_cmp(&b.0.lifespan())) {
            number(&mut panel, index, [bar.birth, bar.death]);
        }
    }
    panel.explain_markers(0, "Dip");
    panel.explain(Paint::Dots(series(SOLITON), 11.0), "Soliton");
    panel.finish("Persistence of the dips")
}

/// A numbered badge, which is moved into the panel if it would be cut off.
fn number(panel: &mut Panel, index: usize, point: [f64; 2]) {
    const RADIUS: f32 = 8.0;
    let position = panel.position(point);
    let position = [0, 1].map(|axis| position[axis].clamp(RADIUS, panel.size[axis] - RADIUS));
    let disc = Mark::Paths(vec![vec![position]], Paint::Dots(series(SOLITON), 2.0 * RADIUS));
    let text = Text::new(&(index + 1).to_string(), position, Anchor::Middle, TEXT - 1.0);
    panel.marks.extend([disc, Text { colour: WHITE, ..text }.into()]);
}

/// Each image as a point in the plane of the set's [pair](FeatureSet::pair) of features, marked by
/// its class.
///
/// # Errors
/// [`PlotError::Input`], unless there is one label for each vector of features.
pub fn features(
    set: FeatureSet,
    features: &[FeatureVector],
    labels: &[Class],
    classes: Classes,
) -> Result<Figure, PlotError> {
    if features.len() != labels.len() {
        let (images, labels) = (counted(features.len(), "image"), counted(labels.len(), "label"));
        return Err(PlotError::Input(format!("{images} but {labels}")));
    }
    let [x, y] = set.pair().map(|column| {
        let range = extent(features.iter().map(|vector| vector[column]));
        let (quantity, unit) = match set.names()[column] {
            "entropy" => ("Persistent entropy", "nats"),
            "p2" => ("2-norm of the lifespans", "share of the peak"),
            "evidence1" => ("Evidence for the clearest dip", ""),
            "evidence2" => ("Evidence for the next dip", ""),
            name => (name, ""),
        };
        Scale::new(range, quantity, unit).padded()
    });
    let mut panel = Panel::new(x, y, [1.3 * SIDE, 1.1 * SIDE]);
    let members = |class| {
        let labelled =
            features.iter().zip(labels).filter(move |(_, label)| classes.merge(**label) == class);
        labelled.map(|(vector, _)| set.pair().map(|column| vector[column]))
    };
    let mut counts =
        Vec::from_iter(classes.all().iter().map(|&class| (class, members(class).count())));
    for &(class, count) in &counts {
        panel.explain_markers(class.label(), &format!("{} ({count})", classes.name(class)));
    }
    // The rarest class goes on top.
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().for_each(|(class, _)| panel.scatter(class.label(), members(class)));
    Ok(panel.finish(&format!("Features by class: {set}")))
}

/// The confusion matrix, with each count and its share of the images of its true class.
pub fn confusion(confusion: &Confusion) -> Figure {
    let classes = confusion.classes();
    let all = classes.all();
    let count = all.len() as f64;
    let names =
        Vec::from_iter(all.iter().map(|&class| (class.label() as f64, classes.name(class).into())));
    let x = Scale::new([-0.5, count - 0.5], "Predicted class", "").named_ticks(names.clone());
    let y = Scale::new([count - 0.5, -0.5], "True class", "").named_ticks(names);
    let mut panel = Panel::new(x, y, [1.1 * SIDE; 2]);

    let percentages = Array2::from_shape_fn((all.len(), all.len()), |(row, col)| {
        100.0 * confusion.count(all[row], all[col]) as f64
            / confusion.support(all[row]).max(1) as f64
    });
    let scale = Scale::new([0.0, 100.0], "Share of the true class", "%");
    let bar = panel.heatmap(&percentages, [[-0.5; 2], [count - 0.5; 2]], colorous::BLUES, scale);
    for ((row, col), &percentage) in percentages.indexed_iter() {
        let [x, y] = panel.position([col as f64, row as f64]);
        let colour = if percentage > 55.0 { WHITE } else { INK };
        let images = confusion.count(all[row], all[col]).to_string();
        for (text, y, size) in
            [(images, y - 8.0, 17.0), (format!("{percentage:.1}%"), y + 12.0, TEXT)]
        {
            panel
                .marks
                .push(Text { colour, ..Text::new(&text, [x, y], Anchor::Middle, size) }.into());
        }
    }
    panel.finish(&format!("Confusion matrix: macro-F1 {:.3}", confusion.macro_f1())).beside(bar)
}
