//! Finds the lines that name a table's columns.

use crate::lab::grid::{Grid, Row, shown};
use crate::lab::limits::MAX_TITLE_LINES;
use crate::lab::number::number;
use crate::lab::vocabulary::{Meaning, PER_CENT, Quantity, meaning, meaning_within};

use Quantity::{Force, Strain, Stress, Stroke};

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
}

impl Header {
    fn new(row: usize, place: usize, body: usize, names: Vec<String>) -> Self {
        let meanings = names.iter().map(|name| Some(meaning_within(name)?.0)).collect();
        Self { row, place, body, names, meanings }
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
        let is_words = |row: &&Row| row.filled().all(|cell| number(cell).is_none() || cell == "1");
        let below: Vec<&Row> = grid.head[row + 1..].iter().take(3).take_while(is_words).collect();
        let units = below.first().filter(|next| holds_units(&names, next));
        for (name, unit) in names.iter_mut().zip(units.iter().flat_map(|units| &units.cells)) {
            if !unit.is_empty() && meaning(name).is_none_or(|own| own.unit.is_none()) {
                *name = format!("{name} {}", uncommented(unit));
            }
        }
        // Other lines count only where they add a unit or a word such as `true`.
        for other in grid.head[..row].last().into_iter().chain(below.iter().copied()) {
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
                    *name = joined.into_iter().find(adds).unwrap_or(std::mem::take(name));
                }
            }
        }
        Self::new(row, line.start, units.map_or(line.end, |units| units.end), names)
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
            .take(14)
            .map(|name| shown(name))
            .collect();
        format!("`{}`", names.join("`, `"))
    }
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
            || meaning(&format!("{name} {cell}")).is_some_and(|joined| joined.unit.is_some())
    };
    // An unknown unit must not be skipped as a remark, which would stand in the first cell.
    let is_terse = line.filled().all(|cell| cell.len() < 9 && meaning(cell).is_none());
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
    (0..grid.head.len()).find(|&row| grid.head[row..].iter().take(3).all(is_data))
}

/// The last header with deformation and load above the numbers: a title may use the same words.
pub fn find(grid: &Grid) -> Option<Header> {
    let mut complete = headers(grid).filter(Header::is_complete);
    let first = complete.next()?;
    let numbers = (first.row..grid.head.len()).find(|&row| is_data(&grid.head[row])).unwrap_or(0);
    Some(complete.take_while(|next| next.row < numbers).last().unwrap_or(first))
}

/// The user's `names` as the header, unless the grid's `own` needs no help or contradicts them.
pub fn named(grid: &Grid, own: Option<&Header>, names: &[String]) -> Option<Header> {
    let Some(own) = own else {
        let row = first_data_row(grid).filter(|_| !names.is_empty())?;
        return Some(Header::new(row, grid.head[row].start, grid.head[row].start, names.to_vec()));
    };
    let given = Header::new(own.row, own.place, own.body, names.to_vec());
    let agree = |(own, given): (&Option<Meaning>, &Option<Meaning>)| {
        own.zip(*given).is_none_or(|(own, given)| own.quantity == given.quantity)
    };
    let width = own.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    (names.len() == width && own.meanings.iter().zip(&given.meanings).all(agree)).then_some(given)
}
