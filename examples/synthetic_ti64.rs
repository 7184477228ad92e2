//! Makes the examples: SYNTHETIC tests that resemble Ti-6Al-4V. Nothing was measured.
//!
//!     cargo run --example synthetic_ti64 -- examples
//!
//! ti64_synthetic.csv has finished curves on the GA-BPNN paper's matrix of nine temperatures by four
//! rates. ti64_synthetic_lab/ has records as a machine would save them.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use flowstress::prepare::friction_hill;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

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

fn tidy_curves(normal: &mut impl FnMut() -> f64) -> Result<String, std::fmt::Error> {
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

/// An 8 x 12 mm cylinder in a springy machine, with friction factor 0.2 and deformation heating.
fn machine_record(
    temperature: f64,
    rate: f64,
    normal: &mut impl FnMut() -> f64,
) -> Result<String, std::fmt::Error> {
    // MPa of specimen and machine together; MJ/(m³ K); 1/s of heat loss to the dies.
    const LOADING_SLOPE: f64 = 12_000.0;
    const HEAT_CAPACITY: f64 = 3.1;
    const COOLING: f64 = 0.3;
    let mut text = format!(
        "{LABEL}# Diameter (mm): 8\n# Height (mm): 12\nTime (s),Stroke (mm),Force (kN),TC1 (C)\n"
    );
    let hill = friction_hill(0.2, 8.0 / 12.0);
    let specimen = 1.0 + SPECIMEN_SCATTER * normal();
    let (mut stress, mut plastic, mut warming) = (0.0, 0.0_f64, 0.0);
    for thousandths in (0..60).step_by(2).chain((60..=800).step_by(8)) {
        let strain = f64::from(thousandths) / 1000.0;
        let step = (strain - stress / LOADING_SLOPE - plastic).max(0.0);
        let flow = specimen * flow_stress(plastic, rate, temperature + warming);
        stress = flow.min(stress + LOADING_SLOPE * step);
        let flowed = strain - stress / LOADING_SLOPE - plastic;
        plastic += flowed;
        warming += 0.9 * stress * flowed / HEAT_CAPACITY - COOLING * warming * step / rate;
        let area = std::f64::consts::PI * 16.0 * plastic.exp();
        let force = stress * hill(plastic) * area * (1.0 + READING_NOISE * normal()) / 1e3;
        let (time, stroke) = (strain / rate, 12.0 * (1.0 - (-strain).exp()));
        writeln!(text, "{time:.4},{stroke:.4},{force:.3},{:.1}", temperature + warming)?;
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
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
