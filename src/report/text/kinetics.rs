//! What `kinetics` prints.

use std::fmt::{self, Display, Formatter};

use super::row;
use crate::analysis::kinetics::{
    Estimate, FlowCurve, KineticsReport, Pause, Regression, Shortfall, Variable,
};
use crate::common::choice::Choice;
use crate::common::numeric::significant;
use crate::common::text::{Row, counted};
use crate::common::{Setting, Text};
use crate::runtime::model::Interval;

pub(crate) const CURVE_HEADS: [&str; 9] = [
    "C",
    "1/s",
    "Peak strain",
    "Peak MPa",
    "Critical strain",
    "Critical MPa",
    "Saturation",
    "Steady",
    "",
];
pub(crate) const PAUSE_HEADS: [&str; 8] =
    ["C", "1/s", "Strain", "Pause, s", "Softening", "t50, s", "Exponent", ""];

pub(crate) fn plus_minus(estimate: Estimate) -> String {
    estimate.plus_minus.map_or("no test to spare for an interval".to_owned(), |width| {
        format!("+/- {}", significant(width, 2))
    })
}

fn with_interval(estimate: Estimate) -> String {
    format!("{} ({})", significant(estimate.value, 3), plus_minus(estimate))
}

pub(crate) fn where_it_holds(found: &Regression) -> String {
    let span = |Interval { min, max }: Interval| match [min, max].map(|end| significant(end, 4)) {
        [min, max] if min == max => min.to_string(),
        [min, max] => format!("{min} to {max}"),
    };
    let strains = if found.strains.min == 1.0 && found.strains.max == 1.0 {
        String::new()
    } else {
        format!(", strain {}", span(found.strains))
    };
    format!(
        "{} at {} C, {} /s{strains}",
        counted(found.tests, "value"),
        span(found.temperatures),
        span(found.rates)
    )
}

/// The equation, its intervals and its range, and what the tests did not show.
fn law_rows(label: &'static str, found: &Regression) -> Vec<Row> {
    let name = |variable: &Variable| match variable {
        Variable::Temperature => "temperature",
        Variable::Rate => "rate",
        Variable::Strain => "strain",
        Variable::GrainSize => "d0",
        Variable::Z(_) => "Z",
    };
    let term = |(variable, own): &(Variable, Estimate)| match variable {
        Variable::Temperature => format!(" x exp(Q / RT), Q = {} kJ/mol", with_interval(*own)),
        _ => format!(" x {}^{}", name(variable), with_interval(*own)),
    };
    let terms: String = found.terms.iter().rev().map(term).collect();
    let level = found
        .ln_at_reference
        .plus_minus
        .map(|width| format!("; level +/- {:.0} %", 100.0 * width.exp_m1()));
    let mut rows = vec![
        (label, format!("{:.4e}{terms}", found.law.factor)),
        ("", where_it_holds(found) + &level.unwrap_or_default()),
    ];
    if !found.unknown.is_empty() {
        let unknown: Vec<_> = found.unknown.iter().map(name).collect();
        rows.push((
            "",
            format!("NOT SHOWN by these tests: its dependence on {}", unknown.join(" and ")),
        ));
    }
    rows
}

fn cell(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), |value| significant(value, 3).to_string())
}

impl FlowCurve {
    pub(crate) fn cells(&self) -> Vec<String> {
        let remark = self.shortfall.map_or("", |shortfall| match shortfall {
            Shortfall::NoPeak => "no peak",
            Shortfall::Plateau => "does not soften",
            Shortfall::Heating => "may be heating",
            Shortfall::NoOnset => "no clear onset",
            Shortfall::NotSteady => "still softens",
        });
        let values = [
            self.peak_strain,
            self.peak_stress,
            self.critical_strain,
            self.critical_stress,
            self.saturation_stress,
            self.steady_stress,
        ];
        let conditions =
            [self.temperature, self.rate].map(|value| significant(value, 5).to_string());
        conditions.into_iter().chain(values.map(cell)).chain([remark.to_owned()]).collect()
    }
}

impl Pause {
    pub(crate) fn cells(&self) -> Vec<String> {
        let remark = match (self.is_relaxation, self.half_time) {
            (false, _) => "double hit",
            (true, Some(_)) => "relaxation",
            (true, None) => "relaxation that shows no whole recrystallisation",
        };
        let softening = self.softening.map(|share| (100.0 * share).round() / 100.0 + 0.0);
        let values =
            [Some(self.strain), Some(self.time), softening, self.half_time, self.avrami_exponent];
        let conditions =
            [self.temperature, self.rate].map(|value| significant(value, 5).to_string());
        conditions.into_iter().chain(values.map(cell)).chain([remark.to_owned()]).collect()
    }
}

