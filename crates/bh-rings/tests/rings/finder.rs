//! The default verdict and its measurements, against closed forms.

use approx::assert_abs_diff_eq;
use bh_rings::simulate::{Kind, Scene, Shape, Simulator};
use bh_rings::{Class, Ring, RingFinder, Sky, Verdict};
use ndarray::{Array2, ArrayRef2, s};

use crate::image_of;

fn find(image: &ArrayRef2<f64>) -> Verdict {
    RingFinder::new().find(image).unwrap()
}

fn main_ring(finder: RingFinder, image: &ArrayRef2<f64>) -> Ring {
    finder.find(image).unwrap().rings.remove(0)
}

fn lopsided() -> Shape {
    Shape::ring(36.0, 8.0).dipole(0.6).orientation(120.0).offset(5.25, -7.5)
}

#[test]
fn a_ring_measures_as_it_was_drawn() {
    let ring = main_ring(RingFinder::new(), &image_of(101, &[lopsided()]));
    assert_abs_diff_eq!([ring.row, ring.col][..], [55.25, 42.5], epsilon = 0.03);
    assert_abs_diff_eq!(
        [ring.diameter, ring.scatter, ring.width][..],
        [36.0, 0.0, 8.0],
        epsilon = 0.06
    );
    assert_abs_diff_eq!(ring.orientation, 120.0, epsilon = 0.2);
    assert_abs_diff_eq!([ring.asymmetry, ring.central_brightness][..], [0.3, 0.0], epsilon = 0.003);
}

#[test]
fn an_ellipse_scatters_and_a_lit_centre_shows() {
    let ellipse =
        main_ring(RingFinder::new(), &image_of(81, &[Shape::ring(40.0, 4.0).axis_ratio(0.8)]));
    assert_abs_diff_eq!([ellipse.diameter, ellipse.scatter][..], [35.66, 2.82], epsilon = 0.1);
    let lit = image_of(81, &[Shape::ring(40.0, 4.0), Shape::disk(70.0)]);
    assert_abs_diff_eq!(main_ring(RingFinder::new(), &lit).central_brightness, 0.5, epsilon = 0.01);
}

#[test]
fn lengths_and_angles_are_those_on_the_sky() {
    let image = image_of(101, &[lopsided()]);
    let sky = Sky::new().pixel_scale(2.0, 2.0);
    for (view, sky, orientation) in [
        (image.slice(s![..;-1, ..]), sky.north_first(true), 120.0),
        (image.slice(s![.., ..;-1]), sky.west_first(true), 120.0),
        (image.slice(s![.., ..;2]), sky.pixel_scale(4.0, 2.0), 120.0),
        (image.slice(s![..;2, ..80]), sky.pixel_scale(2.0, 4.0), 120.0),
        (image.view(), sky.rotation(-150.0), 330.0),
    ] {
        let ring = main_ring(RingFinder::new().sky(sky), &view);
        let found = [ring.diameter, ring.width, ring.orientation];
        assert_abs_diff_eq!(found[..], [72.0, 16.0, orientation], epsilon = 0.3);
    }
}

#[test]
fn a_beam_widens_the_ring_in_quadrature() {
    let finder = RingFinder::new().sky(Sky::new().pixel_scale(2.0, 2.0)).beam(16.0);
    let ring = main_ring(finder, &image_of(128, &[Shape::ring(80.0, 6.0)]));
    assert_abs_diff_eq!(ring.width, 20.0, epsilon = 0.2);
}

#[test]
fn a_cropped_ring_keeps_its_position_in_the_input() {
    let image = image_of(101, &[lopsided()]);
    for side in [80.0, 141.0] {
        let ring = main_ring(RingFinder::new().field_of_view(side), &image);
        assert_abs_diff_eq!([ring.row, ring.col][..], [55.25, 42.5], epsilon = 0.03);
    }
}

