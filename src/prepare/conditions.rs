//! Brings each test from the temperatures and rates that it had to those of its label.

use rayon::prelude::*;

use super::record::{Correction, TemperatureSource, TestRecord};
use super::sensitivity::{Course, Sensitivity};
use super::trace::{Scale, Trace};
use super::{PrepareSettings, Step, heating};
use crate::curves::{Condition, Curve, SmoothCurve, trusted_strains};
use crate::error::require;
use crate::model::Interval;
use crate::numeric::{quantile, significant};
use crate::screen::{Finding, FindingKind, LEAST_HEAT_CAPACITY};
use crate::training::Assumptions;
use crate::{Error, Result};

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

/// No correction changes a stress by more than this factor.
const MOST_CORRECTION: f64 = 1.8;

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
            "the test at {} ran at {} /s by its record; correct its label in a manifest, or give \
             --skip rate if the record is wrong",
            curve.label(),
            significant(rate, 2)
        );
    }
    if let Some((_, TemperatureSource::Thermocouple)) = history.temperature {
        let Interval { min, max } = Interval::around(curve.signals.temperatures.iter().copied());
        let warming = curve.work().last().map_or(0.0, |work| work / LEAST_HEAT_CAPACITY);
        require!(
            (curve.temperature - min).max(max - warming - curve.temperature) < OTHER_TEMPERATURE,
            "the test at {} runs from {min:.0} to {max:.0} C by its record; correct its label in \
             a manifest, leave it out with --exclude, or give --thermocouple none if the record \
             is wrong",
            curve.label()
        );
    }
    Ok(())
}

/// What is known of a test's true conditions, where they are not yet the nominal ones.
#[derive(Default)]
struct History {
    temperature: Option<(Signal, TemperatureSource)>,
    ln_rate: Option<Signal>,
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

    fn is_known(&self) -> bool {
        self.temperature.is_some() || self.ln_rate.is_some()
    }

    fn at(&self, nominal: Condition, strain: f64) -> Condition {
        Condition {
            temperature: self
                .temperature
                .as_ref()
                .map_or(nominal.temperature, |(signal, _)| signal(strain)),
            rate: self.ln_rate.as_ref().map_or(nominal.rate, |signal| signal(strain).exp()),
        }
    }
}

/// `None` if these tests and assumptions cannot show it, in which case they cannot be fitted either.
fn fit_sensitivity(
    curves: &[Curve],
    histories: &[History],
    assumptions: Assumptions,
) -> Option<Sensitivity> {
    let usable = curves.par_iter().zip(histories).filter_map(|(curve, history)| {
        let nominal = curve.condition();
        Some((SmoothCurve::new(curve)?, move |strain: f64| history.at(nominal, strain)))
    });
    let (smooth, conditions): (Vec<_>, Vec<_>) = usable.unzip();
    smooth.first()?;
    assumptions.check(&smooth).ok()?;
    let trusted = trusted_strains(&smooth, None, None).ok()?;
    let courses: Vec<Course> = smooth
        .iter()
        .zip(&conditions)
        .map(|(curve, conditions)| Course { curve, conditions })
        .collect();
    Some(Sensitivity::fit(&courses, trusted, assumptions))
}

