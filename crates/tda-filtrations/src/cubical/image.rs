//! H0 and H1 of an image, from its critical pixels alone.
//!
//! Pixels are totally ordered: by level, and among equals row by row. H0 follows the components of
//! the growing set upwards. H1, by duality, follows those of its complement downwards, with the
//! outside of the image as the oldest. Components start only at extrema and meet only at saddles,
//! so both are read from one small graph:
//!
//! 1. [`scan`] compares each pixel with its neighbours, in vector code, and lists the minima,
//!    the maxima and the saddles. [`neighbourhood`] has the rules.
//! 2. [`walks`] goes down and up from each saddle to the extrema that it joins. Any path will do,
//!    since a falling path never leaves its component. Each saddle becomes an edge between two
//!    minima and, at once, between two maxima.
//! 3. [`contraction`] pairs every edge with one extremum, mostly without sorting.
//!
//! A pixel's location is its linear index `row * stride + col`, where `stride` is one more than the
//! image's width: the spare column, like the rows before and after the image, is the outside.

mod contraction;
mod graph;
mod neighbourhood;
pub(super) mod periodic;
mod scan;
mod walks;

use super::bars::{Bars, Location};
use super::field::Levels;
use super::{Construction, CubicalError};
use crate::{VectorLevel, memory};
use contraction::Contraction;
use graph::Graph;
use neighbourhood::Rules;
use scan::Scan;

/// The side of the minima and of H0.
const DOWN: usize = 0;
/// The side of the maxima and of H1.
const UP: usize = 1;

/// The most that contraction takes for a node, with its bar.
const BYTES_PER_NODE: usize = 36;

#[derive(Debug, Default)]
pub(super) struct Scratch<P> {
    scan: Scan,
    shortcuts: Vec<u32>,
    graph: Graph<P>,
    contraction: Contraction,
}

/// The bars of H0 and H1, and the stride of their locations.
pub(super) fn bars<P: Location>(
    image: &dyn Levels,
    construction: Construction,
    vectors: VectorLevel,
    Scratch { scan, shortcuts, graph, contraction }: &mut Scratch<P>,
) -> Result<([Bars<P>; 2], usize), CubicalError> {
    let rules = Rules::of(construction);
    scan.run(image, rules, vectors, graph)?;
    walks::walk::<DOWN>(scan, rules, vectors, graph.ends[DOWN].as_flattened_mut(), shortcuts);
    walks::walk::<UP>(scan, rules, vectors, graph.ends[UP].as_flattened_mut(), shortcuts);
    let stride = scan.stride;
    scan.release();
    shortcuts.clear();
    memory::release_spare(shortcuts);
    let nodes = graph.nodes[DOWN].len() + graph.nodes[UP].len();
    tda_core::memory::check((nodes * (BYTES_PER_NODE + size_of::<[P; 2]>())) as f64)?;
    Ok((contraction.pair(graph, vectors), stride))
}
