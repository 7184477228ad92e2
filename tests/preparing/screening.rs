//! Each fault, planted in a clean matrix.

use approx::assert_relative_eq;
use flowstress::curves::{Curve, Point};
use flowstress::fit::{FitSettings, Method};
use flowstress::screen::{Finding, FindingKind, Matrix, screen};

use crate::support::{
    RATES, TEMPERATURES, curves_of, fit_with, known_curves, known_stress, settings, worded,
};
use crate::{as_is, noise, prepared, prepared_with};

fn scale(curve: &mut Curve, factor: impl Fn(f64) -> f64) {
    curve.points.iter_mut().for_each(|point| point.stress *= factor(point.strain));
}

/// The one finding that a change to the known curves gives, which must be about this curve.
#[track_caller]
fn only_finding(
    kind: FindingKind,
    index: Option<usize>,
    change: impl FnOnce(&mut Vec<Curve>),
) -> Finding {
    let mut curves = known_curves();
    change(&mut curves);
    let findings = screen(&curves);
    let [finding] = &findings[..] else { panic!("{findings:#?}") };
    assert_eq!((finding.kind, finding.curve.as_ref().map(|curve| curve.index)), (kind, index));
    finding.clone()
}

#[test]
fn ordinary_scatter_and_noise_are_no_findings() {
    for seed in 0..20 {
        let (mut curves, mut noise) = ([known_curves(), known_curves()].concat(), noise(seed));
        for curve in &mut curves {
            let specimen = 1.0 + 0.015 * noise();
            curve.points.iter_mut().for_each(|point| point.stress *= specimen + 0.007 * noise());
        }
        assert_eq!(screen(&curves), [], "seed {seed}");
    }
}

#[test]
fn the_matrix_lists_its_holes_and_repeats() {
    let mut curves = known_curves();
    assert_eq!(Matrix::of(&curves).to_string(), "4 temperatures x 4 rates, complete");
    curves[6] = curves[0].clone();
    assert_eq!(
        Matrix::of(&curves).to_string(),
        "4 temperatures x 4 rates, 1 repeat, 1 hole: 1000 C, 1 /s"
    );
}

#[test]
fn spikes_are_found_and_dropped_wherever_they_are() {
    for (readings, factor) in [
        (20..21, 1.1),
        (20..21, 0.5),
        (20..22, 3.0),
        (1..2, 2.0),
        (0..1, 2.0),
        (38..39, 2.0),
        (39..40, 1.6),
    ] {
        let spike = |curves: &mut Vec<Curve>| {
            curves[5].points[readings.clone()].iter_mut().for_each(|point| point.stress *= factor)
        };
        let (mut spiked, mut clean) = (known_curves(), known_curves());
        spike(&mut spiked);
        clean[5].points.drain(readings.clone());
        let (curves, preparation) = prepared(spiked.clone());
        assert_eq!(curves[5].points, clean[5].points, "{readings:?} x {factor}");
        let [finding] = &preparation.findings[..] else { panic!("{:?}", preparation.findings) };
        assert_eq!(
            (finding.kind, finding.strain),
            (FindingKind::Spike, Some(spiked[5].points[readings.start].strain))
        );
        assert!(
            worded(&prepared_with(spiked, &as_is()).1.findings[0].message)
                .contains("kept as asked")
        );
    }
}

#[test]
fn a_small_spike_in_the_softest_curve_counts_unless_the_set_is_that_coarse() {
    only_finding(FindingKind::Spike, Some(12), |curves| curves[12].points[20].stress *= 1.08);
    let mut traced = known_curves();
    let points = traced.iter_mut().flat_map(|curve| &mut curve.points);
    points.for_each(|point| point.stress = 1.5 * (point.stress / 1.5).round());
    traced[12].points[20].stress += 1.5;
    assert_eq!(screen(&traced), []);
}

#[test]
fn a_spike_does_not_bend_the_default_fit() {
    let mut curves = known_curves();
    curves
        .iter_mut()
        .for_each(|curve| curve.points = curve.points.iter().copied().skip(4).step_by(5).collect());
    curves[5].points[3].stress *= 3.0;
    let strain = curves[5].points[3].strain;
    let fitted = fit_with(curves, &FitSettings { skip_validation: true, ..FitSettings::default() });
    assert_relative_eq!(
        fitted.model.volume.stress(strain, 0.1, 1000.0),
        known_stress(strain, 0.1, 1000.0),
        max_relative = 0.005
    );
}

