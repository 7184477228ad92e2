//! Every command as a user runs it, on a small, a usual and a tenfold set of machine records.
//!
//!     cargo bench --bench commands

#[path = "../tests/support/numbers.rs"]
mod numbers;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use numbers::{geometric, linear};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

/// Temperatures, rates, readings per test, points to evaluate (a hundredth for the law), and elements.
const SIZES: [[usize; 5]; 3] =
    [[3, 3, 50, 100, 100], [9, 4, 2000, 100_000, 400], [37, 10, 2000, 1_000_000, 4000]];
const AT: &str = "--temperature 1050 --rate 0.1";

/// A steel with a recrystallisation peak that moves with Z, unlike any law of the product.
fn stress(strain: f64, rate: f64, temperature: f64) -> f64 {
    let ln_z = rate.ln() + 40_000.0 / (temperature + 273.15) - 29.0;
    let past_peak = strain / (0.3 * (0.12 * ln_z).exp());
    let shape =
        (1.0 - 0.5 * (-4.0 * past_peak).exp()) * (0.8 + 0.2 * (-0.3 * past_peak.powi(3)).exp());
    shape * (ln_z / 5.0).exp().asinh() / 0.011
}

fn write_inputs(folder: &Path, [temperatures, rates, readings, points, _]: [usize; 5]) {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    std::fs::create_dir(folder.join("tests")).unwrap();
    // Whole degrees, and rates that include 0.1 /s as an inner one.
    let top = 0.1 * 10f64.powf((rates - 2).min(2) as f64);
    let lowest = if rates > 4 { 0.1 / 10f64.powf(2.5) } else { 0.01 };
    for temperature in linear(870.0, 1230.0, temperatures) {
        for rate in geometric(lowest, top, rates) {
            let (rate, specimen) =
                (format!("{rate:.2e}").parse::<f64>().unwrap(), random.random_range(0.97..1.03));
            let mut text = "Time (s),True strain,True stress (MPa)\n".to_owned();
            for strain in linear(0.0, 0.9, readings) {
                let flow = stress(strain, rate, temperature)
                    * specimen
                    * random.random_range(0.995..1.005);
                writeln!(text, "{:.6},{strain:.5},{:.3}", strain / rate, flow.min(3e4 * strain))
                    .unwrap();
            }
            std::fs::write(folder.join(format!("tests/{temperature}C_{rate}per_s.csv")), text)
                .unwrap();
        }
    }
    let mut text = "temperature_C,strain_rate_per_s,strain\n".to_owned();
    for _ in 0..points {
        let [t, r, e]: [f64; 3] = random.random();
        writeln!(text, "{:.2},{:.5},{e:.5}", 800.0 + 500.0 * t, 10f64.powf(4.0 * r - 2.5)).unwrap();
    }
    let few: Vec<_> = text.lines().take(1 + points / 100).collect();
    std::fs::write(folder.join("few.csv"), few.join("\n")).unwrap();
    std::fs::write(folder.join("points.csv"), text).unwrap();
}

/// The best of three runs, or one run of a slow command.
fn seconds(folder: &Path, arguments: &str) -> f64 {
    let mut best = f64::INFINITY;
    for _ in 0..3 {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flowstress"));
        command.args(arguments.split(' ')).current_dir(folder).stdout(std::process::Stdio::null());
        let clock = Instant::now();
        let output = command.output().unwrap();
        best = best.min(clock.elapsed().as_secs_f64());
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        if best > 1.0 {
            break;
        }
    }
    best
}

fn main() {
    let folders = SIZES.map(|size| {
        let folder = TempDir::new().unwrap();
        write_inputs(folder.path(), size);
        folder
    });
    let mut commands: Vec<String> = [
        "inspect tests -o curves.csv",
        "inspect tests --report out --force",
        "fit tests -o model.flow",
        "fit tests -o out --force --method ga-bpnn",
        "info model.flow",
        "report model.flow -o out --force",
        "eval model.flow --points points.csv",
        "eval model.flow --points few.csv --law",
        "tabulate model.flow -o out --force",
        "share model.flow -o out --force",
        "constants tests",
        "compare tests",
    ]
    .map(String::from)
    .to_vec();
    commands.push(format!("simulate model.flow {AT} --elements N"));
    commands.push(format!("verify tests {AT}"));
    let formats = [
        "deform",
        "csv",
        "abaqus",
        "ls-dyna",
        "ansys",
        "calculix --rate 1",
        "radioss",
        "vtk",
        "vumat",
        "fortran",
    ];
    commands.extend(
        formats.map(|format| format!("export model.flow -o out --force --format {format}")),
    );

    let heads = SIZES.map(|[temperatures, rates, ..]| {
        format!("{:>12}", format!("{} tests", temperatures * rates))
    });
    println!("{:62}{}", "seconds", heads.concat());
    for command in commands {
        let time = |(folder, size): (&TempDir, [usize; 5])| {
            format!("{:12.3}", seconds(folder.path(), &command.replace('N', &size[4].to_string())))
        };
        println!("{command:62}{}", folders.iter().zip(SIZES).map(time).collect::<String>());
    }
}
