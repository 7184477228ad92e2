//! Tidy CSV: the curves as `inspect` writes them, and files of query points.

use std::fmt::Write;
use std::path::Path;

use super::body::{Body, Wanted, is_comment};
use super::facts::{Degrees, scale};
use super::grid::{Grid, shown};
use super::layout::{Header, headers};
use super::number::number;
use super::vocabulary::{Meaning, Quantity};
use crate::curves::{Curve, Dataset, Stage, test_names};
use crate::{Result, files};

/// The columns of tidy CSV, read and written.
pub const TIDY_HEADER: [&str; 4] = ["temperature_C", "strain_rate_per_s", "strain", "stress_MPa"];
/// The columns that keep a test's identity and history.
const FURTHER_COLUMNS: &str = "test,measured_temperature_C,measured_rate_per_s,test_type,\
                               diameter_mm,height_mm,corrections,material";

/// The queries of a file with the first three tidy columns: temperature, rate and strain.
pub fn read_points(path: &Path) -> Result<Vec<[f64; 3]>> {
    let bytes = files::read(path)?;
    let grid = Grid::new(path, String::new(), files::decode(&bytes))?;
    let needed = TIDY_HEADER[..3].join(",");
    let columns = |header: &Header| {
        // A query's temperature is never guessed.
        let usable = |(_, meaning): &(usize, Meaning)| {
            meaning.quantity != Quantity::Temperature || meaning.unit.is_some()
        };
        [Quantity::Temperature, Quantity::Rate, Quantity::Strain]
            .map(|quantity| header.columns(quantity).find(usable))
    };
    let Some(header) = headers(&grid)
        .min_by_key(|header| columns(header).iter().filter(|column| column.is_none()).count())
    else {
        let found =
            if grid.head.is_empty() { "the file is empty" } else { "no line names the columns" };
        return Err(
            grid.error(format!("{found}; it needs the header {needed} and rows of numbers"))
        );
    };
    let found = columns(&header);
    let [Some(temperature), Some(rate), Some(strain)] = found else {
        let missing = TIDY_HEADER[found.iter().position(Option::is_none).unwrap_or(0)];
        return Err(grid.error_at(
            header.place,
            format!(
                "no column is named {missing}; the header has {} and needs {needed}",
                header.listed()
            ),
        ));
    };
    let wanted = [temperature, rate, strain].map(|(column, _)| Wanted {
        column,
        name: shown(&header.names[column]),
        may_have_gaps: false,
    });
    let body = Body::read(&grid, header.body, header.names.len(), &wanted, &[])?;
    body.numbers
        .iter()
        .zip(&wanted)
        .try_for_each(|(values, column)| body.require_filled(&grid, values, &column.name))?;
    // Answers come in the order of the queries, so none may be skipped.
    let names = &grid.head[header.row].cells;
    if let Some(row) =
        body.interruptions.iter().find(|row| !is_comment(&row.cells[0]) && row.cells != *names)
    {
        return Err(grid.error_at(
            row.place,
            format!(
                "`{}` is not a number; correct it or remove the row",
                shown(&row.cells.join(" "))
            ),
        ));
    }
    let scaled = |meaning: Meaning, value: f64| value * scale(meaning.unit).unwrap_or(1.0);
    let point = |row: usize| {
        let [a, b, c] = [0, 1, 2].map(|column| body.numbers[column][row]);
        [Degrees::new(a, temperature.1.unit).celsius(None), scaled(rate.1, b), scaled(strain.1, c)]
    };
    Ok((0..body.places.len()).map(point).collect())
}

/// Users' text as a cell that a spreadsheet neither runs nor splits.
pub(super) fn text_cell(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let mark = if text.starts_with(['=', '+', '-', '@', '\'', '#', ' ']) { "'" } else { "" };
    if text.contains([',', ';', '"']) {
        format!("\"{mark}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{mark}{text}")
    }
}

fn corrections_of(curve: &Curve) -> String {
    let words = [
        (curve.stage == Stage::Finished).then(|| "prepared".to_owned()),
        (curve.stage == Stage::Plastic).then(|| "plastic".to_owned()),
        curve.corrections.friction.map(|factor| format!("friction={factor}")),
        curve.corrections.heating.then(|| "isothermal".to_owned()),
        curve.signals.at_nominal_rate.then(|| "nominal-rate".to_owned()),
    ];
    let words: Vec<String> = words.into_iter().flatten().collect();
    if words.is_empty() { "none".to_owned() } else { words.join(" ") }
}

pub(super) fn is_prepared(corrections: &str) -> bool {
    corrections.split_whitespace().any(|word| word.eq_ignore_ascii_case("prepared"))
}

/// Marks a curve with what its `corrections` cell says was done.
pub(super) fn restore(curve: &mut Curve, corrections: &str) -> std::result::Result<(), String> {
    for word in corrections.to_lowercase().split_whitespace() {
        match (word, word.strip_prefix("friction=").and_then(number)) {
            (_, Some(factor)) => curve.corrections.friction = Some(factor),
            ("prepared", _) => curve.stage = Stage::Finished,
            ("plastic", _) => curve.stage = Stage::Plastic,
            ("isothermal", _) => curve.corrections.heating = true,
            ("nominal-rate", _) => curve.signals.at_nominal_rate = true,
            ("none", _) => {}
            _ => {
                return Err(format!(
                    "corrections has `{}`; use prepared, plastic, isothermal, nominal-rate, \
                     friction=M or none",
                    shown(word)
                ));
            }
        }
    }
    Ok(())
}

/// Curves as tidy CSV, to full precision and with all that reading them back needs.
pub fn tidy_text(Dataset { curves, material_name, .. }: &Dataset) -> String {
    let material = text_cell(material_name.as_deref().unwrap_or_default());
    let mut text = format!("{},{FURTHER_COLUMNS}\n", TIDY_HEADER.join(","));
    let cell = |value: Option<&f64>| value.map(f64::to_string).unwrap_or_default();
    for (curve, name) in curves.iter().zip(test_names(curves)) {
        let Curve { temperature, rate, specimen, signals, test_type, .. } = curve;
        let name = text_cell(&name);
        let tail = format!(
            "{test_type},{},{},{},{material}",
            cell(specimen.diameter.as_ref()),
            cell(specimen.height.as_ref()),
            corrections_of(curve)
        );
        for (i, point) in curve.points.iter().enumerate() {
            let [heat, speed] =
                [&signals.temperatures, &signals.rates].map(|series| cell(series.get(i)));
            let _ = writeln!(
                text,
                "{temperature},{rate},{},{},{name},{heat},{speed},{tail}",
                point.strain, point.stress
            );
        }
    }
    text
}
