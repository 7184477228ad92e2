//! Training: from curves to a law, by the chosen method.

use serde::Serialize;

use super::assumptions::Assumptions;
use super::backbone::fit_backbone;
use super::backbone::kernel::Kernel;
use super::law::Law;
use super::law::band::Calibration;
use super::law::continuation::Continuation;
use super::methods::{CoreLaw, Definition, Method, Training};
use super::network::Architecture;
use super::optimise::genetic::GeneticSettings;
use crate::common::numeric::distinct;
use crate::common::progress::OnProgress;
use crate::common::{Result, Setting, require};
use crate::data::curves::resample::training_samples;
use crate::data::curves::{Condition, SmoothCurve};
use crate::runtime::model::{Interval, Range};
use crate::runtime::units::ABSOLUTE_ZERO;

/// Levenberg-Marquardt's cost grows with the cube of this.
const MAX_WEIGHTS: usize = 5000;
const MAX_EPOCHS: usize = 100_000;

/// Everything that decides the law, given the curves and their trusted strains.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TrainingSettings {
    /// How to fit.
    pub method: Method,
    /// Of the random numbers.
    pub seed: u64,
    /// Hidden layer sizes; by default the method's own.
    pub hidden: Option<Vec<usize>>,
    /// The most Levenberg-Marquardt steps; by default the method's own.
    pub epochs: Option<usize>,
    /// By default the method's own.
    pub genetic: Option<GeneticSettings>,
    /// For data at one rate or one temperature.
    pub assumptions: Assumptions,
    /// Lets stress fall as rate rises, for alloys with real strain ageing.
    pub allow_rate_softening: bool,
    /// The beta transus of a titanium alloy, C.
    pub transus: Option<f64>,
    /// Where the alloy begins to melt, C.
    pub solidus: Option<f64>,
}

impl TrainingSettings {
    /// The network that the method trains, if any.
    pub(crate) fn architecture(&self) -> Option<Architecture> {
        let hidden = self.method.definition().network.as_ref()?.hidden;
        Some(Architecture(self.hidden.as_deref().unwrap_or(hidden).to_vec()))
    }

    /// These settings for another method, without those that it has no use for.
    pub fn for_method(&self, method: Method) -> Self {
        if method == self.method {
            return self.clone();
        }
        Self { method, hidden: None, epochs: None, genetic: None, ..self.clone() }
    }

    /// Refuses a transus or a solidus that these tests contradict.
    fn check_phases(&self, tested: Interval) -> Result<()> {
        if let Some(transus) = self.transus {
            Setting::Transus.check(
                transus,
                400.0..=1200.0,
                " C: a titanium alloy's beta transus",
            )?;
        }
        if let Some(solidus) = self.solidus {
            let least = tested.max + 5.0;
            let unit = format!(" C, since the hottest test is at {} C", tested.max);
            Setting::Solidus.check(solidus, least..=4000.0, &unit)?;
        }
        Ok(())
    }

    /// Refuses impossible values, and settings that the method would ignore.
    pub fn check(&self) -> Result<()> {
        let method = self.method;
        require!(
            method.has_network() || self.hidden.is_none() && self.epochs.is_none(),
            "{method} has no network",
            ["leave out ", Setting::Hidden, " and ", Setting::Epochs]
        );
        require!(
            method.genetic().is_some() || self.genetic.is_none(),
            "{method} has no genetic algorithm",
            "leave out its options"
        );
        if let Some(hidden) = &self.hidden {
            require!(
                !hidden.is_empty()
                    && hidden.iter().all(|size| (1..MAX_WEIGHTS).contains(size))
                    && Architecture(hidden.clone()).weight_count() <= MAX_WEIGHTS,
                [Setting::Hidden, " is {hidden:?}"],
                "give layer sizes such as 15,15, with at most {MAX_WEIGHTS} weights in all"
            );
        }
        Setting::Epochs.check(self.epochs.unwrap_or(1), 1..=MAX_EPOCHS, "")?;
        self.genetic.as_ref().map_or(Ok(()), GeneticSettings::check)
    }
}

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
    progress: OnProgress,
) -> Result<Trained> {
    let tested = tested_range(curves, strains);
    settings.check()?;
    settings.check_phases(tested.temperature)?;
    let assumptions = settings.assumptions;
    assumptions.check(curves)?;
    let samples = training_samples(curves, strains);
    let backbone = fit_backbone(&samples, curves.len(), tested, assumptions, settings.transus);
    let conditions = conditions(curves);
    let kernel = Kernel::new(&backbone, &conditions);

    let Definition { fit, network, .. } = settings.method.definition();
    let mut training = Training {
        curves,
        samples: &samples,
        conditions: &conditions,
        tested,
        assumptions,
        backbone: &backbone,
        kernel: &kernel,
        architecture: settings.architecture().unwrap_or(Architecture(Vec::new())),
        genetic: settings.genetic.clone().or(settings.method.genetic()).unwrap_or_default(),
        epochs: settings.epochs.or(network.as_ref().map(|network| network.epochs)).unwrap_or(0),
        seed: settings.seed,
        progress,
        genetic_history: Vec::new(),
    };
    let (core, genetic_history) = (fit(&mut training)?, training.genetic_history);
    let assumed_axes =
        [assumptions.rate_sensitivity.is_some(), assumptions.activation_energy.is_some()];
    let law = Law {
        reach: reach(core.law(), tested, assumed_axes),
        continuation: Continuation {
            allow_rate_softening: settings.allow_rate_softening,
            solidus: settings.solidus,
            ..Continuation::new(&tested, core.law().has_kinks())
        },
        core,
        backbone,
        kernel,
        calibration: Calibration::default(),
        tested,
        measured_rates: distinct(curves.iter().map(|curve| curve.rate)),
        measured_temperatures: distinct(curves.iter().map(|curve| curve.temperature)),
        assumed_axes,
    };
    Ok(Trained { law, genetic_history })
}

/// The distinct conditions of the curves, by temperature and then rate.
fn conditions(curves: &[SmoothCurve]) -> Vec<Condition> {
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

/// Where the core itself is used.
fn reach(core: &dyn CoreLaw, tested: Range, assumed_axes: [bool; 2]) -> Range {
    let (Range { rate, temperature, .. }, (factor, share)) = (tested, core.reach());
    let factor = if assumed_axes[0] { 1.0 } else { factor };
    let margin = |end: f64| if assumed_axes[1] { 0.0 } else { share * (end - ABSOLUTE_ZERO) };
    Range {
        rate: Interval { min: rate.min / factor, max: rate.max * factor },
        temperature: Interval {
            min: temperature.min - margin(temperature.min),
            max: temperature.max + margin(temperature.max),
        },
        ..tested
    }
}
