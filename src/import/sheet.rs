//! Text as rows of cells, and cells as numbers, whatever the delimiter and the decimal mark.

use super::{DecimalMark, RasterOptions};
use crate::error::{ProblemError, Result, require, require_bytes};
use crate::limits;

/// Lines at the start of a file among which its headers must be.
pub const HEAD: usize = 64;
const BLANKS: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "nodata"];

pub struct Row {
    /// Counted from 1.
    pub line: usize,
    pub cells: csv::StringRecord,
}

impl Row {
    /// Whether at least half of the cells that hold anything are numbers.
    pub fn is_data(&self) -> bool {
        let filled = || self.cells.iter().filter(|cell| !is_blank(cell));
        2 * filled().filter(|cell| is_number(cell)).count() >= filled().count()
    }

    pub fn filled(&self) -> Vec<&str> {
        self.cells.iter().filter(|cell| !cell.is_empty()).collect()
    }
}

pub fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

pub fn is_number(cell: &str) -> bool {
    ['.', ','].into_iter().any(|mark| number(cell, mark).is_some())
}

/// `cell` read with `mark` before its decimals. Thousands may be grouped in threes by the other mark or by spaces.
fn number(cell: &str, mark: char) -> Option<f64> {
    let is_gap =
        |letter: char| letter != mark && matches!(letter, '.' | ',' | ' ' | '\'' | '’' | '\u{a0}' | '\u{202f}');
    let (whole, decimals) = cell.split_once(mark).unwrap_or((cell, ""));
    if let Some((lead, rest)) = whole.trim_start_matches(['-', '−', '+']).split_once(is_gap) {
        let is_grouped =
            (1..=3).contains(&lead.len()) && !lead.starts_with('0') && rest.split(is_gap).all(|own| own.len() == 3);
        is_grouped.then_some(())?;
    }
    let plain = |letter: char| match letter {
        '−' => Some('-'),
        'd' | 'D' => Some('e'),
        _ if letter == mark => Some('.'),
        _ => (!is_gap(letter)).then_some(letter),
    };
    let value: f64 = cell.chars().filter_map(plain).collect::<String>().parse().ok()?;
    (value.is_finite() && !decimals.contains(is_gap)).then_some(value)
}

/// The delimiter of the lines of numbers, or None for white space.
fn delimiter(lines: &[(usize, &str)]) -> Option<u8> {
    let is_numeric = |line: &&str| {
        line.chars().filter(char::is_ascii_digit).count() > line.chars().filter(|own| own.is_alphabetic()).count()
    };
    let sample: Vec<&str> =
        lines.iter().rev().take(HEAD).map(|&(_, line)| line.trim_matches(' ')).filter(is_numeric).collect();
    let is_in_most = |test: &dyn Fn(&str) -> bool| 2 * sample.iter().filter(|line| test(line)).count() > sample.len();
    // In "1,5 2,5" the commas are decimal marks, and in "1, 5, 2" they are not.
    let is_spaced = |line: &str| {
        line.contains(' ')
            && !line.contains(", ")
            && !line.contains(" ,")
            && line.split(' ').all(|own| own.is_empty() || is_number(own))
    };
    let found = ";|\t,"
        .chars()
        .find(|&mark| is_in_most(&|line| line.contains(mark) && !(matches!(mark, ',' | '\t') && is_spaced(line))));
    found.map(|mark| mark as u8)
}

/// The lines that hold anything, with their numbers.
pub fn lines(text: &str) -> Result<Vec<(usize, &str)>> {
    require_bytes(text.len(), limits::RASTER_BYTES, "file")?;
    require!(!text.contains('\0'), "file", "This is not plain text. Save it as CSV or as an ASCII grid, in UTF-8.");
    let all = text
        .trim_start_matches('\u{feff}')
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(|line| line.trim_matches([' ', '\u{1a}']));
    let kept: Vec<_> = (1..)
        .zip(all)
        .filter(|(_, line)| !line.is_empty() && !line.starts_with("sep=") && !line.starts_with("```"))
        .take(2 * limits::RASTER_CELLS)
        .collect();
    require!(!kept.is_empty(), "file", "The file is empty.");
    Ok(kept)
}

/// `has_one_column` says that a comma cannot be a delimiter.
pub fn rows(lines: &[(usize, &str)], has_one_column: bool) -> Vec<Row> {
    let Some(mark) = delimiter(lines).filter(|&mark| !(has_one_column && mark == b',')) else {
        let cells = |text: &str| text.split_whitespace().map(|cell| cell.trim_matches('"')).collect();
        return lines.iter().map(|&(line, text)| Row { line, cells: cells(text) }).collect();
    };
    // Quotes are closed at the end of each line, so that records and lines stay in step.
    let close = |&(_, line): &(usize, &str)| {
        if line.matches('"').count() % 2 == 1 { line.replace('"', " ") + " \n" } else { format!("{line}\n") }
    };
    let text: String = lines.iter().map(close).collect();
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.delimiter(mark).has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    reader.into_records().flatten().zip(lines).map(|(cells, &(line, _))| Row { line, cells }).collect()
}

/// Reads cells as numbers, all with one decimal mark.
pub struct Numbers(char);

impl Numbers {
    /// Takes the mark with which more of `rows` can be read. If both read a cell, and differently, it asks.
    pub fn new(rows: &[Row], options: &RasterOptions) -> Result<Self> {
        if let Some(mark) = options.decimal {
            return Ok(Self(if mark == DecimalMark::Comma { ',' } else { '.' }));
        }
        let (mut lead, mut doubtful) = (0i64, None);
        for (row, cell) in rows
            .iter()
            .flat_map(|row| row.cells.iter().map(move |cell| (row, cell)))
            .filter(|own| own.1.contains(['.', ',']))
        {
            match ['.', ','].map(|mark| number(cell, mark)) {
                [Some(point), Some(comma)] => doubtful = doubtful.or(Some((row, cell, point, comma))),
                [point, comma] => lead += i64::from(point.is_some()) - i64::from(comma.is_some()),
            }
            if lead.abs() > 100 {
                break;
            }
        }
        // Programs write 1.234 for a little over 1, and only spreadsheets that use semicolons write it for a thousand.
        match doubtful.filter(|(_, cell, ..)| lead == 0 && (cell.contains(',') || options.has_semicolons)) {
            Some((row, cell, point, comma)) => {
                let message = format!(
                    "On line {}, {cell} could be {point} or {comma}. Say whether the decimal mark is a point or a comma.",
                    row.line
                );
                Err(ProblemError::new("decimal", message))
            }
            None => Ok(Self(if lead < 0 { ',' } else { '.' })),
        }
    }

    pub fn read(&self, cell: &str) -> Option<f64> {
        number(cell, self.0)
    }
}
