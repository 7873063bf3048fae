//! A diagram with the locations and cycles of its long bars, as plain data.
//!
//! A [`LocatedDiagram`] has a type for each filtration, and traces a cycle when it is asked to. An
//! [`AnnotatedDiagram`] has one type for all, and holds what was traced. It is what `tda diagram`
//! prints and what Python gets.
//!
//! ```
//! use ndarray::array;
//! use tda_filtrations::Cubical;
//! use tda_filtrations::annotated::Annotator;
//!
//! let craters = array![[9, 9, 9, 9, 9], [9, 1, 9, 8, 9], [9, 9, 9, 9, 9]];
//! let deep = Annotator::lifespan_above(2.0).cubical_cycles(Cubical::superlevel().cycles(&craters)?)?;
//! let [(_, Some(floor))] = deep.annotations.locations[1][..] else { panic!() };
//! assert_eq!(floor.numbers(), [1, 1]);
//! assert_eq!(deep.annotations.cycles[0].len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "serde")]
mod saved;

use std::collections::BTreeSet;

use tda_core::{CycleError, Diagram, Interval, LocatedDiagram, Locator, Tracer, memory};

use crate::cubical::{self, Cycles, Pixel};
use crate::rips;

/// About what an index in a cycle takes, here and as text.
const BYTES_PER_INDEX: usize = 80;

/// A diagram and its annotations.
///
/// With the `serde` feature it saves as the diagram does, with `h0_locations`, `h1_cycles` and so on.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "saved::Unchecked"))]
pub struct AnnotatedDiagram {
    /// The bars that were kept.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub diagram: Diagram,
    /// What is known of each.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub annotations: Annotations,
}

/// Lists that follow the order of a diagram's bars. Each is empty unless it was asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// For each dimension, where each bar is born, and where it dies unless it is essential.
    pub locations: Vec<Vec<(Location, Option<Location>)>>,
    /// For each dimension from H1 up, the cycle of each bar.
    pub cycles: Vec<Vec<Cycle>>,
}

/// A pixel, a voxel or a pair of points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    numbers: [u32; 3],
    len: u8,
}

impl Location {
    /// The pixel's row and column, the voxel's plane, row and column, or the two points.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers[..usize::from(self.len)]
    }

    fn of<P: Pixel>(pixel: P) -> Self {
        let mut numbers = pixel.index().map(|number| number as u32);
        numbers.rotate_left(3 - P::AXES);
        Self { numbers, len: P::AXES as u8 }
    }
}

/// A representative cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(untagged))]
pub enum Cycle {
    /// In a cloud, the closed walks of a loop, and the simplices of a cycle above H1. In an array,
    /// the voxels that carry a cycle above H1.
    Indices(Vec<Vec<usize>>),
    /// In an array, the closed walks of a loop.
    Walks(Vec<Vec<Location>>),
}

impl Cycle {
    fn len(&self) -> usize {
        match self {
            Self::Indices(lists) => lists.iter().map(Vec::len).sum(),
            Self::Walks(walks) => walks.iter().map(Vec::len).sum(),
        }
    }
}

impl Annotations {
    /// For the diagram of a subset of a cloud, gives each point its row in the whole cloud: point
    /// `i` becomes `rows[i]`.
    ///
    /// # Panics
    /// If `rows` is shorter than the subset.
    pub fn renumber_points(&mut self, rows: &[usize]) {
        let ends = self.locations.iter_mut().flatten().flat_map(|(a, b)| [Some(a), b.as_mut()]);
        for point in ends.flatten().flat_map(|location| &mut location.numbers[..2]) {
            *point = rows[*point as usize] as u32;
        }
        for cycle in self.cycles.iter_mut().flatten() {
            if let Cycle::Indices(lists) = cycle {
                lists.iter_mut().flatten().for_each(|point| *point = rows[*point]);
            }
        }
    }
}

/// A located bar of either filtration.
pub trait Bar {
    /// The bar, and the locations of its birth and its death.
    fn parts(self) -> (Interval, Location, Option<Location>);
}

impl<P: Pixel> Bar for cubical::LocatedBar<P> {
    fn parts(self) -> (Interval, Location, Option<Location>) {
        (self.interval, Location::of(self.birth_pixel), self.death_pixel.map(Location::of))
    }
}

