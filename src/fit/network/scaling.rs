//! How physical quantities become a network's inputs and output.

use super::{Architecture, INPUTS, InputBlock, input_blocks};
use crate::data::curves::resample::Sample;
use crate::fit::soundness::{Soundness, sound};
use crate::runtime::model::Interval;
use crate::runtime::units::inverse_rt;

/// The variables of Zhou et al. (2018), and of Guo et al. (2013).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
            (Self::Logarithmic, 2) => inverse_rt(x),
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

/// The variables, and the extent of each over the training samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    /// Which they are.
    pub variables: Variables,
    /// Of the transformed strain, rate, temperature and stress.
    pub extents: [Interval; 4],
    /// With plain variables a network can predict a negative stress. It is floored at this share of
    /// the least measured one.
    pub floor_share: f64,
}

impl Scaling {
    /// Scales to the extent of `samples`.
    pub fn of(samples: &[Sample], variables: Variables) -> Self {
        let extent = |axis: usize| {
            let values = samples.iter().map(|s| [s.strain, s.rate, s.temperature, s.stress][axis]);
            Interval::around(values.map(|x| variables.transform(axis, x)))
        };
        Self { variables, extents: std::array::from_fn(extent), floor_share: 0.5 }
    }

    fn scale(&self, axis: usize, x: f64) -> f64 {
        let (extent, lowest) = (self.extents[axis], self.variables.lowest());
        if extent.width() == 0.0 {
            return 0.0;
        }
        lowest + (1.0 - lowest) * (self.variables.transform(axis, x) - extent.min) / extent.width()
    }

    /// Requires `weights` to make a network of this scaling that can be evaluated.
    pub fn check(&self, architecture: &Architecture, weights: &[f64]) -> Soundness {
        // Each neuron has a weight at least. That is tested first, so that the count cannot overflow.
        let neurons = architecture.0.iter().copied().fold(0, usize::saturating_add);
        sound(
            neurons < weights.len() && architecture.weight_count() == weights.len(),
            "a network whose weights do not fit its layers",
        )?;
        sound(
            self.extents.iter().all(|extent| extent.min <= extent.max),
            "a network whose scaling is upside down",
        )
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
            Variables::Plain => value.max(self.floor_share * extent.min).ln(),
        }
    }
}
