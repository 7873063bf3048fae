use approx::assert_abs_diff_eq;
use bec_solitons::ndarray::{Array2, ShapeBuilder, s};
use bec_solitons::{Cloud, Detector, Region, Simulator, Soliton, ThomasFermi};

use crate::{CLOUD, SHAPE, median, noise, turn_between};

/// A cloud with one sech² stripe, which has no shoulders, `along` its long axis.
pub(crate) fn striped(
    cloud: &Cloud,
    shape: (usize, usize),
    [along, angle, depth, width]: [f64; 4],
) -> Array2<f64> {
    let (place, (sin, cos)) = (cloud.place(along, 0.0), angle.to_radians().sin_cos());
    let core = 0.5 * width / 2f64.sqrt().acosh();
    Array2::from_shape_fn(shape, |(row, col)| {
        let distance = (row as f64 - place.0) * sin + (col as f64 - place.1) * cos;
        1.0 - depth / (distance / core).cosh().powi(2)
    }) * cloud.image(shape)
}

#[track_caller]
fn assert_measures(detector: &Detector, cloud: &Cloud, shape: (usize, usize), stripe: [f64; 4]) {
    let image = striped(cloud, shape, stripe) + noise(shape, 0.03, 5);
    let found = detector.detect(&image).unwrap().solitons;
    let [Soliton { row, col, angle, depth, width, partial, .. }] = found[..] else {
        panic!("{stripe:?} gave {found:?}")
    };
    let place = cloud.place(stripe[0], 0.0);
    let (sin, cos) = angle.to_radians().sin_cos();
    let is_right = ((row - place.0) * sin + (col - place.1) * cos).abs() < 0.25
        && (row - place.0).hypot(col - place.1) < 2.0
        && turn_between(angle, stripe[1]) < 1.5
        && (depth / stripe[2].abs() - 1.0).abs() < 0.12
        && (width / stripe[3] - 1.0).abs() < 0.15;
    assert!(is_right && !partial, "{stripe:?} at {place:?} gave {found:?}");
}

#[test]
fn a_stripe_is_measured_at_any_angle() {
    for angle in [0.0, 25.0, 45.0, 90.0, 121.0, 178.0] {
        for [along, tilt, depth, width] in
            [[0.3, 0.0, 0.5, 5.0], [-25.4, 9.0, 0.3, 6.0], [17.7, -14.0, 0.9, 4.0]]
        {
            let stripe = [along, angle + tilt, depth, width];
            assert_measures(&Detector::new(), &Cloud { angle, ..CLOUD }, SHAPE, stripe);
        }
    }
}

#[test]
fn stripes_need_not_lie_across_the_long_axis() {
    for angle in [10.0, 70.0, 115.0, 150.0] {
        assert_measures(&Detector::new(), &CLOUD, SHAPE, [0.0, angle, 0.5, 5.0]);
        let round = Cloud { long_radius: 55.0, short_radius: 55.0, angle, ..CLOUD };
        assert_measures(&Detector::new(), &round, SHAPE, [20.0, angle, 0.5, 5.0]);
    }
}

#[test]
fn clouds_and_stripes_may_have_any_size() {
    let cloud = |long_radius, short_radius, angle| Cloud {
        row: 150.0,
        col: 290.0,
        long_radius,
        short_radius,
        angle,
        ..CLOUD
    };
    for (cloud, width) in [
        (cloud(270.0, 120.0, 5.0), 4.0),
        (cloud(270.0, 120.0, 5.0), 20.0),
        (cloud(150.0, 12.0, 140.0), 6.0),
        (cloud(28.0, 20.0, 60.0), 3.0),
    ] {
        let stripe = [0.2 * cloud.long_radius, cloud.angle, 0.5, width];
        assert_measures(&Detector::new(), &cloud, (300, 600), stripe);
        assert_measures(&Detector::new().width(width), &cloud, (300, 600), stripe);
    }
}

#[test]
fn antidark_stripes_are_found_only_on_request() {
    let stripe = [12.0, 25.0, -0.4, 5.0];
    assert_measures(&Detector::new().antidark(true), &CLOUD, SHAPE, stripe);
    let image = striped(&CLOUD, SHAPE, stripe) + noise(SHAPE, 0.1, 6);
    assert_eq!(Detector::new().detect(&image).unwrap().solitons, []);
}

