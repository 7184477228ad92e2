//! What an engineer must know before using a model.

use maud::{Markup, html};

use crate::fit::validation::{Score, Validation};
use crate::fit::{FittedModel, Method, Summary};
use crate::report::inspection::findings;
use crate::report::page::{facts, tiles};

fn in_words(method: Method) -> String {
    match method {
        Method::TableLog => "DEFORM's log table".to_owned(),
        Method::Arrhenius => "the Arrhenius law".to_owned(),
        other => other.to_string(),
    }
}

/// The held-out error, and whether a simpler method had a lower one.
fn sentence(Validation { held_out, rivals, .. }: &Validation) -> String {
    let error = |score: &Score| score.statistics.aare_percent;
    let names = |is_better: bool| {
        let those = rivals.iter().filter(|rival| (error(rival) <= error(held_out)) == is_better);
        those.map(|rival| in_words(rival.method)).collect::<Vec<_>>().join(" and ")
    };
    let ranking = match (names(true), names(false)) {
        (better, _) if !better.is_empty() => {
            format!(" On these data {better} did at least as well.")
        }
        (_, worse) if !worse.is_empty() => format!(" That is less than {worse}."),
        _ => String::new(),
    };
    format!(
        "On curves that it had not seen, this model errs by {:.1} % on average.{ranking}",
        error(held_out)
    )
}

pub(super) fn verdict(fitted: &FittedModel) -> Markup {
    let FittedModel { model, record, .. } = fitted;
    let summary = Summary::of(fitted);
    let percent = |error: f64| format!("{error:.2} %");
    let mut results = Vec::new();
    let mut rows: Vec<_> =
        model.material.note_lines().map(|line| ("Note", line.to_owned())).collect();
    rows.push(("Tested range", format!("{}; {} curves", model.tested, record.curve_count)));
    if let Some(Validation { held_out, rivals, extrapolated, .. }) = &record.validation {
        results
            .push((percent(held_out.statistics.aare_percent), "this model, held out".to_owned()));
        results.extend(
            rivals
                .iter()
                .map(|rival| (percent(rival.statistics.aare_percent), in_words(rival.method))),
        );
        rows.push((
            "Worst held out",
            format!("{}, by {:.1} %", held_out.worst_curve, held_out.worst_aare_percent),
        ));
        rows.extend(extrapolated.iter().map(|score| {
            (
                "Extrapolation",
                format!(
                    "errs by {:.1} % one test beyond the others",
                    score.statistics.aare_percent
                ),
            )
        }));
    }
    results.extend(
        record
            .trained
            .iter()
            .map(|trained| (percent(trained.aare_percent), "this model, as trained".to_owned())),
    );
    rows.extend(summary.assumptions());
    rows.extend(summary.scatter().into_iter().chain(summary.kinetics()));
    rows.extend(record.preparation.correction_rows());
    if record.rate_correction.is_some() || record.settings.training.allow_rate_softening {
        rows.push(summary.rate_rule());
    }
    if !record.volume.meets_tolerance {
        rows.extend(summary.volume());
    }
    html! {
        @match &record.validation {
            Some(validation) => p.verdict { (sentence(validation)) },
            None => p.warning.verdict { "This model is " (summary.not_validated()) "." },
        }
        (tiles(results))
        (facts(rows))
        (findings(&record.preparation))
    }
}
