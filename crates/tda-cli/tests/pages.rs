//! Runs the `sh` blocks of the README and of each page under docs/, in an empty folder.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[test]
fn every_shell_block_runs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let binaries = Path::new(env!("CARGO_BIN_EXE_tda")).parent().unwrap();
    let search_path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());

    let mut blocks_run = 0;
    for page in docs.filter(|path| path.is_file()).chain([root.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let folder = tempfile::tempdir().unwrap();
        for rest in text.split("```sh\n").skip(1) {
            let (block, _) = rest.split_once("```").unwrap();
            let mut bash = Command::new("bash");
            bash.args(["-e", "-o", "pipefail", "-c", block]);
            let output = bash.current_dir(&folder).env("PATH", &search_path).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{}:\n{block}\n{stderr}", page.display());
            blocks_run += 1;
        }
    }
    assert!(blocks_run > 0);
}
