//! Seeded, simulated absorption images.

use std::f64::consts::TAU;

use ndarray::Array2;
use rand::Rng;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use tda_filtrations::smoothing::{Border, gaussian};

use crate::error::{require, require_not_negative};
use crate::numeric::{half_turn_degrees, stream};
use crate::{Class, Cloud, SolitonError};

/// Solitons lie within this many pixels of the centre, and at least `SPACING` apart.
const REACH: f64 = 48.0;
const SPACING: f64 = 11.0;
const MOST_SOLITONS: usize = 6;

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
}

/// A simulated image, and what is in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The optical density, with an offset of zero.
    pub image: Array2<f64>,
    /// The cloud.
    pub cloud: Cloud,
    /// The solitons, in order along the long axis.
    pub solitons: Vec<Stripe>,
}

/// A simulated soliton. At u = distance/`sigma` from its line it multiplies the density by
/// 1 − `depth`·(1 − `shoulders`·u² + `skew`·u)·exp(−u²/2).
#[derive(Clone, Copy, Debug, PartialEq)]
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
        Self { seed: 0, rotate: false, solitons: None, noise: 1.0 }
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

    /// The shape of every image.
    pub fn shape(&self) -> (usize, usize) {
        (if self.rotate { 164 } else { 132 }, 164)
    }

    /// Image number `index`, which depends on nothing but it and the options.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn shot(&self, index: usize) -> Result<Shot, SolitonError> {
        require_not_negative("the noise", self.noise)?;
        let mut rng = stream(self.seed, index);
        let usual_count = match rng.random_range(0..100) {
            0..20 => 0,
            20..75 => 1,
            75..91 => 2,
            91..97 => 3,
            _ => 4,
        };
        let count = self.solitons.unwrap_or(usual_count);
        require(count <= MOST_SOLITONS, "the number of solitons", count as f64, "at most 6")?;

        let cloud = self.draw_cloud(&mut rng);
        let solitons = draw_stripes(&mut rng, &cloud, count);
        let mut image = cloud.image(self.shape());
        solitons.iter().for_each(|stripe| stripe.imprint(&mut image));
        add_sound_waves(&mut rng, &mut image, &cloud, self.noise * RIPPLE);

        let floor: f64 = rng.random_range(0.06..0.13);
        let white = Array2::from_shape_simple_fn(self.shape(), || normal(&mut rng, 0.0, 1.0));
        image.zip_mut_with(&gaussian(&white, [BLUR; 2], Border::Reflect)?, |pixel, noise| {
            let sigma = (floor * floor + (0.13 * *pixel).powi(2)).sqrt();
            *pixel += self.noise * sigma * noise / BLUR_GAIN;
        });
        Ok(Shot { image, cloud, solitons })
    }

    fn draw_cloud(&self, rng: &mut Pcg64) -> Cloud {
        let (rows, cols) = self.shape();
        let angle = rng.random_range(0.0..180.0);
        Cloud {
            row: normal(rng, 0.5 * rows as f64, 1.0),
            col: normal(rng, 0.5 * cols as f64, 1.0),
            long_radius: normal(rng, 68.0, 2.5).max(62.0),
            short_radius: normal(rng, 56.0, 2.5).min(61.0),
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
}

impl Stripe {
    /// Whether it crosses only half of the cloud.
    pub fn is_partial(&self) -> bool {
        self.side != 0.0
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
    // Uniform places in what is left when the spacings are set aside.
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
