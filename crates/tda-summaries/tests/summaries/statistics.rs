use approx::assert_relative_eq;
use proptest::prelude::*;
use tda_summaries::{Selection, entropy, landscape_corners, p_norm};

use crate::{INF, bars, cut, finite_bars, mirrored, rising, seeded};

#[test]
fn entropy_of_at_most_one_finite_bar_is_zero() {
    for ends in [&[][..], &[(0.0, 3.0)], &[(0.0, 3.0), (2.0, 2.0)], &[(0.0, INF), (1.0, 2.0)]] {
        assert_eq!(entropy(&bars(ends)).to_bits(), 0);
    }
}

#[test]
fn entropy_of_equal_bars_is_the_logarithm_of_their_number() {
    for bar in [(1.0, 2.0), (7.0, -3.0), (0.0, 1e308), (-1.7e308, 1.7e308), (0.0, 5e-324)] {
        for count in [2, 7, 1000] {
            let expected = (count as f64).ln();
            assert_relative_eq!(entropy(&bars(&vec![bar; count])), expected, max_relative = 1e-13);
        }
    }
}

#[test]
fn norms_are_right_at_extreme_scales() {
    for scale in [1e200, 1e-200, 1e307, 1e-308] {
        let bars = bars(&[(0.0, 3.0 * scale), (0.0, 4.0 * scale), (0.0, INF)]);
        for p in [1.0, 1.5, 2.0, 3.0, 4.0, 50.0] {
            let expected = (3f64.powf(p) + 4f64.powf(p)).powf(1.0 / p);
            assert_relative_eq!(p_norm(&bars, p).unwrap() / scale, expected, max_relative = 1e-14);
        }
        assert_eq!(p_norm(&bars, 1e9), Ok(4.0 * scale));
        assert_eq!(p_norm(&bars, INF), Ok(4.0 * scale));
    }
}

#[test]
fn an_order_below_one_is_refused() {
    let message = p_norm(&[], 0.5).unwrap_err().to_string();
    assert_eq!(message, "the norm's order must be at least 1, but it is 0.5");
    assert!(p_norm(&[], f64::NAN).is_err());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn statistics_follow_their_formulas(bars in finite_bars(30)) {
        let lifespans = || bars.iter().map(|bar| bar.death - bar.birth);
        let total: f64 = lifespans().sum();
        let expected: f64 = lifespans().map(|life| life / total * (total / life).ln()).sum();
        assert_relative_eq!(entropy(&bars), expected, epsilon = 1e-13);
        for p in [1.0, 2.0, 2.5, 3.0, 4.0] {
            let expected = lifespans().map(|life| life.powf(p)).sum::<f64>().powf(1.0 / p);
            assert_relative_eq!(p_norm(&bars, p).unwrap(), expected, max_relative = 1e-13);
        }
    }
}

#[test]
fn a_bar_that_is_alive_at_the_maximum_scale_ends_there() {
    let (alive, ended) = ([(0.0, 3.0), (1.0, INF), (5.0, INF)], [(0.0, 3.0), (1.0, 5.0)]);
    let falling = mirrored(&bars(&alive)).with_max_scale(-5.0).unwrap();
    for (diagram, ended) in
        [(cut(&alive, 5.0), rising(bars(&ended))), (falling, mirrored(&bars(&ended)))]
    {
        let (all, ended) = (diagram.bars(0).unwrap(), ended.bars(0).unwrap());
        let selected = Selection::new().lifespan_above(0.5).select(all).unwrap();
        assert_eq!(selected, all);
        for bars in [all, &selected, diagram.dimensions().next().unwrap()] {
            assert_eq!(p_norm(bars, 2.0), Ok(5.0));
            assert_eq!(entropy(bars), entropy(ended));
            assert!(landscape_corners(bars).eq(landscape_corners(ended)));
        }
        assert_eq!(p_norm(&all[..], 2.0), Ok(3.0));
    }
}
