//! Numbers and vectors from diagrams, which may be plain (n, 2) arrays.

use ndarray::{Array1, Array2, Axis};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple, PyType};
use tda_cli::Given;
use tda_core::{Bars, Diagram, DiagramError, Direction, Interval, memory};
use tda_filtrations::rips::MAX_DIMENSION;
use tda_summaries::{BettiCurve, Landscape, PersistenceImage, Silhouette, Vectoriser};

use crate::arrays::items;
use crate::diagram::{PyDiagram, intervals};
use crate::error::{Error, Result, ensure};
use crate::options::{Keywords, Options, optional, setting};
use crate::threads::{Threads, detached};

/// Diagrams that hold the bars of one dimension, and that dimension.
pub(crate) struct Batch {
    pub(crate) diagrams: Vec<Diagram>,
    pub(crate) dimension: usize,
}

enum Input {
    Diagram(Diagram),
    Array(Vec<Interval>),
}

/// The rows of an array of bars. A Diagram, or a list such as ripser.py's `dgms`, has an array for
/// each dimension.
pub(crate) fn rows(input: &Bound<'_, PyAny>, dimension: Option<usize>) -> Result<Vec<Interval>> {
    let first = input.cast::<PyList>().ok().and_then(|list| list.get_item(0).ok());
    let is_list =
        first.is_some_and(|it| it.cast::<PyUntypedArray>().is_ok_and(|it| it.ndim() == 2));
    if !is_list && !input.is_instance_of::<PyDiagram>() {
        return intervals(input);
    }
    let unchosen = || Error::value("give dimension= to choose among the arrays of a list");
    let (dimension, computed) = (dimension.ok_or_else(unchosen)?, input.len()?);
    ensure!(dimension < computed, "{}", DiagramError::NotComputed { dimension, computed });
    intervals(&input.get_item(dimension)?)
}

impl Batch {
    /// An array is taken as the bars of `dimension`. One with no bars to tell its direction takes
    /// `direction`, or else that of the others.
    pub(crate) fn new(
        inputs: &[Bound<'_, PyAny>],
        dimension: Option<usize>,
        direction: Option<Direction>,
    ) -> Result<Self> {
        let chosen = dimension.unwrap_or(0);
        ensure!(chosen <= MAX_DIMENSION, "the dimension must be at most {MAX_DIMENSION}");
        let read = |input: &Bound<'_, PyAny>| match input.cast::<PyDiagram>() {
            Ok(diagram) => {
                ensure!(dimension.is_some(), "give dimension= to choose the bars of a Diagram");
                diagram.get().rust(input.py(), |k| k == chosen).map(Input::Diagram)
            }
            Err(_) => rows(input, dimension).map(Input::Array),
        };
        let named =
            |index, error: Error| if inputs.len() > 1 { error.in_batch(index) } else { error };
        let each = inputs.iter().enumerate().map(|(i, input)| read(input).map_err(|e| named(i, e)));
        let each = each.collect::<Result<Vec<_>>>()?;

        let told = |input: &Input| match input {
            Input::Diagram(diagram) => Some(diagram.direction()),
            Input::Array(bars) => Direction::of_bars(bars.iter().copied()),
        };
        let common = direction.or_else(|| each.iter().find_map(told)).unwrap_or_default();
        let diagram = |(index, input)| match (told(&input), input) {
            (_, Input::Diagram(diagram)) => Ok(diagram),
            (own, Input::Array(bars)) => {
                let dimensions = std::iter::repeat_n(Vec::new(), chosen).chain([bars]).collect();
                Diagram::new(own.unwrap_or(common), dimensions).map_err(|e| named(index, e.into()))
            }
        };
        let diagrams = each.into_iter().enumerate().map(diagram).collect::<Result<_>>()?;
        Ok(Self { diagrams, dimension: chosen })
    }
}

/// `summary` of the bars, of which those that are alive at a `max_scale` end there.
fn summarise<T: Send>(
    bars: &Bound<'_, PyAny>,
    dimension: Option<&Bound<'_, PyAny>>,
    summary: impl FnOnce(&Bars) -> Result<T> + Send,
) -> Result<T> {
    let batch = Batch::new(std::slice::from_ref(bars), optional("dimension", dimension)?, None)?;
    detached(bars.py(), || summary(batch.diagrams[0].bars(batch.dimension)?))
}

/// The persistent entropy of an (n, 2) array of bars, or of one `dimension` of a Diagram.
///
/// Bars that never die are left out. Give the Diagram itself if it has a `max_scale`: the bars that
/// are alive there then count up to it.
#[pyfunction]
#[pyo3(signature = (bars, *, dimension = None))]
pub(crate) fn entropy(
    bars: &Bound<'_, PyAny>,
    dimension: Option<&Bound<'_, PyAny>>,
) -> Result<f64> {
    summarise(bars, dimension, |bars| Ok(tda_summaries::entropy(bars)))
}

/// The p-norm of the lifespans, which for p = inf is the longest. The bars are as for `entropy`.
#[pyfunction]
#[pyo3(signature = (bars, p = None, *, dimension = None), text_signature = "(bars, p=2.0, *, dimension=None)")]
pub(crate) fn p_norm(
    bars: &Bound<'_, PyAny>,
    p: Option<&Bound<'_, PyAny>>,
    dimension: Option<&Bound<'_, PyAny>>,
) -> Result<f64> {
    let p = optional("p", p)?.unwrap_or(2.0);
    summarise(bars, dimension, |bars| Ok(tda_summaries::p_norm(bars, p)?))
}

