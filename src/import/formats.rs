//! Files that list every cell in order: ESRI ASCII grids, GSLIB and bare matrices.

use super::sheet::{HEAD, Numbers, Row, is_number};
use super::{Entry, FirstRow, Found, RasterFormat, RasterOptions, cell_count, keyword, table};
use crate::error::{ProblemError, Result, require};

type Line<'a> = (usize, &'a str);

/// A header line's words, whatever separates them.
fn words<'a>(&(_, text): &Line<'a>) -> Vec<&'a str> {
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, ';' | '|' | '"' | '=');
    let (first, rest) =
        text.trim_start_matches(is_gap).split_once(|own| is_gap(own) || own == ',').unwrap_or((text, ""));
    [first]
        .into_iter()
        .chain(rest.split(is_gap))
        .map(|word| word.trim_matches([',', '"']))
        .filter(|word| !word.is_empty())
        .collect()
}

/// `cells` in reading order, which must be as many as `shape` has.
fn in_order<'a>(
    cells: &mut dyn Iterator<Item = (usize, &'a str)>,
    shape: &[usize],
    path: &str,
) -> Result<Vec<Entry<'a>>> {
    let wanted = cell_count(shape, path)?;
    let entry = |(index, (line, text))| Entry { text, row: index / shape[0] + 1, column: index % shape[0] + 1, line };
    let entries: Vec<Entry> = (&mut *cells).take(wanted).enumerate().map(entry).collect();
    let found = entries.len() + cells.count();
    require!(found == wanted, path, "A grid of {shape:?} cells has {wanted} values, and the file has {found}.");
    Ok(entries)
}

fn filled(rows: &[Row]) -> impl Iterator<Item = (usize, &str)> {
    rows.iter().flat_map(|row| row.filled().into_iter().map(|cell| (row.line, cell)))
}

pub fn is_esri(lines: &[Line]) -> bool {
    lines.iter().take(HEAD).any(|line| words(line).first().is_some_and(|word| keyword(word) == "ncols"))
}

pub fn esri<'a>(lines: &[Line], rows: &'a [Row], options: &RasterOptions) -> Result<Found<'a>> {
    const KEYS: [&str; 10] =
        ["ncols", "nrows", "cellsize", "dx", "dy", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "nodatavalue"];
    let (mut given, mut start) = ([None; KEYS.len()], 0);
    for (index, line) in lines.iter().take(HEAD).enumerate() {
        if let [key, value, ..] = words(line)[..]
            && let Some(slot) = KEYS.iter().position(|&own| own == keyword(key).replace("centre", "center"))
        {
            (given[slot], start) = (Some(value), index + 1);
        }
    }
    let header = Row { line: lines[0].0, cells: given.iter().flatten().collect() };
    let (rows, in_header) = (&rows[start.min(rows.len())..], Numbers::new(&[header], options)?);
    let [columns, height, size, dx, dy, x, y, x_centre, y_centre, no_data] = given.map(|text| in_header.read(text?));
    let lack = |key: &str| ProblemError::new("file", format!("The header has no number for {key}."));
    let shape = vec![columns.ok_or_else(|| lack("ncols"))? as usize, height.ok_or_else(|| lack("nrows"))? as usize];
    let spacing = [dx.or(size).ok_or_else(|| lack("cellsize"))?, dy.or(size).ok_or_else(|| lack("cellsize"))?];
    let x = x.or(x_centre.map(|centre| centre - spacing[0] / 2.0)).ok_or_else(|| lack("xllcorner"))?;
    let y = y.or(y_centre.map(|centre| centre - spacing[1] / 2.0)).ok_or_else(|| lack("yllcorner"))?;
    Ok(Found {
        format: RasterFormat::Esri,
        entries: in_order(&mut filled(rows), &shape, "file")?,
        shape,
        origin: Some(vec![x, y]),
        spacing: Some(spacing.into()),
        first_row: Some(FirstRow::Top),
        // The format's own default.
        no_data: no_data.or(Some(-9999.0)),
        name: "",
        numbers: Numbers::new(rows, options)?,
    })
}

/// Which line gives the count of variables, and that count. So many names follow it, and then numbers.
pub fn gslib_header(lines: &[Line]) -> Option<(usize, usize)> {
    let starts_with_number = |line: &Line| words(line).first().is_none_or(|word| is_number(word));
    let index =
        lines.iter().take(HEAD).position(|line| !words(line).is_empty() && words(line).into_iter().all(is_number))?;
    let variables = words(&lines[index])[0].parse().ok().filter(|count| (1..HEAD).contains(count))?;
    let (names, first) = (lines.get(index + 1..=index + variables)?, lines.get(index + variables + 1)?);
    let is_name = |line: &Line| !starts_with_number(line) && !super::sheet::is_blank(words(line)[0]);
    (names.iter().all(is_name) && !is_name(first)).then_some((index, variables))
}

