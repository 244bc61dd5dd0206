#![no_main]

use serde_json::{Value, json};

// The first byte's bits say which of the reader's questions are answered.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((bits, text)) = bytes.split_first() else { return };
    let answers = [
        ("values", json!("K")),
        ("cellSize", json!(2)),
        ("firstRow", json!("top")),
        ("noData", json!(-1)),
        ("decimal", json!("comma")),
        ("shape", json!([2, 3])),
        ("format", json!("table")),
        ("column", json!("K")),
    ];
    let given = answers.into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1).map(|(answer, _)| answer);
    let options = pinnlab::json::read(&Value::from_iter(given), "options").expect("the answers are valid");
    _ = pinnlab::import::read_raster(&String::from_utf8_lossy(text), &options).map(|raster| raster.to_json());
});
