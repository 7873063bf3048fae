//! A filtration of your own: sublevel sets of the density around a ring-shaped trap.
//!
//! `FilteredComplex` describes the cells, and the column reducer does the rest.

use std::error::Error;

use bec_solitons::{FeatureSet, Features};
use tda_core::{ComplexError, Diagram, FilteredComplex, Filtration};
use tda_summaries::entropy;

/// Cell `2i` is sample `i`, and cell `2i + 1` is the edge from it to the next.
struct Necklace<'a>(&'a [f64]);

impl FilteredComplex for Necklace<'_> {
    fn cell_count(&self) -> usize {
        2 * self.0.len()
    }

    fn dimension(&self, cell: usize) -> usize {
        cell % 2
    }

    fn value(&self, cell: usize) -> f64 {
        self.0[cell / 2].max(self.0[cell.div_ceil(2) % self.0.len()])
    }

    fn boundary(&self, cell: usize) -> impl IntoIterator<Item = usize> {
        let ends = (cell % 2 == 1).then(|| [cell - 1, (cell + 1) % self.cell_count()]);
        ends.into_iter().flatten()
    }
}

struct AroundTrap;

impl Filtration<[f64]> for AroundTrap {
    type Error = ComplexError;

    fn persistence(&self, density: &[f64]) -> Result<Diagram, ComplexError> {
        Necklace(density).diagram()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let diagram = AroundTrap.persistence(&[0.1, 1.0, 0.2, 1.0, 0.7, 1.0, 0.6, 1.0, 0.3])?;
    println!("dips: {:?}", diagram.bars(0)?);
    println!("entropy: {:.3}", entropy(diagram.bars(0)?));
    println!("soliton features: {:.3?}", Features::new(FeatureSet::Profile).of_diagram(&diagram)?);
    Ok(())
}
