//! The part of a frame around its cloud, binned.

use std::f64::consts::FRAC_PI_2;

use ndarray::{Array2, ArrayView2, Zip, s};

use crate::Cloud;

/// The mean of the known pixels in each square, or NaN. They are in row order.
pub(crate) struct Cells {
    pub(crate) values: Array2<f64>,
    /// The middle of the first cell, and the side of each, in pixels.
    pub(crate) corner: (f64, f64),
    pub(crate) side: f64,
}

impl Cells {
    /// Covers the pixels within `reach` of the cloud's centre, which is given the direction of each
    /// axis. The `side` is cut to leave `least` cells along both.
    pub(crate) fn around(
        image: ArrayView2<f64>,
        cloud: &Cloud,
        reach: impl Fn(f64) -> f64,
        side: f64,
        least: usize,
    ) -> Self {
        let axes = [(cloud.row, FRAC_PI_2, image.nrows()), (cloud.col, 0.0, image.ncols())];
        let [rows, cols] = axes.map(|(centre, angle, len)| {
            (centre - reach(angle)) as usize..((centre + reach(angle) + 1.0) as usize).min(len)
        });
        let side = (side as usize).min(rows.len().min(cols.len()) / least).max(1);
        let middle = |start: usize| start as f64 + 0.5 * (side - 1) as f64;
        let corner = (middle(rows.start), middle(cols.start));
        Self { values: binned(image.slice(s![rows, cols]), side), corner, side: side as f64 }
    }
}

fn binned(image: ArrayView2<f64>, side: usize) -> Array2<f64> {
    if side == 1 {
        return image.as_standard_layout().into_owned();
    }
    let (sums, counts) = sums_and_counts(image, side);
    sums / counts
}

/// The sum and the number of the known pixels in each square of `side`.
pub(super) fn sums_and_counts(image: ArrayView2<f64>, side: usize) -> (Array2<f64>, Array2<f64>) {
    let mut sums = Array2::zeros((image.nrows() / side, image.ncols() / side));
    let mut counts = sums.clone();
    let (mut column_sums, mut column_counts) = (vec![0.0; image.ncols()], vec![0.0; image.ncols()]);
    Zip::indexed(sums.rows_mut()).and(counts.rows_mut()).for_each(|cell_row, sums, counts| {
        column_sums.fill(0.0);
        column_counts.fill(0.0);
        for row in cell_row * side..(cell_row + 1) * side {
            let row = image.row(row).to_slice().expect("a frame's rows are contiguous");
            for ((sum, count), &pixel) in column_sums.iter_mut().zip(&mut column_counts).zip(row) {
                *sum += if pixel.is_nan() { 0.0 } else { pixel };
                *count += if pixel.is_nan() { 0.0 } else { 1.0 };
            }
        }
        for (cells, columns) in [(sums, &column_sums), (counts, &column_counts)] {
            for (cell, columns) in cells.into_iter().zip(columns.chunks_exact(side)) {
                *cell = columns.iter().sum();
            }
        }
    });
    (sums, counts)
}
