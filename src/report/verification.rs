//! The page of `verify`.

use maud::html;
use serde_json::json;

use super::colours::{BLACK, BLUE, Colour, GREEN, ORANGE};
use super::figure::{Axis, Figure, Panel};
use super::page::{facts, listed, page, table, tiles};
use super::section::{EFFECTIVE_STRAIN, at_nodes, section};
use super::simulation::{LOAD, STROKE};
use super::trace::{Shading, Trace};
use crate::analysis::verify::{Trial, Verification};
use crate::common::numeric::significant;

/// In the order of the schemes. The dashes tell them apart in grey.
const STYLES: [(Colour, &str); 3] = [(ORANGE, "dot"), (GREEN, "dash"), (BLUE, "solid")];
/// Of more conditions than this, only the table is given for the rest.
const MOST_PANELS: usize = 12;

fn percent(error: Option<f64>) -> String {
    error.map_or("failed".to_owned(), |error| format!("{error:.2} %"))
}

fn scheme_lines(
    trial: &Trial,
    points: impl Fn(usize) -> Vec<(f64, f64)>,
) -> impl Iterator<Item = Trace> {
    trial.schemes.named().into_iter().zip(STYLES).enumerate().map(
        move |(scheme, ((name, _), (colour, dash)))| {
            Trace::line(points(scheme), colour)
                .with(json!({"line": {"dash": dash, "width": 2}}))
                .named(name)
                .series(name)
        },
    )
}

fn load_panel(trial: &Trial) -> Panel {
    let simulated = |scheme: usize| {
        let history = &trial.schemes.named()[scheme].1.simulation.history;
        history.iter().map(|point| (point.stroke, point.load / 1e3)).collect()
    };
    let measured =
        trial.measured.readings.iter().map(|reading| (reading.stroke, reading.load / 1e3));
    Panel::new(trial.condition.to_string(), [Axis::from_zero(STROKE), Axis::from_zero(LOAD)])
        .with([Trace::markers(measured, BLACK).named("Experiment").series("Experiment")])
        .with(scheme_lines(trial, simulated))
}

fn error_panel(trial: &Trial) -> Panel {
    let errors = |scheme: usize| {
        let strokes = trial.measured.readings.iter().map(|reading| reading.stroke);
        strokes.zip(trial.schemes.named()[scheme].1.load_errors_percent.iter().copied()).collect()
    };
    let zero = json!({"zeroline": true, "zerolinecolor": BLACK.css(1.0)});
    let axes = [Axis::from_zero(STROKE), Axis::from_zero("Error of the load (%)").with(zero)];
    Panel::new("Simulated / measured - 1", axes).with(scheme_lines(trial, errors))
}

fn contours(trial: &Trial) -> Option<Figure> {
    let started = trial
        .schemes
        .named()
        .into_iter()
        .filter(|(_, outcome)| !outcome.simulation.history.is_empty());
    let fields: Vec<_> = started
        .map(|(name, outcome)| {
            let simulation = &outcome.simulation;
            let title = if outcome.failure.is_some() {
                format!("{name} (stopped early)")
            } else {
                name.to_owned()
            };
            (title, &simulation.mesh, at_nodes(&simulation.mesh, &simulation.fields.strain))
        })
        .collect();
    let shading =
        Shading::over(EFFECTIVE_STRAIN, fields.iter().flat_map(|field| field.2.iter().copied()));
    let panels = fields.iter().enumerate().map(|(index, (title, mesh, strains))| {
        section(title, mesh, strains, shading, index + 1 == fields.len())
    });
    let caption = format!("The barrelled specimens at {}, on one colour scale.", trial.condition);
    (!fields.is_empty()).then(|| {
        Figure::new("strain", EFFECTIVE_STRAIN, caption).row(230.0, panels.collect::<Vec<_>>())
    })
}

