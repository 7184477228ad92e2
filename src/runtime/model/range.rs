//! The tested range, and the flags that say where a point leaves it.

use serde::{Deserialize, Serialize};

/// The strain is below the start strain.
pub const FLOWSTRESS_STRAIN_BELOW: i32 = 1;
/// The strain is above the last trusted strain.
pub const FLOWSTRESS_STRAIN_ABOVE: i32 = 2;
/// The strain rate is below the slowest test.
pub const FLOWSTRESS_RATE_BELOW: i32 = 4;
/// The strain rate is above the fastest test.
pub const FLOWSTRESS_RATE_ABOVE: i32 = 8;
/// The temperature is below the coldest test.
pub const FLOWSTRESS_TEMPERATURE_BELOW: i32 = 16;
/// The temperature is above the hottest test.
pub const FLOWSTRESS_TEMPERATURE_ABOVE: i32 = 32;
/// The point has a NaN, or an infinite strain or temperature.
pub const FLOWSTRESS_UNUSABLE: i32 = 64;

/// A single-precision host, or one in kelvin, misses a tested value by up to this share.
const ROUNDING: f64 = 1e-6;

/// A closed interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower end.
    pub min: f64,
    /// The upper end.
    pub max: f64,
}

impl Interval {
    /// The smallest interval that holds all the values.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let empty = Self { min: f64::INFINITY, max: f64::NEG_INFINITY };
        values
            .into_iter()
            .fold(empty, |so_far, x| Self { min: so_far.min.min(x), max: so_far.max.max(x) })
    }

    /// Whether `x` lies within, ends included.
    pub fn contains(self, x: f64) -> bool {
        (self.min..=self.max).contains(&x)
    }

    /// The nearest value within.
    pub fn clamp(self, x: f64) -> f64 {
        x.max(self.min).min(self.max)
    }

    /// `max - min`.
    pub fn width(self) -> f64 {
        self.max - self.min
    }
}

/// A box of conditions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// Equivalent plastic strain.
    pub strain: Interval,
    /// Strain rate, 1/s.
    pub rate: Interval,
    /// Temperature, C.
    pub temperature: Interval,
}

impl Range {
    /// Strain, rate and temperature, in that order.
    pub fn intervals(&self) -> [Interval; 3] {
        [self.strain, self.rate, self.temperature]
    }

    /// Where a point, in the library's units, leaves this range.
    pub fn flags(&self, strain: f64, rate: f64, temperature: f64) -> RangeFlags {
        if !strain.is_finite() || rate.is_nan() || !temperature.is_finite() {
            return RangeFlags(FLOWSTRESS_UNUSABLE);
        }
        let sides = [strain, rate, temperature].into_iter().zip(self.limits());
        let flag = |(x, [below, above]): (f64, [(f64, i32); 2])| {
            i32::from(x < below.0) * below.1 + i32::from(x > above.0) * above.1
        };
        RangeFlags(sides.map(flag).sum())
    }

    /// For each axis and side, the value beyond which a flag is set, and that flag.
    pub(crate) fn limits(&self) -> [[(f64, i32); 2]; 3] {
        let sides = |Interval { min, max }, origin: f64, below: i32, above: i32| {
            let slack = |end: f64| ROUNDING * (end - origin).abs();
            [(min - slack(min), below), (max + slack(max), above)]
        };
        [
            sides(self.strain, 0.0, FLOWSTRESS_STRAIN_BELOW, FLOWSTRESS_STRAIN_ABOVE),
            sides(self.rate, 0.0, FLOWSTRESS_RATE_BELOW, FLOWSTRESS_RATE_ABOVE),
            sides(
                self.temperature,
                crate::runtime::units::ABSOLUTE_ZERO,
                FLOWSTRESS_TEMPERATURE_BELOW,
                FLOWSTRESS_TEMPERATURE_ABOVE,
            ),
        ]
    }
}

impl std::fmt::Display for Range {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // Five significant digits hide the noise of unit conversions.
        let short = |x: f64| format!("{x:.4e}").parse().unwrap_or(x);
        let [strain, rate, temperature] =
            self.intervals().map(|ends| format!("{} to {}", short(ends.min), short(ends.max)));
        write!(out, "strain {strain}, rate {rate} /s, temperature {temperature} C")
    }
}

/// One bit per axis and side: the sum of the `FLOWSTRESS_*` flags that apply. 0 is inside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RangeFlags(pub i32);

impl RangeFlags {
    /// Whether the point lies within the range.
    pub fn is_inside(self) -> bool {
        self.0 == 0
    }

    /// Whether the point has a stress at all.
    pub fn is_usable(self) -> bool {
        self.0 != FLOWSTRESS_UNUSABLE
    }

    /// The flags that are set, as words such as `rate_above`.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        [
            (FLOWSTRESS_STRAIN_BELOW, "strain_below"),
            (FLOWSTRESS_STRAIN_ABOVE, "strain_above"),
            (FLOWSTRESS_RATE_BELOW, "rate_below"),
            (FLOWSTRESS_RATE_ABOVE, "rate_above"),
            (FLOWSTRESS_TEMPERATURE_BELOW, "temperature_below"),
            (FLOWSTRESS_TEMPERATURE_ABOVE, "temperature_above"),
            (FLOWSTRESS_UNUSABLE, "unusable"),
        ]
        .into_iter()
        .filter_map(move |(bit, name)| (self.0 & bit != 0).then_some(name))
    }
}
