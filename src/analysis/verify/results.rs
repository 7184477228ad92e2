//! What the proof gives.

use serde::Serialize;

use super::Measured;
use crate::common::Text;
use crate::common::numeric::mean;
use crate::data::curves::Condition;
use crate::runtime::model::Interval;
use crate::simulation::{Simulation, SimulationSettings};

/// One thing for each scheme.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Schemes<T> {
    /// The measured curves under DEFORM's linear rule.
    pub scheme_a_linear: T,
    /// The measured curves under DEFORM's log rule.
    pub scheme_a_log: T,
    /// The fitted model.
    pub scheme_b: T,
}

impl<T> Schemes<T> {
    /// All three, with their names.
    pub fn named(&self) -> [(&'static str, &T); 3] {
        [
            ("Scheme A linear", &self.scheme_a_linear),
            ("Scheme A log", &self.scheme_a_log),
            ("Scheme B", &self.scheme_b),
        ]
    }
}

/// How one scheme did at one condition. Errors are simulated / measured - 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// Why its simulation ended early. The scheme has then failed, and the figures below are absent.
    pub failure: Option<String>,
    /// The mean size of the errors.
    pub mean_abs_load_error_percent: Option<f64>,
    /// Their mean with signs.
    pub mean_load_error_percent: Option<f64>,
    /// The least and the greatest.
    pub load_error_range_percent: Option<Interval>,
    /// Effective strain at the end, over the volume.
    pub mean_strain: Option<f64>,
    /// The greatest.
    pub peak_strain: Option<f64>,
    /// N, at each measured reading that it reached.
    #[serde(rename = "loads_N")]
    pub loads: Vec<f64>,
    /// One for each of those.
    pub load_errors_percent: Vec<f64>,
    /// The whole simulation.
    #[serde(skip)]
    pub simulation: Simulation,
}

impl Outcome {
    pub(super) fn new(simulation: Simulation, measured: &Measured) -> Self {
        let strokes: Vec<f64> = measured.readings.iter().map(|reading| reading.stroke).collect();
        let loads: Vec<f64> = simulation.loads_at(&strokes).into_iter().flatten().collect();
        let pairs = loads.iter().zip(&measured.readings);
        let errors: Vec<f64> = pairs.map(|(load, at)| 100.0 * (load / at.load - 1.0)).collect();
        let (finished, summary) = (simulation.stop.is_none(), &simulation.summary);
        let failure = |stop| format!("at {:.1} % reduction {stop}", 100.0 * summary.reduction);
        Self {
            failure: simulation.stop.map(failure),
            mean_abs_load_error_percent: finished.then(|| mean(errors.iter().map(|e| e.abs()))),
            mean_load_error_percent: finished.then(|| mean(errors.iter().copied())),
            load_error_range_percent: finished.then(|| Interval::around(errors.iter().copied())),
            mean_strain: finished.then_some(summary.mean_strain),
            peak_strain: finished.then_some(summary.peak_strain),
            loads,
            load_errors_percent: errors,
            simulation,
        }
    }
}

/// The proof at one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trial {
    /// The one that was left out.
    #[serde(flatten)]
    pub condition: Condition,
    /// Those at its temperature or its rate.
    pub curves_left_out: usize,
    /// Those that both schemes were given.
    pub curves_used: usize,
    /// The strains that both were given.
    pub strains: Interval,
    /// The cells of Scheme A's table that had no curve, and were filled by its own rule.
    pub holes: Vec<Condition>,
    /// What was simulated.
    pub test: SimulationSettings,
    /// What it is compared with.
    pub measured: Measured,
    /// How each did.
    #[serde(flatten)]
    pub schemes: Schemes<Outcome>,
}

impl Trial {
    /// Each scheme's mean error, in the order of [`Schemes::named`], unless it failed.
    pub fn errors(&self) -> [Option<f64>; 3] {
        self.schemes.named().map(|(_, outcome)| outcome.mean_abs_load_error_percent)
    }
}

/// The index of the least of the errors.
fn best(errors: [Option<f64>; 3]) -> Option<usize> {
    let finished = (0..3).filter_map(|scheme| Some((scheme, errors[scheme]?)));
    finished.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(scheme, _)| scheme)
}

/// How one scheme did over all conditions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// Over the [`Verification::compared`] conditions, unless it failed everywhere.
    pub mean_abs_load_error_percent: Option<f64>,
    /// At how many conditions its error was the least.
    pub wins: usize,
    /// At how many its simulation ended early.
    pub failures: usize,
}

/// The proof at all the chosen conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verification {
    /// How each scheme did.
    #[serde(flatten)]
    pub schemes: Schemes<Score>,
    /// The name of the one with the least mean error.
    pub best: Option<&'static str>,
    /// How many conditions the means are over: those at which every scheme finished that
    /// finished anywhere.
    pub compared: usize,
    /// One for each condition.
    #[serde(rename = "conditions")]
    pub trials: Vec<Trial>,
    /// What reading and preparing inferred, and what was skipped.
    pub notes: Vec<Text>,
}

impl Verification {
    pub(super) fn new(trials: Vec<Trial>, notes: Vec<Text>) -> Self {
        let all: Vec<[Option<f64>; 3]> = trials.iter().map(Trial::errors).collect();
        let failures = [0, 1, 2].map(|i| all.iter().filter(|errors| errors[i].is_none()).count());
        let is_common = |errors: &&[Option<f64>; 3]| {
            (0..3).all(|scheme| errors[scheme].is_some() || failures[scheme] == all.len())
        };
        let common: Vec<_> = all.iter().filter(is_common).collect();
        let means = [0, 1, 2].map(|scheme| {
            Some(mean(common.iter().filter_map(|errors| errors[scheme]))).filter(|x| x.is_finite())
        });
        let [scheme_a_linear, scheme_a_log, scheme_b] = [0, 1, 2].map(|scheme| Score {
            mean_abs_load_error_percent: means[scheme],
            wins: all.iter().filter(|&&errors| best(errors) == Some(scheme)).count(),
            failures: failures[scheme],
        });
        let schemes = Schemes { scheme_a_linear, scheme_a_log, scheme_b };
        let best = best(means).map(|scheme| schemes.named()[scheme].0);
        Self { schemes, best, compared: common.len(), trials, notes }
    }
}
