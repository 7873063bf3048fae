//! Column reduction with clearing.
//!
//! Cells are ranked by value, then dimension, then number, so that faces come first. A column
//! holds the ranks of a cell's faces, rising, and its pivot is the last of them. Earlier columns
//! are added to a column until its pivot is its own or it is empty; a pivot then pairs a birth
//! with a death. A cell that is a pivot would reduce to nothing, so working from the top dimension
//! down lets those columns be skipped.

use std::collections::BinaryHeap;

use crate::{ComplexError, Diagram, FilteredComplex, Interval};

/// Each dimension costs a list of bars, so an absurd one must be refused.
const MAX_DIMENSION: usize = 1 << 16;
const NONE: u32 = u32::MAX;

/// The cells that begin and end a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellPair {
    /// The cell that creates the feature.
    pub birth: usize,
    /// The cell that destroys it, if one does.
    pub death: Option<usize>,
}

/// A solved [`FilteredComplex`]: its diagram, and the cells behind each bar.
///
/// This is the general method, for any complex in any dimension. It is cubic in the number of
/// cells at worst, and usually near linear.
///
/// ```
/// use tda_core::{CellPair, Reduction, SimplicialComplex};
///
/// let path = SimplicialComplex::new([(vec![0], 0.0), (vec![1], 1.0), (vec![0, 1], 4.0)])?;
/// let reduction = Reduction::new(&path)?;
/// assert_eq!(reduction.pairs(0)[1], CellPair { birth: 1, death: Some(2) });
/// # Ok::<(), tda_core::ComplexError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reduction {
    diagram: Diagram,
    pairs: Vec<Vec<CellPair>>,
}

impl Reduction {
    /// Checks and reduces `complex`.
    ///
    /// # Errors
    /// A [`ComplexError`] that names a cell whose value is NaN, or whose faces are unknown, of the
    /// wrong dimension, later than the cell or not closed up.
    pub fn new<C: FilteredComplex + ?Sized>(complex: &C) -> Result<Self, ComplexError> {
        let ranked = rank_cells(complex)?;
        let max_dimension = check_dimension(complex.max_dimension())?;
        let mut columns = Columns::of(complex, &ranked)?;
        let killers = columns.reduce(&ranked, max_dimension + 1);

        let direction = complex.direction();
        let mut bars = vec![Vec::new(); max_dimension + 1];
        let mut pairs = vec![Vec::new(); max_dimension + 1];
        for (rank, cell) in ranked.iter().enumerate() {
            let dimension = cell.dimension as usize;
            let killer = ranked.get(killers[rank] as usize);
            if dimension > max_dimension || (killer.is_none() && !columns.get(rank).is_empty()) {
                continue;
            }
            let death = killer.map_or(f64::INFINITY, |killer| killer.level);
            if cell.level < death {
                let sign = direction.sign();
                bars[dimension].push(Interval::new(sign * cell.level + 0.0, sign * death + 0.0));
                let death = killer.map(|killer| killer.number as usize);
                pairs[dimension].push(CellPair { birth: cell.number as usize, death });
            }
        }
        let max_scale = complex.max_scale().unwrap_or(f64::INFINITY);
        Ok(Self { diagram: Diagram::new(direction, bars)?.with_max_scale(max_scale)?, pairs })
    }

    /// The diagram, with each dimension's bars in order of birth.
    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    /// The diagram alone.
    pub fn into_diagram(self) -> Diagram {
        self.diagram
    }

    /// The cells of each bar of `dimension`, in the diagram's order.
    pub fn pairs(&self, dimension: usize) -> &[CellPair] {
        self.pairs.get(dimension).map_or(&[], Vec::as_slice)
    }
}

struct RankedCell {
    /// The cell's value, negated in a falling sweep.
    level: f64,
    dimension: u32,
    number: u32,
}

fn check_dimension(dimension: usize) -> Result<usize, ComplexError> {
    if dimension > MAX_DIMENSION {
        return Err(ComplexError::TooManyDimensions { dimension, limit: MAX_DIMENSION });
    }
    Ok(dimension)
}

fn rank_cells<C: FilteredComplex + ?Sized>(complex: &C) -> Result<Vec<RankedCell>, ComplexError> {
    let cells = complex.cell_count();
    if cells >= NONE as usize {
        return Err(ComplexError::TooManyCells { cells });
    }
    let sign = complex.direction().sign();
    let mut ranked = Vec::with_capacity(cells);
    for cell in 0..cells {
        let level = sign * complex.value(cell) + 0.0;
        if level.is_nan() {
            return Err(ComplexError::NanValue { cell });
        }
        let dimension = check_dimension(complex.dimension(cell))? as u32;
        ranked.push(RankedCell { level, dimension, number: cell as u32 });
    }
    ranked.sort_unstable_by(|a, b| {
        a.level.total_cmp(&b.level).then((a.dimension, a.number).cmp(&(b.dimension, b.number)))
    });
    Ok(ranked)
}

