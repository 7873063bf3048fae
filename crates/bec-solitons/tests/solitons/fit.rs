use approx::assert_abs_diff_eq;
use bec_solitons::ndarray::{Array1, Array2, s};
use bec_solitons::{Cloud, LineCloud, Region, Simulator, SolitonError, ThomasFermi};
use tda_filtrations::smoothing::{Border, gaussian};

use crate::{CLOUD, SHAPE, noise, turn_between};

/// `tolerance` is a share of the radii and of the peak.
#[track_caller]
fn assert_recovers(image: &Array2<f64>, truth: &Cloud, tolerance: f64) {
    let cloud = ThomasFermi::new().fit(image).unwrap();
    let errors = [
        (cloud.row - truth.row).hypot(cloud.col - truth.col) / truth.long_radius,
        cloud.long_radius / truth.long_radius - 1.0,
        cloud.short_radius / truth.short_radius - 1.0,
        cloud.peak / truth.peak - 1.0,
        (cloud.offset - truth.offset) / truth.peak,
        turn_between(cloud.angle, truth.angle).to_radians()
            * (1.0 - truth.short_radius / truth.long_radius),
    ];
    assert!(errors.iter().all(|error| error.abs() < tolerance), "{cloud:?} is not {truth:?}");
}

#[test]
fn a_noiseless_cloud_is_recovered_at_any_angle() {
    for angle in [0.0, 25.0, 90.0, 135.0, 179.5] {
        let truth = Cloud { angle, offset: 0.25, ..CLOUD };
        assert_recovers(&truth.image(SHAPE), &truth, 1e-5);
    }
    let round = Cloud { long_radius: 45.0, ..CLOUD };
    assert_recovers(&round.image(SHAPE), &round, 1e-5);
}

#[test]
fn simulated_radii_are_recovered_to_two_per_cent() {
    for index in 0..20 {
        let shot = Simulator::new().solitons(index % 2).rotate(true).shot(index).unwrap();
        let cloud = ThomasFermi::new().fit(&shot.image).unwrap();
        assert_abs_diff_eq!(cloud.long_radius / shot.cloud.long_radius, 1.0, epsilon = 0.02);
        assert_abs_diff_eq!(cloud.short_radius / shot.cloud.short_radius, 1.0, epsilon = 0.02);
    }
}

#[test]
fn clouds_are_found_anywhere_in_a_wide_noisy_frame() {
    let shape = (200, 500);
    let at = |row, col, long_radius, short_radius, angle| Cloud {
        row,
        col,
        long_radius,
        short_radius,
        angle,
        ..CLOUD
    };
    for (truth, sigma, tolerance) in [
        (at(40.0, 380.0, 100.0, 5.0, 0.0), 0.2, 0.02),
        (at(100.0, 120.0, 90.0, 6.0, 48.0), 0.2, 0.02),
        (at(170.0, 30.0, 12.0, 9.0, 100.0), 0.1, 0.02),
        (at(100.0, 250.0, 60.0, 40.0, 10.0), 1.2, 0.06),
        (at(15.0, 470.0, 70.0, 50.0, 0.0), 0.1, 0.02),
        (at(100.0, 250.0, 300.0, 130.0, 0.0), 0.1, 0.02),
    ] {
        assert_recovers(&(truth.image(shape) + noise(shape, sigma, 1)), &truth, tolerance);
    }
}

#[test]
fn the_offset_and_the_unit_do_not_matter() {
    let image = CLOUD.image(SHAPE) + noise(SHAPE, 0.1, 2);
    let plain = ThomasFermi::new().fit(&image).unwrap();
    for (offset, unit) in [(1e6, 1.0), (-3.0, 25.0), (0.0, 1e-200), (5e200, 1e200)] {
        let truth =
            Cloud { peak: plain.peak * unit, offset: offset + plain.offset * unit, ..plain };
        assert_recovers(&image.mapv(|pixel| offset + unit * pixel), &truth, 1e-6);
    }
    let counts = image.mapv(|pixel| (1000.0 + 500.0 * pixel).round() as u16);
    let from_counts = ThomasFermi::new().fit(&counts.t()).unwrap();
    assert_abs_diff_eq!(from_counts.row, plain.col, epsilon = 0.01);
}

#[test]
fn masked_corners_and_hot_pixels_are_left_out() {
    let truth = Cloud { offset: 10.0, ..CLOUD };
    for fill in [f64::NAN, f64::INFINITY, 0.0, 9.7, 10.0, 255.0] {
        let mut image = truth.image(SHAPE) + noise(SHAPE, 0.1, 3);
        for ((row, col), pixel) in image.indexed_iter_mut() {
            if (row as f64 - 66.0).hypot(col as f64 - 82.0) > 75.0 {
                *pixel = fill;
            }
        }
        image[(60, 70)] = 65535.0;
        image[(20, 100)] = -1e9;
        assert_recovers(&image, &truth, 0.01);
    }
}

