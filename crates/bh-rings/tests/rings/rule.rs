//! The rule's reasons, its candidates, and what users can fix.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bh_rings::simulate::{Kind, Scene, Shape, Simulator};
use bh_rings::{Class, Reason, Ring, RingFinder};
use ndarray::{Array2, s};

use crate::{image_of, polar};

fn ridge(radius: f64, from: f64, sigma: f64) -> f64 {
    (-0.5 * ((radius - from) / sigma).powi(2)).exp()
}

#[test]
fn each_test_of_the_rule_gives_its_reason_and_keeps_the_candidate() {
    let (finder, ring) = (RingFinder::new(), image_of(96, &[Shape::ring(40.0, 6.0)]));
    let disk = image_of(96, &[Shape::disk(70.0)]);
    let pit = |width| image_of(96, &[Shape::spot(width).offset(15.0, 0.0)]);
    let pitted =
        &disk - &pit(6.0) + 0.1 * image_of(96, &[Shape::ring(14.0, 3.0).offset(15.0, 0.0)]);
    let square = polar(96, |r, angle| {
        0.6 * ridge(r, 0.0, 20.0) + ridge(r, 20.0 + 4.0 * (4.0 * angle).cos(), 8.0)
    });
    let arc = |degrees| image_of(96, &[Shape::ring(40.0, 6.0).arc(degrees)]);
    for (finder, image, reason) in [
        (finder, image_of(96, &[Shape::spot(20.0)]), Reason::NoRidge),
        (finder.noise(0.3), ring.clone(), Reason::Faint),
        (finder.centre(62.5, 47.5).diameters(8.0, 20.0), pitted, Reason::Blemish),
        (finder, &disk + &(0.2 * &ring), Reason::BrightCentre),
        (finder, square, Reason::NotRound),
        (finder, arc(140.0), Reason::ShortArc),
        (finder.min_fill(5.0), ring.clone(), Reason::ShallowHole),
        (finder, arc(240.0), Reason::Open),
        (finder, ring.clone(), Reason::Closed),
    ] {
        let verdict = finder.find(&image).unwrap();
        assert_eq!((verdict.reason, verdict.class), (reason, reason.class()), "{verdict:?}");
        assert_eq!(verdict.rings.is_empty(), verdict.class == Class::None);
        let is_rejected = verdict.class == Class::None && reason != Reason::NoRidge;
        assert_eq!(verdict.candidate.is_some(), is_rejected, "{reason}");
    }
    let candidate = finder.find(&(&disk + &(0.2 * &ring))).unwrap().candidate.unwrap();
    assert_abs_diff_eq!(candidate.diameter, 40.0, epsilon = 0.1);
    assert_abs_diff_eq!(candidate.central_brightness, 1.0 / 1.2, epsilon = 0.005);
}

#[test]
fn a_lopsided_ring_blurs_into_a_crescent_and_its_diameter_never_jumps() {
    let image = image_of(96, &[Shape::ring(40.0, 6.0).dipole(0.7)]);
    let beams = (40..=92).map(|quarters| f64::from(quarters) / 4.0);
    let verdicts = Vec::from_iter(beams.map(|it| RingFinder::new().beam(it).find(&image).unwrap()));
    let mut classes = Vec::from_iter(verdicts.iter().map(|verdict| verdict.class));
    classes.dedup();
    assert_eq!(classes, [Class::Ring, Class::Crescent]);
    for pair in verdicts.windows(2) {
        assert_abs_diff_eq!(pair[0].rings[0].diameter, pair[1].rings[0].diameter, epsilon = 0.5);
    }
}

#[test]
fn a_ring_is_found_beside_a_far_brighter_source_and_in_a_tight_crop() {
    let star = Shape::spot(8.0).brightness(20.0).offset(35.0, 30.0);
    let ring = Shape::ring(30.0, 6.0).dipole(0.4);
    let blurred = Scene::new(64, 64).shape(ring).beam(12.0).render().unwrap();
    let [beside, cropped] =
        [image_of(128, &[ring, star]), blurred.slice(s![9..55, 9..55]).to_owned()];
    let diameter = |image| {
        let verdict = RingFinder::new().find(image).unwrap();
        assert_eq!(verdict.class, Class::Ring, "{:?}", verdict.evidence);
        verdict.rings[0].diameter
    };
    assert_abs_diff_eq!(diameter(&beside), 30.0, epsilon = 0.1);
    assert_abs_diff_eq!(diameter(&cropped), diameter(&blurred), epsilon = 0.1);
}

