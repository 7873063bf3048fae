use proptest::prelude::*;
use tda_core::{Diagram, Direction};
use tda_summaries::Selection;

use crate::{INF, bars, finite_bars, seeded};

#[test]
fn bounds_are_open_or_closed_as_written() {
    let all = bars(&[(0.0, 1.0), (1.0, 3.0), (2.0, INF)]);
    let select = |selection: Selection| selection.select(&all).unwrap();
    assert_eq!(select(Selection::new()), all);
    assert_eq!(select(Selection::new().lifespan_above(2.0)), all[2..]);
    assert_eq!(select(Selection::new().lifespan(2.0..)), all[1..]);
    assert_eq!(select(Selection::new().lifespan(..INF)), all[..2]);
    assert_eq!(select(Selection::new().birth(..1.0)), all[..1]);
    assert_eq!(select(Selection::new().birth(..=1.0).death(3.0..)), all[1..2]);
    assert_eq!(select(Selection::new().drop_longest(2)), all[..1]);
}

#[test]
fn a_diagram_keeps_its_direction_and_scale() {
    let falling = |dimensions| Diagram::new(Direction::Falling, dimensions)?.with_max_scale(0.0);
    let diagram = falling(vec![bars(&[(9.0, -INF), (5.0, 4.0)]), bars(&[(3.0, 1.0)])]).unwrap();
    let expected = falling(vec![bars(&[(5.0, 4.0)]), vec![]]).unwrap();
    assert_eq!(Selection::new().drop_longest(1).apply(&diagram), Ok(expected));
}

#[test]
fn bounds_that_nothing_could_meet_are_refused() {
    let all = Selection::new;
    for bad in [all().lifespan_above(f64::NAN), all().birth(..f64::NAN), all().death(2.0..1.0)] {
        assert!(bad.select(&[]).is_err() && bad.count(&[]).is_err());
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn dropping_the_longest_equals_removing_them_in_turn(all in finite_bars(12), count in 0..14usize) {
        let mut expected = all.clone();
        for _ in 0..count.min(all.len()) {
            let longest = expected.iter().map(|bar| bar.lifespan()).fold(0.0, f64::max);
            expected.remove(expected.iter().position(|bar| bar.lifespan() == longest).unwrap());
        }
        let selection = Selection::new().drop_longest(count);
        prop_assert_eq!(selection.count(&all), Ok(expected.len()));
        prop_assert_eq!(selection.select(&all).unwrap(), expected);
    }
}
