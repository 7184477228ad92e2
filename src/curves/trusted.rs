//! The strains between which the measurements can be believed.

use super::SmoothCurve;
use crate::Result;
use crate::error::require;
use crate::model::Interval;
use crate::numeric::{distinct, geometric, quantile, significant};

/// The 0.2 % of the usual yield point. Readings before it are mostly seating and noise.
const EARLIEST_START: f64 = 0.002;
/// The first paper's start strain, by which any toe is over.
const LATEST_TOE: f64 = 0.08;
/// The networks take ln strain, so even a given start must be above zero.
const LEAST_GIVEN_START: f64 = 1e-4;
/// d ln stress / d ln strain is 1 in elastic loading, and under about 0.5 in plastic flow.
const TOE_EXPONENT: f64 = 0.5;
/// The share of the curves that must have begun, and left their toe, at the start strain.
const SHARE_STARTED: f64 = 0.9;
/// The share of the curves that may end before the last trusted strain.
const SHARE_ENDED: f64 = 2.0 / 3.0;

/// The earliest strain from which a curve no longer climbs like an elastic one.
fn end_of_toe(curve: &SmoothCurve) -> f64 {
    let span = curve.span();
    let first = span.min.max(EARLIEST_START);
    let last = LATEST_TOE.min(span.max / 4.0);
    if first >= last {
        return first;
    }
    let ladder = geometric(first, last, 24);
    let stress = |strain: f64| curve.stress(strain, 0.2 * strain);
    let in_toe =
        |&strain: &f64| (stress(1.5 * strain) / stress(strain)).ln() > TOE_EXPONENT * 1.5f64.ln();
    match ladder.iter().rposition(in_toe) {
        Some(step) => significant(ladder[(step + 1).min(ladder.len() - 1)], 2),
        None => first,
    }
}

/// A machine takes longer to reach a high rate, so the few fastest tests can all have longer toes.
fn start_strain(curves: &[SmoothCurve]) -> f64 {
    let ends: Vec<f64> = curves.iter().map(end_of_toe).collect();
    let typical_at = |rate: f64| {
        let own = curves.iter().zip(&ends).filter(|(curve, _)| curve.rate == rate);
        quantile(own.map(|(_, &end)| end), 0.5).min(LATEST_TOE)
    };
    let rates = distinct(curves.iter().map(|curve| curve.rate));
    rates.into_iter().map(typical_at).fold(quantile(ends.clone(), SHARE_STARTED), f64::max)
}

/// The start strain and the last trusted strain: those given, or else found from the curves.
/// A given one is narrowed to what some curve reaches.
pub fn trusted_strains(
    curves: &[SmoothCurve],
    min: Option<f64>,
    max: Option<f64>,
) -> Result<Interval> {
    for (option, given) in [("--min-strain", min), ("--max-strain", max)] {
        let strain = given.unwrap_or(0.0);
        require!(strain >= 0.0, "{option} is {strain}; give a strain of 0 or more");
    }
    let measured =
        Interval::around(curves.iter().flat_map(|curve| [curve.span().min, curve.span().max]));
    let trusted = Interval {
        min: match min {
            Some(given) => given.max(measured.min).max(LEAST_GIVEN_START),
            None => start_strain(curves),
        },
        max: match max {
            Some(given) => given.min(measured.max),
            None => quantile(curves.iter().map(|curve| curve.span().max), SHARE_ENDED),
        },
    };
    require!(
        trusted.max > 1.05 * trusted.min,
        "no strains are left to fit between the start strain {} and the last trusted strain {} \
         (the data run from {} to {}). Each test needs several strains at one nominal temperature \
         and rate; if they have them, set --min-strain and --max-strain",
        trusted.min,
        trusted.max,
        measured.min,
        measured.max
    );
    Ok(trusted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::curves::{Curve, Point};
    use crate::numeric::linear;

    fn curve(first: f64, last: f64, stress: impl Fn(f64) -> f64) -> SmoothCurve {
        let points = linear(first, last, 1000)
            .into_iter()
            .map(|strain| Point { strain, stress: stress(strain) });
        SmoothCurve::new(&Curve::new(900.0, 1.0, points.collect())).unwrap()
    }

    #[test]
    fn the_start_follows_the_toe_or_the_first_reading() {
        let start = |curve| trusted_strains(&[curve], None, None).unwrap().min;
        assert_eq!(start(curve(0.0, 0.7, |strain| 50.0 + 40.0 * strain)), EARLIEST_START);
        assert_eq!(start(curve(0.1, 0.7, |_| 50.0)), 0.1);
        let after_toe = start(curve(0.0, 0.7, |strain| (2500.0 * strain).min(50.0)));
        assert!((0.016..=0.021).contains(&after_toe), "{after_toe}");
    }

    #[test]
    fn one_long_test_does_not_stretch_the_range() {
        let curves = [0.5, 0.7, 0.7, 0.7, 2.0].map(|last| curve(0.0, last, |_| 50.0));
        assert_eq!(trusted_strains(&curves, None, None).unwrap().max, 0.7);
        assert_eq!(trusted_strains(&curves, None, Some(9.0)).unwrap().max, 2.0);
    }
}
