//! Logistic regression with an L2 penalty, as scikit-learn defines it with C = 1.
//!
//! Each class has a row of weights that ends with its intercept, which is not penalised. Of two
//! classes only the second has a row, and the first has the score 0.

use argmin::core::{CostFunction, Error, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

use super::ClassifierError;

/// The fit aims for this gradient of the mean loss, and fails if it is left with a far larger one.
const TOLERANCE: f64 = 1e-9;
const LARGEST_GRADIENT: f64 = 1e-6;

/// How many rows of weights `classes` classes have.
pub(super) fn weight_rows(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

/// The logarithm of each class's probability, by its label. It is −∞ for a third that is not there.
pub(super) fn log_probabilities(weights: &[f64], input: &[f64]) -> [f64; 3] {
    let rows = weights.chunks_exact(input.len() + 1);
    let mut scores = [0.0, 0.0, f64::NEG_INFINITY];
    for (score, row) in scores[usize::from(rows.len() == 1)..].iter_mut().zip(rows) {
        *score = row.iter().zip(input).map(|(w, x)| w * x).sum::<f64>() + row[input.len()];
    }
    let top = scores.iter().copied().fold(f64::MIN, f64::max);
    let log_total = scores.iter().map(|score| (score - top).exp()).sum::<f64>().ln();
    scores.map(|score| score - top - log_total)
}

/// The best weights for one or more `inputs`, whose `labels` are below `classes`.
pub(super) fn fit(
    inputs: &[Vec<f64>],
    labels: &[usize],
    classes: usize,
) -> Result<Vec<f64>, ClassifierError> {
    let loss = Loss { inputs, labels, classes };
    let start = vec![0.0; weight_rows(classes) * (inputs[0].len() + 1)];
    let solve = || -> Result<Vec<f64>, Error> {
        let solver = LBFGS::new(MoreThuenteLineSearch::new(), 20).with_tolerance_grad(TOLERANCE)?;
        let run = Executor::new(loss, solver).configure(|s| s.param(start.clone()).max_iters(2000));
        let weights = run.run()?.state.get_best_param().unwrap_or(&start).clone();
        match loss.gradient(&weights)?.iter().find(|slope| slope.abs() > LARGEST_GRADIENT) {
            Some(slope) => Err(Error::msg(format!("a gradient of {slope} is left"))),
            None => Ok(weights),
        }
    };
    solve().map_err(|error| ClassifierError::NotConverged(error.to_string()))
}

/// The cross-entropy and the penalty, over the number of inputs.
#[derive(Clone, Copy)]
struct Loss<'a> {
    inputs: &'a [Vec<f64>],
    labels: &'a [usize],
    classes: usize,
}

impl Loss<'_> {
    /// The weights with the intercepts at 0.
    fn penalised(&self, weights: &[f64]) -> Vec<f64> {
        let width = self.inputs[0].len() + 1;
        let mut weights = weights.to_vec();
        weights.chunks_exact_mut(width).for_each(|row| row[width - 1] = 0.0);
        weights
    }
}

impl CostFunction for Loss<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, weights: &Vec<f64>) -> Result<f64, Error> {
        let penalty: f64 = self.penalised(weights).iter().map(|w| 0.5 * w * w).sum();
        let examples = self.inputs.iter().zip(self.labels);
        let fit: f64 =
            examples.map(|(input, &label)| log_probabilities(weights, input)[label]).sum();
        Ok((penalty - fit) / self.inputs.len() as f64)
    }
}

impl Gradient for Loss<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, weights: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let mut gradient = self.penalised(weights);
        let first_class = self.classes - weight_rows(self.classes);
        for (input, &label) in self.inputs.iter().zip(self.labels) {
            let logs = log_probabilities(weights, input);
            for (row, class) in gradient.chunks_exact_mut(input.len() + 1).zip(first_class..) {
                let miss = logs[class].exp() - f64::from(class == label);
                row.iter_mut().zip(input).for_each(|(slope, x)| *slope += miss * x);
                row[input.len()] += miss;
            }
        }
        Ok(gradient.iter().map(|slope| slope / self.inputs.len() as f64).collect())
    }
}
