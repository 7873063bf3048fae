//! The dark soliton of the one-dimensional Gross-Pitaevskii equation.

use tda_core::options::require;

use crate::SolitonError;

/// A dark soliton on a uniform background, in the dimensionless units in which the speed of sound
/// is √n₀: n(x, t) = v² + w²·tanh²(w·(x − vt)), with w = √(n₀ − v²).
///
/// ```
/// use bec_solitons::DarkSoliton;
///
/// let soliton = DarkSoliton::new(25.0, 3.0)?;
/// assert_eq!(soliton.density(0.0, 0.0), 9.0);
/// assert_eq!(soliton.power(), 8.0);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct DarkSoliton {
    background: f64,
    velocity: f64,
}

impl DarkSoliton {
    /// The soliton that moves at `velocity` through the density `background`.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`] unless the density is positive and the soliton is slower
    /// than sound.
    pub fn new(background: f64, velocity: f64) -> Result<Self, SolitonError> {
        let is_density = background > 0.0 && background.is_finite();
        require(is_density, "the background density", background, "finite and above 0")?;
        let is_subsonic = velocity * velocity < background;
        require(is_subsonic, "the velocity", velocity, "below the speed of sound in size")?;
        Ok(Self { background, velocity })
    }

    /// The soliton that lacks the fraction `depth` of the density, as [`Soliton::depth`] measures
    /// it. An image does not show which way it moves, so the velocity is taken as positive.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`] unless the density is positive and `depth` is in (0, 1].
    ///
    /// [`Soliton::depth`]: crate::Soliton::depth
    pub fn with_depth(background: f64, depth: f64) -> Result<Self, SolitonError> {
        require(depth > 0.0 && depth <= 1.0, "the depth", depth, "above 0 and at most 1")?;
        Self::new(background, (background * (1.0 - depth)).sqrt())
    }

    /// v.
    pub fn velocity(self) -> f64 {
        self.velocity
    }

    /// w, which the paper calls the width. The core's size is 1/w.
    pub fn steepness(self) -> f64 {
        (self.background - self.velocity * self.velocity).sqrt()
    }

    /// The density at `position` and `time`.
    pub fn density(self, position: f64, time: f64) -> f64 {
        let w = self.steepness();
        self.velocity.powi(2) + (w * (w * (position - self.velocity * time)).tanh()).powi(2)
    }

    /// The integral of the missing density, 2w.
    pub fn power(self) -> f64 {
        2.0 * self.steepness()
    }

    /// The energy, (2w)³/6.
    pub fn energy(self) -> f64 {
        self.power().powi(3) / 6.0
    }
}
