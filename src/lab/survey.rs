//! Reads all of DATA, and accounts for every test in it.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::draft::Draft;
use super::facts::Facts;
use super::groups::{self, Member};
use super::limits::MAX_CURVES;
use super::manifest::{self, Entry};
use super::sources::{self, Input};
use super::{CELSIUS_ASSUMED, Notes, ReadSettings, Survey, Test, has_ending, key, settle};
use crate::curves::{Dataset, condition_label, numbered};
use crate::error::require;
use crate::{Error, Result, files};

/// What the user says, in manifests and options.
#[derive(Default)]
struct Word {
    /// These must each be about some test.
    entries: Vec<(String, Entry)>,
    common: Facts,
    /// Rows of the lab's index sheets, which may list tests that are kept elsewhere.
    index: Vec<Entry>,
}

impl Word {
    fn about(&self, names: &[&str]) -> Facts {
        let entries = self.entries.iter().rev().map(|(_, entry)| entry);
        let merge = |facts: Facts, entry: &Entry| facts.or(&entry.facts);
        let own = entries.filter(|entry| entry.is_about(names)).fold(Facts::default(), merge);
        self.index.iter().filter(|entry| entry.is_about(names)).fold(own.or(&self.common), merge)
    }
}

fn read_manifests(
    inputs: &mut Vec<Input>,
    settings: &mut ReadSettings,
    data: &mut Dataset,
    notes: &mut Notes,
) -> Result<Word> {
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
    let mut word = Word::default();
    for input in if chosen.is_empty() { found } else { chosen } {
        let bytes = files::read(&input.path)?;
        let mut entries = Vec::new();
        if has_ending(&input.path, &["toml"]) {
            let manifest = manifest::read_toml(&input.path, &bytes, settings)?;
            (word.common, entries) = (manifest.common.or(&word.common), manifest.entries);
            word.entries.extend(entries.into_iter().map(|entry| (input.name.clone(), entry)));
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
                    "it is no manifest; it needs a column `name` or `file`, and another such as temperature_C",
                ));
            }
            word.index.extend(entries);
        }
        notes.add(&input.name, "read as a manifest");
        data.sources.push(input.source(&bytes));
    }
    for pattern in &settings.exclude {
        let facts = Facts { exclude: Some("--exclude".to_owned()), ..Facts::default() };
        word.entries.push(("--exclude".to_owned(), Entry { names: vec![pattern.clone()], facts }));
    }
    Ok(word)
}

/// Reads the tables side by side, and takes them in their order.
fn read_tables(
    inputs: &[&Input],
    settings: &ReadSettings,
    word: &mut Word,
    survey: &mut Survey,
    notes: &mut Notes,
) -> Result<Vec<Draft>> {
    let read = |input: &&Input| {
        let (bytes, mut notes) = (files::read(&input.path)?, Notes::default());
        let content = input.read(&bytes, settings, &mut notes)?;
        Ok((input.source(&bytes), content, notes))
    };
    let outcomes: Vec<Result<_>> = inputs.par_iter().map(read).collect();
    let (mut drafts, mut failures) = (Vec::new(), Vec::new());
    for (input, outcome) in inputs.iter().zip(outcomes) {
        let (source, (tests, entries), own) = match outcome {
            Ok(read) => read,
            Err(failure) => {
                failures.push((input, failure));
                continue;
            }
        };
        if let Some(twin) =
            survey.data.sources.iter().find(|earlier| earlier.sha256 == source.sha256)
        {
            notes.add(&input.name, format!("it is a copy of {}, and counts once", twin.file));
            survey.tests.push(Test {
                excluded: Some(format!("a copy of {}", twin.file)),
                ..Test::named(&input.name)
            });
            continue;
        }
        notes.extend(own);
        if !entries.is_empty() {
            notes.add(&input.name, "read as an index of the tests");
        }
        if !entries.is_empty() || !tests.is_empty() {
            survey.data.sources.push(source);
        }
        word.index.extend(entries);
        drafts.extend(tests);
    }
    // A file that is left out need not be readable.
    for (input, failure) in failures {
        let excluded = Some(word.about(&[&input.name]).exclude.ok_or(failure)?);
        survey.tests.push(Test { excluded, ..Test::named(&input.name) });
    }
    Ok(drafts)
}

/// Bare numbers that run 1, 2, 3 are repeats as likely as rates.
fn distrust_counting(drafts: &mut [Draft]) {
    let mut rates = drafts.iter().filter_map(|draft| draft.said.bare.rate);
    if rates.all(|rate| rate.fract() == 0.0 && rate < 10.0) {
        drafts
            .iter_mut()
            .filter(|draft| !draft.name.is_empty())
            .for_each(|draft| draft.said.bare.rate = None);
    }
}

