//! Raw shots, and series of them.

use bec_solitons::{CloudFitter, Detector, Simulator};
use ndarray::{Array2, Axis, stack};
use serde_json::{Value, to_value};

use super::{number, numbers};
use crate::sandbox::Sandbox;

fn without_place(mut line: Value) -> Value {
    line.as_object_mut().unwrap().retain(|key, _| key != "file" && key != "index");
    line
}

#[test]
fn a_stack_of_raw_pages_gives_the_librarys_result_for_each_shot() {
    let sandbox = Sandbox::new();
    sandbox
        .tda("solitons simulate raw.npy --count 2 --photons 2000 --raw --vortices 2 --thermal 0.2")
        .ok();
    let simulator = Simulator::new().photons(2000.0).vortices(2).thermal(0.2);
    let run = |command| {
        sandbox.tda(&format!("solitons {command} raw.npy --frames 0,1,2 --format json")).ok().json()
    };
    let (detected, fitted) = (run("detect --profile"), run("fit"));
    assert_eq!(detected.len(), 2);
    for (index, (detected, fitted)) in detected.into_iter().zip(fitted).enumerate() {
        let image = simulator.shot(index).unwrap().image;
        assert_eq!(
            without_place(detected),
            to_value(Detector::new().detect(&image).unwrap()).unwrap()
        );
        assert_eq!(
            without_place(fitted),
            to_value(CloudFitter::new().fit(&image).unwrap()).unwrap()
        );
    }
    sandbox.tda("solitons detect raw.npy --frames 0,1").fails_with("atoms,probe,dark");
}

#[test]
fn raw_frames_with_no_option_are_refused_with_the_option() {
    let sandbox = Sandbox::new();
    let [atoms, probe, dark] = Simulator::new().photons(900.0).shot(0).unwrap().frames.unwrap();
    sandbox.write_npy("shot.npy", &stack![Axis(0), probe, atoms, dark]);
    let run = sandbox.tda("solitons detect shot.npy --format json").fails_with("--frames 1,0,2");
    assert!(run.json().iter().all(|line| line["error"].is_string()));
    for frame in [atoms, probe] {
        sandbox.write_npy("frame.npy", &frame);
        sandbox.tda("solitons fit frame.npy").fails_with("--probe").fails_with("--frames");
    }

    // Three fluorescence images are counts too, and are no shot.
    let counts =
        |index| Simulator::new().shot(index).unwrap().image.mapv(|x| (500.0 + 300.0 * x).round());
    sandbox.write_npy("bright.npy", &stack![Axis(0), counts(0), counts(1), counts(2)]);
    sandbox.tda("solitons detect bright.npy").ok();
}

#[test]
fn a_series_is_tracked_with_times_from_its_order_or_from_a_table() {
    let (sandbox, simulator) = (Sandbox::new(), Simulator::new().solitons(1).period(12.0));
    let mut table = String::from("file,time\n");
    for index in 0..20 {
        let image = if index == 7 {
            Array2::zeros((132, 164))
        } else {
            simulator.shot(index).unwrap().image
        };
        sandbox.write_npy(format!("shots/shot_{index}.npy"), &image);
        table += &format!("shot_{index}.npy,{}\n", 0.5 * index as f64);
    }
    sandbox.write("times.csv", &table);
    for times in ["--frame-time 0.5 --plot p", "--times times.csv"] {
        let run = sandbox.tda(&format!("solitons track shots {times} --format json")).ok();
        let [track] = &run.json()[..] else { panic!("{run:?}") };
        assert!((6.0 * number(&track["frequency"]) - 1.0).abs() < 0.01, "{track}");
        assert!(numbers(&track["times"]).len() == 19 && run.stderr.contains("1 shot(s) left out"));
    }
    assert!(sandbox.read("p/tracks.svg").contains("1 track"));

    sandbox.tda("solitons track shots").fails_with("--frame-time");
    sandbox.write("times.csv", table.replace("shot_3.npy,1.5\n", ""));
    sandbox
        .tda("solitons track shots --times times.csv")
        .fails_with("no time for shots/shot_3.npy");
    sandbox.tda("solitons track shots --time-attribute hold").fails_with("HDF5");
}

#[test]
fn shuffled_labscript_shots_are_tracked_by_a_global() {
    let (sandbox, simulator) = (Sandbox::new(), Simulator::new().solitons(1).period(12.0));
    for run in 0..20 {
        let step = 7 * run % 20;
        let frames = simulator.clone().photons(2000.0).shot(step).unwrap().frames.unwrap();
        let mut file = hdf5_pure::FileBuilder::new();
        for (name, frame) in ["atoms", "probe", "dark"].into_iter().zip(frames) {
            file.create_dataset(name)
                .with_f64_data(frame.as_slice().unwrap())
                .with_shape(&[132, 164]);
        }
        let mut globals = file.create_group("globals");
        globals.set_attr("hold", hdf5_pure::AttrValue::F64(0.5 * step as f64));
        file.add_group(globals.finish());
        sandbox.write(format!("shots/run_{run}.h5"), file.finish().unwrap());
    }
    let track = "solitons track shots --frames atoms,probe,dark --format json --time-attribute";
    let run = sandbox.tda(&format!("{track} hold")).ok();
    let [found] = &run.json()[..] else { panic!("{run:?}") };
    assert_eq!(numbers(&found["times"]), Vec::from_iter((0..20).map(|step| 0.5 * f64::from(step))));
    assert!((6.0 * number(&found["frequency"]) - 1.0).abs() < 0.01, "{found}");
    sandbox.tda(&format!("{track} wait")).fails_with("globals/hold");
}
