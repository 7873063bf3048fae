//! Finds the holes of an image: how deep each is, where it is, and the loop around it.

use std::error::Error;

use ndarray::Array2;
use tda_filtrations::Cubical;

fn main() -> Result<(), Box<dyn Error>> {
    let ring = |(row, col): (usize, usize), centre: f64, radius: f64| {
        let distance = (row as f64 - 10.0).hypot(col as f64 - centre);
        (-(distance - radius).powi(2) / 2.0).exp()
    };
    let image =
        Array2::from_shape_fn((21, 44), |at| ring(at, 11.0, 7.0) + 0.5 * ring(at, 33.0, 4.0));

    // Sweeping down from the brightest level, a loop is born when its rim closes.
    let cycles = Cubical::superlevel().cycles(&image)?;
    let mut picture = Array2::from_elem(image.dim(), '.');
    let holes = cycles.located().bars(1)?.enumerate();
    for (index, hole) in holes.filter(|(_, hole)| hole.interval.lifespan() > 0.2) {
        let (rim, floor) = (hole.interval.birth, hole.interval.death);
        println!("rim at {rim:.2}, closed at pixel {:?}; floor at {floor:.2}", hole.birth_pixel);
        for pixel in cycles.cycle(index).unwrap_or_default().concat() {
            picture[pixel] = '#';
        }
    }
    for row in picture.rows() {
        println!("{}", String::from_iter(row));
    }
    Ok(())
}
