//! How a FITS image lies on the sky, by the standard's linear world coordinates (Greisen and
//! Calabretta 2002). Where cards conflict, the one that WCSLIB follows wins.

use tda_sky::{MICROARCSECONDS_PER_DEGREE as DEGREE, microarcseconds};

use super::header::Header;
use super::projection::local_axes;
use crate::Sky;

/// Steps to the next column and to the next row, in µas, in each of two coordinates.
pub(super) type Matrix = [[f64; 2]; 2];

/// On axes with neither a type nor a unit, a step this long counts pixels and not degrees.
const MAX_UNNAMED_STEP: f64 = 0.1 * DEGREE;
/// Skew below this many degrees is the rounding of a header's digits.
const MIN_SKEW: f64 = 0.01;

fn is_longitude(name: &str) -> bool {
    name == "RA" || (name.len() == 4 && (name.ends_with("LON") || name.ends_with("LN")))
}

fn is_latitude(name: &str) -> bool {
    name == "DEC" || (name.len() == 4 && (name.ends_with("LAT") || name.ends_with("LT")))
}

pub(super) fn is_celestial(name: &str) -> bool {
    is_longitude(name) || is_latitude(name)
}

/// An entry of the `PC` or `CD` matrix, in the standard's spelling or a draft's.
pub(super) fn entry(header: Header, matrix: &str, i: usize, j: usize) -> Option<f64> {
    let spellings = [format!("{i}_{j}"), format!("{i:03}{j:03}"), format!("{i:02}_{j:02}")];
    spellings.iter().find_map(|indices| header.number(&format!("{matrix}{indices}")))
}

/// The sky at the middle of an image of this shape. Axes that are not on the sky give the default.
pub(super) fn sky(header: Header, shape: (usize, usize)) -> Sky {
    read(header, shape).unwrap_or_default()
}

fn read(header: Header, (rows, cols): (usize, usize)) -> Option<Sky> {
    let types = [1, 2].map(|number| header.axis_type(number));
    let names = [0, 1].map(|axis| types[axis].first().map(String::as_str));
    let units = [1, 2].map(|number| header.text(&format!("CUNIT{number}")));
    let is_swapped = names[0].is_some_and(is_latitude) || names[1].is_some_and(is_longitude);
    let (longitude, latitude) = if is_swapped { (1, 0) } else { (0, 1) };
    let is_celestial = names.iter().flatten().any(|name| is_celestial(name));
    let is_on_sky = match is_celestial {
        true => {
            names[longitude].is_none_or(is_longitude) && names[latitude].is_none_or(is_latitude)
        }
        // Offsets have names of their writer's choosing, and only a unit tells them from pixels.
        false => (0..2).all(|axis| names[axis].is_none() || units[axis].is_some()),
    };
    let sizes = units.map(|unit| microarcseconds(unit.unwrap_or("deg")));
    let is_known = sizes.iter().all(Option::is_some);
    let sizes = sizes.map(|size| size.unwrap_or(DEGREE));
    let has_units = units.iter().any(Option::is_some);
    let linear =
        linear(header, sizes, latitude, is_celestial && has_units).filter(|_| is_on_sky)?;
    let longest = linear.as_flattened().iter().fold(0.0, |longest, step| step.abs().max(longest));
    if !is_celestial && !has_units && longest >= MAX_UNNAMED_STEP {
        return None;
    }
    let plane = [linear[longitude], linear[latitude]];
    if !is_celestial {
        return from_steps(plane).filter(|_| is_known);
    }
    let card = |keyword: &str, axis: usize| header.number(&format!("{keyword}{}", axis + 1));
    // FITS counts pixels from 1.
    let [col, row] = [(0, cols), (1, rows)]
        .map(|(axis, len)| (len as f64 + 1.0) / 2.0 - card("CRPIX", axis).unwrap_or(0.0));
    let middle = plane.map(|steps| (steps[0] * col + steps[1] * row) / DEGREE);
    let reference_latitude = card("CRVAL", latitude).unwrap_or(0.0) * sizes[latitude] / DEGREE;
    let pole = [("LONPOLE", 3), ("LATPOLE", 4)].map(|(keyword, parameter)| {
        header.number(&format!("PV{}_{parameter}", longitude + 1)).or(header.number(keyword))
    });
    let code = [longitude, latitude].iter().find_map(|&axis| types[axis].get(1));
    let lambda = header.number(&format!("PV{}_1", latitude + 1)).unwrap_or(1.0);
    let local =
        local_axes((code.map_or("", String::as_str), lambda), middle, reference_latitude, pole);
    let Some(local) = local.filter(|_| is_known) else {
        // The size of a pixel is unknown, but not which way its sides run.
        let mut sky = from_steps(plane)?;
        sky.pixel_scale = None;
        return Some(sky);
    };
    from_steps(local.map(|[x, y]| [0, 1].map(|j| x * plane[0][j] + y * plane[1][j])))
}

/// The steps by the axis's number, given the sizes of the axes' units. A header with no card for
/// them has none, unless `has_default`.
fn linear(header: Header, sizes: [f64; 2], latitude: usize, has_default: bool) -> Option<Matrix> {
    let cards = |matrix| {
        let entries = [1, 2].map(|i| [1, 2].map(|j| entry(header, matrix, i, j)));
        entries.as_flattened().iter().any(Option::is_some).then_some(entries)
    };
    let given = [1, 2].map(|number| header.number(&format!("CDELT{number}")));
    let increments = [0, 1].map(|i| given[i].unwrap_or(1.0) * sizes[i]);
    let matrix = |entry: &dyn Fn(usize, usize) -> f64| [0, 1].map(|i| [0, 1].map(|j| entry(i, j)));
    if let Some(pc) = cards("PC") {
        Some(matrix(&|i, j| increments[i] * pc[i][j].unwrap_or(if i == j { 1.0 } else { 0.0 })))
    } else if let Some(cd) = cards("CD") {
        Some(matrix(&|i, j| sizes[i] * cd[i][j].unwrap_or(0.0)))
    } else if has_default || given.iter().any(Option::is_some) {
        let turn = header.number(&format!("CROTA{}", latitude + 1)).unwrap_or(0.0);
        let (sin, cos) = turn.to_radians().sin_cos();
        let across = |i| if i == latitude { sin } else { -sin };
        Some(matrix(&|i, j| increments[j] * if i == j { cos } else { across(i) }))
    } else {
        None
    }
}

/// The sky whose steps are these, east and north.
fn from_steps(steps: Matrix) -> Option<Sky> {
    let [[east_col, east_row], [north_col, north_row]] = steps;
    let determinant = east_col * north_row - east_row * north_col;
    if !determinant.is_normal() {
        return None;
    }
    let north_first = north_row < 0.0;
    let up = if north_first { -1.0 } else { 1.0 };
    let mut sky = Sky::with_scale(east_row.hypot(north_row), east_col.hypot(north_col))
        .north_first(north_first)
        .west_first((determinant < 0.0) == north_first)
        .rotation((up * east_row).atan2(up * north_row).to_degrees() + 0.0);
    let skew = (east_col * east_row + north_col * north_row).atan2(determinant.abs()).to_degrees();
    sky.skew = if skew.abs() < MIN_SKEW { 0.0 } else { skew };
    Some(sky)
}
