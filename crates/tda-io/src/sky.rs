//! How an image lies on the sky.

/// The size and direction of an image's pixels on the sky.
///
/// The default is that of an array with no sky axes: no scale, row 0 south and column 0 east.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// The steps from row to row and from column to column, in µas. Both are positive.
    pub pixel_scale: Option<(f64, f64)>,
    /// Whether later rows lie further north.
    pub rows_run_north: bool,
    /// Whether later columns lie further west.
    pub cols_run_west: bool,
    /// Degrees to add to an angle east of north that was found from the two directions above.
    /// It is zero unless a FITS header turns the axes.
    pub rotation: f64,
}

impl Default for Sky {
    fn default() -> Self {
        Self { pixel_scale: None, rows_run_north: true, cols_run_west: true, rotation: 0.0 }
    }
}

impl Sky {
    /// The usual directions, with these steps in µas if they are positive and finite.
    pub(crate) fn with_scale(row: f64, col: f64) -> Self {
        let is_scale = |step: f64| step > 0.0 && step.is_finite();
        Self {
            pixel_scale: (is_scale(row) && is_scale(col)).then_some((row, col)),
            ..Self::default()
        }
    }
}
