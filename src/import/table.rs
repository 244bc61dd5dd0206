//! Tables with a row for each cell: the coordinates of its centre, and its value.

use super::sheet::{HEAD, Numbers, Row};
use super::{Entry, FirstRow, Found, RasterFormat, RasterOptions, cell_count, keyword, quantity};
use crate::error::{ProblemError, Result, require};
use crate::formula::AXIS_NAMES;
use crate::vector::sorted;

/// How far from a cell's centre a rounded coordinate may be, as a share of the cell.
const ROUNDING: f64 = 0.05;

fn axis_of(heading: &str) -> Option<usize> {
    let (name, others) = (keyword(heading.split(['(', '_']).next()?), ["easting", "northing", "elevation"]);
    (0..3).find(|&axis| {
        name == others[axis]
            || ["", "coord", "coordinate", "loc", "location"]
                .contains(&name.strip_prefix(AXIS_NAMES[axis]).unwrap_or("?"))
    })
}

/// The column that the options name, or the only one that is no coordinate, or the only one that is named like K.
pub fn value_column(names: &[&str], coordinates: &[usize], options: &RasterOptions) -> Result<usize> {
    let rest: Vec<usize> =
        (0..names.len()).filter(|column| !coordinates.contains(column) && !names[*column].is_empty()).collect();
    let fits = |&&column: &&usize| match &options.column {
        Some(name) => name.trim().eq_ignore_ascii_case(names[column]),
        None => rest.len() == 1 || quantity(names[column]).is_some(),
    };
    if let [&column] = rest.iter().filter(fits).collect::<Vec<_>>()[..] {
        return Ok(column);
    }
    let choices: Vec<&str> = rest.iter().map(|&column| names[column]).collect();
    require!(!choices.is_empty(), "file", "The table has coordinates and no column of values.");
    Err(ProblemError::new("column", format!("Say which column holds the conductivity: {}.", choices.join(", "))))
}

/// The table under a row of headings, or three columns with none whose first two form a grid.
pub fn find<'a>(rows: &'a [Row], options: &RasterOptions) -> Result<Option<Found<'a>>> {
    if options.format == Some(RasterFormat::Matrix) {
        return Ok(None);
    }
    let first = rows.iter().take(HEAD).position(|row| row.is_data() && !row.filled().is_empty()).unwrap_or(0);
    for row in rows[..first].iter().rev() {
        let names: Vec<&str> = row.cells.iter().filter(|&cell| cell != "#").collect();
        if let Some(found) = read(&names, &rows[first..], options)? {
            return Ok(Some(found));
        }
    }
    let names: &[&str] = match rows.get(first).map(|row| row.filled().len()) {
        Some(3) => &["x", "y", "value"],
        Some(4) => &["x", "y", "z", "value"],
        _ => return Ok(None),
    };
    match read(names, &rows[first..], &RasterOptions { column: None, ..options.clone() }) {
        found if options.format == Some(RasterFormat::Table) => found,
        Ok(Some(found)) if found.shape.len() + 1 == names.len() && 4 * found.entries.len() <= 5 * rows.len() => {
            let message =
                "The columns have no headings. Say whether they are a table of coordinates and values, or a matrix.";
            Err(ProblemError::new("format", message))
        }
        _ => Ok(None),
    }
}

/// The first centre, the spacing and the count of the cells that `coordinates` lie on.
fn ruling(coordinates: &[f64]) -> (f64, f64, usize) {
    let all = sorted(coordinates);
    let (low, span) = (all[0], all[all.len() - 1] - all[0]);
    let gaps =
        sorted(&all.array_windows().map(|[low, high]| high - low).filter(|&gap| gap > 1e-7 * span).collect::<Vec<_>>());
    let Some(&least) = gaps.first() else { return (low, 0.0, 1) };
    let single: Vec<f64> = gaps.iter().copied().filter(|&gap| gap < 1.5 * least).collect();
    let steps = (span / crate::vector::mean(&single)).round();
    (low, span / steps, steps as usize + 1)
}

/// None if `names` has no x.
pub fn read<'a>(names: &[&'a str], rows: &'a [Row], options: &RasterOptions) -> Result<Option<Found<'a>>> {
    let column_of = |axis: usize| names.iter().position(|name| axis_of(name) == Some(axis));
    if column_of(0).is_none() || names.len() < 2 {
        return Ok(None);
    }
    let columns: Vec<usize> = (0..3).filter_map(column_of).collect();
    let (value, numbers) = (value_column(names, &columns, options)?, Numbers::new(rows, options)?);
    let rows: Vec<&Row> = rows.iter().filter(|row| !row.filled().is_empty()).collect();
    require!(!rows.is_empty(), "file", "The table has no rows.");
    for row in &rows {
        let (line, found) = (row.line, row.filled().len());
        require!(
            found <= names.len(),
            "file",
            "Line {line} has {found} values, and there are {} headings.",
            names.len()
        );
    }
    let (mut shape, mut origin, mut spacing, mut cells) = (Vec::new(), Vec::new(), Vec::new(), vec![0; rows.len()]);
    for &column in &columns {
        let read = |row: &&Row| {
            let message =
                || format!("The {} in column {} of line {} is not a number.", names[column], column + 1, row.line);
            row.cells
                .get(column)
                .and_then(|cell| numbers.read(cell))
                .ok_or_else(|| ProblemError::new("file", message()))
        };
        let coordinates: Vec<f64> = rows.iter().map(read).collect::<Result<_>>()?;
        let ((low, step, count), stride) = (ruling(&coordinates), shape.iter().product::<usize>());
        if count == 1 {
            continue;
        }
        for ((cell, coordinate), row) in cells.iter_mut().zip(&coordinates).zip(&rows) {
            let position = (coordinate - low) / step;
            require!(
                (position - position.round()).abs() < ROUNDING && count <= 4 * rows.len(),
                "file",
                "The points are not the centres of a regular grid: see {} = {coordinate} on line {}. Interpolate them onto one.",
                names[column],
                row.line
            );
            *cell += stride * position.round() as usize;
        }
        shape.push(count);
        origin.push(low - step / 2.0);
        spacing.push(step);
        cell_count(&shape, "file")?;
    }
    require!(!shape.is_empty(), "file", "Every row has the same coordinates.");
    let mut entries = vec![Entry::default(); shape.iter().product()];
    for ((row, cell), own) in rows.iter().zip(cells).zip(1..) {
        let (line, earlier) = (row.line, entries[cell].line);
        require!(earlier == 0, "file", "Lines {earlier} and {line} have the same coordinates.");
        entries[cell] = Entry { text: row.cells.get(value).unwrap_or_default(), row: own, column: value + 1, line };
    }
    let (format, first_row) = (RasterFormat::Table, Some(FirstRow::Bottom));
    Ok(Some(Found {
        format,
        shape,
        origin: Some(origin),
        spacing: Some(spacing),
        entries,
        first_row,
        no_data: None,
        name: names[value],
        numbers,
    }))
}
