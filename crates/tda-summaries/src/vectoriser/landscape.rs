//! Persistence landscapes.
//!
//! Layers are peeled off one at a time. A pass over the tents, in order of their starts, picks
//! those that form the upper envelope. Where two of those overlap, the lower of them is the tent
//! over the overlap, which goes to the next layer with the tents that were hidden.

use std::ops::RangeInclusive;

use tda_core::{AsBars, Interval};

use super::axis::Axis;
use super::{Kind, Tent, Vectoriser, check_length, check_shape, finite};
use crate::{Batch, SummaryError};

/// The first layers of the persistence landscape, exact at evenly spaced scales.
///
/// Layer k is the k-th highest of the bars' tents, and a row is the layers one after another. A
/// bar's tent is the distance to its nearer end inside the bar, and 0 outside, whichever way the
/// bar runs. It is unscaled: GUDHI's is √2 times as high. Essential bars are left out,
/// unless the diagram has a maximum scale for them to end at.
/// [`landscape_corners`] gives the layers with no sampling.
///
/// ```
/// use tda_core::{Diagram, Direction};
/// use tda_summaries::Landscape;
///
/// let batch = [Diagram::new(Direction::Rising, vec![vec![(0.0, 4.0).into(), (2.0, 4.0).into()]])?];
/// let landscape = Landscape::new().layers(2).resolution(5).fit(&batch, 0)?;
/// let layers = landscape.vectorise(&batch[0])?.into_shape_with_order(landscape.shape())?;
/// assert_eq!(layers, ndarray::array![[0.0, 1.0, 2.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0, 0.0]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Landscape {
    axis: Axis,
    layers: usize,
}

impl Default for Landscape {
    fn default() -> Self {
        Self::new()
    }
}

impl Landscape {
    /// Five layers of 100 samples over a fitted range.
    pub const fn new() -> Self {
        Self { axis: Axis::new(100), layers: 5 }
    }

    /// Sets the number of layers, which is 5 by default.
    pub const fn layers(mut self, layers: usize) -> Self {
        self.layers = layers;
        self
    }

    /// Sets the number of samples, which is 100 by default.
    pub const fn resolution(mut self, samples: usize) -> Self {
        self.axis.resolution = samples;
        self
    }

    /// Sets the first and last sample, instead of fitting them.
    pub const fn range(mut self, range: RangeInclusive<f64>) -> Self {
        self.axis.range = Some(range);
        self
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SummaryError::InvalidOption`].
    pub fn check(&self) -> Result<(), SummaryError> {
        self.axis.check()?;
        check_length("the number of layers", self.layers)?;
        check_shape((self.layers, self.axis.resolution))
    }

    /// Fixes the samples for one dimension. Unless a range was set, they span the finite bars
    /// of `diagrams`, or 0 to 1 if there are none.
    ///
    /// # Errors
    /// An option out of range, diagrams of opposite directions, or one that lacks the dimension.
    pub fn fit(
        &self,
        diagrams: &(impl Batch + ?Sized),
        dimension: usize,
    ) -> Result<Vectoriser, SummaryError> {
        self.check()?;
        let kind = Kind::Landscape { layers: self.layers };
        Vectoriser::fit(&diagrams.diagrams(), dimension, |batch| {
            Ok((self.axis.across(batch)?, kind))
        })
    }
}

/// The layers of the [`Landscape`], from the top, each as the `[scale, height]` of its corners.
///
/// A layer is straight between its corners and 0 outside them. The iterator ends after the last
/// layer that is not all 0, and each layer takes one pass over the bars. Essential bars are left
/// out, unless their diagram has a maximum scale for them to end at.
///
/// ```
/// use tda_core::Interval;
///
/// let bars = [(0.0, 4.0), (2.0, 6.0)].map(Interval::from);
/// let layers = Vec::from_iter(tda_summaries::landscape_corners(&bars));
/// assert_eq!(layers[0], [[0.0, 0.0], [2.0, 2.0], [3.0, 1.0], [4.0, 2.0], [6.0, 0.0]]);
/// assert_eq!(layers[1], [[2.0, 0.0], [3.0, 1.0], [4.0, 0.0]]);
/// ```
pub fn landscape_corners<B: AsBars + ?Sized>(
    bars: &B,
) -> impl Iterator<Item = Vec<[f64; 2]>> + use<B> {
    envelopes(&bars.truncated()).map(|envelope| {
        let mut corners = Vec::with_capacity(2 * envelope.len() + 1);
        for run in envelope.chunk_by(|a, b| b.start <= a.end) {
            corners.extend([[run[0].start, 0.0], run[0].peak()]);
            for [a, b] in run.array_windows() {
                corners.extend([overlap(*a, *b).peak(), b.peak()]);
            }
            corners.push([run[run.len() - 1].end, 0.0]);
        }
        corners
    })
}

pub(super) fn fill(row: &mut [f64], samples: &[f64], bars: &[Interval]) {
    for (layer, envelope) in row.chunks_mut(samples.len()).zip(envelopes(bars)) {
        let mut tents = envelope.as_slice();
        for (height, &sample) in layer.iter_mut().zip(samples) {
            // The next tent takes over where its rise crosses this one's fall.
            while tents.len() > 1 && sample - tents[1].start >= tents[0].end - sample {
                tents = &tents[1..];
            }
            *height = tents[0].height_at(sample).max(0.0);
        }
    }
}

fn overlap(earlier: Tent, later: Tent) -> Tent {
    Tent { start: later.start, end: earlier.end }
}

/// The tents that show in each layer. Both their starts and their ends rise strictly.
fn envelopes(bars: &[Interval]) -> impl Iterator<Item = Vec<Tent>> + use<> {
    let mut below = Vec::from_iter(finite(bars).filter(|b| b.lifespan() > 0.0).map(Tent::over));
    below.sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
    std::iter::from_fn(move || {
        let mut top = *below.first()?;
        let mut envelope = Vec::new();
        let mut kept = 0;
        for index in 1..below.len() {
            let mut hidden = below[index];
            if hidden.end > top.end {
                if hidden.start > top.start {
                    envelope.push(top);
                }
                (top, hidden) = (hidden, overlap(top, hidden));
            }
            below[kept] = hidden;
            kept += usize::from(hidden.start < hidden.end);
        }
        below.truncate(kept);
        envelope.push(top);
        Some(envelope)
    })
}
