//! `rips`, `rips_each`, and the two ways to make a cloud.

use ndarray::{ArrayRef, ArrayView1, ArrayViewD, Dimension, Ix1};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use tda_cli::Given;
use tda_core::Scalar;
use tda_filtrations::annotated::{AnnotatedDiagram, Annotator};
use tda_filtrations::rips::LocatedDiagram;
use tda_filtrations::{Metric, Rips, RipsError};
use tda_io::Triangle;

use crate::arrays::{Array, View, convert, items, with_view};
use crate::diagram::{Detail, PyDiagram, take_detail};
use crate::error::{Error, Result, ensure};
use crate::options::{Keywords, Options, optional, setting};
use crate::threads::{Threads, detached};

const METRICS: [(&str, Metric); 5] = [
    ("euclidean", Metric::Euclidean),
    ("cityblock", Metric::CityBlock),
    ("manhattan", Metric::CityBlock),
    ("chebyshev", Metric::Chebyshev),
    ("cosine", Metric::Cosine),
];

/// The Vietoris-Rips diagram of `points`, one a row, or of `distances`.
///
/// An edge enters at its length. A point with a masked coordinate is left out.
///
/// Parameters
/// ----------
/// max_dimension : int
///     The highest homology dimension.
/// distances : array or scipy.sparse matrix
///     A symmetric matrix, or the list that SciPy's `pdist` gives. An entry that is inf, masked or
///     missing from a sparse matrix is no edge. A zero that is stored is an edge.
/// max_scale : float
///     Stops at this edge length. A bar that is still alive there ends at inf.
/// metric : "euclidean", "cityblock", "chebyshev" or "cosine"
///     The distance between points.
/// vertex_values : array
///     The value at which each point enters. `distances.diagonal()` does as ripser.py does.
/// dtm : int
///     Weights the points by their distance to measure over so many neighbours.
/// min_lifespan : float
///     Keeps only the bars whose lifespan is above this.
/// locations, cycles : bool
///     Adds `Diagram.locations`, or those and `Diagram.cycles`, for the bars that are kept.
#[pyfunction]
#[pyo3(
    signature = (points = None, max_dimension = None, *, distances = None, **options),
    text_signature = "(points=None, max_dimension=1, *, distances=None, max_scale=None, metric='euclidean', vertex_values=None, dtm=None, min_lifespan=0.0, locations=False, cycles=False)"
)]
pub(crate) fn rips<'py>(
    points: Option<&Bound<'py, PyAny>>,
    max_dimension: Option<&Bound<'py, PyAny>>,
    distances: Option<&Bound<'py, PyAny>>,
    options: Option<&Keywords>,
) -> Result<PyDiagram> {
    let (input, read) = choose_input(points, distances)?;
    let mut options = Options::new(options);
    let job = Job::new(max_dimension, distances.is_some(), &mut options)?;
    options.finish()?;
    let held = read(input)?;
    let cloud = held.cloud();
    Ok(PyDiagram::new(input.py(), detached(input.py(), || job.compute(&cloud))?))
}

/// `rips` of each cloud or matrix of a list or a stack, on all cores, with the same options.
///
/// A bad input is an error that gives its number. Ctrl-C stops the batch.
#[pyfunction]
#[pyo3(
    signature = (points = None, max_dimension = None, *, distances = None, **options),
    text_signature = "(points=None, max_dimension=1, *, distances=None, max_scale=None, metric='euclidean', vertex_values=None, dtm=None, min_lifespan=0.0, locations=False, cycles=False, threads=None)"
)]
pub(crate) fn rips_each<'py>(
    points: Option<&Bound<'py, PyAny>>,
    max_dimension: Option<&Bound<'py, PyAny>>,
    distances: Option<&Bound<'py, PyAny>>,
    options: Option<&Keywords>,
) -> Result<Vec<PyDiagram>> {
    let (inputs, read) = choose_input(points, distances)?;
    let mut options = Options::new(options);
    let job = Job::new(max_dimension, distances.is_some(), &mut options)?;
    let threads = Threads::take(&mut options)?;
    options.finish()?;
    let numbered = |(index, input)| read(input).map_err(|error: Error| error.in_batch(index));
    let inputs_held = items(inputs)?;
    let held = inputs_held.iter().enumerate().map(numbered).collect::<Result<Vec<_>>>()?;
    let (py, clouds) = (inputs.py(), Vec::from_iter(held.iter().map(Held::cloud)));
    let results = threads.map(py, &clouds, |cloud| job.compute(cloud))?;
    Ok(results.into_iter().map(|annotated| PyDiagram::new(py, annotated)).collect())
}

