//! What every method must do, and what each can recover.

mod support;

use std::sync::OnceLock;

use approx::assert_relative_eq;
use flowstress::Choice;
use flowstress::analysis::constants::constants;
use flowstress::curves::Curve;
use flowstress::fit::{FitSettings, FittedModel, GeneticSettings, Method, Prepared};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use support::numbers::{geometric, linear};
use support::{RATES, TEMPERATURES, curves_of, fit_with, known_curves, known_model, known_stress};

fn quick(method: Method) -> FitSettings {
    let mut settings = support::settings(method);
    (settings.skip_validation, settings.prepare.as_is) = (true, true);
    if method == Method::GaBpnn {
        settings.training.genetic =
            Some(GeneticSettings { generations: 10, ..GeneticSettings::default() });
        settings.training.epochs = Some(60);
    }
    settings
}

fn through_tests() -> FitSettings {
    let mut settings = quick(Method::Hybrid);
    settings.training.through_tests = true;
    settings
}

/// As labs deliver them: specimen scatter, a knee at 1050 C, a hole, a repeat, a short curve, and
/// one curve that is softer than its slower neighbour.
fn awkward_curves() -> Vec<Curve> {
    let knee = |e, r, t: f64| known_stress(e, r, t) * (1.0 + 0.004 * (1050.0 - t).max(0.0));
    let mut curves = curves_of(knee, &TEMPERATURES, &RATES);
    curves.remove(6);
    curves.insert(0, curves[0].clone());
    curves[4].points.truncate(15);
    let mut random = ChaCha8Rng::seed_from_u64(5);
    for curve in &mut curves {
        let out_of_order = curve.temperature == 1100.0 && curve.rate == 10.0;
        let factor = if out_of_order { 0.6 } else { random.random_range(0.97..1.03) };
        curve.points.iter_mut().for_each(|point| point.stress *= factor);
    }
    curves
}

fn every_method() -> &'static [FittedModel] {
    static MODELS: OnceLock<Vec<FittedModel>> = OnceLock::new();
    MODELS.get_or_init(|| {
        Method::ALL.iter().map(|&method| fit_with(awkward_curves(), &quick(method))).collect()
    })
}

fn method_of(fitted: &FittedModel) -> Method {
    fitted.record.settings.training.method
}

/// The largest relative error against `truth`, between and at the tested conditions.
fn worst_error(fitted: &FittedModel, truth: impl Fn(f64, f64, f64) -> f64) -> f64 {
    let (strains, rates) = (linear(0.02, 0.8, 27), geometric(0.01, 10.0, 13));
    let planes = fitted.law.planes(&strains, &rates);
    let errors = linear(900.0, 1200.0, 13).into_iter().flat_map(|t| {
        planes(t)
            .indexed_iter()
            .map(|((r, e), stress)| (stress / truth(strains[e], rates[r], t) - 1.0).abs())
            .collect::<Vec<_>>()
    });
    errors.fold(0.0, f64::max)
}

fn any_rate() -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(0.0), 6 => (-9.0..6.0).prop_map(|power| 10f64.powf(power)), 3 => 0.01..10.0]
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn stress_is_positive_finite_and_rises_with_rate(
        strain in prop_oneof![Just(0.0), 0.0..1.0, 0.0..10.0],
        rates in [any_rate(), any_rate()],
        temperature in prop_oneof![Just(-273.15), 850.0..1250.0, -273.15..6000.0],
    ) {
        let (slow, fast) = (rates[0].min(rates[1]), rates[0].max(rates[1]));
        for fitted in every_method() {
            let from_law = [slow, fast].map(|rate| fitted.law.stress(strain, rate, temperature));
            let from_volume = [slow, fast].map(|rate| fitted.model.volume.stress(strain, rate, temperature));
            for [slower, faster] in [from_law, from_volume] {
                prop_assert!(slower > 0.0 && faster.is_finite() && slower <= faster, "{}: {slower}, {faster}", method_of(fitted));
            }
            prop_assert!(fitted.model.volume.eval(strain, slow, temperature).by_rate >= 0.0);
        }
    }

    #[test]
    fn the_volume_keeps_the_error_that_it_reports(strain in 0.0..1.2, power in -4.0..3.0, temperature in 700.0..1400.0) {
        let rate = 10f64.powf(power);
        for fitted in every_method() {
            let error = 100.0 * (fitted.model.volume.stress(strain, rate, temperature) / fitted.law.stress(strain, rate, temperature) - 1.0).abs();
            let report = &fitted.record.volume;
            let allowed = if fitted.model.range_flags(strain, rate, temperature).is_inside() { 0.25 } else { 2.0 };
            prop_assert!(report.meets_tolerance || method_of(fitted) == Method::Bpnn, "{}: {report:?}", method_of(fitted));
            prop_assert!(error <= allowed || !report.meets_tolerance, "{}: {error}", method_of(fitted));
        }
    }
}

