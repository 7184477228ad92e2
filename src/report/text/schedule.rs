//! The table of `schedule`.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::common::numeric::significant;
use crate::simulation::{Pass, PassResult};

/// What a schedule did at one point. It displays as CSV.
#[derive(Serialize)]
pub struct PassTable {
    /// In their order.
    pub passes: Vec<PassResult>,
}

impl Display for PassTable {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(
            out,
            "strain,strain_rate_per_s,temperature_C,pause_s,mean_stress_MPa,recrystallised_fraction,retained_strain,grain_size_um,dynamic_fraction,last_stress_MPa"
        )?;
        for result in &self.passes {
            let Pass { strain, rate, temperature, pause } = result.pass;
            let values = [
                Some(result.mean_stress),
                Some(result.recrystallised_fraction),
                Some(result.retained_strain),
                result.grain_size,
                Some(result.dynamic_fraction),
                Some(result.last_stress),
            ];
            // Rounding leaves a trace of strain after a complete recrystallisation.
            let cell = |value: f64| significant((value * 1e9).round() / 1e9 + 0.0, 6).to_string();
            writeln!(
                out,
                "{strain},{rate},{temperature},{pause},{}",
                values.map(|value| value.map(cell).unwrap_or_default()).join(",")
            )?;
        }
        Ok(())
    }
}
