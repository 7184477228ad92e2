//! The rows under a header, as columns of numbers.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::common::{Result, error};
use crate::data::read::cells::grid::{Grid, shown};
use crate::data::read::cells::number::{DecimalMarks, number};
use crate::data::read::labels::facts::{cell_text, is_key};
use crate::data::read::labels::header::Header;
use crate::data::read::labels::vocabulary::is_gap;
use crate::data::read::limits::{MAX_CELLS, MAX_CURVES, MAX_ROWS};

/// Each test may have a block of so many lines of titles.
const MOST_TITLES_PER_TEST: usize = 20;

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

/// Whether a cell is a spreadsheet's error: `#DIV/0!`, `#NAME?` or `#N/A`, in any of its languages.
fn is_error(cell: &str) -> bool {
    let is_not_available = cell.chars().count() == 4 && cell.contains('/');
    cell.starts_with('#')
        && !cell.contains(' ')
        && (cell.ends_with(['!', '?']) || is_not_available || cell.eq_ignore_ascii_case("#NV"))
}

/// Whether a row's first cell makes it a comment. An error starts alike, but stands for a reading.
pub fn is_comment(cell: &str) -> bool {
    cell.starts_with('#') && !is_error(cell)
}

impl Interruption {
    /// Whether a spreadsheet failed to work out its readings, or to show them (`####`).
    pub fn holds_errors(&self) -> bool {
        let is_overflow = |cell: &&String| cell.len() > 2 && cell.bytes().all(|byte| byte == b'#');
        self.cells.iter().filter(is_overflow).count() > 1
            || self.cells.iter().any(|cell| is_error(cell) || cell.starts_with("Err:"))
    }
}

fn trimmed<'a>(cells: &[&'a str], column: usize) -> &'a str {
    cells.get(column).map_or("", |cell| cell.trim_ascii())
}

/// A body while it is being read.
struct Reader<'a> {
    grid: &'a Grid<'a>,
    width: usize,
    wanted: &'a [Wanted],
    labels: &'a [usize],
    marks: DecimalMarks,
    known_labels: HashMap<Vec<String>, u16>,
    /// The current row's numbers.
    values: Vec<f64>,
    body: Body,
}

