//! The archives that `scipy.sparse.save_npz` writes.

use std::path::Path;

use super::Header;
use super::archive::Archive;
use crate::layout::count_values;
use crate::sparse::{index, invalid};
use crate::stream::Stream;
use crate::{MAX_VALUES, ReadError, Sparse};

pub(super) fn is_sparse(archive: &Archive) -> bool {
    ["format", "shape", "data"].iter().all(|name| archive.has(name))
}

pub(crate) fn read(path: &Path) -> Result<Sparse, ReadError> {
    let archive = Archive::new(Stream::open(path)?, path)?;
    let numbers = |name| numbers(&archive, name);
    let size = match numbers("shape")?[..] {
        [rows, cols] if rows == cols => index(rows, MAX_VALUES + 1)?,
        ref shape => return Err(invalid(format!("its shape {shape:?} is not square"))),
    };
    let indices = |values: Vec<f64>, len| -> Result<Vec<usize>, ReadError> {
        values.into_iter().map(|value| index(value, len)).collect()
    };
    let values = numbers("data")?;
    let stored = |name| indices(numbers(name)?, size);
    let compressed = || expand(&indices(numbers("indptr")?, values.len() + 1)?, size);
    let (rows, cols) = match &*format(&archive)? {
        "coo" if archive.has("coords") => {
            let mut rows = stored("coords")?;
            let cols = rows.split_off(rows.len() / 2);
            (rows, cols)
        }
        "coo" => (stored("row")?, stored("col")?),
        "csr" => (compressed()?, stored("indices")?),
        "csc" => (stored("indices")?, compressed()?),
        other => {
            return Err(invalid(format!("its format is {other:?}; save it as coo, csr or csc")));
        }
    };
    if (rows.len(), cols.len()) != (values.len(), values.len()) {
        return Err(invalid("its indices and values differ in number"));
    }
    let pairs = rows.into_iter().zip(cols);
    let mut entries = Vec::from_iter(pairs.zip(values).map(|((i, j), value)| (i, j, value)));
    entries.sort_by_key(|&(i, j, _)| (i, j));
    entries.dedup_by(|repeat, first| {
        let is_repeat = (repeat.0, repeat.1) == (first.0, first.1);
        if is_repeat {
            first.2 += repeat.2;
        }
        is_repeat
    });
    Ok(Sparse { size, entries })
}

/// Each entry's row, from where each row's entries start.
fn expand(starts: &[usize], size: usize) -> Result<Vec<usize>, ReadError> {
    if starts.len() != size + 1 || starts[0] != 0 || !starts.is_sorted() {
        return Err(invalid("its `indptr` does not rise from 0 in one step a row"));
    }
    Ok((0..size).flat_map(|row| std::iter::repeat_n(row, starts[row + 1] - starts[row])).collect())
}

fn numbers(archive: &Archive, name: &str) -> Result<Vec<f64>, ReadError> {
    let mut stream = archive.member(name)?;
    let header = Header::read(&mut stream)?;
    let element = header.element()?;
    if header.fortran_order && header.shape.len() > 1 {
        return Err(invalid(format!("its `{name}` is in Fortran order")));
    }
    let count = if header.shape.contains(&0) { 0 } else { count_values(&header.shape)? };
    let bytes = stream.bytes(count * element.size())?;
    stream.verify()?;
    element.decode(&bytes)
}

/// The format's name, which is stored as bytes or as UTF-32.
fn format(archive: &Archive) -> Result<String, ReadError> {
    let mut stream = archive.member("format")?;
    Header::read(&mut stream)?;
    Ok(String::from_utf8_lossy(&stream.rest("the format's name", 64)?).replace('\0', ""))
}
