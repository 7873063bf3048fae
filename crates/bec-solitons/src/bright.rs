//! Bright solitons, as the persistent maxima of an image.

use std::collections::HashSet;

use ndarray::{Array2, ArrayRef2, AsArray, Ix2, Zip};
use tda_core::options::{check_finite_not_negative, check_range};
use tda_core::{Diagram, Direction, Interval, Scalar, batch};
use tda_filtrations::Cubical;
use tda_filtrations::smoothing::{Border, gaussian};

use crate::error::check_pixel_size;
use crate::fit::Pixels;
use crate::numeric::{
    Axes, FWHM_PER_SIGMA, SMOOTHING_PER_WIDTH, half_turn_degrees, quantile, robust_sigma,
};
use crate::{Class, Micrometres, Region, SolitonError};

/// The least noise, as a share of the image's range, which keeps significances finite.
const LEAST_NOISE: f64 = 1e-4;

/// Finds bright solitons: self-bound lumps of atoms, alone or in a train, on an empty background.
///
/// They are the superlevel H0 bars of the smoothed image that outlast its noise. No cloud is
/// fitted. For bright stripes inside a cloud, see [`Detector::antidark`](crate::Detector::antidark).
///
/// ```
/// use bec_solitons::BrightDetector;
/// use ndarray::Array2;
///
/// let lump = |row: f64, col: f64| (row.hypot(col) / 3.0).cosh().powi(-2);
/// let train = Array2::from_shape_fn((40, 100), |(row, col)| {
///     lump(row as f64 - 20.0, col as f64 - 30.0) + lump(row as f64 - 20.0, col as f64 - 60.5)
/// });
/// let found = BrightDetector::new().detect(&train)?.solitons;
/// assert_eq!(found.len(), 2);
/// assert!((found[1].col - 60.5).abs() < 0.1);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct BrightDetector {
    width: f64,
    min_significance: f64,
    min_contrast: f64,
    region: Option<Region>,
    pixel_size: Option<f64>,
}

/// What a [`BrightDetector`] found in one image.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BrightDetection {
    /// The class that the paper would give this many solitons.
    pub class: Class,
    /// The number of solitons.
    pub count: usize,
    /// The solitons, by rising column.
    pub solitons: Vec<BrightSoliton>,
    /// The superlevel H0 bars of the smoothed image, in σ of the noise above the background. They
    /// are cut off at the background, and are not serialised.
    #[cfg_attr(feature = "serde", serde(skip, default = "no_bars"))]
    pub diagram: Diagram,
}

/// A persistent maximum. Its sizes are those of the Gaussian that has the same top, corrected for
/// the smoothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BrightSoliton {
    /// The row of its centre.
    pub row: f64,
    /// The column of its centre.
    pub col: f64,
    /// Its height above the background, in the image's unit.
    pub height: f64,
    /// The full width at half height in its narrowest direction, in pixels.
    pub width: f64,
    /// The same in its widest direction.
    pub length: f64,
    /// Its narrowest direction, in degrees in [0, 180).
    pub angle: f64,
    /// The lifespan of its bar, in σ of the noise.
    pub significance: f64,
    /// Its position and width in µm, if the pixel size was given.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub micrometres: Option<Micrometres>,
}

#[cfg(feature = "serde")]
fn no_bars() -> Diagram {
    Diagram::new(Direction::Falling, vec![Vec::new()]).expect("there is no bar to refuse")
}

impl Default for BrightDetector {
    fn default() -> Self {
        Self::new()
    }
}

impl BrightDetector {
    /// Takes maxima that last 7σ and a fifth of their height.
    pub fn new() -> Self {
        Self {
            width: 4.5,
            min_significance: 7.0,
            min_contrast: 0.2,
            region: None,
            pixel_size: None,
        }
    }

    /// The solitons' rough width at half height, 4.5 pixels by default. The image is smoothed with
    /// a σ of a third of it, and solitons several times as wide are found too.
    pub fn width(self, width: f64) -> Self {
        Self { width, ..self }
    }

    /// The least lifespan, in σ of the noise.
    pub fn min_significance(self, min_significance: f64) -> Self {
        Self { min_significance, ..self }
    }

    /// The least lifespan as a share of the height. Noise is stronger on a lump than beside it, and
    /// this keeps it from splitting one in two.
    pub fn min_contrast(self, min_contrast: f64) -> Self {
        Self { min_contrast, ..self }
    }

    /// Uses only the pixels in `region`.
    pub fn region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// The side of a pixel at the atoms, in µm. Results then have [`Micrometres`] too.
    pub fn pixel_size(self, micrometres: f64) -> Self {
        Self { pixel_size: Some(micrometres), ..self }
    }

    /// The bright solitons in `image`, of which most must be background.
    ///
    /// # Errors
    /// [`SolitonError::NoCloud`] for a flat image, and other variants for an image under 5 pixels
    /// a side, or an option that does not suit it.
    pub fn detect<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<BrightDetection, SolitonError> {
        self.check()?;
        self.search(&Pixels::new(image, self.region.as_ref())?)
    }

