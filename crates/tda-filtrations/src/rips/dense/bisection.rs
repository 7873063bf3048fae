//! An order of the points in which near ones mostly lie together, from their distances alone.

use super::keys::Key;

/// So few points are left as they are.
const LEAF_POINTS: usize = 32;

/// Halves `points` again and again, by which of two far points each is nearer to. The first half
/// has a power of two, so that the halves fill whole blocks of bits.
pub(super) fn sort(points: &mut [u16], key: &impl Fn(u16, u16) -> Key) {
    if points.len() <= LEAF_POINTS {
        return;
    }
    let farthest = |from| points.iter().copied().max_by_key(|&to| key(from, to)).unwrap_or(from);
    let start = farthest(points[0]);
    let end = farthest(start);
    // The difference of two keys grows with the ratio of their lengths.
    let mut keyed = Vec::from_iter(points.iter().map(|&to| (key(start, to) - key(end, to), to)));
    let half = points.len().next_power_of_two() / 2;
    keyed.select_nth_unstable(half);
    points.iter_mut().zip(keyed).for_each(|(slot, (_, point))| *slot = point);
    let (first, second) = points.split_at_mut(half);
    sort(first, key);
    sort(second, key);
}