#[test]
fn every_laws_derivatives_integrate_to_its_stress() {
    // Each path crosses both edges of the tested range. Rate goes by its logarithm.
    let paths = [(0.0, 1.6), (-7.0, 5.0), (800.0, 1300.0)];
    for (fitted, (axis, (from, to))) in every_method()
        .iter()
        .flat_map(|fitted| paths.into_iter().enumerate().map(move |path| (fitted, path)))
    {
        let at = |x: f64| {
            let mut point = [0.33, -1.0, 970.0];
            point[axis] = x;
            let response = fitted.law.eval(point[0], point[1].exp(), point[2]);
            (
                response.stress,
                [response.by_strain, response.by_rate * x.exp(), response.by_temperature][axis],
            )
        };
        let step = (to - from) / 480.0;
        let slopes: Vec<f64> = (0..480).map(|i| at(from + step * (f64::from(i) + 0.5)).1).collect();
        let (integral, variation) =
            (slopes.iter().sum::<f64>() * step, slopes.iter().map(|s| s.abs()).sum::<f64>() * step);
        let change = at(to).0 - at(from).0;
        assert!(
            (integral - change).abs() < 3e-3 * variation,
            "{} along {axis}: {integral} against {change}",
            method_of(fitted)
        );
    }
}

#[test]
fn every_method_joins_the_continuation_rules_without_a_jump() {
    for fitted in every_method() {
        for (axis, interval) in fitted.law.tested.intervals().into_iter().enumerate() {
            for edge in [interval.min, interval.max] {
                let [below, above] = [1.0 - 1e-9, 1.0 + 1e-9].map(|nudge| {
                    let mut point = [0.33, 0.4, 970.0];
                    point[axis] = edge * nudge;
                    fitted.law.stress(point[0], point[1], point[2])
                });
                assert_relative_eq!(below, above, max_relative = 1e-6);
            }
        }
    }
}

#[test]
fn the_yield_stress_keeps_its_share_and_large_strains_become_steady() {
    let from_zero = |e: f64, r, t| known_stress(0.3, r, t) * (e / 0.8).powf(0.9);
    let mut settings = quick(Method::Hybrid);
    settings.min_strain = Some(0.08);
    let steep = fit_with(curves_of(from_zero, &TEMPERATURES, &RATES), &settings);
    for law in every_method().iter().chain([&steep]).map(|fitted| &fitted.law) {
        for (rate, temperature) in [(0.0, 20.0), (0.3, 1130.0), (1e4, 900.0)] {
            let stress = |strain| law.stress(strain, rate, temperature);
            assert!((0.5..=1.0 + 1e-12).contains(&(stress(0.0) / stress(law.tested.strain.min))));
            assert_relative_eq!(stress(5.0), stress(10.0), max_relative = 1e-4);
            assert!((0.67..1.5).contains(&(stress(10.0) / stress(0.8))));
        }
    }
}

#[test]
fn the_rate_rule_reports_its_change_and_can_be_lifted() {
    let ruled = fit_with(awkward_curves(), &through_tests());
    let correction = ruled.record.rate_correction.unwrap();
    assert!(
        correction.percent > 3.0 && (correction.temperature - 1100.0).abs() < 30.0,
        "{correction:?}"
    );
    assert_eq!(known_model().record.rate_correction, None);

    let mut settings = through_tests();
    settings.training.allow_rate_softening = true;
    let free = fit_with(awkward_curves(), &settings);
    assert!(
        free.model.volume.stress(0.3, 10.0, 1100.0)
            < 0.95 * free.model.volume.stress(0.3, 1.0, 1100.0)
    );
    assert_relative_eq!(
        free.law.stress(0.3, 10.0, 1100.0),
        0.6 * known_stress(0.3, 10.0, 1100.0),
        max_relative = 0.01
    );
}

