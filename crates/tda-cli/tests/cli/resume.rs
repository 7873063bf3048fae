//! Surveys that are stopped and resumed.

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::survey::{SURVEY, mixed_folder};

#[test]
fn output_cut_anywhere_is_completed() {
    let sandbox = mixed_folder(10);
    for (output, shard) in [("out.csv", ""), ("out.json", ""), ("part.csv", "--shard 2/3")] {
        let line = format!("{SURVEY} in -o {output} --resume {shard}");
        let unbroken = sandbox.tda(&line);
        let whole = sandbox.read(output);
        for len in (0..whole.len()).step_by(whole.len() / 19).chain([whole.len()]) {
            sandbox.write(output, &whole[..len]);
            let resumed = sandbox.tda(&line);
            assert_eq!(sandbox.read(output), whole, "cut at {len}");
            assert_eq!((resumed.status, &resumed.stderr), (unbroken.status, &unbroken.stderr));
        }
    }
}

#[test]
fn a_killed_run_keeps_its_rows_and_its_options() {
    let sandbox = mixed_folder(4);
    let whole = sandbox.tda(&format!("{SURVEY} in --format json")).ok().stdout;
    let mut command = sandbox.command(&format!("{SURVEY} - -o out.json"));
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"in/000.npy\nin/001.npy\n").unwrap();
    let start = Instant::now();
    while std::fs::read_to_string(sandbox.path("out.json")).unwrap_or_default().lines().count() < 2
    {
        assert!(start.elapsed() < Duration::from_secs(30), "finished rows were not written");
        std::thread::sleep(Duration::from_millis(5));
    }
    let line = format!("{SURVEY} in -o out.json --resume");
    sandbox.tda(&line).fails_with("another run is writing");
    child.kill().unwrap();
    child.wait().unwrap();

    sandbox.tda(&format!("{line} --construction vertices")).fails_with("other options");
    sandbox
        .tda(&format!("{SURVEY} in/001.npy -o out.json --resume"))
        .fails_with("it has in/000.npy where");
    // Finished inputs are not read again.
    sandbox.write("in/000.npy", "");
    sandbox.tda(&format!("{line} --threads 3")).ok();
    assert_eq!(sandbox.read("out.json"), whole);
    sandbox.tda(&format!("{line} --max-dim 0")).fails_with("other options");
}
