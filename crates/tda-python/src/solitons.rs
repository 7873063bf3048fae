//! The options and the jobs of `tda_physics.solitons`.

mod classify;
mod exposures;

use bec_solitons::{
    BrightDetector, CloudFitter, Detection, Detector, Region, Shape, Simulator, SolitonError,
    ThomasFermi, Tracker, Trap,
};
use ndarray::Ix2;
use numpy::{IntoPyArray, PyArray2, PyArray3};
use pyo3::prelude::*;
use serde::Serialize;
use tda_cli::Given;
use tda_io::Reader;
use tda_plot::{Figure, solitons as figures};

use crate::arrays::{Array, stack};
use crate::error::{Result, ensure};
use crate::images::Plane;
use crate::options::{Keywords, Options, setting};
use crate::threads::detached;
use crate::tools::{Report, Task, Tool, report};
pub(crate) use classify::{check_model, evaluate, train};
use exposures::{Exposures, with_hint};

pub(crate) fn tool(
    name: &str,
    reader: Reader,
    sources: usize,
    options: &mut Options,
) -> Result<Tool> {
    let exposures = Exposures::take(reader, sources, options)?;
    match name {
        "detect" => detect(exposures, options),
        "detect_bright" => detect_bright(exposures, options),
        "fit" | "fit_line" => fit(exposures, name == "fit_line", options),
        "features" => classify::features(exposures, options),
        _ => classify::classify(exposures, options),
    }
}

/// The tool that runs `job` on each optical density. `job` is told whether to draw a figure, and
/// without one of its own the figure is the density.
fn on_densities<R: Serialize>(
    exposures: Exposures,
    job: impl Fn(&Plane, bool) -> Result<(R, Option<Figure>), SolitonError> + Send + Sync + 'static,
) -> Result<Tool> {
    let reader = exposures.reader.clone();
    let job = move |task: Task| {
        let (draws, density) = (task.draws, exposures.density(task)?);
        let (result, figure) = job(&density, draws).map_err(|error| with_hint(error, &density))?;
        let plain = || draws.then(|| tda_plot::image(&density, "optical density"));
        report(&result, figure.or_else(plain))
    };
    let stack_hint = ", or frames=(0, 1, 2) for the atom, probe and dark frames of one shot";
    Ok(Tool { reader, job: Box::new(job), stack_hint })
}

fn take_region(options: &mut Options) -> Result<Option<Region>> {
    let region =
        |[rows, cols]: [[usize; 2]; 2]| Region { rows: rows[0]..rows[1], cols: cols[0]..cols[1] };
    Ok(options.get("region")?.map(region))
}

fn take_fit(options: &mut Options) -> Result<ThomasFermi> {
    Ok(ThomasFermi::new()
        .given(options.get("offset")?, ThomasFermi::offset)
        .given(take_region(options)?, ThomasFermi::region))
}

fn detect(exposures: Exposures, options: &mut Options) -> Result<Tool> {
    let detector = Detector::new()
        .thomas_fermi(take_fit(options)?)
        .antidark(options.flag("antidark")?)
        .given(options.get("min_significance")?, Detector::min_significance)
        .given(options.get("min_depth")?, Detector::min_depth)
        .given(options.get("width")?, Detector::width)
        .given(options.get("pixel_size")?, Detector::pixel_size);
    detector.check()?;
    let has_profile = options.flag("profile")?;
    on_densities(exposures, move |image, draws| {
        let found = detector.detect(image)?;
        let figure = draws.then(|| figures::detection(image, &found));
        Ok((if has_profile { found } else { found.without_profile() }, figure))
    })
}

fn detect_bright(exposures: Exposures, options: &mut Options) -> Result<Tool> {
    let detector = BrightDetector::new()
        .given(take_region(options)?, BrightDetector::region)
        .given(options.get("min_significance")?, BrightDetector::min_significance)
        .given(options.get("min_contrast")?, BrightDetector::min_contrast)
        .given(options.get("width")?, BrightDetector::width)
        .given(options.get("pixel_size")?, BrightDetector::pixel_size);
    detector.check()?;
    on_densities(exposures, move |image, draws| {
        let found = detector.detect(image)?;
        let figure = draws.then(|| figures::bright_detection(image, &found));
        Ok((found, figure))
    })
}

