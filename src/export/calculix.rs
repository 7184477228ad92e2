//! A model at one rate as a CalculiX `*PLASTIC` card. CalculiX has no tables by rate.

use std::fmt::Write;

use super::Export;
use super::capabilities::Capabilities;
use super::cards::{comments, curve_lines, finish, labels, numbers, read_back, real};
use super::plan::{TablePlan, TableSettings};
use crate::common::files::OutputKind;
use crate::common::{Result, Setting, error, require, text};
use crate::data::table::{Rule, Table};
use crate::runtime::model::{Interval, Model};

pub(super) const FORMAT: Capabilities = Capabilities {
    takes: &[
        &[Setting::Tolerance, Setting::OutsideTolerance, Setting::Strains, Setting::Temperatures],
        &[
            Setting::MaxStrains,
            Setting::MaxTemperatures,
            Setting::Rate,
            Setting::StressUnit,
            Setting::TemperatureUnit,
        ],
    ],
    limit: |_| text!["the table is of one real ", Setting::Rate, ", whatever the job's clock"],
    ..Capabilities::table(
        "calculix",
        "A CalculiX *PLASTIC card at one rate",
        OutputKind::CalculixTable,
        |model, settings| {
            let Interval { min, max } = model.tested.rate;
            let rate = settings.rate.ok_or_else(|| {
                error!(
                    "a CalculiX table holds one strain rate",
                    [
                        "give your process's with ",
                        Setting::Rate,
                        ", in 1/s (tested: {min} to {max})"
                    ]
                )
            })?;
            export(model, &settings.table(), rate)
        },
    )
};

/// Beyond its table CalculiX holds the end values, as the volume does, so no guards are needed.
const READINGS: &[[Rule; 3]] = &[[Rule::Linear; 3]];
/// CalculiX resamples a longer curve to this many even points.
const MOST_STRAINS: usize = 200;

/// The card at the real `rate`, in 1/s. The job's time unit and time scale play no part.
pub fn export(model: &Model, settings: &TableSettings, rate: f64) -> Result<Export> {
    let fastest = model.volume.axes()[1].nodes().last().copied().unwrap_or_default();
    Setting::Rate.require(
        rate > 0.0 && rate <= fastest,
        rate,
        text!("give it in 1/s, above 0 and at most the volume's {fastest}"),
    )?;
    require!(
        settings.window[1].is_none() && settings.most_nodes[1].is_none(),
        ["a CalculiX table is of one ", Setting::Rate],
        ["leave out ", Setting::Rates, " and ", Setting::MaxRates]
    );
    let mut settings = settings.clone();
    let most = *settings.most_nodes[0].get_or_insert(MOST_STRAINS);
    Setting::MaxStrains.require(
        most <= MOST_STRAINS,
        most,
        text!("CalculiX keeps at most {MOST_STRAINS}"),
    )?;
    let host_rate = model.volume.units().conversions()[1].to_host(rate);
    let plan = TablePlan::new(model, &settings, READINGS, [0; 3])?.at_rate(host_rate);
    let table = plan.table();

    let mut usage = vec![
        "Put *INCLUDE of this file after the material's *ELASTIC card.".to_owned(),
        "Give every node a temperature: CalculiX takes 0 where there is none.".to_owned(),
        format!("The stresses are those at {} /s, however fast the job deforms.", real(rate)),
    ];
    if !model.tested.flags(model.tested.strain.min, rate, model.tested.temperature.min).is_inside()
    {
        usage.push("That rate is OUTSIDE the tested range.".to_owned());
    }
    let mut text = comments("**", model, &usage) + "*PLASTIC\n";
    let [strains, _, temperatures] = labels(&table);
    for (t, temperature) in temperatures.iter().enumerate() {
        curve_lines(&mut text, &table, [t, 0], &strains, |out, strain, stress| {
            writeln!(out, "{stress}, {strain}, {temperature}")
        });
    }

    let table = read_back(read(&text, host_rate))?;
    let (stress, temperature, _) = model.volume.units().names();
    let description = format!("CalculiX *PLASTIC at {rate} /s, in {stress} and {temperature}");
    Ok(finish(text, description, &table, [plan.errors(&table), settings.tolerance], usage))
}

fn read(text: &str, rate: f64) -> Option<Table> {
    let point = |line| {
        numbers(line).map(|[stress, strain, temperature]| [strain, rate, temperature, stress])
    };
    let points: Option<Vec<_>> =
        text.lines().filter(|line| !line.starts_with('*')).map(point).collect();
    Table::from_points(&points?)
}
