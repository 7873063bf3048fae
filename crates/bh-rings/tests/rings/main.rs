//! Tests of the crate through its public interface.

mod accuracy;
mod finder;
mod inputs;
mod metronization;
mod paper;

use bh_rings::simulate::{Scene, Shape};
use ndarray::Array2;

/// A noiseless square image of these shapes.
fn image_of(side: usize, shapes: &[Shape]) -> Array2<f64> {
    let scene = shapes.iter().fold(Scene::new(side, side), |scene, &shape| scene.shape(shape));
    scene.render().unwrap()
}
