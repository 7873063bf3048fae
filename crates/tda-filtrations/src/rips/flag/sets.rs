//! Sets of points, as rows of bits.

use fearless_simd::{Simd, prelude::*, u64x8};

use crate::bits::ones;

pub(super) const BLOCK_POINTS: usize = 512;

/// One bit for each of [`BLOCK_POINTS`] points.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Block(pub(super) [u64; 8]);

#[inline(always)]
pub(super) fn insert(set: &mut [Block], member: usize) {
    set[member / BLOCK_POINTS].0[member / 64 % 8] |= 1 << (member % 64);
}

/// The least member of both sets.
#[inline(always)]
pub(super) fn first<S: Simd>(simd: S, a: &[Block], b: &[Block]) -> Option<usize> {
    for (index, (a, b)) in a.iter().zip(b).enumerate() {
        let both = u64x8::load_array_ref(simd, &a.0) & u64x8::load_array_ref(simd, &b.0);
        let words = both.simd_ne(0).to_bitmask();
        if words != 0 {
            let word = words.trailing_zeros() as usize % 8;
            let bit = (a.0[word] & b.0[word]).trailing_zeros() as usize;
            return Some(index * BLOCK_POINTS + word * 64 + bit);
        }
    }
    None
}

#[inline(always)]
pub(super) fn copy(to: &mut Vec<Block>, from: &[Block]) {
    to.resize(from.len(), Block::default());
    match (&mut to[..], from) {
        // One block is not worth a call.
        ([to], [from]) => *to = *from,
        (to, from) => to.copy_from_slice(from),
    }
}

#[inline(always)]
pub(super) fn remove<S: Simd>(simd: S, set: &mut [Block], members: &[Block]) {
    for (set, members) in set.iter_mut().zip(members) {
        let rest = u64x8::load_array_ref(simd, &set.0) & !u64x8::load_array_ref(simd, &members.0);
        rest.store_slice(&mut set.0);
    }
}

#[inline(always)]
pub(super) fn take(set: &mut [Block], member: usize) {
    set[member / BLOCK_POINTS].0[member / 64 % 8] &= !(1 << (member % 64));
}

#[inline(always)]
pub(super) fn contains(set: &[Block], member: usize) -> bool {
    set[member / BLOCK_POINTS].0[member / 64 % 8] >> (member % 64) & 1 == 1
}

/// Keeps only those of `set` that are among `members`.
#[inline(always)]
pub(super) fn retain(set: &mut [Block], members: &[Block]) {
    for (set, members) in set.iter_mut().zip(members) {
        set.0 = std::array::from_fn(|word| set.0[word] & members.0[word]);
    }
}

/// Sets `both` to the members of `a` and of `b`.
#[inline(always)]
pub(super) fn intersect(both: &mut Vec<Block>, a: &[Block], b: &[Block]) {
    both.resize(a.len(), Block::default());
    for (both, (a, b)) in both.iter_mut().zip(a.iter().zip(b)) {
        both.0 = std::array::from_fn(|word| a.0[word] & b.0[word]);
    }
}

/// The members of `a` that are not in `b`, falling by words.
#[inline(always)]
pub(super) fn difference(a: &[Block], b: &[Block]) -> impl Iterator<Item = usize> {
    (0..8 * a.len()).rev().flat_map(move |word| {
        let bits = a[word / 8].0[word % 8] & !b[word / 8].0[word % 8];
        ones(bits).map(move |bit| 64 * word + bit)
    })
}
