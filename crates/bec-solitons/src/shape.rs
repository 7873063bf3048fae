//! Choosing a cloud's shape.
//!
//! Each shape is fitted to a binned copy of the cloud, starting from the plain Thomas-Fermi fit.
//! The one that is chosen there is fitted again to every pixel. Solitons and vortices are masked: a
//! stripe on its flank makes a condensate look peaked, as a thermal cloud is.

mod profiles;
mod results;
mod trial;

use std::f64::consts::{FRAC_PI_2, TAU};

use ndarray::{ArrayRef2, AsArray, Ix2};
use tda_core::{Scalar, batch};

use crate::error::check_pixel_size;
use crate::fit::{Cells, Fitted, LEAST_GAIN, NO_SHAPE};
use crate::numeric::half_turn_degrees;
use crate::{Cloud, Detector, LineCloud, SolitonError, ThomasFermi};
use profiles::Profile;
pub use results::{CloudFit, LineFit, Shape, Thermal};
use trial::{Grid, Trial};

/// The binned copy has about this many cells to the cloud's mean radius, and reaches this many
/// radii from its centre.
const CELLS_PER_RADIUS: f64 = 10.0;
const REACH: f64 = 3.0;

/// The σ of the Gaussian that is most like a Thomas-Fermi cloud, as a share of its radius.
const SIGMA_PER_RADIUS: f64 = 0.45;

/// A thermal cloud has a σ of at least this share of its condensate's radius. A narrower Gaussian
/// only takes up the blur of the optics.
const LEAST_THERMAL_WIDTH: f64 = 0.6;

/// Its σ is at most this share of the frame. A wider Gaussian is an uneven background.
const MOST_THERMAL_WIDTH: f64 = 0.4;

/// Each part of a bimodal cloud has at least this share of the atoms.
const LEAST_FRACTION: f64 = 0.01;

/// A flat cloud's wall falls from 90% to 10% within half of its radius. A Thomas-Fermi cloud has a
/// steepness of about 4.
const LEAST_STEEPNESS: f64 = 9.0;

/// Fits a cloud with whichever [`Shape`] suits it, and gives the condensate's own radii.
///
/// A shape with more parameters is chosen only if it fits clearly better. Frames are cleaned as for
/// a [`ThomasFermi`] fit, and a cloud of that shape gets exactly that fit.
///
/// ```
/// use bec_solitons::{CloudFitter, Shape, Simulator};
///
/// let shot = Simulator::new().solitons(0).thermal(0.3).shot(0)?;
/// let fit = CloudFitter::new().fit(&shot.image)?;
/// assert_eq!(fit.shape, Shape::Bimodal);
/// assert!((fit.cloud.long_radius / shot.cloud.long_radius - 1.0).abs() < 0.03);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct CloudFitter {
    plain: ThomasFermi,
    shape: Option<Shape>,
    pixel_size: Option<f64>,
}

impl CloudFitter {
    /// Chooses the shape, and fits the offset, on the whole image.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how the cloud is found: with a known offset, or in a region of interest.
    pub fn thomas_fermi(self, plain: ThomasFermi) -> Self {
        Self { plain, ..self }
    }

    /// Fits this shape, whichever suits the cloud. A bimodal fit to a cloud that has only one of the
    /// two parts gives that part, and a condensate fraction of 1 or 0.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// The side of a pixel at the atoms, in µm. Results then have their radii in µm too.
    pub fn pixel_size(self, micrometres: f64) -> Self {
        Self { pixel_size: Some(micrometres), ..self }
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        self.plain.check()?;
        check_pixel_size(self.pixel_size)
    }

    /// The cloud in `image`.
    ///
    /// # Errors
    /// As for [`ThomasFermi::fit`], and [`SolitonError::NoCloud`] if a given shape does not fit.
    pub fn fit<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<CloudFit, SolitonError> {
        self.check()?;
        let fitted = self.plain.solve(image)?;
        let trial = match self.shape {
            Some(Shape::ThomasFermi) => start(&fitted, Shape::ThomasFermi),
            _ => self.best_trial(&fitted)?,
        };
        self.report(fitted, &trial)
    }

