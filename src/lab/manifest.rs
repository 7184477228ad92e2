//! Manifests and index sheets: facts about tests, kept apart from their readings.

use std::path::Path;

use toml::{Table, Value};

use super::facts::{Facts, Key, cell_text, key};
use super::grid::{Grid, shown};
use super::layout::Header;
use super::limits::MAX_CURVES;
use super::tidy::text_cell;
use super::vocabulary::{Quantity, simplified};
use super::{ReadSettings, Test, has_ending};
use crate::{Error, Result, files};

/// The keys that `inspect` writes, in order.
const WRITTEN: [&str; 8] = [
    "name",
    "temperature_C",
    "strain_rate_per_s",
    "material",
    "test_type",
    "diameter_mm",
    "height_mm",
    "exclude",
];

/// Facts about the tests that go by one of some names.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub names: Vec<String>,
    pub facts: Facts,
    /// Whether it stands in a manifest, which overrides the files, and not in a lab's index.
    pub overrides: bool,
}

/// The rows of a table that names tests and states facts about them, if the grid is one. A lab's
/// own sheet may hold words that we do not know; a `strict` manifest may not.
pub(super) fn index(grid: &Grid, strict: bool) -> Result<Option<Vec<Entry>>> {
    let keyed = |row: usize| {
        let keys: Vec<Option<Key>> = grid.head[row].cells.iter().map(|cell| key(cell)).collect();
        let names = keys.iter().filter(|&&key| key == Some(Key::Name)).count();
        (names > 0 && keys.iter().flatten().count() > names).then(|| Header::at(grid, row))
    };
    let Some(header) = (0..grid.head.len().min(20)).find_map(keyed) else { return Ok(None) };
    let names = &grid.head[header.row].cells;
    let keys: Vec<Option<Key>> = header
        .names
        .iter()
        .zip(names)
        .map(|(with_unit, name)| {
            key(with_unit)
                .or_else(|| key(name).filter(|key| !key.is_measured() || name.contains('_')))
        })
        .collect();
    // Only a manifest excludes.
    let strict = strict || keys.contains(&Some(Key::Exclude));
    let (mut entries, mut seen) = (Vec::new(), std::collections::HashSet::new());
    grid.for_each_row(header.body, |place, cells| {
        let mut entry = Entry { names: Vec::new(), facts: Facts::default(), overrides: strict };
        for (column, cell) in
            cells.iter().map(|cell| cell.trim()).enumerate().filter(|(_, cell)| !cell.is_empty())
        {
            match keys.get(column).copied().flatten() {
                Some(Key::Name) => entry.names.push(cell_text(cell)),
                Some(key) => match entry.facts.set(key, cell) {
                    Err(problem)
                        if strict
                            || key.is_measured() && cell.contains(|c: char| c.is_ascii_digit()) =>
                    {
                        return Err(grid.error_at(
                            place,
                            format!("{} is {problem}", shown(&header.names[column])),
                        ));
                    }
                    _ => {}
                },
                None => {}
            }
        }
        if !entry.names.is_empty() && entries.len() <= 4 * MAX_CURVES {
            seen.insert(entry.names.clone());
            entries.push(entry);
        }
        Ok(())
    })?;
    // Names that repeat belong to a table of readings that lacks a column.
    let has_readings =
        header.columns(Quantity::Strain).chain(header.columns(Quantity::Stress)).next().is_some();
    Ok((!entries.is_empty()
        && (seen.len() == entries.len() || !has_readings && 3 * seen.len() > entries.len()))
    .then_some(entries))
}

/// A manifest in TOML.
#[derive(Default)]
pub(super) struct Manifest {
    /// For every test.
    pub common: Facts,
    pub entries: Vec<Entry>,
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(text_of).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Reads a manifest. Its units and columns go into `settings`, where no option has set them.
pub(super) fn read_toml(
    path: &Path,
    bytes: &[u8],
    settings: &mut ReadSettings,
) -> Result<Manifest> {
    let text = files::decode(bytes);
    let table: Table = text.parse().map_err(|cause: toml::de::Error| {
        let start = cause.span().map_or(0, |span| span.start);
        Error::at_line(
            path,
            1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count(),
            format!("{}; correct the manifest", cause.message()),
        )
    })?;
    let refuse =
        |name: &str, problem: String| Error::in_file(path, format!("{} is {problem}", shown(name)));
    let set = |entry: &mut Entry, name: &str, value: &Value| match key(name) {
        Some(Key::Name) => {
            entry.names.push(text_of(value));
            Ok(())
        }
        Some(key) => entry.facts.set(key, &text_of(value)).map_err(|problem| refuse(name, problem)),
        None => Err(refuse(
            name,
            format!(
                "no key of a manifest; use {}, or another of those in docs/input.md",
                WRITTEN.join(", ")
            ),
        )),
    };
    let blank = || Entry { names: Vec::new(), facts: Facts::default(), overrides: true };
    let (mut common, mut entries) = (blank(), Vec::new());
    for (name, value) in &table {
        match (simplified(name).as_str(), value) {
            ("test", Value::Array(tests)) => {
                for test in tests {
                    let mut entry = blank();
                    test.as_table()
                        .into_iter()
                        .flatten()
                        .try_for_each(|(name, value)| set(&mut entry, name, value))?;
                    if entry.names.is_empty() {
                        return Err(Error::in_file(
                            path,
                            "a [[test]] has no name; give it name = \"its file\"",
                        ));
                    }
                    entries.push(entry);
                }
            }
            ("temperatureunit", _) => {
                let unit = text_of(value).parse().map_err(|problem| refuse(name, problem))?;
                settings.temperature_unit.get_or_insert(unit);
            }
            ("stressunit", _) => {
                let unit = text_of(value).parse().map_err(|problem| refuse(name, problem))?;
                settings.stress_unit.get_or_insert(unit);
            }
            ("strainunit", _) => {
                let unit = text_of(value).parse().map_err(|problem| refuse(name, problem))?;
                settings.strain_unit.get_or_insert(unit);
            }
            ("columns", _) if settings.columns.is_empty() => {
                settings.columns =
                    text_of(value).split(',').map(|name| name.trim().to_owned()).collect()
            }
            ("columns", _) => {}
            _ => set(&mut common, name, value)?,
        }
    }
    if !common.names.is_empty() {
        return Err(Error::in_file(
            path,
            "a name stands outside any test; put [[test]] on the line above it",
        ));
    }
    Ok(Manifest { common: common.facts, entries })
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
    let mut text =
        "# What stands here overrides the files. To leave a test out, give the reason: exclude \
         = \"cracked\".\n"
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
