//! Reads a map of conductivity from the files that people have, and asks for what a file does not say.

mod formats;
mod sheet;
mod table;

use crate::error::{ProblemError, Result, require};
use crate::formula::AXIS_NAMES;
use crate::json::OneOrMany;
use crate::limits;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sheet::{Numbers, Row};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum RasterFormat {
    Esri,
    Gslib,
    Matrix,
    Table,
}

/// What a file's numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Quantity {
    K,
    #[serde(rename = "lnK")]
    LnK,
    #[serde(rename = "log10K")]
    Log10K,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum FirstRow {
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Answers to what a file may not say. One that is needed and missing is the `path` of the error.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RasterOptions {
    pub values: Option<Quantity>,
    /// One width, or one per axis.
    pub cell_size: Option<OneOrMany<f64>>,
    /// For a matrix.
    pub first_row: Option<FirstRow>,
    /// The cells along each axis, for GSLIB or for a matrix whose rows are wrapped.
    pub shape: Option<Vec<usize>>,
    /// The low corner, where the file gives none. It is 0 by default.
    pub origin: Option<Vec<f64>>,
    /// Which column holds the values, by its name.
    pub column: Option<String>,
    /// A number that marks a cell with no data.
    pub no_data: Option<f64>,
    pub decimal: Option<DecimalMark>,
    /// For three columns with no header, which could be a matrix or a table.
    pub format: Option<RasterFormat>,
    #[serde(skip)]
    #[cfg_attr(test, ts(skip))]
    pub has_semicolons: bool,
}

/// A `grid` field's keys.
#[derive(Clone, Debug)]
pub struct Imported {
    pub format: RasterFormat,
    pub shape: Vec<usize>,
    pub origin: Vec<f64>,
    pub spacing: Vec<f64>,
    /// NaN marks an inactive cell.
    pub values: Vec<f64>,
}

impl Imported {
    /// The field as a problem holds it, and the smallest domain that has every active cell.
    pub fn to_json(&self) -> Value {
        let range = |axis: usize| {
            let (stride, active) = (self.shape[..axis].iter().product::<usize>(), self.values.iter().zip(0..));
            let places =
                active.filter(|(value, _)| !value.is_nan()).map(|(_, index)| index / stride % self.shape[axis]);
            let ends = places.fold([usize::MAX, 0], |[low, high], place: usize| [low.min(place), high.max(place + 1)]);
            (AXIS_NAMES[axis].into(), json!(ends.map(|edge| self.origin[axis] + edge as f64 * self.spacing[axis])))
        };
        let field = json!({ "kind": "grid", "shape": self.shape, "origin": self.origin, "spacing": self.spacing, "values": self.values });
        json!({ "format": self.format, "field": field, "domain": Value::Object((0..self.shape.len()).map(range).collect()) })
    }
}

/// A value's text, with its row and column in the map and its line in the file.
#[derive(Clone, Copy, Default)]
struct Entry<'a> {
    text: &'a str,
    row: usize,
    column: usize,
    line: usize,
}

/// What a file says.
struct Found<'a> {
    format: RasterFormat,
    shape: Vec<usize>,
    origin: Option<Vec<f64>>,
    spacing: Option<Vec<f64>>,
    /// With x varying fastest.
    entries: Vec<Entry<'a>>,
    first_row: Option<FirstRow>,
    no_data: Option<f64>,
    /// The heading over the values.
    name: &'a str,
    numbers: Numbers,
}

fn cell_count(shape: &[usize], path: &str) -> Result<usize> {
    let (cells, limit) = (shape.iter().fold(1, |all, count| count.saturating_mul(all)), limits::RASTER_CELLS);
    require!((1..=3).contains(&shape.len()), path, "Give the cells along one, two or three axes.");
    require!((1..=limit).contains(&cells), path, "A grid has 1 to {limit} cells, and this has {cells}.");
    Ok(cells)
}