#[test]
fn a_holes_evidence_is_exact() {
    let mut image = Array2::zeros((13, 13));
    image.slice_mut(s![2..11, 2..11]).fill(4.0);
    image.slice_mut(s![3..10, 3..10]).fill(1.0);
    image[(2, 6)] = 3.0;
    let verdict = RingFinder::new().noise(0.25).find(&image).unwrap();
    let (hole, flux) = (verdict.evidence.hole.unwrap(), 49.0 + 3.0 + 31.0 * 4.0);
    assert_eq!((hole.rim, hole.floor, hole.significance), (3.0, 1.0, 8.0));
    assert_eq!(
        [hole.fill, hole.floor_threshold, hole.rim_threshold],
        [98.0, 49.0, 52.0].map(|x| x / flux)
    );

    let class = |finder: RingFinder| finder.noise(0.25).find(&image).unwrap().class;
    assert_eq!(verdict.class, Class::Ring);
    assert_ne!(class(RingFinder::new().min_fill(0.6)), Class::Ring);
    assert_ne!(class(RingFinder::new().min_significance(9.0)), Class::Ring);
}

#[test]
fn a_pedestal_does_not_hide_a_small_ring_in_a_wide_field() {
    let image = image_of(256, &[Shape::ring(12.0, 4.0).dipole(0.5)]) + 0.25;
    assert_eq!(find(&image).class, Class::Ring);
}

#[test]
fn the_longest_bar_need_not_be_the_ring() {
    let mut image = image_of(81, &[Shape::ring(40.0, 10.0).dipole(0.8)]);
    image[(60, 40)] = 0.0;
    let verdict = find(&image);
    assert_eq!((verdict.class, verdict.rings.len()), (Class::Ring, 1));
    assert!(verdict.evidence.hole.unwrap().rim < 0.2);
}

#[test]
fn nested_rings_are_both_measured_whichever_is_brighter_or_darker() {
    for (brightness, glow) in [(0.6, 0.0), (1.6, 0.0), (0.6, 0.2), (1.6, 0.2)] {
        let rings = [Shape::ring(80.0, 5.0), Shape::ring(30.0, 5.0).brightness(brightness)];
        for glow_in_the_moat in [false, true] {
            let patch = if glow_in_the_moat { Shape::ring(55.0, 30.0) } else { Shape::disk(30.0) };
            let image = image_of(128, &rings) + glow * image_of(128, &[patch]);
            let mut found = Vec::from_iter(find(&image).rings.iter().map(|ring| ring.diameter));
            found.sort_by(f64::total_cmp);
            assert_abs_diff_eq!(found[..], [30.0, 80.0], epsilon = 1.0);
        }
    }
}

#[test]
fn two_rings_side_by_side_come_largest_first() {
    let rings =
        [Shape::ring(24.0, 4.0).offset(35.0, 35.0), Shape::ring(50.0, 4.0).offset(-20.0, -20.0)];
    let found = Vec::from_iter(find(&image_of(128, &rings)).rings.iter().map(|ring| ring.diameter));
    assert_abs_diff_eq!(found[..], [50.0, 24.0], epsilon = 0.1);
}

#[test]
fn an_arc_is_a_crescent_from_half_a_circle_up() {
    for (degrees, class) in [
        (90.0, Class::None),
        (160.0, Class::None),
        (200.0, Class::Crescent),
        (330.0, Class::Crescent),
    ] {
        let arc = Shape::ring(50.0, 4.0).arc(degrees).orientation(70.0);
        let verdict = find(&Scene::new(96, 96).shape(arc).beam(3.0).render().unwrap());
        assert_eq!(verdict.class, class);
        assert_abs_diff_eq!(verdict.evidence.arc, degrees, epsilon = 8.0);
        for crescent in verdict.rings {
            assert_abs_diff_eq!(
                [crescent.diameter, crescent.orientation][..],
                [50.0, 70.0],
                epsilon = 1.0
            );
        }
    }
}

