//! H0 and H1 of an image, from its critical pixels alone.
//!
//! Pixels are totally ordered: by level, and among equals row by row. H0 follows the components of
//! the growing set upwards. H1, by duality, follows those of its complement downwards, with the
//! outside of the image as the oldest. Components start only at extrema and meet only at saddles,
//! so both are read from one small graph:
//!
//! 1. [`scan`] compares each pixel with its neighbours, in vector code, and lists the minima,
//!    the maxima and the saddles. [`neighbourhood`] has the rules, and [`cancellation`] pairs
//!    some neighbours on the spot.
//! 2. [`walks`] goes down and up from each saddle to the extrema that it joins. Any path will do,
//!    since a falling path never leaves its component. Each saddle becomes an edge between two
//!    minima and, at once, between two maxima.
//! 3. [`contraction`] pairs every edge with one extremum, mostly without sorting.
//!
//! Steps 2 and 3 start on the side with more extrema. An edge that ends a bar there is never
//! followed on the other side.
//!
//! A pixel's location is its linear index `row * stride + col`, where `stride` is one more than the
//! image's width: the spare column, like the rows before and after the image, is the outside.

mod cancellation;
mod contraction;
mod graph;
mod neighbourhood;
mod periodic;
mod scan;
mod walks;

use super::bars::{Bars, Event, Location};
use super::field::Levels;
use super::{Construction, CubicalError};
use crate::{VectorLevel, memory};
use contraction::Contraction;
use graph::Graph;
use neighbourhood::Rules;
pub(super) use periodic::Halo;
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

/// The birth and the death of an extremum's bar.
#[inline(always)]
fn bar<P>(side: usize, extremum: Event<P>, saddle: Event<P>) -> [Event<P>; 2] {
    if side == DOWN { [extremum, saddle] } else { [saddle, extremum] }
}

/// The bars of H0, H1 and H2, and the stride of their locations, which count the pixels of the
/// [`Halo`] if there is one.
pub(super) fn bars<P: Location>(
    image: &dyn Levels,
    construction: Construction,
    vectors: VectorLevel,
    Scratch { scan, shortcuts, graph, contraction }: &mut Scratch<P>,
) -> Result<([Bars<P>; 3], usize), CubicalError> {
    let rules = Rules::of(construction);
    let mut bars = [Bars::default(), Bars::default()];
    let halo = Halo::of(image);
    scan.run(image, halo.as_ref(), rules, vectors, graph, &mut bars[rules.chain_side])?;
    let stride = scan.stride;
    let nodes = graph.nodes[DOWN].len() + graph.nodes[UP].len();
    tda_core::memory::check((nodes * (BYTES_PER_NODE + size_of::<[P; 2]>())) as f64)?;
    let mut h2 = Bars::default();
    if halo.as_ref().is_some_and(Halo::is_torus) {
        let maxima = (0..graph.nodes[UP].len() as u32).map(|node| graph.nodes[UP].get(node));
        maxima
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .into_iter()
            .for_each(|last| h2.push_essential(last));
    }
    let [h0, h1] = contraction.pair(graph, vectors, bars, &mut |side, ends| {
        match side {
            DOWN => walks::walk::<DOWN>(scan, halo.as_ref(), rules, vectors, ends, shortcuts),
            _ => walks::walk::<UP>(scan, halo.as_ref(), rules, vectors, ends, shortcuts),
        }
        shortcuts.clear();
        memory::release_spare(shortcuts);
    });
    scan.release();
    Ok(([h0, h1, h2], stride))
}