/// The exact landscape: for each of its first `layers`, an array of the (scale, height) of its corners.
///
/// The bars are as for `entropy`.
#[pyfunction]
#[pyo3(signature = (bars, layers = None, *, dimension = None))]
pub(crate) fn landscape_corners<'py>(
    bars: &Bound<'py, PyAny>,
    layers: Option<&Bound<'py, PyAny>>,
    dimension: Option<&Bound<'py, PyAny>>,
) -> Result<Vec<Bound<'py, PyArray2<f64>>>> {
    let most = optional("layers", layers)?.unwrap_or(usize::MAX);
    let layers = summarise(bars, dimension, |bars| {
        Ok(Vec::from_iter(tda_summaries::landscape_corners(bars).take(most)))
    });
    Ok(layers?.into_iter().map(|corners| Array2::from(corners).into_pyarray(bars.py())).collect())
}

/// A fitted summary, which the transformers hold.
#[pyclass(name = "Vectoriser", module = "tda_physics._native", frozen)]
pub(crate) struct PyVectoriser(Vectoriser);

#[pymethods]
impl PyVectoriser {
    /// Opens the JSON of a saved `Vectoriser`.
    #[new]
    fn open(text: &Bound<'_, PyAny>) -> Result<Self> {
        let saved = serde_json::from_str(&setting::<String>("the JSON", text)?);
        saved.map(Self).map_err(|e| Error::value(format_args!("not a saved vectoriser: {e}")))
    }

    #[classmethod]
    #[pyo3(signature = (kind, diagrams, **options))]
    fn fit(
        _class: &Bound<'_, PyType>,
        kind: &str,
        diagrams: &Bound<'_, PyAny>,
        options: Option<&Keywords>,
    ) -> Result<Self> {
        let (py, mut options) = (diagrams.py(), Options::new(options));
        let Batch { diagrams, dimension } =
            Batch::new(&items(diagrams)?, options.get("dimension")?, None)?;
        let mut range = |name| Ok::<_, Error>(options.get(name)?.map(|[a, b]: [f64; 2]| a..=b));
        let (scales, births, lifespans) =
            (range("range")?, range("birth_range")?, range("lifespan_range")?);
        let power = options.get("weight_power")?;
        macro_rules! fit {
            ($summary:expr) => {{
                let summary = $summary;
                detached(py, || Ok(Self(summary.fit(&diagrams, dimension)?)))
            }};
        }
        match kind {
            "betti" => fit!(
                BettiCurve::new()
                    .given(scales, BettiCurve::range)
                    .given(options.get("resolution")?, BettiCurve::resolution)
            ),
            "landscape" => fit!(
                Landscape::new()
                    .given(scales, Landscape::range)
                    .given(options.get("resolution")?, Landscape::resolution)
                    .given(options.get("layers")?, Landscape::layers)
            ),
            "silhouette" => fit!(
                Silhouette::new()
                    .given(scales, Silhouette::range)
                    .given(options.get("resolution")?, Silhouette::resolution)
                    .given(power, Silhouette::weight_power)
            ),
            _ => fit!(
                PersistenceImage::new()
                    .given(births, PersistenceImage::birth_range)
                    .given(lifespans, PersistenceImage::lifespan_range)
                    .given(options.get("resolution")?, |it, [r, c]: [usize; 2]| it.resolution(r, c))
                    .given(options.get("bandwidth")?, PersistenceImage::bandwidth)
                    .given(power, PersistenceImage::weight_power)
            ),
        }
    }

    #[pyo3(signature = (diagrams, **options))]
    fn transform<'py>(
        &self,
        diagrams: &Bound<'py, PyAny>,
        options: Option<&Keywords>,
    ) -> Result<Bound<'py, PyArray2<f64>>> {
        let (py, mut options) = (diagrams.py(), Options::new(options));
        // Its own dimension applies to a Diagram only if the user chose it.
        let dimension = options.get::<usize>("dimension")?.map(|_| self.0.dimension());
        let batch = Batch::new(&items(diagrams)?, dimension, self.0.direction())?;
        let (count, length) = (batch.diagrams.len(), self.0.shape().0 * self.0.shape().1);
        memory::check(16.0 * count as f64 * length as f64)?;
        let rows = match &batch.diagrams[..] {
            [one] => vec![detached(py, || Ok(self.0.vectorise(one)?))?],
            all => Threads::take(&mut options)?.map(py, all, |it| Ok(self.0.vectorise(it)?))?,
        };
        let mut table = Array2::zeros((count, length));
        table.axis_iter_mut(Axis(0)).zip(&rows).for_each(|(mut to, row)| to.assign(row));
        Ok(table.into_pyarray(py))
    }

    #[getter]
    fn samples<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        Array1::from(self.0.samples().to_vec()).into_pyarray(py)
    }

    #[getter]
    fn lifespan_samples<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.0.lifespan_samples().unwrap_or_default())
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.0)?)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<Bound<'py, PyTuple>> {
        Ok((this.get_type(), (this.get().to_json()?,)).into_pyobject(this.py())?)
    }
}
