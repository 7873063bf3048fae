//! Commands that write a second file beside their results.

use std::path::{PathBuf, absolute};

use anyhow::{Result, ensure};

use crate::inputs::{is_same_file, name_of};
use crate::output::OutputArgs;

/// Fails now if `second` or `out` would be refused, or would replace the other or an input.
pub(super) fn check_outputs(
    out: &OutputArgs,
    second: Option<&PathBuf>,
    inputs: &[PathBuf],
) -> Result<()> {
    if let Some((a, b)) = second.zip(out.output.as_ref()) {
        let is_apart = absolute(a)? != absolute(b)? && !is_same_file(a, b);
        ensure!(is_apart, "two outputs name the same file, {}", name_of(a));
    }
    for output in [out, &OutputArgs { output: second.cloned(), overwrite: out.overwrite }] {
        output.check_apart_from(inputs)?;
        output.check()?;
    }
    Ok(())
}
