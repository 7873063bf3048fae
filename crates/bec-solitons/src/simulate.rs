//! Seeded, simulated absorption images.

mod camera;

use std::f64::consts::TAU;

use ndarray::Array2;
use rand::Rng;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use tda_core::options::{check_finite_not_negative, check_range, require};
use tda_filtrations::smoothing::{Border, gaussian};

use crate::frame::optical_density;
use crate::numeric::{half_turn_degrees, stream};
use crate::{Class, Cloud, SolitonError};

/// Solitons lie within this many pixels of the centre, and at least `SPACING` apart.
const REACH: f64 = 48.0;
const SPACING: f64 = 11.0;
const MOST_SOLITONS: usize = 6;

/// Vortices lie within this share of the radius, this many pixels from all else, and have a core of
/// this radius.
const VORTEX_REACH: f64 = 0.65;
const VORTEX_SPACING: f64 = 16.0;
const CORE: f64 = 2.5;
const MOST_VORTICES: usize = 6;

/// A box has this share of the harmonic cloud's radii, and walls this many pixels thick.
const BOX_SIZE: f64 = 0.9;
const WALL: f64 = 2.0;

/// The σ of a thermal cloud, as a share of the condensate's radii.
const THERMAL_SIZE: f64 = 0.7;

/// The amplitude of each sound wave, as a share of the density.
const RIPPLE: f64 = 0.01;

/// The σ, in pixels, over which the optics blur the noise, and the share of it that this leaves.
const BLUR: f64 = 0.5;
const BLUR_GAIN: f64 = 0.641;

/// Draws optical-density images of a condensate with dark solitons.
///
/// Clouds have radii near 68 and 56 pixels in a frame of 132 × 164, the size of the images in
/// NIST's "Dark solitons in BECs" dataset. Solitons are about 5 pixels wide, with bright and uneven
/// shoulders, as in the fits published with that dataset. They tilt by a few degrees, and one in
/// eight crosses only half of the cloud. Faint sound waves run along it. The noise is blurred, and
/// grows with the density.
///
/// ```
/// use bec_solitons::{Class, Simulator};
///
/// let shot = Simulator::new().seed(7).solitons(1).shot(0)?;
/// assert_eq!((shot.image.dim(), shot.class()), ((132, 164), Class::OneSoliton));
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Simulator {
    seed: u64,
    rotate: bool,
    solitons: Option<usize>,
    noise: f64,
    trap: Trap,
    thermal: f64,
    vortices: usize,
    photons: Option<f64>,
    period: Option<f64>,
}

/// What holds a simulated cloud.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Trap {
    /// The condensate has the Thomas-Fermi shape.
    #[default]
    Harmonic,
    /// It is a level rectangle, whose half sides are the cloud's radii.
    Box,
}

/// A simulated image, and what is in it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Shot {
    /// The optical density, with an offset of zero. It is not serialised.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub image: Array2<f64>,
    /// With a [camera](Simulator::photons), the atom, probe and dark frames that gave it.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub frames: Option<[Array2<f64>; 3]>,
    /// The condensate.
    pub cloud: Cloud,
    /// The solitons, in order along the long axis.
    pub solitons: Vec<Stripe>,
    /// The `(row, col)` of each vortex.
    pub vortices: Vec<(f64, f64)>,
}

/// What a [`Shot`] shows, as `tda solitons simulate` prints it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Truth {
    /// The image's number.
    pub index: usize,
    /// The label of its [`Class`].
    pub label: usize,
    /// The number of solitons.
    pub count: usize,
    /// The condensate.
    pub cloud: Cloud,
    /// The `(row, col)` of each soliton.
    pub solitons: Vec<(f64, f64)>,
    /// The `(row, col)` of each vortex.
    pub vortices: Vec<(f64, f64)>,
}

/// A simulated soliton. At u = distance/`sigma` from its line it multiplies the density by
/// 1 − `depth`·(1 − `shoulders`·u² + `skew`·u)·exp(−u²/2).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Stripe {
    /// The row at which it crosses the cloud's long axis.
    pub row: f64,
    /// The column at which it does.
    pub col: f64,
    /// The direction of its normal, in degrees in [0, 180).
    pub angle: f64,
    /// The fraction of the density that is missing on its line.
    pub depth: f64,
    /// Its scale in pixels.
    pub sigma: f64,
    /// The strength of the bright shoulders. At 1 they hold all the missing atoms.
    pub shoulders: f64,
    /// How uneven the shoulders are.
    pub skew: f64,
    /// 0 if it crosses the whole cloud, and otherwise 1 or −1 for the side that it is on.
    side: f64,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new()
    }
}

