//! The temperatures and rates that each test really had.

use rayon::prelude::*;

use super::record::TemperatureSource;
use super::settings::Step;
use super::trace::{Scale, Trace};
use super::{PrepareSettings, heating};
use crate::common::numeric::{quantile, significant};
use crate::common::{Result, Setting, require, text};
use crate::data::curves::{Condition, Curve};
use crate::data::screen::{Finding, FindingKind, LEAST_HEAT_CAPACITY};
use crate::runtime::model::Interval;

/// Signals are smoothed over this much strain each way. Quicker changes are the sensor's or the
/// controller's, and not in the bulk of the specimen.
const SIGNAL_REACH: f64 = 0.18;
/// A rate is the slope of strain against time over this much strain each way.
const RATE_REACH: f64 = 0.05;
/// A clock needs this many ticks in a hit to give a rate, and the second number unless nearly every
/// reading has its own.
const LEAST_TICKS: [usize; 2] = [8, 60];
/// A rate stays within this factor of its median; beyond it the ram is starting or stopping.
const RATE_SPREAD: f64 = 5.0;
/// A test this far from its label, as a factor in rate or in C beyond what its work explains, is
/// not a test at that condition.
const OTHER_RATE: f64 = 3.0;
const OTHER_TEMPERATURE: f64 = 100.0;

type Signal = Box<dyn Fn(f64) -> f64 + Send + Sync>;

fn trace_of(curve: &Curve, values: &[f64]) -> Trace {
    Trace::new(
        curve.points.iter().map(|point| point.strain).zip(values.iter().copied()),
        Scale::Linear,
    )
}

fn smoothed(trace: &Trace) -> Trace {
    let reach = SIGNAL_REACH.min(trace.width() / 3.0);
    trace.smoothed(|_| reach)
}

/// Whether a test has a clock that is too coarse to show how its rate changes.
pub fn has_coarse_clock(curve: &Curve) -> bool {
    let (ticks, readings) = (curve.signals.ticks(), curve.signals.times.len());
    readings > 0 && ticks < LEAST_TICKS[usize::from(10 * ticks < 9 * readings)]
}

/// Works out the rates from the recorded times, which know of the strain that was removed.
pub fn derive_rates(curve: &mut Curve) {
    let times = &curve.signals.times;
    if curve.signals.at_nominal_rate || times.is_empty() || has_coarse_clock(curve) {
        return;
    }
    let clock = trace_of(curve, times);
    let pace = |i: usize| {
        [1.0, 2.0, 4.0, 8.0]
            .into_iter()
            .find_map(|wider| clock.estimate(i, wider * RATE_REACH))
            .map(|estimate| estimate.slope)
    };
    let Some(paces) = (0..clock.len()).map(pace).collect::<Option<Vec<f64>>>() else { return };
    let usual = quantile(paces.iter().copied(), 0.5);
    if usual > 0.0 {
        let rate = |pace: f64| 1.0 / pace.clamp(usual / RATE_SPREAD, usual * RATE_SPREAD);
        curve.signals.rates =
            clock.with_values(paces.into_iter().map(rate).collect()).along(&curve.points).collect();
    }
}

/// Refuses a test that ran nowhere near its label: one of label and record is wrong.
fn require_near_label(curve: &Curve, history: &History) -> Result<()> {
    if let Some(rate) = curve.measured_rate().filter(|_| history.ln_rate.is_some()) {
        require!(
            (rate / curve.rate).ln().abs() < OTHER_RATE.ln(),
            ["the test at ", curve.label(), " ran at ", significant(rate, 2), " /s by its record"],
            [
                "correct its label in a manifest, or give ",
                Setting::Skip.with("rate"),
                " if the record is wrong"
            ]
        );
    }
    if let Some((_, TemperatureSource::Thermocouple)) = history.temperature {
        let Interval { min, max } = Interval::around(curve.signals.temperatures.iter().copied());
        let warming = curve.work().last().map_or(0.0, |work| work / LEAST_HEAT_CAPACITY);
        require!(
            (curve.temperature - min).max(max - warming - curve.temperature) < OTHER_TEMPERATURE,
            ["the test at ", curve.label(), " runs from {min:.0} to {max:.0} C by its record"],
            [
                "correct its label in a manifest, leave it out with ",
                Setting::Exclude,
                ", or give ",
                Setting::Thermocouple.with("none"),
                " if the record is wrong"
            ]
        );
    }
    Ok(())
}

