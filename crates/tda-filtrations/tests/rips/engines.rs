//! Every engine against the textbook reduction, and on inputs too large for it, against another engine.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ShapeBuilder, s};
use proptest::prelude::*;
use tda_filtrations::tda_core::FilteredComplex;
use tda_filtrations::{Diagram, Metric, Rips, RipsBuffers, VectorLevel, delay_embedding};

use crate::clouds::*;
use crate::textbook::textbook;

type Formula = fn(&[f64], &[f64]) -> f64;

pub(crate) fn metrics() -> [(Metric, Formula); 4] {
    fn gaps(a: &[f64], b: &[f64]) -> impl Iterator<Item = f64> {
        a.iter().zip(b).map(|(x, y)| (x - y).abs())
    }
    let squared: Formula = |a, b| gaps(a, b).map(|gap| gap * gap).sum();
    [
        (Metric::Euclidean, euclidean),
        (Metric::CityBlock, |a, b| gaps(a, b).sum()),
        (Metric::Chebyshev, |a, b| gaps(a, b).fold(0.0, f64::max)),
        (Metric::custom(squared), squared),
    ]
}

/// Runs `job` on every vector level, and checks that the bars come in one order too.
pub(crate) fn on_every_level(job: impl Fn(&mut RipsBuffers) -> Diagram) -> Diagram {
    let diagram = job(&mut RipsBuffers::default());
    for level in VectorLevel::available() {
        let other = job(&mut RipsBuffers::with_vector_level(level));
        assert!(other.dimensions().eq(diagram.dimensions()), "{} differs", level.name());
    }
    diagram
}

