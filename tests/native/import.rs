use crate::*;
use pinnlab::import::read_raster;

const ESRI: &str =
    "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 2.5\nNODATA_value -9999\n1.5 -9999 3\n4 0.25 6e-3\n";
const TABLE: &str =
    "x,y,K\n101.25,201.25,4\n103.75,201.25,0.25\n106.25,201.25,0.006\n101.25,203.75,1.5\n106.25,203.75,3\n";
const MATRIX: &str = "1.5,0,3\n4,0.25,0.006\n";
const GSLIB: &str = "Conductivity\n1 3 2 1 101.25 201.25 0.5 2.5 2.5 1\nK\n4\n0.25\n0.006\n1.5\n0\n3\n";

fn read(text: &str, options: &Value) -> Result<Value> {
    Ok(read_raster(text, &serde_json::from_value(options.clone()).unwrap())?.to_json()["field"].clone())
}

#[test]
fn every_format_gives_one_field_however_it_was_saved() {
    let field = json!({ "kind": "grid", "shape": [3, 2], "origin": [100.0, 200.0], "spacing": [2.5, 2.5], "values": [4.0, 0.25, 0.006, 1.5, null, 3.0] });
    let answers = json!({ "values": "K", "cellSize": 2.5, "firstRow": "top", "origin": [100, 200] });
    for (clean, options) in
        [(ESRI, json!({ "values": "K" })), (TABLE, json!({})), (MATRIX, answers), (GSLIB, json!({}))]
    {
        let changes: [fn(&str) -> String; 11] = [
            |text| text.into(),
            |text| format!("Site 12, as exported in 2024\n\n{text}"),
            |text| text.replace(',', ";").replace('.', ","),
            |text| text.replace(',', "\t"),
            |text| text.replace(',', ", "),
            str::to_uppercase,
            str::to_lowercase,
            |text| text.replace('\n', "\n\n  \n"),
            |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
            |text| text.replace('\n', "\r"),
            |text| text.trim_end().into(),
        ];
        for text in changes.map(|change| change(clean)) {
            assert_eq!(read(&text, &options).as_ref(), Ok(&field), "{text}");
        }
    }
}

#[test]
fn what_a_file_does_not_say_is_asked_for() {
    let mut options = json!({});
    for (key, answer) in [("values", json!("lnK")), ("cellSize", json!([2, 1])), ("firstRow", json!("bottom"))] {
        assert_eq!(read("0 -1\n2 3\n", &options).unwrap_err().path, key);
        options[key] = answer;
    }
    let values: Vec<f64> = serde_json::from_value(read("0 -1\n2 3\n", &options).unwrap()["values"].clone()).unwrap();
    assert_close(&values, &[0.0, -1.0, 2.0, 3.0].map(f64::exp), 1e-15);
    for (text, key) in [
        ("1,250;2,500\n3,125;4,750\n", "decimal"),
        ("title\n1\nK\n1\n2\n3\n4\n", "shape"),
        ("x,y,first,second\n0,0,1,2\n1,0,1,2\n", "column"),
        ("0 0 5\n1 0 6\n0 1 7\n1 1 8\n", "format"),
    ] {
        assert_eq!(read(text, &options).unwrap_err().path, key);
    }
}

#[test]
fn a_bad_cell_is_refused_by_row_and_column() {
    let options = json!({ "values": "K", "cellSize": 1, "firstRow": "top" });
    for (text, words) in [
        (ESRI.replace("0.25", "-0.25"), "negative, and row 2, column 2 (line 8"),
        (MATRIX.replace(",3", ",3x"), "\"3x\" in row 1, column 3"),
        (MATRIX.replace("1.5", "#DIV/0!"), "row 1, column 1"),
        (TABLE.replace(",1.5", ",abc"), "row 4, column 3 (line 5"),
        (ESRI.replace(" 6e-3", ""), "6 values, and the file has 5"),
        (MATRIX.replace(",0.006", ""), "Row 2 (line 2 of the file) has 2 values"),
        (TABLE.replace("103.75,201", "103.1,201"), "regular grid"),
        (format!("{TABLE}101.25,201.25,7\n"), "Lines 2 and 7"),
        (ESRI.replace("nrows 2", "nrows 2000000"), "1000000 cells"),
        ("\n \n".into(), "empty"),
    ] {
        let error = read(&text, &options).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}
