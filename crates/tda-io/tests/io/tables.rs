use ndarray::{Array2, array};
use tda_io::{Content, Reader, Stokes, Triangle};

use crate::files::{EHTIM, gzip, npy};
use crate::{assert_refused, frames, saved, values};

fn points() -> Reader {
    Reader::new().content(Content::Points)
}

fn distances() -> Reader {
    Reader::new().content(Content::Distances)
}

#[track_caller]
fn assert_all_give(reader: &Reader, expected: &Array2<f64>, texts: &[&str]) {
    for text in texts {
        let read = reader.read(saved(text)).map(|frame| frame.values);
        assert_eq!(read.as_ref().ok(), Some(expected), "{text:?} gave {read:?}");
    }
}

#[test]
fn points_are_the_same_however_they_were_saved() {
    let expected = array![[0.5, -1.25], [2.0, 30.0], [4.5, 0.0]];
    let texts = [
        "0.5,-1.25\n2,30\n4.5,0\n",
        "0.5 -1.25\r\n2   30\r\n\r\n4.5\t0",
        "0.5\t-1.25\r2\t30\r4.5\t0\r",
        "0.5, -1.25,\n2, 30,\n,,\n4.5, 0,\n,,\n",
        "\u{feff}x;y\n0,5;-1,25\n2;30\n4,5;0\n",
        "0,5 -1,25\n2 30\n4,5 0,0\n",
        "\"0,5\",\"-1,25\"\n\"2\",\"30\"\n\"4,5\",\"0\"\n",
        "5.0D-1 −1.25\n+2 3e1\n4.5 0\n",
        "# made by hand\n0.5 -1.25 # first\n% more\n2 30\n4.5 0 # 1, 2\n",
        "sep=,\nRun 3 of the survey\n\nX (mm),Y (mm)\n0.5,-1.25\n2,30\n4.5,0\n",
        "Rows,3\nExported,2024-01-02\nx,y\nmm,mm\n0.5,-1.25\n2,30\n4.5,0\n",
        "Points of run 3\n0.5 -1.25\n2 30\n4.5 0\n",
        "3 points in the plane\nx y\n0.5 -1.25\n2 30\n4.5 0\n",
        ",Position\nx,y\n0.5,-1.25\n2,30\n4.5,0\n",
        ",x,y\n0,0.5,-1.25\n5,2,30\n9,4.5,0\n",
        ",0,1\n0,0.5,-1.25\n1,2,30\n2,4.5,0\n",
        "\t0\t1\n0\t0.5\t-1.25\n1\t2\t30\n2\t4.5\t0\n",
        "\"x\" \"y\"\n\"1\" 0.5 -1.25\n\"2\" 2 30\n\"3\" 4.5 0\n",
        "# id x y\n7 0.5 -1.25\n8 2 30\n9 4.5 0\n",
        "x,y,Label,note\n0.5,-1.25,1,\"a, b\"\n2,30,0,\n4.5,0,1,fine\n",
        "0.5,-1.25,first\n2,30,second\n4.5,0\n",
        "Point,x,y\n1,0.5,-1.25\n2,2,30\n3,4.5,0\n",
        "=== =====\n  x     y\n=== =====\n0.5 -1.25\n2 30\n4.5 0\n=== =====\n",
        "|x|y|\n|---|---:|\n|0.5|-1.25|\n|2|30|\n|4.5|0|\n",
        "x,y,note\n0.5,-1.25,\"two\n# lines\"\n2,30,5\" wide\n4.5,0,\"a\n1,2\"\n",
        "# a \"quote, \"never closed\nx,y,note\n-,°,\n０．５,-1.25,\n2,30,\n4.5,0,\n",
        "0,1,label\n0.5,-1.25,1\n2,30,1\n4.5,0,0\n",
        "source_id,x,y\n4295806720123456789,0.5,-1.25\n7,2,30\n8,4.5,0\n",
        "3\nwater\nO 0.5 -1.25\nH 2 30\nH 4.5 0\n",
        "0.5,-1.25,a,b,c\n2,30\n4.5,0\n",
        "0.5,-1.25,label\n2,30,b\n4.5,0,c\n",
        "\u{feff}0.5,-1.25\n\u{feff}\n\u{feff}2,30\n4.5,0\n",
        "A,0.5,-1.25\nB,2,30\nC,4.5,0\n",
    ];
    assert_all_give(&points(), &expected, &texts);
    let utf16 =
        "\u{feff}x\ty\r\n0.5\t-1.25\r\n2\t30\r\n4.5\t0".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(values(&points(), Vec::from_iter(utf16)), expected);
    assert_eq!(values(&points(), b"x (\xb5m),y (\xb5m)\n0.5,-1.25\n2,30\n4.5,0"), expected);
    assert_eq!(values(&points(), gzip(texts[0].as_bytes())), expected);
}

