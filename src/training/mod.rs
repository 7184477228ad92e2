//! Training: from curves to a law, by the chosen method.

pub mod arrhenius;
mod assumptions;
pub mod genetic;
pub mod hensel_spittel;
pub mod levenberg;
pub mod network;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::curves::{SmoothCurve, training_samples};
use crate::error::require;
use crate::law::network::Architecture;
use crate::law::{Core, Law};
use crate::model::{Interval, Range};
use crate::numeric::distinct;
pub use assumptions::Assumptions;
use genetic::GeneticSettings;

/// The usual scatter in ln stress between specimens. All points of a curve share it, so against
/// a prior a whole curve counts as one observation.
const SPECIMEN_SCATTER: f64 = 0.03;
/// Levenberg-Marquardt's cost grows with the cube of this.
const MAX_WEIGHTS: usize = 5000;
const MAX_EPOCHS: usize = 100_000;

/// How far a long stage has come.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The stage's name.
    pub stage: &'static str,
    /// Steps taken.
    pub done: usize,
    /// The most that it may take.
    pub total: usize,
}

/// Receives progress, from any thread. `&|_| ()` ignores it.
pub type Progress<'a> = &'a (dyn Fn(Step) + Sync);

/// A way to fit a law.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// A 3-15-15-1 network, started by a genetic algorithm, with Bayesian regularisation
    #[default]
    GaBpnn,
    /// A plain 3-12-1 network, as published
    Bpnn,
    /// The strain-compensated sinh (Zener-Hollomon) law
    Arrhenius,
}

impl std::fmt::Display for Method {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(clap::ValueEnum::to_possible_value(self).expect("no method is hidden").get_name())
    }
}

/// Everything that decides the law, given the curves and their trusted strains.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrainingSettings {
    /// How to fit.
    pub method: Method,
    /// Of the random numbers.
    pub seed: u64,
    /// Hidden layer sizes; by default the method's own.
    pub hidden: Option<Vec<usize>>,
    /// The most Levenberg-Marquardt steps; by default the method's own.
    pub epochs: Option<usize>,
    /// By default the method's own.
    pub genetic: Option<GeneticSettings>,
    /// For data at one rate or one temperature.
    pub assumptions: Assumptions,
    /// Lets stress fall as rate rises, for alloys with real strain ageing.
    pub allow_rate_softening: bool,
}

impl Method {
    /// Its hidden layers and its most epochs, if it has a network.
    fn network(self) -> Option<(&'static [usize], usize)> {
        match self {
            Self::GaBpnn => Some((&[15, 15], 300)),
            Self::Bpnn => Some((&[12], 580)),
            _ => None,
        }
    }

    /// Its genetic algorithm, if it has one.
    pub fn genetic(self) -> Option<GeneticSettings> {
        match self {
            Self::GaBpnn => Some(GeneticSettings::default()),
            _ => None,
        }
    }
}

impl TrainingSettings {
    /// The network that the method trains, if any.
    pub fn architecture(&self) -> Option<Architecture> {
        let (hidden, _) = self.method.network()?;
        Some(Architecture(self.hidden.as_deref().unwrap_or(hidden).to_vec()))
    }

    /// Refuses impossible values, and settings that the method would ignore.
    pub fn check(&self) -> Result<()> {
        let method = self.method;
        require!(
            method.network().is_some() || self.hidden.is_none() && self.epochs.is_none(),
            "{method} has no network; leave out --hidden and --epochs"
        );
        require!(
            method.genetic().is_some() || self.genetic.is_none(),
            "{method} has no genetic algorithm; leave out its options"
        );
        if let Some(hidden) = &self.hidden {
            require!(
                !hidden.is_empty()
                    && hidden.iter().all(|size| (1..MAX_WEIGHTS).contains(size))
                    && Architecture(hidden.clone()).weight_count() <= MAX_WEIGHTS,
                "--hidden is {hidden:?}; give layer sizes such as 15,15, with at most {MAX_WEIGHTS} weights in all"
            );
        }
        let epochs = self.epochs.unwrap_or(1);
        require!(
            (1..=MAX_EPOCHS).contains(&epochs),
            "--epochs is {epochs}; give a value from 1 to {MAX_EPOCHS}"
        );
        self.genetic.as_ref().map_or(Ok(()), GeneticSettings::check)
    }
}

/// A law and the record of its training.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The law.
    pub law: Law,
    /// The least error in each generation of each genetic run.
    pub genetic_history: Vec<Vec<f64>>,
}

/// Fits a law to the curves between the trusted `strains`, which each must reach into.
pub fn train(
    curves: &[SmoothCurve],
    strains: Interval,
    settings: &TrainingSettings,
    progress: Progress,
) -> Result<Trained> {
    settings.check()?;
    settings.assumptions.check(curves)?;
    let samples = training_samples(curves, strains);
    let backbone = arrhenius::fit_arrhenius(&samples, curves.len(), strains, settings.assumptions);

    let random = &mut ChaCha8Rng::seed_from_u64(settings.seed);
    let architecture = settings.architecture().unwrap_or(Architecture(Vec::new()));
    let epochs =
        settings.epochs.or(settings.method.network().map(|(_, epochs)| epochs)).unwrap_or(0);
    let genetic = settings.genetic.clone().or(settings.method.genetic()).unwrap_or_default();
    let from_network =
        |trained: network::TrainedNetwork| (Core::Network(trained.law), trained.genetic_history);
    let (core, genetic_history) = match settings.method {
        Method::GaBpnn => from_network(network::ga_bpnn(
            &samples,
            architecture,
            &genetic,
            epochs,
            random,
            progress,
        )),
        Method::Bpnn => {
            from_network(network::bpnn(&samples, architecture, epochs, random, progress))
        }
        Method::Arrhenius => (Core::Backbone, Vec::new()),
    };

    let measured_rates = distinct(curves.iter().map(|curve| curve.rate));
    let measured_temperatures = distinct(curves.iter().map(|curve| curve.temperature));
    let tested = tested_range(curves, strains);
    let allow_rate_softening = settings.allow_rate_softening;
    let law =
        Law { core, backbone, tested, measured_rates, measured_temperatures, allow_rate_softening };
    Ok(Trained { law, genetic_history })
}

/// The conditions that the curves cover between the trusted `strains`.
pub fn tested_range(curves: &[SmoothCurve], strains: Interval) -> Range {
    Range {
        strain: strains,
        rate: Interval::around(curves.iter().map(|curve| curve.rate)),
        temperature: Interval::around(curves.iter().map(|curve| curve.temperature)),
    }
}
