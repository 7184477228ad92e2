//! The table for a cap on strains that is too low for sampling: DEFORM's, with most alloys.
//! The strains are searched for, the curves are fitted, and the other two axes get what tolerance is left.

use ndarray::Array3;
use rayon::prelude::*;

use super::TablePlan;
use super::minimax::{CurveFitter, CurveGoal};
use super::strain_search::StrainSearch;
use crate::common::numeric::distinct;
use crate::data::table::Table;
use crate::fit::tabulate::nodes::AxisProfile;
use crate::fit::tabulate::tolerance::Errors;
use crate::runtime::model::Interval;

/// One search for the strains.
struct Attempt {
    /// Whether more error than was asked for is allowed outside the window.
    is_loose: bool,
    /// Whether the curves at rates and temperatures outside the window have a say.
    heeds_outer_curves: bool,
    starts: usize,
}

/// Each gives up more outside the window. Past the last, large strains would pay dearly for little.
const ATTEMPTS: [Attempt; 3] = [
    Attempt { is_loose: false, heeds_outer_curves: true, starts: 3 },
    Attempt { is_loose: true, heeds_outer_curves: true, starts: 1 },
    Attempt { is_loose: true, heeds_outer_curves: false, starts: 5 },
];
/// Those starts are for this many strains. More need fewer, and take far longer over each.
const USUAL_STRAINS: usize = 14;

// Shares of the tolerance that the strains take:
/// at this a search ends, as plenty is left for the other axes;
const AMPLE: f64 = 0.75;
/// at this nothing more is given up outside the window;
const SUFFICIENT: f64 = 0.88;
/// and past this the tolerance is out of reach, so the aim is `NEARLY_BEST` times their error.
const MOST_SHARE: f64 = 0.97;
const NEARLY_BEST: f64 = 1.12;
/// A later attempt must cut the error by this factor to be taken.
const WORTH_GIVING_UP: f64 = 1.03;
/// What rate and temperature each get to begin with.
const OTHER_SHARES: Interval = Interval { min: 0.25, max: 0.45 };

impl TablePlan<'_> {
    /// The table, and its error in the window in per cent.
    pub(super) fn fitted_table(&self, profiles: &[AxisProfile]) -> (Table, f64) {
        let [mut strains, ..] = self.nodes(profiles, OTHER_SHARES.max);
        let far_end = strains[strains.len() - 1];
        let nearest_end = if self.is_flat_past_strains { self.goal.window[0].max } else { far_end };
        let last = Interval { min: nearest_end, max: far_end };

        let [_, rates, temperatures] = self.probes();
        let all = [rates, temperatures];
        let inner = std::array::from_fn(|axis| {
            distinct(all[axis].iter().map(|&x| self.goal.window[axis + 1].clamp(x)))
        });
        let (mut aim, mut share) = (self.curve_goal(false), f64::INFINITY);
        for Attempt { is_loose, heeds_outer_curves, starts } in ATTEMPTS {
            if share <= SUFFICIENT {
                break;
            }
            let probes = if heeds_outer_curves { &all } else { &inner };
            let starts = starts.min(starts * USUAL_STRAINS.pow(2) / strains.len().pow(2));
            let search = StrainSearch::new(self.curve_goal(is_loose), last, probes);
            let found = search.improved(strains.clone(), starts, AMPLE);
            if WORTH_GIVING_UP * found.1 < share {
                (aim, (strains, share)) = (self.curve_goal(is_loose), found);
            }
        }

        let [_, rates, temperatures] =
            self.nodes(profiles, OTHER_SHARES.clamp(reachable(share) - share));
        let mut plan = self.clone();
        plan.most_nodes[0] = strains.len();
        plan.mended([strains.clone(), rates, temperatures], Some(&CurveFitter::new(aim, &strains)))
    }

    fn curve_goal(&self, is_loose: bool) -> CurveGoal<'_> {
        let mut goal = self.goal;
        if is_loose {
            let Errors { inside_percent, outside_percent } = goal.tolerance;
            goal.tolerance.outside_percent = (2.0 * outside_percent).max(10.0 * inside_percent);
        }
        CurveGoal { volume: self.volume, rule: self.readings[0][0], goal }
    }
}

/// The share of the tolerance to aim at, where the strains alone take `share`.
fn reachable(share: f64) -> f64 {
    if share > MOST_SHARE { NEARLY_BEST * share } else { 1.0 }
}

/// The factors that turn the `sampled` table into the fitted one, and the share of the tolerance
/// that more rates and temperatures can bring it to.
pub(super) fn factors(fitter: &CurveFitter, sampled: &Table) -> (Table, f64) {
    let [_, rates, temperatures] = &sampled.axes;
    let fits = temperatures.par_iter().flat_map_iter(|&t| fitter.fit(rates, t));
    let (shares, shifts): (Vec<f64>, Vec<Vec<f64>>) =
        fits.map(|fit| (fit.error_in_window(), fit.shifts)).unzip();
    let shifts = Array3::from_shape_vec(sampled.stresses.raw_dim(), shifts.concat());
    let factors = shifts.expect("the grid is the same").mapv_into(f64::exp);
    let share = shares.into_iter().fold(0.0, f64::max);
    (Table { axes: sampled.axes.clone(), stresses: factors }, reachable(share))
}
