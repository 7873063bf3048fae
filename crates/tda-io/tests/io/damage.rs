//! Files that are cut short, empty, boastful or scrambled.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tda_io::{Content, Labels, Reader};
use tiff::encoder::colortype::Gray8;
use zip::CompressionMethod;

use crate::files::{self, EHTIM, gzip, hdu, npy, npz, ramp};
use crate::real_files::sample;
use crate::{assert_refused, frames, saved};

/// The binary formats that this crate parses itself, with no padding at their ends.
static OWN_FORMATS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let cards = "CTYPE3='STOKES';CRVAL3=1;CDELT1=-1E-9;CDELT2=1E-9;BSCALE=2";
    let fits = files::fits(&[3, 2, 1, 2], cards)[..2880 + 24].to_vec();
    let array = npy("<f8", false, "2, 2, 3", &ramp(12));
    vec![
        gzip(&fits),
        fits,
        npz(CompressionMethod::DEFLATE, &[("a", &array)]),
        array,
        npy(">i2", true, "2, 2, 3", &[1; 24]),
        files::pickled(&[("masked_data", "f8", &ramp(6))]),
    ]
});

pub(crate) const TEXTS: [&str; 6] = [
    EHTIM,
    "Title 1\n,x,y,note\n0,1.5,-2,\"a, b\"\n1,3e2,4,\n",
    ",0,1\n0,0,1\n1,1,0\n",
    "# é\n1,5;2\r\n3;4,25\r\n",
    "\n1,\n2,3,\n4,5,6,",
    "index,file,label\n0,a.npy,1\n1,a.npy,\n",
];

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    assert_refused(&Reader::new(), "", "empty");
    assert_refused(&Reader::new(), gzip(b""), "empty");
    let png = files::png(png::ColorType::Grayscale, png::BitDepth::Eight, &[7; 6]);
    // The last of these bytes hold no pixel.
    let others = [
        (png, 16),
        (files::tiff::<Gray8>(&[&[7; 6]]), 0),
        (files::hdf5(&[("a", &[2, 3])]).finish().unwrap(), 0),
        (EHTIM.into(), 1),
    ];
    for (bytes, spare) in OWN_FORMATS.iter().map(|bytes| (bytes.clone(), 0)).chain(others) {
        assert!(frames(&Reader::new(), &bytes).is_ok());
        for len in (0..bytes.len() - spare).rev().step_by(1 + bytes.len() / 150) {
            let read = frames(&Reader::new(), &bytes[..len]);
            assert!(read.is_err(), "{len} bytes of {:?}", bytes[..12].escape_ascii().to_string());
        }
    }
}

#[test]
fn a_header_that_claims_terabytes_is_refused() {
    let huge_image = npy("<f8", false, "1000000, 1000000", &[0; 64]);
    let long_stack = npy("<f8", false, "1000000000, 64, 64", &[0; 64]);
    let fits = |axes| hdu("SIMPLE=T", -64, axes, "", &[0; 64]);
    let mut tiff = files::tiff::<Gray8>(&[&[7; 6]]);
    for tag in [0, 1, 22] {
        let entry = tiff.windows(4).position(|bytes| bytes == [tag, 1, 4, 0]).unwrap();
        tiff[entry + 8..entry + 12].copy_from_slice(&2_000_000u32.to_le_bytes());
    }
    let mut png = Vec::new();
    png::Encoder::new(&mut png, 2_000_000, 2_000_000).write_header().unwrap();

    for (bytes, cause) in [
        (npz(CompressionMethod::DEFLATE, &[("a", &long_stack)]), "cut short"),
        (gzip(&long_stack), "cut short"),
        (long_stack, "calls for 32768"),
        (huge_image, "limit"),
        (npy("<f8", true, "1000000000, 64, 64", &[]), "cut short"),
        (npy("<f8", false, "18446744073709551615, 9, 18446744073709551615", &[]), "limit"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "limit"),
        (fits(&[1_000_000, 1_000_000]), "limit"),
        (fits(&[64, 64, 1_000_000_000]), "cut short"),
        (gzip(&fits(&[16_000, 16_000, 1000])), "cut short"),
        (hdu("SIMPLE=T;NAXIS=999999999999", 8, &[], "", &[]), "NAXIS"),
        (tiff, "limit"),
        (png, "limit"),
        (EHTIM.replace(" pix", "000000 pix").into(), "limit"),
    ] {
        assert_refused(&Reader::new(), bytes, cause);
    }
}

