//! Robust thresholding: from a share of the flux to a pixel value.
//!
//! The level at threshold T is the first value, in rising order, at which the running sum reaches
//! T of the total. One pass files the pixels in buckets by their leading bits and sums each
//! bucket, so a threshold sorts only the one bucket in which the running sum crosses it.

use crate::Frame;
use crate::frame::larger;

/// 64 buckets an octave, down to 2⁻¹⁶ of the peak. Bucket 0 has all that is fainter.
const BUCKETS: usize = 1024;
const SHIFT: u32 = 52 - 6;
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
        let mut running = vec![0.0; BUCKETS];
        let mut first = vec![END; BUCKETS];
        let file = |(place, &pixel): (usize, &f64)| {
            let flux = larger(pixel, 0.0);
            let bucket = (flux.to_bits() >> SHIFT).saturating_sub(faintest) as usize % BUCKETS;
            running[bucket] += flux;
            std::mem::replace(&mut first[bucket], place)
        };
        let next = frame.values().iter().enumerate().map(file).collect();
        let mut sum = 0.0;
        for flux in &mut running {
            sum += *flux;
            *flux = sum;
        }
        Self { running, first, next }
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
        let pixels = frame.values();
        let places = std::iter::successors(Some(self.first[bucket]), |&place| {
            Some(self.next[place]).filter(|&next| next != END)
        });
        // Positive floats are in the order of their bits.
        let mut bits = Vec::with_capacity(64);
        bits.extend(places.filter(|&at| pixels[at] > 0.0).map(|at| pixels[at].to_bits()));
        bits.sort_unstable();

        let mut sum = if bucket > 0 { self.running[bucket - 1] } else { 0.0 };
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
