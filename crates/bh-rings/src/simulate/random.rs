//! Random scenes of each kind.

use std::ops::RangeInclusive;

use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tda_core::options::check_range;

use super::{Scene, Shape};
use crate::{Class, MAX_SIDE, RingError};

/// A kind of source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A circular ring, up to four times as bright on one side as on the other.
    Ring,
    /// An elliptical ring.
    Ellipse,
    /// A ring with one to three bright spots on it.
    HotSpots,
    /// A ring around a smaller, fainter one.
    Nested,
    /// An arc of 200° to 300°.
    Crescent,
    /// A flat disk.
    Disk,
    /// Two spots.
    Double,
    /// A core, and a bending line of fading knots.
    Jet,
    /// An unresolved source.
    Point,
    /// Noise alone.
    Blank,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 10] = {
        use Kind::*;
        [Ring, Ellipse, HotSpots, Nested, Crescent, Disk, Double, Jet, Point, Blank]
    };

    /// The kind's name, such as `hot-spots`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ring => "ring",
            Self::Ellipse => "ellipse",
            Self::HotSpots => "hot-spots",
            Self::Nested => "nested",
            Self::Crescent => "crescent",
            Self::Disk => "disk",
            Self::Double => "double",
            Self::Jet => "jet",
            Self::Point => "point",
            Self::Blank => "blank",
        }
    }

    /// The right verdict on this kind.
    pub fn class(self) -> Class {
        match self {
            Self::Ring | Self::Ellipse | Self::HotSpots | Self::Nested => Class::Ring,
            Self::Crescent => Class::Crescent,
            _ => Class::None,
        }
    }
}

/// Draws random sources, off-centre and blurred, with noise that is correlated half of the time.
///
/// Rings are at least 12 pixels across.
///
/// ```
/// use bh_rings::simulate::{Kind, Simulator};
///
/// let jet = Simulator::new().size(80..=80).simulate(Kind::Jet, 1)?;
/// assert_eq!(jet.image.dim(), (80, 80));
/// # Ok::<(), bh_rings::RingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Simulator {
    size: RangeInclusive<usize>,
    max_noise: f64,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new()
    }
}

/// A random image, with the truth about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulated {
    /// The pixels.
    pub image: Array2<f64>,
    /// The scene that they show. Render it with no noise for the noiseless image.
    pub scene: Scene,
    /// The `(row, col)` of the source's middle.
    pub centre: (f64, f64),
    /// The source's size before the blur. The blur draws a ring's ridge a little inwards.
    pub diameter: f64,
}

/// What one image of a numbered set shows, as `tda rings simulate` prints it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Truth {
    /// The image's number.
    pub index: u32,
    /// The name of its [`Kind`].
    pub kind: &'static str,
    /// The right verdict.
    pub class: Class,
    /// The row of the source's middle.
    pub row: f64,
    /// Its column.
    pub col: f64,
    /// [`Simulated::diameter`].
    pub size: f64,
}

impl Simulator {
    /// Images of 64 pixels a side, with noise of up to 5% of the peak.
    pub fn new() -> Self {
        Self { size: 64..=64, max_noise: 0.05 }
    }

    /// The range of the pixels on a side, from 48 up.
    pub fn size(self, pixels: RangeInclusive<usize>) -> Self {
        Self { size: pixels, ..self }
    }

    /// The most noise, as a share of the peak.
    pub fn max_noise(self, sigma: f64) -> Self {
        Self { max_noise: sigma, ..self }
    }

    /// Checks the options alone, as before a long batch.
    ///
    /// # Errors
    /// A [`RingError`] that names an option out of range.
    pub fn check(&self) -> Result<(), RingError> {
        let (least, most) = (*self.size.start() as f64, *self.size.end() as f64);
        check_range("the size", least, 48.0..=MAX_SIDE as f64)?;
        check_range("the largest size", most, least..=MAX_SIDE as f64)?;
        check_range("the noise", self.max_noise, 0.0..=100.0)?;
        Ok(())
    }

    /// Image number `index` of the set that `seed` gives, in which the `kinds` take turns. With no
    /// kinds, all do.
    ///
    /// # Errors
    /// As [`simulate`](Self::simulate).
    pub fn numbered(
        &self,
        kinds: &[Kind],
        seed: u32,
        index: u32,
    ) -> Result<(Array2<f64>, Truth), RingError> {
        let kinds = if kinds.is_empty() { &Kind::ALL } else { kinds };
        let kind = kinds[index as usize % kinds.len()];
        let Simulated { image, centre: (row, col), diameter: size, .. } =
            self.simulate(kind, u64::from(seed) << 32 | u64::from(index))?;
        Ok((image, Truth { index, kind: kind.name(), class: kind.class(), row, col, size }))
    }