#[test]
fn a_damaged_row_is_never_taken_for_a_title_or_a_comment() {
    for (text, cause) in [
        ("x,y\nabout 1,2\n3,4\n", "line 2: \"about 1\" is not a number"),
        ("1 2 3\n4,5,6\n7,8,9\n", "line 1"),
        ("oops,2\n3,4\n", "line 1: \"oops\""),
        ("about 1 2\n3 4\n5 6\n", "line 1"),
        ("x,y\nn/a,n/a\n3,4\n", "line 2"),
        ("1,2\n#DIV/0!,4\n5,6\n", "line 2"),
        ("1,2\n3,4\n5,oops\n", "line 3"),
        ("oops,2\n3,4\noops,6\n", "line 1"),
        ("x,y\n,2\n3,4\n", "line 2: a cell is empty"),
        ("1,2,3\n4,5\n6,7,8\n", "line 2: it has 2 cells"),
        ("x,y,z\n1,2,\n3,4,\n", "line 2: a cell is empty"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "names 2 columns, and the rows have 4"),
        ("1,2\n3,4\nTotal,6\n", "line 3"),
        ("a,1,2\nb,3,4\nTotal,4,6\n", "line 3: remove this row"),
        ("1.5;2\n3,5;4\n", "one decimal mark"),
        ("1,234\t2\n3\t4\n", "decimal mark"),
        ("1,05\n2,5\n", "decimal mark"),
        ("x\n1,5\n2,5\n", "decimal mark"),
        ("1,2,\"note\n3,4,x\n5,6,x\n", "line 1: a quote is never closed"),
        ("1,9007199254740993\n", "\"9007199254740993\" does not fit"),
        ("1,1e999\n", "does not fit"),
        ("x,y\n", "no rows of numbers"),
    ] {
        assert_refused(&points(), text, cause);
    }
}

