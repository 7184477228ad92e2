//! Prints src/data/prepare/friction_table.rs: what friction does to the load and the shape of a
//! cylinder, from the finite-element simulation. It takes a few minutes.
//!
//!     cargo run --release --example friction_table > table.rs && mv table.rs src/data/prepare/friction_table.rs

use flowstress::simulation::{Drive, Friction, Simulation, SimulationSettings, simulate};
use rayon::prelude::*;

const FACTORS: [f64; 7] = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0];
const ASPECTS: [f64; 6] = [0.4, 0.55, 0.67, 1.0, 1.5, 3.0];
const STRAINS: [f64; 8] = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4];
const BARREL_STRAINS: [f64; 4] = [0.3, 0.6, 0.9, 1.2];
/// The load ripples as nodes fold onto the die, so it is averaged over this much strain each way.
const REACH: f64 = 0.06;

/// d ln stress / d ln rate of an ordinary hot metal.
const RATE_SENSITIVITY: f64 = 0.13;
/// The loads come from a metal that hardens by this in d ln stress / d strain, and one that softens.
const SLOPE: f64 = 0.35;

type Metal = fn(f64) -> f64;
const HARDENING: Metal = |strain| (SLOPE * strain.min(3.0)).exp();
const SOFTENING: Metal = |strain| 1.0 / HARDENING(strain);
/// The barrels come from one that hardens to a plateau.
const SATURATING: Metal = |strain| 1.0 - 0.3 * (-strain / 0.08).exp();

fn press(metal: Metal, factor: f64, aspect: f64, strain: f64, elements: usize) -> Simulation {
    let mut test = SimulationSettings::new(900.0, Drive::Rate(1.0));
    test.specimen.diameter = aspect * test.specimen.height;
    (test.friction, test.reduction) = (Friction::Shear(factor), -(-strain).exp_m1());
    (test.elements, test.strain_step) = (elements, 0.02);
    let stress = |strain: f64, rate: f64, _: f64| {
        100.0 * metal(strain) * (rate + 1e-6).powf(RATE_SENSITIVITY)
    };
    simulate(&stress, &test).expect("the settings are valid")
}

/// Where a simulation ends early, its last value stands for the rest.
fn held(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let hold = |last: &mut f64, value: f64| {
        *last = if value.is_nan() { *last } else { value };
        Some(*last)
    };
    values.scan(f64::NAN, hold).collect()
}

/// The share of the slab formula's hill, and ln of the hill itself, at each strain.
fn hills(metal: Metal, factor: f64, aspect: f64) -> [Vec<f64>; 2] {
    let Simulation { history, settings, .. } = press(metal, factor, aspect, 1.4 + REACH, 400);
    let specimen = settings.specimen;
    let column = |value: &dyn Fn(f64, f64) -> f64| {
        held(STRAINS.into_iter().map(|centre| {
            let near = history.iter().filter(|at| (at.nominal_strain - centre).abs() <= REACH);
            let values: Vec<f64> = near
                .map(|at| {
                    let strain = at.nominal_strain;
                    value(strain, at.load / specimen.area_at(strain) / (100.0 * metal(strain)))
                })
                .collect();
            values.iter().sum::<f64>() / values.len() as f64
        }))
    };
    [
        column(&|strain, hill| (hill - 1.0) / (specimen.friction_hill(factor, strain) - 1.0)),
        column(&|_, hill| hill.ln()),
    ]
}

/// A row of each table.
fn rows(factor: f64, aspect: f64) -> [Vec<f64>; 3] {
    let [hard, soft] = [HARDENING, SOFTENING].map(|metal| hills(metal, factor, aspect));
    let shares = hard[0].iter().zip(&soft[0]).map(|(a, b)| a.midpoint(*b));
    let leads = hard[1].iter().zip(&soft[1]).map(|(a, b)| (a - b) / (2.0 * SLOPE));
    [shares.collect(), leads.collect(), bulges(factor, aspect)]
}

fn bulges(factor: f64, aspect: f64) -> Vec<f64> {
    let bulge_at = |strain: f64| {
        let Simulation { summary, settings, stop, .. } =
            press(SATURATING, factor, aspect, strain, 196);
        let even = settings.specimen.diameter * (strain / 2.0).exp();
        if stop.is_some() { f64::NAN } else { summary.barrel_diameter / even - 1.0 }
    };
    held(BARREL_STRAINS.into_iter().map(bulge_at))
}

fn print_table(name: &str, digits: usize, rows: &[&Vec<f64>]) {
    let shape = format!("[[[f64; {}]; {}]; {}]", rows[0].len(), FACTORS.len(), ASPECTS.len());
    println!("#[rustfmt::skip]\n#[allow(clippy::approx_constant)]\npub const {name}: {shape} = [");
    for block in rows.chunks(FACTORS.len()) {
        println!("    [");
        for row in block {
            let cells: Vec<_> = row.iter().map(|x| format!("{x:.digits$}")).collect();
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
    let tests = ASPECTS.into_iter().flat_map(|aspect| FACTORS.map(|factor| (factor, aspect)));
    let tests: Vec<_> = tests.collect();
    let rows: Vec<_> = tests.into_par_iter().map(|(factor, aspect)| rows(factor, aspect)).collect();
    let table = |index: usize| rows.iter().map(|rows| &rows[index]).collect::<Vec<_>>();
    println!("\n/// The share of the slab formula's friction hill that a barrelling cylinder has,");
    println!("/// as `[aspect][factor][strain]`.");
    print_table("HILL_SHARES", 3, &table(0));
    println!(
        "\n/// What ln load gains per unit of d ln stress / d strain, likewise: the strain by"
    );
    println!("/// which the metal that carries the load is ahead of the nominal one.");
    print_table("STRAIN_LEADS", 3, &table(1));
    println!("\n/// The widest diameter over that of a straight cylinder, less 1, likewise.");
    print_table("BULGES", 4, &table(2));
}
