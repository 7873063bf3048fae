//! From camera frames to images that can be analysed.

use std::fmt;
use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, ArrayRef2, ArrayView2, Zip, s};
use rand::Rng;
use tda_core::Scalar;
use tda_core::options::check_finite;

use crate::numeric::stream;
use crate::{SolitonError, ThomasFermi, vector};

/// A region of interest. Results keep the coordinates of the whole image.
///
/// A range that ends at `usize::MAX` runs to the image's edge.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Region {
    /// The rows that are used.
    pub rows: Range<usize>,
    /// The columns that are used.
    pub cols: Range<usize>,
}

impl fmt::Display for Region {
    /// As NumPy writes a slice: `10:90,20:180`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rows, cols] = [&self.rows, &self.cols].map(|range| match range.end {
            usize::MAX => format!("{}:", range.start),
            end => format!("{}:{end}", range.start),
        });
        write!(f, "{rows},{cols}")
    }
}

/// The part of `image` in `region`, if there is one, and the position of its first pixel.
pub(crate) fn view<'a, A>(
    image: &'a ArrayRef2<A>,
    region: Option<&Region>,
) -> Result<(ArrayView2<'a, A>, (f64, f64)), SolitonError> {
    let Some(region @ Region { rows, cols }) = region else {
        return Ok((image.view(), (0.0, 0.0)));
    };
    let [rows, cols] = [(rows, image.nrows()), (cols, image.ncols())]
        .map(|(range, len)| range.start..if range.end == usize::MAX { len } else { range.end });
    if rows.is_empty() || cols.is_empty() || rows.end > image.nrows() || cols.end > image.ncols() {
        return Err(SolitonError::Region { region: region.clone(), shape: image.dim() });
    }
    Ok((image.slice(s![rows.clone(), cols.clone()]), (rows.start as f64, cols.start as f64)))
}

/// The optical density of an absorption image, −ln((atoms − dark)/(probe − dark)).
///
/// A pixel that is no brighter than the dark frame, in either exposure, says nothing about the
/// atoms. It is NaN, which masks it.
///
/// ```
/// use bec_solitons::frame::optical_density;
/// use ndarray::array;
///
/// let density = optical_density(&array![[60_u16, 5]], &array![[110, 110]], &array![[10, 10]])?;
/// assert_eq!(density[(0, 0)], 2f64.ln());
/// assert!(density[(0, 1)].is_nan());
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
///
/// # Errors
/// [`SolitonError::FrameShape`].
pub fn optical_density<A: Scalar>(
    atoms: &ArrayRef2<A>,
    probe: &ArrayRef2<A>,
    dark: &ArrayRef2<A>,
) -> Result<Array2<f64>, SolitonError> {
    for (frame, shape) in [("probe", probe.dim()), ("dark", dark.dim())] {
        if shape != atoms.dim() {
            return Err(SolitonError::FrameShape { frame, shape, atoms: atoms.dim() });
        }
    }
    Ok(Zip::from(atoms).and(probe).and(dark).map_collect(|atoms, probe, dark| {
        let (passed, sent) = (atoms.as_() - dark.as_(), probe.as_() - dark.as_());
        if passed > 0.0 && sent > 0.0 { (sent / passed).ln() } else { f64::NAN }
    }))
}

/// The probe and dark frames of a run of atom frames: of each kind none, one for all, or one for each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calibration {
    /// The probe frames.
    pub probe: Vec<Array2<f64>>,
    /// The dark frames. With none, the dark level is zero.
    pub dark: Vec<Array2<f64>>,
}

impl Calibration {
    /// The [`optical_density`] of atom frame number `index` out of `total`, if there is a probe frame.
    ///
    /// # Errors
    /// [`SolitonError::FrameCount`] or [`SolitonError::FrameShape`].
    pub fn density(
        &self,
        atoms: &ArrayRef2<f64>,
        index: usize,
        total: usize,
    ) -> Result<Option<Array2<f64>>, SolitonError> {
        let kinds = [("probe", &self.probe), ("dark", &self.dark)];
        let [probe, dark] = kinds.map(|(frame, frames)| match frames.len() {
            0 | 1 => Ok(frames.first()),
            count if count == total && index < total => Ok(frames.get(index)),
            count => Err(SolitonError::FrameCount { frame, count, atoms: total }),
        });
        match (probe?, dark?) {
            (Some(probe), Some(dark)) => optical_density(atoms, probe, dark).map(Some),
            (Some(probe), None) => {
                optical_density(atoms, probe, &Array2::zeros(atoms.dim())).map(Some)
            }
            (None, _) => Ok(None),
        }
    }
}

/// Whether `image` looks like a camera's counts, which are whole and not negative. An optical
/// density is neither.
pub fn is_counts<A: Scalar>(image: &ArrayRef2<A>) -> bool {
    image.iter().all(|pixel| pixel.as_() >= 0.0 && pixel.as_().fract() == 0.0)
}

