//! The part that each column plays in a table with one reading per row.

use super::Context;
use super::body::fill_down;
use super::draft::{Channel, Draft, bridge_gaps};
use super::rows::Series;
use crate::common::numeric::{distinct, quantile};
use crate::common::{Result, Setting, error};
use crate::data::read::cells::grid::{Grid, Row, shown};
use crate::data::read::cells::number::number;
use crate::data::read::labels::facts::{Degrees, Facts, key, scale};
use crate::data::read::labels::header::Header;
use crate::data::read::labels::terms::Quantity::{
    Force, Rate, Strain, Stress, Stroke, Temperature, Time,
};
use crate::data::read::labels::terms::{Key, Quantity, Sense};
use crate::data::read::labels::vocabulary::Meaning;

/// A shorter table with times is no machine's record.
pub const RECORD_ROWS: usize = 20;

/// A thermocouple is read seldom and interpolated, so it seems to warm this long before a hit, in
/// s.
const THERMOCOUPLE_LEAD: f64 = 0.03;
/// Steps under these, in C and in ln rate, are a signal's; a test matrix has wider ones.
const SIGNAL_STEP: [f64; 2] = [8.0, 0.2];
/// A reading longer before the hit than this, in s, is of another stage.
const STALE_READING: f64 = 0.5;
/// What holds of this share of the rows holds of the table.
const MOSTLY: f64 = 0.8;
/// So many steps show a signal by their size, and by their variety; more are not looked at.
const LEAST_STEPS: usize = 5;
const LEAST_NOISY_STEPS: usize = 200;
const MOST_STEPS: usize = 10_000;
/// A column of labels is told from a signal by so many rows.
const LABEL_SAMPLE: usize = 12;

pub struct Column<'a> {
    pub name: &'a str,
    pub meaning: Meaning,
    pub values: Vec<f64>,
}

impl Column<'_> {
    pub fn gather(&self, rows: &[usize]) -> Vec<f64> {
        let unit = scale(self.meaning.unit).unwrap_or(1.0);
        rows.iter().map(|&row| self.values[row] * unit).collect()
    }
}

/// The column that says most about a quantity.
fn best(context: &Context, header: &Header, quantity: Quantity) -> Result<Option<usize>> {
    let mut equals = header.best_columns(quantity).into_iter().map(|(column, _)| column);
    match (equals.next(), equals.next()) {
        (Some(a), Some(b)) if matches!(quantity, Strain | Stress) => Err(context.grid.refuse_at(
            header.place,
            error!(
                [
                    "`",
                    shown(&header.names[a]),
                    "` and `",
                    shown(&header.names[b]),
                    "` could both be the ",
                    if quantity == Strain { "strain" } else { "stress" }
                ],
                ["rename one, or name the columns with ", Setting::Columns]
            ),
        )),
        (first, _) => Ok(first),
    }
}

/// Whether a column of conditions is written as `900 C` or `0.1/s`, and so holds labels.
fn has_units_in_cells(grid: &Grid, header: &Header, column: usize) -> bool {
    let rows = grid.head.iter().filter(|row| row.start >= header.body && row.numbers() > 1);
    let first = rows
        .map(|row| row.cell(column))
        .next()
        .filter(|cell| !cell.is_empty() && number(cell).is_none());
    first
        .zip(key(&header.names[column]))
        .is_some_and(|(cell, key)| key.is_measured() && Facts::default().set(key, cell).is_ok())
}

