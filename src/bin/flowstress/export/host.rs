//! The units of the solver's job, which tables and routines are written for.

use clap::Args;
use flowstress::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};
use flowstress::{Error, Result};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "The job's units")]
pub struct HostOptions {
    /// MPa, Pa, kPa, GPa, psi, ksi or Mbar [default: MPa]
    #[arg(long, value_name = "UNIT")]
    pub stress_unit: Option<StressUnit>,
    /// C, K, F or R [default: C; K for radioss and luser01]
    #[arg(long, value_name = "UNIT")]
    pub temperature_unit: Option<TemperatureUnit>,
    /// s, ms or us [default: s]
    #[arg(long, value_name = "UNIT")]
    pub time_unit: Option<TimeUnit>,
    /// How many times faster than reality the job runs [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    pub time_scale: Option<f64>,
}

impl HostOptions {
    pub fn units(&self) -> Result<HostUnits> {
        self.units_or(TemperatureUnit::default())
    }

    /// For a solver that has a temperature scale of its own.
    pub fn units_or(&self, temperature: TemperatureUnit) -> Result<HostUnits> {
        let (stress, time) =
            (self.stress_unit.unwrap_or_default(), self.time_unit.unwrap_or_default());
        HostUnits::new(
            stress,
            self.temperature_unit.unwrap_or(temperature),
            time,
            self.time_scale.unwrap_or(1.0),
        )
        .map_err(|cause| Error::Request(cause.to_string()))
    }
}
