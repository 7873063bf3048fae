//! What a [`CloudFitter`](crate::CloudFitter) gives.

use std::fmt;

use crate::Cloud;

/// The form of a cloud's column density.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Shape {
    /// A pure condensate in a harmonic trap: see [`Cloud`].
    ThomasFermi,
    /// That condensate on a Gaussian thermal cloud, with the same centre and axes.
    Bimodal,
    /// A Gaussian alone.
    Thermal,
    /// A level top with a steep wall, as in a box trap, in any outline from an ellipse to a
    /// rectangle.
    Flat,
}

/// A cloud with its shape. Densities are in the image's unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CloudFit {
    /// The shape that was fitted.
    pub shape: Shape,
    /// The centre, the axis and the offset, with the condensate's own radii and peak. Those are 0
    /// for a thermal cloud. A flat cloud's radii are where its wall is at half height.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub cloud: Cloud,
    /// The condensate's share of the atoms, from the integrals of the two parts. It is 1 for a flat
    /// cloud, whose thermal atoms fill the same box and cannot be told apart.
    pub condensate_fraction: f64,
    /// The thermal part, if there is one.
    pub thermal: Option<Thermal>,
    /// The sum of the pixels above the offset, with masked ones taken from the fit. For an optical
    /// density, it is the number of atoms times their cross-section, over the area of a pixel.
    pub summed_density: f64,
    /// The root mean square of the pixels less the fit.
    pub residual: f64,
    /// The long radius in µm, if the pixel size was given.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub long_radius_um: Option<f64>,
    /// The short radius in µm.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub short_radius_um: Option<f64>,
}

/// A Gaussian cloud.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Thermal {
    /// Its density at the centre.
    pub peak: f64,
    /// Its σ in the direction of the cloud's angle, in pixels.
    pub sigma_along: f64,
    /// Its σ across that direction.
    pub sigma_across: f64,
}

/// A [`LineCloud`](crate::LineCloud) that was fitted to an image's sum over its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct LineFit {
    /// The column of the centre.
    pub col: f64,
    /// The Thomas-Fermi radius, in pixels.
    pub radius: f64,
    /// The sum at the centre, above the offset.
    pub peak: f64,
    /// The background level of the sum.
    pub offset: f64,
    /// The radius in µm, if the pixel size was given.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub radius_um: Option<f64>,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 4] = [Self::ThomasFermi, Self::Bimodal, Self::Thermal, Self::Flat];

    /// Its name in results: `thomas-fermi`, `bimodal`, `thermal` or `flat`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ThomasFermi => "thomas-fermi",
            Self::Bimodal => "bimodal",
            Self::Thermal => "thermal",
            Self::Flat => "flat",
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
