use proptest::prelude::*;
use tda_core::{Diagram, Direction, Interval};

use crate::diagrams::h0;
use crate::{INF, seeded};

fn diagrams() -> impl Strategy<Value = Diagram> {
    use prop::num::f64::{INFINITE, NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    let end = || POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO | INFINITE;
    let dimensions = prop::collection::vec(prop::collection::vec((end(), end()), 0..8), 0..12);
    (dimensions, any::<bool>(), end()).prop_map(|(dimensions, rises, max_scale)| {
        let direction = if rises { Direction::Rising } else { Direction::Falling };
        let bar =
            |(a, b): (f64, f64)| Interval::from(if (a < b) == rises { (a, b) } else { (b, a) });
        let bars = dimensions.into_iter().map(|ends| ends.into_iter().map(bar).collect());
        Diagram::new(direction, bars.collect()).unwrap().with_max_scale(max_scale).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn text_and_binary_forms_come_back_bit_for_bit(diagram in diagrams()) {
        // Debug output tells every two different floats apart, the two zeros included.
        let text = Diagram::from_json(&diagram.to_json()).unwrap();
        assert_eq!(format!("{text:?}"), format!("{diagram:?}"));
        let binary: Diagram = postcard::from_bytes(&postcard::to_allocvec(&diagram).unwrap()).unwrap();
        assert_eq!(format!("{binary:?}"), format!("{diagram:?}"));
        for bar in diagram.dimensions().flatten() {
            let json = serde_json::to_string(bar).unwrap();
            assert_eq!(&serde_json::from_str::<Interval>(&json).unwrap(), bar);
        }
    }
}

/// Every later release must open this text.
#[test]
fn format_1_opens() {
    let saved = r#"{"format":1,"direction":"falling","max_scale":-2.5,
        "h0":[["inf",null],[0.1,-1e-7]],"h1":[]}"#;
    let bars = vec![Interval::new(INF, -INF), Interval::new(0.1, -1e-7)];
    let expected = Diagram::new(Direction::Falling, vec![bars, vec![]]).unwrap();
    assert_eq!(Diagram::from_json(saved), expected.with_max_scale(-2.5));
}

#[test]
fn bare_bars_tell_their_own_direction() {
    let read = Diagram::from_json(r#"{"file":"a.npy","h0":[[9,null],[4,1]]}"#);
    assert_eq!(read, h0(Direction::Falling, &[(9.0, -INF), (4.0, 1.0)]));
}

#[test]
fn what_is_not_a_diagram_is_refused_with_its_cause() {
    for (json, cause) in [
        (r#"{"format":2,"h0":[]}"#, "format 2"),
        (r#"{"file":"a.npy"}"#, "\"h0\" is missing"),
        (r#"{"h0":[],"h99999999999":[]}"#, "\"h1\" is missing"),
        (r#"{"direction":"rising","h0":[[2,1]]}"#, "bar 0 of H0"),
        (r#"{"h0":[["nan",1]]}"#, "bar 0 of H0"),
        (r#"{"h0":[[1,2]"#, "EOF"),
    ] {
        let error = Diagram::from_json(json).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
