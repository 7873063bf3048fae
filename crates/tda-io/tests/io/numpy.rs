use ndarray::{Array3, array};
use tda_io::{Channel, Content, NpyWriter, Reader, write_npy};
use zip::CompressionMethod;

use crate::files::{gzip, npy, npz, pickled, ramp};
use crate::{assert_refused, saved, stack, values};

#[test]
fn every_numeric_type_and_byte_order_is_read() {
    let cases: [(&str, &[u8], f64); 13] = [
        ("b1", &[1], 1.0),
        ("i1", &[0xfe], -2.0),
        ("u1", &[0xfe], 254.0),
        ("i2", &(-300i16).to_le_bytes(), -300.0),
        ("u2", &65000u16.to_le_bytes(), 65000.0),
        ("i4", &(-70000i32).to_le_bytes(), -70000.0),
        ("u4", &4_000_000_000u32.to_le_bytes(), 4e9),
        ("i8", &(-5_000_000_000i64).to_le_bytes(), -5e9),
        ("u8", &(1u64 << 63).to_le_bytes(), 2f64.powi(63)),
        ("f2", &[0x00, 0xc1], -2.5),
        ("f2", &[0x01, 0x00], 2f64.powi(-24)),
        ("f4", &0.1f32.to_le_bytes(), 0.1f32.into()),
        ("f8", &0.1f64.to_le_bytes(), 0.1),
    ];
    for (code, little, expected) in cases {
        let big = Vec::from_iter(little.iter().rev().copied());
        for (order, data) in [("<", little), (">", &big)] {
            let file = npy(&format!("{order}{code}"), false, "1, 1", data);
            assert_eq!(values(&Reader::new(), file), array![[expected]], "{order}{code}");
        }
    }
    for (code, odd) in [("<i8", -(1i64 << 53) - 1), ("<u8", -1)] {
        assert_refused(
            &Reader::new(),
            npy(code, false, "1,", &odd.to_le_bytes()),
            "too many digits",
        );
    }
    assert_refused(&Reader::new(), npy("<c8", false, "1,", &[0; 8]), "complex");
    assert_refused(&Reader::new(), npy("<U1", false, "1,", &[0; 4]), "not a number");
}

#[test]
fn a_stack_is_the_same_in_both_memory_orders() {
    let reader = Reader::new();
    let by_rows = stack(&reader, npy("<f8", false, "2, 1, 2, 2", &ramp(8)));
    assert_eq!(by_rows, [array![[0.0, 1.0], [2.0, 3.0]], array![[4.0, 5.0], [6.0, 7.0]]]);
    let by_cols = stack(&reader, npy("<f8", true, "2, 2, 2", &ramp(8)));
    assert_eq!(by_cols, [array![[0.0, 4.0], [2.0, 6.0]], array![[1.0, 5.0], [3.0, 7.0]]]);
    assert_refused(&reader, npy("<f8", false, "2, 2, 2, 2", &ramp(16)), "[2, 2, 2, 2]");
    assert_refused(
        &reader.stacks(false),
        npy("<f8", false, "2, 2, 2", &ramp(8)),
        "a stack or a volume",
    );
}

#[test]
fn frames_can_be_skipped_in_plain_and_compressed_stacks() {
    let plain = npy("<f8", false, "5, 1, 2", &ramp(10));
    for bytes in [gzip(&plain), npz(CompressionMethod::DEFLATE, &[("a", &plain)]), plain] {
        let file = saved(bytes);
        let frames = Reader::new().open(&file).unwrap();
        let firsts = frames.skip(1).step_by(2).map(|frame| frame.unwrap().values[[0, 0]]);
        assert_eq!(Vec::from_iter(firsts), [2.0, 6.0]);
        assert!(tda_io::read_image(&file).unwrap_err().to_string().contains("stack of 5"));
    }
}

#[test]
fn one_axis_is_a_line_or_points_on_a_line() {
    let file = npy("<f8", false, "3,", &ramp(3));
    assert_eq!(values(&Reader::new(), &file).dim(), (1, 3));
    let points = Reader::new().content(Content::Points);
    assert_eq!(values(&points, &file).dim(), (3, 1));
    assert_eq!(values(&points, npy("<f8", false, "0, 2", &[])).dim(), (0, 2));
    assert_refused(&Reader::new(), npy("<f8", false, "0, 2", &[]), "[0, 2]");
}

#[test]
fn a_colour_array_is_not_taken_for_a_stack() {
    let file = npy("<f8", false, "10, 10, 3", &ramp(300));
    assert_refused(&Reader::new(), &file, "colour");
    assert_eq!(values(&Reader::new().channel(Channel::Blue), &file)[[0, 1]], 5.0);
    assert_eq!(stack(&Reader::new().content(Content::Points), &file).len(), 10);
}

#[test]
fn an_archive_gives_its_only_image_or_the_one_named() {
    let (image, labels) = (npy("<f8", false, "2, 3", &ramp(6)), npy("|u1", false, "2,", &[7, 8]));
    let file = npz(CompressionMethod::STORE, &[("labels", &labels), ("images", &image)]);
    assert_eq!(values(&Reader::new(), &file).dim(), (2, 3));
    assert_eq!(values(&Reader::new().dataset("labels"), &file), array![[7.0, 8.0]]);
    let two = npz(CompressionMethod::DEFLATE, &[("atoms", &image), ("probe", &image)]);
    assert_refused(&Reader::new(), &two, r#"name one of ["atoms", "probe"]"#);
}

#[test]
fn a_changed_byte_in_an_archive_is_noticed() {
    let mut file = npz(CompressionMethod::STORE, &[("a", &npy("|u1", false, "4,", b"ABCD"))]);
    let offset = file.windows(4).position(|bytes| bytes == b"ABCD").unwrap();
    file[offset] = b'Z';
    assert_refused(&Reader::new(), file, "checksum");
}

#[test]
fn a_pickled_dict_gives_its_masked_data_with_the_right_type() {
    let integers = Vec::from_iter((10..16i64).flat_map(i64::to_le_bytes));
    let file = pickled(&[("cloud_data", "i8", &integers), ("masked_data", "f8", &ramp(6))]);
    assert_eq!(values(&Reader::new(), &file), array![[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    assert_eq!(values(&Reader::new().dataset("cloud_data"), &file)[[1, 2]], 15.0);
    assert_refused(&Reader::new(), pickled(&[("short", "f8", &ramp(5))]), "cut short");
    let call = npy("|O", false, "", b"\x80\x04cbuiltins\nprint\n)R.");
    assert_refused(&Reader::new(), call, "not a dict of arrays");
}

#[test]
fn written_arrays_come_back() {
    let array = Array3::from_shape_fn((2, 3, 5), |(a, b, c)| (a * 100 + b * 10 + c) as f64 / 7.0);
    let turned = array.view().reversed_axes();
    let mut bytes = Vec::new();
    write_npy(&mut bytes, &turned).unwrap();
    assert_eq!((bytes.len() - 30 * 8) % 64, 0);
    assert_eq!(stack(&Reader::new(), bytes), Vec::from_iter(turned.outer_iter()));

    let mut writer = NpyWriter::new(Vec::new(), &[2]).unwrap();
    assert!(writer.append(&array![1.0, 2.0, 3.0]).is_err());
    assert!(writer.finish().is_err());
}

#[test]
fn a_workbook_is_told_to_become_csv() {
    let mut book = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    book.start_file("xl/workbook.xml", zip::write::SimpleFileOptions::default()).unwrap();
    assert_refused(&Reader::new(), book.finish().unwrap().into_inner(), "spreadsheet as CSV");
}
