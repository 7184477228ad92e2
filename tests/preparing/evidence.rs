//! A default correction needs evidence, and good readings stay.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use flowstress::curves::{Curve, Point, Stage};
use flowstress::fit::{FitSettings, Method, fit};
use flowstress::prepare::{PrepareSettings, prepare};

use crate::support::numbers::linear;
use crate::support::{Folder, curves_of, fit_with, known_stress, settings, worded};
use crate::{prepared, worst_percent};

const AREA: f64 = 25.0 * PI;

/// A plateau at `first` MPa, then a rise to 300 around the strain `middle`, as with twinning.
fn twinning(first: f64, middle: f64) -> impl Fn(f64) -> f64 {
    move |strain| first + (300.0 - first) / (1.0 + ((middle - strain) / (0.15 * middle)).exp())
}

fn curve_of(stage: Stage, strains: Vec<f64>, stress: impl Fn(f64) -> f64) -> Curve {
    let points = strains.into_iter().map(|strain| Point { strain, stress: stress(strain) });
    let mut curve = Curve::new(200.0, 1.0, points.collect());
    curve.stage = stage;
    curve
}

#[test]
fn a_plateau_before_a_second_rise_is_flow_in_a_table_and_in_a_record() {
    for (first, middle) in [(40.0, 0.05), (70.0, 0.08), (130.0, 0.04), (60.0, 0.12)] {
        let flow = twinning(first, middle);
        let table = curve_of(Stage::Unstated, linear(0.0, 0.3, 121), &flow);
        assert_eq!(prepared(vec![table.clone()]).0[0].points, table.points, "{first}");

        let rising = linear(0.0, 0.9 * first, 4).into_iter().map(|stress| (0.0, stress));
        let flowing = linear(0.0, 0.5, 501).into_iter().map(|strain| (strain, flow(strain)));
        let row = |(strain, stress): (f64, f64)| {
            let force = stress * AREA * strain.exp();
            format!("{},{force}\n", -15.0 * (-strain).exp_m1() + 15.0 * force / AREA / 30e3)
        };
        let folder = Folder::new();
        let rows: String = rising.chain(flowing).map(row).collect();
        let path = folder
            .write("200C_1s-1.csv", format!("Diameter: 10\nHeight: 15\nstroke_mm,force_N\n{rows}"));
        let data = flowstress::lab::read(&[path], &Default::default()).unwrap();
        let points = &prepared(data.curves).0[0].points;
        assert!(points[0].strain == 0.002 && worst_percent(points, 0.0, &flow) < 1.0, "{first}");
    }
}

#[test]
fn steep_hardening_is_neither_a_loading_line_nor_a_toe() {
    let shapes: [fn(f64) -> f64; 3] = [
        |strain| 320.0 - 300.0 * (-strain / 0.15).exp(),
        |strain| 320.0 - 300.0 * (-strain / 0.08).exp(),
        |strain| 500.0 * (strain + 0.001).powf(0.6),
    ];
    for (shape, stage) in shapes
        .into_iter()
        .flat_map(|shape| [Stage::Unstated, Stage::Plastic].map(|stage| (shape, stage)))
    {
        let test = |(temperature, rate): (f64, f64)| {
            let scale = rate.powf(0.03) * (-1e-3 * (temperature - 20.0)).exp();
            let mut curve = curve_of(stage, linear(0.0, 0.5, 101), |strain| scale * shape(strain));
            (curve.temperature, curve.rate) = (temperature, rate);
            curve
        };
        let curves = [(20.0, 1.0), (20.0, 10.0), (200.0, 1.0), (200.0, 10.0)].map(test);
        let fitted = fit_with(curves.to_vec(), &settings(Method::TableLog));
        assert_eq!(fitted.curves[0].points, curves[0].points);
        assert_relative_eq!(
            fitted.model.volume.stress(0.005, 1.0, 20.0),
            shape(0.005),
            max_relative = 0.02
        );
    }
}

