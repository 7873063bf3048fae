//! Features, and the classifier that learns from them.

use std::collections::BTreeMap;

use bec_solitons::{
    Class, Classes, Evaluator, FeatureSet, FeatureVector, Features, Model, Trainer,
};
use pyo3::prelude::*;
use tda_cli::Given;
use tda_plot::solitons as figures;

use super::exposures::Exposures;
use super::{on_densities, take_fit};
use crate::error::{Error, Result, ensure};
use crate::options::{Keywords, Options};
use crate::threads::detached;
use crate::tools::{Report, Tool, report};

fn take_features(options: &mut Options) -> Result<Features> {
    let sets = [
        ("dips", FeatureSet::Dips),
        ("profile", FeatureSet::Profile),
        ("loops", FeatureSet::Loops),
    ];
    let features = Features::new(options.choice("features", &sets)?.unwrap_or_default())
        .thomas_fermi(take_fit(options)?)
        .crop(options.flag("crop")?)
        .given(options.get("cutoff")?, Features::cutoff);
    features.check()?;
    Ok(features)
}

fn take_trainer(set: FeatureSet, options: &mut Options) -> Result<Trainer> {
    let count: usize = options.get("feature_count")?.unwrap_or(6);
    ensure!(matches!(count, 2 | 6), "feature_count must be 2 or 6, but it is {count}");
    let classes: usize = options.get("classes")?.unwrap_or(3);
    ensure!(matches!(classes, 2 | 3), "classes must be 2 or 3, but it is {classes}");
    Ok(Trainer::new()
        .classes(if classes == 2 { Classes::Two } else { Classes::Three })
        .given((count == 2).then(|| set.pair()), Trainer::columns))
}

fn classes_of(labels: &[i64]) -> Result<Vec<Class>> {
    let class = |&label: &i64| {
        Class::from_label(label).ok_or_else(|| {
            Error::value(format_args!(
                "there is a label {label}; labels are 0 (no soliton), 1 (one) and 2 (several, or \
                 other excitations)"
            ))
        })
    };
    labels.iter().map(class).collect()
}

pub(super) fn features(exposures: Exposures, options: &mut Options) -> Result<Tool> {
    let features = take_features(options)?;
    on_densities(exposures, move |image, _| {
        Ok((BTreeMap::from([("features", features.of_image(image)?)]), None))
    })
}

pub(super) fn classify(exposures: Exposures, options: &mut Options) -> Result<Tool> {
    let model = Model::from_json(&options.get::<String>("model")?.unwrap_or_default())?;
    on_densities(exposures, move |image, _| Ok((model.classify(image)?, None)))
}

/// Fails unless `text` is a saved model.
#[pyfunction]
pub(crate) fn check_model(text: &str) -> Result<()> {
    Ok(Model::from_json(text).map(drop)?)
}

/// The JSON of the model that these examples teach.
#[pyfunction]
#[pyo3(signature = (examples, labels, /, **options))]
pub(crate) fn train(
    py: Python<'_>,
    examples: Vec<FeatureVector>,
    labels: Vec<i64>,
    options: Option<&Keywords>,
) -> Result<String> {
    let (labels, mut options) = (classes_of(&labels)?, Options::new(options));
    let features = take_features(&mut options)?;
    let trainer = take_trainer(features.set(), &mut options)?;
    options.finish()?;
    detached(
        py,
        || Ok(Model { features, classifier: trainer.train(&examples, &labels)? }.to_json()),
    )
}

/// The scores on the examples that a classifier was not trained on.
#[pyfunction]
#[pyo3(signature = (examples, labels, draws, /, **options))]
pub(crate) fn evaluate(
    py: Python<'_>,
    examples: Vec<FeatureVector>,
    labels: Vec<i64>,
    draws: bool,
    options: Option<&Keywords>,
) -> Result<Report> {
    let (labels, mut options) = (classes_of(&labels)?, Options::new(options));
    let set = take_features(&mut options)?.set();
    let evaluator = Evaluator::new()
        .trainer(take_trainer(set, &mut options)?)
        .given(options.get("train_fraction")?, Evaluator::train_fraction)
        .given(options.get("seed")?, Evaluator::seed);
    options.finish()?;
    detached(py, || {
        let confusion = evaluator.evaluate(&examples, &labels)?.confusion;
        let scatter =
            draws.then(|| figures::features(set, &examples, &labels, confusion.classes()));
        let figure = scatter.transpose()?.map(|it| it.beside(figures::confusion(&confusion)));
        report(&confusion.scores(), figure)
    })
}
