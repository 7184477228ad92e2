//! The default law describes the alloy, and not its specimens.

mod support;

use approx::assert_relative_eq;
use flowstress::curves::{Curve, Point};
use flowstress::fit::{FitSettings, FittedModel};
use flowstress::screen::FindingKind;
use support::alloys::ALLOYS;
use support::numbers::{geometric, linear, mean};
use support::{Folder, RATES, TEMPERATURES, curves_of, fit_with, known_stress, shared, tidy_csv};

fn quick() -> FitSettings {
    FitSettings { skip_validation: true, ..FitSettings::default() }
}

fn fitted(curves: Vec<Curve>) -> FittedModel {
    fit_with(curves, &quick())
}

fn scaled(curve: &Curve, factor: impl Fn(f64) -> f64) -> Curve {
    let point =
        |&Point { strain, stress }: &Point| Point { strain, stress: stress * factor(strain) };
    Curve::new(curve.temperature, curve.rate, curve.points.iter().map(point).collect())
}

#[test]
fn scatter_is_stated_and_left_out_of_the_stress_and_its_slopes() {
    let mut through = quick();
    through.training.through_tests = true;
    for alloy in &ALLOYS {
        let [smooth, rough] =
            [quick(), through.clone()].map(|settings| fit_with(alloy.tests(0.04, 1), &settings));
        let [ours, theirs] = [&smooth, &rough].map(|fitted| alloy.errors(&fitted.model.volume));
        assert!(ours.by_rate < 9.0 && ours.stress < 2.5 && ours.at_yield < 6.0, "{ours:?}");
        assert!(ours.by_rate < 0.7 * theirs.by_rate && ours.stress < theirs.stress, "{theirs:?}");
        assert!((2.5..5.5).contains(&smooth.record.scatter.unwrap().percent), "{}", alloy.name);
        assert!(rough.record.scatter.is_none() && rough.record.trained.unwrap().aare_percent < 0.5);
    }
}

#[test]
fn clean_tests_are_followed_closely_even_over_a_knee() {
    for alloy in &ALLOYS {
        let fitted = fitted(alloy.tests(0.0, 0));
        assert!(fitted.record.trained.unwrap().aare_percent < 0.4, "{}", alloy.name);
        assert!(alloy.errors(&fitted.model.volume).at_yield < 1.5, "{}", alloy.name);
    }
}

#[test]
fn repeats_give_the_scatter() {
    let pair = |curve: &Curve| [1.03, 1.0 / 1.03].map(|factor| scaled(curve, |_| factor));
    let curves = curves_of(known_stress, &TEMPERATURES, &RATES);
    let fitted = fitted(curves.iter().flat_map(pair).collect());
    let scatter = fitted.record.scatter.unwrap();
    assert_eq!(scatter.repeats, 16);
    assert_relative_eq!(scatter.percent, 100.0 * 2_f64.sqrt() * 1.03_f64.ln(), max_relative = 0.01);
    assert_relative_eq!(
        fitted.law.stress(0.4, 1.0, 1000.0),
        known_stress(0.4, 1.0, 1000.0),
        max_relative = 0.005
    );
}

#[test]
fn waves_that_the_slow_tests_share_are_kept_through_scatter() {
    let wave = |strain: f64| 0.07 * (-strain / 0.6).exp() * (35.0 * strain).sin();
    let wavy = |e, r, t| known_stress(e, r, t) * (1.0 + if r < 0.02 { wave(e) } else { 0.0 });
    for scatter in [0.0, 0.03] {
        let curves = curves_of(wavy, &TEMPERATURES, &RATES);
        let specimen = |(index, curve): (usize, _)| {
            scaled(curve, |_| 1.0 + scatter * (2.4 * (index * index) as f64).sin())
        };
        let law = fitted(curves.iter().enumerate().map(specimen).collect()).law;
        let swing = |stress: &dyn Fn(f64) -> f64| stress(0.224) / stress(0.314) - 1.0;
        let kept = swing(&|e| law.stress(e, 0.01, 1100.0)) / swing(&|e| wavy(e, 0.01, 1100.0));
        assert!((if scatter == 0.0 { 0.95 } else { 0.7 }..1.05).contains(&kept), "{kept}");
    }
}

