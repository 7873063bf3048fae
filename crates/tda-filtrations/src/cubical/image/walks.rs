//! From each saddle, down and up to the extrema that it joins.
//!
//! A step is two dependent loads, so a lone walk would leave the processor idle. A few hundred
//! walkers go in turn instead, a few steps each, and a step from an extremum stays there.
//!
//! Many walkers on one long slope would take quadratic time. So they share a budget of steps,
//! proportional to the image, and after that each leaves its destination along its path.

use fearless_simd::dispatch;

use super::contraction::{Edge, Graph, Key};
use super::neighbourhood::Rules;
use super::survey::Survey;
use super::{DOWN, UP};
use crate::VectorLevel;
use crate::cubical::bars::Place;

/// Saddles that are connected at once.
const GROUP: usize = 160;
/// Room for their edges, three each at most, and for the last one's spare writes.
const EDGES: usize = 512;
/// Steps that a walker takes in one turn.
const TURN: usize = 3;

/// Gives `graph` its edges, in order of place.
pub(super) fn connect<P: Place>(
    survey: &Survey,
    rules: &Rules,
    vectors: VectorLevel,
    graph: &mut Graph<P>,
) {
    graph.reserve_edges();
    dispatch!(vectors.0, _ => connect_groups(survey, rules, graph));
}

#[inline(always)]
fn connect_groups<P: Place>(survey: &Survey, rules: &Rules, graph: &mut Graph<P>) {
    let (stride, origin) = (survey.stride as u32, survey.origin as u32);
    let mut slopes = Slopes::new(&survey.codes, rules, stride);
    let mut walkers = [0; 4 * EDGES];
    let mut saddles = [(Key::default(), P::default()); EDGES];
    for (places, keys) in survey.saddle_places.chunks(GROUP).zip(survey.saddle_keys.chunks(GROUP)) {
        let mut edges = 0;
        for (&place, &key) in places.iter().zip(keys) {
            let code = usize::from(survey.codes[(origin + place) as usize]);
            let starts = walkers[4 * edges..].first_chunk_mut().expect("room for three edges");
            rules.edge_ends[code].from(origin + place, stride, starts);
            saddles[edges..][..3].fill((key, P::at(place)));
            edges += usize::from(rules.edge_counts[code]);
        }
        slopes.finish(&mut walkers, 4 * edges);
        let ends = walkers.as_chunks().0.iter().zip(&saddles[..edges]);
        graph.add_edges(ends.map(|(&[a, b, c, d], &(key, place))| {
            let node = |side, index| Survey::node(&survey.extrema, side, index);
            let ends = [[node(DOWN, a), node(DOWN, b)], [node(UP, c), node(UP, d)]];
            Edge { key, ends, place }
        }));
    }
}

struct Slopes<'a> {
    codes: &'a [u8],
    /// For each side and code, what to add to an index to take one step.
    steps: [u32; 512],
    budget: usize,
    /// Once the budget is spent: for each side and index, where it leads, or 0 if not yet known.
    destinations: [Vec<u32>; 2],
    /// The walkers that have not arrived.
    active: [u16; 4 * EDGES],
}

impl<'a> Slopes<'a> {
    #[inline(always)]
    fn new(codes: &'a [u8], rules: &Rules, stride: u32) -> Self {
        let mut steps = [0; 512];
        rules.slope.from(0, stride, &mut steps);
        let (destinations, active) = (Default::default(), [0; 4 * EDGES]);
        Self { codes, steps, budget: 2 * codes.len(), destinations, active }
    }

    #[inline(always)]
    fn step(&self, side: usize, index: u32) -> u32 {
        self.steps[256 * side + usize::from(self.codes[index as usize])]
    }

    /// Takes one turn, and says whether the walker may have further to go.
    #[inline(always)]
    fn advance(&self, side: usize, index: &mut u32) -> bool {
        let mut step = 0;
        for _ in 0..TURN {
            step = self.step(side, *index);
            *index = index.wrapping_add(step);
        }
        step != 0
    }

    /// Moves the first `count` walkers to their extrema. They go two down, two up, and so on.
    #[inline(always)]
    fn finish(&mut self, walkers: &mut [u32; 4 * EDGES], count: usize) {
        let side_of = |walker: usize| walker / 2 % 2;
        let mut left = 0;
        for (edge, ends) in walkers[..count].as_chunks_mut::<4>().0.iter_mut().enumerate() {
            for (end, index) in ends.iter_mut().enumerate() {
                self.active[left % (4 * EDGES)] = (4 * edge + end) as u16;
                left += usize::from(self.advance(side_of(end), index));
            }
        }
        while left > 0 && self.budget >= TURN * left {
            self.budget -= TURN * left;
            for turn in 0..std::mem::take(&mut left) {
                let walker = usize::from(self.active[turn % (4 * EDGES)]) % (4 * EDGES);
                self.active[left % (4 * EDGES)] = walker as u16;
                left += usize::from(self.advance(side_of(walker), &mut walkers[walker]));
            }
        }
        for turn in 0..left {
            let walker = usize::from(self.active[turn]);
            walkers[walker] = self.remembered(side_of(walker), walkers[walker]);
        }
    }

    fn remembered(&mut self, side: usize, start: u32) -> u32 {
        let mut known = std::mem::take(&mut self.destinations[side]);
        if known.is_empty() {
            known = vec![0; self.codes.len()];
        }
        let mut stop = start;
        while known[stop as usize] == 0 && self.step(side, stop) != 0 {
            stop = stop.wrapping_add(self.step(side, stop));
        }
        let destination = if known[stop as usize] == 0 { stop } else { known[stop as usize] };
        let mut index = start;
        while index != stop {
            known[index as usize] = destination;
            index = index.wrapping_add(self.step(side, index));
        }
        self.destinations[side] = known;
        destination
    }
}
