//! Each persistence engine by itself. `benches/run` times them beside the peers.

#![allow(missing_docs, reason = "criterion's macros make undocumented items")]

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use tda_core::FilteredComplex;
use tda_filtrations::smoothing::{Border, gaussian};
use tda_filtrations::{Cubical, Rips};

/// Times `job` on `count` noisy arrays in turn, so that the processor cannot learn one by heart.
fn time<R>(
    criterion: &mut Criterion,
    name: &str,
    (count, shape, sigma): (usize, (usize, usize), f64),
    job: impl Fn(&Array2<f64>) -> R,
) {
    let mut rng = Pcg64::seed_from_u64(0);
    let noise = |_| Array2::from_shape_fn(shape, |_| rng.random::<f64>());
    let smooth = |noise: Array2<f64>| gaussian(&noise, [sigma; 2], Border::Reflect).unwrap();
    let inputs = Vec::from_iter((0..count).map(noise).map(smooth));
    let mut inputs = inputs.iter().cycle();
    criterion.bench_function(name, |bencher| bencher.iter(|| job(inputs.next().unwrap())));
}

fn cubical(criterion: &mut Criterion) {
    let sweep = |image: &Array2<f64>| Cubical::sublevel().persistence(image).unwrap();
    time(criterion, "line/164", (5000, (1, 164), 0.0), sweep);
    time(criterion, "image/132x164/smooth", (100, (132, 164), 2.0), sweep);
    time(criterion, "image/132x164/noise", (100, (132, 164), 0.0), sweep);
    time(criterion, "image/1024/smooth", (2, (1024, 1024), 4.0), sweep);
    time(criterion, "image/1024/noise", (2, (1024, 1024), 0.0), sweep);
    time(criterion, "reducer/64x64", (10, (64, 64), 1.0), |image| {
        Cubical::sublevel().complex(image).unwrap().diagram().unwrap()
    });
}

fn rips(criterion: &mut Criterion) {
    let grow = |points: &Array2<f64>| Rips::new().persistence(points).unwrap();
    time(criterion, "points/60x2", (500, (60, 2), 0.0), grow);
    time(criterion, "points/5000x2", (4, (5000, 2), 0.0), grow);
    time(criterion, "points/1000x16", (4, (1000, 16), 0.0), grow);
    time(criterion, "points/10000x3/max_scale", (2, (10_000, 3), 0.0), |points| {
        Rips::new().max_scale(0.09).persistence(points).unwrap()
    });
}

criterion_group!(benches, cubical, rips);
criterion_main!(benches);
