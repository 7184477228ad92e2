//! Tests that did not run at the temperature or the rate of their label.

use super::{Finding, FindingKind};
use crate::common::numeric::{quantile, significant};
use crate::common::{Setting, text};
use crate::data::curves::Curve;

/// C.
const TEMPERATURE_TOLERANCE: f64 = 10.0;
/// MJ/(m³ K). No metal has less, so no test warms by more than its work over this.
pub(crate) const LEAST_HEAT_CAPACITY: f64 = 1.5;
/// As a factor, on the rates between the first and the last tenth of a test.
const RATE_TOLERANCE: f64 = 1.2;

/// The least and the greatest value, without stray ones.
fn bulk(values: &[f64], stray_share: f64) -> [f64; 2] {
    let thinned = || values.iter().copied().step_by(values.len() / 1000 + 1);
    [stray_share, 1.0 - stray_share].map(|share| quantile(thinned(), share))
}

pub(super) fn temperature(index: usize, curve: &Curve) -> Option<Finding> {
    let start = curve.starting_temperature()?;
    let [low, high] = bulk(&curve.signals.temperatures, 0.02);
    let (low, high) = (low.min(start), high.max(start));
    let warming = curve.work().last()? / LEAST_HEAT_CAPACITY;
    let nominal = curve.temperature;
    let off = (start - nominal).abs().max(nominal - low).max(high - nominal - warming);
    let outcome = match curve.corrections.heating {
        true => "its stresses were brought to the nominal temperature",
        false => "its stresses are not corrected for that",
    };
    let message = text![
        "the temperature starts at {start:.0} C and runs from {low:.0} to {high:.0} C; {outcome}. \
         If the thermocouple is at fault, choose another with ",
        Setting::Thermocouple
    ];
    (off > TEMPERATURE_TOLERANCE)
        .then(|| Finding::new(FindingKind::TemperatureOffNominal, index, curve, message))
}

pub(super) fn rate(index: usize, curve: &Curve) -> Option<Finding> {
    let rates = curve.steady_rates()?;
    let [low, high] = bulk(rates, 0.1);
    let outcome = match curve.signals.at_nominal_rate {
        true => "its stresses were brought to the nominal rate",
        false => "its stresses are not corrected for that",
    };
    let message = format!(
        "the rate runs from {} to {} /s; {outcome}. If the label is wrong, correct it in a \
         manifest",
        significant(low, 2),
        significant(high, 2)
    );
    let is_off = low * RATE_TOLERANCE < curve.rate || high > RATE_TOLERANCE * curve.rate;
    is_off.then(|| Finding::new(FindingKind::RateOffNominal, index, curve, message))
}
