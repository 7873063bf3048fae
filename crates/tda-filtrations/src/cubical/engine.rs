//! Picks the engine for an array, and makes diagrams of its bars.
//!
//! No entry here is generic, so that the engines are compiled in this crate and not in each caller.

use tda_core::{BarCells, CellPair, Diagram, Reduction, memory};

use super::bars::{Bars, Location, NO_LOCATION};
use super::buffers::Scratch;
use super::cycles::{Seed, Source};
use super::field::Levels;
use super::image::Halo;
use super::located::Layout;
use super::{Cubical, CubicalBuffers, CubicalComplex, CubicalError, image, line, volume};
use crate::VectorLevel;

/// About what each way takes for a pixel of noise, which is checked before it starts.
const LINE_BYTES: f64 = 8.0;
const IMAGE_BYTES: f64 = 16.0;
const REDUCED_VOLUME_BYTES: f64 = 700.0;

/// What the scan of an image takes for each column, which counts where the rows are few.
const COLUMN_BYTES: f64 = 100.0;

type Found<P> = (Diagram, BarCells<P>);

pub(super) fn diagram(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<Diagram, CubicalError> {
    let (bars, _) = sweep(options, levels, buffers.vectors, &mut buffers.plain)?;
    Ok(finish(options, levels, bars)?.0)
}

pub(super) fn locate(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<(Found<u32>, Layout), CubicalError> {
    let (bars, mut layout) = sweep(options, levels, buffers.vectors, &mut buffers.located)?;
    let (diagram, mut locations) = finish(options, levels, bars)?;
    if let Some(halo) = Halo::of(levels) {
        let known = locations.iter_mut().flatten().flatten().filter(|at| **at != NO_LOCATION);
        known.for_each(|location| *location = halo.source(*location));
        layout.stride = levels.dim().1;
    }
    Ok(((diagram, locations), layout))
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
    let ((diagram, locations), layout) = locate(options, levels, buffers)?;
    diagram.bars(1)?;
    let complex = CubicalComplex::new(options, levels)?;
    let cell = |location: u32| complex.cell(layout.pixel(location));
    let seeds = memory::collect(locations[1].iter().map(|locations| match *locations {
        [saddle, NO_LOCATION] => Seed::Closing(cell(saddle)),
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
    let halo = Halo::of(levels);
    if halo.is_none() && (rows == 1 || cols == 1) {
        memory::check((rows * cols) as f64 * LINE_BYTES)?;
        let h0 = line::bars(levels, vectors, &mut scratch.line)?;
        let none = Bars::default;
        return Ok(([h0, none(), none(), none()], Layout { rows, stride: cols }));
    }
    let pixels = halo.map_or(rows * cols, |halo| halo.len());
    memory::check(pixels as f64 * IMAGE_BYTES + cols as f64 * COLUMN_BYTES)?;
    let ([h0, h1, h2], stride) =
        image::bars(levels, options.construction, vectors, &mut scratch.image)?;
    Ok(([h0, h1, h2, Bars::default()], Layout { rows, stride }))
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
