//! The features and labels of the images that `train` and `evaluate` learn from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use bec_solitons::frame::{random_angle, rotate};
use bec_solitons::{Class, FeatureVector, Features, SolitonError};
use clap::{Args, ValueHint};
use serde::Serialize;
use tda_io::{Labels, nist_roster};

use super::exposures::{ExposureArgs, with_hint};
use crate::inputs::{Input, InputArgs, explain, name_of};
use crate::{Common, note};

#[derive(Args)]
pub(super) struct ExampleArgs {
    #[command(flatten)]
    inputs: InputArgs,
    /// A table with a `label` column (0, 1 or 2) and an `index` or `file` column [default: the
    /// roster of a NIST folder]
    #[arg(long, value_name = "CSV", value_hint = ValueHint::FilePath, help_heading = "Labels")]
    labels: Option<PathBuf>,
    /// The column that holds the labels [default: label, or else label_v1]
    #[arg(long, value_name = "NAME", help_heading = "Labels")]
    label_column: Option<String>,
    #[command(flatten)]
    exposures: ExposureArgs,
}

/// The images that can be used. The vectors have one entry for each.
pub(super) struct Examples {
    pub(super) inputs: Vec<Input>,
    pub(super) labels: Vec<Class>,
    /// For each set of features that was asked for.
    pub(super) features: Vec<Vec<FeatureVector>>,
    pub(super) left_out: LeftOut,
}

/// How many images were left out, by the reason.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct LeftOut(BTreeMap<&'static str, usize>);

const FAILED: &str = "failed";

impl LeftOut {
    pub(super) fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub(super) fn exit_code(&self) -> ExitCode {
        if self.0.contains_key(FAILED) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    fn add(&mut self, reason: &'static str) -> usize {
        *self.0.entry(reason).and_modify(|count| *count += 1).or_insert(1)
    }
}

impl ExampleArgs {
    fn labels_file(&self) -> Option<PathBuf> {
        self.labels.clone().or_else(|| self.inputs.files.iter().find_map(nist_roster))
    }

    /// With `rotation_seed`, each image is first turned by a random angle.
    pub(super) fn load(
        &self,
        common: &Common,
        sets: &[Features],
        rotation_seed: Option<u64>,
    ) -> Result<Examples> {
        let path = self.labels_file().context("give the labels with --labels")?;
        common.files.consult(&path)?;
        let table = Labels::read(&path, self.label_column.as_deref())
            .map_err(explain)
            .with_context(|| name_of(&path))?;
        let exposures = self.exposures.load(&self.inputs.read)?;

        let measured = self.inputs.map_all(common, &exposures.reader, |input, frame| {
            let mut image = exposures.image(input, frame)?;
            if let Some(seed) = rotation_seed {
                image = rotate(&image, random_angle(seed, number_of(input)));
            }
            let features: Result<Vec<_>, _> = sets.iter().map(|set| set.of_image(&image)).collect();
            match features {
                // One empty shot must not end the run, as a wrong option should.
                Ok(_) | Err(SolitonError::NoCloud { .. }) => {
                    Ok((input.clone(), features.map_err(|error| with_hint(error, &image))))
                }
                Err(error) => Err(error.into()),
            }
        })?;
        let images = measured.iter().map(|(input, _)| (input.path.as_path(), input.index));
        let given = table.of_each(images).with_context(|| name_of(&path))?;

        let (mut inputs, mut labels) = (Vec::new(), Vec::new());
        let (mut features, mut left_out) = (vec![Vec::new(); sets.len()], LeftOut::default());
        for ((input, vectors), label) in measured.into_iter().zip(given) {
            let reason = match (label.and_then(Class::from_label), label, vectors) {
                (Some(class), _, Ok(vectors)) => {
                    inputs.push(input);
                    labels.push(class);
                    features.iter_mut().zip(vectors).for_each(|(set, vector)| set.push(vector));
                    continue;
                }
                (Some(_), _, Err(error)) => {
                    if left_out.add(FAILED) == 1 {
                        note(&format!("first error: {input}: {error}"));
                    }
                    continue;
                }
                (_, Some(8), _) => "label 8 (ambiguous)",
                (_, Some(9), _) => "label 9 (unlabelled)",
                // NIST's second labelling marks the images that it did not cover with −1.
                (_, Some(-1) | None, _) => "no label",
                (_, Some(label), _) => bail!(
                    "{input} has the label {label} in {}; labels are 0 (no soliton), 1 (one) and 2 \
                     (several, or other excitations), and 8 and 9 are left out",
                    name_of(&path)
                ),
            };
            left_out.add(reason);
        }

        let reasons =
            left_out.0.iter().map(|(reason, count)| format!(", {count} left out: {reason}"));
        let (count, column) = (labels.len(), table.column());
        note(&format!(
            "{count} images labelled in the column {column}{}",
            String::from_iter(reasons)
        ));
        Ok(Examples { inputs, labels, features, left_out })
    }
}

/// A number for an image that does not depend on which others there are: its index in its stack,
/// or a hash of its file's name.
fn number_of(input: &Input) -> usize {
    match input.path.file_name().filter(|_| input.total == 1) {
        Some(name) => {
            let mix = |hash: u32, &byte: &u8| hash.wrapping_mul(131).wrapping_add(byte.into());
            name.as_encoded_bytes().iter().fold(0, mix) as usize
        }
        None => input.index,
    }
}
