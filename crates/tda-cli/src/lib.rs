//! The `tda` command: arguments, batches and printing.
//!
//! It is a library so that the Python package can install the same command, and take the same files
//! from a folder. Its API is not stable.

#![forbid(unsafe_code)]
#![allow(refining_impl_trait_internal, reason = "a record with few rows gives them as a `Vec`")]

mod diagram;
mod distance;
mod files;
mod inputs;
mod output;
mod plot;
mod rings;
mod solitons;
mod survey;

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use files::{Arguments, Files};
pub use inputs::{images_in, sort_series};
use output::{Format, printable};

/// Persistent homology of images and point clouds, black-hole rings and dark solitons
#[derive(Parser)]
#[command(name = "tda", bin_name = "tda", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

const EXAMPLES: &str = "\
Examples:
  tda rings reconstructions/ --output rings.csv
  tda solitons detect shots.npy
  tda diagram points.csv --filtration rips

Exit status: 0 if all went well, 1 if some inputs failed, 2 if the run could not be done.";

#[derive(Subcommand)]
enum Command {
    /// Compute persistence diagrams of images, volumes, points or distances, and summarise them
    Diagram(Box<diagram::DiagramArgs>),
    /// Compare saved diagrams by the bottleneck or Wasserstein distance
    Distance(distance::DistanceArgs),
    /// Find and measure rings in black-hole images
    Rings(Box<rings::RingsArgs>),
    /// Find and classify solitons in images of condensates
    Solitons(Box<solitons::SolitonsArgs>),
    /// Print a script that completes tda's arguments in a shell
    #[command(after_help = "Example:\n  source <(tda completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The options of every subcommand.
#[derive(Args)]
#[command(next_help_heading = "Every command")]
struct Common {
    /// How to print results [default: table; with --output, json for .json or .jsonl, else csv]
    #[arg(long, global = true, ignore_case = true)]
    format: Option<Format>,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    #[arg(skip)]
    files: Files,
}

impl Common {
    fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.threads.map_or_else(cores, usize::from)
    }
}

fn try_run(arguments: impl IntoIterator<Item = OsString>) -> Result<ExitCode> {
    let mut definition = Cli::command();
    let mut matches = definition.try_get_matches_from_mut(arguments).unwrap_or_else(|e| e.exit());
    let arguments = Arguments::of(&definition, &matches);
    let Cli { command, mut common } = Cli::from_arg_matches_mut(&mut matches)?;
    common.files = Files::new(arguments)?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads())
        .use_current_thread()
        .build_global()?;
    let status = match command {
        Command::Diagram(args) => diagram::run(&args, &common),
        Command::Distance(args) => distance::run(&args, &common),
        Command::Rings(args) => rings::run(&args, &common),
        Command::Solitons(args) => solitons::run(&args, &common),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tda", &mut script);
            io::stdout().write_all(&script).map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
    };
    let status = status.or_else(|error| match error.root_cause().downcast_ref::<io::Error>() {
        Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(ExitCode::SUCCESS),
        _ => Err(error),
    })?;
    common.files.commit()?;
    Ok(status)
}

/// Runs the command on `arguments`, the first of which is its own name, and gives its exit status.
///
/// Call it once in a process. It sets up the global thread pool, and exits after `--help` or a
/// wrong argument.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match try_run(arguments) {
        Ok(status) => u8::from(status != ExitCode::SUCCESS),
        Err(error) => {
            note(&format!("error: {error:#}"));
            2
        }
    }
}

/// Turns a panic into an error, so that one input cannot end a run.
fn guarded<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step))
        .unwrap_or_else(|_| Err(anyhow!("tda failed on this input; please report it as a bug")))
}

/// Builder calls that are made only for the options that the user gave.
pub trait Given: Sized {
    /// `set` of the option, if there is one.
    fn given<T>(self, option: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match option {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<T> Given for T {}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Prints a line for the user on standard error, which may be closed.
fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}
