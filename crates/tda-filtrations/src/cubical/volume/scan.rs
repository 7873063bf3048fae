//! One pass over the voxels, plane by plane, which builds the gradient and lists its critical
//! cells.
//!
//! Levels pass through a window of three planes. The outside is NaN there, so that it never
//! compares as earlier. The dual sweep has the opposite order, so it flips every comparison.

use std::ops::Range;

use fearless_simd::dispatch;
use tda_core::{OutOfMemory, batch};

use super::gradient::{self, BLOCK, Critical, Gradient, NUMBERED, WRAPPED};
use super::grid::{Grid, RUN};
use super::{split, star};
use crate::cubical::CubicalError;
use crate::cubical::field::{Block, Levels};
use crate::{VectorLevel, memory};

/// A slab repeats the work on three planes of its neighbours.
const FEWEST_PLANES: usize = 8;

pub(super) fn scan(
    volume: &dyn Levels,
    grid: Grid,
    vectors: VectorLevel,
    threads: usize,
) -> Result<Gradient, CubicalError> {
    let slabs = split(grid.planes(), threads.min(grid.planes().div_ceil(FEWEST_PLANES)));
    let (plane, slab) = (grid.strides[2], slabs[0].len() * grid.strides[2]);
    let windows = (slabs.len() * plane) as f64 * Window::BYTES_A_POSITION;
    tda_core::memory::check(4.5 * grid.len() as f64 + windows)?;
    let mut words = memory::zeros(grid.len())?;
    let mut firsts = memory::zeros(grid.len() / BLOCK)?;

    let parts = words.chunks_mut(slab).zip(firsts.chunks_mut(slab / BLOCK));
    let found = batch::map_owned(slabs.into_iter().zip(parts).collect(), |(planes, parts)| {
        let mut window = Window::new(volume, grid, vectors)?;
        dispatch!(vectors.0, _ => window.scan(planes, parts))?;
        Ok::<_, CubicalError>(window.critical)
    });

    let mut critical = <[Vec<Critical>; 4]>::default();
    let numbered =
        |critical: &[Vec<_>; 4]| critical[0].len() + critical[2].len() + critical[3].len();
    for (found, firsts) in found.into_iter().zip(firsts.chunks_mut(slab / BLOCK)) {
        let before = u32::try_from(numbered(&critical)).unwrap_or(u32::MAX);
        if before > 0 {
            firsts.iter_mut().for_each(|first| *first += before);
        }
        for (all, found) in critical.iter_mut().zip(found?) {
            memory::append(all, found)?;
        }
    }
    let names = memory::zeros(numbered(&critical))?;
    let mut gradient =
        Gradient { grid, words, firsts, critical, names, steps: gradient::steps(&grid) };
    gradient.set_names(0, 0..);
    gradient.set_names(3, 0..);
    Ok(gradient)
}

/// One of a voxel's neighbours.
#[derive(Clone, Copy)]
struct Neighbour {
    bit: u32,
    /// Its plane in the window, and its distance within the plane.
    plane: usize,
    offset: isize,
}

struct Window<'a> {
    volume: &'a dyn Levels,
    grid: Grid,
    vectors: VectorLevel,
    /// The neighbours that precede a voxel in position, and those that follow it.
    neighbours: [Vec<Neighbour>; 2],
    /// The plane before the one in hand, that one, and the next.
    levels: [Vec<f64>; 3],
    /// For each position in a plane, the walls that it is in.
    walls: Vec<u32>,
    stars: Vec<u32>,
    codes: [Vec<u32>; 3],
    critical: [Vec<Critical>; 4],
}

impl<'a> Window<'a> {
    const BYTES_A_POSITION: f64 = 48.0;

    fn new(volume: &'a dyn Levels, grid: Grid, vectors: VectorLevel) -> Result<Self, OutOfMemory> {
        let mut neighbours = [Vec::with_capacity(13), Vec::with_capacity(13)];
        for bit in 1..27 {
            let [x, y, z] = star::neighbour(bit);
            let offset = x + y * grid.strides[1] as isize;
            let neighbour = Neighbour { bit: 1 << bit, plane: (z + 1) as usize, offset };
            neighbours[usize::from([z, y, x] > [0; 3])].push(neighbour);
        }
        // Loops run on past the plane, by a row and a run at most.
        let len = grid.strides[2] + grid.strides[1] + 2 * RUN;
        let (levels, bits) = (|| tda_core::memory::filled(len, f64::NAN), || memory::zeros(len));
        let mut walls = bits()?;
        for (y, row) in walls.chunks_mut(grid.strides[1]).enumerate().filter(|_| grid.has_walls) {
            row.iter_mut()
                .enumerate()
                .for_each(|(x, walls)| *walls = grid.wall(0, x) | grid.wall(1, y));
        }
        Ok(Self {
            volume,
            grid,
            vectors,
            neighbours,
            levels: [levels()?, levels()?, levels()?],
            walls,
            stars: bits()?,
            codes: [bits()?, bits()?, bits()?],
            critical: Default::default(),
        })
    }

