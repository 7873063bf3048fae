//! Connected regions of pixels.

use crate::Frame;

/// Floods one region after another, each at a cost in proportion to its area.
pub(super) struct Flood<'a> {
    frame: &'a Frame,
    seen: Vec<bool>,
    region: Vec<(usize, usize)>,
}

impl<'a> Flood<'a> {
    pub(super) fn new(frame: &'a Frame) -> Self {
        Self { frame, seen: vec![false; frame.pixels.len()], region: Vec::new() }
    }

    /// The `starts`, and the pixels that they reach by rows and columns over values that `belong`.
    pub(super) fn from(
        &mut self,
        starts: impl IntoIterator<Item = (usize, usize)>,
        belongs: impl Fn(f64) -> bool,
    ) -> &[(usize, usize)] {
        let (pixels, (rows, cols)) = (self.frame.values(), self.frame.pixels.dim());
        let Self { seen, region, .. } = self;
        region.drain(..).for_each(|(row, col)| seen[row * cols + col] = false);
        let mut is_new = |index: usize| !std::mem::replace(&mut seen[index], true);
        region.extend(starts.into_iter().filter(|&(row, col)| is_new(row * cols + col)));
        let mut done = 0;
        while let Some(&(row, col)) = region.get(done) {
            done += 1;
            let (above, left) = (row.wrapping_sub(1), col.wrapping_sub(1));
            for (row, col) in [(above, col), (row, left), (row, col + 1), (row + 1, col)] {
                let is_inside = row < rows && col < cols;
                if is_inside && belongs(pixels[row * cols + col]) && is_new(row * cols + col) {
                    region.push((row, col));
                }
            }
        }
        region
    }
}
