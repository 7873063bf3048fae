//! A frame's position on the sky.

use std::ops::Range;

use bh_rings::{Frame, Ring, Unit};
use ndarray::s;

use super::Stretch;
use crate::figure::Figure;
use crate::heatmap::{shrink, true_to_shape};
use crate::panel::Panel;
use crate::scale::{Scale, extent};

/// The powers of ten that a log stretch spans.
const DECADES: u8 = 3;

/// A frame on the sky, where positions are `[east, north]` of its middle.
#[derive(Clone, Copy)]
pub(super) struct Field<'a>(pub(super) &'a Frame);

impl Field<'_> {
    pub(super) fn unit(self) -> &'static str {
        match self.0.sky.unit() {
            Unit::Microarcsecond => "µas",
            Unit::Pixel => "pixels",
        }
    }

    pub(super) fn of_pixel(self, row: f64, col: f64) -> [f64; 2] {
        let middle = |count: usize| (count as f64 - 1.0) / 2.0;
        let (rows, cols) = self.0.pixels.dim();
        let (north, east) = self.0.sky.offset((row - middle(rows), col - middle(cols)));
        [east, north]
    }

    /// The position of a pixel of the image that the frame was cut from.
    pub(super) fn of_input(self, (row, col): (f64, f64)) -> [f64; 2] {
        self.of_pixel(row - self.0.origin.0 as f64, col - self.0.origin.1 as f64)
    }

    /// The outer corners of the first pixel and of the last.
    pub(super) fn corners(self) -> [[f64; 2]; 2] {
        let (rows, cols) = self.0.pixels.dim();
        self.corners_of([0..rows, 0..cols])
    }

    pub(super) fn corners_of(self, [rows, cols]: [Range<usize>; 2]) -> [[f64; 2]; 2] {
        [(rows.start, cols.start), (rows.end, cols.end)]
            .map(|(row, col)| self.of_pixel(row as f64 - 0.5, col as f64 - 0.5))
    }

    /// The rows and columns within 1.5 diameters of the rings' centres, or all of them.
    pub(super) fn around(self, rings: &[Ring]) -> [Range<usize>; 2] {
        let Frame { pixels, origin, sky, .. } = self.0;
        let span = |count: usize, origin: isize, step: f64, centre: fn(&Ring) -> f64| {
            let reach =
                |ring| [-1.5, 1.5].map(|k| centre(ring) - origin as f64 + k * ring.diameter / step);
            let [low, high] = extent(rings.iter().flat_map(reach));
            let span = low as usize..(high.ceil() as usize).min(count);
            if rings.is_empty() || span.is_empty() { 0..count } else { span }
        };
        [
            span(pixels.nrows(), origin.0, sky.pixel_height_and_width().0, |ring| ring.row),
            span(pixels.ncols(), origin.1, sky.pixel_height_and_width().1, |ring| ring.col),
        ]
    }

    pub(super) fn panel(self, corners: [[f64; 2]; 2]) -> Panel {
        let [[west, east], [south, north]] =
            [0, 1].map(|axis| extent(corners.iter().map(|corner| corner[axis])));
        let x = Scale::new([east, west], "Offset east", self.unit());
        let y = Scale::new([south, north], "Offset north", self.unit());
        Panel::new(x, y, true_to_shape(east - west, north - south))
    }

    /// A panel of these rows and columns, and its colour bar, which starts at the level of the `sky`.
    pub(super) fn image(
        self,
        [rows, cols]: [Range<usize>; 2],
        sky: f64,
        stretch: Stretch,
    ) -> (Panel, Figure) {
        let corners = self.corners_of([rows.clone(), cols.clone()]);
        let peak = if self.0.peak > sky { self.0.peak - sky } else { 1.0 };
        let mut values = shrink(&self.0.pixels.slice(s![rows, cols]), |pixel| (pixel - sky) / peak);
        let scale = |ends| Scale::new(ends, "Brightness", "share of the peak");
        let scale = match stretch {
            Stretch::Linear => scale([0.0, 1.0]),
            Stretch::Log => {
                let faintest = -f64::from(DECADES);
                values.mapv_inplace(|share| share.log10().max(faintest));
                let tick = |power: u8| {
                    (-f64::from(power), format!("{:.1$}", 0.1f64.powi(power.into()), power.into()))
                };
                scale([faintest, 0.0]).named_ticks((0..=DECADES).map(tick).collect())
            }
        };
        let mut panel = self.panel(corners);
        let bar = panel.heatmap(&values, corners, colorous::INFERNO, scale);
        (panel, bar)
    }

    /// The step of this `length` that points so many `degrees` east of north. The frame's axes are
    /// drawn upright, so north is up only as far as they are not turned.
    pub(super) fn towards(self, degrees: f64, length: f64) -> [f64; 2] {
        let (east, north) = (degrees - self.0.sky.rotation).to_radians().sin_cos();
        [length * east, length * north]
    }
}
