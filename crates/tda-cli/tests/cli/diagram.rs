//! `tda diagram`.

use ndarray::{Array3, array};
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const CROSS: &str = "5 2 5\n2 5 2\n5 2 5\n";
const SQUARE: &str = "x,y\n0,0\n1,0\n1,1\n0,1\n";

#[track_caller]
fn diagram(text: &str, options: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", text);
    sandbox.tda(&format!("diagram in.txt --format json -f {options}")).ok().json().remove(0)
}

#[test]
fn images_give_their_bars_with_null_for_no_death() {
    let cross = diagram(CROSS, "sublevel");
    assert_eq!(
        (&cross["file"], &cross["index"], cross.get("error")),
        (&json!("in.txt"), &json!(0), None)
    );
    assert_eq!((&cross["h0"], &cross["h1"]), (&json!([[2.0, null]]), &json!([[2.0, 5.0]])));
    assert_eq!(diagram(CROSS, "sublevel --construction vertices")["h1"], json!([]));
    assert_eq!(diagram(CROSS, "sublevel --max-dim 0").get("h1"), None);
    let peaks = diagram("255 0 90", "superlevel --min-lifespan 90");
    assert_eq!(peaks["h0"], json!([[255.0, null]]));
}

#[test]
fn masks_and_periodic_axes_make_loops() {
    let sandbox = Sandbox::new();
    sandbox.write("holed.txt", "0 0 0\n0 nan 0\n0 0 0\n");
    sandbox.write_npy("mask.npy", &array![[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.0]]);
    let line = "diagram holed.txt -f sublevel --format json";
    sandbox.tda(line).fails_with("row 1, column 1 is NaN").fails_with("--mask-nan");
    for option in ["--mask-nan", "--mask mask.npy"] {
        assert_eq!(
            sandbox.tda(&format!("{line} {option}")).ok().json()[0]["h1"],
            json!([[0.0, null]])
        );
    }
    let stripe = "1 1 1\n7 7 7\n7 7 7\n";
    assert_eq!(diagram(stripe, "sublevel --periodic cols")["h1"], json!([[1.0, null]]));
    assert_eq!(diagram(stripe, "sublevel --periodic rows")["h1"], json!([[7.0, null]]));
    assert_eq!(diagram(stripe, "sublevel --periodic both --max-dim 2")["h2"], json!([[7.0, null]]));
    assert_eq!(diagram("1\n4\n2\n", "sublevel --periodic both")["h1"], json!([[4.0, null]]));
}

#[test]
fn points_and_distances_give_rips_bars() {
    assert_eq!(diagram(SQUARE, "rips")["h1"], json!([[1.0, std::f64::consts::SQRT_2]]));
    assert_eq!(diagram(SQUARE, "rips --metric city-block")["h1"], json!([[1.0, 2.0]]));
    assert_eq!(diagram(SQUARE, "rips --metric chebyshev")["h1"], json!([]));
    let cut = diagram(SQUARE, "rips --max-scale 1");
    assert_eq!((&cut["h1"], &cut["max_scale"]), (&json!([[1.0, null]]), &json!(1.0)));
    assert_eq!(diagram("1\n3,1\n1,3,1\n", "distances")["h1"], json!([[1.0, 3.0]]));
}

#[test]
fn locations_and_cycles_stay_with_their_bars() {
    let craters = "7 8 9 9 9\n6 1 8 7 9\n7 8 9 9 9\n";
    let located = diagram(craters, "superlevel --cycles --min-lifespan 2");
    assert_eq!(located["h1"], json!([[6.0, 1.0]]));
    assert_eq!(located["h1_locations"], json!([[[1, 0], [1, 1]]]));
    let cycles = located["h1_cycles"].as_array().unwrap();
    assert!(cycles.len() == 1 && cycles[0][0].as_array().unwrap().contains(&json!([1, 0])));
    let corners = diagram(SQUARE, "rips --cycles")["h1_cycles"][0].to_string();
    assert!("0123".chars().all(|point| corners.contains(point)), "{corners}");
}

#[test]
fn tables_have_a_row_for_each_bar() {
    let sandbox = Sandbox::new();
    sandbox.write("line.txt", "4.123456789 9 6");
    let csv = sandbox.tda("diagram line.txt -f sublevel --locations --format csv").ok().stdout;
    let expected = "\
file,index,dimension,birth,death,lifespan,birth_row,birth_col,death_row,death_col,error
line.txt,0,0,4.123456789,inf,inf,0,0,,,
line.txt,0,0,6.0,9.0,3.0,0,2,0,1,
";
    assert_eq!(csv, expected);
    let table = sandbox.tda("diagram line.txt -f sublevel").ok().stdout;
    let lines = Vec::from_iter(table.lines());
    assert_eq!(lines[0].find("birth"), lines[1].find("4.12346 "));
}

