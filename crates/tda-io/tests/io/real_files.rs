//! Files that other programs wrote, against what those programs read from them.

use std::io::{Cursor, Read};
use std::path::Path;

use tda_io::{Content, Frames, Reader};

use crate::saved;

/// `benches/readers.py --digests` prints these lines: a file, what it holds, its shape, and the
/// CRC-32 of its values as little-endian `f64`, with 0 for NaN and −0.
const DIGESTS: &str = include_str!("digests.txt");

/// Simulated pixels as astropy, h5py, netCDF4, hdf5storage, NumPy, tifffile and Pillow save them:
/// each file's name, digest and bytes. `benches/readers.py --samples` writes the archive.
pub(crate) fn samples() -> Vec<(String, String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(include_bytes!("samples.zip"))).unwrap();
    assert!(!archive.is_empty());
    let indices = 0..archive.len();
    let sample = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name_raw().escape_ascii().to_string(), entry.comment().to_owned(), bytes)
    };
    indices.map(sample).collect()
}

pub(crate) fn sample(name: &str) -> Vec<u8> {
    samples().into_iter().find(|sample| sample.0 == name).unwrap().2
}

fn digest(frames: Frames) -> String {
    let (total, mut shape, mut checksum) = (frames.total(), (0, 0), flate2::Crc::new());
    for frame in frames {
        let values = frame.unwrap().values;
        let plain = values.iter().map(|&value| if value.is_nan() { 0.0 } else { value + 0.0 });
        checksum.update(&Vec::from_iter(plain.flat_map(f64::to_le_bytes)));
        shape = values.dim();
    }
    format!("{total}x{}x{} {:08x}", shape.0, shape.1, checksum.sum())
}

#[test]
fn every_sample_has_the_values_that_its_writer_reads() {
    for (name, expected, bytes) in samples() {
        let file = saved(bytes);
        assert_eq!(digest(Reader::new().open(&file).expect(&name)), expected, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_image_and_cloud_has_the_values_that_python_reads() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    for line in DIGESTS.lines() {
        let (name, kind) = (line.split(' ').next().unwrap(), line.split(' ').nth(1).unwrap());
        let content = match kind {
            "points" => Content::Points,
            "distances" => Content::Distances,
            _ => Content::Image,
        };
        let frames = Reader::new().content(content).open(data.join(name)).unwrap();
        assert_eq!(format!("{name} {kind} {}", digest(frames)), line);
    }
}
