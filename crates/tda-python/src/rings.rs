//! The options and the jobs of `tda_physics.rings`.

use bh_rings::paper::{GridScan, Strictness};
use bh_rings::simulate::{Kind, Simulator};
use bh_rings::{Beam, RingFinder, Sky, SkyLength};
use ndarray::Array3;
use numpy::{IntoPyArray, PyArray3};
use pyo3::prelude::*;
use tda_cli::Given;
use tda_io::Reader;
use tda_plot::rings::{SkyMap, Stretch};

use crate::arrays::stack;
use crate::error::{Error, Result, ensure};
use crate::images::{Held, Image, take_reader};
use crate::options::{Keywords, Options, choose, setting};
use crate::threads::Threads;
use crate::tools::{Report, Task, Tool, report};

/// How each image is laid on the sky, blurred and cropped.
#[derive(Clone, Copy)]
struct Framing {
    pixel_scale: Option<[SkyLength; 2]>,
    north_first: Option<bool>,
    west_first: Option<bool>,
    field_of_view: Option<SkyLength>,
    beam: Option<Beam>,
}

impl Framing {
    fn take(options: &mut Options) -> Result<Self> {
        Ok(Self {
            pixel_scale: options.parsed_by("pixel_scale", SkyLength::pair)?,
            north_first: options.get("north_first")?,
            west_first: options.get("west_first")?,
            field_of_view: options.parsed("field_of_view")?,
            beam: options.parsed("beam")?,
        })
    }

    /// An image's own sky, with whatever the options put in its place.
    fn sky(&self, own: Sky) -> Sky {
        own.given(self.pixel_scale, |sky, [x, y]| sky.pixel_scale(x.value(), y.value()))
            .given(self.north_first, Sky::north_first)
            .given(self.west_first, Sky::west_first)
    }
}

fn take_finder(options: &mut Options) -> Result<(RingFinder, Framing)> {
    let framing = Framing::take(options)?;
    let diameters = options.parsed_by("diameters", SkyLength::pair)?;
    let finder = RingFinder::new()
        .sky(framing.sky(Sky::new()))
        .given(framing.field_of_view, RingFinder::field_of_view)
        .given(framing.beam, RingFinder::beam)
        .given(options.get("centre")?, |finder, [row, col]: [f64; 2]| finder.centre(row, col))
        .given(diameters, |finder, [least, most]| finder.diameters(least, most))
        .given(options.get("min_fill")?, RingFinder::min_fill)
        .given(options.get("min_significance")?, RingFinder::min_significance)
        .given(options.get("min_arc")?, RingFinder::min_arc)
        .given(options.get("noise")?, RingFinder::noise);
    finder.check()?;
    Ok((finder, framing))
}

pub(crate) fn find(reader: Reader, options: &mut Options) -> Result<Tool> {
    let (finder, framing) = take_finder(options)?;
    let finder = finder.profile(options.flag("profile")?);
    let is_polarised = options.flag("polarisation")?;
    let stretches = [("linear", Stretch::Linear), ("log", Stretch::Log)];
    let stretch = options.choice("stretch", &stretches)?.unwrap_or(Stretch::Linear);
    let job = move |Task { image, draws, .. }: Task| {
        let Image { values, companions, sky, time } = image;
        let finder = finder.sky(framing.sky(sky));
        let verdict = match is_polarised {
            true => finder.find_polarised(&values, &companions)?,
            false => finder.find(&values)?,
        };
        let draw = |map: SkyMap| map.stretch(stretch).verdict(&verdict);
        let figure = match (draws, is_polarised) {
            (false, _) => None,
            (_, false) => Some(draw(SkyMap::new(&finder.frame(&values)?))),
            (_, true) => {
                Some(draw(SkyMap::polarised(&finder.stokes_frames(&values, &companions)?)))
            }
        };
        report(&verdict.at(time), figure)
    };
    let stack_hint = ", or polarisation=True for Stokes planes";
    Ok(Tool { reader: reader.polarisation(is_polarised), job: Box::new(job), stack_hint })
}

