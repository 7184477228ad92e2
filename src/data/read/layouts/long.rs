//! One reading per row: a machine's record, a file per test, or a long table of many tests.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::Context;
use super::body::{Body, Wanted, is_comment};
use super::columns::{Column, Parts, RECORD_ROWS, choose, label_columns};
use super::draft::Draft;
use super::records::{Record, records};
use super::rows::{
    LEAST_READINGS, SEATING_STRAIN, Series, keep_filled, keep_loaded, split_repeats,
};
use super::tags::Unread;
use crate::common::{Result, error};
use crate::data::curves::TestType;
use crate::data::read::cells::grid::shown;
use crate::data::read::cells::number::number;
use crate::data::read::labels::corrections;
use crate::data::read::labels::facts::{Degrees, Facts, cell_text};
use crate::data::read::labels::header::Header;
use crate::data::read::labels::phrases::{self, Phrase, without_ending};
use crate::data::read::labels::possible::impossible;
use crate::data::read::labels::terms::Quantity::{Force, Strain, Stroke, Torque};
use crate::data::read::labels::terms::{Key, Sense};
use crate::data::read::labels::vocabulary::meaning;
use crate::data::read::limits::MAX_CURVES;
use crate::data::read::records::hit::Hit;

/// A later leg starts between these multiples of the strain at which the one before ends.
const GOES_ON: [f64; 2] = [0.9, 1.35];
/// In a block's title, a number from this on may be a temperature.
const MAY_BE_TEMPERATURE: f64 = 100.0;
/// A stroke that starts within this share of its end is counted from contact.
const FROM_CONTACT: f64 = 0.5;
/// A note lists so many unread columns.
const LISTED_COLUMNS: usize = 12;

/// The blocks that rows of words divide a table into: each one's first row, and what its title
/// says.
fn blocks(
    context: &mut Context,
    header: &Header,
    body: &Body,
    parts: &Parts,
    strain: &Series,
) -> Result<Vec<(usize, Facts)>> {
    let grid = context.grid;
    let known = |cells: &[String]| {
        cells.iter().map(|cell| Some(meaning(cell)?.quantity)).collect::<Vec<_>>()
    };
    let own = known(&grid.head[header.row].cells);
    let has_conditions = parts.conditions.iter().all(Option::is_some);
    let reset = LazyCell::new(|| strain.reset());
    let (mut blocks, mut skipped) = (vec![(0, Facts::default())], None);
    for between in body.interruptions.chunk_by(|a, b| a.row == b.row) {
        let (repeats, words): (Vec<_>, Vec<_>) =
            between.iter().partition(|row| known(&row.cells).iter().flatten().count() > 1);
        let same = |cells: &[String]| {
            cells
                .iter()
                .zip(&grid.head[header.row].cells)
                .all(|(cell, own)| meaning(cell) == meaning(own))
        };
        if let Some(other) = repeats.iter().find(|row| {
            !same(&row.cells) || !known(&row.cells).iter().flatten().eq(own.iter().flatten())
        }) {
            return Err(grid.refuse_at(
                other.place,
                error!(
                    "a second header names other columns or units",
                    "put each table in a file or sheet of its own"
                ),
            ));
        }
        let facts = phrases::read_lines(words.iter().map(|row| row.cells.as_slice()), true);
        // A title that is not understood would leave its rows with the conditions of the block
        // above.
        let could_be_condition = |word: &str| {
            number(word).is_some_and(|value| {
                value >= MAY_BE_TEMPERATURE && facts.temperature.is_none()
                    || value.fract() != 0.0 && facts.rate.is_none()
            })
        };
        let is_unclear = |cell: &String| {
            cell.split(|c: char| !c.is_ascii_digit() && c != '.').any(could_be_condition)
        };
        let row = between[0].row;
        let starts_test = !has_conditions
            && (1..body.places.len()).contains(&row)
            && (strain.at(row) - strain.at(row - 1)).abs() > *reset;
        if let Some(title) =
            words.iter().find(|row| starts_test && row.cells.iter().any(is_unclear))
        {
            let title_text = shown(title.cells.join(" ").trim());
            return Err(grid.refuse_at(
                title.place,
                error!(
                    "`{title_text}` may start another test",
                    "give its conditions with units (950 C, 0.1/s), or remove the line"
                ),
            ));
        }
        if facts.has_conditions() || facts.material.is_some() {
            let inherited = facts.or(&blocks[blocks.len() - 1].1);
            blocks.push((between[0].row, inherited));
        } else if repeats.is_empty() {
            skipped = skipped.or(words
                .iter()
                .find(|row| !is_comment(&row.cells[0]) && !row.holds_errors())
                .map(|row| row.place));
        }
    }
    if let Some(place) = skipped {
        context.note(format!(
            "rows without numbers are skipped, the first at line {}",
            grid.line_at(place)
        ));
    }
    Ok(blocks)
}

