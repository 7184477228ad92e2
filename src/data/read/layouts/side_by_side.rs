//! A test per column of stress, beside its own column of strain or a shared one.

use super::body::{Body, Wanted};
use super::draft::Draft;
use super::rows::{Series, add_tests};
use super::{Context, handbook};
use crate::common::{Result, error};
use crate::data::read::cells::grid::{Grid, Row, shown};
use crate::data::read::labels::header::{Header, is_data};
use crate::data::read::labels::phrases::{self, Phrase};
use crate::data::read::labels::terms::Quantity::{
    Force, Rate, Strain, Stress, Stroke, Temperature,
};
use crate::data::read::labels::vocabulary::{Meaning, meaning_within};

/// So many lines above the header, and below it, may label its columns.
const LABEL_LINES: [usize; 2] = [3, 2];

/// The lines near the header that label columns rather than the whole table.
fn label_rows<'a>(grid: &'a Grid, header: &'a Header) -> impl Iterator<Item = &'a Row> {
    let above = grid.head[..header.row]
        .iter()
        .rev()
        .take(LABEL_LINES[0])
        .take_while(|row| row.filled().count() > 1);
    above.chain(
        grid.head
            .iter()
            .filter(|row| row.start >= header.body)
            .take(LABEL_LINES[1])
            .take_while(|row| !is_data(row)),
    )
}

/// What the labels say of a column. A merged cell's text stands in its first column.
fn column_label(grid: &Grid, header: &Header, column: usize, pair: usize) -> Phrase {
    let mut label = phrases::read(
        &meaning_within(&header.names[column]).map(|(_, rest)| rest).unwrap_or_default(),
    );
    // The rest has lost the hyphen that joined it to the name, and that may be a minus sign.
    let whole = phrases::read(&header.names[column]);
    label.stated.temperature = whole.stated.temperature.or(label.stated.temperature);
    label.bare.temperature = whole.bare.temperature.or(label.bare.temperature);
    for row in label_rows(grid, header) {
        // Under the header, a cell speaks for its own pair alone.
        let merged = if row.start < header.place { 0..column } else { 0..0 };
        let leftwards =
            [column, pair].into_iter().chain(merged.rev()).map(|column| row.cell(column));
        let mut stated = leftwards.filter(|cell| !cell.is_empty()).map(phrases::read);
        let first = stated.next().unwrap_or_default();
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

pub fn fits(grid: &Grid, header: &Header) -> bool {
    let [strains, stresses] = [Strain, Stress].map(|quantity| header.best_columns(quantity));
    let labelled = |&(column, _): &(usize, Meaning)| {
        let label = column_label(grid, header, column, column);
        label.stated.or(&label.bare).has_conditions()
    };
    match stresses.len() {
        0 => header.best_columns(Force).len() > 1 && header.best_columns(Stroke).len() > 1,
        1 => false,
        count => count == strains.len() || !strains.is_empty() && stresses.iter().all(labelled),
    }
}

pub fn read(context: &mut Context, header: &Header) -> Result<Vec<Draft>> {
    let grid = context.grid;
    if !header.has(Stress) {
        return Err(grid.refuse_at(
            header.place,
            error!(
                "several records of force and stroke stand side by side",
                "put each in a file or sheet of its own"
            ),
        ));
    }
    if header.has(Temperature) || header.has(Rate) {
        return handbook::read(context)?.ok_or_else(|| {
            grid.refuse_at(
                header.place,
                error!(
                    "columns of temperature or rate stand among several of stress",
                    "put each test's conditions in its stress column's name, or give each test a \
                     sheet"
                ),
            )
        });
    }
    let labels_above = grid.head[..header.row]
        .iter()
        .rev()
        .take(LABEL_LINES[0])
        .take_while(|row| row.filled().count() > 1)
        .count();
    context.read_titles(header.row - labels_above);
    context.read_units(header.row);
    let [strains, stresses] = [Strain, Stress].map(|quantity| header.best_columns(quantity));
    if header.columns(Strain).chain(header.columns(Stress)).count() > strains.len() + stresses.len()
    {
        let [strain, stress] =
            [strains[0].0, stresses[0].0].map(|column| shown(&header.names[column]));
        context.note(format!("only the columns like `{strain}` and `{stress}` are read"));
    }
    let wanted = strains.iter().chain(&stresses).map(|&(column, _)| Wanted {
        column,
        name: shown(&header.names[column]),
        may_have_gaps: true,
    });
    let body = Body::read(
        grid,
        header.body,
        header.names.len(),
        &wanted.collect::<Vec<_>>(),
        &header.unit_columns,
    )?;
    body.require_steady_units(grid, header)?;
    context.read_footnotes(&body);
    body.require_unbroken(grid)?;
    let mut drafts = Vec::new();
    for (index, &(column, stress)) in stresses.iter().enumerate() {
        let left = strains.partition_point(|strain| strain.0 < column);
        let own = if strains[0].0 < stresses[0].0 { left - 1 } else { left.min(strains.len() - 1) };
        let (pair, strain) = strains[own];
        let main = [
            Series::new(context, &header.names[pair], strain, &body.numbers[own])?,
            Series::new(
                context,
                &header.names[column],
                stress,
                &body.numbers[strains.len() + index],
            )?,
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
        add_tests(
            context,
            &body.places,
            &main,
            (0..body.places.len()).collect(),
            &label,
            &mut drafts,
        )?;
    }
    if strains.len() > stresses.len() {
        context.note("a column of strain has none of stress beside it, and is skipped");
    }
    Ok(drafts)
}
