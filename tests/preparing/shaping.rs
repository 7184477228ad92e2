//! From a machine's record to a flow curve.

use std::f64::consts::{PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use flowstress::curves::{Curve, Point, Stage};
use flowstress::fit::{FittedModel, Method};
use flowstress::prepare::{PrepareSettings, Step, Thermal, prepare};
use proptest::prelude::*;

use crate::support::numbers::linear;
use crate::support::{fit_with, known_curves, settings, worded};
use crate::{as_is, noise, prepared, prepared_with, worst_percent};

/// Yields at 70 MPa, with a recrystallisation peak.
fn flow(strain: f64) -> f64 {
    100.0 - 30.0 * (-strain / 0.05).exp() + 15.0 * (-((strain - 0.25) / 0.07).powi(2)).exp()
}

fn curve(rate: f64, readings: usize, mut stress: impl FnMut(f64) -> f64) -> Curve {
    let points = linear(0.0, 0.8, readings).into_iter();
    Curve::new(900.0, rate, points.map(|strain| Point { strain, stress: stress(strain) }).collect())
}

/// `flow` in total strain, after a toe that curves up to the loading line.
fn loaded(modulus: f64, toe: f64) -> Curve {
    let rising = linear(0.5, 69.5, 40).into_iter().map(|stress| {
        let strain = toe * (1.0 - (1.0 - stress / 15.0).max(0.0).powi(2)) + stress / modulus;
        Point { strain, stress }
    });
    let flowing = curve(1.0, 800, flow)
        .points
        .into_iter()
        .map(|Point { strain, stress }| Point { strain: toe + strain + stress / modulus, stress });
    Curve::new(900.0, 1.0, rising.chain(flowing).collect())
}

#[test]
fn plastic_curves_pass_through_unchanged() {
    let shapes: [fn(f64) -> f64; 6] = [
        flow,
        |strain| 200.0 * (strain + 1e-6).powf(0.2),
        |strain| 200.0 * (strain + 1e-6).powf(0.45),
        |strain| 100.0 - 70.0 * (-strain / 0.02).exp(),
        |strain| 300.0 * (-2.5 * strain * strain).exp(),
        |strain| 80.0 + 60.0 * (-strain / 0.05).exp(),
    ];
    for (number, shape) in shapes.into_iter().enumerate() {
        for (readings, rate) in
            [(6, 1.0), (17, 100.0), (81, 10.0), (81, 100.0), (4000, 1.0), (4000, 50.0)]
        {
            let given = curve(rate, readings, shape);
            let (curves, preparation) = prepared(vec![given.clone()]);
            assert_eq!(preparation.applied, [], "shape {number}, {readings} readings at {rate}");
            assert!(curves[0].points == given.points && curves[0].raw.is_empty());
        }
    }
}

#[test]
fn the_waves_of_recrystallisation_are_no_ringing() {
    let waves =
        curve(0.01, 800, |strain| 50.0 + 5.0 * (-2.0 * strain).exp() * (TAU * strain / 0.15).sin());
    assert_eq!(prepared(vec![waves.clone()]).0[0].points, waves.points);
}

#[test]
fn toe_and_elastic_strain_go_and_the_curve_starts_at_the_proof_stress() {
    for (modulus, toe) in [(100e3, 0.0), (20e3, 0.004), (3e3, 0.015)] {
        let (curves, preparation) = prepared(vec![loaded(modulus, toe)]);
        let elastic = preparation.tests[0].elastic.unwrap();
        assert_relative_eq!(1e3 * elastic.modulus, modulus, max_relative = 0.01);
        assert_abs_diff_eq!(elastic.toe, toe, epsilon = 1e-4);
        assert_eq!(curves[0].points[0].strain, 0.002);
        assert_relative_eq!(elastic.yield_stress, flow(0.002), max_relative = 0.003);
        assert!(worst_percent(&curves[0].points, 0.0, flow) < 0.3);
    }
}

#[test]
fn a_given_modulus_and_yield_offset_are_used() {
    let mut flowing = loaded(20e3, 0.0);
    flowing.points.drain(..60);
    let settings = PrepareSettings { modulus: Some(20.0), ..PrepareSettings::default() };
    assert!(worst_percent(&prepared_with(vec![flowing], &settings).0[0].points, 0.0, flow) < 1e-9);
    let settings = PrepareSettings { yield_offset: Some(0.01), ..PrepareSettings::default() };
    let first = prepared_with(vec![loaded(20e3, 0.0)], &settings).0[0].points[0];
    assert_eq!(first.strain, 0.01);
    assert_relative_eq!(first.stress, flow(0.01), max_relative = 1e-3);
}

#[test]
fn a_soft_machine_is_taken_out_of_both_strain_and_stress() {
    // 10 x 15 mm, and 0.04 mm/kN.
    let area = PI * 25.0;
    let read = |strain: f64, stress: f64| {
        let force = stress * area * strain.exp();
        let stretch = (-strain).exp() - 0.04e-3 * force / 15.0;
        Point { strain: -stretch.ln(), stress: force / area * stretch }
    };
    let rising = linear(1.0, 69.0, 30).into_iter().map(|stress| read(0.0, stress));
    let flowing = linear(0.0, 0.8, 400).into_iter().map(|strain| read(strain, flow(strain)));
    let mut test = Curve::new(900.0, 1.0, rising.chain(flowing).collect());
    (test.stage, test.specimen.diameter, test.specimen.height) =
        (Stage::Stroke, Some(10.0), Some(15.0));
    assert!(worst_percent(&test.points, 0.1, flow) > 8.0);
    for compliance in [None, Some(0.04)] {
        let settings = PrepareSettings { compliance, ..PrepareSettings::default() };
        let points = &prepared_with(vec![test.clone()], &settings).0[0].points;
        assert!(worst_percent(points, 0.0, flow) < 0.1, "{compliance:?}");
        assert_abs_diff_eq!(points[points.len() - 1].strain, 0.8, epsilon = 1e-3);
    }
    let settings = PrepareSettings { compliance: Some(0.4), ..PrepareSettings::default() };
    assert!(prepare(vec![test].into(), &settings).unwrap_err().to_string().contains("mm/kN"));
}

#[test]
fn unloading_and_relaxation_are_cut() {
    for creep in [-0.003, 0.0, 0.03] {
        let mut test = curve(1.0, 400, flow);
        let tail = linear(0.05, 1.0, 30).into_iter();
        test.points
            .extend(tail.map(|x| Point { strain: 0.8 + creep * x, stress: 100.0 - 40.0 * x }));
        assert_eq!(prepared(vec![test]).0[0].points, curve(1.0, 400, flow).points, "{creep}");
    }
}

#[test]
fn all_of_a_long_unloading_goes() {
    for (length, left) in [(0.1, 0.2), (0.2, 0.02), (0.05, 0.6)] {
        let mut test = curve(3000.0, 100, flow);
        let tail = linear(0.04, 1.0, 25).into_iter();
        test.points.extend(
            tail.map(|x| Point {
                strain: 0.8 + length * x,
                stress: 100.0 * (1.0 - (1.0 - left) * x),
            }),
        );
        assert_eq!(prepared(vec![test]).0[0].points, curve(3000.0, 100, flow).points, "{length}");
    }
}

#[test]
fn noise_goes_and_the_peak_stays() {
    for (seed, readings) in [(1, 500), (2, 5000), (3, 100_000)] {
        let mut noise = noise(seed);
        let (curves, preparation) =
            prepared(vec![curve(1.0, readings, |strain| flow(strain) + 2.0 * noise())]);
        assert_relative_eq!(preparation.tests[0].noise.unwrap(), 0.02, max_relative = 0.35);
        let worst = worst_percent(&curves[0].points, 0.01, flow);
        assert!(worst < if readings < 1000 { 2.0 } else { 0.9 }, "{readings}: {worst}");
        let peak = curves[0].points.iter().map(|point| point.stress).fold(0.0, f64::max);
        assert_relative_eq!(peak, flow(0.25), max_relative = 0.012);
    }
}

#[test]
fn ringing_goes() {
    let hardening = |strain: f64| 100.0 - 30.0 * (-strain / 0.08).exp() - 15.0 * strain;
    for (rate, period) in [(10.0, 0.04), (50.0, 0.1), (100.0, 0.15)] {
        let ringing =
            |strain: f64| 1.0 + 0.07 * (-2.0 * strain).exp() * (TAU * strain / period).sin();
        let (curves, preparation) =
            prepared(vec![curve(rate, 300, |strain| hardening(strain) * ringing(strain))]);
        assert_relative_eq!(preparation.tests[0].ringing.unwrap(), period, max_relative = 0.2);
        let worst = worst_percent(&curves[0].points, period / 2.0, hardening);
        assert!(worst < 1.5, "{rate}: {worst}");
    }
}

#[test]
fn as_is_and_skipped_steps_change_nothing() {
    let (mut test, mut noise) = (loaded(10e3, 0.01), noise(4));
    test.points.iter_mut().for_each(|point| point.stress *= 1.0 + 0.01 * noise());
    test.points[400].stress *= 2.0;
    test.points.push(Point { strain: 0.81, stress: 20.0 });
    assert_eq!(prepared(vec![test.clone()]).1.applied.len(), 4);
    assert_eq!(prepared_with(vec![test.clone()], &as_is()).0, [test.clone()]);
    let skip = vec![Step::Tail, Step::Spikes, Step::Elastic, Step::Smoothing];
    let settings = PrepareSettings { skip, ..PrepareSettings::default() };
    assert_eq!(prepared_with(vec![test.clone()], &settings).0[0].points, test.points);
}

#[test]
fn a_model_keeps_the_raw_curves_that_changed_and_a_shared_copy_keeps_none() {
    let mut curves = known_curves();
    curves[5].points[20].stress *= 2.0;
    curves[5].name = "secret.csv".to_owned();
    let spiked = curves[5].points.clone();
    let folder = crate::support::Folder::new();
    fit_with(curves, &settings(Method::Arrhenius)).save(folder.path("model.flow")).unwrap();
    let fitted = FittedModel::open(folder.path("model.flow")).unwrap();
    assert_eq!(fitted.curves[5].raw, spiked);
    assert_eq!(fitted.curves.iter().filter(|curve| !curve.raw.is_empty()).count(), 1);
    assert!(folder.run("info model.flow").contains("1000 C, 0.1 /s (secret.csv): a spike"));

    let shared = fitted.for_sharing();
    assert!(!shared.to_bytes().windows(6).any(|bytes| bytes == b"secret"));
    assert!(
        shared.record.preparation.findings[0].to_string().starts_with("1000 C, 0.1 /s: a spike")
    );
}

fn any_curve() -> impl Strategy<Value = Curve> {
    let reading = (
        -0.01..0.05f64,
        prop_oneof![9 => 50.0..60.0f64, 1 => -5.0..500.0f64, 1 => Just(0.0)],
        -30.0..30.0f64,
    );
    let stage =
        prop::sample::select(vec![Stage::Unstated, Stage::Stroke, Stage::Recorded, Stage::Plastic]);
    (0..3i32, 0..3i32, prop::collection::vec(reading, 0..80), stage, any::<bool>()).prop_map(
        |(row, column, readings, stage, has_signals)| {
            let mut curve =
                Curve::new(900.0 + 50.0 * f64::from(row), 10f64.powi(column), Vec::new());
            let mut strain = 0.0;
            for (step, stress, heat) in readings {
                strain += step;
                curve.points.push(Point { strain, stress });
                if has_signals {
                    curve.signals.times.push(curve.points.len() as f64 * 0.02 / curve.rate);
                    curve.signals.temperatures.push(curve.temperature + heat);
                }
            }
            (curve.stage, curve.specimen.diameter, curve.specimen.height) =
                (stage, Some(8.0), Some(12.0));
            curve
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: prop::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_curves_stay_finite_and_are_prepared_only_once(curves in prop::collection::vec(any_curve(), 0..7)) {
        let settings = PrepareSettings { friction: Some(0.2), thermal: Some(Thermal::new(4.0)), ..PrepareSettings::default() };
        let (data, preparation) = match prepare(curves.clone().into(), &settings) {
            Err(refusal) if ["--skip", "--compliance"].iter().any(|option| worded(&refusal).contains(option)) => return Ok(()),
            outcome => outcome.unwrap(),
        };
        let once = data.curves;
        prop_assert_eq!(once.len(), curves.len());
        prop_assert!(preparation.rows().iter().all(|row| !row.1.contains("NaN")));
        let stored = format!("{preparation:?}");
prop_assert!(!stored.contains("NaN"));
prop_assert_eq!(&prepared_with(once.clone(), &settings).0, &once);
    }
}
