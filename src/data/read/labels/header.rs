//! Finds the lines that name a table's columns.

use super::terms::Quantity;
use super::terms::Quantity::{Force, Strain, Stress, Stroke};
use super::vocabulary::{
    Meaning, PER_CENT, is_gap, is_unit_like, meaning, meaning_within, simplified, unit_of,
};
use super::words;
use crate::common::{Result, Setting, error};
use crate::data::read::cells::grid::{Grid, Row, shown};
use crate::data::read::cells::number::number;
use crate::data::read::limits::MAX_TITLE_LINES;

/// So many lines under the names may hold units or more of the names.
const MOST_UNIT_LINES: usize = 3;
/// In bytes: a cell that starts with a unit, and one that may be an unknown unit.
const LONGEST_UNIT_CELL: usize = 15;
const LONGEST_UNKNOWN_UNIT: usize = 8;
/// The readings begin with so many rows of numbers.
const DATA_RUN: usize = 3;
/// A message lists so many names.
const LISTED_NAMES: usize = 14;

/// The lines that name the columns.
pub struct Header {
    /// The index in the grid's head of the line of names.
    pub row: usize,
    /// The places in the text of that line, and of the first after any units.
    pub place: usize,
    pub body: usize,
    /// Each with its unit.
    pub names: Vec<String>,
    pub meanings: Vec<Option<Meaning>>,
    /// Columns such as `stress unit`, whose first cell has been added to a name.
    pub unit_columns: Vec<usize>,
}

impl Header {
    fn new(row: usize, place: usize, body: usize, names: Vec<String>) -> Self {
        let meanings = names.iter().map(|name| Some(meaning_within(name)?.0)).collect();
        Self { row, place, body, names, meanings, unit_columns: Vec::new() }
    }

    /// The line `row` as a header, with what the lines around it add to its names.
    pub fn at(grid: &Grid, row: usize) -> Self {
        let line = &grid.head[row];
        if is_digitised(line) {
            let axis =
                |cell: &String| cell.to_lowercase().replace('x', "strain").replace('y', "stress");
            return Self::new(row, line.start, line.end, line.cells.iter().map(axis).collect());
        }
        let mut names: Vec<String> =
            line.cells.iter().map(|cell| uncommented(cell).to_owned()).collect();
        let is_words = |row: &&Row| {
            row.filled().all(|cell| number(cell).is_none() || cell == "1")
                && !row.filled().all(is_gap)
        };
        let below: Vec<&Row> =
            grid.head[row + 1..].iter().take(MOST_UNIT_LINES).take_while(is_words).collect();
        let units = below.first().filter(|next| holds_units(&names, next));
        for (name, unit) in names.iter_mut().zip(units.iter().flat_map(|units| &units.cells)) {
            add_unit(name, uncommented(unit));
        }
        // Other lines count only where they add a unit or a word such as `true`.
        for other in grid.head[..row].last().into_iter().chain(below.iter().copied()) {
            // A title above may end in `bar`.
            let is_unit = |cell: &str| {
                (other.start > line.start || cell.contains('/'))
                    && !cell.contains(' ')
                    && is_unit_like(cell)
            };
            for (name, cell) in names.iter_mut().zip(&other.cells) {
                if !cell.is_empty()
                    && number(cell).is_none()
                    && let Some(own) = meaning(name)
                {
                    let adds = |joined: &String| {
                        meaning(joined)
                            .is_some_and(|found| found != own && found.quantity == own.quantity)
                    };
                    let joined = [format!("{cell} {name}"), format!("{name} {cell}")];
                    match joined.into_iter().find(adds) {
                        Some(joined) => *name = joined,
                        None if is_unit(cell) => add_unit(name, cell),
                        None => {}
                    }
                }
            }
        }
        let first = grid.head[row + 1..].iter().find(|row| row.numbers() > 1);
        let mut unit_columns = Vec::new();
        for column in 0..names.len() {
            let unit = first.map_or("", |first| first.cell(column));
            if let Some(target) = column_with_unit_in(&names, column, unit) {
                add_unit(&mut names[target], unit);
                unit_columns.push(column);
            }
        }
        let body = units.map_or(line.end, |units| units.end);
        Self { unit_columns, ..Self::new(row, line.start, body, names) }
    }

