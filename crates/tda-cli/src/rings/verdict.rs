//! The default method: its options and its rows.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use bh_rings::{Polarisation, Ring, RingFinder, Sky, SkyLength, Verdict};
use clap::{Args, ValueEnum};
use serde::Serialize;
use tda_io::{Content, Frame};
use tda_plot::rings::{SkyMap, Stretch};

use super::{FrameArgs, RingsArgs};
use crate::inputs::Input;
use crate::output::{Cell, Format, Record};
use crate::{Common, Given};

/// The options that `tda rings motion` takes too.
#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "The default method")]
pub(super) struct FinderArgs {
    /// Measure about this point, in the image's pixels from 0 [default: fitted]
    #[arg(long, value_name = "ROW,COL", alias = "center", value_parser = parse_centre)]
    #[arg(allow_hyphen_values = true)]
    centre: Option<(f64, f64)>,
    /// Look for the ridge only between these diameters, such as 30,60 or 0.03,0.06mas
    #[arg(long, value_name = "MIN,MAX", value_parser = SkyLength::pair)]
    diameters: Option<[SkyLength; 2]>,
    /// The least flux that fills a ring's hole to its rim, over the source's flux [default: 0]
    #[arg(long, value_name = "SHARE")]
    min_fill: Option<f64>,
    /// The least mean depth of a ring's hole, in standard deviations of the noise [default: 0]
    #[arg(long, value_name = "SIGMAS")]
    min_significance: Option<f64>,
    /// The least arc of a crescent [default: 180]
    #[arg(long, value_name = "DEGREES")]
    min_arc: Option<f64>,
    /// The noise's standard deviation, in the image's unit [default: estimated from each image]
    #[arg(long, value_name = "SIGMA")]
    noise: Option<f64>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "The default method")]
pub(super) struct VerdictArgs {
    #[command(flatten)]
    finder: FinderArgs,
    /// Read Q, U and V too, and measure each ring's polarisation
    #[arg(long, alias = "polarization", conflicts_with = "stokes")]
    polarisation: bool,
    /// Add each ring's brightness by angle and radius to JSON output
    #[arg(long)]
    profile: bool,
    /// Where the class is none, fill the row of a table or CSV from the rejected candidate
    #[arg(long)]
    candidates: bool,
    /// How --plot maps brightness to colour [default: linear]
    #[arg(long, requires = "plot", ignore_case = true)]
    stretch: Option<StretchName>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum StretchName {
    Linear,
    Log,
}

fn parse_centre(text: &str) -> Result<(f64, f64), &'static str> {
    super::parse_pair(text).ok_or("give a row and a column, such as 31.5,31.5")
}

impl FinderArgs {
    pub(super) fn finder(&self, frame: &FrameArgs) -> Result<RingFinder> {
        let finder = RingFinder::new()
            .sky(frame.sky(Sky::new()))
            .given(frame.field_of_view, RingFinder::field_of_view)
            .given(frame.beam, RingFinder::beam)
            .given(self.centre, |finder, (row, col)| finder.centre(row, col))
            .given(self.diameters, |finder, [least, most]| finder.diameters(least, most))
            .given(self.min_fill, RingFinder::min_fill)
            .given(self.min_significance, RingFinder::min_significance)
            .given(self.min_arc, RingFinder::min_arc)
            .given(self.noise, RingFinder::noise);
        finder.check()?;
        Ok(finder)
    }
}

pub(super) fn run(args: &RingsArgs, common: &Common) -> Result<ExitCode> {
    let VerdictArgs { polarisation, profile, candidates, .. } = args.cubical;
    let finder = args.cubical.finder.finder(&args.frame)?.profile(profile);
    let format = args.survey.out.chosen_format(common);
    ensure!(format == Format::Json || !profile, "--profile needs --format json");

    let groups = [(true, MAIN), (format != Format::Table, FURTHER), (polarisation, POLARISATION)];
    let columns = Vec::from_iter(groups.into_iter().filter(|it| it.0).flat_map(|it| it.1));
    let names = Vec::from_iter(columns.iter().map(|column| column.0));
    let reader = args.survey.inputs.read.reader(Content::Image).polarisation(polarisation);
    args.survey.start(common, Content::Image, &names).reader(reader).run(|input, frame| {
        let finder = finder.sky(args.frame.sky(frame.sky));
        let verdict = match polarisation {
            true => finder.find_polarised(&frame.values, &frame.companions)?,
            false => finder.find(&frame.values)?,
        };
        draw(args, input, &finder, &frame, &verdict);
        Ok(Row { verdict: verdict.at(frame.time), columns: &columns, candidates })
    })
}

