use approx::assert_relative_eq;
use proptest::prelude::*;
use tda_core::{DiagramError, Interval};
use tda_summaries::{Distance, Landscape, SummaryError};

use crate::{INF, bars, cut, finite_bars, mirrored, rising, seeded};

const ORDERS: [f64; 4] = [1.0, 2.0, 3.5, INF];

fn distance(order: f64, a: &[Interval], b: &[Interval]) -> f64 {
    Distance::wasserstein().order(order).between(&rising(a.into()), &rising(b.into()), 0).unwrap()
}

fn cost(a: Option<&Interval>, b: Option<&Interval>) -> f64 {
    match (a, b) {
        (Some(a), Some(b)) => (a.birth - b.birth).abs().max((a.death - b.death).abs()),
        (Some(bar), None) | (None, Some(bar)) => bar.lifespan() / 2.0,
        (None, None) => 0.0,
    }
}

fn combine(order: f64, a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low == 0.0 { high } else { high * (1.0 + (low / high).powf(order)).powf(1.0 / order) }
}

/// Tries every matching.
fn brute_force(order: f64, a: &[Interval], b: &[Interval]) -> f64 {
    let Some((bar, rest)) = a.split_first() else {
        return b.iter().fold(0.0, |total, bar| combine(order, total, cost(None, Some(bar))));
    };
    let with_partner = |j: usize| {
        let others = Vec::from_iter((0..b.len()).filter(|&k| k != j).map(|k| b[k]));
        combine(order, cost(Some(bar), b.get(j)), brute_force(order, rest, &others))
    };
    (0..=b.len()).map(with_partner).fold(INF, f64::min)
}

/// Whether exchanging partners round some cycle lowers the sum of `weigh(cost)`, by Bellman–Ford.
fn can_be_improved(
    pairs: &[(Option<&Interval>, Option<&Interval>)],
    weigh: impl Fn(f64) -> f64,
) -> bool {
    let pairs = [pairs, &[(None, None)]].concat();
    let own = Vec::from_iter(pairs.iter().map(|&(a, b)| weigh(cost(a, b))));
    let changes =
        |i: usize| pairs.iter().map(|&(_, b)| weigh(cost(pairs[i].0, b)) - own[i]).collect();
    let changes: Vec<Vec<f64>> = (0..pairs.len()).map(changes).collect();
    let mut lengths = vec![0.0; pairs.len()];
    (0..=pairs.len()).all(|_| {
        let mut shortened = false;
        for (i, changes) in changes.iter().enumerate() {
            for (j, change) in changes.iter().enumerate() {
                if lengths[i] + change < lengths[j] - 1e-10 {
                    (lengths[j], shortened) = (lengths[i] + change, true);
                }
            }
        }
        shortened
    })
}

#[test]
fn bottleneck_of_known_pairs() {
    let bottleneck = |a, b| distance(INF, &bars(a), &bars(b));
    assert_eq!(bottleneck(&[(0.0, INF), (1.0, 2.0)], &[(0.0, 7.0), (1.0, 2.0)]), INF);
    assert_eq!(bottleneck(&[(1.0, INF), (2.0, 4.0)], &[(4.0, INF), (2.0, 5.0)]), 3.0);
    assert_eq!(bottleneck(&[(0.0, 4.0), (0.0, 4.0)], &[(0.0, 4.0)]), 2.0);
    assert_eq!(bottleneck(&[(0.0, 6.0)], &[]), 3.0);
    assert_eq!(bottleneck(&[], &[]), 0.0);
}

#[test]
fn essential_bars_match_their_own_kind_in_order() {
    let a = bars(&[(5.0, INF), (0.0, INF), (-INF, 1.0), (-INF, INF)]);
    let b = bars(&[(-INF, INF), (1.0, INF), (-INF, 3.0), (7.0, INF)]);
    assert_eq!(distance(1.0, &a, &b), 5.0);
    assert_eq!(distance(2.0, &a, &b), 3.0);
    for order in ORDERS {
        assert_eq!(distance(order, &a, &a), 0.0);
        assert_eq!(distance(order, &a[1..2], &a[2..3]), INF);
    }
    let matching = Distance::wasserstein().matching(&rising(a), &rising(vec![]), 0).unwrap();
    assert_eq!((matching.distance, matching.pairs.len()), (INF, 4));
}