#[test]
fn a_fixed_centre_or_range_picks_the_ridge_and_always_gives_numbers() {
    let nested = image_of(129, &[Shape::ring(80.0, 5.0), Shape::ring(30.0, 5.0)]);
    for (least, most, diameter) in [(20.0, 50.0, 30.0), (60.0, 100.0, 80.0)] {
        let rings = RingFinder::new().diameters(least, most).find(&nested).unwrap().rings;
        assert_abs_diff_eq!(
            Vec::from_iter(rings.iter().map(|it| it.diameter))[..],
            [diameter],
            epsilon = 0.1
        );
    }
    let ring = image_of(81, &[Shape::ring(40.0, 5.0)]);
    let moved = RingFinder::new().centre(42.0, 40.0).field_of_view(71.0).find(&ring).unwrap();
    let Ring { row, col, scatter, .. } = moved.rings[0];
    assert_abs_diff_eq!([row, col, scatter][..], [42.0, 40.0, 2.0 * 2f64.sqrt()], epsilon = 0.05);

    for (seed, kind) in (0..40).zip(Kind::ALL.into_iter().cycle()) {
        let simulated = Simulator::new().simulate(kind, seed).unwrap();
        let (row, col) = simulated.centre;
        for finder in [RingFinder::new(), RingFinder::new().centre(row, col)] {
            let verdict = finder.diameters(10.0, 40.0).find(&simulated.image).unwrap();
            assert!((10.0..=40.0).contains(&verdict.best().unwrap().diameter), "{verdict:?}");
        }
    }
}

#[test]
fn a_pedestal_moves_the_sky_and_no_measurement() {
    let numbers = |ring: &Ring| {
        let fill = ring.hole.unwrap().fill;
        [ring.diameter, ring.width, ring.orientation, ring.asymmetry, ring.central_brightness, fill]
    };
    let scene = Scene::new(64, 64).shape(Shape::ring(30.0, 3.0).dipole(0.5).orientation(100.0));
    let noisy = scene.clone().noise(0.03).render().unwrap();
    let mut blanked = noisy.clone();
    blanked.slice_mut(s![..6, ..]).fill(f64::NAN);
    for image in [scene.render().unwrap(), noisy.mapv(|pixel| pixel.max(0.0)), noisy, blanked] {
        for finder in [RingFinder::new(), RingFinder::new().beam(9.0).field_of_view(90.0)] {
            let plain = finder.find(&image).unwrap();
            for pedestal in [-0.2, 0.1, 1.0] {
                let raised = finder.find(&(&image + pedestal)).unwrap();
                let [plain_ring, raised_ring] = [&plain, &raised].map(|it| numbers(&it.rings[0]));
                assert_relative_eq!(
                    plain_ring[..],
                    raised_ring[..],
                    max_relative = 1e-3,
                    epsilon = 1e-6
                );
                let rise = raised.evidence.sky_level - plain.evidence.sky_level;
                assert_abs_diff_eq!(rise, pedestal, epsilon = 1e-6);
            }
        }
    }
}

#[test]
fn clipped_correlated_noise_is_seldom_a_ring_or_a_crescent() {
    let kinds = [Kind::Disk, Kind::Double, Kind::Jet, Kind::Point, Kind::Blank];
    let is_false = |&(seed, kind): &(u32, Kind)| {
        let scene = Simulator::new().simulate(kind, seed.into()).unwrap().scene;
        let noise = 0.03 + 0.07 * f64::from(seed % 8) / 7.0;
        let image = scene.noise(noise).correlated(true).render().unwrap();
        RingFinder::new().find(&image.mapv(|pixel| pixel.max(0.0))).unwrap().class != Class::None
    };
    let wrong = (0..1000).zip(kinds.into_iter().cycle()).filter(is_false).count();
    assert!(wrong <= 5, "{wrong} of 1000");
}

fn noisy(shapes: &[Shape], noise: f64, seed: u64) -> Array2<f64> {
    image_of(96, shapes) + Scene::new(96, 96).noise(noise).seed(seed).render().unwrap()
}

#[test]
fn a_map_that_was_cut_at_three_sigma_keeps_its_noise_and_its_ring() {
    let shapes = [Shape::ring(36.0, 7.0).dipole(0.4), Shape::spot(5.0).offset(32.0, 30.0)];
    for (seed, blank) in (0..20).zip([0.0, f64::NAN].into_iter().cycle()) {
        let cut = noisy(&shapes, 0.07, seed).mapv(|it| if it > 0.21 { it } else { blank });
        let verdict = RingFinder::new().find(&cut).unwrap();
        assert_eq!(verdict.class, Class::Ring, "{seed}");
        assert_relative_eq!(verdict.evidence.noise, 0.07, max_relative = 0.35);
    }
}

