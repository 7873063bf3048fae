use bec_solitons::{
    BrightDetector, Class, Classes, Confusion, Detector, FeatureSet, Features, Simulator,
};
use ndarray::{Array2, s};
use tda_plot::solitons;

use crate::draw;

#[test]
fn each_soliton_is_numbered_in_all_three_panels() {
    for (count, rotate) in [(0, false), (1, false), (3, true)] {
        let mut image = Simulator::new().solitons(count).rotate(rotate).shot(1).unwrap().image;
        image.row_mut(3).fill(f64::NAN);
        let found = Detector::new().detect(&image).unwrap();
        assert_eq!(found.solitons.len(), count);
        let drawn = draw(&format!("solitons-{count}"), solitons::detection(&image, &found));
        drawn.shows(&["Column (pixels)", "Birth (σ of the noise)"]);
        let badges = drawn.texts.iter().filter(|(text, _)| text == &count.to_string()).count();
        assert!(count == 0 || badges >= 3);
    }
}

#[test]
fn a_bright_soliton_is_outlined_where_it_is() {
    let image = Array2::from_shape_fn((100, 100), |(row, col)| {
        let (down, across) = (row as f64 - 24.5, col as f64 - 74.5);
        let grain = ((row * 7919 + col * col * 104_729) % 101) as f64 / 5000.0;
        (-(down / 9.0).powi(2) - (across / 4.0).powi(2)).exp() + grain
    });
    let found = BrightDetector::new().detect(&image).unwrap();
    let drawn = draw("bright", solitons::bright_detection(&image, &found));
    drawn.shows(&["1 bright soliton"]);
    let [x, y] = drawn.centre_of([0xd5, 0x5e, 0x00]);
    assert!((x - 293.0).abs() < 8.0 && (y - 107.0).abs() < 15.0, "({x}, {y})");
}

#[test]
fn features_are_counted_by_class() {
    let shots = Vec::from_iter((0..60).map(|index| Simulator::new().shot(index).unwrap()));
    let set = FeatureSet::Profile;
    let of_image = |image| Features::new(set).offset(0.0).of_image(image).unwrap();
    let features = Vec::from_iter(shots.iter().map(|shot| of_image(&shot.image)));
    let labels = Vec::from_iter(shots.iter().map(|shot| shot.class()));
    let empty = labels.iter().filter(|&&label| label == Class::NoSoliton).count();

    let scatter = |features, labels, classes| solitons::features(set, features, labels, classes);
    draw("features", scatter(&features, &labels, Classes::Three).unwrap())
        .shows(&[&format!("no soliton ({empty})")]);
    draw("features-two", scatter(&features, &labels, Classes::Two).unwrap())
        .shows(&[&format!("excitations ({})", 60 - empty)]);
    draw("no-features", scatter(&[], &[], Classes::Three).unwrap()).shows(&["one soliton (0)"]);
    let error = scatter(&features, &labels[..1], Classes::Three).unwrap_err();
    assert_eq!(error.to_string(), "cannot draw the figure: 60 images but 1 label");
}

#[test]
fn the_confusion_matrix_has_true_classes_as_rows() {
    let verdicts = [(Class::NoSoliton, Class::NoSoliton); 30].into_iter();
    let verdicts = verdicts.chain([(Class::NoSoliton, Class::Other); 10]);
    let verdicts = verdicts.chain([(Class::Other, Class::OneSoliton); 7]);
    let drawn = draw("confusion", solitons::confusion(&Confusion::new(Classes::Three, verdicts)));
    let (right, wrong) = (drawn.place_of("75.0%"), drawn.place_of("25.0%"));
    assert!(right[1] == wrong[1] && right[0] < wrong[0] && drawn.place_of("7")[1] > right[1]);
    draw("no-confusion", solitons::confusion(&Confusion::new(Classes::Two, []))).shows(&["0.0%"]);
}

#[test]
fn a_small_cloud_in_a_wide_frame_is_drawn_large() {
    let shot = Simulator::new().solitons(2).shot(0).unwrap().image;
    let mut frame = Array2::zeros((900, 1200));
    frame.slice_mut(s![500..632, 800..964]).assign(&shot);
    let found = Detector::new().detect(&frame).unwrap();
    let drawn = draw("wide-frame", solitons::detection(&frame, &found));
    drawn.shows(&["850", "900"]);
    assert!((drawn.place_of("1")[0] - drawn.place_of("2")[0]).abs() > 16.0);
}

#[test]
fn level_stripes_are_numbered_on_one_side() {
    let image = Simulator::new().solitons(2).shot(0).unwrap().image.reversed_axes();
    let mut found = Detector::new().detect(&image).unwrap();
    (found.solitons[0].angle, found.solitons[1].angle) = (89.0, 91.0);
    let drawn = draw("level-stripes", solitons::detection(&image, &found));
    assert!((drawn.place_of("1")[0] - drawn.place_of("2")[0]).abs() < 16.0);
}