    /// The image of this `kind` that `seed` gives.
    ///
    /// # Errors
    /// A [`RingError`] that names an option out of range.
    pub fn simulate(&self, kind: Kind, seed: u64) -> Result<Simulated, RingError> {
        self.check()?;
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let size = random.random_range(self.size.clone());
        let side = size as f64;
        let smallest = if kind == Kind::Nested { 24.0 } else { 13.0 };
        let diameter = random.random_range(smallest..=0.55 * side);
        let room = 0.5 * side - 0.75 * diameter;
        let offset = (random.random_range(-room..room), random.random_range(-room..room));
        let sharpness = if kind == Kind::Nested { 0.3 } else { 1.0 };
        let mut scene = Scene::new(size, size)
            .beam(diameter * sharpness * random.random_range(0.05..0.3))
            .noise(random.random_range(0.0..=self.max_noise))
            .correlated(random.random())
            .seed(random.random());
        for (shape, (rows, cols)) in shapes(kind, diameter, &mut random) {
            scene = scene.shape(shape.offset(offset.0 + rows, offset.1 + cols));
        }
        let middle = 0.5 * (side - 1.0);
        let centre = (middle + offset.0, middle + offset.1);
        Ok(Simulated { image: scene.render()?, scene, centre, diameter })
    }
}

/// The parts of a source, each with its offset relative to the source's middle.
fn shapes(kind: Kind, diameter: f64, random: &mut Pcg64Mcg) -> Vec<(Shape, (f64, f64))> {
    let mut draw = |least: f64, most: f64| random.random_range(least..most);
    let width = |share: f64| f64::max(share * diameter, 1.5);
    let towards = |degrees: f64, diameters: f64| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        (diameters * diameter * cos, -diameters * diameter * sin)
    };
    let angle = draw(0.0, 360.0);
    let ring = Shape::ring(diameter, width(draw(0.05, 0.25))).orientation(angle);
    let centred = |shape: Shape| (shape, (0.0, 0.0));
    match kind {
        Kind::Ring => vec![centred(ring.dipole(draw(0.0, 0.6)))],
        Kind::Ellipse => vec![centred(ring.dipole(draw(0.0, 0.4)).axis_ratio(draw(0.75, 0.95)))],
        Kind::Crescent => vec![centred(ring.dipole(draw(0.0, 0.3)).arc(draw(200.0, 300.0)))],
        Kind::HotSpots => {
            let spots = (0..draw(1.0, 4.0) as u32).map(|spot| {
                let offset = towards(angle + 120.0 * f64::from(spot) + draw(-30.0, 30.0), 0.5);
                (Shape::spot(width(0.15)).brightness(draw(0.5, 1.5)), offset)
            });
            spots.chain([centred(ring)]).collect()
        }
        Kind::Nested => {
            let inner = Shape::ring(diameter * draw(0.35, 0.5), width(0.06));
            let outer = Shape::ring(diameter, width(0.06));
            vec![centred(outer), centred(inner.brightness(draw(0.5, 0.9)))]
        }
        Kind::Disk => {
            vec![centred(Shape::disk(diameter).orientation(angle).axis_ratio(draw(0.7, 1.0)))]
        }
        Kind::Double => Vec::from([-0.5, 0.5].map(|side| {
            let spot = Shape::spot(width(draw(0.15, 0.6))).brightness(draw(0.3, 1.0));
            (spot, towards(angle, side))
        })),
        Kind::Jet => {
            let bend = draw(-6.0, 6.0);
            let start = towards(angle, -0.6);
            let knots = (0..8).map(f64::from).map(|knot| {
                let spot = Shape::spot(width(0.08 + 0.025 * knot));
                let step = towards(angle + bend * knot, 0.16 * knot);
                let brightness = draw(0.4, 1.0) / (1.0 + 0.6 * knot);
                (spot.brightness(brightness), (start.0 + step.0, start.1 + step.1))
            });
            knots.collect()
        }
        Kind::Point => vec![centred(Shape::spot(1.0))],
        Kind::Blank => Vec::new(),
    }
}
