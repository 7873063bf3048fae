use ndarray::array;
use tda_io::{Reader, Sky, Stokes};

use crate::files::{extension, fits, gzip, hdu};
use crate::{assert_refused, frames, stack, values};

fn first_pixels(reader: &Reader, bytes: &[u8]) -> Vec<f64> {
    stack(reader, bytes).iter().map(|image| image[[0, 0]]).collect()
}

fn sky(cards: &str) -> Sky {
    frames(&Reader::new(), fits(&[3, 2], cards)).unwrap()[0].sky
}

#[track_caller]
fn assert_sky(cards: &str, scale: (f64, f64), directions: (bool, bool), rotation: f64) {
    let sky = sky(cards);
    let (row, col) = sky.pixel_scale.unwrap();
    let error = (row - scale.0).abs() + (col - scale.1).abs() + (sky.rotation - rotation).abs();
    assert!(error < 1e-6 && (!sky.north_first, !sky.west_first) == directions, "{sky:?}");
}

#[test]
fn rows_stay_in_stored_order_with_or_without_gzip() {
    let expected = array![[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]];
    for axes in [&[3, 2][..], &[3, 2, 1], &[3, 2, 1, 1]] {
        assert_eq!(values(&Reader::new(), fits(axes, "")), expected);
        assert_eq!(values(&Reader::new(), gzip(&fits(axes, ""))), expected);
    }
}

#[test]
fn integers_are_scaled_and_blanks_are_nan() {
    let image = values(&Reader::new(), fits(&[3, 1], "BSCALE=0.5;BZERO=1D1;BLANK=1"));
    assert_eq!((image[[0, 0]], image[[0, 2]]), (10.0, 11.0));
    assert!(image[[0, 1]].is_nan());
    assert_refused(&Reader::new(), fits(&[3, 1], "BSCALE=half"), "BSCALE");
}

#[test]
fn the_stokes_axis_is_picked_and_the_others_are_a_stack() {
    let u = Reader::new().stokes(Stokes::U);
    let casa = fits(&[1, 1, 4, 2], "CTYPE3='STOKES';CTYPE4='FREQ'");
    assert_eq!(first_pixels(&Reader::new(), &casa), [0.0, 4.0]);
    assert_eq!(first_pixels(&u, &casa), [2.0, 6.0]);
    assert_eq!(first_pixels(&u, &fits(&[1, 1, 2, 4], "CTYPE3='FREQ';CTYPE4='STOKES'")), [4.0, 5.0]);
    assert_eq!(first_pixels(&u, &fits(&[1, 1, 2], "CTYPE3='STOKES';CRVAL3=2")), [1.0]);
    assert_eq!(first_pixels(&u, &fits(&[1, 1, 4], "CDELT1=-1E-9;CDELT2=1E-9")), [2.0]);
    assert_eq!(first_pixels(&Reader::new(), &fits(&[1, 1, 4], "CTYPE3='TIME'")).len(), 4);
    assert_refused(&u, fits(&[1, 1, 2], "CTYPE3='STOKES'"), "no Stokes U");
    assert_refused(&u, fits(&[3, 2], ""), "no Stokes U");
}

