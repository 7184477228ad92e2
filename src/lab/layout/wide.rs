//! A test per column: strain and stress side by side, and handbook tables.

use std::collections::BTreeMap;

use super::rows::{Series, keep_loaded, split_repeats};
use super::{Context, Header, first_data_row, is_data};
use crate::Result;
use crate::lab::body::{Body, Wanted, fill_down};
use crate::lab::draft::Draft;
use crate::lab::facts::{Degrees, Facts, scale};
use crate::lab::grid::{Grid, Row, number, shown};
use crate::lab::limits::{MAX_CURVES, impossible};
use crate::lab::phrases::{self, Phrase};
use crate::lab::vocabulary::{
    Meaning, Quantity, Sense, meaning, meaning_within, simplified, unit_of,
};
use crate::model::Interval;

use Quantity::{Force, Rate, Strain, Stress, Stroke, Temperature};

fn says_conditions(facts: &Facts) -> bool {
    facts.temperature.is_some() || facts.rate.is_some()
}

fn plain(quantity: Quantity) -> Meaning {
    Meaning { quantity, sense: Sense::Unstated, unit: None }
}

/// The lines near the header that label columns rather than the whole table.
fn label_rows<'a>(grid: &'a Grid, header: &'a Header) -> impl Iterator<Item = &'a Row> {
    let above =
        grid.head[..header.row].iter().rev().take(3).take_while(|row| row.filled().count() > 1);
    above.chain(
        grid.head
            .iter()
            .filter(|row| row.start >= header.body)
            .take(2)
            .take_while(|row| !is_data(row)),
    )
}

/// What the labels say of a column. A merged cell's text stands in its first column.
fn column_label(grid: &Grid, header: &Header, column: usize, pair: usize) -> Phrase {
    let mut label = phrases::read(
        &meaning_within(&header.names[column]).map(|(_, rest)| rest).unwrap_or_default(),
    );
    for row in label_rows(grid, header) {
        let leftwards =
            [column, pair].into_iter().chain((0..column).rev()).map(|column| row.cell(column));
        let mut said = leftwards.filter(|cell| !cell.is_empty()).map(phrases::read);
        let first = said.next().unwrap_or_default();
        // `900 C` over the strain and `0.1/s` over the stress.
        let beside = phrases::read(row.cell(pair)).stated;
        label = Phrase {
            stated: label.stated.or(&first.stated).or(&beside),
            bare: label.bare.or(&first.bare),
            ..label
        };
    }
    label
}

pub fn is_side_by_side(grid: &Grid, header: &Header) -> bool {
    let stresses: Vec<(usize, Meaning)> = header.columns(Stress).collect();
    let labelled = |&(column, _): &(usize, Meaning)| {
        let label = column_label(grid, header, column, column);
        says_conditions(&label.stated.or(&label.bare))
    };
    stresses.len() > 1
        && header.has(Strain)
        && stresses.iter().all(|(_, meaning)| meaning.sense == stresses[0].1.sense)
        && (header.columns(Strain).count() == stresses.len() || stresses.iter().all(labelled))
        || stresses.is_empty()
            && header.columns(Force).count() > 1
            && header.columns(Stroke).count() > 1
}

/// Adds the tests in the given rows of a strain column and a stress column.
fn add_tests(
    context: &mut Context,
    body: &Body,
    main: &[Series; 2],
    mut rows: Vec<usize>,
    label: &Phrase,
    drafts: &mut Vec<Draft>,
) -> Result<()> {
    rows.retain(|&row| !main.iter().any(|series| series.written[row].is_nan()));
    keep_loaded(context, &body.places, main, &mut rows)?;
    for rows in split_repeats(main, rows, false).iter().filter(|rows| !rows.is_empty()) {
        let mut draft = context.draft(
            [main[0].meaning, main[1].meaning],
            [main[0].gather(rows), main[1].gather(rows)],
            label.clone(),
        );
        draft.negative = main[1].sign < 0.0;
        drafts.push(draft);
    }
    if drafts.len() > MAX_CURVES {
        return Err(context
            .grid
            .error(format!("the table is over the limit of {MAX_CURVES} tests; thin it out")));
    }
    Ok(())
}

/// Columns of stress, each with its own column of strain or with a shared one.
pub fn side_by_side(context: &mut Context, header: &Header) -> Result<Vec<Draft>> {
    let grid = context.grid;
    if !header.has(Stress) {
        return Err(grid.error_at(header.place, "several records of force and stroke stand side by side; put each in a file or sheet of its own"));
    }
    if header.has(Temperature) || header.has(Rate) {
        return table(context)?.ok_or_else(|| grid.error_at(header.place, "columns of temperature or rate stand among several of stress; put each test's conditions in its stress column's name, or give each test a sheet"));
    }
    let labels_above = grid.head[..header.row]
        .iter()
        .rev()
        .take(3)
        .take_while(|row| row.filled().count() > 1)
        .count();
    context.read_titles(header.row - labels_above);
    let (strains, stresses): (Vec<_>, Vec<_>) =
        (header.columns(Strain).collect(), header.columns(Stress).collect());
    let wanted = strains.iter().chain(&stresses).map(|&(column, _)| Wanted {
        column,
        name: shown(&header.names[column]),
        may_have_gaps: true,
    });
    let body = Body::read(grid, header.body, header.names.len(), &wanted.collect::<Vec<_>>(), &[])?;
    let mut drafts = Vec::new();
    for (index, &(column, stress)) in stresses.iter().enumerate() {
        let left = strains.partition_point(|strain| strain.0 < column);
        let own = if strains[0].0 < stresses[0].0 { left - 1 } else { left.min(strains.len() - 1) };
        let (pair, strain) = strains[own];
        let main = [
            Series::new(context, &header.names[pair], strain, &body.numbers[own]),
            Series::new(
                context,
                &header.names[column],
                stress,
                &body.numbers[strains.len() + index],
            ),
        ];
        let shared = strains.len() < stresses.len();
        let mut label = column_label(grid, header, column, if shared { column } else { pair });
        if !shared {
            let other = column_label(grid, header, pair, pair);
            label = Phrase {
                stated: label.stated.or(&other.stated),
                bare: label.bare.or(&other.bare),
                ..label
            };
        }
        add_tests(context, &body, &main, (0..body.places.len()).collect(), &label, &mut drafts)?;
    }
    Ok(drafts)
}

