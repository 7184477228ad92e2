//! The summary of a model, as `fit` and `info` print it.

use std::fmt::{self, Display, Formatter};

use flowstress::curves::{Source, condition_label};
use flowstress::fit::{FitSettings, FittedModel};
use flowstress::law::hensel_spittel::COEFFICIENT_NAMES;
use flowstress::law::{Condition, Core, Law, RateCorrection};
use flowstress::model::{Material, Range};
use flowstress::prepare::Preparation;
use flowstress::tabulate::VolumeReport;
use flowstress::training::Method;
use flowstress::validation::{Fold, Score, Statistics, Validation};
use serde::Serialize;

use crate::output::row;

#[derive(Serialize)]
pub struct Summary<'a> {
    material: &'a Material,
    method: Method,
    version: &'a str,
    tested: Range,
    curves: usize,
    has_measurements: bool,
    sources: &'a [Source],
    notes: &'a [String],
    preparation: &'a Preparation,
    trained: &'a Option<Statistics>,
    validation: &'a Option<Validation>,
    next_test: Option<Condition>,
    #[serde(skip)]
    law: &'a Law,
    rate_correction: Option<RateCorrection>,
    volume: &'a VolumeReport,
    settings: &'a FitSettings,
}

impl<'a> Summary<'a> {
    pub fn of(FittedModel { model, record, curves, law }: &'a FittedModel) -> Self {
        Self {
            material: &model.material,
            method: record.settings.training.method,
            version: &record.version,
            tested: model.tested,
            curves: record.curve_count,
            has_measurements: !curves.is_empty(),
            sources: &record.sources,
            notes: &record.notes,
            preparation: &record.preparation,
            trained: &record.trained,
            validation: &record.validation,
            next_test: record.next_test,
            law,
            rate_correction: record.rate_correction,
            volume: &record.volume,
            settings: &record.settings,
        }
    }

    fn write_data(&self, out: &mut Formatter) -> fmt::Result {
        let origin = match self.sources {
            _ if !self.has_measurements => {
                " (a copy for sharing: the measurements are not included)".to_owned()
            }
            [] => String::new(),
            [only] => format!(" from {}", only.file),
            several => format!(" from {} files", several.len()),
        };
        row(out, "Data", format_args!("{} curves{origin}", self.curves))?;
        row(out, "Tested", self.tested)?;
        self.preparation.rows().into_iter().try_for_each(|(label, text)| row(out, label, text))?;
        let assumptions = self.settings.training.assumptions;
        match assumptions.rate_sensitivity {
            Some(0.0) => row(out, "Assumed", "stress does not depend on rate")?,
            Some(m) => row(out, "Assumed", format_args!("rate sensitivity m = {m}"))?,
            None => {}
        }
        match assumptions.activation_energy {
            Some(0.0) => row(out, "Assumed", "stress does not depend on temperature"),
            Some(q) => row(out, "Assumed", format_args!("activation energy Q = {q} kJ/mol")),
            None => Ok(()),
        }
    }

