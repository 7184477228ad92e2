//! Tests in the forms that are read back: tidy CSV and manifests.

use std::fmt::Write;
use std::path::Path;

use toml::Value;

use super::labels::corrections::{TIDY_HEADER, corrections_of};
use super::labels::manifest::{WRITTEN, text_of};
use super::tests::listing::Test;
use crate::common::Result;
use crate::common::files::{self, has_ending};
use crate::data::curves::{Curve, Dataset, Stage, test_names};

/// The columns that keep a test's identity and history.
const FURTHER_COLUMNS: &str = "test,measured_temperature_C,measured_rate_per_s,test_type,\
                               diameter_mm,height_mm,corrections,material";

/// Users' text as a cell that a spreadsheet neither runs nor splits.
fn text_cell(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let mark = if text.starts_with(['=', '+', '-', '@', '\'', '#', ' ']) { "'" } else { "" };
    if text.contains([',', ';', '"']) {
        format!("\"{mark}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{mark}{text}")
    }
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

/// Writes a manifest of the tests for editing: CSV if `path` ends so, and otherwise TOML.
pub fn write_manifest(path: &Path, tests: &[Test]) -> Result<()> {
    files::check_outputs([(path, files::OutputKind::Manifest)], &[] as &[&Path], false)?;
    files::write_atomically(path, manifest_text(path, tests).as_bytes())
}

fn manifest_text(path: &Path, tests: &[Test]) -> String {
    let values = |test: &Test| {
        let words = |text: &str| Some(Value::from(text)).filter(|_| !text.is_empty());
        [
            words(&test.name),
            test.temperature.map(Value::from),
            test.rate.map(Value::from),
            test.material.as_deref().and_then(words),
            test.test_type.and_then(|kind| words(&kind.to_string())),
            test.specimen.diameter.map(Value::from),
            test.specimen.height.map(Value::from),
            test.excluded.as_deref().and_then(words),
        ]
    };
    if has_ending(path, &["csv"]) {
        let cell = |value: Option<Value>| match value {
            Some(Value::String(text)) => text_cell(&text),
            other => other.as_ref().map(text_of).unwrap_or_default(),
        };
        let rows = tests.iter().map(|test| values(test).map(cell).join(",") + "\n");
        return WRITTEN.join(",") + "\n" + &rows.collect::<String>();
    }
    let mut text = "# What stands here overrides the files. To leave a test out, give the reason: \
                    exclude = \"cracked\".\n"
        .to_owned();
    for test in tests {
        text.push_str("\n[[test]]\n");
        for (index, (key, value)) in WRITTEN.iter().zip(values(test)).enumerate() {
            match value {
                Some(value) => text.push_str(&format!("{key} = {value}\n")),
                None if index < 3 => text.push_str(&format!("# {key} = \n")),
                None => {}
            }
        }
    }
    text
}
