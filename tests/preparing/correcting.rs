//! Heating, rate and friction, against laws in closed form.

use approx::assert_relative_eq;
use flowstress::curves::{Curve, Point, TestType};
use flowstress::fit::Assumptions;
use flowstress::prepare::{
    PrepareSettings, Step, TemperatureSource, Thermal, friction_hill, prepare, prepare_assuming,
};
use flowstress::screen::FindingKind;
use flowstress::simulation::{Drive, Friction, SimulationSettings, simulate};

use crate::support::numbers::linear;
use crate::support::{Folder, RATES, TEMPERATURES, known_curves, known_stress, worded};
use crate::{noise, prepared, prepared_with, worst_percent};

type Law = fn(f64, f64, f64) -> f64;

/// A test that keeps all its heat, at `speed` times its nominal rate, with every signal recorded.
fn adiabatic(law: Law, temperature: f64, rate: f64, speed: fn(f64) -> f64) -> Curve {
    let mut curve = Curve::new(temperature, rate, Vec::new());
    let (mut now, mut time) = (temperature, 0.0);
    for strain in linear(0.0, 0.8, 401) {
        let stress = law(strain, rate * speed(strain), now);
        curve.points.push(Point { strain, stress });
        curve.signals.temperatures.push(now);
        curve.signals.times.push(time);
        now += 0.9 * stress * 0.002 / 4.0;
        time += 0.002 / (rate * speed(strain + 0.001));
    }
    curve.signals.thermocouple = "TC2".to_owned();
    curve
}

fn matrix(law: Law, speed: fn(f64) -> f64) -> Vec<Curve> {
    TEMPERATURES
        .into_iter()
        .flat_map(|temperature| RATES.map(|rate| adiabatic(law, temperature, rate, speed)))
        .collect()
}

fn worst_of(curves: &[Curve], law: Law) -> f64 {
    let worst = |curve: &Curve| {
        worst_percent(&curve.points, 0.02, |strain| law(strain, curve.rate, curve.temperature))
    };
    curves.iter().map(worst).fold(0.0, f64::max)
}

#[test]
fn measured_temperature_and_rate_give_the_isothermal_law_at_constant_rate() {
    // A ram at constant speed, and a noisy thermocouple.
    let (mut curves, mut noise) = (matrix(known_stress, |strain| 0.6 * strain.exp()), noise(1));
    curves
        .iter_mut()
        .flat_map(|curve| &mut curve.signals.temperatures)
        .for_each(|value| *value += 0.5 * noise());
    assert!(worst_of(&curves, known_stress) > 9.0);
    let (corrected, preparation) = prepared(curves);
    let worst = worst_of(&corrected, known_stress);
    assert!(worst < 0.4, "{worst}");
    assert!(
        corrected.iter().all(|curve| curve.corrections.heating && curve.signals.at_nominal_rate)
    );
    assert!(
        worded(&preparation.applied[0].text)
            .contains("16 tests made isothermal from the temperature measured by thermocouple TC2")
    );
    assert!(preparation.findings.iter().all(|finding| finding.kind == FindingKind::RateOffNominal));
    assert_eq!((preparation.findings.len(), preparation.holds_heating), (16, false));
}

#[test]
fn a_law_that_is_no_sinh_law_is_corrected_by_its_own_slopes() {
    // It softens three times as fast below 1000 C as above.
    let two_phase: Law = |_, rate, temperature| {
        60.0 * rate.powf(0.18)
            * (0.002 * (1000.0 - temperature) + 0.2 * ((1000.0 - temperature) / 50.0).exp().ln_1p())
                .exp()
    };
    let temperatures = linear(850.0, 1100.0, 6).into_iter();
    let curves: Vec<Curve> = temperatures
        .flat_map(|t| RATES.map(|rate| adiabatic(two_phase, t, rate, |_| 1.0)))
        .collect();
    assert!(worst_of(&curves, two_phase) > 15.0);
    let worst = worst_of(&prepared(curves).0, two_phase);
    assert!(worst < 2.5, "{worst}");
}

