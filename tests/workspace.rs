//! The crates together, as a user's own code sees them.

use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

use approx::assert_relative_eq;
use bec_solitons::{FeatureSet, Features};
use ndarray::{Array2, array};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use tda_core::{ComplexError, Diagram, FilteredComplex, Filtration, SimplicialComplex};
use tda_filtrations::{Cubical, Rips};
use tda_summaries::{Distance, Selection, entropy};

/// Sublevel sets of samples around a circle.
struct Circular;

impl Filtration<Vec<f64>> for Circular {
    type Error = ComplexError;

    fn persistence(&self, samples: &Vec<f64>) -> Result<Diagram, ComplexError> {
        let simplices = (0..samples.len()).flat_map(|i| {
            let next = (i + 1) % samples.len();
            [(vec![next, i], samples[i].max(samples[next])), (vec![i], samples[i])]
        });
        SimplicialComplex::new(simplices)?.diagram()
    }
}

#[test]
fn an_outside_filtration_goes_through_the_summaries_and_the_soliton_features() {
    // The last sample belongs to the first dip, which only a circle can tell.
    let samples = vec![0.0, 9.0, 1.0, 9.0, 6.0, 9.0, 5.0, 9.0, 2.0];
    let diagram = Circular.persistence_of_each(&[samples]).remove(0).unwrap();

    let dips = Selection::new().drop_longest(2).select(diagram.bars(0).unwrap()).unwrap();
    let expected = 7f64.ln() - (3.0 * 3f64.ln() + 4.0 * 4f64.ln()) / 7.0;
    assert_relative_eq!(entropy(&dips), expected, epsilon = 1e-12);

    let features = Features::new(FeatureSet::Profile).of_diagram(&diagram).unwrap();
    let expected = [expected, 7.0, 5.0, 91f64.cbrt(), 337f64.powf(0.25), 4.0];
    assert_relative_eq!(features[..], expected[..], epsilon = 1e-12);
}

#[test]
fn our_filtrations_serve_where_any_filtration_does() {
    fn loops<I, F: Filtration<I>>(filtration: F, input: I) -> usize {
        filtration.persistence(&input).unwrap().bars(1).unwrap().len()
    }
    assert_eq!(loops(Cubical::sublevel(), array![[0, 0, 0], [0, 1, 0], [0, 0, 0]]), 1);
    assert_eq!(loops(Rips::new(), array![[0, 0], [0, 1], [1, 1], [1, 0]]), 1);
}

#[test]
fn a_circle_has_one_hole_that_dies_near_root_three_radii() {
    for (points, radius) in [(40, 0.3), (100, 7.0), (1000, 250.0)] {
        let circle = Array2::from_shape_fn((points, 2), |(i, axis)| {
            radius * (TAU * (i as f64 / points as f64 + axis as f64 / 4.0)).cos()
        });
        let diagram = Rips::new().persistence(&circle).unwrap();
        let long = Selection::new().lifespan_above(1e-9 * radius);
        let [hole] = long.select(diagram.bars(1).unwrap()).unwrap()[..] else {
            panic!("{diagram:?}")
        };
        assert_relative_eq!(hole.death, 3f64.sqrt() * radius, max_relative = 2.0 / points as f64);
    }
}

#[test]
fn a_diagram_moves_no_further_than_the_pixels_do() {
    let mut rng = Pcg64::seed_from_u64(3);
    for case in 0..200 {
        let shape = (rng.random_range(1..25), rng.random_range(1..25));
        let image = Array2::from_shape_fn(shape, |_| f64::from(rng.random_range(0..40)));
        let largest = rng.random_range(0..6);
        let moved = image.mapv(|pixel| pixel + f64::from(rng.random_range(-largest..=largest)));
        let options = if case % 2 == 0 { Cubical::sublevel() } else { Cubical::superlevel() };
        let options = options.periodic([case % 3 == 0, case % 5 == 0]);
        let [a, b] = [&image, &moved].map(|image| options.persistence(image).unwrap());
        for dimension in 0..2 {
            let distance = Distance::bottleneck().between(&a, &b, dimension).unwrap();
            assert!(distance <= largest.into(), "case {case}: {distance} > {largest}");
        }
    }
}

#[test]
fn a_batch_gives_the_same_bars_in_the_same_order_as_single_calls() {
    let mut rng = Pcg64::seed_from_u64(4);
    let mut draw = |shape| Array2::from_shape_fn(shape, |_| rng.random::<f64>());
    let arrays = Vec::from_iter((0..60).map(|i| draw((20 + 3 * i, 2 + i % 4))));
    let (cubical, rips) = (Cubical::sublevel(), Rips::new());
    let singly = Vec::from_iter(arrays.iter().map(|image| cubical.persistence(image)));
    assert_eq!(format!("{:?}", cubical.persistence_of_each(&arrays)), format!("{singly:?}"));
    let singly = Vec::from_iter(arrays.iter().map(|points| rips.persistence(points)));
    assert_eq!(format!("{:?}", rips.persistence_of_each(&arrays)), format!("{singly:?}"));
}

#[test]
fn every_page_with_rust_in_it_is_a_doctest() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() && fs::read_to_string(&path).unwrap().contains("```rust") {
            let listed = format!("\"../docs/{}\"", path.file_name().unwrap().display());
            assert!(include_str!("../src/lib.rs").contains(&listed), "src/lib.rs lacks {listed}");
        }
    }
}