impl Simulator {
    /// Seed 0. A fifth of the images have no soliton, 55% have one, and the rest two to four.
    pub fn new() -> Self {
        Self {
            seed: 0,
            rotate: false,
            solitons: None,
            noise: 1.0,
            trap: Trap::Harmonic,
            thermal: 0.0,
            vortices: 0,
            photons: None,
            period: None,
        }
    }

    /// Chooses the series of images.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Gives each cloud a random direction, in a frame of 164 × 164.
    pub fn rotate(self, rotate: bool) -> Self {
        Self { rotate, ..self }
    }

    /// Puts exactly `count` solitons, at most 6, in every image.
    pub fn solitons(self, count: usize) -> Self {
        Self { solitons: Some(count), ..self }
    }

    /// Scales the noise and the sound waves. At 1, the default, the noise is about 5% of the peak
    /// outside the cloud and 14% at its centre.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Chooses the trap, which is harmonic by default.
    pub fn trap(self, trap: Trap) -> Self {
        Self { trap, ..self }
    }

    /// Adds a Gaussian thermal cloud, which has this share of the density at the centre and no
    /// solitons or vortices. At 1 there is no condensate.
    pub fn thermal(self, share: f64) -> Self {
        Self { thermal: share, ..self }
    }

    /// Puts `count` vortices, at most 6, in every image, or as many as its solitons leave room for.
    pub fn vortices(self, count: usize) -> Self {
        Self { vortices: count, ..self }
    }

    /// Takes each image with a camera that gets this many photons a pixel from the probe. Its shot
    /// and read noise replace the usual noise, and dense clouds saturate.
    pub fn photons(self, photons: f64) -> Self {
        Self { photons: Some(photons), ..self }
    }

    /// Makes the images a series of one cloud, whose solitons swing about its centre with a period
    /// of this many images.
    pub fn period(self, images: f64) -> Self {
        Self { period: Some(images), ..self }
    }

    /// The shape of every image.
    pub fn shape(&self) -> (usize, usize) {
        (if self.rotate { 164 } else { 132 }, 164)
    }

    /// Image number `index`, which depends on nothing but it and the options.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn shot(&self, index: usize) -> Result<Shot, SolitonError> {
        self.check()?;
        let mut rng = stream(self.seed, if self.period.is_some() { 0 } else { index });
        let usual_count = match rng.random_range(0..100) {
            0..20 => 0,
            20..75 => 1,
            75..91 => 2,
            91..97 => 3,
            _ => 4,
        };
        let mut cloud = self.draw_cloud(&mut rng);
        let mut solitons = draw_stripes(&mut rng, &cloud, self.solitons.unwrap_or(usual_count));
        if let Some(period) = self.period {
            swing(&mut solitons, &cloud, TAU * index as f64 / period);
            rng = stream(!self.seed, index);
        }
        let vortices = draw_vortices(&mut rng, &cloud, &solitons, self.vortices);

        let thermal_peak = self.thermal * cloud.peak;
        cloud.peak -= thermal_peak;
        let mut image = match self.trap {
            Trap::Harmonic => cloud.image(self.shape()),
            Trap::Box => self.paint(&cloud, |along, across| {
                let wall = |place: f64, radius: f64| {
                    0.5 + 0.5 * (radius * (1.0 - place.abs()) / WALL).tanh()
                };
                cloud.peak * wall(along, cloud.long_radius) * wall(across, cloud.short_radius)
            }),
        };
        solitons.iter().for_each(|stripe| stripe.imprint(&mut image));
        vortices.iter().for_each(|&core| imprint_vortex(&mut image, core));
        add_sound_waves(&mut rng, &mut image, &cloud, self.noise * RIPPLE);
        if thermal_peak > 0.0 {
            let gaussian = |u: f64, v: f64| (-0.5 * (u * u + v * v) / THERMAL_SIZE.powi(2)).exp();
            image.scaled_add(thermal_peak, &self.paint(&cloud, gaussian));
        }

