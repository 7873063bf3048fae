//! Scratch memory for the cubical engines.

use std::cell::Cell;

use super::field::Levels;
use super::{image, line};
use crate::VectorLevel;

/// A thread keeps its scratch memory after an input of up to this many pixels.
const MOST_KEPT_PIXELS: usize = 1 << 21;

/// Scratch memory for [`Cubical::persistence_with`](super::Cubical::persistence_with).
///
/// The plain calls borrow buffers that their thread keeps for inputs of up to two million pixels:
/// about 2 bytes a pixel for a smooth image, and 14 for noise. Hold your own to decide when that
/// memory is freed, or to choose the vector instructions.
#[derive(Debug, Default)]
pub struct CubicalBuffers {
    pub(super) vectors: VectorLevel,
    pub(super) plain: Scratch<()>,
    pub(super) located: Scratch<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Scratch<P> {
    pub(super) line: line::Scratch<P>,
    pub(super) image: image::Scratch<P>,
}

impl CubicalBuffers {
    /// Empty buffers whose work runs on the given vector instructions.
    pub fn with_vector_level(level: VectorLevel) -> Self {
        Self { vectors: level, ..Self::default() }
    }

    /// Runs `job` in this thread's buffers. Fresh memory costs a page fault every few hundred
    /// pixels, which is as much as all the work on them.
    #[inline]
    pub(super) fn lend<R>(image: &impl Levels, job: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static KEPT: Cell<Option<Box<CubicalBuffers>>> = const { Cell::new(None) });
        let mut buffers = KEPT.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let result = job(&mut buffers);
        if image.len() <= MOST_KEPT_PIXELS {
            // This fails only while the thread ends, when there is nothing to keep them for.
            let _ = KEPT.try_with(|kept| kept.set(Some(buffers)));
        }
        result
    }
}