#[test]
fn arrhenius_recovers_a_sinh_laws_constants() {
    let prepared = Prepared::new(known_curves().into(), &quick(Method::Arrhenius)).unwrap();
    let report = constants(&prepared, None, Default::default()).unwrap();
    let constants = report.by_strain.iter().find(|row| row.strain == 0.4).unwrap().joint.constants;
    assert_relative_eq!(
        [constants.q, constants.n, constants.ln_a][..],
        [350.0, 5.0, 29.0],
        max_relative = 0.01
    );
    assert!(worst_error(known_model(), known_stress) < 0.005);
}

#[test]
fn the_networks_recover_a_known_law_between_their_curves() {
    for (method, allowed) in
        [(Method::Hybrid, 0.005), (Method::GaBpnn, 0.03), (Method::TableLog, 0.05)]
    {
        let error = worst_error(&fit_with(known_curves(), &quick(method)), known_stress);
        assert!(error < allowed, "{method}: {error}");
    }
    // With rate on a linear scale this network swings between the tests, so only its fit is asked.
    let mut settings = quick(Method::Bpnn);
    settings.training.allow_rate_softening = true;
    let plain = fit_with(known_curves(), &settings).record.trained.unwrap();
    assert!(plain.correlation.unwrap() > 0.998, "{plain:?}");
}

#[test]
fn hensel_spittel_and_johnson_cook_recover_their_own_forms() {
    let hensel_spittel = |e: f64, r: f64, t: f64| {
        2500.0
            * (-0.003 * t - 0.01 / (e + 0.03)).exp()
            * (e + 0.03).powf(0.1)
            * r.powf(0.05 + 1e-4 * t)
    };
    let johnson_cook = |e: f64, r: f64, t: f64| {
        (80.0 + 60.0 * e.powf(0.4))
            * (1.0 + 0.2 * (r / 0.01).ln())
            * (1.0 - ((t - 885.0) / 600.0).powf(0.7))
    };
    let error = |method, law: &dyn Fn(f64, f64, f64) -> f64| {
        worst_error(&fit_with(curves_of(law, &TEMPERATURES, &RATES), &quick(method)), law)
    };
    assert!(error(Method::HenselSpittel, &hensel_spittel) < 0.004);
    assert!(error(Method::JohnsonCook, &johnson_cook) < 0.004);
}

#[test]
fn the_tables_interpolate_as_deform_does_and_fill_holes() {
    let power_law = |_, r: f64, t: f64| r.powf(0.2) * (1500.0 - t);
    let mut curves = curves_of(power_law, &TEMPERATURES, &RATES);
    for hole in [15, 5, 0] {
        curves.remove(hole);
    }
    assert!(worst_error(&fit_with(curves, &quick(Method::TableLog)), power_law) < 1e-5);
    let linear = fit_with(known_curves(), &quick(Method::TableLinear));
    let corners = [(1.0, 900.0), (10.0, 900.0), (1.0, 1000.0), (10.0, 1000.0)]
        .map(|(r, t)| known_stress(0.4, r, t));
    assert_relative_eq!(
        linear.law.stress(0.4, 5.5, 950.0),
        corners.iter().sum::<f64>() / 4.0,
        max_relative = 1e-3
    );
}

#[test]
fn the_hybrid_reproduces_awkward_curves_and_a_two_by_two_matrix() {
    let awkward: Vec<Curve> = awkward_curves()
        .into_iter()
        .filter(|curve| (curve.temperature, curve.rate) != (1100.0, 10.0))
        .collect();
    assert!(fit_with(awkward, &through_tests()).record.trained.unwrap().aare_percent < 0.3);
    let corners = fit_with(
        curves_of(known_stress, &[900.0, 1200.0], &[0.01, 10.0]),
        &support::settings(Method::Hybrid),
    );
    assert!(worst_error(&corners, known_stress) < 0.03);
    assert_eq!(corners.record.validation, None);
}

