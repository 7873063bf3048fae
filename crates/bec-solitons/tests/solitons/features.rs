use approx::assert_abs_diff_eq;
use bec_solitons::frame::{normalise, rotate};
use bec_solitons::ndarray::{Array2, Axis, array, s};
use bec_solitons::{Cloud, FeatureSet, Features, Simulator, SolitonError};
use tda_core::{Diagram, FilteredComplex};
use tda_filtrations::Cubical;
use tda_filtrations::smoothing::{Border, gaussian};

use crate::{CLOUD, SHAPE};

const PAPER: [FeatureSet; 2] = [FeatureSet::Profile, FeatureSet::Loops];

fn plain_summaries(diagram: &Diagram, dimension: usize, drop: usize) -> [f64; 6] {
    let bars = diagram.clone().sorted().bars(dimension).unwrap().to_vec();
    let spans = Vec::from_iter(bars[drop..].iter().map(|bar| bar.lifespan()));
    let norm = |p: f64| spans.iter().map(|span| span.powf(p)).sum::<f64>().powf(1.0 / p);
    let entropy = spans.iter().map(|span| span / norm(1.0)).map(|share| -share * share.ln()).sum();
    [entropy, norm(1.0), norm(2.0), norm(3.0), norm(4.0), spans[0]]
}

#[test]
fn the_papers_features_equal_its_steps_on_the_column_reducer() {
    let image = Simulator::new().solitons(2).shot(0).unwrap().image + 0.25;
    let normalised = normalise(&image, 0.25).unwrap();
    let profile = normalised.sum_axis(Axis(0));
    let profile = &profile / profile.fold(0.0, |top: f64, &sum| top.max(sum));
    let smooth = gaussian(&normalised, [2.0; 2], Border::Reflect).unwrap();
    let expected = [
        plain_summaries(&Cubical::sublevel().complex(&profile).unwrap().diagram().unwrap(), 0, 2),
        plain_summaries(&Cubical::sublevel().complex(&smooth).unwrap().diagram().unwrap(), 1, 1),
    ];
    let mut wide = Array2::zeros((132, 328));
    wide.slice_mut(s![.., ..;2]).assign(&image);
    for (set, expected) in PAPER.into_iter().zip(expected) {
        for view in [image.view(), wide.slice(s![.., ..;2])] {
            let features = Features::new(set).offset(0.25).of_image(&view).unwrap();
            assert_abs_diff_eq!(&features[..], &expected[..], epsilon = 1e-11);
        }
    }
}

#[test]
fn a_cutoff_leaves_out_short_bars() {
    let image = array![[0, 10, 7, 10, 6, 10, 9, 10, 0]];
    let features =
        |cutoff| Features::new(FeatureSet::Profile).offset(0.0).cutoff(cutoff).of_image(&image);
    assert_abs_diff_eq!(features(0.0).unwrap()[1], 0.8, epsilon = 1e-12);
    assert_abs_diff_eq!(features(0.2).unwrap()[2], 0.5, epsilon = 1e-12);
    assert_eq!(features(0.5).unwrap(), [0.0; 6]);
    assert!(features(f64::NAN).unwrap_err().to_string().contains("cutoff"));
}

#[test]
fn a_fitted_offset_frees_the_features_from_the_unit() {
    let image = Simulator::new().solitons(1).shot(1).unwrap().image;
    let counts = image.mapv(|density| 0.25 + 40.0 * density);
    for set in [FeatureSet::Profile, FeatureSet::Loops, FeatureSet::Dips] {
        let given = Features::new(set).offset(0.0).of_image(&image).unwrap();
        let fitted = Features::new(set).of_image(&counts).unwrap();
        approx::assert_relative_eq!(&fitted[..], &given[..], max_relative = 0.02, epsilon = 0.01);
    }
}

#[test]
fn masked_pixels_are_background_in_the_profile() {
    let mut masked = Simulator::new().shot(2).unwrap().image;
    let mut filled = masked.clone();
    masked.slice_mut(s![..9, ..9]).fill(f64::NAN);
    filled.slice_mut(s![..9, ..9]).fill(0.1);
    let features = Features::new(FeatureSet::Profile).offset(0.1);
    let [a, b] = [&masked, &filled].map(|image| features.of_image(image).unwrap());
    assert_abs_diff_eq!(&a[..], &b[..], epsilon = 1e-9);
}

#[test]
fn the_loops_hardly_change_when_an_image_is_turned_or_has_masked_pixels() {
    let image = Simulator::new().solitons(2).shot(0).unwrap().image;
    let mut holed = image.clone();
    holed.slice_mut(s![10..120;9, 10..150;9]).fill(f64::NAN);
    // Over the 1-norm, which takes out the noise of the largest pixel.
    let shape = |image: &Array2<f64>| {
        let [entropy, p1, p2, ..] =
            Features::new(FeatureSet::Loops).offset(0.0).of_image(image).unwrap();
        [entropy, p2 / p1]
    };
    for changed in [rotate(&image, 20.0), rotate(&image, 135.0), holed] {
        approx::assert_relative_eq!(&shape(&changed)[..], &shape(&image)[..], max_relative = 0.05);
    }
}

#[test]
fn cropping_lets_the_profile_see_a_turned_cloud() {
    let image = Simulator::new().solitons(2).shot(0).unwrap().image;
    let longest = |image: &Array2<f64>, crop| {
        Features::new(FeatureSet::Profile).crop(crop).of_image(image).unwrap()[5]
    };
    let (upright, turned) = (longest(&image, false), rotate(&image, 50.0));
    assert!(longest(&turned, false) < 0.3 * upright, "{upright}");
    assert_abs_diff_eq!(longest(&turned, true) / upright, 1.0, epsilon = 0.25);
}

#[test]
fn any_diagram_can_feed_the_papers_features() {
    let peaks =
        Cubical::superlevel().max_dimension(0).persistence(&array![9, 0, 8, 0, 3, 0, 4]).unwrap();
    assert_eq!(Features::new(FeatureSet::Profile).of_diagram(&peaks).unwrap()[2], 5.0);
    assert!(matches!(
        Features::new(FeatureSet::Loops).of_diagram(&peaks),
        Err(SolitonError::Diagram(_))
    ));
    assert_eq!(Features::new(FeatureSet::Dips).of_diagram(&peaks), Err(SolitonError::NeedsImage));
}

#[test]
fn an_image_below_its_offset_has_no_features() {
    let image = Cloud { offset: -5.0, ..CLOUD }.image(SHAPE);
    for set in PAPER {
        let result = Features::new(set).offset(0.0).of_image(&image);
        assert!(matches!(result, Err(SolitonError::NoCloud { .. })));
    }
}
