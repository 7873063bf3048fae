//! Puts a round of edges in order: by key, and then within a key by exact length.

use tda_core::OutOfMemory;

use super::keys::KeyedEdge;
use crate::rips::RipsError;
use crate::rips::distances::{Distances, LANES};

/// Fewer edges than this do not pay for the counters of a radix sort.
const FEWEST_FOR_RADIX: usize = 256;

/// Sorts edges by key. Those of one key that were in the order of their ends stay so.
pub(super) fn sort_by_key(
    edges: &mut Vec<KeyedEdge>,
    spare: &mut Vec<KeyedEdge>,
) -> Result<(), OutOfMemory> {
    if edges.len() < FEWEST_FOR_RADIX {
        edges.sort_unstable();
        return Ok(());
    }
    let mut starts = [[0u32; 256]; 4];
    for edge in edges.iter() {
        for (counts, byte) in starts.iter_mut().zip(edge.key().to_le_bytes()) {
            counts[usize::from(byte)] += 1;
        }
    }
    crate::memory::try_reserve(spare, edges.len())?;
    spare.resize(edges.len(), edges[0]);
    for (digit, starts) in starts.iter_mut().enumerate() {
        if starts.contains(&(edges.len() as u32)) {
            continue;
        }
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &edge in edges.iter() {
            let start = &mut starts[usize::from((edge.key() >> (8 * digit)) as u8)];
            spare[*start as usize] = edge;
            *start += 1;
        }
        std::mem::swap(edges, spare);
    }
    Ok(())
}

/// Room to order the edges that share a key.
pub(super) struct Ties<'a> {
    distances: &'a dyn Distances,
    exact: Vec<(u64, KeyedEdge)>,
    row: Vec<f64>,
}

impl<'a> Ties<'a> {
    pub(super) fn new(distances: &'a dyn Distances) -> Self {
        Self { distances, exact: Vec::new(), row: Vec::new() }
    }

    /// Puts the edges that are shorter than `ceiling` first, in the order of their exact lengths,
    /// and counts them.
    pub(super) fn sort(&mut self, run: &mut [KeyedEdge], ceiling: f64) -> Result<usize, RipsError> {
        self.exact.clear();
        tda_core::memory::reserve(&mut self.exact, run.len())?;
        let mut filled = None;
        for (index, &edge) in run.iter().enumerate() {
            let [a, b] = edge.ends();
            // Where much of a row ties, as with one-hot points, vector code does the whole faster.
            let far_ahead = run.get(index + LANES + a / 4);
            if far_ahead.is_some_and(|other| other.ends()[0] == a) && filled != Some(a) {
                self.row.resize(a.next_multiple_of(LANES), 0.0);
                self.distances.fill_row(a, &mut self.row)?;
                filled = Some(a);
            }
            let length = if filled == Some(a) { self.row[b] } else { self.distances.between(a, b) };
            if length < ceiling {
                self.exact.push((length.to_bits(), edge));
            }
        }
        self.exact.sort_unstable_by_key(|&(length, _)| length);
        run.iter_mut().zip(&self.exact).for_each(|(slot, &(_, edge))| *slot = edge);
        Ok(self.exact.len())
    }
}
