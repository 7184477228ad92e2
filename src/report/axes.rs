//! The quantities that several figures show, each under one title.

use serde_json::json;

use super::colours::Colour;
use super::figure::{Axis, Panel};
use super::trace::{Shading, Trace, matrix};
use crate::common::numeric::{distinct, significant};
use crate::data::curves::Condition;
use crate::runtime::model::Interval;

pub(super) const STRAIN: &str = "Plastic strain";
pub(super) const RATE: &str = "Strain rate (1/s)";
pub(super) const TEMPERATURE: &str = "Temperature (°C)";
pub(super) const STRESS: &str = "Flow stress (MPa)";

/// More panels than this would not fit a printed page.
const MOST_PANELS: usize = 9;
/// With more temperatures than this, neighbours share a colour and an entry in the legend.
const MOST_COLOURS: usize = 16;

pub(super) fn rate_label(rate: f64) -> String {
    format!("{} /s", significant(rate, 4))
}

pub(super) fn temperature_label(temperature: f64) -> String {
    format!("{} °C", significant(temperature, 5))
}

/// The distinct values in at most `most` runs, each with its label.
fn runs(
    values: impl Iterator<Item = f64>,
    most: usize,
    label: fn(f64) -> String,
) -> Vec<(Interval, String)> {
    let values = distinct(values);
    let run = |run: &[f64]| {
        let span = Interval::around(run.iter().copied());
        let from =
            if run.len() > 1 { format!("{} to ", significant(span.min, 4)) } else { String::new() };
        (span, from + &label(span.max))
    };
    values.chunks(values.len().div_ceil(most).max(1)).map(run).collect()
}

/// A panel for each rate and a colour for each temperature. `draw` gets the index of one of
/// `conditions`, its colour, and its name in the legend.
pub(super) fn panels_by_rate(
    conditions: &[Condition],
    axes: [Axis; 2],
    draw: impl Fn(usize, Colour, &str) -> Vec<Trace>,
) -> Vec<Panel> {
    let temperatures =
        runs(conditions.iter().map(|at| at.temperature), MOST_COLOURS, temperature_label);
    let panel = |(rates, title): (Interval, String)| {
        let mut traces = Vec::new();
        for (rank, (span, name)) in temperatures.iter().enumerate() {
            let colour = Colour::ordered(rank, temperatures.len());
            for (index, &Condition { temperature, rate }) in conditions.iter().enumerate() {
                if rates.contains(rate) && span.contains(temperature) {
                    traces.extend(draw(index, colour, name).into_iter().map(|trace| {
                        trace
                            .at(TEMPERATURE, temperature)
                            .at(RATE, rate)
                            .with(json!({"legendrank": rank + 1}))
                    }));
                }
            }
        }
        Panel::new(title, axes.clone()).with(traces)
    };
    runs(conditions.iter().map(|at| at.rate), MOST_PANELS, rate_label)
        .into_iter()
        .map(panel)
        .collect()
}

/// The test matrix with a number in each cell, and the height that it needs. NaN is a hole.
pub(super) fn matrix_panel(
    title: &str,
    conditions: &[Condition],
    (shading, decimals): (Shading, usize),
    value: impl Fn(&[usize]) -> f64,
) -> (f64, Panel) {
    const MOST_CELLS_PER_SIDE: usize = 24;
    let bare = |x: f64| significant(x, 4).to_string();
    let temperatures = runs(conditions.iter().map(|at| at.temperature), MOST_CELLS_PER_SIDE, bare);
    let rates = runs(conditions.iter().map(|at| at.rate), MOST_CELLS_PER_SIDE, bare);
    let [rows, columns] =
        [&rates, &temperatures].map(|runs| (0..runs.len()).map(|i| i as f64).collect::<Vec<_>>());
    let z = matrix(&rows, &columns, |row, column| {
        let is_within = |&index: &usize| {
            rates[row as usize].0.contains(conditions[index].rate)
                && temperatures[column as usize].0.contains(conditions[index].temperature)
        };
        let within: Vec<usize> = (0..conditions.len()).filter(is_within).collect();
        if within.is_empty() { f64::NAN } else { value(&within) }
    });
    let text: Vec<Vec<String>> = (z.as_array().into_iter().flatten())
        .map(|row| row.as_array().into_iter().flatten())
        .map(|row| {
            row.map(|z| z.as_f64().map_or(String::new(), |z| format!("{z:.decimals$}"))).collect()
        })
        .collect();
    let [x, y] =
        [&temperatures, &rates].map(|runs| runs.iter().map(|run| run.1.as_str()).collect());
    let axes = [TEMPERATURE, RATE]
        .map(|title| Axis::linear(title).with(json!({"type": "category", "showgrid": false})));
    let cells = Trace::cells(x, y, z, shading)
        .with(json!({"text": text, "texttemplate": "%{text}", "textfont": {"size": 12}}));
    (
        100.0 + 32.0 * rates.len().max(3) as f64,
        Panel::new(title, axes).with([cells.with_colour_bar()]),
    )
}

/// At most `most` of `items`, evenly spread, with the first and the last.
pub(super) fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|i| items[i * (items.len() - 1) / (count - 1).max(1)]).collect()
}