#[test]
fn one_bad_toe_is_flagged_and_moves_no_yield_stress() {
    let good = ALLOYS[0].tests(0.0, 0);
    let mut bad = good.clone();
    bad[9] = scaled(&good[9], |strain| 1.0 - 0.4 * (-strain / 0.008).exp());
    let [good, bad] = [good, bad].map(fitted);
    let flagged = |fitted: &FittedModel| -> Vec<usize> {
        let findings = fitted.record.preparation.findings.iter();
        findings
            .filter(|found| found.kind == FindingKind::OddYield)
            .map(|found| found.curve.as_ref().unwrap().index)
            .collect()
    };
    assert_eq!([flagged(&good), flagged(&bad)], [vec![], vec![9]]);
    for Curve { temperature, rate, .. } in &good.curves {
        let [good, bad] = [&good, &bad].map(|fitted| fitted.law.stress(0.0, *rate, *temperature));
        assert_relative_eq!(good, bad, max_relative = 0.005);
    }
}

#[test]
fn a_rise_by_friction_does_not_stay_in_the_steady_stress() {
    let steady = |e: f64, r, t| known_stress(0.3, r, t) * (1.0 - 0.3 * (-e / 0.04).exp());
    let rising = |e: f64, r, t| steady(e, r, t) * (1.0 + 1.5 * (e - 0.45).max(0.0).powi(2));
    let law = fitted(curves_of(rising, &TEMPERATURES, &RATES)).law;
    assert_relative_eq!(
        law.stress(0.8, 1.0, 1000.0),
        rising(0.8, 1.0, 1000.0),
        max_relative = 0.01
    );
    assert_relative_eq!(
        law.stress(5.0, 1.0, 1000.0),
        steady(5.0, 1.0, 1000.0),
        max_relative = 0.04
    );
}

#[test]
fn a_phase_that_is_harder_when_hotter_stays_so_at_both_ends() {
    let austenite = |t: f64| 1.0 + 0.6 / (1.0 + ((900.0 - t) / 10.0).exp());
    let steel = |e, r, t| known_stress(e, r, t) * austenite(t);
    let law = fitted(curves_of(steel, &linear(780.0, 1020.0, 9), &RATES)).law;
    for strain in [0.0, 0.3, 5.0] {
        assert!(law.stress(strain, 1.0, 930.0) > 1.02 * law.stress(strain, 1.0, 870.0), "{strain}");
    }
}

#[test]
fn far_from_the_tests_a_curve_keeps_its_shape() {
    for alloy in &ALLOYS {
        let law = fitted(alloy.tests(0.04, 2)).law;
        for (rate, temperature) in [(0.0, 20.0), (1e4, 20.0), (0.0, 1500.0), (1e4, 1500.0)] {
            let near = (law.tested.rate.clamp(rate), law.tested.temperature.clamp(temperature));
            for strain in [0.0, 0.1, 0.8, 5.0] {
                let shape = |(rate, t)| law.stress(strain, rate, t) / law.stress(0.4, rate, t);
                let change = shape((rate, temperature)) / shape(near);
                assert!((0.75..1.33).contains(&change), "{}: {change}", alloy.name);
            }
        }
    }
}

#[test]
fn cold_and_fast_tests_are_followed_between_two_temperatures() {
    let glide = |e: f64, r: f64, t: f64| {
        (200.0 + 300.0 * e.powf(0.3)) * (1.0 - (t + 273.15) * (1e8 / r).ln() / 24000.0)
    };
    let law = fitted(curves_of(glide, &[20.0, 600.0], &[0.01, 1.0, 1000.0])).law;
    assert_relative_eq!(law.stress(0.3, 1.0, 300.0), glide(0.3, 1.0, 300.0), max_relative = 0.05);
}

#[test]
fn an_untested_transus_moves_no_stress_but_widens_the_band_and_asks_for_a_test() {
    let alloy = &ALLOYS[2];
    for (is_below, other_side) in [(true, 1100.0), (false, 850.0)] {
        let mut curves = alloy.tests(0.0, 0);
        curves.retain(|curve| (curve.temperature < 990.0) == is_below);
        let mut settings = FitSettings::default();
        let plain = fit_with(curves.clone(), &settings).law;
        settings.training.transus = Some(990.0);
        let FittedModel { law, record, .. } = fit_with(curves, &settings);
        let stress = law.stress(0.3, 1.0, other_side);
        assert_eq!(stress, plain.stress(0.3, 1.0, other_side));
        let miss = (stress / (alloy.stress)(0.3, 1.0, other_side)).ln().abs().exp();
        let [wide, narrow] = [&law, &plain].map(|law| law.band().factor(0.3, 1.0, other_side));
        assert!(narrow < miss && miss < wide, "{narrow} {miss} {wide}");
        assert_eq!(record.next_test.unwrap().temperature > 990.0, is_below);
    }
}

