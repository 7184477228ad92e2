//! Reads all of DATA, and accounts for every test in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::groups::{self, Member};
use super::interpretation::{Interpreted, interpret};
use super::listing::{Survey, Test};
use super::overrides::{self, Overrides};
use super::sources::{self, Input};
use super::{conditions, key, materials};
use crate::common::files::{self, has_ending};
use crate::common::{Result, Setting, Text, error, require, text};
use crate::data::curves::{Dataset, condition_label, numbered};
use crate::data::read::labels::facts::Facts;
use crate::data::read::layouts::draft::{Channel, Draft, LabelSource};
use crate::data::read::limits::MAX_CURVES;
use crate::data::read::notes::Notes;
use crate::data::read::settings::ReadSettings;
use crate::{Error, Fault};

/// Reads the tables side by side, and takes them in their order.
fn read_tables(
    inputs: &[&Input],
    settings: &ReadSettings,
    overrides: &mut Overrides,
    survey: &mut Survey,
    notes: &mut Notes,
) -> Result<Vec<Draft>> {
    let read = |input: &&Input| {
        let (bytes, mut notes) = (files::read(&input.path)?, Notes::default());
        let (content, source) =
            rayon::join(|| input.read(&bytes, settings, &mut notes), || input.source(&bytes));
        Ok((source, content?, notes))
    };
    let outcomes: Vec<Result<_>> = inputs.par_iter().map(read).collect();
    let (mut drafts, mut failures, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for (input, outcome) in inputs.iter().zip(outcomes) {
        let (source, (tests, entries), own) = match outcome {
            Ok(read) => read,
            Err(failure) => {
                failures.push((input, failure));
                continue;
            }
        };
        // Under other conditions, a copy is for screening to report.
        let (named, given) = (input.phrase(), overrides.about(&[&input.name]));
        let given = overrides.rows(&[&input.name], false).fold(given, Facts::or);
        let identity = (
            source.sha256.clone(),
            [named.stated, named.bare, given]
                .map(|facts| (facts.temperature, facts.rate, facts.exclude)),
        );
        if let Some((_, twin)) =
            seen.iter().find(|(earlier, _)| *earlier == identity && tests.len() > 1)
        {
            let excluded = Some(format!("a copy of {twin}, which counts once"));
            survey.tests.push(Test { excluded, ..Test::named(&input.name) });
            continue;
        }
        seen.push((identity, &input.name));
        notes.extend(own);
        if !entries.is_empty() {
            notes.add(&input.name, "read as an index of the tests");
        }
        if !entries.is_empty() || !tests.is_empty() {
            survey.data.sources.push(source);
        }
        overrides.index.add(&input.name, entries);
        drafts.extend(tests);
    }
    // A file that is left out need not be readable.
    for (input, failure) in failures {
        let failure = failure.amended(|fault| {
            if !input.is_named {
                fault.remedy =
                    text![&fault.remedy, "; or leave the file out with ", Setting::Exclude];
            }
        });
        let excluded = Some(overrides.about(&[&input.name]).exclude.ok_or(failure)?);
        survey.tests.push(Test { excluded, ..Test::named(&input.name) });
    }
    Ok(drafts)
}

/// In names, whole numbers such as 1, 2, 3 or 60 are repeats or reductions as likely as
/// rates.
fn distrust_counting(drafts: &mut [Draft]) {
    let rates: Vec<f64> = drafts.iter().filter_map(|draft| draft.bare.rate).collect();
    let by_decades =
        rates.iter().all(|rate| [1.0, 10.0, 100.0].contains(rate)) && rates.contains(&10.0);
    if rates.iter().all(|rate| rate.fract() == 0.0) && !by_decades {
        drafts.iter_mut().for_each(|draft| draft.bare.rate = None);
    }
}

/// What a test is called before its conditions are settled.
fn provisional_name(draft: &Draft, settings: &ReadSettings) -> String {
    let (facts, unit) = (draft.stated().or(&draft.bare), settings.temperature_unit);
    let label = facts.temperature.map(|label| label.celsius(unit).unwrap_or(label.value));
    let start = draft.thermocouples.first().map(|Channel { start, .. }| {
        conditions::round_temperature(start.celsius(unit).unwrap_or(start.value))
    });
    match label.or(start).zip(facts.rate) {
        _ if !draft.name.is_empty() => draft.name.clone(),
        Some((temperature, rate)) => condition_label(temperature, rate),
        None => draft.origin.clone(),
    }
}

fn interpret_all(
    mut drafts: Vec<Draft>,
    overrides: &Overrides,
    settings: &ReadSettings,
    survey: &mut Survey,
    notes: &mut Notes,
) -> Result<Vec<Member>> {
    distrust_counting(&mut drafts);
    conditions::resolve_hyphens(&mut drafts, settings.temperature_unit);
    let names = numbered(drafts.iter().map(|draft| provisional_name(draft, settings)));
    let aliases = |index: usize| {
        let Draft { file, origin, sheet, .. } = &drafts[index];
        [names[index].as_str(), file, origin, sheet]
    };
    let unread = survey.tests.iter().map(|test| test.name.as_str());
    overrides
        .require_known(&(0..drafts.len()).flat_map(aliases).chain(unread).collect::<Vec<_>>())?;
    let given: Vec<Facts> =
        (0..drafts.len()).map(|index| overrides.about(&aliases(index))).collect();
    let read = (0..drafts.len()).filter(|&index| given[index].exclude.is_none());
    overrides.check_options(&settings.facts()?, &read.map(aliases).collect::<Vec<_>>(), notes)?;
    let indexed: Vec<Vec<_>> = (0..drafts.len())
        .map(|index| {
            overrides
                .rows(&aliases(index), false)
                .map(|row| (LabelSource::Index, row.clone()))
                .collect()
        })
        .collect();

    // For each file, how many more of its tests collapse than do not. One among many has cracked.
    let mut necks: BTreeMap<PathBuf, i32> = BTreeMap::new();
    let (mut members, mut missing) = (Vec::new(), Vec::<Fault>::new());
    for (((mut draft, name), given), indexed) in
        drafts.into_iter().zip(names).zip(given).zip(indexed)
    {
        draft.labels.splice(..0, indexed);
        let Facts { material, exclude, .. } = given.clone().or(&draft.stated());
        // A manifest that is written now must not make a doubtful label the user's word.
        let (temperature, rate) = conditions::undisputed(&draft, &given, settings.temperature_unit);
        let mut test = Test {
            temperature,
            rate,
            material: material.clone(),
            excluded: exclude,
            ..Test::named(&name)
        };
        match test.excluded.is_none().then(|| interpret(&draft, &given, settings, notes)) {
            Some(Ok(Interpreted { curve, legs, may_be_tension })) => {
                *necks.entry(draft.path.clone()).or_default() +=
                    if may_be_tension { 1 } else { -1 };
                test.describe(&curve);
                test.legs = legs;
                let Draft { origin, family, tags, relaxation, .. } = draft;
                test.relaxation = relaxation;
                members.push(Member {
                    index: survey.tests.len(),
                    curve,
                    origin,
                    family,
                    material,
                    tags,
                });
            }
            Some(Err(Error::MissingUnits(units))) => {
                for unit in units {
                    if missing.iter().all(|known| known.setting != unit.setting) {
                        missing.push(unit);
                    }
                }
            }
            Some(Err(doubt)) => {
                let subject =
                    if name == draft.file { String::new() } else { format!("the test `{name}`: ") };
                survey.doubts.push(doubt.after(subject).in_file(&draft.path));
            }
            None => {}
        }
        survey.tests.push(test);
    }
    for (path, _) in necks.iter().filter(|(_, majority)| **majority > 0) {
        survey.doubts.push(
            error!(
                "the stress falls ever faster towards the end, as in a tension test that necks",
                [
                    "give ",
                    Setting::TestType.with("tension"),
                    ", or cylinder if it is a compression test"
                ]
            )
            .in_file(path),
        );
    }
    if !missing.is_empty() {
        survey.doubts.insert(0, Error::MissingUnits(missing));
    }
    Ok(members)
}

fn refuse_unused(settings: &ReadSettings, notes: &Notes) -> Result<()> {
    let used = notes.used;
    for (option, given, used, reason) in [
        (
            Setting::TemperatureUnit,
            settings.temperature_unit.is_some(),
            used.temperature_unit,
            "every temperature in DATA has its unit",
        ),
        (
            Setting::StressUnit,
            settings.stress_unit.is_some(),
            used.stress_unit,
            "no stress in DATA lacks a unit",
        ),
        (
            Setting::StrainUnit,
            settings.strain_unit.is_some(),
            used.strain_unit,
            "no strain in DATA lacks a unit",
        ),
        (
            Setting::LoadOffset,
            settings.load_offset.is_some(),
            used.load_offset,
            "DATA has no machine's record",
        ),
        (
            Setting::Columns,
            !settings.columns.is_empty(),
            used.columns,
            "every table in DATA names its columns",
        ),
        (
            Setting::Measure,
            settings.measure.is_some(),
            used.measure,
            "every column in DATA says whether it is nominal or true",
        ),
        (
            Setting::Thermocouple,
            settings.thermocouple.is_some(),
            used.thermocouple,
            "DATA has no measured temperature",
        ),
    ] {
        require!(used || !given, [option, " has nothing to act on, as {reason}"], "leave it out");
    }
    Ok(())
}

/// One order, so that the model does not depend on that of the files or their rows.
fn sort(members: &mut [Member]) {
    members.sort_by(|Member { curve: a, .. }, Member { curve: b, .. }| {
        a.temperature.total_cmp(&b.temperature).then(a.rate.total_cmp(&b.rate))
    });
}

/// Reads DATA as far as it can be read. Faults in a file are errors; open questions are listed.
pub fn survey(paths: &[impl AsRef<Path>], options: &ReadSettings) -> Result<Survey> {
    let (mut survey, mut notes, mut settings) =
        (Survey::default(), Notes::default(), options.clone());
    let mut inputs = sources::inputs(paths, &mut notes)?;
    let mut overrides = overrides::read(&mut inputs, &mut settings, &mut survey.data, &mut notes)?;
    overrides.common = options.facts()?.or(&overrides.common);
    let (keyword_files, tables): (Vec<&Input>, Vec<&Input>) =
        inputs.iter().partition(|input| has_ending(&input.path, &["key"]));
    require!(
        settings.key.units.is_none() || !keyword_files.is_empty(),
        [Setting::Units, " applies to DEFORM .KEY files, and DATA has none"],
        "leave it out"
    );
    require!(
        !tables.is_empty() || options.test_type.is_none() && options.specimen.is_empty(),
        [
            Setting::TestType,
            " and ",
            Setting::Specimen,
            " apply to tests, and DATA has only .KEY tables"
        ],
        "leave them out"
    );

    // A keyword file is no test, but may be excluded like one.
    survey.tests.extend(keyword_files.iter().filter_map(|input| {
        Some(Test {
            excluded: Some(overrides.about(&[&input.name]).exclude?),
            ..Test::named(&input.name)
        })
    }));
    let drafts = read_tables(&tables, &settings, &mut overrides, &mut survey, &mut notes)?;
    require!(
        drafts.len() <= MAX_CURVES,
        "DATA is over the limit of {MAX_CURVES} tests",
        "thin it out"
    );
    let drafts = groups::join_fragments(drafts, &mut notes);
    let mut members = interpret_all(drafts, &overrides, &settings, &mut survey, &mut notes)?;
    sort(&mut members);
    for (twin, kept) in groups::remove_twins(&mut members) {
        survey.tests[twin].excluded =
            Some(format!("the same test as {}, which counts once", survey.tests[kept].name));
    }
    if survey.doubts.is_empty() {
        refuse_unused(options, &notes)?;
        let wanted = settings.key.material.as_deref().filter(|_| keyword_files.is_empty());
        materials::select(&mut members, wanted, &mut survey)?;
    }

    for input in
        keyword_files.iter().filter(|input| overrides.about(&[&input.name]).exclude.is_none())
    {
        key::read(input, &settings.key, &mut survey, &mut members)?;
    }
    sort(&mut members);
    for Member { index, curve, .. } in members {
        survey.tests[index].curve = Some(survey.data.curves.len());
        survey.data.curves.push(curve);
    }
    for test in &survey.tests {
        test.excluded
            .iter()
            .for_each(|reason| notes.add(&test.name, format!("left out: {reason}")));
    }
    survey.data.notes.extend(notes.into_lines());
    let Survey { data: Dataset { curves, notes, .. }, doubts, .. } = &survey;
    let cause =
        if notes.is_empty() { "no row is under load".into() } else { Text::join(notes, "; ") };
    require!(
        !curves.is_empty() || !doubts.is_empty(),
        ["DATA holds no test: ", cause],
        "give the files of the measurements"
    );
    Ok(survey)
}
