//! Values that no metal test can have. Most are another unit in disguise.

use crate::units::ABSOLUTE_ZERO;

/// Far above any test matrix, and a sign of measured values in a nominal column.
pub const MAX_CURVES: usize = 5000;

/// What is wrong with a temperature (C), rate, strain or stress (MPa), in the tidy columns' order.
pub fn impossible(column: usize, value: f64) -> Option<&'static str> {
    match column {
        0 if value <= ABSOLUTE_ZERO => Some("it is not above absolute zero; correct it"),
        0 if value > 3500.0 => Some("no metal is solid there; check its unit"),
        1 if value <= 0.0 => Some(
            "a test's strain rate must be above zero; give the nominal rate, not its logarithm",
        ),
        1 if !(1e-12..=1e8).contains(&value) => Some("no test runs at that rate; give it in 1/s"),
        2 if value.abs() > 15.0 => {
            Some("that is too large for a strain; give a fraction, not per cent")
        }
        3 if value.abs() > 1e4 => Some("no metal is that strong; check its unit"),
        _ => None,
    }
}
