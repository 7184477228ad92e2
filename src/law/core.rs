//! What a method fits, before the continuation rules wrap it.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Law;
use super::arrhenius::Arrhenius;
use super::hensel_spittel::HenselSpittel;
use super::hybrid::Hybrid;
use super::johnson_cook::JohnsonCook;
use super::network::Architecture;
use super::scaling::Scaling;
use super::table::TableLaw;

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
    /// `hybrid`.
    Hybrid(Hybrid),
    /// `ga-bpnn` or `bpnn`.
    Network(NetworkLaw),
    /// `arrhenius`.
    Arrhenius(Arrhenius),
    /// `hensel-spittel`.
    HenselSpittel(HenselSpittel),
    /// `johnson-cook`.
    JohnsonCook(JohnsonCook),
    /// `table-log` or `table-linear`.
    Table(TableLaw),
}

impl Core {
    /// A table kinks at each measured rate and temperature; every other core is smooth.
    pub(crate) fn is_table(&self) -> bool {
        matches!(self, Self::Table(_))
    }
}

impl Law {
    /// The core's ln stress, with the shape `[rates][strains]`.
    pub(super) fn core_plane(
        &self,
        strains: &[f64],
        rates: &[f64],
        temperature: f64,
    ) -> Array2<f64> {
        let pointwise = |ln_stress: &dyn Fn(f64, f64) -> f64| {
            Array2::from_shape_fn((rates.len(), strains.len()), |(rate, strain)| {
                ln_stress(strains[strain], rates[rate])
            })
        };
        match &self.core {
            Core::Hybrid(hybrid) => {
                hybrid.ln_stress_plane(&self.backbone, &self.kernel, strains, rates, temperature)
            }
            Core::Arrhenius(law) => law.ln_stress_plane(strains, rates, temperature),
            Core::HenselSpittel(law) => {
                pointwise(&|strain, rate| law.ln_stress(strain, rate, temperature))
            }
            Core::JohnsonCook(law) => {
                pointwise(&|strain, rate| law.ln_stress(strain, rate, temperature))
            }
            Core::Table(table) => table.ln_stress_plane(strains, rates, temperature),
            Core::Network(NetworkLaw { architecture, scaling, weights }) => {
                let outputs = architecture
                    .outputs(weights, &scaling.plane_inputs(strains, rates, temperature));
                let ln_stress =
                    |(rate, strain)| scaling.ln_stress(outputs[rate * strains.len() + strain]);
                Array2::from_shape_fn((rates.len(), strains.len()), ln_stress)
            }
        }
    }
}
