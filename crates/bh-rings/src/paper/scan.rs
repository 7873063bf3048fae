//! The grid scan: Betti numbers at each of a list of thresholds, and the verdict on them.

use ndarray::{ArrayRef2, AsArray, Ix2};
use tda_core::options::{check_range, require};
use tda_core::{Interval, Scalar, batch};

use super::bisection::{Transition, bisect};
use super::metronize::{Metronizer, check_threshold};
use super::phase::PhaseDiagram;
use super::step::{Criteria, Length, Step, Stepper};
use super::tracks::{Track, track_holes};
use crate::{Beam, Class, RingError, Sky, SkyLength, Unit};

/// How high a threshold a hole must reach in [`GridScan::survey_2018`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strictness {
    /// From T = 0.1.
    Permissive,
    /// From T = 0.2.
    Moderate,
    /// From T = 0.3.
    Strict,
}

/// The paper's classifier: metronize at each threshold, and look for a hole that lasts.
///
/// ```
/// use bh_rings::Class;
/// use bh_rings::paper::GridScan;
/// use bh_rings::simulate::{Scene, Shape};
///
/// let image = Scene::new(64, 64).shape(Shape::ring(40.0, 6.0)).render()?;
/// let scan = GridScan::new().scan(&image)?;
/// assert_eq!(scan.class, Class::Ring);
/// assert!(scan.strong && scan.steps.iter().take(5).all(|step| step.holes == 1));
/// # Ok::<(), bh_rings::RingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct GridScan {
    pub(super) metronizer: Metronizer,
    pub(super) thresholds: Vec<f64>,
    pub(super) criteria: Criteria,
    /// Whether the field of view is a preset's, which is in µas whatever the sky.
    needs_scale: bool,
    min_threshold: f64,
    min_run: usize,
    strong_above: f64,
    clean_up_to: (usize, usize),
    bisection: Option<f64>,
    cutoffs: Option<Vec<f64>>,
}

impl Default for GridScan {
    fn default() -> Self {
        Self::new()
    }
}

/// What a [`GridScan`] found in one image. Bars are in cells.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Scan {
    /// A ring if a hole lasts, or else a crescent if one with too late a birth does.
    pub class: Class,
    /// Whether it is a ring with a hole above [`GridScan::strong_above`].
    pub strong: bool,
    /// Whether the lowest threshold has more pieces or holes than [`GridScan::clean_up_to`].
    pub noisy: bool,
    /// The result at each threshold, in rising order.
    #[cfg_attr(feature = "serde", serde(rename = "scan"))]
    pub steps: Vec<Step>,
    /// Where the Betti numbers change, in rising order. Empty without [`GridScan::bisection`].
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub transitions: Vec<Transition>,
    /// Each hole followed through the thresholds, with the greatest contrast first.
    pub holes: Vec<Track>,
    /// The number of pieces at the highest threshold.
    pub hot_spots: usize,
    /// The gaps that join those pieces into one, widest first, in `unit`.
    pub separations: Vec<f64>,
    /// The side of a cell, in `unit`.
    pub cell_size: f64,
    /// The unit of the sizes that are not in cells.
    pub unit: Unit,
    /// [`Frame::negative_fraction`](crate::Frame::negative_fraction). That flux was ignored.
    pub negative_fraction: f64,
    /// The image's time. The scan leaves it `None`, for the caller to set.
    pub time: Option<f64>,
    /// With [`GridScan::cutoffs`], the number of holes at each of them.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub phase_diagram: Option<PhaseDiagram>,
}

impl GridScan {
    /// The paper's settings: 16 cells, T = 0.1, 0.2, … 0.9, and a ring wherever any of them has a
    /// hole with a lifespan above 0.5.
    pub fn new() -> Self {
        Self {
            metronizer: Metronizer::new(),
            thresholds: (1..10).map(|step| f64::from(step) / 10.0).collect(),
            criteria: Criteria::default(),
            needs_scale: false,
            min_threshold: 0.0,
            min_run: 1,
            strong_above: 0.75,
            clean_up_to: (3, 2),
            bisection: None,
            cutoffs: None,
        }
    }

