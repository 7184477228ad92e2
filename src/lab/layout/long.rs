//! One reading per row: a machine's record, a file per test, or a long table of many tests.

use std::collections::HashMap;

use super::rows::{SEATING_STRAIN, Series, keep_loaded, split_repeats};
use super::{Context, Header, label_columns};
use crate::Result;
use crate::curves::TestType;
use crate::lab::body::{Body, Wanted, fill_down};
use crate::lab::draft::{Channel, Draft};
use crate::lab::facts::{Degrees, Facts, Key, scale};
use crate::lab::grid::{number, shown};
use crate::lab::limits::{MAX_CURVES, impossible};
use crate::lab::phrases::{self, Phrase};
use crate::lab::vocabulary::{Meaning, PER_CENT, Quantity, Sense, meaning};
use crate::lab::{hit, tidy};
use crate::numeric::quantile;

use Quantity::{Force, Rate, Strain, Stress, Stroke, Temperature, Time, Torque};

/// A shorter table with times is no machine's record.
const RECORD_ROWS: usize = 20;
/// Steps under these, in C and in ln rate, are a signal's; a test matrix has wider ones.
const SIGNAL_STEP: [f64; 2] = [8.0, 0.2];

struct Column<'a> {
    name: &'a str,
    meaning: Meaning,
    values: Vec<f64>,
}

impl Column<'_> {
    fn gather(&self, rows: &[usize]) -> Vec<f64> {
        let unit = scale(self.meaning.unit).unwrap_or(1.0);
        rows.iter().map(|&row| self.values[row] * unit).collect()
    }
}

/// The column that says most about a quantity.
fn best(context: &Context, header: &Header, quantity: Quantity) -> Result<Option<usize>> {
    let rank = |meaning: &Meaning| (meaning.sense, meaning.unit != Some(PER_CENT));
    let top = header.columns(quantity).map(|(_, meaning)| rank(&meaning)).max();
    let mut equals = header
        .columns(quantity)
        .filter(|(_, meaning)| Some(rank(meaning)) == top)
        .map(|(column, _)| column);
    match (equals.next(), equals.next()) {
        (Some(a), Some(b)) if matches!(quantity, Strain | Stress) => Err(context.grid.error_at(
            header.place,
            format!(
                "`{}` and `{}` could both be the {}; rename or remove one",
                shown(&header.names[a]),
                shown(&header.names[b]),
                if quantity == Strain { "strain" } else { "stress" }
            ),
        )),
        (first, _) => Ok(first),
    }
}

/// The columns to read, deformation and load first.
fn choose(context: &Context, header: &Header) -> Result<Vec<usize>> {
    let [strain, stress, stroke, force, time] =
        [Strain, Stress, Stroke, Force, Time].map(|quantity| best(context, header, quantity));
    let (stroke, force) = (stroke?, force?);
    let mut chosen: Vec<usize> = match (strain?, stress?) {
        (_, None) if stroke.is_some() => [stroke, force],
        (strain, stress) => [strain.or(stroke), stress.or(force)],
    }
    .into_iter()
    .flatten()
    .collect();
    if chosen.len() < 2 {
        return Err(context
            .grid
            .error("--columns must name strain and stress, or stroke and force"));
    }
    for &column in &chosen {
        if let Some(Meaning { quantity: Force | Stroke, unit: None, .. }) = header.meanings[column]
        {
            let name = shown(&header.names[column]);
            return Err(context.grid.error_at(
                header.place,
                format!("`{name}` has no unit; add it to the name, as in force_kN and stroke_mm"),
            ));
        }
    }
    // A side column may hold a clock time or a word.
    let first_row = context
        .grid
        .head
        .iter()
        .find(|row| row.start >= header.body && number(row.cell(chosen[1])).is_some());
    let is_numeric = |column: &usize| {
        first_row
            .is_none_or(|row| row.cell(*column).is_empty() || number(row.cell(*column)).is_some())
    };
    let sides: Vec<usize> = [time?, force, stroke]
        .into_iter()
        .flatten()
        .filter(|column| !chosen.contains(column))
        .filter(is_numeric)
        .collect();
    chosen.extend(sides);
    chosen
        .extend(header.columns(Temperature).chain(header.columns(Rate)).map(|(column, _)| column));
    Ok(chosen)
}

