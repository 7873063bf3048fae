//! H2 and above, vertex values, sparse matrices and the cosine metric.

use std::collections::HashMap;

use approx::assert_abs_diff_eq;
use ndarray::{Array2, Axis, array, concatenate};
use proptest::prelude::*;
use tda_core::{FilteredComplex, SimplicialComplex};
use tda_filtrations::rips::{LocatedDiagram, Metric};
use tda_filtrations::{Diagram, Rips, RipsError};

use crate::clouds::*;
use crate::engines::{metrics, on_every_level};
use crate::textbook::{Textbook, textbook};

/// Every subset of the points, at its largest entry. The diagonal counts too.
fn cliques(matrix: &Array2<f64>, max_dimension: usize, max_scale: f64) -> SimplicialComplex {
    let points = matrix.nrows();
    let subsets = (1..1u32 << points).filter(|set| set.count_ones() as usize <= max_dimension + 2);
    let simplices = subsets.map(|set| {
        let vertices = Vec::from_iter((0..points).filter(|point| set >> point & 1 == 1));
        let entries = vertices.iter().flat_map(|&a| vertices.iter().map(move |&b| matrix[(a, b)]));
        let value = entries.fold(f64::NEG_INFINITY, f64::max);
        (vertices, value)
    });
    let complex =
        SimplicialComplex::new(simplices.filter(|simplex| simplex.1 <= max_scale.min(f64::MAX)));
    complex.unwrap().with_max_dimension(max_dimension)
}

fn expected(matrix: &Array2<f64>, max_dimension: usize, max_scale: f64) -> Diagram {
    textbook(&cliques(matrix, max_dimension, max_scale)).with_max_scale(max_scale).unwrap()
}

/// Matrices in which each point is far from one other, as in a cross-polytope, which is a sphere.
fn hollow(points: std::ops::Range<usize>) -> impl Strategy<Value = Array2<f64>> {
    (matrix(points), 0.0..2.0f64).prop_map(|(mut matrix, push)| {
        let top = matrix.iter().filter(|x| x.is_finite()).fold(1.0, |top: f64, &x| top.max(x));
        matrix
            .indexed_iter_mut()
            .filter(|((a, b), _)| a ^ b == 1)
            .for_each(|(_, x)| *x += (push * top).floor());
        matrix
    })
}

fn triplets(matrix: &Array2<f64>) -> impl Iterator<Item = (usize, usize, f64)> {
    matrix.indexed_iter().map(|((row, col), &value)| (row, col, value))
}