#[test]
fn a_volume_is_not_taken_for_a_stack_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write_npy("cube.npy", &Array3::zeros((2, 2, 2)));
    sandbox.tda("diagram cube.npy -f sublevel").fails_with("--stack");
    assert_eq!(
        sandbox.tda("diagram cube.npy -f sublevel --stack --format json").ok().json().len(),
        2
    );
    sandbox.tda("diagram cube.npy -f sublevel --max-scale 1").fails_with("does not apply");
}

#[test]
fn summaries_have_their_closed_forms() {
    let options = "sublevel --max-dim 0 --range 0,4 --resolution 5 --layers 2 \
                   --summary entropy,norms,betti,landscape,silhouette";
    // The finite bars are (0, 4), twice.
    let found = diagram("-1 4 0 4 0", options);
    assert!((found["h0_entropy"].as_f64().unwrap() - 2f64.ln()).abs() < 1e-15);
    assert_eq!((&found["h0_norm_1"], &found["h0_norm_inf"]), (&json!(8.0), &json!(4.0)));
    assert_eq!(found["h0_betti"], json!([3.0, 3.0, 3.0, 3.0, 1.0]));
    let tent = [0.0, 1.0, 2.0, 1.0, 0.0];
    assert_eq!(
        (&found["h0_landscape"], &found["h0_silhouette"]),
        (&json!(tent.repeat(2)), &json!(tent))
    );

    let options =
        "sublevel --summary image --resolution 1 --range -1,1 --lifespan-range 3,5 --bandwidth 1";
    let peak = diagram("-1 4 0", options)["h0_image"][0].as_f64().unwrap();
    assert!((peak - 4.0 / std::f64::consts::TAU).abs() < 1e-12, "{peak}");
}

#[test]
fn one_range_is_fitted_to_all_inputs_and_shards() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "0 1 0");
    sandbox.write("b.txt", "2 4 2");
    let line =
        "diagram a.txt b.txt -f sublevel --max-dim 0 --summary betti --resolution 3 --format csv";
    let header = "file,index,h0_betti_scales_from,h0_betti_scales_to,h0_betti_0,h0_betti_1,h0_betti_2,error\n";
    let (a, b) = ("a.txt,0,0.0,4.0,2.0,1.0,1.0,\n", "b.txt,0,0.0,4.0,0.0,2.0,1.0,\n");
    assert_eq!(sandbox.tda(line).ok().stdout, [header, a, b].concat());
    assert_eq!(sandbox.tda(&format!("{line} --shard 2/2")).ok().stdout, [header, b].concat());
    sandbox.tda("diagram - -f sublevel --summary betti").fails_with("--range");
}

#[test]
fn figures_are_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("run/a.txt", CROSS);
    sandbox.write("plots/run_a.txt.diagram.svg", "mine");
    sandbox.tda("diagram run -f sublevel --plot plots").ok();
    sandbox.tda("diagram run -f sublevel --plot plots --plot-format png").ok();
    assert_eq!(sandbox.read("plots/run_a.txt.diagram.svg"), "mine");
    assert!(sandbox.read("plots/run_a.txt.diagram-2.svg").contains("run/a.txt"));
    assert!(
        std::fs::read(sandbox.path("plots/run_a.txt.diagram.png")).unwrap().starts_with(b"\x89PNG")
    );
}

#[test]
fn a_table_piped_as_a_list_of_paths_is_told_the_way() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "0,0\n1.5,2\n");
    let table = std::fs::File::open(sandbox.path("in.csv")).unwrap();
    Run::of(sandbox.command("diagram - -f rips").stdin(table)).fails_with("/dev/stdin");
}

