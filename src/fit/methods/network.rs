//! One network from conditions to stress, by the recipes of Zhou et al. (2018) and of Guo et al. (2013).

use std::ops::ControlFlow;

use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Core, CoreLaw, Definition, NetworkDefaults, Plane, Training};
use crate::common::Result;
use crate::common::progress::{OnProgress, Progress};
use crate::fit::network::Architecture;
use crate::fit::network::scaling::{Scaling, Variables};
use crate::fit::network::training::{NetworkFit, bayesian};
use crate::fit::optimise::levenberg::{Epoch, Regularisation, minimise};
use crate::fit::soundness::Soundness;

pub const GA_BPNN: Definition = Definition {
    name: "ga-bpnn",
    description: "A 3-15-15-1 network, started by a genetic algorithm, with Bayesian \
                  regularisation",
    network: Some(NetworkDefaults { hidden: &[15, 15], epochs: 300, genetic_restarts: Some(2) }),
    fit: fit_ga_bpnn,
};

pub const BPNN: Definition = Definition {
    name: "bpnn",
    description: "A plain 3-12-1 network, as published",
    network: Some(NetworkDefaults { hidden: &[12], epochs: 580, genetic_restarts: None }),
    fit: fit_bpnn,
};

/// Training ends at this sum of squared errors, as in Zhou et al.
const GOAL_SQUARED_ERROR: f64 = 1e-4;

/// A trained network from conditions to stress.
#[derive(Clone, Debug, PartialEq)]
pub struct NetworkLaw {
    /// Its hidden layers.
    pub architecture: Architecture,
    /// Its variables.
    pub scaling: Scaling,
    /// In the order that [`Architecture`] describes.
    pub weights: Vec<f64>,
}

impl CoreLaw for NetworkLaw {
    fn ln_stress(&self, Plane { strains, rates, temperature, .. }: Plane) -> Array2<f64> {
        let Self { architecture, scaling, weights } = self;
        let outputs =
            architecture.outputs(weights, &scaling.plane_inputs(strains, rates, temperature));
        let ln_stress = |(rate, strain)| scaling.ln_stress(outputs[rate * strains.len() + strain]);
        Array2::from_shape_fn((rates.len(), strains.len()), ln_stress)
    }

    fn check(&self, _: usize) -> Soundness {
        self.scaling.check(&self.architecture, &self.weights)
    }
}

fn report_until_goal(progress: OnProgress, epochs: usize) -> impl FnMut(Epoch) -> ControlFlow<()> {
    move |epoch| {
        progress(Progress { stage: "Levenberg-Marquardt", done: epoch.number, total: epochs });
        if epoch.squared_error <= GOAL_SQUARED_ERROR {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

/// Zhou et al.: logarithmic variables, a genetic start, then Bayesian regularisation.
fn fit_ga_bpnn(training: &mut Training) -> Result<Core> {
    let Training { samples, ref architecture, ref genetic, epochs, seed, progress, .. } = *training;
    let scaling = Scaling::of(samples, Variables::Logarithmic);
    let fit = NetworkFit::of_stress(architecture, &scaling, samples);
    let total = (genetic.restarts + 1) * genetic.generations;
    let mut step = Progress { stage: "genetic algorithm", done: 0, total };
    let start = fit.genetic_start(genetic, &mut ChaCha8Rng::seed_from_u64(seed), || {
        step.done += 1;
        progress(step);
    });
    training.genetic_history = start.history;
    let regularisation = bayesian(&scaling, samples);
    let weights =
        minimise(&fit, start.weights, regularisation, epochs, report_until_goal(progress, epochs));
    Ok(Core::Network(NetworkLaw { architecture: architecture.clone(), scaling, weights }))
}

/// Guo et al.: plain variables scaled to 0..1, a random start, and no regularisation.
fn fit_bpnn(training: &mut Training) -> Result<Core> {
    let Training { samples, ref architecture, epochs, seed, progress, .. } = *training;
    let scaling = Scaling::of(samples, Variables::Plain);
    let fit = NetworkFit::of_stress(architecture, &scaling, samples);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let start = (0..architecture.weight_count()).map(|_| random.random_range(-1.0..1.0)).collect();
    let weights =
        minimise(&fit, start, Regularisation::None, epochs, report_until_goal(progress, epochs));
    Ok(Core::Network(NetworkLaw { architecture: architecture.clone(), scaling, weights }))
}
