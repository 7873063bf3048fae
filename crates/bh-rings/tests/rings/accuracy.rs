//! Rates of right verdicts on random simulated images.

use std::ops::{Range, RangeInclusive};

use bh_rings::simulate::{Kind, Simulated, Simulator};
use bh_rings::{Class, RingFinder, Verdict};

const RINGS: [Kind; 4] = [Kind::Ring, Kind::Ellipse, Kind::HotSpots, Kind::Nested];
const BLOBS: [Kind; 3] = [Kind::Disk, Kind::Double, Kind::Jet];

fn judged(
    sizes: &RangeInclusive<usize>,
    kinds: &[Kind],
    seeds: Range<u64>,
) -> impl Iterator<Item = (Simulated, Verdict)> {
    let simulator = Simulator::new().size(sizes.clone());
    seeds.zip(kinds.iter().cycle()).map(move |(seed, &kind)| {
        let simulated = simulator.simulate(kind, seed).unwrap();
        let verdict = RingFinder::new().find(&simulated.image).unwrap();
        (simulated, verdict)
    })
}

/// Twice the radius at which the noiseless ring's mean radial profile peaks.
fn peak_to_peak(Simulated { scene, centre, .. }: &Simulated) -> f64 {
    let image = scene.clone().noise(0.0).render().unwrap();
    let radius = |(row, col): (usize, usize)| (row as f64 - centre.0).hypot(col as f64 - centre.1);
    let samples =
        Vec::from_iter(image.indexed_iter().map(|(position, &pixel)| (radius(position), pixel)));
    let brightest = samples.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
    let near = Vec::from_iter(samples.iter().filter(|sample| (sample.0 - brightest).abs() < 5.0));
    // Each pixel covers about 1/r of a circle, so these weights sum to a smooth mean.
    let profile = |at: f64| -> f64 {
        near.iter().map(|&&(r, pixel)| pixel / r.max(1.0) * (-(r - at).powi(2)).exp()).sum()
    };
    let radii = (-150..=150).map(|step| brightest + 0.01 * f64::from(step));
    2.0 * radii.map(|at| (at, profile(at))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
}

/// `count` images with rings, as many without, and half as many arcs.
fn check_rates(sizes: RangeInclusive<usize>, count: u64) {
    let share = |kinds: &[Kind], seeds: Range<u64>, class: Class| {
        let hits =
            judged(&sizes, kinds, seeds.clone()).filter(|(_, verdict)| verdict.class == class);
        hits.count() as f64 / seeds.count() as f64
    };
    let ringless = [&BLOBS[..], &[Kind::Point, Kind::Blank]].concat();
    let missed = 1.0 - share(&RINGS, 0..count, Class::Ring);
    let invented = share(&ringless, count..2 * count, Class::Ring);
    let arcs = share(&[Kind::Crescent], 0..count / 2, Class::Crescent);
    let false_arcs = share(&BLOBS, 0..count, Class::Crescent);

    let error = |(simulated, verdict): (Simulated, Verdict)| {
        verdict
            .rings
            .first()
            .map_or(1.0, |ring| (ring.diameter / peak_to_peak(&simulated) - 1.0).abs())
    };
    let mut errors = Vec::from_iter(judged(&sizes, &[Kind::Ring], 0..count / 4).map(error));
    errors.sort_by(f64::total_cmp);
    let error = errors[errors.len() / 2];

    let rates = format!(
        "{missed} missed, {invented} invented, {arcs} of arcs, {false_arcs} false arcs, diameters off by {error}"
    );
    println!("{rates}");
    assert!(0.5 * (missed + invented) <= 0.01 && error < 0.01, "{rates}");
    assert!(arcs >= 0.95 && false_arcs <= 0.01, "{rates}");
}

#[test]
fn small_images_get_the_right_verdicts() {
    check_rates(64..=80, 200);
}

#[test]
#[ignore = "takes several seconds"]
fn two_thousand_images_of_all_sizes_get_the_right_verdicts() {
    check_rates(64..=256, 1000);
}