#[test]
fn a_ring_that_a_beam_nearly_fills_still_closes() {
    let image = image_of(96, &[Shape::ring(40.0, 4.0).dipole(0.6)]);
    let verdict = RingFinder::new().beam(21.0).find(&image).unwrap();
    let hole = verdict.evidence.hole.unwrap();
    assert!(hole.fill < 0.008, "{hole:?}");
    assert_eq!((verdict.class, verdict.evidence.arc), (Class::Ring, 360.0));
}

#[test]
fn a_beam_that_bridges_a_gap_leaves_a_crescent() {
    let image = image_of(96, &[Shape::ring(40.0, 2.0).arc(285.0)]);
    let verdict = RingFinder::new().beam(15.0).find(&image).unwrap();
    assert!(verdict.evidence.hole.is_some_and(|hole| hole.rim > hole.floor), "{verdict:?}");
    assert_eq!(verdict.class, Class::Crescent);
}

#[test]
fn a_dim_side_in_the_noise_closes_a_ring_and_an_empty_gap_does_not() {
    for seed in 0..20 {
        let noisy =
            |shape| find(&Scene::new(80, 80).shape(shape).noise(0.05).seed(seed).render().unwrap());
        // The dim side has 11% of the peak, or 2.2σ.
        let ring = noisy(Shape::ring(40.0, 8.0).dipole(0.8));
        assert_eq!(ring.class, Class::Ring, "{seed}");
        assert_abs_diff_eq!(ring.rings[0].diameter, 40.0, epsilon = 1.0);
        assert_eq!(noisy(Shape::ring(40.0, 8.0).arc(300.0)).class, Class::Crescent, "{seed}");
    }
}

#[test]
fn a_few_beams_of_noise_on_a_pedestal_are_no_ring() {
    for seed in 0..100 {
        let noise = Scene::new(64, 64).beam(6.0).correlated(true).noise(1.0).seed(seed);
        let verdict = find(&(noise.render().unwrap() + 10.0));
        assert_eq!(verdict.class, Class::None, "{seed}");
        assert_abs_diff_eq!(verdict.evidence.noise, 1.0, epsilon = 0.3);
    }
}

#[test]
fn noise_is_measured_and_is_no_ring_however_it_is_offset() {
    for seed in 0..24 {
        let scene = Scene::new(96, 96).beam(4.0).correlated(seed % 2 == 0).noise(1.0).seed(seed);
        let noise = scene.render().unwrap();
        assert_abs_diff_eq!(find(&noise).evidence.noise, 1.0, epsilon = 0.15);
        for image in [noise.mapv(|pixel| pixel.max(0.0)), noise.abs(), &noise + 10.0, noise] {
            assert_eq!(find(&image).class, Class::None, "{seed}");
        }
    }
}

#[test]
fn verdicts_keep_under_flips_turns_padding_and_rescaling() {
    for (seed, kind) in Kind::ALL.into_iter().cycle().take(40).enumerate() {
        let image = Simulator::new().simulate(kind, seed as u64).unwrap().image;
        let verdict = find(&image);
        assert_eq!(verdict.class, kind.class(), "{kind:?} {seed}");
        let mut padded = Array2::zeros((150, 260));
        padded.slice_mut(s![70..134, 9..73]).assign(&image);
        let flipped = image.slice(s![..;-1, ..]).to_owned();
        for other in [flipped.t().to_owned(), flipped, padded, &image * 1e-200, &image * 1e200] {
            let other = find(&other);
            assert_eq!(other.class, verdict.class, "{kind:?} {seed}");
            if let (Some(ring), Some(other)) = (verdict.rings.first(), other.rings.first()) {
                assert_abs_diff_eq!(ring.diameter, other.diameter, epsilon = 0.05);
                assert_abs_diff_eq!(ring.asymmetry, other.asymmetry, epsilon = 0.01);
            }
        }
    }
}
