//! Training: from curves to a law, by the chosen method.

pub mod arrhenius;
mod assumptions;
pub mod genetic;
pub mod hensel_spittel;
mod hybrid;
mod johnson_cook;
pub mod levenberg;
pub mod network;
mod normal_equations;
mod settings;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::Result;
use crate::curves::{SmoothCurve, training_samples};
use crate::law::table::{self, TableLaw};
use crate::law::{Calibration, Condition, Core, Kernel, Law};
use crate::model::{Interval, Range};
use crate::numeric::{distinct, graded_strains};
pub use assumptions::Assumptions;
use hensel_spittel::{Form, fit_hensel_spittel};
use settings::Recipe;
pub use settings::{Method, TrainingSettings};

/// The usual scatter in ln stress between specimens. All points of a curve share it, so against
/// a prior a whole curve counts as one observation.
const SPECIMEN_SCATTER: f64 = 0.03;
/// The table methods read each curve at this many strains.
const TABLE_STRAINS: usize = 40;
/// Hensel-Spittel's exp(m4 / strain) swamps the fit near zero, so its strain starts at least here.
const LEAST_HENSEL_SPITTEL_STRAIN: f64 = 0.03;

/// How far a long stage has come.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The stage's name.
    pub stage: &'static str,
    /// Steps taken.
    pub done: usize,
    /// The most that it may take.
    pub total: usize,
}

/// Receives progress, from any thread. `&|_| ()` ignores it.
pub type Progress<'a> = &'a (dyn Fn(Step) + Sync);

/// A law and the record of its training.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The law.
    pub law: Law,
    /// The least error in each generation of each genetic run.
    pub genetic_history: Vec<Vec<f64>>,
}

/// Fits a law to the curves between the trusted `strains`, which each must reach into.
pub fn train(
    curves: &[SmoothCurve],
    strains: Interval,
    settings: &TrainingSettings,
    progress: Progress,
) -> Result<Trained> {
    let tested = tested_range(curves, strains);
    settings.check()?;
    settings.check_phases(tested.temperature)?;
    let assumptions = settings.assumptions;
    assumptions.check(curves)?;
    let samples = training_samples(curves, strains);
    let backbone =
        arrhenius::fit_backbone(&samples, curves.len(), tested, assumptions, settings.transus);
    let conditions = conditions(curves);
    let kernel = Kernel::new(&backbone, &conditions);

    let recipe = settings.recipe();
    let Recipe { architecture, genetic, epochs, seed } = &recipe;
    let random = &mut ChaCha8Rng::seed_from_u64(*seed);
    let mut genetic_history = Vec::new();
    let core = match settings.method {
        Method::Hybrid => {
            progress(Step { stage: "ensemble", done: 0, total: 1 });
            let hybrid;
            (hybrid, genetic_history) =
                hybrid::train(curves, &conditions, tested, &backbone, &kernel, &recipe)?;
            Core::Hybrid(hybrid)
        }
        Method::GaBpnn => {
            let network;
            (network, genetic_history) = network::ga_bpnn(
                &samples,
                architecture.clone(),
                genetic,
                *epochs,
                random,
                progress,
            );
            Core::Network(network)
        }
        Method::Bpnn => {
            Core::Network(network::bpnn(&samples, architecture.clone(), *epochs, random, progress))
        }
        Method::Arrhenius => {
            Core::Arrhenius(arrhenius::fit_arrhenius(&samples, curves.len(), strains, assumptions))
        }
        Method::HenselSpittel => {
            let offset = if strains.min < LEAST_HENSEL_SPITTEL_STRAIN {
                LEAST_HENSEL_SPITTEL_STRAIN
            } else {
                0.0
            };
            Core::HenselSpittel(fit_hensel_spittel(&samples, Form::Full, offset))
        }
        Method::JohnsonCook => Core::JohnsonCook(johnson_cook::fit_johnson_cook(&samples, tested)),
        Method::TableLog | Method::TableLinear => {
            let logarithmic = settings.method == Method::TableLog;
            let nodes = graded_strains(strains.min, strains.max, TABLE_STRAINS);
            let (table, holes) = table::complete_matrix(curves, &nodes, table::rules(logarithmic))?;
            Core::Table(TableLaw {
                logarithmic,
                stresses: table.stresses.iter().copied().collect(),
                axes: table.axes,
                holes,
            })
        }
    };
    let law = Law {
        core,
        backbone,
        kernel,
        calibration: Calibration::default(),
        tested,
        measured_rates: distinct(curves.iter().map(|curve| curve.rate)),
        measured_temperatures: distinct(curves.iter().map(|curve| curve.temperature)),
        allow_rate_softening: settings.allow_rate_softening,
        assumed_axes: [
            assumptions.rate_sensitivity.is_some(),
            assumptions.activation_energy.is_some(),
        ],
        solidus: settings.solidus,
        late_rise_is_suspect: false,
    };
    Ok(Trained { law, genetic_history })
}

/// The distinct conditions of the curves, by temperature and then rate.
pub fn conditions(curves: &[SmoothCurve]) -> Vec<Condition> {
    let mut conditions: Vec<_> = curves.iter().map(|curve| curve.condition()).collect();
    conditions
        .sort_by(|a, b| a.temperature.total_cmp(&b.temperature).then(a.rate.total_cmp(&b.rate)));
    conditions.dedup();
    conditions
}

/// The conditions that the curves cover between the trusted `strains`.
pub fn tested_range(curves: &[SmoothCurve], strains: Interval) -> Range {
    Range {
        strain: strains,
        rate: Interval::around(curves.iter().map(|curve| curve.rate)),
        temperature: Interval::around(curves.iter().map(|curve| curve.temperature)),
    }
}