pub(crate) fn scan(reader: Reader, options: &mut Options) -> Result<Tool> {
    let presets = [
        ("permissive", Strictness::Permissive),
        ("moderate", Strictness::Moderate),
        ("strict", Strictness::Strict),
    ];
    let framing = Framing::take(options)?;
    let method = (options.choice("survey_2018", &presets)?)
        .map_or_else(GridScan::new, GridScan::survey_2018)
        .sky(framing.sky(Sky::new()))
        .given(framing.field_of_view, GridScan::field_of_view)
        .given(framing.beam, GridScan::beam)
        .given(options.get("grid")?, GridScan::grid)
        .given(options.get::<Vec<f64>>("thresholds")?, GridScan::thresholds)
        .given(options.get("min_lifespan")?, GridScan::min_lifespan)
        .given(options.get("max_birth")?, GridScan::max_birth)
        .given(options.parsed("min_death")?, GridScan::min_death)
        .given(options.parsed("max_death")?, GridScan::max_death)
        .given(options.get("min_threshold")?, GridScan::min_threshold)
        .given(options.get("min_run")?, GridScan::min_run)
        .given(options.get("strong_above")?, GridScan::strong_above)
        .given(options.get("clean_up_to")?, |it, [b0, b1]: [usize; 2]| it.clean_up_to(b0, b1))
        .given(options.get("bisect")?, GridScan::bisection)
        .given(options.get::<Vec<f64>>("phase_diagram")?, GridScan::cutoffs);
    method.check()?;
    let job = move |Task { image, draws, .. }: Task| {
        let method = method.clone().sky(framing.sky(image.sky));
        let mut scan = method.scan(&image.values)?;
        scan.time = image.time;
        if !draws {
            return report(&scan, None);
        }
        let threshold = scan.holes.first().map_or(0.5, |hole| hole.threshold);
        let stages = method.metronizer().metronize(&image.values, threshold)?;
        let phases = scan.phase_diagram.as_ref().map(tda_plot::rings::phase_diagram);
        let figure =
            tda_plot::rings::metronization(&stages)?.given(phases, tda_plot::Figure::above);
        report(&scan, Some(figure))
    };
    Ok(Tool { reader, job: Box::new(job), stack_hint: "" })
}

#[pyfunction]
#[pyo3(signature = (sources, draws, /, **options))]
pub(crate) fn motion(
    sources: &Bound<'_, PyAny>,
    draws: bool,
    options: Option<&Keywords>,
) -> Result<Report> {
    let (py, held, mut options) = (sources.py(), Held::list(sources)?, Options::new(options));
    let (times, step) = (options.get::<Vec<f64>>("times")?, options.get::<f64>("frame_time")?);
    ensure!(times.is_none() || step.is_none(), "give times or frame_time, not both");
    ensure!(step.is_none_or(|step| step > 0.0), "frame_time must be positive");
    let (reader, (finder, framing)) = (take_reader(&mut options)?, take_finder(&mut options)?);
    options.finish()?;
    let sources = Vec::from_iter(held.iter().map(Held::source));

    Threads::default().run(py, |stop| {
        let read = || {
            sources.iter().flat_map(|source| match source.open(&reader) {
                Ok((_, images)) => images,
                Err(error) => Box::new(std::iter::once(Err(error.in_file(source.file())))),
            })
        };
        let first = read().next().ok_or_else(|| Error::value("there are no images"))??;
        let sky = framing.sky(first.sky);
        let time_of = |index: usize, image: &Image| {
            stop.check()?;
            let is_alike = sky.is_like(&framing.sky(image.sky));
            ensure!(is_alike, "frame {index} has another pixel scale or direction than frame 0");
            Ok(match &times {
                Some(times) => times.get(index).copied(),
                None => step.map(|step| step * index as f64).or(image.time),
            })
        };
        let motion = finder.sky(sky).motion_of_stream(|| {
            read()
                .enumerate()
                .map(|(index, image)| image.and_then(|it| Ok((time_of(index, &it)?, it.values))))
        })?;
        let (frames, times) = (motion.frames, times.as_ref().map_or(motion.frames, Vec::len));
        ensure!(frames == times, "{}", bh_rings::RingError::Times { frames, times });
        report(&motion, draws.then(|| tda_plot::rings::motion(&motion)))
    })
}

#[pyfunction]
#[pyo3(signature = (count, /, **options))]
pub(crate) fn simulate_rings<'py>(
    count: &Bound<'py, PyAny>,
    options: Option<&Keywords>,
) -> Result<(Bound<'py, PyArray3<f64>>, String)> {
    let (py, count, mut options) =
        (count.py(), setting::<u32>("count", count)?, Options::new(options));
    let names = Kind::ALL.map(|kind| (kind.name(), kind));
    let kinds = options.get::<Vec<String>>("kind")?.unwrap_or_default();
    let kinds =
        kinds.iter().map(|name| choose("kind", name, &names)).collect::<Result<Vec<_>>>()?;
    let (size, seed) = (options.get("size")?.unwrap_or(64), options.get("seed")?.unwrap_or(0));
    let simulator =
        Simulator::new().size(size..=size).given(options.get("max_noise")?, Simulator::max_noise);
    simulator.check()?;
    options.finish()?;
    let (images, truths): (Array3<f64>, _) = stack(py, count as usize, (1, size, size), |index| {
        let (image, truth) = simulator.numbered(&kinds, seed, index as u32)?;
        Ok((vec![image], truth))
    })?;
    Ok((images.into_pyarray(py), serde_json::to_string(&truths)?))
}
