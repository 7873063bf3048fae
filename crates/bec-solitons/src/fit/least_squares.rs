//! Levenberg-Marquardt on sums, so that no Jacobian of a whole image is ever stored.
//!
//! With JᵀJ = LLᵀ, the N + 1 residuals (L⁻¹Jᵀr, the rest of |r|) and the Jacobian (Lᵀ, 0) have the
//! same norm, gradient and normal equations as the full problem, so the solver takes the same steps.

use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt, TerminationReason};
use nalgebra::{DMatrix, DVector, Dyn, Owned};

/// The fit ends when a step changes the sum of squares by less than this share.
const TOLERANCE: f64 = 1e-7;

/// The most evaluations for each parameter.
const PATIENCE: usize = 15;

/// A model's residuals r = model − data and their Jacobian J, summed.
pub(super) struct Sums {
    /// JᵀJ.
    pub(super) curvature: DMatrix<f64>,
    /// Jᵀr.
    pub(super) gradient: DVector<f64>,
    /// rᵀr.
    pub(super) squares: f64,
}

impl Sums {
    /// Holds the last parameter at its value, if `is_held`.
    pub(super) fn hold_last(mut self, is_held: bool) -> Self {
        if is_held {
            let last = self.gradient.len() - 1;
            self.curvature.row_mut(last).fill(0.0);
            self.curvature.column_mut(last).fill(0.0);
            self.curvature[(last, last)] = 1.0;
            self.gradient[last] = 0.0;
        }
        self
    }
}

/// The parameters near `start` with the least sum of squares, and that sum, if the fit converges.
pub(super) fn minimise(
    start: &[f64],
    evaluate: &dyn Fn(&[f64]) -> Sums,
) -> Option<(Vec<f64>, f64)> {
    let solver = LevenbergMarquardt::new().with_ftol(TOLERANCE).with_patience(PATIENCE);
    let (problem, report) = solver.minimize(Problem::at(DVector::from_row_slice(start), evaluate));
    let is_at_rounding = matches!(report.termination, TerminationReason::NoImprovementPossible(_));
    (report.termination.was_successful() || is_at_rounding)
        .then(|| (problem.parameters.as_slice().to_vec(), 2.0 * report.objective_function))
}

struct Problem<'a> {
    evaluate: &'a dyn Fn(&[f64]) -> Sums,
    parameters: DVector<f64>,
    residuals: DVector<f64>,
    /// `None` where the data do not determine every parameter.
    jacobian: Option<DMatrix<f64>>,
}

impl<'a> Problem<'a> {
    fn at(parameters: DVector<f64>, evaluate: &'a dyn Fn(&[f64]) -> Sums) -> Self {
        let Sums { curvature, gradient, squares } = evaluate(parameters.as_slice());
        let count = parameters.len();
        let factor = curvature.cholesky().map(|factor| factor.unpack());
        let explained = factor.as_ref().and_then(|lower| lower.solve_lower_triangular(&gradient));
        let explained = explained.unwrap_or_else(|| DVector::zeros(count));
        // Rounding can take the rest below zero. A NaN must stay one, to end the fit.
        let rest = (squares - explained.norm_squared()).abs().sqrt();
        let jacobian = factor.map(|lower| lower.transpose().insert_row(count, 0.0));
        Self { evaluate, parameters, residuals: explained.push(rest), jacobian }
    }
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Problem<'_> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, parameters: &DVector<f64>) {
        *self = Self::at(parameters.clone(), self.evaluate);
    }

    fn params(&self) -> DVector<f64> {
        self.parameters.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(self.residuals.clone())
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        self.jacobian.clone()
    }
}
