//! The simulation's speed, beside CalculiX and as the mesh grows. Everything runs on one thread.
//!
//!     cargo bench --bench simulation [MODEL]

#[path = "../tests/upsetting/calculix.rs"]
mod calculix;
mod support;

use std::hint::black_box;
use std::time::Instant;

use flowstress::Model;
use flowstress::simulation::{Drive, FlowStress, Friction, Heating, SimulationSettings, simulate};
use support::{Contender, fastest_seconds, model_path};

fn seconds(material: &dyn FlowStress, settings: &SimulationSettings, rounds: usize) -> f64 {
    let run: Contender = Box::new(|| drop(black_box(simulate(material, settings))));
    fastest_seconds(&mut [run], rounds)[0]
}

fn against_calculix(paper: &SimulationSettings) {
    calculix::install();
    println!("400 elements to 60 %, linear hardening");
    println!("{:34}{:>12}{:>12}{:>8}{:>16}", "", "CalculiX s", "ours s", "ratio", "loads differ %");
    let smooth = SimulationSettings { friction: Friction::Shear(0.0), ..paper.clone() };
    let steps = simulate(&calculix::hardening, &smooth).unwrap().effort.steps;
    // CalculiX's cheapest element and easiest case; in as many steps as ours, and in few.
    for steps in [steps, 20] {
        let (deck, start) = (calculix::deck(&smooth, "CAX4R", steps), Instant::now());
        let load = calculix::run(&deck).last().unwrap().1;
        let theirs = start.elapsed().as_secs_f64();
        for (name, settings) in [("no friction", &smooth), ("ours with 0.1", paper)] {
            let ours = seconds(&calculix::hardening, settings, 5);
            let history = simulate(&calculix::hardening, settings).unwrap().history;
            let difference = 100.0 * (history.last().unwrap().load / load - 1.0);
            let name = format!("{steps} increments, {name}");
            println!("{name:34}{theirs:12.2}{ours:12.3}{:8.0}{difference:16.2}", theirs / ours);
        }
    }
}

fn on_a_model(model: &Model, paper: &SimulationSettings) {
    println!(
        "\n{:34}{:>10}{:>12}{:>18}",
        "a fitted model to 60 %", "s", "iterations", "ms an iteration"
    );
    let conducting =
        Heating { conductivity: 18.0, die_heat_transfer: 5.0, ..Heating::adiabatic(3.1) };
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
