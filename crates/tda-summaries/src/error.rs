//! The crate's one error type.

use tda_core::{Bars, Diagram, DiagramError, Direction, InvalidOption};

/// Why a summary could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SummaryError {
    /// An option is out of its range.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// One diagram rises and another falls, so their values mean different things.
    #[error("a {found} diagram cannot be compared with a {expected} one")]
    OppositeDirections {
        /// The direction of the first diagram, or of those that were fitted.
        expected: Direction,
        /// The direction of this one.
        found: Direction,
    },
    /// The diagrams were cut at different scales, so their essential bars mean different things.
    #[error(
        "a diagram {} cannot be compared with one {}; give both the same maximum scale",
        cut_at(*.found), cut_at(*.expected)
    )]
    DifferentMaxScales {
        /// The [`max_scale`](Diagram::max_scale) of the first diagram.
        expected: Option<f64>,
        /// That of this one.
        found: Option<f64>,
    },
    /// A value of the result is too large for an `f64`.
    #[error("the vector overflows: rescale the diagrams, or lower the weight's power")]
    Overflow,
    /// One diagram of a batch is at fault.
    #[error("diagram {index}: {cause}")]
    InBatch {
        /// Its index in the batch.
        index: usize,
        /// What is wrong with it.
        cause: Box<SummaryError>,
    },
    /// The diagram lacks the dimension that was asked for.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
}

fn cut_at(scale: Option<f64>) -> String {
    scale.map_or("with no maximum scale".into(), |scale| format!("cut at {scale}"))
}

impl SummaryError {
    pub(crate) fn in_batch(self, index: usize) -> Self {
        Self::InBatch { index, cause: Box::new(self) }
    }
}

/// The bars of one dimension of a diagram that must run in the direction `expected`.
pub(crate) fn bars_running(
    expected: Direction,
    diagram: &Diagram,
    dimension: usize,
) -> Result<&Bars, SummaryError> {
    match diagram.direction() {
        found if found == expected => Ok(diagram.bars(dimension)?),
        found => Err(SummaryError::OppositeDirections { expected, found }),
    }
}
