//! A model's summary, as `fit` and `info` print it and its report repeats it.

use std::fmt::{self, Display, Formatter};

use super::labelled;
use crate::common::text::{Row, counted};
use crate::common::{Setting, Text};
use crate::data::curves::condition_label;
use crate::fit::tabulate::volume::VolumeReport;
use crate::fit::{Fold, RateCorrection, Scatter, Score, Statistics, Summary, Validation};

impl Summary<'_> {
    /// Every line of the text.
    pub fn rows(&self) -> Vec<Row> {
        let training = &self.settings.training;
        let network =
            training.architecture().map(|layers| format!(" ({layers}, seed {})", training.seed));
        let method =
            format!("{}{}, flowstress {}", self.method, network.unwrap_or_default(), self.version);
        let mut rows = vec![("Material", self.material.title())];
        rows.extend(self.material.note_lines().map(|line| ("Note", line.to_owned())));
        rows.extend([("Method", method), self.data(), ("Tested", self.tested.to_string())]);
        rows.extend(self.preparation.rows());
        rows.extend(self.assumptions());
        rows.extend(self.law.core.law().describe());
        rows.extend(self.scatter());
        rows.extend(self.kinetics());
        rows.push(self.rate_rule());
        rows.extend(self.volume());
        rows.extend(self.trained.iter().flat_map(|trained| statistics("Trained", trained)));
        rows.extend(self.validation());
        let next = |test| ("Next test", format!("{test} would narrow the uncertainty band most"));
        rows.extend(self.next_test.map(next));
        rows
    }

    fn data(&self) -> Row {
        let origin = match self.sources {
            _ if !self.has_measurements => {
                " (a copy for sharing: the measurements are not included)".to_owned()
            }
            [] => String::new(),
            [only] => format!(" from {}", only.file),
            several => format!(" from {} files", several.len()),
        };
        ("Data", format!("{} curves{origin}", self.curves))
    }

    /// What the user said of the alloy.
    pub(crate) fn assumptions(&self) -> Vec<Row> {
        let given = self.settings.training.assumptions;
        let by_rate = given.rate_sensitivity.map(|m| match m {
            0.0 => "stress does not depend on rate".to_owned(),
            _ => format!("rate sensitivity m = {m}"),
        });
        let by_temperature = given.activation_energy.map(|q| match q {
            0.0 => "stress does not depend on temperature".to_owned(),
            _ => format!("activation energy Q = {q} kJ/mol"),
        });
        let transus = self.law.backbone.transus.map(|transus| {
            let (temperature, gain) = (transus.temperature, transus.ln_gain.exp());
            format!("{temperature} C; the alpha phase multiplies the stress by up to {gain:.2}")
        });
        let untested = self.law.untested_transus.map(|transus| {
            format!("{} C; all tests are on one side of it, and stresses on the other may be wrong by half. Test on the other side", transus.temperature)
        });
        let solidus = self
            .law
            .continuation
            .solidus
            .map(|solidus| format!("{solidus} C, where 1 % of the strength is left"));
        [
            ("Assumed", by_rate),
            ("Assumed", by_temperature),
            ("Transus", transus.or(untested)),
            ("Solidus", solidus),
        ]
        .into_iter()
        .filter_map(|(label, text)| Some((label, text?)))
        .collect()
    }

    pub(crate) fn kinetics(&self) -> Option<Row> {
        let kinetics = self.settings.kinetics?;
        let parts = [
            ("dynamic", kinetics.dynamic.is_some()),
            ("static", kinetics.static_softening.is_some()),
            ("metadynamic", kinetics.metadynamic.is_some()),
        ];
        let known: Vec<_> =
            parts.into_iter().filter_map(|(name, is_known)| is_known.then_some(name)).collect();
        Some((
            "Kinetics",
            format!(
                "{} recrystallisation. Linked routines follow it; tables cannot",
                known.join(", ")
            ),
        ))
    }

    pub(crate) fn scatter(&self) -> Option<Row> {
        let Scatter { percent, repeats } = self.scatter?;
        let source = match repeats {
            0 => "neighbouring tests".to_owned(),
            _ => counted(repeats, "repeat"),
        };
        let text = format!(
            "{percent:.1} % between specimens, judged from {source}. The law leaves it out; {} keeps it",
            Text::from(Setting::ThroughTests)
        );
        Some(("Scatter", text))
    }

    /// Why there is no validation, if there is none.
    pub(crate) fn not_validated(&self) -> String {
        let reason = if self.settings.skip_validation {
            "as asked"
        } else {
            "too few curves to hold any out"
        };
        format!("not validated ({reason}); the uncertainty band is not calibrated")
    }

    fn validation(&self) -> Vec<Row> {
        let Some(Validation { folds, held_out, rivals, extrapolated }) = self.validation else {
            return vec![("Held out", self.not_validated())];
        };
        let worst = |score: &Score| {
            format!("worst curve {} at {:.1} %", score.worst_curve, score.worst_aare_percent)
        };
        let brief =
            |score: &Score| format!("{} {:.2} %", score.method, score.statistics.aare_percent);
        let all: Vec<_> = [held_out].into_iter().chain(rivals).map(brief).collect();
        let mut rows = statistics("Held out", &held_out.statistics).to_vec();
        rows.push(("", format!("{}; {}", Fold::describe(folds), worst(held_out))));
        rows.push(("", format!("on the same curves: {}", all.join(", "))));
        rows.extend(extrapolated.iter().map(|score| {
            let (aare, worst) = (score.statistics.aare_percent, worst(score));
            let text = format!(
                "AARE {aare:.2} % with each outermost temperature and rate held out; {worst}"
            );
            ("Extrapolated", text)
        }));
        rows
    }

    pub(crate) fn rate_rule(&self) -> Row {
        let text = match self.rate_correction {
            _ if self.settings.training.allow_rate_softening => {
                "stress may fall as rate rises, as asked".to_owned()
            }
            None => "stress rises with rate; the fit needed no change".to_owned(),
            Some(RateCorrection { percent, strain, rate, temperature }) => format!(
                "kept stress rising with rate, which changed the fit by up to {percent:.2} % (at \
                 {}, strain {strain:.3})",
                condition_label(temperature, rate)
            ),
        };
        ("Rate rule", text)
    }

    pub(crate) fn volume(&self) -> Vec<Row> {
        let VolumeReport { nodes, megabytes, extent, error, meets_tolerance } = self.volume;
        let [strains, rates, temperatures] = nodes;
        let (inside, outside) = (error.inside_percent, error.outside_percent);
        let size = format!(
            "{strains} strains x {rates} rates x {temperatures} temperatures, {megabytes:.2} MB"
        );
        let reached =
            format!("within {inside:.3} % of the law in the tested range, {outside:.2} % outside");
        let mut rows = vec![("Volume", size), ("", extent.to_string()), ("", reached)];
        if !meets_tolerance {
            let settings = &self.settings.volume;
            let (inside, outside) =
                (settings.tolerance.inside_percent, settings.tolerance.outside_percent);
            let most = settings.max_megabytes;
            rows.push((
                "",
                format!(
                    "SHORT of the tolerance ({inside} % and {outside} %): refinement stops at \
                     {most} MB or the finest grid"
                ),
            ));
        }
        rows
    }
}

fn statistics(label: &'static str, statistics: &Statistics) -> [Row; 2] {
    let Statistics { points, aare_percent, mse_mpa2, largest_error_mpa, .. } = statistics;
    let correlation = statistics.correlation.map_or("undefined".to_owned(), |r| format!("{r:.5}"));
    let (least, greatest) =
        (statistics.error_range_percent.min, statistics.error_range_percent.max);
    let (mean, deviation) = (statistics.mean_error_percent, statistics.error_deviation_percent);
    let size = format!(
        "AARE {aare_percent:.2} % on {points} points, R {correlation}, MSE {mse_mpa2:.3} MPa^2, \
         largest error {largest_error_mpa:.2} MPa"
    );
    let spread = format!(
        "relative error from {least:.2} to {greatest:.2} %, mean {mean:.3} %, standard deviation \
         {deviation:.2} %"
    );
    [(label, size), ("", spread)]
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.rows().iter().try_for_each(|(label, text)| writeln!(out, "{}", labelled(label, text)))
    }
}
