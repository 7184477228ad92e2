//! A cell of the test matrix.

use serde::Serialize;

use super::Curve;

/// The nominal conditions of one or more tests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Condition {
    /// C.
    pub temperature: f64,
    /// 1/s.
    pub rate: f64,
}

impl std::fmt::Display for Condition {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(&super::condition_label(self.temperature, self.rate))
    }
}

impl Curve {
    /// Its nominal temperature and rate.
    pub fn condition(&self) -> Condition {
        Condition { temperature: self.temperature, rate: self.rate }
    }
}
