//! Small inputs with known answers, of kinds that other tools have got wrong.

use ndarray::{Array1, Array2, Array4, array};
use tda_filtrations::cubical::Construction;
use tda_filtrations::{Cubical, CubicalError, Diagram, Direction, Interval};

use crate::conformance::all_options;

const INF: f64 = f64::INFINITY;

fn diagram(direction: Direction, dimensions: &[&[(f64, f64)]]) -> Diagram {
    let bars = dimensions.iter().map(|bars| bars.iter().copied().map(Interval::from).collect());
    Diagram::new(direction, bars.collect()).unwrap()
}

fn rising(h0: &[(f64, f64)], h1: &[(f64, f64)]) -> Result<Diagram, CubicalError> {
    Ok(diagram(Direction::Rising, &[h0, h1]))
}

#[test]
fn diagonal_neighbours_touch_only_as_squares() {
    let image = array![[5, 2, 5], [2, 5, 2], [5, 2, 5]];
    assert_eq!(Cubical::sublevel().persistence(&image), rising(&[(2.0, INF)], &[(2.0, 5.0)]));
    assert_eq!(
        Cubical::sublevel().construction(Construction::Vertices).persistence(&image),
        rising(&[(2.0, INF), (2.0, 5.0), (2.0, 5.0), (2.0, 5.0)], &[])
    );
}

#[test]
fn one_row_and_one_column_are_lines() {
    let row = array![[4.0f32, 9.0, 6.0]];
    for construction in [Construction::Squares, Construction::Vertices] {
        let options = Cubical::sublevel().construction(construction);
        for view in [row.view().into_dyn(), row.t().into_dyn(), row.row(0).into_dyn()] {
            assert_eq!(options.persistence(&view), rising(&[(4.0, INF), (6.0, 9.0)], &[]));
        }
        let located = options.locate(&row.t()).unwrap();
        let bar = located.bars(0).unwrap().find(|bar| bar.interval.is_finite()).unwrap();
        assert_eq!((bar.birth_pixel, bar.death_pixel), ((2, 0), Some((1, 0))));
    }
}

#[test]
fn featureless_inputs_have_one_bar_and_an_empty_h1() {
    let ramp = Array1::range(3.0, 600.0, 1.0).into_dyn();
    for input in [Array2::from_elem((40, 70), 3.0).into_dyn(), array![[3.0]].into_dyn(), ramp] {
        assert_eq!(Cubical::sublevel().persistence(&input), rising(&[(3.0, INF)], &[]));
    }
}

#[test]
fn superlevel_shows_the_values_of_unsigned_pixels() {
    assert_eq!(
        Cubical::superlevel().persistence(&array![255u8, 0, 90]).unwrap(),
        diagram(Direction::Falling, &[&[(255.0, -INF), (90.0, 0.0)], &[]])
    );
}

#[test]
fn the_two_zeros_are_one_value() {
    let mixed = array![[0.0, -0.0, 1.0], [-0.0, 0.0, -0.0], [-1.0, -0.0, 0.0]];
    for options in all_options() {
        for view in [mixed.view().into_dyn(), mixed.row(2).into_dyn()] {
            let [a, b] = [options.persistence(&view), options.persistence(&(&view + 0.0))];
            assert_eq!(format!("{a:?}"), format!("{b:?}"));
            assert!(!format!("{a:?}").contains("-0.0"));
        }
    }
}

#[test]
fn an_infinite_or_masked_pixel_is_a_hole_that_never_fills() {
    let expected = rising(&[(0.0, INF)], &[(0.0, INF)]);
    let mut image = Array2::zeros((3, 3));
    image[(1, 1)] = INF;
    assert_eq!(Cubical::sublevel().persistence(&image), expected);
    image[(1, 1)] = f64::NAN;
    let mask = image.mapv(f64::is_nan);
    assert_eq!(Cubical::sublevel().mask(&mask).persistence(&image), expected);
    assert_eq!(
        Cubical::superlevel().mask(&mask).persistence(&image).unwrap(),
        diagram(Direction::Falling, &[&[(0.0, -INF)], &[(0.0, -INF)]])
    );
    let everything = Array2::from_elem((3, 3), true);
    assert_eq!(Cubical::sublevel().mask(&everything).persistence(&image), rising(&[], &[]));
}

#[test]
fn a_nan_is_named_in_every_layout() {
    for (shape, (row, col)) in [((50, 90), (41, 7)), ((50, 90), (49, 89)), ((1, 700), (0, 650))] {
        let mut image = Array2::zeros(shape);
        image[(row, col)] = f32::NAN;
        let sublevel = Cubical::sublevel();
        assert_eq!(sublevel.persistence(&image), Err(CubicalError::NanPixel { row, col }));
        let transposed = CubicalError::NanPixel { row: col, col: row };
        assert_eq!(sublevel.persistence(&image.t()), Err(transposed));
    }
}

