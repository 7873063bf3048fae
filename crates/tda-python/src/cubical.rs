//! `cubical` and `cubical_each`.

use ndarray::{ArrayD, ArrayRef, ArrayViewD, Ix3, IxDyn};
use pyo3::prelude::*;
use tda_cli::Given;
use tda_core::Scalar;
use tda_filtrations::annotated::{AnnotatedDiagram, Annotator};
use tda_filtrations::cubical::Axes;
use tda_filtrations::{Construction, Cubical};

use crate::arrays::{Array, View, items, with_view};
use crate::diagram::{Detail, PyDiagram, take_detail};
use crate::error::{Result, ensure};
use crate::options::{Keywords, Options, optional, setting};
use crate::threads::{Threads, detached, guarded};

/// So few pixels take less time than handing the GIL to another thread and back.
const MOST_WITH_GIL: usize = 500;

/// The persistence diagram of a line, an image or a volume.
///
/// The sweep goes from low values to high, or from high to low with `superlevel=True`, and the ends
/// of each bar are pixel values. Any real array is taken. A NaN is an error unless it is masked.
///
/// Parameters
/// ----------
/// max_dimension : int
///     The highest homology dimension: 1 by default, and 2 for a volume.
/// construction : "squares" or "vertices"
///     Whether diagonal neighbours touch, as with GUDHI's `top_dimensional_cells`, or do not.
/// periodic : bool, or one for each axis
///     Joins the two ends of those axes.
/// mask : array of bool
///     Leaves out the pixels where it is true, as a masked array's own mask does.
/// min_lifespan : float
///     Keeps only the bars whose lifespan is above this.
/// locations, cycles : bool
///     Adds `Diagram.locations`, or those and `Diagram.cycles`, for the bars that are kept.
/// threads : int
///     How many threads a large volume uses: all cores by default.
#[pyfunction]
#[pyo3(
    signature = (array, superlevel = None, **options),
    text_signature = "(array, superlevel=False, *, max_dimension=None, construction='squares', periodic=False, mask=None, min_lifespan=0.0, locations=False, cycles=False, threads=None)"
)]
pub(crate) fn cubical(
    array: &Bound<'_, PyAny>,
    superlevel: Option<&Bound<'_, PyAny>>,
    options: Option<&Keywords>,
) -> Result<PyDiagram> {
    let (py, job) = (array.py(), Job::new(superlevel, options)?);
    let (array, mask) = with_mask(array)?;
    let (view, mask) = (array.view(), mask.as_ref().map(Array::view));
    let compute = || job.compute(&view, mask.as_ref());
    let annotated = match array.shape() {
        [_, _, _] => job.threads.run(py, |_| compute()),
        shape if shape.iter().product::<usize>() <= MOST_WITH_GIL => guarded(compute),
        _ => detached(py, compute),
    };
    Ok(PyDiagram::new(py, annotated?))
}

/// `cubical` of each array of a list or a stack, on all cores, with the same options.
///
/// A bad array is an error that gives its number. Ctrl-C stops the batch.
#[pyfunction]
#[pyo3(
    signature = (arrays, superlevel = None, **options),
    text_signature = "(arrays, superlevel=False, *, max_dimension=None, construction='squares', periodic=False, mask=None, min_lifespan=0.0, locations=False, cycles=False, threads=None)"
)]
pub(crate) fn cubical_each(
    arrays: &Bound<'_, PyAny>,
    superlevel: Option<&Bound<'_, PyAny>>,
    options: Option<&Keywords>,
) -> Result<Vec<PyDiagram>> {
    let (py, job) = (arrays.py(), Job::new(superlevel, options)?);
    let numbered = |(index, array)| with_mask(array).map_err(|error| error.in_batch(index));
    let arrays = items(arrays)?.iter().enumerate().map(numbered).collect::<Result<Vec<_>>>()?;
    let views = arrays.iter().map(|(array, mask)| (array.view(), mask.as_ref().map(Array::view)));
    let views = Vec::from_iter(views);
    let results = job.threads.map(py, &views, |(view, mask)| job.compute(view, mask.as_ref()))?;
    Ok(results.into_iter().map(|annotated| PyDiagram::new(py, annotated)).collect())
}

