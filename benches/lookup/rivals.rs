//! What a user would call instead. Each gives stress and its three derivatives.

use flowstress::Model;
use flowstress::units::ABSOLUTE_ZERO;
use interpn::MultilinearRegular;
use rand::RngExt;

/// The model's stresses on a regular 32 x 64 x 64 grid of temperature, ln rate and strain.
pub struct RegularGrid {
    starts: [f64; 3],
    steps: [f64; 3],
    stresses: Vec<f64>,
}

impl RegularGrid {
    const SHAPE: [usize; 3] = [32, 64, 64];

    pub fn of(model: &Model) -> Self {
        let [strain, rate, temperature] = model.tested.intervals();
        let ends = [
            (temperature.min, temperature.max),
            (rate.min.ln(), rate.max.ln()),
            (strain.min, strain.max),
        ];
        let starts = ends.map(|(start, _)| start);
        let steps: [f64; 3] =
            std::array::from_fn(|i| (ends[i].1 - ends[i].0) / (Self::SHAPE[i] - 1) as f64);
        let nodes = |axis: usize| {
            (0..Self::SHAPE[axis]).map(move |i| starts[axis] + steps[axis] * i as f64)
        };
        let stresses = nodes(0)
            .flat_map(|t| {
                nodes(1)
                    .flat_map(move |r| nodes(2).map(move |e| model.volume.stress(e, r.exp(), t)))
            })
            .collect();
        Self { starts, steps, stresses }
    }

    pub fn interpolator(&self) -> impl Fn(f64, f64, f64) -> [f64; 4] {
        let grid = MultilinearRegular::<f64, 3>::new(
            std::hint::black_box(Self::SHAPE),
            self.starts,
            self.steps,
            &self.stresses,
        )
        .unwrap();
        move |strain, rate, temperature| {
            let point = [temperature, rate.ln(), strain];
            let [by_temperature, by_ln_rate, by_strain] = grid.interp_one_grad(point).unwrap();
            [grid.interp_one(point).unwrap(), by_strain, by_ln_rate / rate, by_temperature]
        }
    }
}

/// A 3-15-15-1 tanh network with one backward pass for the derivatives. Its cost does not depend
/// on what it has learned, so the weights are random.
pub fn network(random: &mut impl RngExt) -> impl Fn(f64, f64, f64) -> [f64; 4] + 'static {
    const HIDDEN: usize = 15;
    let mut layer = || -> [f64; HIDDEN] { std::array::from_fn(|_| random.random_range(-0.5..0.5)) };
    let first: [_; 3] = std::array::from_fn(|_| layer());
    let second: [_; HIDDEN] = std::array::from_fn(|_| layer());
    let (first_bias, second_bias, last) = (layer(), layer(), layer());
    let dot =
        |a: &[f64; HIDDEN], b: &[f64; HIDDEN]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let activate = |mut sums: [f64; HIDDEN], inputs: &[f64], weights: &[[f64; HIDDEN]]| {
        for (input, row) in inputs.iter().zip(weights) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
        }
        sums.map(f64::tanh)
    };
    move |strain, rate, temperature| {
        let inverse_rt = 1000.0 / (temperature - ABSOLUTE_ZERO);
        let one = activate(first_bias, &[0.5 * strain.ln(), 0.3 * rate.ln(), inverse_rt], &first);
        let two = activate(second_bias, &one, &second);
        let stress = (4.0 + dot(&two, &last)).exp();
        let back_two = std::array::from_fn(|i| last[i] * (1.0 - two[i] * two[i]));
        let back_one =
            std::array::from_fn(|i| dot(&second[i], &back_two) * (1.0 - one[i] * one[i]));
        let [e, r, t] = first.each_ref().map(|row| stress * dot(row, &back_one));
        [stress, 0.5 * e / strain, 0.3 * r / rate, -t * inverse_rt * inverse_rt / 1000.0]
    }
}

/// (A + B e^n)(1 + C ln r)(1 - T*^m), with two powers and one logarithm.
pub fn johnson_cook([a, b, n, c, m]: [f64; 5]) -> impl Fn(f64, f64, f64) -> [f64; 4] {
    const ROOM: f64 = 20.0;
    const MELTING: f64 = 1660.0;
    move |strain, rate, temperature| {
        let power = b * strain.powf(n);
        let softening = ((temperature - ROOM) / (MELTING - ROOM)).powf(m);
        let (hardening, viscous, thermal) = (a + power, 1.0 + c * rate.ln(), 1.0 - softening);
        [
            hardening * viscous * thermal,
            n * power / strain * viscous * thermal,
            hardening * c / rate * thermal,
            -hardening * viscous * m * softening / (temperature - ROOM),
        ]
    }
}
