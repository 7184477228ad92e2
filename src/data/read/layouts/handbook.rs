//! Handbook tables: stresses in a block, with the conditions down its side and across its top.

use std::collections::BTreeMap;

use super::Context;
use super::body::{Body, Wanted, fill_down};
use super::draft::Draft;
use super::rows::{Series, add_tests};
use crate::common::{Result, error};
use crate::data::read::cells::grid::{Grid, Row};
use crate::data::read::cells::number::number;
use crate::data::read::labels::facts::{Degrees, Facts, scale};
use crate::data::read::labels::header::first_data_row;
use crate::data::read::labels::phrases::{self, Phrase};
use crate::data::read::labels::possible::impossible;
use crate::data::read::labels::terms::Quantity;
use crate::data::read::labels::terms::Quantity::{Rate, Strain, Stress, Temperature};
use crate::data::read::labels::vocabulary::{Meaning, meaning};
use crate::runtime::model::Interval;

/// In an unnamed column, rates rise by at least this factor, strains end below the second figure,
/// and temperatures start above the third.
const RATE_STEP: f64 = 2.9;
const LARGEST_STRAIN: f64 = 3.0;
const LEAST_TEMPERATURE: f64 = 150.0;
/// Across the top, no rate is above the first and no temperature below the second.
const FASTEST: f64 = 100.0;
const COLDEST: f64 = 20.0;

/// The top line of a handbook table: key columns, then a value or a label over each column of
/// stress.
pub struct Top {
    row: usize,
    /// The columns before the stresses, with their meanings if they are named.
    keys: Vec<(usize, Option<Meaning>)>,
    labels: Vec<usize>,
}

pub fn find_top(grid: &Grid) -> Option<Top> {
    let data = first_data_row(grid)?;
    (data.saturating_sub(1)..=data).rev().find_map(|row| {
        let (line, below) = (&grid.head[row], grid.head.get(row + 1)?);
        let is_label =
            |cell: &str| number(cell).is_some() || phrases::read(cell).stated.has_conditions();
        let first = line.cells.iter().position(|cell| is_label(cell))?;
        let labels: Vec<usize> =
            (first..line.cells.len()).filter(|&column| !line.cell(column).is_empty()).collect();
        // A corner such as `Strain \ Temperature` names the rows first.
        let named = |column: usize| {
            meaning(line.cell(column))
                .or_else(|| meaning(line.cell(column).split(['\\', '/']).next()?))
        };
        let keys: Vec<_> = (0..first)
            .filter(|&column| number(below.cell(column)).is_some())
            .map(|column| (column, named(column)))
            .collect();
        let understood = |&(column, meaning): &(usize, Option<Meaning>)| match meaning {
            Some(meaning) => matches!(meaning.quantity, Strain | Rate | Temperature),
            None => line.cell(column).is_empty(),
        };
        ((1..=3).contains(&keys.len())
            && keys.iter().all(understood)
            && labels.iter().all(|&column| is_label(line.cell(column))))
        .then_some(Top { row, keys, labels })
    })
}

/// What unnamed key columns hold, where their values leave no doubt.
fn infer_keys(top: &Top, values: &[Vec<f64>]) -> Option<Vec<Meaning>> {
    let infer = |(&(_, named), values): (&(usize, Option<Meaning>), &Vec<f64>)| {
        let span = Interval::around(values.iter().copied());
        let distinct = crate::common::numeric::distinct(values.iter().copied());
        let by_decades = span.min > 0.0
            && distinct.len() > 1
            && distinct.windows(2).all(|pair| pair[1] > RATE_STEP * pair[0]);
        named.or(match span {
            _ if by_decades && top.keys.len() > 1 => Some(Meaning::plain(Rate)),
            Interval { min: 0.0.., max: ..=LARGEST_STRAIN } if !by_decades => {
                Some(Meaning::plain(Strain))
            }
            Interval { min: LEAST_TEMPERATURE.., .. } if top.keys.len() > 1 => {
                Some(Meaning::plain(Temperature))
            }
            _ => None,
        })
    };
    let keys: Vec<Meaning> = top.keys.iter().zip(values).map(infer).collect::<Option<_>>()?;
    (1..keys.len())
        .all(|i| keys[..i].iter().all(|other| other.quantity != keys[i].quantity))
        .then_some(keys)
}

