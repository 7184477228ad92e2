//! The page of `inspect`, and what a model's page repeats of it.

use maud::{Markup, html};
use serde_json::json;

use super::axes::{STRAIN, STRESS, matrix_panel, panels_by_rate, thinned};
use super::colours::Colour;
use super::figure::{Axis, Figure};
use super::page::{facts, listed, page, table, tiles};
use super::trace::{Shading, Trace};
use crate::common::numeric::mean;
use crate::data::curves::{Condition, Curve, Dataset, Point};
use crate::data::prepare::Preparation;

const LINE_POINTS: usize = 150;

/// Every finding of the screening, or nothing.
pub(super) fn findings(Preparation { findings, .. }: &Preparation) -> Markup {
    let rows = findings.iter().map(|finding| {
        let test = finding.curve.as_ref().map_or("several".to_owned(), ToString::to_string);
        vec![finding.kind.title().to_owned(), test, finding.message.to_string()]
    });
    html! {
        @if !findings.is_empty() {
            section.words { h2 { "Flagged tests" } (table(&["Kind", "Test", "Finding"], rows)) }
        }
    }
}

/// The finished curves, over those that they were made from.
pub(super) fn prepared_curves(curves: &[Curve], preparation: &Preparation) -> Figure {
    let conditions: Vec<Condition> = curves.iter().map(Curve::condition).collect();
    let draw = |index: usize, colour: Colour, name: &str| {
        let curve = &curves[index];
        let pairs = |points: &[Point]| {
            points.iter().map(|point| (point.strain, point.stress)).collect::<Vec<_>>()
        };
        let is_flagged = (preparation.findings.iter().flat_map(|finding| &finding.curve))
            .any(|suspect| suspect.index == index);
        let dash = json!({"line": {"dash": if is_flagged { "dash" } else { "solid" }}});
        let finished = Trace::line(thinned(&pairs(&curve.points), LINE_POINTS), colour);
        let finished = finished.with(dash).named(name).series("prepared");
        let raw = Trace::line(pairs(&curve.raw), colour)
            .with(json!({"opacity": 0.6, "line": {"width": 0.8}}));
        let raw = (!curve.raw.is_empty()).then(|| raw.beside(name).series("raw"));
        raw.into_iter().chain([finished]).collect()
    };
    let (title, mut caption) = match curves.iter().any(|curve| !curve.raw.is_empty()) {
        true => (
            "Raw and corrected curves",
            "Faint lines are the tests as they were read, against total strain. Strong lines are \
             the flow curves made from them."
                .to_owned(),
        ),
        false => ("Curves", "Preparation changed none of them.".to_owned()),
    };
    if preparation.findings.iter().any(|finding| finding.curve.is_some()) {
        caption += " Flagged tests are dashed.";
    }
    let axes = [Axis::from_zero(STRAIN), Axis::from_zero(STRESS)];
    Figure::new("prepared", title, caption).panels(panels_by_rate(&conditions, axes, draw))
}

fn matrix(curves: &[Curve]) -> Figure {
    let conditions: Vec<Condition> = curves.iter().map(Curve::condition).collect();
    let peak = |curve: &Curve| curve.points.iter().map(|point| point.stress).fold(0.0, f64::max);
    let title = "Peak stress (MPa)";
    let shading = Shading::over(title, curves.iter().map(peak));
    let mean_peak = |cell: &[usize]| mean(cell.iter().map(|&index| peak(&curves[index])));
    let (height, panel) = matrix_panel(title, &conditions, (shading, 0), mean_peak);
    let caption = "Stress should rise with rate and fall with temperature. Blank cells were not \
                   tested; repeats are averaged.";
    Figure::new("matrix", "Test matrix", caption).row(height, [panel])
}

/// The page of the prepared `data` of the named material.
pub fn inspection_page(material: &str, data: &Dataset, preparation: &Preparation) -> String {
    let counts = [
        (data.curves.len(), "tests"),
        (preparation.matrix.temperatures.len(), "temperatures"),
        (preparation.matrix.rates.len(), "strain rates"),
        (preparation.findings.len(), "findings of the screening"),
    ];
    let opening = html! {
        (tiles(counts.map(|(count, what)| (count.to_string(), what.to_owned()))))
        (facts(preparation.correction_rows()))
        (findings(preparation))
    };
    let figures = [prepared_curves(&data.curves, preparation), matrix(&data.curves)];
    let tests = data.curves.iter().map(|curve| {
        let last = curve.loading().last().map_or(0.0, |point| point.strain);
        vec![
            curve.label(),
            curve.name.clone(),
            curve.test_type.to_string(),
            curve.points.len().to_string(),
            format!("{last:.3}"),
        ]
    });
    let closing = html! {
        section.words { h2 { "Tests" } (table(&["Condition", "Name", "Type", "Readings", "Last strain"], tests)) }
        (listed("What was inferred or skipped", &data.notes))
    };
    page("Inspection of tests", material, opening, &figures, closing)
}
