use ndarray::Array3;
use tda_io::{Volume, read_volume};
use tiff::encoder::colortype::Gray8;
use zip::CompressionMethod;

use crate::files::{self, fits, gzip, hdf5, npy, npz, ramp};
use crate::saved;

#[test]
fn a_volume_is_the_same_in_every_format() {
    let expected = Array3::from_shape_vec((4, 2, 3), Vec::from_iter(0..24)).unwrap();
    let bytes = expected.as_slice().unwrap();
    let by_columns = Vec::from_iter(expected.t().iter().copied());
    for file in [
        npy("<f8", false, "4, 2, 3", &ramp(24)),
        npy("|u1", true, "4, 2, 3", &by_columns),
        npz(CompressionMethod::DEFLATE, &[("a", &npy("|u1", false, "1, 4, 2, 3, 1", bytes))]),
        hdf5(&[("density", &[4, 2, 3]), ("box", &[3])]).finish().unwrap(),
        gzip(&fits(&[3, 2, 4, 1], "CDELT1=-1E-9;CDELT2=1E-9")),
        files::tiff::<Gray8>(&Vec::from_iter(bytes.chunks(6))),
    ] {
        assert_eq!(read_volume(saved(file)).unwrap(), Volume::U8(expected.clone()));
    }
}

#[test]
fn a_deep_volume_in_fortran_order_keeps_its_positions_and_is_not_colour() {
    let volume = read_volume(saved(npy("<f8", true, "37, 9, 3", &ramp(999)))).unwrap();
    let expected = Array3::from_shape_fn((37, 9, 3), |(i, j, k)| (i + 37 * (j + 9 * k)) as i16);
    let by_planes = read_volume(saved(npy("<f8", true, "1, 37, 9, 3", &ramp(999)))).unwrap();
    assert_eq!([volume, by_planes], [Volume::I16(expected.clone()), Volume::I16(expected)]);
}

#[test]
fn the_type_is_the_narrowest_that_holds_every_value() {
    for (values, name) in [
        ([0.0, 1.0, 255.0], "U8"),
        ([255.0, 0.0, -1.0], "I16"),
        ([0.0, 300.0, 40_000.0], "U16"),
        ([0.0, -1.0, 40_000.0], "F32"),
        ([0.0, f64::NAN, f64::INFINITY], "F32"),
        ([1.0, 0.5, 0.1], "F64"),
    ] {
        let file = npy("<f8", false, "3, 1, 1", &values.map(f64::to_le_bytes).concat());
        let volume = read_volume(saved(file)).unwrap();
        assert!(format!("{volume:?}").starts_with(name), "{volume:?}");
        assert_eq!(format!("{:?}", volume.into_f64().as_slice().unwrap()), format!("{values:?}"));
    }
}

#[test]
fn four_axes_and_too_many_voxels_are_refused() {
    for (file, cause) in [
        (fits(&[3, 2, 2, 2], ""), "[2, 2, 2, 3]"),
        (npy("<f8", false, "2, 2, 2, 3", &ramp(24)), "[2, 2, 2, 3]"),
        (gzip(&npy("|u1", false, "2000000000, 1, 1", &[0; 9])), "limit of 1073741824"),
    ] {
        let message = read_volume(saved(file)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
