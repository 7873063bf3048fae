//! Tells a fringe of the probe light from a soliton: only a fringe goes on where the atoms end.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::Soliton;
use super::scan::{Dip, Scan};
use crate::fit::Fitted;

/// A stripe is followed for this many pixels beyond the cloud's reach.
const BEYOND: f64 = 24.0;

/// A fringe has at least this share of its strength outside the cloud, by this many σ.
const LEAST_SHARE: f64 = 0.6;
const LEAST_SIGNIFICANCE: f64 = 3.0;

/// Fits one period of a cosine across `stripe`, whose place is in the coordinates of `fitted`, to
/// the pixels outside the cloud.
pub(super) fn is_fringe(
    Fitted { pixels, cloud }: &Fitted,
    scan: &Scan,
    dip: &Dip,
    stripe: &Soliton,
) -> bool {
    let (image, outline, angle) = (pixels.view(), cloud.outline(), stripe.angle.to_radians());
    let (sin, cos) = angle.sin_cos();
    let length = (cloud.reach(angle + FRAC_PI_2) + BEYOND)
        .min((image.nrows() + image.ncols()) as f64) as i32;
    let (period, inside) = scan.swing(dip);
    let half = (0.5 * period) as i32;
    let wave = Vec::from_iter(
        (-half..=half).map(|step| (f64::from(step), (TAU * f64::from(step) / period).cos())),
    );

    let mut samples = Vec::new();
    for along in (-length..=length).map(f64::from) {
        let (row, col) = (stripe.row + along * cos, stripe.col - along * sin);
        if outline.inside(row - cloud.row, col - cloud.col) > 0.0 {
            continue;
        }
        for &(across, height) in &wave {
            let (row, col) = (row + across * sin, col + across * cos);
            let pixel = image.get(((row + 0.5) as usize, (col + 0.5) as usize));
            if let Some(pixel) = pixel.filter(|pixel| row.min(col) > -0.5 && !pixel.is_nan()) {
                samples
                    .push((height, scan.sign * (cloud.density_in(&outline, (row, col)) - pixel)));
            }
        }
    }
    let count = samples.len() as f64;
    let mean =
        |term: fn(f64, f64) -> f64| samples.iter().map(|&(x, y)| term(x, y)).sum::<f64>() / count;
    let (x, y) = (mean(|x, _| x), mean(|_, y| y));
    let (xx, xy, yy) =
        (mean(|x, _| x * x) - x * x, mean(|x, y| x * y) - x * y, mean(|_, y| y * y) - y * y);
    let (outside, error) = (xy / xx, ((yy / xx - (xy / xx).powi(2)).abs() / count).sqrt());

    // With no pixel outside the cloud these are NaN, and the stripe is kept.
    outside > LEAST_SHARE * inside * cloud.peak && outside > LEAST_SIGNIFICANCE * error
}