#[test]
fn a_wrong_column_of_a_table_is_one_finding() {
    let wrong = |curves: &mut Vec<Curve>| {
        curves
            .iter_mut()
            .zip(0..)
            .for_each(|(curve, i)| curve.points[20].stress *= 1.0 + 0.03 * f64::from(i))
    };
    assert!(worded(&only_finding(FindingKind::Spike, None, wrong).message).contains("of 16 tests"));
    let mut curves = known_curves();
    wrong(&mut curves);
    assert!(prepared(curves).0.iter().all(|curve| curve.points.len() == 39));
}

#[test]
fn a_jump_a_short_test_and_repeats_that_disagree() {
    let jump = only_finding(FindingKind::Jump, Some(3), |curves| {
        scale(&mut curves[3], |strain| if strain > 0.71 { 1.15 } else { 1.0 })
    });
    assert!(worded(&jump.message).ends_with("--max-strain 0.7"), "{jump}");
    only_finding(FindingKind::Short, Some(7), |curves| curves[7].points.truncate(12));
    only_finding(FindingKind::RepeatsDisagree, Some(17), |curves| {
        curves.extend([curves[5].clone(), curves[5].clone()]);
        scale(&mut curves[16], |_| 1.01);
        scale(&mut curves[17], |_| 0.85);
    });
}

#[test]
fn copies_and_curves_out_of_order_are_named_and_kept() {
    only_finding(FindingKind::Copy, Some(5), |curves| curves[5].points = curves[6].points.clone());
    only_finding(FindingKind::Copy, Some(9), |curves| {
        curves[9].points = curves[8].points.clone();
        scale(&mut curves[9], |strain| 1.0 + 0.01 * (40.0 * strain).sin());
    });
    let harder =
        only_finding(FindingKind::OutOfOrder, Some(7), |curves| scale(&mut curves[7], |_| 1.55));
    assert!(
        worded(&harder.message).contains("harder than the colder test at 900 C, 10 /s"),
        "{harder}"
    );
    let swap = |curves: &mut Vec<Curve>| {
        curves[4..12].iter_mut().for_each(|curve| curve.temperature = 2100.0 - curve.temperature)
    };
    assert!(
        worded(&only_finding(FindingKind::OutOfOrder, None, swap).message)
            .starts_with("1100 C is harder than 1000 C at 4 of 4 rates")
    );
    let mut curves = known_curves();
    swap(&mut curves);
    assert_eq!(prepared(curves).0.len(), 16);
}

#[test]
fn a_temperature_or_a_rate_off_nominal() {
    only_finding(FindingKind::TemperatureOffNominal, Some(2), |curves| {
        curves[2].signals.temperatures = vec![885.0; 40]
    });
    only_finding(FindingKind::RateOffNominal, Some(3), |curves| {
        curves[3].signals.rates = vec![7.0; 40]
    });
}

#[test]
fn a_late_rise_is_reported_and_never_continued_but_hardening_is() {
    let rising = |strain: f64, rate, temperature| {
        known_stress(strain, rate, temperature) * (1.0 + 2.0 * (strain - 0.5).max(0.0).powi(2))
    };
    let hardening =
        |strain: f64, rate, temperature| known_stress(0.3, rate, temperature) * strain.powf(0.2);
    let gain = |curves: Vec<Curve>, settings: &FitSettings| {
        let fitted = fit_with(curves, settings);
        let stress = |strain| fitted.law.stress(strain, 1.0, 1000.0);
        (stress(3.0) / stress(fitted.model.tested.strain.max), fitted.record.preparation.findings)
    };
    let mut settings = FitSettings { skip_validation: true, ..settings(Method::Arrhenius) };
    let curves = curves_of(rising, &TEMPERATURES, &RATES);
    for is_as_is in [false, true] {
        settings.prepare.as_is = is_as_is;
        let (gain, findings) = gain(curves.clone(), &settings);
        assert_relative_eq!(gain, 1.0, epsilon = 1e-9);
        assert!(
            findings[0].kind == FindingKind::LateRise
                && worded(&findings[0].message).contains("--max-strain 0.6"),
            "{}",
            findings[0]
        );
    }
    let (continued, findings) = gain(curves_of(hardening, &TEMPERATURES, &RATES), &settings);
    assert!(continued > 1.05 && findings.is_empty());
    assert_eq!(gain(curves, &FitSettings { max_strain: Some(0.6), ..settings }).1, []);
}

#[test]
fn curves_too_small_to_judge_are_no_findings() {
    let few = |count: usize| {
        Curve::new(900.0 + count as f64, 1.0, vec![Point { strain: 0.1, stress: 50.0 }; count])
    };
    assert_eq!(screen(&[few(0), few(1), few(2), few(5)]), []);
}
