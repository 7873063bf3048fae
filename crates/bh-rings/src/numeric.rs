//! Small numerical routines that the crate shares.

use fearless_simd::dispatch;
pub(crate) use tda_core::compare::larger;
pub(crate) use tda_core::numeric::{FWHM_PER_SIGMA, median, parabola_vertex as vertex};

use crate::vector;

/// The mean and the standard deviation of `(value, weight)` pairs.
pub(crate) fn mean_and_deviation(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let total: f64 = pairs.clone().map(|(_, weight)| weight).sum();
    let mean = pairs.clone().map(|(value, weight)| weight * value).sum::<f64>() / total;
    let squares: f64 = pairs.map(|(value, weight)| weight * (value - mean).powi(2)).sum();
    (mean, (squares / total).sqrt())
}

/// For each of four pixels, the cubic that gives its weight, from the highest power down.
pub(crate) const CATMULL_ROM: [[f64; 4]; 4] =
    [[-0.5, 1.5, -1.5, 0.5], [1.0, -2.5, 2.0, -0.5], [-0.5, 0.0, 0.5, 0.0], [0.0, 1.0, 0.0, 0.0]];

/// The weights of the four pixels around a point that is `t` of the way from the second.
#[inline]
pub(crate) fn catmull_rom(t: f64) -> [f64; 4] {
    let [a, b, c, d] = CATMULL_ROM;
    std::array::from_fn(|tap| ((a[tap] * t + b[tap]) * t + c[tap]) * t + d[tap])
}

/// The linear least-squares fit to `(terms, target, weight)` rows, unless they leave it open.
pub(crate) fn least_squares<const N: usize>(
    rows: impl Iterator<Item = ([f64; N], f64, f64)>,
) -> Option<[f64; N]> {
    let (mut normal, mut solution) = ([[0.0; N]; N], [0.0; N]);
    for (terms, target, weight) in rows {
        for (i, row) in normal.iter_mut().enumerate() {
            row.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * terms[i] * term);
            solution[i] += weight * terms[i] * target;
        }
    }
    // Gauss-Jordan elimination. The matrix is positive, so it needs no pivoting.
    let diagonal: [f64; N] = std::array::from_fn(|i| normal[i][i]);
    for i in 0..N {
        let (pivot, known) = (normal[i], solution[i]);
        (pivot[i] > 1e-9 * diagonal[i]).then_some(())?;
        for other in (0..N).filter(|&other| other != i) {
            let factor = normal[other][i] / pivot[i];
            normal[other].iter_mut().zip(pivot).for_each(|(entry, by)| *entry -= factor * by);
            solution[other] -= factor * known;
        }
    }
    Some(std::array::from_fn(|i| solution[i] / normal[i][i]))
}

/// Folds from zero in independent lanes, so that the compiler can use vectors.
pub(crate) fn fold_lanes(
    values: &[f64],
    term: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    let mut lanes = [0.0; 16];
    let (blocks, rest) = values.as_chunks::<16>();
    dispatch!(vector::level(), _ => {
        for block in blocks {
            lanes = std::array::from_fn(|lane| join(lanes[lane], term(block[lane])));
        }
    });
    lanes.into_iter().chain(rest.iter().map(|&value| term(value))).fold(0.0, join)
}
