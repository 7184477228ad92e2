//! How physical quantities become a network's inputs and output.

use serde::{Deserialize, Serialize};

use super::arrhenius::coldness;
use super::network::{INPUTS, InputBlock, input_blocks};
use crate::curves::Sample;
use crate::model::Interval;

/// The two papers' choices of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variables {
    /// ln strain, ln rate and 1/T to ln stress, each scaled to -1..1.
    Logarithmic,
    /// Strain, rate and temperature to stress, each scaled to 0..1.
    Plain,
}

impl Variables {
    /// `axis` 3 is stress.
    fn transform(self, axis: usize, x: f64) -> f64 {
        match (self, axis) {
            (Self::Plain, _) => x,
            (Self::Logarithmic, 2) => coldness(x),
            (Self::Logarithmic, _) => x.ln(),
        }
    }

    fn lowest(self) -> f64 {
        match self {
            Self::Logarithmic => -1.0,
            Self::Plain => 0.0,
        }
    }
}

/// A network with plain variables can predict a negative stress. It is floored at this share of
/// the least measured one.
const FLOOR_SHARE: f64 = 0.5;

/// The variables, and the extent of each over the training samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    variables: Variables,
    /// Of the transformed strain, rate, temperature and stress.
    pub(super) extents: [Interval; 4],
}

impl Scaling {
    /// Scales to the extent of `samples`.
    pub fn of(samples: &[Sample], variables: Variables) -> Self {
        let extent = |axis: usize| {
            let values = samples.iter().map(|s| [s.strain, s.rate, s.temperature, s.stress][axis]);
            Interval::around(values.map(|x| variables.transform(axis, x)))
        };
        Self { variables, extents: std::array::from_fn(extent) }
    }

    fn scale(&self, axis: usize, x: f64) -> f64 {
        let (extent, lowest) = (self.extents[axis], self.variables.lowest());
        if extent.width() == 0.0 {
            return 0.0;
        }
        lowest + (1.0 - lowest) * (self.variables.transform(axis, x) - extent.min) / extent.width()
    }

    /// The samples' inputs.
    pub fn inputs(&self, samples: &[Sample]) -> Vec<InputBlock> {
        let point = |s: &Sample| {
            [self.scale(0, s.strain), self.scale(1, s.rate), self.scale(2, s.temperature)]
        };
        input_blocks(samples.iter().map(point))
    }

    /// The inputs of a plane with the shape `[rates][strains]`.
    pub fn plane_inputs(
        &self,
        strains: &[f64],
        rates: &[f64],
        temperature: f64,
    ) -> Vec<InputBlock> {
        let strains: Vec<f64> = strains.iter().map(|&strain| self.scale(0, strain)).collect();
        let temperature = self.scale(2, temperature);
        let rates = rates.iter().map(|&rate| self.scale(1, rate));
        input_blocks(
            rates.flat_map(|rate| strains.iter().map(move |&strain| [strain, rate, temperature])),
        )
    }

    /// The output that stands for `stress`.
    pub fn target(&self, stress: f64) -> f64 {
        self.scale(INPUTS, stress)
    }

    /// ln of the stress that `output` stands for.
    pub fn ln_stress(&self, output: f64) -> f64 {
        let (extent, lowest) = (self.extents[INPUTS], self.variables.lowest());
        let value = extent.min + (output - lowest) / (1.0 - lowest) * extent.width();
        match self.variables {
            Variables::Logarithmic => value,
            Variables::Plain => value.max(FLOOR_SHARE * extent.min).ln(),
        }
    }
}
