//! Values that no metal test can have. Most are another unit in disguise.

use std::ops::RangeInclusive;

use super::terms::Quantity;
use crate::Error;
use crate::common::error;
use crate::runtime::units::ABSOLUTE_ZERO;

/// A specimen's sizes.
pub const LENGTHS_MM: RangeInclusive<f64> = 0.1..=2000.0;
/// In C, 1/s, as a fraction and in MPa.
const HOTTEST: f64 = 3500.0;
const RATES: RangeInclusive<f64> = 1e-12..=1e8;
const LARGEST_STRAIN: f64 = 200.0;
const STRONGEST: f64 = 1e4;

/// What is wrong with a value in C, 1/s or MPa, worded to follow that value.
pub fn impossible(quantity: Quantity, value: f64) -> Option<Error> {
    use Quantity::{Rate, Strain, Stress, Temperature};
    let (problem, remedy) = match quantity {
        Temperature if value <= ABSOLUTE_ZERO => ("it is not above absolute zero", "correct it"),
        Temperature if value > HOTTEST => ("no metal is solid there", "check its unit"),
        Rate if value <= 0.0 => {
            ("a test's strain rate must be above zero", "give the nominal rate, not its logarithm")
        }
        Rate if !RATES.contains(&value) => ("no test runs at that rate", "give it in 1/s"),
        Strain if value.abs() > LARGEST_STRAIN => ("no test reaches that strain", "check its unit"),
        Stress if value.abs() > STRONGEST => ("no metal is that strong", "check its unit"),
        _ => return None,
    };
    Some(error!(": {problem}", remedy).with_value(value))
}
