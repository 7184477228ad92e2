//! The one network implementation: three inputs, tanh hidden layers and a linear output.

pub mod scaling;
pub mod training;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::vector::tanh;

/// Points that pass through the network together.
pub const BLOCK: usize = 8;

/// Strain, rate and temperature.
pub const INPUTS: usize = 3;

/// Network inputs in blocks, with the shape `[blocks][INPUTS][BLOCK]`. The last is padded with zeros.
pub type InputBlock = [[f64; BLOCK]; INPUTS];

/// Packs points into blocks.
pub fn input_blocks(points: impl IntoIterator<Item = [f64; INPUTS]>) -> Vec<InputBlock> {
    let mut blocks = Vec::new();
    for (index, point) in points.into_iter().enumerate() {
        if index % BLOCK == 0 {
            blocks.push(InputBlock::default());
        }
        for (lanes, value) in blocks[index / BLOCK].iter_mut().zip(point) {
            lanes[index % BLOCK] = value;
        }
    }
    blocks
}

/// The sizes of the hidden layers.
///
/// Weights are one flat list: layer by layer, neuron by neuron, the bias and then one weight
/// per input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Architecture(pub Vec<usize>);

/// Where one layer's inputs, outputs and weights begin in the flat lists.
#[derive(Clone, Copy)]
struct Layer {
    inputs: usize,
    neurons: usize,
    first_input: usize,
    first_weight: usize,
}

impl Layer {
    fn first_output(self) -> usize {
        self.first_input + self.inputs
    }

    fn first_weight_of(self, neuron: usize) -> usize {
        self.first_weight + neuron * (self.inputs + 1)
    }
}

impl Architecture {
    fn layers(&self) -> Vec<Layer> {
        let mut next = Layer { inputs: INPUTS, neurons: 0, first_input: 0, first_weight: 0 };
        let advance = |&neurons: &usize| {
            let layer = Layer { neurons, ..next };
            next.inputs = neurons;
            next.first_input = layer.first_output();
            next.first_weight = layer.first_weight_of(neurons);
            layer
        };
        self.0.iter().chain(&[1]).map(advance).collect()
    }

    fn unit_count(&self) -> usize {
        INPUTS + self.0.iter().sum::<usize>() + 1
    }

    /// Biases included.
    pub fn weight_count(&self) -> usize {
        self.layers().iter().map(|layer| layer.neurons * (layer.inputs + 1)).sum()
    }

    /// The output for every point of the blocks, padding included.
    pub fn outputs(&self, weights: &[f64], blocks: &[InputBlock]) -> Vec<f64> {
        dispatch!(Level::new(), simd => self.run(simd, weights, blocks, None))
    }

    /// As [`outputs`](Self::outputs), filling `jacobian` (shape `[weights][points]`) with each
    /// output's derivative by each weight.
    pub fn outputs_and_jacobian(
        &self,
        weights: &[f64],
        blocks: &[InputBlock],
        jacobian: &mut [f64],
    ) -> Vec<f64> {
        dispatch!(Level::new(), simd => self.run(simd, weights, blocks, Some(jacobian)))
    }

    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        weights: &[f64],
        blocks: &[InputBlock],
        mut jacobian: Option<&mut [f64]>,
    ) -> Vec<f64> {
        let layers = self.layers();
        let points = blocks.len() * BLOCK;
        let mut units = vec![f64x8::splat(simd, 0.0); self.unit_count()];
        let mut sensitivities = units.clone();
        let mut outputs = Vec::with_capacity(points);
        for block in blocks {
            for (unit, lanes) in units.iter_mut().zip(block) {
                *unit = f64x8::load_array_ref(simd, lanes);
            }
            forward(simd, &layers, weights, &mut units);
            if let Some(jacobian) = &mut jacobian {
                backward(
                    simd,
                    &layers,
                    weights,
                    &units,
                    &mut sensitivities,
                    &mut jacobian[outputs.len()..],
                    points,
                );
            }
            outputs.extend_from_slice(units[units.len() - 1].as_slice());
        }
        outputs
    }
}

