//! From a grid to tests: finds the header, and with it the layout.

mod long;
mod rows;
mod wide;

use super::draft::Draft;
use super::facts::{Facts, Key, key};
use super::grid::{Grid, Row, number, shown};
use super::limits::MAX_TITLE_LINES;
use super::manifest::{self, Entry};
use super::phrases::{self, Phrase};
use super::vocabulary::{Meaning, Quantity, is_transformed, meaning, meaning_within};
use super::{Notes, ReadSettings, TIDY_HEADER};
use crate::{Error, Result};

use Quantity::{Force, Strain, Stress, Stroke, Torque, Twist};

/// What a grid turned out to hold.
pub enum Content {
    Tests(Vec<Draft>),
    /// Facts about tests in other files.
    Index(Vec<Entry>),
    /// No table of numbers, but perhaps a form; and what to say if it is all there is.
    Words(Box<Facts>, Error),
}

/// Where a grid stands, and what reading it has noticed.
pub struct Context<'a> {
    pub grid: &'a Grid<'a>,
    pub settings: &'a ReadSettings,
    pub file: &'a str,
    /// What the names of the sheet, the file and its folder say.
    pub said: Phrase,
    pub notes: &'a mut Notes,
}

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

    fn has(&self, quantity: Quantity) -> bool {
        self.columns(quantity).next().is_some()
    }

    fn is_complete(&self) -> bool {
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

/// The lines that could be a header: those with a known name.
pub fn headers<'a>(grid: &'a Grid) -> impl Iterator<Item = Header> + 'a {
    let has_words = |row: &usize| grid.head[*row].filled().any(|cell| number(cell).is_none());
    let rows = (0..grid.head.len().min(MAX_TITLE_LINES + 1)).filter(has_words);
    rows.map(|row| Header::at(grid, row))
        .filter(|header| header.meanings.iter().any(Option::is_some))
}

fn is_data(row: &Row) -> bool {
    row.numbers() >= 2 && 2 * row.numbers() >= row.filled().count()
}

/// The first of a run of rows of numbers.
fn first_data_row(grid: &Grid) -> Option<usize> {
    (0..grid.head.len()).find(|&row| grid.head[row..].iter().take(3).all(is_data))
}

impl Context<'_> {
    /// Adds what the lines above `row` say, which overrides the names.
    fn read_titles(&mut self, row: usize) {
        let line = |row: &Row| {
            let text = self.grid.text_of(row);
            // The separator of the numbers may fall anywhere in a remark.
            if text.contains([':', '=']) {
                vec![text.trim_end_matches([',', ';']).replace(":,", ":").replace('"', "")]
            } else {
                row.cells.clone()
            }
        };
        let lines: Vec<Vec<String>> = self.grid.head[..row].iter().map(line).collect();
        let titles = phrases::read_lines(lines.iter().map(Vec::as_slice), true);
        let named = &self.said.stated.clone();
        let temperatures =
            titles.temperature.zip(named.temperature).filter(|(title, _)| title.unit.is_some());
        if temperatures.is_some_and(|(a, b)| (a.celsius(None) - b.celsius(None)).abs() > 1.0)
            || titles.rate.zip(named.rate).is_some_and(|(a, b)| (a / b - 1.0).abs() > 0.01)
        {
            self.note(
                "the name and the header lines give different conditions; the header's are used",
            );
        }
        // A header's bare 1173 is explained by the name's 1173K.
        let explained = named
            .temperature
            .filter(|name| titles.temperature.is_some_and(|title| title.value == name.value));
        self.said.stated =
            Facts { temperature: explained.or(titles.temperature), ..titles }.or(named);
    }

    fn origin(&self) -> String {
        if self.grid.sheet.is_empty() {
            self.file.to_owned()
        } else {
            format!("{} {}", self.file, self.grid.sheet)
        }
    }

    fn note(&mut self, text: impl Into<String>) {
        let origin = self.origin();
        self.notes.add(&origin, text);
    }

    /// A test of this grid with its two main series.
    fn draft(
        &self,
        meanings: [Meaning; 2],
        [deformation, load]: [Vec<f64>; 2],
        own: Phrase,
    ) -> Draft {
        Draft {
            path: self.grid.path.to_owned(),
            file: self.file.to_owned(),
            origin: self.origin(),
            name: String::new(),
            said: Phrase {
                stated: own.stated.or(&self.said.stated),
                bare: own.bare.or(&self.said.bare),
                family: self.said.family.clone(),
            },
            meanings,
            deformation,
            load,
            negative: false,
            is_record: false,
            times: Vec::new(),
            rates: Vec::new(),
            forces: Vec::new(),
            strokes: Vec::new(),
            thermocouples: Vec::new(),
            programmed: None,
        }
    }
}

