//! Stage 4: a grid to drafts of tests, by the layout that its header shows.

pub mod body;
mod columns;
pub mod draft;
mod handbook;
mod long;
mod records;
mod refusal;
pub(crate) mod rows;
mod side_by_side;
mod tags;

use body::Body;
use draft::{Draft, LabelSource, label_all};
use refusal::refusal;

use super::ReadSettings;
use super::cells::grid::{Grid, Row};
use super::labels::facts::{Degrees, Facts, scale};
use super::labels::header::{self, Header, is_data};
use super::labels::manifest::{self, Entry};
use super::labels::phrases::{self, Phrase};
use super::labels::terms::{Quantity, Sense};
use super::labels::titles::{TitleUnits, is_named_nominal, mentions_nominal};
use super::labels::vocabulary::{Meaning, meaning};
use super::notes::Notes;
use crate::Error;
use crate::common::{Result, Text, error};

/// A row of readings has over this many digits to a letter.
const DIGITS_PER_LETTER: usize = 4;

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
    grid: &'a Grid<'a>,
    settings: &'a ReadSettings,
    file: &'a str,
    /// What the names of the sheet and the file say.
    named: Phrase,
    /// What the lines above the table say.
    titles: Facts,
    speaks_of_nominal: bool,

    hint: String,
    /// What titles such as `stress in ksi` give columns without a unit.
    units: TitleUnits,
    notes: &'a mut Notes,
}

impl Context<'_> {
    /// Notes what the lines above `row` say of the tests.
    fn read_titles(&mut self, row: usize) {
        let mut lines = Vec::new();
        for row in &self.grid.head[..row] {
            let text = self.grid.text_of(row);
            // The separator of the numbers may fall anywhere in a remark, or part a key from its
            // value.
            let is_remark = text.contains([':', '=', '：']);
            if is_remark {
                lines.push(vec![
                    text.trim_end_matches([',', ';']).replace('"', "").replace(":,", ":"),
                ]);
            }
            let splits_value =
                row.cells.iter().take(1).any(|cell| cell.ends_with(|c: char| c.is_ascii_digit()));
            if !is_remark || !self.grid.is_spaced() && !splits_value {
                lines.push(row.cells.clone());
            }
        }
        self.titles = phrases::read_lines(lines.iter().map(Vec::as_slice), true);
    }

    /// Notes the units that the lines above `row` give.
    fn read_units(&mut self, row: usize) {
        for row in &self.grid.head[..row] {
            self.units.read(&row.cells);
            self.speaks_of_nominal |= mentions_nominal(self.grid.text_of(row));
        }
    }

    /// Notes what the words among and under the rows say of the columns, and lists failed rows.
    fn read_footnotes(&mut self, body: &Body) {
        let (failed, words): (Vec<_>, Vec<_>) =
            body.interruptions.iter().partition(|row| row.holds_errors());
        let is_header =
            |cells: &[String]| cells.iter().filter_map(|cell| meaning(cell)).count() > 1;
        for row in words.iter().filter(|row| !is_header(&row.cells)) {
            let text = row.cells.join(" ");
            self.units.read(&row.cells);
            self.speaks_of_nominal |= mentions_nominal(&text);
        }
        if let [first, ..] = failed[..] {
            self.note(format!(
                "rows of spreadsheet errors are skipped: {}, the first at line {}",
                failed.len(),
                self.grid.line_at(first.place)
            ));
        }
    }

    /// A column's meaning, with the unit that the titles give it if it has none.
    fn with_unit(&self, meaning: Meaning) -> Result<Meaning> {
        let is_settled = match meaning.quantity {
            Quantity::Stress => self.settings.stress_unit.is_some(),
            Quantity::Strain => self.settings.strain_unit.is_some(),
            Quantity::Temperature => self.settings.temperature_unit.is_some(),
            _ => false,
        };
        match self.units.apply(meaning) {
            Err(_) if is_settled => Ok(meaning),
            outcome => outcome.map_err(|problem| self.grid.refuse(problem)),
        }
    }

    /// A note that may also explain why a condition is missing.
    fn remark(&mut self, text: String) {
        self.hint += &format!(" ({text})");
        self.note(text);
    }

    fn origin(&self) -> String {
        if self.grid.sheet.is_empty() {
            self.file.to_owned()
        } else {
            format!("{} {}", self.file, self.grid.sheet)
        }
    }

    fn note(&mut self, text: impl Into<Text>) {
        let origin = self.origin();
        self.notes.add(&origin, text);
    }

    /// A test of this grid with its two main series.
    fn draft(
        &self,
        meanings: [Meaning; 2],
        [deformation, load]: [Vec<f64>; 2],
        mut own: Phrase,
    ) -> Draft {
        let [unit, rate_unit] = [Quantity::Temperature, Quantity::Rate]
            .map(|quantity| self.units.apply(Meaning::plain(quantity)).map(|stated| stated.unit));

        let unit = unit.unwrap_or_default();
        // Under a title in another unit, a bare number is no rate in 1/s.
        let per_second = rate_unit.map(|unit| scale(unit).unwrap_or(1.0)).ok();
        let mut bare_rate = own.bare.rate.or(self.named.bare.rate);
        if per_second != Some(1.0) {
            let labelled = own.bare.rate.zip(per_second).map(|(rate, unit)| rate * unit);
            (own.stated.rate, bare_rate) = (own.stated.rate.or(labelled), None);
        }
        let mut bare = Facts { rate: bare_rate, ..own.bare.clone().or(&self.named.bare) };
        for degrees in [&mut own.stated.temperature, &mut bare.temperature].into_iter().flatten() {
            degrees.unit = degrees.unit.or(Degrees::new(0.0, unit).unit);
        }
        let is_collected = own.stated.rate.or(own.bare.rate).is_some();
        let doubted = |meaning: Meaning| match meaning {
            Meaning {
                quantity: Quantity::Strain | Quantity::Stress,
                sense: Sense::Unstated,
                ..
            } if self.speaks_of_nominal => Meaning { sense: Sense::Doubtful, ..meaning },
            _ => meaning,
        };
        Draft {
            path: self.grid.path.to_owned(),
            file: self.file.to_owned(),
            origin: self.origin(),
            name: String::new(),
            labels: vec![(LabelSource::Table, own.stated)],
            bare,
            family: self.named.family.clone(),
            tags: Vec::new(),
            meanings: meanings.map(doubted),
            deformation,
            load,
            negative: false,
            is_record: false,
            is_collected,

            hint: self.hint.clone(),
            sheet: self.grid.sheet.clone(),
            times: Vec::new(),
            rates: Vec::new(),
            forces: Vec::new(),
            strokes: Vec::new(),
            thermocouples: Vec::new(),
            rate_sense: None,
            programmed: None,
            later: Vec::new(),
            relaxation: Vec::new(),
        }
    }
}

