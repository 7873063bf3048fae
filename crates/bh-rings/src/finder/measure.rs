//! The measurements of a ring, as REx in eht-imaging and the EHT's M87* papers define them.

use super::candidate::Candidate;
use super::circle::Point;
use super::holes::Hole;
use super::polarisation::Polarisation;
use super::rays::{DIRECTIONS, RAYS, Rays};
use super::ridge::{Ridge, Width};
use crate::numeric::{least_squares, mean_and_deviation};

/// The circles, across the ring's width, on which the angular modes are taken.
const CIRCLES: usize = 7;

/// The steps of an unwrapped profile, from the centre to the ridge.
const PROFILE_STEPS: u32 = 20;

/// A measured ring, crescent or rejected candidate.
///
/// Lengths are in the [verdict's unit](crate::Verdict::unit), angles in degrees east of north, and
/// brightnesses above the sky's level.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Ring {
    /// The row of the centre, in the input's pixels: that of the circle through the points of peak
    /// brightness on rays from it.
    pub row: f64,
    /// The column of the centre.
    pub col: f64,
    /// Twice the mean radius of peak brightness.
    pub diameter: f64,
    /// The standard deviation of that diameter over the rays.
    pub scatter: f64,
    /// The mean radial full width at half maximum.
    pub width: f64,
    /// Its standard deviation over the rays.
    pub width_error: f64,
    /// The direction of the bright side, in [0, 360): the phase of the first angular Fourier mode.
    pub orientation: f64,
    /// Its circular standard deviation over the radii across the ring.
    pub orientation_error: f64,
    /// That mode's amplitude over the flux: 0 for an even ring, and 1 for a point on it.
    pub asymmetry: f64,
    /// Its standard deviation over the radii across the ring.
    pub asymmetry_error: f64,
    /// 1 − minor/major of the ellipse through the ridge; `None` for an arc that none fits.
    pub ellipticity: Option<f64>,
    /// The direction of that ellipse's major axis, in [0, 180).
    pub ellipticity_angle: Option<f64>,
    /// The angular Fourier modes m = 1 to 4. The first is the asymmetry and the orientation.
    pub modes: [Mode; 4],
    /// The mean brightness within a quarter of the radius, or within a pixel if that is more, over
    /// the mean on the ring.
    pub central_brightness: f64,
    /// The ridge's median brightness, in standard deviations of the noise; ∞ with no noise.
    #[cfg_attr(feature = "serde", serde(with = "crate::saved::infinite"))]
    pub signal_to_noise: f64,
    /// The share of its source's bright flux that lies within 1.75 radii of the centre. That is the
    /// flux above half of the ridge's peak, in the pixels that join the ridge at that level.
    pub source_share: f64,
    /// `scatter` over `diameter`, less in quadrature what noise adds by moving single rays' peaks.
    pub roughness: f64,
    /// The ridge's median brightness, over its peak.
    pub evenness: f64,
    /// How far the ridge's dimmest 20° stand above the darkest of its inside, over its median.
    pub closure: f64,
    /// The degrees of unbroken ridge; 360 if it closes, however faintly.
    pub arc: f64,
    /// The hole that it closes; `None` if it is open, or where noise cuts the dim side.
    pub hole: Option<Hole>,
    /// The `(row, col)` of the peak on each ray, in order of angle. It is for drawing, and is not
    /// saved.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub ridge: Vec<(f64, f64)>,
    /// Its polarisation, from [`RingFinder::find_polarised`](crate::RingFinder::find_polarised).
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub polarisation: Option<Polarisation>,
    /// The unwrapped ring, with [`RingFinder::profile`](crate::RingFinder::profile).
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub profile: Option<Profile>,
}

/// An angular Fourier mode m of the brightness, averaged across the ring.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Mode {
    /// Its amplitude over the flux: a/2 for a brightness of 1 + a·cos m(φ − `orientation`).
    pub amplitude: f64,
    /// The direction of its first maximum, in degrees east of north, in [0, 360/m).
    pub orientation: f64,
}

/// The brightness about a ring's centre, in polar coordinates.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Profile {
    /// Degrees east of north: 0, 5, … 355.
    pub angles: Vec<f64>,
    /// Radii, from the centre to twice the ring's.
    pub radii: Vec<f64>,
    /// For each angle, the brightness above the sky at each radius.
    pub brightness: Vec<Vec<f64>>,
}

