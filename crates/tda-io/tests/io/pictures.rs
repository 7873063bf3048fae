use ndarray::array;
use png::{BitDepth, ColorType};
use tda_io::{Channel, Reader};
use tiff::encoder::colortype::{Gray8, Gray16, Gray32Float, RGB8};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::files::{png, tiff};
use crate::real_files::sample;
use crate::{assert_refused, frames, saved, stack, values};

const DEEP: [u16; 6] = [0, 1, 257, 4095, 40000, 65535];

#[test]
fn grey_pictures_keep_their_full_depth() {
    let expected = array![[0.0, 1.0, 257.0], [4095.0, 40000.0, 65535.0]];
    let big_endian = DEEP.map(u16::to_be_bytes).concat();
    let reader = Reader::new();
    assert_eq!(
        values(&reader, png(ColorType::Grayscale, BitDepth::Sixteen, &big_endian)),
        expected
    );
    assert_eq!(values(&reader, tiff::<Gray16>(&[&DEEP])), expected);
    let floats = DEEP.map(|value| f32::from(value) / -4.0);
    assert_eq!(values(&reader, tiff::<Gray32Float>(&[&floats])), expected / -4.0);
}

/// One page with these values and one more tag.
fn tagged(tag: Tag, value: impl TiffValue) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut file = TiffEncoder::new(&mut bytes).unwrap();
    let mut page = file.new_image::<Gray16>(3, 2).unwrap();
    page.encoder().write_tag(tag, value).unwrap();
    page.write_data(&DEEP).unwrap();
    bytes.into_inner()
}

#[test]
fn an_inverted_colour_map_changes_no_value() {
    let read = values(&Reader::new(), tagged(Tag::PhotometricInterpretation, 0u16));
    assert_eq!(read.as_slice().unwrap(), DEEP.map(f64::from));
}

#[test]
fn a_stack_that_lists_one_page_is_refused() {
    for description in ["images=5", r#"{"shape": [5, 2, 3], "truncated": true}"#] {
        assert_refused(&Reader::new(), tagged(Tag::ImageDescription, description), "it lists");
    }
}

#[test]
fn pages_are_a_stack() {
    let pages = stack(&Reader::new(), tiff::<Gray8>(&[&[1; 6], &[2; 6], &[255; 6]]));
    assert_eq!(Vec::from_iter(pages.iter().map(|page| page[[1, 2]])), [1.0, 2.0, 255.0]);
}

#[test]
fn colour_needs_a_channel_unless_it_is_all_grey() {
    let colours = Vec::from_iter(0..18);
    for file in [png(ColorType::Rgb, BitDepth::Eight, &colours), tiff::<RGB8>(&[&colours])] {
        assert_refused(&Reader::new(), &file, "not intensity data");
        let green = values(&Reader::new().channel(Channel::Green), &file);
        assert_eq!(green, array![[1.0, 4.0, 7.0], [10.0, 13.0, 16.0]]);
    }
    let grey = png(ColorType::Rgba, BitDepth::Eight, &[9, 9, 9, 255].repeat(6));
    assert_eq!(values(&Reader::new(), grey).sum(), 54.0);
}

fn png_with_exif(orientation: u16, follows_pixels: bool) -> Vec<u8> {
    // A big-endian TIFF directory with one entry: tag 274, one short.
    let start = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01";
    let exif = [&start[..], &orientation.to_be_bytes(), &[0; 6]].concat();
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 3, 2).write_header().unwrap();
    for is_exif in [!follows_pixels, follows_pixels] {
        match is_exif {
            true => writer.write_chunk(png::chunk::eXIf, &exif).unwrap(),
            false => writer.write_image_data(&[0; 6]).unwrap(),
        }
    }
    writer.finish().unwrap();
    bytes
}

#[test]
fn gdals_no_data_value_is_blank() {
    let blanks = |file| Vec::from_iter(values(&Reader::new(), file).iter().map(|it| it.is_nan()));
    for text in ["4095", "4095.0"] {
        assert_eq!(blanks(tagged(Tag::GdalNodata, text)), DEEP.map(|value| value == 4095));
    }
    for text in ["-9999", "nan", "0.5"] {
        assert_eq!(blanks(tagged(Tag::GdalNodata, text)), [false; 6]);
    }
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut file = TiffEncoder::new(&mut bytes).unwrap();
    let mut page = file.new_image::<Gray32Float>(2, 1).unwrap();
    page.encoder().write_tag(Tag::GdalNodata, "-9999.9").unwrap();
    page.write_data(&[-9999.9, 1.0]).unwrap();
    assert_eq!(blanks(bytes.into_inner()), [true, false]);
}

#[test]
fn the_top_of_a_picture_is_north_and_its_left_is_east() {
    // The position angles of the steps to the next row and the next column.
    let angles = |file: Vec<u8>| {
        let sky = frames(&Reader::new(), file).unwrap()[0].sky;
        [(1.0, 0.0), (0.0, 1.0)].map(|step| sky.position_angle(step).round() as u16)
    };
    assert_eq!(angles(png(ColorType::Grayscale, BitDepth::Eight, &[0; 6])), [180, 270]);
    assert_eq!(angles(tiff::<Gray16>(&[&DEEP])), [180, 270]);
    let turned = [[180, 90], [0, 90], [0, 270], [270, 180], [90, 180], [90, 0], [270, 0]];
    for (expected, orientation) in turned.into_iter().zip(2u16..) {
        assert_eq!(angles(tagged(Tag::Orientation, orientation)), expected);
        for follows_pixels in [false, true] {
            assert_eq!(angles(png_with_exif(orientation, follows_pixels)), expected);
        }
    }
}

#[test]
fn three_images_that_tifffile_saved_as_colours_are_a_shot_or_a_volume() {
    let file = sample("planes.tif");
    assert_eq!(stack(&Reader::new(), &file).len(), 1);
    assert_eq!(
        frames(&Reader::new().frames(["0", "1", "2"]), &file).unwrap()[0].companions.len(),
        2
    );
    assert_eq!(tda_io::read_volume(saved(file)).unwrap().dim(), (3, 12, 20));
}

#[test]
fn a_page_with_depth_is_refused() {
    assert_refused(&Reader::new(), tagged(Tag::Unknown(32997), 16u16), "depth");
}
