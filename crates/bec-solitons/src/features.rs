//! Six numbers for each image, for a classifier to learn from.

mod paper;

use std::fmt;

use ndarray::{ArrayRef2, AsArray, Ix2};
use tda_core::options::check_finite_not_negative;
use tda_core::{Diagram, Scalar, batch};
use tda_summaries::{Selection, entropy, p_norm};

use crate::error::require_size;
use crate::{Detector, SolitonError, ThomasFermi, frame};
use paper::{loop_diagram, profile_diagram};

/// The features of one image. [`FeatureSet::names`] says what they are.
pub type FeatureVector = [f64; 6];

/// The size of a crop, in Thomas-Fermi diameters.
const CROP_SIZE: f64 = 1.2;

/// Which features are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum FeatureSet {
    /// The paper's 1D method: the entropy and the 1, 2, 3, 4 and ∞-norms of the sublevel H0 bars of
    /// the sum over rows, without the two longest. Stripes must run along the columns.
    Profile,
    /// The paper's 2D method: the same summaries of the sublevel H1 bars of the image, smoothed
    /// with σ = 2 pixels, without the longest.
    Loops,
    /// The evidence for the three clearest dips that the [`Detector`] sees, and their depths.
    /// Evidence runs from 0 to 1, and is ½ for a dip that only just counts as a soliton.
    #[default]
    Dips,
}

impl FeatureSet {
    /// The names of the six features.
    pub const fn names(self) -> [&'static str; 6] {
        match self {
            Self::Profile | Self::Loops => ["entropy", "p1", "p2", "p3", "p4", "p_inf"],
            Self::Dips => ["evidence1", "evidence2", "evidence3", "depth1", "depth2", "depth3"],
        }
    }

    /// The indices of the two features that a model of two uses: for the paper's sets, the entropy
    /// and the 2-norm.
    pub const fn pair(self) -> [usize; 2] {
        match self {
            Self::Profile | Self::Loops => [0, 2],
            Self::Dips => [0, 1],
        }
    }
}

impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Profile => "profile",
            Self::Loops => "loops",
            Self::Dips => "dips",
        })
    }
}

/// How an image becomes a [`FeatureVector`].
///
/// The paper's sets start from the [normalised](frame::normalise) image, with the offset from the
/// [`ThomasFermi`] fit unless it is given. Masked pixels are background in the profile; for the
/// loops the smoothing bridges them, and those at the border are outside the image.
///
/// ```
/// use bec_solitons::{FeatureSet, Features, Simulator};
///
/// let features = Features::new(FeatureSet::Profile).offset(0.0);
/// let [.., plain] = features.of_image(&Simulator::new().solitons(0).shot(0)?.image)?;
/// let [.., striped] = features.of_image(&Simulator::new().solitons(3).shot(0)?.image)?;
/// assert!(striped > 3.0 * plain);
/// # Ok::<(), bec_solitons::SolitonError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Features {
    set: FeatureSet,
    fit: ThomasFermi,
    cutoff: f64,
    crop: bool,
}

impl Features {
    /// The features of `set`, from the whole image and with every bar.
    pub fn new(set: FeatureSet) -> Self {
        Self { set, ..Self::default() }
    }

    /// Gives the background level. The paper's sets then need no fit.
    pub fn offset(self, offset: f64) -> Self {
        Self { fit: self.fit.offset(offset), ..self }
    }

    /// Sets how the cloud is fitted: in a region of interest, or with a known offset. This replaces
    /// an earlier [`offset`](Self::offset).
    pub fn thomas_fermi(self, fit: ThomasFermi) -> Self {
        Self { fit, ..self }
    }

    /// Leaves out the bars whose lifespan is at most `cutoff`. For the paper's sets that is a
    /// fraction of the peak, and for dips a multiple of the noise.
    pub fn cutoff(self, cutoff: f64) -> Self {
        Self { cutoff, ..self }
    }

    /// For the paper's sets, first centres the fitted cloud, turns its long axis along a row and
    /// crops to 1.2 times its size. Dips always come from the cloud alone.
    pub fn crop(self, crop: bool) -> Self {
        Self { crop, ..self }
    }

    /// The set that is taken.
    pub fn set(&self) -> FeatureSet {
        self.set
    }