impl Bar for rips::LocatedBar {
    fn parts(self) -> (Interval, Location, Option<Location>) {
        (self.interval, Location::of(self.birth_points), self.death_points.map(Location::of))
    }
}

/// Keeps the long bars of a result, and locates and traces only those.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Annotator {
    cutoff: f64,
}

impl Annotator {
    /// Keeps the bars whose lifespans are strictly above `cutoff`.
    pub const fn lifespan_above(cutoff: f64) -> Self {
        Self { cutoff }
    }

    fn keeps(self, bar: Interval) -> bool {
        bar.lifespan() > self.cutoff
    }

    /// The bars alone.
    #[inline]
    pub fn plain(self, mut diagram: Diagram) -> AnnotatedDiagram {
        if self.cutoff > 0.0 {
            diagram.retain(|_, bar| self.keeps(bar));
        }
        AnnotatedDiagram { diagram, annotations: Annotations::default() }
    }

    /// The bars with their locations.
    ///
    /// # Errors
    /// [`CycleError::OutOfMemory`].
    pub fn located<L: Locator<Bar: Bar>>(
        self,
        located: LocatedDiagram<L>,
    ) -> Result<AnnotatedDiagram, CycleError> {
        let of_dimension = |dimension| {
            let kept = located.bars(dimension)?.map(Bar::parts).filter(|bar| self.keeps(bar.0));
            Ok(memory::collect(kept.map(|(_, birth, death)| (birth, death)))?)
        };
        let dimensions = 0..located.diagram().dimensions().len();
        let locations = dimensions.map(of_dimension).collect::<Result<_, CycleError>>()?;
        let mut annotated = self.plain(located.into_diagram());
        annotated.annotations.locations = locations;
        Ok(annotated)
    }

    /// The bars of an array with their locations and cycles.
    ///
    /// # Errors
    /// [`CycleError::OutOfMemory`].
    pub fn cubical_cycles<P: Pixel>(
        self,
        cycles: Cycles<P>,
    ) -> Result<AnnotatedDiagram, CycleError> {
        self.traced(cycles, |tracer, dimension, cells| {
            if dimension == 1 {
                let walk = |walk: Vec<P>| walk.into_iter().map(Location::of).collect();
                return Cycle::Walks(tracer.walks(&cells).into_iter().map(walk).collect());
            }
            let voxels = cells.into_iter().filter_map(|cell| tracer.complex().voxel(cell));
            let index = |voxel| <[usize; 3]>::from(voxel)[3 - P::AXES..].to_vec();
            Cycle::Indices(BTreeSet::from_iter(voxels).into_iter().map(index).collect())
        })
    }

    /// The bars of a cloud with their locations and cycles.
    ///
    /// # Errors
    /// [`CycleError::OutOfMemory`], or [`CycleError::NotSaved`] for a diagram that was loaded.
    pub fn rips_cycles(
        self,
        located: rips::LocatedDiagram,
    ) -> Result<AnnotatedDiagram, CycleError> {
        self.traced(located, |tracer, dimension, simplices| {
            Cycle::Indices(if dimension == 1 { tracer.walks(&simplices) } else { simplices })
        })
    }

    fn traced<L: Tracer<Bar: Bar>>(
        self,
        located: LocatedDiagram<L>,
        describe: impl Fn(&L, usize, Vec<L::Face>) -> Cycle,
    ) -> Result<AnnotatedDiagram, CycleError> {
        let (mut cycles, mut bytes, mut checked) = (Vec::new(), 0, 0);
        for (dimension, bars) in located.diagram().dimensions().enumerate().skip(1) {
            let mut found = Vec::new();
            for bar in (0..bars.len()).filter(|&bar| self.keeps(bars[bar])) {
                let cells = located.representative(dimension, bar)?;
                let cycle = describe(located.locator(), dimension, cells);
                // Cycles are many small allocations, so room for them all is checked ahead.
                bytes += BYTES_PER_INDEX * cycle.len();
                if bytes > checked {
                    checked = bytes + bytes / 4;
                    memory::check(checked as f64)?;
                }
                memory::push(&mut found, cycle)?;
            }
            cycles.push(found);
        }
        let mut annotated = self.located(located)?;
        annotated.annotations.cycles = cycles;
        Ok(annotated)
    }
}
