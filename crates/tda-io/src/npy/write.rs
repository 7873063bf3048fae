//! Writes `.npy` files of `f64`.

use std::io::{self, BufWriter, Write};

use ndarray::{ArrayRef, Dimension};

use super::MAGIC;

/// Writes an array as a `.npy` file.
///
/// # Errors
/// Those of `out`.
pub fn write_npy<D: Dimension>(out: impl Write, array: &ArrayRef<f64, D>) -> io::Result<()> {
    let mut writer = NpyWriter::new(out, array.shape())?;
    writer.append(array)?;
    writer.finish()
}

/// Writes a `.npy` file piece by piece, so that a stack need not fit in memory.
///
/// ```
/// let mut bytes = Vec::new();
/// let mut writer = tda_io::NpyWriter::new(&mut bytes, &[2, 1, 3])?;
/// writer.append(&ndarray::array![[1.0, 2.0, 3.0]])?;
/// writer.append(&ndarray::array![[4.0, 5.0, 6.0]])?;
/// writer.finish()?;
/// assert!(bytes.ends_with(&6.0f64.to_le_bytes()));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct NpyWriter<W: Write> {
    out: BufWriter<W>,
    missing: usize,
}

impl<W: Write> NpyWriter<W> {
    /// Starts the file of an array with this shape.
    ///
    /// # Errors
    /// Those of `out`, or a shape too large to write.
    pub fn new(out: W, shape: &[usize]) -> io::Result<Self> {
        let too_large = || misuse("the shape is too large for a .npy file");
        let count = shape.iter().try_fold(1usize, |count, &len| count.checked_mul(len));
        let missing = count.ok_or_else(too_large)?;
        let axes: String = shape.iter().map(|len| format!("{len},")).collect();
        let dict = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({axes})}}");
        // The data start on a multiple of 64 bytes, after 10 bytes, the dict and a newline.
        let padded = (dict.len() + 11).next_multiple_of(64) - 11;
        let len = u16::try_from(padded + 1).map_err(|_| too_large())?;
        let mut out = BufWriter::with_capacity(1 << 16, out);
        out.write_all(&[MAGIC, &[1, 0], &len.to_le_bytes()].concat())?;
        writeln!(out, "{dict:padded$}")?;
        Ok(Self { out, missing })
    }

    /// Writes the next values, in row-major order.
    ///
    /// # Errors
    /// Those of the output, or more values than the shape holds.
    pub fn append<D: Dimension>(&mut self, values: &ArrayRef<f64, D>) -> io::Result<()> {
        let missing = self.missing.checked_sub(values.len());
        self.missing = missing.ok_or_else(|| misuse("more values than the shape holds"))?;
        values.iter().try_for_each(|value| self.out.write_all(&value.to_le_bytes()))
    }

    /// Ends the file.
    ///
    /// # Errors
    /// Those of the output, or fewer values than the shape holds.
    pub fn finish(mut self) -> io::Result<()> {
        match self.missing {
            0 => self.out.flush(),
            _ => Err(misuse("fewer values than the shape holds")),
        }
    }
}

fn misuse(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause)
}