    /// The detection in each image, in order. With the `rayon` feature they run in parallel.
    pub fn detect_each<'a, A: Scalar>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Vec<Result<BrightDetection, SolitonError>> {
        batch::map(&batch::views(images), |image| self.detect(image))
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        check_range("the width in pixels", self.width, 1.5..=300.0)?;
        check_finite_not_negative("the least significance", self.min_significance)?;
        check_finite_not_negative("the least contrast", self.min_contrast)?;
        check_pixel_size(self.pixel_size)
    }

    fn smoothing(&self) -> f64 {
        self.width * SMOOTHING_PER_WIDTH
    }

    fn search(&self, pixels: &Pixels) -> Result<BrightDetection, SolitonError> {
        let (heights, noise) = self.heights(pixels)?;
        let (mut solitons, mut bars) = (Vec::new(), Vec::new());
        for bar in Cubical::superlevel().max_dimension(0).locate(&heights)?.bars(0)? {
            let (top, saddle) = (bar.interval.birth, bar.interval.death.max(0.0));
            if top <= 0.0 {
                continue;
            }
            bars.push(Interval::new(top / noise, saddle / noise));
            let significance = (top - saddle) / noise;
            if significance >= self.min_significance && top - saddle >= self.min_contrast * top {
                solitons.push(self.measure(
                    pixels,
                    &heights,
                    bar.birth_pixel,
                    saddle,
                    significance,
                ));
            }
        }
        solitons.sort_by(|a, b| a.col.total_cmp(&b.col));
        let (count, diagram) = (solitons.len(), Diagram::new(Direction::Falling, vec![bars])?);
        Ok(BrightDetection { class: Class::of_count(count), count, solitons, diagram })
    }

    /// The smoothed image above its background, and its noise.
    fn heights(&self, pixels: &Pixels) -> Result<(Array2<f64>, f64), SolitonError> {
        let view = pixels.view();
        let valid = |values: &ArrayRef2<f64>| {
            let mut kept = Vec::with_capacity(values.len());
            Zip::from(values)
                .and(&view)
                .for_each(|&x, pixel| kept.extend((!pixel.is_nan()).then_some(x)));
            kept
        };
        let rough_level = quantile(&mut valid(&view), 0.5).unwrap_or(0.0);
        let filled = crate::frame::without_offset(&view, rough_level);
        let smooth = gaussian(&filled, [self.smoothing(); 2], Border::Zero)?;
        let mut values = valid(&smooth);
        let level = quantile(&mut values, 0.5).unwrap_or(0.0);
        // Atoms only add to the background, so the pixels below it are noise alone.
        let mut below = Vec::from_iter(values.iter().filter(|&&x| x <= level).map(|x| level - x));
        Ok((smooth - level, robust_sigma(&mut below).unwrap_or(0.0).max(LEAST_NOISE)))
    }

    /// The position and the sizes come from the patch around the top that is above both half height
    /// and the saddle.
    fn measure(
        &self,
        pixels: &Pixels,
        heights: &Array2<f64>,
        (row, col): (usize, usize),
        saddle: f64,
        significance: f64,
    ) -> BrightSoliton {
        let top = heights[(row, col)];
        let level = saddle.max(0.5 * top);
        let patch = patch_above(heights, (row, col), level);
        let weight = |pixel: &(usize, usize)| (heights[*pixel] / level).ln();
        let total: f64 = patch.iter().map(weight).sum();
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            patch
                .iter()
                .map(|pixel| weight(pixel) * term(pixel.0 as f64, pixel.1 as f64))
                .sum::<f64>()
                / total
        };
        let (row, col) = (mean(&|row, _| row), mean(&|_, col| col));
        // The logarithm of a Gaussian is a paraboloid. Cut at a height h below its top, it has the
        // variance σ²h/3.
        let scale = 3.0 / (top / level).ln();
        let axes = Axes::new(
            scale * mean(&|r, _| (r - row) * (r - row)),
            scale * mean(&|r, c| (r - row) * (c - col)),
            scale * mean(&|_, c| (c - col) * (c - col)),
        );
        let sharpen =
            |variance: f64| (variance - self.smoothing().powi(2)).max(0.25 * variance).max(0.1);
        let (narrow, wide) = (sharpen(axes.smaller), sharpen(axes.larger));
        let spreading = (axes.smaller * axes.larger / (narrow * wide)).max(1.0).sqrt();
        let (row, col, width) =
            (pixels.origin.0 + row, pixels.origin.1 + col, FWHM_PER_SIGMA * narrow.sqrt());
        BrightSoliton {
            row,
            col,
            micrometres: Micrometres::new([row, col, width], self.pixel_size),
            height: pixels.unit * top * spreading,
            width,
            length: FWHM_PER_SIGMA * wide.sqrt(),
            angle: half_turn_degrees(axes.angle + std::f64::consts::FRAC_PI_2),
            significance,
        }
    }
}

/// The pixels above `level` that are joined to `top`.
fn patch_above(heights: &Array2<f64>, top: (usize, usize), level: f64) -> Vec<(usize, usize)> {
    let (mut patch, mut seen, mut visited) = (vec![top], HashSet::from([top]), 0);
    while let Some(&(row, col)) = patch.get(visited) {
        let around = [
            (row.wrapping_sub(1), col),
            (row + 1, col),
            (row, col.wrapping_sub(1)),
            (row, col + 1),
        ];
        let is_above = |pixel| heights.get(pixel).is_some_and(|&height| height > level);
        patch.extend(around.into_iter().filter(|&pixel| is_above(pixel) && seen.insert(pixel)));
        visited += 1;
    }
    patch
}
