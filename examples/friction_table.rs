//! Prints src/prepare/friction_table.rs: what friction does to the load and the shape of a
//! cylinder, from the finite-element simulation. It takes a few minutes.
//!
//!     cargo run --release --example friction_table > table.rs && mv table.rs src/prepare/friction_table.rs

use flowstress::numeric::mean;
use flowstress::simulation::{Drive, Friction, Simulation, SimulationSettings, simulate};

const FACTORS: [f64; 7] = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0];
const ASPECTS: [f64; 6] = [0.4, 0.55, 0.67, 1.0, 1.5, 3.0];
const STRAINS: [f64; 8] = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4];
const BARREL_STRAINS: [f64; 4] = [0.3, 0.6, 0.9, 1.2];
/// The load ripples as nodes fold onto the die, so it is averaged over this much strain each way.
const REACH: f64 = 0.06;

/// An ordinary hot metal. Softening, hardening or another rate sensitivity changes little.
fn metal(strain: f64, rate: f64, _temperature: f64) -> f64 {
    100.0 * (1.0 - 0.3 * (-strain / 0.08).exp()) * (rate + 1e-6).powf(0.15)
}

fn press(factor: f64, aspect: f64, strain: f64, elements: usize) -> Simulation {
    let mut test = SimulationSettings::new(900.0, Drive::Rate(1.0));
    test.specimen.diameter = aspect * test.specimen.height;
    (test.friction, test.reduction) = (Friction::Shear(factor), -(-strain).exp_m1());
    (test.elements, test.strain_step) = (elements, 0.02);
    simulate(&metal, &test).expect("the settings are valid")
}

/// Where a simulation ends early, its last value stands for the rest.
fn held(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let hold = |last: &mut f64, value: f64| {
        *last = if value.is_nan() { *last } else { value };
        Some(*last)
    };
    values.scan(f64::NAN, hold).collect()
}

fn shares(factor: f64, aspect: f64) -> Vec<f64> {
    let Simulation { history, settings, .. } = press(factor, aspect, 1.4 + REACH, 400);
    let share_at = |centre: f64| {
        let near = history.iter().filter(|point| (point.nominal_strain - centre).abs() <= REACH);
        mean(near.map(|point| {
            let (strain, specimen) = (point.nominal_strain, settings.specimen);
            let pressure = point.load / specimen.area_at(strain) / metal(strain, 1.0, 900.0);
            (pressure - 1.0) / (specimen.friction_hill(factor, strain) - 1.0)
        }))
    };
    held(STRAINS.into_iter().map(share_at))
}

fn bulges(factor: f64, aspect: f64) -> Vec<f64> {
    let bulge_at = |strain: f64| {
        let Simulation { summary, settings, stop, .. } = press(factor, aspect, strain, 196);
        let even = settings.specimen.diameter * (strain / 2.0).exp();
        if stop.is_some() { f64::NAN } else { summary.barrel_diameter / even - 1.0 }
    };
    held(BARREL_STRAINS.into_iter().map(bulge_at))
}

fn print_table(name: &str, columns: usize, digits: usize, row: fn(f64, f64) -> Vec<f64>) {
    println!("#[rustfmt::skip]\n#[allow(clippy::approx_constant)]");
    println!("pub const {name}: [[[f64; {columns}]; {}]; {}] = [", FACTORS.len(), ASPECTS.len());
    for aspect in ASPECTS {
        println!("    [");
        for factor in FACTORS {
            let cells: Vec<_> =
                row(factor, aspect).iter().map(|x| format!("{x:.digits$}")).collect();
            println!("        [{}],", cells.join(", "));
        }
        println!("    ],");
    }
    println!("];");
}

fn main() {
    println!(
        "//! Simulated upsetting with shear friction. Printed by examples/friction_table.rs.\n"
    );
    let axes: [(_, &[f64]); 4] = [
        ("FACTORS", &FACTORS),
        ("ASPECTS", &ASPECTS),
        ("STRAINS", &STRAINS),
        ("BARREL_STRAINS", &BARREL_STRAINS),
    ];
    for (name, values) in axes {
        println!("pub const {name}: [f64; {}] = {values:?};", values.len());
    }
    println!("\n/// The share of the slab formula's friction hill that a barrelling cylinder has,");
    println!("/// as `[aspect][factor][strain]`.");
    print_table("HILL_SHARES", STRAINS.len(), 3, shares);
    println!("\n/// The widest diameter over that of a straight cylinder, less 1, likewise.");
    print_table("BULGES", BARREL_STRAINS.len(), 4, bulges);
}
