//! Turns a batch of images into feature vectors and a matrix of distances, on every core.

use std::error::Error;

use ndarray::Array2;
use tda_filtrations::Cubical;
use tda_summaries::{Distance, Landscape};

fn main() -> Result<(), Box<dyn Error>> {
    let waves = |height: f64| {
        Array2::from_shape_fn((64, 64), |(row, col)| {
            height * (row as f64 / 4.0).sin() * (col as f64 / 4.0).sin()
        })
    };
    let images = [waves(1.0), waves(1.1), waves(2.0)];
    let diagrams = Cubical::sublevel().persistence_of_each(&images);
    let diagrams: Vec<_> = diagrams.into_iter().collect::<Result<_, _>>()?;

    let landscapes = Landscape::new().layers(1).resolution(8).fit(&diagrams, 1)?;
    println!("H1 landscapes:\n{:.2}", landscapes.feature_matrix(&diagrams)?);
    println!("H1 bottleneck distances:\n{:.2}", Distance::bottleneck().pairwise(&diagrams, 1)?);
    Ok(())
}