impl Candidate<'_> {
    pub(super) fn measure(&self, rays: &Rays) -> Ring {
        let (ridge, unit) = (&self.ridge, rays.unit());
        let Width { mean: width, deviation: width_error, inwards } = ridge.width(rays);
        let innermost = ridge.radius - inwards;

        let circles: [[Point; 4]; CIRCLES] = std::array::from_fn(|circle| {
            let across = (circle as f64 + 0.5) / CIRCLES as f64;
            modes(rays.around(ridge.centre, innermost + across * width))
        });
        let amplitude = |m: usize| mean_and_deviation(circles.iter().map(|it| (it[m].norm(), 1.0)));
        let modes = std::array::from_fn(|m| {
            let sum = circles.iter().fold(Point::default(), |sum, modes| sum + modes[m]);
            Mode { amplitude: amplitude(m).0, orientation: rays.orientation(sum, m + 1) }
        });
        let ellipse = ellipse(ridge);
        let (row, col) = rays.in_input(ridge.centre);
        Ring {
            row,
            col,
            diameter: 2.0 * ridge.radius * unit,
            scatter: 2.0 * ridge.scatter * unit,
            width: width * unit,
            width_error: width_error * unit,
            orientation: modes[0].orientation,
            orientation_error: circular_deviation(circles.map(|modes| modes[0])),
            asymmetry: modes[0].amplitude,
            asymmetry_error: amplitude(0).1,
            ellipticity: ellipse.map(|(ellipticity, _)| ellipticity),
            ellipticity_angle: ellipse.map(|(_, major)| rays.orientation(major, 2)),
            modes,
            central_brightness: self.central_brightness,
            signal_to_noise: self.signal_to_noise,
            source_share: self.source_share,
            roughness: self.roughness,
            evenness: self.evenness,
            closure: self.closure,
            arc: self.arc,
            hole: self.basin.map(|basin| basin.hole(rays.frame, rays.background.level)),
            ridge: ridge
                .crests
                .iter()
                .map(|(crest, _)| rays.in_input(ridge.point(crest)))
                .collect(),
            polarisation: None,
            profile: None,
        }
    }
}

impl Profile {
    pub(super) fn new(rays: &Rays, ridge: &Ridge) -> Self {
        let angles = Vec::from_iter((0..RAYS).map(|ray| 360.0 * ray as f64 / RAYS as f64));
        let step = ridge.radius / f64::from(PROFILE_STEPS);
        let radii = (0..=2 * PROFILE_STEPS).map(|steps| step * f64::from(steps));
        let ray = |&angle: &f64| {
            let direction = rays.towards(angle);
            radii.clone().map(|radius| rays.at(ridge.centre + direction * radius)).collect()
        };
        let brightness = angles.iter().map(ray).collect();
        Self { radii: radii.map(|radius| radius * rays.unit()).collect(), angles, brightness }
    }
}

/// The Fourier modes 1 to 4 of the brightness around a circle, over its sum.
fn modes(circle: [f64; RAYS]) -> [Point; 4] {
    let flux: f64 = circle.iter().sum();
    let mut sums = [Point::default(); 4];
    for (&direction, brightness) in DIRECTIONS.iter().zip(circle) {
        let mut term = direction * brightness;
        for sum in &mut sums {
            (*sum, term) = (*sum + term, term.turned(direction));
        }
    }
    // Noise can take the flux below a mode, or below zero.
    sums.map(|sum| sum * (1.0 / flux.max(sum.y.hypot(sum.x)).max(f64::MIN_POSITIVE)))
}

/// Of the directions of these steps, in degrees, and at most 180.
fn circular_deviation(steps: [Point; CIRCLES]) -> f64 {
    let direction = |step: Point| step * (1.0 / step.norm().max(f64::MIN_POSITIVE));
    let sum = steps.into_iter().fold(Point::default(), |sum, step| sum + direction(step));
    (-2.0 * (sum.norm() / CIRCLES as f64).ln()).max(0.0).sqrt().to_degrees().min(180.0)
}

/// The ellipticity of the conic through the crests, and its major axis as a mode of m = 2.
fn ellipse(ridge: &Ridge) -> Option<(f64, Point)> {
    let [size, stretch, shear, _, _] =
        least_squares(ridge.crests.iter().map(|&(crest, weight)| {
            let Point { y, x } = crest.direction * (crest.radius / ridge.radius);
            ([x * x + y * y, y * y - x * x, -2.0 * x * y, y, x], 1.0, weight)
        }))?;
    // The axes are as 1/√(size ∓ elongation).
    let elongation = stretch.hypot(shear);
    let ratio = ((size - elongation) / (size + elongation)).sqrt();
    (size > elongation).then_some((1.0 - ratio, Point { y: shear, x: stretch }))
}
