//! The default method on measured alloys: held-out curves, the band, and conditions far outside
//! the data. Stresses come from the law; the volume follows it to its tolerance.
//!
//!     cargo bench --bench accuracy

mod support;

use flowstress::curves::Curve;
use flowstress::fit::{FitSettings, Law, Method, TrainingSettings, fit};
use rayon::prelude::*;
use support::numbers::mean;
use support::{geometric_mean, shared, shared_curves};

const SPLITS: [&str; 5] = ["temperatures", "rates", "cross", "fastest", "coldest"];
/// Toes and yield points are left out of every figure but 3cr2mo's.
const FIRST_STRAIN: f64 = 0.08;

/// Whether one of [`SPLITS`] of the matrix of `all` holds out `curve`.
fn holds_out(split: usize, all: &[Curve], curve: &Curve) -> bool {
    let distinct = |value: fn(&Curve) -> f64| {
        let mut values: Vec<f64> = all.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    };
    let (temperatures, rates) = (distinct(|curve| curve.temperature), distinct(|curve| curve.rate));
    let alternate = |values: &[f64], own: f64| {
        values[1..values.len() - 1].iter().step_by(2).any(|&value| value == own)
    };
    match SPLITS[split] {
        "temperatures" => alternate(&temperatures, curve.temperature),
        "rates" => alternate(&rates, curve.rate),
        "cross" => curve.temperature == temperatures[1] || curve.rate == rates[rates.len() - 2],
        "fastest" => curve.rate == rates[rates.len() - 1],
        _ => curve.temperature == temperatures[0],
    }
}

fn those(curves: &[Curve], wanted: impl Fn(&Curve) -> bool) -> Vec<Curve> {
    curves.iter().filter(|curve| wanted(curve)).cloned().collect()
}

fn law(curves: &[Curve], training: &TrainingSettings, skip_validation: bool) -> Law {
    let mut settings =
        FitSettings { training: training.clone(), skip_validation, ..Default::default() };
    settings.prepare.as_is = true;
    fit(curves.to_vec().into(), &settings, &|_| ()).unwrap().law
}

fn trained(curves: &[Curve], training: &TrainingSettings) -> Law {
    law(curves, training, true)
}

/// The mean of `measure(measured, predicted, band factor)` over the readings above `first_strain`.
fn average(
    law: &Law,
    curves: &[Curve],
    first_strain: f64,
    measure: fn(f64, f64, f64) -> f64,
) -> f64 {
    let (band, mut values) = (law.band(), Vec::new());
    for curve in curves {
        let points: Vec<_> =
            curve.points.iter().filter(|point| point.strain >= first_strain).collect();
        let strains: Vec<f64> = points.iter().map(|point| point.strain).collect();
        for (point, predicted) in
            points.iter().zip(law.planes(&strains, &[curve.rate])(curve.temperature))
        {
            values.push(measure(
                point.stress,
                predicted,
                band.factor(point.strain, curve.rate, curve.temperature),
            ));
        }
    }
    mean(values)
}

fn aare(law: &Law, curves: &[Curve], first_strain: f64) -> f64 {
    average(law, curves, first_strain, |measured, predicted, _| {
        100.0 * (predicted / measured - 1.0).abs()
    })
}

fn held_out_and_coverage() {
    let alloys: Vec<Vec<Curve>> = flowstress::lab::data_files(&[shared("accuracy/points")])
        .unwrap()
        .iter()
        .map(|path| flowstress::lab::read(&[path], &Default::default()).unwrap().curves)
        .collect();
    println!(
        "{:14}{:>12}{:>12}{:>12}{:>14}",
        "split", "held out %", "trained %", "in band %", "band width %"
    );
    let mut all = Vec::new();
    let print = |name: &str, cases: &[[f64; 4]]| {
        let [held_out, seen, _, width] =
            std::array::from_fn(|i| geometric_mean(cases.iter().map(|case| case[i])));
        println!(
            "{name:14}{held_out:12.2}{seen:12.2}{:12.1}{width:14.2}",
            mean(cases.iter().map(|case| case[2]))
        );
    };
    for (split, name) in SPLITS.into_iter().enumerate() {
        let case = |curves: &Vec<Curve>| {
            let (test, kept): (Vec<_>, Vec<_>) =
                curves.iter().cloned().partition(|curve| holds_out(split, curves, curve));
            let law = law(&kept, &TrainingSettings::default(), false);
            let covered = average(&law, &test, 0.0, |measured, predicted, factor| {
                100.0 * f64::from((measured / predicted).ln().abs() <= factor.ln())
            });
            [
                aare(&law, &test, 0.0),
                aare(&law, &kept, 0.0),
                covered,
                average(&law, &test, 0.0, |_, _, factor| 100.0 * (factor - 1.0)),
            ]
        };
        let cases: Vec<_> = alloys.par_iter().map(case).collect();
        print(name, &cases);
        all.extend(cases);
    }
    print("all", &all);
}

fn published_figures() {
    let curves = shared_curves("data/curves/3cr2mo.csv");
    println!("\n3cr2mo, all points above zero strain");
    println!(
        "  fit to all curves: {:.2} %",
        aare(&trained(&curves, &Default::default()), &curves, 1e-9)
    );
    for rate in [1.0, 5.0] {
        let law = trained(&those(&curves, |curve| curve.rate != rate), &Default::default());
        println!(
            "  {rate} /s held out: {:.2} %",
            aare(&law, &those(&curves, |curve| curve.rate == rate), 1e-9)
        );
    }
}

fn far_outside() {
    println!("\nfar outside the data: AARE %, and mean predicted / measured");
    let far = |set: &str, from: f64, [low, high]: [f64; 2], settings: TrainingSettings| {
        let curves = shared_curves(&format!("data/curves/{set}.csv"));
        let law = trained(&those(&curves, |curve| curve.temperature >= from), &settings);
        let cold = those(&curves, |curve| (low..=high).contains(&curve.temperature));
        let ratio =
            average(&law, &cold, FIRST_STRAIN, |measured, predicted, _| predicted / measured);
        let error = aare(&law, &cold, FIRST_STRAIN);
        println!(
            "  {set} from {from} C up, at {low} to {high} C ({}): {error:.1}, {ratio:.2}",
            settings.method
        );
    };
    let default = TrainingSettings::default;
    far("aa6082_200_500C", 350.0, [200.0, 325.0], default());
    far("ti64_babu_20_1100C", 800.0, [500.0, 700.0], default());
    far("ti64_babu_20_1100C", 800.0, [20.0, 20.0], default());
    far("ti64_babu_20_1100C", 800.0, [20.0, 20.0], default().for_method(Method::Arrhenius));
    for set in ["ti64_babu", "ti64_a", "ti5p5al1fe"] {
        far(set, 1000.0, [800.0, 950.0], default());
    }

    let curves = shared_curves("data/curves/ti64_babu_20_1100C.csv");
    let hot = those(&curves, |curve| curve.temperature >= 800.0);
    println!(
        "\nti64_babu_20_1100C from 800 C up, held out %: without and with its 20 to 700 C curves"
    );
    for (split, name) in SPLITS.into_iter().enumerate() {
        let is_test = |curve: &Curve| curve.temperature >= 800.0 && holds_out(split, &hot, curve);
        let error = |given: &[Curve]| {
            aare(
                &trained(&those(given, |curve| !is_test(curve)), &default()),
                &those(&hot, is_test),
                FIRST_STRAIN,
            )
        };
        println!("  {name:14}{:6.1}{:6.1}", error(&hot), error(&curves));
    }
}

fn main() {
    held_out_and_coverage();
    published_figures();
    far_outside();
}
