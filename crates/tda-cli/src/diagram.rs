//! `tda diagram`.

mod engine;
mod filtration;
mod record;
mod summaries;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use tda_core::Diagram;
use tda_io::{Content, Reader, Triangle};

use crate::Common;
use crate::plot::PlotArgs;
use crate::survey::SurveyArgs;
use engine::{Buffers, Engine};
use filtration::FiltrationArgs;
use record::DiagramRecord;
use summaries::SummaryArgs;

const EXAMPLES: &str = "\
Examples:
  tda diagram image.fits --filtration superlevel --locations
  tda diagram points.csv --filtration rips --max-scale 2 --output points.json
  tda diagram density.h5 --volume --filtration superlevel --periodic all
  tda diagram shots.npy --stack --filtration sublevel --summary entropy,betti --format csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct DiagramArgs {
    #[command(flatten)]
    filtration: FiltrationArgs,
    /// Take an array with three axes as a stack along the first
    #[arg(long, conflicts_with = "volume", help_heading = "Reading")]
    stack: bool,
    /// The order of distances that stand on one line, in one column or in a 1D array
    #[arg(long, ignore_case = true, help_heading = "Reading")]
    triangle: Option<TriangleName>,
    #[command(flatten)]
    survey: SurveyArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    summaries: SummaryArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum TriangleName {
    /// Ripser's: d10, d20, d21, d30, …
    Lower,
    /// SciPy's pdist: d01, d02, d03, …
    Upper,
}

impl DiagramArgs {
    fn reader(&self, content: Content) -> Reader {
        let reader = self.survey.inputs.read.reader(content).stacks(self.stack);
        match self.triangle {
            Some(TriangleName::Lower) => reader.triangle(Triangle::Lower),
            Some(TriangleName::Upper) => reader.triangle(Triangle::Upper),
            None => reader,
        }
    }
}

pub(crate) fn run(args: &DiagramArgs, common: &Common) -> Result<ExitCode> {
    let engine = args.filtration.engine()?;
    let fits = args.triangle.is_none() || engine.content() == Content::Distances;
    ensure!(fits, "--triangle does not apply to this filtration");
    let (diagrams, places) = match args.summaries.needs_fitting() {
        true => first_pass(args, common, &engine)?,
        false => Default::default(),
    };
    let summaries = args.summaries.fit(&diagrams, engine.dimensions())?;
    let columns = summaries.columns().unwrap_or_else(|| record::columns(&engine));

    let survey =
        args.survey.start(common, engine.content(), &columns).reader(args.reader(engine.content()));
    survey.run_on(
        &|reader, path| engine.open(reader, path),
        Buffers::default,
        |buffers, input, data| {
            let known =
                places.get(&(input.path.clone(), input.index)).filter(|_| !engine.locates());
            let annotated = match known {
                Some(&place) => engine.annotator().plain(diagrams[place].clone()),
                None => engine.compute(data, buffers)?,
            };
            args.plot.draw(input, "diagram", |path| {
                let (diagram, unit) = (&annotated.diagram, "units of the input");
                let figure =
                    tda_plot::diagram(diagram, unit).beside(tda_plot::barcode(diagram, unit));
                Ok(figure.title(&input.to_string()).save(path)?)
            });
            Ok(DiagramRecord { summaries: summaries.of(&annotated.diagram)?, annotated })
        },
    )
}

/// Where each input's diagram is in a list.
type Places = HashMap<(PathBuf, usize), usize>;

/// The diagrams of all inputs, so that their summaries can share one range. Bad inputs are left
/// for the survey to report.
fn first_pass(
    args: &DiagramArgs,
    common: &Common,
    engine: &Engine,
) -> Result<(Vec<Diagram>, Places)> {
    let inputs = &args.survey.inputs;
    let is_pipe = |file: &PathBuf| file.exists() && !file.is_file() && !file.is_dir();
    ensure!(
        inputs.can_repeat() && !inputs.files.iter().any(is_pipe),
        "a pipe cannot be read twice to fit the summaries' range; give --range, \
         and for an image --lifespan-range"
    );
    let reader = args.reader(engine.content());
    let open = |reader: &Reader, path: &Path| engine.open(reader, path);
    let found = inputs.map_opened(common, engine.content(), &reader, &open, |input, data| {
        let annotated = engine.compute(data, &mut Buffers::default())?;
        Ok((annotated.diagram, (input.path.clone(), input.index)))
    })?;
    Ok(found.flatten().zip(0..).map(|((diagram, input), place)| (diagram, (input, place))).unzip())
}
