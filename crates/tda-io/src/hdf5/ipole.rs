//! The images of the ray tracer ipole, turned so that row 0 is south.

use ndarray::Array2;

use super::{Hdf5, invalid};
use crate::planes::Planes;
use crate::selection::Wanted;
use crate::{ReadError, Reader, Sky, Stokes};

/// `None` if the file is not ipole's, or the dataset is not one of its images.
pub(super) fn open(file: &Hdf5, wanted: Wanted, _: &Reader) -> Result<Option<Planes>, ReadError> {
    if !file.has("header/camera/dx") {
        return Ok(None);
    }
    let name = wanted.name.unwrap_or(if file.has("pol") { "pol" } else { "unpol" });
    if name.contains('/') || !file.has(name) {
        return Ok(None);
    }
    let array = file.array(name)?;
    let (cols, rows, planes) = match array.shape[..] {
        [cols, rows] => (cols, rows, 1),
        [cols, rows, planes] => (cols, rows, planes),
        _ => return Ok(None),
    };
    let stokes = wanted.stokes.unwrap_or(Stokes::I);
    if stokes as usize >= planes {
        return Err(ReadError::NoStokes(stokes));
    }
    let number = |path: &str| match file.array(path).and_then(|array| array.values()).as_deref() {
        Ok(&[value]) => Ok(value),
        _ => Err(invalid(format!("it is from ipole, but has no number at {path}"))),
    };
    // The others, such as the optical depth, are not intensities.
    let mut scale = if matches!(name, "pol" | "unpol") { number("header/scale")? } else { 1.0 };
    if matches!(stokes, Stokes::Q | Stokes::U) && has_angles_from_west(file)? {
        scale = -scale;
    }
    let stored = array.values()?;
    let values = Array2::from_shape_fn((rows, cols), |(row, col)| {
        stored[(col * rows + row) * planes + stokes as usize] * scale
    });
    let radians = number("header/units/L_unit")? / number("header/dsource")?;
    let step = |field: f64, pixels: usize| {
        (field * radians).to_degrees() * tda_sky::MICROARCSECONDS_PER_DEGREE / pixels as f64
    };
    let (height, width) = (number("header/camera/dy")?, number("header/camera/dx")?);
    let (sky, time) =
        (Sky::with_scale(step(height, rows), step(width, cols)), number("header/t").ok());
    Ok(Some(Planes::single(values).on_sky(sky).timed(move |_| time)))
}

fn has_angles_from_west(file: &Hdf5) -> Result<bool, ReadError> {
    let Ok(dataset) = file.file.dataset("header/evpa_0") else { return Ok(false) };
    let is_short = dataset.shape().is_ok_and(|shape| shape.iter().all(|&len| len == 1))
        && dataset.element_size().is_ok_and(|size| size <= 1024);
    let text = is_short.then(|| dataset.read_string().ok()).flatten().unwrap_or_default().concat();
    match text.trim_matches([' ', '\0']) {
        "N" | "n" => Ok(false),
        "W" | "w" => Ok(true),
        _ => Err(invalid(format!("it is from ipole, but its evpa_0 is {text:?}, not N or W"))),
    }
}
