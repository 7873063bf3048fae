//! Runs one job on every frame of many files, and streams the results in input order.

mod resume;
mod rows;
mod schedule;
mod shard;
mod tally;

use std::io::{IsTerminal, Write, stderr, stdout};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use tda_io::{Content, Frame, Reader};

use crate::Common;
use crate::inputs::{Input, InputArgs, Listing, name_of};
use crate::output::{OutputArgs, Record};
use resume::Journal;
use rows::{Row, Rows};
use shard::Shard;
use tally::Tally;

#[derive(Args)]
pub(crate) struct SurveyArgs {
    #[command(flatten)]
    pub(crate) inputs: InputArgs,
    #[command(flatten)]
    pub(crate) out: OutputArgs,
    /// Keep the rows that the output file has, and do the rest
    #[arg(long, requires = "output", conflicts_with = "overwrite", help_heading = "Output")]
    resume: bool,
    /// Do only part I of N, counting from 1, as one task of a job array
    #[arg(long, value_name = "I/N", help_heading = "Reading")]
    shard: Option<Shard>,
}

impl SurveyArgs {
    /// A survey whose tables have these columns, between `file`, `index` and `error`.
    pub(crate) fn start<'a>(
        &'a self,
        common: &'a Common,
        content: Content,
        columns: &[impl AsRef<str>],
    ) -> Survey<'a> {
        let columns = columns.iter().map(|name| name.as_ref().to_owned()).collect();
        Survey { args: self, common, content, columns, reader: self.inputs.read.reader(content) }
    }
}

pub(crate) struct Survey<'a> {
    args: &'a SurveyArgs,
    common: &'a Common,
    content: Content,
    columns: Vec<String>,
    reader: Reader,
}

impl Survey<'_> {
    /// Whether an array with three axes is a stack, as it is by default.
    pub(crate) fn stacks(self, stacks: bool) -> Self {
        Self { reader: self.reader.stacks(stacks), ..self }
    }

    /// Prints `job` of each frame. Where reading or `job` fails, the frame gets an error row.
    pub(crate) fn run<R: Record>(
        &self,
        job: impl Fn(&Input, Frame) -> Result<R> + Sync,
    ) -> Result<ExitCode> {
        self.run_with(|| (), |(), input, frame| job(input, frame))
    }

    /// As [`run`](Self::run), with scratch space that each thread keeps.
    pub(crate) fn run_with<S, R: Record>(
        &self,
        new_scratch: impl Fn() -> S + Sync,
        job: impl Fn(&mut S, &Input, Frame) -> Result<R> + Sync,
    ) -> Result<ExitCode> {
        let SurveyArgs { inputs, out, resume, shard } = self.args;
        let output = out.output.as_deref();
        out.check_apart_from(&inputs.files)?;
        if !resume {
            out.check().map_err(|error| anyhow!("{error}, or --resume to go on with it"))?;
        }
        let format = out.chosen_format(self.common);
        let rows = Rows::new(format, &self.columns, || self.sample_of_names());
        let mut listing = self.listing();
        let mut tasks = shard.unwrap_or_default().tasks(&mut listing);
        let mut tally = Tally::default();

        let journal = output.map(Journal::beside);
        let mut sink: Box<dyn Write + Send> = match &journal {
            Some(journal) if *resume => Box::new(journal.resume(&rows, &mut tasks, &mut tally)?),
            Some(journal) => Box::new(journal.create(&rows, out.overwrite)?),
            None => Box::new(stdout().write_all(&rows.header()).map(|()| stdout())?),
        };

        let progress = self.progress_bar();
        progress.inc(tally.inputs());
        let is_sharing_terminal =
            output.is_none() && !progress.is_hidden() && stdout().is_terminal();
        let emit = |ready: &[Row]| {
            let text = ready.iter().map(|row| &row.text[..]).collect::<Vec<_>>().concat();
            let mut write = || sink.write_all(&text).and_then(|()| sink.flush());
            if is_sharing_terminal { progress.suspend(write) } else { write() }?;
            ready.iter().for_each(|row| tally.add(&row.outcome));
            progress.inc(ready.len() as u64);
            Ok(())
        };
        let (job, rows) = (&job, &rows);
        let new_worker = || {
            let mut scratch = new_scratch();
            move |input: &Input, frame: Result<Frame>| {
                let row = schedule::guarded(|| rows.of(input, &job(&mut scratch, input, frame?)?));
                row.unwrap_or_else(|error| rows.of_error::<R>(input, &error))
            }
        };
        let threads = self.common.threads();
        let finished = schedule::run(threads, tasks, &self.reader, &progress, new_worker, emit);
        progress.finish_and_clear();
        finished.context("cannot write the results")?;
        journal.inspect(|journal| journal.end(&tally));
        Ok(tally.report(listing.passed_over))
    }

    fn listing(&self) -> Listing<'_> {
        Listing::new(&self.args.inputs.files, self.content, self.args.out.output.as_deref())
    }

    /// Enough names to set the width of a table's first column.
    fn sample_of_names(&self) -> Vec<String> {
        match self.args.inputs.can_repeat() {
            true => self.listing().take(1000).map(|file| name_of(&file.path)).collect(),
            false => vec![" ".repeat(40)],
        }
    }

    fn progress_bar(&self) -> ProgressBar {
        if !stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let (bar, template) = if self.args.inputs.can_repeat() {
            let files = self.args.shard.unwrap_or_default().tasks(self.listing()).count();
            (ProgressBar::new(files as u64), "{wide_bar} {human_pos}/{human_len}, {eta} left")
        } else {
            (ProgressBar::no_length(), "{spinner} {human_pos} done in {elapsed}")
        };
        bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
    }
}
