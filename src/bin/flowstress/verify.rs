//! `flowstress verify`.

use std::fmt::{self, Display, Formatter};

use clap::Args;
use flowstress::fit::FitSettings;
use flowstress::law::Condition;
use flowstress::numeric::significant;
use flowstress::report::verification_page;
use flowstress::simulation::{Heating, Specimen};
use flowstress::training::Method;
use flowstress::verify::{Outcome, Reading, Trial, Verification, VerifySettings, verify};
use flowstress::{Result, files};
use serde::Serialize;

use crate::data_options::DataOptions;
use crate::fit::FittingOptions;
use crate::options::ReplaceOption;
use crate::output::{self, row};
use crate::report::ReportOption;
use crate::simulate::RunOptions;

/// Simulate a test that was left out: from DEFORM's interpolation (Scheme A) and from a fit (Scheme B)
#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:\n  flowstress verify curves.csv --temperature 900 --rate 1\n  flowstress verify curves.csv"
)]
pub struct Verify {
    /// The temperature to leave out, in C [default: each inner condition in turn]
    #[arg(long, requires = "rate")]
    temperature: Option<f64>,
    /// The strain rate to leave out, in 1/s
    #[arg(long, requires = "temperature")]
    rate: Option<f64>,
    /// How to fit Scheme B
    #[arg(long, default_value_t, ignore_case = true)]
    method: Method,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: ReportOption,
    #[command(flatten)]
    replace: ReplaceOption,
    #[command(flatten)]
    data: DataOptions,
    /// Without a recorded force: diameter and height in mm [default: 8x12]
    #[arg(long, value_name = "DxH", value_parser = size, help_heading = "Simulation")]
    simulated_size: Option<Specimen>,
    /// Without a recorded force: the friction factor [default: the one removed from the curve, or 0.1]
    #[arg(long, value_name = "M", help_heading = "Simulation")]
    simulated_friction: Option<f64>,
    /// For a recorded force and isothermal curves: heat capacity, conductivity and die heat transfer, as in `simulate`
    #[arg(long, value_name = "C,K,H", value_parser = heating, help_heading = "Simulation")]
    simulated_heating: Option<Heating>,
    #[command(flatten, next_help_heading = "Simulation")]
    run: RunOptions,
    #[command(flatten, next_help_heading = "Scheme B")]
    fitting: FittingOptions,
}

fn numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[f64; N]> {
    let parsed = text.split(separators).map(|number| number.trim().parse().ok());
    parsed.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

fn size(text: &str) -> std::result::Result<Specimen, &'static str> {
    let [diameter, height] = numbers(text, &['x', 'X']).ok_or("give two numbers, such as 10x15")?;
    Ok(Specimen { diameter, height })
}

fn heating(text: &str) -> std::result::Result<Heating, &'static str> {
    let [heat_capacity, conductivity, die_heat_transfer] =
        numbers(text, &[',']).ok_or("give three numbers, such as 5,28,10")?;
    Ok(Heating { conductivity, die_heat_transfer, ..Heating::adiabatic(heat_capacity) })
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let prepare = self.data.prepare_settings()?;
        let settings = VerifySettings {
            fit: FitSettings { prepare, ..self.fitting.settings(self.method) },
            specimen: self.simulated_size,
            friction: self.simulated_friction,
            heating: self.simulated_heating,
            reduction: self.run.reduction,
            elements: self.run.elements,
            strain_step: self.run.strain_step,
        };
        settings.fit.training.check()?;
        files::check_outputs(self.report.output(), &self.data.files()?, self.replace.force)?;
        let data = self.data.read()?;
        let chosen = self.temperature.zip(self.rate);
        let chosen = chosen.map(|(temperature, rate)| Condition { temperature, rate });
        let verification = output::with_progress(|progress| {
            verify(&data, chosen.as_slice(), &settings, progress)
        })?;
        output::notes(&verification.notes);
        self.report.write(|| verification_page(&self.data.subject(), &verification))?;
        output::summary(&Report(verification), self.json)
    }
}

#[derive(Serialize)]
struct Report(Verification);

/// A figure to some decimals, or a word where a failed scheme has none.
fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or("failed".to_owned(), |value| format!("{value:.decimals$}"))
}

fn scheme_row(out: &mut Formatter, label: &str, cells: [impl Display; 3]) -> fmt::Result {
    let [linear, log, fitted] = cells.map(|cell| cell.to_string());
    writeln!(out, "{label:<36}{linear:>20}{log:>20}{fitted:>20}")
}

/// The first paper's table.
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
        let (Specimen { diameter, height }, reduction, friction) = shape(first);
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

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self(verification) = self;
        match &verification.trials[..] {
            [trial] => one_condition(out, trial)?,
            _ => all_conditions(out, verification)?,
        }
        writeln!(out)?;
        for trial in &verification.trials {
            for (name, outcome) in trial.schemes.named() {
                if let Some(failure) = &outcome.failure {
                    writeln!(out, "{name} failed at {}: {failure}.", trial.condition)?;
                }
            }
        }
        match verification.best {
            Some(name) => writeln!(out, "{name} is closest to the measured load."),
            None => writeln!(out, "No scheme can be compared with another."),
        }
    }
}
