//! Robust thresholding: from a share of the flux to a pixel value.
//!
//! The level at threshold T is the first value, in rising order, at which the running sum reaches
//! T of the total. One pass files the pixels in buckets by their leading bits and sums each
//! bucket, so a threshold sorts only the one bucket in which the running sum crosses it.

use crate::Frame;
use crate::frame::larger;

/// 64 buckets an octave, down to about 2⁻¹⁶ of the peak.
const BUCKETS: usize = 1024;
const SHIFT: u32 = 52 - 6;

/// All that is fainter takes turns in the first buckets, which count as one. In a single bucket,
/// each pixel of an empty sky would wait for the sum of the last.
const FAINT_BUCKETS: usize = 16;

const END: usize = usize::MAX;

pub(super) struct FluxCurve {
    /// The flux in each bucket and all fainter ones.
    running: Vec<f64>,
    /// Each bucket is a linked list of pixels.
    first: Vec<usize>,
    next: Vec<usize>,
}

impl FluxCurve {
    pub(super) fn new(frame: &Frame) -> Self {
        let faintest = (frame.peak.to_bits() >> SHIFT).saturating_sub(BUCKETS as u64 - 1);
        let (mut running, mut first) = ([0.0; BUCKETS], [END; BUCKETS]);
        let mut next = vec![END; frame.pixels.len()];
        for (place, (&pixel, next)) in frame.values().iter().zip(&mut next).enumerate() {
            let flux = larger(pixel, 0.0);
            let bucket = (flux.to_bits() >> SHIFT).saturating_sub(faintest) as usize;
            let bucket = bucket.max(place % FAINT_BUCKETS) % BUCKETS;
            running[bucket] += flux;
            *next = std::mem::replace(&mut first[bucket], place);
        }
        let mut sum = 0.0;
        for flux in &mut running {
            sum += *flux;
            *flux = sum;
        }
        Self { running: running.into(), first: first.into(), next }
    }

    /// The faintest pixel that `threshold` keeps: −∞ to keep all, and ∞ if there is no flux.
    pub(super) fn level(&self, frame: &Frame, threshold: f64) -> f64 {
        let total = self.running[BUCKETS - 1];
        let target = threshold * total;
        if total == 0.0 {
            return f64::INFINITY;
        } else if target == 0.0 {
            return f64::NEG_INFINITY;
        }
        let bucket = self.running.partition_point(|&sum| sum < target);
        let buckets = if bucket < FAINT_BUCKETS { 0..FAINT_BUCKETS } else { bucket..bucket + 1 };
        let pixels = frame.values();
        // Positive floats are in the order of their bits.
        let mut bits = Vec::with_capacity(64);
        for mut place in self.first[buckets.clone()].iter().copied() {
            while place != END {
                bits.extend((pixels[place] > 0.0).then_some(pixels[place].to_bits()));
                place = self.next[place];
            }
        }
        bits.sort_unstable();

        let mut sum = self.running[..buckets.start].last().copied().unwrap_or(0.0);
        let mut level = 0.0;
        for value in bits.into_iter().map(f64::from_bits) {
            (sum, level) = (sum + value, value);
            if sum >= target {
                break;
            }
        }
        level
    }
}
