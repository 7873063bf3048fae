use hdf5_pure::AttrValue::{AsciiString, F64, I16, I16Array, I32, String as Text, U8};
use ndarray::{Array2, array};
use tda_io::{Content, Reader, Stokes, Volume, read_attribute, read_volume};

use crate::files::{Attributes, add_dataset, hdf5, ipole};
use crate::{assert_refused, frames, saved, stack, values};

#[test]
fn a_dataset_is_found_alone_or_by_its_path() {
    let one = hdf5(&[("times", &[2]), ("shots", &[2, 1, 2])]).finish().unwrap();
    assert_eq!(stack(&Reader::new(), &one), [array![[0.0, 1.0]], array![[2.0, 3.0]]]);

    let mut two = hdf5(&[("dark", &[1, 2])]);
    let mut group = two.create_group("run");
    group.create_dataset("atoms").with_u16_data(&[7, 8]).with_shape(&[1, 2]);
    two.add_group(group.finish());
    let two = two.finish().unwrap();
    assert_refused(&Reader::new(), &two, r#"["dark", "run/atoms"]"#);
    assert_refused(&Reader::new().dataset("toms"), &two, r#"["dark", "run/atoms"]"#);
    assert_eq!(values(&Reader::new().dataset("atoms"), &two), array![[7.0, 8.0]]);
    assert_eq!(values(&Reader::new().dataset("/run/atoms"), &two), array![[7.0, 8.0]]);
}

#[test]
fn complex_values_are_named_as_the_cause() {
    let mut file = hdf5(&[]);
    file.create_dataset("psi").with_complex64_data(&[(1.0, 2.0); 2]);
    file.create_dataset("dt").with_f64_data(&[0.5]);
    assert_refused(&Reader::new(), file.finish().unwrap(), "complex");
}

#[test]
fn frames_keep_their_positions_across_chunks() {
    let mut file = hdf5(&[]);
    let pixels =
        Vec::from_iter((0..11 * 128 * 128).map(|position| (position / (128 * 128)) as u16));
    let dataset = file.create_dataset("shots").with_u16_data(&pixels);
    dataset.with_shape(&[11, 128, 128]).with_chunks(&[5, 50, 128]);
    let file = saved(file.finish().unwrap());
    for step in [1, 3] {
        let frames = Reader::new().open(&file).unwrap().step_by(step);
        let means = frames.map(|frame| frame.unwrap().values.mean().unwrap());
        assert!(means.eq((0..11).step_by(step).map(f64::from)));
    }
}

#[test]
fn an_ipole_image_is_transposed_and_scaled_whatever_its_dataset() {
    let (file, ramp) = (ipole("N"), array![[0.0, 2.0, 4.0], [1.0, 3.0, 5.0]]);
    for (reader, factor) in [
        (Reader::new(), 10.0),
        (Reader::new().dataset("pol"), 10.0),
        (Reader::new().dataset("/unpol"), 2.0),
        (Reader::new().dataset("tau"), 1.0),
    ] {
        let image = &frames(&reader, &file).unwrap()[0];
        assert_eq!((&image.values, image.time), (&(&ramp * factor), Some(50.0)));
        let (row, col) = image.sky.pixel_scale.unwrap();
        assert!((row - 2.0).abs() + (col - 3.0).abs() < 1e-12);
    }
    assert_eq!(values(&Reader::new().stokes(Stokes::V), &file)[[0, 0]], 6.0);
    assert_refused(&Reader::new().dataset("unpol").stokes(Stokes::Q), &file, "no Stokes Q");
}

#[test]
fn an_eht_imaging_movie_has_its_scale_and_times_and_starts_in_the_north() {
    let movie = |times: &[u64]| {
        let mut file =
            hdf5(&[("I", &[2, 1, 2]), ("Q", &[2, 1, 2]), ("U", &[2, 1, 2]), ("times", times)]);
        let radians = AsciiString((2.0 / 3.6e9f64).to_radians().to_string());
        add_dataset(&mut file, ("header", &[1]), &[0], &[("psize", radians)]);
        file.finish().unwrap()
    };
    for reader in
        [Reader::new().stacks(false), Reader::new().dataset("Q"), Reader::new().polarisation(true)]
    {
        let last = &frames(&reader, movie(&[2])).unwrap()[1];
        assert_eq!((&last.values, last.time), (&array![[2.0, 3.0]], Some(1.0)));
        assert!(last.sky.north_first && (last.sky.pixel_scale.unwrap().0 - 2.0).abs() < 1e-12);
    }
    assert_refused(&Reader::new().stokes(Stokes::V), movie(&[2]), "no Stokes V");
    assert_refused(&Reader::new(), movie(&[3]), "2 frames and 3 times");
}

#[test]
fn netcdf_values_are_unpacked_and_its_gaps_are_nan() {
    let read = |attributes: Attributes| {
        let mut file = hdf5(&[]);
        add_dataset(&mut file, ("od", &[1, 4]), &[2, -32767, -1, 10], attributes);
        format!("{:?}", values(&Reader::new(), file.finish().unwrap()).as_slice().unwrap())
    };
    assert_eq!(read(&[]), "[2.0, -32767.0, -1.0, 10.0]");
    let packed = [("scale_factor", F64(0.5)), ("add_offset", I32(1)), ("_FillValue", I16(-32767))];
    assert_eq!(read(&packed), "[2.0, NaN, 0.5, 6.0]");
    assert_eq!(read(&[("missing_value", I16Array(vec![2, -1]))]), "[NaN, -32767.0, NaN, 10.0]");
    assert_eq!(read(&[("valid_range", I16Array(vec![-1, 9]))]), "[2.0, NaN, -1.0, NaN]");
    assert_eq!(read(&[("_Netcdf4Coordinates", I32(0))]), "[2.0, NaN, -1.0, 10.0]");
    let unsigned = [("_Unsigned", Text("true".into())), ("_FillValue", I16(-1))];
    assert_eq!(read(&unsigned), "[2.0, 32769.0, NaN, 10.0]");
}

#[test]
fn matlab_arrays_are_column_major_and_its_scalars_and_text_are_passed_over() {
    let class = |name: &str| [("MATLAB_class", AsciiString(name.into()))];
    let saved_with = |shape: &[u64]| {
        let mut file = hdf5(&[]);
        let pixels = Vec::from_iter(0..shape.iter().product::<u64>() as i16);
        add_dataset(&mut file, ("img", shape), &pixels, &class("int16"));
        add_dataset(&mut file, ("dt", &[1, 1]), &[7], &class("int16"));
        add_dataset(&mut file, ("t", &[3, 1]), &[7; 3], &class("int16"));
        add_dataset(&mut file, ("note", &[2, 2]), &[65; 4], &class("char"));
        let empty = [class("double")[0].clone(), ("MATLAB_empty", U8(1))];
        add_dataset(&mut file, ("none", &[2]), &[0; 2], &empty);
        file.finish().unwrap()
    };
    let page = array![[0.0, 2.0, 4.0], [1.0, 3.0, 5.0]];
    for content in [Content::Image, Content::Points] {
        assert_eq!(values(&Reader::new().content(content), saved_with(&[3, 2])), page);
    }
    assert_eq!(stack(&Reader::new(), saved_with(&[2, 3, 2])), [page.clone(), &page + 6.0]);
    let Volume::U8(volume) = read_volume(saved(saved_with(&[4, 3, 2]))).unwrap() else { panic!() };
    assert_eq!((volume.dim(), volume[[1, 2, 3]], volume[[1, 0, 0]]), ((2, 3, 4), 23, 1));
    assert_eq!(
        values(&Reader::new().dataset("t"), saved_with(&[3, 2])),
        Array2::from_elem((1, 3), 7.0)
    );
    assert_refused(&Reader::new().dataset("note"), saved_with(&[3, 2]), "not numbers");
}

#[test]
fn an_attribute_is_found_by_its_name_or_path() {
    let mut file = hdf5(&[]);
    let mut globals = file.create_group("globals");
    globals.set_attr("hold", F64(0.25));
    let mut expressions = globals.create_group("timing");
    expressions.set_attr("hold", Text("linspace(0, 1, 5)".into()));
    globals.add_group(expressions.finish());
    file.add_group(globals.finish());
    file.set_attr("run number", I32(7));
    add_dataset(&mut file, ("atoms", &[1]), &[0], &[("exposure", I16(3))]);
    let file = saved(file.finish().unwrap());
    for (name, value) in [
        ("hold", 0.25),
        ("/globals/hold", 0.25),
        ("run number", 7.0),
        ("exposure", 3.0),
        ("atoms/exposure", 3.0),
    ] {
        assert_eq!(read_attribute(&file, name).unwrap(), value);
    }
    let error = |name| read_attribute(&file, name).unwrap_err().to_string();
    assert!(error("wait").ends_with(r#"["globals/hold", "atoms/exposure", "run number"]"#));
    assert!(error("Run").contains(r#"["run number", "#));
    assert!(error("globals/timing/hold").contains("not a single number"));
    assert!(read_attribute(saved("1 2"), "hold").unwrap_err().to_string().contains("not HDF5"));
}
