use std::f64::consts::TAU;

use approx::assert_relative_eq;
use proptest::prelude::*;
use tda_core::{Diagram, Interval};
use tda_summaries::{
    BettiCurve, Landscape, PersistenceImage, Silhouette, SummaryError, Vectoriser,
    landscape_corners,
};

use crate::{INF, bars, cut, finite_bars, mirrored, rising, seeded};

pub(crate) fn all_kinds(batch: &[Diagram]) -> [Vectoriser; 4] {
    [
        BettiCurve::new().fit(batch, 0),
        Landscape::new().fit(batch, 0),
        Silhouette::new().fit(batch, 0),
        PersistenceImage::new().fit(batch, 0),
    ]
    .map(Result::unwrap)
}

fn tent(bar: &Interval, scale: f64) -> f64 {
    (bar.lifespan() / 2.0 - (scale - (bar.birth + bar.death) / 2.0).abs()).max(0.0)
}

fn layer_at(bars: &[Interval], layer: usize, scale: f64) -> f64 {
    let mut heights = Vec::from_iter(bars.iter().map(|bar| tent(bar, scale)));
    heights.sort_by(|a, b| b.total_cmp(a));
    heights.get(layer).copied().unwrap_or(0.0)
}

#[test]
fn only_the_betti_curve_sees_an_essential_bar() {
    let batch = [rising(bars(&[(0.0, INF), (1.0, 3.0)])), rising(bars(&[(1.0, 3.0)]))];
    let [betti, others @ ..] = all_kinds(&batch).map(|kind| kind.vectorise_each(&batch).unwrap());
    assert_eq!(betti.row(0), &betti.row(1) + 1.0);
    for rows in others {
        assert_eq!(rows.row(0), rows.row(1));
        assert!(rows.sum().is_finite() && rows.sum() > 0.0);
    }
}

#[test]
fn bars_alive_at_the_maximum_scale_end_there() {
    let alive = cut(&[(0.5, INF), (1.0, 3.0), (4.0, INF)], 4.0);
    let ended = rising(bars(&[(0.5, 4.0), (1.0, 3.0)]));
    let mirror = |diagram: &Diagram| mirrored(diagram.bars(0).unwrap());
    let falling = [mirror(&alive).with_max_scale(-4.0).unwrap(), mirror(&ended)];
    for batch in [[alive, ended], falling] {
        let fitted = all_kinds(&batch[..1]);
        assert_eq!(fitted, all_kinds(&batch[1..]));
        let [betti, others @ ..] = fitted.map(|kind| kind.vectorise_each(&batch).unwrap());
        // Only the last sample differs: both bars are alive at the scale itself.
        assert_eq!((&betti.row(0) - &betti.row(1)).sum(), 2.0);
        assert!(others.iter().all(|rows| rows.row(0) == rows.row(1) && rows.sum() > 0.0));
    }
}

#[test]
fn the_default_bandwidth_is_a_pixel_on_each_axis() {
    let batch = [rising(bars(&[(0.0, 1.0), (1000.0, 1002.0)]))];
    let image = PersistenceImage::new().resolution(4, 10).fit(&batch, 0).unwrap();
    let pixels = image.vectorise(&rising(bars(&[(250.0, 250.75)]))).unwrap();
    let pixels = pixels.into_shape_with_order(image.shape()).unwrap();
    let peak = 0.75 / (TAU * 100.0 * 0.5);
    assert_relative_eq!(pixels[[1, 2]], peak, max_relative = 1e-12);
    for neighbour in [[0, 2], [2, 2], [1, 1], [1, 3]] {
        assert_relative_eq!(pixels[neighbour], peak * (-0.5f64).exp(), max_relative = 1e-12);
    }
}

#[test]
fn births_with_no_extent_take_the_bandwidth_of_the_lifespans() {
    for (birth, other) in [(0.0, 0.0), (1.0, 1f64.next_up())] {
        let batch = [rising(bars(&[(birth, birth + 5.0), (other, 2.0)]))];
        let image = PersistenceImage::new();
        assert_eq!(image.fit(&batch, 0), image.bandwidth(0.25).fit(&batch, 0));
    }
}

#[test]
fn a_batch_may_be_borrowed() {
    let owned = vec![rising(bars(&[(1.0, 2.0)])), rising(bars(&[(5.0, 9.0)]))];
    let borrowed = Vec::from_iter(&owned);
    let fitted = Silhouette::new().fit(&borrowed, 0).unwrap();
    assert_eq!(Silhouette::new().fit(&owned, 0).unwrap(), fitted);
    assert_eq!(fitted.vectorise_each(&borrowed), fitted.vectorise_each(&owned));
}

#[test]
fn no_bars_give_rows_of_zeros() {
    for batch in [&[][..], &[rising(vec![])], &[rising(bars(&[(2.0, INF)]))]] {
        for kind in all_kinds(batch) {
            let (rows, cols) = kind.shape();
            assert_eq!(kind.vectorise(&rising(vec![])).unwrap().to_vec(), vec![0.0; rows * cols]);
            assert_eq!(kind.vectorise_each(&[]).unwrap().dim(), (0, rows * cols));
        }
    }
}