#[test]
fn a_heat_capacity_stands_in_for_the_thermocouple() {
    let mut curves = matrix(known_stress, |_| 1.0);
    let truth = curves[3].signals.temperatures[400];
    curves.iter_mut().for_each(|curve| curve.signals = Default::default());
    let (_, uncorrected) = prepared(curves.clone());
    let heating =
        uncorrected.not_applied.iter().find(|remark| remark.step == Step::Heating).unwrap();
    assert!(
        worded(&heating.text).contains("900 C, 10 /s warms by about 32 degrees"),
        "{}",
        heating.text
    );
    assert!(
        worded(&heating.text).contains("% too soft (--heat-capacity removes it")
            && uncorrected.holds_heating
    );

    let thermal = Some(Thermal { die_heat_transfer: 0.0, ..Thermal::new(4.0) });
    let (corrected, _) =
        prepared_with(curves, &PrepareSettings { thermal, ..PrepareSettings::default() });
    assert!(worst_of(&corrected, known_stress) < 0.2);
    assert_relative_eq!(corrected[3].signals.true_temperatures()[400], truth, epsilon = 0.1);
}

#[test]
fn a_thermocouple_that_is_too_slow_or_comes_off_is_not_used() {
    let faults: [fn(&mut Vec<f64>); 4] = [
        // It comes off.
        |values| values[300..].fill(25.0),
        // It touches a die.
        |values| values[300..].iter_mut().for_each(|value| *value -= 60.0),
        // It lags by half the hit.
        |values| {
            (1..values.len())
                .for_each(|i| values[i] = values[i - 1] + (values[i] - values[i - 1]) / 200.0)
        },
        // It is read three times.
        |values| (0..values.len()).for_each(|i| values[i] = values[i - i % 150]),
    ];
    for (fault, rate) in faults.into_iter().flat_map(|fault| [(fault, 10.0), (fault, 50.0)]) {
        let mut curves = matrix(known_stress, |_| 1.0);
        curves[3] = adiabatic(known_stress, 900.0, rate, |_| 1.0);
        fault(&mut curves[3].signals.temperatures);
        let (kept, preparation) = prepared(curves.clone());
        let [.., finding] = &preparation.findings[..] else { panic!("{:?}", preparation.findings) };
        assert_eq!(
            (finding.kind, finding.curve.as_ref().unwrap().index),
            (FindingKind::BadThermocouple, 3)
        );
        assert!(!kept[3].corrections.heating && kept[2].corrections.heating);

        let settings =
            PrepareSettings { thermal: Some(Thermal::new(4.0)), ..PrepareSettings::default() };
        let (corrected, preparation) = prepared_with(curves, &settings);
        assert_eq!(preparation.tests[3].temperature_source, Some(TemperatureSource::HeatCapacity));
        assert!(worst_of(&corrected, known_stress) < 0.4);
    }
}

#[test]
fn one_condition_is_corrected_only_with_the_users_assumptions() {
    let power: Law = |_, rate, temperature| {
        1.5 * (rate.ln() * 0.15 + 0.15 * 300.0 / (8.314462618e-3 * (temperature + 273.15))).exp()
    };
    let test = vec![adiabatic(power, 900.0, 1.0, |_| 0.8)];
    let (kept, preparation) = prepared(test.clone());
    assert_eq!(kept[0].points, test[0].points);
    assert_eq!(
        preparation
            .not_applied
            .iter()
            .filter(|remark| worded(&remark.text).contains("--activation-energy"))
            .count(),
        2
    );
    let assumptions = Assumptions { rate_sensitivity: Some(0.15), activation_energy: Some(300.0) };
    let (corrected, _) =
        prepare_assuming(kept.into(), &PrepareSettings::default(), assumptions).unwrap();
    assert!(worst_of(&test, power) > 10.0 && worst_of(&corrected.curves, power) < 0.05);
}

#[test]
fn a_test_far_from_its_label_is_refused() {
    let refusal = |change: fn(&mut Curve)| {
        let mut curves = matrix(known_stress, |_| 1.0);
        change(&mut curves[1]);
        prepare(curves.into(), &PrepareSettings::default()).unwrap_err().to_string()
    };
    assert!(refusal(|curve| curve.rate = 10.0).contains("ran at 0.1 /s by its record"));
    assert!(refusal(|curve| curve.temperature = 1100.0).contains("--thermocouple none"));
}

#[test]
fn a_coarse_clock_or_thermocouple_gives_no_correction() {
    let mut curves = matrix(known_stress, |_| 1.0);
    let round = |values: &mut Vec<f64>, step: f64| {
        values.iter_mut().for_each(|x| *x = (*x / step).round() * step)
    };
    round(&mut curves[3].signals.times, 0.005);
    round(&mut curves[3].signals.temperatures, 5.0);
    let (kept, preparation) = prepared(curves.clone());
    assert_eq!(kept[3].points, curves[3].points);
    assert!(
        preparation
            .not_applied
            .iter()
            .any(|remark| worded(&remark.text).contains("clock is too coarse"))
    );
    assert!(worded(&preparation.findings[0].message).contains("steps of 5 degrees"));
}

