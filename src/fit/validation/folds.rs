//! Which whole curves to hold out together. Single points would not do: neighbours on one curve
//! are near copies.

use std::str::FromStr;

use serde::Serialize;

use crate::common::numeric::{distinct, significant};
use crate::common::{Result, Setting, require};
use crate::data::curves::SmoothCurve;

/// With more inner values than this, an axis holds out several at once, never neighbours.
const MOST_FOLDS_PER_AXIS: usize = 4;

/// The temperatures (C) and rates (1/s) whose curves are all held out together.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Fold {
    /// C.
    pub temperatures: Vec<f64>,
    /// 1/s.
    pub rates: Vec<f64>,
}

impl Fold {
    /// The curves that are held out, and those that are left to train on.
    pub fn split(&self, curves: &[SmoothCurve]) -> (Vec<SmoothCurve>, Vec<SmoothCurve>) {
        curves.iter().cloned().partition(|curve| {
            self.temperatures.contains(&curve.temperature) || self.rates.contains(&curve.rate)
        })
    }

    /// Each inner temperature and each inner rate in turn: tests of interpolation.
    pub fn inner(curves: &[SmoothCurve]) -> Vec<Self> {
        Self::per_axis(curves, |values| {
            let inner = values.get(1..values.len() - 1).unwrap_or_default();
            let count = inner.len().min(MOST_FOLDS_PER_AXIS);
            (0..count)
                .map(|first| inner[first..].iter().copied().step_by(count).collect())
                .collect()
        })
    }

    /// Each outermost temperature and rate in turn: tests of extrapolation.
    pub fn outer(curves: &[SmoothCurve]) -> Vec<Self> {
        Self::per_axis(curves, |values| match values {
            [first, _, .., last] => vec![vec![*first], vec![*last]],
            _ => Vec::new(),
        })
    }

    /// What a series of folds held out, in words.
    pub fn describe(folds: &[Self]) -> String {
        match folds {
            [only] => format!("all curves at {only}"),
            _ => format!("inner temperatures and rates in turn, in {} folds", folds.len()),
        }
    }

    fn per_axis(curves: &[SmoothCurve], groups: impl Fn(&[f64]) -> Vec<Vec<f64>>) -> Vec<Self> {
        let by_temperature = groups(&distinct(curves.iter().map(|curve| curve.temperature)));
        let by_rate = groups(&distinct(curves.iter().map(|curve| curve.rate)));
        let by_temperature =
            by_temperature.into_iter().map(|temperatures| Self { temperatures, rates: Vec::new() });
        by_temperature
            .chain(by_rate.into_iter().map(|rates| Self { temperatures: Vec::new(), rates }))
            .collect()
    }
}

fn listed(values: &[f64]) -> String {
    values.iter().map(|&value| significant(value, 5).to_string()).collect::<Vec<_>>().join(", ")
}

impl std::fmt::Display for Fold {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts = [(&self.temperatures, "C"), (&self.rates, "/s")]
            .into_iter()
            .filter(|(values, _)| !values.is_empty());
        out.write_str(
            &parts
                .map(|(values, unit)| format!("{} {unit}", listed(values)))
                .collect::<Vec<_>>()
                .join(" and "),
        )
    }
}

/// The user's choice of curves to hold out, such as `800C,900C,1/s`. A number without a unit is
/// whichever of the two the data have.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct HoldOut {
    /// The values that have a unit.
    pub stated: Fold,
    /// The others.
    pub bare: Vec<f64>,
}

impl FromStr for HoldOut {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let mut hold_out = Self::default();
        for word in text.split(',').map(|word| word.trim().to_lowercase()) {
            let (number, list) = match (word.strip_suffix('c'), word.strip_suffix("/s")) {
                (Some(number), _) => (number, &mut hold_out.stated.temperatures),
                (_, Some(number)) => (number, &mut hold_out.stated.rates),
                _ => (&word[..], &mut hold_out.bare),
            };
            list.push(
                number.trim().parse().map_err(|_| {
                    "list temperatures or rates, such as 800C,900C or 1/s".to_owned()
                })?,
            );
        }
        Ok(hold_out)
    }
}

impl HoldOut {
    /// The measured values that were meant. Each must be among the curves'.
    pub fn fold(&self, curves: &[SmoothCurve]) -> Result<Fold> {
        let temperatures = distinct(curves.iter().map(|curve| curve.temperature));
        let rates = distinct(curves.iter().map(|curve| curve.rate));
        let mut fold = Fold::default();
        let kinds = [
            (&self.stated.temperatures, true, false),
            (&self.stated.rates, false, true),
            (&self.bare, true, true),
        ];
        for (values, may_be_temperature, may_be_rate) in kinds {
            for &value in values {
                // Conversion from kelvin or Fahrenheit leaves fractions of a degree.
                let nearest = temperatures
                    .iter()
                    .min_by(|a, b| (*a - value).abs().total_cmp(&(*b - value).abs()));
                let temperature =
                    nearest.filter(|&t| may_be_temperature && (t - value).abs() < 0.5);
                let rate = rates.iter().find(|&r| may_be_rate && (value / r - 1.0).abs() < 1e-4);
                require!(
                    temperature.is_none() || rate.is_none(),
                    [Setting::HoldOut.with(value), " is both a temperature and a rate"],
                    "write {value}C or {value}/s"
                );
                require!(
                    temperature.or(rate).is_some(),
                    [Setting::HoldOut.with(value), " matches no test"],
                    ["the data have ", listed(&temperatures), " C and ", listed(&rates), " /s"]
                );
                fold.temperatures.extend(temperature);
                fold.rates.extend(rate);
            }
        }
        require!(
            !fold.split(curves).1.is_empty(),
            [Setting::HoldOut, " leaves no curve to train on"],
            "hold out fewer"
        );
        Ok(fold)
    }
}
