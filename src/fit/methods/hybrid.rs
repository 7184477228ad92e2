//! The hybrid law: ln stress = backbone + mean of small networks + a kernel term on what remains.

use std::ops::ControlFlow;

use faer::linalg::solvers::{Solve, SolveLstsq};
use faer::{Col, Mat};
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
use crate::fit::scatter::{BROAD_TERMS, WithoutScatter, leave_out_scatter, means};
use crate::fit::sites::{Group, mean_condition};
use crate::fit::soundness::{Soundness, check_range, sound};
use crate::runtime::model::Range;

pub const HYBRID: Definition = Definition {
    name: "hybrid",
    description: "An Arrhenius backbone, corrected by an ensemble of GA-BPNNs and a kernel term",
    // The members of the ensemble are each other's restarts.
    network: Some(NetworkDefaults { hidden: &[6], epochs: 50, genetic_restarts: Some(0) }),
    fit,
};

/// What remains of each curve is a series in strain. This many terms hold waves of recrystallisation.
const MOST_TERMS: usize = 24;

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
    pub remainders: Vec<Vec<f64>>,
}

impl CoreLaw for Hybrid {
    fn check(&self, conditions: usize) -> Soundness {
        let Ensemble { architecture, scaling, members, range, .. } = &self.ensemble;
        check_range(range)?;
        sound(self.remainders.len() == conditions, "not one row of remainders for each test")?;
        let terms = self.remainders.first().map_or(0, Vec::len);
        sound(
            terms <= MOST_TERMS && self.remainders.iter().all(|row| row.len() == terms),
            "remainders of unequal or impossible lengths",
        )?;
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
        let bases: Vec<[f64; MOST_TERMS]> = strains
            .iter()
            .map(|&strain| strain_basis(self.ensemble.range.strain, strain))
            .collect();
        let weights = kernel.covariances(&kernel.sites_at(backbone, rates, temperature));
        let remainders = &self.remainders;
        let terms = Mat::from_fn(remainders[0].len(), remainders.len(), |term, site| {
            remainders[site][term]
        }) * weights;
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
const STRAINS: usize = 127;
const NETWORK_STRIDE: usize = 18;
/// The weight decay, against one unit of squared error per curve. The networks can then follow
/// only what several curves agree on. The second is for a law without scatter.
const DECAY_PER_CURVE: [f64; 2] = [1.0, 2.0];
/// Terms that move no ln stress by this much are left off the end of the series.
const NEGLIGIBLE: f64 = 5e-4;

/// ln stress of `law` along the path that a test took.
fn along(
    curve: &SmoothCurve,
    strains: &[f64],
    law: impl Fn(&[f64], &[f64], f64) -> Array2<f64>,
) -> Vec<f64> {
    let at = |strains: &[f64]| {
        let Condition { temperature, rate } = curve.condition_at(strains[0]);
        law(strains, &[rate], temperature)
    };
    strains.chunks(if curve.path.is_some() { 1 } else { strains.len() }).flat_map(at).collect()
}

/// ln stress minus the backbone's. Beyond its own strains a curve keeps its last departure.
fn departures(curve: &SmoothCurve, backbone: &Backbone, strains: &[f64]) -> Vec<f64> {
    let own: Vec<f64> = strains.iter().map(|&strain| curve.span().clamp(strain)).collect();
    let expected = along(curve, &own, |strains, rates, temperature| {
        backbone.ln_stress_plane(strains, rates, temperature)
    });
    let measured = curve.held_stresses(strains).into_iter().map(f64::ln);
    measured.zip(expected).map(|(measured, expected)| measured - expected).collect()
}

/// The ensemble, and each member's genetic runs.
fn train_ensemble(
    training: &Training,
    strains: &[f64],
    departures: &[Vec<f64>],
) -> (Ensemble, Vec<Vec<f64>>) {
    let Training { curves, groups, tested: range, .. } = *training;
    let (mut samples, mut targets) = (Vec::new(), Vec::new());
    for Group { tests, .. } in groups {
        for (index, &strain) in strains.iter().enumerate().step_by(NETWORK_STRIDE) {
            let Condition { temperature, rate } =
                mean_condition(tests.iter().map(|&test| curves[test].condition_at(strain)));
            let departure = mean(tests.iter().map(|&test| departures[test][index]));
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
        DECAY_PER_CURVE[usize::from(training.smooths)] * (samples.len() / groups.len()) as f64,
    );

    let member = |number: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(training.seed);
        random.set_stream(number);
        let start = fit.genetic_start(&training.genetic, &mut random, || ());
        let prior = Regularisation::Fixed(prior.clone());
        let weights =
            minimise(&fit, start.weights, prior, training.epochs, |_| ControlFlow::Continue(()));
        (weights, start.history)
    };
    let (members, histories): (Vec<_>, Vec<_>) = (0..MEMBERS).into_par_iter().map(member).unzip();
    let ensemble =
        Ensemble { architecture: architecture.clone(), scaling, amplitude, members, range };
    (ensemble, histories.concat())
}

/// The kernel's weights, with a column for each term. `series` has a column for each term too, and
/// a row for each test.
fn kernel_weights(training: &mut Training, series: &Mat<f64>) -> Option<Vec<Col<f64>>> {
    if !training.smooths {
        let factor = training.kernel.factor()?;
        let through = |term| factor.solve(means(training.groups, series.col_as_slice(term)));
        return Some((0..series.ncols()).map(through).collect());
    }
    let WithoutScatter { kernel, weights, scatter } =
        leave_out_scatter(&training.kernel, training.groups, series)?;
    (training.kernel, training.scatter) = (kernel, Some(scatter));
    Some(weights)
}

fn fit(training: &mut Training) -> Result<Core> {
    let Training { curves, tested: range, backbone, progress, .. } = *training;
    progress(Progress { stage: "ensemble", done: 0, total: 1 });
    let strains = graded_strains(range.strain.min, range.strain.max, STRAINS);
    let mut departures: Vec<_> =
        curves.par_iter().map(|curve| departures(curve, backbone, &strains)).collect();
    let ensemble;
    (ensemble, training.genetic_history) = train_ensemble(training, &strains, &departures);
    departures.par_iter_mut().zip(curves).for_each(|(departures, curve)| {
        let learned = along(curve, &strains, |strains, rates, temperature| {
            ensemble.plane(strains, rates, temperature)
        });
        departures.iter_mut().zip(learned).for_each(|(departure, learned)| *departure -= learned);
    });

    let terms = if training.smooths { MOST_TERMS } else { BROAD_TERMS };
    let bases: Vec<[f64; MOST_TERMS]> =
        strains.iter().map(|&strain| strain_basis(range.strain, strain)).collect();
    let basis = Mat::from_fn(STRAINS, terms, |strain, term| bases[strain][term]);
    let remaining = Mat::from_fn(STRAINS, curves.len(), |strain, test| departures[test][strain]);
    let series = basis.qr().solve_lstsq(&remaining).transpose().to_owned();
    let mut weights = kernel_weights(training, &series).ok_or_else(|| {
        error!(
            "the backbone could not be fitted to these curves",
            ["try ", Setting::Method.with("table-log")]
        )
    })?;
    let covariances = training.kernel.covariances(&training.kernel.sites);
    while weights.len() > BROAD_TERMS
        && weights.pop_if(|last| (&covariances * &*last).norm_max() < NEGLIGIBLE).is_some()
    {}
    let remainders =
        (0..training.groups.len()).map(|site| weights.iter().map(|term| term[site]).collect());
    Ok(Core::Hybrid(Hybrid { ensemble, remainders: remainders.collect() }))
}