    /// The settings of the EHT's surveys of its 2018 M87* images: a 128 µas field and T = 0,
    /// 0.05, … 0.95. A hole must be born by 2 and live 1.6, at two thresholds in a row. The image
    /// needs a pixel scale.
    pub fn survey_2018(strictness: Strictness) -> Self {
        let min_threshold = match strictness {
            Strictness::Permissive => 0.1,
            Strictness::Moderate => 0.2,
            Strictness::Strict => 0.3,
        };
        Self { needs_scale: true, ..Self::new().field_of_view(128.0) }
            .thresholds(Vec::from_iter((0..20).map(|step| f64::from(step) / 20.0)))
            .min_lifespan(1.6)
            .max_birth(2.0)
            .min_run(2)
            .min_threshold(min_threshold)
    }

    /// See [`Metronizer::grid`].
    pub fn grid(self, cells: usize) -> Self {
        Self { metronizer: self.metronizer.grid(cells), ..self }
    }

    /// See [`Metronizer::sky`].
    pub fn sky(self, sky: Sky) -> Self {
        Self { metronizer: self.metronizer.sky(sky), ..self }
    }

    /// See [`Metronizer::field_of_view`].
    pub fn field_of_view(self, side: impl Into<SkyLength>) -> Self {
        Self { metronizer: self.metronizer.field_of_view(side), needs_scale: false, ..self }
    }

    /// See [`Metronizer::beam`].
    pub fn beam(self, beam: impl Into<Beam>) -> Self {
        Self { metronizer: self.metronizer.beam(beam), ..self }
    }

    /// The thresholds T, from 0 to 1 and in rising order.
    pub fn thresholds(self, thresholds: impl Into<Vec<f64>>) -> Self {
        Self { thresholds: thresholds.into(), ..self }
    }

    /// The cutoff L: a hole's lifespan, in cells, must be above it.
    pub fn min_lifespan(self, cells: f64) -> Self {
        Self { criteria: Criteria { min_lifespan: cells, ..self.criteria }, ..self }
    }

    /// The widest gap in a ring, in cells. A hole that is born later, in an image of one piece,
    /// is a crescent's. There is no limit by default; 2 allows one missing cell.
    pub fn max_birth(self, cells: f64) -> Self {
        Self { criteria: Criteria { max_birth: cells, ..self.criteria }, ..self }
    }

    /// Ignores holes that die sooner. A circle of diameter d dies near 0.87·d.
    pub fn min_death(self, death: Length) -> Self {
        Self { criteria: Criteria { min_death: death, ..self.criteria }, ..self }
    }

    /// Ignores holes that die later.
    pub fn max_death(self, death: Length) -> Self {
        Self { criteria: Criteria { max_death: death, ..self.criteria }, ..self }
    }

    /// Leaves thresholds below this one out of the verdict.
    pub fn min_threshold(self, threshold: f64) -> Self {
        Self { min_threshold: threshold, ..self }
    }

    /// How many thresholds in a row must have a hole: 1 by default.
    pub fn min_run(self, thresholds: usize) -> Self {
        Self { min_run: thresholds, ..self }
    }

    /// A ring with a hole above this threshold is strong: 0.75 by default.
    pub fn strong_above(self, threshold: f64) -> Self {
        Self { strong_above: threshold, ..self }
    }

    /// The most pieces and holes, at the lowest threshold above 0, of an image that is not noisy:
    /// 3 and 2 by default. These holes are counted whatever their size and birth.
    pub fn clean_up_to(self, pieces: usize, holes: usize) -> Self {
        Self { clean_up_to: (pieces, holes), ..self }
    }

    /// Bisects between thresholds whose Betti numbers differ, down to this `tolerance` in T.
    ///
    /// This fills [`Scan::transitions`], and sharpens the ends of each of [`Scan::holes`]. It finds
    /// every change where the numbers are monotone between two thresholds of the scan.
    pub fn bisection(self, tolerance: f64) -> Self {
        Self { bisection: Some(tolerance), ..self }
    }

    /// Adds the [`PhaseDiagram`] at these cutoffs L to each scan.
    pub fn cutoffs(self, cutoffs: impl Into<Vec<f64>>) -> Self {
        Self { cutoffs: Some(cutoffs.into()), ..self }
    }

