//! The model by itself: its response space, its continuation beyond the data, and its maps.

use ndarray::Array2;
use serde_json::json;

use super::prediction;
use crate::analysis::maps::{Maps, maps};
use crate::common::Result;
use crate::common::numeric::{distinct, geometric, graded_strains, linear, quantile, significant};
use crate::fit::FittedModel;
use crate::report::axes::{
    RATE, STRAIN, STRESS, TEMPERATURE, rate_label, temperature_label, thinned,
};
use crate::report::colours::{BLACK, Colour};
use crate::report::figure::{Axis, Figure, Panel};
use crate::report::trace::{Shading, Trace, matrix, numbers};
use crate::runtime::model::Interval;

/// Along each side of a slice, and so the stops of its slider.
const SLICE_POINTS: usize = 21;
const LINE_POINTS: usize = 120;
const MAP_STRAINS: usize = 8;

/// A middling strain with few digits.
pub(super) fn middle_strain(tested: Interval) -> f64 {
    tested.clamp(significant(tested.min.midpoint(tested.max), 1))
}

/// Three slices through the tested range, in a scene and flat.
pub(super) fn space(FittedModel { model, law, .. }: &FittedModel) -> Figure {
    let mut tested = model.tested;
    // An assumed axis has no width of its own.
    if law.assumed_axes[0] {
        tested.rate = Interval { min: tested.rate.min / 10.0, max: tested.rate.max * 10.0 };
    }
    if law.assumed_axes[1] {
        let Interval { min, max } = tested.temperature;
        tested.temperature = Interval { min: min - 50.0, max: max + 50.0 };
    }
    let grid = [
        linear(tested.temperature.min, tested.temperature.max, SLICE_POINTS),
        geometric(tested.rate.min, tested.rate.max, SLICE_POINTS),
        linear(tested.strain.min, tested.strain.max, SLICE_POINTS),
    ];
    let axes = [Axis::linear(TEMPERATURE), Axis::log(RATE, tested.rate), Axis::linear(STRAIN)];
    let stress =
        |[temperature, rate, strain]: [f64; 3]| model.volume.stress(strain, rate, temperature);
    let [temperatures, rates, strains] = &grid;
    let everywhere = temperatures.iter().flat_map(|&temperature| {
        rates
            .iter()
            .flat_map(move |&rate| strains.iter().map(move |&strain| [temperature, rate, strain]))
    });
    let whole = Shading::over(STRESS, everywhere.map(stress));

    let mut scene = Panel::new("Stress in three slices", axes.clone());
    let mut flats = Vec::new();
    for (fixed, [across, up]) in [[1, 2], [0, 2], [0, 1]].into_iter().enumerate() {
        let slice = |&stop: &f64| {
            let point = move |row: f64, column: f64| {
                let mut point = [stop; 3];
                (point[across], point[up]) = (column, row);
                point
            };
            let over = |value: &dyn Fn([f64; 3]) -> f64| {
                matrix(&grid[up], &grid[across], |row, column| value(point(row, column)))
            };
            let sheet = Trace::surface(
                [0, 1, 2].map(|axis| over(&|point| point[axis])),
                over(&stress),
                whole,
            );
            let sheet = if fixed == 0 { sheet.with_colour_bar() } else { sheet };
            let flat = Trace::contour(&grid[across], &grid[up], over(&stress), whole)
                .with(json!({"autocontour": true, "ncontours": 18, "contours": {"showlabels": true, "labelfont": {"size": 10, "color": "white"}}}));
            (sheet.with(json!({"hoverinfo": "skip"})), flat.at(axes[fixed].title, stop))
        };
        let (sheets, contours) = grid[fixed].iter().map(slice).unzip();
        scene = scene.with([Trace::moving(fixed, sheets)]);
        let title = ["At that temperature", "At that rate", "At that strain"][fixed];
        flats.push(
            Panel::new(title, [axes[across].clone(), axes[up].clone()])
                .with([Trace::moving(fixed, contours)]),
        );
    }
    let caption = "Flow stress over the tested range; drag to rotate it. Each slider moves one \
                   slice, which is also drawn flat below, with contours in MPa.";
    Figure::new("space", "Response space", caption)
        .slider(TEMPERATURE, temperatures, SLICE_POINTS / 5)
        .slider(RATE, rates, 4 * SLICE_POINTS / 5)
        .slider(STRAIN, strains, SLICE_POINTS / 4)
        .row(520.0, [scene])
        .row(290.0, flats)
}

