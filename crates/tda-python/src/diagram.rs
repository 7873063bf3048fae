//! The `Diagram` class.

use ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyTuple, PyType};
use tda_cli::Given;
use tda_core::{Diagram, DiagramError, Direction, Interval};
use tda_filtrations::annotated::{AnnotatedDiagram, Annotations, Annotator, Cycle, Location};
use tda_summaries::Selection;

use crate::arrays::{Array, items};
use crate::error::{Error, Result, ensure};
use crate::figure::PyFigure;
use crate::options::{Keywords, Options, choose, optional, setting};
use crate::threads::detached;

pyo3::import_exception!(tda_physics._errors, NotComputedError);

/// A persistence diagram. `diagram[k]` is an (n, 2) float64 array of the births and deaths in Hk.
///
/// A bar that never dies ends at inf, or at -inf in a superlevel diagram. Bars are in a fixed order
/// that is not sorted. Two diagrams are equal if they hold the same bars, in any order.
///
/// To make one, give an (n, 2) array for each dimension from H0 up, as ripser.py's "dgms" has them.
/// `direction` is "rising" or "falling", and by default the bars tell it. `max_scale` is the scale
/// at which the sweep was stopped, if it was.
#[pyclass(name = "Diagram", module = "tda_physics", frozen, sequence)]
pub(crate) struct PyDiagram {
    /// NumPy holds the engine's own memory, so reading a dimension copies nothing. Users can write
    /// to it, so it is checked again on its way back.
    bars: Vec<Py<PyArray2<f64>>>,
    direction: Direction,
    max_scale: Option<f64>,
    annotations: Annotations,
}

/// What a filtration adds to the bars.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Bars,
    Locations,
    Cycles,
}

/// The options that both filtrations have for their result.
#[inline]
pub(crate) fn take_detail(options: &mut Options) -> Result<(Detail, Annotator)> {
    let cutoff = options.get("min_lifespan")?.unwrap_or(0.0);
    ensure!(cutoff >= 0.0, "min_lifespan must be zero or more, but it is {cutoff}");
    let detail = match (options.flag("locations")?, options.flag("cycles")?) {
        (_, true) => Detail::Cycles,
        (true, false) => Detail::Locations,
        (false, false) => Detail::Bars,
    };
    Ok((detail, Annotator::lifespan_above(cutoff)))
}

/// The rows of an (n, 2) array. One with a masked end has no length, so no diagram keeps it.
pub(crate) fn intervals(bars: &Bound<'_, PyAny>) -> Result<Vec<Interval>> {
    let (array, _) = Array::split(bars, "bars")?;
    match array.shape() {
        [0] => return Ok(Vec::new()),
        [_, 2] => {}
        shape => {
            return Err(Error::value(format_args!(
                "the bars have shape {shape:?}, but need two columns: birth and death"
            )));
        }
    }
    let view = array.view();
    let rows = view.page(0)?;
    Ok(tda_core::memory::collect(rows.outer_iter().map(|row| Interval::new(row[0], row[1])))?)
}

/// An array of `rows`, which are equally long.
fn table<'py>(
    py: Python<'py>,
    rows: impl ExactSizeIterator<Item = impl Iterator<Item = i64>>,
) -> Result<Bound<'py, PyArray2<i64>>> {
    let (count, numbers) = (rows.len(), Vec::from_iter(rows.flatten()));
    let shape = (count, numbers.len() / count.max(1));
    Ok(Array2::from_shape_vec(shape, numbers).map_err(Error::value)?.into_pyarray(py))
}

impl PyDiagram {
    #[inline]
    pub(crate) fn new(py: Python<'_>, annotated: AnnotatedDiagram) -> Self {
        let AnnotatedDiagram { diagram, annotations } = annotated;
        let (direction, max_scale) = (diagram.direction(), diagram.max_scale());
        let bars = diagram.into_arrays().map(|bars| bars.into_pyarray(py).unbind()).collect();
        Self { bars, direction, max_scale, annotations }
    }

    fn plain(py: Python<'_>, diagram: Diagram) -> Self {
        Self::new(py, Annotator::default().plain(diagram))
    }

    /// The diagram, with no bars but in the dimensions that are wanted.
    pub(crate) fn rust(
        &self,
        py: Python<'_>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Diagram> {
        let dimensions = self.bars.iter().enumerate().map(|(dimension, bars)| {
            if is_wanted(dimension) { intervals(bars.bind(py)) } else { Ok(Vec::new()) }
        });
        let diagram = Diagram::new(self.direction, dimensions.collect::<Result<_>>()?)?;
        Ok(diagram.with_max_scale(self.max_scale.unwrap_or(f64::INFINITY))?)
    }

    fn whole(&self, py: Python<'_>) -> Result<Diagram> {
        self.rust(py, |_| true)
    }

