//! From bits to lists of indices, with no branch on a single bit.

use fearless_simd::{mask32x16, prelude::*, u8x64, u32x16};

/// Items that one word of bits stands for.
pub(super) const WORD: usize = 64;
/// The most indices that a list holds.
pub(super) const RUN: usize = 16 * WORD;

#[derive(Debug)]
pub(super) struct IndexList {
    /// A vector's worth beyond `len` is scratch.
    indices: [u32; RUN + 16],
    len: usize,
}

impl Default for IndexList {
    #[inline(always)]
    fn default() -> Self {
        Self { indices: [0; RUN + 16], len: 0 }
    }
}

impl IndexList {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Empties the list and returns what it held.
    #[inline(always)]
    pub(super) fn take(&mut self) -> &[u32] {
        &self.indices[..std::mem::take(&mut self.len)]
    }

    /// Appends `first + i` for each set bit `i`.
    #[inline(always)]
    pub(super) fn push_bits<S: Simd>(&mut self, simd: S, bits: u64, first: u32) {
        let mut len = self.len;
        // Nearly every word of a smooth image is this empty, and nearly none of a noisy one.
        if bits.count_ones() <= 3 {
            let mut rest = bits;
            for index in &mut self.indices[len..][..3] {
                *index = first + rest.trailing_zeros();
                rest &= rest.wrapping_sub(1);
            }
            self.len += bits.count_ones() as usize;
            return;
        }
        for shift in [0, 16, 32, 48] {
            let chosen = bits >> shift & 0xffff;
            let indices = u32x16::from_fn(simd, |lane| lane as u32) + (first + shift);
            let packed = indices.compress(mask32x16::from_bitmask(simd, chosen));
            packed.store_slice(&mut self.indices[len..][..16]);
            len += chosen.count_ones() as usize;
        }
        self.len = len;
    }

    /// Appends `first + i` for each of `items[i]` that is `chosen`. They are at most a [`RUN`].
    #[inline(always)]
    pub(super) fn push_chosen<S: Simd, T: Copy>(
        &mut self,
        simd: S,
        items: &[T],
        first: u32,
        chosen: impl Fn(T) -> bool,
    ) {
        for (word, start) in items.chunks(WORD).zip((first..).step_by(WORD)) {
            let mut flags = [0; WORD];
            match word.first_chunk::<WORD>() {
                Some(word) => (0..WORD).for_each(|i| flags[i] = u8::from(chosen(word[i]))),
                None => {
                    flags.iter_mut().zip(word).for_each(|(flag, &item)| *flag = chosen(item).into())
                }
            }
            let bits = u8x64::from_slice(simd, &flags).simd_eq(1).to_bitmask();
            self.push_bits(simd, bits, start);
        }
    }
}