/// Which of three images are the atom, probe and dark frames, if they are the counts of one
/// absorption shot: one is far darker than the others, and those two differ by the shadow of a cloud.
///
/// ```
/// use bec_solitons::{Simulator, frame};
///
/// let [atoms, probe, dark] = Simulator::new().photons(900.0).shot(0)?.frames.unwrap();
/// assert_eq!(frame::order_of_shot([&dark, &atoms, &probe]), Some([1, 2, 0]));
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
pub fn order_of_shot<A: Scalar>(images: [&ArrayRef2<A>; 3]) -> Option<[usize; 3]> {
    if !images.iter().all(|image| is_counts(image)) {
        return None;
    }
    let sums = images.map(|image| image.iter().map(|pixel| pixel.as_()).sum::<f64>());
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| sums[a].total_cmp(&sums[b]));
    let [dark, dimmer, brighter] = order;
    // The probe's power can change by more than a small cloud takes from it.
    [[dimmer, brighter, dark], [brighter, dimmer, dark]].into_iter().find(
        |&[atoms, probe, dark]| {
            let is_lit = sums[atoms] - sums[dark] > 0.25 * (sums[probe] - sums[dark]);
            let density = optical_density(images[atoms], images[probe], images[dark]);
            is_lit
                && density
                    .and_then(|density| ThomasFermi::new().fit(&density))
                    .is_ok_and(|cloud| cloud.offset.abs() < 0.5)
        },
    )
}

/// The paper's normalisation: `image` less `offset`, over its largest pixel. Masked pixels become
/// 0, the background. A fitted [`Cloud`](crate::Cloud) gives the offset where it is not known.
///
/// ```
/// use ndarray::array;
///
/// let image = array![[0.25, 0.75], [1.25, f64::NAN]];
/// assert_eq!(bec_solitons::frame::normalise(&image, 0.25)?, array![[0.0, 0.5], [1.0, 0.0]]);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
///
/// # Errors
/// [`SolitonError::NoCloud`] if no pixel is above the offset.
pub fn normalise<A: Scalar>(
    image: &ArrayRef2<A>,
    offset: f64,
) -> Result<Array2<f64>, SolitonError> {
    check_finite("the offset", offset)?;
    let shifted = without_offset(image, offset);
    let peak = positive_peak(shifted.iter().copied().fold(0.0, f64::max))?;
    Ok(shifted / peak)
}

/// `image` less `offset`, with masked pixels at 0.
pub(crate) fn without_offset<A: Scalar>(image: &ArrayRef2<A>, offset: f64) -> Array2<f64> {
    image.map(|pixel| pixel.as_() - offset).mapv_into(|x| if x.is_finite() { x } else { 0.0 })
}

pub(crate) fn positive_peak(peak: f64) -> Result<f64, SolitonError> {
    if peak > 0.0 {
        Ok(peak)
    } else {
        Err(SolitonError::NoCloud { reason: "nothing is above the offset" })
    }
}

/// The sum over the rows of `image` less `offset`. They are added in order, whatever the memory
/// order, so that the rounding is always the same.
pub(crate) fn column_sums<A: Scalar>(image: &ArrayRef2<A>, offset: f64) -> Array1<f64> {
    let mut sums = vec![0.0; image.ncols()];
    match image.as_slice() {
        Some(pixels) => dispatch!(vector::level(), _ => {
            for row in pixels.chunks_exact(image.ncols()) {
                for (sum, pixel) in sums.iter_mut().zip(row) {
                    *sum += pixel.as_() - offset;
                }
            }
        }),
        None => {
            for row in image.rows() {
                ndarray::aview_mut1(&mut sums)
                    .zip_mut_with(&row, |sum, pixel| *sum += pixel.as_() - offset);
            }
        }
    }
    sums.into()
}

/// `image` turned about its middle by `angle` degrees, with bilinear interpolation.
///
/// The result is large enough to hold all of it, and its corners are NaN.
pub fn rotate<A: Scalar>(image: &ArrayRef2<A>, angle: f64) -> Array2<f64> {
    let (rows, cols) = (image.nrows() as f64, image.ncols() as f64);
    let (sin, cos) = angle.to_radians().sin_cos();
    let extent =
        |along: f64, across: f64| (along * cos.abs() + across * sin.abs()).round() as usize;
    let middle = (0.5 * (rows - 1.0), 0.5 * (cols - 1.0));
    resample(image, (extent(rows, cols), extent(cols, rows)), middle, -angle)
}

/// The angle in [0, 360) by which the rotation test turns image number `index` under `seed`.
pub fn random_angle(seed: u64, index: usize) -> f64 {
    // The complement keeps these angles apart from a simulator's with the same seed.
    stream(!seed, index).random_range(0.0..360.0)
}

/// An image whose middle is at `centre` of `image`, and whose rows run in the direction `angle`.
pub(crate) fn resample<A: Scalar>(
    image: &ArrayRef2<A>,
    shape: (usize, usize),
    centre: (f64, f64),
    angle: f64,
) -> Array2<f64> {
    let (sin, cos) = angle.to_radians().sin_cos();
    // The two pixels around a position on one axis, and the share of the second.
    let around = |position: f64, len: usize| {
        (len > 0 && position >= -0.5 && position <= len as f64 - 0.5).then(|| {
            let position = position.clamp(0.0, len as f64 - 1.0);
            (
                position as usize,
                (position as usize + 1).min(len - 1),
                position - (position as usize) as f64,
            )
        })
    };
    let blend = |a: f64, b: f64, share: f64| if share > 0.0 { a + (b - a) * share } else { a };
    Array2::from_shape_fn(shape, |(row, col)| {
        let across = row as f64 - 0.5 * (shape.0 as f64 - 1.0);
        let along = col as f64 - 0.5 * (shape.1 as f64 - 1.0);
        let rows = around(centre.0 + along * sin + across * cos, image.nrows());
        let cols = around(centre.1 + along * cos - across * sin, image.ncols());
        let Some(((top, bottom, down), (left, right, aside))) = rows.zip(cols) else {
            return f64::NAN;
        };
        let on_row = |row| blend(image[(row, left)].as_(), image[(row, right)].as_(), aside);
        blend(on_row(top), on_row(bottom), down)
    })
}
