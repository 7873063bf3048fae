//! `tda rings simulate`.

use std::process::ExitCode;

use anyhow::Result;
use bh_rings::simulate::{Kind, Simulator, Truth};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use tda_io::NpyWriter;

use crate::Common;
use crate::files::OutputFile;
use crate::output::{Cell, OutputArgs, Record};

#[derive(Args)]
#[command(after_help = "Example:\n  tda rings simulate images.npy --count 100 --kind ring,jet")]
pub(super) struct SimulateArgs {
    /// The .npy file to write
    #[arg(value_hint = ValueHint::FilePath)]
    images: OutputFile,
    /// The kinds of source, which take turns [default: all]
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = kind_parser())]
    kind: Vec<Kind>,
    /// How many images
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The pixels on a side
    #[arg(long, default_value_t = 64)]
    size: usize,
    /// The most noise, as a share of the peak
    #[arg(long, default_value_t = 0.05, value_name = "SIGMA")]
    max_noise: f64,
    /// The same seed gives the same images
    #[arg(long, default_value_t = 0)]
    seed: u32,
    #[command(flatten)]
    out: OutputArgs,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| {
        let kind = Kind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&name));
        kind.ok_or("no such kind")
    })
}

impl Record for Truth {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let Self { index, kind, class, row, col, size, .. } = *self;
        let class = class.name();
        vec![vec![index.into(), kind.into(), class.into(), row.into(), col.into(), size.into()]]
    }
}

pub(super) fn run(args: &SimulateArgs, common: &Common) -> Result<ExitCode> {
    let SimulateArgs { count, size, seed, .. } = *args;
    let simulator = Simulator::new().size(size..=size).max_noise(args.max_noise);
    simulator.check()?;

    let mut truths = Vec::new();
    common.files.write(&args.images, |file| {
        let mut stack = NpyWriter::new(file, &[count as usize, size, size])?;
        for index in 0..count {
            let (image, truth) = simulator.numbered(&args.kind, seed, index)?;
            stack.append(&image)?;
            truths.push(truth);
        }
        stack.finish()?;
        Ok(())
    })?;
    args.out.report(common, &["index", "kind", "class", "row", "col", "size"], &truths)?;
    Ok(ExitCode::SUCCESS)
}
