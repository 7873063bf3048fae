//! The speed of patterns that turn rigidly.

use approx::assert_relative_eq;
use bh_rings::simulate::Scene;
use bh_rings::{RingFinder, Sky};
use ndarray::{Array2, s};

use crate::{assert_says, polar};

const PATTERNS: [fn(f64) -> f64; 4] = [
    |angle| 0.3 * angle.cos(),
    |angle| 0.3 * (2.0 * angle).cos(),
    |angle| 0.2 * (3.0 * angle).cos() + 0.1 * (5.0 * angle).sin(),
    |angle| (8.0 * (angle.cos() - 1.0)).exp(),
];

/// `join` lays the pattern over the bright side.
fn movie(
    pattern: fn(f64) -> f64,
    join: fn(f64, f64) -> f64,
    speed: f64,
    times: &[f64],
) -> Vec<Array2<f64>> {
    let frame = |time: &f64| {
        polar(40, |radius, angle| {
            let ridge = (-0.5 * ((radius - 11.0) / 2.5).powi(2)).exp();
            ridge
                * join(
                    1.0 + 0.5 * (angle - 2.0).cos(),
                    pattern(angle - (speed * time).to_radians()),
                )
        })
    };
    times.iter().map(frame).collect()
}

fn times(count: u32) -> Vec<f64> {
    (0..count).map(|frame| 100.0 + 0.5 * f64::from(frame)).collect()
}

fn speed_of(finder: RingFinder, images: &[Array2<f64>], times: &[f64]) -> f64 {
    finder.motion(images, times).unwrap().pattern_speed.unwrap()
}

const SCALED: fn(f64, f64) -> f64 = |side, pattern| side * (1.0 + pattern);

#[test]
fn a_pattern_that_scales_the_bright_side_is_right_in_any_part_of_a_turn() {
    for pattern in PATTERNS {
        for (frames, speed) in [(8, 6.0), (30, -1.0), (30, 70.0)] {
            let images = movie(pattern, SCALED, speed, &times(frames));
            let found = speed_of(RingFinder::new(), &images, &times(frames));
            assert_relative_eq!(found, speed, max_relative = 0.01);
        }
    }
}

#[test]
fn a_pattern_that_adds_to_it_is_right_in_part_of_a_turn() {
    for pattern in PATTERNS {
        for (frames, speed, noise) in [(12, 15.0, 0.0), (30, -6.0, 0.0), (40, 12.0, 0.01)] {
            let mut images = movie(pattern, |side, pattern| side + pattern, speed, &times(frames));
            for (seed, image) in (0..).zip(&mut images) {
                *image += &Scene::new(40, 40).noise(noise).seed(seed).render().unwrap();
            }
            assert_relative_eq!(
                speed_of(RingFinder::new(), &images, &times(frames)),
                speed,
                max_relative = 0.05
            );
        }
    }
}

#[test]
fn a_pattern_that_adds_to_it_is_right_over_two_noisy_turns() {
    for pattern in PATTERNS {
        let mut images = movie(pattern, |side, pattern| side + pattern, -30.0, &times(48));
        for (seed, image) in (0..).zip(&mut images) {
            *image += &(Scene::new(40, 40).noise(0.05).seed(seed).render().unwrap() + 2.0);
        }
        assert_relative_eq!(
            speed_of(RingFinder::new(), &images, &times(48)),
            -30.0,
            max_relative = 0.02
        );
    }
}

#[test]
fn the_error_of_a_short_noisy_movie_covers_its_true_speed() {
    let mut misses = Vec::new();
    for (seed, pattern) in (0..60).zip(PATTERNS.into_iter().cycle()) {
        let mut images = movie(pattern, SCALED, 12.0, &times(10));
        for (frame, image) in (0..).zip(&mut images) {
            *image += &Scene::new(40, 40).noise(0.05).seed(10 * seed + frame).render().unwrap();
        }
        let motion = RingFinder::new().motion(&images, &times(10)).unwrap();
        let miss = (motion.pattern_speed.unwrap() - 12.0).abs();
        misses.push(miss / motion.pattern_speed_error.unwrap());
    }
    let [within_one, within_three] =
        [1.0, 3.0].map(|errors| misses.iter().filter(|&&miss| miss < errors).count());
    assert!((30..=51).contains(&within_one) && within_three >= 54, "{misses:?}");

    let three = movie(PATTERNS[1], SCALED, 12.0, &times(3));
    assert_eq!(RingFinder::new().motion(&three, &times(3)).unwrap().pattern_speed_error, None);
}

#[test]
fn times_may_be_uneven_and_in_any_order_and_the_sign_is_the_skys() {
    let frames = (0..60).rev().filter(|frame| !(20..31).contains(frame)).map(f64::from);
    let times = Vec::from_iter(frames.map(|frame| frame + 0.3 * (frame * frame).sin()));
    let images = movie(PATTERNS[2], SCALED, 9.0, &times);
    let mirrored = Vec::from_iter(images.iter().map(|image| image.slice(s![..;-1, ..]).to_owned()));
    for (images, sky, speed) in [
        (&images, Sky::new(), 9.0),
        (&mirrored, Sky::new(), -9.0),
        (&mirrored, Sky::new().north_first(true), 9.0),
    ] {
        assert_relative_eq!(
            speed_of(RingFinder::new().sky(sky), images, &times),
            speed,
            max_relative = 0.01
        );
    }
}

#[test]
fn a_still_movie_has_no_speed_and_a_bad_one_is_named() {
    let (finder, still) = (RingFinder::new(), movie(PATTERNS[1], SCALED, 0.0, &times(4)));
    assert_eq!(finder.motion(&still, &times(4)).unwrap().pattern_speed, None);
    assert_says(finder.motion(&still[..2], &times(2)), "at least 3 frames");
    assert_says(finder.motion(&still, &times(3)), "4 frames, but 3 times");
    assert_says(finder.motion(&still, &[0.0, 1.0, 2.0, 1.0]), "two frames have the time 1");
    assert_says(finder.motion(&still, &[0.0, 1.0, 2.0, f64::NAN]), "a time");
    let shapes = [40, 40, 41].map(|side| Array2::<f64>::ones((side, 40)));
    assert_says(finder.motion(&shapes, &times(3)), "(41, 40)");
    let spots = vec![polar(40, |radius, _| (-0.02 * radius * radius).exp()); 3];
    assert_says(finder.motion(&spots, &times(3)), "shows no ring");
    assert!(finder.diameters(10.0, 20.0).motion(&spots, &times(3)).is_ok());
}
