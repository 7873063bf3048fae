use ndarray::array;
use tda_io::{Reader, Stokes};

use crate::files::hdf5;
use crate::{assert_refused, frames, stack, values};

#[test]
fn a_dataset_is_found_alone_or_by_its_path() {
    let one = hdf5(&[("times", &[2]), ("shots", &[2, 1, 2])]).finish().unwrap();
    assert_eq!(stack(&Reader::new(), &one), [array![[0.0, 1.0]], array![[2.0, 3.0]]]);

    let mut two = hdf5(&[("dark", &[2, 2])]);
    let mut group = two.create_group("run");
    group.create_dataset("atoms").with_u16_data(&[7, 8]).with_shape(&[1, 2]);
    two.add_group(group.finish());
    let two = two.finish().unwrap();
    assert_refused(&Reader::new(), &two, r#"["dark", "run/atoms"]"#);
    assert_refused(&Reader::new().dataset("atoms"), &two, r#"["dark", "run/atoms"]"#);
    assert_eq!(values(&Reader::new().dataset("/run/atoms"), &two), array![[7.0, 8.0]]);
}

#[test]
fn complex_values_are_named_as_the_cause() {
    let mut file = hdf5(&[]);
    file.create_dataset("psi").with_complex64_data(&[(1.0, 2.0)]);
    assert_refused(&Reader::new(), file.finish().unwrap(), "complex");
}

#[test]
fn frames_keep_their_places_across_chunks() {
    let mut file = hdf5(&[]);
    let pixels = Vec::from_iter((0..11 * 128 * 128).map(|place| (place / (128 * 128)) as u16));
    let dataset = file.create_dataset("shots").with_u16_data(&pixels);
    dataset.with_shape(&[11, 128, 128]).with_chunks(&[5, 50, 128]);
    let file = crate::saved(file.finish().unwrap());
    for step in [1, 3] {
        let frames = Reader::new().open(&file).unwrap().step_by(step);
        let means = frames.map(|frame| frame.unwrap().values.mean().unwrap());
        assert!(means.eq((0..11).step_by(step).map(f64::from)));
    }
}

#[test]
fn an_ipole_image_is_transposed_and_scaled() {
    let mut file = hdf5(&[("pol", &[3, 2, 5])]);
    let mut header = file.create_group("header");
    header.create_dataset("scale").with_f64_data(&[2.0]);
    header.create_dataset("dsource").with_f64_data(&[3.6e9f64.to_degrees()]);
    for (name, entries) in
        [("camera", [("dx", 9.0), ("dy", 4.0)]), ("units", [("L_unit", 1.0), ("M_unit", 1.0)])]
    {
        let mut group = header.create_group(name);
        for (name, value) in entries {
            group.create_dataset(name).with_f64_data(&[value]);
        }
        header.add_group(group.finish());
    }
    file.add_group(header.finish());
    let file = file.finish().unwrap();

    let image = &frames(&Reader::new(), &file).unwrap()[0];
    assert_eq!(image.values, array![[0.0, 20.0, 40.0], [10.0, 30.0, 50.0]]);
    let (row, col) = image.sky.pixel_scale.unwrap();
    assert!((row - 2.0).abs() + (col - 3.0).abs() < 1e-12);
    assert_eq!(values(&Reader::new().stokes(Stokes::V), &file)[[0, 0]], 6.0);
}
