//! What the benchmarks share: a fair stopwatch and a model to run on.
#![allow(dead_code, reason = "each benchmark uses its own part")]

#[path = "../../tests/support/alloys.rs"]
pub mod alloys;
#[path = "../../tests/support/numbers.rs"]
pub mod numbers;

use std::path::PathBuf;
use std::time::Instant;

use flowstress::curves::Curve;
use flowstress::fit::fit;
use flowstress::lab;
use numbers::mean;
use tempfile::TempDir;

pub type Contender<'a> = Box<dyn FnMut() + 'a>;

/// Each contender's best time. They take turns, so that a busy spell hurts all alike, and each
/// runs once untimed first, so that none pays for the caches that the last one left.
pub fn fastest_seconds(contenders: &mut [Contender], rounds: usize) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; contenders.len()];
    for _ in 0..rounds {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            contender();
            let start = Instant::now();
            contender();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}

/// A file or folder of the measured data that are kept beside the repository. Without them the
/// benchmark says so and ends.
pub fn shared(path: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path);
    if !path.exists() {
        println!("skipped: the measured data in ../shared are absent");
        std::process::exit(0);
    }
    path
}

/// The curves of one file there, as they are.
pub fn shared_curves(path: &str) -> Vec<Curve> {
    lab::read(&[shared(path)], &Default::default()).unwrap().curves
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}

/// The model named on the command line, or else a default fit of the synthetic example.
pub fn model_path() -> (PathBuf, TempDir) {
    let folder = TempDir::new().unwrap();
    if let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        return (path.into(), folder);
    }
    let path = folder.path().join("example.flow");
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ti64_synthetic.csv");
    let data = lab::read(&[example], &Default::default()).unwrap();
    fit(data, &Default::default(), &|_| ()).unwrap().save(&path).unwrap();
    (path, folder)
}
