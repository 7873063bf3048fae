//! The list of a TIFF file's pages, and a view of the file in which one of them comes first.
//!
//! A lookup table or an inverted scale is for display, and the stored numbers are the data. The
//! decoder refuses the one and applies the other, so the view also presents each page as bands of
//! grey, which it decodes as they stand.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use crate::ReadError;

const NEW_SUBFILE_TYPE: u64 = 254;
const SUBFILE_TYPE: u64 = 255;
const WIDTH: u64 = 256;
const HEIGHT: u64 = 257;
const PHOTOMETRIC: u64 = 262;
const ORIENTATION: u64 = 274;
const SAMPLES: u64 = 277;
const PLANAR: u64 = 284;
const SUB_DIRECTORIES: u64 = 330;
const EXTRA_SAMPLES: u64 = 338;
const DEPTH: u64 = 32997;

/// What a page's directory says of how to take it.
#[derive(Clone, Copy, Default)]
pub(super) struct Page {
    start: u64,
    /// The offset and width of a photometric interpretation that is to read as plain grey.
    photometric: Option<(u64, usize)>,
    shape: [u64; 2],
    /// A thumbnail, a level of a pyramid or a mask.
    is_extra: bool,
    child: Option<u64>,
    pub(super) is_colour: bool,
    pub(super) is_planar: bool,
    pub(super) has_alpha: bool,
    pub(super) samples: usize,
    pub(super) orientation: u64,
}

impl Page {
    /// Many writers do not flag a thumbnail. It is at most half as long as the picture both ways,
    /// and has its proportions or else colours of its own.
    fn is_thumbnail_of(&self, picture: &Self) -> bool {
        let ([rows, cols], [full_rows, full_cols]) = (self.shape, picture.shape);
        let is_small = rows <= full_rows.div_ceil(2) && cols <= full_cols.div_ceil(2);
        // Each side may have been rounded by up to a pixel.
        let is_similar = (rows * full_cols).abs_diff(cols * full_rows) <= full_rows.max(full_cols);
        is_small
            && self.shape != picture.shape
            && (is_similar || self.is_colour != picture.is_colour)
    }
}

pub(super) struct Tiff {
    file: BufReader<File>,
    pub(super) len: u64,
    position: u64,
    big_endian: bool,
    /// The bytes in an offset: 4, or 8 in BigTIFF.
    width: usize,
    /// Bytes that are read in place of the file's, each with its position.
    patches: Vec<(u64, u8)>,
}

impl Tiff {
    pub(super) fn new(mut file: BufReader<File>) -> io::Result<Self> {
        let mut start = [0; 4];
        file.read_exact(&mut start)?;
        let width = if start.contains(&43) { 8 } else { 4 };
        let len = file.get_ref().metadata()?.len();
        Ok(Self {
            file,
            len,
            position: 4,
            big_endian: start[0] == b'M',
            width,
            patches: Vec::new(),
        })
    }

    fn number(&mut self, position: u64, width: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.seek(SeekFrom::Start(position))?;
        self.read_exact(&mut bytes[..width])?;
        if self.big_endian {
            bytes[..width].reverse();
        }
        Ok(u64::from_le_bytes(bytes))
    }

    /// The pages that hold data. If there are only thumbnails, their full-sized children.
    pub(super) fn pages(&mut self) -> Result<Vec<Page>, ReadError> {
        let (mut pages, mut seen) = (Vec::new(), HashSet::new());
        let mut start = self.number(self.width as u64, self.width)?;
        while start != 0 {
            if !seen.insert(start) {
                return Err(ReadError::format("TIFF", "its pages form a loop"));
            }
            let (page, next) = self.page(start)?;
            pages.push(page);
            start = next;
        }
        if pages.iter().all(|page| page.is_extra) {
            for page in &mut pages {
                if let Some(child) = page.child {
                    *page = self.page(child)?.0;
                }
            }
        }
        if pages.iter().any(|page| !page.is_extra) {
            pages.retain(|page| !page.is_extra);
        }
        let area = |page: &&Page| page.shape[0] * page.shape[1];
        let largest = *pages.iter().max_by_key(area).ok_or(ReadError::NoArray)?;
        pages.retain(|page| !page.is_thumbnail_of(&largest));
        Ok(pages)
    }