/// The sample with `new` written `offset` bytes after the start of `mark`.
fn damaged(name: &str, mark: &str, offset: usize, new: &[u8]) -> Vec<u8> {
    let mut bytes = sample(name);
    let position = bytes.windows(mark.len()).position(|text| text == mark.as_bytes()).unwrap();
    bytes[position + offset..][..new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn what_would_hang_or_abort_a_decoder_is_refused() {
    for (card, value, cause) in [
        ("ZVAL1   =", "0", "block size is 0"),
        ("ZVAL1   =", "-32", "block size is -32"),
        ("ZVAL1   =", "4294967296", "block size"),
        ("ZNAXIS3 =", "4", "16 tiles, and its table 12"),
        ("TFORM1  =", "'1QB'", "table of tiles"),
        ("TFORM3  =", "'1E'", "table of tiles"),
    ] {
        let file = damaged("tiled-RICE_1-f4.fz", card, 10, format!("{value:20}").as_bytes());
        assert_refused(&Reader::new(), file, cause);
    }
    // The size of a boolean, which its base type contradicts.
    let file = damaged("b1-1.h5", "\x18\x02\0\0\x01\0\0\0", 6, &[0x22]);
    assert_refused(&Reader::new(), file, "is not read");
    assert_refused(
        &Reader::new(),
        damaged("i4-5.h5", "TREE\x01", 24, &[0xff; 4]),
        "4294967295 bytes",
    );
}

#[test]
fn formats_that_are_not_read_are_refused_by_name() {
    for (start, name) in [
        (&b"ply\r\nformat binary_little_endian 1.0\r\nend_header\r\n\0\0"[..], "PLY"),
        (b"MATLAB 5.0 MAT-file\0", "-v7.3"),
        (b"CDF\x01\0", "netCDF"),
        (b"\xff\xd8\xff\xe0\0", "JPEG"),
    ] {
        assert_refused(&Reader::new(), start, name);
    }
}

#[test]
fn an_error_names_its_file_once() {
    let file = saved(gzip(&npy("<f8", false, "2, 1, 1", &ramp(1))));
    let (path, missing) = (file.path(), Path::new("no/such.npy"));
    for (error, path) in [
        (Reader::new().open(path).unwrap().nth(1).unwrap().unwrap_err(), path),
        (tda_io::read_image(path).unwrap_err(), path),
        (tda_io::read_volume(path).unwrap_err(), path),
        (tda_io::read_sparse(path).unwrap_err(), path),
        (tda_io::read_attribute(path, "t").unwrap_err(), path),
        (tda_io::read_points(missing).unwrap_err(), missing),
        (tda_io::read_text(missing).unwrap_err(), missing),
        (Labels::read(missing, None).unwrap_err(), missing),
    ] {
        assert_eq!(error.to_string(), format!("{}: {}", path.display(), error.cause()));
        assert!(!matches!(error.cause(), tda_io::ReadError::File { .. }));
    }
}

/// Bytes that mean something in at least one format.
fn telling_byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), prop::sample::select(&b"0019-.,; \t\n\"#()'=e\xff\0"[..])]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_scrambled_file_never_panics(
        sample in 0..OWN_FORMATS.len() + TEXTS.len(),
        edits in prop::collection::vec((any::<Index>(), telling_byte(), 0..8), 1..6),
    ) {
        let text = || TEXTS[sample - OWN_FORMATS.len()].into();
        let mut bytes = OWN_FORMATS.get(sample).cloned().unwrap_or_else(text);
        for (position, byte, kind) in edits {
            // Most of a FITS header is padding, so only the start of each card is changed.
            let position = match bytes.starts_with(b"SIMPLE") {
                true => position.index(13 * 16) / 16 * 80 + position.index(13 * 16) % 16,
                false => position.index(bytes.len()),
            };
            match kind {
                0 => bytes.insert(position, byte),
                1 => _ = bytes.remove(position),
                _ => bytes[position] = byte,
            }
        }
        let file = saved(bytes);
        for content in [Content::Image, Content::Points, Content::Distances] {
            if let Ok(frames) = Reader::new().content(content).open(&file) {
                let total = frames.total();
                let read = Vec::from_iter(frames);
                prop_assert!(read.len() == total || read.last().is_some_and(Result::is_err));
            }
        }
        let images = [(Path::new("a.npy"), 0), (Path::new("a.npy"), 1)];
        if let Ok(labels) = Labels::read(&file, None).and_then(|labels| labels.of_each(images)) {
            prop_assert_eq!(labels.len(), 2);
        }
    }
}
