//! Tabulation to a tolerance: of a law into the volume, and of the volume into solvers' tables.

mod nodes;
mod refinement;
mod table_plan;
mod volume;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;
use crate::model::Interval;
pub use table_plan::{TablePlan, TableSettings};
pub use volume::{VolumeReport, VolumeSettings, tabulate};

/// Relative errors in per cent, within a window of conditions and beyond it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Errors {
    /// Within the window: by default the tested range.
    pub inside_percent: f64,
    /// Everywhere else that the table or volume reaches.
    pub outside_percent: f64,
}

impl Errors {
    /// The one that applies, as a fraction.
    fn at(self, inside: bool) -> f64 {
        0.01 * if inside { self.inside_percent } else { self.outside_percent }
    }

    /// Raises the one that applies to `error`, a fraction.
    fn record(&mut self, inside: bool, error: f64) {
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

    fn check_as_tolerance(self) -> Result<()> {
        for (option, percent) in
            [("--tolerance", self.inside_percent), ("--outside-tolerance", self.outside_percent)]
        {
            require!(
                (0.001..=50.0).contains(&percent),
                "{option} is {percent}; give it in per cent, from 0.001 to 50"
            );
        }
        Ok(())
    }
}

/// A tolerance, and the strains, rates and temperatures of its window.
#[derive(Clone, Copy, Debug)]
struct Goal {
    tolerance: Errors,
    window: [Interval; 3],
}
