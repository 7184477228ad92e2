//! The summary of a model, as `fit` and `info` print it.

use std::fmt::{self, Display, Formatter};

use flowstress::curves::{Source, condition_label};
use flowstress::fit::{FitSettings, FittedModel, Statistics};
use flowstress::law::RateCorrection;
use flowstress::model::{Material, Range};
use flowstress::prepare::Preparation;
use flowstress::tabulate::VolumeReport;
use flowstress::training::Method;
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
    rate_correction: Option<RateCorrection>,
    volume: &'a VolumeReport,
    settings: &'a FitSettings,
}

impl<'a> Summary<'a> {
    pub fn of(FittedModel { model, record, curves, .. }: &'a FittedModel) -> Self {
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
        self.write_rate_rule(out)?;
        self.write_volume(out)?;
        self.trained.iter().try_for_each(|statistics| write_statistics(out, "Trained", statistics))
    }
}
