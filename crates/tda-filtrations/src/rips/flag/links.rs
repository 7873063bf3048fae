//! The simplices that are in no apparent pair, found edge by edge from each one's link.
//!
//! Take a simplex, and the set of its common neighbours that are less than all its other vertices.
//! If the set is empty, the simplex is *critical*, unless it is paired downwards. Otherwise the
//! simplex is paired with its cofacet at the least point of the set, and each further point gives a
//! cofacet to look at in the same way. If the least point is a neighbour of all the others, the
//! set is a cone and holds nothing critical.

use fearless_simd::{Simd, dispatch};
use tda_core::{OutOfMemory, memory};

use super::Shape;
use super::sets::{BLOCK_POINTS, Block, copy, first, remove, take};
use super::simplex::Key;

/// The link of each edge in turn. Its *members* are numbered in the order of their points.
pub(super) trait Links {
    /// Moves to the next edge, sets `link` to its members, and returns its rank.
    fn next_edge(&mut self, link: &mut Vec<Block>) -> Option<u32>;

    /// A set that has `member` and its neighbours by earlier edges, and no other member.
    fn neighbours(&mut self, member: usize) -> &[Block];

    fn point(&self, member: usize) -> u32;
}

/// A simplex whose cofacets are being looked at.
#[derive(Clone, Default)]
struct Frame {
    /// Its common neighbours below its least vertex.
    set: Vec<Block>,
    /// Those of them that are still to be looked at.
    open: Vec<Block>,
    /// The point that is being looked at.
    point: u32,
}

/// The critical simplices of each dimension, from 1 up.
pub(super) fn critical_simplices<K: Key>(
    shape: Shape,
    mut links: impl Links,
) -> Result<Vec<Vec<K>>, OutOfMemory> {
    let mut critical = vec![Vec::new(); shape.max_dimension + 1];
    let mut frames = vec![Frame::default(); shape.max_dimension];
    dispatch!(shape.vectors.0, simd => {
        while let Some(rank) = links.next_edge(&mut frames[0].set) {
            search(simd, &mut links, &mut frames, #[inline(always)] |others| {
                let simplex = shape.packing.simplex(rank, others.iter().map(|frame| frame.point));
                memory::push(&mut critical[others.len() + 1], simplex)
            })?;
        }
        Ok(())
    })?;
    Ok(critical)
}

/// Reports the other vertices of each critical simplex of the edge whose link is in the first
/// frame.
#[inline(always)]
fn search<S: Simd>(
    simd: S,
    links: &mut impl Links,
    frames: &mut [Frame],
    mut report: impl FnMut(&[Frame]) -> Result<(), OutOfMemory>,
) -> Result<(), OutOfMemory> {
    // The frames before `depth` have points left open.
    let mut depth = 0;
    loop {
        let levels_left = frames.len() - 1 - depth;
        let Frame { set, open, .. } = &mut frames[depth];
        match first(simd, set, set) {
            None => report(&frames[..depth])?,
            Some(_) if levels_left == 0 => {}
            Some(least) => {
                copy(open, set);
                remove(simd, open, links.neighbours(least));
                if levels_left == 1 {
                    // Only a point with no lesser neighbour counts, so each one rules out its own.
                    while let Some(member) = first(simd, &frames[depth].open, &frames[depth].open) {
                        let (frame, neighbours) = (&mut frames[depth], links.neighbours(member));
                        remove(simd, &mut frame.open, neighbours);
                        if first(simd, &frame.set, neighbours) == Some(member) {
                            frame.point = links.point(member);
                            report(&frames[..=depth])?;
                        }
                    }
                } else if first(simd, open, open).is_some() {
                    copy(open, set);
                    take(open, least);
                    depth += 1;
                }
            }
        }

        let member = loop {
            let Some(Frame { open, .. }) = frames[..depth].last_mut() else { return Ok(()) };
            match first(simd, open, open) {
                Some(member) => break member,
                None => depth -= 1,
            }
        };
        let (parents, rest) = frames.split_at_mut(depth);
        let parent = &mut parents[depth - 1];
        take(&mut parent.open, member);
        parent.point = links.point(member);
        lower_link(&mut rest[0].set, &parent.set, links.neighbours(member), member);
    }
}

/// Sets `lower` to the `neighbours` of `member` in `set` that are less than it.
#[inline(always)]
fn lower_link(lower: &mut Vec<Block>, set: &[Block], neighbours: &[Block], member: usize) {
    lower.resize(member / BLOCK_POINTS + 1, Block::default());
    for (index, (lower, (set, neighbours))) in
        lower.iter_mut().zip(set.iter().zip(neighbours)).enumerate()
    {
        for word in 0..8 {
            let below = member.saturating_sub(index * BLOCK_POINTS + word * 64);
            let mask = if below < 64 { (1 << below) - 1 } else { u64::MAX };
            lower.0[word] = set.0[word] & neighbours.0[word] & mask;
        }
    }
}
