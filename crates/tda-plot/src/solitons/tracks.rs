//! Tracks over the stacked profiles of a series.

use bec_solitons::{Detection, Profile, Track};
use ndarray::Array2;

use crate::bars::counted;
use crate::colour::{WHITE, series};
use crate::figure::Figure;
use crate::mark::Paint;
use crate::panel::{Panel, SIDE};
use crate::scale::{Scale, extent};

/// The picture has this many times and positions.
const TIMES: usize = 480;
const POSITIONS: usize = 300;

/// The legend names this many tracks, which have colours of their own.
const NAMED: usize = 6;

/// Each shot's profile against its time, with each track's positions and its fitted oscillation.
///
/// `shots` are those that the tracker was given. Shots at one time are averaged.
pub fn tracks(shots: &[(f64, Detection)], tracks: &[Track]) -> Figure {
    let mut shots = Vec::from_iter(shots.iter().map(|(time, found)| (*time, &found.profile)));
    shots.sort_by(|a, b| a.0.total_cmp(&b.0));
    let moments = Vec::from_iter(shots.chunk_by(|a, b| a.0 == b.0));
    let [first, last] = extent(shots.iter().map(|shot| shot.0));
    let margin =
        if last > first { 0.5 * (last - first) / (moments.len() - 1).max(1) as f64 } else { 0.5 };
    let [start, end] = [first - margin, last + margin];
    let [low, high] = extent(shots.iter().flat_map(|shot| &shot.1.positions).copied());
    let between = |from: f64, to: f64, index: usize, count: usize| {
        from + (to - from) * (index as f64 + 0.5) / count as f64
    };

    let angle = tracks.first().map(|track| track.angle);
    let mut densities = Array2::from_elem((POSITIONS, TIMES), f64::NAN);
    for (column, mut densities) in densities.columns_mut().into_iter().enumerate() {
        let time = between(start, end, column, TIMES);
        let distance = |moment: &[(f64, &Profile)]| (moment[0].0 - time).abs();
        let Some(nearest) = moments.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        else {
            break;
        };
        for (row, density) in densities.iter_mut().enumerate() {
            let position = between(low, high, row, POSITIONS);
            let each = nearest.iter().map(|(_, profile)| density_at(profile, position, angle));
            *density = each.sum::<f64>() / nearest.len() as f64;
        }
    }

    let x = Scale::new([start, end], "Time", "");
    let y = Scale::new([low, high], "Distance from the centre", "pixels");
    let mut panel = Panel::new(x, y, [1.8 * SIDE, SIDE]);
    let colours = Scale::new([0.0, 1.1], "Density", "share of the peak");
    let bar = panel.heatmap(&densities, [[start, low], [end, high]], colorous::VIRIDIS, colours);
    for (index, track) in tracks.iter().enumerate() {
        let [from, to] = extent(track.times.iter().copied());
        let fitted = (0..TIMES).map(|step| between(from, to, step, TIMES));
        let fitted = fitted.filter_map(|time| Some([time, track.oscillation_at(time)?]));
        let positions =
            track.times.iter().zip(&track.positions).map(|(&time, &position)| [time, position]);
        let colour = series(index + 1);
        match track.frequency {
            Some(_) => panel.line(fitted, Paint::Line(colour, 1.4)),
            None => panel.line(positions.clone(), Paint::Dashes(colour, 1.2)),
        }
        panel.cased_line(positions, Paint::Dots(colour, 4.0), WHITE);
        if index < NAMED {
            let frequency = track.frequency.map(|frequency| format!(", frequency {frequency:.3e}"));
            panel.explain(
                Paint::Dots(colour, 7.0),
                &format!("Track {}{}", index + 1, frequency.unwrap_or_default()),
            );
        }
    }
    panel.finish(&counted(tracks.len(), "track")).beside(bar)
}

/// At `position` in the direction `angle`, which a shot's own profile may run against.
fn density_at(profile: &Profile, position: f64, angle: Option<f64>) -> f64 {
    let is_reversed = angle.is_some_and(|angle| (angle - profile.angle).to_radians().cos() < 0.0);
    let position = if is_reversed { -position } else { position };
    let after = profile.positions.partition_point(|&other| other < position);
    let around = after.wrapping_sub(1)..after + 1;
    match (profile.positions.get(around.clone()), profile.density.get(around)) {
        (Some(&[left, right]), Some(&[a, b])) => a + (b - a) * (position - left) / (right - left),
        _ => 0.0,
    }
}