/// Why no layout fits.
fn refusal(grid: &Grid) -> Error {
    let needed = TIDY_HEADER.join(",");
    let Some(header) = headers(grid)
        .min_by_key(|header| std::cmp::Reverse(header.meanings.iter().flatten().count()))
    else {
        return grid.error(match first_data_row(grid) {
            _ if grid.head.is_empty() => format!("the file is empty; it needs the header {needed} and rows of numbers"),
            Some(_) => format!("no line names the columns in words that are known; add a header such as {needed}, or name them in their order with --columns, such as --columns rate,temperature_K,strain,stress_MPa"),
            None => format!("no line names the columns; it needs a header such as {needed} and rows of numbers"),
        });
    };
    let transformed: Vec<String> =
        header.names.iter().filter(|name| is_transformed(name)).map(|name| shown(name)).collect();
    let problem = if header.has(Torque) || header.has(Twist) {
        "torque and twist are not converted, as that needs the rate and strain exponents; add columns of equivalent strain and stress".to_owned()
    } else if !transformed.is_empty() {
        format!(
            "`{}`: transformed or normalised values, from which stress in MPa cannot be recovered; give the measurements themselves",
            transformed.join("`, `")
        )
    } else {
        let missing = if header.has(Stress) || header.has(Force) {
            "strain (or stroke_mm)"
        } else {
            "stress_MPa (or force_kN)"
        };
        format!(
            "no column is named {missing} in a known unit; the header has {}. Rename the column, or name them all with --columns",
            header.listed()
        )
    };
    grid.error_at(header.place, problem)
}

pub fn read(mut context: Context) -> Result<Content> {
    let grid = context.grid;
    // The last such line above the numbers: a title may mention the same words.
    let mut complete = headers(grid).filter(Header::is_complete);
    let first = complete.next();
    let numbers = first
        .as_ref()
        .and_then(|first| (first.row..grid.head.len()).find(|&row| is_data(&grid.head[row])));
    let mut header = complete
        .take_while(|next| numbers.is_some_and(|numbers| next.row < numbers))
        .last()
        .or(first);
    if header.is_none() {
        if let Some(entries) = manifest::index(grid, false)? {
            return Ok(Content::Index(entries));
        }
        if let (false, Some(row)) = (context.settings.columns.is_empty(), first_data_row(grid)) {
            let (start, names) = (grid.head[row].start, context.settings.columns.clone());
            header = Some(Header::new(row, start, start, names));
            context.notes.used.columns = true;
        }
    }
    if let Some(header) = header {
        if wide::is_side_by_side(grid, &header) {
            return wide::side_by_side(&mut context, &header).map(Content::Tests);
        }
        context.read_titles(header.row);
        return long::read(&mut context, &header).map(Content::Tests);
    }
    if let Some(tests) = wide::table(&mut context)? {
        return Ok(Content::Tests(tests));
    }
    if grid.head.iter().filter(|row| is_data(row)).count() * 2 > grid.head.len() {
        return Err(refusal(grid));
    }
    let form = phrases::read_lines(grid.head.iter().map(|row| row.cells.as_slice()), false);
    // On a form, the cell beside `Material` is as often a heading.
    Ok(Content::Words(Box::new(Facts { material: None, ..form }), refusal(grid)))
}

/// The columns that label tests, with what each says.
fn label_columns(grid: &Grid, header: &Header) -> Vec<(usize, Key)> {
    let sample: Vec<&Row> =
        grid.head.iter().filter(|row| row.start >= header.body).take(12).collect();
    let is_signal = |column: usize| {
        let changes = sample.windows(2).filter(|pair| {
            pair[0].cell(column) != pair[1].cell(column) && number(pair[1].cell(column)).is_some()
        });
        2 * changes.count() > sample.len()
    };
    let unknown = (0..header.names.len())
        .filter(|&column| header.meanings[column].is_none() && !is_signal(column));
    unknown.filter_map(|column| Some((column, key(&header.names[column])?))).collect()
}

/// Whether a grid is plainly meant as readings, so that a fault in it may not be passed over.
pub fn has_header(grid: &Grid) -> bool {
    headers(grid).any(|header| header.is_complete()) || wide::find_top(grid).is_some()
}
