//! Takes a simulated ring through the paper's method: its metronized points at one threshold, and
//! the thresholds at which its topology changes.
//!
//! `cargo run --release --example metronize`

use bh_rings::RingError;
use bh_rings::paper::{GridScan, Metronizer};
use bh_rings::simulate::{Scene, Shape};

fn main() -> Result<(), RingError> {
    let image = Scene::new(96, 96).shape(Shape::ring(60.0, 14.0).dipole(0.4)).render()?;

    let stages = Metronizer::new().metronize(&image, 0.2)?;
    for row in stages.cells.rows() {
        println!("{}", String::from_iter(row.iter().map(|&set| if set { " o" } else { " ." })));
    }
    for bar in stages.diagram()?.bars(1)? {
        println!("A hole is born at {:.2} cells and dies at {:.2}.", bar.birth, bar.death);
    }

    for change in GridScan::new().bisection(1e-3).scan(&image)?.transitions {
        let (pieces, holes) = (change.pieces[1], change.holes[1]);
        println!("From T = {:.3}: {pieces} piece(s), {holes} hole(s).", change.thresholds[1]);
    }
    Ok(())
}