#[test]
fn padding_and_masks_around_a_pedestal_are_not_the_sky() {
    for (noise, pedestal, blank) in
        [(0.0, 0.3, 0.0), (0.03, 0.1, 0.0), (0.03, -0.5, 0.0), (0.03, 5.0, f64::NAN)]
    {
        let image = noisy(&[Shape::ring(36.0, 7.0).dipole(0.4)], noise, 1) + pedestal;
        let padded = |rows: usize, cols: usize, corner: usize| {
            let mut padded = Array2::from_elem((rows, cols), blank);
            padded.slice_mut(s![corner..corner + 96, corner..corner + 96]).assign(&image);
            padded
        };
        let mut masked = image.clone();
        masked.zip_mut_with(&polar(96, |radius, _| radius), |pixel, &radius| {
            *pixel = if radius < 46.0 { *pixel } else { blank };
        });
        let plain = RingFinder::new().find(&image).unwrap();
        let others = [padded(98, 98, 1), padded(200, 160, 30), padded(96, 130, 0)];
        for other in others.into_iter().chain((noise > 0.0).then_some(masked)) {
            let verdict = RingFinder::new().find(&other).unwrap();
            assert_abs_diff_eq!(verdict.evidence.sky_level, pedestal, epsilon = 0.005);
            assert_relative_eq!(verdict.evidence.noise, plain.evidence.noise, max_relative = 0.1);
            let [ring, plain] = [&verdict, &plain].map(|it| &it.rings[0]);
            let [found, plain] = [ring, plain].map(|it| [it.diameter, it.width, it.asymmetry]);
            assert_relative_eq!(found[..], plain[..], max_relative = 0.01);
        }
    }
}

#[test]
fn the_sky_around_a_source_with_a_hard_edge_is_no_padding() {
    let floored = polar(64, |radius, _| [0.1, 1.0, 0.0][(radius / 10.0).min(2.0) as usize]);
    let blurred = image_of(64, &[Shape::ring(24.0, 16.0)]).mapv(|it| it * f64::from(it > 0.15));
    for image in [floored, blurred] {
        let verdict = RingFinder::new().find(&image).unwrap();
        assert_eq!((verdict.class, verdict.evidence.sky_level), (Class::Ring, 0.0));
    }
    let dimpled = polar(64, |it, _| f64::from(it < 24.0) * (1.0 - 0.1 * ridge(it, 0.0, 6.0)));
    let spotted = dimpled + image_of(64, &[Shape::spot(4.0).offset(12.0, 0.0)]).mapv(f64::round);
    let verdict = RingFinder::new().find(&spotted).unwrap();
    assert_eq!((verdict.class, verdict.evidence.sky_level), (Class::None, 0.0));
}

#[test]
fn white_noise_scatters_a_broad_ridge_and_leaves_it_round() {
    let mut rough = 0;
    for seed in 0..30 {
        let image = noisy(&[Shape::ring(30.0, 28.0).dipole(0.6)], 0.06, seed);
        let verdict = RingFinder::new().find(&image).unwrap();
        let ring = verdict.best().unwrap();
        assert!(ring.roughness < ring.scatter / ring.diameter, "{seed}");
        rough += usize::from(verdict.class == Class::None);
    }
    assert!(rough <= 1, "{rough} of 30");
}

#[test]
fn one_dark_pixel_in_a_spot_is_no_ring() {
    let mut image = image_of(33, &[Shape::spot(4.0)]);
    image[(16, 16)] = 0.3;
    assert_eq!(RingFinder::new().find(&image).unwrap().reason, Reason::BrightCentre);
}

#[test]
fn the_artefacts_of_a_positive_image_are_its_noise() {
    let ring = Shape::ring(30.0, 5.0);
    let [one, other] = [30.0, -30.0].map(|it| Shape::spot(4.0).brightness(0.04).offset(it, 30.0));
    for (shapes, noise) in [(&[ring][..], 0.001), (&[ring, one, other], 0.01)] {
        let image: Array2<f64> = image_of(97, shapes);
        let evidence = RingFinder::new().find(&image).unwrap().evidence;
        assert_relative_eq!(evidence.noise, noise, max_relative = 0.1);
        assert!(evidence.hole.unwrap().significance < 1.0 / noise);
    }
}