/// The columns that are not read, which are listed.
fn unread_columns<'a>(
    context: &mut Context,
    header: &'a Header,
    chosen: &[usize],
    labels: &[usize],
) -> Vec<(usize, &'a str)> {
    let names = header.names.iter().map(String::as_str).enumerate();
    let unread: Vec<_> = names
        .filter(|(column, name)| {
            !chosen.contains(column) && !labels.contains(column) && !["", "-"].contains(name)
        })
        .collect();
    let quoted = |name: &str| format!("`{}`", shown(name));
    if !unread.is_empty() {
        let names: Vec<String> =
            unread.iter().take(LISTED_COLUMNS).map(|(_, name)| quoted(name)).collect();
        let [deformation, load] = [0, 1].map(|i| quoted(&header.names[chosen[i]]));
        context.remark(format!("{deformation} and {load} are read, but not {}", names.join(", ")));
    }
    unread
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
    let blocks = blocks(context, header, body, parts, strain)?;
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
            return Err(grid.refuse_at(
                place,
                error!(
                    "there are more than {MAX_CURVES} pairs of temperature and rate",
                    "give each test's nominal values, or its readings in the order of recording"
                ),
            ));
        }
        if index == groups.len() {
            let (mut name, mut facts) = (String::new(), Facts::default());
            facts.temperature = temperature
                .as_ref()
                .map(|column| Degrees::new(column.values[row], column.meaning.unit));
            facts.rate = rate.as_ref().map(|column| rate_sign * column.gather(&[row])[0]);
            facts.rate_sense = rate.as_ref().map(|column| column.meaning.sense);
            let unit = context.settings.temperature_unit;
            let values = [facts.temperature.and_then(|degrees| degrees.celsius(unit)), facts.rate];
            for (column, value) in parts
                .conditions
                .iter()
                .zip(values)
                .filter_map(|(column, value)| column.as_ref().zip(value))
            {
                if let Some(reason) = impossible(column.meaning.quantity, value) {
                    return Err(grid.refuse_at(
                        place,
                        reason.after(format!("{} is {}", column.name, column.values[row])),
                    ));
                }
            }
            for (&(column, key), text) in
                labels.iter().zip(label.iter().flat_map(|&label| &body.labels[usize::from(label)]))
            {
                facts.set(key, text).map_err(|problem| {
                    grid.refuse_at(place, problem.after(format!("{} is ", header.names[column])))
                })?;
                if key == Key::Name && name.is_empty() {
                    name = cell_text(text);
                }
            }
            groups.push(Group { name, facts: facts.or(&blocks[block].1), rows: Vec::new() });
        }
        groups[index].rows.push(row);
    }
    Ok(groups)
}