    pub fn columns(&self, quantity: Quantity) -> impl Iterator<Item = (usize, Meaning)> {
        let known = self
            .meanings
            .iter()
            .enumerate()
            .filter_map(|(column, meaning)| Some((column, (*meaning)?)));
        known.filter(move |(_, meaning)| meaning.quantity == quantity)
    }

    /// The columns of a quantity that say most about it: true values rather than nominal ones.
    pub fn best_columns(&self, quantity: Quantity) -> Vec<(usize, Meaning)> {
        let rank = |meaning: &Meaning| (meaning.sense, meaning.unit != Some(PER_CENT));
        let top = self.columns(quantity).map(|(_, meaning)| rank(&meaning)).max();
        self.columns(quantity).filter(|(_, meaning)| Some(rank(meaning)) == top).collect()
    }

    pub fn has(&self, quantity: Quantity) -> bool {
        self.columns(quantity).next().is_some()
    }

    pub fn is_complete(&self) -> bool {
        (self.has(Strain) || self.has(Stroke)) && (self.has(Stress) || self.has(Force))
    }

    pub fn listed(&self) -> String {
        let names: Vec<String> = self
            .names
            .iter()
            .filter(|name| !name.is_empty())
            .take(LISTED_NAMES)
            .map(|name| shown(name))
            .collect();
        format!("`{}`", names.join("`, `"))
    }
}

/// Adds a unit to a name. One that is unknown, or contradicts the name, leaves it without a
/// meaning.
fn add_unit(name: &mut String, unit: &str) {
    let adds = |own: Meaning| match (own.unit, unit_of(own.quantity, &simplified(unit))) {
        (None, _) => true,
        (own, Some(other)) => own != Some(other),
        (_, None) => is_unit_like(unit),
    };
    if !unit.is_empty() && meaning(name).is_none_or(adds) {
        *name = format!("{name} {unit}");
    }
}

/// The column whose `unit` stands in a `column` named like `stress unit`, or just `unit`.
fn column_with_unit_in(names: &[String], column: usize, unit: &str) -> Option<usize> {
    let plain = simplified(&names[column]);

    let subject = words::UNIT_COLUMN
        .split(' ')
        .find_map(|word| plain.strip_suffix(word).or(plain.strip_prefix(word)))?;
    let quantity_of = |column: usize| Some(meaning(&names[column])?.quantity);
    let quantity = match subject {
        "" if unit_of(Stress, &simplified(unit)).is_some() => Stress,
        "" => column.checked_sub(1).and_then(quantity_of).unwrap_or(Stress),
        "t" => Quantity::Temperature,
        _ => meaning(subject).or_else(|| meaning(&plain.replace("unit", "")))?.quantity,
    };
    (0..column).rev().chain(column + 1..names.len()).find(|&at| quantity_of(at) == Some(quantity))
}

fn uncommented(cell: &str) -> &str {
    cell.trim_start_matches(['#', ' '])
}

