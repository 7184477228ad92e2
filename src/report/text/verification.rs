//! The tables of `verify`.

use std::fmt::{self, Display, Formatter};

use super::row;
use crate::analysis::verify::{Outcome, Reading, Trial, Verification};
use crate::common::numeric::significant;
use crate::data::curves::Condition;
use crate::data::cylinder::Cylinder;

/// A figure to some decimals, or a word where a failed scheme has none.
fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or("failed".to_owned(), |value| format!("{value:.decimals$}"))
}

fn scheme_row(out: &mut Formatter, label: &str, cells: [impl Display; 3]) -> fmt::Result {
    let [linear, log, fitted] = cells.map(|cell| cell.to_string());
    writeln!(out, "{label:<36}{linear:>20}{log:>20}{fitted:>20}")
}

/// The table of Zhou et al. (2018).
fn one_condition(out: &mut Formatter, trial: &Trial) -> fmt::Result {
    let Trial { condition, curves_left_out, curves_used, strains, .. } = trial;
    let left_out = format!("{condition}: all {curves_left_out} curves at that temperature or rate");
    row(out, "Left out", left_out)?;
    let [first, last] = [strains.min, strains.max].map(|strain| significant(strain, 3));
    row(
        out,
        "Given",
        format!("{curves_used} curves from strain {first} to {last}, to both schemes"),
    )?;
    row(out, "Holes in A", holes_in_words(&trial.holes))?;
    trial.test.rows().into_iter().try_for_each(|(label, text)| row(out, label, text))?;
    row(out, "Measured", trial.measured.source)?;

    let schemes = trial.schemes.named();
    writeln!(out)?;
    scheme_row(out, &format!("{:>36}", "measured"), schemes.map(|(name, _)| name))?;
    let heads = format!("{:>9}{:>10}{:>7}{:>10}", "time s", "stroke mm", "strain", "kN");
    scheme_row(out, &heads, ["kN  error %"; 3])?;
    for (index, reading) in trial.measured.readings.iter().enumerate() {
        let Reading { time, stroke, strain, load } = *reading;
        let (time, load) = (significant(time, 4), load / 1e3);
        let cells = schemes.map(|(_, outcome)| match outcome.loads.get(index) {
            Some(load) => format!("{:.3}{:>+9.2}", load / 1e3, outcome.load_errors_percent[index]),
            None => "-".to_owned(),
        });
        scheme_row(out, &format!("{time:>9}{stroke:>10.3}{strain:>7.3}{load:>10.3}"), cells)?;
    }
    writeln!(out)?;
    let range = |outcome: &Outcome| match outcome.load_error_range_percent {
        Some(range) => format!("{:+.2} to {:+.2}", range.min, range.max),
        None => figure(None, 0),
    };
    scheme_row(out, "Range of errors, %", schemes.map(|(_, outcome)| range(outcome)))?;
    scheme_row(out, "Mean size of errors, %", trial.errors().map(|error| figure(error, 2)))?;
    scheme_row(out, "Mean strain", schemes.map(|(_, outcome)| figure(outcome.mean_strain, 3)))?;
    scheme_row(out, "Peak strain", schemes.map(|(_, outcome)| figure(outcome.peak_strain, 3)))
}

fn holes_in_words(holes: &[Condition]) -> String {
    if holes.is_empty() {
        return "none".to_owned();
    }
    let holes: Vec<String> = holes.iter().map(Condition::to_string).collect();
    format!("filled by its own rule at {}", holes.join("; "))
}

fn all_conditions(out: &mut Formatter, verification: &Verification) -> fmt::Result {
    let Verification { schemes, trials, compared, .. } = verification;
    // Tests that differ only in size or in repeats are explained alike.
    let mut sources: Vec<String> = trials.iter().map(|t| t.measured.source.to_string()).collect();
    sources.sort();
    sources.dedup();
    sources.iter().try_for_each(|source| row(out, "Measured", source))?;
    let shape = |Trial { test, .. }: &Trial| (test.specimen, test.reduction, test.friction);
    if let [first, others @ ..] = &trials[..]
        && others.iter().all(|other| shape(other) == shape(first))
    {
        let (Cylinder { diameter, height }, reduction, friction) = shape(first);
        let percent = significant(100.0 * reduction, 4);
        row(out, "Simulated", format!("{diameter} mm x {height} mm to {percent} %, {friction}"))?;
    }
    let mut holes: Vec<Condition> = Vec::new();
    for hole in trials.iter().flat_map(|trial| &trial.holes) {
        holes.extend((!holes.contains(hole)).then_some(*hole));
    }
    row(out, "Holes in A", holes_in_words(&holes))?;
    writeln!(out, "\nMean size of the load errors in %, with each condition left out in turn:\n")?;
    let scores = schemes.named();
    scheme_row(out, "", scores.map(|(name, _)| name))?;
    for trial in trials {
        scheme_row(out, &trial.condition.to_string(), trial.errors().map(|x| figure(x, 2)))?;
    }
    writeln!(out)?;
    let means = scores.map(|(_, score)| figure(score.mean_abs_load_error_percent, 2));
    scheme_row(out, &format!("Mean of {compared} conditions"), means)?;
    scheme_row(out, "Conditions won", scores.map(|(_, score)| score.wins))
}

impl Display for Verification {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.trials[..] {
            [trial] => one_condition(out, trial)?,
            _ => all_conditions(out, self)?,
        }
        writeln!(out)?;
        for trial in &self.trials {
            for (name, outcome) in trial.schemes.named() {
                if let Some(failure) = &outcome.failure {
                    writeln!(out, "{name} failed at {}: {failure}.", trial.condition)?;
                }
            }
        }
        match self.best {
            Some(name) => writeln!(out, "{name} is closest to the measured load."),
            None => writeln!(out, "No scheme can be compared with another."),
        }
    }
}
