//! How camera frames become optical densities.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, bail};
use bec_solitons::SolitonError;
use bec_solitons::frame::{Calibration, is_counts, optical_density, order_of_shot};
use clap::{Args, ValueHint};
use ndarray::Array2;
use tda_io::{Content, Frame, Reader};

use crate::inputs::{Input, ReadArgs, explain, name_of};
use crate::output::Record;
use crate::survey::SurveyArgs;
use crate::{Common, lock};

#[derive(Args)]
pub(super) struct ExposureArgs {
    /// Take atoms, probe and dark from each file: three page numbers from 0, or three dataset
    /// names. A stack of 3n pages is n shots
    #[arg(long, value_name = "A,P,D", value_parser = three_names, help_heading = "Image")]
    #[arg(conflicts_with_all = ["probe", "dark"])]
    frames: Option<[String; 3]>,
    /// Take the inputs as atom frames, and make optical densities with this probe frame, or with
    /// a stack of one for each
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Image")]
    probe: Option<PathBuf>,
    /// The dark frame or stack to subtract from both [default: zero]
    #[arg(long, value_name = "FILE", requires = "probe", help_heading = "Image")]
    dark: Option<PathBuf>,
}

/// The reader of the inputs, and the probe and dark frames that other files hold.
pub(super) struct Exposures {
    pub(super) reader: Reader,
    calibration: Calibration,
    /// The last stack of counts that was looked at, and the order of its pages if they are a shot.
    last_stack: Mutex<(PathBuf, Option<[usize; 3]>)>,
}

impl ExposureArgs {
    pub(super) fn load(&self, read: &ReadArgs) -> Result<Exposures> {
        let reader = read.reader(Content::Image);
        let load = |path: &Option<PathBuf>| match path {
            Some(path) => pages(&reader, path, usize::MAX).with_context(|| name_of(path)),
            None => Ok(Vec::new()),
        };
        let calibration = Calibration { probe: load(&self.probe)?, dark: load(&self.dark)? };
        let reader = reader.frames(self.frames.iter().flatten());
        Ok(Exposures { reader, calibration, last_stack: Mutex::default() })
    }

    /// Prints `job` of each image of a survey.
    pub(super) fn survey<R: Record>(
        &self,
        survey: &SurveyArgs,
        common: &Common,
        columns: &[&str],
        job: impl Fn(&Input, &Array2<f64>) -> Result<R, SolitonError> + Sync,
    ) -> Result<ExitCode> {
        let exposures = self.load(&survey.inputs.read)?;
        let survey = survey.start(common, Content::Image, columns).reader(exposures.reader.clone());
        survey.run(|input, frame| {
            let image = exposures.image(input, frame)?;
            job(input, &image).map_err(|error| with_hint(error, &image))
        })
    }
}

impl Exposures {
    /// The image to analyse.
    pub(super) fn image(&self, input: &Input, frame: Frame) -> Result<Array2<f64>> {
        let atoms = frame.values;
        let density = match &frame.companions[..] {
            [probe, dark] => Some(optical_density(&atoms, probe, dark)?),
            _ => self.calibration.density(&atoms, input.index, input.total)?,
        };
        density.map_or_else(|| self.check_not_raw(input, &atoms).map(|()| atoms), Ok)
    }

    /// The probe beam of a raw shot would pass for a cloud with no soliton.
    fn check_not_raw(&self, input: &Input, page: &Array2<f64>) -> Result<()> {
        if !input.total.is_multiple_of(3) || !is_counts(page) {
            return Ok(());
        }
        let mut last = lock(&self.last_stack);
        if last.0 != input.path {
            let order = match &pages(&self.reader, &input.path, 3).unwrap_or_default()[..] {
                [a, b, c] => order_of_shot([a, b, c]),
                _ => None,
            };
            *last = (input.path.clone(), order);
        }
        let Some([atoms, probe, dark]) = last.1 else { return Ok(()) };
        bail!(
            "no cloud found: the pages are a camera's atom, probe and dark frames; give --frames \
             {atoms},{probe},{dark}, or --probe with a file of atom frames"
        )
    }
}

/// Adds the options for camera frames, where an image with no cloud looks like one.
pub(super) fn with_hint(error: SolitonError, image: &Array2<f64>) -> anyhow::Error {
    match error {
        SolitonError::NoCloud { .. } if is_counts(image) => anyhow!(
            "{error}; if this is a camera's frame, give its probe frame with --probe, or take all \
             three frames from one file with --frames"
        ),
        _ => error.into(),
    }
}

fn pages(reader: &Reader, path: &Path, most: usize) -> Result<Vec<Array2<f64>>> {
    let frames = reader.open(path).map_err(explain)?.take(most);
    frames.map(|frame| Ok(frame.map_err(explain)?.values)).collect()
}

fn three_names(text: &str) -> Result<[String; 3], &'static str> {
    let names = Vec::from_iter(text.split(',').map(|name| name.trim().to_owned()));
    names
        .try_into()
        .map_err(|_| "give the atom, probe and dark frames, as in 0,1,2 or atoms,probe,dark")
}
