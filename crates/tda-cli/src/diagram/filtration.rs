//! The options that choose a filtration, and the calls that they lead to.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, ValueHint};
use ndarray::Array2;
use serde_json::{Value, json};
use tda_core::{Diagram, Interval};
use tda_filtrations::cubical::{Construction, CubicalBuffers, CubicalError};
use tda_filtrations::rips::{Metric, RipsBuffers};
use tda_filtrations::{Cubical, Rips};
use tda_io::Content;

use crate::inputs::{explain, name_of};

#[derive(Args)]
pub(super) struct FiltrationArgs {
    /// What the numbers are, and how they are swept
    #[arg(long, short, ignore_case = true)]
    filtration: Kind,
    /// The highest homology dimension; 2 is for images that are periodic both ways
    #[arg(long, alias = "max-dimension", value_name = "K", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=2))]
    max_dim: u8,
    /// Keep only bars with a lifespan above this
    #[arg(long, value_name = "L", default_value_t = 0.0, value_parser = length)]
    min_lifespan: f64,
    /// Give the pixels, or the pairs of points, at which each bar is born and dies
    #[arg(long)]
    locations: bool,
    /// Give a loop that represents each H1 bar, and the locations
    #[arg(long)]
    cycles: bool,

    /// What a pixel is [default: squares]
    #[arg(long, help_heading = "Images")]
    construction: Option<ConstructionName>,
    /// Leave out the pixels at which this image is not zero
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Images")]
    mask: Option<PathBuf>,
    /// Leave out NaN and blank pixels, which are otherwise an error
    #[arg(long, help_heading = "Images")]
    mask_nan: bool,
    /// Join the last row to the first, the last column to the first, or both
    #[arg(long, help_heading = "Images")]
    periodic: Option<Periodic>,

    /// The distance between points [default: euclidean]
    #[arg(long, help_heading = "Points and distances")]
    metric: Option<MetricName>,
    /// Stop at this edge length; a bar that is still alive there has no death
    #[arg(long, value_name = "SCALE", value_parser = length, help_heading = "Points and distances")]
    max_scale: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// An image or a line, from low values to high
    Sublevel,
    /// An image or a line, from high values to low
    Superlevel,
    /// Points, one a row
    Rips,
    /// A distance matrix, or one triangle of it
    Distances,
}

#[derive(Clone, Copy, ValueEnum)]
enum ConstructionName {
    /// Diagonal neighbours touch
    Squares,
    /// Diagonal neighbours do not touch
    Vertices,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Periodic {
    Rows,
    Cols,
    /// Every axis, which for a line is its only one
    Both,
}

#[derive(Clone, Copy, ValueEnum)]
enum MetricName {
    Euclidean,
    #[value(aliases = ["cityblock", "manhattan"])]
    CityBlock,
    Chebyshev,
}

fn length(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&length| length >= 0.0).ok_or("it must be a number, zero or more")
}

pub(super) struct Engine<'a> {
    args: &'a FiltrationArgs,
    cubical: Cubical,
    rips: Rips,
    mask: Option<Array2<bool>>,
}

#[derive(Default)]
pub(super) struct Buffers {
    cubical: CubicalBuffers,
    rips: RipsBuffers,
}

/// A pixel's row and column, or the numbers of two points.
pub(super) type Pair = (usize, usize);

pub(super) struct Computed {
    pub(super) diagram: Diagram,
    /// For each dimension, where each bar is born and dies; empty unless asked for.
    pub(super) locations: Vec<Vec<(Pair, Option<Pair>)>>,
    /// The closed walks, through pixels or points, that represent each H1 bar.
    pub(super) cycles: Option<Vec<Value>>,
}

impl From<Diagram> for Computed {
    fn from(diagram: Diagram) -> Self {
        Self { diagram, locations: Vec::new(), cycles: None }
    }
}

impl FiltrationArgs {
    pub(super) fn engine(&self) -> Result<Engine<'_>> {
        let is_cubical = matches!(self.filtration, Kind::Sublevel | Kind::Superlevel);
        let options = [
            ("--construction", self.construction.is_some(), is_cubical),
            ("--mask", self.mask.is_some(), is_cubical),
            ("--mask-nan", self.mask_nan, is_cubical),
            ("--periodic", self.periodic.is_some(), is_cubical),
            ("--max-dim 2", self.max_dim == 2, is_cubical),
            ("--metric", self.metric.is_some(), self.filtration == Kind::Rips),
            ("--max-scale", self.max_scale.is_some(), !is_cubical),
        ];
        if let Some((name, ..)) = options.iter().find(|&&(_, is_given, fits)| is_given && !fits) {
            bail!("{name} does not apply to this filtration");
        }
        ensure!(!self.cycles || self.max_dim > 0, "--cycles needs H1, and --max-dim is 0");

