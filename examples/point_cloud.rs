//! Measures the hole in a cloud of points, and saves its diagram.

use std::error::Error;
use std::f64::consts::TAU;

use ndarray::Array2;
use tda_filtrations::Rips;

fn main() -> Result<(), Box<dyn Error>> {
    let on_circle = |i: u32| (TAU * f64::from(i) / 12.0).sin_cos();
    let points =
        Array2::from(Vec::from_iter((0..12).map(on_circle).map(|(y, x)| [5.0 * x, 5.0 * y])));

    let diagram = Rips::new().persistence(&points)?;
    for hole in diagram.bars(1)? {
        // A circle is filled when an equilateral triangle fits, whose side is √3 radii.
        println!("widest gap {:.2}, radius {:.2}", hole.birth, hole.death / 3f64.sqrt());
    }
    println!("pieces and holes at scale 4: {:?}", diagram.betti_numbers(4.0));
    println!("{}", diagram.to_json());
    Ok(())
}
