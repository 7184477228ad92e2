//! Tidy CSV: the curves as `inspect` writes them, and files of query points.

use std::fmt::Write;
use std::path::Path;

use super::body::{Body, Wanted, is_comment};
use super::facts::{Degrees, scale};
use super::grid::{Grid, shown};
use super::layout::{Header, headers};
use super::number::number;
use super::titles::{TitleUnits, mentions_nominal};
use super::vocabulary::{Meaning, Quantity, Sense, among, simplified};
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
        let problem = format!(
            "`{name}` may be nominal or total, and a query is in true plastic strain; convert it, \
             and use the header {needed}"
        );
        return Err(grid.error_at(header.place, problem));
    }
    let wanted = [temperature, rate, strain].map(|(column, _)| Wanted {
        column,
        name: shown(&header.names[column]),
        may_have_gaps: false,
    });
    let body = Body::read(&grid, header.body, header.names.len(), &wanted, &header.unit_columns)?;
    header.require_steady_units(&grid, &body)?;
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
        return Err(grid.error_at(
            row.place,
            format!(
                "`{}` is not a number; correct it or remove the row",
                shown(&row.cells.join(" "))
            ),
        ));
    }
    let mut units = TitleUnits::default();
    titles.iter().for_each(|row| units.read(&row.cells));
    let with_unit = |meaning| units.apply(meaning).map_err(|problem| grid.error(problem));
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
        (curve.stage == Stage::Stroke).then(|| "from-stroke".to_owned()),
        (curve.stage == Stage::Recorded).then(|| "recorded".to_owned()),
        curve.corrections.friction.map(|factor| format!("friction={factor}")),
        curve.corrections.heating.then(|| "isothermal".to_owned()),
        curve.signals.at_nominal_rate.then(|| "nominal-rate".to_owned()),
    ];
    let words: Vec<String> = words.into_iter().flatten().collect();
    if words.is_empty() { "none".to_owned() } else { words.join(" ") }
}

/// Whether a `corrections` cell says that its rows were cut out as one test before.
pub(super) fn is_one_hit(corrections: &str) -> bool {
    corrections.to_lowercase().split(' ').any(|word| among(word, "prepared from-stroke recorded"))
}

/// Marks a curve with what its `corrections` cell says was done.
pub(super) fn restore(curve: &mut Curve, corrections: &str) -> std::result::Result<(), String> {
    for word in corrections.to_lowercase().split_whitespace() {
        match (word, word.strip_prefix("friction=").and_then(number)) {
            (_, Some(factor)) => curve.corrections.friction = Some(factor),
            ("prepared", _) => curve.stage = Stage::Finished,
            ("plastic", _) => curve.stage = Stage::Plastic,
            ("from-stroke", _) => curve.stage = Stage::Stroke,
            ("recorded", _) => curve.stage = Stage::Recorded,
            ("isothermal", _) => curve.corrections.heating = true,
            ("nominal-rate", _) => curve.signals.at_nominal_rate = true,
            ("none", _) => {}
            _ => {
                return Err(format!(
                    "corrections has `{}`; use prepared, plastic, from-stroke, recorded, \
                     isothermal, nominal-rate, friction=M or none",
                    shown(word)
                ));
            }
        }
    }
    Ok(())
}

/// The times of a curve whose rates have not been worked out from them yet.
fn open_times(curve: &Curve) -> &[f64] {
    if curve.stage == Stage::Finished { &[] } else { &curve.signals.times }
}

/// What shows a curve's friction, if that is still in it.
fn open_friction(Curve { specimen, corrections, .. }: &Curve) -> [Option<f64>; 3] {
    [specimen.friction, specimen.barrel_diameter, specimen.final_height]
        .map(|value| value.filter(|_| corrections.friction.is_none()))
}

/// Curves as tidy CSV, to full precision and with all that reading them back needs.
pub fn tidy_text(Dataset { curves, material_name, .. }: &Dataset) -> String {
    let material = text_cell(material_name.as_deref().unwrap_or_default());
    // What a later preparation still needs.
    let has_times = curves.iter().any(|curve| !open_times(curve).is_empty());
    let has_friction = curves.iter().any(|curve| open_friction(curve) != [None; 3]);
    let mut text = format!(
        "{},{FURTHER_COLUMNS}{}{}\n",
        TIDY_HEADER.join(","),
        if has_friction { ",friction_factor,barrel_diameter_mm,final_height_mm" } else { "" },
        if has_times { ",time_s" } else { "" }
    );
    let cell = |value: Option<&f64>| value.map(f64::to_string).unwrap_or_default();
    for (curve, name) in curves.iter().zip(test_names(curves)) {
        let Curve { temperature, rate, specimen, signals, test_type, .. } = curve;
        let name = text_cell(&name);
        let mut tail = format!(
            "{test_type},{},{},{},{material}",
            cell(specimen.diameter.as_ref()),
            cell(specimen.height.as_ref()),
            corrections_of(curve)
        );
        for value in open_friction(curve).iter().filter(|_| has_friction) {
            let _ = write!(tail, ",{}", cell(value.as_ref()));
        }
        for (i, point) in curve.points.iter().enumerate() {
            let [heat, speed] =
                [&signals.temperatures, &signals.rates].map(|series| cell(series.get(i)));
            let time = if has_times {
                format!(",{}", cell(open_times(curve).get(i)))
            } else {
                String::new()
            };
            let _ = writeln!(
                text,
                "{temperature},{rate},{},{},{name},{heat},{speed},{tail}{time}",
                point.strain, point.stress
            );
        }
    }
    text
}