        let sweep = match self.filtration {
            Kind::Superlevel => Cubical::superlevel(),
            _ => Cubical::sublevel(),
        };
        let cubical =
            sweep.max_dimension(self.max_dim.into()).construction(match self.construction {
                None | Some(ConstructionName::Squares) => Construction::Squares,
                Some(ConstructionName::Vertices) => Construction::Vertices,
            });
        let rips = Rips::new().max_dimension(self.max_dim.into()).metric(match self.metric {
            None | Some(MetricName::Euclidean) => Metric::Euclidean,
            Some(MetricName::CityBlock) => Metric::CityBlock,
            Some(MetricName::Chebyshev) => Metric::Chebyshev,
        });
        let rips = rips.max_scale(self.max_scale.unwrap_or(f64::INFINITY));
        let read_mask = |path: &PathBuf| {
            let mask = tda_io::read_image(path).map_err(explain).with_context(|| name_of(path))?;
            anyhow::Ok(mask.values.mapv(|value| value != 0.0))
        };
        Ok(Engine {
            args: self,
            cubical,
            rips,
            mask: self.mask.as_ref().map(read_mask).transpose()?,
        })
    }
}

impl Engine<'_> {
    pub(super) fn content(&self) -> Content {
        match self.args.filtration {
            Kind::Sublevel | Kind::Superlevel => Content::Image,
            Kind::Rips => Content::Points,
            Kind::Distances => Content::Distances,
        }
    }

    pub(super) fn dimensions(&self) -> usize {
        usize::from(self.args.max_dim) + 1
    }

    pub(super) fn locates(&self) -> bool {
        self.args.locations || self.args.cycles
    }

    pub(super) fn finds_cycles(&self) -> bool {
        self.args.cycles
    }

    pub(super) fn compute(&self, values: Array2<f64>, buffers: &mut Buffers) -> Result<Computed> {
        let computed = match self.content() {
            Content::Image => self.of_image(&values, &mut buffers.cubical).map_err(|error| {
                match error.downcast_ref() {
                    Some(CubicalError::NanPixel { .. }) => anyhow::anyhow!("{error} (--mask-nan)"),
                    _ => error,
                }
            }),
            Content::Points | Content::Distances => self.of_cloud(&values, &mut buffers.rips),
        };
        Ok(computed?.longer_than(self.args.min_lifespan))
    }

    fn of_image(&self, image: &Array2<f64>, buffers: &mut CubicalBuffers) -> Result<Computed> {
        let mut cubical = self.cubical.clone();
        if let Some(axes) = self.args.periodic {
            let (rows, cols) = image.dim();
            cubical = cubical
                .periodic([axes != Periodic::Cols && rows > 1, axes != Periodic::Rows && cols > 1]);
        }
        let mut mask = self.mask.clone();
        if self.args.mask_nan && image.iter().any(|value| value.is_nan()) {
            let mask = mask.get_or_insert_with(|| Array2::default(image.dim()));
            mask.iter_mut().zip(image).for_each(|(is_masked, value)| *is_masked |= value.is_nan());
        }
        if let Some(mask) = &mask {
            cubical = cubical.mask(mask);
        }
        if !self.locates() {
            return Ok(cubical.persistence_with(image, buffers)?.into());
        }
        let (located, cycles) = if self.args.cycles {
            let found = cubical.cycles(image)?;
            let cycles = (0..).map_while(|bar| Some(json!(found.cycle(bar)?))).collect();
            (found.located().clone(), Some(cycles))
        } else {
            (cubical.locate(image)?, None)
        };
        let of_dimension = |dimension| {
            Ok(located.bars(dimension)?.map(|bar| (bar.birth_pixel, bar.death_pixel)).collect())
        };
        let locations = (0..self.dimensions()).map(of_dimension).collect::<Result<_>>()?;
        Ok(Computed { diagram: located.into_diagram(), locations, cycles })
    }

    fn of_cloud(&self, values: &Array2<f64>, buffers: &mut RipsBuffers) -> Result<Computed> {
        let located = match (self.content() == Content::Points, self.locates()) {
            (true, false) => return Ok(self.rips.persistence_with(values, buffers)?.into()),
            (false, false) => {
                return Ok(self.rips.persistence_of_distances_with(values, buffers)?.into());
            }
            (true, true) => self.rips.locate(values)?,
            (false, true) => self.rips.locate_in_distances(values)?,
        };
        let of_dimension = |dimension| {
            Ok(located.bars(dimension)?.map(|bar| (bar.birth_points, bar.death_points)).collect())
        };
        let locations = (0..self.dimensions()).map(of_dimension).collect::<Result<_>>()?;
        let cycles = self
            .args
            .cycles
            .then(|| (0..).map_while(|bar| Some(json!(located.cycle(bar)?))).collect());
        Ok(Computed { diagram: located.into_diagram(), locations, cycles })
    }
}

impl Computed {
    fn longer_than(mut self, cutoff: f64) -> Self {
        fn thin<T>(items: &mut Vec<T>, bars: &[Interval], cutoff: f64) {
            let mut bars = bars.iter();
            items.retain(|_| bars.next().is_some_and(|bar| bar.lifespan() > cutoff));
        }
        if cutoff > 0.0 {
            for (locations, bars) in self.locations.iter_mut().zip(self.diagram.dimensions()) {
                thin(locations, bars, cutoff);
            }
            if let (Some(cycles), Ok(bars)) = (&mut self.cycles, self.diagram.bars(1)) {
                thin(cycles, bars, cutoff);
            }
            self.diagram.retain(|_, bar| bar.lifespan() > cutoff);
        }
        self
    }
}
