//! A cylinder in uniform compression.

use std::f64::consts::PI;

use serde::Serialize;

/// A cylinder before the test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cylinder {
    /// mm.
    pub diameter: f64,
    /// mm.
    pub height: f64,
}

impl Default for Cylinder {
    /// That of Zhou et al. (2018).
    fn default() -> Self {
        Self { diameter: 8.0, height: 12.0 }
    }
}

impl Cylinder {
    /// The nominal true strain, ln(initial height / height), after a stroke in mm.
    pub fn strain_at(self, stroke: f64) -> f64 {
        -(-stroke / self.height).ln_1p()
    }

    /// The inverse of [`strain_at`](Self::strain_at).
    pub fn stroke_at(self, strain: f64) -> f64 {
        -self.height * (-strain).exp_m1()
    }

    /// The section in mm² at a nominal strain, if the specimen stayed a cylinder.
    pub fn area_at(self, strain: f64) -> f64 {
        PI / 4.0 * self.diameter.powi(2) * strain.exp()
    }

    /// Mean pressure over flow stress for such a cylinder under a shear friction factor.
    pub fn friction_hill(self, factor: f64, strain: f64) -> f64 {
        slab_formula(factor, self.diameter / self.height, strain)
    }
}

/// 1 + m d / (3√3 h), from the power of friction in uniform flow. `aspect` is the initial d / h.
pub fn slab_formula(factor: f64, aspect: f64, strain: f64) -> f64 {
    1.0 + factor * aspect * (1.5 * strain).exp() / 27f64.sqrt()
}
