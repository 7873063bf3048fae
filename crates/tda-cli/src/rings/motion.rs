//! `tda rings motion`.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bh_rings::Motion;
use clap::Args;
use tda_io::{Content, Frame, Reader};

use super::FrameArgs;
use super::verdict::FinderArgs;
use crate::Common;
use crate::inputs::{InputArgs, explain, name_of, sort_series};
use crate::output::{Cell, OutputArgs, Record};
use crate::plot::PlotArgs;

const EXAMPLES: &str = "\
Examples:
  tda rings motion movie.hdf5
  tda rings motion snapshots/ --beam 20 --plot figures
  tda rings motion stack.npy --frame-time 0.5";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct MotionArgs {
    /// The time between frames, with frame_2 before frame_10 [default: the files' own times, or else 1]
    #[arg(long, value_name = "DT")]
    frame_time: Option<f64>,
    #[command(flatten)]
    frame: FrameArgs,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    finder: FinderArgs,
}

pub(super) fn run(args: &MotionArgs, common: &Common) -> Result<ExitCode> {
    let finder = args.finder.finder(&args.frame)?;
    ensure!(args.frame_time.is_none_or(|time| time > 0.0), "--frame-time must be positive");
    let reader = args.inputs.read.reader(Content::Image);
    let mut files = args.inputs.list_all(common, Content::Image)?;
    sort_series(&mut files, |path| path);
    let read = || files.iter().flat_map(|path| frames_of(&reader, path));

    let first = read().next().context("there are no images")??;
    let sky = args.frame.sky(first.sky);
    let motion = finder.sky(sky).motion_of_stream(|| {
        read().zip(0u32..).map(|(frame, index)| {
            let frame = frame?;
            let other = args.frame.sky(frame.sky);
            ensure!(
                sky.is_like(&other),
                "frame {index} has another pixel scale or direction than frame 0"
            );
            Ok((args.frame_time.map(|step| step * f64::from(index)).or(frame.time), frame.values))
        })
    })?;
    args.plot.draw_named("motion", |path| Ok(tda_plot::rings::motion(&motion).save(path)?));
    args.out.report(common, &COLUMNS, &[motion])?;
    Ok(ExitCode::SUCCESS)
}

fn frames_of(reader: &Reader, path: &std::path::Path) -> impl Iterator<Item = Result<Frame>> {
    let (frames, error) = match reader.open(path) {
        Ok(frames) => (Some(frames), None),
        Err(error) => (None, Some(Err(error))),
    };
    let frames = frames.into_iter().flatten().chain(error);
    frames.map(|frame| frame.map_err(explain).with_context(|| name_of(path)))
}

const COLUMNS: [&str; 9] = [
    "pattern_speed",
    "pattern_speed_error",
    "correlation",
    "frames",
    "frame_time",
    "unit",
    "row",
    "col",
    "diameter",
];

impl Record for Motion {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let speed = [self.pattern_speed, self.pattern_speed_error, self.correlation];
        let mut row = Vec::from(speed.map(Cell::from));
        row.extend([self.frames.into(), self.frame_time.into(), self.unit.name().into()]);
        row.extend([self.ring.row, self.ring.col, self.ring.diameter].map(Cell::from));
        vec![row]
    }
}
