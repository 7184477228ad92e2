//! The page of `kinetics`.

use maud::html;
use serde_json::json;

use super::axes::{STRAIN, STRESS};
use super::colours::{BLACK, Colour};
use super::figure::{Axis, Figure, Panel};
use super::page::{facts, listed, page, table};
use super::text::kinetics::{CURVE_HEADS, PAUSE_HEADS};
use super::trace::Trace;
use crate::analysis::kinetics::{FlowCurve, KineticsReport, Pause};
use crate::common::numeric::{geometric, quantile};
use crate::data::curves::condition_label;
use crate::runtime::kinetics::avrami;
use crate::runtime::model::Interval;

const FRACTION: &str = "Softened fraction";

fn lines(tests: &[&FlowCurve], points: fn(&FlowCurve) -> Vec<(f64, f64)>) -> Vec<Trace> {
    let line = |(index, test): (usize, &&FlowCurve)| {
        let name = condition_label(test.temperature, test.rate);
        Trace::line(points(test), Colour::ordered(index, tests.len())).named(&name).series(&name)
    };
    tests.iter().enumerate().map(line).collect()
}

fn kocks_mecking(tests: &[&FlowCurve]) -> Figure {
    let at_onset = |test: &&FlowCurve| {
        let stress = test.critical_stress?;
        Some((stress, test.hardening.iter().find(|at| at.0 >= stress)?.1))
    };
    let onsets: Vec<_> = tests.iter().filter_map(at_onset).collect();
    let all = || tests.iter().flat_map(|test| &test.hardening).map(|at| at.1);
    // Hardening just after yield is many times that at the onset, and would hide it.
    let most = 2.5
        * onsets
            .iter()
            .map(|at| at.1)
            .reduce(f64::max)
            .unwrap_or_else(|| quantile(all(), 0.6).max(1.0));
    let range = json!({"range": [quantile(all(), 0.0).clamp(-most, 0.0) - 0.05 * most, most]});
    let panel = Panel::new(
        "Hardening rate",
        [Axis::linear(STRESS), Axis::linear("dσ/dε (MPa)").with(range)],
    );
    let caption = "A curve peaks where it crosses zero. The markers are the onsets of recrystallisation: the inflections before the peak.";
    let traces = lines(tests, |test| test.hardening.clone())
        .into_iter()
        .chain([Trace::markers(onsets, BLACK).named("Onset")]);
    Figure::new("kocks-mecking", "Kocks-Mecking plot", caption).row(460.0, [panel.with(traces)])
}

fn dynamic(tests: &[&FlowCurve]) -> Figure {
    let caption = "The share of the way from the curve of recovery alone to the steady stress. Avrami's law makes the right-hand plot straight, with its exponent as the slope.";
    Figure::new("avrami", "Avrami plot", caption).row(
        420.0,
        [
            Panel::new("Against strain", [Axis::from_zero(STRAIN), Axis::from_zero(FRACTION)])
                .with(lines(tests, |test| test.fractions.clone())),
            Panel::new(
                "Linearised",
                [Axis::linear("ln(strain − critical strain)"), Axis::linear("ln(−ln(1 − X))")],
            )
            .with(lines(tests, FlowCurve::avrami_plot)),
        ],
    )
}

fn pauses(report: &KineticsReport) -> Option<Figure> {
    let measured: Vec<(f64, f64)> =
        report.pauses.iter().flat_map(|pause| pause.fractions.clone()).collect();
    measured.first()?;
    let times = Interval::around(measured.iter().map(|at| at.0));
    let times = Interval { min: times.min / 2.0, max: times.max * 2.0 };
    let laws = report.static_softening.iter().chain(&report.metadynamic);
    let blows: Vec<_> = laws
        .flat_map(|laws| laws.half_times.iter().map(|blow| (blow, laws.avrami_exponent.value)))
        .collect();
    let fitted = blows.iter().enumerate().map(|(index, (blow, exponent))| {
        let name = format!(
            "{}, strain {:.2}",
            condition_label(blow.working.temperature, blow.working.rate),
            blow.working.strain
        );
        let points = geometric(times.min, times.max, 80)
            .into_iter()
            .map(|time| (time, avrami(time / blow.time, *exponent)));
        Trace::line(points, Colour::ordered(index, blows.len())).named(&name).series(&name)
    });
    let panel =
        Panel::new("After the first hit", [Axis::log("Time (s)", times), Axis::linear(FRACTION)]);
    let panel = panel.with(fitted.chain([Trace::markers(measured, BLACK).named("Measured")]));
    Some(
        Figure::new(
            "pauses",
            "Softening in pauses",
            "The measured fractions, and Avrami's law for each kind of blow.",
        )
        .row(420.0, [panel]),
    )
}

/// The page of the named material's recrystallisation.
pub fn kinetics_page(material: &str, report: &KineticsReport) -> String {
    let all: Vec<&FlowCurve> = report.tests.iter().collect();
    let whole: Vec<&FlowCurve> =
        report.tests.iter().filter(|test| !test.fractions.is_empty()).collect();
    let figures = [
        (!all.is_empty()).then(|| kocks_mecking(&all)),
        (!whole.is_empty()).then(|| dynamic(&whole)),
        pauses(report),
    ];
    let closing = html! {
        section { h2 { "Flow curves" } (table(&CURVE_HEADS, report.tests.iter().map(FlowCurve::cells))) }
        @if !report.pauses.is_empty() {
            section { h2 { "Pauses" } (table(&PAUSE_HEADS, report.pauses.iter().map(Pause::cells))) }
        }
        (listed("Notes", &report.notes))
    };
    page(
        "Recrystallisation",
        material,
        facts(report.rows()),
        &figures.into_iter().flatten().collect::<Vec<_>>(),
        closing,
    )
}
