//! The numbers by which a host names its units. None is 0, so an unset variable is refused.

use std::fmt::Display;

use super::status::Failure;
use crate::runtime::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};

/// Stress in MPa (N/mm2).
pub const FLOWSTRESS_MPA: i32 = 1;
/// Stress in Pa.
pub const FLOWSTRESS_PA: i32 = 2;
/// Stress in kPa.
pub const FLOWSTRESS_KPA: i32 = 3;
/// Stress in GPa.
pub const FLOWSTRESS_GPA: i32 = 4;
/// Stress in psi.
pub const FLOWSTRESS_PSI: i32 = 5;
/// Stress in ksi.
pub const FLOWSTRESS_KSI: i32 = 6;
/// Stress in Mbar (1e11 Pa).
pub const FLOWSTRESS_MBAR: i32 = 7;

/// Temperature in degrees Celsius.
pub const FLOWSTRESS_CELSIUS: i32 = 11;
/// Temperature in kelvin.
pub const FLOWSTRESS_KELVIN: i32 = 12;
/// Temperature in degrees Fahrenheit.
pub const FLOWSTRESS_FAHRENHEIT: i32 = 13;
/// Temperature in degrees Rankine.
pub const FLOWSTRESS_RANKINE: i32 = 14;

/// Time in seconds.
pub const FLOWSTRESS_SECOND: i32 = 21;
/// Time in milliseconds.
pub const FLOWSTRESS_MILLISECOND: i32 = 22;
/// Time in microseconds.
pub const FLOWSTRESS_MICROSECOND: i32 = 23;

const STRESS_CODES: [(i32, StressUnit); 7] = [
    (FLOWSTRESS_MPA, StressUnit::MPa),
    (FLOWSTRESS_PA, StressUnit::Pa),
    (FLOWSTRESS_KPA, StressUnit::KPa),
    (FLOWSTRESS_GPA, StressUnit::GPa),
    (FLOWSTRESS_PSI, StressUnit::Psi),
    (FLOWSTRESS_KSI, StressUnit::Ksi),
    (FLOWSTRESS_MBAR, StressUnit::Mbar),
];
const TEMPERATURE_CODES: [(i32, TemperatureUnit); 4] = [
    (FLOWSTRESS_CELSIUS, TemperatureUnit::Celsius),
    (FLOWSTRESS_KELVIN, TemperatureUnit::Kelvin),
    (FLOWSTRESS_FAHRENHEIT, TemperatureUnit::Fahrenheit),
    (FLOWSTRESS_RANKINE, TemperatureUnit::Rankine),
];
const TIME_CODES: [(i32, TimeUnit); 3] = [
    (FLOWSTRESS_SECOND, TimeUnit::Second),
    (FLOWSTRESS_MILLISECOND, TimeUnit::Millisecond),
    (FLOWSTRESS_MICROSECOND, TimeUnit::Microsecond),
];

/// The numbers that stand for `units` in a solver's deck: the three codes, then the time scale.
pub fn unit_constants(units: HostUnits) -> [f64; 4] {
    fn code<U: PartialEq>(codes: &[(i32, U)], unit: U) -> f64 {
        codes.iter().find(|(_, known)| *known == unit).map_or(0.0, |(code, _)| (*code).into())
    }
    let (stress, temperature, time) = units.names();
    [
        code(&STRESS_CODES, stress),
        code(&TEMPERATURE_CODES, temperature),
        code(&TIME_CODES, time),
        units.time_scale(),
    ]
}

/// The reverse of [`unit_constants`].
#[inline]
pub(super) fn host_units(
    [stress, temperature, time, scale]: [f64; 4],
) -> Result<HostUnits, Failure> {
    HostUnits::new(
        unit(&STRESS_CODES, stress, "stress")?,
        unit(&TEMPERATURE_CODES, temperature, "temperature")?,
        unit(&TIME_CODES, time, "time")?,
        scale,
    )
    .map_err(Failure::argument)
}

#[inline]
fn unit<U: Copy + Display>(codes: &[(i32, U)], code: f64, quantity: &str) -> Result<U, Failure> {
    let found = codes.iter().find(|(known, _)| f64::from(*known) == code);
    found.map(|(_, unit)| *unit).ok_or_else(|| {
        let mut choices: Vec<_> =
            codes.iter().map(|(code, unit)| format!("{code} ({unit})")).collect();
        let (last, others) = (choices.pop().unwrap_or_default(), choices.join(", "));
        Failure::argument(format_args!("{code} is not a {quantity} unit; use {others} or {last}"))
    })
}
