//! The simulation's speed, beside CalculiX and as the mesh grows. Everything runs on one thread.
//!
//!     cargo bench --bench simulation
//!     cargo bench --bench simulation -- --sticking     also with contact, where CalculiX takes minutes

#[path = "../tests/simulation/calculix.rs"]
mod calculix;
mod support;

use std::hint::black_box;
use std::time::Instant;

use flowstress::Model;
use flowstress::prepare::Thermal;
use flowstress::simulation::{Drive, FlowStress, Friction, SimulationSettings, simulate};
use support::numbers::mean;
use support::{Contender, fastest_seconds, model_path};

fn seconds(material: &dyn FlowStress, settings: &SimulationSettings, rounds: usize) -> f64 {
    let run: Contender = Box::new(|| drop(black_box(simulate(material, settings))));
    fastest_seconds(&mut [run], rounds)[0]
}

fn against_calculix(paper: &SimulationSettings) {
    calculix::install();
    println!("400 elements to 60 %, linear hardening; loads differ by, in %");
    let heads =
        ["CalculiX s", "ours s", "ratio", "mean", "worst"].map(|head| format!("{head:>11}"));
    println!("{:44}{}", "", heads.concat());
    // First CalculiX's cheapest element in its easiest case; then the element that it needs.
    let mut cases = vec![(Friction::Shear(0.0), "CAX4R", 100), (Friction::Shear(0.0), "CAX4R", 20)];
    if std::env::args().any(|argument| argument == "--sticking") {
        cases.push((Friction::Sticking, "CAX8R", 50));
    }
    for (friction, element, steps) in cases {
        // About as many steps for both; with contact CalculiX shortens its own.
        let strain_step = if steps == 20 { 0.05 } else { paper.strain_step };
        let settings = SimulationSettings { friction, strain_step, ..paper.clone() };
        let (deck, start) = (calculix::deck(&settings, element, steps), Instant::now());
        let loads = calculix::run(&deck);
        let theirs = start.elapsed().as_secs_f64();
        let ours = seconds(&calculix::hardening, &settings, 5);
        let simulation = simulate(&calculix::hardening, &settings).unwrap();
        let sizes: Vec<f64> = calculix::differences(&simulation, &loads)
            .iter()
            .map(|at| 100.0 * at.1.abs())
            .collect();
        let (usual, worst) = (mean(sizes.iter().copied()), sizes.into_iter().fold(0.0, f64::max));
        let steps = [loads.len(), simulation.effort.steps];
        let name = format!("{friction}, {element}, {} and {} steps", steps[0], steps[1]);
        println!("{name:44}{theirs:11.2}{ours:11.3}{:11.0}{usual:11.2}{worst:11.2}", theirs / ours);
    }
}

fn on_a_model(model: &Model, paper: &SimulationSettings) {
    println!(
        "\n{:34}{:>10}{:>12}{:>18}",
        "a fitted model to 60 %", "s", "iterations", "ms an iteration"
    );
    let conducting =
        Thermal { conductivity: 18.0, die_heat_transfer: 5.0, ..Thermal::adiabatic(3.1) };
    let with = |change: &dyn Fn(&mut SimulationSettings)| {
        let mut settings = paper.clone();
        change(&mut settings);
        settings
    };
    let cases = [
        ("400 elements", paper.clone()),
        ("4000 elements", with(&|test| test.elements = 4000)),
        ("400 elements, friction 0.3", with(&|test| test.friction = Friction::Shear(0.3))),
        ("400 elements, sticking", with(&|test| test.friction = Friction::Sticking)),
        ("400 elements, heating", with(&|test| test.heating = Some(conducting))),
    ];
    let times = cases.map(|(name, settings)| {
        let time = seconds(model, &settings, if settings.elements > 400 { 1 } else { 5 });
        let iterations = simulate(model, &settings).unwrap().effort.iterations;
        println!("{name:34}{time:10.3}{iterations:12}{:18.2}", 1e3 * time / iterations as f64);
        time
    });
    println!(
        "ten times the elements take {:.1} times as long; a sparse factorisation needs 10^1.5 = 32",
        times[1] / times[0]
    );
}

fn main() {
    let (path, _folder) = model_path();
    let model = Model::open(&path).unwrap();
    let temperatures = model.tested.temperature;
    let paper =
        SimulationSettings::new(temperatures.min + temperatures.width() / 8.0, Drive::Rate(1.0));
    against_calculix(&paper);
    on_a_model(&model, &paper);
}
