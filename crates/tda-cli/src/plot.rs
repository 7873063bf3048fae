//! Where `--plot DIR` puts its figures.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, ValueHint};

use crate::inputs::{Input, name_of};

/// Leaves room, within the usual limit of 255 bytes, for the rest of a figure's name.
const MAX_STEM_BYTES: usize = 160;

#[derive(Args)]
pub(crate) struct PlotArgs {
    /// Draw figures into this folder; none that is there is replaced
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    plot: Option<PathBuf>,
    /// The figures' format
    #[arg(long, default_value = "svg", ignore_case = true, help_heading = "Output")]
    plot_format: PlotFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlotFormat {
    Svg,
    Png,
}

impl PlotArgs {
    /// With `--plot`, calls `draw` with the path for this input's figure of this `kind`.
    pub(crate) fn draw(
        &self,
        input: &Input,
        kind: &str,
        draw: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        if self.plot.is_none() {
            return Ok(());
        }
        let digits = input.total.saturating_sub(1).to_string().len();
        let index = if input.total > 1 { format!(".{:0digits$}", input.index) } else { "".into() };
        self.draw_named(&format!("{}{index}.{kind}", stem(&input.path)), draw)
    }

    /// With `--plot`, calls `draw` with the path for a figure of the whole run.
    ///
    /// The path ends in `.svg` or `.png`, and is that of an empty file, made here so that no other
    /// thread or shard can take its name.
    pub(crate) fn draw_named(
        &self,
        name: &str,
        draw: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let Some(folder) = &self.plot else { return Ok(()) };
        let path = self
            .reserve(folder, name)
            .with_context(|| format!("cannot put a figure in {}", name_of(folder)))?;
        draw(&path).inspect_err(|_| drop(fs::remove_file(&path)))
    }

    fn reserve(&self, folder: &Path, name: &str) -> std::io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let extension = match self.plot_format {
            PlotFormat::Svg => "svg",
            PlotFormat::Png => "png",
        };
        let (mut path, mut copy) = (folder.join(format!("{name}.{extension}")), 1);
        loop {
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => copy += 1,
                made => return made.map(|_| path),
            }
            path = folder.join(format!("{name}-{copy}.{extension}"));
        }
    }
}

/// A path as one harmless name. Its folders are kept, since they often are all that differs.
fn stem(path: &Path) -> String {
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let joined = Vec::from_iter(parts.map(|part| name_of(part.as_ref()))).join("_");
    let safe = joined.replace(|c: char| !c.is_alphanumeric() && !"-.".contains(c), "_");
    let start = safe.ceil_char_boundary(safe.len().saturating_sub(MAX_STEM_BYTES));
    safe[start..].trim_start_matches(['.', '-']).to_owned()
}
