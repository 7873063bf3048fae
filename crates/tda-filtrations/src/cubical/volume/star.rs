//! A voxel's lower star, and a matching of its cells (after Robins, Wood and Sheppard 2011).
//!
//! Voxels are totally ordered: by level, and among equals by position. The *lower star* of a voxel
//! is the set of cells in which it is the last vertex, so each cell is in exactly one. A star is 27
//! bits, one for each cell that touches the voxel: bit `x + 3y + 9z`, where a digit is 0 if the
//! cell does not extend along that axis, 1 if it extends forwards, and 2 if backwards.
//!
//! For each of the six directions in turn, every free cell is matched with its cofacet in that
//! direction, if that one is free too. A sequence of such matchings has no closed path, so it is a
//! discrete gradient. It is a few shifts and masks, the same for every voxel.
//!
//! A voxel in a *wall* matches nothing across it, so no path from an edge passes through the wall.

/// The cells that do not extend along each axis, and the bits from one digit to the next.
const FLAT: [u32; 3] = [0o111_111_111, 0o007_007_007, 0o000_000_777];
const DIGIT: [u32; 3] = [1, 3, 9];

/// The bits of the 26 neighbours.
pub(super) const NEIGHBOURS: u32 = (1 << 27) - 2;

/// Spare bits of a star, which say that its voxel is in a wall across each axis.
pub(super) const WALL: [u32; 3] = [1 << 27, 1 << 28, 1 << 29];

/// The step along each axis to the neighbour at `bit`.
pub(super) fn neighbour(bit: u32) -> [isize; 3] {
    DIGIT.map(|digit| [0, 1, -1][(bit / digit % 3) as usize])
}

/// The lower star of a voxel, from the bits of its `earlier` neighbours.
#[inline(always)]
pub(super) fn lower_star(earlier: u32) -> u32 {
    let mut star = earlier | 1;
    for axis in 0..3 {
        let flat = star & FLAT[axis];
        star &= flat | flat << DIGIT[axis] | flat << (2 * DIGIT[axis]);
    }
    star
}

/// For each cell of `star`, the three bits of its *code*: the direction of its partner, or 7 if it
/// is critical. Other cells have the code 0.
#[inline(always)]
pub(super) fn codes(star: u32) -> [u32; 3] {
    let (mut free, mut codes) = (star & (NEIGHBOURS | 1), [0; 3]);
    for axis in 0..3 {
        let flat = if star & WALL[axis] == 0 { FLAT[axis] } else { 0 };
        for back in 0..2 {
            let shift = DIGIT[axis] << back;
            let facets = free & free >> shift & flat;
            let cofacets = facets << shift;
            free ^= facets | cofacets;
            let (there, here) = (1 + 2 * axis + back, 2 + 2 * axis - back);
            for (bit, codes) in codes.iter_mut().enumerate() {
                *codes |= if there >> bit & 1 == 1 { facets } else { 0 };
                *codes |= if here >> bit & 1 == 1 { cofacets } else { 0 };
            }
        }
    }
    codes.map(|codes| codes | free)
}

/// Gathers one bit of the codes of the cells at an anchor, from the four stars at the corners of
/// its square in one plane. Bit `extent` is for the cells that rise from this plane or lie in it,
/// and bit `extent + 4` for those that rise to it.
#[inline(always)]
pub(super) fn at_anchor([own, next, below, diagonal]: [u32; 4]) -> u32 {
    let fold = |axis: usize, here: u32, next: u32| {
        let forwards = FLAT[axis] << DIGIT[axis];
        here & (FLAT[axis] | forwards) | next >> DIGIT[axis] & forwards
    };
    let cells = fold(1, fold(0, own, next), fold(0, below, diagonal));
    let squares = cells & 0o003_003_003 | cells >> 1 & 0o014_014_014;
    squares & 0xf | squares >> 5 & 0xf0 | squares >> 10 & 0xf00
}
