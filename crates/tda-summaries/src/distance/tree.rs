//! A k-d tree of bars that finds the cheapest points, by a cost of distance plus a price.
//!
//! Prices only rise. Each node keeps a floor under the prices of its points, which therefore stays
//! valid when a price changes, and each search raises the floors of the nodes that it visits. An
//! infinite price takes a point out of the tree.
//!
//! Where bars must move far, prices fall along the way as fast as distances rise, and a floor under
//! the prices alone rules out nothing. The L∞ distance is the largest of four linear functions, so for
//! a linear cost a node can also keep a floor under the price plus each of those.

use std::array::from_fn;
use std::ops::Range;

use tda_core::Interval;
use tda_core::compare::{larger, smaller};

const LEAF_SIZE: usize = 8;

/// A finite bar, turned to rise.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub(super) birth: f64,
    pub(super) death: f64,
    /// The caller's name for the point, since a tree reorders them.
    pub(super) id: usize,
}

impl Point {
    pub(super) fn new(bar: Interval, id: usize) -> Self {
        // Adding zero makes the two zeros one.
        Self { birth: bar.birth.min(bar.death) + 0.0, death: bar.birth.max(bar.death) + 0.0, id }
    }

    /// The distance to the diagonal.
    #[inline]
    pub(super) fn gap(&self) -> f64 {
        self.death / 2.0 - self.birth / 2.0
    }

    #[inline]
    pub(super) fn distance(&self, other: &Self) -> f64 {
        larger((self.birth - other.birth).abs(), (self.death - other.death).abs())
    }
}

#[derive(Clone, Copy, Default)]
struct Rectangle {
    low: [f64; 2],
    high: [f64; 2],
}

impl Rectangle {
    fn around(points: &[Point]) -> Self {
        let empty = Self { low: [f64::INFINITY; 2], high: [f64::NEG_INFINITY; 2] };
        points.iter().fold(empty, |Self { low, high }, point| Self {
            low: [smaller(low[0], point.birth), smaller(low[1], point.death)],
            high: [larger(high[0], point.birth), larger(high[1], point.death)],
        })
    }

    #[inline]
    fn at(point: &Point) -> Self {
        Self { low: [point.birth, point.death], high: [point.birth, point.death] }
    }

    /// How far `inner` lies inside each of the four sides.
    #[inline]
    fn depths(&self, inner: &Self) -> [f64; 4] {
        let (low, high) = (
            |axis: usize| inner.low[axis] - self.low[axis],
            |axis: usize| self.high[axis] - inner.high[axis],
        );
        [low(0), low(1), high(0), high(1)]
    }

    #[inline]
    fn distance(&self, point: &Point) -> f64 {
        let outside = |axis: usize, at: f64| larger(self.low[axis] - at, at - self.high[axis]);
        larger(larger(outside(0, point.birth), outside(1, point.death)), 0.0)
    }
}

/// Node 1 is the root, and node `n` halves its points between `2n` and `2n + 1`. Longer bars come
/// first, among children and in a leaf, and so win ties in a search.
pub(super) struct Tree {
    pub(super) points: Vec<Point>,
    rectangles: Vec<Rectangle>,
}

/// A price for each point of a tree, in the tree's order. They are `IS_LINEAR` for searches whose cost
/// is proportional to the distance, for negative ones too.
#[derive(Clone)]
pub(super) struct Prices<const IS_LINEAR: bool = false> {
    /// These may be raised, but never lowered.
    pub(super) of_point: Vec<f64>,
    floors: Vec<f64>,
    /// For each side of a node's rectangle, a floor under the price plus the cost of the depth from
    /// that side. Empty unless the cost is linear.
    side_floors: Vec<[f64; 4]>,
}

impl<const IS_LINEAR: bool> Prices<IS_LINEAR> {
    pub(super) fn new(tree: &Tree, of_point: Vec<f64>) -> Self {
        let (floor, nodes) =
            (of_point.iter().copied().fold(f64::INFINITY, smaller), tree.rectangles.len());
        let side_floors = vec![[floor; 4]; if IS_LINEAR { nodes } else { 0 }];
        Self { of_point, floors: vec![floor; nodes], side_floors }
    }
}

impl Tree {
    pub(super) fn new(mut points: Vec<Point>) -> Self {
        let leaves = points.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut rectangles = vec![Rectangle::default(); 2 * leaves];
        arrange(&mut points, 1, &mut rectangles);
        Self { points, rectangles }
    }

    pub(super) fn prices(&self, of_point: Vec<f64>) -> Prices {
        Prices::new(self, of_point)
    }

    /// Calls `visit(index, total)` for each point whose total, `cost(distance) + price`, is below
    /// the bound. `visit` returns the new bound, and the last one is the result. `cost` must not
    /// fall with distance.
    #[inline]
    pub(super) fn search<const IS_LINEAR: bool>(
        &self,
        prices: &mut Prices<IS_LINEAR>,
        from: &Point,
        cost: impl Fn(f64) -> f64,
        bound: f64,
        visit: impl FnMut(usize, f64) -> f64,
    ) -> f64 {
        let mut search = Search { tree: self, prices, from: *from, cost, bound, visit };
        search.descend(1, 0..self.points.len());
        search.bound
    }

