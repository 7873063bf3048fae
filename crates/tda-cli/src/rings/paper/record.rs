//! The rows of `--method paper`. Bars are in cells, and other lengths in the record's `unit`.

use bh_rings::paper::{PhaseDiagram, Scan, Step, Track, Transition};
use serde::Serialize;

use crate::output::{Cell, Record};

pub(super) const COLUMNS: [&str; 14] = [
    "class",
    "holes_by_t",
    "strong",
    "t_min",
    "t_max",
    "contrast",
    "l_birth",
    "l_death",
    "diameter",
    "unit",
    "hot_spots",
    "nested",
    "noisy",
    "negative_fraction",
];

#[derive(Serialize)]
pub(super) struct ScanRecord {
    class: &'static str,
    strong: bool,
    noisy: bool,
    unit: &'static str,
    cell_size: f64,
    negative_fraction: f64,
    hot_spots: usize,
    separations: Vec<f64>,
    holes: Vec<HoleRecord>,
    scan: Vec<StepRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    transitions: Vec<TransitionRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    phase_diagram: Option<PhaseRecord>,
}

#[derive(Serialize)]
struct HoleRecord {
    t_min: f64,
    t_max: f64,
    contrast: f64,
    l_birth: f64,
    l_death: f64,
    diameter: f64,
    nested: bool,
}

#[derive(Serialize)]
struct StepRecord {
    threshold: f64,
    points: usize,
    pieces: usize,
    holes: usize,
    bars: Vec<[f64; 2]>,
}

#[derive(Serialize)]
struct TransitionRecord {
    thresholds: [f64; 2],
    pieces: [usize; 2],
    holes: [usize; 2],
}

#[derive(Serialize)]
struct PhaseRecord {
    cutoffs: Vec<f64>,
    thresholds: Vec<f64>,
    holes: Vec<Vec<usize>>,
}

impl ScanRecord {
    pub(super) fn new(scan: Scan, phases: Option<PhaseDiagram>) -> Self {
        let cell_size = scan.cell_size;
        let hole = |track: Track| HoleRecord {
            t_min: track.min_threshold,
            t_max: track.max_threshold,
            contrast: track.contrast(),
            l_birth: track.bar.birth,
            l_death: track.bar.death,
            diameter: track.diameter() * cell_size,
            nested: track.nested,
        };
        let step = |Step { threshold, points, pieces, holes, bars, .. }| {
            let bars = bars.into_iter().map(|bar| [bar.birth, bar.death]).collect();
            StepRecord { threshold, points, pieces, holes, bars }
        };
        let transition = |Transition { thresholds, pieces, holes, .. }| TransitionRecord {
            thresholds,
            pieces,
            holes,
        };
        let phase = |PhaseDiagram { cutoffs, thresholds, holes, .. }| {
            let holes = holes.rows().into_iter().map(|row| row.to_vec()).collect();
            PhaseRecord { cutoffs, thresholds, holes }
        };
        Self {
            class: scan.class.name(),
            strong: scan.strong,
            noisy: scan.noisy,
            unit: scan.unit.name(),
            cell_size,
            negative_fraction: scan.negative_fraction,
            hot_spots: scan.hot_spots,
            separations: scan.separations.into_iter().map(|gap| gap * cell_size).collect(),
            holes: scan.holes.into_iter().map(hole).collect(),
            scan: scan.steps.into_iter().map(step).collect(),
            transitions: scan.transitions.into_iter().map(transition).collect(),
            phase_diagram: phases.map(phase),
        }
    }
}

impl Record for ScanRecord {
    /// One row an image, with the hole of greatest contrast.
    fn rows(&self) -> Vec<Vec<Cell>> {
        let counts = Vec::from_iter(self.scan.iter().map(|step| step.holes.to_string()));
        let mut row = vec![self.class.into(), counts.join(" ").into(), self.strong.into()];
        let main = self.holes.first().map_or([None; 6], |hole| {
            let HoleRecord { t_min, t_max, contrast, l_birth, l_death, diameter, .. } = *hole;
            [t_min, t_max, contrast, l_birth, l_death, diameter].map(Some)
        });
        row.extend(main.map(Cell::from));
        row.extend([
            self.unit.into(),
            self.hot_spots.into(),
            self.holes.iter().any(|hole| hole.nested).into(),
            self.noisy.into(),
            self.negative_fraction.into(),
        ]);
        vec![row]
    }

    fn class(&self) -> Option<String> {
        Some(self.class.into())
    }
}
