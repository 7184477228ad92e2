//! Small tables whose columns have fixed names: pass schedules and grain sizes.

use std::ops::RangeInclusive;
use std::path::Path;

use super::cells::grid::{Row, shown};
use super::labels::fixed_width::open_grid;
use super::labels::vocabulary::simplified;
use super::layouts::body::{Body, Wanted, is_comment};
use crate::common::{Result, error, files};

const MOST_ROWS: usize = 10_000;

/// A column's name, which holds its unit, and the values that it may have.
pub struct Column {
    pub name: &'static str,
    pub range: RangeInclusive<f64>,
    /// What an empty cell or a missing column stands for, if either is allowed.
    pub default: Option<f64>,
}

/// The rows of the table, with the values in the order of `columns`.
pub fn read_named<const N: usize>(path: &Path, columns: [Column; N]) -> Result<Vec<[f64; N]>> {
    let bytes = files::read(path)?;
    let grid = open_grid(path, String::new(), files::decode(&bytes))?;
    let header = columns.each_ref().map(|column| column.name).join(",");
    let places = |row: &Row| {
        columns.each_ref().map(|column| {
            row.cells.iter().position(|cell| simplified(cell) == simplified(column.name))
        })
    };
    let named = |row: &&Row| places(row).iter().flatten().count();
    let Some(row) = grid.head.iter().rev().max_by_key(named).filter(|row| named(row) > 0) else {
        return Err(
            grid.refuse(error!("no line names the columns", "it needs the header {header}"))
        );
    };
    let (places, mut wanted) = (places(row), Vec::new());
    for (Column { name, default, .. }, place) in columns.iter().zip(places) {
        let count = row.cells.iter().filter(|cell| simplified(cell) == simplified(name)).count();
        if count > 1 || count == 0 && default.is_none() {
            return Err(grid.refuse_at(
                row.start,
                error!("{count} columns are named {name}", "use the header {header}"),
            ));
        }
        wanted.extend(place.map(|column| Wanted {
            column,
            name: (*name).to_owned(),
            may_have_gaps: default.is_some(),
        }));
    }
    let body = Body::read(&grid, row.end, row.cells.len(), &wanted, &[])?;
    if let Some(other) = body
        .interruptions
        .iter()
        .find(|other| !is_comment(&other.cells[0]) && other.cells != row.cells)
    {
        let text = shown(&other.cells.join(" "));
        return Err(grid.refuse_at(
            other.place,
            error!("`{text}` is not a row of numbers", "correct it or remove it"),
        ));
    }
    if !(1..=MOST_ROWS).contains(&body.places.len()) {
        return Err(grid.refuse(error!(
            ["it has ", body.places.len(), " rows of numbers"],
            "give from 1 to {MOST_ROWS}"
        )));
    }
    let mut rows = vec![[f64::NAN; N]; body.places.len()];
    let mut read = body.numbers.iter();
    for (index, (Column { name, range, default }, place)) in columns.iter().zip(places).enumerate()
    {
        let values = place.and_then(|_| read.next());
        for (number, (row, &place)) in rows.iter_mut().zip(&body.places).enumerate() {
            let given = values.map(|values| values[number]).filter(|value| !value.is_nan());
            row[index] = given.or(*default).unwrap_or(f64::NAN);
            if given.map_or(default.is_none(), |value| !range.contains(&value)) {
                let (value, least, most) = (
                    given.map_or("empty".to_owned(), |x| x.to_string()),
                    range.start(),
                    range.end(),
                );
                return Err(grid.refuse_at(
                    place,
                    error!("{name} is {value}", "give it from {least} to {most}")
                        .with_value(&value),
                ));
            }
        }
    }
    Ok(rows)
}
