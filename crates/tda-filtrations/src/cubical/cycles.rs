//! A representative cycle for each bar of an image or a volume.
//!
//! When an image's bar is born, its hole is the part that is still missing around the pixel that
//! will end it. The outline of that part is there from the bar's birth and is filled exactly at its
//! death. A loop around a periodic axis has no hole: it is sought outwards from the pixel that
//! closes it. A volume's cycles come from the reducer.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use tda_core::cancel_pairs;
use tda_core::memory::{self, OutOfMemory};
use tda_core::{CellPair, CycleError, FilteredComplex, Interval, Locator, Reduction, Tracer};

use super::{CubicalComplex, LocatedBar, Pixel};

/// A located diagram that can trace the cycle of each bar, from
/// [`Cubical::cycles`](super::Cubical::cycles). It holds a copy of the array.
///
/// A walk is made of pixels, each of which touches the next. In an image it costs about as much as
/// the area of the hole.
pub type Cycles<P = (usize, usize)> = tda_core::LocatedDiagram<CubicalTracer<P>>;

/// The [`Tracer`] of [`Cycles`]. A representative lists cells of its [`complex`](Self::complex).
#[derive(Clone, Debug)]
pub struct CubicalTracer<P> {
    pub(super) complex: CubicalComplex,
    pub(super) source: Source,
    pub(super) spare: SpareSets,
    pub(super) pixel: PhantomData<P>,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    /// One seed for each H1 bar.
    Image(Vec<Seed>),
    Volume(Reduction),
}

/// The cell from which an H1 bar's loop is found.
#[derive(Clone, Copy, Debug)]
pub(super) enum Seed {
    /// The last cell of its hole.
    Hole(usize),
    /// The pixel that closes a loop around a periodic axis.
    Closing(usize),
}

impl<P> CubicalTracer<P> {
    /// The complex, which knows the pixel and the faces of each cell.
    pub fn complex(&self) -> &CubicalComplex {
        &self.complex
    }
}

impl<P: Pixel> Locator for CubicalTracer<P> {
    type Cell = usize;
    type Bar = LocatedBar<P>;

    fn bar(&self, interval: Interval, CellPair { birth, death }: CellPair) -> LocatedBar<P> {
        let pixel = |cell| P::at(self.complex.voxel_of(cell));
        LocatedBar { interval, birth_pixel: pixel(birth), death_pixel: death.map(pixel) }
    }
}

impl<P: Pixel> Tracer for CubicalTracer<P> {
    type Face = usize;
    type Vertex = P;

    fn representative(
        &self,
        dimension: usize,
        bar: usize,
        cells: CellPair,
    ) -> Result<Vec<usize>, CycleError> {
        let complex = &self.complex;
        Ok(match &self.source {
            Source::Volume(reduction) => reduction.representative(dimension, bar)?,
            // The one void of a surface is all of it.
            Source::Image(_) if dimension == 2 => memory::collect(
                (0..complex.cell_count()).filter(|&cell| complex.dimension(cell) == 2),
            )?,
            Source::Image(seeds) => match seeds[bar] {
                Seed::Hole(cell) => {
                    outline(complex, cell, complex.level(cells.birth), &self.spare)?
                }
                Seed::Closing(saddle) => {
                    // The two loops of a torus come one after the other, the older first.
                    let known = match seeds[..bar] {
                        [.., Seed::Closing(older)] => close(complex, older, 0)?.1,
                        _ => 0,
                    };
                    close(complex, saddle, known)?.0
                }
            },
        })
    }

    fn walks(&self, edges: &[usize]) -> Vec<Vec<P>> {
        let complex = &self.complex;
        let is_edge = |&cell: &usize| cell < complex.cell_count() && complex.dimension(cell) == 1;
        let edges = Vec::from_iter(edges.iter().copied().filter(is_edge));
        let mut unwalked = self.spare.take(complex);
        edges.iter().for_each(|&edge| unwalked.toggle(edge));
        let mut walks = Vec::new();
        for &edge in &edges {
            while unwalked.contains(edge) {
                walks.push(walk(complex, edge, &mut unwalked));
            }
        }
        self.spare.give_back(unwalked);
        walks
    }
}

/// A set of cells, with a bit for each cell of the complex.
#[derive(Debug, Default)]
struct CellSet(Vec<u64>);

impl CellSet {
    #[inline]
    fn contains(&self, cell: usize) -> bool {
        self.0[cell / 64] >> (cell % 64) & 1 == 1
    }

    #[inline]
    fn toggle(&mut self, cell: usize) {
        self.0[cell / 64] ^= 1 << (cell % 64);
    }

    /// Returns whether the cell was there.
    #[inline]
    fn remove(&mut self, cell: usize) -> bool {
        self.contains(cell) && {
            self.toggle(cell);
            true
        }
    }
}

/// Empty sets that are kept between calls, so that a small cycle does not pay for a large image.
#[derive(Clone, Debug, Default)]
pub(super) struct SpareSets(Arc<Mutex<Vec<CellSet>>>);

