//! Training on some images and testing on the rest.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use tda_core::options::require;

use super::classifier::check_examples;
use super::{Class, Classes, Classifier, ClassifierError, Confusion, Prediction, Trainer};
use crate::FeatureVector;

/// The indices of the training images and of the test images, each in rising order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Split {
    /// The images to learn from.
    pub train: Vec<usize>,
    /// The others.
    pub test: Vec<usize>,
}

impl Split {
    /// A random split that trains on `fraction` of the images, and as nearly as it can on that
    /// fraction of each class.
    ///
    /// # Errors
    /// [`ClassifierError::InvalidOption`].
    pub fn stratified(labels: &[Class], fraction: f64, seed: u64) -> Result<Self, ClassifierError> {
        check_fraction(fraction)?;
        let mut rng = Pcg64::seed_from_u64(seed);
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for &class in Classes::Three.all() {
            let mut members = Vec::from_iter((0..labels.len()).filter(|&i| labels[i] == class));
            members.shuffle(&mut rng);
            // Rounding the running total keeps the whole at its fraction too.
            let seen = train.len() + test.len() + members.len();
            let wanted = (fraction * seen as f64).round() as usize - train.len();
            test.extend(members.drain(wanted.min(members.len())..));
            train.extend(members);
        }
        train.sort_unstable();
        test.sort_unstable();
        Ok(Self { train, test })
    }
}

fn check_fraction(fraction: f64) -> Result<(), ClassifierError> {
    let is_share = fraction > 0.0 && fraction < 1.0;
    Ok(require(is_share, "the training fraction", fraction, "above 0 and below 1")?)
}

/// Scores a classifier on images that it has not seen.
///
/// ```
/// use bec_solitons::{Evaluator, Features, Simulator};
///
/// let (mut features, mut labels) = (Vec::new(), Vec::new());
/// for index in 0..60 {
///     let shot = Simulator::new().shot(index)?;
///     features.push(Features::default().of_image(&shot.image)?);
///     labels.push(shot.class());
/// }
/// let evaluation = Evaluator::new().train_fraction(0.5).evaluate(&features, &labels)?;
/// assert!(evaluation.confusion.accuracy() > 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Evaluator {
    trainer: Trainer,
    train_fraction: f64,
    seed: u64,
}

/// The outcome of an [`Evaluator`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Evaluation {
    /// Which images were used for what.
    pub split: Split,
    /// What the training images taught.
    pub classifier: Classifier,
    /// Its verdict on every image, training images too, in order.
    pub predictions: Vec<Prediction>,
    /// Its verdicts on the test images, counted.
    pub confusion: Confusion,
}

impl Default for Evaluator {
    fn default() -> Self {
        Self::new()
    }
}

impl Evaluator {
    /// The paper's test, which trains on 5% of the images, with seed 0.
    pub fn new() -> Self {
        Self { trainer: Trainer::new(), train_fraction: 0.05, seed: 0 }
    }

    /// Chooses the classes and the features.
    pub fn trainer(self, trainer: Trainer) -> Self {
        Self { trainer, ..self }
    }

    /// The share of the images to train on.
    pub fn train_fraction(self, train_fraction: f64) -> Self {
        Self { train_fraction, ..self }
    }

    /// Chooses the [`Split`].
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`ClassifierError::InvalidOption`].
    pub fn check(&self) -> Result<(), ClassifierError> {
        self.trainer.check()?;
        check_fraction(self.train_fraction)
    }

    /// Splits the images, trains and tests.
    ///
    /// # Errors
    /// As for [`Trainer::train`] and [`Split::stratified`], and
    /// [`ClassifierError::NothingToTest`].
    pub fn evaluate(
        &self,
        features: &[FeatureVector],
        labels: &[Class],
    ) -> Result<Evaluation, ClassifierError> {
        self.check()?;
        check_examples(features, labels)?;
        let split = Split::stratified(labels, self.train_fraction, self.seed)?;
        let training = split.train.iter().map(|&image| (features[image], labels[image]));
        let (examples, answers): (Vec<_>, Vec<_>) = training.unzip();
        let classifier = self.trainer.train(&examples, &answers)?;
        let predictions = Vec::from_iter(features.iter().map(|image| classifier.predict(image)));

        let classes = self.trainer.classes;
        let verdicts = split.test.iter().map(|&image| (labels[image], predictions[image].class));
        let confusion = Confusion::new(classes, verdicts);
        if let Some(&class) = classes.all().iter().find(|&&class| confusion.support(class) == 0) {
            return Err(ClassifierError::NothingToTest { class, name: classes.name(class) });
        }
        Ok(Evaluation { split, classifier, predictions, confusion })
    }
}
