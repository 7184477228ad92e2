//! Times preparing, correcting and screening 36 raw tests, beside a plain SciPy script.
//!
//!     cargo bench --bench preparing

#[path = "../tests/support/numbers.rs"]
mod numbers;

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use flowstress::curves::{Curve, Point, Stage};
use flowstress::prepare::{PrepareSettings, prepare};
use numbers::linear;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROUNDS: usize = 3;

/// Elastic loading, hardening and heating, with noise on the load.
fn raw_tests(readings: usize) -> Vec<Curve> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut tests = Vec::new();
    for temperature in linear(900.0, 1150.0, 6) {
        for rate in [0.001, 0.01, 0.1, 1.0, 3.0, 10.0f64] {
            let mut test = Curve::new(temperature, rate, Vec::new());
            (test.stage, test.specimen.diameter, test.specimen.height) =
                (Stage::Recorded, Some(10.0), Some(15.0));
            for strain in linear(1e-4, 0.8, readings) {
                let now = temperature + 20.0 * strain;
                let flow = 120.0
                    * rate.powf(0.15)
                    * (0.004 * (1000.0 - now)).exp()
                    * (1.0 - 0.3 * (-strain / 0.1).exp());
                let stress = flow.min(5e3 * strain) * random.random_range(0.99..1.01);
                test.points.push(Point { strain, stress });
                test.signals.times.push(strain / rate);
                test.signals.temperatures.push(now);
            }
            tests.push(test);
        }
    }
    tests
}

fn own_seconds(tests: &[Curve], threads: usize) -> Result<f64, Box<dyn Error>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let settings = PrepareSettings { friction: Some(0.2), ..PrepareSettings::default() };
    let data = tests.to_vec().into();
    let start = Instant::now();
    let (_, preparation) = pool.install(|| prepare(data, &settings))?;
    let seconds = start.elapsed().as_secs_f64();
    assert!(
        preparation.tests.iter().all(|test| test.noise.is_some() && test.temperature.is_some())
    );
    Ok(seconds)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::TempDir::new()?;
    let path = folder.path().join("tests.f64");
    println!("{:>10}{:>12}{:>20}{:>20}", "readings", "SciPy s", "flowstress s", "on one thread s");
    for readings in [1000, 28_000, 280_000] {
        let tests = raw_tests(readings);
        let rows = tests.iter().flat_map(|test| {
            let signals = test.signals.times.iter().zip(&test.signals.temperatures);
            test.points
                .iter()
                .zip(signals)
                .flat_map(|(at, (&time, &heat))| [at.strain, at.stress, time, heat])
        });
        std::fs::write(&path, rows.flat_map(f64::to_le_bytes).collect::<Vec<u8>>())?;
        let mut best = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            let output = Command::new("scripts/python")
                .arg("benches/scipy_prepare.py")
                .arg(&path)
                .output()?;
            let times = [
                String::from_utf8(output.stdout)?.trim().parse()?,
                own_seconds(&tests, 0)?,
                own_seconds(&tests, 1)?,
            ];
            best = std::array::from_fn(|i| best[i].min(times[i]));
        }
        let [rival, all, one] = best;
        println!(
            "{:10}{rival:12.3}{all:12.3} {:5.1} x{one:12.3} {:5.1} x",
            36 * readings,
            rival / all,
            rival / one
        );
    }
    Ok(())
}