/// A heading's letters and digits before any unit in brackets, in lower case.
fn keyword(heading: &str) -> String {
    let name = heading.split(['[', '/']).next().unwrap_or_default().split(" (").next().unwrap_or_default();
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn quantity(heading: &str) -> Option<Quantity> {
    match keyword(heading).as_str() {
        "k" | "hk" | "kh" | "conductivity" | "hydraulicconductivity" => Some(Quantity::K),
        "lnk" => Some(Quantity::LnK),
        "log10k" => Some(Quantity::Log10K),
        _ => None,
    }
}

pub fn read_raster(text: &str, options: &RasterOptions) -> Result<Imported> {
    let lines = sheet::lines(text)?;
    let options = &RasterOptions { has_semicolons: lines[lines.len() / 2].1.contains(';'), ..options.clone() };
    let header = formats::gslib_header(&lines);
    let mut rows: Vec<Row> = sheet::rows(&lines, header.is_some_and(|(_, variables)| variables == 1));
    let found = match header {
        Some(header) => formats::gslib(&lines, &rows, header, options)?,
        None if formats::is_esri(&lines) => formats::esri(&lines, &rows, options)?,
        None => {
            let is_comment = |row: &Row| row.cells.get(0).is_some_and(|cell| cell == "#" || cell.starts_with("# "));
            rows.retain(|row| !(is_comment(row) && row.is_data()));
            table::find(&rows, options)?.map_or_else(|| formats::matrix(&rows, options), Ok)?
        }
    };
    found.complete(options)
}

impl Found<'_> {
    fn complete(self, options: &RasterOptions) -> Result<Imported> {
        let ask = |key: &str, message: &str| ProblemError::new(key, message);
        let (axes, no_data) = (self.shape.len(), [self.no_data, options.no_data]);
        let question = "The file does not say whether its numbers are K, ln K or log10 K.";
        let quantity = options.values.or(quantity(self.name)).ok_or_else(|| ask("values", question))?;
        let value = |&Entry { text, row, column, line }: &Entry| {
            let place = || format!("row {row}, column {column} (line {line} of the file)");
            let given = self.numbers.read(text);
            if sheet::is_blank(text) || given.is_some() && no_data.contains(&given) {
                return Ok(f64::NAN);
            }
            let shown: String = text.chars().take(40).collect();
            let given = given.ok_or_else(|| ask("file", &format!("\"{shown}\" in {} is not a number.", place())))?;
            let k = match quantity {
                Quantity::K => given,
                Quantity::LnK => libm::exp(given),
                Quantity::Log10K => libm::exp10(given),
            };
            require!(
                k >= 0.0,
                "file",
                "K cannot be negative, and {} has {shown}. If that marks no data, or the numbers are logarithms, say so.",
                place()
            );
            require!(k.is_finite(), "file", "{shown} in {} is too large for a logarithm of K.", place());
            Ok(if k > 0.0 { k } else { f64::NAN })
        };
        let mut values: Vec<f64> = self.entries.iter().map(value).collect::<Result<_>>()?;
        require!(values.iter().any(|value| !value.is_nan()), "file", "Every cell is empty or 0.");
        let sizes = options.cell_size.as_ref().map(|size| match size {
            OneOrMany::One(size) => vec![*size; axes],
            OneOrMany::Many(sizes) => sizes.clone(),
        });
        let spacing =
            self.spacing.or(sizes).ok_or_else(|| ask("cellSize", "The file does not say how large its cells are."))?;
        let is_valid = spacing.len() == axes && spacing.iter().all(|&size| size > 0.0);
        require!(is_valid, "cellSize", "Give one size above 0, or one for each of {}.", AXIS_NAMES[..axes].join(", "));
        let origin = self.origin.or(options.origin.clone()).unwrap_or(vec![0.0; axes]);
        require!(origin.len() == axes, "origin", "Give one coordinate for each of {}.", AXIS_NAMES[..axes].join(", "));
        let question =
            "The file does not say whether its first row is the top of the map (as in MODFLOW) or the bottom.";
        if axes > 1 && self.first_row.or(options.first_row).ok_or_else(|| ask("firstRow", question))? == FirstRow::Top {
            let layers = values.chunks(self.shape[0] * self.shape[1]);
            values = layers.flat_map(|layer| layer.chunks(self.shape[0]).rev().flatten()).copied().collect();
        }
        Ok(Imported { format: self.format, shape: self.shape, origin, spacing, values })
    }
}