    /// Fills `list` with the cost and index of up to `size` points whose totals are least and below
    /// `bound`. Gives a floor under the other totals, which is ∞ if none is below the bound.
    pub(super) fn cheapest<const IS_LINEAR: bool>(
        &self,
        prices: &mut Prices<IS_LINEAR>,
        from: &Point,
        cost: impl Fn(f64) -> f64 + Copy,
        bound: f64,
        size: usize,
        list: &mut Vec<(f64, usize)>,
    ) -> f64 {
        let keep_cheapest = |list: &mut Vec<(f64, usize)>| {
            let floor = list.select_nth_unstable_by(size, |a, b| a.0.total_cmp(&b.0)).1.0;
            list.truncate(size);
            floor
        };
        list.clear();
        list.reserve(2 * size);
        let mut floor = f64::INFINITY;
        self.search(prices, from, cost, bound, |index, total| {
            list.push((total, index));
            if list.len() == 2 * size {
                floor = keep_cheapest(list);
            }
            smaller(floor, bound)
        });
        if list.len() > size {
            floor = keep_cheapest(list);
        }
        list.iter_mut().for_each(|entry| entry.0 = cost(from.distance(&self.points[entry.1])));
        floor
    }
}

fn arrange(points: &mut [Point], node: usize, rectangles: &mut [Rectangle]) {
    let Rectangle { low, high } = Rectangle::around(points);
    rectangles[node] = Rectangle { low, high };
    if points.len() <= LEAF_SIZE {
        return points.sort_unstable_by(|a, b| b.gap().total_cmp(&a.gap()));
    }
    let middle = points.len() / 2;
    if high[0] - low[0] > high[1] - low[1] {
        points.select_nth_unstable_by(middle, |a, b| a.birth.total_cmp(&b.birth));
    } else {
        points.select_nth_unstable_by(middle, |a, b| b.death.total_cmp(&a.death));
    }
    let (first, second) = points.split_at_mut(middle);
    arrange(first, 2 * node, rectangles);
    arrange(second, 2 * node + 1, rectangles);
}

struct Search<'a, C, V, const IS_LINEAR: bool> {
    tree: &'a Tree,
    prices: &'a mut Prices<IS_LINEAR>,
    from: Point,
    cost: C,
    bound: f64,
    visit: V,
}

impl<C: Fn(f64) -> f64, V: FnMut(usize, f64) -> f64, const IS_LINEAR: bool>
    Search<'_, C, V, IS_LINEAR>
{
    fn descend(&mut self, node: usize, indices: Range<usize>) {
        if indices.len() <= LEAF_SIZE {
            return self.scan(node, indices);
        }
        let middle = indices.start + indices.len() / 2;
        let child = |node: usize, indices| {
            let nearest = self.tree.rectangles[node].distance(&self.from);
            let least = (self.cost)(nearest) + self.prices.floors[node];
            (
                if IS_LINEAR { larger(least, self.least_by_sides(node)) } else { least },
                node,
                indices,
            )
        };
        let first = child(2 * node, indices.start..middle);
        let second = child(2 * node + 1, middle..indices.end);
        let (near, far) = if second.0 < first.0 { (second, first) } else { (first, second) };
        if near.0 < self.bound {
            self.descend(near.1, near.2);
            if far.0 < self.bound {
                self.descend(far.1, far.2);
            }
        }
        let floors = &mut self.prices.floors;
        floors[node] = smaller(floors[2 * node], floors[2 * node + 1]);
        if IS_LINEAR {
            let (rectangles, floors) = (&self.tree.rectangles, &mut self.prices.side_floors);
            let [first, second] = [2 * node, 2 * node + 1].map(|child| {
                let depths = rectangles[node].depths(&rectangles[child]);
                from_fn::<_, 4, _>(|side| floors[child][side] + (self.cost)(depths[side]))
            });
            floors[node] = from_fn(|side| smaller(first[side], second[side]));
        }
    }

    /// A floor under the totals of a node's points.
    #[inline]
    fn least_by_sides(&self, node: usize) -> f64 {
        let depths = self.tree.rectangles[node].depths(&Rectangle::at(&self.from));
        let least = |side: usize| self.prices.side_floors[node][side] - (self.cost)(depths[side]);
        larger(larger(least(0), least(1)), larger(least(2), least(3)))
    }

    #[inline]
    fn scan(&mut self, leaf: usize, indices: Range<usize>) {
        let points = &self.tree.points[indices.clone()];
        let prices = &self.prices.of_point[indices.clone()];
        let (mut floor, mut side_floors) = (f64::INFINITY, [f64::INFINITY; 4]);
        for ((index, point), &price) in indices.zip(points).zip(prices) {
            floor = smaller(floor, price);
            if IS_LINEAR {
                let depths = self.tree.rectangles[leaf].depths(&Rectangle::at(point));
                side_floors =
                    from_fn(|side| smaller(side_floors[side], price + (self.cost)(depths[side])));
            }
            let total = (self.cost)(point.distance(&self.from)) + price;
            if total < self.bound {
                self.bound = (self.visit)(index, total);
            }
        }
        self.prices.floors[leaf] = floor;
        if IS_LINEAR {
            self.prices.side_floors[leaf] = side_floors;
        }
    }
}
