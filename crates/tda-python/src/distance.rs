//! Bottleneck and Wasserstein distances.

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use tda_cli::Given;
use tda_core::memory;
use tda_summaries::Distance;

use crate::arrays::items;
use crate::error::{Error, Result};
use crate::options::{Keywords, Options, optional};
use crate::summaries::{Batch, rows};
use crate::threads::{Threads, detached};

fn take_distance(order: Option<&Bound<'_, PyAny>>, options: &mut Options) -> Result<Distance> {
    let distance = Distance::wasserstein()
        .given(optional("order", order)?, Distance::order)
        .given(options.get("tolerance")?, Distance::tolerance);
    distance.check()?;
    Ok(distance)
}

fn pair<'py>(a: &Bound<'py, PyAny>, b: &Bound<'py, PyAny>, mut options: Options) -> Result<Batch> {
    let dimension = options.get("dimension")?;
    options.finish()?;
    Batch::new(&[a.clone(), b.clone()], dimension, None)
}

fn between(py: Python<'_>, distance: Distance, pair: Batch) -> Result<f64> {
    detached(py, || Ok(distance.between(&pair.diagrams[0], &pair.diagrams[1], pair.dimension)?))
}

/// The exact bottleneck distance between two (n, 2) arrays of bars, or one `dimension` of two Diagrams.
///
/// The ground metric is L∞. Bars that never die are matched by their births, so the distance is inf
/// if their numbers differ.
#[pyfunction]
#[pyo3(signature = (a, b, **options), text_signature = "(a, b, *, dimension=None)")]
pub(crate) fn bottleneck<'py>(
    a: &Bound<'py, PyAny>,
    b: &Bound<'py, PyAny>,
    options: Option<&Keywords>,
) -> Result<f64> {
    between(a.py(), Distance::bottleneck(), pair(a, b, Options::new(options))?)
}

/// The Wasserstein distance of an `order` from 1 up. The bars are as for `bottleneck`.
///
/// It is exact. A `tolerance` lets it be too large by that share, as Hera's `delta` does, which is
/// much quicker for thousands of bars.
#[pyfunction]
#[pyo3(
    signature = (a, b, order = None, **options),
    text_signature = "(a, b, order=1.0, *, dimension=None, tolerance=0.0)"
)]
pub(crate) fn wasserstein<'py>(
    a: &Bound<'py, PyAny>,
    b: &Bound<'py, PyAny>,
    order: Option<&Bound<'py, PyAny>>,
    options: Option<&Keywords>,
) -> Result<f64> {
    let mut options = Options::new(options);
    between(a.py(), take_distance(order, &mut options)?, pair(a, b, options)?)
}

/// `wasserstein`, and a matching that attains it. `order=inf` is the bottleneck distance.
///
/// The matching has a row for each pair, with the bar's row in `a` and in `b`, or -1 for the diagonal.
#[pyfunction]
#[pyo3(
    signature = (a, b, order = None, **options),
    text_signature = "(a, b, order=1.0, *, dimension=None, tolerance=0.0)"
)]
pub(crate) fn matching<'py>(
    a: &Bound<'py, PyAny>,
    b: &Bound<'py, PyAny>,
    order: Option<&Bound<'py, PyAny>>,
    options: Option<&Keywords>,
) -> Result<(f64, Bound<'py, PyArray2<i64>>)> {
    let mut options = Options::new(options);
    let distance = take_distance(order, &mut options)?;
    let Batch { diagrams, dimension } = pair(a, b, options)?;
    let found =
        detached(a.py(), || Ok(distance.matching(&diagrams[0], &diagrams[1], dimension)?))?;
    // A diagram drops the bars of no length, so its numbers are not the array's rows.
    let rows_of = |input: &Bound<'py, PyAny>| {
        let kept =
            (0..).zip(rows(input, Some(dimension))?).filter(|(_, bar)| bar.birth != bar.death);
        Ok::<Vec<i64>, Error>(kept.map(|(row, _)| row).collect())
    };
    let (in_a, in_b) = (rows_of(a)?, rows_of(b)?);
    let row =
        |rows: &[i64], bar: Option<usize>| bar.and_then(|i| rows.get(i).copied()).unwrap_or(-1);
    let pairs = found.pairs.iter().map(|pair| [row(&in_a, pair.first), row(&in_b, pair.second)]);
    Ok((found.distance, Array2::from(Vec::from_iter(pairs)).into_pyarray(a.py())))
}

/// The distance from each of `diagrams` to each of `others`, or to one another, on all cores.
///
/// It is `wasserstein`, and `order=inf` is the bottleneck distance. Ctrl-C stops it.
#[pyfunction]
#[pyo3(
    signature = (diagrams, others = None, order = None, **options),
    text_signature = "(diagrams, others=None, order=1.0, *, dimension=None, tolerance=0.0, threads=None)"
)]
pub(crate) fn distance_matrix<'py>(
    diagrams: &Bound<'py, PyAny>,
    others: Option<&Bound<'py, PyAny>>,
    order: Option<&Bound<'py, PyAny>>,
    options: Option<&Keywords>,
) -> Result<Bound<'py, PyArray2<f64>>> {
    let (py, mut options) = (diagrams.py(), Options::new(options));
    let distance = take_distance(order, &mut options)?;
    let (dimension, threads) = (options.get("dimension")?, Threads::take(&mut options)?);
    options.finish()?;
    let mut inputs = items(diagrams)?;
    let count = inputs.len();
    inputs.extend(others.map(items).transpose()?.into_iter().flatten());
    let Batch { diagrams, dimension } = Batch::new(&inputs, dimension, None)?;
    let (rows, cols) = diagrams.split_at(count);
    let is_square = others.is_none();
    let cols = if is_square { rows } else { cols };

    let mut cells = memory::filled(count.saturating_mul(cols.len()), 0.0)?;
    threads.run(py, |stop| {
        cells.par_iter_mut().enumerate().try_for_each(|(index, cell)| {
            let (row, col) = (index / cols.len(), index % cols.len());
            stop.check()?;
            if !is_square || col < row {
                let found = distance.between(&cols[col], &rows[row], dimension);
                *cell =
                    found.map_err(|e| Error::value(format_args!("inputs {row} and {col}: {e}")))?;
            }
            Ok(())
        })
    })?;
    let mut table = Array2::from_shape_vec((count, cols.len()), cells).map_err(Error::value)?;
    for row in (0..count).filter(|_| is_square) {
        (0..row).for_each(|col| table[(col, row)] = table[(row, col)]);
    }
    Ok(table.into_pyarray(py))
}
