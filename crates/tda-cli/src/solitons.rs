//! `tda solitons`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use tda_io::Content;

use crate::Common;
use crate::output::{Cell, Record};
use crate::survey::SurveyArgs;

#[derive(Args)]
pub(crate) struct SolitonsArgs {
    #[command(flatten)]
    survey: SurveyArgs,
}

#[derive(Serialize)]
struct Total {
    total: f64,
}

impl Record for Total {
    fn rows(&self) -> Vec<Vec<Cell>> {
        vec![vec![self.total.into()]]
    }
}

pub(crate) fn run(args: &SolitonsArgs, common: &Common) -> Result<ExitCode> {
    let survey = args.survey.start(common, Content::Image, &["total"]);
    survey.run(|_input, frame| Ok(Total { total: frame.values.sum() }))
}
