//! What a method fits, before the continuation rules wrap it.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::arrhenius::Arrhenius;
use super::network::Architecture;
use super::scaling::Scaling;

/// A trained network from conditions to stress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkLaw {
    /// Its hidden layers.
    pub architecture: Architecture,
    /// Its variables.
    pub scaling: Scaling,
    /// In the order that [`Architecture`] describes.
    pub weights: Vec<f64>,
}

/// The fitted function within the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Core {
    /// The Arrhenius backbone itself.
    Backbone,
    /// `ga-bpnn` or `bpnn`.
    Network(NetworkLaw),
}

impl Core {
    /// ln stress with the shape `[rates][strains]`.
    pub(super) fn ln_stress_plane(
        &self,
        backbone: &Arrhenius,
        strains: &[f64],
        rates: &[f64],
        temperature: f64,
    ) -> Array2<f64> {
        match self {
            Self::Backbone => backbone.ln_stress_plane(strains, rates, temperature),
            Self::Network(NetworkLaw { architecture, scaling, weights }) => {
                let outputs = architecture
                    .outputs(weights, &scaling.plane_inputs(strains, rates, temperature));
                let ln_stress =
                    |(rate, strain)| scaling.ln_stress(outputs[rate * strains.len() + strain]);
                Array2::from_shape_fn((rates.len(), strains.len()), ln_stress)
            }
        }
    }
}
