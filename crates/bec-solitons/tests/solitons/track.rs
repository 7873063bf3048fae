use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use bec_solitons::{Detection, Detector, Simulator, Tracker};

use crate::noise;

/// A series whose solitons lie exactly at these distances from the centre.
fn series(
    times: impl IntoIterator<Item = f64>,
    positions: impl Fn(usize, f64) -> Vec<f64>,
) -> Vec<(f64, Detection)> {
    let template =
        Detector::new().detect(&Simulator::new().solitons(1).shot(0).unwrap().image).unwrap();
    let shot = |(index, time)| {
        let mut found = template.clone();
        let at = |position| {
            let mut soliton = template.solitons[0];
            (soliton.col, soliton.angle) = (template.centre.1 + position, 0.0);
            soliton
        };
        found.solitons = positions(index, time).into_iter().map(at).collect();
        (time, found)
    };
    times.into_iter().enumerate().map(shot).collect()
}

fn swing(time: f64) -> f64 {
    2.0 + 30.0 * (TAU * time / 20.0 + 0.5).cos()
}

#[test]
fn a_sine_is_recovered_through_gaps_strays_repeats_and_shuffled_shots() {
    let times = (0..100).map(|index| f64::from(index * 37 % 50));
    let shots = series(times, |index, time| match time as usize {
        11..=13 | 30 => vec![],
        _ if index % 17 == 0 => vec![swing(time), -50.0 * swing(time).signum()],
        _ => vec![swing(time)],
    });
    let tracks = Tracker::new().pixel_size(2.0).track(&shots).unwrap();
    let track = &tracks[0];
    assert!(tracks.len() == 1 && track.times.len() == 92 && track.times.is_sorted());
    assert_abs_diff_eq!(
        &[track.frequency, track.amplitude, track.amplitude_um, track.phase, track.centre]
            .map(Option::unwrap)[..],
        &[0.05, 30.0, 60.0, 0.5_f64.to_degrees(), 2.0][..],
        epsilon = 1e-4
    );
    assert!(track.shots.iter().zip(&track.times).all(|(&shot, &time)| shots[shot].0 == time));
    assert_eq!(Tracker::new().max_gap(2).track(&shots).unwrap().len(), 2);
}

#[test]
fn two_solitons_that_merge_as_they_cross_keep_their_tracks() {
    let simulator = Simulator::new().seed(4).solitons(2).period(24.0);
    let detect = |index| Detector::new().detect(&simulator.shot(index).unwrap().image).unwrap();
    let shots = Vec::from_iter((0..48).map(|index| (index as f64, detect(index))));
    assert!(shots.iter().any(|(_, found)| found.count == 1));
    let tracks = Tracker::new().track(&shots).unwrap();
    assert_eq!(tracks.len(), 2);
    for track in tracks {
        assert_abs_diff_eq!(24.0 * track.frequency.unwrap(), 1.0, epsilon = 0.02);
    }
}

#[test]
fn a_steady_soliton_has_a_velocity_and_no_oscillation() {
    let scatter = noise((1, 20), 0.5, 0);
    let shots = series((0..20).map(|index| 1e9 + 0.5 * f64::from(index)), |index, time| {
        vec![-30.0 + 6.0 * (time - 1e9) + scatter[(0, index)]]
    });
    let [track] = &Tracker::new().track(&shots).unwrap()[..] else { panic!() };
    assert!((track.velocity.unwrap() - 6.0).abs() < 3.0 * track.velocity_error.unwrap());
    assert!(track.velocity_error < Some(0.07) && track.frequency.is_none());
}

#[test]
fn errors_match_the_scatter_between_repeats() {
    let scatter = noise((80, 30), 1.0, 1);
    let mut shots = series((0..30).map(f64::from), |_, _| vec![0.0]);
    let mut squares = [0.0; 2];
    for scatter in scatter.rows() {
        for ((time, found), miss) in shots.iter_mut().zip(scatter) {
            found.solitons[0].col = found.centre.1 + swing(*time) + miss;
        }
        let track = &Tracker::new().track(&shots).unwrap()[0];
        squares[0] += ((track.frequency.unwrap() - 0.05) / track.frequency_error.unwrap()).powi(2);
        squares[1] += ((track.amplitude.unwrap() - 30.0) / track.amplitude_error.unwrap()).powi(2);
    }
    assert!(squares.iter().all(|sum| (0.6..1.6).contains(&(sum / 80.0))), "{squares:?}");
}

#[test]
fn odd_series_give_no_track_or_an_error() {
    assert_eq!(Tracker::new().track(&[]).unwrap(), []);
    let at_once = Tracker::new().track(&series([3.0; 8], |_, _| vec![5.0])).unwrap();
    assert_eq!(
        (at_once[0].times.len(), at_once[0].velocity, at_once[0].frequency),
        (8, None, None)
    );
    let error = Tracker::new().track(&series([0.0, f64::NAN], |_, _| vec![])).unwrap_err();
    assert!(error.to_string().contains("each time must be finite"));
}

#[test]
fn series_are_linked_however_finely_and_noisily_they_are_sampled() {
    for (per_period, amplitude, jitter, repeats) in
        [(8, 44.0, 0.3, 1), (100, 25.0, 0.3, 1), (14, 25.0, 3.0, 4)]
    {
        let count = 2 * per_period * repeats;
        let scatter = noise((1, count), jitter, 2);
        let times = (0..count).map(|index| (index / repeats) as f64 / per_period as f64);
        let shots = series(times, |index, time| {
            let (place, miss) = (amplitude * (TAU * time + 0.3).cos(), scatter[(0, index)]);
            match place.abs() {
                _ if per_period < 100 => vec![place + miss],
                ..3.0 => vec![miss],
                _ => vec![place + miss, miss - place],
            }
        });
        let tracks = Tracker::new().track(&shots).unwrap();
        assert_eq!(tracks.len(), if per_period < 100 { 1 } else { 2 }, "{per_period}");
        assert!(
            tracks.iter().all(|track| (track.frequency.unwrap() - 1.0).abs() < 0.02),
            "{per_period}"
        );
    }
}