#[test]
fn fitted_ranges_span_the_whole_batch() {
    let batch = [rising(bars(&[(1.0, 2.0)])), rising(bars(&[(5.0, 9.0), (-3.0, INF)]))];
    let landscape = Landscape::new().resolution(3).fit(&batch, 0).unwrap();
    assert_eq!(landscape.samples(), [1.0, 5.0, 9.0]);
    let betti = BettiCurve::new().resolution(3).fit(&batch, 0).unwrap();
    assert_eq!(betti.samples(), [-3.0, 3.0, 9.0]);
    let image = PersistenceImage::new().resolution(4, 2).fit(&batch, 0).unwrap();
    assert_eq!(image.samples(), [2.0, 4.0]);
    assert_eq!(image.lifespan_samples().unwrap(), [0.5, 1.5, 2.5, 3.5]);
}

#[test]
fn extreme_scales_give_finite_rows() {
    for scale in [1e200, 1e-200] {
        let batch = [rising(bars(&[(0.0, 3.0 * scale), (scale, 2.0 * scale)]))];
        for kind in all_kinds(&batch) {
            assert!(kind.vectorise(&batch[0]).unwrap().sum() > 0.0);
        }
    }
}

#[test]
fn bad_options_and_diagrams_are_refused() {
    let batch = [rising(bars(&[(0.0, 1e200)]))];
    for bad in [
        BettiCurve::new().resolution(0).fit(&batch, 0),
        BettiCurve::new().resolution(usize::MAX).fit(&batch, 0),
        BettiCurve::new().range(1.0..=0.0).fit(&batch, 0),
        BettiCurve::new().range(0.0..=INF).fit(&batch, 0),
        BettiCurve::new().fit(&batch, 1),
        Landscape::new().layers(0).fit(&batch, 0),
        Landscape::new().layers(1 << 24).fit(&batch, 0),
        Silhouette::new().weight_power(f64::NAN).fit(&batch, 0),
        PersistenceImage::new().bandwidth(0.0).fit(&batch, 0),
    ] {
        assert!(bad.is_err(), "{bad:?}");
    }
    let image = PersistenceImage::new().weight_power(5.0).fit(&batch, 0).unwrap();
    assert_eq!(image.vectorise(&batch[0]), Err(SummaryError::Overflow));
    let opposite = image.vectorise(&mirrored(&[]));
    assert!(matches!(opposite, Err(SummaryError::OppositeDirections { .. })));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn rows_follow_their_definitions(bars in finite_bars(25), falls: bool, power in 0..4u8) {
        let diagram = if falls { mirrored(&bars) } else { rising(bars) };
        let (bars, power) = (diagram.bars(0).unwrap(), f64::from(power));
        let weight = |bar: &Interval| bar.lifespan().powf(power);
        let check = |fitted: Result<Vectoriser, _>, expected: &dyn Fn(usize, f64) -> f64| {
            let fitted: Vectoriser = fitted.unwrap();
            let row = fitted.vectorise(&diagram).unwrap();
            for ((row, col), &value) in row.to_shape(fitted.shape()).unwrap().indexed_iter() {
                let expected = expected(row, fitted.samples()[col]);
                assert_relative_eq!(value, expected, epsilon = 1e-12, max_relative = 1e-12);
            }
        };
        // These samples fall on the ends of the lattice bars.
        check(BettiCurve::new().range(-6.0..=6.0).resolution(25).fit(&[], 0), &|_, scale| {
            diagram.betti_numbers(scale)[0] as f64
        });
        check(Landscape::new().range(-6.0..=6.0).resolution(49).layers(9).fit(&[], 0), &|k, scale| {
            layer_at(bars, k, scale)
        });
        check(Silhouette::new().range(-6.0..=6.0).weight_power(power).fit(&[], 0), &|_, scale| {
            let total: f64 = bars.iter().map(weight).sum();
            bars.iter().map(|bar| weight(bar) / total * tent(bar, scale)).sum()
        });
        let image = PersistenceImage::new().birth_range(-4.0..=4.0).lifespan_range(0.0..=3.0);
        // The narrow Gaussians reach only some of the rows and columns.
        for (rows, cols, width) in [(3, 7, 0.7), (12, 17, 0.09)] {
            let image = image.clone().resolution(rows, cols).bandwidth(width).weight_power(power);
            check(image.fit(&[], 0), &|row, birth| {
                let lifespan = 3.0 * (row as f64 + 0.5) / rows as f64;
                let density = |bar: &Interval| {
                    let offset = (bar.birth - birth).hypot(bar.lifespan() - lifespan) / width;
                    (-0.5 * offset * offset).exp() / (TAU * width * width)
                };
                bars.iter().map(|bar| weight(bar) * density(bar)).sum()
            });
        }
    }

    #[test]
    fn corners_trace_every_layer(bars in finite_bars(15)) {
        let layers = Vec::from_iter(landscape_corners(&bars));
        let mut area = 0.0;
        for (layer, corners) in layers.iter().enumerate() {
            for [a, b] in corners.array_windows() {
                prop_assert!(a[0] < b[0]);
                for share in [0.0, 0.3, 1.0] {
                    let [scale, height] = [0, 1].map(|k| a[k] + share * (b[k] - a[k]));
                    assert_relative_eq!(height, layer_at(&bars, layer, scale), epsilon = 1e-12);
                }
                area += (b[0] - a[0]) * (a[1] + b[1]) / 2.0;
            }
        }
        let tents: f64 = bars.iter().map(|bar| bar.lifespan().powi(2) / 4.0).sum();
        assert_relative_eq!(area, tents, epsilon = 1e-11);
    }
}
