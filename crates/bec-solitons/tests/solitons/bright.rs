use approx::assert_abs_diff_eq;
use bec_solitons::ndarray::Array2;
use bec_solitons::{BrightDetector, Region};

use crate::{noise, turn_between};

const SHAPE: (usize, usize) = (80, 200);

/// A Gaussian with full widths of 6 and 12 pixels, narrowest at 30°.
fn lump(row: f64, col: f64, height: f64) -> Array2<f64> {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    Array2::from_shape_fn(SHAPE, |place| {
        let (down, right) = (place.0 as f64 - row, place.1 as f64 - col);
        let (narrow, wide) = ((down * sin + right * cos) / 3.0, (down * cos - right * sin) / 6.0);
        height * 0.5f64.powf(narrow * narrow + wide * wide)
    })
}

#[test]
fn a_train_is_counted_and_measured() {
    let train = [(40.3, 50.5, 30.0), (41.0, 68.2, 50.0), (38.6, 140.0, 20.0)];
    let image = train.iter().fold(noise(SHAPE, 0.5, 1) + 100.0, |sum, &(row, col, height)| {
        sum + lump(row, col, height)
    });
    let found = BrightDetector::new().detect(&image).unwrap().solitons;
    assert_eq!(found.len(), 3);
    for (soliton, (row, col, height)) in found.iter().zip(train) {
        assert!((soliton.row - row).hypot(soliton.col - col) < 0.3, "{soliton:?}");
        let ratios = [soliton.height / height, soliton.width / 6.0, soliton.length / 12.0];
        assert_abs_diff_eq!(&ratios[..], &[1.0; 3][..], epsilon = 0.06);
        assert!(turn_between(soliton.angle, 30.0) < 2.0);
    }

    let right_half = BrightDetector::new().region(Region { rows: 10..70, cols: 100..200 });
    let found = right_half.detect(&image).unwrap().solitons;
    assert!(found.len() == 1 && (found[0].col - 140.0).abs() < 0.3);
}

#[test]
fn noise_has_no_bright_soliton() {
    for seed in 0..10 {
        assert_eq!(BrightDetector::new().detect(&noise(SHAPE, 1.0, seed)).unwrap().solitons, []);
    }
}
