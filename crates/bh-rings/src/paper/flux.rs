//! Robust thresholding: from a share of the flux to a pixel value.
//!
//! The level at threshold T is the first value, in rising order, at which the running sum reaches
//! T of the total. Pixels fall into buckets by their leading bits, and each bucket is summed once,
//! so a threshold sorts only the one bucket in which the running sum crosses it.

use fearless_simd::{dispatch, prelude::*, u16x32};

use crate::Frame;
use crate::numeric::larger;

/// 64 buckets an octave, down to about 2⁻¹⁶ of the peak.
const BUCKETS: usize = 1024;
const SHIFT: u32 = 52 - 6;

/// All that is fainter takes turns in the first buckets, which count as one. In a single bucket,
/// each pixel of an empty sky would wait for the sum of the last.
const FAINT_BUCKETS: usize = 16;

/// Pixels are filed and searched this many at a time.
const RUN: usize = 32;

pub(super) struct FluxCurve {
    /// The flux in each bucket and all fainter ones.
    running: Vec<f64>,
    /// The bucket of each pixel, and [`BUCKETS`] past the last.
    buckets: Vec<[u16; RUN]>,
}

impl FluxCurve {
    pub(super) fn new(frame: &Frame) -> Self {
        let pixels = frame.values();
        let faintest = (frame.peak.to_bits() >> SHIFT).saturating_sub(BUCKETS as u64 - 1);
        let mut buckets = vec![[BUCKETS as u16; RUN]; pixels.len().div_ceil(RUN)];
        dispatch!(crate::vector::level(), _ => {
            for (index, (bucket, &pixel)) in buckets.as_flattened_mut().iter_mut().zip(pixels).enumerate() {
                let own = (larger(pixel, 0.0).to_bits() >> SHIFT).saturating_sub(faintest);
                *bucket = own.max((index % FAINT_BUCKETS) as u64) as u16;
            }
        });

        let mut running = vec![0.0; BUCKETS];
        let sums = &mut running[..BUCKETS];
        let mut add =
            |bucket: u16, pixel| sums[usize::from(bucket) % BUCKETS] += larger(pixel, 0.0);
        // Eight addresses are read before the first sum is stored, so that no read waits for it.
        let (blocks, rest) = pixels.as_chunks::<8>();
        let (of_blocks, of_rest) = buckets.as_flattened().split_at(8 * blocks.len());
        for (&buckets, pixels) in of_blocks.as_chunks::<8>().0.iter().zip(blocks) {
            buckets.into_iter().zip(pixels).for_each(|(bucket, &pixel)| add(bucket, pixel));
        }
        of_rest.iter().zip(rest).for_each(|(&bucket, &pixel)| add(bucket, pixel));
        running.iter_mut().fold(0.0, |sum, flux| {
            *flux += sum;
            *flux
        });
        Self { running, buckets }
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
        dispatch!(crate::vector::level(), simd => {
            for (run, own) in self.buckets.iter().enumerate() {
                let past_start = u16x32::from_slice(simd, own) - buckets.start as u16;
                let mut hits = past_start.simd_lt(buckets.len() as u16).to_bitmask();
                while hits != 0 {
                    let pixel = pixels[run * RUN + hits.trailing_zeros() as usize];
                    bits.extend((pixel > 0.0).then_some(pixel.to_bits()));
                    hits &= hits - 1;
                }
            }
        });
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