/// The table of Zhou et al. (2018).
fn readings(trial: &Trial) -> maud::Markup {
    let outcomes = trial.schemes.named().map(|(_, outcome)| outcome);
    let rows = trial.measured.readings.iter().enumerate().map(|(index, reading)| {
        let mut row = vec![
            significant(reading.time, 4).to_string(),
            format!("{:.3}", reading.stroke),
            format!("{:.3}", reading.load / 1e3),
        ];
        for outcome in outcomes {
            row.push(
                outcome
                    .loads
                    .get(index)
                    .map_or("-".to_owned(), |load| format!("{:.3}", load / 1e3)),
            );
            row.push(
                outcome
                    .load_errors_percent
                    .get(index)
                    .map_or("-".to_owned(), |error| format!("{error:+.2}")),
            );
        }
        row
    });
    let heads = [
        "Time (s)",
        STROKE,
        "Measured (kN)",
        "A linear (kN)",
        "Error (%)",
        "A log (kN)",
        "Error (%)",
        "B (kN)",
        "Error (%)",
    ];
    let strain =
        |strain: Option<f64>| strain.map_or("failed".to_owned(), |strain| format!("{strain:.3}"));
    let totals = trial.schemes.named().map(|(name, outcome)| {
        let range = outcome.load_error_range_percent;
        vec![
            name.to_owned(),
            range.map_or("failed".to_owned(), |range| {
                format!("{:+.2} to {:+.2} %", range.min, range.max)
            }),
            percent(outcome.mean_abs_load_error_percent),
            strain(outcome.mean_strain),
            strain(outcome.peak_strain),
        ]
    });
    html! {
        section {
            h2 { "Loads at " (trial.condition) }
            (facts(trial.test.rows().into_iter().chain([("Measured load", trial.measured.source.to_string())])))
            (table(&["", "Range of errors", "Mean size of errors", "Mean strain", "Peak strain"], totals))
            (table(&heads, rows))
        }
    }
}

/// The page of a verification of the named material.
pub fn verification_page(material: &str, verification: &Verification) -> String {
    let Verification { schemes, trials, notes, .. } = verification;
    // Scheme B's worst first: the page must not flatter it.
    let mut worst: Vec<&Trial> = trials.iter().collect();
    worst.sort_by(|a, b| {
        let [a, b] = [a, b].map(|trial| trial.errors()[2].unwrap_or(f64::INFINITY));
        b.total_cmp(&a)
    });
    let detailed = worst.get(worst.len() / 2).copied();
    let (panels, caption) = match &trials[..] {
        [only] => (
            vec![load_panel(only), error_panel(only)],
            "The loads of the three simulations against the test that was left out.".to_owned(),
        ),
        _ => (
            worst.iter().take(MOST_PANELS).map(|trial| load_panel(trial)).collect(),
            format!(
                "Up to {MOST_PANELS} conditions, those where Scheme B did worst first. The \
                 middling one is shown in detail below."
            ),
        ),
    };
    let mut figures =
        vec![Figure::new("loads", "Simulated and measured loads", caption).panels(panels)];
    figures.extend(detailed.and_then(contours));

    let results = schemes.named().into_iter().rev().map(|(name, score)| {
        (percent(score.mean_abs_load_error_percent), format!("load error of {name}"))
    });
    let failures: Vec<String> = (trials.iter())
        .flat_map(|trial| {
            trial.schemes.named().map(|(name, outcome)| (trial.condition, name, outcome))
        })
        .filter_map(|(at, name, outcome)| {
            Some(format!("{name} at {at}: {}", outcome.failure.as_ref()?))
        })
        .collect();
    let by_condition = trials.iter().map(|trial| {
        let holes: Vec<_> = trial.holes.iter().map(ToString::to_string).collect();
        [trial.condition.to_string()]
            .into_iter()
            .chain(trial.errors().map(percent))
            .chain([holes.len().to_string()])
            .collect()
    });
    let [linear, log, fitted] = schemes.named().map(|(name, _)| name);
    let opening = html! {
        p.verdict {
            @match verification.best {
                Some(name) => { (name) " is closest to the measured load." }
                None => { "No scheme can be compared with another." }
            }
        }
        (tiles(results))
        p {
            "All curves at the test's temperature and at its rate were left out. Scheme A interpolates the "
            "rest as DEFORM does, by its linear or its log rule. Scheme B is a model fitted to the same curves."
        }
        (table(&["Left out", linear, log, fitted, "Holes filled in A"], by_condition))
        (listed("Failures", &failures))
    };
    let closing =
        html! { @if let Some(trial) = detailed { (readings(trial)) } (listed("Notes", notes)) };
    page("Verification by simulation", material, opening, &figures, closing)
}
