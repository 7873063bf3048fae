//! The image as the methods see it: blanks filled, blurred to a beam and cropped to a field.

use ndarray::{Array2, ArrayRef2, s};
use tda_core::Scalar;
use tda_core::options::{check_positive, check_range};

use crate::background::Background;
use crate::numeric::{fold_lanes, larger};
use crate::{Beam, RingError, Sky, SkyLength, padding};

/// The most pixels on a side of a simulated image, or of a field that is larger than its image.
pub const MAX_SIDE: usize = 8192;

/// The degrees by which the axes may miss a right angle.
const MAX_SKEW: f64 = 0.5;

/// The options that both methods share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Framing {
    pub(crate) sky: Sky,
    pub(crate) field_of_view: Option<SkyLength>,
    pub(crate) beam: Option<Beam>,
}

/// What blank pixels hold, and all that lies beyond the image.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Empty {
    Zero,
    /// The level of the image's own sky, so that a pedestal has no edge. Padding gets it too.
    Sky,
}

/// An image with its blanks filled, and with any blur and crop applied.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The pixels. Negative ones are kept.
    pub pixels: Array2<f64>,
    /// The `(row, col)` of the first pixel in the input; negative where the field was padded.
    pub origin: (isize, isize),
    /// How the pixels lie on the sky.
    pub sky: Sky,
    /// The beam with which they were blurred.
    pub beam: Option<Beam>,
    /// The brightest pixel, or zero if none is positive.
    pub peak: f64,
    /// The sum of the positive pixels.
    pub flux: f64,
    /// The size of the sum of the negative pixels.
    pub negative_flux: f64,
}

impl Framing {
    pub(crate) fn check(&self) -> Result<(), RingError> {
        let (height, width) = self.sky.pixel_height_and_width();
        check_range("the rotation of the axes", self.sky.rotation % 360.0, -360.0..=360.0)?;
        check_positive("a pixel's width", width)?;
        check_positive("a pixel's height", height)?;
        check_range("a pixel's width over its height", width / height, 0.01..=100.0)?;
        if self.sky.skew.abs() > MAX_SKEW {
            return Err(RingError::Skewed { degrees: self.sky.skew });
        }
        self.beam.as_ref().map_or(Ok(()), Beam::check)?;
        check_positive("the field of view", self.field_of_view.map_or(1.0, |side| side.value()))?;
        Ok(())
    }

    pub(crate) fn frame<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        empty: Empty,
    ) -> Result<Frame, RingError> {
        self.check()?;
        let (rows, cols) = image.dim();
        if image.is_empty() {
            return Err(RingError::Empty { rows, cols });
        }
        let beam = self.beam.filter(|beam| beam.major.value() > 0.0);
        let blur = beam.map(|beam| beam.in_pixels(&self.sky, (rows, cols))).transpose()?;
        let field = self.field_of_view.map(|side| self.field(side, (rows, cols))).transpose()?;

        let mut values: Vec<f64> = match image.as_slice() {
            Some(values) => values.iter().map(|value| value.as_()).collect(),
            None => image.iter().map(|value| value.as_()).collect(),
        };
        let size = fold_lanes(&values, f64::abs, |a, b| a + b);
        let is_needed = size.is_nan() || blur.is_some() || field.is_some();
        let level = match empty {
            Empty::Zero => None,
            Empty::Sky => padding::fill(&mut values, cols)
                .or_else(|| is_needed.then(|| Background::of_pixels(&values).level)),
        };
        let level = level.unwrap_or(0.0);
        if size.is_nan() {
            values.iter_mut().filter(|value| value.is_nan()).for_each(|blank| *blank = level);
        }
        let mut pixels = Array2::from_shape_vec((rows, cols), values).expect("one value a pixel");
        if !size.is_finite() {
            check_flux(&pixels)?;
        }
        if let Some(blur) = blur {
            pixels -= level;
            pixels = blur.blur(&pixels)? + level;
        }
        let (pixels, origin) = match field {
            Some(shape) => centred(&pixels, shape, level),
            None => (pixels, (0, 0)),
        };
        let values = pixels.as_slice().expect("frames are built in row-major order");
        let peak = fold_lanes(values, |pixel| pixel, larger);
        let [flux, negative_flux] =
            [1.0, -1.0].map(|sign| fold_lanes(values, |it| larger(sign * it, 0.0), |a, b| a + b));
        Ok(Frame { pixels, origin, sky: self.sky, beam, peak, flux, negative_flux })
    }

    /// The rows and columns of a square field about an image of this shape.
    fn field(
        &self,
        side: SkyLength,
        (rows, cols): (usize, usize),
    ) -> Result<(usize, usize), RingError> {
        let (name, (height, width)) = ("the field of view", self.sky.pixel_height_and_width());
        let side = side.on(&self.sky, name)?;
        check_shape(name, side / height, side / width, MAX_SIDE.max(rows.min(cols)))
    }
}

pub(crate) fn check_shape(
    name: &'static str,
    rows: f64,
    cols: f64,
    most: usize,
) -> Result<(usize, usize), RingError> {
    let (rows, cols) = (rows.round(), cols.round());
    if [rows, cols].iter().all(|side| (1.0..=most as f64).contains(side)) {
        Ok((rows as usize, cols as usize))
    } else {
        Err(RingError::FieldSize { name, rows, cols, most })
    }
}

fn check_flux(pixels: &Array2<f64>) -> Result<(), RingError> {
    if pixels.fold(0.0, |sum, pixel| sum + pixel.abs()).is_finite() {
        return Ok(());
    }
    let largest = pixels.indexed_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    let ((row, col), &value) = largest.expect("the image is not empty");
    Err(RingError::InfiniteFlux { row, col, value })
}

/// The middle `rows` by `cols` pixels, with `level` beyond the image, and the position of the first.
fn centred(
    image: &Array2<f64>,
    (rows, cols): (usize, usize),
    level: f64,
) -> (Array2<f64>, (isize, isize)) {
    let overlap = |have: usize, want: usize| {
        let (from, to) = (have.saturating_sub(want) / 2, want.saturating_sub(have) / 2);
        let len = have.min(want);
        (from..from + len, to..to + len, from as isize - to as isize)
    };
    let (from_rows, to_rows, row) = overlap(image.nrows(), rows);
    let (from_cols, to_cols, col) = overlap(image.ncols(), cols);
    let mut pixels = Array2::from_elem((rows, cols), level);
    pixels.slice_mut(s![to_rows, to_cols]).assign(&image.slice(s![from_rows, from_cols]));
    (pixels, (row, col))
}

impl Frame {
    /// The negative flux over the sum of both fluxes: 0 with no negative pixel, and about ½ in
    /// pure noise.
    pub fn negative_fraction(&self) -> f64 {
        let both = self.flux + self.negative_flux;
        if both > 0.0 { self.negative_flux / both } else { 0.0 }
    }

    /// The pixels in row-major order.
    pub(crate) fn values(&self) -> &[f64] {
        self.pixels.as_slice().expect("frames are built in row-major order")
    }

    pub(crate) fn sum_of(&self, term: impl Fn(f64) -> f64) -> f64 {
        fold_lanes(self.values(), term, |a, b| a + b)
    }
}
