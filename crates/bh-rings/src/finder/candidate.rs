//! The quantities on which the rule decides, taken in the same way for every ridge.

use std::f64::consts::TAU;

use super::flood::Flood;
use super::holes::{Basin, NOISE_DIP};
use super::rays::{RAYS, Rays};
use super::ridge::{BAND, NOISE_CREST, Ridge};
use crate::background::DETECTION;

/// The rays over which the dimmest stretch of a ring is averaged: 20°.
const STRETCH: usize = RAYS / 18;

/// A hole whose rim is under this share of the brightest crest closes no ridge.
const FAINTEST_LOOP: f64 = 0.015;

/// An arc ends under this share of its brightest crest.
const END: f64 = 0.1;

/// A ring's own flux lies within this many radii of its centre.
const OWN: f64 = 1.75;

/// Rays this many pixels apart share no white noise.
const OWN_PIXELS: f64 = 1.5;

/// A ridge, with the fields of [`Ring`](super::Ring) that the rule reads.
pub(super) struct Candidate<'a> {
    pub(super) ridge: Ridge,
    pub(super) basin: Option<&'a Basin>,
    pub(super) signal_to_noise: f64,
    pub(super) source_share: f64,
    pub(super) central_brightness: f64,
    pub(super) roughness: f64,
    pub(super) evenness: f64,
    pub(super) closure: f64,
    pub(super) arc: f64,
}

impl<'a> Candidate<'a> {
    /// `basins` have the greatest fill first.
    pub(super) fn new(rays: &Rays, ridge: Ridge, basins: &'a [Basin], flood: &mut Flood) -> Self {
        // Its hole closes on the ridge, and reaches the inner half of the circle.
        let basin = basins.iter().find(|basin| {
            let gap = ((basin.centre - ridge.centre).norm() - basin.radius) / ridge.radius;
            gap < 0.5 * BAND && ridge.covers(basin.saddle)
        });
        let (typical, brightest) = (ridge.median_brightness(), ridge.brightest());
        let (sky, noise) = (rays.background.level, rays.background.noise);

        let circle = rays.around(ridge.centre, ridge.radius);
        let on_ring = circle.iter().sum::<f64>() / RAYS as f64;
        let centre = rays.central_mean(ridge.centre, ridge.radius);
        let dimmest = dimmest_stretch(&ridge, circle, noise);
        let floor =
            basin.map_or(centre, |it| centre.min(it.floor - sky + NOISE_DIP * noise)).max(0.0);
        let is_loop = basin.is_some_and(|it| {
            it.rim - sky > f64::max(FAINTEST_LOOP * brightest, NOISE_CREST * noise)
        });
        Self {
            signal_to_noise: typical / noise,
            source_share: source_share(rays, &ridge, flood),
            central_brightness: if on_ring > 0.0 { centre / on_ring } else { 1.0 },
            roughness: roughness(rays, &ridge),
            evenness: typical / brightest,
            closure: f64::max(dimmest - floor, 0.0) / typical,
            arc: if is_loop && dimmest > floor { 360.0 } else { longest_arc(rays, &ridge) },
            basin,
            ridge,
        }
    }
}

/// The scatter of the ridge's radii over their mean, less in quadrature what noise adds.
///
/// A shape moves neighbouring crests together, and white noise makes each jump to another pixel of
/// a broad ridge. A jump is the noise's if the ray is as bright, to within the noise, where its
/// neighbours have their crests.
fn roughness(rays: &Rays, ridge: &Ridge) -> f64 {
    let mut radii = [None; RAYS];
    ridge.crests.iter().for_each(|(crest, _)| radii[crest.ray] = Some(crest.radius));
    let apart = ((OWN_PIXELS / (TAU * ridge.radius) * RAYS as f64).ceil() as usize).min(RAYS / 4);
    let (mut squares, mut total) = (0.0, 0.0);
    for (crest, weight) in &ridge.crests {
        let neighbours = [RAYS - apart, apart].map(|turn| radii[(crest.ray + turn) % RAYS]);
        let [Some(before), Some(after)] = neighbours else { continue };
        let between = 0.5 * (before + after);
        let fall = || crest.brightness - rays.at(ridge.centre + crest.direction * between);
        let jump = (crest.radius - between).abs();
        if jump > 1.0 && fall() < DETECTION * rays.background.noise {
            squares += weight * jump * jump;
        }
        total += weight;
    }
    // The neighbours' own errors add a half to the variance.
    let jitter = if total > 0.0 { squares / total / 1.5 } else { 0.0 };
    f64::max(ridge.scatter.powi(2) - jitter, 0.0).sqrt() / ridge.radius
}

/// Noise cuts a loop at its one faintest pixel, which a mean along the ridge rides over. Where a
/// ray has no crest clear of the noise, the brightness on the `circle` stands in.
fn dimmest_stretch(ridge: &Ridge, mut circle: [f64; RAYS], noise: f64) -> f64 {
    for (crest, _) in &ridge.crests {
        let brightness = &mut circle[crest.ray];
        *brightness = brightness.max(crest.brightness - NOISE_CREST * noise);
    }
    let stretch = |first| (first..first + STRETCH).map(|ray| circle[ray % RAYS]).sum::<f64>();
    (0..RAYS).map(stretch).fold(f64::INFINITY, f64::min) / STRETCH as f64
}

/// The degrees of the longest run of rays with bright crests.
fn longest_arc(rays: &Rays, ridge: &Ridge) -> f64 {
    let least = f64::max(END * ridge.brightest(), DETECTION * rays.background.noise);
    let mut is_lit = [false; RAYS];
    ridge.crests.iter().for_each(|(crest, _)| is_lit[crest.ray] = crest.brightness > least);
    let Some(first_dark) = is_lit.iter().position(|&is_lit| !is_lit) else { return 360.0 };
    is_lit.rotate_left(first_dark);
    let run = is_lit.split(|&is_lit| !is_lit).map(<[bool]>::len).max().unwrap_or(0);
    // Blur draws the ends out as it widens the ridge; a spot would pass for a half circle.
    let blur = (0.5 * ridge.width(rays).mean / ridge.radius).to_degrees();
    f64::max(360.0 * run as f64 / RAYS as f64 - blur, 0.0)
}

/// The source is what joins the ridge at half of its brightest crest. This is the share of the
/// flux above that level that lies about the ring.
fn source_share(rays: &Rays, ridge: &Ridge, flood: &mut Flood) -> f64 {
    let half = 0.5 * ridge.brightest();
    let level = rays.background.level + half;
    let starts = ridge.crests.iter().filter(|(crest, _)| crest.brightness > half);
    let starts = starts.map(|(crest, _)| rays.pixel(ridge.point(crest)));
    let (mut own, mut all) = (0.0, 0.0);
    for &(row, col) in flood.from(starts, |pixel| pixel > level) {
        let flux = f64::max(rays.frame.pixels[(row, col)] - level, 0.0);
        let step = rays.step((row as f64, col as f64)) - ridge.centre;
        all += flux;
        own += if step.norm_squared() < (OWN * ridge.radius).powi(2) { flux } else { 0.0 };
    }
    if all > 0.0 { own / all } else { 1.0 }
}