impl KineticsReport {
    /// The laws, or why there are none. Intervals are of 95 %.
    pub(crate) fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        let sizes = |found: &Option<Regression>| {
            found.iter().flat_map(|found| law_rows("Grain, um", found)).collect::<Vec<_>>()
        };
        if let Some(laws) = &self.dynamic {
            let z = laws
                .activation_energy
                .map(|q| format!("; Z = rate x exp(Q / RT), Q = {q:.1} kJ/mol"));
            rows.push((
                "Dynamic",
                format!(
                    "X = 1 - exp(-ln 2 ((strain - critical) / half)^k){}",
                    z.unwrap_or_default()
                ),
            ));
            rows.push((
                "",
                format!(
                    "k = {}; critical / peak strain = {}",
                    with_interval(laws.avrami_exponent),
                    with_interval(laws.critical_ratio)
                ),
            ));
            let named = [
                ("Peak strain", &laws.peak_strain),
                ("Critical", &laws.critical_strain),
                ("Half strain", &laws.half_strain),
                ("Peak MPa", &laws.peak_stress),
                ("Critical MPa", &laws.critical_stress),
                ("Saturation", &laws.saturation_stress),
                ("Steady MPa", &laws.steady_stress),
            ];
            rows.extend(
                named
                    .into_iter()
                    .flat_map(|(label, found)| law_rows(label, found))
                    .chain(sizes(&laws.grain_size)),
            );
        } else {
            rows.push((
                "Dynamic",
                "no constants: fewer than three curves show an onset, a peak and a steady state"
                    .to_owned(),
            ));
        }
        if self.tests.iter().any(|test| test.shortfall == Some(Shortfall::Heating)) {
            rows.push((
                "Heating",
                format!(
                    "could explain the softening of some curves, which are left out; {} removes it",
                    Text::from(Setting::HeatCapacity)
                ),
            ));
        }
        for (label, laws) in
            [("Static", &self.static_softening), ("Metadynamic", &self.metadynamic)]
        {
            let Some(laws) = laws else { continue };
            rows.push((
                label,
                format!(
                    "X = 1 - exp(-ln 2 (t / t50)^n), n = {}",
                    with_interval(laws.avrami_exponent)
                ),
            ));
            rows.extend(
                law_rows("t50, s", &laws.half_time).into_iter().chain(sizes(&laws.grain_size)),
            );
        }
        if self.static_softening.is_none() && self.metadynamic.is_none() {
            rows.push(("In pauses", "no constants: they take a whole relaxation, or two pauses after one blow that soften by 10 to 90 %".to_owned()));
        }
        if let Some(growth) = &self.growth {
            rows.push(("Growth", format!("size^{} rises at this rate:", growth.exponent)));
            rows.extend(law_rows("", &growth.rate));
        }
        rows
    }
}

fn table(out: &mut Formatter, heads: &[&str], rows: Vec<Vec<String>>) -> fmt::Result {
    for cells in [heads.iter().map(|&head| head.to_owned()).collect()].into_iter().chain(rows) {
        let padded = heads
            .iter()
            .zip(&cells)
            .map(|(head, cell): (_, &String)| format!("{cell:0$}", head.len().max(5) + 2));
        writeln!(out, "{}", padded.collect::<String>().trim_end())?;
    }
    writeln!(out)
}

impl Display for KineticsReport {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let is_first_hit = |test: &&FlowCurve| {
            test.peak_strain.is_none() && self.pauses.iter().any(|pause| pause.name == test.name)
        };
        let curves: Vec<_> =
            self.tests.iter().filter(|test| !is_first_hit(test)).map(FlowCurve::cells).collect();
        if !curves.is_empty() {
            table(out, &CURVE_HEADS, curves)?;
        }
        if !self.pauses.is_empty() {
            table(out, &PAUSE_HEADS, self.pauses.iter().map(Pause::cells).collect())?;
        }
        if self.pauses.iter().any(|pause| !pause.is_relaxation) {
            row(out, "Softening", self.measure.description())?;
        }
        self.rows().into_iter().try_for_each(|(label, text)| row(out, label, text))
    }
}