/// What a solver gets where nobody tested.
pub(super) fn beyond(FittedModel { model, law, record, .. }: &FittedModel) -> Figure {
    let (tested, extent, band) = (model.tested, record.volume.extent, law.band());
    let temperatures = thinned(&law.measured_temperatures, 3);
    let rate = law.measured_rates[law.measured_rates.len() / 2];
    let strain = middle_strain(tested.strain);
    let by_temperature = |xs: &[f64], point: &dyn Fn(f64, f64) -> [f64; 3]| -> Vec<Trace> {
        let one = |(index, &temperature): (usize, &f64)| {
            let colour = Colour::ordered(index, temperatures.len());
            prediction(
                model,
                &band,
                xs,
                &|x| point(x, temperature),
                colour,
                &temperature_label(temperature),
            )
            .map(|trace| trace.at(TEMPERATURE, temperature))
        };
        temperatures.iter().enumerate().flat_map(one).collect()
    };

    let strains = graded_strains(0.0, extent.strain.max.min(4.0 * tested.strain.max), LINE_POINTS);
    let rates = Interval { min: tested.rate.min / 100.0, max: extent.rate.max };
    let all_temperatures = linear(extent.temperature.min, extent.temperature.max, LINE_POINTS);
    let hot_to_cold = prediction(
        model,
        &band,
        &all_temperatures,
        &|temperature| [strain, rate, temperature],
        BLACK,
        "",
    );
    let stresses = Axis::log(STRESS, Interval { min: 1.0, max: 10.0 });
    let panels = vec![
        Panel::new(
            format!("At {}", rate_label(rate)),
            [Axis::linear(STRAIN), Axis::from_zero(STRESS)],
        )
        .with(by_temperature(&strains, &|strain, temperature| [strain, rate, temperature]))
        .shaded(tested.strain),
        Panel::new(format!("At strain {strain}"), [Axis::log(RATE, rates), stresses.clone()])
            .with(by_temperature(
                &geometric(rates.min, rates.max, LINE_POINTS),
                &|rate, temperature| [strain, rate, temperature],
            ))
            .shaded(tested.rate),
        Panel::new(
            format!("At {} and strain {strain}", rate_label(rate)),
            [Axis::linear(TEMPERATURE), stresses],
        )
        .with(hot_to_cold.map(|trace| trace.beside("")))
        .shaded(tested.temperature),
    ];
    let melting = if law.continuation.solidus.is_none() {
        " No solidus was given, so the law does not know of melting."
    } else {
        ""
    };
    let caption = format!(
        "The blue field is the tested range. Outside it the stress follows stated rules, not \
         measurements, and the 90 % band widens.{melting}"
    );
    Figure::new("beyond", "Beyond the data", caption).panels(panels)
}

/// Q and the instability criterion are unbounded near m = 0, so extremes do not set the scale.
fn map_shading(title: &'static str, is_signed: bool, map: &Array2<f64>) -> Shading {
    let mut values: Vec<f64> = map.iter().copied().filter(|value| value.is_finite()).collect();
    if values.is_empty() {
        values.push(0.0);
    }
    let usual = [0.02, 0.98].map(|share| quantile(values.iter().copied(), share));
    Shading { is_signed, ..Shading::over(title, usual.into_iter().chain(is_signed.then_some(0.0))) }
}

/// The maps of m and Q, and Prasad's, opening at `strain`.
pub(super) fn slopes(FittedModel { law, .. }: &FittedModel, strain: f64) -> Result<[Figure; 2]> {
    let tested = law.tested;
    let others = linear(tested.strain.min, tested.strain.max, MAP_STRAINS + 1).into_iter().skip(1);
    let strains =
        distinct(others.map(|other| tested.strain.clamp(significant(other, 2))).chain([strain]));
    let start = strains.partition_point(|&other| other < strain);
    let all: Vec<Maps> = strains.iter().map(|&strain| maps(law, strain)).collect::<Result<_>>()?;
    let panel =
        |title: &str, unit: &'static str, is_signed: bool, pick: fn(&Maps) -> &Array2<f64>| {
            let step = |(maps, &strain): (&Maps, &f64)| {
                let shading = map_shading(unit, is_signed, pick(maps));
                let z =
                    pick(maps).rows().into_iter().map(|row| numbers(row.iter().copied())).collect();
                Trace::contour(&maps.temperatures, &maps.rates, z, shading)
                    .with_colour_bar()
                    .at(STRAIN, strain)
            };
            let axes = [Axis::linear(TEMPERATURE), Axis::log(RATE, tested.rate)];
            Panel::new(title, axes)
                .with([Trace::moving(0, all.iter().zip(&strains).map(step).collect())])
        };
    let mut prasad = vec![panel("Efficiency of dissipation", "η = 2m / (m + 1)", false, |maps| {
        &maps.efficiency
    })];
    let mut caption = "High efficiency suggests recrystallisation or recovery. ".to_owned();
    if law.measured_rates.len() > 2 {
        prasad.push(panel("Instability", "ξ", true, |maps| &maps.instability));
        caption += "Flow is unstable by Prasad's criterion where ξ is negative (orange). ξ is a \
                    second derivative of few tests: confirm it in the microstructure.";
    } else {
        caption += "The instability criterion needs tests at three rates.";
    }
    let slopes = [
        panel("Rate sensitivity", "m", false, |maps| &maps.rate_sensitivity),
        panel("Apparent activation energy", "Q (kJ/mol)", false, |maps| &maps.activation_energy),
    ];
    let slopes_caption = "Slopes of the law, smoothed by a cubic in ln rate and over one step in \
                          temperature. Q is blank where m is under 0.02.";
    Ok([
        Figure::new("slopes", "Rate sensitivity and activation energy", slopes_caption)
            .row(360.0, slopes),
        Figure::new("processing", "Processing maps", caption).grid(2, 360.0, prasad),
    ]
    .map(|figure| figure.slider(STRAIN, &strains, start)))
}
