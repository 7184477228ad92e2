//! Manifests and index sheets: facts about tests, kept apart from their readings.

use std::path::Path;

use toml::{Table, Value};

use super::facts::{Facts, StrainUnit, cell_text, key};
use super::header::Header;
use super::terms::{Key, Quantity};
use super::vocabulary::simplified;
use crate::Error;
use crate::common::{Result, error, files};
use crate::data::read::cells::grid::{Grid, shown};
use crate::data::read::limits::MAX_CURVES;
use crate::runtime::units::{StressUnit, TemperatureUnit};

/// An index has its header within so many lines.
const HEADER_LINES: usize = 20;
/// It may also list tests that are kept elsewhere, and name a test in a few rows.
const MOST_ENTRIES: usize = 4 * MAX_CURVES;
const MOST_ROWS_PER_NAME: usize = 3;

/// The keys that `inspect` writes, in order.
pub const WRITTEN: [&str; 8] = [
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
pub struct Entry {
    pub names: Vec<String>,
    pub facts: Facts,
    /// Whether it stands in a manifest, which overrides the files, and not in a lab's index.
    pub overrides: bool,
}

/// The rows of a table that names tests and states facts about them, if the grid is one. A lab's
/// own sheet may hold words that we do not know; a `strict` manifest may not.
pub fn index(grid: &Grid, strict: bool) -> Result<Option<Vec<Entry>>> {
    let keyed = |row: usize| {
        let keys: Vec<Option<Key>> = grid.head[row].cells.iter().map(|cell| key(cell)).collect();
        let names = keys.iter().filter(|&&key| key == Some(Key::Name)).count();
        (names > 0 && keys.iter().flatten().count() > names).then(|| Header::at(grid, row))
    };
    let Some(header) = (0..grid.head.len().min(HEADER_LINES)).find_map(keyed) else {
        return Ok(None);
    };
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
                        return Err(grid.refuse_at(
                            place,
                            problem.after(shown(&header.names[column]) + " is "),
                        ));
                    }
                    _ => {}
                },
                None => {}
            }
        }
        if !entry.names.is_empty() && entries.len() <= MOST_ENTRIES {
            seen.insert(entry.names.clone());
            entries.push(entry);
        }
        Ok(())
    })?;
    // Names that repeat belong to a table of readings that lacks a column.
    let has_readings =
        header.columns(Quantity::Strain).chain(header.columns(Quantity::Stress)).next().is_some();
    Ok((!entries.is_empty()
        && (seen.len() == entries.len()
            || !has_readings && MOST_ROWS_PER_NAME * seen.len() > entries.len()))
    .then_some(entries))
}

/// A manifest in TOML.
#[derive(Default)]
pub struct Manifest {
    /// For every test.
    pub common: Facts,
    pub entries: Vec<Entry>,
    /// These stand in for the settings of the same names.
    pub temperature_unit: Option<TemperatureUnit>,
    pub stress_unit: Option<StressUnit>,
    pub strain_unit: Option<StrainUnit>,
    pub columns: Vec<String>,
}

pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(text_of).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Reads a manifest in TOML.
pub fn read_toml(path: &Path, bytes: &[u8]) -> Result<Manifest> {
    let text = files::decode(bytes);
    let table: Table = text.parse().map_err(|cause: toml::de::Error| {
        let start = cause.span().map_or(0, |span| span.start);
        error!([cause.message()], "correct the manifest")
            .at_line(path, 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count())
    })?;
    let refuse =
        |name: &str, error: Error| error.after(format!("{} is ", shown(name))).in_file(path);
    let bad_unit = |name: &str, value: &Value, remedy: String| {
        refuse(name, error!(["`", shown(&text_of(value)), "`"], remedy))
    };
    let set = |entry: &mut Entry, name: &str, value: &Value| match key(name) {
        Some(Key::Name) => {
            entry.names.push(text_of(value));
            Ok(())
        }
        Some(key) => entry.facts.set(key, &text_of(value)).map_err(|problem| refuse(name, problem)),
        None => Err(refuse(
            name,
            error!(
                "no key of a manifest",
                ["use ", WRITTEN.join(", "), ", or another of those in docs/input.md"]
            ),
        )),
    };
    let blank = || Entry { names: Vec::new(), facts: Facts::default(), overrides: true };
    let (mut common, mut manifest) = (blank(), Manifest::default());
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
                        return Err(error!(
                            "a [[test]] has no name",
                            "give it name = \"its file\""
                        )
                        .in_file(path));
                    }
                    manifest.entries.push(entry);
                }
            }
            ("temperatureunit", _) => {
                manifest.temperature_unit =
                    Some(text_of(value).parse().map_err(|remedy| bad_unit(name, value, remedy))?)
            }
            ("stressunit", _) => {
                manifest.stress_unit =
                    Some(text_of(value).parse().map_err(|remedy| bad_unit(name, value, remedy))?)
            }
            ("strainunit", _) => {
                manifest.strain_unit =
                    Some(text_of(value).parse().map_err(|remedy| bad_unit(name, value, remedy))?)
            }
            ("columns", _) => {
                manifest.columns =
                    text_of(value).split(',').map(|name| name.trim().to_owned()).collect()
            }
            _ => set(&mut common, name, value)?,
        }
    }
    if !common.names.is_empty() {
        return Err(error!("a name stands outside any test", "put [[test]] on the line above it")
            .in_file(path));
    }
    Ok(Manifest { common: common.facts, ..manifest })
}
