//! The discrete gradient: each cell's partner, in four bytes a voxel.
//!
//! An anchor's *word* has a byte for each of the three bits of its cells'
//! [codes](super::star::codes). Its last byte counts the numbered cells between the start of its
//! block and itself.

use super::grid::Grid;

/// The code of a cell that is not in the complex.
pub(super) const OUTSIDE: usize = 0;
/// The code of a cell with no partner.
pub(super) const CRITICAL: usize = 7;
/// The word on the border of a periodic axis, whose cells are kept on the other side.
pub(super) const WRAPPED: u32 = 1 << 31;
/// Anchors whose cells fill one `u64`.
pub(super) const BLOCK: usize = 8;
/// The extents whose critical cells are numbered: all but edges, at which no path ends.
pub(super) const NUMBERED: u8 = 0b1110_1001;

/// A critical cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Critical {
    /// It rises along the engine's sweep.
    pub(super) level: f64,
    /// The cell, above three bits for the corner that is its last vertex.
    packed: u64,
}

impl Critical {
    #[inline(always)]
    pub(super) fn new(level: f64, cell: usize, corner: usize) -> Self {
        Self { level, packed: (cell as u64) << 3 | corner as u64 }
    }

    #[inline(always)]
    pub(super) fn cell(self) -> usize {
        (self.packed >> 3) as usize
    }

    /// The position of the voxel that gives the cell its level.
    pub(super) fn owner(self, grid: &Grid) -> usize {
        self.cell() / 8 + grid.offset(self.packed as usize % 8)
    }
}

pub(super) struct Gradient {
    pub(super) grid: Grid,
    pub(super) words: Vec<u32>,
    /// The number of the first numbered cell in each block.
    pub(super) firsts: Vec<u32>,
    /// By dimension, in order of position.
    pub(super) critical: [Vec<Critical>; 4],
    /// By number, what the cell is called by those that find it: see [`Self::name`].
    pub(super) names: Vec<u32>,
    /// By extent and direction, what to add to a cell to get the facet or cofacet there.
    pub(super) steps: [[usize; 8]; 8],
}

/// A bit for each critical cell of a word.
#[inline(always)]
pub(super) fn critical_cells(word: u32) -> u8 {
    (word & word >> 8 & word >> 16) as u8
}

pub(super) fn steps(grid: &Grid) -> [[usize; 8]; 8] {
    let step = |extent: usize, direction: usize| {
        let (axis, is_back) = ((direction - 1) / 2, direction.is_multiple_of(2));
        let (bit, stride) = (1 << axis, 8 * grid.strides[axis] as isize);
        let step = match extent as isize & bit {
            0 => bit - if is_back { stride } else { 0 },
            _ => -bit + if is_back { 0 } else { stride },
        };
        step as usize
    };
    std::array::from_fn(|extent| {
        std::array::from_fn(|code| if let 1..=6 = code { step(extent, code) } else { 0 })
    })
}

impl Gradient {
    /// The cell next to `cell` in a direction.
    #[inline(always)]
    pub(super) fn step(&self, cell: usize, direction: usize) -> usize {
        cell.wrapping_add(self.steps[cell % 8][direction % 8])
    }

    /// The code of `cell`, and the name under which it is kept.
    #[inline(always)]
    pub(super) fn code(&self, mut cell: usize) -> (usize, usize) {
        let mut word = self.words[cell / 8];
        if word == WRAPPED {
            cell = 8 * self.grid.wrap(cell / 8) + cell % 8;
            word = self.words[cell / 8];
        }
        // The product brings one bit from each of the three bytes together.
        let bits = word >> (cell % 8) & 0x01_0101;
        ((bits.wrapping_mul(0x4081) >> 14 & 7) as usize, cell)
    }

    #[inline(always)]
    fn number(&self, cell: usize) -> usize {
        let word = self.words[cell / 8];
        let before = critical_cells(word) & NUMBERED & ((1 << (cell % 8)) - 1);
        (self.firsts[cell / 8 / BLOCK] + (word >> 24) + before.count_ones()) as usize
    }

    /// The name of a critical cell that is not an edge. For a vertex or a cube it is its index.
    #[inline(always)]
    pub(super) fn name(&self, cell: usize) -> u32 {
        self.names[self.number(cell)]
    }

    /// Names the critical cells of a dimension, in order.
    pub(super) fn set_names(&mut self, dimension: usize, names: impl Iterator<Item = u32>) {
        for (index, name) in (0..self.critical[dimension].len()).zip(names) {
            let number = self.number(self.critical[dimension][index].cell());
            self.names[number] = name;
        }
    }
}