#[test]
fn friction_is_removed_from_simulated_tests_between_the_tabulated_ones() {
    let laws: [Law; 2] = [
        |strain, rate, _| known_stress(strain.min(2.0), rate + 1e-6, 1000.0),
        |strain, rate, _| 150.0 * (strain + 0.02).powf(0.2) * (rate + 1e-6).powf(0.1),
    ];
    let tests = [(0.08, 6.0), (0.25, 9.6), (0.12, 15.0), (0.4, 24.0)];
    for (law, (factor, diameter)) in laws.into_iter().flat_map(|law| tests.map(|test| (law, test)))
    {
        let mut test = SimulationSettings::new(1000.0, Drive::Rate(1.0));
        (test.specimen.diameter, test.friction, test.reduction) =
            (diameter, Friction::Shear(factor), 0.53);
        (test.elements, test.strain_step) = (256, 0.02);
        let run = simulate(&law, &test).unwrap();
        let pressure = |point: &flowstress::simulation::LoadPoint| Point {
            strain: point.nominal_strain,
            stress: point.load / test.specimen.area_at(point.nominal_strain),
        };
        let points: Vec<Point> = run.history.iter().map(pressure).collect();
        let mut curve = Curve::new(1000.0, 1.0, points);
        (curve.specimen.diameter, curve.specimen.height) = (Some(diameter), Some(12.0));
        let truth = |strain| law(strain, 1.0, 0.0);
        let given = PrepareSettings { friction: Some(factor), ..PrepareSettings::default() };
        let worst =
            worst_percent(&prepared_with(vec![curve.clone()], &given).0[0].points, 0.0, truth);
        assert!(worst < 1.3, "{factor}, {diameter}: {worst}");

        // The barrel depends on the metal more than the load does, and a flat specimen has little.
        curve.specimen.barrel_diameter = Some(run.summary.barrel_diameter);
        let corrected = &prepared(vec![curve]).0[0];
        let (found, worst) =
            (corrected.corrections.friction.unwrap(), worst_percent(&corrected.points, 0.0, truth));
        println!(
            "{factor} on {diameter} x 12 mm: the barrel gives {found}, and errs by {worst:.1} %"
        );
        assert_relative_eq!(found, factor, max_relative = 0.5);
        assert!(worst < 1.5 + 12.0 * (friction_hill(factor, diameter / 12.0)(0.75) - 1.0));
    }
}

#[test]
fn friction_is_refused_where_it_cannot_be_worked_out() {
    let refusal = |change: fn(&mut Curve)| {
        let mut curves = known_curves();
        curves.iter_mut().for_each(|curve| {
            (curve.specimen.diameter, curve.specimen.height) = (Some(8.0), Some(12.0))
        });
        change(&mut curves[2]);
        let settings = PrepareSettings { friction: Some(0.2), ..PrepareSettings::default() };
        prepare(curves.into(), &settings).unwrap_err().to_string()
    };
    assert!(
        refusal(|curve| curve.test_type = TestType::PlaneStrain)
            .contains("900 C, 1 /s is of the type plane-strain")
    );
    assert!(refusal(|curve| curve.specimen.height = None).contains("--specimen"));
    assert!(
        refusal(|curve| curve.specimen.barrel_diameter = Some(8.5)).contains("barrel of 8.5 mm")
    );
    assert!(refusal(|curve| curve.specimen.friction = Some(3.0)).contains("from 0 to 1"));
    assert!(refusal(|curve| curve.signals.times = vec![0.0]).contains("one value per reading"));
}

#[test]
fn impossible_and_contradictory_options_are_refused() {
    let folder = Folder::new();
    folder.write("curves.csv", crate::support::tidy_csv(&known_curves()));
    folder.refuses("inspect curves.csv --heat-capacity 650", &["650", "MJ/(m3 K)"]);
    folder.refuses("constants curves.csv --friction NaN", &["--friction", "0 to 1"]);
    folder.refuses("fit curves.csv -o m.flow --as-is --friction 0.1", &["--friction", "--as-is"]);
    folder.refuses("compare curves.csv --skip heating --heat-capacity 5", &["--skip"]);
    folder.refuses("verify curves.csv --conductivity 20", &["--heat-capacity"]);
    folder.refuses(
        "inspect curves.csv --heat-capacity 0.5",
        &["900 C, 10 /s", "check the heat capacity"],
    );
    folder.refuses("inspect curves.csv --compliance 0.01", &["--specimen"]);
}