#[test]
fn long_bars_do_not_drown_small_differences() {
    for (long, order) in [(1e3, 10.0), (1e9, 2.0), (1e3, 500.0), (1e12, 1e6)] {
        let a = bars(&[(0.0, long), (1.0, long + 2.0), (2.0, long + 1.0), (0.0, 1e200)]);
        let b = bars(&[(2.25, long + 1.0), (0.0, 1e200), (0.25, long), (1.25, long + 2.0)]);
        let expected = 0.25 * 3f64.powf(1.0 / order);
        assert_relative_eq!(distance(order, &a, &b), expected, max_relative = 1e-14);
    }
}

/// Moving every bar by the same step is the cheapest matching, by Jensen's inequality.
#[test]
fn a_displaced_crowd_costs_its_displacement() {
    let crowd = |rise: f64| {
        let bar = |k: u32| [0.618_034, 0.754_877_7].map(|step| (f64::from(k) * step).fract());
        Vec::from_iter((0..450).map(bar).map(|[x, y]| Interval::new(x, 100.0 + rise + y)))
    };
    for order in [1.0, 2.0, 40.0, INF] {
        let expected = 3.0 * 450f64.powf(1.0 / order);
        assert_relative_eq!(
            distance(order, &crowd(0.0), &crowd(3.0)),
            expected,
            max_relative = 1e-11
        );
    }
}

#[test]
fn the_ends_of_the_float_range_are_safe() {
    let a = bars(&[(-1.6e308, 1.6e308), (0.0, 5e-324)]);
    for order in ORDERS {
        assert_eq!(distance(order, &a, &[]), 1.6e308);
        assert_eq!(distance(order, &a, &a), 0.0);
        assert_eq!(distance(order, &a[1..], &a[1..]), 0.0);
        assert!(distance(order, &a, &bars(&[(1.5e308, 1.6e308)])) >= 1.6e308);
    }
}

#[test]
fn diagrams_that_cannot_be_compared_are_refused() {
    let (up, down) = (rising(vec![]), mirrored(&[]));
    let metric = Distance::bottleneck();
    assert!(matches!(metric.between(&up, &down, 0), Err(SummaryError::OppositeDirections { .. })));
    assert!(matches!(metric.between(&up, &up, 1), Err(SummaryError::Diagram(_))));
    assert!(metric.order(0.9).between(&up, &up, 0).is_err());
    assert!(metric.order(f64::NAN).matching(&up, &up, 0).is_err());
    for tolerance in [-0.1, f64::NAN, INF] {
        let refused = metric.tolerance(tolerance).between(&up, &up, 0);
        assert!(matches!(refused, Err(SummaryError::InvalidOption { .. })));
    }
    let message = metric.pairwise(&[up.clone(), up, down], 0).unwrap_err().to_string();
    assert_eq!(message, "diagram 2: a falling diagram cannot be compared with a rising one");
}

#[test]
fn diagrams_cut_at_different_scales_are_refused() {
    let metric = Distance::bottleneck();
    let (alive, dead) = (cut(&[(1.0, INF)], 2.0), cut(&[(1.0, 1.5)], 2.0));
    let (later, whole) = (cut(&[(1.0, 3.0)], 4.0), rising(bars(&[(1.0, 3.0)])));
    for (a, b) in [(&alive, &later), (&dead, &later), (&alive, &whole), (&whole, &alive)] {
        let (expected, found) = (a.max_scale(), b.max_scale());
        let error = SummaryError::DifferentMaxScales { expected, found };
        assert_eq!(metric.between(a, b, 0).unwrap_err(), error);
        assert_eq!(metric.matching(a, b, 0).unwrap_err(), error);
        let error = Err(SummaryError::InBatch { index: 1, cause: error.into() });
        assert_eq!(metric.pairwise(&[a, b], 0), error);
        assert_eq!(metric.between_batches(&[a], &[a, b], 0), error);
    }
    assert!(metric.pairwise(&[&whole, &dead, &later], 0).is_err());
    assert_eq!(metric.between(&dead, &whole, 0), Ok(1.0));
    assert_eq!(metric.between(&alive, &dead, 0), Ok(INF));
    assert_eq!(metric.between(&alive.truncated(), &dead.truncated(), 0), Ok(0.5));
}

