use std::f64::consts::TAU;

use approx::assert_relative_eq;
use bec_solitons::ndarray::Array2;
use bec_solitons::{Cloud, CloudFitter, Shape, Simulator, ThomasFermi, Trap};

use crate::detect::striped;
use crate::{CLOUD, SHAPE, noise, turn_between};

/// A function of the place in the axes of `CLOUD`.
fn painted(density: impl Fn(f64, f64) -> f64) -> Array2<f64> {
    let (sin, cos) = CLOUD.angle.to_radians().sin_cos();
    Array2::from_shape_fn(SHAPE, |(row, col)| {
        let (down, right) = (row as f64 - CLOUD.row, col as f64 - CLOUD.col);
        density(down * sin + right * cos, down * cos - right * sin)
    })
}

fn gaussian(peak: f64, along: f64, across: f64) -> Array2<f64> {
    painted(|u, v| peak * (-0.5 * ((u / along).powi(2) + (v / across).powi(2))).exp())
}

#[test]
fn a_condensate_is_told_from_its_thermal_cloud_at_any_fraction() {
    for (seed, (radii, peaks, sigmas)) in (0..).zip([
        ([10.0, 5.0], [0.8, 0.7], [13.0, 13.0]),
        ([14.0, 11.0], [1.0, 1.0], [24.0, 18.0]),
        ([30.0, 12.0], [2.0, 0.4], [20.0, 22.0]),
        ([40.0, 30.0], [2.0, 0.12], [32.0, 25.0]),
        ([20.0, 20.0], [1.0, 0.5], [20.0, 20.0]),
    ]) {
        let truth = Cloud {
            long_radius: radii[0],
            short_radius: radii[1],
            peak: peaks[0],
            offset: 0.1,
            ..CLOUD
        };
        let image = truth.image(SHAPE)
            + gaussian(peaks[1], sigmas[0], sigmas[1])
            + noise(SHAPE, 0.02, seed);
        let fit = CloudFitter::new().fit(&image).unwrap();
        let (condensed, thermal) =
            (peaks[0] * radii[0] * radii[1] / 5.0, peaks[1] * sigmas[0] * sigmas[1]);
        assert_eq!(fit.shape, Shape::Bimodal, "{radii:?}");
        let (cloud, wings) = (fit.cloud, fit.thermal.unwrap());
        assert_relative_eq!(
            &[
                cloud.long_radius,
                cloud.short_radius,
                wings.sigma_along,
                fit.condensate_fraction,
                fit.residual
            ][..],
            &[radii[0], radii[1], sigmas[0], condensed / (condensed + thermal), 0.02][..],
            max_relative = 0.03
        );
        assert_relative_eq!(fit.summed_density, TAU * (condensed + thermal), max_relative = 0.03);
    }
}

#[test]
fn a_thermal_cloud_has_no_condensate() {
    for (seed, sigma) in (0..6).zip([0.0, 0.02, 0.2].into_iter().cycle()) {
        let fit = CloudFitter::new()
            .fit(&(gaussian(1.5, 22.0, 14.0) + noise(SHAPE, sigma, seed)))
            .unwrap();
        assert_eq!(
            (fit.shape, fit.condensate_fraction, fit.cloud.long_radius),
            (Shape::Thermal, 0.0, 0.0)
        );
        assert_relative_eq!(fit.thermal.unwrap().sigma_across, 14.0, max_relative = 0.02);
        assert!(turn_between(fit.cloud.angle, CLOUD.angle) < 1.5);
    }
}

#[test]
fn a_box_and_a_disc_are_flat() {
    let disc =
        painted(|u, v| 0.5 + 0.5 * ((40.0 - u.hypot(v)) / 2.0).tanh()) + noise(SHAPE, 0.05, 1);
    let shot = Simulator::new().trap(Trap::Box).solitons(1).shot(0).unwrap();
    for (image, radii) in
        [(disc, [40.0; 2]), (shot.image, [shot.cloud.long_radius, shot.cloud.short_radius])]
    {
        let fit = CloudFitter::new().fit(&image).unwrap();
        assert_eq!(fit.shape, Shape::Flat);
        assert_relative_eq!(
            &[fit.cloud.long_radius, fit.cloud.short_radius][..],
            &radii[..],
            max_relative = 0.02
        );
    }
}

#[test]
fn a_pure_condensate_gets_the_plain_fit_whatever_its_solitons() {
    let on_flank = striped(&CLOUD, SHAPE, [35.0, CLOUD.angle, 1.0, 7.0]) + noise(SHAPE, 0.02, 0);
    let simulated = (0..12).map(|index| Simulator::new().rotate(true).shot(index).unwrap().image);
    for image in simulated.chain([CLOUD.image(SHAPE), on_flank]) {
        let fit = CloudFitter::new().fit(&image).unwrap();
        assert_eq!((fit.shape, fit.condensate_fraction), (Shape::ThomasFermi, 1.0));
        assert_eq!(fit.cloud, ThomasFermi::new().fit(&image).unwrap());
    }
}

#[test]
fn a_given_shape_and_offset_are_held() {
    let image = CLOUD.image(SHAPE) + gaussian(0.4, 45.0, 40.0) + noise(SHAPE, 0.05, 2);
    for shape in Shape::ALL {
        let fit = CloudFitter::new()
            .thomas_fermi(ThomasFermi::new().offset(0.0))
            .shape(shape)
            .fit(&image)
            .unwrap();
        assert_eq!((fit.shape, fit.cloud.offset), (shape, 0.0));
        assert_eq!(fit.residual < 0.052, shape == Shape::Bimodal, "{fit:?}");
    }
}

#[test]
fn a_bimodal_fit_to_one_part_gives_that_part() {
    let fit = |image: Array2<f64>| CloudFitter::new().shape(Shape::Bimodal).fit(&image).unwrap();
    for index in 0..30 {
        let shot = Simulator::new().seed(5).solitons(index % 2).shot(index).unwrap();
        let pure = fit(shot.image);
        assert!(pure.shape == Shape::Bimodal && pure.condensate_fraction > 0.95, "{pure:?}");
        assert_relative_eq!(pure.cloud.long_radius, shot.cloud.long_radius, max_relative = 0.04);
    }
    for seed in 0..6 {
        let thermal = fit(gaussian(1.5, 22.0, 14.0) + noise(SHAPE, 0.05, seed));
        assert!(thermal.condensate_fraction < 0.05, "{thermal:?}");
    }
    // A thermal cloud that is too narrow to be chosen, or too faint, is fitted when it is asked for.
    for (peak, sigmas) in [(1.0, [33.0, 24.0]), (0.03, [45.0, 35.0])] {
        let image = CLOUD.image(SHAPE) + gaussian(peak, sigmas[0], sigmas[1]);
        let wings = fit(image + noise(SHAPE, 0.02, 1)).thermal.unwrap();
        assert_relative_eq!(wings.peak, peak, max_relative = 0.3);
    }
}