#[test]
fn a_volume_has_voids_with_their_voxels_and_walls() {
    let sandbox = Sandbox::new();
    let mut bubble = Array3::zeros((3, 4, 5));
    bubble[(1, 2, 3)] = 7.0;
    sandbox.write_npy("bubble.npy", &bubble);
    let run =
        |options: &str| sandbox.tda(&format!("diagram bubble.npy --volume -f sublevel {options}"));
    let json = |options: &str| run(&format!("{options} --format json")).ok().json().remove(0);

    assert_eq!(json("")["h2"], json!([[0.0, 7.0]]));
    assert_eq!(json("--locations")["h2_locations"][0][1], json!([1, 2, 3]));
    assert!(run("--locations --format csv").ok().stdout.contains("death_plane,death_row"));
    let wall = json("--cycles --construction vertices")["h2_cycles"][0].clone();
    assert!(
        wall.as_array().is_some_and(|wall| wall.len() >= 6 && !wall.contains(&json!([1, 2, 3])))
    );
    assert_eq!(json("--mask bubble.npy")["h2"], json!([[0.0, null]]));
    assert_eq!(json("--periodic planes,cols")["h1"], json!([[0.0, null], [0.0, null]]));
    assert_eq!(json("--periodic all --max-dim 3")["h3"], json!([[7.0, null]]));
    assert_eq!(json("--summary norms,betti")["h2_norm_1"], json!(7.0));
    run("--max-dim 4").fails_with("nothing above H3");
    run("--stack").fails_with("--volume");

    run("--output bubble.json --plot plots").ok();
    assert!(sandbox.read("plots/bubble.npy.diagram.svg").contains("H2: 1 bar"));
    run("--min-lifespan 8 --output none.json").ok();
    let distance = sandbox.tda("distance bubble.json none.json --dim 2 --format json").ok().json();
    assert_eq!(distance[0]["distance"], json!(3.5));
}

#[test]
fn an_octahedron_has_a_void_of_eight_triangles() {
    let corners = "1 0 0\n-1 0 0\n0 1 0\n0 -1 0\n0 0 1\n0 0 -1";
    let found = diagram(corners, "rips --max-dim 3 --metric cosine --cycles");
    assert_eq!((&found["h2"], &found["h3"]), (&json!([[1.0, 2.0]]), &json!([])));
    assert_eq!(found["h2_cycles"][0].as_array().map(Vec::len), Some(8));
}

#[test]
fn points_enter_at_values_from_a_diagonal_a_file_or_their_neighbours() {
    let h0 = json!([[2.0, 5.0], [1.0, null]]);
    assert_eq!(diagram("1 5\n5 2", "distances --diagonal")["h0"], h0);
    assert_eq!(diagram("0 0 1\n1 1 2\n1 0 5", "sparse --diagonal")["h0"], h0);
    assert_eq!(
        diagram("0 0\n1 1", "rips --dtm 2")["h0"][1][0].as_f64().map(|x| x as f32),
        Some(2.0)
    );

    let sandbox = Sandbox::new();
    sandbox.write("points.txt", "0 0\n3 4");
    sandbox.write("values.txt", "1\n2");
    let line = "diagram points.txt -f rips --vertex-values values.txt";
    assert_eq!(sandbox.tda(&format!("{line} --format json")).ok().json()[0]["h0"], h0);
    sandbox.tda(&format!("{line} --dtm 2")).fails_with("--dtm");
    sandbox.write("edges.txt", "0 0 1\n1 0 5");
    sandbox.tda("diagram edges.txt -f sparse").fails_with("--diagonal");
}

#[test]
fn a_sparse_matrix_has_only_the_edges_that_it_lists() {
    let found = diagram("0 1 1.5\n2 1 1.5\n2 3 1.5\n3 0 2.5", "sparse --locations");
    assert_eq!(
        (&found["h1"], &found["h1_locations"]),
        (&json!([[2.5, null]]), &json!([[[0, 3], null]]))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_input_that_needs_too_much_memory_gets_an_error_row() {
    let sandbox = Sandbox::new();
    let scatter = |i: usize| (i as f64 * i as f64 * 0.618_034).fract();
    let table =
        |rows, cols| ndarray::Array2::from_shape_fn((rows, cols), |(a, b)| scatter(a * cols + b));
    sandbox.write_npy("image.npy", &table(1, 4_000_000));
    sandbox.write_npy("cloud.npy", &table(30_000, 3));
    sandbox.write_npy("cube.npy", &table(10_000, 100).to_shape((100, 100, 100)).unwrap());
    sandbox.write("edges.txt", "0 200000000 1.5");
    for (file, options) in [
        ("image.npy", "sublevel --periodic all"),
        ("cloud.npy", "rips --max-scale 0.3"),
        ("cloud.npy", "rips --max-scale 0.3 --max-dim 2"),
        ("cube.npy", "sublevel --volume --cycles"),
        ("edges.txt", "sparse"),
    ] {
        let line = format!(
            "ulimit -v 400000; exec \"$0\" diagram {file} {file} --threads 1 --format json -f {options}"
        );
        let mut shell = std::process::Command::new("sh");
        let run = Run::of(shell.current_dir(sandbox.path("")).args([
            "-c",
            &line,
            env!("CARGO_BIN_EXE_tda"),
        ]));
        assert_eq!((run.status, run.stdout.matches(" GB").count()), (1, 2), "{options}: {run:?}");
    }
}
