//! The page of `compare`.

use maud::{Markup, html};
use serde_json::json;

use super::colours::{BLUE, VERMILION};
use super::figure::{Axis, Figure, Panel};
use super::model::statistics_table;
use super::page::page;
use super::trace::{Trace, numbers};
use crate::fit::validation::{Comparison, Entry, Fold, Statistics};
use crate::runtime::model::Interval;

fn neurons(entry: &Entry) -> usize {
    entry.hidden.iter().flatten().next().copied().unwrap_or(0)
}

fn methods(Comparison { entries, .. }: &Comparison) -> Figure {
    let panel = |title: &str, colour, pick: fn(&Entry) -> &Statistics| {
        let errors = || entries.iter().map(|entry| pick(entry).aare_percent);
        let names = entries.iter().map(|entry| entry.method.to_string()).collect();
        let bars = Trace::bars(names, numbers(errors()), colour);
        let labels =
            json!({"texttemplate": "%{y:.2f}", "textposition": "outside", "cliponaxis": false});
        let names = Axis::linear("Method").with(json!({"tickangle": -20, "title": {"text": ""}}));
        let room = json!({"range": [0.0, 1.12 * Interval::around(errors()).max]});
        Panel::new(title, [names, Axis::linear("AARE (%)").with(room)]).with([bars.with(labels)])
    };
    let caption = "Only the held-out error says how a method will do at conditions that nobody \
                   tested. A table passes through its own curves, whatever it does between them.";
    Figure::new("methods", "Errors by method", caption).panels(vec![
        panel("Held out", VERMILION, |entry| &entry.held_out.statistics),
        panel("Trained", BLUE, |entry| &entry.trained.statistics),
    ])
}

fn sizes(Comparison { entries, .. }: &Comparison) -> Figure {
    let mut entries: Vec<&Entry> = entries.iter().collect();
    entries.sort_by_key(|entry| neurons(entry));
    let errors =
        |entry: &Entry| [&entry.held_out, &entry.trained].map(|score| score.statistics.mse_mpa2);
    let line = |side: usize, name: &str, colour| {
        let points = entries.iter().map(|entry| (neurons(entry) as f64, errors(entry)[side]));
        Trace::line(points, colour).with(json!({"mode": "lines+markers"})).named(name).series(name)
    };
    let span = Interval::around(entries.iter().flat_map(|entry| errors(entry)));
    let ticks = json!({"tickvals": entries.iter().map(|entry| neurons(entry)).collect::<Vec<_>>()});
    let axes =
        [Axis::linear("Neurons in each hidden layer").with(ticks), Axis::log("MSE (MPa²)", span)];
    let method = entries.first().map_or(String::new(), |entry| entry.method.to_string());
    let panel =
        Panel::new(method, axes).with([line(0, "Held out", VERMILION), line(1, "Trained", BLUE)]);
    let caption = "A larger network follows its training curves more closely. It is better only \
                   if the held-out error falls too.";
    Figure::new("neurons", "MSE against neurons", caption).row(360.0, [panel])
}

fn held_out_table(heading: &str, comparison: &Comparison, name: fn(&Entry) -> String) -> Markup {
    let rows = comparison.entries.iter().map(|entry| (name(entry), &entry.held_out.statistics));
    html! { section { h2 { (heading) } (statistics_table(rows)) } }
}

/// The page of a `ranking` of methods, a `sweep` of network sizes, or both, on the named material.
pub fn comparison_page(
    material: &str,
    ranking: Option<&Comparison>,
    sweep: Option<&Comparison>,
) -> String {
    let opening = html! {
        @if let Some(best) = ranking.and_then(|ranking| ranking.entries.first()) {
            p.verdict {
                (best.method) " predicts the held-out curves best, with a mean error of "
                (format!("{:.2}", best.held_out.statistics.aare_percent)) " %."
            }
        }
        @if let Some(comparison) = ranking.or(sweep) {
            p { "Held out: " (Fold::describe(&comparison.folds)) ". These curves choose the winner, so its figure flatters it a little." }
        }
        @if let Some(ranking) = ranking {
            (held_out_table("Held-out errors by method", ranking, |entry| entry.method.to_string()))
        }
    };
    let closing = html! {
        @if let Some(sweep) = sweep {
            (held_out_table("Held-out errors by size", sweep, |entry| format!("{} neurons", neurons(entry))))
        }
    };
    let figures: Vec<Figure> = ranking.map(methods).into_iter().chain(sweep.map(sizes)).collect();
    page("Comparison of methods", material, opening, &figures, closing)
}
