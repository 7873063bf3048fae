//! The library against closed forms, simulated images and outside tools.

mod bright;
mod classify;
mod detect;
mod features;
mod fit;
mod frame;
mod robustness;
mod shape;
mod track;
mod traps;

use bec_solitons::Cloud;
use bec_solitons::ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

const CLOUD: Cloud = Cloud {
    row: 66.3,
    col: 80.6,
    long_radius: 62.0,
    short_radius: 45.0,
    angle: 25.0,
    peak: 2.0,
    offset: 0.0,
};
const SHAPE: (usize, usize) = (132, 164);

fn noise(shape: (usize, usize), sigma: f64, seed: u64) -> Array2<f64> {
    let mut rng = Pcg64::seed_from_u64(seed);
    Array2::from_shape_simple_fn(shape, || sigma * rng.sample::<f64, _>(StandardNormal))
}

/// The angle between two lines, in degrees.
fn turn_between(a: f64, b: f64) -> f64 {
    ((a - b + 90.0).rem_euclid(180.0) - 90.0).abs()
}

fn median(values: Vec<f64>) -> f64 {
    tda_core::numeric::median(values).unwrap()
}
