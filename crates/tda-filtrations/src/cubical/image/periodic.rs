//! Images with a periodic axis.
//!
//! A cylinder or a torus is still a surface, so each edge of its complex joins two vertices and
//! two squares. The whole complex becomes the graph to contract, with cells as locations. The edges
//! that end no bar on either side close the loops around the periodic axes.

use super::graph::Graph;
use super::{DOWN, Scratch, UP};
use crate::VectorLevel;
use crate::cubical::CubicalComplex;
use crate::cubical::bars::{Bars, Location};

/// The bars of H0 up to H3.
pub(in crate::cubical) fn bars<P: Location>(
    complex: &CubicalComplex,
    vectors: VectorLevel,
    Scratch { graph, contraction, .. }: &mut Scratch<P>,
) -> [Bars<P>; 4] {
    let is_torus = complex.axes[1..].iter().all(|axis| axis.periodic);
    fill(graph, complex, !is_torus);
    let mut h2 = Bars::default();
    if is_torus {
        let squares = &graph.nodes[UP];
        let all = (0..squares.len() as u32).map(|square| squares.get(square));
        all.max_by(|a, b| a.0.total_cmp(&b.0)).into_iter().for_each(|last| h2.push_essential(last));
    }
    let [h0, h1] = contraction.pair(graph, vectors);
    [h0, h1, h2, Bars::default()]
}

fn fill<P: Location>(graph: &mut Graph<P>, complex: &CubicalComplex, has_outside: bool) {
    let [_, rows, cols] = complex.axes;
    let cells = rows.cells * cols.cells;
    graph.reset(cells / 2 + 1, cells / 3);
    graph.nodes[UP].resize(has_outside.into());
    let vertex = |row: usize, col: usize| (row / 2 * cols.cells.div_ceil(2) + col / 2) as u32;
    let square = |row: Option<usize>, col: Option<usize>| match (row, col) {
        (Some(row), Some(col)) => {
            (row / 2 * (cols.cells / 2) + col / 2) as u32 + u32::from(has_outside)
        }
        _ => 0,
    };
    for row in 0..rows.cells {
        for col in 0..cols.cells {
            let level = complex.owner([0, row, col]).0;
            let cell = (level, P::at((row * cols.cells + col) as u32));
            let (vertices, squares) = match (rows.faces_at(row), cols.faces_at(col)) {
                (Some(ends), None) => (
                    ends.map(|end| vertex(end, col)),
                    cols.beside(col).map(|side| square(Some(row), side)),
                ),
                (None, Some(ends)) => (
                    ends.map(|end| vertex(row, end)),
                    rows.beside(row).map(|side| square(side, Some(col))),
                ),
                (faces, _) => {
                    graph.nodes[if faces.is_some() { UP } else { DOWN }].push(cell);
                    continue;
                }
            };
            graph.edges.push(cell);
            graph.ends[DOWN].push(vertices);
            graph.ends[UP].push(squares);
        }
    }
}
