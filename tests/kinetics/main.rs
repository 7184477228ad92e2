//! Recrystallisation: finding its constants, and softening between blows.

mod analysis;
mod commands;
mod history;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// mol/kJ.
fn inverse_rt(temperature: f64) -> f64 {
    1.0 / (8.314462618e-3 * (temperature + 273.15))
}

fn avrami(progress: f64, exponent: f64) -> f64 {
    1.0 - 0.5_f64.powf(progress.powf(exponent))
}

/// Of the C-Mn steel, from grains of 50 µm, in s.
fn static_half_time(strain: f64, temperature: f64) -> f64 {
    2.3e-15 * strain.powf(-2.5) * 2500.0 * (230.0 * inverse_rt(temperature)).exp()
}