/// What a test is called before its conditions are settled.
fn provisional_name(draft: &Draft, settings: &ReadSettings) -> String {
    let facts = draft.labelled();
    let start = draft
        .thermocouples
        .first()
        .map(|channel| settle::round_temperature(channel.start.celsius(settings.temperature_unit)));
    match facts
        .temperature
        .map(|label| label.celsius(settings.temperature_unit))
        .or(start)
        .zip(facts.rate)
    {
        _ if !draft.name.is_empty() => draft.name.clone(),
        Some((temperature, rate)) => condition_label(temperature, rate),
        None => draft.origin.clone(),
    }
}

fn settle_all(
    mut drafts: Vec<Draft>,
    word: &Word,
    settings: &ReadSettings,
    survey: &mut Survey,
    notes: &mut Notes,
) -> Result<Vec<Member>> {
    distrust_counting(&mut drafts);
    let names = numbered(drafts.iter().map(|draft| provisional_name(draft, settings)));
    let aliases =
        |index: usize| [names[index].as_str(), &drafts[index].file, &drafts[index].origin];
    for (source, entry) in &word.entries {
        require!(
            (0..drafts.len()).any(|index| entry.is_about(&aliases(index)))
                || survey.tests.iter().any(|test| entry.is_about(&[&test.name])),
            "{source} names `{}`, which is no test or file of DATA; `flowstress inspect` lists their names",
            entry.names[0]
        );
    }
    let given: Vec<Facts> = (0..drafts.len()).map(|index| word.about(&aliases(index))).collect();
    let unitless: Vec<Option<f64>> = drafts
        .iter()
        .zip(&given)
        .map(|(draft, given)| {
            settle::unitless_temperature(draft, given).filter(|_| given.exclude.is_none())
        })
        .collect();
    let in_doubt = settings.temperature_unit.is_none()
        && !settle::are_celsius(unitless.iter().flatten().copied());
    notes.used.temperature_unit |= unitless.iter().any(Option::is_some);

    let mut members = Vec::new();
    for (((draft, name), given), unitless) in drafts.into_iter().zip(names).zip(given).zip(unitless)
    {
        let facts = given.clone().or(&draft.said.stated);
        let stated =
            facts.temperature.filter(|label| label.unit.or(settings.temperature_unit).is_some());
        let mut test = Test {
            temperature: stated.map(|label| label.celsius(settings.temperature_unit)),
            rate: facts.rate,
            material: facts.material.clone(),
            excluded: facts.exclude,
            ..Test::named(&name)
        };
        let outcome = match unitless {
            _ if test.excluded.is_some() => None,
            Some(value) if in_doubt => Some(Err(format!(
                "its temperature {value} has no unit, and could be Celsius, kelvin or Fahrenheit; give --temperature-unit C, K or F"
            ))),
            _ => Some(settle::curve(&draft, &given, settings, notes)),
        };
        if unitless.is_some() && settings.temperature_unit.is_none() {
            notes.add(&draft.origin, CELSIUS_ASSUMED);
        }
        match outcome {
            Some(Ok(curve)) => {
                test = test.with_curve(&curve);
                members.push(Member {
                    index: survey.tests.len(),
                    curve,
                    origin: draft.origin,
                    family: draft.said.family,
                    material: facts.material,
                });
            }
            Some(Err(problem)) if name == draft.file => {
                survey.doubts.push(Error::in_file(&draft.path, problem))
            }
            Some(Err(problem)) => survey
                .doubts
                .push(Error::in_file(&draft.path, format!("the test `{name}`: {problem}"))),
            None => {}
        }
        survey.tests.push(test);
    }
    Ok(members)
}

/// Keeps the chosen material, or lists them all if there are several and none is chosen.
fn select_material(
    members: &mut Vec<Member>,
    wanted: Option<&str>,
    survey: &mut Survey,
) -> Result<()> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for member in members.iter() {
        survey.tests[member.index].material.clone_from(&member.material);
        member.material.iter().for_each(|name| *counts.entry(name.clone()).or_default() += 1);
    }
    let is = |name: &str, wanted: &str| name.trim().eq_ignore_ascii_case(wanted.trim());
    let listed = counts
        .iter()
        .map(|(name, count)| format!("`{name}` ({count} tests)"))
        .collect::<Vec<_>>()
        .join(", ");
    let several = counts.keys().any(|name| counts.keys().any(|other| !is(name, other)));
    match wanted {
        Some(wanted) if counts.keys().any(|name| is(name, wanted)) => {
            for other in members.extract_if(.., |member| !member.material.as_ref().is_some_and(|name| is(name, wanted))) {
                survey.tests[other.index].excluded = Some("not the chosen material".to_owned());
            }
        }
        Some(wanted) if several && is(wanted, "all") => {}
        Some(wanted) if counts.is_empty() => return Err(Error::Request(format!("--material is `{wanted}`, but DATA holds one unnamed material; leave it out, or name the model with --name"))),
        Some(wanted) => return Err(Error::Request(format!("--material is `{wanted}`, but DATA holds {listed}; choose one of those"))),
        None if several => survey.doubts.push(Error::Request(format!(
            "DATA holds several materials, by their labels or because their stresses disagree throughout: {listed}. \
             Choose one with --material NAME, or give --material all if they are one"
        ))),
        None => {}
    }
    Ok(())
}