fn check_cycles(
    located: &LocatedDiagram,
    matrix: &Array2<f64>,
    complex: &impl FilteredComplex,
    vertices: impl Fn(usize) -> Vec<usize>,
) {
    let cells =
        HashMap::<_, _>::from_iter((0..complex.cell_count()).map(|cell| (vertices(cell), cell)));
    let textbook = Textbook::new(complex);
    for dimension in 1..located.diagram().dimensions().len() {
        for (index, bar) in located.bars(dimension).unwrap().enumerate() {
            assert_eq!(matrix[bar.birth_points], bar.interval.birth);
            assert_eq!(
                bar.death_points.map_or(f64::INFINITY, |ends| matrix[ends]),
                bar.interval.death
            );
            let simplices = located.representative(dimension, index).unwrap();
            let cycle = Vec::from_iter(simplices.iter().map(|simplex| cells[simplex]));
            assert_eq!(textbook.life_of(dimension, &cycle), bar.interval);
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn matrices_equal_the_textbook(matrix in hollow(0..12), cut in cut(), top in 2..6usize) {
        let scale = scale_at(cut, &matrix);
        let rips = Rips::new().max_scale(scale).max_dimension(top);
        let found = on_every_level(|buffers| rips.persistence_of_distances_with(&matrix, buffers).unwrap());
        prop_assert_eq!(&found, &expected(&matrix, top, scale));

        let (located, complex) = (rips.locate_in_distances(&matrix)?, cliques(&matrix, top, scale));
        prop_assert_eq!(located.diagram(), &found);
        check_cycles(&located, &matrix, &complex, |cell| complex.vertices(cell).unwrap().to_vec());
        crate::cycles::check(&located, &matrix);
    }

    /// `locate` collapses no edges.
    #[test]
    fn edge_collapse_changes_no_bar(points in (2..6usize).prop_flat_map(|axes| cloud(20..45, axes)), cut in cut()) {
        let rips = Rips::new().max_scale(scale_at(cut, &distances(&points, euclidean))).max_dimension(3);
        prop_assert_eq!(rips.persistence(&points)?, rips.locate(&points)?.into_diagram());
    }

    /// Lone points make the graph sparse, and so many of them make the keys of H4 wide.
    #[test]
    fn sparse_matrices_equal_the_textbook(matrix in hollow(0..12), cut in cut(), top in 1..6usize) {
        let (scale, lone) = (scale_at(cut, &matrix), if top < 4 { 100 } else { 40_000 });
        let rips = Rips::new().max_scale(scale).max_dimension(top);
        let located = rips.locate_in_triplets(matrix.nrows() + lone, triplets(&matrix))?;
        let complex = cliques(&matrix, top, scale);
        check_cycles(&located, &matrix, &complex, |cell| complex.vertices(cell).unwrap().to_vec());

        let (mut found, mut left) = (located.into_diagram(), lone);
        found.retain(|k, bar| k > 0 || bar.is_finite() || left.checked_sub(1).map(|n| left = n).is_none());
        prop_assert_eq!(found, expected(&matrix, top, scale));
    }

    #[test]
    fn points_equal_the_textbook(
        points in (1..7usize).prop_flat_map(|dimension| cloud(0..20, dimension)),
        metric in 0..4usize,
        cut in cut(),
    ) {
        let (metric, formula) = metrics()[metric].clone();
        let matrix = distances(&points, formula);
        let rips = Rips::new().metric(metric).max_scale(scale_at(cut, &matrix)).max_dimension(2);
        let (located, complex) = (rips.locate(&points)?, rips.complex_of_distances(&matrix)?);
        prop_assert_eq!(located.diagram(), &textbook(&complex));
        check_cycles(&located, &matrix, &complex, |cell| complex.vertices(cell).unwrap().to_vec());
    }

    #[test]
    fn vertex_values_equal_the_textbook(
        mut matrix in hollow(0..10),
        values in prop::collection::vec(prop::sample::select(vec![-3.0, 0.0, 1.0, 2.5, 4.0, 9e4, f64::INFINITY]), 10),
        cut in cut(),
        top in 0..3usize,
    ) {
        let scale = scale_at(cut, &matrix);
        matrix.diag_mut().iter_mut().zip(values).for_each(|(entry, value)| *entry = value);
        let (rips, expected) = (Rips::new().max_scale(scale).max_dimension(top), expected(&matrix, top, scale));
        prop_assert_eq!(&rips.persistence_of_triplets(matrix.nrows(), triplets(&matrix))?, &expected);
        let rips = rips.vertex_values(matrix.diag());
        prop_assert_eq!(&rips.persistence_of_distances(&matrix)?, &expected);
        prop_assert_eq!(&rips.complex_of_distances(&matrix)?.diagram()?, &expected);
        for bar in rips.locate_in_distances(&matrix)?.bars(0)? {
            prop_assert_eq!(matrix[bar.birth_points], bar.interval.birth);
        }
    }

    #[test]
    fn the_distance_to_measure_follows_its_definition(
        points in (1..4usize).prop_flat_map(|dimension| cloud(8..60, dimension)),
        neighbours in 1..9usize,
    ) {
        let matrix = distances(&points, euclidean);
        let weights = matrix.map_axis(Axis(1), |row| {
            let mut squares = Vec::from_iter(row.iter().map(|x| x * x));
            squares.sort_by(f64::total_cmp);
            (squares[..neighbours].iter().sum::<f64>() / neighbours as f64).sqrt()
        });
        let weighted = Array2::from_shape_fn(matrix.dim(), |(a, b)| {
            (matrix[(a, b)] + weights[a] + weights[b]).max(2.0 * weights[a].max(weights[b]))
        });
        let expected = Rips::new().vertex_values(weighted.diag()).persistence_of_distances(&weighted)?;
        let rips = Rips::new().distance_to_measure(neighbours);
        let found = rips.persistence(&points)?;
        assert_close(&found, &expected, weighted.fold(1.0, |top, &x| x.max(top)));
        prop_assert_eq!(&rips.persistence_of_distances(&matrix)?, &found);
        prop_assert_eq!(&rips.persistence_of_triplets(matrix.nrows(), triplets(&matrix))?, &found);
    }
}

/// Checks that the Betti numbers agree but within rounding of the ends of bars.
fn assert_close(found: &Diagram, expected: &Diagram, scale: f64) {
    let bars = found.dimensions().chain(expected.dimensions()).flatten();
    let mut ends = Vec::from_iter(bars.flat_map(|bar| [bar.birth, bar.death.min(2.0 * scale)]));
    ends.sort_by(f64::total_cmp);
    for gap in ends.windows(2).filter(|gap| gap[1] - gap[0] > 1e-12 * scale) {
        let middle = gap[0].midpoint(gap[1]);
        assert_eq!(found.betti_numbers(middle), expected.betti_numbers(middle), "at {middle}");
    }
}

#[test]
fn a_cross_polytope_is_one_sphere() {
    for axes in 2..10 {
        let points = concatenate![Axis(0), Array2::<f64>::eye(axes), -Array2::<f64>::eye(axes)];
        let diagram = Rips::new().max_dimension(12).persistence(&points).unwrap();
        for dimension in 1..=12 {
            let sphere = (dimension + 1 == axes).then_some((2f64.sqrt(), 2.0));
            assert_eq!(bars(&diagram, dimension), Vec::from_iter(sphere));
        }
    }
}

/// Adamaszek and Adams: n points on a circle, joined to k on each side, are a wedge of n − 2k − 1
/// spheres of dimension 2l if k/n = l/(2l + 1), and between such ratios one of dimension 2l + 1.
#[test]
fn points_on_a_circle_pass_through_the_odd_spheres() {
    let hops = Array2::from_shape_fn((15, 15), |(a, b)| a.abs_diff(b).min(15 - a.abs_diff(b)));
    let diagram = Rips::new().max_dimension(5).persistence_of_distances(&hops).unwrap();
    assert_eq!(diagram.betti_numbers(4.0), [1, 1, 0, 0, 0, 0]);
    assert_eq!(diagram.betti_numbers(5.0), [1, 0, 4, 0, 0, 0]);
    assert_eq!(diagram.betti_numbers(6.0), [1, 0, 0, 0, 2, 0]);
    let hops = Array2::from_shape_fn((40, 40), |(a, b)| a.abs_diff(b).min(40 - a.abs_diff(b)));
    let diagram = Rips::new().max_dimension(3).persistence_of_distances(&hops).unwrap();
    assert_eq!(
        [1, 2, 3].map(|k| bars(&diagram, k)),
        [vec![(1.0, 14.0)], vec![], vec![(14.0, 16.0)]]
    );
}

#[test]
fn large_clouds_equal_the_explicit_complex() {
    let mut sphere = scattered(45, 3) - 0.5;
    sphere.outer_iter_mut().for_each(|mut point| point /= point.dot(&point).sqrt());
    // Rows of one block and of two, and a sparse graph from the tree.
    for (points, scale, top) in
        [(sphere, 1.8, 2), (scattered(600, 3), 0.25, 2), (scattered(2200, 5), 0.3, 3)]
    {
        let rips = Rips::new().max_scale(scale).max_dimension(top);
        let found = on_every_level(|buffers| rips.persistence_with(&points, buffers).unwrap());
        assert!(!bars(&found, 2).is_empty());
        assert_eq!(found, rips.complex(&points).unwrap().diagram().unwrap());
    }
}

#[test]
fn edge_collapse_changes_no_bar_in_rows_of_several_blocks() {
    let (rips, points) = (Rips::new().max_scale(0.35).max_dimension(3), scattered(600, 3));
    let found = on_every_level(|buffers| rips.persistence_with(&points, buffers).unwrap());
    assert_eq!(found, rips.locate(&points).unwrap().into_diagram());
}

#[test]
fn two_hubs_suspend_a_long_rim() {
    let rim = (2..1502).map(|point| (point, (point - 1) % 1500 + 2, 1));
    let spokes = (2..1502).flat_map(|point| [(0, point, 2), (1, point, 3)]);
    let entries = rim.chain(spokes).chain([(0, 1, 4)]);
    let diagram = Rips::new().max_dimension(3).persistence_of_triplets(1502, entries).unwrap();
    assert_eq!([1, 2, 3].map(|k| bars(&diagram, k)), [vec![(1.0, 2.0)], vec![(3.0, 4.0)], vec![]]);
}

#[test]
fn weights_reach_the_edges_that_the_tree_finds() {
    let points = scattered(2200, 3);
    let values = points.column(0).mapv(|x| 0.2 * x - 0.05);
    for rips in [Rips::new().vertex_values(&values), Rips::new().distance_to_measure(3)] {
        let rips = rips.max_scale(0.13);
        assert_eq!(
            rips.persistence(&points),
            Ok(rips.complex(&points).unwrap().diagram().unwrap())
        );
    }
}

#[test]
fn the_cosine_metric_sees_directions_alone() {
    let cosine = Rips::new().metric(Metric::Cosine);
    let compass = array![[3e200, 0.0], [0.0, 1e-200], [-2.0, 0.0], [0.0, -7.0]];
    assert_eq!(bars(&cosine.persistence(&compass).unwrap(), 1), [(1.0, 2.0)]);
    assert_abs_diff_eq!(
        bars(&cosine.persistence(&array![[1.0, 0.0], [1.0, 1e-10]]).unwrap(), 0)[0].1,
        5e-21,
        epsilon = 1e-33
    );

    let formula = |a: &[f64], b: &[f64]| {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
        (1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).max(0.0)
    };
    for (points, scale) in [(scattered(60, 5) - 0.3, 2.0), (scattered(2100, 3) - 0.5, 0.004)] {
        let expected =
            Rips::new().metric(Metric::custom(formula)).max_scale(scale).persistence(&points);
        assert_close(
            &cosine.clone().max_scale(scale).persistence(&points).unwrap(),
            &expected.unwrap(),
            2.0,
        );
    }
    assert_eq!(cosine.persistence(&array![[1, 2], [0, 0]]), Err(RipsError::NoDirection { row: 1 }));
}

#[test]
fn faults_are_named() {
    use RipsError::*;
    let (rips, points) = (Rips::new, scattered(3, 2));
    assert_eq!(
        rips().vertex_values(&[1, 2]).persistence(&points),
        Err(VertexCount { values: 2, points: 3 })
    );
    assert_eq!(
        rips().vertex_values(&[0.0, f64::NAN, 0.0]).persistence(&points),
        Err(NanVertex { row: 1 })
    );
    for neighbours in [0, 4] {
        let found = rips().distance_to_measure(neighbours).persistence(&points);
        assert!(matches!(found, Err(InvalidOption(option)) if option.value == neighbours as f64));
    }
    let lonely = rips().distance_to_measure(2).persistence_of_triplets(3, [(0, 1, 1)]);
    assert_eq!(lonely, Err(FewNeighbours { row: 2, neighbours: 2 }));
    assert_eq!(
        rips().persistence_of_triplets(3, [(0, 3, 1)]),
        Err(Outside { row: 0, col: 3, size: 3 })
    );
    let negative = rips().persistence_of_triplets(3, [(0, 2, -1)]);
    assert_eq!(negative, Err(InvalidDistance { row: 0, col: 2, value: -1.0 }));
    assert!(matches!(
        rips().persistence_of_triplets(usize::MAX, [(0, 2, 1)]),
        Err(TooLarge { .. })
    ));
    let deep = rips().max_dimension(40).persistence(&scattered(200, 2));
    assert_eq!(deep, Err(Dimension { dimension: 40, limit: 14 }));
}
