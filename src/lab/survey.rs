//! Reads all of DATA, and accounts for every test in it.

use std::path::Path;

use rayon::prelude::*;

use super::draft::Draft;
use super::facts::Facts;
use super::groups::{self, Member};
use super::limits::MAX_CURVES;
use super::overrides::{self, Overrides};
use super::sources::{self, Input};
use super::{
    CELSIUS_ASSUMED, Notes, ReadSettings, Survey, Test, has_ending, key, materials, settle,
};
use crate::curves::{condition_label, numbered};
use crate::error::require;
use crate::{Error, Result, files};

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
        let failure = match failure {
            Error::Input { path, line, problem } if !input.is_named => Error::Input {
                path,
                line,
                problem: format!("{problem}; or leave the file out with --exclude"),
            },
            other => other,
        };
        let excluded = Some(overrides.about(&[&input.name]).exclude.ok_or(failure)?);
        survey.tests.push(Test { excluded, ..Test::named(&input.name) });
    }
    Ok(drafts)
}

/// In names, whole numbers such as 1, 2, 3 or 60 are repeats or reductions as likely as
/// rates.
fn distrust_counting(drafts: &mut [Draft]) {
    let rates: Vec<f64> = drafts.iter().filter_map(|draft| draft.said.bare.rate).collect();
    let by_decades =
        rates.iter().all(|rate| [1.0, 10.0, 100.0].contains(rate)) && rates.contains(&10.0);
    if rates.iter().all(|rate| rate.fract() == 0.0) && !by_decades {
        drafts.iter_mut().for_each(|draft| draft.said.bare.rate = None);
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
    overrides: &Overrides,
    settings: &ReadSettings,
    survey: &mut Survey,
    notes: &mut Notes,
) -> Result<Vec<Member>> {
    distrust_counting(&mut drafts);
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
            Some(value)
                if in_doubt
                    || settings.temperature_unit.is_none()
                        && (draft.may_not_be_celsius || settle::is_in_pounds(&draft, settings)) =>
            {
                Some(Err(format!(
                    "its temperature {value} has no unit, and could be Celsius, kelvin or \
                     Fahrenheit; give --temperature-unit C, K or F"
                )))
            }
            _ => Some(settle::curve(&draft, &given, settings, notes)),
        };
        if unitless.is_some()
            && settings.temperature_unit.is_none()
            && matches!(outcome, Some(Ok(_)))
        {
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
    let mut overrides = overrides::read(&mut inputs, &mut settings, &mut survey.data, &mut notes)?;
    overrides.common = options.facts()?.or(&overrides.common);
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
        "DATA is over the limit of {MAX_CURVES} tests; thin it out"
    );
    let drafts = groups::join_fragments(drafts, &mut notes);
    let mut members = settle_all(drafts, &overrides, &settings, &mut survey, &mut notes)?;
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
        let wanted = settings.key.material.as_deref().filter(|_| keyword_files.is_empty());
        materials::select(&mut members, wanted, &mut survey)?;
    }
    survey.data.curves = members.into_iter().map(|member| member.curve).collect();

    for input in
        keyword_files.iter().filter(|input| overrides.about(&[&input.name]).exclude.is_none())
    {
        key::read(input, &settings.key, &mut survey)?;
    }
    survey
        .data
        .curves
        .sort_by(|a, b| a.temperature.total_cmp(&b.temperature).then(a.rate.total_cmp(&b.rate)));
    for test in &survey.tests {
        test.excluded
            .iter()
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