    /// The cloud in each image, in order. With the `rayon` feature they run in parallel.
    pub fn fit_each<'a, A: Scalar>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Vec<Result<CloudFit, SolitonError>> {
        batch::map(&batch::views(images), |image| self.fit(image))
    }

    /// [`ThomasFermi::fit_column_sums`], with the radius in µm.
    ///
    /// # Errors
    /// As for that.
    pub fn fit_column_sums<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
    ) -> Result<LineFit, SolitonError> {
        self.check()?;
        let LineCloud { centre, radius, peak, offset } = self.plain.fit_column_sums(image)?;
        let radius_um = self.pixel_size.map(|size| size * radius);
        Ok(LineFit { col: centre, radius, peak, offset, radius_um })
    }

    fn best_trial(&self, fitted: &Fitted) -> Result<Trial, SolitonError> {
        let (cloud, holds_offset) = (&fitted.cloud, self.plain.offset.is_some());
        let smooth = Detector::new().mask_excitations(fitted)?;
        let side = ((cloud.long_radius * cloud.short_radius).sqrt() / CELLS_PER_RADIUS)
            .min(0.3 * cloud.short_radius);
        let Cells { values: cells, corner, side } =
            Cells::around(smooth.view(), cloud, |angle| REACH * cloud.reach(angle), side, 8);
        let coarse =
            Grid { values: cells.view(), corner, step: side, holds_offset, precision: 1.0 };
        let fine = Grid {
            values: smooth.view(),
            corner: (0.0, 0.0),
            step: 1.0,
            holds_offset,
            precision: 0.05,
        };
        let fit = |shape| start(fitted, shape).fitted_to(&coarse);
        let refine = |trial: &Trial| match trial.shape {
            Shape::ThomasFermi => start(fitted, Shape::ThomasFermi),
            _ => trial.fitted_to(&fine),
        };
        if let Some(shape @ (Shape::Thermal | Shape::Flat)) = self.shape {
            return Ok(refine(&fit(shape)));
        }

        let (condensate, thermal) = (fit(Shape::ThomasFermi), fit(Shape::Thermal));
        let is_peaked = thermal.squares < condensate.squares;
        let simple = if is_peaked { &thermal } else { &condensate };
        let bimodal =
            [&thermal, &condensate].map(|single| bimodal_start(single).fitted_to(&coarse));
        let flat = (self.shape.is_none() && !is_peaked).then(|| fit(Shape::Flat));
        let count = cells.iter().filter(|cell| !cell.is_nan()).count() as f64;
        let is_needed =
            |rich: &Trial| simple.squares - rich.squares > LEAST_GAIN * rich.squares / count;
        let richer = bimodal.into_iter().chain(flat);
        let richer = richer
            .filter(|rich| self.admits(rich, is_needed(rich), fitted))
            .min_by(|a, b| a.squares.total_cmp(&b.squares));
        let refined = richer.and_then(|rich| {
            Some(refine(&rich)).filter(|refined| self.admits(refined, is_needed(&rich), fitted))
        });
        Ok(refined.unwrap_or_else(|| refine(simple)))
    }

    /// Whether a bimodal or flat trial can stand. Where the cloud has only one of the two parts, the
    /// other is free to go negative, or to pass for the background.
    fn admits(&self, trial: &Trial, is_needed: bool, fitted: &Fitted) -> bool {
        match self.shape {
            None => is_needed && is_physical(trial, fitted),
            Some(_) => is_physical(trial, fitted) || is_needed && has_wings(trial),
        }
    }

    fn report(&self, fitted: Fitted, trial: &Trial) -> Result<CloudFit, SolitonError> {
        let pixels = &fitted.pixels;
        let (sum, squares) = trial.sum_and_squares(pixels);
        let (summed_density, residual) =
            (pixels.unit * sum, pixels.unit * (squares / pixels.count).sqrt());

        let (condensate, thermal) = parts(trial);
        let [_, along, across] = condensate.or(thermal).unwrap_or_default();
        let is_turned = across > along;
        let long_first =
            |[peak, a, b]: [f64; 3]| if is_turned { [peak, b, a] } else { [peak, a, b] };
        let [peak, long_radius, short_radius] = condensate.map(long_first).unwrap_or_default();
        let thermal = thermal.map(long_first).map(|[peak, sigma_along, sigma_across]| Thermal {
            peak: peak * pixels.unit,
            sigma_along,
            sigma_across,
        });
        let angle = half_turn_degrees(trial.angle + if is_turned { FRAC_PI_2 } else { 0.0 });
        let (row, col, offset) = (trial.centre.0, trial.centre.1, trial.offset);
        let cloud = match trial.shape {
            Shape::ThomasFermi => fitted.cloud,
            _ => Cloud { row, col, long_radius, short_radius, angle, peak, offset },
        };
        let condensate_fraction = condensate_fraction(trial);
        let is_sound =
            (0.0..=1.0).contains(&condensate_fraction) && (along * across + residual).is_finite();
        if !is_sound {
            return Err(NO_SHAPE);
        }
        let cloud = self.plain.report(&Fitted { cloud, ..fitted });
        let [long_radius_um, short_radius_um] = [cloud.long_radius, cloud.short_radius]
            .map(|radius| self.pixel_size.map(|size| size * radius));
        Ok(CloudFit {
            shape: self.shape.unwrap_or(trial.shape),
            cloud,
            condensate_fraction,
            thermal,
            summed_density,
            residual,
            long_radius_um,
            short_radius_um,
        })
    }
}