/// The top line of a handbook table: key columns, then a value or a label over each column of stress.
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
            |cell: &str| number(cell).is_some() || says_conditions(&phrases::read(cell).stated);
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
        let distinct = crate::numeric::distinct(values.iter().copied());
        let by_decades = span.min > 0.0
            && distinct.len() > 1
            && distinct.windows(2).all(|pair| pair[1] > 2.9 * pair[0]);
        named.or(match span {
            _ if by_decades && top.keys.len() > 1 => Some(plain(Rate)),
            Interval { min: 0.0.., max: ..=3.0 } if !by_decades => Some(plain(Strain)),
            Interval { min: 150.0.., .. } if top.keys.len() > 1 => Some(plain(Temperature)),
            _ => None,
        })
    };
    let keys: Vec<Meaning> = top.keys.iter().zip(values).map(infer).collect::<Option<_>>()?;
    (1..keys.len())
        .all(|i| keys[..i].iter().all(|other| other.quantity != keys[i].quantity))
        .then_some(keys)
}

/// A handbook table, if the grid is one.
pub fn table(context: &mut Context) -> Result<Option<Vec<Draft>>> {
    let grid = context.grid;
    let Some(top) = find_top(grid) else { return Ok(None) };
    let line = &grid.head[top.row];
    context.read_titles(top.row);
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
    if let Some(title) =
        body.interruptions.iter().find(|row| row.row > 0 && row.row < body.places.len())
    {
        return Err(grid.error_at(
            title.place,
            "words interrupt the table; put each table in a sheet of its own",
        ));
    }
    let stresses = body.numbers.split_off(top.keys.len());
    body.numbers.iter_mut().for_each(|values| fill_down(values));
    body.numbers
        .iter()
        .zip(&wanted)
        .try_for_each(|(values, column)| body.require_filled(grid, values, &column.name))?;

    let doubt = |what: &str| {
        grid.error_at(line.start, format!("{what}; name the first columns (strain, strain_rate_per_s, temperature_C), and give the values across the top their units (900 C, 0.1/s)"))
    };
    let keys = infer_keys(&top, &body.numbers)
        .ok_or_else(|| doubt("the table does not say what its first columns hold"))?;
    let key = |quantity| keys.iter().position(|meaning| meaning.quantity == quantity);
    let known = context.said.stated.clone().or(&context.said.bare);
    let tops: Vec<f64> =
        top.labels.iter().filter_map(|&column| number(line.cell(column))).collect();
    let open = [Strain, Temperature, Rate].into_iter().filter(|&quantity| key(quantity).is_none());
    let across = match open.collect::<Vec<_>>()[..] {
        _ if tops.is_empty() => Stress,
        [only] => only,
        [Temperature, Rate]
            if known.temperature.is_some() && tops.iter().all(|&value| value <= 100.0) =>
        {
            Rate
        }
        [Temperature, Rate]
            if tops.iter().any(|&value| value > 100.0)
                && tops.iter().all(|&value| value >= 20.0) =>
        {
            Temperature
        }
        [Temperature, Rate] if tops.iter().any(|&value| value < 20.0) => Rate,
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
    // The unit may stand in a title, or in the columns' names.
    let words = grid.head[..=top.row]
        .iter()
        .flat_map(Row::filled)
        .flat_map(|cell| cell.split([' ', '(', '[', ',', '_']));
    let stress = Meaning {
        unit: words.filter_map(|word| unit_of(Stress, &simplified(word))).next(),
        ..plain(Stress)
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
            _ => facts.rate = Some(value * scale(meaning.unit).unwrap_or(1.0)),
        }
        impossible(meaning.quantity, value).map_or(Ok(()), |reason| {
            Err(grid
                .error_at(place, format!("the {} is {value}: {reason}", word(meaning.quantity))))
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
                Series::new(context, "the strain", plain(Strain), &tops),
                Series::new(context, "the stress", stress, &values),
            ];
            let one_line = Body { places: vec![body.places[row]; tops.len()], ..Body::default() };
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
            Series::new(context, "the strain", keys[strain], &body.numbers[strain]),
            Series::new(context, &wanted.name, stress, values),
        ];
        for rows in blocks.values() {
            let mut label = side(rows[0])?;
            match number(line.cell(column)) {
                Some(value) => set(&mut label.stated, plain(across), value, line.start)?,
                None => label.stated = label.stated.or(&phrases::read(line.cell(column)).stated),
            }
            add_tests(context, &body, &main, rows.clone(), &label, &mut drafts)?;
        }
    }
    Ok(Some(drafts))
}