/// What the grid of a `file` holds. `named` is what the file's name says.
pub fn read(
    grid: &Grid,
    file: &str,
    named: &Phrase,
    settings: &ReadSettings,
    notes: &mut Notes,
) -> Result<Content> {
    if grid.is_binary() {
        return Err(grid.refuse(error!(
            "it is no text that can be read",
            "save it as CSV in UTF-8, or as .xlsx"
        )));
    }
    let sheet = phrases::read(&grid.sheet);
    let mut context = Context {
        grid,
        settings,
        file,
        named: Phrase {
            stated: sheet.stated.clone().or(&named.stated),
            bare: sheet.bare.or(&named.bare),
            ..named.clone()
        },
        titles: Facts::default(),
        speaks_of_nominal: is_named_nominal(file) || is_named_nominal(&grid.sheet),
        hint: String::new(),
        units: TitleUnits::default(),
        notes,
    };
    let own = header::find(grid);
    if own.is_none()
        && let Some(entries) = manifest::index(grid, false)?
    {
        return Ok(Content::Index(entries));
    }
    if let Some(mut tests) = tests(&mut context, own)? {
        label_all(&mut tests, LabelSource::Header, &context.titles);
        label_all(&mut tests, LabelSource::Sheet, &sheet.stated);
        return Ok(Content::Tests(tests));
    }
    if grid.head.iter().filter(|row| has_readings(row)).count() * 2 > grid.head.len() {
        return Err(refusal(grid));
    }
    let form = phrases::read_lines(grid.head.iter().map(|row| row.cells.as_slice()), false);
    // On a form, the cell beside `Material` is as often a heading.
    Ok(Content::Words(Box::new(Facts { material: None, ..form }), refusal(grid)))
}

/// The tests of a grid, by whichever layout fits. `own` is its header, if it has one.
fn tests(context: &mut Context, own: Option<Header>) -> Result<Option<Vec<Draft>>> {
    let grid = context.grid;
    let named = header::named(grid, own.as_ref(), &context.settings.columns)?;
    context.notes.used.columns |= named.is_some();
    let Some(header) = named.or(own) else { return handbook::read(context) };
    if header::is_digitised(&grid.head[header.row]) {
        context.note("X is read as strain, and Y as stress");
    }
    if side_by_side::fits(grid, &header) {
        return side_by_side::read(context, &header).map(Some);
    }
    context.read_titles(header.row);
    context.read_units(header.row);
    long::read(context, &header).map(Some)
}

/// Whether a row is mostly digits, even if they could not be split into numbers.
fn has_readings(row: &Row) -> bool {
    let count = |test: fn(&char) -> bool| row.filled().flat_map(str::chars).filter(test).count();
    is_data(row)
        || count(char::is_ascii_digit) > DIGITS_PER_LETTER * count(|c| c.is_alphabetic()).max(1)
}

/// Whether a grid is plainly meant as readings, so that a fault in it may not be passed over.
pub fn has_header(grid: &Grid) -> bool {
    header::find(grid).is_some() || handbook::find_top(grid).is_some()
}
