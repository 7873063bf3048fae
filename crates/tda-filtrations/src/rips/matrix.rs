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
        if !matrix.is_exact() {
            matrix.check()?;
        }
        Ok(matrix)
    }

    /// Whether `holds` for every entry and its mirror image, in one order or the other.
    fn all_mirrored(&self, holds: impl Fn(f64, f64) -> bool) -> bool {
        let points = self.points();
        let tile = |start: usize| start..points.min(start + TILE);
        (0..points).step_by(TILE).all(|row| {
            (0..=row).step_by(TILE).all(|col| {
                let lower = self.0.slice(s![tile(row), tile(col)]);
                let upper = self.0.slice(s![tile(col), tile(row)]).reversed_axes();
                Zip::from(lower).and(upper).all(|x, y| holds(x.as_(), y.as_()))
            })
        })
    }

    /// The usual case, which takes one pass.
    fn is_exact(&self) -> bool {
        self.0.diag().iter().all(|x| x.as_() == 0.0) && self.all_mirrored(|x, y| x == y && x >= 0.0)
    }

    fn check(&self) -> Result<(), RipsError> {
        let finite = |x: f64| if x < f64::INFINITY { x } else { 0.0 };
        let slack = TOLERANCE * self.0.fold(0.0, |largest, x| larger(largest, finite(x.as_())));
        let is_distance = |x: f64| x >= 0.0;
        let agree = |x: f64, y: f64| x == y || (x - y).abs() <= slack;
        if !self.all_mirrored(|x, y| is_distance(x) && is_distance(y) && agree(x, y)) {
            let entries = || self.0.indexed_iter().map(|((row, col), x)| (row, col, x.as_()));
            if let Some((row, col, value)) = entries().find(|entry| !is_distance(entry.2)) {
                return Err(RipsError::InvalidDistance { row, col, value });
            }
            for (row, col, value) in entries() {
                let mirrored = self.0[(col, row)].as_();
                if !agree(value, mirrored) {
                    return Err(RipsError::Asymmetric { row, col, value, mirrored });
                }
            }
        }
        match self.0.diag().iter().map(|x| x.as_()).enumerate().find(|&(_, x)| x > slack) {
            Some((row, value)) => Err(RipsError::Diagonal { row, value }),
            None => Ok(()),
        }
    }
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
