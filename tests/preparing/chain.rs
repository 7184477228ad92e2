//! The whole chain: tests with friction and heating are simulated from a known law, written as a
//! soft and noisy machine would, and fitted. `--nocapture` prints the errors.

use std::fmt::Write;
use std::sync::OnceLock;

use flowstress::Model;
use flowstress::prepare::{Thermal, friction_hill};
use flowstress::simulation::{Cylinder, Drive, Friction, Simulation, SimulationSettings, simulate};

use crate::noise;
use crate::support::numbers::{linear, mean};
use crate::support::{Folder, known_stress};

const TEMPERATURES: [f64; 3] = [900.0, 1000.0, 1100.0];
const RATES: [f64; 4] = [0.01, 0.1, 1.0, 10.0];
const SPECIMEN: Cylinder = Cylinder { diameter: 10.0, height: 15.0 };
/// A well and a poorly lubricated test.
const FRICTIONS: [f64; 2] = [0.1, 0.3];
const HEATING: Thermal =
    Thermal { heat_capacity: 4.5, conductivity: 25.0, heat_fraction: 0.9, die_heat_transfer: 5.0 };
/// mm/N, mm and N.
const COMPLIANCE: f64 = 1e-5;
const GAP: f64 = 0.05;
const LOAD_NOISE: f64 = 15.0;

/// The rate and the outcome of each test with one of the frictions.
fn simulations(friction: usize) -> &'static [(f64, Simulation)] {
    static RUNS: [OnceLock<Vec<(f64, Simulation)>>; 2] = [OnceLock::new(), OnceLock::new()];
    let law = |strain: f64, rate: f64, temperature: f64| {
        known_stress(strain.min(1.5), rate + 1e-7, temperature)
    };
    let run = |temperature: f64, rate: f64| {
        let test = SimulationSettings {
            specimen: SPECIMEN,
            friction: Friction::Shear(FRICTIONS[friction]),
            heating: Some(HEATING),
            ..SimulationSettings::new(temperature, Drive::Rate(rate))
        };
        (rate, simulate(&law, &test).unwrap())
    };
    RUNS[friction].get_or_init(|| {
        TEMPERATURES.into_iter().flat_map(|t| RATES.map(|rate| run(t, rate))).collect()
    })
}

/// Time, stroke, force and the thermocouple on the side: loading, the hit, and unloading.
fn record(rate: f64, run: &Simulation, seed: u64) -> String {
    let history =
        run.history.iter().map(|at| [at.time, at.stroke, at.load, at.surface_temperature]);
    let history: Vec<[f64; 4]> = history.collect();
    let (first, last) = (history[0], history[history.len() - 1]);
    let loading_time = COMPLIANCE * first[2] / (rate * SPECIMEN.height);
    let loading = (0..25)
        .map(|i| f64::from(i) / 25.0)
        .map(|x| [(x - 1.0) * loading_time, 0.0, x * first[2], first[3]]);
    let hit = history.windows(2).flat_map(|pair| {
        (0..10).map(move |i| {
            std::array::from_fn(|k| pair[0][k] + f64::from(i) / 10.0 * (pair[1][k] - pair[0][k]))
        })
    });
    let unloading = (0..20)
        .map(|i| f64::from(i) / 20.0)
        .map(|x| [last[0] + x * loading_time, last[1], (1.0 - x) * last[2], last[3]]);
    let (mut text, mut noise) =
        ("Time (s),Stroke (mm),Force (kN),TC1 (C)\n".to_owned(), noise(seed));
    for [time, stroke, force, temperature] in loading.chain(hit).chain(unloading) {
        let (time, stroke) = (time + loading_time, GAP + stroke + COMPLIANCE * force);
        let (force, temperature) = (force + LOAD_NOISE * noise(), temperature + 0.3 * noise());
        writeln!(text, "{time:.7},{stroke:.5},{:.4},{temperature:.2}", force / 1e3).unwrap();
    }
    text
}

/// The records in `lab/`, and `barrels.csv` with each specimen's final size.
fn lab(friction: usize) -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("lab")).unwrap();
    let mut barrels = "file,barrel_diameter_mm,final_height_mm\n".to_owned();
    for (seed, (rate, run)) in (0..).zip(simulations(friction)) {
        let name = format!("{}C_{rate}s-1.csv", run.settings.temperature);
        folder.write(&format!("lab/{name}"), record(*rate, run, seed));
        writeln!(barrels, "{name},{:.2},{:.2}", run.summary.barrel_diameter, run.summary.height)
            .unwrap();
    }
    folder.write("barrels.csv", barrels);
    folder
}

