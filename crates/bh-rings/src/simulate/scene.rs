//! Shapes as a telescope would show them.

use ndarray::{Array2, s};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use tda_core::options::check_range;

use super::Shape;
use crate::RingError;
use crate::beam::Covariance;
use crate::frame::{MAX_SIDE, check_shape};
use crate::numeric::FWHM_PER_SIGMA;

/// A simulated image: a sum of shapes, blurred by a beam, scaled to a peak of 1, with noise.
///
/// ```
/// use bh_rings::simulate::{Scene, Shape};
///
/// let ring = Shape::ring(20.0, 4.0).dipole(0.5).orientation(170.0);
/// let scene = Scene::new(64, 64).shape(ring).beam(5.0).noise(0.02).seed(7);
/// assert_eq!(scene.render()?, scene.render()?);
/// # Ok::<(), bh_rings::RingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Scene {
    rows: usize,
    cols: usize,
    shapes: Vec<Shape>,
    beam: f64,
    noise: f64,
    correlated: bool,
    seed: u64,
}

impl Scene {
    /// An empty sky, with no blur and no noise.
    pub fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols, shapes: Vec::new(), beam: 0.0, noise: 0.0, correlated: false, seed: 0 }
    }

    /// Adds a shape.
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shapes.push(shape);
        self
    }

    /// The full width at half maximum of the Gaussian beam.
    pub fn beam(self, fwhm: f64) -> Self {
        Self { beam: fwhm, ..self }
    }

    /// The standard deviation of the Gaussian noise, as a share of the peak.
    pub fn noise(self, sigma: f64) -> Self {
        Self { noise: sigma, ..self }
    }

    /// Whether the noise is correlated over the beam, as in a radio map, or is white.
    pub fn correlated(self, correlated: bool) -> Self {
        Self { correlated, ..self }
    }

    /// The seed of the noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Checks the options alone, as [`render`](Self::render) does.
    ///
    /// # Errors
    /// A [`RingError`] that names an option out of range.
    pub fn check(&self) -> Result<(), RingError> {
        check_shape("the simulated image", self.rows as f64, self.cols as f64, MAX_SIDE)?;
        check_range("the beam", self.beam, 0.0..=self.rows.max(self.cols) as f64)?;
        check_range("the noise", self.noise, 0.0..=100.0)?;
        self.shapes.iter().try_for_each(Shape::check)
    }

    /// The image.
    ///
    /// # Errors
    /// As for [`check`](Self::check).
    pub fn render(&self) -> Result<Array2<f64>, RingError> {
        self.check()?;
        let (rows, cols, sigma) = (self.rows, self.cols, self.beam / FWHM_PER_SIGMA);
        let middle = (0.5 * (rows - 1) as f64, 0.5 * (cols - 1) as f64);
        let mut image = Array2::<f64>::zeros((rows, cols));
        for shape in &self.shapes {
            let profile = shape.profile();
            for ((row, col), pixel) in image.indexed_iter_mut() {
                *pixel += profile(row as f64 - middle.0, col as f64 - middle.1);
            }
        }
        image = Covariance::circular(sigma).blur(&image)?;
        let peak = image.fold(0.0, |peak: f64, &pixel| peak.max(pixel));
        if peak > 0.0 {
            image /= peak;
        }
        if self.noise > 0.0 {
            self.add_noise(&mut image, if self.correlated { sigma } else { 0.0 })?;
        }
        Ok(image)
    }

    fn add_noise(&self, image: &mut Array2<f64>, sigma: f64) -> Result<(), RingError> {
        // Blurred on a larger field, so that the noise is as strong at the edges as in the middle.
        let margin = (3.0 * sigma) as usize;
        let mut random = Pcg64Mcg::seed_from_u64(self.seed);
        let field = (self.rows + 2 * margin, self.cols + 2 * margin);
        let white = Array2::<f64>::from_shape_simple_fn(field, || random.sample(StandardNormal));
        let noise = Covariance::circular(sigma).blur(&white)?;
        let noise = noise.slice(s![margin..margin + self.rows, margin..margin + self.cols]);
        let power = noise.fold(0.0, |sum, value| sum + value * value) / noise.len() as f64;
        image.scaled_add(self.noise / power.sqrt(), &noise);
        Ok(())
    }
}