/// What is known of a test's true conditions, where they are not yet the nominal ones.
#[derive(Default)]
pub struct History {
    pub temperature: Option<(Signal, TemperatureSource)>,
    pub ln_rate: Option<Signal>,
    /// Why the thermocouple is not used.
    doubt: Option<String>,
}

impl History {
    fn of(curve: &Curve, settings: &PrepareSettings) -> Self {
        let mut history = Self::default();
        let signals = &curve.signals;
        if settings.runs(Step::Heating) && !curve.corrections.heating && !curve.points.is_empty() {
            // A column that never moves is a set point.
            let is_measured =
                signals.temperatures.iter().any(|&value| value != signals.temperatures[0]);
            history.doubt = heating::distrust(curve).filter(|_| is_measured);
            if is_measured && history.doubt.is_none() {
                let temperature = smoothed(&trace_of(curve, &signals.temperatures)).interpolant();
                history.temperature =
                    Some((Box::new(temperature), TemperatureSource::Thermocouple));
            } else if let Some(thermal) = settings.thermal {
                let start = curve.starting_temperature().unwrap_or(curve.temperature);
                let rise = heating::warming(curve, thermal).interpolant();
                history.temperature = Some((
                    Box::new(move |strain| start + rise(strain)),
                    TemperatureSource::HeatCapacity,
                ));
            }
        }
        let differs = signals.rates.iter().any(|&rate| rate != curve.rate);
        if let Some(usual) = curve
            .measured_rate()
            .filter(|_| differs && settings.runs(Step::Rate) && !signals.at_nominal_rate)
        {
            let rates = trace_of(curve, &signals.rates);
            let logs = rates
                .values
                .iter()
                .map(|rate| rate.clamp(usual / RATE_SPREAD, usual * RATE_SPREAD).ln());
            history.ln_rate =
                Some(Box::new(smoothed(&rates.with_values(logs.collect())).interpolant()));
        }
        history
    }

    pub fn is_known(&self) -> bool {
        self.temperature.is_some() || self.ln_rate.is_some()
    }

    pub fn at(&self, nominal: Condition, strain: f64) -> Condition {
        Condition {
            temperature: self
                .temperature
                .as_ref()
                .map_or(nominal.temperature, |(signal, _)| signal(strain)),
            rate: self.ln_rate.as_ref().map_or(nominal.rate, |signal| signal(strain).exp()),
        }
    }
}

/// Each test's history, and a finding for each thermocouple that is not to be believed.
pub fn histories(
    curves: &[Curve],
    settings: &PrepareSettings,
) -> Result<(Vec<History>, Vec<Finding>)> {
    let histories: Vec<History> =
        curves.par_iter().map(|curve| History::of(curve, settings)).collect();
    curves
        .iter()
        .zip(&histories)
        .try_for_each(|(curve, history)| require_near_label(curve, history))?;
    let finding = |(index, (curve, history)): (usize, (&Curve, &History))| {
        let remedy = match settings.thermal {
            Some(_) => text!("its heating is worked out from the heat capacity"),
            None => text!["give ", Setting::HeatCapacity, " to correct its heating"],
        };
        let name = thermocouple_names([curve].into_iter());
        let message = text!["{name} ", history.doubt.as_ref()?, ". It is not used; ", remedy];
        Some(Finding::new(FindingKind::BadThermocouple, index, curve, message))
    };
    let findings = curves.iter().zip(&histories).enumerate().filter_map(finding).collect();
    Ok((histories, findings))
}

/// Such as "thermocouple TC1".
pub fn thermocouple_names<'a>(curves: impl Iterator<Item = &'a Curve>) -> String {
    let names: std::collections::BTreeSet<&str> = curves
        .map(|curve| curve.signals.thermocouple.as_str())
        .filter(|name| !name.is_empty())
        .collect();
    if names.is_empty() {
        "the thermocouple".to_owned()
    } else {
        format!("thermocouple {}", Vec::from_iter(names).join(" or "))
    }
}
