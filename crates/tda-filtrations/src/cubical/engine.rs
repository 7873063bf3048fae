//! Picks the engine for an array, and makes diagrams of its bars.
//!
//! No entry here is generic, so that the engines are compiled in this crate and not in each caller.

use tda_core::{BarCells, CellPair, Diagram, Reduction, memory};

use super::bars::{Bars, Location, NO_LOCATION};
use super::buffers::Scratch;
use super::cycles::{Seed, Source};
use super::field::Levels;
use super::located::Layout;
use super::{Cubical, CubicalBuffers, CubicalComplex, CubicalError, image, line, volume};
use crate::VectorLevel;

/// About what each way takes for a pixel of noise, which is checked before it starts.
const LINE_BYTES: f64 = 8.0;
const IMAGE_BYTES: f64 = 16.0;
const PERIODIC_BYTES: f64 = 150.0;
const REDUCED_VOLUME_BYTES: f64 = 700.0;

type Found<P> = (Diagram, BarCells<P>);

pub(super) fn diagram(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<Diagram, CubicalError> {
    let (vectors, scratch) = (buffers.vectors, &mut buffers.plain);
    let bars = if is_surface(levels) {
        image::periodic::bars(&surface(options, levels)?, vectors, &mut scratch.image)
    } else {
        sweep(options, levels, vectors, scratch)?.0
    };
    Ok(finish(options, levels, bars)?.0)
}

pub(super) fn locate(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<(Found<u32>, Layout), CubicalError> {
    let (vectors, scratch) = (buffers.vectors, &mut buffers.located);
    if !is_surface(levels) {
        let (bars, layout) = sweep(options, levels, vectors, scratch)?;
        return Ok((finish(options, levels, bars)?, layout));
    }
    let complex = surface(options, levels)?;
    let bars = image::periodic::bars(&complex, vectors, &mut scratch.image);
    let (diagram, mut locations) = finish(options, levels, bars)?;
    // The periodic engine's locations are cells.
    let [_, rows, stride] = levels.shape();
    for location in
        locations.iter_mut().flatten().flatten().filter(|location| **location != NO_LOCATION)
    {
        let [_, row, col] = complex.voxel_of(*location as usize);
        *location = (row * stride + col) as u32;
    }
    Ok(((diagram, locations), Layout { rows, stride }))
}

/// The bars with their cells in the complex, and what their cycles are traced from.
pub(super) fn cycles(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<(Found<usize>, CubicalComplex, Source), CubicalError> {
    if levels.is_volume() {
        return reduce(options, levels);
    }
    let (complex, (diagram, locations), layout) = if is_surface(levels) {
        let complex = surface(options, levels)?;
        let bars = image::periodic::bars(&complex, buffers.vectors, &mut buffers.located.image);
        (complex, finish(options, levels, bars)?, None)
    } else {
        let (found, layout) = locate(options, levels, buffers)?;
        (CubicalComplex::new(options, levels)?, found, Some(layout))
    };
    diagram.bars(1)?;
    let cell = |location: u32| {
        layout.map_or(location as usize, |layout| complex.cell(layout.pixel(location)))
    };
    let seeds = memory::collect(locations[1].iter().map(|locations| match *locations {
        [edge, NO_LOCATION] => Seed::Closing(cell(edge)),
        [_, last] => Seed::Hole(cell(last)),
    }))?;
    let cells =
        locations.into_iter().map(|bars| memory::collect(bars.iter().map(|bar| bar.map(cell))));
    Ok(((diagram, cells.collect::<Result<_, _>>()?), complex, Source::Image(seeds)))
}

/// Runs the reducer on every cell.
fn reduce(
    options: &Cubical,
    levels: &dyn Levels,
) -> Result<(Found<usize>, CubicalComplex, Source), CubicalError> {
    memory::check(REDUCED_VOLUME_BYTES * levels.len() as f64)?;
    let complex = CubicalComplex::new(options, levels)?;
    let reduction = Reduction::new(&complex)?;
    reduction.diagram().bars(1)?;
    let ends = |CellPair { birth, death }| [birth, death.unwrap_or(birth)];
    let cells = |dimension| reduction.pairs(dimension).into_iter().map(ends).collect();
    let cells = (0..reduction.diagram().dimensions().len()).map(cells).collect();
    Ok(((reduction.diagram().clone(), cells), complex, Source::Volume(reduction)))
}

/// Whether the array is a line or an image with a periodic axis.
#[inline]
fn is_surface(levels: &dyn Levels) -> bool {
    levels.periodic() != [false; 3] && !levels.is_volume()
}

fn surface(options: &Cubical, levels: &dyn Levels) -> Result<CubicalComplex, CubicalError> {
    memory::check(PERIODIC_BYTES * levels.len() as f64)?;
    CubicalComplex::new(options, levels)
}

/// The bars of H0 up to H3, and how their locations are counted.
#[inline]
fn sweep<P: Location>(
    options: &Cubical,
    levels: &dyn Levels,
    vectors: VectorLevel,
    scratch: &mut Scratch<P>,
) -> Result<([Bars<P>; 4], Layout), CubicalError> {
    let [_, rows, cols] = levels.shape();
    if levels.is_volume() {
        let bars =
            volume::bars(levels, options.construction, options.top_dimension(true), vectors)?;
        return Ok((bars, Layout { rows, stride: cols }));
    }
    let is_line = rows == 1 || cols == 1;
    memory::check((rows * cols) as f64 * if is_line { LINE_BYTES } else { IMAGE_BYTES })?;
    let ([h0, h1], stride) = if is_line {
        ([line::bars(levels, vectors, &mut scratch.line)?, Bars::default()], cols)
    } else {
        image::bars(levels, options.construction, vectors, &mut scratch.image)?
    };
    Ok(([h0, h1, Bars::default(), Bars::default()], Layout { rows, stride }))
}

/// The diagram of the dimensions that were asked for, and the locations of the bars if they have
/// any.
#[inline]
fn finish<P: Location>(
    options: &Cubical,
    levels: &dyn Levels,
    bars: [Bars<P>; 4],
) -> Result<Found<P>, CubicalError> {
    let count = options.top_dimension(levels.is_volume()) + 1;
    let kept = if size_of::<P>() > 0 { count } else { 0 };
    let (mut dimensions, mut locations) = (Vec::with_capacity(count), Vec::with_capacity(kept));
    for bars in bars.into_iter().chain(std::iter::repeat_with(Bars::default)).take(count) {
        let (intervals, found) = bars.finish(options.direction);
        dimensions.push(intervals);
        locations.extend((kept > 0).then_some(found));
    }
    Ok((Diagram::new(options.direction, dimensions)?, locations))
}