#[test]
fn what_can_be_read_two_ways_needs_an_option() {
    let indexed = "0,0.5,7\n1,2.5,3\n2,1.5,4\n";
    assert_refused(&points(), indexed, "may be an index");
    assert_eq!(values(&points().index_column(true), indexed).dim(), (3, 2));
    assert_eq!(values(&points().index_column(false), indexed).dim(), (3, 3));
    assert_eq!(values(&points(), format!("x,y,z\n{indexed}")).dim(), (3, 3));
    for text in
        ["0,0\n1,2\n2,0\n3,2\n", "17 4 4\n18 2 9\n19 3 1\n", "9,0.5,1.5\n2,2.5,3.5\n5,1.0,4.0\n"]
    {
        assert_refused(&points(), text, "may be an index");
    }

    assert_refused(&points(), "1.234;96", "decimal mark");
    assert_eq!(values(&points().decimal_comma(true), "1.234;96"), array![[1234.0, 96.0]]);
    assert_eq!(values(&points().decimal_comma(false), "1.234;96"), array![[1.234, 96.0]]);
    let commas = "1,5\n2,25\n0,75\n";
    assert_refused(&Reader::new(), commas, "decimal mark");
    assert_eq!(values(&Reader::new().decimal_comma(true), commas), array![[1.5], [2.25], [0.75]]);
    assert_eq!(values(&Reader::new().decimal_comma(false), commas).dim(), (3, 2));
    assert_eq!(values(&points().decimal_comma(true), "1,234\t2"), array![[1.234, 2.0]]);
    assert_eq!(values(&points().decimal_comma(false), "1,234\t2"), array![[1234.0, 2.0]]);

    assert_refused(&points(), ",400,500\na,0.5,1.5\nb,2.5,3.5\n", "may be a header");
    let numbered = "0,1\n0.5,7.5\n2.5,3.5\n";
    assert_refused(&points(), numbered, "may be a header");
    assert_eq!(values(&points().header(true), numbered).dim(), (2, 2));
    assert_eq!(values(&points().header(false), numbered).dim(), (3, 2));

    let weighted = "x,y,mass\n5,6,7\n";
    assert_refused(&points(), weighted, r#"["mass"]"#);
    assert_eq!(values(&points().columns(["Y", "0"]), weighted), array![[6.0, 5.0]]);
    assert_refused(&points().columns(["t"]), weighted, r#"it has ["x", "y", "mass"]"#);
    assert_refused(&points(), "x,x_err,y,y_err\n5,1,6,1\n", r#"["x_err", "y_err"]"#);
}

#[test]
fn coordinates_over_named_rows_are_never_taken_for_data() {
    for text in [
        "sample,400,500\na,0.5,1.5\nb,2.5,3.5\n",
        "Sample,400,500\na,1200,900\nb,731,15\n",
        "leaf,400,500\na,120.5,900\nb,731,15.5\n",
        "leaf;400,5;500,5\na;0,5;1,5\nb;2,5;3,5\n",
        "leaf 0.2 0.4 0.6 0.8\na 0.5 1.5 0.1 0.2\nb 2.5 3.5 0.3 0.9\n",
    ] {
        for reader in [points(), Reader::new()] {
            assert_refused(&reader, text, "may be a header");
            assert_eq!(values(&reader.clone().header(true), text).nrows(), 2);
            assert_eq!(values(&reader.header(false), text).nrows(), 3);
        }
    }
    for text in [
        "a,1,2\nb,3,5\nc,4,4",
        "O 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0",
        "sample 1,.5,2\nsample 2,1.5,3\nx,1,1",
    ] {
        assert_eq!(values(&points(), text).nrows(), 3, "{text}");
    }
}

#[test]
fn a_numbered_row_is_a_header_only_over_ten_rows_of_decimals() {
    let table = |first: &str, rows| format!("{first}\n{}", "0.5,1e-05\n".repeat(rows));
    assert_eq!(values(&points(), table("0,1", 10)).dim(), (10, 2));
    assert_eq!(values(&points(), table("0.0,1.0", 10)).dim(), (11, 2));
    assert_eq!(values(&points(), table("1,2", 2)).dim(), (3, 2));
    for text in [table("0,1", 9), table("0,1", 10) + "3,4.5", table("1,2", 10), "0\n255\n90".into()]
    {
        assert_refused(&points(), text, "may be a header");
    }
}

#[test]
fn numbers_are_read_in_groups_and_to_the_last_digit() {
    let texts = [
        "\"1,292.5\",\"-2,000\",\"1,000,000\"",
        "1.292,5;-2000;1.000.000",
        "1\u{a0}292,5;-2\u{a0}000;1'000'000",
    ];
    assert_all_give(&points(), &array![[1292.5, -2000.0, 1e6]], &texts);
    assert_eq!(values(&points(), "1152921504606846976 1e22"), array![[2f64.powi(60), 1e22]]);
}

#[test]
fn off_files_give_their_vertices() {
    let texts = [
        "OFF\n3 0 0\n0 1 2\n1 4 5\n2 7 8\n",
        "# a mesh\nOFF3 1 0\n0 1 2\n\n1 4 5 # top\n2 7 8\n3 0 1 2\n",
        "nOFF\n3 3 0 0\n0 1 2\n1 4 5\n2 7 8\n",
        "nOFF\r\n3\r\n3 0 0\r\n0 1 2\r\n1 4 5\r\n2 7 8\r\n",
        "COFF\n3 0 0\n0 1 2 9 9 9 1\n1 4 5 9 9 9 1\n2 7 8 9 9 9 1\n",
    ];
    assert_all_give(&points(), &array![[0, 1, 2], [1, 4, 5], [2, 7, 8]].mapv(f64::from), &texts);
    assert_eq!(values(&points(), "nOFF\n4 1 0 0\n5 6 7 8\n"), array![[5.0, 6.0, 7.0, 8.0]]);
    assert_refused(&points(), "OFF\n3 0 0\n0 1 2\n", "1 of its 3 vertices");
    assert_refused(&points(), "OFF\n1 0 0\n0 1 2 9 9 9\n", "may not be coordinates");
    assert_refused(&Reader::new(), texts[0], "OFF");
}

#[test]
fn other_programs_formats_are_refused_by_name() {
    for (text, name) in [
        ("ply\nformat ascii 1.0\nend_header\n5 6 7 255\n", "PLY"),
        ("# cube\no cube\nv 0 0 0\nv 1 0 0\nf 1 2 1\n", "OBJ"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 5\n", "MatrixMarket"),
        ("2\n2\n-3\n1\n1\n9.5\n1\n-1\n1\n", "Perseus"),
        ("3\n1\n2\n2\n1 2\n3 4\n", "Perseus"),
    ] {
        assert_refused(&Reader::new(), text, name);
    }
    assert_refused(&points(), "2\n1 0.01 100\n0.5 1.5 0.1\n", "Perseus");
    assert_eq!(values(&Reader::new(), "2\n2\n3\n1\n1\n").dim(), (5, 1));
    assert_eq!(values(&Reader::new().columns(["0"]), "1\n2\n7\n8\n").dim(), (4, 1));
}

#[test]
fn an_empty_pixel_is_nan() {
    for (text, expected) in [
        ("1.0,,3.0\n4.0,,6.0\n", array![[1, -1, 3], [4, -1, 6]]),
        (",2.0,3.0\n4.0,5.0,\n,,\n", array![[-1, 2, 3], [4, 5, -1]]),
        ("1.0\t2.0\t\n\t\t\n\n4.0\t5.0\t\n", array![[1, 2], [-1, -1], [4, 5]]),
        (",0,1\n0,,\n1,4.0,\n", array![[-1, -1], [4, -1]]),
        ("signal\n1.0\n\"\"\n3.0\n", array![[1], [-1], [3]]),
    ] {
        let read = values(&Reader::new(), text).mapv(|x| if x.is_nan() { -1 } else { x as i32 });
        assert_eq!(read, expected, "{text:?}");
    }
    assert_refused(&Reader::new(), "1.0,2.0,3.0\n4.0,5.0\n", "it has 2 cells");
}

#[test]
fn a_list_of_readings_is_not_taken_for_a_narrow_image() {
    let series: String = (0..12).map(|at| format!("{at}.5,{}\n", at % 3)).collect();
    assert_refused(&Reader::new(), &series, "list of readings");
    assert_eq!(values(&Reader::new().columns(["1"]), &series).dim(), (12, 1));
    let pixels: String = (0..12).map(|at| format!("{},{},7\n", at % 3, at / 3)).collect();
    assert_refused(&Reader::new(), format!("x,y,value\n{pixels}"), "list of readings");
    assert_eq!(values(&Reader::new(), pixels).dim(), (12, 3));
}

#[test]
fn a_choice_of_columns_is_never_passed_over() {
    let file = npy("<f8", false, "1, 2", &[0; 16]);
    assert_refused(&points().columns(["0"]), &file, "only in a text table");
    assert_refused(&points().index_column(true), &file, "only in a text table");
}

#[test]
fn distances_come_from_a_matrix_or_either_triangle() {
    let expected = array![[0, 1, 2, 4], [1, 0, 3, 5], [2, 3, 0, 6], [4, 5, 6, 0]].mapv(f64::from);
    let texts = [
        "0 1 2 4\n1 0 3 5\n2 3 0 6\n4 5 6 0\n",
        ",a,b,c,d\na,0,1,2,4\nb,1,0,3,5\nc,2,3,0,6\nd,4,5,6,0\n",
        "d,c,b,a,\n4,2,1,0,a\n5,3,0,1,b\n6,0,3,2,c\n0,6,5,4,d\n",
        ",0,1,2,3\n0,0,1,2,4\n1,1,0,3,5\n2,2,3,0,6\n3,4,5,6,0\n",
        "id,1,2,3,4\n1,0,1,2,4\n2,1,0,3,5\n3,2,3,0,6\n4,4,5,6,0\n",
        "0,1,2,3\n0,1,2,4\n1,0,3,5\n2,3,0,6\n4,5,6,0\n",
        "1,0,1,2,4\n2,1,0,3,5\n3,2,3,0,6\n4,4,5,6,0\n",
        "w,x,id,name\n0,1,2,4\n1,0,3,5\n2,3,0,6\n4,5,6,0\n",
        "\n1,\n2,3,\n4,5,6,",
        "0\n1 0\n2 3 0\n4 5 6 0\n",
        ",a,b,c,d\na,,,,\nb,1,,,\nc,2,3,,\nd,4,5,6,\n",
        ",0,1,2,3\n0,,,,\n1,1,,,\n2,2,3,,\n3,4,5,6,\n",
        "1 2 4\n3 5\n6\n",
        "1,2,4\n3,5\n6\n",
    ];
    assert_all_give(&distances(), &expected, &texts);
    assert_refused(&distances(), "1\n2,3\n4,5\n", "its row 3 has 2 values");
    assert_refused(&distances(), "1,2,3,4", "do not fill");

    let array = npy("<u1", false, "6,", &[1, 2, 4, 3, 5, 6]);
    for file in [&b"1,2,4,3,5,6"[..], b"d\n1\n2\n4\n3\n5\n6\n", &array] {
        assert_refused(&distances(), file, "SciPy");
        assert_eq!(values(&distances().triangle(Triangle::Upper), file), expected);
    }
    assert_all_give(&distances().triangle(Triangle::Lower), &expected, &["1 2 3 4\n5 6", texts[0]]);
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("a.lower_distance_matrix", "1 2 3 4 5 6"), ("a.upper_distance_matrix", "1 2 4 3 5 6")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
        assert_eq!(tda_io::read_distances(folder.path().join(name)).unwrap(), expected);
    }
}

#[test]
fn pixels_are_read_as_they_stand() {
    assert_eq!(values(&Reader::new(), "1,1,2\n3,4,5\n"), array![[1.0, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    assert_eq!(values(&Reader::new(), "signal\n4\n9\n6\n"), array![[4.0], [9.0], [6.0]]);
    assert_eq!(values(&Reader::new(), "\"V1\"\n\"1\" 4\n\"2\" 9\n"), array![[4.0], [9.0]]);
    assert_eq!(values(&Reader::new(), "1.414\n1\n"), array![[1.414], [1.0]]);
    let holed = values(&Reader::new(), "nan 1\ninf 2\n");
    assert!(holed[[0, 0]].is_nan() && holed[[1, 0]] == f64::INFINITY);
}

#[test]
fn eht_imaging_text_starts_in_the_south_like_its_fits_twin() {
    let image = &frames(&Reader::new(), EHTIM).unwrap()[0];
    assert_eq!(image.values, array![[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    let (row, col) = image.sky.pixel_scale.unwrap();
    assert!((row - 2.0).abs() + (col - 1.5).abs() < 1e-12 && !image.sky.west_first);
    assert_eq!(values(&Reader::new().stokes(Stokes::Q), EHTIM), -&image.values);
    assert_refused(&Reader::new().stokes(Stokes::U), EHTIM, "no Stokes U");
    assert_refused(&Reader::new(), EHTIM.replace("2 pix", "3 pix"), "6 of its 3 × 3 pixels");
}