/// After the count of variables, the line may give nx, ny and nz, the first cell's centre, and the cells' sizes.
pub fn gslib<'a>(
    lines: &[Line<'a>],
    rows: &'a [Row],
    (index, variables): (usize, usize),
    options: &RasterOptions,
) -> Result<Found<'a>> {
    let names: Vec<&str> =
        lines[index + 1..=index + variables].iter().map(|line| line.1.trim_matches([',', ';', '\t', '"'])).collect();
    let rows = &rows[(index + variables + 1).min(rows.len())..];
    if let Some(found) = table::read(&names, rows, options)? {
        return Ok(Found { format: RasterFormat::Gslib, ..found });
    }
    let numbers = Numbers::new(rows, options)?;
    let given: Vec<f64> = words(&lines[index]).into_iter().skip(1).filter_map(|word| numbers.read(word)).collect();
    // SGeMS puts the shape in the title, as (20x40x1).
    let in_title = lines[..index].iter().find_map(|(_, title)| {
        let counts = title.rsplit_once('(')?.1.split_once(')')?.0.split('x').map(|count| count.trim().parse().ok());
        counts.collect::<Option<Vec<usize>>>().filter(|shape| shape.len() == 3)
    });
    let in_file = given.get(..3).map(|counts| counts.iter().map(|&count| count as usize).collect()).or(in_title);
    let question = || {
        ProblemError::new(
            "shape",
            format!("The file has {} values, and does not say how many cells lie along each axis.", rows.len()),
        )
    };
    let mut shape = in_file.or(options.shape.clone()).ok_or_else(question)?;
    while let [_, .., 1] = shape[..] {
        shape.pop();
    }
    let column = table::value_column(&names, &[], options)?;
    let cells = filled(rows).skip(column).step_by(variables);
    let spacing = given.get(6..9).and_then(|sizes| sizes.get(..shape.len())).map(Vec::from);
    Ok(Found {
        format: RasterFormat::Gslib,
        entries: in_order(&mut { cells }, &shape, "shape")?,
        origin: spacing
            .as_ref()
            .map(|sizes| sizes.iter().zip(&given[3..]).map(|(size, centre)| centre - size / 2.0).collect()),
        spacing,
        shape,
        first_row: Some(FirstRow::Bottom),
        no_data: None,
        name: names[column],
        numbers,
    })
}

pub fn matrix<'a>(rows: &'a [Row], options: &RasterOptions) -> Result<Found<'a>> {
    let is_data = |row: &Row| row.is_data() && !row.filled().is_empty();
    let first =
        rows.iter().position(is_data).ok_or_else(|| ProblemError::new("file", "The file has no rows of numbers."))?;
    let rows = &rows[first..=rows.iter().rposition(|row| !row.filled().is_empty()).unwrap_or(first)];
    let mut shape = options.shape.clone().unwrap_or_default();
    let entries = if shape.is_empty() {
        // Columns that are empty in every row, at either side, are a spreadsheet's margins.
        let is_used =
            |column: &usize| rows.iter().any(|row| row.cells.get(*column).is_some_and(|cell| !cell.is_empty()));
        let widest = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let columns = (0..widest).find(is_used).unwrap_or(0)..(0..widest).rfind(is_used).unwrap_or(0) + 1;
        for (row, own) in rows.iter().zip(1..) {
            let (line, found, wanted) = (row.line, row.cells.len().saturating_sub(columns.start), columns.len());
            require!(
                !row.filled().is_empty(),
                "file",
                "Line {line} is empty. Remove it, or fill it with 0 if its cells are inactive."
            );
            require!(
                found >= wanted,
                "shape",
                "Row {own} (line {line} of the file) has {found} values, and another has {wanted}. Mend it or, if long rows \
                 are wrapped, give the cells along each axis."
            );
        }
        shape = [columns.len(), rows.len()]
            .into_iter()
            .filter(|&count| count > 1 || columns.len() * rows.len() == 1)
            .collect();
        in_order(
            &mut rows.iter().flat_map(|row| columns.clone().map(move |column| (row.line, &row.cells[column]))),
            &shape,
            "file",
        )?
    } else {
        in_order(&mut filled(rows), &shape, "shape")?
    };
    let (format, numbers) = (RasterFormat::Matrix, Numbers::new(rows, options)?);
    Ok(Found { format, shape, origin: None, spacing: None, entries, first_row: None, no_data: None, name: "", numbers })
}
