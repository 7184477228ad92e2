//! Chooses RTOL. Abaqus/Explicit resamples each axis of a table to even intervals (even in ln rate),
//! enough of them that no given point moves by more than RTOL times the range of the stress.
//!
//! The range is set by cold, fast metal, so the default of 0.03 can exceed the whole stress of hot,
//! slow metal. But an RTOL that needs too many intervals stops the job. How Abaqus searches for its
//! grids is not published, so many grids are tried, and the worst that passes is the one reported.

use rayon::prelude::*;

use crate::common::numeric::{distinct, geometric};
use crate::data::table::{Rule, Table};
use crate::export::resampling::{Departure, Resampling};
use crate::runtime::model::Interval;

const RULES: [Rule; 3] = [Rule::Linear, Rule::LogCoordinate, Rule::Linear];
/// Abaqus' default first.
const RTOL_CHOICES: [f64; 19] = [
    3e-2, 2e-2, 1.5e-2, 1e-2, 7e-3, 5e-3, 3e-3, 2e-3, 1.5e-3, 1e-3, 7e-4, 5e-4, 3e-4, 2e-4, 1e-4,
    5e-5, 2e-5, 1e-5, 1e-6,
];
const GRIDS_TRIED: usize = 48;
/// This many of the finest grids must all pass, so that it takes no luck to find one.
const GRIDS_TO_SPARE: usize = 3;

/// The most even intervals that Abaqus is taken to allow for an axis with `given` ones.
fn most_intervals(given: usize) -> usize {
    100 * given.min(50) + 10 * given.saturating_sub(50)
}

pub(super) struct Regularisation {
    pub rtol: f64,
    /// Of the passing grid that does most harm in the window, on each axis.
    intervals: [usize; 3],
}

impl Regularisation {
    /// The loosest RTOL under which stress in the window moves by at most `allowed_percent`, or
    /// else the tightest that can be met.
    pub fn choose(table: &Table, window: [Interval; 3], allowed_percent: f64) -> Self {
        let range = Interval::around(table.stresses.iter().copied()).width();
        let grids: [Vec<(usize, Departure)>; 3] = std::array::from_fn(|axis| {
            let given = table.axes[axis].len() - 1;
            let resampling = Resampling::new(table, axis, RULES[axis], window);
            let counts = geometric(given as f64, most_intervals(given) as f64, GRIDS_TRIED);
            distinct(counts.into_iter().map(f64::round))
                .into_par_iter()
                .map(|count| (count as usize, resampling.departure(count as usize)))
                .collect()
        });
        let harm = |grid: &(usize, Departure)| grid.1.relative.inside_percent;
        let mut chosen = Self {
            rtol: RTOL_CHOICES[0],
            intervals: grids.each_ref().map(|axis| axis[axis.len() - 1].0),
        };
        for rtol in RTOL_CHOICES {
            let passes = |grid: &&(usize, Departure)| grid.1.absolute <= rtol * range;
            if !grids
                .iter()
                .flat_map(|axis| axis.iter().rev().take(GRIDS_TO_SPARE))
                .all(|grid| passes(&grid))
            {
                break;
            }
            let worst = grids.each_ref().map(|axis| {
                axis.iter()
                    .filter(passes)
                    .max_by(|a, b| harm(a).total_cmp(&harm(b)))
                    .expect("the finest passes")
            });
            chosen = Self { rtol, intervals: worst.map(|grid| grid.0) };
            if worst.map(harm).iter().sum::<f64>() <= allowed_percent {
                break;
            }
        }
        chosen
    }

    /// The table as Abaqus/Explicit may hold it at worst.
    pub fn apply(&self, table: &Table) -> Table {
        (0..3).fold(table.clone(), |table, axis| {
            table.regularised(axis, self.intervals[axis], RULES[axis])
        })
    }
}
