//! Bad input gets an error that names its cause.

use ndarray::{Array1, Array2, array};
use tda_filtrations::rips::{MAX_SIMPLICES, Metric};
use tda_filtrations::{Rips, RipsError};

use crate::clouds::*;

fn message<T: std::fmt::Debug>(result: Result<T, RipsError>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn a_bad_coordinate_is_named() {
    for value in [f64::NAN, f64::NEG_INFINITY] {
        let points = array![[0.0, 1.0, 2.0], [3.0, 4.0, value]];
        let expected = format!("row 2, column 1 is {value}");
        assert!(message(Rips::new().persistence(&points.t())).contains(&expected));
    }
}

#[test]
fn a_bad_distance_is_named_in_either_triangle() {
    for (row, col) in [(3, 140), (140, 3), (70, 70)] {
        for value in [f64::NAN, -1e-5, f64::NEG_INFINITY] {
            let mut matrix = distances(&scattered(150, 2), euclidean);
            matrix[(row, col)] = value;
            let expected = format!("row {row}, column {col} is {value}");
            assert!(message(Rips::new().persistence_of_distances(&matrix)).contains(&expected));
        }
    }
}

#[test]
fn a_bad_value_of_a_custom_metric_is_named() {
    let signed = Rips::new().metric(Metric::custom(|a, b| a[0] - b[0]));
    let error = RipsError::InvalidDistance { row: 2, col: 1, value: -2.0 };
    assert_eq!(signed.persistence(&array![[0], [5], [3]]), Err(error));
}

#[test]
fn an_asymmetric_matrix_is_refused() {
    for value in [1.002, f64::INFINITY] {
        let error = RipsError::Asymmetric { row: 0, col: 1, value, mirrored: 1.0 };
        assert_eq!(
            Rips::new().persistence_of_distances(&array![[0.0, value], [1.0, 0.0]]),
            Err(error)
        );
    }
}

#[test]
fn an_outlier_hides_no_fault_of_a_matrix() {
    for far in [1e4, 1e30] {
        for ([a, b, c], cause) in [
            ([0.0, 1.0, 9.0], "not symmetric"),
            ([0.0, -0.5, -0.5], "is -0.5"),
            ([0.5, 1.0, 1.0], "0 from itself"),
        ] {
            let matrix = array![[a, b, far], [c, 0.0, far], [far, far, 0.0]];
            let refusal = message(Rips::new().persistence_of_distances(&matrix));
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}

#[test]
fn a_matrix_of_similarities_is_refused() {
    let error = RipsError::Diagonal { row: 0, value: 1.0 };
    assert_eq!(Rips::new().persistence_of_distances(&array![[1.0, 0.3], [0.3, 1.0]]), Err(error));
}

#[test]
fn wrong_shapes_are_named() {
    let rips = Rips::new();
    assert!(message(rips.persistence(&Array1::<f64>::zeros(6))).contains("[6]"));
    assert!(message(rips.persistence(&Array2::<f64>::zeros((6, 0)))).contains("[6, 0]"));
    assert!(message(rips.persistence_of_distances(&scattered(6, 2))).contains("[6, 2]"));
}

#[test]
fn wrong_options_are_named() {
    let points = scattered(6, 2);
    for scale in [-1.0, f64::NAN] {
        let expected = format!("maximum scale must be zero or more, but it is {scale}");
        assert!(message(Rips::new().max_scale(scale).persistence(&points)).contains(&expected));
        assert!(message(Rips::new().max_scale(scale).complex(&points)).contains(&expected));
    }
    let too_high = Rips::new().max_dimension(usize::MAX).persistence(&points);
    assert!(message(too_high).contains("dimension must be from 0 to 64"));
}

#[test]
fn distances_beyond_f64_are_refused() {
    let error = RipsError::TooFar { first: 0, second: 1 };
    assert_eq!(Rips::new().persistence(&array![[-1e308], [1e308]]), Err(error));
    let error = RipsError::TooFar { first: 0, second: 2 };
    let points = array![[-1e308, 0.0], [-1e308, 0.0], [1e308, 0.0]];
    assert_eq!(Rips::new().persistence(&points), Err(error));
}

#[test]
fn too_large_a_cloud_is_told_its_memory_and_the_way_out() {
    let points = Array2::from_shape_fn((1_000_000, 16), |(row, col)| (row + col) as f32);
    let refusal = message(Rips::new().persistence(&points));
    assert!(refusal.contains("5000 GB") && refusal.contains("maximum scale"), "{refusal}");

    let refusal = Rips::new().max_scale(5.0).persistence(&scattered(100_000, 3));
    assert!(matches!(refusal, Err(RipsError::TooLarge { points: 100_000, .. })));
}

#[test]
fn too_large_an_explicit_complex_is_refused() {
    let error = Err(RipsError::TooManySimplices { limit: MAX_SIMPLICES });
    assert_eq!(Rips::new().complex(&scattered(20_000, 2)), error);
    assert_eq!(Rips::new().max_dimension(64).complex(&scattered(60, 2)), error);
}

#[test]
fn a_delay_embedding_needs_one_whole_window() {
    let series = ndarray::array![1, 2, 3];
    let rows = |dimension, delay| {
        tda_filtrations::delay_embedding(&series, dimension, delay)
            .map(|points| points.nrows())
            .ok()
    };
    assert_eq!([rows(1, 9), rows(2, 2), rows(3, 1)], [Some(3), Some(1), Some(1)]);
    assert_eq!([rows(0, 1), rows(2, 0), rows(2, 3), rows(usize::MAX, usize::MAX)], [None; 4]);
}
