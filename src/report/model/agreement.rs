//! The model against the measurements.

use serde_json::json;

use super::prediction;
use crate::common::numeric::{graded_strains, mean, quantile};
use crate::data::curves::{Condition, Curve, Point};
use crate::fit::FittedModel;
use crate::fit::model::compared;
use crate::report::axes::{STRAIN, STRESS, matrix_panel, panels_by_rate, thinned};
use crate::report::colours::{BLUE, Colour, GREY, VERMILION};
use crate::report::figure::{Axis, Figure, Panel};
use crate::report::trace::{Shading, Trace, numbers};
use crate::runtime::model::Interval;

/// Readings that are drawn of each curve.
const MARKERS: usize = 24;
const LINE_POINTS: usize = 60;
/// Beyond this the page would be slow, and the cloud no clearer.
const MOST_DOTS: usize = 3000;
const BINS: f64 = 60.0;

/// A name, a colour, and pairs of measured and predicted stress.
type PairSet = (&'static str, Colour, Vec<(f64, f64)>);

/// Measured and predicted curves. A copy for sharing has the predictions alone.
pub(super) fn curves(FittedModel { model, law, curves, .. }: &FittedModel) -> Figure {
    let mut conditions: Vec<Condition> = curves.iter().map(Curve::condition).collect();
    if curves.is_empty() {
        for &temperature in &thinned(&law.measured_temperatures, 16) {
            let rates = thinned(&law.measured_rates, 9).into_iter();
            conditions.extend(rates.map(|rate| Condition { temperature, rate }));
        }
    }
    let (band, strains) =
        (law.band(), graded_strains(model.tested.strain.min, model.tested.strain.max, LINE_POINTS));
    let draw = |index: usize, colour: Colour, name: &str| {
        let Condition { temperature, rate } = conditions[index];
        let mut traces = Vec::new();
        if !conditions[..index].contains(&conditions[index]) {
            let point = |strain| [strain, rate, temperature];
            traces.extend(prediction(model, &band, &strains, &point, colour, name));
        }
        traces.extend(curves.get(index).map(|curve| {
            let loaded: Vec<&Point> =
                curve.loading().iter().filter(|point| point.stress > 0.0).collect();
            let points =
                thinned(&loaded, MARKERS).into_iter().map(|point| (point.strain, point.stress));
            Trace::markers(points, colour).beside(name).series("measured")
        }));
        traces
    };
    let (title, circles) = match curves.is_empty() {
        true => ("Predicted curves", "This copy holds no measurements.".to_owned()),
        false => (
            "Measured and predicted curves",
            format!("Circles are up to {MARKERS} readings of each test."),
        ),
    };
    let caption = format!(
        "Lines are the volume that a solver gets, over the fitted strains. The shaded band should \
         hold 90 % of the readings of a new test. {circles}"
    );
    let axes = [Axis::from_zero(STRAIN), Axis::from_zero(STRESS)];
    Figure::new("curves", title, caption).panels(panels_by_rate(&conditions, axes, draw))
}

/// Predicted against measured, and the histogram of the relative error.
pub(super) fn scatter(FittedModel { model, record, curves, .. }: &FittedModel) -> Option<Figure> {
    let held_out =
        record.held_out_curves.iter().flat_map(|curve| curve.pairs.iter().copied()).collect();
    let mut sets: Vec<PairSet> =
        vec![("Held out", VERMILION, held_out), ("Trained", BLUE, compared(model, curves))];
    sets.retain(|set| !set.2.is_empty());
    let error = |&(measured, predicted): &(f64, f64)| 100.0 * (measured - predicted) / measured;
    let span = Interval::around(sets.iter().flat_map(|set| &set.2).flat_map(|&(a, b)| [a, b]));
    let diagonal = Trace::line([span.min, span.max].map(|end| (end, end)), GREY).series("equal");
    let dots = sets.iter().map(|(name, colour, pairs)| {
        let symbol = if *name == "Trained" { "circle" } else { "diamond-open" };
        let marker = json!({"marker": {"size": 4, "symbol": symbol, "opacity": 0.7}});
        Trace::markers(thinned(pairs, MOST_DOTS), *colour).with(marker).named(*name).series(name)
    });
    let axes =
        [Axis::from_zero("Measured stress (MPa)"), Axis::from_zero("Predicted stress (MPa)")];
    let parity = Panel::new("Predicted against measured", axes).with([diagonal]).with(dots);

    let histogram = |(name, colour, pairs): &PairSet| {
        let reach = quantile(pairs.iter().map(|pair| error(pair).abs()), 0.995).max(1e-3);
        let width = 2.0 * reach / BINS;
        let mut shares = vec![0.0; BINS as usize + 1];
        for pair in pairs {
            let bin = ((error(pair) + reach) / width).round().clamp(0.0, BINS);
            shares[bin as usize] += 100.0 / pairs.len() as f64;
        }
        let centres = numbers((0..shares.len()).map(|bin| (bin as f64 - BINS / 2.0) * width));
        let axes = [Axis::linear("Relative error (%)"), Axis::from_zero("Share of points (%)")];
        let bars = Trace::bars(centres, numbers(shares), *colour).with(json!({"width": width}));
        Panel::new(format!("{name}: relative error"), axes).with([bars.beside(name).series(name)])
    };
    let caption = "Held-out points were predicted by models trained without their temperature or \
                   their rate. The relative error is (measured - predicted) / measured. Each \
                   histogram has its own scale, and its end bars hold all that lies beyond.";
    let panels: Vec<Panel> = [parity].into_iter().chain(sets.iter().map(histogram)).collect();
    (!sets.is_empty()).then(|| Figure::new("errors", "Errors", caption).panels(panels))
}

/// Which tests were hard to predict.
pub(super) fn held_out_matrix(FittedModel { record, curves, .. }: &FittedModel) -> Option<Figure> {
    let conditions: Vec<Condition> = curves.iter().map(Curve::condition).collect();
    let held_out = &record.held_out_curves;
    let errors = || held_out.iter().map(|curve| curve.aare_percent());
    let aare = |cell: &[usize]| {
        let is_here = |at: Condition| cell.iter().any(|&index| conditions[index] == at);
        mean(
            held_out
                .iter()
                .zip(errors())
                .filter(|(curve, _)| is_here(curve.condition))
                .map(|pair| pair.1),
        )
    };
    let shading = Shading::over("Held-out AARE (%)", errors().chain([0.0]));
    let caption = "A large error marks a test that its neighbours do not explain: a change of \
                   mechanism, or a bad specimen. Blank cells were not tested or not held out.";
    (!held_out.is_empty()).then(|| {
        let (height, panel) = matrix_panel("Held-out AARE (%)", &conditions, (shading, 1), aare);
        Figure::new("held-out", "Held-out error of each test", caption).row(height, [panel])
    })
}

/// The genetic algorithm's progress.
pub(super) fn fitness(FittedModel { record, .. }: &FittedModel) -> Option<Figure> {
    let runs = &record.genetic_history;
    let line = |(index, errors): (usize, &Vec<f64>)| {
        let points =
            errors.iter().enumerate().map(|(generation, &error)| (generation as f64, error));
        let line = Trace::line(points, Colour::ordered(index, runs.len()));
        line.named(format!("Run {}", index + 1)).at("Run", (index + 1) as f64)
    };
    let axes = [Axis::linear("Generation"), Axis::linear("MSE of the scaled output")];
    let panel = Panel::new("Best member", axes).with(runs.iter().enumerate().map(line));
    let caption = "The genetic algorithm chooses starting weights; Levenberg-Marquardt then takes \
                   the error far lower.";
    (!runs.is_empty())
        .then(|| Figure::new("fitness", "Fitness by generation", caption).row(300.0, [panel]))
}
