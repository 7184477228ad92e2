//! Training a network: its least squares, its genetic start and its regularisation.

use rand::Rng;

use super::scaling::Scaling;
use super::{Architecture, BLOCK, InputBlock, input_blocks};
use crate::data::curves::resample::Sample;
use crate::fit::assumptions::SPECIMEN_SCATTER;
use crate::fit::optimise::genetic::{Evolution, GeneticSettings, evolve};
use crate::fit::optimise::levenberg::{LeastSquares, Regularisation};
use crate::fit::optimise::normal_equations::NormalEquations;

/// The Jacobian is built in this many parts, whatever the thread count, and summed in order.
const PARTS: usize = 4;
/// The genetic algorithm judges by at most twice this many points. It only finds the broad trend, which
/// more points would not change.
const GENETIC_POINTS: usize = 320;

/// Makes a network's outputs match targets.
pub struct NetworkFit<'a> {
    /// The network.
    pub architecture: &'a Architecture,
    /// Its inputs.
    pub inputs: Vec<InputBlock>,
    /// One per point, without padding.
    pub targets: Vec<f64>,
}

impl<'a> NetworkFit<'a> {
    /// Fits the samples' stresses.
    pub fn of_stress(
        architecture: &'a Architecture,
        scaling: &Scaling,
        samples: &[Sample],
    ) -> Self {
        let targets = samples.iter().map(|sample| scaling.target(sample.stress)).collect();
        Self { architecture, inputs: scaling.inputs(samples), targets }
    }

    fn blocks_per_part(&self) -> usize {
        self.inputs.len().div_ceil(PARTS)
    }

    /// Starting weights from the genetic algorithm. `on_generation` is called once for each.
    pub fn genetic_start(
        &self,
        settings: &GeneticSettings,
        random: &mut impl Rng,
        on_generation: impl FnMut(),
    ) -> Evolution {
        // An odd stride does not fall on the same strains of every curve.
        let stride = (self.targets.len() / GENETIC_POINTS) | 1;
        let chosen = || (0..self.targets.len()).step_by(stride);
        let few = Self {
            architecture: self.architecture,
            inputs: input_blocks(
                chosen().map(|i| self.inputs[i / BLOCK].map(|lanes| lanes[i % BLOCK])),
            ),
            targets: chosen().map(|i| self.targets[i]).collect(),
        };
        let error = |weights: &[f64]| few.mean_squared_error(weights);
        evolve(settings, self.architecture.weight_count(), error, random, on_generation)
    }

    /// Of the scaled output.
    pub fn mean_squared_error(&self, weights: &[f64]) -> f64 {
        self.squared_error(weights) / self.targets.len() as f64
    }
}

impl LeastSquares for NetworkFit<'_> {
    fn residual_count(&self) -> usize {
        self.targets.len()
    }

    fn squared_error(&self, weights: &[f64]) -> f64 {
        let outputs = self.architecture.outputs(weights, &self.inputs);
        outputs.iter().zip(&self.targets).map(|(output, target)| (output - target).powi(2)).sum()
    }

    fn parts(&self) -> usize {
        self.inputs.len().div_ceil(self.blocks_per_part())
    }

    fn linearise(&self, weights: &[f64], part: usize, equations: &mut NormalEquations) {
        let blocks = self.blocks_per_part();
        let inputs = self.inputs.chunks(blocks).nth(part).unwrap_or_default();
        let targets = &self.targets[part * blocks * BLOCK..];
        equations.set(inputs.len() * BLOCK, |jacobian| {
            let outputs = self.architecture.outputs_and_jacobian(weights, inputs, jacobian);
            outputs.iter().zip(targets).map(|(output, target)| output - target).collect()
        });
    }
}

/// The regularisation of Zhou et al. (2018), for a network with logarithmic variables.
///
/// Resampled curves look noiseless. Without a floor under the noise, the evidence rule would drop
/// the decay until the network swings wildly between them.
pub fn bayesian(scaling: &Scaling, samples: &[Sample]) -> Regularisation {
    let stress = samples[0].stress;
    Regularisation::Bayesian {
        least_noise: scaling.target(stress * (1.0 + SPECIMEN_SCATTER)) - scaling.target(stress),
    }
}
