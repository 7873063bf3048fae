//! The pieces and holes at one threshold.

use std::f64::consts::SQRT_2;

use tda_core::Interval;
use tda_core::options::{check_not_negative, check_range};
use tda_filtrations::{Rips, RipsBuffers};
use tda_summaries::Selection;

use super::metronize::{Prepared, cloud};
use crate::{RingError, SkyLength, Unit};

/// A limit on a hole's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// In cells of the grid.
    Cells(f64),
    /// In µas, for an image with a pixel scale.
    Microarcseconds(f64),
}

/// A plain number is in cells, and one with a unit is as for a [`SkyLength`].
impl std::str::FromStr for Length {
    type Err = RingError;

    fn from_str(text: &str) -> Result<Self, RingError> {
        Ok(match text.parse()? {
            SkyLength::Plain(cells) => Self::Cells(cells),
            SkyLength::Microarcseconds(length) => Self::Microarcseconds(length),
        })
    }
}

impl Length {
    fn value(self) -> f64 {
        let (Self::Cells(value) | Self::Microarcseconds(value)) = self;
        value
    }

    fn in_cells(self, prepared: &Prepared) -> Result<f64, RingError> {
        match (self, prepared.frame.sky.unit()) {
            (Self::Cells(cells), _) => Ok(cells),
            (_, Unit::Microarcsecond) => Ok(self.value() / prepared.cell_size),
            (_, Unit::Pixel) => {
                Err(RingError::NeedsPixelScale { name: "a limit on a hole's size" })
            }
        }
    }
}

/// What makes an H1 bar a hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Criteria {
    pub(super) min_lifespan: f64,
    pub(super) max_birth: f64,
    pub(super) min_death: Length,
    pub(super) max_death: Length,
}

impl Default for Criteria {
    fn default() -> Self {
        let (min_death, max_death) = (Length::Cells(0.0), Length::Cells(f64::INFINITY));
        Self { min_lifespan: 0.5, max_birth: f64::INFINITY, min_death, max_death }
    }
}

impl Criteria {
    pub(super) fn check(&self) -> Result<(), RingError> {
        check_not_negative("the lifespan cutoff", self.min_lifespan)?;
        check_not_negative("a hole's latest birth", self.max_birth)?;
        let most = check_not_negative("a hole's latest death", self.max_death.value())?;
        let same_unit =
            std::mem::discriminant(&self.min_death) == std::mem::discriminant(&self.max_death);
        let most = if same_unit { most } else { f64::INFINITY };
        check_range("a hole's earliest death", self.min_death.value(), 0.0..=most)?;
        Ok(())
    }
}

/// The metronized image's topology at one threshold. Lengths are in cells.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Step {
    /// The threshold T.
    pub threshold: f64,
    /// The number of metronized points.
    pub points: usize,
    /// b₀: the H0 bars that outlive a diagonal step, √2.
    pub pieces: usize,
    /// b₁: the H1 bars that meet the limits on lifespan, birth and death.
    pub holes: usize,
    /// The H1 bars that fail only by a late birth, as a crescent's does.
    pub open_holes: usize,
    /// Every H1 bar, longest first.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::bars"))]
    pub bars: Vec<Interval>,
    /// The scales at which the pieces join, widest first.
    pub gaps: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) cells: Vec<(usize, usize)>,
}

/// Takes one image through any number of thresholds.
pub(super) struct Stepper {
    pub(super) prepared: Prepared,
    /// The bars that are holes.
    pub(super) closed: Selection,
    /// The same, whatever their birth.
    closed_or_open: Selection,
    buffers: RipsBuffers,
}

impl Stepper {
    pub(super) fn new(prepared: Prepared, criteria: Criteria) -> Result<Self, RingError> {
        let deaths =
            criteria.min_death.in_cells(&prepared)?..=criteria.max_death.in_cells(&prepared)?;
        let closed_or_open = Selection::new().lifespan_above(criteria.min_lifespan).death(deaths);
        let closed = closed_or_open.clone().birth(..=criteria.max_birth);
        Ok(Self { prepared, closed, closed_or_open, buffers: RipsBuffers::default() })
    }

    pub(super) fn steps(&mut self, thresholds: &[f64]) -> Result<Vec<Step>, RingError> {
        thresholds.iter().map(|&threshold| self.step(threshold)).collect()
    }

    pub(super) fn step(&mut self, threshold: f64) -> Result<Step, RingError> {
        let cells = self.prepared.cells(self.prepared.level(threshold), |_| ()).indices();
        self.step_of(threshold, cells)
    }

    pub(super) fn step_of(
        &mut self,
        threshold: f64,
        cells: Vec<(usize, usize)>,
    ) -> Result<Step, RingError> {
        let diagram = Rips::new().persistence_with(&cloud(&cells), &mut self.buffers)?;
        let deaths = diagram.bars(0)?.iter().map(|bar| bar.death);
        let mut gaps = Vec::from_iter(deaths.filter(|&death| death > SQRT_2 && death.is_finite()));
        gaps.sort_unstable_by(|a, b| b.total_cmp(a));
        let mut bars = diagram.bars(1)?.to_vec();
        bars.sort_unstable_by(tda_core::Interval::cmp_longest_first);
        let holes = self.closed.count(&bars)?;
        Ok(Step {
            threshold,
            points: cells.len(),
            pieces: gaps.len() + usize::from(!cells.is_empty()),
            holes,
            open_holes: self.closed_or_open.count(&bars)? - holes,
            bars,
            gaps,
            cells,
        })
    }
}