    /// Counts from the end for a negative number, as a list does.
    fn dimension(&self, dimension: &Bound<'_, PyAny>) -> Result<usize> {
        let computed = self.bars.len();
        let dimension = match dimension.extract::<isize>().map(|k| (k, k.unsigned_abs())) {
            Ok((..0, back)) if back <= computed => computed - back,
            Ok((0.., dimension)) => dimension,
            _ => setting("the dimension", dimension)?,
        };
        if dimension >= computed {
            let message = DiagramError::NotComputed { dimension, computed }.to_string();
            return Err(NotComputedError::new_err(message).into());
        }
        Ok(dimension)
    }
}

#[pymethods]
impl PyDiagram {
    #[new]
    #[pyo3(signature = (bars, direction = None, max_scale = None))]
    fn from_bars(
        bars: &Bound<'_, PyAny>,
        direction: Option<&Bound<'_, PyAny>>,
        max_scale: Option<&Bound<'_, PyAny>>,
    ) -> Result<Self> {
        let dimensions = items(bars)?.iter().map(intervals).collect::<Result<Vec<_>>>()?;
        let names = [("rising", Direction::Rising), ("falling", Direction::Falling)];
        let direction = match optional::<String>("direction", direction)? {
            Some(name) => choose("direction", &name, &names)?,
            None => Direction::of_bars(dimensions.iter().flatten().copied()).unwrap_or_default(),
        };
        let max_scale = optional("max_scale", max_scale)?.unwrap_or(f64::INFINITY);
        Ok(Self::plain(bars.py(), Diagram::new(direction, dimensions)?.with_max_scale(max_scale)?))
    }

    fn __getitem__(&self, dimension: &Bound<'_, PyAny>) -> Result<Py<PyArray2<f64>>> {
        Ok(self.bars[self.dimension(dimension)?].clone_ref(dimension.py()))
    }

    fn __len__(&self) -> usize {
        self.bars.len()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyTuple::new(py, &self.bars)?.try_iter()
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        Ok(self.whole(py)? == other.whole(py)?)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let mut parts = vec![self.direction.to_string()];
        parts.extend(self.max_scale.map(|scale| format!("cut at {scale}")));
        for (dimension, bars) in self.bars.iter().enumerate() {
            parts.push(format!("{} in H{dimension}", bars.bind(py).as_any().len()?));
        }
        let Annotations { locations, cycles } = &self.annotations;
        parts.extend((!locations.is_empty()).then(|| "with locations".into()));
        parts.extend((!cycles.is_empty()).then(|| "with cycles".into()));
        Ok(format!("<Diagram: {}>", parts.join(", ")))
    }

    /// "rising" for sublevel and Rips diagrams, and "falling" for superlevel ones.
    #[getter]
    fn direction(&self) -> String {
        self.direction.to_string()
    }

    /// The scale at which the sweep stopped, or None. An infinite death means "alive there".
    #[getter]
    fn max_scale(&self) -> Option<f64> {
        self.max_scale
    }

