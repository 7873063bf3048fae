//! Standardisation and logistic regression.

use tda_core::options::{check_range, require};

use super::{Class, Classes, ClassifierError, softmax};
use crate::FeatureVector;

/// The fewest training images of a class.
const LEAST_IMAGES: usize = 2;

/// How a [`Classifier`] is trained. Features are scaled to zero mean and unit variance, and the
/// regression is that of scikit-learn's `LogisticRegression` with its default penalty.
///
/// ```
/// use bec_solitons::{Class, Classes, Trainer};
///
/// let features = [0.1, 0.2, 0.8, 0.9].map(|x| [x; 6]);
/// let labels = [Class::NoSoliton, Class::NoSoliton, Class::OneSoliton, Class::Other];
/// let classifier = Trainer::new().classes(Classes::Two).train(&features, &labels)?;
/// assert_eq!(classifier.predict(&[0.0; 6]).class, Class::NoSoliton);
/// # Ok::<(), bec_solitons::ClassifierError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Trainer {
    pub(super) classes: Classes,
    columns: Vec<usize>,
}

/// A trained logistic regression.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Unchecked"))]
pub struct Classifier {
    classes: Classes,
    inputs: Vec<Input>,
    weights: Vec<f64>,
}

/// One feature, and how it is standardised.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Input {
    column: usize,
    mean: f64,
    scale: f64,
}

/// A classifier's verdict on one image.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Prediction {
    /// The most likely class.
    pub class: Class,
    /// Its name among the classes that the classifier tells apart.
    pub meaning: String,
    /// The probability of each class, by its label.
    pub probabilities: Vec<f64>,
}

impl Default for Trainer {
    fn default() -> Self {
        Self::new()
    }
}

impl Trainer {
    /// Three classes, from all six features.
    pub fn new() -> Self {
        Self { classes: Classes::Three, columns: (0..6).collect() }
    }

    /// Chooses between two classes and three.
    pub fn classes(self, classes: Classes) -> Self {
        Self { classes, ..self }
    }

    /// Uses only the features at these indices, such as a set's [pair](crate::FeatureSet::pair).
    pub fn columns(self, columns: impl AsRef<[usize]>) -> Self {
        Self { columns: columns.as_ref().to_vec(), ..self }
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`ClassifierError::InvalidOption`].
    pub fn check(&self) -> Result<(), ClassifierError> {
        check_columns(&self.columns)
    }

    /// Learns the `labels` from the `features` of the same images.
    ///
    /// # Errors
    /// [`ClassifierError::TooFewImages`] unless each class has two images, and other variants for
    /// features that are not finite or labels that do not match them in number.
    pub fn train(
        &self,
        features: &[FeatureVector],
        labels: &[Class],
    ) -> Result<Classifier, ClassifierError> {
        self.check()?;
        check_examples(features, labels)?;
        let classes = self.classes;
        let labels = Vec::from_iter(labels.iter().map(|&class| classes.merge(class).label()));
        for &class in classes.all() {
            let count = labels.iter().filter(|&&label| label == class.label()).count();
            if count < LEAST_IMAGES {
                let (name, total, least) = (classes.name(class), labels.len(), LEAST_IMAGES);
                return Err(ClassifierError::TooFewImages { class, name, count, total, least });
            }
        }
        let inputs =
            Vec::from_iter(self.columns.iter().map(|&column| Input::new(features, column)));
        let standard = Vec::from_iter(features.iter().map(|image| standardise(&inputs, image)));
        let weights = softmax::fit(&standard, &labels, classes.all().len())?;
        Ok(Classifier { classes, inputs, weights })
    }
}

impl Classifier {
    /// The classes that it tells apart.
    pub fn classes(&self) -> Classes {
        self.classes
    }

    /// The indices of the features that it uses.
    pub fn columns(&self) -> Vec<usize> {
        self.inputs.iter().map(|input| input.column).collect()
    }

