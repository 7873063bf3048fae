//! The skeleton of a mask, pixel for pixel as scikit-image's `skeletonize` gives it.
//!
//! This is Zhang and Suen's thinning with a list of exceptions. Two passes alternate until a pair
//! of them removes nothing, and each judges every pixel by its eight neighbours as they were
//! before the pass. The rule is bitwise logic, so one step judges a block of 512 pixels. A block
//! is judged again only in the two passes after it or a neighbour changed.

use fearless_simd::{dispatch, prelude::*, u64x8};

use super::mask::{BLOCK, Mask};

// The neighbours, clockwise. North is the row before, and west the column before.
const N: u8 = 1;
const NE: u8 = 2;
const E: u8 = 4;
const SE: u8 = 8;
const S: u8 = 16;
const SW: u8 = 32;
const W: u8 = 64;
const NW: u8 = 128;

pub(super) fn thin(mask: &mut Mask) {
    dispatch!(crate::vector::level(), simd => thin_with(simd, mask));
}

#[inline(always)]
fn thin_with<V: Simd>(simd: V, mask: &mut Mask) {
    let (stride, strip) = (mask.stride, mask.stride / BLOCK);
    let blocks = mask.words.len() / BLOCK;
    let mut due_until = vec![2; blocks];
    let mut removals = Vec::with_capacity(blocks);
    let mut last_due = 2;
    let mut pass = 0;
    while pass < last_due {
        pass += 1;
        for block in (strip + 1..blocks - strip - 1).filter(|&block| due_until[block] >= pass) {
            let set = load(simd, &mask.words, block * BLOCK);
            if set.simd_eq(0).all_true() {
                continue;
            }
            let around = neighbours(simd, &mask.words, block * BLOCK, stride);
            let removed =
                set & if pass % 2 == 1 { first_pass(around) } else { second_pass(around) };
            if !removed.simd_eq(0).all_true() {
                removals.push((block, set ^ removed));
            }
        }
        for (block, kept) in removals.drain(..) {
            kept.store_slice(&mut mask.words[block * BLOCK..][..BLOCK]);
            last_due = pass + 2;
            for middle in [block - strip, block, block + strip] {
                due_until[middle - 1..middle + 2].fill(last_due);
            }
        }
    }
}

#[inline(always)]
fn load<V: Simd>(simd: V, words: &[u64], start: usize) -> u64x8<V> {
    u64x8::from_slice(simd, &words[start..start + BLOCK])
}

/// For each direction, clockwise from north, the bits of the neighbours of a block's pixels.
#[inline(always)]
fn neighbours<V: Simd>(simd: V, words: &[u64], start: usize, stride: usize) -> [u64x8<V>; 8] {
    let [nw, n, ne] = shifted(simd, words, start - 1, stride);
    let [w, _, e] = shifted(simd, words, start, stride);
    let [sw, s, se] = shifted(simd, words, start + 1, stride);
    [n, ne, e, se, s, sw, w, nw]
}

/// Eight rows as seen from one column to the east, in place, and from one column to the west.
#[inline(always)]
fn shifted<V: Simd>(simd: V, words: &[u64], start: usize, stride: usize) -> [u64x8<V>; 3] {
    let rows = load(simd, words, start);
    let (before, after) = (load(simd, words, start - stride), load(simd, words, start + stride));
    [(rows << 1) | (before >> 63), rows, (rows >> 1) | (after << 63)]
}

/// The pixels whose set neighbours are exactly those of one of the cases.
macro_rules! any_of {
    ($around:ident: $($case:expr),+) => { $(exactly::<V, { $case }>($around))|+ };
}

#[inline(always)]
fn first_pass<V: Simd>(around: [u64x8<V>; 8]) -> u64x8<V> {
    let [n, _, e, _, s, _, w, _] = around;
    let also = any_of!(around: NW | N | E, N | NE | W, NW | S | W, N | SW | W, N | NE | SW | W);
    let never = any_of!(around: E | SE, SE | S, S | SW, SW | W, NW | W, E | SE | S, S | SW | W);
    (on_border(around) & !(e & s & (n | w)) & !never) | also | in_corner(around)
}

#[inline(always)]
fn second_pass<V: Simd>(around: [u64x8<V>; 8]) -> u64x8<V> {
    let [n, _, e, _, s, _, w, _] = around;
    let also = any_of!(around: N | E | SE, E | S | SW, SE | S | W, NE | E | S | SW);
    let never = any_of!(around: NW | N, N | NE, NE | E, SE | S, NW | W, N | NE | E, NW | N | W);
    (on_border(around) & !(n & w & (e | s)) & !never) | also | in_corner(around)
}

#[inline(always)]
fn in_corner<V: Simd>(around: [u64x8<V>; 8]) -> u64x8<V> {
    any_of!(around: N | E, E | S, S | W, N | W)
}

/// The pixels whose set neighbours are one unbroken run of two to six.
#[inline(always)]
fn on_border<V: Simd>(around: [u64x8<V>; 8]) -> u64x8<V> {
    let none = u64x8::splat(around[0].simd, 0);
    let (mut one_run, mut two_runs, mut two_set, mut two_clear) = (none, none, none, none);
    for index in 0..8 {
        let (this, next) = (around[index], around[(index + 1) % 8]);
        let starts = !this & next;
        two_runs |= one_run & starts;
        one_run |= starts;
        two_set |= this & next;
        two_clear |= !(this | next);
    }
    !two_runs & two_set & two_clear
}

/// Pairs come first, so that the compiler shares them between the cases.
// With debug checks, thirty inlined copies take a minute to compile.
#[cfg_attr(not(debug_assertions), inline(always))]
#[cfg_attr(debug_assertions, inline(never))]
fn exactly<V: Simd, const CASE: u8>(around: [u64x8<V>; 8]) -> u64x8<V> {
    let mut agrees = around;
    for (index, bits) in agrees.iter_mut().enumerate() {
        if CASE >> index & 1 == 0 {
            *bits = !*bits;
        }
    }
    let [a, b, c, d, e, f, g, h] = agrees;
    ((a & b) & (c & d)) & ((e & f) & (g & h))
}
