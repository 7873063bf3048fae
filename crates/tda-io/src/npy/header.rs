//! The Python dict at the start of a `.npy` file.

use super::{MAGIC, invalid};
use crate::ReadError;
use crate::element::{Element, Kind};
use crate::stream::Stream;

const MAX_HEADER_BYTES: usize = 1 << 16;

pub(super) struct Header {
    /// NumPy's name for the type, such as `<f8`; empty for named fields.
    pub(super) descr: String,
    pub(super) fortran_order: bool,
    pub(super) shape: Vec<usize>,
}

impl Header {
    pub(super) fn read(stream: &mut Stream) -> Result<Self, ReadError> {
        let width = match stream.bytes(8)?.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => return Err(invalid("its version is not 1, 2 or 3")),
        };
        let len = stream.bytes(width)?.iter().rfold(0, |len, &byte| len << 8 | usize::from(byte));
        if len > MAX_HEADER_BYTES {
            let limit = MAX_HEADER_BYTES as u64;
            return Err(ReadError::TooLong { what: "the .npy header", limit });
        }
        Self::parse(&String::from_utf8_lossy(&stream.bytes(len)?).replace('"', "'"))
            .ok_or_else(|| invalid("its header lacks a valid descr, fortran_order or shape"))
    }

    fn parse(dict: &str) -> Option<Self> {
        let value = |key| Some(dict.rsplit_once(key)?.1.trim_start().strip_prefix(':')?.trim());
        let descr = match value("'descr'")?.strip_prefix('\'') {
            Some(quoted) => quoted.split_once('\'')?.0,
            None => "",
        };
        let fortran_order = match value("'fortran_order'")?.get(..4)? {
            "True" => true,
            "Fals" => false,
            _ => return None,
        };
        let axes = value("'shape'")?.strip_prefix('(')?.split_once(')')?.0.trim();
        // Python 2 wrote long integers with an L.
        let len = |axis: &str| axis.trim().trim_end_matches('L').parse().ok();
        let shape = axes.split_terminator(',').map(len).collect::<Option<_>>()?;
        Some(Self { descr: descr.to_owned(), fortran_order, shape })
    }

    pub(super) fn element(&self) -> Result<Element, ReadError> {
        let code = self.descr.trim_start_matches(['<', '>', '|', '=']);
        let kind = match code.bytes().next() {
            Some(b'f') => Kind::Float,
            Some(b'i') => Kind::Signed,
            Some(b'u' | b'b') => Kind::Unsigned,
            Some(b'c') => return Err(invalid("it is complex; save the real part or the modulus")),
            None => return Err(invalid("it has named fields; save a plain array")),
            _ => return Err(invalid(format!("its type {:?} is not a number", self.descr))),
        };
        let element = |size| Element::new(kind, size, self.descr.starts_with('>'));
        code[1..].parse().ok().and_then(element).ok_or_else(|| {
            invalid(format!("its type {:?} differs between machines; save float64", self.descr))
        })
    }
}
