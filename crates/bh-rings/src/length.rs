//! Lengths on the sky, with or without a unit.

use std::str::FromStr;

use crate::{RingError, Sky, Unit};

/// No telescope resolves so few µas, and an arcsecond is fewer radians.
const MIN_PLAIN: f64 = 1e-5;

/// A length in an option. A plain number converts to one, and text such as `50mas` parses as one.
///
/// ```
/// use bh_rings::SkyLength;
///
/// assert_eq!("0.05 mas".parse(), Ok(SkyLength::Microarcseconds(50.0)));
/// assert_eq!("20".parse(), Ok(SkyLength::from(20.0)));
/// assert!("1e-10".parse::<SkyLength>().is_err()); // radians need their unit
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum SkyLength {
    /// In the sky's unit: µas, or pixels for an image with no scale.
    Plain(f64),
    /// In µas. An image with no scale is an error.
    Microarcseconds(f64),
}

impl SkyLength {
    /// The number, which is in µas if the image has a scale.
    pub fn value(self) -> f64 {
        let (Self::Plain(value) | Self::Microarcseconds(value)) = self;
        value
    }

    /// The length in the unit of `sky`. `name` is the option's.
    pub(crate) fn on(self, sky: &Sky, name: &'static str) -> Result<f64, RingError> {
        match (self, sky.unit()) {
            (Self::Microarcseconds(_), Unit::Pixel) => Err(RingError::NeedsPixelScale { name }),
            _ => Ok(self.value()),
        }
    }

    /// One length, or two with a comma between. A unit after the second alone is that of both.
    ///
    /// ```
    /// use bh_rings::SkyLength;
    ///
    /// assert_eq!(SkyLength::pair("0.5,2mas")?.map(SkyLength::value), [500.0, 2000.0]);
    /// assert_eq!(SkyLength::pair("3")?.map(SkyLength::value), [3.0, 3.0]);
    /// # Ok::<(), bh_rings::RingError>(())
    /// ```
    ///
    /// # Errors
    /// [`RingError::Unreadable`].
    pub fn pair(text: &str) -> Result<[Self; 2], RingError> {
        let (first, second) = text.split_once(',').unwrap_or((text, text));
        let unit = if split_unit(first).1.is_empty() { split_unit(second).1 } else { "" };
        let second = second.parse()?;
        Ok([format!("{first}{unit}").parse()?, second])
    }
}

/// The number, and the letters after it.
fn split_unit(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    // `inf` is a number.
    if number.is_empty() { (unit, number) } else { (number.trim(), unit) }
}

impl From<f64> for SkyLength {
    fn from(length: f64) -> Self {
        Self::Plain(length)
    }
}

impl FromStr for SkyLength {
    type Err = RingError;

    fn from_str(text: &str) -> Result<Self, RingError> {
        let (number, unit) = split_unit(text);
        let length = number.parse().ok().and_then(|number: f64| match unit {
            "" => Some(Self::Plain(number)),
            _ => Some(Self::Microarcseconds(number * tda_sky::microarcseconds(unit)?)),
        });
        let expected = "a length, such as 20, 20uas, 0.5mas, 2arcsec, 1arcmin, 0.1deg or 1e-10rad";
        match length {
            Some(Self::Plain(number)) if number > 0.0 && number < MIN_PLAIN => {
                let expected = "in µas; if it is in radians or degrees, add rad or deg";
                Err(RingError::Unreadable { text: text.into(), expected })
            }
            _ => length.ok_or_else(|| RingError::Unreadable { text: text.into(), expected }),
        }
    }
}
