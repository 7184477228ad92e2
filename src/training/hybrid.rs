//! Trains the hybrid's two corrections to the backbone, one after the other.

use std::ops::ControlFlow;

use faer::Mat;
use faer::linalg::solvers::{Solve, SolveLstsq};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Recipe;
use super::levenberg::{Prior, Regularisation, minimise};
use super::network::NetworkFit;
use crate::curves::{Sample, SmoothCurve};
use crate::law::arrhenius::strain_basis;
use crate::law::hybrid::{Ensemble, Hybrid, STRAIN_TERMS};
use crate::law::scaling::{Scaling, Variables};
use crate::law::{Backbone, Condition, Kernel};
use crate::model::Range;
use crate::numeric::{graded_strains, mean};
use crate::{Error, Result};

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
    conditions: &[Condition],
    strains: &[f64],
    departures: &[Vec<f64>],
    range: Range,
    recipe: &Recipe,
) -> (Ensemble, Vec<Vec<f64>>) {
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
    let architecture = &recipe.architecture;
    let fit = NetworkFit { architecture, inputs: scaling.inputs(&samples), targets };
    let prior = Prior::decay(
        architecture.weight_count(),
        DECAY_PER_CURVE * (samples.len() / conditions.len()) as f64,
    );

    let member = |number: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(recipe.seed);
        random.set_stream(number);
        let start = fit.genetic_start(&recipe.genetic, &mut random, || ());
        let weights = minimise(
            &fit,
            start.weights,
            Regularisation::Fixed(prior.clone()),
            recipe.epochs,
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

/// The corrections, and the least error in each generation of each genetic run.
pub(super) fn train(
    curves: &[SmoothCurve],
    conditions: &[Condition],
    range: Range,
    backbone: &Backbone,
    kernel: &Kernel,
    recipe: &Recipe,
) -> Result<(Hybrid, Vec<Vec<f64>>)> {
    let strains = graded_strains(range.strain.min, range.strain.max, STRAINS);
    let departures: Vec<_> = conditions
        .iter()
        .map(|&condition| departures(curves, condition, backbone, &strains))
        .collect();
    let (ensemble, history) = train_ensemble(conditions, &strains, &departures, range, recipe);

    let learned: Vec<_> =
        conditions.iter().map(|c| ensemble.plane(&strains, &[c.rate], c.temperature)).collect();
    let remaining =
        Mat::from_fn(STRAINS, conditions.len(), |i, c| departures[c][i] - learned[c][[0, i]]);
    let basis = Mat::from_fn(STRAINS, STRAIN_TERMS, |i, term| {
        strain_basis::<STRAIN_TERMS>(range.strain, strains[i])[term]
    });
    let series = basis.qr().solve_lstsq(&remaining);
    let factor = kernel.factor().ok_or_else(|| {
        Error::Request(
            "the backbone could not be fitted to these curves; try --method table-log".to_owned(),
        )
    })?;
    let weights = factor.solve(series.transpose());
    let remainders =
        (0..conditions.len()).map(|c| std::array::from_fn(|term| weights[(c, term)])).collect();
    Ok((Hybrid { ensemble, remainders }, history))
}
