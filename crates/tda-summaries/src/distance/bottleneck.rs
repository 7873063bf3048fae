//! The matching whose largest cost is least.
//!
//! A radius is enough if every point further than that from the diagonal can have its own partner
//! within it. Each diagram's points can be served in turn, because an augmenting path never takes
//! a partner from a point of the other diagram (Mendelsohn and Dulmage).
//!
//! The radius is found by bisection. A trial that succeeds lowers the upper bound to the largest
//! cost that it used. One that fails finds a set of points with too few neighbours, and raises the
//! lower bound to the next cost that could help them. Both bounds are always costs that occur, so
//! they meet exactly. No list of edges is made: neighbours come from a k-d tree.

use super::Couple;
use super::tree::{Point, Prices, Tree, larger};

/// The price that takes a point out of a search.
const GONE: f64 = f64::INFINITY;

/// The bottleneck distance, and the ids of the points that are matched.
pub(super) fn solve(points: [Vec<Point>; 2]) -> (f64, Vec<Couple>) {
    let [first, second] = points.map(Tree::new);
    let (forward, backward) = (Problem::new(&first, &second), Problem::new(&second, &first));
    let radius = backward.lower_bound(forward.lower_bound(0.0));
    let (radius, partners) = forward.serve(radius, vec![None; second.points.len()]);
    let mut inverse = vec![None; first.points.len()];
    for (target, source) in couples(&partners) {
        inverse[source] = Some(target);
    }
    let (radius, partners) = backward.serve(radius, inverse);
    let ids = |(i, j): (usize, usize)| [first.points[i].id, second.points[j].id];
    (radius, couples(&partners).map(ids).collect())
}

/// The source, if any, that each target is matched with.
type Partners = Vec<Option<usize>>;

fn couples(partners: &Partners) -> impl Iterator<Item = (usize, usize)> {
    partners.iter().enumerate().filter_map(|(target, &source)| Some((target, source?)))
}

/// Finding partners among the targets for the sources.
struct Problem<'a> {
    sources: &'a [Point],
    targets: &'a Tree,
    longest_first: Vec<usize>,
}

impl<'a> Problem<'a> {
    fn new(sources: &'a Tree, targets: &'a Tree) -> Self {
        let sources = sources.points.as_slice();
        let mut longest_first = Vec::from_iter(0..sources.len());
        // The bits of floats that are not negative sort as the floats do.
        longest_first.sort_unstable_by_key(|&source| !sources[source].gap().to_bits());
        Self { sources, targets, longest_first }
    }

    fn needing_partners(&self, radius: f64) -> impl Iterator<Item = usize> {
        self.longest_first.iter().copied().take_while(move |&i| self.sources[i].gap() > radius)
    }

    fn every_target(&self) -> Prices {
        self.targets.prices(vec![0.0; self.targets.points.len()])
    }

    /// Raises `radius` until each source can reach a target or the diagonal.
    fn lower_bound(&self, mut radius: f64) -> f64 {
        let mut targets = self.every_target();
        for &source in &self.longest_first {
            let gap = self.sources[source].gap();
            if gap <= radius {
                break;
            }
            if self.any_within(radius, source, &mut targets).is_none() {
                radius = self.nearest(gap, source, &mut targets);
            }
        }
        radius
    }

    /// The least radius from `low` up that serves every source, and a matching for it in which no
    /// target of `partners` has lost its partner. The pairs of `partners` must be within `low`.
    fn serve(&self, mut low: f64, mut partners: Partners) -> (f64, Partners) {
        let mut high = self.needing_partners(low).next().map_or(low, |i| self.sources[i].gap());
        let mut best = partners.clone();
        let mut radius = low;
        while low < high {
            let mut trial = partners.clone();
            match self.complete(radius, &mut trial) {
                Ok(()) => (high, best) = (larger(low, self.largest_cost(&trial)), trial),
                Err(needed) => (low, partners) = (needed, trial),
            }
            let middle = (low + (high - low) / 2.0).min(1.5 * low);
            radius = if middle < high { middle } else { low };
        }
        (high, best)
    }

    fn largest_cost(&self, partners: &Partners) -> f64 {
        let mut costs = Vec::from_iter(self.sources.iter().map(Point::gap));
        for (target, source) in couples(partners) {
            costs[source] = self.sources[source].distance(&self.targets.points[target]);
        }
        costs.into_iter().fold(0.0, larger)
    }

    /// Extends the matching to every source that needs a partner at this radius, or gives a larger
    /// radius below which that cannot be done.
    ///
    /// Each round looks for disjoint augmenting paths, depth first (Pothen and Fan).
    fn complete(&self, radius: f64, partners: &mut Partners) -> Result<(), f64> {
        let mut is_served = vec![false; self.sources.len()];
        let mut taken = vec![0.0; partners.len()];
        for (target, source) in couples(partners) {
            is_served[source] = true;
            if self.sources[source].gap() > radius {
                taken[target] = GONE;
            }
        }
        let mut waiting = Vec::from_iter(self.needing_partners(radius).filter(|&i| !is_served[i]));
        let mut free = self.targets.prices(taken);
        while !waiting.is_empty() {
            let mut unseen = self.every_target();
            if !self.augment(radius, waiting[0], partners, &mut free, &mut unseen) {
                let seen = couples(partners).filter(|&(target, _)| unseen.of_point[target] == GONE);
                let stuck = Vec::from_iter(seen.map(|(_, source)| source).chain([waiting[0]]));
                return Err(stuck.into_iter().fold(f64::INFINITY, |bound, source| {
                    self.nearest(bound.min(self.sources[source].gap()), source, &mut unseen)
                }));
            }
            waiting.remove(0);
            waiting.retain(|&root| !self.augment(radius, root, partners, &mut free, &mut unseen));
        }
        Ok(())
    }

    /// Gives `root` a partner, if a path of `unseen` targets leads from it to a `free` one.
    fn augment(
        &self,
        radius: f64,
        root: usize,
        partners: &mut Partners,
        free: &mut Prices,
        unseen: &mut Prices,
    ) -> bool {
        let mut path = Vec::new();
        let mut source = root;
        let end = loop {
            if let Some(target) = self.any_within(radius, source, free) {
                break target;
            }
            let target = loop {
                if let Some(target) = self.any_within(radius, source, unseen) {
                    break target;
                }
                let Some((earlier, _)) = path.pop() else { return false };
                source = earlier;
            };
            unseen.of_point[target] = GONE;
            path.push((source, target));
            source = partners[target].expect("no free target is within the radius");
        };
        free.of_point[end] = GONE;
        for (source, target) in path.into_iter().chain([(source, end)]) {
            partners[target] = Some(source);
        }
        true
    }

    fn any_within(&self, radius: f64, source: usize, targets: &mut Prices) -> Option<usize> {
        let mut found = None;
        let cost = |distance| if distance <= radius { 0.0 } else { GONE };
        self.targets.search(targets, &self.sources[source], cost, GONE, |target, _| {
            found = Some(target);
            0.0
        });
        found
    }

    /// The distance to the nearest target, or `bound` if that is less.
    fn nearest(&self, bound: f64, source: usize, targets: &mut Prices) -> f64 {
        self.targets.search(targets, &self.sources[source], |d| d, bound, |_, distance| distance)
    }
}