/// The columns in one arena. A column that changes is written anew at the end.
struct Columns {
    spans: Vec<std::ops::Range<usize>>,
    entries: Vec<u32>,
}

impl Columns {
    fn of<C: FilteredComplex + ?Sized>(
        complex: &C,
        ranked: &[RankedCell],
    ) -> Result<Self, ComplexError> {
        let cells = ranked.len();
        let mut ranks = vec![0; cells];
        for (rank, cell) in ranked.iter().enumerate() {
            ranks[cell.number as usize] = rank as u32;
        }
        let mut columns = Self { spans: Vec::with_capacity(cells), entries: Vec::new() };
        let (mut faces, mut faces_of_faces) = (Vec::new(), Vec::new());
        for (rank, entry) in ranked.iter().enumerate() {
            let (cell, dimension) = (entry.number as usize, entry.dimension as usize);
            faces.clear();
            for face in complex.boundary(cell) {
                let unknown = || ComplexError::UnknownFace { cell, face, cells };
                let face_rank = *ranks.get(face).ok_or_else(unknown)?;
                let face_dimension = complex.dimension(face);
                if face_dimension + 1 != dimension {
                    return Err(ComplexError::FaceDimension {
                        cell,
                        dimension,
                        face,
                        face_dimension,
                    });
                }
                if face_rank as usize >= rank {
                    let (value, face_value) = (complex.value(cell), complex.value(face));
                    return Err(ComplexError::LateFace { cell, value, face, face_value });
                }
                faces.push(face_rank);
            }
            cancel_pairs(&mut faces);

            faces_of_faces.clear();
            faces_of_faces.extend(faces.iter().flat_map(|&face| columns.get(face as usize)));
            cancel_pairs(&mut faces_of_faces);
            if !faces_of_faces.is_empty() {
                return Err(ComplexError::OpenBoundary { cell });
            }
            let span = columns.store(&faces);
            columns.spans.push(span);
        }
        Ok(columns)
    }

    fn get(&self, rank: usize) -> &[u32] {
        &self.entries[self.spans[rank].clone()]
    }

    fn store(&mut self, column: &[u32]) -> std::ops::Range<usize> {
        self.entries.extend_from_slice(column);
        self.entries.len() - column.len()..self.entries.len()
    }

    /// Reduces the columns up to `top` dimension, and returns for each rank the column whose
    /// pivot it is, or [`NONE`].
    fn reduce(&mut self, ranked: &[RankedCell], top: usize) -> Vec<u32> {
        let mut order: Vec<u32> = (0..ranked.len() as u32).collect();
        order.retain(|&rank| ranked[rank as usize].dimension as usize <= top);
        order.sort_by_key(|&rank| std::cmp::Reverse(ranked[rank as usize].dimension));

        let mut killers = vec![NONE; ranked.len()];
        // A heap lets a short column be added to a long one in the time of the short one.
        let (mut sum, mut column) = (BinaryHeap::new(), Vec::new());
        for rank in order {
            let own = self.get(rank as usize);
            let mut pivot = own.last().copied().filter(|_| killers[rank as usize] == NONE);
            let owner_of =
                |pivot: Option<u32>| Some(killers[pivot? as usize]).filter(|&k| k != NONE);
            if owner_of(pivot).is_some() {
                // `sum` holds the column without its pivot, which the next addition cancels.
                let below_pivot = |rank: u32| self.get(rank as usize).iter().rev().skip(1);
                sum.extend(below_pivot(rank));
                while let Some(owner) = owner_of(pivot) {
                    sum.extend(below_pivot(owner));
                    pivot = pop_pivot(&mut sum);
                }
                column.clear();
                column.extend(pivot.into_iter().chain(sum.drain()));
                cancel_pairs(&mut column);
                self.spans[rank as usize] = self.store(&column);
            }
            if let Some(pivot) = pivot {
                killers[pivot as usize] = rank;
            }
        }
        killers
    }
}

/// Sorts `entries` and keeps one of each that occurs an odd number of times.
fn cancel_pairs(entries: &mut Vec<u32>) {
    entries.sort_unstable();
    let mut kept = 0;
    for index in 0..entries.len() {
        if kept > 0 && entries[kept - 1] == entries[index] {
            kept -= 1;
        } else {
            entries[kept] = entries[index];
            kept += 1;
        }
    }
    entries.truncate(kept);
}

/// Takes out the largest entry that occurs an odd number of times, and all above it.
fn pop_pivot(entries: &mut BinaryHeap<u32>) -> Option<u32> {
    loop {
        let largest = entries.pop()?;
        if entries.peek() != Some(&largest) {
            return Some(largest);
        }
        entries.pop();
    }
}