#[test]
fn shapes_that_cannot_be_taken_are_named() {
    let sublevel = Cubical::sublevel();
    let message = |result: Result<Diagram, CubicalError>| result.unwrap_err().to_string();
    assert!(message(sublevel.persistence(&Array2::<f64>::zeros((0, 4)))).contains("[0, 4]"));
    assert!(
        message(sublevel.persistence(&Array4::<f64>::zeros((2, 3, 4, 5)))).contains("[2, 3, 4, 5]")
    );
    let one = array![[1u8]];
    let huge = one.broadcast((1 << 20, 1 << 20)).unwrap();
    assert!(message(sublevel.persistence(&huge)).contains("limit"));
    assert!(
        message(sublevel.clone().mask(&array![[true, false]]).persistence(&one)).contains("[1, 2]")
    );
    assert!(message(sublevel.periodic([true]).persistence(&one)).contains("one an axis"));
}

#[test]
fn h0_alone_does_not_pass_for_an_empty_h1() {
    let image = array![[5, 2, 5], [2, 5, 2], [5, 2, 5]];
    let h0 = Cubical::sublevel().max_dimension(0).persistence(&image).unwrap();
    assert_eq!(h0, diagram(Direction::Rising, &[&[(2.0, INF)]]));
    assert!(h0.bars(1).is_err());
}

#[test]
fn periodic_axes_make_circles_cylinders_and_tori() {
    let line = Cubical::sublevel().periodic([true]).persistence(&array![1, 5, 2, 7, 3]);
    assert_eq!(line, rising(&[(1.0, INF), (2.0, 5.0)], &[(7.0, INF)]));
    for options in all_options() {
        let betti = |axes| {
            let options = options.clone().periodic(axes).max_dimension(2);
            options.persistence(&Array2::<u8>::zeros((3, 4))).unwrap().betti_numbers(0.0)
        };
        assert_eq!(betti([false, false]), [1, 0, 0]);
        assert_eq!(betti([true, false]), [1, 1, 0]);
        assert_eq!(betti([true, true]), [1, 2, 1]);
    }
}

#[test]
fn dimensions_above_the_axes_are_empty_up_to_a_limit() {
    let image = array![[0, 0, 0], [0, 1, 0], [0, 0, 0]];
    let located = Cubical::sublevel().max_dimension(5).cycles(&image).unwrap();
    assert_eq!(located.diagram().betti_numbers(0.0), [1, 1, 0, 0, 0, 0]);
    let refused = Cubical::sublevel().max_dimension(usize::MAX).persistence(&image);
    assert!(matches!(refused, Err(CubicalError::InvalidOption(_))));
}

#[test]
fn a_located_diagram_is_saved_as_the_command_prints_it() {
    use tda_filtrations::cubical::LocatedDiagram;

    let located = Cubical::superlevel().locate(&array![[7, 8, 9], [6, 1, 8], [7, 8, 8]]).unwrap();
    let json = serde_json::to_string(&located).unwrap();
    assert!(json.ends_with(r#""h1_locations":[[[1,0],[1,1]]]}"#), "{json}");
    assert_eq!(serde_json::from_str::<LocatedDiagram>(&json).unwrap(), located);
    assert_eq!(&Diagram::from_json(&json).unwrap(), located.diagram());
    for damage in ["[[[1,0],null]]", "[]", "[[[1,0],[70000,70000]]]"] {
        let damaged = json.replace("[[[1,0],[1,1]]]", damage);
        assert!(serde_json::from_str::<LocatedDiagram>(&damaged).is_err());
    }

    let volume =
        ndarray::Array3::from_shape_fn((4, 5, 6), |(a, b, c)| (7 * a + b * b + 3 * c) % 11);
    let located = Cubical::sublevel().locate(&volume).unwrap();
    let json = serde_json::to_string(&located).unwrap();
    assert_eq!(serde_json::from_str::<LocatedDiagram<_>>(&json).unwrap(), located);
}

#[test]
fn counts_on_a_plateau_equal_the_reducer() {
    use tda_core::FilteredComplex;

    for every in [2, 7, 53] {
        let counts = Array2::from_shape_fn((90, 71), |(row, col)| {
            let index = row * 71 + col;
            if (index + index * index / 9000 * (every % 2)) % every == 0 {
                1 + index % 3
            } else {
                0
            }
        });
        for options in all_options() {
            let expected = options.complex(&counts).unwrap().diagram().unwrap();
            assert_eq!(options.persistence(&counts), Ok(expected));
        }
    }
}