fn refuse_unused(settings: &ReadSettings, notes: &Notes) -> Result<()> {
    let used = notes.used;
    for (option, given, used, reason) in [
        (
            "--temperature-unit",
            settings.temperature_unit.is_some(),
            used.temperature_unit,
            "every temperature in DATA has its unit",
        ),
        (
            "--stress-unit",
            settings.stress_unit.is_some(),
            used.stress_unit,
            "no stress in DATA lacks a unit",
        ),
        (
            "--columns",
            !settings.columns.is_empty(),
            used.columns,
            "every table in DATA names its columns",
        ),
        (
            "--measure",
            settings.measure.is_some(),
            used.measure,
            "every column in DATA says whether it is nominal or true",
        ),
        (
            "--thermocouple",
            settings.thermocouple.is_some(),
            used.thermocouple,
            "DATA has no measured temperature",
        ),
    ] {
        require!(used || !given, "{option} has nothing to act on, as {reason}; leave it out");
    }
    Ok(())
}

/// Reads DATA as far as it can be read. Faults in a file are errors; open questions are listed.
pub fn survey(paths: &[impl AsRef<Path>], options: &ReadSettings) -> Result<Survey> {
    let (mut survey, mut notes, mut settings) =
        (Survey::default(), Notes::default(), options.clone());
    let mut inputs = sources::inputs(paths, &mut notes)?;
    let mut word = read_manifests(&mut inputs, &mut settings, &mut survey.data, &mut notes)?;
    word.common = options.facts()?.or(&word.common);
    let (keyword_files, tables): (Vec<&Input>, Vec<&Input>) =
        inputs.iter().partition(|input| has_ending(&input.path, &["key"]));
    require!(
        settings.key.units.is_none() || !keyword_files.is_empty(),
        "--units applies to DEFORM .KEY files, and DATA has none; leave it out"
    );
    require!(
        !tables.is_empty() || options.test_type.is_none() && options.specimen.is_empty(),
        "--test-type and --specimen apply to tests, and DATA has only .KEY tables; leave them out"
    );

    let drafts = read_tables(&tables, &settings, &mut word, &mut survey, &mut notes)?;
    require!(
        drafts.len() <= MAX_CURVES,
        "DATA is over the limit of {MAX_CURVES} tests; thin it out"
    );
    let drafts = groups::join_fragments(drafts, &mut notes);
    let mut members = settle_all(drafts, &word, &settings, &mut survey, &mut notes)?;
    // One order, so that the model does not depend on that of the files or their rows.
    members.sort_by(|a, b| {
        a.curve
            .temperature
            .total_cmp(&b.curve.temperature)
            .then(a.curve.rate.total_cmp(&b.curve.rate))
    });
    for (twin, kept) in groups::remove_twins(&mut members) {
        survey.tests[twin].excluded =
            Some(format!("the same test as {}, which counts once", survey.tests[kept].name));
    }
    if survey.doubts.is_empty() {
        refuse_unused(options, &notes)?;
        let labelled = members.iter().any(|member| member.material.is_some());
        groups::label_by_disagreement(&mut members);
        select_material(
            &mut members,
            settings.key.material.as_deref().filter(|_| keyword_files.is_empty()),
            &mut survey,
        )?;
        let first = members.first().and_then(|member| member.material.clone());
        survey.data.material_name = first.filter(|name| {
            labelled && members.iter().all(|member| member.material.as_ref() == Some(name))
        });
    }
    survey.data.curves = members.into_iter().map(|member| member.curve).collect();

    for input in keyword_files {
        let bytes = files::read(&input.path)?;
        let source = input.source(&bytes);
        if let Some(reason) = word.about(&[&input.name]).exclude {
            notes.add(&input.name, format!("left out: {reason}"));
        } else if let Some(twin) =
            survey.data.sources.iter().find(|earlier| earlier.sha256 == source.sha256)
        {
            notes.add(&input.name, format!("it is a copy of {}, and counts once", twin.file));
        } else {
            let before = survey.data.curves.len();
            key::read(input, bytes, &settings.key, &mut survey.data)?;
            let listed = survey.data.curves[before..]
                .iter()
                .map(|curve| Test::named(&curve.label()).with_curve(curve));
            survey.tests.extend(listed);
            survey.data.sources.push(source);
        }
    }
    survey
        .data
        .curves
        .sort_by(|a, b| a.temperature.total_cmp(&b.temperature).then(a.rate.total_cmp(&b.rate)));
    for test in &survey.tests {
        test.excluded
            .iter()
            .filter(|reason| !reason.starts_with("a copy of"))
            .for_each(|reason| notes.add(&test.name, format!("left out: {reason}")));
    }
    survey.data.notes.extend(notes.into_lines());
    require!(
        !survey.data.curves.is_empty() || !survey.doubts.is_empty(),
        "DATA holds no test: {}",
        if survey.data.notes.is_empty() {
            "no row is under load".to_owned()
        } else {
            survey.data.notes.join("; ")
        }
    );
    Ok(survey)
}