/// The planar engine follows the true geometry where distances differ only in their rounding.
fn assert_same_to_rounding(found: &Diagram, expected: &Diagram, scale: f64) {
    for dimension in 0..2 {
        let tolerance = 1e-13 * scale;
        let mut unmatched = bars_over(expected, dimension, tolerance);
        for (birth, death) in bars_over(found, dimension, tolerance) {
            let is_near = |x: f64, y: f64| x == y || (x - y).abs() <= 1e-2 * tolerance;
            let twin =
                unmatched.iter().position(|bar| is_near(bar.0, birth) && is_near(bar.1, death));
            unmatched.remove(
                twin.unwrap_or_else(|| panic!("({birth}, {death}) is not in {unmatched:?}")),
            );
        }
        assert_eq!(unmatched, []);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn matrices_equal_the_textbook(matrix in matrix(0..20), cut in cut(), dimension in 0..2usize) {
        let rips = Rips::new().max_scale(scale_at(cut, &matrix)).max_dimension(dimension);
        let found = on_every_level(|buffers| rips.persistence_of_distances_with(&matrix, buffers).unwrap());
        prop_assert_eq!(found, textbook(&rips.complex_of_distances(&matrix)?));
    }

    #[test]
    fn points_equal_the_textbook(
        points in (1..6usize).prop_flat_map(|dimension| cloud(0..22, dimension)),
        metric in 0..4usize,
        cut in cut(),
    ) {
        let (metric, formula) = metrics()[metric].clone();
        let matrix = distances(&points, formula);
        let rips = Rips::new().metric(metric).max_scale(scale_at(cut, &matrix));
        let found = on_every_level(|buffers| rips.persistence_with(&points, buffers).unwrap());
        prop_assert_eq!(&found, &textbook(&rips.complex_of_distances(&matrix)?));
        prop_assert_eq!(&found, &rips.complex(&points)?.diagram()?);
    }

    #[test]
    fn the_planar_engine_equals_the_textbook(points in cloud(1..24, 2), dimension in 0..2usize) {
        let (points, scale) = padded(&points);
        let rips = Rips::new().max_scale(scale).max_dimension(dimension);
        prop_assert_eq!(rips.persistence(&points)?, textbook(&rips.complex(&points)?));
    }

    #[test]
    fn the_lattice_engine_equals_the_sweep(
        cells in (2..33i8, 1..9u32).prop_flat_map(|(side, bits)| {
            proptest::collection::vec([0..side, -side..0], 1..=1usize << bits)
        }),
        cut in cut(),
    ) {
        let points = Array2::from(cells).mapv(f64::from);
        let matrix = distances(&points, euclidean);
        let rips = Rips::new().max_scale(scale_at(cut, &matrix));
        prop_assert_eq!(rips.persistence(&points)?, rips.persistence_of_distances(&matrix)?);
    }

    #[test]
    fn the_planar_engine_equals_the_sweep(points in distinct_in_plane(130..300), cut in cut()) {
        let matrix = distances(&points, euclidean);
        let rips = Rips::new().max_scale(scale_at(cut, &matrix));
        prop_assert_eq!(rips.persistence(&points)?, rips.persistence_of_distances(&matrix)?);
    }

    #[test]
    fn the_planar_engine_equals_the_sweep_on_awkward_shapes(points in shape(4..300)) {
        let (points, scale) = padded(&points);
        let rips = Rips::new().max_scale(scale);
        let expected = rips.persistence_of_distances(&distances(&points, euclidean))?;
        assert_same_to_rounding(&rips.persistence(&points)?, &expected, scale);
    }

    #[test]
    fn the_planar_engine_equals_the_sweep_on_delay_embeddings(
        period in prop_oneof![3.0..200.0f64, (3..40).prop_map(f64::from)],
        delay in 1..12usize,
        start in 0..1_000_000usize,
    ) {
        // A whole period gives crowds of points that differ only in their last digits.
        let wave = Array1::from_shape_fn(300, |t: usize| (TAU / period * (start + 97 * t) as f64).sin());
        let (points, scale) = padded(&delay_embedding(&wave, 2, delay)?);
        let rips = Rips::new().max_scale(scale);
        let expected = rips.persistence_of_distances(&distances(&points, euclidean))?;
        assert_same_to_rounding(&rips.persistence(&points)?, &expected, scale);
    }

    #[test]
    fn memory_order_and_number_type_do_not_matter(points in cloud(0..40, 3)) {
        let rips = Rips::new();
        let points = points.mapv(|x| x % 200.0);
        let matrix = distances(&points, euclidean);
        let expected = rips.persistence(&points)?;
        prop_assert_eq!(&rips.persistence(&points.mapv(|x| x as u8))?, &expected);
        prop_assert_eq!(&rips.persistence(&points.mapv(|x| x as f32).into_dyn())?, &expected);
        for (array, is_matrix) in [(points, false), (matrix, true)] {
            let (rows, cols) = array.dim();
            let mut fortran = Array2::zeros((rows, cols).f());
            fortran.assign(&array);
            let mut larger = Array2::from_elem((2 * rows, 3 * cols), f64::NAN);
            larger.slice_mut(s![..;-2, ..;3]).assign(&array);
            for view in [fortran.view(), larger.slice(s![..;-2, ..;3])] {
                let found = if is_matrix { rips.persistence_of_distances(&view) } else { rips.persistence(&view) };
                prop_assert_eq!(&found?, &expected);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_spanning_tree_equals_prim(
        points in cloud(700..800, 3),
        metric in 0..3usize,
        cut in cut(),
        apart in any::<bool>(),
    ) {
        // Each point is moved to a cell of its own where the lattice is small, so that none repeats.
        let (metric, formula) = metrics()[metric].clone();
        let side = points.fold(0.0, |side: f64, &x| side.max(x + 1.0));
        let shift = |(row, col): (usize, usize)| (row / 10usize.pow(col as u32) % 10) as f64 * side;
        let points = Array2::from_shape_fn(points.dim(), |at| {
            points[at] + if apart || side < 40.0 { shift(at) } else { 0.0 }
        });
        let matrix = distances(&points, formula);
        let (mut to_tree, mut lengths) = (Vec::from_iter((1..matrix.nrows()).map(|b| (matrix[(0, b)], b))), Vec::new());
        while let Some(next) = (0..to_tree.len()).min_by(|&a, &b| to_tree[a].0.total_cmp(&to_tree[b].0)) {
            let (length, a) = to_tree.swap_remove(next);
            lengths.push(length);
            to_tree.iter_mut().for_each(|(length, b)| *length = length.min(matrix[(a, *b)]));
        }
        let scale = cut.map_or(f64::INFINITY, |index| *index.get(&lengths));
        lengths.push(f64::INFINITY);
        lengths.retain(|&length| length > 0.0);
        lengths.sort_by(f64::total_cmp);
        let bar = |&length: &f64| (0.0, if length <= scale { length } else { f64::INFINITY });
        let located = Rips::new().metric(metric).max_dimension(0).max_scale(scale).locate(&points)?;
        prop_assert_eq!(bars(located.diagram(), 0), Vec::from_iter(lengths.iter().map(bar)));
        for bar in located.bars(0)? {
            prop_assert!(bar.death_points.is_none_or(|ends| matrix[ends] == bar.interval.death));
        }
    }

    #[test]
    fn each_farthest_point_is_the_farthest(points in cloud(0..40, 3), metric in 0..4usize, count in 0..50usize) {
        let (metric, formula) = metrics()[metric].clone();
        let (matrix, all) = (distances(&points, formula), 0..points.nrows());
        let sample = Rips::new().metric(metric).farthest_points(&points, count)?;
        let to = |rows: &[usize], a| rows.iter().fold(f64::INFINITY, |x, &b| x.min(matrix[(a, b)]));
        let radius = |rows: &[usize]| all.clone().fold(0.0, |x: f64, a| x.max(to(rows, a)));
        prop_assert_eq!((sample.rows.len(), sample.radius), (count.min(all.len()), radius(&sample.rows)));
        for (index, row) in sample.rows.iter().enumerate() {
            let before = &sample.rows[..index];
            prop_assert!(!before.contains(row) && to(before, *row) == radius(before));
        }
    }
}

#[test]
fn h0_alone_takes_more_points_than_a_table_could() {
    let grid = Array2::from_shape_fn((64_000, 3), |(row, col)| {
        (row / 40usize.pow(col as u32) % 40) << col
    });
    let diagram = Rips::new().max_dimension(0).persistence(&grid).unwrap();
    let components = [0.0, 1.0, 2.0, 4.0].map(|scale| diagram.betti_numbers(scale)[0]);
    assert_eq!(components, [64_000, 1600, 40, 1]);
}

#[test]
fn near_copies_cost_a_ladder_none_of_its_holes() {
    let (sin, cos) = 1f64.sin_cos();
    for noise in scattered(300 * 192, 2).exact_chunks((192, 2)) {
        // Eight copies of each end of twelve rungs, which differ in their last digits.
        let points = Array2::from_shape_fn((192, 2), |(row, col)| {
            let (x, y) = ((row % 12) as f64, 5.0 * (row / 12 % 2) as f64);
            [x * cos - y * sin, x * sin + y * cos][col] + 4e-15 * noise[(row, col)]
        });
        assert_eq!(Rips::new().persistence(&points).unwrap().betti_numbers(5.05), [1, 11]);
    }
}

#[test]
fn a_speck_beside_a_far_point_keeps_its_bars() {
    let unit = 2f64.powi(-700);
    for (metric, _) in &metrics()[..3] {
        for (points, dimension, far) in [(20, 1, 1.0), (20, 3, 1e300), (140, 2, 1.0)] {
            let rips = Rips::new().metric(metric.clone()).max_scale(0.3 * unit);
            let mut cloud = scattered(points, dimension) * unit;
            let speck = rips.persistence(&cloud.slice(s![2.., ..])).unwrap();
            cloud.slice_mut(s![..2, ..]).fill(far);
            let found = rips.persistence(&cloud).unwrap();
            assert_eq!(bars(&found, 1), bars(&speck, 1));
            assert_eq!(bars(&found, 0).len(), points - 1);
            assert_eq!(found, rips.complex(&cloud).unwrap().diagram().unwrap());
        }
    }
}

#[test]
fn a_long_line_may_span_every_magnitude() {
    let tail = Array2::from_shape_fn((70_000, 1), |(row, _)| (-0.01 * row as f64).exp());
    let located = Rips::new().locate(&tail).unwrap();
    assert_eq!(located.diagram().betti_numbers(0.0), [70_000, 0]);
    for bar in located.bars(0).unwrap().take(69_999) {
        let (a, b) = bar.death_points.unwrap();
        assert_eq!((a + 1, bar.interval.death), (b, tail[(a, 0)] - tail[(b, 0)]));
    }
}

#[test]
fn rows_of_several_blocks_equal_the_textbook() {
    // The longer rows have their columns in another order.
    for (points, scale) in [(scattered(600, 3), 0.2), (scattered(1600, 3), 0.13)] {
        let rips = Rips::new().max_scale(scale);
        let found = on_every_level(|buffers| rips.persistence_with(&points, buffers).unwrap());
        assert_eq!(found, textbook(&rips.complex(&points).unwrap()));
    }
}

#[test]
fn stopping_early_loses_no_late_loop() {
    // Small loops die long before four far clumps close a large one.
    let mut points = scattered(72, 4);
    for (row, mut point) in points.outer_iter_mut().enumerate() {
        point[0] += 10.0 * (row % 2) as f64;
        point[1] += 12.0 * (row / 2 % 2) as f64;
    }
    let found = Rips::new().persistence(&points).unwrap();
    assert_eq!(found.betti_numbers(13.0), [1, 1]);
    assert_eq!(found, Rips::new().complex(&points).unwrap().diagram().unwrap());
}

#[test]
fn the_spatial_index_finds_every_edge() {
    // Whole numbers put many pairs at exactly the maximum scale.
    let points = scattered(2200, 3).mapv(|x| (40.0 * x).floor());
    for (metric, _) in metrics() {
        let rips = Rips::new().metric(metric).max_scale(4.0);
        let expected = rips.complex(&points).unwrap().diagram().unwrap();
        assert_eq!(rips.persistence(&points).unwrap(), expected);
        let components = rips.max_dimension(0).persistence(&points).unwrap();
        assert_eq!(bars(&components, 0), bars(&expected, 0));
    }
}

#[test]
fn the_sparse_sweep_equals_the_dense_one() {
    let (points, scale) = (scattered(2500, 3), 0.17);
    let mut expected = bars(&Rips::new().persistence(&points).unwrap(), 1);
    expected.retain(|bar| bar.0 <= scale);
    expected.iter_mut().filter(|bar| bar.1 > scale).for_each(|bar| bar.1 = f64::INFINITY);
    assert_eq!(bars(&Rips::new().max_scale(scale).persistence(&points).unwrap(), 1), expected);
}

#[test]
fn buffers_and_batches_carry_nothing_over() {
    let clouds = [90, 3, 600, 0, 70, 200].map(|points| scattered(points, 3));
    let (rips, mut buffers) = (Rips::new(), RipsBuffers::default());
    for (cloud, in_batch) in clouds.iter().zip(rips.persistence_of_each(&clouds)) {
        let alone = rips.persistence(cloud);
        assert_eq!(rips.persistence_with(cloud, &mut buffers), alone);
        assert_eq!(in_batch, alone);
    }
}

#[test]
fn large_loops_end_where_the_planar_engine_ends_them() {
    // Rings that touch, each with its own size, and a third axis that keeps them from that engine.
    for (rings, noise) in [(1, 0.3), (2, 0.2), (3, 0.1), (4, 0.05), (6, 0.02)] {
        let draws = scattered(900 + rings, 3);
        let plane = Array2::from_shape_fn((draws.nrows(), 2), |(row, col)| {
            let radius = 1.0 + 0.07 * (row % rings) as f64;
            let centre = [1.9 * (row % rings / 2) as f64, 1.9 * (row % rings % 2) as f64][col];
            let around = (TAU * (draws[(row, 2)] + col as f64 / 4.0)).cos();
            centre + radius * around + noise * draws[(row, col)]
        });
        let mut space = Array2::zeros((plane.nrows(), 3));
        space.slice_mut(s![.., ..2]).assign(&plane);
        for rips in [Rips::new(), Rips::new().max_scale(1.3)] {
            let found = rips.persistence(&space).unwrap();
            assert_same_to_rounding(&found, &rips.persistence(&plane).unwrap(), 1.0);
        }
    }
}

#[test]
fn large_loops_that_become_equal_end_as_in_the_reducer() {
    // The two rims of a cylinder are joined by a few points, and merge long before they are filled.
    let draws = scattered(560, 3);
    let points = Array2::from_shape_fn((560, 3), |(row, col)| match col {
        2 if row < 8 => 0.1 * row as f64,
        2 => 0.8 * (row % 2) as f64 + 0.02 * draws[(row, 2)],
        _ => (TAU * (if row < 8 { 0.0 } else { draws[(row, 0)] } + col as f64 / 4.0)).cos(),
    });
    let found = Rips::new().max_scale(1.0).persistence(&points).unwrap();
    assert_eq!([0.5, 1.0].map(|scale| found.betti_numbers(scale)[1]), [2, 1]);
    let reduced = Rips::new().max_scale(1.0).max_dimension(2).persistence(&points).unwrap();
    assert_eq!(bars(&found, 1), bars(&reduced, 1));
}

/// Clumps at the corners of a polygon that is not quite regular, each tight enough to be a clique.
/// Whole numbers tie many lengths, and a jitter parts them only beyond the digits of an `f32`.
fn clumps(corners: usize, size: std::ops::Range<usize>) -> impl Strategy<Value = Array2<f64>> {
    let draws = prop::collection::vec(
        [0.0..1.0f64, 0.0..1.0, 0.0..1.0],
        corners * size.start..corners * size.end,
    );
    let styles = (0.05..0.4f64, prop::sample::select(&[20.0, 1e9][..]), any::<bool>());
    (draws, styles).prop_map(move |(draws, (width, unit, has_jitter))| {
        let points = Array2::from_shape_fn((draws.len(), 3), |(row, col)| {
            let turn = TAU * (row % corners) as f64 / corners as f64;
            let x = unit * ([turn.cos(), 1.1 * turn.sin(), 0.0][col] + width * draws[row][col]);
            x.floor() + if has_jitter { 1e-9 * x.fract() } else { 0.0 }
        });
        distances(&points, euclidean)
    })
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_loop_that_is_followed_on_cliques_equals_the_textbook(matrix in clumps(4, 23..25)) {
        let found = on_every_level(|buffers| Rips::new().persistence_of_distances_with(&matrix, buffers).unwrap());
        prop_assert_eq!(found, textbook(&Rips::new().complex_of_distances(&matrix)?));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn loops_that_are_followed_on_cliques_equal_the_reducer(
        first in (4..9usize).prop_flat_map(|corners| clumps(corners, 26..34)),
        second in (4..7usize).prop_flat_map(|corners| clumps(corners, 26..34)),
        cut in cut(),
    ) {
        // Two polygons that share a point, so that two loops live.
        let (n, unit) = (first.nrows(), first[(0, 1)] / second[(0, 1)]);
        let side = n + second.nrows();
        let matrix = Array2::from_shape_fn((side, side), |(a, b)| match (a.min(b), a.max(b)) {
            (a, b) if b < n => first[(a, b)],
            (a, b) if a >= n => unit * second[(a - n, b - n)],
            (a, b) => first[(a, 0)] + unit * second[(0, b - n)],
        });
        let rips = Rips::new().max_scale(scale_at(cut, &matrix));
        let found = rips.persistence_of_distances(&matrix)?;
        prop_assert_eq!(bars(&found, 1), bars(&rips.max_dimension(2).persistence_of_distances(&matrix)?, 1));
    }
}

#[test]
fn the_spokes_of_a_wheel_start_the_bars_that_the_sweep_finds() {
    let turns = scattered(200, 1);
    let wheel = Array2::from_shape_fn((200, 2), |(row, col)| {
        f64::from(row > 0) * (TAU * (turns[(row, 0)] + col as f64 / 4.0)).cos()
    });
    let expected = Rips::new().persistence_of_distances(&distances(&wheel, euclidean)).unwrap();
    assert_same_to_rounding(&Rips::new().persistence(&wheel).unwrap(), &expected, 1.0);
}