impl SpareSets {
    fn take(&self, complex: &CubicalComplex) -> CellSet {
        let spare = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.unwrap_or_else(|| CellSet(vec![0; complex.cell_count().div_ceil(64)]))
    }

    fn give_back(&self, empty: CellSet) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(empty);
    }
}

/// Walks from the first end of `edge` over `unwalked` edges, and removes them, until none leads on.
fn walk<P: Pixel>(complex: &CubicalComplex, edge: usize, unwalked: &mut CellSet) -> Vec<P> {
    let mut vertex = complex.coordinates(edge).map(|coordinate| coordinate & !1);
    let mut pixels = Vec::new();
    loop {
        let mut leave = |axis: usize, side: usize| {
            let edge = complex.step(vertex, axis, side)?;
            unwalked.remove(complex.cell_at(edge)).then_some(())?;
            Some((edge, complex.step(edge, axis, side)?))
        };
        let exit = leave(2, 1).or_else(|| leave(1, 1)).or_else(|| leave(2, 0));
        let exit = exit.or_else(|| leave(1, 0)).or_else(|| leave(0, 1)).or_else(|| leave(0, 0));
        let Some((edge, far_end)) = exit else { break };
        pixels.push(P::at(complex.carrier(vertex, edge)));
        vertex = far_end;
    }
    pixels.extend(pixels.first().copied());
    pixels.dedup();
    pixels
}

/// The edges around the squares that are connected to `seed` by cells later than `birth`, the
/// lowest first.
fn outline(
    complex: &CubicalComplex,
    seed: usize,
    birth: f64,
    spare: &SpareSets,
) -> Result<Vec<usize>, OutOfMemory> {
    let [_, row, col] = complex.coordinates(seed);
    let (mut hole, mut edges) = (vec![[0, row | 1, col | 1]], Vec::new());
    // The squares that were reached, and the edges that were met from one side only.
    let mut met = spare.take(complex);
    met.toggle(complex.cell_at(hole[0]));
    let mut done = 0;
    while let Some(&square) = hole.get(done) {
        done += 1;
        let mut cross = |axis: usize, side: usize| {
            let Some(edge) = complex.step(square, axis, side) else { return Ok(()) };
            if complex.owner(edge).0 <= birth {
                met.toggle(complex.cell_at(edge));
                memory::push(&mut edges, complex.cell_at(edge))?;
            } else if let Some(next) = complex.step(edge, axis, side)
                && !met.contains(complex.cell_at(next))
            {
                met.toggle(complex.cell_at(next));
                memory::push(&mut hole, next)?;
            }
            Ok(())
        };
        [(1, 0), (2, 0), (2, 1), (1, 1)]
            .into_iter()
            .try_for_each(|(axis, side)| cross(axis, side))?;
    }
    hole.iter().for_each(|&square| met.toggle(complex.cell_at(square)));
    edges.retain(|&edge| met.remove(edge));
    spare.give_back(met);
    if let Some(lowest) = (0..edges.len()).min_by_key(|&index| edges[index]) {
        edges.swap(0, lowest);
    }
    Ok(edges)
}

/// A bit for each axis that a cycle goes round an odd number of times.
type Winding = u8;

/// A cycle around a periodic axis, near `saddle` and no later than it, whose winding is not
/// `known`. It is closed in a breadth-first tree. The saddle of such a loop's birth always has one.
fn close(
    complex: &CubicalComplex,
    saddle: usize,
    known: Winding,
) -> Result<(Vec<usize>, Winding), OutOfMemory> {
    let far_end = |edge, end| complex.boundary(edge).into_iter().fold(end, |a, b| a ^ b);
    let winding_of = |edge| {
        let at = complex.coordinates(edge);
        let wraps = |i: usize| complex.axes[i].periodic && at[i] + 1 == complex.axes[i].cells;
        Winding::from(wraps(1)) | Winding::from(wraps(2)) << 1
    };
    let start = complex.cell_at(complex.coordinates(saddle).map(|coordinate| coordinate & !1));
    let birth = complex.level(saddle);
    // For each vertex, the edge that reached it and the winding of its path.
    let mut tree = HashMap::from_iter([(start, (saddle, 0))]);
    let mut pending = VecDeque::from([(start, 0)]);
    while let Some((vertex, so_far)) = pending.pop_front() {
        tree.try_reserve(4).map_err(|_| memory::refused::<[usize; 3]>(tree.len(), 4))?;
        for edge in complex.beside(vertex).filter(|&edge| complex.level(edge) <= birth) {
            let (next, winding) = (far_end(edge, vertex), so_far ^ winding_of(edge));
            let &mut (_, other) = tree.entry(next).or_insert_with(|| {
                pending.push_back((next, winding));
                (edge, winding)
            });
            if ![0, known].contains(&(winding ^ other)) {
                let mut edges = vec![edge];
                for mut end in [vertex, next] {
                    while end != start {
                        memory::push(&mut edges, tree[&end].0)?;
                        end = far_end(tree[&end].0, end);
                    }
                }
                cancel_pairs(&mut edges);
                return Ok((edges, winding ^ other));
            }
        }
    }
    Ok((Vec::new(), 0))
}