    /// Where each bar of a dimension is born and dies, as an integer array of shape (n, 2, 2).
    ///
    /// `[i, 0]` is the birth of bar i and `[i, 1]` its death, or -1 if it never dies. Each is a
    /// pixel's (row, col), with row 0 in a line, or the two points of an edge. In a volume it is
    /// (plane, row, col). It needs `locations=True` or `cycles=True`.
    fn locations<'py>(&self, dimension: &Bound<'py, PyAny>) -> Result<Bound<'py, PyArray3<i64>>> {
        let all = &self.annotations.locations;
        let ends = all.get(self.dimension(dimension)?);
        let ends = ends.ok_or_else(|| Error::value("compute the diagram with locations=True"))?;
        let axes = all.iter().flatten().next().map_or(2, |(birth, _)| birth.numbers().len());
        let table = Array3::from_shape_fn((ends.len(), 2, axes), |(bar, end, axis)| {
            let location = if end == 0 { Some(&ends[bar].0) } else { ends[bar].1.as_ref() };
            location.and_then(|it| it.numbers().get(axis)).map_or(-1, |&number| number.into())
        });
        Ok(table.into_pyarray(dimension.py()))
    }

    /// A cycle that represents each bar of a dimension above 0. It needs `cycles=True`.
    ///
    /// In H1 a cycle is a list of closed walks, each an array of pixels or of point numbers. Above
    /// that it is an array with a row for each voxel that carries it, or for each of its simplices.
    fn cycles<'py>(&self, dimension: &Bound<'py, PyAny>) -> Result<Vec<Bound<'py, PyAny>>> {
        let (py, dimension) = (dimension.py(), self.dimension(dimension)?);
        ensure!(dimension > 0, "{}", tda_core::CycleError::Component);
        let cycles = self.annotations.cycles.get(dimension - 1);
        let cycles = cycles.ok_or_else(|| Error::value("compute the diagram with cycles=True"))?;
        let of_points = |walk: &Vec<usize>| PyArray1::from_iter(py, walk.iter().map(|&i| i as i64));
        let of_pixels = |walk: &Vec<Location>| {
            table(py, walk.iter().map(|pixel| pixel.numbers().iter().map(|&i| i.into())))
        };
        let arrays = |cycle: &Cycle| {
            Ok(match cycle {
                Cycle::Walks(walks) => {
                    walks.iter().map(of_pixels).collect::<Result<Vec<_>>>()?.into_pyobject(py)?
                }
                Cycle::Indices(walks) if dimension == 1 => {
                    PyList::new(py, walks.iter().map(of_points))?.into_any()
                }
                Cycle::Indices(rows) => {
                    table(py, rows.iter().map(|row| row.iter().map(|&i| i as i64)))?.into_any()
                }
            })
        };
        cycles.iter().map(arrays).collect()
    }

    /// How many bars of each dimension are alive at `scale`.
    fn betti_numbers(&self, scale: &Bound<'_, PyAny>) -> Result<Vec<usize>> {
        Ok(self.whole(scale.py())?.betti_numbers(setting("scale", scale)?))
    }

    /// The diagram in which the bars that are alive at `max_scale` end there.
    fn truncated(&self, py: Python<'_>) -> Result<Self> {
        Ok(Self::plain(py, self.whole(py)?.truncated().into_owned()))
    }

    /// The diagram of the bars that pass every bound, without locations or cycles.
    ///
    /// `min_lifespan` keeps the lifespans above it, and `finite=True` the bars that die. `birth` and
    /// `death` are (low, high). `drop_longest` then drops so many of the longest in each dimension.
    #[pyo3(
        signature = (**options),
        text_signature = "($self, *, min_lifespan=0.0, finite=False, birth=None, death=None, drop_longest=0)"
    )]
    fn select(&self, py: Python<'_>, options: Option<&Keywords>) -> Result<Self> {
        let mut options = Options::new(options);
        let finite = options.flag("finite")?.then_some(..f64::INFINITY);
        let selection = Selection::new()
            .given(finite, Selection::lifespan)
            .given(options.get("min_lifespan")?, Selection::lifespan_above)
            .given(options.get("birth")?, |it, [low, high]: [f64; 2]| it.birth(low..=high))
            .given(options.get("death")?, |it, [low, high]: [f64; 2]| it.death(low..=high))
            .given(options.get("drop_longest")?, Selection::drop_longest);
        options.finish()?;
        Ok(Self::plain(py, selection.apply(&self.whole(py)?)?))
    }

    /// The diagram beside its barcode. `unit` labels the axes.
    #[pyo3(signature = (unit = "units of the input"))]
    fn figure(&self, py: Python<'_>, unit: &str) -> Result<PyFigure> {
        let diagram = self.whole(py)?;
        let draw = || tda_plot::diagram(&diagram, unit).beside(tda_plot::barcode(&diagram, unit));
        detached(py, || Ok(PyFigure(draw())))
    }

    fn _repr_svg_(&self, py: Python<'_>) -> Result<String> {
        Ok(self.figure(py, "units of the input")?.0.to_svg()?)
    }

    /// The JSON of `tda diagram --format json`, less `file` and `index`. Every later release opens it.
    fn to_json(&self, py: Python<'_>) -> Result<String> {
        let (diagram, annotations) = (self.whole(py)?, self.annotations.clone());
        detached(py, || Ok(serde_json::to_string(&AnnotatedDiagram { diagram, annotations })?))
    }

    /// `to_json` as a dict. A death that never comes is None.
    fn to_dict<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(py.import("json")?.call_method1("loads", (self.to_json(py)?,))?)
    }

    /// Opens what `to_json` gave, or one line of `tda diagram --format json`.
    #[classmethod]
    fn from_json(class: &Bound<'_, PyType>, text: &Bound<'_, PyAny>) -> Result<Self> {
        let text: String = setting("the JSON", text)?;
        let unreadable = |error: serde_json::Error| DiagramError::Unreadable(error.to_string());
        let annotated =
            detached(class.py(), || Ok(serde_json::from_str(&text).map_err(unreadable)?));
        Ok(Self::new(class.py(), annotated?))
    }

    /// Bars go as arrays, which is far quicker than text. Annotations need the saved form.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<Bound<'py, PyTuple>> {
        let (py, class, it) = (this.py(), this.get_type(), this.get());
        Ok(if it.annotations == Annotations::default() {
            (class, (&it.bars, it.direction(), it.max_scale)).into_pyobject(py)?
        } else {
            (class.getattr("from_json")?, (it.to_json(py)?,)).into_pyobject(py)?
        })
    }
}