/// The delay (Takens) embedding of a series: row t is series[t], series[t + delay] and so on.
#[pyfunction]
#[pyo3(signature = (series, dimension, delay = None), text_signature = "(series, dimension, delay=1)")]
pub(crate) fn delay_embedding<'py>(
    series: &Bound<'py, PyAny>,
    dimension: &Bound<'py, PyAny>,
    delay: Option<&Bound<'py, PyAny>>,
) -> Result<Bound<'py, PyArray2<f64>>> {
    let (dimension, delay) = (setting("dimension", dimension)?, optional("delay", delay)?);
    let array = Array::filled(series, f64::NAN)?;
    let view = array.view();
    let points = detached(series.py(), || {
        let series = view.floats::<Ix1>("a series")?;
        Ok(tda_filtrations::delay_embedding(&series, dimension, delay.unwrap_or(1))?)
    });
    Ok(points?.into_pyarray(series.py()))
}

/// A farthest-point subsample: the rows of `count` points, and the covering radius.
///
/// The subsample's diagram is within twice that radius of the cloud's, in bottleneck distance.
#[pyfunction]
#[pyo3(signature = (points, count, **options), text_signature = "(points, count, *, metric='euclidean')")]
pub(crate) fn farthest_points<'py>(
    points: &Bound<'py, PyAny>,
    count: &Bound<'py, PyAny>,
    options: Option<&Keywords>,
) -> Result<(Bound<'py, PyArray1<i64>>, f64)> {
    let (py, count, mut options) = (points.py(), setting("count", count)?, Options::new(options));
    let rips = Rips::new().given(options.choice("metric", &METRICS)?, Rips::metric);
    options.finish()?;
    let (array, kept) = unmasked_points(points)?;
    let view = array.view();
    let sample = detached(py, || Ok(with_view!(&view, it => rips.farthest_points(it, count))?))?;
    let rows = sample.rows.iter().map(|&row| kept.as_ref().map_or(row, |kept| kept[row]) as i64);
    Ok((PyArray1::from_iter(py, rows), sample.radius))
}

/// An input while the GIL is held.
enum Held<'py> {
    /// With the rows that are left of a masked array.
    Points(Array<'py>, Option<Vec<usize>>),
    Distances(Array<'py>),
    Sparse(Triplets<'py>),
}

/// The size of a sparse matrix, and the rows, columns and values of its entries.
type Triplets<'py> =
    (usize, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, f64>);

/// The same without it.
enum Cloud<'a> {
    Points(View<'a>, Option<&'a [usize]>),
    Distances(View<'a>),
    Sparse(usize, [ArrayView1<'a, usize>; 2], ArrayView1<'a, f64>),
}

type Read<'py> = fn(&Bound<'py, PyAny>) -> Result<Held<'py>>;

fn choose_input<'a, 'py>(
    points: Option<&'a Bound<'py, PyAny>>,
    distances: Option<&'a Bound<'py, PyAny>>,
) -> Result<(&'a Bound<'py, PyAny>, Read<'py>)> {
    match (points, distances) {
        (Some(points), None) => Ok((points, Held::points)),
        (None, Some(distances)) => Ok((distances, Held::distances)),
        _ => Err(Error::value("give either the points or distances=")),
    }
}

fn unmasked_points<'py>(points: &Bound<'py, PyAny>) -> Result<(Array<'py>, Option<Vec<usize>>)> {
    let (array, rows) = Array::split(points, "points")?;
    Ok((array, rows.map(|rows| rows.extract()).transpose()?))
}

/// Whether the array is square, with a zero diagonal and the same first row and column.
fn looks_like_distances<A: Scalar>(array: &ArrayViewD<A>) -> bool {
    let is_like = |i| array[[i, i]].as_() == 0.0 && array[[0, i]].as_() == array[[i, 0]].as_();
    matches!(*array.shape(), [rows, cols] if rows == cols && rows > 3 && (0..rows).all(is_like))
}

impl<'py> Held<'py> {
    fn points(points: &Bound<'py, PyAny>) -> Result<Self> {
        let (array, rows) = unmasked_points(points)?;
        if with_view!(&array.view(), points => looks_like_distances(points)) {
            let (py, text) =
                (points.py(), c"the points look like a distance matrix; give that as distances=");
            PyErr::warn(py, &py.get_type::<PyUserWarning>(), text, 1)?;
        }
        Ok(Self::Points(array, rows))
    }

    fn distances(matrix: &Bound<'py, PyAny>) -> Result<Self> {
        Ok(match matrix.hasattr("tocoo")? {
            true => Self::Sparse(convert(matrix.py(), "triplets", (matrix,))?.extract()?),
            false => Self::Distances(Array::filled(matrix, f64::INFINITY)?),
        })
    }

    fn cloud(&self) -> Cloud<'_> {
        match self {
            Self::Points(array, rows) => Cloud::Points(array.view(), rows.as_deref()),
            Self::Distances(array) => Cloud::Distances(array.view()),
            Self::Sparse((size, rows, cols, values)) => {
                Cloud::Sparse(*size, [rows.as_array(), cols.as_array()], values.as_array())
            }
        }
    }
}

