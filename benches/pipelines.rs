//! The two tools, from a simulated image in memory to a verdict.

#![allow(missing_docs, reason = "criterion's macros make undocumented items")]

use bec_solitons::{Detector, FeatureSet, Features, Simulator};
use bh_rings::RingFinder;
use bh_rings::paper::GridScan;
use bh_rings::simulate::{Scene, Shape};
use criterion::{Criterion, criterion_group, criterion_main};

fn rings(criterion: &mut Criterion) {
    let ring = Shape::ring(21.0, 6.0).dipole(0.5);
    let image = Scene::new(64, 64).shape(ring).noise(0.02).render().unwrap();
    let (finder, scan) = (RingFinder::new(), GridScan::new());
    criterion.bench_function("rings/default", |b| b.iter(|| finder.find(&image).unwrap()));
    criterion.bench_function("rings/paper", |b| b.iter(|| scan.scan(&image).unwrap()));
}

fn solitons(criterion: &mut Criterion) {
    let image = Simulator::new().solitons(2).shot(0).unwrap().image;
    for set in [FeatureSet::Profile, FeatureSet::Loops] {
        let features = Features::new(set).offset(0.0);
        let name = format!("solitons/{set}");
        criterion.bench_function(&name, |b| b.iter(|| features.of_image(&image).unwrap()));
    }
    let detector = Detector::new();
    criterion.bench_function("solitons/detect", |b| b.iter(|| detector.detect(&image).unwrap()));
}

criterion_group!(benches, rings, solitons);
criterion_main!(benches);
