//! Follows each hole from threshold to threshold.
//!
//! A Rips bar has a size but no position, so a hole is taken to go on as the bar of the next
//! threshold whose death is nearest to its own.

use std::f64::consts::SQRT_2;

use tda_core::Interval;

use super::MAX_GRID;
use super::step::{Step, Stepper};
use crate::RingError;

/// The most by which one hole's death may grow or shrink from a threshold to the next.
const MAX_GROWTH: f64 = 1.5;

/// How many holes are looked at for a loop within a loop.
const MAIN_HOLES: usize = 3;

/// This many loops are a mesh of noise, in which lying inside another means nothing.
const MESH: usize = 8;

/// One hole, over the thresholds at which it is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Track {
    /// T_min, the lowest threshold with the hole.
    #[cfg_attr(feature = "serde", serde(rename = "t_min"))]
    pub min_threshold: f64,
    /// T_max, the highest.
    #[cfg_attr(feature = "serde", serde(rename = "t_max"))]
    pub max_threshold: f64,
    /// ΔT = T_max − T_min, which grows with the ring's contrast against its centre.
    pub contrast: f64,
    /// The birth of the hole's longest bar, in cells: its widest gap.
    pub l_birth: f64,
    /// The death of that bar, in cells: its size.
    pub l_death: f64,
    /// The diameter, in the [scan's unit](super::Scan::unit), of a circle whose hole dies as this one
    /// does: 2·l_death/√3. A ring with emission inside it dies sooner, and so comes out smaller.
    pub diameter: f64,
    /// The threshold with that bar.
    pub threshold: f64,
    /// Whether its loop lies inside a larger hole's, as an inner shadow lies inside a ring.
    pub nested: bool,
}

impl Track {
    fn new(threshold: f64, bar: Interval, cell_size: f64) -> Self {
        Self {
            min_threshold: threshold,
            max_threshold: threshold,
            contrast: 0.0,
            l_birth: bar.birth,
            l_death: bar.death,
            diameter: 2.0 * bar.death / 3f64.sqrt() * cell_size,
            threshold,
            nested: false,
        }
    }

    fn bar(&self) -> Interval {
        Interval::new(self.l_birth, self.l_death)
    }
}

/// The holes of `steps`, which are in rising order, with the greatest contrast first.
pub(super) fn track_holes(stepper: &mut Stepper, steps: &[&Step]) -> Result<Vec<Track>, RingError> {
    let mut tracks: Vec<Track> = Vec::new();
    // The tracks that reached the last step, each with its death there.
    let mut alive: Vec<(usize, f64)> = Vec::new();
    for &&Step { threshold, ref bars, .. } in steps {
        let mut waiting = std::mem::take(&mut alive);
        for bar in stepper.closed.select(bars)? {
            let growth =
                |&(_, death): &(usize, f64)| f64::max(death / bar.death, bar.death / death);
            let nearest = waiting.iter().map(growth).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            let new = Track::new(threshold, bar, stepper.prepared.cell_size);
            let index = match nearest {
                Some((slot, growth)) if growth <= MAX_GROWTH => waiting.swap_remove(slot).0,
                _ => {
                    tracks.push(new);
                    tracks.len() - 1
                }
            };
            let track = &mut tracks[index];
            track.max_threshold = threshold;
            if bar.lifespan() > track.bar().lifespan() {
                *track = Track { min_threshold: track.min_threshold, ..new };
            }
            track.contrast = track.max_threshold - track.min_threshold;
            alive.push((index, bar.death));
        }
    }
    tracks.sort_by(|a, b| {
        let by_lifespan = b.bar().lifespan().total_cmp(&a.bar().lifespan());
        b.contrast.total_cmp(&a.contrast).then(by_lifespan)
    });
    mark_nested(stepper, steps, &mut tracks)?;
    Ok(tracks)
}

/// Looks for a loop within a loop, among the main holes that have no gap.
///
/// A hole is nested if it is still there when only the points inside another's outline are kept.
/// The outer loop's bar can be the shorter one, since it dies as soon as it meets the inner loop.
fn mark_nested(
    stepper: &mut Stepper,
    steps: &[&Step],
    tracks: &mut [Track],
) -> Result<(), RingError> {
    let is_loop = |track: &&mut Track| track.l_birth <= SQRT_2;
    let mut loops = Vec::from_iter(tracks.iter_mut().filter(is_loop));
    if !(2..MESH).contains(&loops.len()) {
        return Ok(());
    }
    loops.truncate(MAIN_HOLES);
    let cells = |threshold| &steps[steps.partition_point(|step| step.threshold < threshold)].cells;
    let grid = stepper.prepared.grid;
    let inside = interior(cells(loops[0].threshold), grid);
    let mut kept_in = |track: &Track, inside: &dyn Fn((usize, usize)) -> bool| {
        let kept =
            Vec::from_iter(cells(track.threshold).iter().copied().filter(|&cell| inside(cell)));
        Ok::<_, RingError>(
            kept.len() >= 4 && stepper.step_of(track.threshold, kept)?.bars.contains(&track.bar()),
        )
    };
    for track in &mut loops[1..] {
        track.nested = kept_in(track, &inside)?;
    }
    if !loops.iter().any(|track| track.nested) {
        loops[0].nested = kept_in(loops[0], &interior(cells(loops[1].threshold), grid))?;
    }
    Ok(())
}

/// Tells whether a cell is walled in by `points`, and is not part of the outermost wall.
fn interior(points: &[(usize, usize)], grid: usize) -> impl Fn((usize, usize)) -> bool {
    // A row of the grid is one word. Rows 0 and `grid + 1`, and all beyond a word, are outside.
    const _: () = assert!(MAX_GRID <= u128::BITS as usize);
    const EDGES: u128 = 1 | 1 << 127;
    let mut open = vec![u128::MAX; grid + 2];
    points.iter().for_each(|&(row, col)| open[row + 1] &= !(1 << col));
    let mut outside = vec![u128::MAX << 1 << (grid - 1); grid + 2];
    (outside[0], outside[grid + 1]) = (u128::MAX, u128::MAX);
    let near = |outside: &[u128], row: usize| {
        let own = outside[row];
        own | own << 1 | own >> 1 | outside[row - 1] | outside[row + 1] | EDGES
    };
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for row in (1..=grid).chain((1..=grid).rev()) {
            let grown = near(&outside, row) & open[row];
            has_grown |= std::mem::replace(&mut outside[row], grown) != grown;
        }
    }
    move |(row, col)| near(&outside, row + 1) >> col & 1 == 0
}
