//! `tda distance`.

use serde_json::json;

use crate::sandbox::Sandbox;

/// H0 of `a` is (0, ∞) and (1, 5); `b` has (0, ∞), (1, 7) and (2, 4); `c` has (0, ∞).
fn saved_diagrams() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, line) in [("a", "0 5 1"), ("b", "0 7 1 4 2"), ("c", "0 0")] {
        sandbox.write(format!("{name}.txt"), line);
        sandbox.tda(&format!("diagram {name}.txt -f sublevel -o {name}.json")).ok();
    }
    sandbox
}

#[test]
fn saved_diagrams_are_compared() {
    let sandbox = saved_diagrams();
    for (options, expected) in
        [("bottleneck", 2.0), ("wasserstein", 3.0), ("wasserstein --order 2", 5f64.sqrt())]
    {
        let run = sandbox
            .tda(&format!("distance a.json b.json --dim 0 --format json --metric {options}"));
        assert!((run.ok().json()[0]["distance"].as_f64().unwrap() - expected).abs() < 1e-12);
    }
    let run = sandbox.tda("distance a.json c.json --dim 0 --matching --format json").ok();
    let costs = run.json()[0]["matching"].as_array().unwrap().clone();
    assert!(costs.len() == 2 && costs.iter().any(|pair| pair[1].is_null() && pair[2] == 2.0));
}

#[test]
fn one_file_gives_all_its_pairs_and_tells_of_error_rows() {
    let sandbox = saved_diagrams();
    sandbox
        .tda("diagram a.txt b.txt absent.txt c.txt -f sublevel -o all.json")
        .fails_with("absent");
    let run =
        sandbox.tda("distance all.json --dim 0 --format csv").fails_with("left out absent.txt");
    let expected = "\
file,index,other_file,other_index,distance
a.txt,0,b.txt,0,2.0
a.txt,0,c.txt,0,2.0
b.txt,0,c.txt,0,3.0
";
    assert_eq!(run.stdout, expected);
}

#[test]
fn an_infinite_distance_is_null_in_json() {
    let sandbox = saved_diagrams();
    sandbox.write("typed.json", "\u{feff}{\r\n  \"h0\": [[0, 7]]\r\n}\r\n");
    let line = "distance a.json typed.json --dim 0 --format";
    assert_eq!(
        sandbox.tda(&format!("{line} json")).ok().json()[0].get("distance"),
        Some(&json!(null))
    );
    assert!(sandbox.tda(&format!("{line} csv")).ok().stdout.ends_with(",inf\n"));
}

#[test]
fn what_cannot_be_compared_is_named() {
    let sandbox = saved_diagrams();
    sandbox.tda("diagram a.txt -f superlevel -o falling.json").ok();
    sandbox.tda("diagram a.txt -f sublevel -o a.csv").ok();
    sandbox.tda("distance a.json falling.json --dim 0").fails_with("falling");
    sandbox.tda("distance a.json b.json --dim 2").fails_with("H2");
    sandbox.tda("distance a.json a.csv --dim 0").fails_with("--format json");
    sandbox.write_npy("a.npy", &ndarray::array![0.0]);
    sandbox.tda("distance a.json a.npy --dim 0").fails_with("--format json");
    sandbox.tda("distance a.json b.json --dim 0 -o b.json --overwrite").fails_with("both an input");
    sandbox.tda("distance a.json b.json --dim 0 --order 2").fails_with("wasserstein");
    sandbox.tda("distance a.json --dim 0").fails_with("second file");
}
