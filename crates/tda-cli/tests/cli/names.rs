//! Awkward file names in tables and figures.

#![cfg(unix)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::sandbox::Sandbox;

/// Each name, and its cell in CSV.
const NAMES: [(&[u8], &str); 6] = [
    (b"<b>&amp.txt", "<b>&amp.txt"),
    (b"say \"a, b\".txt", "\"say \"\"a, b\"\".txt\""),
    (b"=1+1.txt", "./=1+1.txt"),
    (b"@a;=2.txt", "\"./@a;=2.txt\""),
    (b"two\nlines\x1b[2J.txt", "two\\nlines\\u{1b}[2J.txt"),
    (b"caf\xe9.txt", "caf\\xe9.txt"),
];

fn with_files() -> (Sandbox, Vec<&'static OsStr>) {
    let (sandbox, mut names) = (Sandbox::new(), Vec::new());
    for (name, _) in NAMES {
        // Some file systems take only UTF-8 names.
        let name = OsStr::from_bytes(name);
        if std::fs::write(sandbox.path(name), "1").is_ok() {
            names.push(name);
        }
    }
    assert!(names.len() >= NAMES.len() - 1);
    (sandbox, names)
}

#[test]
fn names_stay_text_in_every_format() {
    let (sandbox, names) = with_files();
    let output =
        |format| sandbox.tda_on(&format!("diagram -f sublevel --format {format}"), &names).ok();
    let rows = NAMES[..names.len()].iter().map(|(_, cell)| format!("{cell},0,0,1.0,inf,inf,"));
    assert_eq!(Vec::from_iter(output("csv").stdout.lines().skip(1)), Vec::from_iter(rows));

    let table = output("table").stdout;
    assert!(table.lines().count() == names.len() + 1 && !table.contains('\x1b'));
    for (line, (name, cell)) in output("json").json().iter().zip(NAMES) {
        assert_eq!(line["file"], str::from_utf8(name).unwrap_or(cell));
    }
}

#[test]
fn names_break_no_figure() {
    let (sandbox, names) = with_files();
    sandbox.tda_on("diagram -f sublevel --plot plots", &names).ok();
    let figures = sandbox.list("plots");
    assert_eq!(figures.len(), names.len());
    for figure in figures {
        assert!(figure.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)), "{figure}");
        let svg = sandbox.read(format!("plots/{figure}"));
        assert!(
            svg.trim_end().ends_with("</svg>")
                && !svg.contains("<b>")
                && !svg.contains("&amp.")
                && !svg.contains('\x1b')
        );
    }
}

#[test]
fn a_survey_of_them_can_be_resumed() {
    let (sandbox, names) = with_files();
    for output in ["out.csv", "out.json"] {
        let line = format!("diagram -f sublevel --resume -o {output}");
        sandbox.tda_on(&line, &names).ok();
        let whole = sandbox.read(output);
        sandbox.tda_on(&line, &names).ok();
        assert_eq!(sandbox.read(output), whole);
    }
}
