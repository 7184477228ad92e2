//! Training a 3-15-15-1 network: its speed beside scikit-learn, and what the genetic start gains.
//!
//!     cargo bench --bench training

mod support;

use std::fmt::Write;
use std::ops::ControlFlow;
use std::process::Command;
use std::time::Instant;

use flowstress::fit::{FitSettings, Fold, GeneticSettings, Prepared};
use flowstress::internals::{
    Architecture, BLOCK, Epoch, NetworkFit, Sample, Scaling, Variables, bayesian, minimise,
    training_samples,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use support::numbers::{mean, median};
use support::{geometric_mean, shared_curves};

const GOAL_PERCENT: f64 = 0.75;
const SEEDS: u64 = 5;
const EPOCHS: usize = 100;

struct Problem<'a> {
    samples: &'a [Sample],
    scaling: Scaling,
    fit: NetworkFit<'a>,
}

impl<'a> Problem<'a> {
    fn new(architecture: &'a Architecture, samples: &'a [Sample]) -> Self {
        let scaling = Scaling::of(samples, Variables::Logarithmic);
        Self { samples, fit: NetworkFit::of_stress(architecture, &scaling, samples), scaling }
    }

    fn aare(&self, weights: &[f64], samples: &[Sample]) -> f64 {
        let outputs = self.fit.architecture.outputs(weights, &self.scaling.inputs(samples));
        100.0
            * mean(samples.iter().zip(outputs).map(|(sample, output)| {
                (self.scaling.ln_stress(output).exp() / sample.stress - 1.0).abs()
            }))
    }

    fn start(&self, genetic: bool, random: &mut ChaCha8Rng) -> Vec<f64> {
        let count = self.fit.architecture.weight_count();
        if genetic {
            self.fit.genetic_start(&GeneticSettings::default(), random, || ()).weights
        } else {
            (0..count).map(|_| random.random_range(-0.5..0.5)).collect()
        }
    }

    fn descend(&self, start: Vec<f64>, epochs: usize, stop: impl Fn(Epoch) -> bool) -> Vec<f64> {
        let watch = |epoch: Epoch| {
            if stop(epoch) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        minimise(&self.fit, start, bayesian(&self.scaling, self.samples), epochs, watch)
    }
}

fn beside_scikit_learn(architecture: &Architecture) {
    let curves = shared_curves("data/curves/3cr2mo.csv");
    let samples: Vec<Sample> = curves
        .iter()
        .flat_map(|curve| {
            let sample = |point: &flowstress::curves::Point| Sample {
                strain: point.strain,
                rate: curve.rate,
                temperature: curve.temperature,
                stress: point.stress,
            };
            curve.points.iter().skip(10).step_by(17).map(sample)
        })
        .collect();
    let problem = Problem::new(architecture, &samples);
    let mut rows = String::new();
    for (point, target) in problem.fit.targets.iter().enumerate() {
        let [a, b, c] = problem.fit.inputs[point / BLOCK].map(|lanes| lanes[point % BLOCK]);
        writeln!(rows, "{a} {b} {c} {target}").unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, rows).unwrap();
    let span = problem.scaling.ln_stress(1.0) - problem.scaling.ln_stress(-1.0);

    let ours = |genetic: bool, seed: u64| {
        let clock = Instant::now();
        let start = problem.start(genetic, &mut ChaCha8Rng::seed_from_u64(seed));
        let weights = problem
            .descend(start, 1000, |epoch| problem.aare(epoch.parameters, &samples) <= GOAL_PERCENT);
        [clock.elapsed().as_secs_f64(), problem.aare(&weights, &samples)]
    };
    let theirs = |seed: u64| {
        let mut python = Command::new("scripts/python");
        python
            .arg("benches/scikit_learn.py")
            .arg(file.path())
            .args([span, GOAL_PERCENT, seed as f64].map(|x| x.to_string()));
        // Some machines pin an old BLAS kernel, which would slow the rival.
        let output =
            python.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let numbers: Vec<f64> = String::from_utf8(output.stdout)
            .unwrap()
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        [numbers[0], numbers[1]]
    };
    let runs: Vec<_> =
        (0..SEEDS).map(|seed| [theirs(seed), ours(true, seed), ours(false, seed)]).collect();
    let median =
        |contender: usize, figure: usize| median(runs.iter().map(|run| run[contender][figure]));
    println!("{} points of 3cr2mo to {GOAL_PERCENT} %, median of {SEEDS} seeds", samples.len());
    for (contender, name) in
        ["scikit-learn, L-BFGS", "genetic start, then LM", "random start, then LM"]
            .into_iter()
            .enumerate()
    {
        println!(
            "  {name:24}{:7.3} s  {:.2} %  {:5.1} x",
            median(contender, 0),
            median(contender, 1),
            median(0, 0) / median(contender, 0)
        );
    }
}

/// The recipe, against as many random starts as finish in the same time, of which the best fit is kept.
fn genetic_gain(architecture: &Architecture) {
    let mut runs = Vec::new();
    for set in ["3cr2mo", "ti64_a", "gcr15", "tc21_a", "aa6082", "mg_aq80"] {
        let mut settings = FitSettings::default();
        settings.prepare.as_is = true;
        let data = shared_curves(&format!("accuracy/points/{set}.csv")).into();
        let Prepared { smooth: curves, strains, .. } = Prepared::new(data, &settings).unwrap();
        let (held_out, kept) = Fold::inner(&curves)[0].split(&curves);
        let (samples, unseen) =
            (training_samples(&kept, strains), training_samples(&held_out, strains));
        let problem = Problem::new(architecture, &samples);
        for seed in 0..SEEDS {
            let (random, clock) = (&mut ChaCha8Rng::seed_from_u64(seed), Instant::now());
            let genetic = problem.descend(problem.start(true, random), EPOCHS, |_| false);
            let (budget, clock) = (clock.elapsed(), Instant::now());
            let mut tries = Vec::new();
            while tries.is_empty() || clock.elapsed() < budget {
                tries.push(
                    problem.descend(problem.start(false, random), EPOCHS, |_| {
                        clock.elapsed() >= budget
                    }),
                );
            }
            let error = |weights: &&Vec<f64>| problem.fit.mean_squared_error(weights);
            let best = tries.iter().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap();
            runs.push(
                [&genetic, best].map(|weights| {
                    [problem.aare(weights, &samples), problem.aare(weights, &unseen)]
                }),
            );
        }
    }
    println!("\nat equal time, geometric mean AARE % over {} runs: trained, held out", runs.len());
    for (start, name) in ["genetic start", "random starts"].into_iter().enumerate() {
        let [seen, unseen] =
            [0, 1].map(|figure| geometric_mean(runs.iter().map(|run| run[start][figure])));
        println!("  {name:24}{seen:7.3}{unseen:8.2}");
    }
    println!(
        "  the genetic start predicted better in {} runs",
        runs.iter().filter(|run| run[0][1] < run[1][1]).count()
    );
}

fn main() {
    let architecture = Architecture(vec![15, 15]);
    beside_scikit_learn(&architecture);
    genetic_gain(&architecture);
}
