//! No image and no option makes the library panic, or give a number that is not one.

use bec_solitons::ndarray::Array2;
use bec_solitons::{
    BrightDetector, Cloud, CloudFitter, Detector, FeatureSet, Features, ThomasFermi, frame,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::noise;

fn odd_number() -> impl Strategy<Value = f64> {
    prop::sample::select(vec![
        0.0,
        -1.0,
        1e-320,
        1e300,
        f64::MAX,
        f64::MIN,
        f64::INFINITY,
        f64::NAN,
    ])
}

prop_compose! {
    fn image()(
        shape in (0..48_usize, 0..48_usize),
        (row, col, angle) in (-0.2..1.2, -0.2..1.2, 0.0..180.0),
        (long_radius, aspect) in (0.5..80.0, 0.02..1.0),
        sigma in prop::sample::select(vec![0.0, 0.001, 0.05, 1.0]),
        (ripple, wave) in (0.0..1.0, 0.0..3.0),
        unit in prop_oneof![8 => Just(1.0), 1 => odd_number()],
        spots in prop::collection::vec((0..48_usize, 0..48_usize, odd_number()), 0..4),
    ) -> Array2<f64> {
        let (row, col): (f64, f64) = (row * shape.0 as f64, col * shape.1 as f64);
        let short_radius: f64 = long_radius * aspect;
        let cloud = Cloud { row, col, long_radius, short_radius, angle, peak: 1.0, offset: 0.0 };
        let stripes = Array2::from_shape_fn(shape, |(_, col)| 1.0 + ripple * f64::sin(wave * col as f64));
        let mut image = (cloud.image(shape) * stripes + noise(shape, sigma, 0)) * unit;
        for (row, col, value) in spots {
            image.get_mut((row, col)).into_iter().for_each(|pixel| *pixel = value);
        }
        image
    }
}

fn all_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn results_are_finite_or_errors(image in image(), offset in prop::option::weighted(0.2, odd_number())) {
        let fit = offset.into_iter().fold(ThomasFermi::new(), ThomasFermi::offset);
        if let Ok(found) = Detector::new().thomas_fermi(fit.clone()).min_significance(1.0).detect(&image) {
            let Cloud { row, col, long_radius, short_radius, angle, peak, offset } = found.cloud;
            prop_assert!(all_finite(&[row, col, long_radius, short_radius, angle, peak, offset]));
            for s in found.solitons {
                prop_assert!(all_finite(&[s.row, s.col, s.depth, s.width, s.significance, s.position_error, s.depth_error]), "{s:?}");
                prop_assert!((0.0..180.0).contains(&s.angle) && s.width > 0.0 && s.depth > 0.0, "{s:?}");
            }
            for v in found.vortices {
                prop_assert!(all_finite(&[v.row, v.col, v.depth, v.width, v.significance]), "{v:?}");
            }
        }
        if let Ok(best) = CloudFitter::new().thomas_fermi(fit.clone()).fit(&image) {
            let Cloud { row, col, long_radius, short_radius, angle, .. } = best.cloud;
            prop_assert!(all_finite(&[row, col, long_radius, short_radius, angle, best.condensate_fraction]), "{best:?}");
        }
        for s in BrightDetector::new().detect(&image).map_or(vec![], |found| found.solitons) {
            prop_assert!(all_finite(&[s.row, s.col, s.width, s.length, s.angle]), "{s:?}");
        }
        if let Ok(line) = fit.fit_column_sums(&image) {
            prop_assert!(all_finite(&[line.centre, line.radius, line.peak, line.offset]));
        }
        for set in [FeatureSet::Profile, FeatureSet::Loops, FeatureSet::Dips] {
            for crop in [false, true] {
                let features = Features::new(set).thomas_fermi(fit.clone()).crop(crop).of_image(&image);
                prop_assert!(features.iter().all(|values| all_finite(values)), "{set} {features:?}");
            }
        }
        frame::rotate(&image, offset.unwrap_or(33.0));
    }
}

#[test]
fn bad_options_are_named() {
    let image = crate::CLOUD.image(crate::SHAPE);
    for (detector, cause) in [
        (Detector::new().min_significance(0.0), "significance"),
        (Detector::new().min_depth(-0.1), "depth"),
        (Detector::new().width(f64::NAN), "width"),
        (Detector::new().pixel_size(0.0), "pixel size"),
        (Detector::new().thomas_fermi(ThomasFermi::new().offset(f64::INFINITY)), "offset"),
    ] {
        assert!(detector.detect(&image).unwrap_err().to_string().contains(cause));
    }
    let error = Detector::new().detect(&Array2::<u8>::zeros((3, 90))).unwrap_err();
    assert!(error.to_string().contains("[3, 90]"));
}
