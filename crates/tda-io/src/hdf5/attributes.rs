//! Numbers that are attached to groups and datasets, such as labscript's globals.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use hdf5_pure::AttrValue;

use super::{Hdf5, invalid};
use crate::ReadError;
use crate::element::exactly;
use crate::error::{guarded, some_names};
use crate::selection::find_named;
use crate::stream::Stream;

/// The whole numbers in an attribute.
pub(super) fn integers(value: &AttrValue) -> Vec<i128> {
    let signed = || Some(value.to_i64s()?.into_iter().map(i128::from).collect());
    let unsigned = || Some(value.to_u64s()?.into_iter().map(i128::from).collect());
    signed().or_else(unsigned).unwrap_or_else(|| {
        let floats = value.to_f64s().unwrap_or_default().into_iter();
        floats.filter(|float| float.fract() == 0.0).map(|float| float as i128).collect()
    })
}

/// The numbers in an attribute. eht-imaging, and labscript's expressions, spell them as text.
pub(super) fn floats(value: &AttrValue) -> Vec<f64> {
    match value.as_str() {
        Some(text) => Vec::from_iter(text.trim().parse().ok()),
        None => {
            value.to_f64s().unwrap_or_else(|| integers(value).iter().map(|&n| n as f64).collect())
        }
    }
}

fn number(path: &str, value: &AttrValue) -> Result<f64, ReadError> {
    match (value.as_f64(), &integers(value)[..], &floats(value)[..]) {
        (None, &[integer], _) => exactly(integer),
        (_, _, &[number]) => Ok(number),
        _ => Err(ReadError::NotNumber { name: path.to_owned() }),
    }
}

/// Reads a number that is an attribute in an HDF5 file, such as a labscript global.
///
/// `name` is a path, such as `globals/hold_time`, or a bare name. That is looked for on the group
/// `globals`, where labscript puts each shot's values, then on the root, and then on any one
/// other group or dataset.
///
/// # Errors
/// A [`ReadError`] that lists the file's numeric attributes if it has none of that name, or says
/// that this one is not a single number.
pub fn read_attribute(path: impl AsRef<Path>, name: &str) -> Result<f64, ReadError> {
    let path = path.as_ref();
    guarded(|| find(path, name)).map_err(|error| error.in_file(path))
}

fn find(path: &Path, name: &str) -> Result<f64, ReadError> {
    let mut stream = Stream::open(path)?;
    if !crate::format::is_hdf5(stream.peek()?) {
        return Err(ReadError::NoAttributes);
    }
    let file = Hdf5::open(stream, path)?;
    for entry in [format!("globals/{name}"), format!("/{name}")] {
        let (owner, key) = entry.rsplit_once('/').expect("it has a slash");
        let of_group = file.file.group(&format!("/{owner}")).and_then(|group| group.attrs());
        let attributes = of_group.or_else(|_| file.file.dataset(owner)?.attrs());
        if let Some(value) = attributes.ok().as_ref().and_then(|attributes| attributes.get(key)) {
            return number(entry.trim_start_matches('/'), value);
        }
    }
    let mut all = Vec::new();
    file.walk(|prefix, group, datasets| {
        let mut add = |owner: &str, attributes: HashMap<String, AttrValue>| {
            all.extend(attributes.into_iter().map(|(key, value)| (format!("{owner}{key}"), value)));
        };
        add(prefix, group.attrs().map_err(invalid)?);
        for (name, dataset) in datasets {
            add(&format!("{prefix}{name}/"), dataset.attrs().map_err(invalid)?);
        }
        Ok(())
    })?;
    all.sort_by_cached_key(|(path, _)| (!path.starts_with("globals/"), path.clone()));
    match find_named(all.iter().map(|(path, _)| &**path), name) {
        Ok(entry) => number(&all[entry].0, &all[entry].1),
        Err(ReadError::NoDataset { name, .. }) => {
            all.retain(|(path, value)| value.as_str().is_none() && number(path, value).is_ok());
            // A shot has hundreds of globals, so those that start like the name are listed first.
            all.sort_by_cached_key(|(path, _)| {
                let key = path.rsplit('/').next().unwrap_or_default().bytes();
                Reverse(
                    key.zip(name.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count(),
                )
            });
            let found = some_names(all.into_iter().map(|(path, _)| path));
            Err(ReadError::NoAttribute { name, found })
        }
        Err(several) => Err(several),
    }
}