#[test]
fn a_dimension_that_was_not_computed_is_the_same_error_everywhere() {
    let (metric, batch) = (Distance::wasserstein(), [rising(vec![])]);
    let cause = SummaryError::from(DiagramError::NotComputed { dimension: 1, computed: 1 });
    let fitted = Landscape::new().fit(&[], 1).unwrap();
    assert_eq!(metric.between(&batch[0], &batch[0], 1).unwrap_err(), cause);
    assert_eq!(metric.matching(&batch[0], &batch[0], 1).unwrap_err(), cause);
    assert_eq!(fitted.vectorise(&batch[0]).unwrap_err(), cause);
    let error = SummaryError::InBatch { index: 0, cause: cause.into() };
    assert_eq!(metric.pairwise(&batch, 1).unwrap_err(), error);
    assert_eq!(metric.between_batches(&batch, &[], 1).unwrap_err(), error);
    assert_eq!(metric.between_batches(&[], &batch, 1).unwrap_err(), error);
    assert_eq!(Landscape::new().fit(&batch, 1).unwrap_err(), error);
    assert_eq!(fitted.vectorise_each(&batch).unwrap_err(), error);
}

#[test]
fn a_tolerance_bounds_the_error_on_large_diagrams() {
    let scatter = |ids: std::ops::Range<u32>, shift: f64| {
        let bar = |k: u32| [0.618_034, 0.754_877_7].map(|step| (f64::from(k * k) * step).fract());
        Vec::from_iter(ids.map(bar).map(|[x, y]| Interval::new(x + shift, x + y + 3.0 * shift)))
    };
    let mut inexact = 0;
    for (shift, order) in [(0.0, 1.0), (0.05, 1.0), (0.0, 2.0), (0.05, 3.5), (0.0, 40.0)] {
        let [a, b] = [scatter(1..500, 0.0), scatter(1000..1450, shift)].map(rising);
        let metric = Distance::wasserstein().order(order);
        let exact = metric.between(&a, &b, 0).unwrap();
        for tolerance in [1e-4, 0.01, 0.3, 1e300] {
            let excess = metric.tolerance(tolerance).between(&a, &b, 0).unwrap() / exact - 1.0;
            assert!((-1e-11..=tolerance).contains(&excess), "{excess} at order {order}");
            inexact += usize::from(excess > 1e-9);
        }
    }
    assert!(inexact >= 10, "only {inexact} distances used their tolerance");
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn distances_equal_brute_force(a in finite_bars(5), b in finite_bars(5)) {
        for order in [1.0, 2.0, 3.5, 2000.0, INF] {
            let expected = brute_force(order, &a, &b);
            assert_relative_eq!(distance(order, &a, &b), expected, max_relative = 1e-12);
        }
    }

    #[test]
    fn matchings_are_complete_and_cannot_be_improved(a in finite_bars(70), b in finite_bars(70)) {
        for order in ORDERS {
            let metric = Distance::wasserstein().order(order);
            let matching = metric.matching(&rising(a.clone()), &rising(b.clone()), 0).unwrap();
            let mut seconds = Vec::from_iter(matching.pairs.iter().filter_map(|pair| pair.second));
            seconds.sort_unstable();
            prop_assert!(seconds.into_iter().eq(0..b.len()));
            prop_assert!(matching.pairs.iter().filter_map(|pair| pair.first).eq(0..a.len()));

            let pairs = Vec::from_iter(matching.pairs.iter().map(|pair| {
                (pair.first.map(|i| &a[i]), pair.second.map(|j| &b[j]))
            }));
            prop_assert!(pairs.iter().zip(&matching.pairs).all(|(&(a, b), p)| p.cost == cost(a, b)));
            let total = pairs.iter().fold(0.0, |total, &(a, b)| combine(order, total, cost(a, b)));
            assert_relative_eq!(matching.distance, total, max_relative = 1e-12);
            if order < INF {
                prop_assert!(!can_be_improved(&pairs, |cost| cost.powf(order)));
            } else if total > 0.0 {
                // A smaller bottleneck would be a matching with no pair as dear as this one.
                prop_assert!(!has_matching_below(total, &a, &b));
            }
        }
    }

    /// The extra bars send the pair to the method for large diagrams, and off any line.
    #[test]
    fn distant_shared_bars_change_nothing(a in finite_bars(90), b in finite_bars(90)) {
        let distant = (1..=500).map(|k| Interval::new(f64::from(k * 50), f64::from(k * 50 + 1)));
        let distant = Vec::from_iter(distant);
        for order in [1.0, 2.0, 3.0, INF] {
            let padded = distance(order, &[&a[..], &distant].concat(), &[&distant, &b[..]].concat());
            assert_relative_eq!(padded, distance(order, &a, &b), max_relative = 1e-12);
        }
    }

    #[test]
    fn distances_are_metrics(a in finite_bars(40), b in finite_bars(40), c in finite_bars(40)) {
        let reversed = Vec::from_iter(a.iter().rev().copied());
        for order in ORDERS {
            let ab = distance(order, &a, &b);
            prop_assert_eq!(distance(order, &a, &reversed), 0.0);
            prop_assert_eq!(ab == 0.0, rising(a.clone()) == rising(b.clone()));
            assert_relative_eq!(ab, distance(order, &b, &a), max_relative = 1e-12);
            prop_assert!(ab <= distance(order, &a, &c) + distance(order, &c, &b) + 1e-12);
        }
    }

    #[test]
    fn distances_follow_scale_and_mirroring(a in finite_bars(20), b in finite_bars(20)) {
        for order in ORDERS {
            let expected = distance(order, &a, &b);
            let falling = Distance::wasserstein().order(order).between(&mirrored(&a), &mirrored(&b), 0);
            assert_relative_eq!(falling.unwrap(), expected, max_relative = 1e-12);
            for scale in [1e200, 1e-200] {
                let [a, b] = [&a, &b].map(|bars| {
                    Vec::from_iter(bars.iter().map(|bar| (bar.birth * scale, bar.death * scale).into()))
                });
                assert_relative_eq!(distance(order, &a, &b) / scale, expected, max_relative = 1e-10);
            }
        }
    }

    #[test]
    fn pairwise_distances_equal_single_ones(batch in prop::collection::vec(finite_bars(8), 0..5)) {
        let diagrams = Vec::from_iter(batch.iter().cloned().map(rising));
        let matrix = Distance::wasserstein().pairwise(&diagrams, 0).unwrap();
        prop_assert_eq!(matrix.dim(), (batch.len(), batch.len()));
        for ((i, j), &entry) in matrix.indexed_iter() {
            prop_assert_eq!(entry, distance(1.0, &batch[i.min(j)], &batch[i.max(j)]));
        }
        let half = diagrams.len() / 2;
        let corner = Distance::wasserstein().between_batches(&diagrams[..half], &diagrams[half..], 0);
        prop_assert_eq!(corner.unwrap(), matrix.slice(ndarray::s![..half, half..]));
    }
}

/// Kuhn's algorithm on the square problem, in which each side is padded with the diagonal.
fn has_matching_below(limit: f64, a: &[Interval], b: &[Interval]) -> bool {
    fn augment(
        i: usize,
        edges: &[Vec<usize>],
        seen: &mut [bool],
        owners: &mut [Option<usize>],
    ) -> bool {
        edges[i].iter().any(|&j| {
            let is_placed = !std::mem::replace(&mut seen[j], true)
                && owners[j].is_none_or(|owner| augment(owner, edges, seen, owners));
            if is_placed {
                owners[j] = Some(i);
            }
            is_placed
        })
    }
    let size = a.len() + b.len();
    let neighbours = |i| (0..size).filter(|&j| cost(a.get(i), b.get(j)) < limit).collect();
    let edges: Vec<Vec<usize>> = (0..size).map(neighbours).collect();
    let mut owners = vec![None; size];
    (0..size).all(|i| augment(i, &edges, &mut vec![false; size], &mut owners))
}