#[test]
fn many_scattered_tests_give_a_small_kernel_and_the_known_law() {
    let (temperatures, rates) = (linear(900.0, 1200.0, 300), geometric(0.01, 10.0, 300));
    let test =
        |index: usize| curves_of(known_stress, &[temperatures[index]], &[rates[index * 131 % 300]]);
    let fitted = fitted((0..300).flat_map(test).collect());
    assert_relative_eq!(
        fitted.law.stress(0.3, 0.5, 1010.0),
        known_stress(0.3, 0.5, 1010.0),
        max_relative = 0.003
    );
    let law = support::forgery::Forgery::of(&fitted.to_bytes()).json("law");
    assert_eq!(law["kernel"]["sites"].as_array().unwrap().len(), 120);
}

/// Adiabatic curves of the two-phase alloy, made twice as strong.
fn heated(capacity: f64) -> (Vec<Curve>, impl Fn(f64, f64, f64) -> f64) {
    let strong = |e, r, t| 2.0 * (ALLOYS[2].stress)(e, r, t);
    let test = |(mut now, rate): (f64, f64)| {
        let label = now;
        let point = |strain: f64| {
            let stress = strong(strain, rate, now);
            now += 0.9 * stress * 0.01 / capacity;
            Point { strain, stress }
        };
        Curve::new(label, rate, linear(0.01, 0.8, 80).into_iter().map(point).collect())
    };
    let conditions = linear(800.0, 1100.0, 7).into_iter().flat_map(|t| RATES.map(|rate| (t, rate)));
    (conditions.map(test).collect(), strong)
}

#[test]
fn strong_heating_is_removed_and_a_simulated_test_returns_its_curve() {
    let (folder, (curves, strong)) = (Folder::new(), heated(3.0));
    folder.write("curves.csv", tidy_csv(&curves));
    let adiabatic = "--heat-capacity 3 --die-heat-transfer 0";
    folder.run(&format!("fit curves.csv -o m.flow --no-validation {adiabatic}"));
    let volume = flowstress::Model::open(folder.path("m.flow")).unwrap().volume;
    assert!(strong(0.8, 10.0, 800.0) > 1.8 * curves[3].points[79].stress);
    assert_relative_eq!(
        volume.stress(0.7, 10.0, 800.0),
        strong(0.7, 10.0, 800.0),
        max_relative = 0.08
    );

    let test = "--temperature 800 --rate 10 --friction 0 --reduction 0.55 --conductivity 20";
    let run = folder.json(&format!("simulate m.flow {test} {adiabatic}"));
    let errors = run["history"].as_array().unwrap().iter().skip(10).map(|at| {
        let [strain, load] = ["nominal_strain", "load_N"].map(|key| at[key].as_f64().unwrap());
        let measured = curves[3].points[(100.0 * strain).round() as usize - 1].stress;
        (load / (16.0 * std::f64::consts::PI * strain.exp()) / measured - 1.0).abs()
    });
    assert!(mean(errors) < 0.02);
}

#[test]
fn curves_that_were_corrected_already_stop_and_can_be_declared_so() {
    let folder = Folder::new();
    let flat = |_, r, t| 2.0 * (ALLOYS[2].stress)(5.0, r, t);
    folder.write("curves.csv", tidy_csv(&curves_of(flat, &linear(800.0, 1100.0, 7), &RATES)));
    let fit = "fit curves.csv -o m.flow --no-validation";
    folder.refuses(
        &format!("{fit} --heat-capacity 3"),
        &["corrected for heating already", "--corrected heating"],
    );
    folder.refuses(&format!("{fit} --corrected friction --friction 0.1"), &["would remove again"]);
    for (options, state) in [("", "not corrected."), ("--corrected heating,friction", "corrected.")]
    {
        let summary = folder.run(&format!("{fit} {options}"));
        assert_eq!(summary.contains("--heat-capacity"), options.is_empty(), "{summary}");
        for format in ["deform", "abaqus", "vumat"] {
            let printed = folder.run(&format!("export m.flow --format {format} -o out --force"));
            for effect in ["Heating", "Friction"] {
                assert!(folder.text("out").contains(&format!("{effect}: {state}")), "{format}");
                assert!(printed.contains(&format!("{effect:14}{state}")), "{printed}");
            }
        }
    }
}

#[test]
fn measured_alloys_that_heat_most_are_corrected_and_a_handbook_table_is_not() {
    let Some(curves) = shared("data/curves") else { return };
    let inspect = |set: &str, capacity: f64| {
        format!("inspect {}/{set}.csv --heat-capacity {capacity}", curves.display())
    };
    for (set, capacity) in [("tc11", 3.0), ("ti64_a", 3.0), ("ni_fgh98", 5.0)] {
        assert!(Folder::new().run(&inspect(set, capacity)).contains("made isothermal"));
    }
    Folder::new().refuses(&inspect("in718_table", 5.0), &["corrected for heating already"]);
}
