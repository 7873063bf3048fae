//! The options that several subcommands share.

use crate::Given;
use anyhow::Result;
use bec_solitons::{Classes, Detector, FeatureSet, Features, Region, ThomasFermi, Trainer};
use clap::{Args, ValueEnum};

#[derive(Args)]
pub(super) struct DetectorArgs {
    /// The least significance, in σ of the image's noise [default: 7]
    #[arg(long, value_name = "SIGMAS", value_parser = positive, help_heading = "Solitons")]
    pub(super) min_significance: Option<f64>,
    /// The least depth, as a fraction of the local density [default: 0.11]
    #[arg(long, value_name = "F", value_parser = not_negative, help_heading = "Solitons")]
    pub(super) min_depth: Option<f64>,
    /// The solitons' rough width in pixels [default: any]
    #[arg(long, value_name = "PIXELS", value_parser = positive, help_heading = "Solitons")]
    pub(super) width: Option<f64>,
    /// Find stripes that are denser than the cloud around them
    #[arg(long, help_heading = "Solitons")]
    antidark: bool,
    #[command(flatten)]
    pub(super) cloud: CloudArgs,
    #[command(flatten)]
    pub(super) scale: ScaleArgs,
}

impl DetectorArgs {
    pub(super) fn detector(&self) -> Result<Detector> {
        let detector = Detector::new()
            .thomas_fermi(self.cloud.fit())
            .antidark(self.antidark)
            .given(self.min_significance, Detector::min_significance)
            .given(self.min_depth, Detector::min_depth)
            .given(self.width, Detector::width)
            .given(self.scale.pixel_size, Detector::pixel_size);
        detector.check()?;
        Ok(detector)
    }
}

#[derive(Args)]
pub(super) struct CloudArgs {
    /// The background level [default: fitted]
    #[arg(long, value_name = "X", value_parser = finite, allow_negative_numbers = true)]
    #[arg(help_heading = "Image")]
    offset: Option<f64>,
    /// Use only rows R0 to R1 − 1 and columns C0 to C1 − 1; results keep the whole image's coordinates
    #[arg(long, value_name = "R0:R1,C0:C1", value_parser = region, help_heading = "Image")]
    pub(super) region: Option<Region>,
}

impl CloudArgs {
    pub(super) fn fit(&self) -> ThomasFermi {
        ThomasFermi::new()
            .given(self.offset, ThomasFermi::offset)
            .given(self.region.clone(), ThomasFermi::region)
    }
}

#[derive(Args)]
pub(super) struct ScaleArgs {
    /// The side of a pixel at the atoms, in µm; adds the lengths in µm
    #[arg(long, value_name = "UM", value_parser = positive, help_heading = "Image")]
    pub(super) pixel_size: Option<f64>,
}

#[derive(Args)]
pub(super) struct FeatureArgs {
    /// The set of features
    #[arg(long, default_value = "dips", ignore_case = true, help_heading = "Features")]
    features: SetName,
    /// Leave out bars no longer than this: a fraction of the peak, or for dips a multiple of the
    /// noise
    #[arg(long, default_value_t = 0.0, value_name = "L", value_parser = not_negative)]
    #[arg(help_heading = "Features")]
    cutoff: f64,
    /// Centre, turn and crop the fitted cloud before the paper's features are taken
    #[arg(long, help_heading = "Features")]
    crop: bool,
    #[command(flatten)]
    cloud: CloudArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum SetName {
    /// The paper's 1D method, for stripes along the columns
    Profile,
    /// The paper's 2D method
    Loops,
    /// The three clearest dips, at any angle
    Dips,
}

impl FeatureArgs {
    pub(super) fn set(&self) -> FeatureSet {
        match self.features {
            SetName::Profile => FeatureSet::Profile,
            SetName::Loops => FeatureSet::Loops,
            SetName::Dips => FeatureSet::Dips,
        }
    }

    pub(super) fn features(&self, set: FeatureSet) -> Features {
        Features::new(set).thomas_fermi(self.cloud.fit()).cutoff(self.cutoff).crop(self.crop)
    }
}

#[derive(Args, Clone, Copy)]
pub(super) struct TrainerArgs {
    /// Use all six features, or two: for the paper's sets, the entropy and the 2-norm
    #[arg(long, default_value = "6", help_heading = "Features")]
    feature_count: FeatureCount,
    /// Tell no soliton, one soliton and other excitations apart, or the first from the rest
    #[arg(long, default_value = "3", help_heading = "Labels")]
    classes: ClassCount,
}

#[derive(Clone, Copy, ValueEnum)]
enum FeatureCount {
    #[value(name = "2")]
    Two,
    #[value(name = "6")]
    Six,
}

#[derive(Clone, Copy, ValueEnum)]
enum ClassCount {
    #[value(name = "3")]
    Three,
    #[value(name = "2")]
    Two,
}

impl TrainerArgs {
    /// Every choice of these options.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        ClassCount::value_variants().iter().flat_map(|&classes| {
            let counts = FeatureCount::value_variants().iter();
            counts.map(move |&feature_count| Self { feature_count, classes })
        })
    }

    pub(super) fn trainer(self, set: FeatureSet) -> Trainer {
        let trainer = Trainer::new().classes(match self.classes {
            ClassCount::Two => Classes::Two,
            ClassCount::Three => Classes::Three,
        });
        match self.feature_count {
            FeatureCount::Two => trainer.columns(set.pair()),
            FeatureCount::Six => trainer,
        }
    }
}

fn number(text: &str, is_allowed: fn(f64) -> bool, expected: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|&number: &f64| number.is_finite() && is_allowed(number));
    number.ok_or_else(|| format!("it must be {expected}"))
}

fn finite(text: &str) -> Result<f64, String> {
    number(text, |_| true, "a finite number")
}

pub(super) fn positive(text: &str) -> Result<f64, String> {
    number(text, |number| number > 0.0, "a number above 0")
}

pub(super) fn not_negative(text: &str) -> Result<f64, String> {
    number(text, |number| number >= 0.0, "a number, at least 0")
}

pub(super) fn fraction(text: &str) -> Result<f64, String> {
    number(text, |number| number > 0.0 && number < 1.0, "a number above 0 and below 1")
}

fn region(text: &str) -> Result<Region, &'static str> {
    let range = |text: &str| {
        let (start, end) = text.split_once(':')?;
        let number =
            |text: &str, edge| if text.is_empty() { Some(edge) } else { text.parse().ok() };
        Some(number(start.trim(), 0)?..number(end.trim(), usize::MAX)?)
            .filter(|range| range.start < range.end)
    };
    let ranges = text.split_once(',').and_then(|(rows, cols)| range(rows).zip(range(cols)));
    let (rows, cols) =
        ranges.ok_or("give the rows and then the columns, each rising, as in 10:90,20:180")?;
    Ok(Region { rows, cols })
}
