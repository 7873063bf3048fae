//! `tda rings`.

mod real;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A folder with `ring.npy`: a ring 40 pixels across about (30, 34), bright towards the east.
fn with_ring() -> Sandbox {
    let sandbox = Sandbox::new();
    let image = ndarray::Array2::from_shape_fn((64, 64), |(row, col)| {
        let (north, east) = (row as f64 - 30.0, 34.0 - col as f64);
        let radius = north.hypot(east).max(1.0);
        (1.0 + 0.4 * east / radius) * (-(radius - 20.0).powi(2) / 18.0).exp()
    });
    sandbox.write_npy("ring.npy", &image);
    sandbox
}

#[test]
fn simulated_images_get_their_own_classes() {
    let sandbox = Sandbox::new();
    let truths = sandbox.tda("rings simulate a.npy --count 20 --format json").ok().json();
    let verdicts = sandbox.tda("rings a.npy --format json").ok().json();
    let classes = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| row["class"].clone()));
    assert_eq!((verdicts.len(), classes(&verdicts)), (20, classes(&truths)));
    sandbox.tda("rings simulate a.npy").fails_with("a.npy exists");
    sandbox.tda("rings simulate b.npy --size 3").fails_with("the size");
    assert_eq!(sandbox.list(""), ["a.npy"]);
}

#[test]
fn measurements_are_in_pixels_or_on_the_given_scale() {
    let sandbox = with_ring();
    for (options, unit, scale) in [
        ("", "pixel", 1.0),
        ("--pixel-scale 2.5", "uas", 2.5),
        ("--pixel-scale 0.001mas --fov 0.06mas", "uas", 1.0),
    ] {
        let row = &sandbox.tda(&format!("rings ring.npy --format json {options}")).ok().json()[0];
        assert_eq!((&row["class"], &row["unit"]), (&json!("ring"), &json!(unit)));
        let lengths = [("diameter", 40.0 * scale), ("width", 7.06 * scale), ("scatter", 0.0)];
        for (field, expected) in
            lengths.into_iter().chain([("row", 30.0), ("col", 34.0), ("orientation", 90.0)])
        {
            assert!((number(&row["rings"][0][field]) - expected).abs() < 0.2, "{field}: {row}");
        }
    }
}

#[test]
fn csv_has_the_numbers_of_json_under_the_same_names() {
    let sandbox = with_ring();
    for (method, pointers) in
        [("cubical", ["/rings/0", "/evidence/hole", "/evidence", ""]), ("paper", ["/holes/0"; 4])]
    {
        let run = |format| {
            sandbox.tda(&format!("rings ring.npy --method {method} --format {format}")).ok()
        };
        let (json, csv) = (run("json").json().remove(0), run("csv").stdout);
        let (header, row) = csv.trim().split_once('\n').unwrap();
        let mut compared = 0;
        for (name, cell) in header.split(',').zip(row.split(',')) {
            let field = |pointer: &&str| json.pointer(&format!("{pointer}/{name}"))?.as_f64();
            if let Some(expected) = pointers.iter().find_map(field) {
                assert_eq!(cell.parse(), Ok(expected), "{name}");
                compared += 1;
            }
        }
        assert!(compared >= 6, "{csv}");
    }
}

#[test]
fn the_papers_options_reach_the_scan() {
    let sandbox = with_ring();
    let scan = |options: &str| {
        let line = format!("rings ring.npy --method paper --format json {options}");
        sandbox.tda(&line).ok().json().remove(0)
    };
    let plain = scan("");
    assert_eq!((&plain["class"], plain["scan"].as_array().unwrap().len()), (&json!("ring"), 9));
    assert!((number(&plain["scan"][0]["bars"][0][1]) - 5.0 * 3f64.sqrt()).abs() < 0.6);
    assert_eq!(scan("--pixel-scale 2 --min-death 60uas")["class"], "ring");
    assert_eq!(scan("--pixel-scale 2 --max-death 60uas")["class"], "none");
    assert_eq!(
        scan("--max-birth 2 --thresholds 0.1,0.9 --bisect")["transitions"][0]["holes"],
        json!([1, 0])
    );
    assert_eq!(
        scan("--thresholds 0.1 --phase-diagram 1,9")["phase_diagram"]["holes"],
        json!([[1], [0]])
    );
    assert_eq!(scan("--pixel-scale 1 --survey-2018 permissive")["cell_size"], 8.0);
}

