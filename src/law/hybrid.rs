//! The hybrid law: ln stress = backbone + mean of small networks + a kernel term on what remains.

use faer::MatRef;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::arrhenius::{series, strain_basis};
use super::backbone::Backbone;
use super::kernel::Kernel;
use super::network::Architecture;
use super::scaling::Scaling;
use crate::model::Range;

/// What remains of each curve is a series of this many terms in strain: enough for a
/// recrystallisation peak, too few for noise.
pub const STRAIN_TERMS: usize = 9;

/// Networks that each learned the backbone's error in ln stress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    /// Of every member.
    pub architecture: Architecture,
    /// Of the inputs.
    pub scaling: Scaling,
    /// The change in ln stress that an output of 1 stands for.
    pub amplitude: f64,
    /// Each member's weights.
    pub members: Vec<Vec<f64>>,
    /// Inputs are clamped to this: a network means nothing beyond its data.
    pub range: Range,
}

impl Ensemble {
    /// The members' mean, with the shape `[rates][strains]`.
    pub fn plane(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let rates: Vec<f64> = rates.iter().map(|&rate| self.range.rate.clamp(rate)).collect();
        let inputs =
            self.scaling.plane_inputs(strains, &rates, self.range.temperature.clamp(temperature));
        let mut sum = Array2::zeros((rates.len(), strains.len()));
        for weights in &self.members {
            let outputs = self.architecture.outputs(weights, &inputs);
            sum.iter_mut().zip(outputs).for_each(|(sum, output)| *sum += output);
        }
        sum * (self.amplitude / self.members.len() as f64)
    }
}

/// The corrections to the backbone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hybrid {
    /// The broad correction.
    pub ensemble: Ensemble,
    /// For each tested condition, the series in strain that its covariance multiplies.
    pub remainders: Vec<[f64; STRAIN_TERMS]>,
}

impl Hybrid {
    /// ln stress with the shape `[rates][strains]`.
    pub(super) fn ln_stress_plane(
        &self,
        backbone: &Backbone,
        kernel: &Kernel,
        strains: &[f64],
        rates: &[f64],
        temperature: f64,
    ) -> Array2<f64> {
        let mut plane = backbone.ln_stress_plane(strains, rates, temperature)
            + self.ensemble.plane(strains, rates, temperature);
        let bases: Vec<[f64; STRAIN_TERMS]> = strains
            .iter()
            .map(|&strain| strain_basis(self.ensemble.range.strain, strain))
            .collect();
        let weights = kernel.covariances(&kernel.sites_at(backbone, rates, temperature));
        let remainders = self.remainders.as_flattened();
        let terms =
            MatRef::from_column_major_slice(remainders, STRAIN_TERMS, self.remainders.len())
                * weights;
        for (rate, mut row) in plane.rows_mut().into_iter().enumerate() {
            let coefficients = terms.col_as_slice(rate);
            row.iter_mut()
                .zip(&bases)
                .for_each(|(value, basis)| *value += series(coefficients, basis));
        }
        plane
    }
}