    /// The class of an image with these features.
    pub fn predict(&self, features: &FeatureVector) -> Prediction {
        let logs = softmax::log_probabilities(&self.weights, &standardise(&self.inputs, features));
        let likelier = |a: Class, &b: &Class| if logs[b.label()] > logs[a.label()] { b } else { a };
        let class = self.classes.all().iter().fold(Class::NoSoliton, likelier);
        Prediction {
            class,
            meaning: self.classes.name(class).into(),
            probabilities: self
                .classes
                .all()
                .iter()
                .map(|class| logs[class.label()].exp())
                .collect(),
        }
    }
}

impl Input {
    fn new(features: &[FeatureVector], column: usize) -> Self {
        let (values, count) = (features.iter().map(|image| image[column]), features.len() as f64);
        let mean = values.clone().sum::<f64>() / count;
        let spread = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        // A constant feature has a spread of rounding errors, which must not be blown up.
        let is_constant = spread <= count * f64::EPSILON * mean.abs();
        Self { column, mean, scale: if is_constant { 1.0 } else { spread } }
    }
}

fn standardise(inputs: &[Input], features: &FeatureVector) -> Vec<f64> {
    inputs.iter().map(|input| (features[input.column] - input.mean) / input.scale).collect()
}

fn check_columns(columns: &[usize]) -> Result<(), ClassifierError> {
    require(!columns.is_empty(), "the number of columns", 0.0, "at least 1")?;
    for &column in columns {
        check_range("a column", column as f64, 0.0..=5.0)?;
    }
    Ok(())
}

pub(super) fn check_examples(
    features: &[FeatureVector],
    labels: &[Class],
) -> Result<(), ClassifierError> {
    if features.len() != labels.len() {
        return Err(ClassifierError::LabelCount { labels: labels.len(), images: features.len() });
    }
    for (image, values) in features.iter().enumerate() {
        if let Some(feature) = values.iter().position(|value| !value.is_finite()) {
            return Err(ClassifierError::NotFinite { image, feature, value: values[feature] });
        }
    }
    Ok(())
}

/// A classifier as it was read, whose parts may not fit together.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Unchecked {
    classes: Classes,
    inputs: Vec<Input>,
    weights: Vec<f64>,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for Classifier {
    type Error = String;

    fn try_from(Unchecked { classes, inputs, weights }: Unchecked) -> Result<Self, String> {
        let expected = softmax::weight_rows(classes.all().len()) * (inputs.len() + 1);
        if weights.len() != expected {
            return Err(format!("it has {} weights, and needs {expected}", weights.len()));
        }
        let standards = inputs.iter().flat_map(|input| [input.mean, input.scale]);
        if let Some(number) = standards.chain(weights.iter().copied()).find(|x| !x.is_finite()) {
            return Err(format!("it holds {number}, and its numbers must be finite"));
        }
        if let Some(input) = inputs.iter().find(|input| input.scale <= 0.0) {
            return Err(format!("feature {} has the scale {}", input.column, input.scale));
        }
        let classifier = Self { classes, inputs, weights };
        check_columns(&classifier.columns()).map_err(|error| error.to_string())?;
        Ok(classifier)
    }
}

#[cfg(all(test, feature = "serde"))]
mod tests {
    use super::*;

    /// JSON cannot spell these numbers, but a binary format can.
    #[test]
    fn a_classifier_with_numbers_that_are_not_finite_is_refused() {
        let read = |[mean, scale, weight]: [f64; 3]| {
            let (inputs, weights) = (vec![Input { column: 0, mean, scale }], vec![weight; 2]);
            Classifier::try_from(Unchecked { classes: Classes::Two, inputs, weights })
        };
        assert!(read([1.0; 3]).is_ok());
        for numbers in [[f64::NAN, 1.0, 1.0], [1.0, f64::NAN, 1.0], [1.0, 1.0, f64::INFINITY]] {
            assert!(read(numbers).unwrap_err().contains("finite"));
        }
    }
}