#[test]
fn cold_metal_levels_off_and_a_solidus_melts() {
    let law = &known_model().law;
    assert!(known_stress(0.3, 1.0, 20.0) > 1600.0 && law.stress(0.3, 1.0, 20.0) < 1500.0);
    assert_relative_eq!(
        law.stress(0.3, 1.0, 750.0),
        known_stress(0.3, 1.0, 750.0),
        max_relative = 0.02
    );

    let mut settings = quick(Method::Hybrid);
    settings.training.solidus = Some(1400.0);
    let volume = fit_with(known_curves(), &settings).model.volume;
    let ratio =
        |temperature| volume.stress(0.3, 1.0, temperature) / known_stress(0.3, 1.0, temperature);
    assert!((ratio(900.0) - 1.0).abs() < 0.01 && (ratio(1340.0) - 1.0).abs() < 0.05);
    assert!(
        ratio(1400.0) < 0.011
            && volume.stress(0.3, 1.0, 3000.0) < 0.011 * known_stress(0.3, 1.0, 1400.0)
    );
}

#[test]
fn the_band_holds_new_specimens_and_widens_away_from_the_data() {
    let mut random = ChaCha8Rng::seed_from_u64(11);
    let mut scattered = |temperatures: &[f64], rates: &[f64]| {
        let mut curves = curves_of(known_stress, temperatures, rates);
        for curve in &mut curves {
            let factor = 1.0 + 0.04 * (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f64>();
            curve.points.iter_mut().for_each(|point| point.stress *= factor);
        }
        curves
    };
    // One campaign's 28 specimens estimate their own scatter only to about 13 %, so take several.
    let mut campaign = || {
        let tested = scattered(&linear(900.0, 1200.0, 7), &RATES);
        let law =
            fit_with(tested, &FitSettings { skip_validation: false, ..quick(Method::Hybrid) }).law;
        let fresh = scattered(&linear(910.0, 1190.0, 15), &geometric(0.012, 9.0, 14));
        let band = law.band();
        let holds = |curve: &&Curve| {
            let point = curve.points[20];
            (point.stress / law.stress(point.strain, curve.rate, curve.temperature)).ln().abs()
                <= band.factor(point.strain, curve.rate, curve.temperature).ln()
        };
        (fresh.iter().filter(holds).count() as f64 / fresh.len() as f64, law.clone())
    };
    let (shares, laws): (Vec<f64>, Vec<_>) = (0..12).map(|_| campaign()).unzip();
    assert!((0.85..0.97).contains(&(shares.iter().sum::<f64>() / 12.0)), "{shares:?}");

    let band = laws[0].band();
    let widens = |factors: [f64; 4]| factors.is_sorted_by(|a, b| a < b);
    assert!(widens([900.0, 850.0, 700.0, 200.0].map(|t| band.factor(0.3, 1.0, t))));
    assert!(widens([10.0, 50.0, 1e3, 1e6].map(|r| band.factor(0.3, r, 1000.0))));
    assert!(widens([0.8, 1.0, 2.0, 5.0].map(|e| band.factor(e, 1.0, 1000.0))));
}

#[test]
fn the_next_test_lies_in_the_gap_of_the_matrix() {
    let fitted = fit_with(
        curves_of(known_stress, &[900.0, 920.0, 940.0, 1180.0, 1200.0], &RATES),
        &quick(Method::Hybrid),
    );
    assert_eq!(fitted.record.next_test.unwrap().temperature, 1060.0);
}

/// Slow tests with longer toes look like a high rate sensitivity at yield.
#[test]
fn far_from_the_tests_the_yield_stress_keeps_its_share() {
    let stress = |strain: f64, rate: f64, temperature| {
        known_stress(strain, rate, temperature) * (rate / 10.0).powf(0.15 * (-strain / 0.015).exp())
    };
    let mut curves = curves_of(stress, &TEMPERATURES, &RATES);
    for curve in &mut curves {
        let first = flowstress::curves::Point {
            strain: 0.002,
            stress: stress(0.002, curve.rate, curve.temperature),
        };
        curve.points.insert(0, first);
    }
    let law =
        fit_with(curves, &FitSettings { min_strain: Some(0.002), ..quick(Method::Hybrid) }).law;
    let share = |rate, temperature| {
        law.stress(0.002, rate, temperature) / law.stress(0.08, rate, temperature)
    };
    for temperature in [500.0, 1200.0, 1700.0] {
        assert!(share(0.0, temperature) > 0.8 * share(0.01, 1200.0), "{temperature}");
    }
}