#[inline]
fn with_mask<'py>(values: &Bound<'py, PyAny>) -> Result<(Array<'py>, Option<Array<'py>>)> {
    let (array, mask) = Array::split(values, "split")?;
    Ok((array, mask.as_ref().map(Array::converted).transpose()?))
}

fn is_set(view: &View) -> ArrayD<bool> {
    with_view!(view, array => array.mapv(|value| value.as_() != 0.0))
}

struct Job {
    cubical: Cubical,
    /// Whether every axis is periodic, however many there are.
    is_torus: bool,
    mask: Option<ArrayD<bool>>,
    detail: Detail,
    annotator: Annotator,
    threads: Threads,
}

impl Job {
    #[inline]
    fn new(superlevel: Option<&Bound<'_, PyAny>>, options: Option<&Keywords>) -> Result<Self> {
        let mut options = Options::new(options);
        let is_falling = optional("superlevel", superlevel)?.unwrap_or(false);
        let names = [("squares", Construction::Squares), ("vertices", Construction::Vertices)];
        let mut cubical = if is_falling { Cubical::superlevel() } else { Cubical::sublevel() }
            .given(options.get("max_dimension")?, Cubical::max_dimension)
            .given(options.choice("construction", &names)?, Cubical::construction);
        let mut is_torus = false;
        if let Some(axes) = options.object("periodic")? {
            match axes.extract() {
                Ok(all) => is_torus = all,
                Err(_) => cubical = cubical.periodic(setting::<Vec<bool>>("periodic", &axes)?),
            }
        }
        let mask = options.object("mask")?.map(|mask| Array::filled(&mask, 1.0)).transpose()?;
        let mask = mask.map(|mask| is_set(&mask.view()));
        let (detail, annotator) = take_detail(&mut options)?;
        let threads = Threads::take(&mut options)?;
        options.finish()?;
        Ok(Self { cubical, is_torus, mask, detail, annotator, threads })
    }

    #[inline]
    fn compute(&self, view: &View, own_mask: Option<&View>) -> Result<AnnotatedDiagram> {
        let mask = match (own_mask.map(is_set), &self.mask) {
            (Some(own), Some(given)) => {
                let (mask, shape) = (given.shape(), own.shape());
                ensure!(mask == shape, "the mask has shape {mask:?}, but the array has {shape:?}");
                Some(own | given)
            }
            (own, _) => own,
        };
        let all_axes = self.is_torus.then(|| Vec::from_iter(view.shape().iter().map(|&n| n > 1)));
        let cubical = (self.cubical.clone())
            .given(mask.as_ref().or(self.mask.as_ref()), |cubical, mask| cubical.mask(mask))
            .given(all_axes, Cubical::periodic);
        with_view!(view, array => self.of_array(&cubical, array))
    }

    #[inline]
    fn of_array<A: Scalar>(
        &self,
        cubical: &Cubical,
        array: &ArrayViewD<A>,
    ) -> Result<AnnotatedDiagram> {
        if self.detail == Detail::Bars {
            return Ok(self.annotator.plain(cubical.persistence(array)?));
        }
        match array.view().into_dimensionality::<Ix3>() {
            Ok(volume) => self.annotated(cubical, &volume),
            Err(_) => self.annotated::<A, IxDyn>(cubical, array),
        }
    }

    fn annotated<A: Scalar, D: Axes>(
        &self,
        cubical: &Cubical,
        array: &ArrayRef<A, D>,
    ) -> Result<AnnotatedDiagram> {
        Ok(match self.detail {
            Detail::Cycles => self.annotator.cubical_cycles(cubical.cycles(array)?)?,
            _ => self.annotator.located(cubical.locate(array)?)?,
        })
    }
}