/// Whether a temperature or rate changes within tests, in small steps.
fn is_signal(column: &Column, deformation: &Series, times: Option<&Column>) -> bool {
    let step = |row: usize| match column.meaning.quantity {
        Temperature => (column.values[row] - column.values[row - 1]).abs() / SIGNAL_STEP[0],
        _ => (column.values[row] / column.values[row - 1]).abs().ln().abs() / SIGNAL_STEP[1],
    };
    let advances = |row: usize| {
        deformation.at(row) > deformation.at(row - 1)
            && times.is_none_or(|times| times.values[row] > times.values[row - 1])
    };
    let changes = (1..column.values.len())
        .filter(|&row| column.values[row] != column.values[row - 1] && advances(row));
    let steps: Vec<f64> = changes.map(step).filter(|step| !step.is_nan()).take(10_000).collect();
    // Noise makes a recorded rate jump, but never among so few values as a matrix has.
    let many = steps.len() >= 200
        && crate::numeric::distinct(steps.iter().copied()).len() * 2 > steps.len();
    match times {
        Some(_) if !steps.is_empty() && (many || steps.len() * 10 > column.values.len()) => true,
        _ => steps.len() >= if times.is_some() { 1 } else { 5 } && quantile(steps, 0.5) < 1.0,
    }
}

/// The columns of a table, by their part in it.
#[derive(Default)]
struct Parts<'a> {
    time: Option<Column<'a>>,
    force: Option<Column<'a>>,
    stroke: Option<Column<'a>>,
    /// Nominal temperature and rate.
    conditions: [Option<Column<'a>>; 2],
    programmed: Option<Column<'a>>,
    thermocouples: Vec<Column<'a>>,
    rate: Option<Column<'a>>,
}

