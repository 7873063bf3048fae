//! eht-imaging's movies: a stack for each polarisation, whose row 0 is north.

use super::attributes::floats;
use super::{Hdf5, invalid};
use crate::planes::Planes;
use crate::selection::Wanted;
use crate::{ReadError, Reader, Sky, Stokes};

const STOKES: [&str; 4] = ["I", "Q", "U", "V"];
const CIRCULAR: [&str; 4] = ["RR", "LL", "RL", "LR"];

/// `None` if the file is no such movie, or the dataset is not one of its stacks.
pub(super) fn open(
    file: &Hdf5,
    wanted: Wanted,
    reader: &Reader,
) -> Result<Option<Planes>, ReadError> {
    let of_dataset = file.file.dataset("header").and_then(|header| header.attrs());
    let header = of_dataset.or_else(|_| file.file.group("header")?.attrs()).unwrap_or_default();
    let Some(radians) = header.get("psize").map(floats) else { return Ok(None) };
    let name = match (wanted.name, wanted.stokes) {
        (Some(name), _) if !STOKES.contains(&name) && !CIRCULAR.contains(&name) => return Ok(None),
        (Some(name), None) if file.has(name) => name,
        (None, None) if file.has("I") => "I",
        (_, None) => return Ok(None),
        (None | Some("I"), Some(stokes)) => STOKES[stokes as usize],
        (Some(name), Some(stokes)) if name == STOKES[stokes as usize] => name,
        (Some(_), Some(stokes)) => return Err(ReadError::NoStokes(stokes)),
    };
    let array = file.has(name).then(|| file.array(name)).transpose()?;
    let Some(array) = array.filter(|array| !array.shape.contains(&0)) else {
        return Err(ReadError::NoStokes(wanted.stokes.unwrap_or(Stokes::I)));
    };
    // The first axis is known to be time.
    let planes = array.planes(&reader.clone().stacks(true))?;
    let hours = if file.has("times") { file.array("times")?.values()? } else { Vec::new() };
    if !hours.is_empty() && hours.len() != planes.len {
        return Err(invalid(format!(
            "its movie has {} frames and {} times",
            planes.len,
            hours.len()
        )));
    }
    let sky = Sky::with_scale_in_radians(radians.first().copied().unwrap_or(0.0)).north_first(true);
    Ok(Some(planes.on_sky(sky).timed(move |index| hours.get(index).copied())))
}
