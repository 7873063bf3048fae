//! The summaries that `tda diagram` adds, with one name for each dimension: `h1_entropy`.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use tda_core::Diagram;
use tda_summaries::{
    BettiCurve, Landscape, PersistenceImage, Silhouette, Vectoriser, entropy, p_norm,
};

use crate::Given;
use crate::output::Cell;

#[derive(Args)]
#[command(next_help_heading = "Summaries")]
pub(super) struct SummaryArgs {
    /// Summarise each dimension; a table or CSV then has one row for each input
    #[arg(long, value_delimiter = ',', value_name = "KIND,..")]
    summary: Vec<Kind>,
    /// The orders of the norms
    #[arg(long, value_delimiter = ',', value_name = "P,..", default_value = "1,2,inf")]
    #[arg(requires = "summary")]
    orders: Vec<f64>,
    /// A curve's scales, or an image's births [default: fitted to all the inputs]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    #[arg(requires = "summary")]
    range: Option<RangeInclusive<f64>>,
    /// An image's lifespans [default: fitted to all the inputs]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, requires = "summary")]
    lifespan_range: Option<RangeInclusive<f64>>,
    /// Samples along a curve [default: 100], or along each side of an image [default: 20]
    #[arg(long, value_name = "N", requires = "summary")]
    resolution: Option<usize>,
    /// A landscape's layers [default: 5]
    #[arg(long, value_name = "N", requires = "summary")]
    layers: Option<usize>,
    /// The standard deviation of an image's Gaussians [default: a pixel on each axis]
    #[arg(long, value_name = "SIGMA", requires = "summary")]
    bandwidth: Option<f64>,
    /// The power of its lifespan that weights a bar in a silhouette or an image [default: 1]
    #[arg(long, value_name = "POWER", requires = "summary")]
    weight_power: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// Persistent entropy
    Entropy,
    /// p-norms of the lifespans
    #[value(alias = "norm")]
    Norms,
    /// The Betti curve
    Betti,
    /// The persistence landscape
    Landscape,
    /// The silhouette
    Silhouette,
    /// The persistence image
    Image,
}

fn range(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    let ends =
        |(low, high): (&str, &str)| Some(low.trim().parse().ok()?..=high.trim().parse().ok()?);
    text.split_once(',').and_then(ends).ok_or("give two numbers, as in 0,2.5")
}

enum Method {
    Entropy,
    Norm(f64),
    Vector(Vectoriser),
}

struct Summary {
    name: String,
    dimension: usize,
    method: Method,
}

pub(super) struct Summaries(Vec<Summary>);

/// The numbers of each summary of one diagram.
pub(super) struct Values<'a>(Vec<(&'a Summary, Vec<f64>)>);

impl SummaryArgs {
    pub(super) fn needs_fitting(&self) -> bool {
        self.summary.iter().any(|kind| match kind {
            Kind::Entropy | Kind::Norms => false,
            Kind::Betti | Kind::Landscape | Kind::Silhouette => self.range.is_none(),
            Kind::Image => self.range.is_none() || self.lifespan_range.is_none(),
        })
    }

    pub(super) fn fit(&self, diagrams: &[Diagram], dimensions: usize) -> Result<Summaries> {
        let mut summaries = Vec::<Summary>::new();
        for dimension in 0..dimensions {
            for &kind in &self.summary {
                for (name, method) in self.methods(kind, diagrams, dimension)? {
                    let name = format!("h{dimension}_{name}");
                    ensure!(
                        summaries.iter().all(|other| other.name != name),
                        "{name} is asked for twice"
                    );
                    summaries.push(Summary { name, dimension, method });
                }
            }
        }
        Ok(Summaries(summaries))
    }