#[test]
fn simulated_solitons_are_counted_and_located() {
    for rotate in [false, true] {
        let (mut right, mut misses, mut turns, mut halves) = (0, vec![], vec![], 0);
        for index in 0..150 {
            let shot = Simulator::new().seed(3).rotate(rotate).shot(index).unwrap();
            let found = Detector::new().detect(&shot.image).unwrap().solitons;
            if found.len() != shot.solitons.len() {
                continue;
            }
            right += 1;
            for truth in &shot.solitons {
                let miss =
                    |soliton: &Soliton| (soliton.row - truth.row).hypot(soliton.col - truth.col);
                let nearest = found.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap();
                misses.push(miss(nearest));
                turns.push(turn_between(nearest.angle, truth.angle));
                halves += usize::from(nearest.partial != truth.is_partial());
            }
        }
        assert!(right >= 133, "{right} of 150 counts are right");
        assert!(median(misses) < 0.7 && median(turns) < 0.5 && halves <= 2);
    }
}

#[test]
fn a_plain_cloud_has_no_soliton_at_any_noise() {
    for (seed, sigma) in (0..24).zip([0.0, 1e-6, 0.01, 0.1, 0.5, 1.0].into_iter().cycle()) {
        let image = CLOUD.image(SHAPE) + noise(SHAPE, sigma, seed);
        assert_eq!(Detector::new().detect(&image).unwrap().solitons, [], "noise {sigma}");
    }
}

#[test]
fn significance_follows_the_noise() {
    let clean = striped(&CLOUD, SHAPE, [0.0, 25.0, 0.5, 5.0]);
    let significance = |sigma| {
        Detector::new().detect(&(&clean + noise(SHAPE, sigma, 7))).unwrap().solitons[0].significance
    };
    assert_abs_diff_eq!(significance(0.1) / significance(0.4), 4.0, epsilon = 0.6);

    // With no soliton, the score is noise of about unit size, less the part that was filtered out.
    let profile =
        Detector::new().detect(&(CLOUD.image(SHAPE) + noise(SHAPE, 0.2, 8))).unwrap().profile;
    let inner = &profile.score[20..profile.score.len() - 20];
    let spread = (inner.iter().map(|score| score * score).sum::<f64>() / inner.len() as f64).sqrt();
    assert!((0.55..1.2).contains(&spread), "{spread}");
}

#[test]
fn a_soliton_is_a_bar_of_the_profile() {
    let shot = Simulator::new().solitons(3).shot(1).unwrap();
    let detection = Detector::new().detect(&shot.image).unwrap();
    let profile = &detection.profile;
    assert_eq!(detection.solitons.len(), 3);
    for soliton in &detection.solitons {
        let bars = profile.diagram.bars(0).unwrap().iter().zip(&profile.dips);
        let mut near = bars.filter(|&(_, dip)| (dip - soliton.position).abs() < 2.0);
        assert!(near.any(|(bar, _)| bar.lifespan() > 0.6 * soliton.lifespan), "{soliton:?}");
        let bin = profile.positions.partition_point(|&position| position < soliton.position);
        assert!(profile.density[bin] < profile.background[bin]);
    }
}

#[test]
fn the_unit_the_memory_order_and_the_frame_do_not_matter() {
    let image = Simulator::new().solitons(2).shot(2).unwrap().image;
    let plain = Detector::new().detect(&image).unwrap();
    let mut fortran = Array2::zeros(SHAPE.f());
    fortran.assign(&image);
    assert_eq!(Detector::new().detect(&fortran).unwrap(), plain);

    let mut frame = Array2::from_elem((200, 300), 9e9);
    frame.slice_mut(s![30..162, 100..264]).assign(&image.mapv(|density| 700.0 + 25.0 * density));
    let fit = ThomasFermi::new().region(Region { rows: 30..162, cols: 100..264 });
    let moved = Detector::new().thomas_fermi(fit).detect(&frame).unwrap().solitons;
    assert_eq!(moved.len(), 2);
    for (a, b) in moved.iter().zip(&plain.solitons) {
        let (a, b) = (
            [a.row - 30.0, a.col - 100.0, a.depth, a.significance],
            [b.row, b.col, b.depth, b.significance],
        );
        assert_abs_diff_eq!(&a[..], &b[..], epsilon = 1e-6);
    }
}

#[test]
fn masked_columns_and_the_frames_edge_are_no_solitons() {
    let mut image = Simulator::new().solitons(0).shot(3).unwrap().image;
    image.slice_mut(s![.., 70..74]).fill(f64::NAN);
    for view in [image.view(), image.slice(s![30.., ..115])] {
        assert_eq!(Detector::new().detect(&view).unwrap().solitons, []);
    }
}

