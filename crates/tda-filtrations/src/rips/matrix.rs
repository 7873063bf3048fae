//! The caller's distance matrix, checked and read in place.

use ndarray::{ArrayRef, ArrayView2, Dimension, Ix2, Zip, s};
use tda_core::Scalar;

use super::distances::Distances;
use super::metric::larger;
use super::{MAX_DENSE_POINTS, RipsError};

/// How far a matrix may be from symmetric, as a fraction of its largest finite entry. Matrices
/// that were printed with a few digits are off by that much.
const TOLERANCE: f64 = 1e-3;

/// A matrix is compared with its transpose in squares of this side, which stay in the cache.
const TILE: usize = 64;

pub(super) struct Matrix<'a, A>(ArrayView2<'a, A>);

impl<'a, A: Scalar> Matrix<'a, A> {
    pub(super) fn new<D: Dimension>(array: &'a ArrayRef<A, D>) -> Result<Self, RipsError> {
        let square = array.view().into_dimensionality::<Ix2>().ok().filter(|m| m.is_square());
        let entries = square.ok_or_else(|| RipsError::NotSquare { shape: array.shape().into() })?;
        if entries.nrows() > MAX_DENSE_POINTS {
            return Err(super::dense::too_large(entries.nrows()));
        }
        let matrix = Self(entries);
        // Nearly every matrix passes with the slack of its last row alone, which saves a pass.
        let last_row = entries.nrows().saturating_sub(1);
        if !matrix.is_within(slack(entries.slice(s![last_row.., ..]))) {
            matrix.find_fault(slack(entries))?;
        }
        Ok(matrix)
    }

    /// Whether the entries are distances, symmetric and zero on the diagonal to within `slack`.
    fn is_within(&self, slack: f64) -> bool {
        let points = self.points();
        let tile = |start: usize| start..points.min(start + TILE);
        let is_symmetric = (0..points).step_by(TILE).all(|row| {
            (0..=row).step_by(TILE).all(|col| {
                let lower = self.0.slice(s![tile(row), tile(col)]);
                let upper = self.0.slice(s![tile(col), tile(row)]).reversed_axes();
                Zip::from(lower).and(upper).all(|x, y| {
                    is_distance(x.as_()) && is_distance(y.as_()) && agree(x.as_(), y.as_(), slack)
                })
            })
        });
        is_symmetric && self.0.diag().iter().all(|x| x.as_() <= slack)
    }

    fn find_fault(&self, slack: f64) -> Result<(), RipsError> {
        if self.is_within(slack) {
            return Ok(());
        }
        let entries = || self.0.indexed_iter().map(|((row, col), x)| (row, col, x.as_()));
        if let Some((row, col, value)) = entries().find(|entry| !is_distance(entry.2)) {
            return Err(RipsError::InvalidDistance { row, col, value });
        }
        for (row, col, value) in entries() {
            let mirrored = self.0[(col, row)].as_();
            if row == col && value > slack {
                return Err(RipsError::Diagonal { row, value });
            } else if !agree(value, mirrored, slack) {
                return Err(RipsError::Asymmetric { row, col, value, mirrored });
            }
        }
        Ok(())
    }
}

fn slack<A: Scalar>(entries: ArrayView2<'_, A>) -> f64 {
    let finite = |x: f64| if x < f64::INFINITY { x } else { 0.0 };
    TOLERANCE * entries.fold(0.0, |largest, x| larger(largest, finite(x.as_())))
}

#[inline]
fn is_distance(x: f64) -> bool {
    x >= 0.0
}

/// The first test decides nearly always; the second is for two infinities.
#[inline]
fn agree(x: f64, y: f64, slack: f64) -> bool {
    (x - y).abs() <= slack || x == y
}

impl<A: Scalar> Distances for Matrix<'_, A> {
    fn points(&self) -> usize {
        self.0.nrows()
    }

    fn between(&self, a: usize, b: usize) -> f64 {
        self.0[(a, b)].as_().abs()
    }

    fn fill_row(&self, a: usize, row: &mut [f64]) -> Result<(), RipsError> {
        let entries = self.0.row(a).slice_move(s![..a]);
        Zip::from(&mut row[..a]).and(entries).for_each(|length, x| *length = x.as_().abs());
        Ok(())
    }
}
