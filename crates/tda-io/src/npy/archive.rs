//! NumPy's `.npz` files: zip archives of `.npy` files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::{Header, scipy};
use crate::selection::{choose, find_named};
use crate::stream::Stream;
use crate::{Frames, ReadError, Reader};

fn invalid(cause: impl std::fmt::Display) -> ReadError {
    ReadError::format(".npz", cause)
}

/// Where an array lies in the archive. The zip crate's own readers borrow the archive, so they
/// cannot outlive this module's call.
struct Member {
    name: String,
    start: u64,
    stored_len: u64,
    len: u64,
    method: CompressionMethod,
    checksum: u32,
}

pub(super) struct Archive<'a> {
    path: &'a Path,
    members: Vec<Member>,
}

pub(crate) fn open(stream: Stream, path: &Path, reader: &Reader) -> Result<Frames, ReadError> {
    let archive = Archive::new(stream, path)?;
    reader.select(|wanted| {
        wanted.check_unpolarised()?;
        let mut stream = match wanted.name {
            Some(name) => archive.member(name)?,
            None if scipy::is_sparse(&archive) => return Err(ReadError::Sparse),
            None => archive.main_member()?,
        };
        let header = Header::read(&mut stream)?;
        match &*header.descr {
            "|O" => {
                let plain = Reader::new().content(reader.content).stacks(reader.stacks);
                Ok(super::pickled::open(stream, &plain)?.into_planes())
            }
            _ => super::planes(stream, &header, reader),
        }
    })
}

impl<'a> Archive<'a> {
    pub(super) fn new(stream: Stream, path: &'a Path) -> Result<Self, ReadError> {
        let mut archive = ZipArchive::new(stream.into_file(".npz")?)
            .map_err(|error| invalid(format!("it is cut short or damaged ({error})")))?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(invalid)?;
            if let Some(name) = entry.name_raw().strip_suffix(b".npy") {
                members.push(Member {
                    name: String::from_utf8_lossy(name).into_owned(),
                    start: entry.data_start().ok_or(ReadError::CutShort)?,
                    stored_len: entry.compressed_size(),
                    len: entry.size(),
                    method: entry.compression(),
                    checksum: entry.crc32(),
                });
            }
        }
        if members.is_empty() {
            let cause = "it holds no NumPy array; save a spreadsheet as CSV";
            return Err(ReadError::format("zip", cause));
        }
        Ok(Self { path, members })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.name == name)
    }

    /// The `.npy` file of that name.
    pub(super) fn member(&self, name: &str) -> Result<Stream, ReadError> {
        let names = self.members.iter().map(|member| &*member.name);
        self.members[find_named(names, name)?].open(self.path)
    }

    fn main_member(&self) -> Result<Stream, ReadError> {
        let mut arrays = Vec::new();
        if let [only] = &self.members[..] {
            return only.open(self.path);
        }
        for member in &self.members {
            arrays.push((member.name.clone(), Header::read(&mut member.open(self.path)?)?.shape));
        }
        self.members[choose(&arrays, None)?].open(self.path)
    }
}

impl Member {
    /// Each stream opens the file anew, so that several can be read in turn.
    fn open(&self, path: &Path) -> Result<Stream, ReadError> {
        let mut file = File::open(path)?;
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
