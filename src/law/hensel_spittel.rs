//! The Hensel-Spittel law, with T in degrees Celsius and x = strain + `strain_offset`:
//!
//! stress = A exp(m1 T) x^m2 rate^m3 exp(m4 / x) (1 + x)^(m5 T) exp(m7 x) rate^(m8 T) T^m9

use serde::{Deserialize, Serialize};

/// The names of the coefficients, in their order.
pub const COEFFICIENT_NAMES: [&str; 9] = ["ln A", "m1", "m2", "m3", "m4", "m5", "m7", "m8", "m9"];

/// The fitted law.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HenselSpittel {
    /// As [`COEFFICIENT_NAMES`] lists them, for stress in MPa and rate in 1/s.
    pub coefficients: [f64; 9],
    /// Keeps the law finite at zero strain.
    pub strain_offset: f64,
}

/// What each coefficient multiplies in ln stress. `x` includes the offset.
pub fn terms(x: f64, rate: f64, temperature: f64) -> [f64; 9] {
    let (t, ln_rate) = (temperature, rate.ln());
    // m9 is fitted only to data above 1 C.
    [1.0, t, x.ln(), ln_rate, 1.0 / x, t * x.ln_1p(), x, t * ln_rate, t.max(1.0).ln()]
}

impl HenselSpittel {
    /// ln of the stress in MPa.
    pub fn ln_stress(&self, strain: f64, rate: f64, temperature: f64) -> f64 {
        super::arrhenius::series(
            &self.coefficients,
            &terms(strain + self.strain_offset, rate, temperature),
        )
    }
}