        let frames = self.photons.map(|photons| camera::frames(&mut rng, &image, photons));
        match &frames {
            Some([atoms, probe, dark]) => image = optical_density(atoms, probe, dark)?,
            None => self.add_noise(&mut rng, &mut image)?,
        }
        Ok(Shot { image, frames, cloud, solitons, vortices })
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        check_finite_not_negative("the noise", self.noise)?;
        let solitons = self.solitons.unwrap_or(0) as f64;
        check_range("the number of solitons", solitons, 0.0..=MOST_SOLITONS as f64)?;
        check_range("the number of vortices", self.vortices as f64, 0.0..=MOST_VORTICES as f64)?;
        check_range("the thermal share", self.thermal, 0.0..=1.0)?;
        check_range("the number of photons", self.photons.unwrap_or(1.0), 1.0..=1e9)?;
        let period = self.period.unwrap_or(1.0);
        Ok(require(period >= 1.0, "the period", period, "at least 1 image")?)
    }

    /// The image of a function of the position in the cloud's axes, in units of its radii.
    fn paint(&self, cloud: &Cloud, density: impl Fn(f64, f64) -> f64) -> Array2<f64> {
        let (sin, cos) = cloud.angle.to_radians().sin_cos();
        Array2::from_shape_fn(self.shape(), |(row, col)| {
            let (down, right) = (row as f64 - cloud.row, col as f64 - cloud.col);
            density(
                (down * sin + right * cos) / cloud.long_radius,
                (down * cos - right * sin) / cloud.short_radius,
            )
        })
    }

    fn add_noise(&self, rng: &mut Pcg64, image: &mut Array2<f64>) -> Result<(), SolitonError> {
        let floor: f64 = rng.random_range(0.06..0.13);
        let white = Array2::from_shape_simple_fn(self.shape(), || normal(rng, 0.0, 1.0));
        image.zip_mut_with(&gaussian(&white, [BLUR; 2], Border::Reflect)?, |pixel, noise| {
            let sigma = (floor * floor + (0.13 * *pixel).powi(2)).sqrt();
            *pixel += self.noise * sigma * noise / BLUR_GAIN;
        });
        Ok(())
    }

    fn draw_cloud(&self, rng: &mut Pcg64) -> Cloud {
        let (rows, cols) = self.shape();
        let angle = rng.random_range(0.0..180.0);
        let size = if self.trap == Trap::Box { BOX_SIZE } else { 1.0 };
        Cloud {
            row: normal(rng, 0.5 * rows as f64, 1.0),
            col: normal(rng, 0.5 * cols as f64, 1.0),
            long_radius: size * normal(rng, 68.0, 2.5).max(62.0),
            short_radius: size * normal(rng, 56.0, 2.5).min(61.0),
            angle: if self.rotate { angle } else { 0.0 },
            peak: rng.random_range(1.5..2.2),
            offset: 0.0,
        }
    }
}

impl Shot {
    /// The class that the paper would give the image.
    pub fn class(&self) -> Class {
        Class::of_count(self.solitons.len())
    }

    /// What it shows, as image number `index` of a set.
    pub fn truth(&self, index: usize) -> Truth {
        Truth {
            index,
            label: self.class().label(),
            count: self.solitons.len(),
            cloud: self.cloud,
            solitons: self.solitons.iter().map(|stripe| (stripe.row, stripe.col)).collect(),
            vortices: self.vortices.clone(),
        }
    }
}

impl Stripe {
    /// Whether it crosses only half of the cloud.
    pub fn is_partial(&self) -> bool {
        self.side != 0.0
    }

    /// How far a position lies from its line, in the direction of its normal.
    fn distance(&self, (row, col): (f64, f64)) -> f64 {
        let (sin, cos) = self.angle.to_radians().sin_cos();
        (row - self.row) * sin + (col - self.col) * cos
    }

    fn imprint(&self, image: &mut Array2<f64>) {
        let (sin, cos) = self.angle.to_radians().sin_cos();
        for ((row, col), pixel) in image.indexed_iter_mut() {
            let (down, right) = (row as f64 - self.row, col as f64 - self.col);
            let u = (down * sin + right * cos) / self.sigma;
            if u.abs() < 6.0 && *pixel > 0.0 {
                let aside = self.side * (down * cos - right * sin);
                let cover = if self.is_partial() { 0.5 + 0.5 * (aside / 8.0).tanh() } else { 1.0 };
                let shape = (1.0 - self.shoulders * u * u + self.skew * u) * (-0.5 * u * u).exp();
                *pixel *= (1.0 - cover * self.depth * shape).max(0.0);
            }
        }
    }
}

