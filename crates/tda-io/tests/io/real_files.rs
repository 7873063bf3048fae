//! The data beside the workspace, against what astropy, h5py and NumPy read from it.

use std::path::Path;

use tda_io::{Content, Reader};

/// `benches/readers.py --digests` prints these lines: a file, what it holds, its shape, and the
/// CRC-32 of its values as little-endian `f64`, with 0 for NaN and −0.
const DIGESTS: &str = include_str!("digests.txt");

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
        let frames = Reader::new().content(content).open(data.join(name)).expect(name);
        let (total, mut shape, mut checksum) = (frames.total(), (0, 0), flate2::Crc::new());
        for frame in frames {
            let values = frame.expect(name).values;
            let plain = values.iter().map(|&value| if value.is_nan() { 0.0 } else { value + 0.0 });
            checksum.update(&Vec::from_iter(plain.flat_map(f64::to_le_bytes)));
            shape = values.dim();
        }
        assert_eq!(
            format!("{name} {kind} {total}x{}x{} {:08x}", shape.0, shape.1, checksum.sum()),
            line
        );
    }
}
