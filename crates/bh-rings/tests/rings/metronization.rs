//! Each stage against a plain statement of its rule.

use bh_rings::Sky;
use bh_rings::paper::Metronizer;
use bh_rings::simulate::Shape;
use ndarray::{Array2, array, s};
use proptest::prelude::*;
use tda_filtrations::smoothing::{Border, gaussian};

use crate::image_of;

fn plain_threshold(image: &Array2<f64>, threshold: f64) -> Array2<bool> {
    let image = image.mapv(|pixel| pixel.max(0.0));
    let mut values = Vec::from_iter(image.iter().copied());
    values.sort_by(f64::total_cmp);
    let (total, mut sum) = (values.iter().sum::<f64>(), 0.0);
    let reaches = |value: &f64| {
        sum += value;
        sum >= threshold * total
    };
    let level = values.into_iter().find(reaches).unwrap();
    image.mapv(|pixel| total > 0.0 && pixel >= level)
}

const COMPASS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
const STEPS: [(isize, isize); 8] =
    [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)];
const ALSO: [&str; 2] = [
    "N+E E+S S+W N+W NW+N+E N+NE+W NW+S+W N+SW+W N+NE+SW+W",
    "N+E E+S S+W N+W N+E+SE E+S+SW SE+S+W NE+E+S+SW",
];
const NEVER: [&str; 2] =
    ["E+SE SE+S S+SW SW+W NW+W E+SE+S S+SW+W", "NW+N N+NE NE+E SE+S NW+W N+NE+E NW+N+W"];

/// Zhang and Suen's rule, with scikit-image's exceptions.
fn removes(pass: usize, set: [bool; 8]) -> bool {
    let is_case = |case: &str| COMPASS.map(|name| case.split('+').any(|part| part == name)) == set;
    let [n, _, e, _, s, _, w, _] = set;
    let count = set.iter().filter(|&&is_set| is_set).count();
    let runs = (0..8).filter(|&index| !set[index] && set[(index + 1) % 8]).count();
    let is_held =
        [[n, e, s], [e, s, w], [n, e, w], [n, s, w]][2 * pass..][..2].contains(&[true; 3]);
    let by_rule = (2..=6).contains(&count) && runs == 1 && !is_held;
    ALSO[pass].split(' ').any(is_case) || (by_rule && !NEVER[pass].split(' ').any(is_case))
}

fn plain_skeleton(mask: &Array2<bool>) -> Array2<bool> {
    let table = |pass| {
        (0..256).map(move |case| removes(pass, std::array::from_fn(|bit| case >> bit & 1 == 1)))
    };
    let tables = [0, 1].map(|pass| Vec::from_iter(table(pass)));
    let mut mask = mask.clone();
    loop {
        let before = mask.clone();
        for table in &tables {
            mask = Array2::from_shape_fn(mask.dim(), |(row, col)| {
                let is_set = |&(down, across)| {
                    let position = (row.wrapping_add_signed(down), col.wrapping_add_signed(across));
                    usize::from(mask.get(position) == Some(&true))
                };
                mask[(row, col)]
                    && !table[STEPS.iter().rev().fold(0, |case, step| 2 * case + is_set(step))]
            });
        }
        if mask == before {
            return mask;
        }
    }
}

/// Noise with ties, blurred by up to four pixels, on shapes that span several words.
fn images() -> impl Strategy<Value = Array2<f64>> {
    (1..40usize, 1..150usize, 0..4u8).prop_flat_map(|(rows, cols, blur)| {
        prop::collection::vec(-6..12i8, rows * cols).prop_map(move |values| {
            let noise = Array2::from_shape_vec((rows, cols), values).unwrap();
            gaussian(&noise, [f64::from(blur); 2], Border::Zero).unwrap()
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_stage_follows_its_rule(image in images(), threshold in 0.0..1.0, grid in 1..70usize) {
        let stages = Metronizer::new().grid(grid).metronize(&image, threshold).unwrap();
        prop_assert_eq!(&stages.thresholded, &plain_threshold(&image, threshold));
        prop_assert_eq!(&stages.skeleton, &plain_skeleton(&stages.thresholded));

        let side = image.nrows().max(image.ncols());
        let mut pooled = Array2::from_elem(stages.pooled.dim(), false);
        for ((row, col), _) in stages.skeleton.indexed_iter().filter(|&(_, &set)| set) {
            pooled[(row * grid / side, col * grid / side)] = true;
        }
        prop_assert_eq!(&stages.pooled, &pooled);
        prop_assert_eq!(&stages.cells, &plain_skeleton(&pooled));
    }
}

#[test]
fn the_level_is_the_first_value_at_which_the_sum_reaches_the_threshold() {
    let image = array![[1.0, 2.0, f64::NAN], [3.0, 4.0, -9.0]];
    let stages = |threshold| Metronizer::new().metronize(&image, threshold).unwrap();
    assert_eq!([0.1, 0.11, 0.3, 0.6, 1.0].map(|t| stages(t).level), [1.0, 2.0, 2.0, 3.0, 4.0]);
    assert!(stages(0.0).thresholded.iter().all(|&kept| kept));
    assert_eq!(stages(0.5).frame.negative_fraction(), 9.0 / 19.0);
}

#[test]
fn an_image_with_no_flux_has_no_points() {
    for threshold in [0.0, 0.5, 1.0] {
        let stages = Metronizer::new().metronize(&Array2::from_elem((9, 9), -1), threshold);
        assert_eq!(stages.unwrap().points().len(), 0);
    }
}

#[test]
fn cells_are_square_on_the_sky() {
    let image = image_of(120, &[Shape::ring(80.0, 8.0)]);
    let wide_pixels = Metronizer::new().sky(Sky::new().pixel_scale(2.0, 1.0));
    let stages = wide_pixels.metronize(&image.slice(s![.., ..;2]), 0.3).unwrap();
    assert_eq!((stages.cells.dim(), stages.cell_size), ((16, 16), 7.5));
    assert_eq!(wide_pixels.metronize(&image, 0.3).unwrap().cells.dim(), (8, 16));
}

#[test]
fn a_circles_hole_dies_near_root_three_radii() {
    for (side, grid) in [(64, 16), (101, 16), (250, 50)] {
        let image = image_of(side, &[Shape::ring(0.8 * side as f64, 3.0)]);
        let stages = Metronizer::new().grid(grid).metronize(&image, 0.2).unwrap();
        let diagram = stages.diagram().unwrap();
        let [hole] = diagram.bars(1).unwrap()[..] else { panic!("{diagram:?}") };
        assert!((hole.death - 3f64.sqrt() * 0.4 * grid as f64).abs() < 0.6, "{hole:?}");
    }
}

#[test]
fn the_metro_map_of_a_ring_is_one_loop() {
    let stages =
        Metronizer::new().metronize(&image_of(64, &[Shape::ring(40.0, 6.0)]), 0.3).unwrap();
    let mut links_at = vec![0; stages.points().len()];
    stages.links().into_iter().flat_map(<[usize; 2]>::from).for_each(|end| links_at[end] += 1);
    assert!(links_at.len() > 20 && links_at.iter().all(|&links| links == 2), "{links_at:?}");

    #[cfg(feature = "petgraph")]
    {
        let map = stages.metro_map();
        assert_eq!((map.node_count(), map.edge_count()), (links_at.len(), links_at.len()));
        assert_eq!(petgraph::algo::connected_components(&map), 1);
        let length: f64 = map.edge_weights().sum();
        assert!((length / (10.0 * std::f64::consts::PI) - 1.0).abs() < 0.12, "{length}");
    }
}