fn draw_stripes(rng: &mut Pcg64, cloud: &Cloud, count: usize) -> Vec<Stripe> {
    // Uniform positions in what is left when the spacings are set aside.
    let slack = 2.0 * REACH - SPACING * count.saturating_sub(1) as f64;
    let mut gaps = Vec::from_iter((0..count).map(|_| rng.random_range(0.0..slack)));
    gaps.sort_by(f64::total_cmp);
    let stripe = |(index, gap): (usize, f64)| {
        let (row, col) = cloud.place(gap + SPACING * index as f64 - REACH, 0.0);
        let side = [1.0, -1.0].get(rng.random_range(0..16)).copied().unwrap_or(0.0);
        let mean_depth = normal(rng, 0.31, 0.09).clamp(0.1, 0.6);
        Stripe {
            row,
            col,
            angle: half_turn_degrees(normal(rng, cloud.angle, 3.5).to_radians()),
            depth: if side == 0.0 { mean_depth } else { 1.6 * mean_depth },
            sigma: normal(rng, 4.07, 0.37).clamp(3.0, 5.2),
            shoulders: normal(rng, 0.13, 0.2).exp(),
            skew: normal(rng, 0.08, 0.42),
            side,
        }
    };
    gaps.into_iter().enumerate().map(stripe).collect()
}

/// Moves the stripes to where they are at this `phase` of their swing. They are spread evenly over
/// a half turn, so they cross.
fn swing(stripes: &mut [Stripe], cloud: &Cloud, phase: f64) {
    let lag = if stripes.len() > 1 { 0.5 * TAU / (stripes.len() - 1) as f64 } else { 0.0 };
    for (index, stripe) in stripes.iter_mut().enumerate() {
        let along = -0.6 * REACH * (phase + lag * index as f64).cos();
        (stripe.row, stripe.col) = cloud.place(along, 0.0);
    }
    let along =
        |stripe: &Stripe| Stripe { angle: cloud.angle, ..*stripe }.distance((cloud.row, cloud.col));
    stripes.sort_by(|a, b| along(b).total_cmp(&along(a)));
}

fn draw_vortices(
    rng: &mut Pcg64,
    cloud: &Cloud,
    stripes: &[Stripe],
    count: usize,
) -> Vec<(f64, f64)> {
    let mut cores = Vec::<(f64, f64)>::new();
    for _ in 0..200 * count {
        let radius = VORTEX_REACH * rng.random::<f64>().sqrt();
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        let place =
            cloud.place(radius * cos * cloud.long_radius, radius * sin * cloud.short_radius);
        let to_stripes = stripes.iter().map(|stripe| stripe.distance(place).abs());
        let to_cores = cores.iter().map(|core| (core.0 - place.0).hypot(core.1 - place.1));
        if cores.len() < count && to_stripes.chain(to_cores).all(|gap| gap >= VORTEX_SPACING) {
            cores.push(place);
        }
    }
    cores
}

/// The density of a vortex goes as r²/(r² + core²).
fn imprint_vortex(image: &mut Array2<f64>, core: (f64, f64)) {
    for ((row, col), pixel) in image.indexed_iter_mut() {
        let square = (row as f64 - core.0).powi(2) + (col as f64 - core.1).powi(2);
        *pixel *= square / (square + CORE * CORE);
    }
}

/// Multiplies the density by a few weak waves along the long axis.
fn add_sound_waves(rng: &mut Pcg64, image: &mut Array2<f64>, cloud: &Cloud, amplitude: f64) {
    let waves: [(f64, f64); 4] =
        std::array::from_fn(|_| (TAU / rng.random_range(15.0..60.0), rng.random_range(0.0..TAU)));
    let (sin, cos) = cloud.angle.to_radians().sin_cos();
    for ((row, col), pixel) in image.indexed_iter_mut().filter(|(_, pixel)| **pixel > 0.0) {
        let along = row as f64 * sin + col as f64 * cos;
        let height: f64 = waves.iter().map(|(number, phase)| (number * along + phase).sin()).sum();
        *pixel *= 1.0 + amplitude * height;
    }
}

fn normal(rng: &mut Pcg64, mean: f64, sigma: f64) -> f64 {
    mean + sigma * rng.sample::<f64, _>(StandardNormal)
}
