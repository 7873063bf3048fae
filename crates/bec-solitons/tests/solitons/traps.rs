//! Solitons and vortices in clouds that are not Thomas-Fermi, and under a camera's noise.

use bec_solitons::ndarray::{Array2, s};
use bec_solitons::{Cloud, Detection, Detector, Kind, Simulator, Soliton, Stripe, Trap};
use tda_filtrations::smoothing::{Border, gaussian};

use crate::detect::striped;
use crate::{CLOUD, SHAPE, noise};

fn detect(image: &Array2<f64>) -> Detection {
    Detector::new().detect(image).unwrap()
}

fn counts(image: &Array2<f64>) -> (usize, usize) {
    let found = detect(image);
    (found.solitons.len(), found.vortices.len())
}

/// Harmonic and box clouds, alone and on a thermal cloud, with three kinds of noise.
fn simulators() -> impl Iterator<Item = Simulator> {
    let clouds = [(Trap::Harmonic, 0.0), (Trap::Harmonic, 0.3), (Trap::Box, 0.0), (Trap::Box, 0.2)];
    clouds.into_iter().flat_map(|(trap, thermal)| {
        let plain = Simulator::new().seed(11).rotate(true).trap(trap).thermal(thermal);
        [plain.clone().photons(400.0), plain.clone().photons(2e4), plain.noise(0.5)]
    })
}

/// `image` with a vortex whose core has these radii along the cloud's axes.
fn with_core(
    image: Array2<f64>,
    cloud: &Cloud,
    (along, across): (f64, f64),
    radii: [f64; 2],
) -> Array2<f64> {
    let (core, (sin, cos)) = (cloud.place(along, across), cloud.angle.to_radians().sin_cos());
    Array2::from_shape_fn(image.dim(), |(row, col)| {
        let (down, right) = (row as f64 - core.0, col as f64 - core.1);
        let square = ((down * sin + right * cos) / radii[0]).powi(2)
            + ((down * cos - right * sin) / radii[1]).powi(2);
        square / (1.0 + square)
    }) * image
}

#[test]
fn a_smooth_cloud_has_nothing_in_any_trap() {
    let peaked = [0.6, 0.9, 1.0].map(|share| Simulator::new().thermal(share).photons(3000.0));
    for simulator in simulators().chain(peaked) {
        for index in 0..4 {
            let shot = simulator.clone().solitons(0).shot(index).unwrap();
            assert_eq!(counts(&shot.image), (0, 0), "image {index} of {simulator:?}");
        }
    }
}

#[test]
fn vortices_are_located_and_are_not_solitons() {
    for (index, simulator) in simulators().enumerate() {
        let shot = simulator.solitons(0).vortices(4).shot(index).unwrap();
        let found = detect(&shot.image);
        assert_eq!((found.count, found.vortices.len()), (0, 4), "image {index}");
        for (row, col) in shot.vortices {
            assert!(
                found
                    .vortices
                    .iter()
                    .any(|v| (v.row - row).hypot(v.col - col) < 1.5 && v.depth > 0.4)
            );
        }
    }
}

#[test]
fn clear_solitons_are_found_in_any_trap_and_no_others() {
    let (mut clear, mut missed, mut false_ones) = (0, 0, 0);
    for shot in simulators().enumerate().flat_map(|(set, simulator)| {
        (0..8).map(move |index| simulator.shot(8 * set + index).unwrap())
    }) {
        let found = detect(&shot.image);
        let is_at = |soliton: &Soliton, stripe: &Stripe| {
            let (sin, cos) = stripe.angle.to_radians().sin_cos();
            ((soliton.row - stripe.row) * sin + (soliton.col - stripe.col) * cos).abs() < 4.0
        };
        for stripe in
            shot.solitons.iter().filter(|stripe| stripe.depth > 0.3 && !stripe.is_partial())
        {
            clear += 1;
            missed += usize::from(!found.solitons.iter().any(|soliton| is_at(soliton, stripe)));
        }
        let is_false =
            |soliton: &&Soliton| !shot.solitons.iter().any(|stripe| is_at(soliton, stripe));
        false_ones += found.solitons.iter().filter(is_false).count() + found.vortices.len();
    }
    assert!(
        clear > 40 && 10 * missed <= clear && false_ones <= 2,
        "{missed} of {clear} missed, {false_ones} false"
    );
}

#[test]
fn a_vortex_of_any_size_is_found_in_a_large_cloud() {
    let cloud = Cloud { row: 200.0, col: 210.0, long_radius: 190.0, short_radius: 170.0, ..CLOUD };
    for core in [2.0, 5.0, 12.0] {
        let image = with_core(cloud.image((400, 420)), &cloud, (60.0, -40.0), [core; 2]);
        assert_eq!(counts(&(image + noise((400, 420), 0.05, 1))), (0, 1), "core {core}");
    }
}

