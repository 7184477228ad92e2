//! How closely a volume or a table must follow, and how closely it does.

use serde::Serialize;

use crate::common::{Result, Setting};
use crate::runtime::model::Interval;

/// Relative errors in per cent, within a window of conditions and beyond it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Errors {
    /// Within the window: by default the tested range.
    pub inside_percent: f64,
    /// Everywhere else that the table or volume reaches.
    pub outside_percent: f64,
}

impl Errors {
    /// The one that applies, as a fraction.
    pub(crate) fn at(self, inside: bool) -> f64 {
        0.01 * if inside { self.inside_percent } else { self.outside_percent }
    }

    /// Raises the one that applies to `error`, a fraction.
    pub(crate) fn record(&mut self, inside: bool, error: f64) {
        let worst = if inside { &mut self.inside_percent } else { &mut self.outside_percent };
        *worst = worst.max(100.0 * error);
    }

    /// The greater of each.
    pub fn worst(self, other: Self) -> Self {
        Self {
            inside_percent: self.inside_percent.max(other.inside_percent),
            outside_percent: self.outside_percent.max(other.outside_percent),
        }
    }

    /// Whether both are within `tolerance`.
    pub fn meet(self, tolerance: Self) -> bool {
        self.worst(tolerance) == tolerance
    }

    pub(crate) fn check_as_tolerance(self) -> Result<()> {
        Setting::Tolerance.check(self.inside_percent, 0.001..=50.0, " per cent")?;
        Setting::OutsideTolerance.check(self.outside_percent, 0.001..=50.0, " per cent")
    }

    /// These with the given ones in their place. Unless it is given, the one outside is never the tighter.
    pub fn with(self, inside: Option<f64>, outside: Option<f64>) -> Self {
        let inside_percent = inside.unwrap_or(self.inside_percent);
        Self {
            inside_percent,
            outside_percent: outside.unwrap_or(self.outside_percent.max(inside_percent)),
        }
    }
}

/// A tolerance, and the strains, rates and temperatures of its window.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub tolerance: Errors,
    pub window: [Interval; 3],
}
