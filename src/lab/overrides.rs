//! What manifests, index sheets and options say, which overrides the files.

use super::facts::Facts;
use super::manifest::{self, Entry};
use super::sources::{self, Input};
use super::{Notes, ReadSettings, has_ending};
use crate::curves::Dataset;
use crate::error::require;
use crate::{Error, Result, files};

/// What the user says, in manifests and options.
#[derive(Default)]
pub struct Overrides {
    /// These must each be about some test.
    entries: Vec<(String, Entry)>,
    pub common: Facts,
    /// Rows of the lab's index sheets, which may list tests that are kept elsewhere.
    pub index: Vec<Entry>,
}

impl Overrides {
    /// Requires what the user wrote, and every exclusion, to be about one of the `names`.
    pub fn require_known(&self, names: &[&str]) -> Result<()> {
        let own = self.entries.iter().map(|(source, entry)| (source.as_str(), entry));
        let exclusions = self.index.iter().filter(|entry| entry.facts.exclude.is_some());
        for (source, entry) in own.chain(exclusions.map(|entry| ("the manifest", entry))) {
            require!(
                entry.is_about(names),
                "{source} names `{}`, which is no test or file of DATA; `flowstress \
                 inspect` lists their names",
                entry.names[0]
            );
        }
        Ok(())
    }

    /// The facts about the test that goes by these names.
    pub fn about(&self, names: &[&str]) -> Facts {
        let entries = self.entries.iter().rev().map(|(_, entry)| entry);
        let merge = |facts: Facts, entry: &Entry| facts.or(&entry.facts);
        let own = entries.filter(|entry| entry.is_about(names)).fold(Facts::default(), merge);
        self.index.iter().filter(|entry| entry.is_about(names)).fold(own.or(&self.common), merge)
    }
}

/// Takes the manifests out of `inputs` and reads them, with the exclusions of `settings`.
pub fn read(
    inputs: &mut Vec<Input>,
    settings: &mut ReadSettings,
    data: &mut Dataset,
    notes: &mut Notes,
) -> Result<Overrides> {
    let chosen = match &settings.manifest {
        Some(path) => sources::inputs(&[path], notes)?,
        None => Vec::new(),
    };
    let same = |a: &Input, b: &Input| {
        std::fs::canonicalize(&a.path).ok() == std::fs::canonicalize(&b.path).ok()
    };
    inputs.retain(|input| !chosen.iter().any(|manifest| same(input, manifest)));
    let found: Vec<Input> =
        inputs.extract_if(.., |input| has_ending(&input.path, &["toml"])).collect();
    let mut overrides = Overrides::default();
    for input in if chosen.is_empty() { found } else { chosen } {
        let bytes = files::read(&input.path)?;
        let mut entries = Vec::new();
        if has_ending(&input.path, &["toml"]) {
            let manifest = manifest::read_toml(&input.path, &bytes, settings)?;
            (overrides.common, entries) = (manifest.common.or(&overrides.common), manifest.entries);
            overrides.entries.extend(entries.into_iter().map(|entry| (input.name.clone(), entry)));
        } else {
            let mut sheets = Vec::new();
            input.for_each_grid(&bytes, |grid| {
                sheets.push(manifest::index(grid, grid.sheet.is_empty()))
            })?;
            for sheet in sheets {
                entries.extend(sheet?.into_iter().flatten());
            }
            if entries.is_empty() {
                return Err(Error::in_file(
                    &input.path,
                    "it is no manifest; it needs a column `name` or `file`, and another \
                     such as temperature_C",
                ));
            }
            overrides.index.extend(entries);
        }
        notes.add(&input.name, "read as a manifest");
        data.sources.push(input.source(&bytes));
    }
    for pattern in &settings.exclude {
        let facts = Facts { exclude: Some("--exclude".to_owned()), ..Facts::default() };
        overrides
            .entries
            .push(("--exclude".to_owned(), Entry { names: vec![pattern.clone()], facts }));
    }
    Ok(overrides)
}
