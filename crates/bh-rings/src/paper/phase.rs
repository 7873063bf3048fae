//! The L-T phase diagram.

use ndarray::{Array2, ArrayRef2};
use tda_core::Scalar;
use tda_core::options::check_not_negative;

use super::GridScan;
use super::step::{Step, Stepper};
use crate::RingError;

/// The number of holes at each lifespan cutoff L and threshold T.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PhaseDiagram {
    /// The cutoffs L, in cells.
    pub cutoffs: Vec<f64>,
    /// The thresholds T.
    pub thresholds: Vec<f64>,
    /// b₁, with a row for each cutoff and a column for each threshold.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::rows"))]
    pub holes: Array2<usize>,
}

impl GridScan {
    /// The number of holes at each of the scan's thresholds, with each of `cutoffs` in place of
    /// its [`min_lifespan`](Self::min_lifespan). It costs about as much as one scan.
    ///
    /// ```
    /// use bh_rings::paper::GridScan;
    /// use bh_rings::simulate::{Scene, Shape};
    ///
    /// let image = Scene::new(64, 64).shape(Shape::ring(40.0, 6.0)).render()?;
    /// let phases = GridScan::new().thresholds([0.2, 0.4]).phase_diagram(&image, &[0.5, 9.0])?;
    /// assert_eq!(phases.holes, ndarray::array![[1, 1], [0, 0]]);
    /// # Ok::<(), bh_rings::RingError>(())
    /// ```
    ///
    /// # Errors
    /// As [`scan`](Self::scan), and for a negative or NaN cutoff.
    pub fn phase_diagram<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        cutoffs: &[f64],
    ) -> Result<PhaseDiagram, RingError> {
        let mut stepper = self.stepper(image)?;
        let steps = stepper.steps(&self.thresholds)?;
        PhaseDiagram::new(&stepper, &steps, cutoffs)
    }
}

impl PhaseDiagram {
    pub(super) fn new(
        stepper: &Stepper,
        steps: &[Step],
        cutoffs: &[f64],
    ) -> Result<Self, RingError> {
        let mut holes = Array2::zeros((cutoffs.len(), steps.len()));
        for (mut row, &cutoff) in holes.rows_mut().into_iter().zip(cutoffs) {
            let cutoff = check_not_negative("a lifespan cutoff", cutoff)?;
            let selection = stepper.closed.clone().lifespan_above(cutoff);
            for (count, step) in row.iter_mut().zip(steps) {
                *count = selection.count(&step.bars)?;
            }
        }
        let thresholds = steps.iter().map(|step| step.threshold).collect();
        Ok(Self { cutoffs: cutoffs.to_vec(), thresholds, holes })
    }
}
