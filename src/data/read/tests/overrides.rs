//! What manifests, index sheets and options say, which overrides the files.

use std::collections::{BTreeSet, HashMap};

use glob::Pattern;

use super::sources::{self, Input};
use crate::common::files::{self, has_ending};
use crate::common::{Result, Setting, Text, error, require, text};
use crate::data::curves::Dataset;
use crate::data::read::labels::facts::Facts;
use crate::data::read::labels::manifest::{self, Entry};
use crate::data::read::labels::phrases::without_ending;
use crate::data::read::notes::Notes;
use crate::data::read::settings::ReadSettings;

/// Entries, to be found by their names.
#[derive(Default)]
pub struct Entries {
    /// Each with the file or option that it came from.
    list: Vec<(Text, Entry)>,
    /// By the last part of each name, with the folders before it. All are in lower case.
    by_name: HashMap<String, Vec<(String, usize)>>,
    wildcards: Vec<(Pattern, usize)>,
}

/// A name's folders, as `/outer/inner/`, and its last part. The slash of `0.1 /s` parts nothing.
fn split_path(name: &str) -> (String, &str) {
    let parts = name.rsplit_once(['/', '\\']).filter(|_| !name.contains(" /s"));
    let (folders, file) = parts.unwrap_or(("", name));
    let folders = folders.split(['/', '\\']).filter(|folder| !["", ".", ".."].contains(folder));
    (folders.fold("/".to_owned(), |path, folder| path + folder + "/"), file)
}

impl Entries {
    pub fn add(&mut self, source: impl Into<Text> + Copy, entries: Vec<Entry>) {
        for entry in entries {
            for name in entry.names.iter().map(|name| name.to_lowercase()) {
                let wildcard = Pattern::new(&name).ok().filter(|_| name.contains(['*', '?']));
                self.wildcards.extend(wildcard.map(|wildcard| (wildcard, self.list.len())));
                let (folders, file) = split_path(&name);
                self.by_name.entry(file.to_owned()).or_default().push((folders, self.list.len()));
            }
            self.list.push((source.into(), entry));
        }
    }

    /// The entries that give one of the `names`, with or without its folder and its ending.
    fn about(&self, names: &[&str]) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        for name in names.iter().filter(|name| !name.is_empty()).map(|name| name.to_lowercase()) {
            let (folders, file) = split_path(&name);
            for form in [file, without_ending(file)] {
                let entries = self.by_name.get(form).into_iter().flatten();
                // Either may leave out the outer folders.
                let within =
                    entries.filter(|(own, _)| own.ends_with(&folders) || folders.ends_with(own));
                found.extend(within.map(|(_, index)| index));
            }
            for form in [&name, file, without_ending(file)] {
                let wildcards =
                    self.wildcards.iter().filter(|(wildcard, _)| wildcard.matches(form));
                found.extend(wildcards.map(|(_, index)| index));
            }
        }
        found
    }
}

/// What the user says, in manifests and options.
#[derive(Default)]
pub struct Overrides {
    /// These must each be about some test.
    own: Entries,
    pub common: Facts,
    /// Rows of the lab's index sheets, which may list tests that are kept elsewhere.
    pub index: Entries,
}

impl Overrides {
    /// Requires what the user wrote, and every exclusion, to be about one of the `names`.
    pub fn require_known(&self, names: &[&str]) -> Result<()> {
        for (entries, may_be_elsewhere) in [(&self.own, false), (&self.index, true)] {
            let known = entries.about(names);
            for (index, (source, entry)) in entries.list.iter().enumerate() {
                require!(
                    known.contains(&index) || may_be_elsewhere && entry.facts.exclude.is_none(),
                    [source, " names `", &entry.names[0], "`, which is no test or file of DATA"],
                    "`flowstress inspect` lists their names"
                );
            }
        }
        Ok(())
    }

