//! Goes on with an interrupted survey.
//!
//! Rows are written in input order, so the output itself says how far a run came. A hidden file
//! beside it holds the options of the run, so that a table never mixes two sets of them.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgMatches, CommandFactory};

use super::rows::{OldLine, Rows};
use super::shard::{Task, Tasks};
use super::tally::Tally;
use crate::inputs::name_of;
use crate::output::{Format, create_file};

pub(super) struct Journal<'a> {
    output: &'a Path,
    options_file: PathBuf,
}

impl<'a> Journal<'a> {
    pub(super) fn beside(output: &'a Path) -> Self {
        let mut name = std::ffi::OsString::from(".");
        name.extend([output.file_name().unwrap_or_default(), ".options".as_ref()]);
        Self { output, options_file: output.with_file_name(name) }
    }

    /// Starts a new output.
    pub(super) fn create(&self, rows: &Rows, overwrite: bool) -> Result<File> {
        let mut file = create_file(self.output, overwrite)?;
        let _ = file.try_lock();
        file.write_all(&rows.header())?;
        self.record_options()?;
        Ok(file)
    }

    fn record_options(&self) -> Result<()> {
        // `/dev/stdout` may lead to a file, but nothing can be put beside it.
        let is_plain = self.output.symlink_metadata().is_ok_and(|found| found.is_file());
        if is_plain && fs::read_to_string(&self.options_file).ok() != Some(options()) {
            let written = fs::write(&self.options_file, options());
            written.with_context(|| format!("cannot create {}", name_of(&self.options_file)))?;
        }
        Ok(())
    }

    /// A single input is done again on resuming, so its options need no record.
    pub(super) fn end(&self, tally: &Tally) {
        if tally.inputs() <= 1 {
            let _ = fs::remove_file(&self.options_file);
        }
    }

    /// Opens the output after its last whole input, and moves `tasks` and `tally` there.
    pub(super) fn resume(&self, rows: &Rows, tasks: &mut Tasks, tally: &mut Tally) -> Result<File> {
        self.reopen(rows, tasks, tally)
            .with_context(|| format!("cannot resume {}", name_of(self.output)))
    }

    fn reopen(&self, rows: &Rows, tasks: &mut Tasks, tally: &mut Tally) -> Result<File> {
        ensure!(rows.format != Format::Table, "only csv and json output can be resumed");
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.output)?;
        // Some cluster file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another run is writing it");
        }
        let kept = skip_finished(BufReader::new(&file), rows, tasks, tally)?;
        if let Ok(earlier) = fs::read_to_string(&self.options_file) {
            ensure!(
                tally.inputs() == 0 || earlier == options(),
                "it was begun with other options: {earlier}"
            );
        }
        file.set_len(kept)?;
        file.seek(SeekFrom::End(0))?;
        if kept == 0 {
            file.write_all(&rows.header())?;
        }
        self.record_options()?;
        Ok(file)
    }
}

/// How many bytes of the old output to keep. Its last input may lack lines, so is done again.
fn skip_finished(
    mut old: impl BufRead,
    rows: &Rows,
    tasks: &mut Tasks,
    tally: &mut Tally,
) -> Result<u64> {
    let (header, mut line) = (rows.header(), Vec::new());
    let start = if rows.format == Format::Csv { &header[..] } else { br#"{"file":"# };
    let is_ours = old.fill_buf()?.iter().zip(start).all(|(old, new)| old == new);
    ensure!(is_ours, "its format or its columns are not those of this command");
    let mut end = if header.is_empty() { 0 } else { old.read_until(b'\n', &mut line)? as u64 };

    let mut parser = csv_core::Reader::new();
    let (mut kept, mut last, mut task) = (0, None::<OldLine>, None);
    loop {
        line.clear();
        old.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            break;
        }
        let start = end;
        end += line.len() as u64;
        let Some(this) = rows.parse(&line, &mut parser) else {
            bail!("the line at byte {start} is not a result of this command");
        };
        let index_before =
            last.as_ref().filter(|last| last.file == this.file).map(|last| last.index);
        if rows.format == Format::Csv && index_before == Some(this.index) {
            continue;
        }
        if index_before.is_none_or(|before| before >= this.index) {
            let name = |task: &Task| rows.written_name(name_of(&task.file.path));
            // A shard may have no frame of a file that it shares with others.
            task = tasks.find(|task| task.first == 0 || name(task) == this.file);
            let now = task.as_ref().map_or_else(|| "nothing".to_owned(), name);
            ensure!(now == this.file, "it has {} where the inputs now have {now}", this.file);
        }
        kept = start;
        if let Some(finished) = last.replace(this) {
            tally.add(&finished.outcome());
        }
    }
    tasks.resumed = task.zip(last).map(|(task, last)| Task { first: last.index, ..task });
    Ok(kept)
}

/// The command's options, less those that do not change its rows.
fn options() -> String {
    const FREE: [&str; 8] =
        ["files", "output", "overwrite", "resume", "threads", "format", "plot", "plot_format"];
    fn describe(command: &clap::Command, matches: &ArgMatches, words: &mut Vec<String>) {
        for argument in command.get_arguments() {
            let id = argument.get_id().as_str();
            if let (false, Ok(Some(values))) = (FREE.contains(&id), matches.try_get_raw(id)) {
                let values = Vec::from_iter(values.map(|value| value.to_string_lossy()));
                words.push(format!("{}={}", argument.get_long().unwrap_or(id), values.join(",")));
            }
        }
        if let Some((name, matches)) = matches.subcommand() {
            words.push(name.to_owned());
            command.find_subcommand(name).inspect(|inner| describe(inner, matches, words));
        }
    }
    let mut words = vec![format!("tda {}", env!("CARGO_PKG_VERSION"))];
    describe(&crate::Cli::command(), &crate::Cli::command().get_matches(), &mut words);
    words.join(" ")
}
