//! NumPy's `.npz` files: zip archives of `.npy` files.

use std::io::{self, Read, Seek, SeekFrom};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::Header;
use crate::layout::choose;
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader};

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format(".npz", cause)
}

/// Where an array lies in the archive. The zip crate's own readers borrow the archive, so they
/// cannot outlive this module's call.
struct Member {
    start: u64,
    stored_len: u64,
    len: u64,
    method: CompressionMethod,
    checksum: u32,
}

pub(crate) fn open(stream: Stream, reader: &Reader) -> Result<Frames, ReadError> {
    let file = stream.into_file(".npz")?.into_inner();
    let mut archive = ZipArchive::new(io::BufReader::new(&file))
        .map_err(|error| invalid(format!("it is cut short or damaged ({error})")))?;
    let (mut arrays, mut members) = (Vec::new(), Vec::new());
    for place in 0..archive.len() {
        let entry = archive.by_index_raw(place).map_err(invalid)?;
        if let Some(name) = entry.name_raw().strip_suffix(b".npy") {
            arrays.push((String::from_utf8_lossy(name).into_owned(), 0));
            members.push(Member {
                start: entry.data_start().ok_or(ReadError::CutShort)?,
                stored_len: entry.compressed_size(),
                len: entry.size(),
                method: entry.compression(),
                checksum: entry.crc32(),
            });
        }
    }
    if members.is_empty() {
        return Err(ReadError::format("zip", "it holds no NumPy array; save a spreadsheet as CSV"));
    }
    if members.len() > 1 && reader.dataset.is_none() {
        for ((_, axes), member) in arrays.iter_mut().zip(&members) {
            *axes = Header::read(&mut member.open(&file)?)?.shape.len();
        }
    }
    super::open(members[choose(&arrays, reader)?].open(&file)?, reader)
}

impl Member {
    fn open(&self, file: &std::fs::File) -> Result<Stream, ReadError> {
        let mut file = file.try_clone()?;
        file.seek(SeekFrom::Start(self.start))?;
        let stored = file.take(self.stored_len);
        let bytes: Box<dyn Read + Send> = match self.method {
            CompressionMethod::STORE => Box::new(stored),
            CompressionMethod::DEFLATE => {
                Box::new(DeflateDecoder::new(io::BufReader::with_capacity(1 << 16, stored)))
            }
            other => return Err(invalid(format!("its compression, {other}, is not NumPy's"))),
        };
        let checked = Checked { bytes: CrcReader::new(bytes), checksum: self.checksum };
        Ok(Stream::piped(checked, Some(self.len)))
    }
}

/// Fails at the end of its bytes if their checksum is wrong.
struct Checked<R> {
    bytes: CrcReader<R>,
    checksum: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer)? {
            0 if !buffer.is_empty() && self.bytes.crc().sum() != self.checksum => {
                Err(io::Error::other("the archive is damaged: an array's checksum is wrong"))
            }
            count => Ok(count),
        }
    }
}