fn correct_one(
    curve: &mut Curve,
    history: &History,
    sensitivity: &Sensitivity,
    record: &mut TestRecord,
) -> Result<()> {
    let nominal = curve.condition();
    let shift = sensitivity.towards(nominal);
    let nodes = Trace::new(curve.points.iter().map(|point| (point.strain, 0.0)), Scale::Linear);
    let actual: Vec<Condition> =
        nodes.strains.iter().map(|&strain| history.at(nominal, strain)).collect();
    let factors = |only: &dyn Fn(Condition) -> Condition| -> Vec<f64> {
        nodes
            .strains
            .iter()
            .zip(&actual)
            .map(|(&strain, &actual)| shift(strain, only(actual)).exp())
            .collect()
    };
    let correction = |value: fn(&Condition) -> f64, factors: Vec<f64>| Correction {
        actual: Interval::around(actual.iter().map(value)),
        largest_percent: factors
            .into_iter()
            .map(|factor| 100.0 * (factor - 1.0).abs())
            .fold(0.0, f64::max),
    };
    if let Some((ref temperature, source)) = history.temperature {
        if source == TemperatureSource::HeatCapacity {
            curve.signals.estimated_temperatures =
                curve.points.iter().map(|point| temperature(point.strain)).collect();
        }
        let alone = factors(&|actual| Condition { rate: nominal.rate, ..actual });
        (record.temperature, record.temperature_source) =
            (Some(correction(|c| c.temperature, alone)), Some(source));
        curve.corrections.heating = true;
    }
    if history.ln_rate.is_some() {
        let alone = factors(&|actual| Condition { temperature: nominal.temperature, ..actual });
        record.rate = Some(correction(|c| c.rate, alone));
        curve.signals.at_nominal_rate = true;
    }
    let factors = factors(&|actual| actual);
    if let Some(i) =
        factors.iter().position(|factor| !(1.0 / MOST_CORRECTION..MOST_CORRECTION).contains(factor))
    {
        return Err(Error::Request(format!(
            "the test at {nominal} would have been at {:.0} C and {} /s at strain {:.2}, and its \
             stress would be multiplied by {:.2}, too far to be believed; check --heat-capacity \
             and the recorded signals, or give --skip heating,rate",
            actual[i].temperature,
            significant(actual[i].rate, 2),
            nodes.strains[i],
            factors[i]
        )));
    }
    nodes.with_values(factors).apply(&mut curve.points, |stress, factor| stress * factor);
    Ok(())
}

/// What came of it.
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// Whether true conditions were known, but the tests could not show what they do to the stress.
    pub lacks_sensitivity: bool,
}

pub fn correct(
    curves: &mut [Curve],
    records: &mut [TestRecord],
    settings: &PrepareSettings,
    assumptions: Assumptions,
) -> Result<Outcome> {
    let mut histories: Vec<History> =
        curves.par_iter().map(|curve| History::of(curve, settings)).collect();
    curves
        .iter()
        .zip(&histories)
        .try_for_each(|(curve, history)| require_near_label(curve, history))?;
    let finding = |(index, (curve, history)): (usize, (&Curve, &History))| {
        let remedy = match settings.thermal {
            Some(_) => "its heating is worked out from the heat capacity",
            None => "give --heat-capacity to correct its heating",
        };
        let message = format!(
            "{} {}. It is not used; {remedy}",
            thermocouple_names([curve].into_iter()),
            history.doubt.as_ref()?
        );
        Some(Finding::new(FindingKind::BadThermocouple, index, curve, message))
    };
    let findings = curves.iter().zip(&histories).enumerate().filter_map(finding).collect();
    // Along an axis that is declared constant there is nothing to correct by.
    for history in &mut histories {
        history.temperature.take_if(|_| assumptions.activation_energy == Some(0.0));
        history.ln_rate.take_if(|_| assumptions.rate_sensitivity == Some(0.0));
    }
    let is_wanted = histories.iter().any(History::is_known);
    let sensitivity = is_wanted.then(|| fit_sensitivity(curves, &histories, assumptions)).flatten();
    if let Some(sensitivity) = &sensitivity {
        let tests = curves
            .par_iter_mut()
            .zip(&histories)
            .zip(records)
            .filter(|((_, history), _)| history.is_known());
        let outcomes: Vec<Result<()>> = tests
            .map(|((curve, history), record)| correct_one(curve, history, sensitivity, record))
            .collect();
        outcomes.into_iter().collect::<Result<()>>()?;
    }
    Ok(Outcome { findings, lacks_sensitivity: is_wanted && sensitivity.is_none() })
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
