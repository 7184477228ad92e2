//! The hybrid law: ln stress = backbone + mean of small networks + a kernel term on what remains.

use std::ops::ControlFlow;

use faer::linalg::solvers::{Solve, SolveLstsq};
use faer::{Mat, MatRef};
use ndarray::Array2;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Core, CoreLaw, Definition, NetworkDefaults, Plane, Training};
use crate::common::numeric::{graded_strains, mean};
use crate::common::progress::Progress;
use crate::common::{Result, Setting, error};
use crate::data::curves::resample::Sample;
use crate::data::curves::{Condition, SmoothCurve};
use crate::fit::backbone::Backbone;
use crate::fit::backbone::sinh::{series, strain_basis};
use crate::fit::network::Architecture;
use crate::fit::network::scaling::{Scaling, Variables};
use crate::fit::network::training::NetworkFit;
use crate::fit::optimise::levenberg::{Prior, Regularisation, minimise};
use crate::fit::soundness::{Soundness, check_range, sound};
use crate::runtime::model::Range;

pub const HYBRID: Definition = Definition {
    name: "hybrid",
    description: "An Arrhenius backbone, corrected by an ensemble of GA-BPNNs and a kernel term",
    // The members of the ensemble are each other's restarts.
    network: Some(NetworkDefaults { hidden: &[6], epochs: 50, genetic_restarts: Some(0) }),
    fit,
};

/// What remains of each curve is a series of this many terms in strain: enough for a
/// recrystallisation peak, too few for noise.
pub const STRAIN_TERMS: usize = 9;

/// Networks that each learned the backbone's error in ln stress.
#[derive(Clone, Debug, PartialEq)]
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
#[derive(Clone, Debug, PartialEq)]
pub struct Hybrid {
    /// The broad correction.
    pub ensemble: Ensemble,
    /// For each tested condition, the series in strain that its covariance multiplies.
    pub remainders: Vec<[f64; STRAIN_TERMS]>,
}

impl CoreLaw for Hybrid {
    fn check(&self, conditions: usize) -> Soundness {
        let Ensemble { architecture, scaling, members, range, .. } = &self.ensemble;
        check_range(range)?;
        sound(self.remainders.len() == conditions, "not one row of remainders for each test")?;
        sound(!members.is_empty(), "an ensemble without networks")?;
        members.iter().try_for_each(|weights| scaling.check(architecture, weights))
    }

    /// The kernel term fades by itself.
    fn reach(&self) -> (f64, f64) {
        (30.0, 0.15)
    }

    fn ln_stress(
        &self,
        Plane { strains, rates, temperature, backbone, kernel }: Plane,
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

const MEMBERS: u64 = 5;
/// Each curve is read at this many strains, and the networks see every `NETWORK_STRIDE`-th.
const STRAINS: usize = 64;
const NETWORK_STRIDE: usize = 9;
/// The weight decay, against one unit of squared error per curve. The networks can then follow
/// only what several curves agree on.
const DECAY_PER_CURVE: f64 = 1.0;

/// ln stress minus the backbone's at `strains`, averaged over the repeats at one condition. Beyond
/// its own strains a curve keeps its last departure.
fn departures(
    curves: &[SmoothCurve],
    condition: Condition,
    backbone: &Backbone,
    strains: &[f64],
) -> Vec<f64> {
    let Condition { temperature, rate } = condition;
    let departure = |curve: &SmoothCurve| -> Vec<f64> {
        let own: Vec<f64> = strains.iter().map(|&strain| curve.span().clamp(strain)).collect();
        let expected = backbone.ln_stress_plane(&own, &[rate], temperature);
        curve
            .held_stresses(strains)
            .into_iter()
            .zip(expected)
            .map(|(stress, expected)| stress.ln() - expected)
            .collect()
    };
    let repeats: Vec<_> = curves
        .iter()
        .filter(|curve| curve.temperature == temperature && curve.rate == rate)
        .map(departure)
        .collect();
    (0..strains.len()).map(|i| mean(repeats.iter().map(|repeat| repeat[i]))).collect()
}

/// The ensemble, and each member's genetic runs.
fn train_ensemble(
    training: &Training,
    strains: &[f64],
    departures: &[Vec<f64>],
) -> (Ensemble, Vec<Vec<f64>>) {
    let Training { conditions, tested: range, .. } = *training;
    let (mut samples, mut targets) = (Vec::new(), Vec::new());
    for (&Condition { temperature, rate }, departures) in conditions.iter().zip(departures) {
        for (&strain, &departure) in strains.iter().zip(departures).step_by(NETWORK_STRIDE) {
            samples.push(Sample { strain, rate, temperature, stress: departure.exp() });
            targets.push(departure);
        }
    }
    let amplitude = mean(targets.iter().map(|target| target * target)).sqrt().max(1e-12);
    targets.iter_mut().for_each(|target| *target /= amplitude);
    let scaling = Scaling::of(&samples, Variables::Logarithmic);
    let architecture = &training.architecture;
    let fit = NetworkFit { architecture, inputs: scaling.inputs(&samples), targets };
    let prior = Prior::decay(
        architecture.weight_count(),
        DECAY_PER_CURVE * (samples.len() / conditions.len()) as f64,
    );

    let member = |number: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(training.seed);
        random.set_stream(number);
        let start = fit.genetic_start(&training.genetic, &mut random, || ());
        let weights = minimise(
            &fit,
            start.weights,
            Regularisation::Fixed(prior.clone()),
            training.epochs,
            |_| ControlFlow::Continue(()),
        );
        (weights, start.history)
    };
    let (members, histories): (Vec<_>, Vec<_>) = (0..MEMBERS).into_par_iter().map(member).unzip();
    (
        Ensemble { architecture: architecture.clone(), scaling, amplitude, members, range },
        histories.concat(),
    )
}

fn fit(training: &mut Training) -> Result<Core> {
    let Training { curves, conditions, tested: range, backbone, kernel, progress, .. } = *training;
    progress(Progress { stage: "ensemble", done: 0, total: 1 });
    let strains = graded_strains(range.strain.min, range.strain.max, STRAINS);
    let departures: Vec<_> = conditions
        .iter()
        .map(|&condition| departures(curves, condition, backbone, &strains))
        .collect();
    let ensemble;
    (ensemble, training.genetic_history) = train_ensemble(training, &strains, &departures);

    let learned: Vec<_> =
        conditions.iter().map(|c| ensemble.plane(&strains, &[c.rate], c.temperature)).collect();
    let remaining =
        Mat::from_fn(STRAINS, conditions.len(), |i, c| departures[c][i] - learned[c][[0, i]]);
    let basis = Mat::from_fn(STRAINS, STRAIN_TERMS, |i, term| {
        strain_basis::<STRAIN_TERMS>(range.strain, strains[i])[term]
    });
    let series = basis.qr().solve_lstsq(&remaining);
    let factor = kernel.factor().ok_or_else(|| {
        error!(
            "the backbone could not be fitted to these curves",
            ["try ", Setting::Method.with("table-log")]
        )
    })?;
    let weights = factor.solve(series.transpose());
    let remainders =
        (0..conditions.len()).map(|c| std::array::from_fn(|term| weights[(c, term)])).collect();
    Ok(Core::Hybrid(Hybrid { ensemble, remainders }))
}
