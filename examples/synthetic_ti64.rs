//! Makes examples/ti64_synthetic.csv: SYNTHETIC curves that resemble Ti-6Al-4V. Nothing was measured.
//!
//!     cargo run --example synthetic_ti64 > examples/ti64_synthetic.csv
//!
//! The matrix is that of the GA-BPNN paper: nine temperatures by four rates.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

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

fn main() {
    let mut random = ChaCha8Rng::seed_from_u64(64);
    // Twelve uniform numbers sum to a nearly normal one.
    let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
    println!("# SYNTHETIC curves that resemble Ti-6Al-4V: made by examples/synthetic_ti64.rs.");
    println!("# Nothing here was measured. Do not design with them.");
    println!("temperature_C,strain_rate_per_s,strain,stress_MPa");
    for temperature in (750..=1150).step_by(50).map(f64::from) {
        for rate in [0.01, 0.1, 1.0, 10.0] {
            let (offset, drift) = (SPECIMEN_SCATTER * normal(), SPECIMEN_DRIFT * normal());
            for hundredths in (0..10).chain((10..=90).step_by(2)) {
                let strain = f64::from(hundredths) / 100.0;
                let scatter =
                    1.0 + offset + drift * (strain - 0.45) / 0.45 + READING_NOISE * normal();
                println!(
                    "{temperature},{rate},{strain},{:.2}",
                    scatter * flow_stress(strain, rate, temperature)
                );
            }
        }
    }
}
