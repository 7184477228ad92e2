//! Makes the examples: SYNTHETIC tests that resemble Ti-6Al-4V. Nothing was measured.
//!
//!     cargo run --example synthetic_ti64 -- examples
//!
//! ti64_synthetic.csv has finished curves on the GA-BPNN paper's matrix of nine temperatures by four
//! rates. ti64_synthetic_lab/ has records as a machine would save them.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use flowstress::prepare::Thermal;
use flowstress::simulation::{Drive, Friction, LoadPoint, SimulationSettings, simulate};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LABEL: &str = "# SYNTHETIC curves that resemble Ti-6Al-4V: made by examples/synthetic_ti64.rs.\n\
                     # Nothing here was measured. Do not design with them.\n";
const TRANSUS: f64 = 990.0;
/// Standard deviations, as shares of the stress: between specimens, of their drift with strain,
/// and between readings.
const SPECIMEN_SCATTER: f64 = 0.02;
const SPECIMEN_DRIFT: f64 = 0.01;
const READING_NOISE: f64 = 0.002;

/// A sinh law whose stress is `stress` (MPa) at 1 /s and `reference` (C). `q` is in kJ/mol.
fn sinh_law(rate: f64, temperature: f64, [stress, reference, alpha, n, q]: [f64; 5]) -> f64 {
    let coldness = |celsius: f64| 1.0 / (8.314e-3 * (celsius + 273.15));
    let ln_z = rate.ln() + q * (coldness(temperature) - coldness(reference));
    ((alpha * stress).sinh() * (ln_z / n).exp()).asinh() / alpha
}

fn flow_stress(strain: f64, rate: f64, temperature: f64) -> f64 {
    // The hard alpha phase dissolves on heating and is gone at the transus: hence the knee.
    let alpha_share = (1.0 - (0.009 * (temperature - TRANSUS)).exp()).max(0.0);
    let alpha = sinh_law(rate, temperature, [300.0, 850.0, 0.005, 4.6, 330.0]);
    let beta = sinh_law(rate, temperature, [55.0, 1050.0, 0.008, 3.9, 190.0]);
    let peak = alpha_share * alpha + (1.0 - alpha_share) * beta;
    // Hardening to an early peak, then softening as the alpha plates break up.
    let hardening = 1.0 - 0.3 * (-strain / (0.015 + 0.02 * peak / 300.0)).exp();
    let softening = 1.0 - (0.05 + 0.35 * alpha_share) * (1.0 - (-(strain / 0.5).powf(1.6)).exp());
    peak * hardening * softening
}

fn tidy_curves(normal: &mut impl FnMut() -> f64) -> Result<String> {
    let mut text = format!("{LABEL}temperature_C,strain_rate_per_s,strain,stress_MPa\n");
    for temperature in (750..=1150).step_by(50).map(f64::from) {
        for rate in [0.01, 0.1, 1.0, 10.0] {
            let (offset, drift) = (SPECIMEN_SCATTER * normal(), SPECIMEN_DRIFT * normal());
            for hundredths in (0..10).chain((10..=90).step_by(2)) {
                let strain = f64::from(hundredths) / 100.0;
                let scatter =
                    1.0 + offset + drift * (strain - 0.45) / 0.45 + READING_NOISE * normal();
                let stress = scatter * flow_stress(strain, rate, temperature);
                writeln!(text, "{temperature},{rate},{strain},{stress:.2}")?;
            }
        }
    }
    Ok(text)
}

/// A simulated 8 x 12 mm cylinder with friction factor 0.2 and deformation heating, as a springy
/// machine records it.
fn machine_record(temperature: f64, rate: f64, normal: &mut impl FnMut() -> f64) -> Result<String> {
    // mm/N.
    const COMPLIANCE: f64 = 1.5e-5;
    const LOADING_READINGS: u32 = 15;
    let specimen = 1.0 + SPECIMEN_SCATTER * normal();
    let law = |strain: f64, rate: f64, temperature: f64| {
        specimen * flow_stress(strain, rate + 1e-7, temperature)
    };
    let heating = Thermal { conductivity: 25.0, die_heat_transfer: 5.0, ..Thermal::adiabatic(3.1) };
    let test = SimulationSettings {
        friction: Friction::Shear(0.2),
        heating: Some(heating),
        strain_step: 0.007,
        ..SimulationSettings::new(temperature, Drive::Rate(rate))
    };
    let hit = simulate(&law, &test)?.history;
    let loading_time = COMPLIANCE * hit[0].load / (rate * test.specimen.height);
    let loading = (0..LOADING_READINGS).map(|reading| {
        let share = f64::from(reading) / f64::from(LOADING_READINGS);
        LoadPoint { time: (share - 1.0) * loading_time, load: share * hit[0].load, ..hit[0] }
    });
    let mut text = format!(
        "{LABEL}# Diameter (mm): 8\n# Height (mm): 12\nTime (s),Stroke (mm),Force (kN),TC1 (C)\n"
    );
    for LoadPoint { time, stroke, load, surface_temperature, .. } in loading.chain(hit.clone()) {
        let (time, stroke) = (time + loading_time, stroke + COMPLIANCE * load);
        let force = load * (1.0 + READING_NOISE * normal()) / 1e3;
        writeln!(text, "{time:.5},{stroke:.4},{force:.3},{surface_temperature:.1}")?;
    }
    Ok(text)
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder to write to")?);
    let mut random = ChaCha8Rng::seed_from_u64(64);
    // Twelve uniform numbers sum to a nearly normal one.
    let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
    let lab = folder.join("ti64_synthetic_lab");
    fs::create_dir_all(&lab)?;
    fs::write(folder.join("ti64_synthetic.csv"), tidy_curves(&mut normal)?)?;
    for temperature in [800.0, 850.0, 900.0, 950.0] {
        for rate in [0.1, 1.0, 10.0] {
            let record = machine_record(temperature, rate, &mut normal)?;
            fs::write(lab.join(format!("{temperature}C_{rate}per_s.csv")), record)?;
        }
    }
    Ok(())
}