#[test]
fn elastic_readings_too_few_for_a_line_go_and_are_listed() {
    let strains = vec![0.001, 0.004, 0.05, 0.2, 0.5];
    let (curves, preparation) =
        prepared(vec![curve_of(Stage::Unstated, strains, |strain| (2e4 * strain).min(80.0))]);
    assert_eq!(curves[0].points[0], Point { strain: 0.004, stress: 80.0 });
    assert!(
        worded(&preparation.applied[0].text).starts_with("1 reading of elastic loading left out")
    );
}

#[test]
fn one_curve_that_starts_late_or_ends_early_does_not_cut_the_others() {
    let mut curves = curves_of(known_stress, &[900.0, 1000.0], &[0.1, 1.0]);
    curves[0].points.drain(..15);
    curves[3].points.truncate(12);
    let fitted = fit_with(curves, &FitSettings::default());
    for strain in [0.02, 0.8] {
        let stress = fitted.model.volume.stress(strain, 1.0, 900.0);
        assert_relative_eq!(stress, known_stress(strain, 1.0, 900.0), max_relative = 0.01);
    }
}

#[test]
fn a_machine_that_stiffens_is_corrected_by_the_final_height_or_not_at_all() {
    let flow = |strain: f64| 400.0 + 300.0 * strain.sqrt();
    let read = |strain: f64, stress: f64| {
        let force = stress * AREA * strain.exp();
        // 0.015 mm/kN up to 35 kN, and a quarter of that above.
        let spring = 15e-6 * (force - 0.75 * (force - 35e3).max(0.0));
        let stretch = (-strain).exp() - spring / 15.0;
        Point { strain: -stretch.ln(), stress: force / AREA * stretch }
    };
    let rising = linear(10.0, 390.0, 20).into_iter().map(|stress| read(0.0, stress));
    let flowing = linear(0.0, 1.2, 300).into_iter().map(|strain| read(strain, flow(strain)));
    let mut test = Curve::new(20.0, 1.0, rising.chain(flowing).collect());
    (test.stage, test.specimen.diameter, test.specimen.height) =
        (Stage::Stroke, Some(10.0), Some(15.0));
    let with = |final_height| {
        let mut test = test.clone();
        test.specimen.final_height = final_height;
        prepare(vec![test].into(), &PrepareSettings::default()).map(|(data, _)| data.curves)
    };
    assert!(
        worst_percent(&with(Some(15.0 * (-1.2f64).exp())).unwrap()[0].points, 0.02, flow) < 1.0
    );
    assert!(with(None).unwrap_err().to_string().contains("final_height_mm"));
    assert!(with(Some(12.0)).unwrap_err().to_string().contains("final height is 12 mm"));
}

#[test]
fn inspect_lists_the_values_after_correction() {
    let folder = Folder::new();
    let rows: String =
        linear(0.001, 0.3, 300).iter().map(|e| format!("{e},{}\n", (1e4 * e).min(100.0))).collect();
    folder.write("900C_1s-1.csv", format!("true strain,true stress_MPa\n{rows}"));
    let strain = &folder.json("inspect 900C_1s-1.csv")["tests"][0]["readings"]["strain"];
    assert_eq!(strain["min"], 0.002);
    assert_relative_eq!(strain["max"].as_f64().unwrap(), 0.29, epsilon = 1e-9);
}

#[test]
fn close_rates_are_fitted_where_they_show_the_rate_sensitivity() {
    let mut curves = curves_of(known_stress, &[900.0, 1000.0, 1100.0], &[1.0, 1.2, 1.4]);
    let fitted = fit_with(curves.clone(), &settings(Method::Arrhenius));
    assert_relative_eq!(
        fitted.model.volume.stress(0.3, 1.4, 950.0),
        known_stress(0.3, 1.4, 950.0),
        max_relative = 0.01
    );
    for curve in curves.iter_mut().step_by(2) {
        curve.points.iter_mut().for_each(|point| point.stress *= 1.05);
    }
    let refusal = fit(curves.into(), &FitSettings::default(), &|_| ()).unwrap_err().to_string();
    assert!(refusal.contains("close together (1 to 1.4 /s)"), "{refusal}");
}