struct Job {
    rips: Rips,
    vertex_values: Option<Vec<f64>>,
    detail: Detail,
    annotator: Annotator,
}

impl Job {
    fn new(
        max_dimension: Option<&Bound<'_, PyAny>>,
        has_distances: bool,
        options: &mut Options,
    ) -> Result<Self> {
        let (metric, dtm) = (options.choice("metric", &METRICS)?, options.get("dtm")?);
        ensure!(metric.is_none() || !has_distances, "metric applies to points, not to distances");
        let vertex_values = match options.object("vertex_values")? {
            Some(values) => {
                ensure!(dtm.is_none(), "give vertex_values or dtm, not both");
                let values = Array::filled(&values, f64::INFINITY)?;
                Some(values.view().floats::<Ix1>("vertex_values")?.to_vec())
            }
            None => None,
        };
        let rips = Rips::new()
            .given(optional("max_dimension", max_dimension)?, Rips::max_dimension)
            .given(options.get("max_scale")?, Rips::max_scale)
            .given(metric, Rips::metric)
            .given(dtm, Rips::distance_to_measure)
            .given(vertex_values.as_ref(), Rips::vertex_values);
        rips.check()?;
        let (detail, annotator) = take_detail(options)?;
        Ok(Self { rips, vertex_values, detail, annotator })
    }

    fn compute(&self, cloud: &Cloud) -> Result<AnnotatedDiagram> {
        match cloud {
            Cloud::Points(view, None) => with_view!(view, it => self.of_points(&self.rips, it)),
            Cloud::Points(view, Some(rows)) => {
                let values = self.vertex_values.as_ref();
                let of_rows = values.map(|all| rows.iter().filter_map(|&row| all.get(row)));
                let rips = self.rips.clone().given(of_rows, Rips::vertex_values);
                let mut annotated = with_view!(view, points => self.of_points(&rips, points))?;
                annotated.annotations.renumber_points(rows);
                Ok(annotated)
            }
            Cloud::Distances(view) if view.shape().len() == 1 => {
                let list = view.floats::<Ix1>("a list of distances")?;
                let list = list.as_standard_layout();
                self.of_matrix(&Triangle::Upper.matrix(list.as_slice().unwrap_or_default())?)
            }
            Cloud::Distances(view) => with_view!(view, matrix => self.of_matrix(matrix)),
            Cloud::Sparse(size, [rows, cols], values) => {
                let entries = rows.iter().zip(cols).zip(values).map(|((&r, &c), &v)| (r, c, v));
                // As in a full matrix, so that similarities are not taken for distances.
                let own = entries.clone().find(|&(row, col, value)| row == col && value != 0.0);
                if let (Some((row, _, value)), None) = (own, &self.vertex_values) {
                    return Err(with_hint(RipsError::Diagonal { row, value }));
                }
                match self.detail {
                    Detail::Bars => {
                        Ok(self.annotator.plain(self.rips.persistence_of_triplets(*size, entries)?))
                    }
                    _ => self.annotated(self.rips.locate_in_triplets(*size, entries)?),
                }
            }
        }
    }

    fn of_points<A: Scalar, D: Dimension>(
        &self,
        rips: &Rips,
        points: &ArrayRef<A, D>,
    ) -> Result<AnnotatedDiagram> {
        match self.detail {
            Detail::Bars => Ok(self.annotator.plain(rips.persistence(points)?)),
            _ => self.annotated(rips.locate(points)?),
        }
    }

    fn of_matrix<A: Scalar, D: Dimension>(
        &self,
        matrix: &ArrayRef<A, D>,
    ) -> Result<AnnotatedDiagram> {
        match self.detail {
            Detail::Bars => Ok(self
                .annotator
                .plain(self.rips.persistence_of_distances(matrix).map_err(with_hint)?)),
            _ => self.annotated(self.rips.locate_in_distances(matrix).map_err(with_hint)?),
        }
    }

    fn annotated(&self, located: LocatedDiagram) -> Result<AnnotatedDiagram> {
        Ok(match self.detail {
            Detail::Cycles => self.annotator.rips_cycles(located)?,
            _ => self.annotator.located(located)?,
        })
    }
}

fn with_hint(error: RipsError) -> Error {
    match error {
        RipsError::Diagonal { .. } => Error::value(format_args!(
            "{error} (if the points enter at those values, give vertex_values=distances.diagonal())"
        )),
        _ => error.into(),
    }
}
