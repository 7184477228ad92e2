//! The strains between which the measurements can be believed.

use super::SmoothCurve;
use crate::common::numeric::quantile;
use crate::common::{Result, Setting, require};
use crate::runtime::model::Interval;

/// The 0.2 % of the usual yield point. Readings before it are mostly seating and noise.
pub(crate) const EARLIEST_START: f64 = 0.002;
/// The networks take ln strain, so even a given start must be above zero.
const LEAST_GIVEN_START: f64 = 1e-4;
/// The share of the curves that must have begun at the start strain.
const SHARE_STARTED: f64 = 0.5;
/// The share of the curves that may end before the last trusted strain.
const SHARE_ENDED: f64 = 2.0 / 3.0;

/// The start strain and the last trusted strain: those given, or else found from the curves.
/// A given one is narrowed to what some curve reaches.
pub fn trusted_strains(
    curves: &[SmoothCurve],
    min: Option<f64>,
    max: Option<f64>,
) -> Result<Interval> {
    for (option, given) in [(Setting::MinStrain, min), (Setting::MaxStrain, max)] {
        let strain = given.unwrap_or(0.0);
        option.require(strain >= 0.0, strain, "give a strain of 0 or more")?;
    }
    let measured =
        Interval::around(curves.iter().flat_map(|curve| [curve.span().min, curve.span().max]));
    let trusted = Interval {
        min: match min {
            Some(given) => given.max(measured.min).max(LEAST_GIVEN_START),
            None => quantile(curves.iter().map(|curve| curve.span().min), SHARE_STARTED)
                .max(EARLIEST_START),
        },
        max: match max {
            Some(given) => given.min(measured.max),
            None => quantile(curves.iter().map(|curve| curve.span().max), SHARE_ENDED),
        },
    };
    require!(
        trusted.max > 1.05 * trusted.min,
        [
            "no strains are left to fit between the start strain ",
            trusted.min,
            " and the last trusted strain ",
            trusted.max,
            " (the data run from ",
            measured.min,
            " to ",
            measured.max,
            ")"
        ],
        [
            "each test needs several strains at one nominal temperature and rate; if they have \
             them, set ",
            Setting::MinStrain,
            " and ",
            Setting::MaxStrain
        ]
    );
    Ok(trusted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::numeric::linear;
    use crate::data::curves::{Curve, Point};

    fn curve(first: f64, last: f64, stress: impl Fn(f64) -> f64) -> SmoothCurve {
        let points = linear(first, last, 1000)
            .into_iter()
            .map(|strain| Point { strain, stress: stress(strain) });
        SmoothCurve::new(&Curve::new(900.0, 1.0, points.collect())).unwrap()
    }

    #[test]
    fn one_late_test_does_not_move_the_start() {
        let start = |firsts: &[f64]| {
            let curves: Vec<_> = firsts.iter().map(|&first| curve(first, 0.7, |_| 50.0)).collect();
            trusted_strains(&curves, None, None).unwrap().min
        };
        assert_eq!([start(&[0.0, 0.3]), start(&[0.05, 0.05, 0.3])], [EARLIEST_START, 0.05]);
    }

    #[test]
    fn one_long_test_does_not_stretch_the_range() {
        let curves = [0.5, 0.7, 0.7, 0.7, 2.0].map(|last| curve(0.0, last, |_| 50.0));
        assert_eq!(trusted_strains(&curves, None, None).unwrap().max, 0.7);
        assert_eq!(trusted_strains(&curves, None, Some(9.0)).unwrap().max, 2.0);
    }
}
