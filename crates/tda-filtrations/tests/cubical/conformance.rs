//! The fast engines equal the textbook reduction, however the image is stored or run.

use ndarray::{Array2, ShapeBuilder, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{Rng, SeedableRng};
use tda_filtrations::cubical::{Construction, CubicalBuffers};
use tda_filtrations::smoothing::{Border, gaussian};
use tda_filtrations::{Cubical, Diagram, Interval, VectorLevel};

use crate::textbook::textbook;

pub(crate) fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub(crate) fn all_options() -> impl Iterator<Item = Cubical> {
    [Cubical::sublevel(), Cubical::superlevel()].into_iter().flat_map(|options| {
        [Construction::Squares, Construction::Vertices].map(|c| options.clone().construction(c))
    })
}

/// Images of few values (so ties and plateaus), of many, and with infinities; some are smoothed.
pub(crate) fn images(
    shapes: impl Strategy<Value = (usize, usize)>,
) -> impl Strategy<Value = Array2<f64>> {
    let values = prop::sample::select(vec![2, 3, 5, 30, 1_000_000]);
    (shapes, values, 0..4).prop_flat_map(|((rows, cols), values, style)| {
        prop::collection::vec(0..values, rows * cols).prop_map(move |pixels| {
            let image = Array2::from_shape_vec((rows, cols), pixels).unwrap();
            match style {
                0 => gaussian(&image, [1.5; 2], Border::Reflect).unwrap().round(),
                1 => image.mapv(|pixel| match pixel % 7 {
                    0 => f64::INFINITY,
                    4 => f64::NEG_INFINITY,
                    _ => f64::from(pixel),
                }),
                _ => image.mapv(|pixel| f64::from(pixel - values / 2)),
            }
        })
    })
}

fn shapes() -> impl Strategy<Value = (usize, usize)> {
    prop_oneof![
        4 => (1..12usize, 1..12usize),
        2 => (12..70usize, 12..70usize),
        1 => (Just(1), prop_oneof![1015..1030usize, 2..3200usize]),
        1 => (1..4usize, 200..900usize),
        1 => (200..900usize, 1..4usize),
    ]
}

pub(crate) fn bits(diagram: &Diagram) -> Vec<Vec<[u64; 2]>> {
    let ends = |bar: &Interval| [bar.birth.to_bits(), bar.death.to_bits()];
    diagram.dimensions().map(|bars| bars.iter().map(ends).collect()).collect()
}

fn assert_equals_textbook(image: &Array2<f64>, periodic: [bool; 2]) {
    for options in all_options() {
        let options = options.periodic(periodic).max_dimension(2);
        let reduced = textbook(&options.complex(image).unwrap());
        let fast = options.persistence(image).unwrap();
        assert_eq!(bits(&fast.sorted()), bits(&reduced.sorted()), "{options:?}");
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn equals_the_textbook(image in images(shapes())) {
        assert_equals_textbook(&image, [false; 2]);
    }

    #[test]
    fn periodic_axes_equal_the_textbook(
        image in images(prop_oneof![(1..5usize, 1..5usize), (1..30usize, 1..30usize)]),
        periodic in prop::sample::select(vec![[true, false], [false, true], [true, true]]),
    ) {
        assert_equals_textbook(&image, periodic);
    }

    #[test]
    fn every_vector_level_and_reused_buffers_give_the_same_bits(image in images(shapes())) {
        for level in VectorLevel::available() {
            let mut buffers = CubicalBuffers::with_vector_level(level);
            for options in all_options() {
                for view in [image.view(), image.t()] {
                    let reused = options.persistence_with(&view, &mut buffers).unwrap();
                    assert_eq!(bits(&reused), bits(&options.persistence(&view).unwrap()));
                }
            }
        }
    }

    #[test]
    fn every_memory_order_gives_the_same_bars_and_pixels(image in images(shapes())) {
        let (rows, cols) = image.dim();
        let mut fortran = Array2::zeros((rows, cols).f());
        fortran.assign(&image);
        let mut larger = Array2::from_elem((2 * rows + 1, 3 * cols), f64::NAN);
        larger.slice_mut(s![1..;-2, ..;-3]).assign(&image);
        for options in all_options() {
            let located = options.locate(&image).unwrap();
            for view in [fortran.view(), larger.slice(s![1..;-2, ..;-3])] {
                let other = options.locate(&view).unwrap();
                assert_eq!(bits(other.diagram()), bits(located.diagram()));
                assert_eq!(other, located);
            }
        }
    }

    #[test]
    fn located_pixels_hold_the_ends_of_their_bars(image in images(shapes()), wrap in any::<bool>()) {
        for options in all_options() {
            let options = options.periodic([wrap, false]);
            let located = options.locate(&image).unwrap();
            assert_eq!(located.diagram(), &options.persistence(&image).unwrap());
            for bar in located.bars(0).unwrap().chain(located.bars(1).unwrap()) {
                assert_eq!(image[bar.birth_pixel], bar.interval.birth);
                let never = located.diagram().direction().never();
                assert_eq!(bar.death_pixel.map_or(never, |pixel| image[pixel]), bar.interval.death);
            }
        }
    }
}

#[test]
fn long_walks_and_slow_contractions_equal_the_textbook() {
    let jitter = |row: usize, col: usize| ((row * 7919 + col * 104_729) % 1009) as f64 / 1009.0;
    let patterns: [&dyn Fn(usize, usize) -> f64; 5] = [
        &|row, col| ((row + col) % 2) as f64,
        // One valley that winds through the whole image, between rough walls.
        &|row, col| match (row % 4, col) {
            (0, _) => (row * 150 + col) as f64,
            (2, _) => (row * 150 + 149 - col) as f64,
            (1, 149) | (3, 0) => (row * 150 + 75) as f64,
            _ => 1e5 + jitter(row, col),
        },
        &|row, col| f64::from(jitter(row, col) < 0.03),
        // Nested bars, of which a round of contraction can end only the innermost.
        &|row, col| (row * 150 + col) as f64 * if col % 2 == 0 { 1.0 } else { -1.0 },
        &|row, col| {
            let (y, x) = (row as f64 - 60.3, col as f64 - 75.6);
            (x.hypot(y) - y.atan2(x)).cos() + x.hypot(y) / 100.0
        },
    ];
    for pattern in patterns {
        let image = Array2::from_shape_fn((120, 150), |(row, col)| pattern(row, col));
        assert_equals_textbook(&image, [false; 2]);
    }
}

#[test]
fn images_of_several_bands_equal_the_textbook() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(7);
    for (shape, values) in [((19, 530), 3), ((140, 63), 1000), ((2100, 3), 2)] {
        let image = Array2::from_shape_simple_fn(shape, || f64::from(rng.random_range(0..values)));
        for periodic in [[false, false], [true, true], [values == 3, values != 3]] {
            assert_equals_textbook(&image, periodic);
        }
    }
}
