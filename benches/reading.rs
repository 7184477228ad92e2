//! Reading lab files: a folder of large Gleeble records against pandas, and time and memory by
//! size.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use flowstress::fit::fit;
use flowstress::lab;
use tempfile::TempDir;

const GLEEBLE_ROWS: usize = 50_000;
const ROUNDS: usize = 3;

/// Six temperatures by six rates.
fn matrix() -> impl Iterator<Item = (f64, f64)> {
    (0..36).map(|test| (900.0 + 50.0 * f64::from(test / 6), 10f64.powi(test % 6 - 3)))
}

/// An invented steel, with a ripple so that every digit varies.
fn stress(strain: f64, rate: f64, temperature: f64) -> f64 {
    let level =
        ((rate.ln() + 42_000.0 / (temperature + 273.15) - 29.0) / 5.0).exp().asinh() / 0.012;
    level
        * (1.0 - 0.4 * (-10.0 * strain).exp())
        * (1.0 - 0.2 * strain)
        * (1.0 + 0.002 * (1e5 * strain).sin())
}

/// Twelve columns of eight digits, as a Gleeble writes them; the hit is the last four fifths.
fn write_gleeble(path: &Path, temperature: f64, rate: f64) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(
        out,
        "Time\tAirRamPres\tForce\tJaw\tPowAngle\tPTemp\tStrain\tStress\tStroke\tTC1\tTC2\twedge"
    )?;
    writeln!(out, "(sec)\t(kN)\t(kN)\t(mm)\t(deg)\t\t\t(MPa)\t(mm)\t(C)\t(C)\t(mm)")?;
    for row in 0..GLEEBLE_ROWS {
        let (share, ripple) = (row as f64 / GLEEBLE_ROWS as f64, 1e-3 * (row as f64).sin());
        let (warm, strain) = ((5.0 * share).min(1.0), (share - 0.2).max(0.0));
        let stress = stress(strain, rate, temperature).min(1.0 + 8000.0 * strain);
        let (heat, jaw) = (25.0 + (temperature - 25.0) * warm, 15.0 * (-strain).exp_m1());
        let force = stress * 0.07854 * strain.exp();
        write!(out, "{:.8}", 180.0 * warm + strain / rate)?;
        let signals = [
            ripple - 3.1,
            -force,
            jaw,
            60.0 + ripple,
            heat,
            -strain,
            -stress,
            jaw - 0.4,
            heat + ripple,
            heat - ripple,
            ripple,
        ];
        signals.iter().try_for_each(|&value| write!(out, "\t{}", value as f32))?;
        writeln!(out)?;
    }
    out.flush()
}

fn write_tidy(path: &Path, rows: usize) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "{}", lab::TIDY_HEADER.join(","))?;
    for (temperature, rate) in matrix() {
        for strain in (1..=rows / 36).map(|row| 0.8 * 36.0 * row as f64 / rows as f64) {
            writeln!(
                out,
                "{temperature},{rate},{},{}",
                strain as f32,
                stress(strain, rate, temperature) as f32
            )?;
        }
    }
    out.flush()
}

/// Does one job in a process of its own, and prints its seconds and its peak memory in MB.
fn job(name: &str, path: &str) {
    let start = Instant::now();
    let data = lab::read(&[path], &Default::default()).unwrap();
    assert_eq!(data.curves.len(), 36);
    if name == "fit" {
        std::hint::black_box(fit(data, &Default::default(), &|_| ()).unwrap().to_bytes());
    }
    let seconds = start.elapsed().as_secs_f64();
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok()
    });
    println!("{seconds} {}", peak.unwrap_or(f64::NAN) / 1024.0);
}

fn two_numbers(command: &mut Command) -> [f64; 2] {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let mut numbers = text.split_whitespace().map(|word| word.parse().unwrap());
    [(); 2].map(|()| numbers.next().unwrap())
}

/// `threads` 0 means all.
fn run_job(name: &str, path: &Path, threads: usize) -> [f64; 2] {
    let mut own = Command::new(std::env::current_exe().unwrap());
    two_numbers(own.args(["--job", name]).arg(path).env("RAYON_NUM_THREADS", threads.to_string()))
}

fn main() -> io::Result<()> {
    if let [_, flag, name, path] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--job"
    {
        job(name, path);
        return Ok(());
    }
    let folder = TempDir::new()?;
    for (temperature, rate) in matrix() {
        write_gleeble(
            &folder.path().join(format!("{temperature}C_{rate}s-1.d01")),
            temperature,
            rate,
        )?;
    }
    let mut best = [f64::INFINITY; 4];
    for _ in 0..ROUNDS {
        let [whole, needed] = two_numbers(
            Command::new("scripts/python").arg("benches/pandas_read.py").arg(folder.path()),
        );
        let [all, one] = [0, 1].map(|threads| run_job("read", folder.path(), threads)[0]);
        best.iter_mut()
            .zip([whole, needed, all, one])
            .for_each(|(best, seconds)| *best = best.min(seconds));
    }
    println!("36 Gleeble files of {GLEEBLE_ROWS} rows and 12 columns, best of {ROUNDS}");
    let names = [
        "pandas.read_csv",
        "pandas.read_csv, needed columns",
        "flowstress",
        "flowstress, one thread",
    ];
    for (name, seconds) in names.iter().zip(best) {
        println!("  {name:34}{seconds:6.2} s {:5.1} x", best[0] / seconds);
    }

    println!("One tidy file of 36 tests");
    let path = folder.path().join("tidy.csv");
    for (rows, jobs) in
        [(100_000, &["read"][..]), (1_000_000, &["read", "fit"]), (10_000_000, &["read"])]
    {
        write_tidy(&path, rows)?;
        for name in jobs {
            let [seconds, megabytes] = run_job(name, &path, 0);
            println!("  {name:4} {rows:9} rows {seconds:7.2} s {megabytes:6.0} MB");
        }
    }
    Ok(())
}
