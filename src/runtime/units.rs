//! Units, converted once at the edge. Inside the library they are MPa, degrees Celsius and 1/s.

use thiserror::Error;

/// Absolute zero, in degrees Celsius.
pub const ABSOLUTE_ZERO: f64 = -273.15;

/// One ksi in MPa: 1000 lbf = 4448.2216152605 N on 645.16 mm².
pub const MPA_PER_KSI: f64 = 4448.2216152605 / 645.16;

/// A unit of stress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StressUnit {
    /// N/m².
    Pa,
    /// 1e3 Pa.
    KPa,
    /// 1e6 Pa, the same as N/mm².
    #[default]
    MPa,
    /// 1e9 Pa.
    GPa,
    /// lbf/in².
    Psi,
    /// 1e3 psi.
    Ksi,
    /// 1e11 Pa, the stress unit of the cm-g-µs system.
    Mbar,
}

impl StressUnit {
    /// The size of this unit in MPa.
    pub fn in_mpa(self) -> f64 {
        match self {
            Self::Pa => 1e-6,
            Self::KPa => 1e-3,
            Self::MPa => 1.0,
            Self::GPa => 1e3,
            Self::Psi => MPA_PER_KSI / 1e3,
            Self::Ksi => MPA_PER_KSI,
            Self::Mbar => 1e5,
        }
    }
}

/// A temperature scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TemperatureUnit {
    /// Degrees Celsius.
    #[default]
    Celsius,
    /// Kelvin.
    Kelvin,
    /// Degrees Fahrenheit.
    Fahrenheit,
    /// Degrees Rankine.
    Rankine,
}

impl TemperatureUnit {
    /// This scale's degrees per Celsius degree, and its reading at 0 C.
    fn degrees_and_zero(self) -> (f64, f64) {
        match self {
            Self::Celsius => (1.0, 0.0),
            Self::Kelvin => (1.0, -ABSOLUTE_ZERO),
            Self::Fahrenheit => (1.8, 32.0),
            Self::Rankine => (1.8, -1.8 * ABSOLUTE_ZERO),
        }
    }

    /// Converts a reading on this scale to degrees Celsius.
    pub fn to_celsius(self, reading: f64) -> f64 {
        let (degrees, zero) = self.degrees_and_zero();
        (reading - zero) / degrees
    }

    /// The reading on this scale at a temperature in degrees Celsius.
    pub fn reading(self, celsius: f64) -> f64 {
        let (degrees, zero) = self.degrees_and_zero();
        celsius * degrees + zero
    }
}

/// A unit of time. Strain rates are in its reciprocal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeUnit {
    /// s.
    #[default]
    Second,
    /// 1e-3 s.
    Millisecond,
    /// 1e-6 s.
    Microsecond,
}

impl TimeUnit {
    /// The size of this unit in seconds.
    pub fn in_seconds(self) -> f64 {
        match self {
            Self::Second => 1.0,
            Self::Millisecond => 1e-3,
            Self::Microsecond => 1e-6,
        }
    }
}

/// Gives a unit type its symbols, printed as they are and read in any letter case.
macro_rules! symbols {
    ($unit:ident: $($variant:ident = $symbol:literal),+) => {
        impl std::fmt::Display for $unit {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.pad(match self { $(Self::$variant => $symbol),+ })
            }
        }

        impl std::str::FromStr for $unit {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $(if text.eq_ignore_ascii_case($symbol) { return Ok(Self::$variant); })+
                Err(format!("`{text}` is no such unit; give one of {}", [$($symbol),+].join(", ")))
            }
        }
    };
}

symbols!(StressUnit: MPa = "MPa", Pa = "Pa", KPa = "kPa", GPa = "GPa", Psi = "psi", Ksi = "ksi", Mbar = "Mbar");
symbols!(TemperatureUnit: Celsius = "C", Kelvin = "K", Fahrenheit = "F", Rankine = "R");
symbols!(TimeUnit: Second = "s", Millisecond = "ms", Microsecond = "us");

/// The units in which a solver asks and is answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostUnits {
    stress: StressUnit,
    temperature: TemperatureUnit,
    time: TimeUnit,
    time_scale: f64,
}

/// A time-scale factor that no simulation can have.
#[derive(Debug, Error)]
#[error("the time-scale factor is {0}; {remedy}", remedy = Self::REMEDY)]
pub struct BadTimeScale(pub f64);

impl BadTimeScale {
    pub(crate) const REMEDY: &str = "give how many times faster than reality the job runs, from \
                                     1e-12 to 1e12 (1 for real time)";
}

impl Default for HostUnits {
    /// MPa, degrees Celsius, seconds and real time.
    fn default() -> Self {
        Self {
            stress: StressUnit::MPa,
            temperature: TemperatureUnit::Celsius,
            time: TimeUnit::Second,
            time_scale: 1.0,
        }
    }
}

impl HostUnits {
    /// `time_scale` is how many times faster than reality the job runs: the material sees the
    /// host's strain rate divided by it.
    pub fn new(
        stress: StressUnit,
        temperature: TemperatureUnit,
        time: TimeUnit,
        time_scale: f64,
    ) -> Result<Self, BadTimeScale> {
        if !(1e-12..=1e12).contains(&time_scale) {
            return Err(BadTimeScale(time_scale));
        }
        Ok(Self { stress, temperature, time, time_scale })
    }

    /// The units of stress, temperature and time.
    pub fn names(&self) -> (StressUnit, TemperatureUnit, TimeUnit) {
        (self.stress, self.temperature, self.time)
    }

    /// How many times faster than reality the job runs.
    pub fn time_scale(&self) -> f64 {
        self.time_scale
    }

    /// The host's stress per MPa.
    pub fn stress_per_mpa(&self) -> f64 {
        1.0 / self.stress.in_mpa()
    }

    /// From the host's strain, rate and temperature to the library's.
    pub fn conversions(&self) -> [Conversion; 3] {
        let (degrees, zero) = self.temperature.degrees_and_zero();
        let rate_scale = 1.0 / (self.time.in_seconds() * self.time_scale);
        [
            Conversion { scale: 1.0, shift: 0.0 },
            Conversion { scale: rate_scale, shift: 0.0 },
            Conversion { scale: 1.0 / degrees, shift: -zero / degrees },
        ]
    }
}

impl std::fmt::Display for HostUnits {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}, {} and 1/{}", self.stress, self.temperature, self.time)?;
        if self.time_scale != 1.0 {
            write!(out, ", for a job run {} times faster than reality", self.time_scale)?;
        }
        Ok(())
    }
}

/// library value = host value × `scale` + `shift`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    /// Library units per host unit.
    pub scale: f64,
    /// The library value where the host reads zero.
    pub shift: f64,
}

impl Conversion {
    /// Converts a host value to the library's units.
    pub fn to_library(self, host: f64) -> f64 {
        host * self.scale + self.shift
    }

    /// Converts a library value to the host's units.
    pub fn to_host(self, library: f64) -> f64 {
        (library - self.shift) / self.scale
    }
}

/// kJ / (mol K).
const GAS_CONSTANT: f64 = 8.314462618e-3;

/// 1 / (R T) in mol/kJ, from degrees Celsius.
pub(crate) fn inverse_rt(temperature: f64) -> f64 {
    1.0 / (GAS_CONSTANT * (temperature - ABSOLUTE_ZERO).max(1.0))
}
