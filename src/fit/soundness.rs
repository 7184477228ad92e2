//! What evaluation takes for granted, for checking a law that comes from a file.

use crate::common::Result;
use crate::runtime::model::{Interval, Range};
use crate::runtime::units::ABSOLUTE_ZERO;

/// The first fault, in words that follow "its law has".
pub type Soundness = Result<(), &'static str>;

/// Strains, rates and absolute temperatures whose ratios are finite.
const MAGNITUDES: Interval = Interval { min: 1e-100, max: 1e100 };

pub fn sound(holds: bool, fault: &'static str) -> Soundness {
    if holds { Ok(()) } else { Err(fault) }
}

pub fn check_range(&Range { strain, rate, temperature }: &Range) -> Soundness {
    let kelvin =
        Interval { min: temperature.min - ABSOLUTE_ZERO, max: temperature.max - ABSOLUTE_ZERO };
    sound(
        are_strains(strain) && is_positive(rate) && is_positive(kelvin),
        "an impossible range of strain, rate or temperature",
    )
}

fn is_positive(Interval { min, max }: Interval) -> bool {
    [MAGNITUDES.min, min, max, MAGNITUDES.max].is_sorted()
}

pub fn are_strains(strains: Interval) -> bool {
    is_positive(strains) && strains.width() > 0.0
}

pub fn ascends(values: &[f64]) -> bool {
    values.is_sorted_by(|a, b| a < b)
}

pub fn ascends_over(values: &[f64], ends: Interval) -> bool {
    ascends(values) && Interval::around(values.iter().copied()) == ends
}

/// Whether a constant of a rule is positive, and of a size that no product overflows with.
pub fn is_moderate(constant: f64) -> bool {
    (1e-30..=1e6).contains(&constant)
}
