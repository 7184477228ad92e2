//! The rows under a header, as columns of numbers.

use std::collections::HashMap;

use super::grid::{Grid, shown};
use super::limits::{MAX_CELLS, MAX_CURVES, MAX_ROWS};
use super::number::{DecimalMarks, number};
use crate::Result;

/// Cells that mean "no reading" in a column that may have gaps.
const GAPS: [&str; 7] = ["-", "--", "—", "na", "n/a", "nan", "#n/a"];

/// A column of numbers to read.
#[derive(Clone)]
pub struct Wanted {
    pub column: usize,
    pub name: String,
    pub may_have_gaps: bool,
}

/// A row of words among the numbers.
pub struct Interruption {
    /// How many rows of numbers precede it.
    pub row: usize,
    pub place: usize,
    pub cells: Vec<String>,
}

#[derive(Default)]
pub struct Body {
    /// Where each row starts in the text.
    pub places: Vec<usize>,
    /// `[wanted column][row]`; NaN where a cell is empty.
    pub numbers: Vec<Vec<f64>>,
    /// The distinct contents of the label columns, and which of them each row has.
    pub labels: Vec<Vec<String>>,
    pub label_of: Vec<u16>,
    pub interruptions: Vec<Interruption>,
}

fn trimmed<'a>(cells: &[&'a str], column: usize) -> &'a str {
    cells.get(column).map_or("", |cell| cell.trim_ascii())
}

impl Body {
    /// Reads the rows from `start` on, under a header of `width` cells.
    pub fn read(
        grid: &Grid,
        start: usize,
        width: usize,
        wanted: &[Wanted],
        labels: &[usize],
    ) -> Result<Self> {
        let most = MAX_ROWS.min(MAX_CELLS / wanted.len().max(1));
        if grid.bytes() > most && grid.lines_after(start) > most {
            return Err(grid.error(format!(
                "the table is over the limit of {most} rows; thin it out or split it"
            )));
        }
        let mut body = Self { numbers: vec![Vec::new(); wanted.len()], ..Self::default() };
        let (mut marks, mut known) = (DecimalMarks::default(), HashMap::new());
        let mut values = vec![0.0; wanted.len()];
        grid.for_each_row(start, |place, cells| {
            let comment = trimmed(cells, 0).starts_with('#') && trimmed(cells, 0) != "#N/A" && !labels.contains(&0);
            let (mut found, mut unreadable) = (0, None);
            for (value, column) in values.iter_mut().zip(wanted).filter(|_| !comment) {
                let cell = trimmed(cells, column.column);
                *value = f64::NAN;
                match marks.parse(cell, place) {
                    Err((earlier, other)) => {
                        return Err(grid.error_at(place, format!(
                            "{} is `{}`: line {} has `{other}`, so one of point and comma may separate thousands; \
                             save the numbers with one decimal mark and no grouping",
                            column.name, shown(cell), grid.line_at(*earlier)
                        )));
                    }
                    Ok(Some(number)) => (*value, found) = (number, found + 1),
                    Ok(None) if cell.is_empty() || column.may_have_gaps && GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell)) => {}
                    Ok(None) => unreadable = unreadable.or(Some((&column.name, cell))),
                }
            }
            // `Temperature, 900` heads a block; it is no reading with a slip in it.
            let is_fact = || unreadable.is_some() && super::facts::is_key(trimmed(cells, 0).trim_end_matches([':', '='])) && !labels.contains(&0);
            if found == 0 || is_fact() {
                if cells.iter().any(|cell| cell.contains(char::is_alphanumeric)) {
                    if body.interruptions.len() > 20 * MAX_CURVES {
                        return Err(grid.error_at(place, "too many rows hold words in place of numbers; check the separator \
                             and the decimal mark"));
                    }
                    let cells = cells.iter().map(|cell| cell.trim().to_owned()).collect();
                    body.interruptions.push(Interruption { row: body.places.len(), place, cells });
                }
                return Ok(());
            }
            if cells.len() > width && let Some(last) = cells.iter().rposition(|cell| number(cell.trim()).is_some()).filter(|&last| last >= width) {
                return Err(grid.error_at(place, format!(
                    "the row has {} cells under a header of {width}; if its numbers have \
                     decimal commas, separate the cells with semicolons",
                    last + 1
                )));
            }
            if let Some((name, cell)) = unreadable {
                return Err(grid.error_at(place, format!("{name} is `{}`: that is not a number; correct it or remove the row", shown(cell))));
            }
            if !labels.is_empty() {
                let own = || labels.iter().map(|&column| trimmed(cells, column));
                let same = body.label_of.last().copied().filter(|&last| own().eq(&body.labels[usize::from(last)]) || own().all(str::is_empty));
                let label = same.unwrap_or_else(|| {
                    *known.entry(own().map(String::from).collect::<Vec<_>>()).or_insert_with_key(|label| {
                        body.labels.push(label.clone());
                        (body.labels.len() - 1) as u16
                    })
                });
                if body.labels.len() > MAX_CURVES {
                    return Err(grid.error_at(place, format!("the table names more than {MAX_CURVES} tests; give all rows of a test \
                         one name")));
                }
                body.label_of.push(label);
            }
            body.places.push(place);
            body.numbers.iter_mut().zip(&values).for_each(|(column, &value)| column.push(value));
            Ok(())
        })?;
        if body.places.is_empty() {
            return Err(match body.interruptions.first() {
                Some(row) => grid.error_at(
                    row.place,
                    format!(
                        "`{}` is not a row of numbers, and none follows; correct it",
                        shown(&row.cells.join(" "))
                    ),
                ),
                None => grid.error_at(
                    start.saturating_sub(3),
                    "no rows follow the header; add the measurements",
                ),
            });
        }
        Ok(body)
    }

    /// Requires that no words stand among the rows, where they could start another table.
    pub fn require_unbroken(&self, grid: &Grid) -> Result<()> {
        match self.interruptions.iter().find(|words| (1..self.places.len()).contains(&words.row)) {
            Some(words) => Err(grid.error_at(
                words.place,
                format!(
                    "`{}` interrupts the table; put each table in a sheet or file of its own",
                    shown(words.cells.join(" ").trim())
                ),
            )),
            None => Ok(()),
        }
    }

    /// Requires a number in every row of a column.
    pub fn require_filled(&self, grid: &Grid, values: &[f64], name: &str) -> Result<()> {
        match values.iter().position(|value| value.is_nan()) {
            Some(row) => Err(grid.error_at(
                self.places[row],
                format!("{name} is empty; fill it in or remove the row"),
            )),
            None => Ok(()),
        }
    }
}

/// Spreadsheets give a block's condition once, in a merged cell. A few gaps are slips, and stay.
pub fn fill_down(values: &mut [f64]) {
    if 2 * values.iter().filter(|value| value.is_nan()).count() >= values.len() {
        for row in 1..values.len() {
            if values[row].is_nan() {
                values[row] = values[row - 1];
            }
        }
    }
}