#[test]
fn images_are_found_in_extensions() {
    let empty = hdu("SIMPLE=T", 8, &[], "", &[]);
    let table = hdu("XTENSION='BINTABLE'", 8, &[4, 1], "TFIELDS=0", &[0; 4]);
    let file = [empty.clone(), table.clone(), extension("SCI", 7), extension("Q", 9)].concat();
    assert_eq!(first_pixels(&Reader::new(), &file), [7.0]);
    assert_eq!(first_pixels(&Reader::new().stokes(Stokes::Q), &file), [9.0]);
    assert_eq!(first_pixels(&Reader::new().dataset("q"), &file), [9.0]);
    assert_eq!(first_pixels(&Reader::new().dataset("3"), &gzip(&file)), [9.0]);
    assert_refused(&Reader::new().dataset("ERR"), &file, r#"it has ["SCI", "Q"]"#);
    assert_refused(&Reader::new(), [empty, table].concat(), "no image");
}

#[test]
fn every_form_of_world_coordinates_gives_the_scale_and_directions() {
    let uas = "CUNIT1='uas';CUNIT2='uas';";
    assert_sky("CDELT1=-1E-9;CDELT2=2E-9", (7.2, 3.6), (true, true), 0.0);
    assert_sky("CDELT1=1;CDELT2=-2;CUNIT1='mas';CUNIT2='mas'", (2e3, 1e3), (false, false), 0.0);
    assert_sky(&format!("{uas}CD1_1=3;CD2_2=2"), (2.0, 3.0), (true, false), 0.0);
    assert_sky(&format!("{uas}CDELT1=1;CDELT2=1;PC1_1=-3;PC2_2=2"), (2.0, 3.0), (true, true), 0.0);
    // Later rows lie towards the north-east.
    let diagonal = 2f64.sqrt();
    let turned = format!("{uas}CD1_1=-1;CD1_2=1;CD2_1=1;CD2_2=1");
    assert_sky(&turned, (diagonal, diagonal), (true, true), 45.0);
    assert_sky(&format!("{uas}CDELT1=-2;CDELT2=2;CROTA2=30"), (2.0, 2.0), (true, true), -30.0);
    for no_scale in ["", "CDELT1=1;CDELT2=1", "CDELT1=0;CDELT2=0", "CDELT1=2;CDELT2=2;CUNIT1='um'"]
    {
        assert_eq!(sky(no_scale), Sky::default());
    }
}

/// The steps to the next column and row, each in µas east and north.
fn steps(cards: &str) -> [f64; 4] {
    let sky = sky(cards);
    let (height, width) = sky.pixel_scale.unwrap();
    let [col, row] = [(0.0, 1.0), (1.0, 0.0)].map(|step| sky.position_angle(step).to_radians());
    [width * col.sin(), width * col.cos(), height * row.sin(), height * row.cos()]
}

#[test]
fn world_coordinates_give_the_steps_that_astropy_gives() {
    for (cards, expected) in [
        (
            "CTYPE1='RA---SIN';CTYPE2='DEC--SIN';CRVAL2=12;PC1_1=-1E-6;PC1_2=-2E-6;PC2_1=-2E-6;PC2_2=1E-6",
            [-3600.0, -7200.0, -7200.0, 3600.0],
        ),
        (
            "CTYPE1='RA---SIN';CTYPE2='DEC--SIN';CRVAL2=12;CDELT1=-1E-6;CDELT2=1E-6;PC001001=0;PC001002=1;PC002001=-1;PC002002=0",
            [0.0, -3600.0, -3600.0, 0.0],
        ),
        (
            "CTYPE1='RA---SIN';CTYPE2='DEC--SIN';CRVAL2=12;CDELT1=-1E-6;CDELT2=2E-6;PC1_1=1;CD1_1=5E-6;CD2_2=5E-6",
            [-3600.0, 0.0, 0.0, 7200.0],
        ),
        (
            "CTYPE1='RA---SIN';CTYPE2='DEC--SIN';CRVAL2=12;CD001001=-1E-6;CD002002=1E-6;CDELT1=3;CROTA2=40",
            [-3600.0, 0.0, 0.0, 3600.0],
        ),
        (
            "CTYPE1='RA---SIN';CTYPE2='DEC--SIN';CRVAL2=12;CUNIT1='mas';CUNIT2='arcsec';CDELT2=1E-3",
            [1000.0, 0.0, 0.0, 1000.0],
        ),
        (
            "CTYPE1='RA---SIN';CTYPE2='DEC--SIN';CRVAL2=12;CDELT1=-1E-6;CDELT2=1E-6;LONPOLE=150",
            [-3117.7, -1800.0, -1800.0, 3117.7],
        ),
        (
            "CTYPE1='GLAT-TAN';CTYPE2='GLON-TAN';CDELT1=1E-6;CDELT2=2E-6;CROTA1=25",
            [-1521.4, 3262.7, 6525.4, 3042.9],
        ),
        (
            "CTYPE1='RA---TAN';CTYPE2='DEC--TAN';CRVAL2=70;CDELT1=-1E-3;CDELT2=1E-3;CRPIX1=-3000",
            [-3553603.7, -510894.5, -511590.9, 3558482.0],
        ),
        (
            "CTYPE1='GLON-CAR';CTYPE2='GLAT-CAR';CDELT1=-1E-3;CDELT2=1E-3;CRPIX1=9000;CRPIX2=-40000",
            [-2757699.4, 15.5, 0.0, 3600000.0],
        ),
    ] {
        let found = steps(cards);
        let size = expected.iter().fold(0.0, |size: f64, step: &f64| size.max(step.abs()));
        let is_close = |(found, expected): (&f64, f64)| (found - expected).abs() < 1e-4 * size;
        assert!(found.iter().zip(expected).all(is_close), "{cards}: {found:?}");
    }
}

#[test]
fn skew_is_reported_and_axes_off_the_sky_have_no_scale() {
    let celestial = "CTYPE1='RA---SIN';CTYPE2='DEC--SIN'";
    assert!((sky("CD1_1=1E-9;CD1_2=1E-9;CD2_2=1E-9").skew - 45.0).abs() < 1e-9);
    for cards in [
        "CTYPE1='PIXEL';CTYPE2='PIXEL';CDELT1=1E-3;CDELT2=1E-3",
        "CTYPE1='RA---SIN';CTYPE2='FREQ';CDELT1=1E-9;CDELT2=1E-9",
        "CTYPE1='X';CTYPE2='Y';CDELT1=1E-9;CDELT2=1E-9;CUNIT1='m';CUNIT2='m'",
        "CDELT1=2;CDELT2=2",
        celestial,
    ] {
        assert_eq!(sky(cards), Sky::default(), "{cards}");
    }
    let steps = "CDELT1=1E-9;CDELT2=1E-9";
    for unknown in
        ["CTYPE1='RA---HPX';CTYPE2='DEC--HPX'", &format!("{celestial};CUNIT1='M';CUNIT2='M'")]
    {
        assert_eq!(sky(&format!("{unknown};{steps}")), Sky::new().west_first(true));
    }
    assert_sky(
        "CTYPE1='X';CTYPE2='Y';CDELT1=-2;CDELT2=2;CUNIT1='uas';CUNIT2='uas'",
        (2.0, 2.0),
        (true, true),
        0.0,
    );
}

#[test]
fn stokes_planes_are_told_by_their_codes_names_or_number() {
    let (plain, q) = (Reader::new(), Reader::new().stokes(Stokes::Q));
    assert_eq!(first_pixels(&plain, &fits(&[1, 1, 4], "")).len(), 4);
    for (planes, count) in [
        ([100, 30, -20, 1], 1),
        ([100, 60, 80, -10], 1),
        ([100, 90, 110, 100], 4),
        ([100, 60, 40, 30], 4),
        ([10, 100, 50, 0], 4),
    ] {
        let data = Vec::from_iter(planes.into_iter().flat_map(i16::to_be_bytes));
        let file = hdu("SIMPLE=T", 16, &[1, 1, 1, 4], "CDELT1=-1E-9;CDELT2=1E-9", &data);
        assert_eq!(first_pixels(&plain, &file), planes.map(f64::from)[..count]);
        assert_eq!(first_pixels(&Reader::new().stokes(Stokes::I), &file), [f64::from(planes[0])]);
    }
    for (cards, plane) in [
        ("CRVAL3=4;CDELT3=-1", 2.0),
        ("CRVAL3=4;CD3_3=-1;CRPIX3=1", 2.0),
        ("CRPIX3=0", 1.0),
        ("CRVAL3=3;CRPIX3=3", 1.0),
    ] {
        assert_eq!(
            first_pixels(&q, &fits(&[1, 1, 4], &format!("CTYPE3='Stokes';{cards}"))),
            [plane]
        );
    }
    let only_q = fits(&[1, 1], "CTYPE4='STOKES';CRVAL4=2;CRPIX4=1");
    assert_eq!([first_pixels(&q, &only_q), first_pixels(&plain, &only_q)], [[0.0]; 2]);
    assert_refused(&Reader::new().stokes(Stokes::I), &only_q, "no Stokes I");
    assert_eq!(first_pixels(&plain, &[only_q, extension("I", 7)].concat()), [7.0]);
    assert_refused(&plain, fits(&[1, 1, 4], "CTYPE3='STOKES';CRVAL3=-1;CDELT3=-1"), "no Stokes I");
    assert_refused(&plain, fits(&[4, 2, 2], "CTYPE1='STOKES'"), "axis 1 is the Stokes axis");
}

#[test]
fn a_time_axis_gives_each_frame_its_time() {
    let times = |axes: &[u64], cards| {
        Vec::from_iter(
            frames(&Reader::new(), fits(axes, cards)).unwrap().iter().map(|frame| frame.time),
        )
    };
    let cards = "CTYPE3='STOKES';CTYPE4='TIME';CRVAL4=10;CDELT4=0.5;CRPIX4=2";
    assert_eq!(times(&[1, 1, 2, 3], cards), [9.5, 10.0, 10.5].map(Some));
    assert_eq!(times(&[1, 1], "CTYPE3='MJD';CRVAL3=57848;CRPIX3=1"), [Some(57848.0)]);
    assert_eq!(times(&[1, 1, 2], "CTYPE3='FREQ';MJD=57848"), [None, None]);
}

#[test]
fn wide_integers_are_exact_or_refused() {
    let unsigned = |values: [u64; 3], cards| {
        let stored = values.map(|value| (value ^ 1 << 63).to_be_bytes()).concat();
        hdu("SIMPLE=T", 64, &[3, 1], &format!("BZERO=9223372036854775808;{cards}"), &stored)
    };
    assert_eq!(
        values(&Reader::new(), unsigned([0, 5, 1 << 60], "")),
        array![[0.0, 5.0, 2f64.powi(60)]]
    );
    let blanked = values(&Reader::new(), unsigned([0, 1, 2], "BLANK=-9223372036854775808"));
    assert!(blanked[[0, 0]].is_nan() && blanked[[0, 1]] == 1.0);
    assert_refused(&Reader::new(), unsigned([0, 5, (1 << 53) + 1], ""), "9007199254740993");
}
