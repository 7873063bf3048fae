//! The Rips engines against closed forms and the column reducer.

use ndarray::Array2;
use proptest::prelude::*;
use tda_filtrations::Rips;
use tda_filtrations::tda_core::{FilteredComplex, SimplicialComplex};

proptest! {
    #[test]
    fn matrices_equal_the_reducer(n in 3..12usize, values in prop::collection::vec(0..20u8, 144)) {
        let d = |a: usize, b: usize| if a == b { 0.0 } else { f64::from(values[a.max(b) * 12 + a.min(b)]) };
        let mut simplices = Vec::new();
        for a in 0..n {
            simplices.push((vec![a], 0.0));
            for b in 0..a {
                simplices.push((vec![a, b], d(a, b)));
                simplices.extend((0..b).map(|c| (vec![a, b, c], d(a, b).max(d(a, c)).max(d(b, c)))));
            }
        }
        let expected = SimplicialComplex::new(simplices)?.diagram()?.sorted();
        let found = Rips::new().persistence_of_distances(&Array2::from_shape_fn((n, n), |(a, b)| d(a, b)))?.sorted();
        for dimension in 0..2 {
            prop_assert_eq!(found.bars(dimension)?, expected.bars(dimension)?);
        }
    }
}
