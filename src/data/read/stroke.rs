//! A die's recorded travel.

use std::path::Path;

use super::cells::grid::shown;
use super::labels::facts::scale;
use super::labels::fixed_width::open_grid;
use super::labels::header::{Header, headers};
use super::labels::terms::Quantity;
use super::layouts::body::{Body, Wanted};
use crate::common::{Result, error, files};

const COLUMNS: [(Quantity, &str); 2] =
    [(Quantity::Time, "time_s"), (Quantity::Stroke, "stroke_mm")];

/// The times (s) and strokes (mm) in a file that has one column of each, with their units.
pub fn read_stroke(path: &Path) -> Result<[Vec<f64>; 2]> {
    let bytes = files::read(path)?;
    let grid = open_grid(path, String::new(), files::decode(&bytes))?;
    let missing = |header: &Header| {
        COLUMNS.iter().filter(|(quantity, _)| header.columns(*quantity).next().is_none()).count()
    };
    let Some(header) = headers(&grid).min_by_key(missing) else {
        return Err(grid
            .refuse(error!("no line names the columns", "it needs the header time_s,stroke_mm")));
    };
    let find = |(quantity, name): (Quantity, &str)| {
        let found: Vec<_> = header.columns(quantity).collect();
        let named = |place: usize| shown(&header.names[found[place].0]);
        let problem = match found[..] {
            [] => error!(["no column is named {name} among ", header.listed()], "rename one"),
            [(column, meaning)] => match scale(meaning.unit) {
                Some(unit) => {
                    return Ok((Wanted { column, name: named(0), may_have_gaps: false }, unit));
                }
                None => error!(["`", named(0), "` has no unit"], "name it like {name}"),
            },
            _ => {
                error!(["`", named(0), "` and `", named(1), "` could both be {name}"], "remove one")
            }
        };
        Err(grid.refuse_at(header.place, problem))
    };
    let (wanted, units): (Vec<_>, Vec<_>) = COLUMNS.into_iter().map(find).collect::<Result<_>>()?;
    let body = Body::read(&grid, header.body, header.names.len(), &wanted, &[])?;
    for (values, column) in body.numbers.iter().zip(&wanted) {
        body.require_filled(&grid, values, &column.name)?;
    }
    if let Some(row) = body.interruptions.iter().find(|row| row.holds_errors()) {
        return Err(grid.refuse_at(
            row.place,
            error!("the row holds a spreadsheet's errors", "correct it or remove it"),
        ));
    }
    let times = &body.numbers[0];
    if let Some(row) = (1..times.len()).find(|&row| times[row] < times[row - 1]) {
        let (before, after) = (times[row - 1], times[row]);
        return Err(grid.refuse_at(
            body.places[row],
            error!("time falls from {before} to {after}", "give one test, in order"),
        ));
    }
    Ok([0, 1].map(|i| body.numbers[i].iter().map(|value| value * units[i]).collect()))
}