pub fn read(context: &mut Context, header: &Header) -> Result<Vec<Draft>> {
    let grid = context.grid;
    let chosen = choose(context, header)?;
    let labels = label_columns(grid, header);
    let meaning_of =
        |column: usize| header.meanings[column].expect("a chosen column has a meaning");
    let wanted = chosen.iter().map(|&column| Wanted {
        column,
        name: shown(&header.names[column]),
        may_have_gaps: true,
    });
    let label_places: Vec<usize> = labels
        .iter()
        .map(|&(column, _)| column)
        .chain(header.unit_columns.iter().copied())
        .collect();
    let mut body = Body::read(
        grid,
        header.body,
        header.names.len(),
        &wanted.collect::<Vec<_>>(),
        &label_places,
    )?;
    body.require_steady_units(grid, header)?;
    context.read_footnotes(&body);
    let unread = unread_columns(context, header, &chosen, &label_places);

    let sides = body.numbers.split_off(2);
    let [deformation, load] = [0, 1].map(|i| {
        Series::new(context, &header.names[chosen[i]], meaning_of(chosen[i]), &body.numbers[i])
    });
    let mut main = [deformation?, load?];
    let meanings = [main[0].meaning, main[1].meaning];
    let sides = chosen[2..].iter().zip(sides).map(|(&column, values)| {
        let meaning = context.with_unit(meaning_of(column))?;
        Ok(Column { name: &header.names[column], meaning, values })
    });
    let parts = Parts::sort(sides.collect::<Result<Vec<_>>>()?.into_iter(), &main[0]);
    let unread = Unread { grid, places: &body.places, columns: unread };
    let by_names = format!("{} {}", main[0].name, main[1].name).parse().ok();
    let test_type = header.has(Torque).then_some(TestType::Torsion).or(by_names);

    let mut tests = Tests::default();
    for Group { name, facts, mut rows } in
        groups(context, header, &body, &labels, &parts, &main[0])?
    {
        let is_cut = facts.corrections.as_deref().is_some_and(corrections::is_one_hit);
        let named = phrases::read(without_ending(&name));
        let stated = facts.or(&named.stated).or(&Facts { test_type, ..Facts::default() });
        let own = Phrase { stated, ..named };
        let draft =
            |context: &Context, main: &[Series; 2], rows: &[usize], zeros: Option<[f64; 2]>| {
                let readings = [0, 1].map(|i| {
                    let mut values = main[i].gather(rows);
                    values.iter_mut().for_each(|value| *value -= zeros.unwrap_or_default()[i]);
                    values
                });
                let mut draft = context.draft(meanings, readings, own.clone());
                (draft.name, draft.tags) = (name.clone(), unread.tags(rows));
                (draft.is_record, draft.negative) = (zeros.is_some(), main[1].sign < 0.0);
                parts.fill(&mut draft, rows);
                draft
            };
        keep_filled(context, &main, &mut rows);
        let from_machine = meanings[0].quantity == Stroke || meanings[1].quantity == Force;
        let may_be_raw = parts.time.is_some() || meanings[1].sense < Sense::Unstated;
        if from_machine || may_be_raw && !is_cut && rows.len() >= RECORD_ROWS {
            for Record { rows, hits, zero_load, relaxation } in
                records(context, &main, &parts, rows)?
            {
                let (hit, own) = (&hits[0], &rows[hits[0].rows.clone()]);
                [main[0].sign, main[1].sign] = hit.signs;
                main.iter()
                    .try_for_each(|series| series.require_possible(context, &body.places, own))?;
                // A ram's position counts from anywhere, unless it is plainly counted from contact.
                let [first, last] = [own[0], own[own.len() - 1]].map(|row| main[0].at(row));
                let from_anywhere = meanings[0].quantity == Stroke
                    && (hit.from_contact || !(0.0..FROM_CONTACT * last).contains(&first));
                if from_anywhere && !hit.from_contact {
                    context
                        .note("the record starts under load, and the stroke is counted from there");
                }
                let zeros = [
                    if from_anywhere { first } else { 0.0 },
                    zero_load * main[1].scale * main[1].sign,
                ];
                let of_hit =
                    |hit: &Hit| draft(context, &main, &rows[hit.rows.clone()], Some(zeros));
                tests.add(
                    Draft {
                        later: hits[1..].iter().map(of_hit).collect(),
                        relaxation,
                        ..of_hit(hit)
                    },
                    &rows,
                );
            }
            continue;
        }
        keep_loaded(context, &body.places, &main, &mut rows)?;
        let in_order = !parts.thermocouples.is_empty() || parts.rate.is_some();
        let runs = if is_cut { vec![rows] } else { split_repeats(&main, rows, in_order) };
        for rows in runs
            .into_iter()
            .flat_map(|rows| unread.part(&main[0], rows))
            .filter(|rows| !rows.is_empty())
        {
            tests.add(draft(context, &main, &rows, None), &rows);
        }
    }
    Ok(tests.joined())
}

/// A table's tests, each with its first and its last row.
#[derive(Default)]
struct Tests(Vec<(Draft, [usize; 2])>);

impl Tests {
    fn add(&mut self, draft: Draft, rows: &[usize]) {
        self.0.push((draft, [rows[0], rows[rows.len() - 1]]));
    }

    /// Rows that take up the strain where those above left it are the same specimen's, whatever
    /// their conditions.
    fn joined(mut self) -> Vec<Draft> {
        self.0.sort_by_key(|(_, rows)| rows[0]);
        let (mut tests, mut last_row): (Vec<Draft>, _) = (Vec::new(), 0);
        for (mut draft, rows) in self.0 {
            let goes_on = |test: &&mut Draft| {
                let before = test.later.last().unwrap_or(test);
                let end = before.deformation.iter().copied().fold(0.0, f64::max);
                draft.meanings[0].quantity == Strain
                    && draft.name == test.name
                    && rows[0] > last_row
                    && draft.load.len().min(before.load.len()) >= LEAST_READINGS
                    && (GOES_ON[0] * end..GOES_ON[1] * end).contains(&draft.deformation[0])
            };
            match tests.last_mut().filter(goes_on) {
                Some(test) => {
                    let later = std::mem::take(&mut draft.later);
                    test.later.extend([draft].into_iter().chain(later));
                }
                None => tests.push(draft),
            }
            last_row = rows[1];
        }
        tests
    }
}