    /// What the user said of the alloy, and the coefficients of a law that has few.
    fn write_law(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(transus) = self.law.backbone.transus {
            row(
                out,
                "Transus",
                format_args!(
                    "{} C; the alpha phase multiplies the stress by up to {:.2}",
                    transus.temperature,
                    transus.ln_gain.exp()
                ),
            )?;
        }
        if let Some(solidus) = self.law.solidus {
            row(out, "Solidus", format_args!("{solidus} C, where 1 % of the strength is left"))?;
        }
        let listed = |names: &[&str], values: &[f64]| {
            names
                .iter()
                .zip(values)
                .map(|(name, value)| format!("{name} = {value:.8e}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match &self.law.core {
            Core::HenselSpittel(law) => {
                row(out, "Coefficients", listed(&COEFFICIENT_NAMES, &law.coefficients))?;
                row(
                    out,
                    "",
                    format_args!("with T in C, and {} added to the strain", law.strain_offset),
                )
            }
            Core::JohnsonCook(law) => {
                row(
                    out,
                    "Coefficients",
                    listed(&["A", "B", "n", "C", "m"], &[law.a, law.b, law.n, law.c, law.m]),
                )?;
                let references =
                    [law.reference_rate, law.reference_temperature, law.melting_temperature];
                row(out, "", listed(&["rate0", "T0 (C)", "Tm (C, fitted)"], &references))
            }
            Core::Table(table) if !table.holes.is_empty() => row(
                out,
                "Holes filled",
                table.holes.iter().map(Condition::to_string).collect::<Vec<_>>().join("; "),
            ),
            _ => Ok(()),
        }
    }

    fn write_validation(&self, out: &mut Formatter) -> fmt::Result {
        let Some(Validation { folds, held_out, rivals, extrapolated }) = self.validation else {
            let reason = if self.settings.skip_validation {
                "as asked"
            } else {
                "too few curves to hold any out"
            };
            return row(
                out,
                "Held out",
                format_args!("not validated ({reason}); the uncertainty band is not calibrated"),
            );
        };
        let worst = |score: &Score| {
            format!("worst curve {} at {:.1} %", score.worst_curve, score.worst_aare_percent)
        };
        let brief =
            |score: &Score| format!("{} {:.2} %", score.method, score.statistics.aare_percent);
        write_statistics(out, "Held out", &held_out.statistics)?;
        row(out, "", format_args!("{}; {}", describe_folds(folds), worst(held_out)))?;
        row(
            out,
            "",
            format_args!(
                "on the same curves: {}",
                [held_out].into_iter().chain(rivals).map(brief).collect::<Vec<_>>().join(", ")
            ),
        )?;
        extrapolated.iter().try_for_each(|score| {
            row(
                out,
                "Extrapolated",
                format_args!(
                    "AARE {:.2} % with each outermost temperature and rate held out; {}",
                    score.statistics.aare_percent,
                    worst(score)
                ),
            )
        })
    }

    fn write_rate_rule(&self, out: &mut Formatter) -> fmt::Result {
        let text = match self.rate_correction {
            _ if self.settings.training.allow_rate_softening => {
                "stress may fall as rate rises, as asked".to_owned()
            }
            None => "stress rises with rate; the fit needed no change".to_owned(),
            Some(RateCorrection { percent, strain, rate, temperature }) => format!(
                "kept stress rising with rate, which changed the fit by up to {percent:.2} % (at {}, strain {strain:.3})",
                condition_label(temperature, rate)
            ),
        };
        row(out, "Rate rule", text)
    }

    fn write_volume(&self, out: &mut Formatter) -> fmt::Result {
        let VolumeReport {
            nodes: [strains, rates, temperatures],
            megabytes,
            extent,
            error,
            meets_tolerance,
        } = self.volume;
        row(
            out,
            "Volume",
            format_args!(
                "{strains} strains x {rates} rates x {temperatures} temperatures, {megabytes:.2} MB"
            ),
        )?;
        row(out, "", extent)?;
        let (inside, outside) = (error.inside_percent, error.outside_percent);
        row(
            out,
            "",
            format_args!(
                "within {inside:.3} % of the law in the tested range, {outside:.2} % outside"
            ),
        )?;
        if !meets_tolerance {
            let settings = &self.settings.volume;
            let (inside, outside) =
                (settings.tolerance.inside_percent, settings.tolerance.outside_percent);
            let most = settings.max_megabytes;
            row(
                out,
                "",
                format_args!(
                    "SHORT of the tolerance ({inside} % and {outside} %): refinement stops at {most} MB or the finest grid"
                ),
            )?;
        }
        Ok(())
    }
}

pub fn describe_folds(folds: &[Fold]) -> String {
    match folds {
        [only] => format!("all curves at {only}"),
        _ => format!("inner temperatures and rates in turn, in {} folds", folds.len()),
    }
}

fn write_statistics(out: &mut Formatter, label: &str, statistics: &Statistics) -> fmt::Result {
    let Statistics {
        points,
        aare_percent,
        mse_mpa2,
        largest_error_mpa,
        error_range_percent: range,
        ..
    } = statistics;
    let correlation = statistics.correlation.map_or("undefined".to_owned(), |r| format!("{r:.5}"));
    row(
        out,
        label,
        format_args!(
            "AARE {aare_percent:.2} % on {points} points, R {correlation}, MSE {mse_mpa2:.3} MPa^2, largest error {largest_error_mpa:.2} MPa"
        ),
    )?;
    let (mean, deviation) = (statistics.mean_error_percent, statistics.error_deviation_percent);
    row(
        out,
        "",
        format_args!(
            "relative error from {:.2} to {:.2} %, mean {mean:.3} %, standard deviation {deviation:.2} %",
            range.min, range.max
        ),
    )
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        row(out, "Material", self.material.title())?;
        self.material.note_lines().try_for_each(|line| row(out, "Note", line))?;
        let training = &self.settings.training;
        let network =
            training.architecture().map(|layers| format!(" ({layers}, seed {})", training.seed));
        row(
            out,
            "Method",
            format_args!(
                "{}{}, flowstress {}",
                self.method,
                network.unwrap_or_default(),
                self.version
            ),
        )?;
        self.write_data(out)?;
        self.write_law(out)?;
        self.write_rate_rule(out)?;
        self.write_volume(out)?;
        self.trained
            .iter()
            .try_for_each(|statistics| write_statistics(out, "Trained", statistics))?;
        self.write_validation(out)?;
        self.next_test.iter().try_for_each(|test| {
            row(out, "Next test", format_args!("{test} would narrow the uncertainty band most"))
        })
    }
}