/// Whether a line of words under `names` is their units, known or not.
fn holds_units(names: &[String], line: &Row) -> bool {
    let pairs =
        || names.iter().zip(&line.cells).filter(|(_, cell)| !cell.is_empty() && *cell != "1");
    let is_unit = |(name, cell): (&String, &String)| {
        cell.starts_with(['(', '['])
            || !cell.starts_with('#')
                && meaning(name).is_some()
                && cell.len() <= LONGEST_UNIT_CELL
                && cell.split(' ').next().is_some_and(is_unit_like)
            || meaning(&format!("{name} {cell}")).is_some_and(|joined| joined.unit.is_some())
    };
    // An unknown unit must not be skipped as a remark, which would stand in the first cell.
    let is_terse =
        line.filled().all(|cell| cell.len() <= LONGEST_UNKNOWN_UNIT && meaning(cell).is_none());
    let mut under_known = names.iter().zip(&line.cells).filter(|(name, _)| meaning(name).is_some());
    under_known.next();
    pairs().any(is_unit)
        || is_terse && !line.cell(0).starts_with('#') && under_known.any(|(_, cell)| cell.len() > 1)
}

/// Whether a line is the `X,Y,X,Y` of a plot digitiser.
pub fn is_digitised(row: &Row) -> bool {
    row.filled().count().is_multiple_of(2)
        && row
            .filled()
            .zip(["x", "y"].into_iter().cycle())
            .all(|(cell, axis)| cell.eq_ignore_ascii_case(axis))
}

/// The lines that could be a header: those with a known name.
pub fn headers<'a>(grid: &'a Grid) -> impl Iterator<Item = Header> + 'a {
    let has_words = |row: &usize| grid.head[*row].filled().any(|cell| number(cell).is_none());
    let rows = (0..grid.head.len().min(MAX_TITLE_LINES + 1)).filter(has_words);
    rows.map(|row| Header::at(grid, row))
        .filter(|header| header.meanings.iter().any(Option::is_some))
}

pub fn is_data(row: &Row) -> bool {
    row.numbers() >= 2 && 2 * row.numbers() >= row.filled().count()
}

/// The first of a run of rows of numbers.
pub fn first_data_row(grid: &Grid) -> Option<usize> {
    (0..grid.head.len()).find(|&row| grid.head[row..].iter().take(DATA_RUN).all(is_data))
}

/// The last header with deformation and load above the numbers: a title may use the same words.
pub fn find(grid: &Grid) -> Option<Header> {
    let mut complete = headers(grid).filter(Header::is_complete);
    let first = complete.next()?;
    let numbers = (first.row..grid.head.len()).find(|&row| is_data(&grid.head[row])).unwrap_or(0);
    Some(complete.take_while(|next| next.row < numbers).last().unwrap_or(first))
}

/// The user's `names` as the header, unless the grid's `own` contradicts them. They may stop short
/// of the columns that a line of words shows.
pub fn named(grid: &Grid, own: Option<&Header>, names: &[String]) -> Result<Option<Header>> {
    let width = |cells: &[String]| {
        cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    };
    let padded = |width: usize| {
        let mut names = names.to_vec();
        names.resize(width.max(names.len()), String::new());
        names
    };
    let Some(own) = own.filter(|_| !names.is_empty()) else {
        let Some(row) = first_data_row(grid).filter(|_| !names.is_empty()) else { return Ok(None) };
        let Row { start, cells, .. } = &grid.head[row];
        let cells = width(cells);
        if cells > names.len() && !grid.head[..row].iter().any(|words| width(&words.cells) == cells)
        {
            return Err(grid.refuse_at(
                *start,
                error!(
                    [Setting::Columns, " names ", names.len(), " columns, but the row has {cells}"],
                    "add a - for each column to skip. If its numbers have decimal commas, \
                     separate the cells with semicolons"
                ),
            ));
        }
        return Ok(Some(Header::new(row, *start, *start, padded(cells))));
    };
    let given = Header::new(own.row, own.place, own.body, padded(own.names.len()));
    let agree = |(own, given): (&Option<Meaning>, &Option<Meaning>)| {
        own.zip(*given).is_none_or(|(own, given)| {
            own.quantity == given.quantity && own.unit.zip(given.unit).is_none_or(|(a, b)| a == b)
        })
    };
    let fits =
        names.len() <= width(&own.names) && own.meanings.iter().zip(&given.meanings).all(agree);
    Ok(fits.then_some(given))
}