    /// The metronizer that the scan uses, to look at the stages of one threshold.
    pub fn metronizer(&self) -> Metronizer {
        self.metronizer
    }

    /// Checks the options alone, as before a long batch.
    ///
    /// # Errors
    /// A [`RingError`] that names an option out of range.
    pub fn check(&self) -> Result<(), RingError> {
        self.thresholds.iter().try_for_each(|&threshold| check_threshold(threshold).map(drop))?;
        let steps = self.thresholds.len() as f64;
        require(steps > 0.0, "the number of thresholds", steps, "at least 1")?;
        for &[before, threshold] in self.thresholds.array_windows() {
            require(
                threshold > before,
                "a threshold",
                threshold,
                "above the one before, in rising order",
            )?;
        }
        check_range("the lowest threshold of the verdict", self.min_threshold, 0.0..=1.0)?;
        check_range("the threshold of a strong ring", self.strong_above, 0.0..=1.0)?;
        check_range("the run of thresholds", self.min_run as f64, 1.0..=steps)?;
        check_range("the bisection's tolerance", self.bisection.unwrap_or(1.0), 1e-9..=1.0)?;
        self.criteria.check()?;
        self.metronizer.check()
    }

    /// Scans one image. Negative and NaN pixels count as zero.
    ///
    /// # Errors
    /// A [`RingError`] for an empty image, an infinite pixel or an option out of range.
    pub fn scan<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Scan, RingError> {
        let mut stepper = self.stepper(image)?;
        let steps = stepper.steps(&self.thresholds)?;
        let (transitions, extra_steps) = match self.bisection {
            Some(tolerance) => bisect(&mut stepper, &steps, tolerance)?,
            None => Default::default(),
        };
        let mut all_steps = Vec::from_iter(steps.iter().chain(&extra_steps));
        all_steps.sort_by(|a, b| a.threshold.total_cmp(&b.threshold));
        let holes = track_holes(&mut stepper, &all_steps)?;

        let class = self.class(&steps);
        let is_strong = |hole: &Track| hole.max_threshold > self.strong_above;
        let lowest = steps.iter().find(|step| step.threshold > 0.0).unwrap_or(&steps[0]);
        let lasts = |bar: &&Interval| bar.lifespan() > self.criteria.min_lifespan;
        let highest = &steps[steps.len() - 1];
        let phases = self.cutoffs.as_ref().map(|it| PhaseDiagram::new(&stepper, &steps, it));
        let prepared = &stepper.prepared;
        Ok(Scan {
            class,
            strong: class == Class::Ring && holes.iter().any(is_strong),
            noisy: lowest.pieces > self.clean_up_to.0
                || lowest.bars.iter().filter(lasts).count() > self.clean_up_to.1,
            hot_spots: highest.pieces,
            separations: highest.gaps.iter().map(|gap| gap * prepared.cell_size).collect(),
            cell_size: prepared.cell_size,
            unit: prepared.frame.sky.unit(),
            negative_fraction: prepared.frame.negative_fraction(),
            time: None,
            phase_diagram: phases.transpose()?,
            steps,
            transitions,
            holes,
        })
    }

    /// The scan of each image, in order. With the `rayon` feature they run in parallel.
    pub fn scan_each<'a, A: Scalar>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Vec<Result<Scan, RingError>> {
        batch::map(&batch::views(images), |image| self.scan(image))
    }

    pub(super) fn stepper<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Stepper, RingError> {
        self.check()?;
        if self.needs_scale && self.metronizer.framing.sky.unit() == Unit::Pixel {
            return Err(RingError::NeedsPixelScale { name: "the survey's field of view" });
        }
        Stepper::new(self.metronizer.prepare(image)?, self.criteria)
    }

    fn class(&self, steps: &[Step]) -> Class {
        let judged = &steps[steps.partition_point(|step| step.threshold < self.min_threshold)..];
        let lasts =
            |has: fn(&Step) -> bool| judged.windows(self.min_run).any(|run| run.iter().all(has));
        if lasts(|step| step.holes > 0) {
            Class::Ring
        } else if lasts(|step| step.open_holes > 0 && step.pieces == 1) {
            Class::Crescent
        } else {
            Class::None
        }
    }
}
