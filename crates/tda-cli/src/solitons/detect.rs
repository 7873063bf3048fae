//! `tda solitons detect`.

use std::process::ExitCode;

use anyhow::Result;
use bec_solitons::{
    BrightDetection, BrightDetector, BrightSoliton, Class, Detection, Micrometres, Soliton,
};
use clap::Args;
use tda_plot::solitons as figures;

use super::exposures::ExposureArgs;
use super::options::DetectorArgs;
use crate::output::{Cell, Record};
use crate::plot::PlotArgs;
use crate::survey::SurveyArgs;
use crate::{Common, Given};

#[derive(Args)]
#[command(
    after_help = "Example:\n  tda solitons detect shots.npy --pixel-size 0.93 --output solitons.csv"
)]
pub(super) struct DetectArgs {
    #[command(flatten)]
    survey: SurveyArgs,
    /// Find bright solitons: lumps of atoms on an empty background. --min-depth is then a share of
    /// their height, 0.2 by default, and --width is 4.5
    #[arg(long, conflicts_with_all = ["antidark", "offset", "profile"])]
    bright: bool,
    /// In JSON, give each image's profile and the diagram of its dips too
    #[arg(long, help_heading = "Output")]
    profile: bool,
    #[command(flatten)]
    exposures: ExposureArgs,
    #[command(flatten)]
    detector: DetectorArgs,
    #[command(flatten)]
    plot: PlotArgs,
}

const IMAGE: &[&str] = &["class", "count"];
const DARK: &[&str] = &[
    "row",
    "col",
    "depth",
    "width",
    "angle",
    "significance",
    "partial",
    "kind",
    "position",
    "position_error",
    "depth_error",
    "vortex_count",
    "vortices",
];
const BRIGHT: &[&str] = &["row", "col", "height", "width", "length", "angle", "significance"];
const IN_UM: &[&str] = &["row_um", "col_um", "width_um"];

fn image_cells(class: Class, count: usize) -> Vec<Cell> {
    vec![class.label().into(), count.into()]
}

fn cells_in_um(lengths: Option<Micrometres>) -> Vec<Cell> {
    lengths.iter().flat_map(|um| [um.row_um, um.col_um, um.width_um]).map(Cell::from).collect()
}

/// Positions in one cell, as `row col;row col`.
pub(super) fn places_cell(places: impl Iterator<Item = (f64, f64)>) -> Cell {
    Vec::from_iter(places.map(|(row, col)| format!("{row:.2} {col:.2}"))).join(";").into()
}

impl Record for Detection {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let image = image_cells(self.class, self.count);
        let cores = self.vortices.iter().map(|vortex| (vortex.row, vortex.col));
        let vortices = vec![self.vortices.len().into(), places_cell(cores)];
        let row = |s: &Soliton| {
            let mut cells = Vec::from(
                [s.row, s.col, s.depth, s.width, s.angle, s.significance].map(Cell::from),
            );
            cells.extend([s.partial.into(), s.kind.to_string().into()]);
            cells.extend([s.position, s.position_error, s.depth_error].map(Cell::from));
            [image.clone(), cells, vortices.clone(), cells_in_um(s.micrometres)].concat()
        };
        match self.count {
            0 => {
                vec![[image.clone(), vec![Cell::Empty; DARK.len() - 2], vortices.clone()].concat()]
            }
            _ => self.solitons.iter().map(row).collect(),
        }
    }

    fn class(&self) -> Option<String> {
        Some(self.class.label().to_string())
    }
}

impl Record for BrightDetection {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let image = image_cells(self.class, self.count);
        let row = |s: &BrightSoliton| {
            let cells = [s.row, s.col, s.height, s.width, s.length, s.angle, s.significance];
            [image.clone(), cells.map(Cell::from).into(), cells_in_um(s.micrometres)].concat()
        };
        if self.count == 0 { vec![image] } else { self.solitons.iter().map(row).collect() }
    }

    fn class(&self) -> Option<String> {
        Some(self.class.label().to_string())
    }
}

pub(super) fn run(args: &DetectArgs, common: &Common) -> Result<ExitCode> {
    let in_um = if args.detector.scale.pixel_size.is_some() { IN_UM } else { &[] };
    let columns = [IMAGE, if args.bright { BRIGHT } else { DARK }, in_um].concat();
    if args.bright {
        let detector = bright_detector(&args.detector)?;
        return args.exposures.survey(&args.survey, common, &columns, |input, image| {
            let found = detector.detect(image)?;
            args.plot.draw(input, "solitons", |path| {
                Ok(figures::bright_detection(image, &found).title(&input.to_string()).save(path)?)
            });
            Ok(found)
        });
    }
    let detector = args.detector.detector()?;
    args.exposures.survey(&args.survey, common, &columns, |input, image| {
        let found = detector.detect(image)?;
        args.plot.draw(input, "solitons", |path| {
            Ok(figures::detection(image, &found).title(&input.to_string()).save(path)?)
        });
        Ok(if args.profile { found } else { found.without_profile() })
    })
}

fn bright_detector(args: &DetectorArgs) -> Result<BrightDetector> {
    let detector = BrightDetector::new()
        .given(args.cloud.region.clone(), BrightDetector::region)
        .given(args.min_significance, BrightDetector::min_significance)
        .given(args.min_depth, BrightDetector::min_contrast)
        .given(args.width, BrightDetector::width)
        .given(args.scale.pixel_size, BrightDetector::pixel_size);
    detector.check()?;
    Ok(detector)
}
