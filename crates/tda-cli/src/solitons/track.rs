//! `tda solitons track`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use bec_solitons::{SolitonError, Track, Tracker};
use clap::{Args, ValueHint};
use tda_plot::solitons as figures;

use super::exposures::{ExposureArgs, with_hint};
use super::options::{DetectorArgs, positive};
use crate::inputs::{Input, InputArgs, explain, name_of, sort_series};
use crate::output::{Cell, OutputArgs, Record};
use crate::plot::PlotArgs;
use crate::{Common, Given, note};

#[derive(Args)]
#[command(
    after_help = "Example:\n  tda solitons track shots.npy --frame-time 0.005 --plot figures"
)]
pub(super) struct TrackArgs {
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    times: TimeArgs,
    /// End a track once it is missed at more than this many times in a row
    #[arg(long, default_value_t = 5, value_name = "N")]
    max_gap: usize,
    /// Leave out the tracks that are seen in fewer shots
    #[arg(long, default_value_t = 3, value_name = "N")]
    min_length: usize,
    #[command(flatten)]
    exposures: ExposureArgs,
    #[command(flatten)]
    detector: DetectorArgs,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct TimeArgs {
    /// The time from each shot to the next, in the order of the inputs or of the numbers in their names
    #[arg(long, value_name = "DT", value_parser = positive, help_heading = "Times")]
    frame_time: Option<f64>,
    /// A table with a `time` column, and an `index` or `file` column or else a row for each shot
    #[arg(long, value_name = "CSV", value_hint = ValueHint::FilePath, help_heading = "Times")]
    times: Option<PathBuf>,
    /// The HDF5 attribute that holds each shot's time, such as a labscript global
    #[arg(long, value_name = "NAME", help_heading = "Times")]
    time_attribute: Option<String>,
}

impl TimeArgs {
    fn of_each(&self, inputs: &[&Input]) -> Result<Vec<f64>> {
        if let Some(path) = &self.times {
            let shots = inputs.iter().map(|input| (input.path.as_path(), input.index));
            let times = tda_io::Times::read(path, None).and_then(|table| table.of_each(shots));
            let times = times.map_err(explain).with_context(|| name_of(path))?;
            let known = |(time, input): (Option<f64>, _)| {
                time.with_context(|| format!("{} has no time for {input}", name_of(path)))
            };
            return times.into_iter().zip(inputs).map(known).collect();
        }
        if let Some(name) = &self.time_attribute {
            let time = |input: &&Input| {
                let (file, total) = (input.file(), input.total);
                ensure!(
                    total == 1,
                    "{file} has {total} shots, which an attribute cannot tell apart; use --times"
                );
                tda_io::read_attribute(&input.path, name).map_err(explain).context(file)
            };
            return inputs.iter().map(time).collect();
        }
        let mut order = Vec::from_iter(inputs.iter().enumerate());
        sort_series(&mut order, |(_, input)| &input.path);
        let mut times = vec![0.0; inputs.len()];
        for (rank, (shot, _)) in order.into_iter().enumerate() {
            times[shot] = rank as f64 * self.frame_time.unwrap_or(1.0);
        }
        Ok(times)
    }
}

const COLUMNS: &[&str] = &[
    "seen",
    "start",
    "end",
    "velocity",
    "velocity_error",
    "frequency",
    "frequency_error",
    "amplitude",
    "amplitude_error",
    "phase",
    "centre",
];
const IN_UM: &[&str] = &["velocity_um", "amplitude_um"];

impl Record for Track {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let numbers = [
            self.times.first().copied(),
            self.times.last().copied(),
            self.velocity,
            self.velocity_error,
            self.frequency,
            self.frequency_error,
            self.amplitude,
            self.amplitude_error,
            self.phase,
            self.centre,
        ];
        // A track with an amplitude has a velocity too.
        let in_um = self.velocity_um.into_iter().chain(self.amplitude_um).map(Cell::from);
        vec![
            [self.times.len().into()]
                .into_iter()
                .chain(numbers.map(Cell::from))
                .chain(in_um)
                .collect(),
        ]
    }
}

pub(super) fn run(args: &TrackArgs, common: &Common) -> Result<ExitCode> {
    let (detector, exposures) =
        (args.detector.detector()?, args.exposures.load(&args.inputs.read)?);
    let results = args.inputs.map_all(common, &exposures.reader, |input, frame| {
        let image = exposures.image(input, frame)?;
        match detector.detect(&image) {
            Ok(found) => Ok((input.clone(), Ok(found))),
            // An empty shot is a gap in the tracks, as a wrong option is not.
            Err(error @ SolitonError::NoCloud { .. }) => {
                Ok((input.clone(), Err(with_hint(error, &image))))
            }
            Err(error) => Err(error.into()),
        }
    })?;
    let times = args.times.of_each(&Vec::from_iter(results.iter().map(|(input, _)| input)))?;

    let (mut shots, mut indices, mut empty) = (Vec::new(), Vec::new(), Vec::new());
    for (index, ((input, found), time)) in results.into_iter().zip(times).enumerate() {
        match found {
            Ok(found) => {
                shots.push((time, found));
                indices.push(index);
            }
            Err(error) => empty.push(format!("{input}: {error}")),
        }
    }
    match empty.first() {
        Some(first) if shots.is_empty() => bail!("{first}"),
        Some(first) => note(&format!("{} shot(s) left out; the first is {first}", empty.len())),
        None => {}
    }

    let tracker = Tracker::new().max_gap(args.max_gap).min_length(args.min_length);
    let pixel_size = args.detector.scale.pixel_size;
    let mut tracks = tracker.given(pixel_size, Tracker::pixel_size).track(&shots)?;
    // Shots are numbered among all the inputs, with the empty ones.
    tracks.iter_mut().flat_map(|track| &mut track.shots).for_each(|shot| *shot = indices[*shot]);
    note(&format!("{} track(s) in {} shot(s)", tracks.len(), shots.len()));
    args.plot.draw_named("tracks", |path| Ok(figures::tracks(&shots, &tracks).save(path)?));
    let columns = [COLUMNS, if pixel_size.is_some() { IN_UM } else { &[] }].concat();
    args.out.report(common, &columns, &tracks)?;
    Ok(ExitCode::SUCCESS)
}
