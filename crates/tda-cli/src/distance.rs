//! `tda distance`.

mod saved;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, ValueHint};
use serde::Serialize;
use tda_core::batch;
use tda_summaries::{Distance, MatchedPair};

use crate::Common;
use crate::inputs::{ReadArgs, name_of};
use crate::output::{Cell, OutputArgs, Record};
use saved::Saved;

const EXAMPLES: &str = "\
Examples:
  tda distance before.json after.json --metric bottleneck --dim 1
  tda distance ours.npy theirs.txt --metric wasserstein --tolerance 0.01
  tda distance survey.json --metric wasserstein --order 2 --dim 0 --output pairs.csv";

/// Enough pairs at a time to keep all threads busy, and few enough that results stream.
const PAIRS_AT_A_TIME: usize = 4096;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct DistanceArgs {
    /// One or more diagrams, as `tda diagram --format json` saves them; or a table or array of
    /// births and deaths
    #[arg(value_hint = ValueHint::FilePath)]
    a: PathBuf,
    /// Diagrams to compare with each of those [default: the later ones in A]
    #[arg(value_hint = ValueHint::FilePath)]
    b: Option<PathBuf>,
    /// The kind of distance; both measure between two bars by the L∞ norm
    #[arg(long, default_value = "bottleneck", ignore_case = true)]
    metric: MetricName,
    /// The homology dimension to compare; only saved JSON needs it
    #[arg(long, alias = "dimension", value_name = "K")]
    dim: Option<usize>,
    /// The order of the Wasserstein distance [default: 1]
    #[arg(long, value_name = "P")]
    order: Option<f64>,
    /// The share of itself by which a Wasserstein distance may be too large [default: 0, exact]
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<f64>,
    /// Also give, in JSON, which bar of each diagram is matched with which
    #[arg(long)]
    matching: bool,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    out: OutputArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum MetricName {
    Bottleneck,
    Wasserstein,
}

#[derive(Serialize)]
struct Comparison<'a> {
    file: &'a str,
    index: usize,
    other_file: &'a str,
    other_index: usize,
    /// JSON has no infinity, so it shows that as null.
    distance: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    matching: Option<Vec<MatchedPair>>,
}

impl Record for Comparison<'_> {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let (file, other) = (Cell::path(self.file), Cell::path(self.other_file));
        vec![vec![file, self.index.into(), other, self.other_index.into(), self.distance.into()]]
    }
}

pub(crate) fn run(args: &DistanceArgs, common: &Common) -> Result<ExitCode> {
    let distance = match (args.metric, args.order, args.tolerance) {
        (MetricName::Bottleneck, None, None) => Distance::bottleneck(),
        (MetricName::Bottleneck, ..) => {
            bail!("--order and --tolerance apply only to --metric wasserstein")
        }
        (MetricName::Wasserstein, order, tolerance) => {
            Distance::wasserstein().order(order.unwrap_or(1.0)).tolerance(tolerance.unwrap_or(0.0))
        }
    };
    let mut failures = 0;
    let mut load = |path: &PathBuf| {
        saved::load(path, &args.read, args.dim, &mut failures).with_context(|| name_of(path))
    };
    let (firsts, seconds) = (load(&args.a)?, args.b.as_ref().map(load).transpose()?);
    ensure!(seconds.is_some() || firsts.len() > 1, "there is only one diagram; name a second file");

    let mut pairs = firsts.iter().enumerate().flat_map(|(index, first)| {
        let others = seconds.as_deref().unwrap_or(&firsts[index + 1..]);
        others.iter().map(move |second| (first, second))
    });
    let next_batch = || {
        let batch = Vec::from_iter(pairs.by_ref().take(PAIRS_AT_A_TIME));
        (!batch.is_empty()).then(|| batch::map(&batch, |&(a, b)| compare(args, &distance, a, b)))
    };
    let columns = ["file", "index", "other_file", "other_index", "distance"];
    args.out.report_each(common, &columns, std::iter::from_fn(next_batch).flatten())?;
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn compare<'a>(
    args: &DistanceArgs,
    distance: &Distance,
    a: &'a Saved,
    b: &'a Saved,
) -> Result<Comparison<'a>> {
    let (first, second) = (a.bars_beside(b)?, b.bars_beside(a)?);
    let measured = match args.matching {
        false => distance.between(&first, &second, 0).map(|distance| (distance, None)),
        true => distance.matching(&first, &second, 0).map(|all| (all.distance, Some(all.pairs))),
    };
    let (distance, matching) =
        measured.with_context(|| format!("cannot compare {} with {}", a.file, b.file))?;
    Ok(Comparison {
        file: &a.file,
        index: a.index,
        other_file: &b.file,
        other_index: b.index,
        distance,
        matching,
    })
}
