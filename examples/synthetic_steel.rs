//! Makes SYNTHETIC tests of a recrystallising steel, whose constants are known. Nothing was measured.
//!
//!     cargo run --example synthetic_steel -- examples
//!
//! steel_synthetic.csv has a machine's records of single and of double hits. The softening is worked
//! out here, and not by the library, so that the tests of the library can use it.

use std::f64::consts::LN_2;
use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// MPa, with the machine's spring.
const MODULUS: f64 = 40_000.0;
/// Of a reading, and between specimens, as standard deviations.
const NOISE: f64 = 0.003;
const SCATTER: f64 = 0.01;

fn inverse_rt(temperature: f64) -> f64 {
    1.0 / (8.314462618e-3 * (temperature + 273.15))
}

fn avrami(progress: f64, exponent: f64) -> f64 {
    1.0 - (-LN_2 * progress.max(0.0).powf(exponent)).exp()
}

/// Estrin-Mecking hardening, then Avrami softening from a critical strain.
fn flow(strain: f64, rate: f64, temperature: f64) -> f64 {
    let z = rate.ln() + 320.0 * inverse_rt(temperature) - 28.0;
    let sinh_law = |n: f64, alpha: f64| (z / n).exp().asinh() / alpha;
    let (first, saturated, steady) =
        (sinh_law(7.0, 0.024), sinh_law(5.0, 0.0105), sinh_law(4.8, 0.014));
    let critical = 0.2 * (0.15 * z).exp();
    let hardened =
        saturated.powi(2) + (first.powi(2) - saturated.powi(2)) * (-2.5 * strain / critical).exp();
    hardened.sqrt() - (saturated - steady) * avrami((strain - critical) / (1.3 * critical), 2.0)
}

/// s: 2 at strain 0.15, 1 /s and 1000 C, with an energy of 230 kJ/mol.
fn half_time(strain: f64, rate: f64, temperature: f64) -> f64 {
    let thermal = (230.0 * (inverse_rt(temperature) - inverse_rt(1000.0))).exp();
    2.0 * (strain / 0.15).powi(-2) * rate.powf(-0.3) * thermal
}

struct Machine {
    text: String,
    random: ChaCha8Rng,
}

impl Machine {
    /// Twelve uniform numbers sum to a nearly normal one.
    fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.random.random::<f64>()).sum::<f64>() - 6.0
    }

    /// A hit to a plastic strain, and a second after any pause.
    fn test(&mut self, name: &str, [strain, rate, temperature]: [f64; 3], pause: Option<f64>) {
        let level = 1.0 + SCATTER * self.normal();
        let virgin = |strain: f64| level * flow(strain, rate, temperature);
        // Time, total strain and stress.
        let mut rows: Vec<[f64; 3]> = Vec::new();
        let mut hit = |start: [f64; 2], length: f64, stress: &dyn Fn(f64) -> f64| {
            let elastic = (0..8).map(|row| (0.0, stress(0.0) * f64::from(row) / 8.0));
            let steps = (length / 0.004).clamp(40.0, 160.0) as i32;
            let strains =
                (0..=steps).map(|row| length * (f64::from(row) / f64::from(steps)).powf(1.3));
            let mut time = start[0];
            for (plastic, stress) in elastic.chain(strains.map(|strain| (strain, stress(strain)))) {
                time = start[0] + (plastic + stress / MODULUS) / rate;
                rows.push([time, start[1] + plastic + stress / MODULUS, stress]);
            }
            rows.push([time + 0.002 / rate, start[1] + length, 0.0]);
            time
        };
        let end = hit([0.0; 2], strain, &virgin);
        if let Some(pause) = pause {
            let done = avrami(pause / half_time(strain, rate, temperature), 1.5);
            // What is left of the hardening fades as the metal is worked again.
            let left = |again: f64| {
                (virgin(strain) - virgin(0.02)) * (virgin(strain + again) - virgin(again))
                    / (virgin(strain + 0.02) - virgin(0.02))
            };
            hit([end + pause, strain], 0.1, &|again| virgin(again) + (1.0 - done) * left(again));
        }
        for [time, strain, stress] in rows {
            let stress = stress * (1.0 + NOISE * self.normal());
            let _ = writeln!(
                self.text,
                "{name},{temperature},{rate},{time:.5},{strain:.5},{stress:.2}"
            );
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder =
        std::path::PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder to write to")?);
    let text = "# SYNTHETIC tests of a steel: made by examples/synthetic_steel.rs.\n\
                # Nothing here was measured. Do not design with them.\n\
                test,temperature_C,strain_rate_per_s,time_s,true_strain,true_stress_MPa\n";
    let mut machine = Machine { text: text.to_owned(), random: ChaCha8Rng::seed_from_u64(13) };
    let mut names = 1..;
    for temperature in [950.0, 1000.0, 1050.0, 1100.0] {
        for rate in [0.01, 0.1, 1.0] {
            machine.test(
                &format!("S{:02}", names.next().unwrap_or(0)),
                [1.2, rate, temperature],
                None,
            );
        }
    }
    for blow in [
        [0.15, 1.0, 950.0],
        [0.15, 1.0, 1000.0],
        [0.15, 1.0, 1050.0],
        [0.1, 1.0, 1000.0],
        [0.15, 0.1, 950.0],
    ] {
        for share in [0.4, 0.9, 1.8] {
            let pause = share * half_time(blow[0], blow[1], blow[2]);
            machine.test(&format!("D{:02}", names.next().unwrap_or(0)), blow, Some(pause));
        }
    }
    Ok(std::fs::write(folder.join("steel_synthetic.csv"), machine.text)?)
}
