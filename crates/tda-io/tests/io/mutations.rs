//! Damages files of every format at random. Reading one may fail, but must not panic, hang
//! or ask for much memory.
//!
//! `MUTATIONS=10000 SEED=2 cargo test -p tda-io --features all-formats mutations` is a long run.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::{Seek, Write};

use hdf5_pure::AttrValue;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use tda_io::{Content, ReadError, Reader, read_attribute};

use crate::damage::TEXTS;
use crate::files::{self, extension, hdf5, hdu};
use crate::real_files::samples;
use crate::saved;
use crate::sparse::scipy;

/// A header may claim 2²⁶ values before it is held against the file's size.
const MAX_REQUEST: usize = 8 << 26;
const MAX_FRAMES: usize = 12;

thread_local!(static LARGEST_REQUEST: Cell<usize> = const { Cell::new(0) });

/// Notes each thread's largest request, which the system would grant without backing it.
struct Watched;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_REQUEST.set(LARGEST_REQUEST.get().max(layout.size()));
        // SAFETY: the caller keeps the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `alloc` above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

fn originals() -> Vec<(String, Vec<u8>)> {
    let cube = "CTYPE1='RA---SIN';CTYPE2='DEC--SIN';CTYPE3='STOKES';CTYPE4='TIME';CRVAL2=12;\
        CRVAL3=1;CRPIX1=2;CRPIX3=1;CDELT1=-1E-9;CDELT2=1E-9;CDELT3=1;PC1_2=0;LONPOLE=180;BZERO=2";
    let images =
        [hdu("SIMPLE=T", 8, &[], "", &[]), extension("I", 1), extension("Q", 1), extension("U", 1)];
    let mut movie =
        hdf5(&[("I", &[3, 2, 2]), ("Q", &[3, 2, 2]), ("U", &[3, 2, 2]), ("times", &[3])]);
    files::add_dataset(&mut movie, ("header", &[1]), &[0], &[("psize", AttrValue::F64(1e-11))]);
    let lists: [(_, &[u8]); 4] =
        [("shape", &[2, 2]), ("indptr", &[0, 1, 1]), ("indices", &[1]), ("data", &[5])];
    let built = [
        ("cube", files::fits(&[3, 2, 4, 3], cube)),
        ("extensions", images.concat()),
        ("ipole", files::ipole("W")),
        ("movie", movie.finish().unwrap()),
        ("sparse", scipy("csr", &lists)),
        ("array", files::npy("<f8", false, "3, 2, 2", &files::ramp(12))),
    ];
    let written = samples().into_iter().map(|(name, _, bytes)| (name, bytes));
    let texts = TEXTS.map(|text| (format!("{text:?}"), text.into()));
    written.chain(texts).chain(built.map(|(name, bytes)| (name.to_owned(), bytes))).collect()
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Pcg64) {
    // Most of a small file is padding, so the offset is near a byte that is not.
    let mut offsets = std::iter::repeat_with(|| random.random_range(0..bytes.len()));
    let near = offsets.by_ref().take(100).find(|&offset| !b" \0".contains(&bytes[offset]));
    let offset =
        (near.unwrap_or(0) + random.random_range(0..8)).saturating_sub(4).min(bytes.len() - 1);
    let card = offset / 80 * 80;
    let is_card = bytes.starts_with(b"SIMPLE") && bytes.get(card + 8..card + 10) == Some(b"= ");
    match random.random_range(0..10) {
        0..6 if is_card && card + 80 <= bytes.len() => {
            let values = "0 1 2 3 -1 8 64 -32 999 65536 2147483647 2147483648 4294967296 \
                9223372036854775807 1E300 0.5 T '' '1QB' '1PJ(9)' '9999999999D' 'RICE_1' 'PLIO_1'";
            let value = Vec::from_iter(values.split(' ')).choose(random).copied().unwrap();
            bytes[card + 10..card + 80].copy_from_slice(format!("{value:70}").as_bytes());
        }
        0..3 => bytes[offset] = random.random(),
        3..6 => bytes[offset] ^= 1 << random.random_range(0..8),
        6..9 => {
            let byte = *[0, 0x7f, 0x80, 0xff, 0xff].choose(random).unwrap();
            let len = *[1, 2, 4, 8].choose(random).unwrap();
            bytes[offset..].iter_mut().take(len).for_each(|old| *old = byte);
        }
        _ if random.random_bool(0.3) => bytes.truncate(offset + 1),
        _ => {
            let from = random.random_range(0..bytes.len());
            let len = 8.min(bytes.len() - from.max(offset));
            bytes.copy_within(from..from + len, offset);
        }
    }
}

/// Reads the file in one of the ways that there are.
fn read(path: &std::path::Path, way: usize) -> Result<(), ReadError> {
    let reader = match way {
        0 => return Reader::new().read_volume(path).map(drop),
        1 => return Reader::new().read_sparse(path).map(drop),
        2 => return read_attribute(path, "psize").map(drop),
        3 => Reader::new().frames(["2", "0", "1"]),
        4 => Reader::new().polarisation(true),
        5 => Reader::new().content(Content::Distances),
        _ => Reader::new(),
    };
    reader.open(path)?.take(MAX_FRAMES).try_for_each(|frame| frame.map(drop))
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (count, seed): (u64, u64) = (setting("MUTATIONS", 200), setting("SEED", 1));
    let (mut random, mut faults, mut refused) = (Pcg64::seed_from_u64(seed), Vec::new(), 0);
    let (originals, mut file) = (originals(), saved(""));
    for (name, original) in &originals {
        for _ in 0..count {
            let mut bytes = original.clone();
            for _ in 0..random.random_range(1..4) {
                mutate(&mut bytes, &mut random);
            }
            // Writing over one file is many times quicker than making a new one.
            file.rewind().unwrap();
            file.write_all(&bytes).unwrap();
            file.as_file().set_len(bytes.len() as u64).unwrap();
            let way = random.random_range(0..10);
            LARGEST_REQUEST.set(0);
            let error = read(file.path(), way).err().map(ReadError::into_cause);
            refused += u64::from(error.is_some());
            let request = LARGEST_REQUEST.get();
            if matches!(error, Some(ReadError::DecoderFailed)) || request > MAX_REQUEST {
                let kept = saved(bytes).keep().unwrap().1;
                faults.push(format!("{name}, way {way}, {request} bytes, {error:?}: {kept:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    // The damage must reach what is checked, and leave some files for the decoders to finish.
    let total = count * originals.len() as u64;
    assert!((total / 4..total * 9 / 10).contains(&refused), "{refused} of {total} are refused");
}