#[test]
fn stripes_of_one_image_may_differ_in_direction() {
    let flat = CLOUD.image(SHAPE).mapv(|density| density.max(1e-12));
    for (along, turn) in [(22.0, 12.0), (22.0, 20.0), (20.0, 35.0), (0.0, 30.0)] {
        let stripes = [-1.0, 1.0].map(|side| [side * along, CLOUD.angle + side * turn, 0.4, 5.0]);
        let [a, b] = stripes.map(|stripe| striped(&CLOUD, SHAPE, stripe));
        let image = a * b / &flat + noise(SHAPE, 0.1, 9);
        let found = Detector::new().detect(&image).unwrap().solitons;
        assert_eq!(found.len(), 2, "{stripes:?}");
        for [along, angle, ..] in stripes {
            let (row, col) = CLOUD.place(along, 0.0);
            let is_it = |s: &Soliton| {
                turn_between(s.angle, angle) < 2.0 && (s.row - row).hypot(s.col - col) < 1.5
            };
            assert!(found.iter().any(is_it), "{stripes:?} gave {found:?}");
        }
    }
}

#[test]
fn fringes_of_the_probe_light_are_no_solitons() {
    for (seed, amplitude) in (0..6).zip([0.05, 0.15].into_iter().cycle()) {
        let fringe =
            |(row, col)| amplitude * (0.4 * col as f64 + 0.1 * row as f64 + seed as f64).sin();
        let light = Array2::from_shape_fn(SHAPE, fringe) + noise(SHAPE, 0.1, seed);
        let count =
            |image: Array2<f64>| Detector::new().detect(&(image + &light)).unwrap().solitons.len();
        assert_eq!(count(CLOUD.image(SHAPE)), 0);
        assert_eq!(count(striped(&CLOUD, SHAPE, [5.0, 45.0, 0.6, 5.0])), 1);
    }
}

#[test]
fn solitons_are_in_the_order_of_the_columns_in_an_aligned_cloud() {
    for index in 0..8 {
        let image = Simulator::new().solitons(3).shot(index).unwrap().image;
        assert!(Detector::new().detect(&image).unwrap().solitons.is_sorted_by_key(|s| s.col));
    }
}

#[test]
fn the_edge_of_a_flat_or_saturated_cloud_is_no_soliton() {
    let shapes: [fn(f64) -> f64; 3] = [
        |density| density.powf(2.0 / 3.0),
        |density| density.cbrt(),
        |density| -(0.9 * (-3.0 * density).exp() + 0.1).ln(),
    ];
    for (seed, shape) in (0..9).zip(shapes.into_iter().cycle()) {
        let count = |image: Array2<f64>| {
            Detector::new().detect(&(image + noise(SHAPE, 0.05, seed))).unwrap().solitons.len()
        };
        assert_eq!(count(CLOUD.image(SHAPE).mapv(shape)), 0, "seed {seed}");
        assert_eq!(count(striped(&CLOUD, SHAPE, [10.0, 25.0, 0.9, 5.0]).mapv(shape)), 1);
    }
}

#[test]
fn a_soliton_is_found_near_the_edge() {
    for along in [-0.78, 0.78].map(|share| share * CLOUD.long_radius) {
        let image = striped(&CLOUD, SHAPE, [along, 25.0, 0.5, 5.0]) + noise(SHAPE, 0.05, 1);
        assert_eq!(Detector::new().detect(&image).unwrap().solitons.len(), 1);
    }
}

#[test]
fn a_dead_row_or_column_is_no_soliton() {
    let mut image = Simulator::new().solitons(1).shot(0).unwrap().image;
    image.column_mut(70).fill(0.0);
    for view in [image.view(), image.t()] {
        assert_eq!(Detector::new().detect(&view).unwrap().solitons.len(), 1);
    }
}

#[test]
fn two_clouds_are_refused_but_a_row_of_black_solitons_is_not() {
    let cloud = |col| Cloud { col, ..CLOUD }.image((132, 328));
    let image = cloud(80.0) + cloud(245.0) + noise((132, 328), 0.1, 0);
    let error = ThomasFermi::new().fit(&image).unwrap_err().to_string();
    assert!(error.contains("choose one with a region"), "{error}");

    let flat = CLOUD.image(SHAPE).mapv(|density| density.max(1e-12));
    let imprint = |image, along| image * striped(&CLOUD, SHAPE, [along, 25.0, 1.0, 6.0]) / &flat;
    let image = [-30.0, -10.0, 10.0, 30.0].into_iter().fold(flat.clone(), imprint);
    let found = Detector::new().detect(&(image + noise(SHAPE, 0.05, 0))).unwrap();
    assert_eq!(found.solitons.len(), 4);
}
