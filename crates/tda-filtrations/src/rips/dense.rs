//! The [sweep](super::sweep) over all pairs of points, with as few of them sorted as can be.
//!
//! Two facts end the sweep early, and neither needs the triangle inequality.
//!
//! - A bar can begin only at an edge with no point strictly nearer to both its ends: an edge of
//!   the relative neighbourhood graph (arXiv 2307.16333). After the last of those, the sweep stops
//!   as soon as no loop lives.
//! - At the enclosing radius some point is joined to all others, so the complex is a cone.
//!
//! So edges are drawn from a [table](keys) in rounds of growing length, and only those drawn are
//! sorted. The table holds rounded lengths; exact ones are fetched to break its ties and to end
//! bars. Memory is about five bytes for each ordered pair. A few large loops that outlive the last
//! birth are followed on [`cliques`].

mod bisection;
mod bitsets;
mod cliques;
mod cocycles;
mod keys;
mod order;

use fearless_simd::{Simd, dispatch};

use super::distances::Distances;
use super::pairing::{Edge, Pairing, Scope};
use super::sweep::Sweep;
use super::{MAX_DENSE_POINTS, RipsBuffers, RipsError};
use bitsets::{Bitsets, Block};
use cliques::Cliques;
use cocycles::MOST_LOOPS;
use keys::{ABSENT, Key, KeyedEdge, Table};
use order::Ties;

/// Past the last possible birth, each round adds this fraction to the edges drawn.
const GROWTH: f64 = 0.5;

/// No round has much more than one in this many of all pairs, which bounds its memory.
const FEWEST_ROUNDS: usize = 8;

/// Points with fewer neighbours than this, on average, make too small cliques.
const LEAST_DEGREE: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Buffers {
    keys: Vec<Key>,
    blocks: Vec<Block>,
    round: Vec<KeyedEdge>,
    spare: Vec<KeyedEdge>,
}

/// About how much memory the sweep needs.
pub(super) fn bytes(points: usize) -> f64 {
    5.0 * (points as f64).powi(2)
}

/// Whether a table of so many points is allowed, and there is room for it.
pub(super) fn fits(points: usize) -> bool {
    points <= MAX_DENSE_POINTS && tda_core::memory::check(bytes(points)).is_ok()
}

pub(super) fn too_large(points: usize) -> RipsError {
    RipsError::too_large(points, bytes(points))
}

pub(super) fn pair(
    distances: &dyn Distances,
    scope: Scope,
    buffers: &mut RipsBuffers,
) -> Result<Pairing, RipsError> {
    match distances.points() {
        points @ 0..=1 => Ok(Pairing::new(points)),
        points if points > MAX_DENSE_POINTS => Err(too_large(points)),
        _ => dispatch!(buffers.vectors.0, simd => run(simd, distances, scope, &mut buffers.dense)),
    }
}

#[inline(always)]
fn run<S: Simd>(
    simd: S,
    distances: &dyn Distances,
    scope: Scope,
    Buffers { keys, blocks, round, spare }: &mut Buffers,
) -> Result<Pairing, RipsError> {
    let points = distances.points();
    tda_core::memory::check(bytes(points) - size_of_val(&keys[..]) as f64)
        .map_err(|_| too_large(points))?;
    let table = Table::new(simd, distances, scope.limit(), keys)?;
    let cone = table.centre().map(|centre| Cone::new(distances, centre));
    let last_key = cone.as_ref().map_or(ABSENT - 1, |cone| keys::key(cone.radius.length));
    let last_birth = if scope.loops() { table.last_birth(last_key) } else { 0 };
    let sample = table.sorted_sample();

    let mut sweep = Sweep::new(points, scope);
    let mut graph = Bitsets::new(simd, table, blocks);
    let mut ties = Ties::new(distances);
    let (mut drawn, mut cliques) = (-1, None);
    'sweep: while drawn < last_key {
        let keys = drawn + 1..=last_key;
        // The sample has one pair for each point, so a rank in it is about the mean degree.
        let is_crowded = sample.get(LEAST_DEGREE).is_some_and(|&key| key <= drawn);
        let is_ending = scope.loops() && drawn >= last_birth && is_crowded;
        if cliques.is_none() && is_ending && sweep.living_loops() <= MOST_LOOPS {
            cliques = Cliques::new(&mut graph, distances, sweep.living(), keys.clone())?;
        }
        if let Some(cliques) = &mut cliques {
            drawn = cliques.draw(&graph.table, keys, round)?;
        } else {
            drawn = end_of_round(&sample, drawn, last_birth).min(last_key);
            graph.table.draw(*keys.start()..=drawn, round)?;
        }
        order::sort_by_key(round, spare)?;

        for run in round.chunk_by_mut(|x, y| x.key() == y.key()) {
            let key = run[0].key();
            if key > last_birth && sweep.is_settled() {
                break 'sweep;
            }
            let mut entering = run.len();
            if entering > 1 || key == last_key {
                let ceiling = cone.as_ref().map_or(f64::INFINITY, |cone| cone.radius.length);
                entering = ties.sort(run, ceiling)?;
            }
            for &edge in &run[..entering] {
                let [a, b] = edge.ends();
                let length = || distances.between(a, b);
                match &mut cliques {
                    None => sweep.add(&mut graph, [a, b], length),
                    Some(cliques) => cliques.add(&graph.table, edge, |generators| {
                        sweep.fill(generators, Edge::new(length(), a, b));
                    }),
                }
            }
        }
        if drawn >= last_birth && sweep.is_settled() {
            break;
        }
    }

    let Some(Cone { centre, radius }) = cone else { return Ok(sweep.finish(None)) };
    // The centre's shorter edges have entered, so any that still joins two components is a radius.
    for point in 0..points {
        sweep.connect(centre, point, || radius.length);
    }
    Ok(sweep.finish(Some(radius)))
}

/// The first point that is joined to all others, and its longest edge: the enclosing radius.
struct Cone {
    centre: usize,
    radius: Edge,
}

impl Cone {
    fn new(distances: &dyn Distances, centre: usize) -> Self {
        let mut radius = Edge::new(0.0, centre, centre);
        for point in (0..distances.points()).filter(|&point| point != centre) {
            let length = distances.between(centre.max(point), centre.min(point));
            if length > radius.length {
                radius = Edge::new(length, centre, point);
            }
        }
        Self { centre, radius }
    }
}

/// The last key of the round after the one that ended at `drawn`.
fn end_of_round(sample: &[Key], drawn: Key, last_birth: Key) -> Key {
    let rank = |key: Key| sample.partition_point(|&sampled| sampled <= key);
    let done = rank(drawn);
    let wanted = rank(last_birth).max(done + (GROWTH * done as f64) as usize + 2);
    let next = wanted.min(done + sample.len() / FEWEST_ROUNDS + 2);
    sample.get(next).copied().unwrap_or(ABSENT)
}
