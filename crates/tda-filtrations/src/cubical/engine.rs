//! Picks the engine for an image, and makes diagrams of its bars.
//!
//! No entry here is generic, so that the engines are compiled in this crate and not in each caller.

use tda_core::Diagram;

use super::bars::{Bars, NOWHERE, Place};
use super::buffers::Scratch;
use super::cycles::Seed;
use super::field::Levels;
use super::{
    Cubical, CubicalBuffers, CubicalComplex, CubicalError, Cycles, LocatedDiagram, image, line,
};
use crate::VectorLevel;

pub(super) fn diagram(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<Diagram, CubicalError> {
    let (vectors, scratch) = (buffers.vectors, &mut buffers.plain);
    let bars = if levels.is_periodic() {
        image::periodic::bars(&CubicalComplex::new(options, levels)?, vectors, &mut scratch.image)
    } else {
        sweep(options, levels, vectors, scratch)?.0
    };
    Ok(finish(options, bars)?.0)
}

pub(super) fn locate(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<LocatedDiagram, CubicalError> {
    if levels.is_periodic() {
        return Ok(cycles(options, levels, buffers)?.located);
    }
    let (bars, stride) = sweep(options, levels, buffers.vectors, &mut buffers.located)?;
    let (diagram, places) = finish(options, bars)?;
    Ok(LocatedDiagram { diagram, places, stride })
}

pub(super) fn cycles(
    options: &Cubical,
    levels: &dyn Levels,
    buffers: &mut CubicalBuffers,
) -> Result<Cycles, CubicalError> {
    let complex = CubicalComplex::new(options, levels)?;
    if !levels.is_periodic() {
        let located = locate(options, levels, buffers)?;
        let seed = |&[_, death]: &[u32; 2]| Seed::Hole(complex.cell(located.pixel(death)));
        return Ok(Cycles {
            seeds: located.places[1].iter().map(seed).collect(),
            complex,
            located,
        });
    }
    let bars = image::periodic::bars(&complex, buffers.vectors, &mut buffers.located.image);
    let (diagram, mut places) = finish(options, bars)?;
    let seed = |cells: &[u32; 2]| match *cells {
        [edge, NOWHERE] => Seed::Closing(edge as usize),
        [_, square] => Seed::Hole(square as usize),
    };
    let seeds = places[1].iter().map(seed).collect();
    // The periodic engine's places are cells.
    let stride = levels.dim().1;
    for place in places.iter_mut().flatten().flatten().filter(|place| **place != NOWHERE) {
        let (row, col) = complex.pixel_of(*place as usize);
        *place = (row * stride + col) as u32;
    }
    Ok(Cycles { complex, located: LocatedDiagram { diagram, places, stride }, seeds })
}

/// The bars of H0, H1 and H2, and the stride of the rows in which their places are counted.
#[inline]
fn sweep<P: Place>(
    options: &Cubical,
    levels: &dyn Levels,
    vectors: VectorLevel,
    scratch: &mut Scratch<P>,
) -> Result<([Bars<P>; 3], usize), CubicalError> {
    let (rows, cols) = levels.dim();
    let ([h0, h1], stride) = if rows == 1 || cols == 1 {
        ([line::bars(levels, vectors, &mut scratch.line)?, Bars::default()], cols)
    } else {
        image::bars(levels, options.construction, vectors, &mut scratch.image)?
    };
    Ok(([h0, h1, Bars::default()], stride))
}

type Places<P> = [Vec<[P; 2]>; 3];

/// The diagram of the dimensions that were asked for, and the places of the bars.
#[inline]
fn finish<P: Place>(
    options: &Cubical,
    bars: [Bars<P>; 3],
) -> Result<(Diagram, Places<P>), CubicalError> {
    let mut places = Places::default();
    let mut dimensions = Vec::with_capacity(options.max_dimension + 1);
    for (bars, places) in bars.into_iter().zip(&mut places).take(options.max_dimension + 1) {
        let intervals;
        (intervals, *places) = bars.finish(options.direction);
        dimensions.push(intervals);
    }
    Ok((Diagram::new(options.direction, dimensions)?, places))
}