#[test]
fn bad_options_stop_the_run_before_any_row() {
    let sandbox = with_ring();
    for (options, cause) in [
        ("--grid 8", "need --method paper"),
        ("--method paper --min-fill 0.1", "do not go with --method paper"),
        ("--pixel-scale 2km", "is not a length"),
        ("--beam 20,10", "is not a beam"),
        ("--diameters 40", "the largest diameter"),
        ("--profile", "--format json"),
        ("--method paper --polarisation", "do not go with --method paper"),
        ("--pixel-scale 0", "pixel's width"),
        ("--method paper --thresholds 10,20", "from 0 to 1"),
        ("--method paper --phase-diagram 1", "--format json"),
    ] {
        assert_eq!(sandbox.tda(&format!("rings ring.npy {options}")).fails_with(cause).stdout, "");
    }
}

#[test]
fn a_beam_wider_than_the_field_names_the_pixel_scale() {
    let line = "rings ring.npy --pixel-scale 2 --beam 20mas";
    with_ring().tda(line).fails_with("a pixel scale of 2 by 2 µas");
}

#[test]
fn a_rejected_candidate_is_in_json_and_on_request_in_csv() {
    let sandbox = with_ring();
    let run = |options: &str| sandbox.tda(&format!("rings ring.npy --min-fill 9 {options}")).ok();
    let json = run("--format json --profile --centre 30,34 --diameters 30,50").json().remove(0);
    assert_eq!((&json["class"], &json["reason"]), (&json!("none"), &json!("shallow-hole")));
    assert!((number(&json["candidate"]["diameter"]) - 40.0).abs() < 0.1);
    assert!((number(&json["candidate"]["profile"]["brightness"][18][20]) - 1.4).abs() < 0.01);
    assert!(run("--format csv").stdout.contains("none,pixel,0,,,,"));
    assert!(
        run("--format csv --candidates --centre 30,34").stdout.contains("none,pixel,0,30.0,34.0,")
    );
}

#[test]
fn polarisation_is_read_with_the_image_and_drawn() {
    // An eht-imaging text image, whose first row is north, of an azimuthal pattern.
    let mut text = String::from("# FOVX: 48 pix 0.000096 as\n# FOVY: 48 pix 0.000096 as\n");
    for pixel in 0..48 * 48 {
        let [east, north] = [pixel % 48, pixel / 48].map(|index| 47.0 - 2.0 * f64::from(index));
        let i = (-(north.hypot(east) - 21.0).powi(2) / 32.0).exp();
        let (sin, cos) = (2.0 * east.atan2(north)).sin_cos();
        let cells = [1e-6 * east, 1e-6 * north, i, -0.2 * i * cos, -0.2 * i * sin, 0.01 * i];
        text += &(cells.map(|cell| format!("{cell:e}")).join(" ") + "\n");
    }
    let sandbox = with_ring();
    sandbox.write("model.txt", text);
    let line = "rings model.txt --polarisation --format json --plot out --stretch log";
    let found = sandbox.tda(line).ok().json().remove(0)["rings"][0]["polarisation"].take();
    for (field, expected) in [
        ("net", 0.0),
        ("mean", 0.2),
        ("circular", 0.01),
        ("beta2_amplitude", 0.2),
        ("beta2_phase", 180.0),
    ] {
        assert!((number(&found[field]) - expected).abs() < 1e-3, "{found}");
    }
    assert!(sandbox.read("out/model.txt.ring.svg").contains("Electric vector"));
    assert!(
        sandbox
            .tda("rings model.txt --polarisation --format csv")
            .ok()
            .stdout
            .contains("beta2_phase")
    );
    sandbox.tda("rings ring.npy --polarisation").fails_with("Stokes");
}

