//! Images with a periodic axis, which are scanned with a halo of ghost pixels.
//!
//! A ghost repeats the pixel at the other end of its axis, its *twin*. It is never critical itself,
//! and a walk that reaches it goes on from its twin. A cylinder or a torus is still a surface, so
//! the rest is as for any image. The edges that end no bar close the loops around the axes.

use std::ops::Range;

use super::neighbourhood::neighbour_steps;
use crate::VectorLevel;
use crate::cubical::CubicalError;
use crate::cubical::field::{Block, Levels};

/// An image with its ghosts, which the locations of the scan count too.
pub(in crate::cubical) struct Halo<'a> {
    image: &'a dyn Levels,
    rows: Axis,
    cols: Axis,
}

#[derive(Clone, Copy)]
struct Axis {
    pixels: usize,
    is_periodic: bool,
}

impl Axis {
    /// A lone pixel is doubled, so that none is its own neighbour. That changes no bar.
    fn len(self) -> usize {
        if self.is_periodic { self.pixels.max(2) + 2 } else { self.pixels }
    }

    /// The image's own index for one of the scan.
    fn source(self, index: usize) -> usize {
        (index + self.pixels - usize::from(self.is_periodic)) % self.pixels
    }

    fn twin(self, index: usize) -> usize {
        match index {
            0 if self.is_periodic => self.len() - 2,
            _ if self.is_periodic && index == self.len() - 1 => 1,
            _ => index,
        }
    }

    /// The two indices at `depth` from the ends, if the axis is periodic.
    fn ends(self, depth: usize) -> impl Iterator<Item = usize> {
        self.is_periodic.then(|| [depth, self.len() - 1 - depth]).into_iter().flatten()
    }
}

impl<'a> Halo<'a> {
    /// The halo of a line or an image, if it has a periodic axis.
    #[inline]
    pub(in crate::cubical) fn of(image: &'a dyn Levels) -> Option<Self> {
        let periodic = Some(image.periodic()).filter(|&axes| axes != [false; 3])?;
        let axis = |i: usize| Axis { pixels: image.shape()[i], is_periodic: periodic[i] };
        (!image.is_volume()).then(|| Self { image, rows: axis(1), cols: axis(2) })
    }

    /// Whether both axes are periodic, which leaves no outside.
    pub(super) fn is_torus(&self) -> bool {
        self.rows.is_periodic && self.cols.is_periodic
    }

    fn stride(&self) -> usize {
        self.cols.len() + 1
    }

    /// The row-major index in the image of the pixel at a location of the scan.
    pub(in crate::cubical) fn source(&self, location: u32) -> u32 {
        let (row, col) = (location as usize / self.stride(), location as usize % self.stride());
        (self.rows.source(row) * self.cols.pixels + self.cols.source(col)) as u32
    }

    /// The twin of a ghost. Any other pixel is its own.
    pub(super) fn twin(&self, location: usize) -> usize {
        let stride = self.stride();
        self.rows.twin(location / stride) * stride + self.cols.twin(location % stride)
    }

    /// Visits the ghosts among `locations`.
    pub(super) fn ghosts(&self, locations: Range<usize>, visit: impl FnMut(usize)) {
        self.ring(0, locations, visit);
    }

    /// Visits those of `locations` that are at `depth` from an end of a periodic axis.
    fn ring(&self, depth: usize, locations: Range<usize>, mut visit: impl FnMut(usize)) {
        let stride = self.stride();
        for row in locations.start / stride..locations.end.div_ceil(stride).min(self.rows.len()) {
            let within = |col| Some(row * stride + col).filter(|at| locations.contains(at));
            match self.rows.ends(depth).any(|end| end == row) {
                true => (0..self.cols.len()).filter_map(within).for_each(&mut visit),
                false => self.cols.ends(depth).filter_map(within).for_each(&mut visit),
            }
        }
    }

    /// Corrects the `codes` among `locations` where a pixel ties with a ghost: it is the location
    /// of the twin that decides. `level` reads the pixel that is a step from a location.
    pub(super) fn break_ties(
        &self,
        locations: Range<usize>,
        codes: &mut [u8],
        level: impl Fn(usize, isize) -> f64,
    ) {
        let steps = neighbour_steps(self.stride());
        self.ring(1, locations, |pixel| {
            for (bit, step) in steps.into_iter().enumerate() {
                if level(pixel, step) == level(pixel, 0) {
                    let is_earlier = self.twin(pixel.wrapping_add_signed(step)) < pixel;
                    codes[pixel] = codes[pixel] & !(1 << bit) | u8::from(is_earlier) << bit;
                }
            }
        });
    }
}

impl Levels for Halo<'_> {
    fn shape(&self) -> [usize; 3] {
        [1, self.rows.len(), self.cols.len()]
    }

    fn is_volume(&self) -> bool {
        false
    }

    fn periodic(&self) -> [bool; 3] {
        [false; 3]
    }

    fn is_column_major(&self) -> bool {
        self.image.is_column_major()
    }

    /// The scan reads whole rows only.
    fn read(
        &self,
        vectors: VectorLevel,
        Block { rows, .. }: Block,
        out: &mut [f64],
        stride: usize,
    ) -> Result<(), CubicalError> {
        let (first_col, mut row) = (usize::from(self.cols.is_periodic), rows.start);
        while row < rows.end {
            let first = self.rows.source(row);
            let count = (rows.end - row).min(self.rows.pixels - first);
            let block = Block { plane: 0, rows: first..first + count, cols: 0..self.cols.pixels };
            self.image.read(
                vectors,
                block,
                &mut out[(row - rows.start) * stride + first_col..],
                stride,
            )?;
            row += count;
        }
        for row in out.chunks_mut(stride).take(rows.len()) {
            for col in (0..first_col).chain(first_col + self.cols.pixels..self.cols.len()) {
                row[col] = row[first_col + self.cols.source(col)];
            }
        }
        Ok(())
    }
}
