//! Annotated diagrams, on a rectangle whose one loop is known.

use ndarray::array;
use tda_filtrations::Rips;
use tda_filtrations::annotated::{AnnotatedDiagram, Annotator, Cycle};

fn rectangle(cutoff: f64) -> AnnotatedDiagram {
    let located = Rips::new().locate(&array![[0, 0], [3, 0], [3, 4], [0, 4]]).unwrap();
    Annotator::lifespan_above(cutoff).rips_cycles(located).unwrap()
}

#[test]
fn only_the_long_bars_are_located_and_traced() {
    let counts = |it: AnnotatedDiagram| {
        let located = Vec::from_iter(it.annotations.locations.iter().map(Vec::len));
        (located, it.annotations.cycles[0].len())
    };
    assert_eq!(counts(rectangle(0.0)), (vec![4, 1], 1));
    assert_eq!(counts(rectangle(3.0)), (vec![2, 0], 0));
}

#[test]
fn the_points_of_a_subset_get_their_rows_in_the_whole() {
    let mut annotations = rectangle(0.0).annotations;
    annotations.renumber_points(&[10, 20, 30, 40]);
    let diagonal = annotations.locations[1][0].1.unwrap();
    assert!(matches!(diagonal.numbers(), [10, 30] | [20, 40]));
    let Cycle::Indices(walks) = &annotations.cycles[0][0] else { panic!("{annotations:?}") };
    assert_eq!(walks[0][1..].iter().sum::<usize>(), 100);
}

#[cfg(feature = "serde")]
#[test]
fn it_opens_whole_and_a_missing_annotation_is_refused() {
    let saved = serde_json::to_value(rectangle(0.0)).unwrap();
    assert_eq!(serde_json::from_value::<AnnotatedDiagram>(saved.clone()).unwrap(), rectangle(0.0));
    for key in ["h0_locations", "h1_locations", "h1_cycles"] {
        let mut cut = saved.clone();
        cut[key].as_array_mut().unwrap().pop();
        let error = serde_json::from_value::<AnnotatedDiagram>(cut).unwrap_err();
        assert!(error.to_string().contains("each bar"), "{error}");
    }
}
