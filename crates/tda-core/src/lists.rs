//! Many short lists in one array: compressed sparse rows.

use crate::{OutOfMemory, memory};

/// Lists that are numbered from 0, such as the neighbours of each vertex of a graph.
///
/// Like a slice, it panics on a list that is out of range.
///
/// ```
/// use tda_core::Lists;
///
/// let neighbours = Lists::grouped(3, [(2, 'a'), (0, 'b'), (2, 'c')].into_iter())?;
/// assert_eq!([0, 1, 2].map(|list| neighbours.get(list)), [&['b'][..], &[], &['a', 'c']]);
/// # Ok::<(), tda_core::OutOfMemory>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lists<T> {
    /// Where each list starts, and then where the last one ends.
    bounds: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new() }
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Deals `(list, item)` pairs into `count` lists, in their order, by a counting sort.
    ///
    /// # Errors
    /// [`OutOfMemory`].
    pub fn grouped(
        count: usize,
        pairs: impl Iterator<Item = (usize, T)> + Clone,
    ) -> Result<Self, OutOfMemory> {
        let mut bounds = memory::filled(count + 1, 0)?;
        let ends = &mut bounds[1..];
        pairs.clone().for_each(|(list, _)| ends[list] += 1);
        let len = ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut items = memory::filled(len, T::default())?;
        pairs.for_each(|(list, item)| {
            items[ends[list]] = item;
            ends[list] += 1;
        });
        Ok(Self { bounds, items })
    }

    /// Adds a list after the others.
    ///
    /// # Errors
    /// [`OutOfMemory`].
    #[inline]
    pub fn push(&mut self, list: &[T]) -> Result<(), OutOfMemory> {
        memory::reserve(&mut self.items, list.len())?;
        memory::push(&mut self.bounds, self.items.len() + list.len())?;
        self.items.extend_from_slice(list);
        Ok(())
    }

    /// How many lists there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// One list.
    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.bounds[list]..self.bounds[list + 1]]
    }

    /// One list, to change.
    #[inline]
    pub fn get_mut(&mut self, list: usize) -> &mut [T] {
        &mut self.items[self.bounds[list]..self.bounds[list + 1]]
    }

    /// All items, list after list.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }
}