/// The columns to read, deformation and load first.
pub fn choose(context: &Context, header: &Header) -> Result<Vec<usize>> {
    let [strain, stress, stroke, force, time] =
        [Strain, Stress, Stroke, Force, Time].map(|quantity| best(context, header, quantity));
    let (stroke, force) = (stroke?, force?);
    let mut chosen: Vec<usize> = match (strain?, stress?) {
        (_, None) | (None, _) if stroke.is_some() && force.is_some() => [stroke, force],
        (strain, stress) => [strain.or(stroke), stress.or(force)],
    }
    .into_iter()
    .flatten()
    .collect();
    if chosen.len() < 2 {
        return Err(context.grid.refuse(error!(
            [Setting::Columns, " lacks a column"],
            "it must name strain and stress, or stroke and force"
        )));
    }
    let is_unitless = |column: &&usize| {
        matches!(
            header.meanings[**column],
            Some(Meaning { quantity: Force | Stroke, unit: None, .. })
        )
    };
    let unitless: Vec<String> =
        chosen.iter().filter(is_unitless).map(|&column| shown(&header.names[column])).collect();
    if !unitless.is_empty() {
        return Err(context.grid.refuse_at(
            header.place,
            error!(
                ["nothing gives the unit of `", unitless.join("` or of `"), "`"],
                [
                    "add it to the name, as in force_kN and stroke_mm, or name the columns so \
                     with ",
                    Setting::Columns
                ]
            ),
        ));
    }
    // A side column may hold a clock time or a word.
    let sample = || {
        context
            .grid
            .head
            .iter()
            .filter(|row| row.start >= header.body && number(row.cell(chosen[1])).is_some())
    };
    let is_numeric = |column: &usize| {
        let is_word =
            |row: &&Row| !row.cell(*column).is_empty() && number(row.cell(*column)).is_none();
        2 * sample().filter(is_word).count() <= sample().count()
    };
    let sides: Vec<usize> = [time?, force, stroke]
        .into_iter()
        .flatten()
        .filter(|column| !chosen.contains(column))
        .filter(is_numeric)
        .collect();
    chosen.extend(sides);
    let conditions = header.columns(Temperature).chain(header.columns(Rate));
    chosen.extend(
        conditions
            .map(|(column, _)| column)
            .filter(|&column| !has_units_in_cells(context.grid, header, column)),
    );
    Ok(chosen)
}

/// Whether a temperature or rate changes within tests, rather than from one test to the next.
fn is_signal(column: &Column, deformation: &Series, times: Option<&Column>) -> bool {
    let values = &column.values;
    let mostly = |holds: &dyn Fn(usize) -> bool| {
        (1..values.len()).filter(|&row| holds(row)).count() as f64 > MOSTLY * values.len() as f64
    };
    let changes = || (1..values.len()).filter(|&row| (values[row] - values[row - 1]).abs() > 0.0);
    if let Some(Column { values: times, .. }) = times
        && mostly(&|row| times[row] >= times[row - 1])
    {
        // In a record, the next test restarts the clock or the strain.
        let reset = deformation.reset();
        let goes_on = |&row: &usize| {
            times[row] > times[row - 1]
                && (deformation.at(row) - deformation.at(row - 1)).abs() <= reset
        };
        let has_gaps = || {
            values.iter().any(|value| value.is_nan())
                && distinct(values.iter().copied().filter(|value| !value.is_nan())).len()
                    > RECORD_ROWS
        };
        return changes().any(|row| goes_on(&row)) || has_gaps();
    }
    let step = |row: usize| match column.meaning.quantity {
        Temperature => (values[row] - values[row - 1]).abs() / SIGNAL_STEP[0],
        _ => (values[row] / values[row - 1]).abs().ln().abs() / SIGNAL_STEP[1],
    };
    let advances = |row: usize| deformation.at(row) > deformation.at(row - 1);
    let steps: Vec<f64> =
        changes().filter(|&row| advances(row)).map(step).take(MOST_STEPS).collect();
    // Noise makes a recorded rate jump, but never among so few values as a matrix has.
    let is_noisy =
        steps.len() >= LEAST_NOISY_STEPS && distinct(steps.iter().copied()).len() * 2 > steps.len();
    is_noisy && mostly(&advances) || steps.len() >= LEAST_STEPS && quantile(steps, 0.5) < 1.0
}

/// The columns of a table, by their part in it.
#[derive(Default)]
pub struct Parts<'a> {
    pub time: Option<Column<'a>>,
    force: Option<Column<'a>>,
    stroke: Option<Column<'a>>,
    /// Nominal temperature and rate.
    pub conditions: [Option<Column<'a>>; 2],
    programmed: Option<Column<'a>>,
    pub thermocouples: Vec<Column<'a>>,
    pub rate: Option<Column<'a>>,
}

