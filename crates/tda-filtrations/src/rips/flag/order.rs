//! An order of the points that leaves few critical simplices.
//!
//! A link has a critical simplex at each member with no lesser neighbour. In a random order that is
//! about one for each edge, but if the order grows outwards from one point, nearly every member
//! has a neighbour on its inner side. The order changes no bar.

use tda_core::{OutOfMemory, memory};

use super::sparse::neighbours_by_rank;
use crate::rips::pairing::Edge;

pub(super) struct Order {
    /// The old number of each point.
    pub(super) names: Vec<u32>,
    pub(super) most_neighbours: usize,
}

/// Cuts `edges`, which rise in length, at the enclosing radius, and numbers their ends anew.
pub(super) fn apply(points: usize, edges: &mut Vec<Edge>) -> Result<Order, OutOfMemory> {
    let mut degrees = memory::filled(points, 0u32)?;
    let mut completes_a_point = |edge: &Edge| {
        edge.ends.iter().for_each(|&end| degrees[end as usize] += 1);
        edge.ends.iter().any(|&end| degrees[end as usize] as usize + 1 == points)
    };
    let enclosing = edges.iter().position(&mut completes_a_point);
    let names = match enclosing {
        Some(last) => {
            let names = central_first(points, edges)?;
            edges.truncate(last + 1);
            names
        }
        None => breadth_first(points, edges)?,
    };

    let most_neighbours = degrees.iter().max().map_or(0, |&degree| degree as usize);
    let mut numbers = degrees;
    names.iter().zip(0..).for_each(|(&name, number)| numbers[name as usize] = number);
    edges.iter_mut().for_each(|edge| edge.ends = edge.ends.map(|end| numbers[end as usize]));
    Ok(Order { names, most_neighbours })
}

/// By the sum of the squared distances, which for Euclidean points is by distance from their mean.
/// A missing edge counts as the longest.
fn central_first(points: usize, edges: &[Edge]) -> Result<Vec<u32>, OutOfMemory> {
    let longest = edges.last().map_or(0.0, |edge| edge.length);
    let mut nearness = memory::filled(points, 0.0)?;
    for edge in edges {
        let share = 1.0 - (edge.length / longest.max(f64::MIN_POSITIVE)).powi(2);
        edge.ends.iter().for_each(|&end| nearness[end as usize] += share);
    }
    let mut names = memory::collect(0..points as u32)?;
    names.sort_by(|&a, &b| nearness[b as usize].total_cmp(&nearness[a as usize]));
    Ok(names)
}

/// Each component from its first point outwards, with the nearer of two neighbours first.
fn breadth_first(points: usize, edges: &[Edge]) -> Result<Vec<u32>, OutOfMemory> {
    let graph = neighbours_by_rank(points, edges)?;
    let (mut names, mut is_named) = (Vec::new(), memory::filled(points, false)?);
    memory::reserve(&mut names, points)?;
    let mut done = 0;
    for seed in 0..points as u32 {
        let mut is_new = |point: &u32| !std::mem::replace(&mut is_named[*point as usize], true);
        names.extend(Some(seed).filter(&mut is_new));
        while let Some(&point) = names.get(done) {
            names.extend(
                graph
                    .get(point as usize)
                    .iter()
                    .map(|neighbour| neighbour.point)
                    .filter(&mut is_new),
            );
            done += 1;
        }
    }
    Ok(names)
}
