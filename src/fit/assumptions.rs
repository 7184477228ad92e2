//! What the user must supply when the tests cannot show it.

use serde::Serialize;

use crate::common::numeric::{mean, significant};
use crate::common::{Result, Setting, Text, require, text};
use crate::data::curves::{Profile, SmoothCurve};
use crate::runtime::model::Interval;
use crate::runtime::units::inverse_rt;

/// The usual scatter in ln stress between specimens. All points of a curve share it, so against
/// a prior a whole curve counts as one observation.
pub const SPECIMEN_SCATTER: f64 = 0.03;
/// Rates within this factor, or temperatures within this many degrees, differ by less than
/// specimens do, so they count as one.
const SAME_RATE: f64 = 1.5;
const SAME_TEMPERATURE: f64 = 9.0;
/// Closer rates still count as several if the tests show m within this share of itself.
const SHOWN_WITHIN: f64 = 0.2;
/// Above this squared correlation of ln rate with 1/T, their effects cannot be told apart.
const CONFOUNDED: f64 = 0.98;

/// Stands in for an axis that the tests do not vary. Zero means that stress is constant along it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Assumptions {
    /// m in stress ∝ rate^m, for data at one rate.
    pub rate_sensitivity: Option<f64>,
    /// Q in kJ/mol, for data at one temperature.
    pub activation_energy: Option<f64>,
}

impl Assumptions {
    /// Requires exactly the assumptions that these curves need.
    pub(crate) fn check(&self, curves: &[SmoothCurve]) -> Result<()> {
        let rates = Interval::around(curves.iter().map(|curve| curve.rate));
        let temperatures = Interval::around(curves.iter().map(|curve| curve.temperature));
        let is_shown = || self.rate_sensitivity.is_none() && shows_rate_sensitivity(curves);
        let one_rate = rates.max < SAME_RATE * rates.min && !is_shown();
        let one_temperature = temperatures.width() <= SAME_TEMPERATURE;
        let at = |what: &str, values: Interval, unit: &str| match [values.min, values.max]
            .map(|x| significant(x, 5))
        {
            [min, max] if min == max => format!("all tests are at one {what} ({min} {unit})"),
            [min, max] => format!("the tests' {what}s lie close together ({min} to {max} {unit})"),
        };
        let lacks_rate = (one_rate && self.rate_sensitivity.is_none()).then(|| {
            let (given, none) =
                (Setting::RateSensitivity.with("M"), Setting::RateSensitivity.with("constant"));
            (
                at("rate", rates, "/s"),
                "rate",
                text!["give ", given, " (0.1 to 0.3 in hot working) or ", none],
            )
        });
        let lacks_energy = (one_temperature && self.activation_energy.is_none()).then(|| {
            let (given, none) =
                (Setting::ActivationEnergy.with("Q"), Setting::ActivationEnergy.with("constant"));
            (
                at("temperature", temperatures, "C"),
                "temperature",
                text!["give ", given, " (kJ/mol) or ", none],
            )
        });
        let (spans, axes, remedies): (Vec<_>, Vec<_>, Vec<_>) =
            lacks_rate.into_iter().chain(lacks_energy).collect();
        require!(
            spans.is_empty(),
            [
                spans.join(" and "),
                ", so they cannot show how stress depends on ",
                axes.join(" or ")
            ],
            [Text::join(remedies, "; and ")]
        );

        if let Some(m) = self.rate_sensitivity {
            require!(
                one_rate,
                "the tests have several rates, which decide the rate sensitivity",
                ["leave out ", Setting::RateSensitivity]
            );
            Setting::RateSensitivity.require(
                m == 0.0 || (0.002..=1.0).contains(&m),
                m,
                "give a value from 0.002 to 1, or constant",
            )?;
        }
        if let Some(q) = self.activation_energy {
            require!(
                one_temperature,
                "the tests have several temperatures, which decide the activation energy",
                ["leave out ", Setting::ActivationEnergy]
            );
            Setting::ActivationEnergy.require(
                (0.0..=3000.0).contains(&q),
                q,
                "give it in kJ/mol, from 0 to 3000, or constant",
            )?;
            require!(
                q == 0.0 || self.rate_sensitivity != Some(0.0),
                "an activation energy acts through the rate sensitivity, which is given as \
                 constant",
                [
                    "give ",
                    Setting::RateSensitivity,
                    " a value, or ",
                    Setting::ActivationEnergy.with("constant")
                ]
            );
        }
        require!(
            one_rate || one_temperature || !confounded(curves),
            "rate and temperature change together from test to test, so their effects cannot be \
             told apart",
            "add a test that repeats one temperature at another rate"
        );
        Ok(())
    }
}

/// Whether neighbouring rates agree on a rate sensitivity, beyond the scatter of their specimens.
fn shows_rate_sensitivity(curves: &[SmoothCurve]) -> bool {
    let mut sorted: Vec<&SmoothCurve> = curves.iter().collect();
    sorted.sort_by(|a, b| a.temperature.total_cmp(&b.temperature).then(a.rate.total_cmp(&b.rate)));
    let steps = sorted
        .windows(2)
        .filter(|pair| pair[0].temperature == pair[1].temperature && pair[0].rate < pair[1].rate);
    let slopes: Vec<f64> = steps
        .filter_map(|pair| {
            Some(
                Profile::of_smooth(pair[1])?.above(&Profile::of_smooth(pair[0])?)?
                    / (pair[1].rate / pair[0].rate).ln(),
            )
        })
        .collect();
    let (usual, count) = (mean(slopes.iter().copied()), slopes.len() as f64);
    let variance = slopes.iter().map(|slope| (slope - usual).powi(2)).sum::<f64>() / (count - 1.0);
    slopes.len() >= 4 && usual < 1.0 && (variance / count).sqrt() < SHOWN_WITHIN * usual
}

/// Whether the conditions lie on one line, so that no fit could separate rate from temperature.
fn confounded(curves: &[SmoothCurve]) -> bool {
    let centred = |value: fn(&SmoothCurve) -> f64| -> Vec<f64> {
        let centre = mean(curves.iter().map(value));
        curves.iter().map(|curve| value(curve) - centre).collect()
    };
    let (x, y) = (centred(|curve| curve.rate.ln()), centred(|curve| inverse_rt(curve.temperature)));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&x, &y).powi(2) >= CONFOUNDED * dot(&x, &x) * dot(&y, &y)
}