    /// The index of the caller's plane that stands at `z`, unless that is outside.
    fn source(&self, z: isize) -> Option<usize> {
        let planes = self.grid.given[2] as isize;
        (self.grid.periodic[2] || (1..=planes).contains(&z))
            .then(|| (z - 1).rem_euclid(planes) as usize)
    }

    /// Moves the window on by one plane, so that `z` is its last.
    fn advance(&mut self, z: isize) -> Result<(), CubicalError> {
        self.levels.rotate_left(1);
        let (source, grid, levels) = (self.source(z), &self.grid, &mut self.levels[2]);
        let Some(plane) = source else {
            levels.fill(f64::NAN);
            return Ok(());
        };
        let block = Block { plane, rows: 0..grid.given[1], cols: 0..grid.given[0] };
        self.volume.read(
            self.vectors,
            block,
            &mut levels[grid.strides[1] + 1..],
            grid.strides[1],
        )?;
        grid.fill_border(levels, grid.given, f64::NAN);
        Ok(())
    }

    /// Fills the `words` and `firsts` of some planes. A word is complete once the stars of its own
    /// plane and of the next are known.
    #[inline(always)]
    fn scan(
        &mut self,
        planes: Range<usize>,
        (words, firsts): (&mut [u32], &mut [u32]),
    ) -> Result<(), CubicalError> {
        let len = self.grid.strides[2];
        let mut words = words.chunks_exact_mut(len);
        let mut firsts = firsts.chunks_exact_mut(len / BLOCK);
        let (mut spare, mut earlier) = (memory::zeros(len)?, None);
        self.advance(planes.start as isize - 1)?;
        self.advance(planes.start as isize)?;
        for z in planes.start..=planes.end {
            self.advance(z as isize + 1)?;
            let mut own = words.next();
            if self.source(z as isize).is_some() {
                self.compare();
                self.compare_across_seams(z);
                self.match_cells(z);
                // The first and the last plane of stars each serve one plane of this slab alone.
                match (earlier.as_deref_mut(), own.as_deref_mut()) {
                    (Some(earlier), own) => self.gather(earlier, own.unwrap_or(&mut spare)),
                    (None, own) => self.gather(&mut spare, own.unwrap_or_default()),
                }
            }
            if let Some(words) = std::mem::replace(&mut earlier, own) {
                self.mark_wrapped(z - 1, words);
                self.list_critical(z - 1, words, firsts.next().unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// Finds the earlier neighbours of each voxel of the middle plane.
    #[inline(always)]
    fn compare(&mut self) {
        let row = self.grid.strides[1];
        for start in (row + 1..(self.grid.lens[1] + 1) * row).step_by(RUN) {
            let run = |plane: usize, offset: isize| -> &[f64; RUN] {
                let levels = &self.levels[plane][start.wrapping_add_signed(offset)..];
                levels.first_chunk().expect("planes are padded")
            };
            let (own, mut earlier) = (*run(1, 0), [0; RUN]);
            for &Neighbour { bit, plane, offset } in &self.neighbours[0] {
                let other = run(plane, offset);
                (0..RUN).for_each(|i| earlier[i] |= if other[i] <= own[i] { bit } else { 0 });
            }
            for &Neighbour { bit, plane, offset } in &self.neighbours[1] {
                let other = run(plane, offset);
                (0..RUN).for_each(|i| earlier[i] |= if other[i] < own[i] { bit } else { 0 });
            }
            self.stars[start..][..RUN].copy_from_slice(&earlier);
        }
    }

    /// Across the seam of a periodic axis, the order of positions is the other way round, and with
    /// it the outcome of a tie. The slowest axis on which two voxels differ decides.
    fn compare_across_seams(&mut self, z: usize) {
        let Grid { lens, strides: [_, row, _], periodic, .. } = self.grid;
        let z = (z + lens[2] - 1) % lens[2] + 1;
        for axis in (0..3).filter(|&axis| periodic[axis]) {
            for (neighbours, seam) in self.neighbours.iter().zip([1, lens[axis]]) {
                let along = |a: usize| if a == axis { seam..=seam } else { 1..=lens[a] };
                let decides = |neighbour: &&Neighbour| {
                    let steps = star::neighbour(neighbour.bit.trailing_zeros());
                    steps.iter().rposition(|&step| step != 0) == Some(axis) && along(2).contains(&z)
                };
                for &Neighbour { bit, plane, offset } in neighbours.iter().filter(decides) {
                    for at in along(1).flat_map(|y| along(0).map(move |x| y * row + x)) {
                        let other = self.levels[plane][at.wrapping_add_signed(offset)];
                        self.stars[at] ^= if other == self.levels[1][at] { bit } else { 0 };
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn match_cells(&mut self, z: usize) {
        let across = self.grid.wall(2, (z + self.grid.lens[2] - 1) % self.grid.lens[2] + 1);
        let flip = if self.grid.is_dual { star::NEIGHBOURS } else { 0 };
        for (bits, walls) in self.stars.iter_mut().zip(&self.walls) {
            *bits = star::lower_star(*bits ^ flip) | walls | across;
        }
        self.grid.fill_border(&mut self.stars, self.grid.lens, 0);
        let [low, middle, high] = &mut self.codes;
        for (((&star, low), middle), high) in self.stars.iter().zip(low).zip(middle).zip(high) {
            [*low, *middle, *high] = star::codes(star);
        }
    }

    /// Adds the codes of this plane's stars to the words of the plane before, and to its own.
    #[inline(always)]
    fn gather(&self, earlier: &mut [u32], own: &mut [u32]) {
        let (len, row) = (earlier.len(), self.grid.strides[1]);
        let own = &mut own[..len];
        for (codes, shift) in self.codes.iter().zip([0, 8, 16]) {
            let (here, next) = (&codes[..len], &codes[1..][..len]);
            let (below, diagonal) = (&codes[row..][..len], &codes[row + 1..][..len]);
            for i in 0..len {
                let cells = star::at_anchor([here[i], next[i], below[i], diagonal[i]]);
                own[i] |= (cells & 0xff) << shift;
                earlier[i] |= (cells >> 4 & 0xf0) << shift;
            }
        }
    }

    fn mark_wrapped(&self, z: usize, words: &mut [u32]) {
        let Grid { lens, strides: [_, row, _], periodic, .. } = self.grid;
        let (rows, padding) = words.split_at_mut((lens[1] + 2) * row);
        padding.fill(0);
        let wraps = |axis: usize, at: usize| periodic[axis] && (at == 0 || at > lens[axis]);
        for (y, words) in rows.chunks_exact_mut(row).enumerate() {
            if wraps(2, z) || wraps(1, y) {
                words.fill(WRAPPED);
            } else if periodic[0] {
                (words[0], words[row - 1]) = (WRAPPED, WRAPPED);
            }
        }
    }

    /// Lists and numbers the critical cells of plane `z`, which is the first of the window.
    #[inline(always)]
    fn list_critical(
        &mut self,
        z: usize,
        words: &mut [u32],
        firsts: &mut [u32],
    ) -> Result<(), OutOfMemory> {
        let (grid, lists) = (&self.grid, &mut self.critical);
        let (sign, offsets) = (grid.sign(), [0, 1, 2, 3].map(|corner| grid.offset(corner)));
        for (block, words) in words.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut cells = u64::from_le_bytes(words.map(gradient::critical_cells));
            if cells == 0 {
                continue;
            }
            firsts[block] = (lists[0].len() + lists[2].len() + lists[3].len()) as u32;
            let mut count = 0;
            for word in words {
                let own = (gradient::critical_cells(*word) & NUMBERED).count_ones();
                *word |= if own > 0 { count << 24 } else { 0 };
                count += own;
            }
            while cells != 0 {
                let cell = 8 * BLOCK * block + cells.trailing_zeros() as usize;
                cells &= cells - 1;
                let (mut level, mut last) = (f64::NEG_INFINITY, 0);
                for corner in (0..8).map(|corner| corner & cell) {
                    let other =
                        sign * self.levels[corner / 4][cell / 8 + offsets[corner % 4]] + 0.0;
                    (level, last) = std::hint::select_unpredictable(
                        other >= level,
                        (other, corner),
                        (level, last),
                    );
                }
                let critical = Critical::new(level, 8 * z * grid.strides[2] + cell, last);
                memory::push(&mut lists[(cell % 8).count_ones() as usize], critical)?;
            }
        }
        Ok(())
    }
}