fn fit(exposures: Exposures, is_line: bool, options: &mut Options) -> Result<Tool> {
    let fitter = CloudFitter::new()
        .thomas_fermi(take_fit(options)?)
        .given(options.get("pixel_size")?, CloudFitter::pixel_size);
    fitter.check()?;
    if is_line {
        return on_densities(exposures, move |image, _| Ok((fitter.fit_column_sums(image)?, None)));
    }
    let shapes = Shape::ALL.map(|shape| (shape.name(), shape));
    let fitter = fitter.given(options.choice("shape", &shapes)?, CloudFitter::shape);
    on_densities(exposures, move |image, _| Ok((fitter.fit(image)?, None)))
}

/// The tracks through `shots`: each a time, and the JSON of a detection unless the shot failed.
#[pyfunction]
#[pyo3(signature = (shots, draws, /, **options))]
pub(crate) fn track(
    py: Python<'_>,
    shots: Vec<(f64, Option<String>)>,
    draws: bool,
    options: Option<&Keywords>,
) -> Result<Report> {
    let mut options = Options::new(options);
    let tracker = Tracker::new()
        .given(options.get("max_gap")?, Tracker::max_gap)
        .given(options.get("min_length")?, Tracker::min_length)
        .given(options.get("pixel_size")?, Tracker::pixel_size);
    options.finish()?;
    detached(py, || {
        let (mut numbers, mut seen) = (Vec::new(), Vec::new());
        for (number, (time, json)) in shots.iter().enumerate() {
            if let Some(json) = json {
                seen.push((*time, serde_json::from_str::<Detection>(json)?));
                numbers.push(number);
            }
        }
        let mut tracks = tracker.track(&seen)?;
        tracks.iter_mut().flat_map(|track| &mut track.shots).for_each(|it| *it = numbers[*it]);
        report(&tracks, draws.then(|| figures::tracks(&seen, &tracks)))
    })
}

/// The optical density of an absorption image, -ln((atoms - dark) / (probe - dark)).
///
/// A pixel that is no brighter than the dark frame in either exposure is NaN, which masks it.
#[pyfunction]
pub(crate) fn optical_density<'py>(
    atoms: &Bound<'py, PyAny>,
    probe: &Bound<'py, PyAny>,
    dark: &Bound<'py, PyAny>,
) -> Result<Bound<'py, PyArray2<f64>>> {
    let frame = |values| Array::filled(values, f64::NAN);
    let frames = [frame(atoms)?, frame(probe)?, frame(dark)?];
    let views = frames.each_ref().map(Array::view);
    let density = detached(atoms.py(), || {
        let [atoms, probe, dark] = views.each_ref().map(|view| view.floats::<Ix2>("a frame"));
        let (atoms, probe, dark) = (atoms?, probe?, dark?);
        Ok(bec_solitons::frame::optical_density(&atoms, &probe, &dark)?)
    });
    Ok(density?.into_pyarray(atoms.py()))
}

#[pyfunction]
#[pyo3(signature = (count, /, **options))]
pub(crate) fn simulate_solitons<'py>(
    count: &Bound<'py, PyAny>,
    options: Option<&Keywords>,
) -> Result<(Bound<'py, PyArray3<f64>>, String)> {
    let (py, count, mut options) = (count.py(), setting("count", count)?, Options::new(options));
    let (photons, is_raw) = (options.get("photons")?, options.flag("raw")?);
    ensure!(photons.is_some() || !is_raw, "raw frames need a camera: give photons=");
    let traps = [("harmonic", Trap::Harmonic), ("box", Trap::Box)];
    let simulator = Simulator::new()
        .rotate(options.flag("rotate")?)
        .given(options.get("seed")?, Simulator::seed)
        .given(options.get("solitons")?, Simulator::solitons)
        .given(options.get("vortices")?, Simulator::vortices)
        .given(options.get("noise")?, Simulator::noise)
        .given(options.get("thermal")?, Simulator::thermal)
        .given(options.choice("trap", &traps)?, Simulator::trap)
        .given(options.get("period")?, Simulator::period)
        .given(photons, Simulator::photons);
    simulator.check()?;
    options.finish()?;
    let (rows, cols) = simulator.shape();
    let (images, truths) = stack(py, count, (if is_raw { 3 } else { 1 }, rows, cols), |index| {
        let shot = simulator.shot(index)?;
        let truth = shot.truth(index);
        Ok((shot.frames.filter(|_| is_raw).map_or(vec![shot.image], Vec::from), truth))
    })?;
    Ok((images.into_pyarray(py), serde_json::to_string(&truths)?))
}
