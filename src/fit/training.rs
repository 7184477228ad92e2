//! Training: from curves to a law, by the chosen method.

use serde::Serialize;

use super::assumptions::Assumptions;
use super::backbone::kernel::Kernel;
use super::backbone::{Backbone, fit_backbone};
use super::ends_fit::{OddYield, core_strains, fit_ends};
use super::law::Law;
use super::law::band::{Calibration, UntestedTransus};
use super::law::continuation::Continuation;
use super::methods::{CoreLaw, Definition, Method, Training};
use super::network::Architecture;
use super::optimise::genetic::GeneticSettings;
use super::scatter::Scatter;
use super::sites::{MOST_SITES, groups};
use crate::common::numeric::distinct;
use crate::common::progress::OnProgress;
use crate::common::{Result, Setting, require};
use crate::data::curves::SmoothCurve;
use crate::data::curves::resample::training_samples;
use crate::runtime::model::{Interval, Range};
use crate::runtime::units::ABSOLUTE_ZERO;

/// Levenberg-Marquardt's cost grows with the cube of this.
const MAX_WEIGHTS: usize = 5000;
const MAX_EPOCHS: usize = 100_000;
const MOST_RESHAPING: f64 = 0.15;
const QUICK_GENERATIONS: usize = 10;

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
    /// Makes `hybrid` pass through every test, with its scatter and its own toe and end.
    pub through_tests: bool,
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
        Self {
            method,
            through_tests: false,
            hidden: None,
            epochs: None,
            genetic: None,
            ..self.clone()
        }
    }

    /// With a short genetic start, as Levenberg-Marquardt does most of the work.
    pub(super) fn with_quick_start(&self) -> Self {
        let quick = |full: GeneticSettings| GeneticSettings {
            generations: full.generations.min(QUICK_GENERATIONS),
            restarts: 0,
            ..full
        };
        Self { genetic: self.genetic.clone().or(self.method.genetic()).map(quick), ..self.clone() }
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
        require!(
            method == Method::Hybrid || !self.through_tests,
            [Setting::ThroughTests, " is for hybrid, and not for {method}"],
            "leave it out"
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
    /// If the law leaves it out.
    pub scatter: Option<Scatter>,
    /// The tests whose yield stress the law does not follow.
    pub odd_yields: Vec<OddYield>,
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
    let smooths = settings.method == Method::Hybrid && !settings.through_tests;
    let fitted = Range { strain: if smooths { core_strains(strains) } else { strains }, ..tested };
    let samples = training_samples(curves, fitted.strain);
    // From one side, no rule predicts the other better than the plain law does.
    let Interval { min: coldest, max: hottest } = tested.temperature;
    let transus = settings.transus.filter(|&transus| coldest < transus && transus <= hottest);
    let backbone = Backbone {
        most_reshaping: smooths.then_some(MOST_RESHAPING),
        ..fit_backbone(&samples, curves.len(), fitted, assumptions, transus)
    };
    let groups = groups(curves, if settings.through_tests { usize::MAX } else { MOST_SITES });
    let conditions: Vec<_> = groups.iter().map(|group| group.condition).collect();

    let Definition { fit, network, .. } = settings.method.definition();
    let mut training = Training {
        curves,
        samples: &samples,
        groups: &groups,
        tested: fitted,
        assumptions,
        backbone: &backbone,
        kernel: Kernel::new(&backbone, &conditions),
        smooths,
        scatter: None,
        architecture: settings.architecture().unwrap_or(Architecture(Vec::new())),
        genetic: settings.genetic.clone().or(settings.method.genetic()).unwrap_or_default(),
        epochs: settings.epochs.or(network.as_ref().map(|network| network.epochs)).unwrap_or(0),
        seed: settings.seed,
        progress,
        genetic_history: Vec::new(),
    };
    let core = fit(&mut training)?;
    let Training { kernel, scatter, genetic_history, .. } = training;
    let assumed_axes =
        [assumptions.rate_sensitivity.is_some(), assumptions.activation_energy.is_some()];
    let mut law = Law {
        ends: None,
        untested_transus: settings.transus.filter(|_| transus.is_none()).map(UntestedTransus::at),
        reach: reach(core.law(), fitted, assumed_axes),
        continuation: Continuation {
            allow_rate_softening: settings.allow_rate_softening,
            solidus: settings.solidus,
            late_rise_is_suspect: curves.iter().any(|curve| curve.suspect_from.is_some()),
            ..Continuation::new(&tested, core.law().has_kinks(), smooths)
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
    let odd_yields;
    (law.ends, odd_yields) = smooths.then(|| fit_ends(&law, curves)).unzip();
    Ok(Trained { law, odd_yields: odd_yields.unwrap_or_default(), scatter, genetic_history })
}

/// The conditions that the curves cover between the trusted `strains`.
pub fn tested_range(curves: &[SmoothCurve], strains: Interval) -> Range {
    let conditions = || {
        curves.iter().flat_map(|curve| {
            [curve.condition(), curve.mean_condition(), curve.condition_at(strains.max)]
        })
    };
    Range {
        strain: strains,
        rate: Interval::around(conditions().map(|condition| condition.rate)),
        temperature: Interval::around(conditions().map(|condition| condition.temperature)),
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
