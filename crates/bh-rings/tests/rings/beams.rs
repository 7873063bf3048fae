//! Beams and lengths with units.

use bh_rings::{Beam, RingFinder, Sky, SkyLength};
use ndarray::Array2;

use crate::assert_says;

#[test]
fn a_beam_of_any_width_and_tilt_equals_the_sum_of_its_gaussians() {
    let stars = [((70, 80), 1.0), ((3, 150), 0.7), ((139, 0), 0.5), ((61, 97), 0.8)];
    let mut image = Array2::zeros((140, 160));
    stars.iter().for_each(|&(position, flux)| image[position] = flux);
    let turned = Sky::new().pixel_scale(1.0, 1.5).north_first(true).rotation(25.0);
    for sky in [Sky::new(), turned] {
        for (major, minor, angle) in [
            (9.0, 9.0, 0.0),
            (60.0, 60.0, 0.0),
            (14.0, 8.0, 35.0),
            (30.0, 9.0, 100.0),
            (70.0, 8.0, 90.0),
            (120.0, 60.0, -50f64),
        ] {
            let finder = RingFinder::new().sky(sky).beam(Beam::elliptical(major, minor, angle));
            let [long, short] = [major, minor].map(|fwhm: f64| fwhm / (8.0 * 2f64.ln()).sqrt());
            let (height, width) = sky.pixel_height_and_width();
            let peak = height * width / (std::f64::consts::TAU * long * short);
            let (sin, cos) = (angle - sky.rotation).to_radians().sin_cos();
            for ((row, col), found) in finder.frame(&image).unwrap().pixels.indexed_iter() {
                let of_star = |&((top, left), flux): &((usize, usize), f64)| {
                    let (north, east) =
                        sky.offset((row as f64 - top as f64, col as f64 - left as f64));
                    let (along, across) = (north * cos + east * sin, east * cos - north * sin);
                    flux * (-0.5 * ((along / long).powi(2) + (across / short).powi(2))).exp()
                };
                let error = found / peak - stars.iter().map(of_star).sum::<f64>();
                assert!(
                    error.abs() < 2e-3,
                    "{error} at {row}, {col} for {major}, {minor}, {angle}"
                );
            }
        }
    }
}

#[test]
fn lengths_parse_with_any_unit_of_angle() {
    for text in ["50uas", " 50 µas", "0.05mas", "5e-2MAS", "5e-5arcsec", "2.42406840554768e-10rad"]
    {
        let length = text.parse::<SkyLength>();
        assert!(
            matches!(length, Ok(SkyLength::Microarcseconds(it)) if (it - 50.0).abs() < 1e-9),
            "{text}"
        );
    }
    let [major, minor] = [2000.0, 500.0].map(SkyLength::Microarcseconds);
    for text in ["2,0.5mas,-30", "2mas, 500uas, -30deg"] {
        assert_eq!(text.parse(), Ok(Beam::elliptical(major, minor, -30.0)));
    }
    for text in ["", "mas", "5 km", "20,10", "20,10,east", "1,2,3,4"] {
        assert_says(text.parse::<Beam>(), "is not a");
    }
}

#[test]
fn a_beam_that_cannot_be_meant_is_refused_with_the_pixel_scale() {
    let (image, finder) = (Array2::<f64>::ones((8, 10)), RingFinder::new());
    let scaled = finder.sky(Sky::new().pixel_scale(0.5, 0.5));
    assert_says(scaled.beam(20.0).find(&image), "field of 5, at a pixel scale of 0.5 by 0.5 µas");
    assert_says(finder.beam(20.0).find(&image), "no pixel scale");
    assert_says(finder.beam(SkyLength::Microarcseconds(2.0)).find(&image), "scale is not known");
    assert_says(finder.beam(Beam::elliptical(2.0, 3.0, 0.0)).find(&image), "minor axis");
}
