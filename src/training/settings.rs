//! The methods, and the settings that decide a law.

use serde::{Deserialize, Serialize};

use super::Assumptions;
use super::genetic::GeneticSettings;
use crate::Result;
use crate::error::require;
use crate::law::network::Architecture;
use crate::model::Interval;

/// Levenberg-Marquardt's cost grows with the cube of this.
const MAX_WEIGHTS: usize = 5000;
const MAX_EPOCHS: usize = 100_000;

/// A way to fit a law.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// An Arrhenius backbone, corrected by an ensemble of GA-BPNNs and a kernel term
    #[default]
    Hybrid,
    /// A 3-15-15-1 network, started by a genetic algorithm, with Bayesian regularisation
    GaBpnn,
    /// A plain 3-12-1 network, as published
    Bpnn,
    /// The strain-compensated sinh (Zener-Hollomon) law
    Arrhenius,
    /// The nine-coefficient Hensel-Spittel law
    HenselSpittel,
    /// The Johnson-Cook law
    JohnsonCook,
    /// The curves themselves, interpolated as in a DEFORM log table
    TableLog,
    /// The curves themselves, interpolated linearly
    TableLinear,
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
    /// The beta transus of a titanium alloy, C.
    pub transus: Option<f64>,
    /// Where the alloy begins to melt, C.
    pub solidus: Option<f64>,
}

impl Method {
    /// Every method.
    pub fn all() -> &'static [Self] {
        clap::ValueEnum::value_variants()
    }

    /// Its hidden layers and its most epochs, if it has a network.
    fn network(self) -> Option<(&'static [usize], usize)> {
        match self {
            Self::Hybrid => Some((&[6], 50)),
            Self::GaBpnn => Some((&[15, 15], 300)),
            Self::Bpnn => Some((&[12], 580)),
            _ => None,
        }
    }

    /// Its genetic algorithm, if it has one.
    pub fn genetic(self) -> Option<GeneticSettings> {
        match self {
            // The members of the ensemble are each other's restarts.
            Self::Hybrid => Some(GeneticSettings { restarts: 0, ..GeneticSettings::default() }),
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

    /// These settings for another method, without those that it has no use for.
    pub fn for_method(&self, method: Method) -> Self {
        if method == self.method {
            return self.clone();
        }
        Self { method, hidden: None, epochs: None, genetic: None, ..self.clone() }
    }

    pub(super) fn recipe(&self) -> Recipe {
        Recipe {
            architecture: self.architecture().unwrap_or(Architecture(Vec::new())),
            genetic: self.genetic.clone().or(self.method.genetic()).unwrap_or_default(),
            epochs: self.epochs.or(self.method.network().map(|(_, epochs)| epochs)).unwrap_or(0),
            seed: self.seed,
        }
    }

    /// Refuses a transus or a solidus that these tests contradict.
    pub(super) fn check_phases(&self, tested: Interval) -> Result<()> {
        if let Some(transus) = self.transus {
            require!(
                (400.0..=1200.0).contains(&transus),
                "--transus is {transus}; give a titanium alloy's beta transus in C, from 400 to 1200"
            );
        }
        if let Some(solidus) = self.solidus {
            let least = tested.max + 5.0;
            require!(
                (least..=4000.0).contains(&solidus),
                "--solidus is {solidus}, and the hottest test is at {} C; give it in C, from {least} to 4000",
                tested.max
            );
        }
        Ok(())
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

/// How to train a network, with the method's defaults filled in.
pub(super) struct Recipe {
    pub architecture: Architecture,
    pub genetic: GeneticSettings,
    pub epochs: usize,
    pub seed: u64,
}