fn draw(args: &RingsArgs, input: &Input, finder: &RingFinder, frame: &Frame, verdict: &Verdict) {
    let is_log = args.cubical.stretch == Some(StretchName::Log);
    let stretch = if is_log { Stretch::Log } else { Stretch::Linear };
    args.plot.draw(input, "ring", |path| {
        let figure = if args.cubical.polarisation {
            let stokes = finder.stokes_frames(&frame.values, &frame.companions)?;
            SkyMap::polarised(&stokes).stretch(stretch).verdict(verdict)
        } else {
            SkyMap::new(&finder.frame(&frame.values)?).stretch(stretch).verdict(verdict)
        };
        Ok(figure.title(&input.to_string()).save(path)?)
    });
}

/// A column's name, and its cell for a verdict and that verdict's main ring.
type Column = (&'static str, fn(&Verdict, Option<&Ring>) -> Cell);

macro_rules! of_ring {
    ($field:ident) => {
        (stringify!($field), |_, ring| ring.map(|ring| ring.$field).into())
    };
}

macro_rules! of_polarisation {
    ($field:ident) => {
        (stringify!($field), |_, ring| {
            ring.and_then(|ring| ring.polarisation).map(|it: Polarisation| it.$field).into()
        })
    };
}

const MAIN: &[Column] = &[
    ("class", |verdict, _| verdict.class.name().into()),
    ("unit", |verdict, _| verdict.unit.name().into()),
    ("rings", |verdict, _| verdict.rings.len().into()),
    of_ring!(row),
    of_ring!(col),
    of_ring!(diameter),
    of_ring!(scatter),
    of_ring!(width),
    of_ring!(orientation),
    of_ring!(asymmetry),
    of_ring!(central_brightness),
    ("fill", |verdict, _| verdict.evidence.hole.map(|hole| hole.fill).into()),
    ("significance", |verdict, _| verdict.evidence.hole.map(|hole| hole.significance).into()),
    ("arc", |verdict, _| verdict.evidence.arc.into()),
    ("noise", |verdict, _| verdict.evidence.noise.into()),
    ("negative_fraction", |verdict, _| verdict.evidence.negative_fraction.into()),
    ("reason", |verdict, _| verdict.reason.name().into()),
    ("time", |verdict, _| verdict.time.into()),
];

/// These would make a table too wide to read.
const FURTHER: &[Column] = &[
    of_ring!(width_error),
    of_ring!(orientation_error),
    of_ring!(asymmetry_error),
    of_ring!(ellipticity),
    of_ring!(ellipticity_angle),
    ("m2_amplitude", |_, ring| ring.map(|ring| ring.modes[1].amplitude).into()),
    ("m2_orientation", |_, ring| ring.map(|ring| ring.modes[1].orientation).into()),
    ("m3_amplitude", |_, ring| ring.map(|ring| ring.modes[2].amplitude).into()),
    ("m3_orientation", |_, ring| ring.map(|ring| ring.modes[2].orientation).into()),
    ("m4_amplitude", |_, ring| ring.map(|ring| ring.modes[3].amplitude).into()),
    ("m4_orientation", |_, ring| ring.map(|ring| ring.modes[3].orientation).into()),
    of_ring!(signal_to_noise),
    of_ring!(source_share),
    of_ring!(evenness),
    of_ring!(closure),
    of_ring!(roughness),
];

const POLARISATION: &[Column] = &[
    of_polarisation!(net),
    of_polarisation!(mean),
    of_polarisation!(circular),
    of_polarisation!(beta2_amplitude),
    of_polarisation!(beta2_phase),
];

/// A verdict, with the choice of what a table shows of it.
#[derive(Serialize)]
#[serde(transparent)]
struct Row<'a> {
    verdict: Verdict,
    #[serde(skip)]
    columns: &'a [&'a Column],
    #[serde(skip)]
    candidates: bool,
}

impl Record for Row<'_> {
    fn rows(&self) -> Vec<Vec<Cell>> {
        let ring = if self.candidates { self.verdict.best() } else { self.verdict.rings.first() };
        vec![self.columns.iter().map(|(_, cell)| cell(&self.verdict, ring)).collect()]
    }

    fn class(&self) -> Option<String> {
        Some(self.verdict.class.to_string())
    }
}
