//! The knee in a titanium alloy's stress at its beta transus.

/// Where a titanium alloy begins to form its hard alpha phase on cooling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transus {
    /// C.
    pub temperature: f64,
    /// What the alpha phase adds to ln stress, far below the transus.
    pub ln_gain: f64,
    /// Degrees below the transus over which the share of beta phase falls by the factor e.
    pub approach: f64,
}

impl Transus {
    /// One whose gain is still to be fitted.
    pub fn at(temperature: f64) -> Self {
        Self { temperature, ln_gain: 0.0, approach: 80.0 }
    }

    /// The share of the alpha phase's strengthening at `temperature`.
    pub fn share(&self, temperature: f64) -> f64 {
        -((temperature - self.temperature).min(0.0) / self.approach).exp_m1()
    }
}
