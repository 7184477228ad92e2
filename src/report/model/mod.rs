//! The page of a model.

mod agreement;
mod response;
mod verdict;

use maud::{Markup, html};

use super::colours::Colour;
use super::inspection::prepared_curves;
use super::page::{facts, listed, page, table};
use super::trace::Trace;
use crate::common::{Result, Setting, require};
use crate::fit::law::band::Band;
use crate::fit::validation::Statistics;
use crate::fit::{FittedModel, Record, Summary};
use crate::runtime::model::Model;

/// The page of a model. Its maps open at `strain`, by default a middling one.
pub fn model_page(fitted: &FittedModel, strain: Option<f64>) -> Result<String> {
    let FittedModel { model, law, record, curves } = fitted;
    let mut figures = vec![agreement::curves(fitted)];
    figures.extend(agreement::scatter(fitted));
    figures.extend(agreement::held_out_matrix(fitted));
    if curves.iter().any(|curve| !curve.raw.is_empty()) {
        figures.push(prepared_curves(curves, &record.preparation));
    }
    figures.extend([response::space(fitted), response::beyond(fitted)]);
    if law.assumed_axes == [false; 2] {
        let strain = strain.unwrap_or(response::middle_strain(model.tested.strain));
        figures.extend(response::slopes(fitted, strain)?);
    } else {
        require!(
            strain.is_none(),
            "tests at one rate or one temperature give no maps",
            ["leave out ", Setting::Strain]
        );
    }
    figures.extend(agreement::fitness(fitted));
    let subject = match &record.sources[..] {
        [only] if model.material.name.is_empty() => only.file.clone(),
        _ => model.material.title(),
    };
    let closing = html! {
        (all_statistics(record))
        section { h2 { "The model in full" } (facts(Summary::of(fitted).rows())) }
        (listed("Notes from reading and fitting", &record.notes))
        (reproduction(record))
        div.signature { span { "Checked by" } span { "Date" } span { "Signature" } }
    };
    Ok(page("Flow stress model", &subject, verdict::verdict(fitted), &figures, closing))
}

/// The volume's stress against `xs`, over its band. `point` gives the strain, rate and temperature
/// of each.
fn prediction(
    model: &Model,
    band: &Band,
    xs: &[f64],
    point: &dyn Fn(f64) -> [f64; 3],
    colour: Colour,
    name: &str,
) -> [Trace; 3] {
    let points: Vec<[f64; 3]> = xs.iter().map(|&x| point(x)).collect();
    let stresses = points
        .iter()
        .map(|&[strain, rate, temperature]| model.volume.stress(strain, rate, temperature));
    let line: Vec<(f64, f64)> = xs.iter().copied().zip(stresses).collect();
    let [low, high] =
        Trace::band(&line, &band.factors(&points), colour).map(|edge| edge.beside(name));
    [low, high, Trace::line(line, colour).named(name).series("predicted")]
}

/// The statistics of Zhou et al. (2018), a named row each.
pub(super) fn statistics_table<'a>(
    rows: impl IntoIterator<Item = (String, &'a Statistics)>,
) -> Markup {
    let heads = [
        "",
        "AARE (%)",
        "Error range (%)",
        "Mean (%)",
        "Deviation (%)",
        "R",
        "MSE (MPa²)",
        "Largest (MPa)",
    ];
    let row = |(name, of): (String, &Statistics)| {
        vec![
            name,
            format!("{:.2}", of.aare_percent),
            format!("{:.1} to {:.1}", of.error_range_percent.min, of.error_range_percent.max),
            format!("{:.2}", of.mean_error_percent),
            format!("{:.2}", of.error_deviation_percent),
            of.correlation.map_or("-".to_owned(), |r| format!("{r:.4}")),
            format!("{:.2}", of.mse_mpa2),
            format!("{:.1}", of.largest_error_mpa),
        ]
    };
    table(&heads, rows.into_iter().map(row))
}

fn all_statistics(Record { trained, validation, .. }: &Record) -> Markup {
    let mut rows: Vec<_> = trained.iter().map(|trained| ("Trained".to_owned(), trained)).collect();
    if let Some(validation) = validation {
        rows.push(("Held out".to_owned(), &validation.held_out.statistics));
        rows.extend(
            validation
                .extrapolated
                .iter()
                .map(|score| ("Extrapolated".to_owned(), &score.statistics)),
        );
        rows.extend(
            validation
                .rivals
                .iter()
                .map(|rival| (format!("{}, held out", rival.method), &rival.statistics)),
        );
    }
    html! { section { h2 { "Statistics" } (statistics_table(rows)) } }
}

/// A word as a POSIX shell takes it.
fn quoted(word: &str) -> String {
    match word.split_once('=').filter(|_| word.starts_with("--")) {
        Some((option, value)) => format!("{option}={}", quoted(value)),
        None => shlex::try_quote(word).unwrap_or_default().into_owned(),
    }
}

fn reproduction(Record { commands, sources, settings, version, .. }: &Record) -> Markup {
    let line = |words: &Vec<String>| {
        let input = match &sources[..] {
            _ if words.first().is_some_and(|name| name != "fit") => "model.flow".to_owned(),
            [only] => quoted(&only.file),
            _ => "DATA".to_owned(),
        };
        let mut words: Vec<String> = words.iter().map(|word| quoted(word)).collect();
        words.insert(words.len().min(1), input);
        format!("flowstress {} -o model.flow\n", words.join(" "))
    };
    html! {
        section {
            h2 { "How to reproduce the fit" }
            p {
                "With flowstress " (version) ", the same files and the seed " (settings.training.seed)
                " give the same model, whatever the number of threads."
                @if sources.len() > 1 && !commands.is_empty() { " DATA is a folder with the files below." }
            }
            @if !commands.is_empty() { pre { (commands.iter().map(line).collect::<String>()) } }
            @if !sources.is_empty() {
                div.words { (table(&["SHA-256", "File"], sources.iter().map(|source| vec![source.sha256.clone(), source.file.clone()]))) }
            }
            details { summary { "All settings" } pre { (serde_json::to_string_pretty(settings).unwrap_or_default()) } }
        }
    }
}
