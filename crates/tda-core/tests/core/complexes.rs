use proptest::prelude::*;
use tda_core::{
    BoundaryMatrix, ComplexError, Direction, FilteredComplex, Interval, SimplicialComplex,
};

use crate::{INF, seeded};

/// A simplex as the set bits of a number.
fn vertices(simplex: usize) -> Vec<usize> {
    (0..8).filter(|vertex| simplex >> vertex & 1 == 1).collect()
}

/// The rank over Z/2 of vectors given as bits.
fn rank(vectors: impl IntoIterator<Item = u64>) -> usize {
    let mut basis: Vec<u64> = Vec::new();
    for vector in vectors {
        let rest = basis.iter().fold(vector, |rest, &known| rest.min(rest ^ known));
        basis.extend((rest != 0).then_some(rest));
    }
    basis.len()
}

proptest! {
    #![proptest_config(seeded())]

    /// The number of bars that span `[early, late]` is the rank of the map between the two
    /// homology groups, and those ranks determine the diagram.
    #[test]
    fn bars_give_the_ranks_of_linear_algebra(draws in prop::collection::vec(0..6u8, 64)) {
        let value = |simplex: usize| {
            let faces = (1..64).filter(|face| face & !simplex == 0);
            faces.map(|face: usize| draws[face].min(face.count_ones() as u8 + 1)).max().unwrap()
        };
        let simplices = (1..64).rev().map(|simplex| (vertices(simplex), f64::from(value(simplex))));
        let diagram = SimplicialComplex::new(simplices).unwrap().diagram().unwrap();

        let cells = |dimension: usize, level: u8| {
            (1..64usize).filter(move |&s| s.count_ones() as usize == dimension + 1 && value(s) <= level)
        };
        let boundary = |s: usize| vertices(s).iter().map(|v| 1u64 << (s ^ 1 << v)).sum::<u64>() & !1;
        for (dimension, bars) in diagram.dimensions().enumerate() {
            for (early, late) in (0..6).flat_map(|late| (0..=late).map(move |early| (early, late))) {
                let cycles = cells(dimension, early).count() - rank(cells(dimension, early).map(boundary));
                let present: u64 = cells(dimension, early).map(|s| 1 << s).sum();
                let boundaries = || cells(dimension + 1, late).map(boundary);
                let filled = rank(boundaries()) - rank(boundaries().map(|chain| chain & !present));
                let spans = |bar: &&Interval| bar.birth <= early.into() && bar.death > late.into();
                assert_eq!(bars.iter().filter(spans).count(), cycles - filled);
            }
        }
    }
}

#[test]
fn the_skeleta_of_a_simplex_are_wedges_of_spheres() {
    let by_size = (1..128).map(|simplex| (vertices(simplex), vertices(simplex).len() as f64));
    let diagram = SimplicialComplex::new(by_size).unwrap().diagram().unwrap();
    for (dimension, spheres) in [(1, 15), (2, 20), (3, 15), (4, 6), (5, 1), (6, 0)] {
        let bar = Interval::new(dimension as f64 + 1.0, dimension as f64 + 2.0);
        assert_eq!(diagram.bars(dimension).unwrap(), vec![bar; spheres]);
    }
}

#[test]
fn a_falling_projective_plane_has_torsion_that_z2_sees() {
    let mut plane = BoundaryMatrix::new(Direction::Falling);
    let vertex = plane.push(0, 3.0, []);
    let edge = plane.push(1, 2.0, [vertex, vertex]);
    plane.push(2, 1.0, [edge, edge]);
    let diagram = plane.diagram().unwrap();
    let bars = Vec::from_iter(diagram.dimensions().flatten().copied());
    assert_eq!(bars, [3.0, 2.0, 1.0].map(|birth| Interval::new(birth, -INF)));
}

#[test]
fn a_bad_simplex_is_named() {
    for (last, cause) in [
        ((vec![2, 0], 2.0), "[0, 2] needs its face [2]"),
        ((vec![1, 0], 0.5), "[0, 1] enters at 0.5, before its face [1] at 1"),
        ((vec![1], 2.0), "[1] is listed twice"),
        ((vec![1, 1], 2.0), "[1, 1] at 2"),
        ((vec![], 2.0), "[] at 2"),
        ((vec![2], f64::NAN), "[2] at NaN"),
    ] {
        let error = SimplicialComplex::new([(vec![0], 0.0), (vec![1], 1.0), last]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_bad_column_is_named() {
    let error_with = |dimension, value, faces: &[usize]| {
        let mut matrix = BoundaryMatrix::new(Direction::Rising);
        let ends = [matrix.push(0, 0.0, []), matrix.push(0, 1.0, [])];
        matrix.push(1, 1.0, ends);
        matrix.push(dimension, value, faces.iter().copied());
        matrix.diagram().unwrap_err()
    };
    use ComplexError::*;
    assert_eq!(error_with(0, f64::NAN, &[]), NanValue { cell: 3 });
    assert_eq!(error_with(1, 2.0, &[0, 9]), UnknownFace { cell: 3, face: 9, cells: 4 });
    assert!(matches!(error_with(2, 2.0, &[0]), FaceDimension { cell: 3, face: 0, .. }));
    assert!(matches!(error_with(1, 0.5, &[0, 1]), LateFace { cell: 3, face: 1, .. }));
    assert_eq!(error_with(2, 2.0, &[2]), OpenBoundary { cell: 3 });
    assert!(matches!(error_with(usize::MAX, 2.0, &[]), TooManyDimensions { .. }));
}
