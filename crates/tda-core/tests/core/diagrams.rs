use tda_core::{Diagram, DiagramError, Direction, Interval};

use crate::INF;

pub(crate) fn h0(direction: Direction, bars: &[(f64, f64)]) -> Result<Diagram, DiagramError> {
    Diagram::new(direction, vec![bars.iter().copied().map(Interval::from).collect()])
}

#[test]
fn bars_of_zero_length_are_left_out() {
    let diagram = h0(Direction::Rising, &[(1.0, 1.0), (INF, INF), (0.0, 5e-324), (-0.0, 0.0)]);
    assert_eq!(diagram.unwrap().bars(0).unwrap(), [Interval::new(0.0, 5e-324)]);
}

#[test]
fn a_backward_or_nan_bar_is_named() {
    for (direction, bad) in [
        (Direction::Rising, (3.0, 2.0)),
        (Direction::Falling, (2.0, 3.0)),
        (Direction::Rising, (f64::NAN, 2.0)),
    ] {
        let error = h0(direction, &[(1.0, direction.never()), bad]).unwrap_err();
        assert!(error.to_string().starts_with("bar 1 of H0"), "{error}");
    }
}

#[test]
fn a_bar_counts_from_its_birth_until_just_before_its_death() {
    let rising = h0(Direction::Rising, &[(1.0, 3.0), (2.0, INF)]).unwrap();
    let falling = h0(Direction::Falling, &[(-1.0, -3.0), (-2.0, -INF)]).unwrap();
    for (scale, alive) in [(0.5, 0), (1.0, 1), (2.0, 2), (3.0, 1), (1e300, 1)] {
        assert_eq!(rising.betti_numbers(scale), [alive]);
        assert_eq!(falling.betti_numbers(-scale), [alive]);
    }
}

#[test]
fn a_missing_dimension_is_not_an_empty_one() {
    let diagram = h0(Direction::Rising, &[]).unwrap();
    assert_eq!((diagram.to_array(0).dim(), diagram.to_array(1).dim()), ((0, 2), (0, 0)));
    assert_eq!(diagram.bars(1), Err(DiagramError::NotComputed { dimension: 1, computed: 1 }));
}

#[test]
fn equality_counts_bars_and_ignores_their_order() {
    let of = |bars| h0(Direction::Rising, bars).unwrap();
    let (a, b) = ((0.0, 1.0), (2.0, 3.0));
    let [abb, bab, aab] = [[a, b, b], [b, a, b], [a, a, b]];
    assert_eq!(of(&abb), of(&bab));
    assert_ne!(of(&abb), of(&aab));
    assert_ne!(of(&abb), of(&abb).with_max_scale(4.0).unwrap());
}
