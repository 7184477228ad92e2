//! `verify` against a recorded force: the test is its own, and each effect counts once.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use flowstress::analysis::verify::{LoadSource, MissingInput, Trial, VerifySettings, verify};
use flowstress::curves::{Corrections, Curve, LoadRecord};
use flowstress::prepare::Thermal;
use flowstress::simulation::{
    Cylinder, Drive, Friction, SimulationSettings, TemperatureHistory, simulate,
};

use crate::schemes::{HELD_OUT, quickly, tabular, trial};
use crate::support::{RATES, TEMPERATURES, curves_of};

const SPECIMEN: Cylinder = Cylinder { diameter: 15.0, height: 10.0 };

/// Unlike the defaults in size, speed and reduction.
fn own_test(friction: f64) -> SimulationSettings {
    SimulationSettings {
        specimen: SPECIMEN,
        reduction: 0.5,
        friction: Friction::Shear(friction),
        elements: quickly().elements,
        ..SimulationSettings::new(HELD_OUT.temperature, Drive::Speed(8.0))
    }
}

/// Exact flow curves, of which the held-out one has the record of `test`.
fn curves(test: &SimulationSettings, corrections: Corrections) -> Vec<Curve> {
    let history = simulate(&tabular, test).unwrap().history;
    let mut curves = curves_of(tabular, &TEMPERATURES, &RATES);
    for curve in &mut curves {
        curve.corrections = corrections;
        if (curve.temperature, curve.rate) != (HELD_OUT.temperature, HELD_OUT.rate) {
            continue;
        }
        curve.load_record = Some(LoadRecord {
            diameter: SPECIMEN.diameter,
            height: SPECIMEN.height,
            strokes: history.iter().map(|at| at.stroke).collect(),
            forces: history.iter().map(|at| at.load).collect(),
            times: Some(history.iter().map(|at| at.time).collect()),
        });
        if let Some(recorded) = &test.recorded_temperature {
            curve.signals.temperatures =
                curve.points.iter().map(|at| recorded.at(at.strain)).collect();
        }
    }
    curves
}

/// The log table is exact for this law, so any error is one of the comparison.
#[track_caller]
fn assert_met(trial: &Trial, [friction_simulated, heating_simulated]: [bool; 2]) {
    let source = LoadSource::RecordedForce { friction_simulated, heating_simulated, repeats: 1 };
    assert_eq!(trial.measured.source, source);
    assert_eq!(trial.test.specimen, SPECIMEN);
    assert_relative_eq!(trial.test.reduction, 0.5, max_relative = 1e-12);
    let last = trial.measured.readings.last().unwrap();
    assert_relative_eq!(last.time, 5.0 / 8.0, max_relative = 1e-9);
    let error = trial.schemes.scheme_a_log.mean_abs_load_error_percent.unwrap();
    assert_abs_diff_eq!(error, 0.0, epsilon = 0.15);
}

#[test]
fn friction_is_simulated_only_if_it_was_removed() {
    let removed = Corrections { friction: Some(0.25), heating: false };
    assert_met(&trial(curves(&own_test(0.25), removed), &quickly()), [true, false]);
    assert_met(&trial(curves(&own_test(0.0), Corrections::default()), &quickly()), [false, false]);
}

#[test]
fn isothermal_curves_meet_the_force_at_its_recorded_temperatures() {
    let warming = TemperatureHistory::new(vec![0.0, 0.8], vec![1000.0, 1050.0]).unwrap();
    let test = SimulationSettings { recorded_temperature: Some(warming), ..own_test(0.25) };
    let removed = Corrections { friction: Some(0.25), heating: true };
    assert_met(&trial(curves(&test, removed), &quickly()), [true, true]);
}

#[test]
fn without_temperatures_they_need_simulated_heating_or_a_derived_load() {
    let heating = Some(Thermal::adiabatic(3.0));
    let removed = Corrections { friction: Some(0.25), heating: true };
    let curves = curves(&SimulationSettings { heating, ..own_test(0.25) }, removed);
    assert_met(&trial(curves.clone(), &VerifySettings { heating, ..quickly() }), [true, true]);

    let derived = trial(curves, &quickly());
    let source = LoadSource::Derived { curves: 1, force_unused: Some(MissingInput::Temperature) };
    assert_eq!((derived.measured.source, derived.test.specimen), (source, SPECIMEN));
    assert!(derived.schemes.scheme_a_log.mean_abs_load_error_percent.unwrap() < 0.01);
}

#[test]
fn a_thermocouple_that_preparation_did_not_use_is_not_followed() {
    let warming = TemperatureHistory::new(vec![0.0, 0.8], vec![1000.0, 1050.0]).unwrap();
    let test = SimulationSettings { recorded_temperature: Some(warming), ..own_test(0.0) };
    let mut curves = curves(&test, Corrections { friction: None, heating: true });
    curves.iter_mut().for_each(|curve| curve.corrections.heating = curve.load_record.is_none());
    let mut settings = quickly();
    settings.fit.prepare.as_is = true;
    let result = verify(&curves.into(), &[HELD_OUT], &settings, &|_| ()).unwrap();
    assert_eq!(result.trials[0].test.recorded_temperature, None);
    assert!(
        result.notes.iter().any(|note| note.to_string().contains("only 15 of the 16 tests")),
        "{:?}",
        result.notes
    );
}

#[test]
fn a_recorded_test_keeps_its_own_size_friction_and_stroke() {
    let data = curves(&own_test(0.0), Corrections::default()).into();
    for (settings, phrase) in [
        (VerifySettings { specimen: Some(Cylinder::default()), ..quickly() }, "are its own"),
        (VerifySettings { friction: Some(0.1), ..quickly() }, "are its own"),
        (VerifySettings { reduction: Some(0.6), ..quickly() }, "ended at a reduction of 0.5"),
    ] {
        let refusal = verify(&data, &[HELD_OUT], &settings, &|_| ()).unwrap_err().to_string();
        assert!(refusal.contains(phrase), "{refusal}");
    }
}