/// A handbook table, if the grid is one.
pub fn read(context: &mut Context) -> Result<Option<Vec<Draft>>> {
    let grid = context.grid;
    let Some(top) = find_top(grid) else { return Ok(None) };
    let line = &grid.head[top.row];
    // Merged cells such as `900 C` may stand over groups of columns.
    let over_labels = |row: &&Row| {
        row.cells.iter().take(top.labels[0]).all(String::is_empty) && row.filled().count() > 1
    };
    let groups = grid.head[..top.row].last().filter(over_labels);
    context.read_titles(top.row - usize::from(groups.is_some()));
    context.read_units(top.row + 1);
    let name = |column: usize| format!("column {}", column + 1);
    let columns = top
        .keys
        .iter()
        .map(|&(column, _)| (column, false))
        .chain(top.labels.iter().map(|&column| (column, true)));
    let wanted: Vec<Wanted> = columns
        .map(|(column, may_have_gaps)| Wanted { column, name: name(column), may_have_gaps })
        .collect();
    let mut body = Body::read(grid, line.end, line.cells.len(), &wanted, &[])?;
    body.require_unbroken(grid)?;
    context.read_footnotes(&body);
    let stresses = body.numbers.split_off(top.keys.len());
    body.numbers.iter_mut().for_each(|values| fill_down(values));
    body.numbers
        .iter()
        .zip(&wanted)
        .try_for_each(|(values, column)| body.require_filled(grid, values, &column.name))?;

    let doubt = |what: &str| {
        grid.refuse_at(
            line.start,
            error!(
                "{what}",
                "name the first columns (strain, strain_rate_per_s, temperature_C), and give the \
                 values across the top their units (900 C, 0.1/s)"
            ),
        )
    };
    let keys = infer_keys(&top, &body.numbers)
        .ok_or_else(|| doubt("the table does not say what its first columns hold"))?;
    let with_unit =
        |key: Meaning| if key.quantity == Rate { context.with_unit(key) } else { Ok(key) };
    let keys: Vec<Meaning> = keys.into_iter().map(with_unit).collect::<Result<_>>()?;
    let key = |quantity| keys.iter().position(|meaning| meaning.quantity == quantity);
    let known = context.titles.clone().or(&context.named.stated).or(&context.named.bare);
    let tops: Vec<f64> =
        top.labels.iter().filter_map(|&column| number(line.cell(column))).collect();
    let open = [Strain, Temperature, Rate].into_iter().filter(|&quantity| key(quantity).is_none());
    let across = match open.collect::<Vec<_>>()[..] {
        _ if tops.is_empty() => Stress,
        [only] => only,
        [Temperature, Rate]
            if known.temperature.is_some() && tops.iter().all(|&value| value <= FASTEST) =>
        {
            Rate
        }
        [Temperature, Rate]
            if tops.iter().any(|&value| value > FASTEST)
                && tops.iter().all(|&value| value >= COLDEST) =>
        {
            Temperature
        }
        [Temperature, Rate] if tops.iter().any(|&value| value < COLDEST) => Rate,
        _ => return Err(doubt("the table does not say what the numbers across its top are")),
    };
    if key(Strain).is_none() && across != Strain {
        return Err(doubt("the table has no strains"));
    }
    let word = |quantity: Quantity| format!("{quantity:?}").to_lowercase();
    if !tops.is_empty() {
        let down: Vec<String> = keys.iter().map(|meaning| word(meaning.quantity)).collect();
        context.note(format!(
            "read as a table of stress, with {} down the side and {} across the top",
            down.join(" and "),
            word(across)
        ));
    }
    let stress = Meaning::plain(Stress);
    let across_top = if across == Rate {
        context.with_unit(Meaning::plain(Rate))?
    } else {
        Meaning::plain(across)
    };

    let mut blocks: BTreeMap<[Option<u64>; 2], Vec<usize>> = BTreeMap::new();
    for row in 0..body.places.len() {
        blocks
            .entry(
                [Temperature, Rate]
                    .map(|quantity| Some(body.numbers[key(quantity)?][row].to_bits())),
            )
            .or_default()
            .push(row);
    }
    let set = |facts: &mut Facts, meaning: Meaning, value: f64, place: usize| {
        match meaning.quantity {
            Temperature => facts.temperature = Some(Degrees::new(value, meaning.unit)),
            _ => {
                (facts.rate, facts.rate_sense) =
                    (Some(value * scale(meaning.unit).unwrap_or(1.0)), Some(meaning.sense))
            }
        }
        impossible(meaning.quantity, value).map_or(Ok(()), |reason| {
            Err(grid.refuse_at(
                place,
                reason.after(format!("the {} is {value}", word(meaning.quantity))),
            ))
        })
    };
    let side = |row: usize| {
        let mut label = Phrase::default();
        for index in [Temperature, Rate].into_iter().filter_map(key) {
            set(&mut label.stated, keys[index], body.numbers[index][row], body.places[row])?;
        }
        Ok::<_, crate::Error>(label)
    };
    let mut drafts = Vec::new();
    let Some(strain) = key(Strain) else {
        // Strain runs across the top, so each row is a test.
        for row in 0..body.places.len() {
            let values: Vec<f64> = stresses.iter().map(|column| column[row]).collect();
            if tops.len() != values.len() {
                return Err(doubt("the top line mixes strains with words"));
            }
            let main = [
                Series::new(context, "the strain", Meaning::plain(Strain), &tops)?,
                Series::new(context, "the stress", stress, &values)?,
            ];
            let one_line = vec![body.places[row]; tops.len()];
            add_tests(
                context,
                &one_line,
                &main,
                (0..tops.len()).collect(),
                &side(row)?,
                &mut drafts,
            )?;
        }
        return Ok(Some(drafts));
    };
    for ((&column, values), wanted) in top.labels.iter().zip(&stresses).zip(&wanted[keys.len()..]) {
        let main = [
            Series::new(context, "the strain", keys[strain], &body.numbers[strain])?,
            Series::new(context, &wanted.name, stress, values)?,
        ];
        for rows in blocks.values() {
            let mut label = side(rows[0])?;
            match number(line.cell(column)) {
                Some(value) => set(&mut label.stated, across_top, value, line.start)?,
                None => {
                    let top = phrases::read(line.cell(column));
                    label = Phrase { stated: label.stated.or(&top.stated), ..top };
                }
            }
            let group = groups.and_then(|row| {
                (0..=column).rev().map(|column| row.cell(column)).find(|cell| !cell.is_empty())
            });
            label.stated = label.stated.or(&phrases::read(group.unwrap_or_default()).stated);
            add_tests(context, &body.places, &main, rows.clone(), &label, &mut drafts)?;
        }
    }
    Ok(Some(drafts))
}
