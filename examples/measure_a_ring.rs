//! Judges and measures a simulated image that resembles M87*, and shows the evidence.
//!
//! `cargo run --release --example measure_a_ring`

use bh_rings::simulate::{Scene, Shape};
use bh_rings::{RingError, RingFinder, Sky};

fn main() -> Result<(), RingError> {
    let source = Shape::ring(21.0, 4.0).dipole(0.5).orientation(160.0);
    let image = Scene::new(64, 64).shape(source).beam(6.0).noise(0.02).correlated(true).render()?;

    let finder = RingFinder::new().sky(Sky::new().pixel_scale(2.0, 2.0));
    let verdict = finder.find(&image)?;
    println!("The simulated image is a {}.", verdict.class);
    if let Some(hole) = verdict.evidence.hole {
        let (fill, depth) = (100.0 * hole.fill, hole.significance);
        println!("Its hole takes {fill:.0}% of the flux to fill, and is {depth:.1} σ deep.");
    }
    for ring in &verdict.rings {
        println!("diameter     {:.1} ± {:.1} µas", ring.diameter, ring.scatter);
        println!("width        {:.1} µas", ring.width);
        println!("orientation  {:.0}° east of north", ring.orientation);
        println!("asymmetry    {:.2}", ring.asymmetry);
    }
    Ok(())
}
