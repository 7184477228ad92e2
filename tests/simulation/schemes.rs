//! `flowstress verify`, on laws whose right answers are known.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use flowstress::analysis::verify::{
    LoadSource, Reading, Trial, VerifySettings, scheme_a_table, verify,
};
use flowstress::curves::{Condition, Curve, TestType};
use flowstress::deform::Interpolation;
use flowstress::fit::{FitSettings, Method, Prepared};
use flowstress::simulation::FlowStress;

use crate::support::{
    self, Folder, RATES, TEMPERATURES, curves_of, known_curves, known_stress, tidy_csv,
};

pub const HELD_OUT: Condition = Condition { temperature: 1000.0, rate: 1.0 };
const QUICKLY: &str = "verify curves.csv --method arrhenius --elements 50";

pub fn quickly() -> VerifySettings {
    VerifySettings {
        fit: support::settings(Method::Arrhenius),
        elements: 100,
        ..Default::default()
    }
}

pub fn trial(curves: Vec<Curve>, settings: &VerifySettings) -> Trial {
    verify(&curves.into(), &[HELD_OUT], settings, &|_| ()).unwrap().trials.remove(0)
}

/// Linear in temperature and a power of the rate, which the log table interpolates exactly.
pub fn tabular(_: f64, rate: f64, temperature: f64) -> f64 {
    (1300.0 - temperature) / 2.0 * rate.powf(0.15)
}

#[test]
fn each_table_errs_as_its_rule_predicts_and_friction_counts_once() {
    let linear_error = 100.0 * ((0.1f64.powf(0.15) * 10.0 + 10f64.powf(0.15)) / 11.0 - 1.0);
    for (friction, tolerance) in [(0.0, 0.01), (0.1, 0.4), (0.3, 1.0)] {
        let settings = VerifySettings { friction: Some(friction), ..quickly() };
        let trial = trial(curves_of(tabular, &TEMPERATURES, &RATES), &settings);
        assert_eq!((trial.curves_left_out, trial.curves_used), (7, 9));
        assert_eq!(trial.measured.source, LoadSource::Derived { curves: 1, force_unused: None });
        assert_eq!(trial.measured.readings[0].strain, 0.08);
        for Reading { strain, load, .. } in &trial.measured.readings {
            let hill = load / (tabular(0.0, 1.0, 1000.0) * trial.test.specimen.area_at(*strain));
            let slab = trial.test.specimen.friction_hill(friction, *strain);
            // The slab formula is an upper bound: a barrel escapes some of the friction.
            assert!((0.999 + friction / 50.0..slab + 0.001).contains(&hill), "{hill} {slab}");
        }
        let [linear, log, _] =
            trial.schemes.named().map(|(_, o)| o.mean_load_error_percent.unwrap());
        assert_abs_diff_eq!(linear, linear_error, epsilon = tolerance);
        // Friction counted twice, or never, would show here.
        assert_abs_diff_eq!(log, 0.0, epsilon = 0.01);
    }
}

#[test]
fn nothing_at_the_held_out_temperature_or_rate_reaches_a_scheme() {
    let spoiled = |strain, rate: f64, temperature: f64| {
        let factor = if rate == 1.0 || temperature == 1000.0 { 1.2 } else { 1.0 };
        factor * known_stress(strain, rate, temperature)
    };
    let [clean, spoiled] =
        [known_curves(), curves_of(spoiled, &TEMPERATURES, &RATES)].map(|c| trial(c, &quickly()));
    for (a, b) in clean.schemes.named().into_iter().zip(spoiled.schemes.named()) {
        assert_eq!(a.1.loads, b.1.loads);
    }
    let [clean, spoiled] = [clean, spoiled].map(|trial| trial.measured.readings[9].load);
    assert_relative_eq!(spoiled, 1.2 * clean, max_relative = 1e-9);
}

#[test]
fn scheme_a_has_a_fair_table() {
    let mut curves = curves_of(|e, r, t| (1.0 - e) * tabular(e, r, t), &TEMPERATURES, &RATES);
    let hole = Condition { temperature: 1100.0, rate: 0.1 };
    curves.retain(|curve| (curve.temperature, curve.rate) != (hole.temperature, hole.rate));
    let mut settings = FitSettings::default();
    settings.prepare.as_is = true;
    let Prepared { smooth, strains, .. } = Prepared::new(curves.into(), &settings).unwrap();
    let at = |rate| tabular(0.0, rate, 1100.0);
    let between = (10.0 * at(0.01) + at(1.0)) / 11.0;
    for (rule, filled) in [(Interpolation::Linear, between), (Interpolation::Log, at(0.1))] {
        let (table, holes) = scheme_a_table(&smooth, strains, rule).unwrap();
        assert_eq!(holes, [hole]);
        for (strain, held) in [(0.0, strains.min), (0.5, 0.5), (0.81, 0.8), (5.0, 0.8)] {
            let stress = table.response(strain, 0.1, 1100.0).stress;
            assert_relative_eq!(stress, (1.0 - held) * filled, max_relative = 1e-3);
        }
    }
}