#[test]
fn a_row_of_vortices_is_not_a_soliton() {
    let add = |image, step: i32| with_core(image, &CLOUD, (4.0, 11.0 * f64::from(step)), [2.0; 2]);
    let image = (-2..=2).fold(CLOUD.image(SHAPE), add);
    assert_eq!(counts(&(image + noise(SHAPE, 0.03, 2))), (0, 5));
}

#[test]
fn kinds_are_named_with_and_without_a_thermal_cloud() {
    let cigar = Cloud { short_radius: 22.0, ..CLOUD };
    let wings = Cloud { long_radius: 110.0, short_radius: 70.0, ..cigar };
    let kink = striped(&cigar, SHAPE, [12.0, cigar.angle, 0.9, 5.0]);
    let (sin, cos) = cigar.angle.to_radians().sin_cos();
    let side = Array2::from_shape_fn(SHAPE, |(row, col)| {
        0.5 + 0.5 * (((row as f64 - cigar.row) * cos - (col as f64 - cigar.col) * sin) / 2.0).tanh()
    });
    let partial = &kink * &side + cigar.image(SHAPE) * (1.0 - &side);
    let drawn_out = with_core(cigar.image(SHAPE), &cigar, (12.0, 2.0), [2.0, 5.5]);
    for (image, kind) in
        [(kink, Kind::Kink), (partial, Kind::Partial), (drawn_out, Kind::SolitonicVortex)]
    {
        for thermal in [0.0, 0.1] {
            let found = detect(&(&image + thermal * wings.image(SHAPE) + noise(SHAPE, 0.05, 3)));
            let kinds = Vec::from_iter(found.solitons.iter().map(|soliton| soliton.kind));
            assert_eq!((kinds, found.vortices.len()), (vec![kind], 0), "thermal {thermal}");
            assert!((found.solitons[0].position - 12.0).abs() < 2.5);
        }
    }
}

#[test]
fn errors_match_the_scatter_between_repeats() {
    let clean = striped(&CLOUD, SHAPE, [15.3, CLOUD.angle, 0.5, 5.0]);
    let found =
        Vec::from_iter((0..60).map(|seed| detect(&(&clean + noise(SHAPE, 0.2, seed))).solitons[0]));
    let (sin, cos) = CLOUD.angle.to_radians().sin_cos();
    let places = found.iter().map(|s| (s.row * sin + s.col * cos, s.position_error));
    for pairs in
        [Vec::from_iter(places), Vec::from_iter(found.iter().map(|s| (s.depth, s.depth_error)))]
    {
        let mean = |term: &dyn Fn(&(f64, f64)) -> f64| pairs.iter().map(term).sum::<f64>() / 60.0;
        let middle = mean(&|pair| pair.0);
        let ratio = mean(&|pair| (pair.0 - middle).powi(2)).sqrt() / mean(&|pair| pair.1);
        assert!((0.7..1.4).contains(&ratio), "the scatter is {ratio} of the error");
    }
}

#[test]
fn long_straight_fringes_on_a_large_cloud_are_no_solitons() {
    let (cloud, shape) = (
        Cloud { row: 190.0, col: 250.0, long_radius: 200.0, short_radius: 140.0, ..CLOUD },
        (380, 500),
    );
    for (seed, period) in (0..).zip([9.0, 14.0, 25.0, 45.0]) {
        let phase =
            |(row, col)| std::f64::consts::TAU * (0.94 * col as f64 + 0.34 * row as f64) / period;
        let fringes = Array2::from_shape_fn(shape, |place| 0.1 * phase(place).sin());
        assert_eq!(
            counts(&(cloud.image(shape) + fringes + noise(shape, 0.03, seed))),
            (0, 0),
            "period {period}"
        );
    }
}

#[test]
fn a_core_that_absorbs_all_the_light_is_no_vortex() {
    let mut image = CLOUD.image(SHAPE) + noise(SHAPE, 0.05, 4);
    image.mapv_inplace(|density| if density > 1.6 { f64::NAN } else { density });
    image.slice_mut(s![100..104, 60..64]).fill(f64::NAN);
    assert_eq!(counts(&image), (0, 0));
}

#[test]
#[cfg(feature = "serde")]
fn a_detection_comes_back_from_json() {
    let image = Simulator::new().solitons(1).vortices(2).shot(0).unwrap().image;
    for detector in [Detector::new(), Detector::new().pixel_size(0.5)] {
        let found = detector.detect(&image).unwrap();
        for found in [found.clone(), found.without_profile()] {
            let json = serde_json::to_string(&found).unwrap();
            assert_eq!(serde_json::from_str::<Detection>(&json).unwrap(), found);
        }
    }
}

