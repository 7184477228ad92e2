//! Files of query points.

use std::path::Path;

use super::cells::grid::shown;
use super::labels::corrections::TIDY_HEADER;
use super::labels::facts::{Degrees, scale};
use super::labels::fixed_width::open_grid;
use super::labels::header::{Header, headers};
use super::labels::terms::{Quantity, Sense};
use super::labels::titles::{TitleUnits, mentions_nominal};
use super::labels::vocabulary::{Meaning, simplified};
use super::layouts::body::{Body, Wanted, is_comment};
use crate::common::{Result, error, files};

/// The queries of a file with the first three tidy columns: temperature, rate and strain.
pub fn read_points(path: &Path) -> Result<Vec<[f64; 3]>> {
    let bytes = files::read(path)?;
    let grid = open_grid(path, String::new(), files::decode(&bytes))?;
    let needed = TIDY_HEADER[..3].join(",");
    let columns = |header: &Header| {
        // A query's temperature is never guessed.
        let usable = |(_, meaning): &(usize, Meaning)| {
            meaning.quantity != Quantity::Temperature || meaning.unit.is_some()
        };
        [Quantity::Temperature, Quantity::Rate, Quantity::Strain].map(|quantity| match quantity {
            Quantity::Strain => header.best_columns(quantity).first().copied(),
            _ => header.columns(quantity).find(usable),
        })
    };
    let Some(header) = headers(&grid)
        .min_by_key(|header| columns(header).iter().filter(|column| column.is_none()).count())
    else {
        let found =
            if grid.head.is_empty() { "the file is empty" } else { "no line names the columns" };
        return Err(
            grid.refuse(error!("{found}", "it needs the header {needed} and rows of numbers"))
        );
    };
    let found = columns(&header);
    let [Some(temperature), Some(rate), Some(strain)] = found else {
        let missing = TIDY_HEADER[found.iter().position(Option::is_none).unwrap_or(0)];
        return Err(grid.refuse_at(
            header.place,
            error!(
                "no column is named {missing}",
                ["the header has ", header.listed(), " and needs {needed}"]
            ),
        ));
    };
    let titles = &grid.head[..header.row];
    let is_titled_nominal = titles.iter().any(|row| mentions_nominal(grid.text_of(row)));
    let [rate_name, strain_name] = [rate, strain].map(|(column, _)| &header.names[column]);
    let is_other_strain = match strain.1.sense {
        Sense::Plastic => false,
        Sense::Nominal | Sense::Doubtful => true,
        sense => {
            simplified(strain_name).contains("total")
                || sense == Sense::Unstated && is_titled_nominal
        }
    };
    if is_other_strain || mentions_nominal(rate_name) && rate_name.to_lowercase().contains("eng") {
        let name = shown(if is_other_strain { strain_name } else { rate_name });
        return Err(grid.refuse_at(
            header.place,
            error!(
                "`{name}` may be nominal or total, and a query is in true plastic strain",
                "convert it, and use the header {needed}"
            ),
        ));
    }
    let wanted = [temperature, rate, strain].map(|(column, _)| Wanted {
        column,
        name: shown(&header.names[column]),
        may_have_gaps: false,
    });
    let body = Body::read(&grid, header.body, header.names.len(), &wanted, &header.unit_columns)?;
    body.require_steady_units(&grid, &header)?;
    body.numbers
        .iter()
        .zip(&wanted)
        .try_for_each(|(values, column)| body.require_filled(&grid, values, &column.name))?;
    // Answers come in the order of the queries, so none may be skipped.
    let names = &grid.head[header.row].cells;
    if let Some(row) = body
        .interruptions
        .iter()
        .find(|row| row.holds_errors() || !is_comment(&row.cells[0]) && row.cells != *names)
    {
        return Err(grid.refuse_at(
            row.place,
            error!(
                ["`", shown(&row.cells.join(" ")), "` is not a number"],
                "correct it or remove the row"
            ),
        ));
    }
    let mut units = TitleUnits::default();
    titles.iter().for_each(|row| units.read(&row.cells));
    let with_unit = |meaning| units.apply(meaning).map_err(|problem| grid.refuse(problem));
    let (rate, strain) = (with_unit(rate.1)?, with_unit(strain.1)?);
    let scaled = |meaning: Meaning, value: f64| value * scale(meaning.unit).unwrap_or(1.0);
    let point = |row: usize| {
        let [a, b, c] = [0, 1, 2].map(|column| body.numbers[column][row]);
        [
            Degrees::new(a, temperature.1.unit).celsius(None).unwrap_or(a),
            scaled(rate, b),
            scaled(strain, c),
        ]
    };
    Ok((0..body.places.len()).map(point).collect())
}
