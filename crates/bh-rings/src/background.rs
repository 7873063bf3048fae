//! The level of the empty sky, and the noise on it.
//!
//! A pedestal moves the level and nothing else. No estimate compares neighbouring pixels, so all
//! hold for noise that is correlated over a beam, and for resampled images.

use tda_core::Interval;

/// How many standard deviations of the noise make a source.
pub(crate) const DETECTION: f64 = 4.0;

/// The most pixels that are looked at.
const SAMPLES: usize = 2048;

/// Pixels this many standard deviations above the sky are a source's.
const CLIP: f64 = 3.0;

/// A value that this share of the pixels hold exactly is the sky's: the map was clipped, masked or
/// padded there, or has no noise.
const PILE: f64 = 0.1;

/// Blanks stand for a sky of zero if they are this share of a positive map, which is more than a round
/// mask leaves.
const BLANKED: f64 = 1.0 / 3.0;

/// If this many pixels are under twice as high as the faintest, there is a gap below them. Chance
/// leaves one in 2¹⁶ maps.
const CROWD: usize = 16;

/// A lone peak under this share of the source's height is an artefact, and so no detection.
const ARTEFACT: f64 = 0.1;

/// A sky that never dips below its level, as a model's or a positive reconstruction's, is trusted
/// down to the peak over this.
const DYNAMIC_RANGE: f64 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Background {
    pub(crate) level: f64,
    pub(crate) noise: f64,
    /// The brightness that all but 1% of the pixels exceed.
    darkest: f64,
    /// In a map that was zeroed below some height, or that holds counts, the least height that is
    /// left.
    cut: Option<f64>,
}

impl Background {
    /// A noiseless sky.
    pub(crate) fn at(level: f64) -> Self {
        Self { level, noise: 0.0, darkest: level, cut: None }
    }

    /// From the values of the pixels alone, by sigma clipping.
    pub(crate) fn of_pixels(pixels: &[f64]) -> Self {
        let sorted = sorted_sample(pixels);
        let Some(&darkest) = sorted.get(sorted.len() / 100) else { return Self::at(0.0) };
        let pile = pile(&sorted);
        // The sky grows from the darkest pixels up, so a source that fills most of the field is not
        // taken for it.
        let first = pile.map_or(0, |pile| sorted.partition_point(|&pixel| pixel <= pile));
        let mut count = first + (sorted.len() - first).div_ceil(2);
        loop {
            let sky = &sorted[..count];
            let level = pile.unwrap_or(sky[count / 2]);
            let below = &sky[..sky.partition_point(|&pixel| pixel < level)];
            let above = &sky[sky.partition_point(|&pixel| pixel <= level)..];
            // No source adds to the lower half of the noise, but clipping removes it.
            let is_clipped = 4 * below.len() <= above.len();
            let noise = rms(if is_clipped { above } else { below }, level);
            let grown = sorted.partition_point(|&pixel| pixel <= level + CLIP * noise);
            if grown <= count + count / 200 {
                let cut = pile.filter(|_| is_clipped).and_then(|level| cut(pixels, level));
                return Self { level, noise, darkest, cut };
            }
            count = grown;
        }
    }

    /// Corrected by the peaks that stand alone on the sky, among the H0 `bars` of the superlevel
    /// diagram. The skirt of a source has none, and is no noise. The artefacts of a positive
    /// reconstruction are noise, though too few pixels hold them for clipping to keep.
    pub(crate) fn bounded_by_peaks(self, bars: &[Interval]) -> Self {
        let peak = bars.iter().map(|bar| bar.birth).fold(self.level, f64::max);
        // A bump on a bright ridge stands on far more than its own height.
        let is_lone = |bar: &&Interval| bar.is_finite() && bar.death - self.level <= bar.lifespan();
        let heights = bars.iter().filter(is_lone).map(|bar| bar.lifespan());
        let height = peak - self.level;
        let is_artefact = |&it: &f64| it < ARTEFACT * height;
        let (count, tallest) = (heights.clone().count(), heights.clone().fold(0.0, f64::max));
        // The tallest of n peaks of noise is some √(2 ln n) standard deviations tall.
        let most = match self.cut {
            None => tallest / (2.0 * (count as f64).ln()).max(1.0).sqrt(),
            Some(cut) => scatter_above_cut(heights.clone().filter(|&it| it < height), cut),
        };
        // The tallest of them may be the ring, beside a far brighter source.
        let top_two =
            |[first, second]: [f64; 2], it: f64| [first.max(it), second.max(first.min(it))];
        let artefacts = heights.filter(is_artefact).fold([0.0; 2], top_two)[1] / DETECTION;
        let has_lower_tail = self.level - self.darkest > 2.0 * self.noise && count > 0;
        let least = artefacts.max(height / DYNAMIC_RANGE);
        let scatter = self.noise.min(most);
        let noise = if has_lower_tail { scatter } else { scatter.max(least) };
        Self { level: self.level.min(self.darkest + CLIP * scatter), noise, ..self }
    }

