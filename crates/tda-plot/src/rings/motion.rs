//! The brightness around a ring against time.

use bh_rings::Motion;
use ndarray::Array2;

use crate::bars::three_figures;
use crate::colour::{INK, series};
use crate::figure::Figure;
use crate::heatmap::shrink;
use crate::mark::Paint;
use crate::panel::{Panel, SIDE};
use crate::scale::{Scale, extent};

/// The columns into which the time axis is cut.
const COLUMNS: usize = 2 * SIDE as usize;

/// The brightness around the mean ring against time, above the part of it that moves. A line on
/// that has the slope of the pattern speed. Gaps in the movie are grey.
pub fn motion(motion: &Motion) -> Figure {
    let (cylinder, step) = (&motion.cylinder, motion.frame_time);
    let [first, last] = extent(cylinder.times.iter().copied());
    let [start, end] = [first - 0.5 * step, last + 0.5 * step];
    let frame_of = |column: usize| {
        let time = start + (end - start) * (column as f64 + 0.5) / COLUMNS as f64;
        let next = cylinder.times.partition_point(|&other| other < time);
        let away = |frame: &usize| (cylinder.times[*frame] - time).abs();
        let near = next.saturating_sub(1)..cylinder.times.len().min(next + 1);
        near.min_by(|a, b| away(a).total_cmp(&away(b))).filter(|frame| away(frame) <= step)
    };
    let frames = Vec::from_iter((0..COLUMNS).map(frame_of));
    let panel = |values: &Array2<f64>, gradient, scale| {
        let at = |(angle, column): (usize, usize)| {
            frames[column].map_or(f64::NAN, |it| values[(it, angle)])
        };
        let values = shrink(&Array2::from_shape_fn((values.ncols(), COLUMNS), at), |&value| value);
        let ticks = (0..=4).map(|quarter| (f64::from(90 * quarter), (90 * quarter).to_string()));
        let y = Scale::new([0.0, 360.0], "East of north", "degrees").named_ticks(ticks.collect());
        let mut panel =
            Panel::new(Scale::new([start, end], "Time", ""), y, [1.6 * SIDE, 0.6 * SIDE]);
        let bar = panel.heatmap(&values, [[start, 0.0], [end, 360.0]], gradient, scale);
        (panel, bar)
    };

    let peak = extent(cylinder.brightness.iter().copied())[1].max(f64::MIN_POSITIVE);
    let scale = Scale::new([0.0, 1.0], "Brightness", "share of the peak");
    let (brightness, bar) = panel(&(&cylinder.brightness / peak), colorous::INFERNO, scale);
    let top = brightness.finish("Brightness around the mean ring").beside(bar);

    let most = extent(cylinder.fluctuation.iter().map(|value| value.abs()))[1].max(1e-3);
    let scale = Scale::new([-most, most], "Relative change", "");
    let (mut moving, bar) = panel(&cylinder.fluctuation, colorous::PURPLE_ORANGE, scale);
    if let Some(speed) = motion.pattern_speed {
        let (middle, paint) = (0.5 * (start + end), Paint::Line(series(2), 2.0));
        let reach = f64::min(0.5 * (end - start), 180.0 / speed.abs());
        moving.cased_line(
            [-reach, reach].map(|time| [middle + time, 180.0 + speed * time]),
            paint,
            INK,
        );
        // An error below the last figure of the speed is not shown.
        let error = motion.pattern_speed_error.filter(|error| *error > 1e-3 * speed.abs());
        let error = error.map(|error| format!(" ± {}", three_figures(error)));
        let speed = three_figures(speed) + &error.unwrap_or_default();
        moving.explain(paint, &format!("Pattern speed {speed}° per unit of time"));
    }
    top.above(moving.finish("The part that moves").beside(bar))
}
