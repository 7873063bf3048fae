//! `tda solitons simulate`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use bec_solitons::{Cloud, Shot, Simulator, Trap, Truth};
use clap::{Args, ValueHint, value_parser};
use rayon::prelude::*;
use tda_io::NpyWriter;

use super::detect::places_cell;
use super::options::{not_negative, positive};
use crate::files::OutputFile;
use crate::output::{Cell, OutputArgs, Record};
use crate::{Common, Given};

/// How many images are drawn before they are written.
const BATCH: usize = 64;

#[derive(Args)]
#[command(
    after_help = "Example:\n  tda solitons simulate shots.npy --count 200 --output labels.csv"
)]
pub(super) struct SimulateArgs {
    /// The .npy file to write
    #[arg(value_hint = ValueHint::FilePath)]
    images: OutputFile,
    /// How many images
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// How many solitons in each [default: from 0 to 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(0..=6))]
    solitons: Option<u8>,
    /// Give each cloud a random direction
    #[arg(long)]
    rotate: bool,
    /// The noise, as a multiple of the usual
    #[arg(long, default_value_t = 1.0, value_parser = not_negative)]
    noise: f64,
    /// Hold the cloud in a box, not in a harmonic trap
    #[arg(long = "box")]
    in_box: bool,
    /// The share of the central density that is a thermal cloud
    #[arg(long, default_value_t = 0.0, value_name = "F", value_parser = not_negative)]
    thermal: f64,
    /// How many vortices in each
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = value_parser!(u8).range(0..=6))]
    vortices: u8,
    /// Take the images with a camera that gets this many photons a pixel, with its shot noise
    #[arg(long, value_name = "N", value_parser = positive)]
    photons: Option<f64>,
    /// Write that camera's atom, probe and dark frames: three pages for each image
    #[arg(long, requires = "photons")]
    raw: bool,
    /// Make a series of one cloud, whose solitons swing with a period of this many images
    #[arg(long, value_name = "IMAGES", value_parser = positive)]
    period: Option<f64>,
    /// The same seed gives the same images
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    out: OutputArgs,
}

const COLUMNS: [&str; 10] = [
    "index",
    "label",
    "count",
    "row",
    "col",
    "long_radius",
    "short_radius",
    "angle",
    "solitons",
    "vortices",
];

impl Record for Truth {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let Cloud { row, col, long_radius, short_radius, angle, .. } = self.cloud;
        let mut cells = Vec::from([self.index, self.label, self.count].map(Cell::from));
        cells.extend([row, col, long_radius, short_radius, angle].map(Cell::from));
        cells.extend(
            [&self.solitons, &self.vortices].map(|places| places_cell(places.iter().copied())),
        );
        vec![cells]
    }
}

pub(super) fn run(args: &SimulateArgs, common: &Common) -> Result<ExitCode> {
    let name = args.images.name();
    ensure!(
        name.to_lowercase().ends_with(".npy"),
        "the images are saved as .npy, so {name} should end in that"
    );
    let simulator = Simulator::new()
        .seed(args.seed)
        .rotate(args.rotate)
        .noise(args.noise)
        .thermal(args.thermal)
        .vortices(args.vortices.into())
        .trap(if args.in_box { Trap::Box } else { Trap::Harmonic })
        .given(args.solitons.map(usize::from), Simulator::solitons)
        .given(args.photons, Simulator::photons)
        .given(args.period, Simulator::period);
    let (count, (rows, cols)) = (args.count as usize, simulator.shape());

    let mut truths = Vec::new();
    common.files.write(&args.images, |file| {
        let mut stack =
            NpyWriter::new(file, &[if args.raw { 3 * count } else { count }, rows, cols])?;
        for start in (0..count).step_by(BATCH) {
            let batch = (start..count.min(start + BATCH)).into_par_iter();
            let shots: Vec<Shot> =
                batch.map(|index| simulator.shot(index)).collect::<Result<_, _>>()?;
            for (shot, index) in shots.into_iter().zip(start..) {
                match shot.frames.as_ref().filter(|_| args.raw) {
                    Some(frames) => frames.iter().try_for_each(|frame| stack.append(frame))?,
                    None => stack.append(&shot.image)?,
                }
                truths.push(shot.truth(index));
            }
        }
        stack.finish()?;
        Ok(())
    })?;
    args.out.report(common, &COLUMNS, &truths)?;
    Ok(ExitCode::SUCCESS)
}
