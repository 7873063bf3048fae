//! Volumes, from the critical cells of a discrete gradient.
//!
//! The engine takes voxels as vertices. With voxels as cubes the complex is the dual one (arXiv
//! 2102.11397): the same engine then runs from the last voxel to the first, with the outside
//! before them all, and each of its pairs is a bar read backwards.
//!
//! 1. [`scan`] matches the cells of each voxel's [lower star](star) with one another, in vector
//!    code. The few that are left are *critical*, and have the homology of the whole.
//! 2. [`extrema`] follows the [`gradient`] from each critical edge to two critical vertices, and
//!    from each critical square to two critical cubes. Union-find on those gives H0, and H2.
//! 3. [`saddles`] traces the coboundaries between the edges and squares that are still unpaired,
//!    and the core's reducer gives H1.
//!
//! On wide plateaus the sheets of step 3 can overlap so much that their cost outgrows the volume.
//! If a sample shows that, the gradient is built again with walls that keep each sheet in one
//! block. The critical cells that the walls add pair off at equal levels, and so make no bars.
//!
//! Slabs, walks and traces are shared between threads, and joined in order.

mod bands;
mod extrema;
mod gradient;
mod grid;
mod saddles;
mod scan;
mod star;

use std::ops::Range;

use tda_core::{CellPair, ImplicitComplex, OutOfMemory, batch};

use super::bars::{Bars, Location};
use super::field::Levels;
use super::{Construction, CubicalError};
use crate::VectorLevel;
use extrema::Side;
use gradient::{Critical, Gradient};
use grid::Grid;
use saddles::Saddles;

/// Less work than this many voxels is not worth a thread.
const VOXELS_A_THREAD: usize = 1 << 16;

/// The bars of H0 up to H3, complete up to `max_dimension`. Locations count voxels in row-major
/// order.
pub(super) fn bars<P: Location>(
    volume: &dyn Levels,
    construction: Construction,
    max_dimension: usize,
    vectors: VectorLevel,
) -> Result<[Bars<P>; 4], CubicalError> {
    let grid = Grid::new(volume, construction == Construction::Squares);
    sweep(volume, grid, max_dimension, vectors)
}

fn sweep<P: Location>(
    volume: &dyn Levels,
    grid: Grid,
    max_dimension: usize,
    vectors: VectorLevel,
) -> Result<[Bars<P>; 4], CubicalError> {
    let threads = match grid.len() / VOXELS_A_THREAD {
        0 | 1 => 1,
        most => most.min(batch::threads()),
    };
    let mut sides = vec![Side::Vertices, Side::Cubes];
    if max_dimension == 0 {
        sides.remove(usize::from(!grid.is_dual));
    }
    let merge = |grid| {
        let gradient = scan::scan(volume, grid, vectors, threads)?;
        let pair = |&side: &Side| extrema::pair(&gradient, side, threads);
        let merged =
            if threads == 1 { sides.iter().map(pair).collect() } else { batch::map(&sides, pair) };
        let merged = merged.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok::<_, CubicalError>((gradient, merged))
    };
    let (mut gradient, mut merged) = merge(grid)?;
    if max_dimension > 0 && !saddles::are_traceable(&gradient, &merged[0].saddles)? {
        drop((gradient, merged));
        (gradient, merged) = merge(Grid { has_walls: true, ..grid })?;
    }

    let (mut bars, mut unpaired) = (<[Bars<P>; 4]>::default(), Vec::new());
    for (&side, merged) in sides.iter().zip(merged) {
        let extrema::Merged { pairs, essential, saddles } = merged;
        for [birth, death] in pairs {
            record(&gradient, &mut bars, side.births(), CellPair { birth, death: Some(death) })?;
        }
        if let Some(birth) = essential {
            record(&gradient, &mut bars, side.extrema(), CellPair { birth, death: None })?;
        }
        unpaired.push(saddles);
    }

    if let Ok([edges, squares]) = <[_; 2]>::try_from(unpaired) {
        let saddles = Saddles::trace(&mut gradient, edges, squares, threads)?;
        saddles.for_each_pair(|dimension, CellPair { birth, death }| {
            let birth = saddles.get(dimension, birth);
            let death = death.map(|square| saddles.get(dimension + 1, square));
            record(&gradient, &mut bars, dimension, CellPair { birth, death })
        })?;
    }
    Ok(bars)
}

/// A critical cell's level, and its index among those of its dimension.
#[derive(Clone, Copy, Debug)]
struct Event {
    level: f64,
    index: u32,
}

/// Adds the bar of a pair whose birth is a cell of `dimension` in the engine's complex.
#[inline(always)]
fn record<P: Location>(
    Gradient { grid, critical, .. }: &Gradient,
    bars: &mut [Bars<P>; 4],
    dimension: usize,
    CellPair { birth, death }: CellPair<Event>,
) -> Result<(), OutOfMemory> {
    let end = |dimension: usize, Event { level, index }| {
        let voxel = || grid.voxel(Critical::owner(critical[dimension][index as usize], grid));
        (grid.sign() * level + 0.0, if size_of::<P>() > 0 { P::at(voxel()) } else { P::default() })
    };
    let (birth, death) = (end(dimension, birth), death.map(|death| end(dimension + 1, death)));
    match (death, grid.is_dual) {
        (Some(death), false) => bars[dimension].grown()?.push([birth, death]),
        (Some(death), true) => bars[2 - dimension].grown()?.push([death, birth]),
        (None, false) => bars[dimension].grown()?.push_essential(birth),
        (None, true) => bars[3 - dimension].grown()?.push_essential(birth),
    }
    Ok(())
}

/// `0..len` in at most `parts` runs of nearly equal length.
fn split(len: usize, parts: usize) -> Vec<Range<usize>> {
    let run = len.div_ceil(parts).max(1);
    (0..len).step_by(run).map(|start| start..len.min(start + run)).collect()
}

/// Into how many jobs to split uneven work, so that no thread is left waiting.
fn jobs(threads: usize) -> usize {
    if threads == 1 { 1 } else { 8 * threads }
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;
    use proptest::prelude::*;
    use tda_core::{Diagram, Direction, FilteredComplex};

    use super::*;
    use crate::Cubical;
    use crate::cubical::field::Field;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40,
            rng_seed: prop::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// Only large volumes get walls by themselves.
        #[test]
        fn walls_change_no_bar(
            shape in [10..15usize, 10..15usize, 1..26usize].prop_shuffle(),
            draws in prop::collection::vec(any::<u16>(), 14 * 14 * 25),
            values in prop::sample::select(vec![1, 2, 5, 60_000]),
            periodic in any::<[bool; 3]>(),
            is_dual in any::<bool>(),
        ) {
            let volume = Array3::from_shape_fn(shape, |(z, y, x)| draws[(z * shape[1] + y) * shape[2] + x] % values);
            let construction = if is_dual { Construction::Squares } else { Construction::Vertices };
            let options = Cubical::sublevel().construction(construction).periodic(periodic).max_dimension(3);
            let field = Field::new(&options, &volume)?;
            let grid = Grid { has_walls: true, ..Grid::new(&field, is_dual) };
            let bars = sweep::<()>(&field, grid, 3, VectorLevel::default())?;
            let found = Diagram::new(Direction::Rising, bars.map(|bars| bars.finish(Direction::Rising).0).into())?;
            prop_assert_eq!(found, options.complex(&volume)?.diagram()?);
        }
    }
}