    /// Checks the options alone, as every call that uses them does.
    ///
    /// # Errors
    /// [`SolitonError::InvalidOption`].
    pub fn check(&self) -> Result<(), SolitonError> {
        check_finite_not_negative("the lifespan cutoff", self.cutoff)?;
        self.fit.check()
    }

    /// The features of `image`.
    ///
    /// # Errors
    /// [`SolitonError::NoCloud`], or an option that does not suit the image.
    pub fn of_image<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<FeatureVector, SolitonError> {
        match self.set {
            FeatureSet::Dips => {
                self.check()?;
                Detector::new().thomas_fermi(self.fit.clone()).dip_features(image, self.cutoff)
            }
            _ => self.of_diagram(&self.diagram(image)?),
        }
    }

    /// The features of each image, in order. With the `rayon` feature they run in parallel.
    pub fn of_each<'a, A: Scalar>(
        &self,
        images: impl IntoIterator<Item = impl AsArray<'a, A, Ix2>>,
    ) -> Vec<Result<FeatureVector, SolitonError>> {
        batch::map(&batch::views(images), |image| self.of_image(image))
    }

    /// The diagram that the features of `image` come from.
    ///
    /// # Errors
    /// As for [`of_image`](Self::of_image).
    pub fn diagram<A: Scalar>(&self, image: &ArrayRef2<A>) -> Result<Diagram, SolitonError> {
        self.check()?;
        if self.set == FeatureSet::Dips {
            return Ok(Detector::new()
                .thomas_fermi(self.fit.clone())
                .detect(image)?
                .profile
                .diagram);
        }
        if let (Some(offset), false) = (self.fit.offset, self.crop) {
            return self.paper_diagram(&frame::view(image, self.fit.region.as_ref())?.0, offset);
        }
        let fitted = self.fit.solve(image)?;
        let (pixels, cloud) = (fitted.pixels.view(), fitted.cloud);
        if !self.crop {
            return self.paper_diagram(&pixels, cloud.offset);
        }
        let longest = pixels.nrows() + pixels.ncols();
        let side = |radius: f64| ((2.0 * CROP_SIZE * radius).ceil() as usize).min(longest);
        let shape = (side(cloud.short_radius), side(cloud.long_radius));
        self.paper_diagram(&cloud.crop(&pixels, shape), cloud.offset)
    }

    /// The paper's summaries of a diagram from any filtration, in either direction: of H0 without
    /// its two longest bars for [`FeatureSet::Profile`], and of H1 without its longest for
    /// [`FeatureSet::Loops`].
    ///
    /// ```
    /// use bec_solitons::{FeatureSet, Features};
    /// use ndarray::array;
    /// use tda_filtrations::Cubical;
    ///
    /// let diagram = Cubical::sublevel().persistence(&array![0, 9, 6, 9, 5, 9, 0])?;
    /// let [_, p1, p2, .., longest] = Features::new(FeatureSet::Profile).of_diagram(&diagram)?;
    /// assert_eq!([p1, p2, longest], [7.0, 5.0, 4.0]);
    /// # Ok::<(), bec_solitons::SolitonError>(())
    /// ```
    ///
    /// # Errors
    /// [`SolitonError::Diagram`] if that dimension was not computed, and
    /// [`SolitonError::NeedsImage`] for [`FeatureSet::Dips`].
    pub fn of_diagram(&self, diagram: &Diagram) -> Result<FeatureVector, SolitonError> {
        self.check()?;
        let (dimension, background_bars) = match self.set {
            FeatureSet::Profile => (0, 2),
            FeatureSet::Loops => (1, 1),
            FeatureSet::Dips => return Err(SolitonError::NeedsImage),
        };
        let selection = Selection::new().lifespan_above(self.cutoff).drop_longest(background_bars);
        let bars = selection.select(diagram.bars(dimension)?)?;
        let norm = |p| p_norm(&bars, p);
        Ok([entropy(&bars), norm(1.0)?, norm(2.0)?, norm(3.0)?, norm(4.0)?, norm(f64::INFINITY)?])
    }

    fn paper_diagram<A: Scalar>(
        &self,
        image: &ArrayRef2<A>,
        offset: f64,
    ) -> Result<Diagram, SolitonError> {
        require_size(image.shape(), 1)?;
        if self.set == FeatureSet::Profile {
            profile_diagram(image, offset)
        } else {
            loop_diagram(image, offset)
        }
    }
}