impl<'a> Parts<'a> {
    fn sort(columns: impl Iterator<Item = Column<'a>>, deformation: &Series) -> Self {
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
                (Temperature, true) if sense == Sense::Nominal => &mut parts.programmed,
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
    fn fill(&self, draft: &mut Draft, rows: &[usize]) {
        let whole = |column: &Option<Column>| {
            let values = column.as_ref().map(|column| column.gather(rows));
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
        let channel =
            |column: &Column| Channel::live(column.name, column.meaning, column.gather(rows));
        draft.thermocouples = self.thermocouples.iter().filter_map(channel).collect();
        let unit = draft.thermocouples.first().and_then(|channel| channel.start.unit);
        draft.programmed = self
            .programmed
            .as_ref()
            .and_then(channel)
            .map(|set| Degrees { unit: set.start.unit.or(unit), ..set.start });
    }
}

/// The blocks that rows of words divide a table into: each one's first row, and what its title says.
fn blocks(context: &mut Context, header: &Header, body: &Body) -> Result<Vec<(usize, Facts)>> {
    let known = |cells: &[String]| {
        cells.iter().map(|cell| meaning(cell).map(|found| found.quantity)).collect::<Vec<_>>()
    };
    let own = known(&context.grid.head[header.row].cells);
    let mut blocks = vec![(0, Facts::default())];
    for between in body.interruptions.chunk_by(|a, b| a.row == b.row) {
        let (repeats, words): (Vec<_>, Vec<_>) =
            between.iter().partition(|row| known(&row.cells).iter().flatten().count() > 1);
        if let Some(other) =
            repeats.iter().find(|row| !known(&row.cells).iter().flatten().eq(own.iter().flatten()))
        {
            return Err(context.grid.error_at(
                other.place,
                "a second header names other columns; put each table in a file or sheet of its own",
            ));
        }
        let facts = phrases::read_lines(words.iter().map(|row| row.cells.as_slice()), true);
        if facts.temperature.is_some() || facts.rate.is_some() || facts.material.is_some() {
            let inherited = facts.or(&blocks[blocks.len() - 1].1);
            blocks.push((between[0].row, inherited));
        } else if let Some(row) =
            words.iter().find(|row| repeats.is_empty() && !row.cells[0].starts_with('#'))
        {
            let line = context.grid.line_at(row.place);
            if blocks.len() == 1
                && body.interruptions.first().is_some_and(|first| first.row == row.row)
            {
                context.note(format!("rows without numbers are skipped, the first at line {line}"));
            }
        }
    }
    Ok(blocks)
}

/// Rows that share a block, their labels and their nominal conditions.
struct Group {
    name: String,
    facts: Facts,
    rows: Vec<usize>,
}

fn groups(
    context: &mut Context,
    header: &Header,
    body: &Body,
    labels: &[(usize, Key)],
    parts: &Parts,
    strain: &Series,
) -> Result<Vec<Group>> {
    let grid = context.grid;
    let blocks = blocks(context, header, body)?;
    let [temperature, rate] = &parts.conditions;
    for column in parts.conditions.iter().flatten() {
        body.require_filled(grid, &column.values, column.name)?;
    }
    // Negative rates beside positive strains are more likely logarithms.
    let compressive =
        strain.sign < 0.0 && strain.written.iter().any(|&value| value < -SEATING_STRAIN);
    let rate_sign =
        if compressive && rate.iter().flat_map(|rate| &rate.values).all(|&rate| rate < 0.0) {
            -1.0
        } else {
            1.0
        };
    let (mut groups, mut known, mut last): (Vec<Group>, _, _) = (Vec::new(), HashMap::new(), None);
    let mut block = 0;
    for (row, &place) in body.places.iter().enumerate() {
        while blocks.get(block + 1).is_some_and(|next| next.0 <= row) {
            block += 1;
        }
        let label = body.label_of.get(row).copied();
        let identity = (
            block,
            label,
            [temperature, rate]
                .map(|column| column.as_ref().map(|column| column.values[row].to_bits())),
        );
        let index = match last {
            Some((same, index)) if same == identity => index,
            _ => *known.entry(identity).or_insert(groups.len()),
        };
        last = Some((identity, index));
        if index == MAX_CURVES {
            return Err(grid.error_at(place, format!("there are more than {MAX_CURVES} pairs of temperature and rate; give each test's nominal values, or its readings in the order of recording")));
        }
        if index == groups.len() {
            let (mut name, mut facts) = (String::new(), Facts::default());
            facts.temperature = temperature
                .as_ref()
                .map(|column| Degrees::new(column.values[row], column.meaning.unit));
            facts.rate = rate.as_ref().map(|column| rate_sign * column.gather(&[row])[0]);
            let values = [
                facts.temperature.map(|degrees| degrees.celsius(context.settings.temperature_unit)),
                facts.rate,
            ];
            for (column, value) in
                parts.conditions.iter().flatten().zip(values.into_iter().flatten())
            {
                if let Some(reason) = impossible(column.meaning.quantity, value) {
                    return Err(grid.error_at(
                        place,
                        format!("{} is {}: {reason}", column.name, column.values[row]),
                    ));
                }
            }
            for (&(column, key), text) in
                labels.iter().zip(label.iter().flat_map(|&label| &body.labels[usize::from(label)]))
            {
                facts.set(key, text).map_err(|problem| {
                    grid.error_at(place, format!("{} is {problem}", header.names[column]))
                })?;
                if key == Key::Name && name.is_empty() {
                    name = text.strip_prefix('\'').unwrap_or(text).to_owned();
                }
            }
            groups.push(Group { name, facts: facts.or(&blocks[block].1), rows: Vec::new() });
        }
        groups[index].rows.push(row);
    }
    Ok(groups)
}

/// The rows of each hit in a group's records, with the signs and the zero of its deformation.
fn hits(
    context: &mut Context,
    main: &[Series; 2],
    time: Option<&Column>,
    mut rows: Vec<usize>,
) -> Result<Vec<(Vec<usize>, hit::Hit)>> {
    let written =
        |values: &[f64], rows: &[usize]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
    rows.retain(|&row| {
        !main.iter().any(|series| series.written[row].is_nan())
            && time.is_none_or(|time| !time.values[row].is_nan())
    });
    let runs: Vec<Vec<usize>> = match time {
        // A clock that starts again is the next test.
        Some(time) => rows
            .chunk_by(|&a, &b| {
                time.values[b] >= 0.5 * time.values[a].max(0.0) || time.values[b] >= time.values[a]
            })
            .map(<[usize]>::to_vec)
            .collect(),
        None => split_repeats(main, rows, true),
    };
    let mut found = Vec::new();
    for run in runs
        .iter()
        .filter(|run| run.len() >= RECORD_ROWS.min(runs.iter().map(Vec::len).max().unwrap_or(0)))
    {
        let times = time.map(|time| written(&time.values, run)).unwrap_or_default();
        let Some(hit) =
            hit::find(&written(main[0].written, run), &written(main[1].written, run), &times)
        else {
            return Err(context.grid.error(format!("`{}` never advances while `{}` carries load, so there is no hit; remove the file or give --exclude", main[0].name, main[1].name)));
        };
        if hit.rows.len() < run.len() {
            context.note("the hit is cut out of a longer record");
        }
        if hit.is_followed {
            context.note("more deformation follows the first hit, and is left out");
        }
        found.push((run[hit.rows.clone()].to_vec(), hit));
    }
    Ok(found)
}

pub fn read(context: &mut Context, header: &Header) -> Result<Vec<Draft>> {
    let grid = context.grid;
    let chosen = choose(context, header)?;
    let labels = label_columns(grid, header);
    let meaning_of =
        |column: usize| header.meanings[column].expect("a chosen column has a meaning");
    let is_side = |order: usize, column: usize| {
        order > 1
            && (meaning_of(column).sense == Sense::True
                || !matches!(meaning_of(column).quantity, Temperature | Rate))
    };
    let wanted = chosen.iter().enumerate().map(|(order, &column)| Wanted {
        column,
        name: shown(&header.names[column]),
        may_have_gaps: is_side(order, column),
    });
    let label_places: Vec<usize> = labels.iter().map(|&(column, _)| column).collect();
    let mut body = Body::read(
        grid,
        header.body,
        header.names.len(),
        &wanted.collect::<Vec<_>>(),
        &label_places,
    )?;

    let sides = body.numbers.split_off(2);
    let mut main = [0, 1].map(|i| {
        Series::new(context, &header.names[chosen[i]], meaning_of(chosen[i]), &body.numbers[i])
    });
    let meanings = [main[0].meaning, main[1].meaning];
    let sides = chosen[2..].iter().zip(sides).map(|(&column, values)| Column {
        name: &header.names[column],
        meaning: meaning_of(column),
        values,
    });
    let parts = Parts::sort(sides, &main[0]);
    if header.has(Torque) {
        context.said.stated.test_type = Some(TestType::Torsion);
    }

    let mut drafts = Vec::new();
    for Group { name, facts, mut rows } in
        groups(context, header, &body, &labels, &parts, &main[0])?
    {
        let is_prepared = facts.corrections.as_deref().is_some_and(tidy::is_prepared);
        let named = phrases::read(
            name.rsplit_once('.')
                .filter(|(_, ending)| ending.chars().all(char::is_alphabetic))
                .map_or(&name, |(stem, _)| stem),
        );
        let own = Phrase { stated: facts.or(&named.stated), ..named };
        let mut add =
            |context: &Context, main: &[Series; 2], rows: &[usize], zero: f64, is_record| {
                let mut deformation = main[0].gather(rows);
                deformation.iter_mut().for_each(|value| *value -= zero);
                let mut draft =
                    context.draft(meanings, [deformation, main[1].gather(rows)], own.clone());
                (draft.name, draft.is_record, draft.negative) =
                    (name.clone(), is_record, main[1].sign < 0.0);
                parts.fill(&mut draft, rows);
                drafts.push(draft);
            };
        let from_machine = meanings[0].quantity == Stroke || meanings[1].quantity == Force;
        if from_machine || parts.time.is_some() && rows.len() >= RECORD_ROWS {
            for (rows, hit) in hits(context, &main, parts.time.as_ref(), rows)? {
                [main[0].sign, main[1].sign] = hit.signs;
                main.iter()
                    .try_for_each(|series| series.require_possible(context, &body.places, &rows))?;
                // A ram's position counts from anywhere, unless it is plainly counted from contact.
                let [first, last] = [rows[0], rows[rows.len() - 1]].map(|row| main[0].at(row));
                let from_anywhere = meanings[0].quantity == Stroke
                    && (hit.from_contact || !(0.0..0.2 * last).contains(&first));
                add(context, &main, &rows, if from_anywhere { first } else { 0.0 }, true);
            }
            continue;
        }
        for series in &main {
            if let Some(&row) = rows.iter().find(|&&row| series.written[row].is_nan()) {
                return Err(grid.error_at(
                    body.places[row],
                    format!("{} is empty; fill it in or remove the row", series.name),
                ));
            }
        }
        keep_loaded(context, &body.places, &main, &mut rows)?;
        let in_order = !parts.thermocouples.is_empty() || parts.rate.is_some();
        let tests = if is_prepared { vec![rows] } else { split_repeats(&main, rows, in_order) };
        tests
            .iter()
            .filter(|rows| !rows.is_empty())
            .for_each(|rows| add(context, &main, rows, 0.0, false));
    }
    Ok(drafts)
}
