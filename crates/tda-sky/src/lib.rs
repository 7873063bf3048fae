//! How an array lies on the sky.
//!
//! `tda-io` reads a [`Sky`] from a file, and `bh-rings` measures on one. Both re-export it, and
//! neither depends on the other.

#![forbid(unsafe_code)]

/// The unit of the lengths in a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Unit {
    /// Microarcseconds.
    #[cfg_attr(feature = "serde", serde(rename = "uas"))]
    Microarcsecond,
    /// Pixels, because the image has no scale.
    Pixel,
}

impl Unit {
    /// `uas` or `pixel`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Microarcsecond => "uas",
            Self::Pixel => "pixel",
        }
    }
}

/// The µas in a degree.
pub const MICROARCSECONDS_PER_DEGREE: f64 = 3.6e9;

/// The µas in a unit of angle: `uas`, `mas`, `arcsec`, `arcmin`, `deg` or `rad`, or a longer name
/// for one, in any letter case.
pub fn microarcseconds(unit: &str) -> Option<f64> {
    Some(match unit.to_lowercase().trim_end_matches('s') {
        "deg" | "degree" => MICROARCSECONDS_PER_DEGREE,
        "rad" | "radian" => MICROARCSECONDS_PER_DEGREE.to_degrees(),
        "arcmin" | "arcminute" => 6e7,
        "arcsec" | "arcsecond" | "a" => 1e6,
        "ma" | "marcsec" | "milliarcsec" | "milliarcsecond" => 1e3,
        "ua" | "µa" | "μa" | "mua" | "uarcsec" | "microarcsec" | "microarcsecond" => 1.0,
        _ => return None,
    })
}

/// The size of an image's pixels, and the directions of its axes.
///
/// By default the scale is not known, pixels are square, row 0 is south and column 0 is east, as
/// in a usual FITS image.
///
/// ```
/// use tda_sky::{Sky, Unit};
///
/// let sky = Sky::new().pixel_scale(3.0, 2.0);
/// assert_eq!((sky.unit(), sky.pixel_height_and_width()), (Unit::Microarcsecond, (2.0, 3.0)));
/// // Rows run north and columns west, so a step back along a row points east.
/// assert_eq!(sky.position_angle((0.0, -1.0)), 90.0);
/// assert_eq!(sky.step(0.0, 6.0), (3.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
#[non_exhaustive]
pub struct Sky {
    /// The steps from row to row and from column to column, in µas: the order of an array's axes.
    pub pixel_scale: Option<(f64, f64)>,
    /// Whether row 0 is the northern edge.
    pub north_first: bool,
    /// Whether column 0 is the western edge.
    pub west_first: bool,
    /// The degrees by which the axes are turned, which are added to every position angle.
    pub rotation: f64,
    /// The degrees by which the axes miss a right angle. Lengths and angles on this sky hold only
    /// where it is about zero.
    pub skew: f64,
}

impl Sky {
    /// No scale, row 0 south and column 0 east.
    pub fn new() -> Self {
        Self::default()
    }

    /// A pixel's width `x` (from column to column) and height `y` (from row to row), in µas.
    pub fn pixel_scale(self, x: f64, y: f64) -> Self {
        Self { pixel_scale: Some((y, x)), ..self }
    }

    /// The usual directions, with these steps in µas from row to row and from column to column.
    /// Unless both are positive and finite, as in a header that leaves them at zero, there is no
    /// scale.
    pub fn with_scale(row: f64, col: f64) -> Self {
        let is_scale = |step: f64| step > 0.0 && step.is_finite();
        Self { pixel_scale: (is_scale(row) && is_scale(col)).then_some((row, col)), ..Self::new() }
    }

    /// As [`with_scale`](Self::with_scale), for square pixels whose side is in radians.
    pub fn with_scale_in_radians(side: f64) -> Self {
        let step = side.to_degrees() * MICROARCSECONDS_PER_DEGREE;
        Self::with_scale(step, step)
    }

    /// Whether row 0 is the northern edge.
    pub fn north_first(self, north_first: bool) -> Self {
        Self { north_first, ..self }
    }

    /// Whether column 0 is the western edge.
    pub fn west_first(self, west_first: bool) -> Self {
        Self { west_first, ..self }
    }

    /// The degrees by which the axes are turned, which are added to every position angle.
    pub fn rotation(self, degrees: f64) -> Self {
        Self { rotation: degrees, ..self }
    }

    /// The unit of lengths on this sky.
    pub fn unit(&self) -> Unit {
        if self.pixel_scale.is_some() { Unit::Microarcsecond } else { Unit::Pixel }
    }

    /// The step from row to row and from column to column, in [`unit`](Self::unit)s.
    pub fn pixel_height_and_width(&self) -> (f64, f64) {
        self.pixel_scale.unwrap_or((1.0, 1.0))
    }

    /// Whether two skies are the same, but for the rounding of a header's numbers.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_alike = |degrees| {
            let (own, others) = (self.step(degrees, 1.0), other.step(degrees, 1.0));
            (own.0 - others.0).hypot(own.1 - others.1) <= 1e-3 * own.0.hypot(own.1)
        };
        self.unit() == other.unit() && is_alike(0.0) && is_alike(90.0)
    }

    /// A step of `(rows, cols)` pixels as `(north, east)`, in [`unit`](Self::unit)s and before any
    /// [`rotation`](Self::rotation).
    pub fn offset(&self, (rows, cols): (f64, f64)) -> (f64, f64) {
        let (height, width) = self.pixel_height_and_width();
        let north = if self.north_first { -rows } else { rows };
        let east = if self.west_first { cols } else { -cols };
        (north * height, east * width)
    }

    /// The `(rows, cols)` of a step of this `length`, in [`unit`](Self::unit)s, that points so many
    /// `degrees` east of north.
    pub fn step(&self, degrees: f64, length: f64) -> (f64, f64) {
        let (east, north) = (degrees - self.rotation).to_radians().sin_cos();
        let (of_row, of_col) = self.offset((1.0, 1.0));
        (length * north / of_row, length * east / of_col)
    }

    /// The direction of a step of `(rows, cols)` pixels, in degrees east of north, in [0, 360).
    pub fn position_angle(&self, step: (f64, f64)) -> f64 {
        let (north, east) = self.offset(step);
        (east.atan2(north).to_degrees() + self.rotation % 360.0 + 720.0) % 360.0
    }
}
