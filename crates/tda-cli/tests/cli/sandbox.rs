//! An empty folder in which to run `tda`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ndarray::{ArrayRef, Dimension};
use serde_json::Value;

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn write_npy<D: Dimension>(&self, name: impl AsRef<Path>, array: &ArrayRef<f64, D>) {
        let mut bytes = Vec::new();
        tda_io::write_npy(&mut bytes, array).unwrap();
        self.write(name, bytes);
    }

    pub(crate) fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The sorted names in a folder.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name();
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| name(entry).into_string().unwrap()));
        names.sort();
        names
    }

    /// `tda` in this folder, with the words of `line` as its first arguments.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tda"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    pub(crate) fn tda(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// As [`tda`](Self::tda), with more arguments that may hold spaces.
    pub(crate) fn tda_on(&self, line: &str, paths: &[impl AsRef<Path>]) -> Run {
        Run::of(self.command(line).args(paths.iter().map(AsRef::as_ref)))
    }
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    /// Checks that the run failed, and that standard error names the cause.
    #[track_caller]
    pub(crate) fn fails_with(self, cause: &str) -> Self {
        assert!(matches!(self.status, 1 | 2) && self.stderr.contains(cause), "{self:?}");
        self
    }

    /// The lines of `--format json`.
    pub(crate) fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A file or folder of the data that lies beside the workspace.
#[track_caller]
pub(crate) fn shared_data(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