    /// The page whose directory is at `start`, and where the next directory is.
    fn page(&mut self, start: u64) -> Result<(Page, u64), ReadError> {
        let (width, count_width) = (self.width as u64, if self.width == 8 { 8 } else { 2 });
        let mut page = Page { start, samples: 1, ..Page::default() };
        let entries = self.number(start, count_width)?;
        let mut entry = start + count_width as u64;
        for _ in 0..entries {
            let tag = self.number(entry, 2)?;
            let size = match self.number(entry + 2, 2)? {
                1 => 1,
                3 => 2,
                16 | 18 => 8,
                _ => 4,
            };
            let count = self.number(entry + 4, self.width)?;
            let mut offset = entry + 4 + width;
            entry = offset + width;
            // Only the baseline tags and the depth matter, so the rest may be damaged.
            if count == 0 || (tag > EXTRA_SAMPLES + 1 && tag != DEPTH) {
                continue;
            } else if count > self.len {
                return Err(ReadError::MissingData { needed: count, found: self.len });
            } else if count * size as u64 > width && matches!(tag, SUB_DIRECTORIES | EXTRA_SAMPLES)
            {
                offset = self.number(offset, self.width)?;
            }
            match (tag, self.number(offset, size)?) {
                (WIDTH, len) => page.shape[1] = len.min(u32::MAX.into()),
                (HEIGHT, len) => page.shape[0] = len.min(u32::MAX.into()),
                (NEW_SUBFILE_TYPE, flags) => page.is_extra |= flags & 0b101 != 0,
                (SUBFILE_TYPE, kind) => page.is_extra |= kind == 2,
                // White as zero, black as zero, red-green-blue, and a lookup table.
                (PHOTOMETRIC, kind @ 0..=3) => {
                    (page.photometric, page.is_colour) = (Some((offset, size)), kind == 2);
                }
                (PHOTOMETRIC, _) => page.is_colour = true,
                (ORIENTATION, orientation) => page.orientation = orientation,
                (SAMPLES, samples) => page.samples = usize::from(samples as u16).max(1),
                (PLANAR, kind) => page.is_planar = kind == 2,
                (SUB_DIRECTORIES, child) => page.child = Some(child),
                (EXTRA_SAMPLES, kind) => page.has_alpha = kind != 0,
                (DEPTH, 2..) => {
                    return Err(ReadError::format(
                        "TIFF",
                        "a page has depth; save one plane a page",
                    ));
                }
                _ => {}
            }
        }
        Ok((page, self.number(entry, self.width)?))
    }

    /// Makes the file read as if it began with this page, and goes to its start.
    pub(super) fn put_first(&mut self, page: Page) -> io::Result<()> {
        self.patches.clear();
        let grey = page.photometric.map(|(offset, size)| (offset, size, 1));
        for (offset, size, value) in
            grey.into_iter().chain([(self.width as u64, self.width, page.start)])
        {
            let mut bytes = u64::to_le_bytes(value);
            if self.big_endian {
                bytes[..size].reverse();
            }
            self.patches.extend((offset..).zip(bytes).take(size));
        }
        self.rewind()
    }
}

impl Read for Tiff {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let span = self.position..self.position + count as u64;
        for &(offset, byte) in self.patches.iter().filter(|(offset, _)| span.contains(offset)) {
            buffer[(offset - span.start) as usize] = byte;
        }
        self.position = span.end;
        Ok(count)
    }
}

impl Seek for Tiff {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = match target {
            // A relative move keeps the buffer.
            SeekFrom::Start(position) => {
                let signed = i64::try_from(position).or(Err(io::ErrorKind::UnexpectedEof))?;
                self.file.seek_relative(signed - self.position as i64)?;
                position
            }
            other => self.file.seek(other)?,
        };
        Ok(self.position)
    }
}
