use std::path::Path;

use tda_io::{Labels, Times, nist_roster};

use crate::saved;

const STACK: [(&str, usize); 3] = [("shots.npy", 0), ("shots.npy", 1), ("shots.npy", 2)];
const FILES: [(&str, usize); 3] = [("run/a.npy", 0), ("run/b c.npy", 0), ("other/a.npy", 0)];

fn labels(text: &str, images: &[(&str, usize)]) -> Result<Vec<Option<i64>>, String> {
    let images = images.iter().map(|&(file, index)| (Path::new(file), index));
    let labels = Labels::read(saved(text), None).and_then(|labels| labels.of_each(images));
    labels.map_err(|error| error.to_string())
}

#[test]
fn labels_are_the_same_however_they_were_saved() {
    for text in [
        "index,label\n0,2\n1,0\n2,1\n",
        "\u{feff}Shots, as labelled\r\n\r\nLabel; Index ;note\r\n1,0;2;a, b\r\n;;\r\n2;0\r\n0;1;\r\n",
        "# index label\n0.0e0 2\n1 0\n# checked\n2 1.0\n",
        "index,label,notes\n0,2,\"good\n# shot\"\n1,0,5\" wide\n2,1,\"a \"\"b\"\", c\"\n",
        ",label\n0,2\n1,0\n2,1\n2,1\n",
        "\"file\"\t\"index\"\t\"label\"\nshots.npy\t0\t2\nshots.npy\t1\t0\nshots.npy\t2\t1\n",
    ] {
        assert_eq!(labels(text, &STACK), Ok(vec![Some(2), Some(0), Some(1)]), "{text:?}");
    }
}

#[test]
fn files_are_matched_by_the_ends_of_their_paths() {
    for text in [
        "file,label\n/data/other/a.npy,1\nb c.npy,0\n./run/a.npy,2\nabsent.npy,1\n",
        "index,filename,label\n0,run\\a.npy,2\n1,b c,0\n2,other\\a.npy,1\n",
    ] {
        assert_eq!(labels(text, &FILES), Ok(vec![Some(2), Some(0), Some(1)]), "{text:?}");
    }
    let partial = "file,label\nrun/a.npy,2\nb c.npy,\n";
    assert_eq!(labels(partial, &FILES), Ok(vec![Some(2), None, None]));
    assert_eq!(labels(partial, &FILES[1..]), Ok(vec![None, None]));
}

#[test]
fn labels_that_could_be_misplaced_are_refused() {
    for (text, images, cause) in [
        ("index,label\n1,0\n2,0\n3,1\n", STACK, "index 3, but there are 3 images"),
        ("index,label\n0,0\n0,1\n", STACK, "lines 2 and 3"),
        ("index,label\n0,0.5\n", STACK, "line 2: the label is \"0.5\""),
        ("index,label\n0,1,0\n", STACK, "line 2: it has 3 cells"),
        ("index,label\n0,1\nTotal,1\n", STACK, "line 3"),
        ("index,label,label\n0,1,2\n", STACK, "two columns"),
        ("index,class\n0,1\n", STACK, r#"no column named "label"; it has ["index", "class"]"#),
        ("label\n1\n", STACK, r#""index" or "file""#),
        ("index,label,notes\r\n0,1,\"a\r\nb\"\r\n1,1,\"c\r\n2,1,d", STACK, "line 4: a quote"),
        ("index,label,notes\r\n\r\n0,1,\"a\r\nb\"\r\n1,x,c", STACK, "line 5: the label"),
        ("index,label\n", STACK, "empty"),
        ("file,label\nshots.npy,1\n", STACK, "is a stack"),
        ("file,label\na.npy,1\n", FILES, "could be that of"),
        ("file,label\nz.npy,1\n", FILES, "no row names"),
    ] {
        let message = labels(text, &images).unwrap_err();
        assert!(message.contains(cause), "{text:?} gave {message:?}");
    }
}

#[test]
fn times_are_matched_by_name_or_taken_in_order() {
    let times = |text: &str| {
        let images = STACK.map(|(file, index)| (Path::new(file), index));
        let times = Times::read(saved(text), None).and_then(|times| times.of_each(images));
        times.map_err(|error| error.to_string())
    };
    for text in [
        "0\n1.5\n3\n",
        "0 1.5 3",
        "Hold times of run 3\nhold\n0\n1.5\n3\n",
        "time\n0,0\n1,5\n3\n",
        "shot,t_ms,atoms\n1,0,900\n2,1.5,800\n3,3,850\n",
        "index,time\n,ms\n0,0\n1,1.5\n2,3\n",
        "Time (ms);index\n3;2\n0;0\n1,5;1\n",
        "file,index,time\nshots.npy,1,1.5\nshots.npy,0,0\nshots.npy,2,3\n",
    ] {
        assert_eq!(times(text), Ok(vec![Some(0.0), Some(1.5), Some(3.0)]), "{text:?}");
    }
    for (text, cause) in [
        ("0\n0.0\n1.5\n3.0\n", "4 rows for 3 images"),
        ("a,b\n5,6\n7,9\n1,2\n", "no column named \"time\""),
        ("index,time\n0,inf\n", "line 2"),
        ("0\nnan\n2\n", "NaN"),
    ] {
        let message = times(text).unwrap_err();
        assert!(message.contains(cause), "{text:?} gave {message:?}");
    }
}

#[test]
fn a_roster_is_found_and_any_of_its_columns_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let class = folder.path().join("data_files/class-8");
    std::fs::create_dir_all(&class).unwrap();
    assert_eq!(nist_roster(&class), None);
    std::fs::create_dir(folder.path().join("data_info")).unwrap();
    let text =
        ",file_name,label_v1,label_v3,position\nx,/data/data_files/class-8/5.npy,2,8,\"[1, 2]\"\n";
    std::fs::write(folder.path().join("data_info/data_roster.csv"), text).unwrap();

    let image = class.join("5.npy");
    for (start, column, expected) in [(folder.path(), None, 2), (&class, Some("label_v3"), 8)] {
        let labels = Labels::read(nist_roster(start).unwrap(), column).unwrap();
        assert_eq!(labels.column(), column.unwrap_or("label_v1"));
        assert_eq!(labels.of_each([(&*image, 0)]).unwrap(), [Some(expected)]);
    }
}