#[test]
fn a_default_fit_beats_both_tables_on_a_steel_and_prints_the_papers_table() {
    let folder = Folder::with_model();
    let result = folder.json("verify curves.csv --temperature 1000 --rate 1");
    let [linear, log, fitted] = ["scheme_a_linear", "scheme_a_log", "scheme_b"]
        .map(|scheme| result[scheme]["mean_abs_load_error_percent"].as_f64().unwrap());
    assert!(fitted < 1.0 && fitted < log && fitted < 0.4 * linear, "{linear} {log} {fitted}");

    let text = folder.run(&format!("{QUICKLY} --temperature 1000 --rate 1"));
    for phrase in ["time s", "stroke mm", "Range of errors", "Peak strain", "derived from"] {
        assert!(text.contains(phrase), "no `{phrase}` in\n{text}");
    }
    assert!(text.ends_with("Scheme B is closest to the measured load.\n"), "{text}");
}

#[test]
fn all_inner_conditions_are_tried_and_a_winning_table_is_named() {
    let folder = Folder::new();
    let mut curves = curves_of(tabular, &TEMPERATURES, &RATES);
    curves.remove(0);
    folder.write("curves.csv", tidy_csv(&curves));
    let result = folder.json(QUICKLY);
    let tried = result["conditions"].as_array().unwrap().iter();
    let tried: Vec<_> =
        tried.map(|at| ["temperature", "rate"].map(|x| at[x].as_f64().unwrap())).collect();
    assert_eq!(tried, [[1000.0, 0.1], [1000.0, 1.0], [1100.0, 0.1], [1100.0, 1.0]]);
    assert_eq!(result["scheme_a_log"]["wins"], 4);
    let text = folder.run(QUICKLY);
    assert!(text.contains("filled by its own rule at 900 C, 0.01 /s"), "{text}");
    assert!(text.ends_with("Scheme A log is closest to the measured load.\n"), "{text}");
}

#[test]
fn a_table_that_extrapolates_below_zero_is_that_schemes_failure() {
    let folder = Folder::new();
    let steep = |_, rate: f64, temperature: f64| {
        300.0 * rate.powf(0.15) * ((900.0 - temperature) / 110.0).exp()
    };
    folder.write("curves.csv", tidy_csv(&curves_of(steep, &TEMPERATURES, &RATES)));
    let command = format!("{QUICKLY} --temperature 1200 --rate 1");
    let result = folder.json(&command);
    for scheme in ["scheme_a_linear", "scheme_a_log"] {
        assert!(result[scheme]["mean_abs_load_error_percent"].is_null());
        assert_eq!(result[scheme]["failures"], 1);
    }
    assert!(result["scheme_b"]["mean_abs_load_error_percent"].is_f64());
    assert!(result["notes"].to_string().contains("both schemes extrapolate"));
    let text = folder.run(&command);
    assert!(text.contains("Scheme A log failed") && text.contains("non-positive stress"), "{text}");
}

#[test]
fn what_cannot_be_verified_is_refused() {
    let folder = Folder::with_model();
    let listed = ["no curve was measured at 950 C, 1 /s", "1000 C: 0.01, 0.1, 1, 10 /s"];
    folder.refuses("verify curves.csv --temperature 950 --rate 1", &listed);
    folder.refuses("verify curves.csv --temperature 1000", &["--rate"]);
    folder.refuses("verify curves.csv --simulated-heating 5,28,10", &["count heating wrongly"]);
    folder.refuses("verify curves.csv --reduction 0.05", &["strain 0.08"]);
    folder.write("small.csv", tidy_csv(&curves_of(tabular, &[900.0, 1000.0], &[0.1, 1.0])));
    folder.refuses("verify small.csv", &["no condition has tests on both sides"]);

    let mut curves = known_curves();
    curves.iter_mut().for_each(|curve| curve.test_type = TestType::PlaneStrain);
    let refusal = verify(&curves.into(), &[], &quickly(), &|_| ()).unwrap_err().to_string();
    assert!(refusal.contains("cylinder") && refusal.contains("plane-strain"), "{refusal}");
}