#[test]
fn a_soliton_does_not_move_the_centre_that_it_is_placed_from() {
    let found =
        detect(&(striped(&CLOUD, SHAPE, [20.0, CLOUD.angle, 1.0, 5.0]) + noise(SHAPE, 0.02, 5)));
    assert!((found.solitons[0].position - 20.0).abs() < 0.3, "{:?}", found.solitons);
}

#[test]
fn small_clouds_and_slanted_stripes_are_measured() {
    let small = Cloud { long_radius: 12.0, short_radius: 10.0, ..CLOUD };
    let image = striped(&small, SHAPE, [2.0, small.angle, 0.9, 2.5]) + noise(SHAPE, 0.02, 6);
    assert_eq!(counts(&image), (1, 0));
    let cigar = Cloud { short_radius: 28.0, ..CLOUD };
    for slant in [25.0, 30.0, 75.0] {
        let image =
            striped(&cigar, SHAPE, [5.0, cigar.angle + slant, 0.7, 4.5]) + noise(SHAPE, 0.03, 7);
        let [soliton] = detect(&image).solitons[..] else { panic!("slant {slant}") };
        assert!((soliton.angle - cigar.angle - slant).abs() < 2.0, "{soliton:?}");
    }
}

#[test]
fn narrow_solitons_are_found_in_small_clouds() {
    for (seed, radius) in (0..).zip([10.0, 12.0, 14.0, 18.0]) {
        let small = Cloud { long_radius: radius, short_radius: 0.7 * radius, ..CLOUD };
        assert_eq!(counts(&(small.image(SHAPE) + noise(SHAPE, 0.03, seed))), (0, 0));
        for (along, width) in [(-0.3, 1.5), (0.1, 2.0), (0.35, 2.0)] {
            let image = striped(&small, SHAPE, [along * radius, small.angle, 0.8, width]);
            let found = detect(&(image + noise(SHAPE, 0.03, seed)));
            let [soliton] = found.solitons[..] else { panic!("radius {radius}, at {along}") };
            assert!((soliton.position - along * radius).abs() < 1.0, "{soliton:?}");
        }
    }
}

#[test]
fn speckle_is_no_vortex_and_a_lattice_is_no_speckle() {
    let beam = Array2::from_shape_fn(SHAPE, |(row, col)| {
        (-0.5 * ((row as f64 - 66.0).hypot(col as f64 - 82.0) / 28.0).powi(2)).exp()
    });
    let speckled = |seed| {
        let grain = gaussian(&noise(SHAPE, 1.0, seed), [2.5; 2], Border::Wrap).unwrap();
        &beam * (0.18 / grain.std(0.0) * grain + 1.0) + noise(SHAPE, 0.005, 99)
    };
    let false_ones: usize = (0..8).map(|seed| counts(&speckled(seed)).1).sum();
    // About 60 of their pits are as deep and as round as a vortex.
    assert!(false_ones <= 15, "{false_ones}");

    let sites = (-9..=9).flat_map(|i| (-9..=9).map(move |j| (f64::from(i), f64::from(j))));
    let sites = sites.map(|(i, j)| (11.0 * (i + 0.5 * j), 9.5 * j));
    let radius = |(u, v): (f64, f64)| (u / CLOUD.long_radius).hypot(v / CLOUD.short_radius);
    let add = |image, site| with_core(image, &CLOUD, site, [1.5; 2]);
    let image = sites.clone().filter(|&site| radius(site) < 1.0).fold(CLOUD.image(SHAPE), add);
    let found = detect(&(image + noise(SHAPE, 0.02, 0))).vortices;
    for (along, across) in sites.filter(|&site| radius(site) < 0.7) {
        let (row, col) = CLOUD.place(along, across);
        assert!(found.iter().any(|vortex| (vortex.row - row).hypot(vortex.col - col) < 1.5));
    }
}

#[test]
fn a_ring_trap_is_refused_by_name_however_thin_or_fat() {
    for half_width in [3.0, 6.0, 12.0, 22.0] {
        let ring = Array2::from_shape_fn((160, 200), |(row, col)| {
            let radius = (row as f64 - 80.0).hypot(col as f64 - 100.0);
            (1.0 - ((radius - 45.0) / half_width).powi(2)).max(0.0).powf(1.5)
        });
        let error = Detector::new().detect(&(ring + noise((160, 200), 0.02, 8))).unwrap_err();
        assert!(error.to_string().contains("ring trap"), "{half_width}: {error}");
    }
    let wide_core = with_core(CLOUD.image(SHAPE), &CLOUD, (0.0, 0.0), [6.0; 2]);
    assert_eq!(counts(&(wide_core + noise(SHAPE, 0.02, 8))), (0, 1));
}
