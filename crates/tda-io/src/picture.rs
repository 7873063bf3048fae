//! How a picture lies on the sky.

use crate::Sky;

/// The top of a picture is north and its left is east. The `orientation` of TIFF and EXIF says which
/// stored row and column those are.
pub(crate) fn sky(orientation: u64) -> Sky {
    let (north_first, west_first, rotation) = match orientation {
        2 => (true, true, 0.0),
        3 => (false, true, 0.0),
        4 => (false, false, 0.0),
        5 => (true, true, 90.0),
        6 => (true, false, -90.0),
        7 => (true, true, -90.0),
        8 => (true, false, 90.0),
        _ => (true, false, 0.0),
    };
    Sky::new().north_first(north_first).west_first(west_first).rotation(rotation)
}