/// The cloud of this shape that is most like the plain fit.
fn start(fitted: &Fitted, shape: Shape) -> Trial {
    let Cloud { row, col, long_radius, short_radius, angle, peak, offset } = fitted.cloud;
    let part = |height: f64, size: f64| {
        vec![height * peak, (size * long_radius).ln(), (size * short_radius).ln()]
    };
    let own = match shape {
        Shape::Thermal => part(1.1, SIGMA_PER_RADIUS),
        // With a power of 4 and a steepness of 12.
        Shape::Flat => [part(0.8, 0.72), vec![-2.5, -3.5]].concat(),
        _ => part(1.0, 1.0),
    };
    Trial {
        shape,
        centre: (row, col),
        angle: angle.to_radians(),
        own,
        offset,
        squares: f64::INFINITY,
    }
}

/// A small condensate on a thermal fit, or low thermal wings on a Thomas-Fermi one.
fn bimodal_start(single: &Trial) -> Trial {
    let scales: [(f64, f64); 2] = match single.shape {
        Shape::Thermal => [(0.5, 1.1), (0.65, 1.25)],
        _ => [(0.85, 0.9), (0.15, 0.8)],
    };
    let own = &single.own;
    let part =
        |(height, size): (f64, f64)| [height * own[0], own[1] + size.ln(), own[2] + size.ln()];
    Trial { shape: Shape::Bimodal, own: scales.map(part).concat(), ..*single }
}

/// The peak and the two lengths of the condensate, and of the thermal cloud.
fn parts(trial: &Trial) -> (Option<[f64; 3]>, Option<[f64; 3]>) {
    let part = |first: usize| {
        Some([trial.own[first], trial.own[first + 1].exp(), trial.own[first + 2].exp()])
    };
    match trial.shape {
        Shape::Thermal => (None, part(0)),
        Shape::Bimodal => (part(0), part(3)),
        _ => (part(0), None),
    }
}

fn condensate_fraction(trial: &Trial) -> f64 {
    let (condensate, thermal) = parts(trial);
    let atoms =
        |part: Option<[f64; 3]>| part.map_or(0.0, |part| TAU * part.iter().product::<f64>());
    let condensed = atoms(condensate) / 5.0;
    condensed / (condensed + atoms(thermal))
}

/// Whether both parts have atoms, and the Gaussian is wider than the condensate.
fn has_wings(trial: &Trial) -> bool {
    let (Some([peak, long, short]), Some([wings, along, across])) = parts(trial) else {
        return false;
    };
    let widths = SIGMA_PER_RADIUS.powi(2) * long * short..f64::INFINITY;
    peak > 0.0 && wings > 0.0 && widths.contains(&(along * across))
}

fn is_physical(trial: &Trial, fitted: &Fitted) -> bool {
    let frame = fitted.pixels.shape.0.max(fitted.pixels.shape.1) as f64;
    match (trial.profile(), parts(trial)) {
        (Profile::Flat { steepness, .. }, _) => steepness >= LEAST_STEEPNESS,
        (_, (Some([peak, long, short]), Some([_, along, across]))) => {
            peak > 0.0
                && (LEAST_FRACTION..=1.0 - LEAST_FRACTION).contains(&condensate_fraction(trial))
                && along * across >= LEAST_THERMAL_WIDTH.powi(2) * long * short
                && along * across <= (MOST_THERMAL_WIDTH * frame).powi(2)
        }
        _ => true,
    }
}