#[test]
fn motion_joins_its_files_into_one_movie() {
    let sandbox = Sandbox::new();
    for (name, first) in [("movie/a.npy", 0), ("movie/b.npy", 10)] {
        let frames = ndarray::Array3::from_shape_fn((10, 40, 40), |(frame, row, col)| {
            let (north, east) = (row as f64 - 19.5, 19.5 - col as f64);
            let turned = east.atan2(north) + (12.0 * (first + frame) as f64).to_radians();
            (1.0 + 0.3 * (2.0 * turned).cos()) * (-(north.hypot(east) - 11.0).powi(2) / 12.0).exp()
        });
        sandbox.write_npy(name, &frames);
    }
    for (options, speed) in [("", -12.0), ("--frame-time 0.5 --plot out", -24.0)] {
        let line = format!("rings motion movie --format json {options}");
        let motion = sandbox.tda(&line).ok().json().remove(0);
        assert!((number(&motion["pattern_speed"]) - speed).abs() < 0.1 && motion["frames"] == 20);
    }
    assert!(sandbox.read("out/motion.svg").contains("Pattern speed"));
    sandbox.tda("rings motion movie --frame-time 0").fails_with("--frame-time");
    sandbox.tda("rings motion movie missing.npy").fails_with("missing.npy");
}

#[test]
fn a_fits_time_axis_times_the_verdicts_and_the_motion() {
    let axes = "NAXIS1=40;NAXIS2=40;NAXIS3=12;CTYPE3='TIME';CRPIX3=1;CRVAL3=7;CDELT3=0.25";
    let cards = format!("SIMPLE=T;BITPIX=-64;NAXIS=3;{axes};CDELT1=-1E-9;CDELT2=1E-9");
    let card = |card: &str| {
        let (key, value) = card.split_once('=').unwrap();
        format!("{:80}", format!("{key:8}= {value:>20}"))
    };
    let header = String::from_iter(cards.split(';').map(card)) + "END";
    let mut file = format!("{header:2880}").into_bytes();
    for (frame, row, col) in ndarray::indices((12, 40, 40)) {
        let (north, east) = (row as f64 - 19.5, 19.5 - col as f64);
        let turned = east.atan2(north) - (15.0 * frame as f64).to_radians();
        let ridge = (-(north.hypot(east) - 11.0).powi(2) / 12.0).exp();
        file.extend((ridge * (1.0 + 0.3 * (2.0 * turned).cos())).to_be_bytes());
    }
    let sandbox = Sandbox::new();
    sandbox.write("movie.fits", file);
    let verdicts = sandbox.tda("rings movie.fits --format json").ok().json();
    let times = Vec::from_iter(verdicts.iter().map(|verdict| number(&verdict["time"])));
    assert_eq!(times, Vec::from_iter((28..40).map(|quarters| f64::from(quarters) / 4.0)));
    let motion = sandbox.tda("rings motion movie.fits --format json").ok().json().remove(0);
    assert!((number(&motion["pattern_speed"]) - 60.0).abs() < 0.3, "{motion}");
    assert!(number(&motion["pattern_speed_error"]) < 0.3, "{motion}");
    assert_eq!((&motion["frame_time"], &motion["unit"]), (&json!(0.25), &json!("uas")));
}

#[test]
fn both_methods_draw_their_figures() {
    let sandbox = with_ring();
    sandbox.tda("rings ring.npy --plot out").ok();
    sandbox.tda("rings ring.npy --plot out --method paper").ok();
    let names = ["metronization", "phases", "ring"].map(|kind| format!("ring.npy.{kind}.svg"));
    assert_eq!(sandbox.list("out"), names);
    assert!(names.iter().all(|name| sandbox.read(format!("out/{name}")).contains(">ring.npy<")));
}
