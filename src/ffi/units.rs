//! The numbers by which a host names its units. None is 0, so an unset variable is refused.

use super::status::{FLOWSTRESS_ERROR_ARGUMENT, Failure};
use crate::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};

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

/// Time in seconds.
pub const FLOWSTRESS_SECOND: i32 = 21;
/// Time in milliseconds.
pub const FLOWSTRESS_MILLISECOND: i32 = 22;
/// Time in microseconds.
pub const FLOWSTRESS_MICROSECOND: i32 = 23;

pub(super) fn host_units(
    stress: i32,
    temperature: i32,
    time: i32,
    time_scale: f64,
) -> Result<HostUnits, Failure> {
    let unknown = |quantity: &str, code: i32, choices: &str| {
        Failure::new(
            FLOWSTRESS_ERROR_ARGUMENT,
            format_args!("{code} is not a {quantity} unit; use {choices}"),
        )
    };
    let stress = match stress {
        FLOWSTRESS_MPA => StressUnit::MPa,
        FLOWSTRESS_PA => StressUnit::Pa,
        FLOWSTRESS_KPA => StressUnit::KPa,
        FLOWSTRESS_GPA => StressUnit::GPa,
        FLOWSTRESS_PSI => StressUnit::Psi,
        FLOWSTRESS_KSI => StressUnit::Ksi,
        FLOWSTRESS_MBAR => StressUnit::Mbar,
        code => {
            return Err(unknown(
                "stress",
                code,
                "1 (MPa), 2 (Pa), 3 (kPa), 4 (GPa), 5 (psi), 6 (ksi) or 7 (Mbar)",
            ));
        }
    };
    let temperature = match temperature {
        FLOWSTRESS_CELSIUS => TemperatureUnit::Celsius,
        FLOWSTRESS_KELVIN => TemperatureUnit::Kelvin,
        FLOWSTRESS_FAHRENHEIT => TemperatureUnit::Fahrenheit,
        code => return Err(unknown("temperature", code, "11 (C), 12 (K) or 13 (F)")),
    };
    let time = match time {
        FLOWSTRESS_SECOND => TimeUnit::Second,
        FLOWSTRESS_MILLISECOND => TimeUnit::Millisecond,
        FLOWSTRESS_MICROSECOND => TimeUnit::Microsecond,
        code => return Err(unknown("time", code, "21 (s), 22 (ms) or 23 (us)")),
    };
    HostUnits::new(stress, temperature, time, time_scale)
        .map_err(|error| Failure::new(FLOWSTRESS_ERROR_ARGUMENT, error))
}