#[test]
fn a_region_picks_one_cloud_and_keeps_the_coordinates() {
    let small = Cloud { row: 100.0, col: 135.0, long_radius: 20.0, short_radius: 15.0, ..CLOUD };
    let image = Cloud { col: 50.0, long_radius: 46.0, ..CLOUD }.image(SHAPE) + small.image(SHAPE);
    let fit = ThomasFermi::new().region(Region { rows: 70..130, cols: 105..164 });
    let cloud = fit.fit(&image).unwrap();
    assert_abs_diff_eq!(&[cloud.row, cloud.col][..], &[100.0, 135.0][..], epsilon = 1e-3);
    assert_abs_diff_eq!(fit.fit_column_sums(&image).unwrap().centre, 135.0, epsilon = 0.01);

    let error = fit.fit(&image.slice(s![..100, ..])).unwrap_err().to_string();
    assert!(error.contains("70:130,105:164") && error.contains("(100, 164)"), "{error}");
}

#[test]
fn a_given_offset_is_held() {
    let image = Cloud { offset: 0.25, ..CLOUD }.image(SHAPE) + noise(SHAPE, 0.1, 4);
    let [right, low] =
        [0.25, 0.15].map(|offset| ThomasFermi::new().offset(offset).fit(&image).unwrap());
    assert_eq!((right.offset, low.offset), (0.25, 0.15));
    assert_abs_diff_eq!(right.long_radius, CLOUD.long_radius, epsilon = 0.2);
    assert!(low.long_radius > right.long_radius + 1.0);
}

#[test]
fn an_empty_frame_has_no_cloud() {
    let mut frames = vec![
        Array2::zeros(SHAPE),
        Array2::from_elem(SHAPE, f64::NAN),
        Array2::from_shape_fn(SHAPE, |(row, col)| (row + 2 * col) as f64) + noise(SHAPE, 1.0, 0),
        Array2::from_shape_fn(SHAPE, |(row, col)| (0.2 * row as f64 + 0.1 * col as f64).sin()),
        Array2::from_shape_fn(SHAPE, |place| f64::from(place == (50, 50))),
        noise(SHAPE, 0.1, 0) - CLOUD.image(SHAPE),
    ];
    for seed in 0..12 {
        frames.extend([noise(SHAPE, 0.1, seed), noise((12, 17), 3.0, seed)]);
        frames.extend(
            [1.0, 4.0]
                .map(|blur| gaussian(&noise(SHAPE, 1.0, seed), [blur; 2], Border::Zero).unwrap()),
        );
    }
    for (index, result) in ThomasFermi::new().fit_each(&frames).into_iter().enumerate() {
        assert!(matches!(result, Err(SolitonError::NoCloud { .. })), "frame {index}: {result:?}");
        assert!(result.unwrap_err().to_string().starts_with("no cloud found"));
    }
}

#[test]
fn the_column_sums_have_the_one_dimensional_form() {
    let truth = Cloud { angle: 0.0, offset: 0.25, ..CLOUD };
    for fit in [ThomasFermi::new(), ThomasFermi::new().offset(0.25)] {
        let line = fit.fit_column_sums(&truth.image(SHAPE)).unwrap();
        // The integral of (1 − y²)^(3/2) is 3π/8.
        let peak = truth.peak * truth.short_radius * 3.0 * std::f64::consts::PI / 8.0;
        let (found, expected) = (
            [line.centre, line.radius, line.peak, line.offset],
            [truth.col, truth.long_radius, peak, 33.0],
        );
        assert_abs_diff_eq!(&found[..], &expected[..], epsilon = 2e-3);
    }
}

#[test]
fn a_noisy_line_is_fitted_and_an_empty_one_is_not() {
    let truth = LineCloud { centre: 310.5, radius: 40.0, peak: 7.0, offset: -2.0 };
    for seed in 0..10 {
        let empty = noise((1, 400), 0.2, seed).row(0).to_owned();
        let line = Array1::from_shape_fn(400, |x| truth.density(x as f64)) + &empty;
        assert_abs_diff_eq!(
            ThomasFermi::new().fit_line(&line).unwrap().radius,
            40.0,
            epsilon = 0.8
        );
        assert!(matches!(ThomasFermi::new().fit_line(&empty), Err(SolitonError::NoCloud { .. })));
    }
}
