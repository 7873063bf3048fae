//! `tda solitons train`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use bec_solitons::Model;
use clap::{Args, ValueHint};
use serde::Serialize;

use super::examples::{ExampleArgs, LeftOut};
use super::options::{FeatureArgs, TrainerArgs};
use super::outputs::check_outputs;
use crate::Common;
use crate::inputs::name_of;
use crate::output::{Cell, OutputArgs, Record, create_file};

#[derive(Args)]
#[command(
    after_help = "Example:\n  tda solitons train shots.npy --labels labels.csv --model model.json"
)]
pub(super) struct TrainArgs {
    #[command(flatten)]
    examples: ExampleArgs,
    /// Save the classifier and its feature settings in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    model: PathBuf,
    #[command(flatten)]
    features: FeatureArgs,
    #[command(flatten)]
    trainer: TrainerArgs,
    #[command(flatten)]
    out: OutputArgs,
}

#[derive(Serialize)]
struct Trained<'a> {
    model: String,
    features: String,
    train: usize,
    left_out: &'a LeftOut,
}

impl Record for Trained<'_> {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let Self { model, features, train, left_out } = self;
        vec![vec![
            Cell::path(model),
            features.as_str().into(),
            (*train).into(),
            left_out.total().into(),
        ]]
    }
}

pub(super) fn run(args: &TrainArgs, common: &Common) -> Result<ExitCode> {
    check_outputs(&args.out, Some(&args.model), &args.examples.files())?;
    let set = args.features.set();
    let features = args.features.features(set);
    let examples = args.examples.load(std::slice::from_ref(&features), None)?;
    let classifier = args.trainer.trainer(set).train(&examples.features[0], &examples.labels)?;

    let name = name_of(&args.model);
    let json = Model { features, classifier }.to_json();
    writeln!(create_file(&args.model, args.out.overwrite)?, "{json}")
        .with_context(|| format!("cannot write {name}"))?;
    let (train, left_out) = (examples.labels.len(), &examples.left_out);
    let trained = Trained { model: name, features: set.to_string(), train, left_out };
    args.out.report(common, &["model", "features", "train", "left_out"], &[trained])?;
    Ok(left_out.exit_code())
}