impl Reader<'_> {
    fn add_row(&mut self, place: usize, cells: &[&str]) -> Result<()> {
        let first = if self.labels.contains(&0) { "" } else { trimmed(cells, 0) };
        if is_comment(first) {
            return self.add_words(place, cells);
        }
        let unreadable = self.parse(place, cells)?;
        // `Temperature, 900` heads a block; it is no reading with a slip in it.
        let is_fact =
            unreadable.is_some() && !is_error(first) && is_key(first.trim_end_matches([':', '=']));
        let is_all_gaps = || {
            cells.iter().all(|cell| is_gap(cell) && !is_error(cell) || cell.trim_ascii().is_empty())
        };
        if unreadable.is_none() && self.values[0].is_nan() && is_all_gaps() {
            return Ok(());
        }
        if is_fact || self.values.iter().all(|value| value.is_nan()) {
            return self.add_words(place, cells);
        }
        self.require_width(place, cells)?;
        if let Some(Wanted { column, name, .. }) = unreadable.map(|index| &self.wanted[index]) {
            let cell = shown(trimmed(cells, *column));
            return Err(self.grid.refuse_at(
                place,
                error!("{name} is `{cell}`: that is not a number", "correct it or remove the row")
                    .with_value(&cell),
            ));
        }
        if !self.labels.is_empty() {
            self.add_label(place, cells)?;
        }
        self.body.places.push(place);
        self.body
            .numbers
            .iter_mut()
            .zip(&self.values)
            .for_each(|(column, &value)| column.push(value));
        Ok(())
    }

    /// Fills `values`, and returns the first wanted column that holds neither a number nor a gap.
    fn parse(&mut self, place: usize, cells: &[&str]) -> Result<Option<usize>> {
        let mut unreadable = None;
        for (index, (value, wanted)) in self.values.iter_mut().zip(self.wanted).enumerate() {
            let cell = trimmed(cells, wanted.column);
            let parsed = self.marks.parse(cell, place).map_err(|(earlier, other)| {
                let (name, cell, line) = (&wanted.name, shown(cell), self.grid.line_at(*earlier));
                self.grid.refuse_at(
                    place,
                    error!(
                        "{name} is `{cell}`: line {line} has `{other}`, so one of point and comma \
                         may separate thousands",
                        "save the numbers with one decimal mark and no grouping"
                    ),
                )
            })?;
            *value = parsed.unwrap_or(f64::NAN);
            if parsed.is_none() && !cell.is_empty() && !(wanted.may_have_gaps && is_gap(cell)) {
                unreadable.get_or_insert(index);
            }
        }
        Ok(unreadable)
    }

    /// Refuses a row whose cells may not stand under their names.
    fn require_width(&self, place: usize, cells: &[&str]) -> Result<()> {
        let surplus = cells.iter().skip(self.width).rposition(|cell| number(cell.trim()).is_some());
        let filled = || cells.iter().filter(|cell| !cell.trim_ascii().is_empty()).count();
        let (count, remedy) = match surplus {
            Some(last) => (
                self.width + last + 1,
                "if its numbers have decimal commas, separate the cells with semicolons",
            ),
            None if self.grid.is_spaced() && filled() < self.width => {
                (filled(), "spaces cannot show which are missing, so separate the cells with tabs")
            }
            None => return Ok(()),
        };
        Err(self.grid.refuse_at(
            place,
            error!(["the row has {count} cells under a header of ", self.width], "{remedy}"),
        ))
    }

    fn add_words(&mut self, place: usize, cells: &[&str]) -> Result<()> {
        let Body { interruptions, places, .. } = &mut self.body;
        if interruptions.len() > MOST_TITLES_PER_TEST * MAX_CURVES {
            return Err(self.grid.refuse_at(
                place,
                error!("too many rows hold words", "check the separator and the decimal mark"),
            ));
        }
        let has_words = cells.iter().any(|cell| cell.contains(char::is_alphanumeric));
        if has_words || cells.iter().filter(|cell| cell.starts_with("###")).count() > 1 {
            let cells = cells.iter().map(|cell| cell.trim().to_owned()).collect();
            interruptions.push(Interruption { row: places.len(), place, cells });
        }
        Ok(())
    }

    /// A row that only leaves out labels has those of the row above.
    fn add_label(&mut self, place: usize, cells: &[&str]) -> Result<()> {
        let Body { labels, label_of, .. } = &mut self.body;
        let own = || self.labels.iter().map(|&column| trimmed(cells, column));
        let goes_on = |&last: &u16| {
            own().zip(&labels[usize::from(last)]).all(|(own, above)| own.is_empty() || own == above)
        };
        let label = label_of.last().copied().filter(goes_on).unwrap_or_else(|| {
            let entry = self
                .known_labels
                .entry(own().map(|cell| cell_text(cell).nfkc().collect()).collect());
            *entry.or_insert_with(|| {
                labels.push(own().map(String::from).collect());
                (labels.len() - 1) as u16
            })
        });
        label_of.push(label);
        if labels.len() > MAX_CURVES {
            return Err(self.grid.refuse_at(
                place,
                error!("the table names over {MAX_CURVES} tests", "give each test one name"),
            ));
        }
        Ok(())
    }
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
        let lines = grid.lines_after(start);
        if lines > most {
            return Err(grid.refuse(error!(
                "the table is over the limit of {most} rows",
                "thin it out or split it"
            )));
        }
        let mut reader = Reader {
            grid,
            width,
            wanted,
            labels,
            marks: DecimalMarks::default(),
            known_labels: HashMap::new(),
            values: vec![0.0; wanted.len()],
            body: Self {
                places: Vec::with_capacity(lines + 1),
                numbers: wanted.iter().map(|_| Vec::with_capacity(lines + 1)).collect(),
                ..Self::default()
            },
        };
        grid.for_each_row(start, |place, cells| reader.add_row(place, cells))?;
        if !reader.body.places.is_empty() {
            return Ok(reader.body);
        }
        Err(match reader.body.interruptions.first() {
            Some(Interruption { place, cells, .. }) => {
                let row = shown(&cells.join(" "));
                grid.refuse_at(
                    *place,
                    error!("`{row}` is not a row of numbers, and none follows", "correct it"),
                )
            }
            None => grid.refuse_at(
                start.saturating_sub(3),
                error!("no rows follow the header", "add the measurements"),
            ),
        })
    }

    /// Requires that no words stand among the rows, where they could start another table.
    pub fn require_unbroken(&self, grid: &Grid) -> Result<()> {
        match self.interruptions.iter().find(|words| (1..self.places.len()).contains(&words.row)) {
            Some(words) => Err(grid.refuse_at(
                words.place,
                error!(
                    ["`", shown(words.cells.join(" ").trim()), "` interrupts the table"],
                    "put each table in a sheet or file of its own"
                ),
            )),
            None => Ok(()),
        }
    }

    /// Requires each column of units, read as the last of its labels, to hold one unit.
    pub fn require_steady_units(&self, grid: &Grid, header: &Header) -> Result<()> {
        let units = |label: u16| self.labels[usize::from(label)].iter().rev();
        let change = |(&label, &place): (&u16, &usize)| {
            let mut pairs = units(label).zip(units(0)).zip(header.unit_columns.iter().rev());
            let ((unit, first), &column) =
                pairs.find(|((unit, first), _)| !unit.is_empty() && unit != first)?;
            let [name, unit, first] = [&header.names[column], unit, first].map(|text| shown(text));
            Some(grid.refuse_at(
                place,
                error!(
                    "{name} changes from `{first}` to `{unit}`",
                    "give each unit a file or sheet of its own"
                ),
            ))
        };
        self.label_of.iter().zip(&self.places).find_map(change).map_or(Ok(()), Err)
    }

    /// Requires a number in every row of a column.
    pub fn require_filled(&self, grid: &Grid, values: &[f64], name: &str) -> Result<()> {
        match values.iter().position(|value| value.is_nan()) {
            Some(row) => Err(grid.refuse_at(
                self.places[row],
                error!("{name} is empty", "fill it in or remove the row"),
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
