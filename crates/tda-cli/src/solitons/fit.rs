//! `tda solitons fit`.

use std::process::ExitCode;

use anyhow::Result;
use bec_solitons::{Cloud, CloudFit, CloudFitter, LineFit, Shape};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::exposures::ExposureArgs;
use super::options::{CloudArgs, ScaleArgs};
use crate::output::{Cell, Record};
use crate::survey::SurveyArgs;
use crate::{Common, Given};

#[derive(Args)]
#[command(after_help = "Example:\n  tda solitons fit shots.npy --pixel-size 0.93")]
pub(super) struct FitArgs {
    #[command(flatten)]
    survey: SurveyArgs,
    /// Fit this shape [default: the one that suits each cloud]
    #[arg(long, ignore_case = true, value_parser = shape())]
    shape: Option<Shape>,
    /// Fit the 1D Thomas-Fermi form to the sum over the rows
    #[arg(long, conflicts_with = "shape")]
    line: bool,
    #[command(flatten)]
    exposures: ExposureArgs,
    #[command(flatten)]
    cloud: CloudArgs,
    #[command(flatten)]
    scale: ScaleArgs,
}

fn shape() -> impl TypedValueParser<Value = Shape> {
    PossibleValuesParser::new(Shape::ALL.map(Shape::name)).try_map(|name| {
        Shape::ALL
            .into_iter()
            .find(|shape| shape.name().eq_ignore_ascii_case(&name))
            .ok_or("no such shape")
    })
}

const CLOUD: &[&str] = &[
    "row",
    "col",
    "long_radius",
    "short_radius",
    "angle",
    "peak",
    "offset",
    "shape",
    "condensate_fraction",
    "summed_density",
    "residual",
    "thermal_peak",
    "thermal_sigma_along",
    "thermal_sigma_across",
];
const CLOUD_IN_UM: &[&str] = &["long_radius_um", "short_radius_um"];
const LINE: &[&str] = &["col", "radius", "peak", "offset"];
const LINE_IN_UM: &[&str] = &["radius_um"];

impl Record for CloudFit {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let Cloud { row, col, long_radius, short_radius, angle, peak, offset } = self.cloud;
        let mut cells =
            Vec::from([row, col, long_radius, short_radius, angle, peak, offset].map(Cell::from));
        cells.push(self.shape.name().into());
        cells
            .extend([self.condensate_fraction, self.summed_density, self.residual].map(Cell::from));
        let thermal = self.thermal.map(|part| [part.peak, part.sigma_along, part.sigma_across]);
        cells.extend((0..3).map(|index| Cell::from(thermal.map(|part| part[index]))));
        cells.extend(self.long_radius_um.into_iter().chain(self.short_radius_um).map(Cell::from));
        vec![cells]
    }
}

impl Record for LineFit {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let numbers =
            [self.col, self.radius, self.peak, self.offset].into_iter().chain(self.radius_um);
        vec![numbers.map(Cell::from).collect()]
    }
}

pub(super) fn run(args: &FitArgs, common: &Common) -> Result<ExitCode> {
    let fitter = CloudFitter::new()
        .thomas_fermi(args.cloud.fit())
        .given(args.shape, CloudFitter::shape)
        .given(args.scale.pixel_size, CloudFitter::pixel_size);
    let (plain, in_um) = if args.line { (LINE, LINE_IN_UM) } else { (CLOUD, CLOUD_IN_UM) };
    let columns = [plain, if args.scale.pixel_size.is_some() { in_um } else { &[] }].concat();
    match args.line {
        true => args
            .exposures
            .survey(&args.survey, common, &columns, |_, image| fitter.fit_column_sums(image)),
        false => {
            args.exposures.survey(&args.survey, common, &columns, |_, image| fitter.fit(image))
        }
    }
}
