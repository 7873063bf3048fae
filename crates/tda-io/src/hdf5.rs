//! HDF5 datasets, and the images of the ray tracer ipole.

use std::ops::RangeInclusive;
use std::path::Path;

use hdf5_pure::{DType, Dataset, File};
use ndarray::Array2;

use crate::error::some_names;
use crate::layout::{Layout, check_claim, choose, count_values};
use crate::stream::Stream;
use crate::{Content, Frames, ReadError, Reader, Sky, Stokes};

/// Links can make a loop of groups, so a search for datasets must stop somewhere.
const MAX_SEARCHED: usize = 500;
/// A slab is large enough to spread the cost of finding its chunks, and takes at most 64 MB.
const SLAB_VALUES: RangeInclusive<usize> = 1 << 16..=1 << 23;

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format("HDF5", cause)
}

pub(crate) fn open(stream: Stream, path: &Path, reader: &Reader) -> Result<Frames, ReadError> {
    let file_len = stream.into_file("HDF5")?.get_ref().metadata()?.len();
    let file = File::open_streaming(path)
        .map_err(|error| invalid(format!("it is cut short or damaged ({error})")))?;
    let may_be_ipole = reader.dataset.is_none() && reader.content == Content::Image;
    if may_be_ipole && file.dataset("header/camera/dx").is_ok() {
        return ipole(&file, file_len, reader.stokes.unwrap_or(Stokes::I));
    }
    let dataset = match reader.dataset.as_ref().and_then(|name| file.dataset(name).ok()) {
        Some(dataset) => dataset,
        None => {
            let arrays = arrays(&file)?;
            file.dataset(&arrays[choose(&arrays, reader)?].0).map_err(invalid)?
        }
    };
    if let Ok(DType::Compound(_)) = dataset.dtype() {
        return Err(invalid("its values are complex or have named fields; save a plain array"));
    }
    let shape = shape(&dataset, file_len)?;
    let layout = Layout::new(&shape, reader)?;
    reader.unpolarised(frames(dataset, &shape, layout, reader.clone()))
}

/// Reads a stack in slabs of whole chunks, so that no chunk is decompressed once for each frame.
fn frames(
    dataset: Dataset,
    shape: &[usize],
    layout: Layout,
    reader: Reader,
) -> Result<Frames, ReadError> {
    let stack_axis = shape.iter().position(|&len| len > 1).filter(|_| layout.frames > 1);
    let chunk = dataset.chunk_shape().map_err(invalid)?;
    let chunk_depth = stack_axis.and_then(|axis| chunk?.get(axis).copied()).unwrap_or(1).max(1);
    let frames_in = |values: usize| (values / layout.frame_len().max(1)).max(1);
    let depth = frames_in(*SLAB_VALUES.start()).next_multiple_of(chunk_depth as usize);
    let depth = depth.min(frames_in(*SLAB_VALUES.end()));

    let mut start = vec![0; shape.len()];
    let mut count = Vec::from_iter(shape.iter().map(|&len| len as u64));
    let (mut slab, mut held) = (Vec::new(), 0..0);
    Ok(Frames::new(layout.frames, move |index| {
        if !held.contains(&index) {
            held = index..layout.frames.min((index / depth + 1) * depth);
            if let Some(axis) = stack_axis {
                (start[axis], count[axis]) = (index as u64, held.len() as u64);
            }
            slab = dataset.read_f64_region(&start, &count).map_err(invalid)?;
        }
        let values = match held.len() {
            1 => std::mem::take(&mut slab),
            _ => {
                slab.chunks(layout.frame_len()).nth(index - held.start).unwrap_or_default().to_vec()
            }
        };
        layout.frame(values, &reader)
    }))
}

fn shape(dataset: &Dataset, file_len: u64) -> Result<Vec<usize>, ReadError> {
    let shape = dataset.shape().map_err(invalid)?;
    check_claim(shape.iter().fold(1, |count, &len| count.saturating_mul(len)), file_len)?;
    Ok(shape.into_iter().map(|len| len as usize).collect())
}

/// The paths of the datasets that are not scalars, with their numbers of axes.
fn arrays(file: &File) -> Result<Vec<(String, usize)>, ReadError> {
    let (mut arrays, mut groups, mut searched) = (Vec::new(), vec![String::new()], 0);
    while let Some(prefix) = groups.pop() {
        let group = file.group(&format!("/{prefix}")).map_err(invalid)?;
        for name in group.datasets().map_err(invalid)?.into_iter().take(MAX_SEARCHED) {
            let axes = group.dataset(&name).and_then(|dataset| dataset.shape()).map_err(invalid)?;
            arrays.extend((!axes.is_empty()).then(|| (format!("{prefix}{name}"), axes.len())));
        }
        let inner = group.groups().map_err(invalid)?;
        groups.extend(inner.iter().rev().map(|name| format!("{prefix}{name}/")));
        searched += 1;
        if searched + arrays.len() > MAX_SEARCHED {
            let found = some_names(arrays.into_iter().map(|(name, _)| name));
            return Err(ReadError::SeveralDatasets { found });
        }
    }
    Ok(arrays)
}

/// One polarisation in Jy a pixel, turned so that row 0 is south.
fn ipole(file: &File, file_len: u64, stokes: Stokes) -> Result<Frames, ReadError> {
    let scalar = |name: &str| {
        let values = file
            .dataset(name)
            .ok()
            .filter(|dataset| dataset.shape().is_ok_and(|shape| shape.iter().all(|&len| len == 1)));
        let value = values.and_then(|dataset| dataset.read_f64().ok()?.first().copied());
        value.ok_or_else(|| invalid(format!("it is from ipole, but has no number at {name}")))
    };
    let dataset = file.dataset("pol").or_else(|_| file.dataset("unpol")).map_err(invalid)?;
    let shape = shape(&dataset, file_len)?;
    let (cols, rows, planes) = match shape[..] {
        [cols, rows] => (cols, rows, 1),
        [cols, rows, planes] => (cols, rows, planes),
        _ => return Err(ReadError::Shape { shape }),
    };
    if stokes as usize >= planes {
        return Err(ReadError::NoStokes(stokes));
    }
    let count = count_values(&shape)?;
    let stored = dataset.read_f64().map_err(invalid)?;
    if stored.len() != count {
        return Err(ReadError::CutShort);
    }
    let scale = scalar("header/scale")?;
    let values = Array2::from_shape_fn((rows, cols), |(row, col)| {
        stored[(col * rows + row) * planes + stokes as usize] * scale
    });
    let radians = scalar("header/units/L_unit")? / scalar("header/dsource")?;
    let step = |field: f64, pixels: usize| (field * radians).to_degrees() * 3.6e9 / pixels as f64;
    let (height, width) = (scalar("header/camera/dy")?, scalar("header/camera/dx")?);
    Ok(Frames::single(values).on_sky(Sky::with_scale(step(height, rows), step(width, cols))))
}