impl std::fmt::Display for Architecture {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{INPUTS}-")?;
        self.0.iter().try_for_each(|neurons| write!(out, "{neurons}-"))?;
        write!(out, "1")
    }
}

#[inline(always)]
fn forward<S: Simd>(simd: S, layers: &[Layer], weights: &[f64], units: &mut [f64x8<S>]) {
    for (depth, layer) in layers.iter().enumerate() {
        let (inputs, outputs) = units[layer.first_input..].split_at_mut(layer.inputs);
        let outputs = &mut outputs[..layer.neurons];
        let rows = weights[layer.first_weight..].chunks_exact(layer.inputs + 1);
        for (output, row) in outputs.iter_mut().zip(rows) {
            let mut sum = f64x8::splat(simd, row[0]);
            for (input, &weight) in inputs.iter().zip(&row[1..]) {
                sum = input.mul_add(weight, sum);
            }
            *output = sum;
        }
        if depth + 1 < layers.len() {
            for output in outputs {
                *output = tanh(*output);
            }
        }
    }
}

/// Back-propagation. `sensitivities` is d output / d (each neuron's weighted sum).
#[inline(always)]
fn backward<S: Simd>(
    simd: S,
    layers: &[Layer],
    weights: &[f64],
    units: &[f64x8<S>],
    sensitivities: &mut [f64x8<S>],
    jacobian: &mut [f64],
    stride: usize,
) {
    sensitivities.fill(f64x8::splat(simd, 0.0));
    sensitivities[units.len() - 1] = f64x8::splat(simd, 1.0);
    for layer in layers.iter().rev() {
        for neuron in 0..layer.neurons {
            let (sensitivity, bias) =
                (sensitivities[layer.first_output() + neuron], layer.first_weight_of(neuron));
            sensitivity.store_slice(&mut jacobian[bias * stride..][..BLOCK]);
            for input in 0..layer.inputs {
                let (unit, weight) = (layer.first_input + input, bias + 1 + input);
                (sensitivity * units[unit]).store_slice(&mut jacobian[weight * stride..][..BLOCK]);
                sensitivities[unit] = sensitivity.mul_add(weights[weight], sensitivities[unit]);
            }
        }
        for unit in layer.first_input..layer.first_output() {
            sensitivities[unit] *= (-units[unit]).mul_add(units[unit], 1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::common::numeric::linear;

    #[test]
    fn one_neuron_is_the_c_librarys_tanh() {
        let x = linear(-30.0, 30.0, 4001);
        let blocks = input_blocks(x.iter().map(|&x| [x, 0.0, 0.0]));
        let outputs = Architecture(vec![1]).outputs(&[0.0, 1.0, 0.0, 0.0, 0.0, 1.0], &blocks);
        for (x, output) in x.iter().zip(outputs) {
            assert_abs_diff_eq!(output, x.tanh(), epsilon = 1e-15);
        }
    }

    #[test]
    fn the_papers_networks_have_316_and_61_weights() {
        assert_eq!(Architecture(vec![15, 15]).weight_count(), 316);
        assert_eq!(Architecture(vec![12]).weight_count(), 61);
    }

    #[test]
    fn back_propagation_agrees_with_differences() {
        let network = Architecture(vec![4, 3]);
        let weights: Vec<f64> =
            (0..network.weight_count()).map(|i| (1.7 * i as f64).sin()).collect();
        let blocks = input_blocks((0..16).map(f64::from).map(|i| [i.sin(), i.cos(), 0.1 * i]));
        let mut jacobian = vec![0.0; weights.len() * 16];
        network.outputs_and_jacobian(&weights, &blocks, &mut jacobian);
        for (weight, derivatives) in jacobian.chunks(16).enumerate() {
            let [less, more] = [-1e-6, 1e-6].map(|step| {
                let mut moved = weights.clone();
                moved[weight] += step;
                network.outputs(&moved, &blocks)
            });
            for point in 0..16 {
                assert_abs_diff_eq!(
                    derivatives[point],
                    (more[point] - less[point]) / 2e-6,
                    epsilon = 1e-8
                );
            }
        }
    }
}