    fn methods(
        &self,
        kind: Kind,
        diagrams: &[Diagram],
        dimension: usize,
    ) -> Result<Vec<(String, Method)>> {
        let range = self.range.clone();
        let (name, fitted) = match kind {
            Kind::Entropy => return Ok(vec![("entropy".into(), Method::Entropy)]),
            Kind::Norms => {
                let norm =
                    |&p: &f64| Ok(p_norm(&[], p).map(|_| (format!("norm_{p}"), Method::Norm(p)))?);
                return self.orders.iter().map(norm).collect();
            }
            Kind::Betti => {
                let curve = BettiCurve::new()
                    .given(range, BettiCurve::range)
                    .given(self.resolution, BettiCurve::resolution);
                ("betti", curve.fit(diagrams, dimension))
            }
            Kind::Landscape => {
                let landscape = Landscape::new()
                    .given(range, Landscape::range)
                    .given(self.resolution, Landscape::resolution)
                    .given(self.layers, Landscape::layers);
                ("landscape", landscape.fit(diagrams, dimension))
            }
            Kind::Silhouette => {
                let curve = Silhouette::new()
                    .given(range, Silhouette::range)
                    .given(self.resolution, Silhouette::resolution)
                    .given(self.weight_power, Silhouette::weight_power);
                ("silhouette", curve.fit(diagrams, dimension))
            }
            Kind::Image => {
                let image = PersistenceImage::new()
                    .given(range, PersistenceImage::birth_range)
                    .given(self.lifespan_range.clone(), PersistenceImage::lifespan_range)
                    .given(self.resolution, |image, side| image.resolution(side, side))
                    .given(self.bandwidth, PersistenceImage::bandwidth)
                    .given(self.weight_power, PersistenceImage::weight_power);
                ("image", image.fit(diagrams, dimension))
            }
        };
        Ok(vec![(name.into(), Method::Vector(fitted?))])
    }
}

/// The first and the last sample, between which the others are evenly spaced.
fn span(samples: &[f64]) -> [f64; 2] {
    [samples[0], samples[samples.len() - 1]]
}

impl Summary {
    /// The spans of its samples, each with its field's name.
    fn spans(&self) -> Vec<(String, [f64; 2])> {
        let Method::Vector(vectoriser) = &self.method else { return Vec::new() };
        let named = |axis: &str, samples| (format!("{}_{axis}", self.name), span(samples));
        match vectoriser.lifespan_samples() {
            Some(lifespans) => {
                vec![named("births", vectoriser.samples()), named("lifespans", lifespans)]
            }
            None => vec![named("scales", vectoriser.samples())],
        }
    }
}

impl Summaries {
    /// The columns of a table of summaries, if any were asked for.
    pub(super) fn columns(&self) -> Option<Vec<String>> {
        let mut columns = Vec::new();
        for summary @ Summary { name, method, .. } in &self.0 {
            for (field, _) in summary.spans() {
                columns.extend([format!("{field}_from"), format!("{field}_to")]);
            }
            match method {
                Method::Vector(vectoriser) => {
                    let (rows, cols) = vectoriser.shape();
                    columns.extend((0..rows * cols).map(|place| format!("{name}_{place}")));
                }
                _ => columns.push(name.clone()),
            }
        }
        (!columns.is_empty()).then_some(columns)
    }

    pub(super) fn of(&self, diagram: &Diagram) -> Result<Values<'_>> {
        let mut values = Vec::new();
        for summary in &self.0 {
            let bars = || diagram.bars(summary.dimension);
            let numbers = match &summary.method {
                Method::Entropy => vec![entropy(bars()?)],
                Method::Norm(p) => vec![p_norm(bars()?, *p)?],
                Method::Vector(vectoriser) => vectoriser.vectorise(diagram)?.to_vec(),
            };
            values.push((summary, numbers));
        }
        Ok(Values(values))
    }
}

impl Values<'_> {
    pub(super) fn row(&self) -> Option<Vec<Cell>> {
        let mut row = Vec::new();
        for (summary, numbers) in &self.0 {
            row.extend(summary.spans().into_iter().flat_map(|(_, span)| span).map(Cell::from));
            row.extend(numbers.iter().copied().map(Cell::from));
        }
        (!row.is_empty()).then_some(row)
    }
}

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (summary, numbers) in &self.0 {
            for (field, span) in summary.spans() {
                map.serialize_entry(&field, &span)?;
            }
            match summary.method {
                Method::Vector(_) => map.serialize_entry(&summary.name, numbers)?,
                _ => map.serialize_entry(&summary.name, &numbers[0])?,
            }
        }
        map.end()
    }
}
