//! The default law where the tests do not go: its slopes on invented alloys, and its order at yield
//! and at large strain on measured ones.
//!
//!     cargo bench --bench physics

mod support;

use flowstress::curves::{Curve, Dataset};
use flowstress::fit::{FitSettings, FittedModel, Method, fit};
use flowstress::lab;
use flowstress::prepare::Thermal;
use rayon::prelude::*;
use support::alloys::{ALLOYS, Errors};
use support::numbers::{geometric, linear, mean, median};
use support::{geometric_mean, shared, shared_curves};

const SEEDS: u64 = 6;

fn contenders() -> [(&'static str, FitSettings); 3] {
    let mut all = ["hybrid", "through the tests", "arrhenius"]
        .map(|name| (name, FitSettings { skip_validation: true, ..FitSettings::default() }));
    all[1].1.training.through_tests = true;
    all[2].1.training.method = Method::Arrhenius;
    all
}

fn fitted(data: impl Into<Dataset>, settings: &FitSettings) -> FittedModel {
    fit(data.into(), settings, &|_| ()).unwrap()
}

/// Each set of a folder, but the cold titanium, which really is flat in rate.
fn sets(folder: &str) -> Vec<Dataset> {
    let files = lab::data_files(&[shared(folder)]).unwrap();
    let hot = files.iter().filter(|path| !path.ends_with("ti64_babu_20_1100C.csv"));
    hot.map(|path| lab::read(&[path], &Default::default()).unwrap()).collect()
}

fn aare(fitted: &FittedModel, curves: &[Curve]) -> f64 {
    let errors = curves.iter().flat_map(|curve| {
        curve.points.iter().map(|at| {
            (fitted.model.volume.stress(at.strain, curve.rate, curve.temperature) / at.stress - 1.0)
                .abs()
        })
    });
    100.0 * mean(errors)
}

fn within(curves: &[Curve], wanted: impl Fn(f64) -> bool) -> Vec<Curve> {
    let mut curves = curves.to_vec();
    curves.iter_mut().for_each(|curve| curve.points.retain(|point| wanted(point.strain)));
    curves.retain(|curve| !curve.points.is_empty());
    curves
}

fn known_laws(scatter: f64) {
    println!(
        "\nknown laws, scatter {scatter}: error % in stress, m, slope by T, tangent, yield, strain 2"
    );
    for (name, settings) in contenders() {
        let cases =
            (0..ALLOYS.len() as u64 * if scatter > 0.0 { SEEDS } else { 1 }).into_par_iter();
        let errors = |seed: u64| {
            let alloy = &ALLOYS[seed as usize % ALLOYS.len()];
            let Errors { stress, by_rate, by_temperature, by_strain, at_yield, far } =
                alloy.errors(&fitted(alloy.tests(scatter, seed), &settings).model.volume);
            [stress, by_rate, by_temperature, by_strain, at_yield, far]
        };
        let all: Vec<_> = cases.map(errors).collect();
        println!(
            "  {name:18}{:5.1?}",
            [0, 1, 2, 3, 4, 5].map(|i| mean(all.iter().map(|case| case[i])))
        );
    }
}

/// Per cent of the tested conditions at which hotter metal is harder, or m is under 0.01.
fn out_of_order(FittedModel { model, .. }: &FittedModel, strains: &[f64]) -> f64 {
    let middles = |all: Vec<f64>| all.into_iter().skip(1).step_by(2).collect::<Vec<_>>();
    let rates = middles(geometric(model.tested.rate.min, model.tested.rate.max, 49));
    let mut faults = Vec::new();
    for temperature in
        middles(linear(model.tested.temperature.min, model.tested.temperature.max, 49))
    {
        for &rate in &rates {
            let responses =
                strains.iter().map(|&strain| model.volume.eval(strain, rate, temperature));
            faults.extend(responses.map(|at| {
                f64::from(at.by_temperature > 0.0 || at.by_rate * rate < 0.01 * at.stress)
            }));
        }
    }
    100.0 * mean(faults)
}

fn order_and_late_strains() {
    println!("\nmeasured: % out of order at yield, in the tests, far; last strain from 60 %; MB");
    let (whole, resampled) = (sets("data/curves"), sets("accuracy/points"));
    for (name, mut settings) in contenders() {
        let models: Vec<_> = whole.par_iter().map(|data| fitted(data.clone(), &settings)).collect();
        let zones: [&[f64]; 3] = [&[0.0, 0.01], &[0.15, 0.3, 0.45], &[2.0, 5.0]];
        let order =
            zones.map(|strains| mean(models.iter().map(|model| out_of_order(model, strains))));
        let sizes = || models.iter().map(|model| model.record.volume.megabytes);
        settings.prepare.as_is = true;
        let late = |Dataset { curves, .. }: &Dataset| {
            let last = curves
                .iter()
                .flat_map(|curve| &curve.points)
                .map(|at| at.strain)
                .fold(0.0, f64::max);
            let early = within(curves, |strain| strain <= 0.6 * last + 1e-9);
            aare(&fitted(early, &settings), &within(curves, |strain| strain == last))
        };
        let late = geometric_mean(resampled.par_iter().map(late).collect::<Vec<_>>());
        let (usual, largest) = (median(sizes()), sizes().fold(0.0, f64::max));
        println!("  {name:18}{order:5.1?}{late:6.2}   median {usual:.2}, largest {largest:.1}");
    }
}

fn repeats() {
    println!("\nthe other specimens from the first at each condition, AARE %");
    for set in ["bst_steel", "al_psc_hyde"] {
        let curves = shared_curves(&format!("data/curves/{set}.csv"));
        let groups = || curves.chunk_by(|a, b| a.condition() == b.condition());
        let firsts: Vec<Curve> = groups().map(|group| group[0].clone()).collect();
        let others: Vec<Curve> = groups().flat_map(|group| group[1..].to_vec()).collect();
        let others = within(&others, |strain| (0.08..0.8).contains(&strain));
        let errors =
            contenders().map(|(_, settings)| aare(&fitted(firsts.clone(), &settings), &others));
        println!("  {set:18}{errors:5.2?}");
    }
}

fn heating() {
    println!("\nthe fastest tests along their own temperatures: AARE %, beside the scatter");
    for (set, capacity) in [("tc11", 3.0), ("ti64_a", 3.0), ("ni_fgh98", 5.0), ("bst_steel", 5.0)] {
        let (curves, [(_, mut settings), ..]) =
            (shared_curves(&format!("data/curves/{set}.csv")), contenders());
        let measured = fitted(curves.clone(), &settings).curves;
        settings.prepare.thermal = Some(Thermal::new(capacity));
        let FittedModel { model, record, curves, .. } = fitted(curves, &settings);
        let fastest =
            curves.iter().zip(&measured).filter(|(curve, _)| curve.rate == model.tested.rate.max);
        let errors = fastest.flat_map(|(curve, measured)| {
            let path = measured.points.iter().zip(&curve.signals.estimated_temperatures);
            path.filter(|(at, _)| (0.05..model.tested.strain.max).contains(&at.strain)).map(
                |(at, &now)| {
                    (model.volume.stress(at.strain, curve.rate, now) / at.stress - 1.0).abs()
                },
            )
        });
        println!("  {set:18}{:5.1}{:5.1}", 100.0 * mean(errors), record.scatter.unwrap().percent);
    }
}

fn main() {
    known_laws(0.04);
    known_laws(0.0);
    order_and_late_strains();
    repeats();
    heating();
}
