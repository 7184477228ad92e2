//! Finds the lines that name a table's columns.

use crate::lab::grid::{Grid, Row, shown};
use crate::lab::limits::MAX_TITLE_LINES;
use crate::lab::number::number;
use crate::lab::vocabulary::{Meaning, Quantity, meaning, meaning_within};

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

    /// The line `row` as a header, with the line of units under it if there is one.
    pub fn at(grid: &Grid, row: usize) -> Self {
        let line = &grid.head[row];
        let bare = |cell: &str| cell.trim_start_matches(['#', ' ']).to_owned();
        let mut names: Vec<String> = line.cells.iter().map(|cell| bare(cell)).collect();
        if is_digitised(line) {
            let axis = |name: &String| {
                if name.is_empty() {
                    ""
                } else if name.eq_ignore_ascii_case("x") {
                    "strain"
                } else {
                    "stress"
                }
            };
            return Self::new(
                row,
                line.start,
                line.end,
                names.iter().map(|name| axis(name).to_owned()).collect(),
            );
        }
        // The line above may hold the names' first words, or their units.
        for (name, above) in
            names.iter_mut().zip(grid.head[..row].last().iter().flat_map(|above| &above.cells))
        {
            if !above.is_empty()
                && number(above).is_none()
                && let Some(own) = meaning(name)
            {
                let joined = [format!("{above} {name}"), format!("{name} {above}")];
                let adds = |joined: &String| {
                    meaning(joined)
                        .is_some_and(|found| found != own && found.quantity == own.quantity)
                };
                *name = joined.into_iter().find(adds).unwrap_or(std::mem::take(name));
            }
        }
        let is_unit = |(name, unit): (&String, &String)| {
            meaning(&format!("{name} {unit}")).is_some_and(|joined| joined.unit.is_some())
                || unit.starts_with(['(', '['])
        };
        let holds_units = |next: &&Row| {
            let words_under_names = (0..names.len())
                .filter(|&column| meaning(&names[column]).is_some())
                .map(|column| next.cell(column));
            next.filled().all(|cell| number(cell).is_none() || cell == "1")
                && (names.iter().zip(&next.cells).any(|pair| pair.1 != "1" && is_unit(pair))
                    // An unknown unit must not be skipped as a remark.
                    || next.filled().all(|cell| cell.len() < 9 && meaning(cell).is_none()) && words_under_names.skip(1).any(|cell| cell.len() > 1) && !next.cell(0).starts_with('#'))
        };
        let units = grid.head.get(row + 1).filter(holds_units);
        for (name, unit) in names.iter_mut().zip(units.iter().flat_map(|units| &units.cells)) {
            if !unit.is_empty() && meaning(name).is_none_or(|own| own.unit.is_none()) {
                *name = format!("{name} {}", bare(unit));
            }
        }
        Self::new(row, line.start, units.unwrap_or(line).end, names)
    }

    pub fn columns(&self, quantity: Quantity) -> impl Iterator<Item = (usize, Meaning)> {
        let known = self
            .meanings
            .iter()
            .enumerate()
            .filter_map(|(column, meaning)| Some((column, (*meaning)?)));
        known.filter(move |(_, meaning)| meaning.quantity == quantity)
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
