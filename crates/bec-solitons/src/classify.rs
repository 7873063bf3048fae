//! Learning an image's class from its features.

mod classifier;
mod confusion;
mod evaluation;
mod model;
mod softmax;

use std::fmt;

use tda_core::InvalidOption;

pub use classifier::{Classifier, Prediction, Trainer};
pub use confusion::{Confusion, Scores};
pub use evaluation::{Evaluation, Evaluator, Split};
pub use model::Model;

/// Why a classifier could not be trained, used or read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum ClassifierError {
    /// A class has too few images to learn from.
    #[error(
        "too few training images: class {} ({name}) has {count} of the {total} to train on, and \
         each class needs at least {least}", .class.label()
    )]
    TooFewImages { class: Class, name: &'static str, count: usize, total: usize, least: usize },
    /// Training took every image of a class.
    #[error("no image of class {} ({name}) is left to test on", .class.label())]
    NothingToTest { class: Class, name: &'static str },
    /// A number is not the label of a class.
    #[error("a label must be 0, 1 or 2, but it is {0}")]
    Label(i64),
    /// There is not one label for each image.
    #[error("there are {labels} labels for {images} images")]
    LabelCount { labels: usize, images: usize },
    /// A feature is NaN or infinite.
    #[error("feature {feature} of image {image} is {value}")]
    NotFinite { image: usize, feature: usize, value: f64 },
    /// An option is out of its range.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// The optimiser failed.
    #[error("the logistic regression did not converge: {0}")]
    NotConverged(String),
    /// The text is not a saved model.
    #[error("not a saved model: {0}")]
    Unreadable(String),
}

/// The paper's classes of image. Each is serialised as its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "usize", try_from = "i64"))]
pub enum Class {
    /// Label 0.
    NoSoliton,
    /// Label 1. With [`Classes::Two`] it stands for any excitation.
    OneSoliton,
    /// Label 2: several solitons, or other excitations.
    Other,
}

impl From<Class> for usize {
    fn from(class: Class) -> Self {
        class.label()
    }
}

impl TryFrom<i64> for Class {
    type Error = ClassifierError;

    fn try_from(label: i64) -> Result<Self, ClassifierError> {
        Self::from_label(label).ok_or(ClassifierError::Label(label))
    }
}

impl Class {
    /// The class with the label 0, 1 or 2. NIST's 8 (ambiguous) and 9 (unlabelled) have none.
    pub fn from_label(label: i64) -> Option<Self> {
        Classes::Three.all().get(usize::try_from(label).ok()?).copied()
    }

    /// The class of an image with `count` solitons.
    pub fn of_count(count: usize) -> Self {
        Classes::Three.all()[count.min(2)]
    }

    /// 0, 1 or 2.
    pub const fn label(self) -> usize {
        self as usize
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Classes::Three.name(*self))
    }
}

/// Which classes are told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Classes {
    /// No soliton, and everything else.
    Two,
    /// No soliton, one soliton, and other excitations.
    #[default]
    Three,
}

impl Classes {
    /// The classes, in the order of their labels.
    pub const fn all(self) -> &'static [Class] {
        match self {
            Self::Two => &[Class::NoSoliton, Class::OneSoliton],
            Self::Three => &[Class::NoSoliton, Class::OneSoliton, Class::Other],
        }
    }

    /// The one of these classes that `class` belongs to.
    pub fn merge(self, class: Class) -> Class {
        if self == Self::Two { class.min(Class::OneSoliton) } else { class }
    }

    /// What `class` means among these classes.
    pub const fn name(self, class: Class) -> &'static str {
        match (self, class) {
            (_, Class::NoSoliton) => "no soliton",
            (Self::Two, _) => "excitations",
            (Self::Three, Class::OneSoliton) => "one soliton",
            (Self::Three, Class::Other) => "other excitations",
        }
    }
}