    /// Lists the tests whose own entries overrule an option, and refuses one that is left no say.
    pub fn check_options(
        &self,
        options: &Facts,
        tests: &[[&str; 4]],
        notes: &mut Notes,
    ) -> Result<()> {
        let values_of = |facts: &Facts| {
            let Facts { specimen, breadth, anvil_width, .. } = facts;
            let lengths = [specimen.diameter, specimen.height, *breadth, *anvil_width];
            [
                (Setting::Specimen, lengths.map(|length| length.map(|mm| mm.to_string())).to_vec()),
                (Setting::TestType, vec![facts.test_type.map(|kind| kind.to_string())]),
                (Setting::Measure, vec![facts.measure.map(|measure| format!("{measure:?}"))]),
                (Setting::Thermocouple, vec![facts.thermocouple.as_deref().map(str::to_lowercase)]),
            ]
        };
        let own: Vec<_> = tests.iter().map(|names| values_of(&self.own_facts(names))).collect();
        for (index, (option, given)) in values_of(options).into_iter().enumerate() {
            let (mut is_overruled, mut has_say) = (false, false);
            for (names, own) in tests.iter().zip(&own) {
                let pairs = || given.iter().zip(&own[index].1).filter(|pair| pair.0.is_some());
                has_say |= pairs().any(|(given, own)| own.is_none() || own == given);
                if pairs().any(|(given, own)| own.is_some() && own != given) {
                    is_overruled = true;
                    notes.add(names[0], text!["the manifest overrules ", option]);
                }
            }
            require!(
                has_say || !is_overruled,
                [option, " has nothing to act on, as the manifest says otherwise for every test"],
                "leave it out, or change the manifest"
            );
        }
        Ok(())
    }

    /// What the user's entries say of a test. The last wins.
    fn own_facts(&self, names: &[&str]) -> Facts {
        let own = self.own.about(names).into_iter().rev().map(|at| &self.own.list[at].1.facts);
        own.fold(Facts::default(), Facts::or)
    }

    /// What the tables' rows say of the test that goes by these names: those of manifests, or else
    /// those of the lab's index sheets.
    pub fn rows(&self, names: &[&str], overrides: bool) -> impl Iterator<Item = &Facts> {
        let entries = self.index.about(names).into_iter().map(|at| &self.index.list[at].1);
        entries.filter(move |entry| entry.overrides == overrides).map(|entry| &entry.facts)
    }

    /// What manifests and options say of it.
    pub fn about(&self, names: &[&str]) -> Facts {
        self.rows(names, true).fold(self.own_facts(names).or(&self.common), Facts::or)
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
        if has_ending(&input.path, &["toml"]) {
            let manifest = manifest::read_toml(&input.path, &bytes)?;
            settings.temperature_unit = settings.temperature_unit.or(manifest.temperature_unit);
            settings.stress_unit = settings.stress_unit.or(manifest.stress_unit);
            settings.strain_unit = settings.strain_unit.or(manifest.strain_unit);
            if settings.columns.is_empty() {
                settings.columns = manifest.columns;
            }
            overrides.common = manifest.common.or(&overrides.common);
            overrides.own.add(&input.name, manifest.entries);
        } else {
            let (mut sheets, mut entries) = (Vec::new(), Vec::new());
            input.for_each_grid(&bytes, |grid| {
                sheets.push(manifest::index(grid, grid.sheet.is_empty()))
            })?;
            for sheet in sheets {
                entries.extend(
                    sheet?.into_iter().flatten().map(|entry| Entry { overrides: true, ..entry }),
                );
            }
            if entries.is_empty() {
                return Err(error!(
                    "it is no manifest",
                    "it needs a column `name` or `file`, and another such as temperature_C"
                )
                .in_file(&input.path));
            }
            overrides.index.add(&input.name, entries);
        }
        notes.add(&input.name, "read as a manifest");
        data.sources.push(input.source(&bytes));
    }
    for pattern in &settings.exclude {
        let facts = Facts { exclude: Some("as asked".to_owned()), ..Facts::default() };
        overrides.own.add(
            Setting::Exclude,
            vec![Entry { names: vec![pattern.clone()], facts, overrides: true }],
        );
    }
    Ok(overrides)
}