/// The mean and the largest error of a fit in per cent, at and between the tested conditions.
fn errors(folder: &Folder, options: &str) -> [f64; 2] {
    folder.run(&format!("fit lab -o model.flow --no-validation --specimen 10x15 {options}"));
    let model = Model::open(folder.path("model.flow")).unwrap();
    let mut errors = Vec::new();
    for temperature in linear(900.0, 1100.0, 5) {
        for rate in linear(-2.0, 1.0, 7).into_iter().map(|power| 10f64.powf(power)) {
            errors.extend(linear(0.05, 0.85, 17).into_iter().map(|strain| {
                100.0
                    * (model.volume.stress(strain, rate, temperature)
                        / known_stress(strain, rate, temperature)
                        - 1.0)
                        .abs()
            }));
        }
    }
    let figures = [mean(errors.iter().copied()), errors.into_iter().fold(0.0, f64::max)];
    println!("mean {:.2} %, largest {:.2} %: {options}", figures[0], figures[1]);
    figures
}

#[test]
fn the_law_is_recovered_to_about_two_per_cent() {
    let mut worst = Vec::new();
    for (index, factor) in FRICTIONS.into_iter().enumerate() {
        let folder = lab(index);
        for friction in [&format!("--friction {factor}"), "--manifest barrels.csv"] {
            for heating in ["", "--thermocouple none --heat-capacity 4.5"] {
                worst.push(errors(&folder, &format!("{friction} {heating}"))[1]);
            }
        }
        assert!(errors(&folder, "--skip heating,rate")[1] > 4.0);
    }
    assert!(worst.iter().all(|&worst| worst < 2.2), "{worst:?}");
}

#[test]
fn fitting_what_inspect_writes_equals_fitting_the_folder() {
    let folder = lab(1);
    let fitted = |data: &str| {
        let summary =
            folder.run(&format!("fit {data} -o model.flow --no-validation --method arrhenius"));
        (Model::open(folder.path("model.flow")).unwrap().volume.stress(0.7, 10.0, 900.0), summary)
    };
    for options in ["--friction 0.3", "--friction 0.3 --heat-capacity 4.5 --thermocouple none"] {
        folder.run(&format!("inspect lab --specimen 10x15 {options} -o curves.csv"));
        let (direct, _) = fitted(&format!("lab --specimen 10x15 {options}"));
        for again in ["", "--friction 0.3 --heat-capacity 4.5"] {
            let (stress, summary) = fitted(&format!("curves.csv {again}"));
            assert_eq!(stress, direct);
            assert!(summary.contains("heating had been removed from 12 tests"), "{summary}");
        }
    }
}

#[test]
fn simulate_and_verify_count_friction_and_heating_once() {
    let folder = lab(1);
    let test = "--temperature 1000 --rate 1";
    let simulate = format!(
        "simulate model.flow {test} --diameter 10 --height 15 --friction 0.3 --heat-capacity 4.5 --conductivity 25 --die-heat-transfer 5 --json"
    );
    let outcome = |options: &str| {
        folder.run(&format!(
            "fit lab -o model.flow --no-validation --method arrhenius --specimen 10x15 {options}"
        ));
        let output = folder.tool(&simulate).output().unwrap();
        let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let load = result["history"][70]["load_N"].as_f64().unwrap();
        (load / simulations(1)[6].1.history[70].load, String::from_utf8(output.stderr).unwrap())
    };
    let (ratio, notes) = outcome("--friction 0.3");
    assert!((ratio - 1.0).abs() < 0.02 && !notes.contains("twice"), "{ratio} {notes}");
    assert_eq!(outcome("--skip heating").1.matches("counts twice").count(), 2);

    for options in [
        "--friction 0.3",
        "",
        "--skip heating",
        "--friction 0.3 --thermocouple none --heat-capacity 4.5",
    ] {
        let result = folder
            .json(&format!("verify lab {test} --method arrhenius --specimen 10x15 {options}"));
        let error = result["scheme_b"]["mean_abs_load_error_percent"].as_f64().unwrap();
        println!("verify {options}: {error:.2} %");
        assert!(error < 2.0, "{options}: {error}");
    }
}

/// The correction reads a table that the simulator printed. A change in either shows here.
#[test]
fn the_friction_table_is_the_simulators() {
    for (factor, aspect) in [(0.1, 0.67), (0.3, 0.55), (0.25, 1.2), (1.0, 0.67)] {
        let test = SimulationSettings {
            specimen: Cylinder { diameter: 12.0 * aspect, height: 12.0 },
            friction: Friction::Shear(factor),
            reduction: 0.6,
            ..SimulationSettings::new(900.0, Drive::Rate(1.0))
        };
        let metal = |_: f64, rate: f64, _: f64| 100.0 * (rate + 1e-6).powf(0.13);
        let (history, hill) =
            (simulate(&metal, &test).unwrap().history, friction_hill(factor, aspect));
        for centre in [0.2, 0.5, 0.8] {
            let near = history.iter().filter(|at| (at.nominal_strain - centre).abs() <= 0.06);
            let ratio = mean(near.map(|at| {
                at.load
                    / test.specimen.area_at(at.nominal_strain)
                    / (100.0 * hill(at.nominal_strain))
            }));
            assert!((ratio - 1.0).abs() < 0.006, "{ratio} for {factor}, {aspect} at {centre}");
        }
    }
}