impl<'a> Parts<'a> {
    pub fn sort(columns: impl Iterator<Item = Column<'a>>, deformation: &Series) -> Self {
        let mut parts = Self::default();
        for mut column in columns.filter(|column| column.values.iter().any(|value| !value.is_nan()))
        {
            let Meaning { quantity, sense, unit } = column.meaning;
            let measured = matches!(quantity, Temperature | Rate)
                && (sense == Sense::True && quantity == Temperature
                    || is_signal(&column, deformation, parts.time.as_ref()));
            let slot = match (quantity, measured) {
                (Time, _) => &mut parts.time,
                (Force, _) if unit.is_some() => &mut parts.force,
                (Stroke, _) if unit.is_some() => &mut parts.stroke,
                (Temperature, true) if sense == Sense::Target => &mut parts.programmed,
                (Temperature, true) => {
                    parts.thermocouples.push(column);
                    continue;
                }
                (Rate, true) => &mut parts.rate,
                (Rate, false) if parts.conditions[1].is_some() && sense == Sense::True => {
                    &mut parts.rate
                }
                (Temperature | Rate, false) => {
                    fill_down(&mut column.values);
                    &mut parts.conditions[usize::from(quantity == Rate)]
                }
                _ => continue,
            };
            slot.get_or_insert(column);
        }
        parts
    }

    /// Adds the side signals of `rows` to a test.
    pub fn fill(&self, draft: &mut Draft, rows: &[usize]) {
        let whole = |column: &Option<Column>| {
            let mut values = column.as_ref().map(|column| column.gather(rows));
            values.iter_mut().for_each(|values| bridge_gaps(values));
            values.filter(|values| values.iter().all(|value| value.is_finite())).unwrap_or_default()
        };
        let positive = |mut values: Vec<f64>| {
            let sign = values.iter().sum::<f64>().signum();
            values.iter_mut().for_each(|value| *value *= sign);
            values
        };
        // Milliseconds taken for seconds would give a plausible wrong rate.
        if self.time.as_ref().is_some_and(|time| time.meaning.unit.is_some()) {
            draft.times = whole(&self.time);
        }
        (draft.rates, draft.forces, draft.strokes) =
            (positive(whole(&self.rate)), positive(whole(&self.force)), whole(&self.stroke));
        draft.rate_sense = self.rate.as_ref().map(|rate| rate.meaning.sense);
        let ahead = self.time.as_ref().zip(draft.times.first()).and_then(|(time, &start)| {
            let lead =
                |row: usize| start - time.values[row] * scale(time.meaning.unit).unwrap_or(1.0);
            (0..rows[0])
                .rev()
                .find(|&row| !(0.0..THERMOCOUPLE_LEAD).contains(&lead(row)))
                .filter(|&row| (0.0..STALE_READING).contains(&lead(row)))
        });
        let channel = |column: &Column| {
            Channel::live(
                column.name,
                column.meaning,
                column.gather(rows),
                ahead.map(|row| column.values[row]),
            )
        };
        draft.thermocouples = self.thermocouples.iter().filter_map(channel).collect();
        let unit = draft.thermocouples.first().and_then(|channel| channel.start.unit);
        draft.programmed = self
            .programmed
            .as_ref()
            .and_then(|set| Channel::live(set.name, set.meaning, set.gather(rows), None))
            .map(|set| Degrees { unit: set.start.unit.or(unit), ..set.start });
    }
}

/// The columns that label tests, with what each says.
pub fn label_columns(grid: &Grid, header: &Header) -> Vec<(usize, Key)> {
    let sample: Vec<&Row> =
        grid.head.iter().filter(|row| row.start >= header.body).take(LABEL_SAMPLE).collect();
    let is_signal = |column: usize| {
        let changes = sample.windows(2).filter(|pair| {
            pair[0].cell(column) != pair[1].cell(column) && number(pair[1].cell(column)).is_some()
        });
        2 * changes.count() > sample.len()
    };
    let unknown = (0..header.names.len()).filter(|&column| {
        header.meanings[column]
            .map_or_else(|| !is_signal(column), |_| has_units_in_cells(grid, header, column))
    });
    unknown.filter_map(|column| Some((column, key(&header.names[column])?))).collect()
}