    /// The brightness `sigmas` standard deviations above the sky.
    pub(crate) fn above(self, sigmas: f64) -> f64 {
        self.level + sigmas * self.noise
    }
}

/// Steps of the golden ratio fall into step with no row length.
pub(crate) fn sorted_sample(pixels: &[f64]) -> Vec<f64> {
    let scattered = |index: usize| {
        let share = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(share) * pixels.len() as u128) >> 64) as usize
    };
    let mut sample = match pixels.len() {
        ..=SAMPLES => pixels.to_vec(),
        _ => Vec::from_iter((0..SAMPLES).map(|index| pixels[scattered(index)])),
    };
    let count = sample.len();
    sample.retain(|pixel| pixel.is_finite());
    let mut sample = sorted(sample);
    // A map that was blanked below some level has no sky left, and its source is none.
    let is_blanked = (sample.len() as f64) < (1.0 - BLANKED) * count as f64;
    if is_blanked && sample.first().is_some_and(|&least| least > 0.0) && pile(&sample).is_none() {
        sample.splice(..0, std::iter::repeat_n(0.0, count - sample.len()));
    } else if sample.len() < count && count < pixels.len() {
        return sorted_sample(&Vec::from_iter(pixels.iter().copied().filter(|it| it.is_finite())));
    }
    sample
}

/// Integers sort faster than floats, and flipping the bits of negative floats puts them in order.
fn sorted(values: Vec<f64>) -> Vec<f64> {
    let flipped = |bits: i64| bits ^ (bits >> 63 & i64::MAX);
    let mut keys = Vec::from_iter(values.into_iter().map(|it| flipped(it.to_bits() as i64)));
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(flipped(key) as u64)).collect()
}

/// The commonest value up to the median, if it is a [`PILE`].
fn pile(sorted: &[f64]) -> Option<f64> {
    let median = sorted[(sorted.len() - 1) / 2];
    let runs = sorted.chunk_by(|a, b| a == b).take_while(|run| run[0] <= median);
    let longest = runs.max_by_key(|run| run.len())?;
    (longest.len() as f64 >= PILE * sorted.len() as f64).then_some(longest[0])
}

/// The height of the faintest pixel above `level`, if the gap below it is far wider than chance
/// leaves.
fn cut(pixels: &[f64], level: f64) -> Option<f64> {
    let heights = pixels.iter().map(|pixel| pixel - level).filter(|&height| height > 0.0);
    let least = heights.clone().fold(f64::INFINITY, f64::min);
    heights.filter(|&height| height < 2.0 * least).nth(CROWD).map(|_| least)
}

/// The standard deviation of noise whose peaks, of these `heights`, are all that a `cut` has left.
///
/// Their squares exceed the cut's by an exponential amount, with a mean of 2σ². The pixels cannot
/// tell σ, since nearly all that are left are the source's.
fn scatter_above_cut(heights: impl Iterator<Item = f64>, cut: f64) -> f64 {
    let mut excesses = Vec::from_iter(heights.map(|height| (height / cut).powi(2) - 1.0));
    excesses.sort_unstable_by(f64::total_cmp);
    let under = |variance: f64| excesses.partition_point(|&it| it <= DETECTION.powi(2) * variance);
    // Clipping starts as if the cut were a detection, and leaves out the peaks of other sources.
    let mut count = under(DETECTION.powi(-2)).max(excesses.len().saturating_sub(2) / 2);
    loop {
        let variance = 0.5 * excesses[..count].iter().sum::<f64>() / count.max(1) as f64;
        if under(variance) <= count {
            // Counts have a longer tail, and no peak of noise is a detection.
            let tallest = excesses[..count].last().map_or(0.0, |excess| 1.0 + excess);
            return cut * variance.max(tallest / DETECTION.powi(2)).sqrt();
        }
        count = under(variance);
    }
}

/// The root mean square distance of `sorted` values from a `level` to one side of them.
fn rms(sorted: &[f64], level: f64) -> f64 {
    let [Some(first), Some(last)] = [sorted.first(), sorted.last()] else { return 0.0 };
    // In units of the furthest, so that no square overflows.
    let unit = f64::max(level - first, last - level);
    let squares: f64 = sorted.iter().map(|value| ((value - level) / unit).powi(2)).sum();
    unit * (squares / sorted.len() as f64).sqrt()
}
