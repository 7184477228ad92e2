//! Adds nodes where a table misses its tolerance. Nodes are first chosen along a few lines, which can
//! pass by a local feature; mending those places takes far fewer nodes than refining everywhere.

use super::comparison::Line;
use super::{MOST_STRESSES, TablePlan};
use crate::common::numeric::significant;
use crate::data::table::{Place, Rule, Table};

/// The worst lines are mended first, which mends most others too.
const LINES_PER_ROUND: usize = 1500;
/// Of the tolerance. Aiming below it saves rounds.
const AIM: f64 = 0.98;
/// Of the tolerance. A node that gains less is on the wrong axis, as the right one is full.
const LEAST_GAIN: f64 = 0.005;

/// What interpolating the volume's stresses should give at a point.
#[derive(Clone, Copy)]
struct Target {
    point: [f64; 3],
    stress: f64,
}

impl TablePlan<'_> {
    /// `axes` with more nodes, as far as the caps allow, so that `lines` hold at `temperatures`.
    /// `factors` turn the volume's stresses into those of a fitted table.
    pub(super) fn repaired(
        &self,
        mut axes: [Vec<f64>; 3],
        mut lines: Vec<Line>,
        temperatures: &[f64],
        factors: Option<&Table>,
    ) -> [Vec<f64>; 3] {
        let allowed = AIM * self.goal.tolerance.at(true);
        lines.sort_by(|a, b| b.error.total_cmp(&a.error));
        for Line { strain, rate, .. } in lines.into_iter().take(LINES_PER_ROUND) {
            let target = |&temperature: &f64| {
                let point = [strain, rate, temperature];
                let factor = factors.map_or(1.0, |factors| factors.stress(point, self.readings[0]));
                Target { point, stress: self.volume.stress(strain, rate, temperature) / factor }
            };
            let targets: Vec<Target> = temperatures.iter().map(target).collect();
            loop {
                let errors = targets
                    .iter()
                    .map(|&target| (self.error_at(cell(&axes, target.point), target), target));
                let (error, target) = errors
                    .max_by(|a, b| a.0.total_cmp(&b.0))
                    .expect("the window has a temperature");
                if error <= allowed || !self.split(&mut axes, target, error - LEAST_GAIN * allowed)
                {
                    break;
                }
            }
        }
        axes
    }

    /// Adds a node at the target, on the axis where that helps most, if there is room and the error
    /// falls below `limit`. Returns whether it did.
    fn split(&self, axes: &mut [Vec<f64>; 3], target: Target, limit: f64) -> bool {
        let (point, cell) = (target.point, cell(axes, target.point));
        let size: usize = axes.iter().map(Vec::len).product();
        let trial = |axis: usize| {
            let (node, [lower, upper], count) =
                (significant(point[axis], 5), cell[axis], axes[axis].len());
            let has_room =
                count < self.most_nodes[axis] && size / count * (count + 1) <= MOST_STRESSES;
            // Nodes that differ only in their last digits would be one in single precision.
            let is_apart = (node - lower).min(upper - node) > 1e-4 * node.abs();
            let mut smaller = cell;
            smaller[axis][usize::from(point[axis] < node)] = node;
            (has_room && is_apart).then(|| (self.error_at(smaller, target), axis, node))
        };
        let Some((_, axis, node)) = (0..3)
            .filter_map(trial)
            .filter(|trial| trial.0 < limit)
            .min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return false;
        };
        axes[axis].insert(axes[axis].partition_point(|&x| x < node), node);
        true
    }

    /// The relative error at the target of interpolating in `cell`, under the worst reading.
    fn error_at(&self, cell: [[f64; 2]; 3], Target { point, stress }: Target) -> f64 {
        let corners =
            cell[2].map(|t| cell[1].map(|r| cell[0].map(|e| self.volume.stress(e, r, t))));
        let errors = self.readings.iter().map(|rules| {
            let places = std::array::from_fn(|axis| rules[axis].place(&cell[axis], point[axis]));
            (Place::stress_in_cell(places, corners) / stress - 1.0).abs()
        });
        errors.fold(0.0, f64::max)
    }
}

/// The nodes on either side of `point`.
fn cell(axes: &[Vec<f64>; 3], point: [f64; 3]) -> [[f64; 2]; 3] {
    std::array::from_fn(|axis| {
        let place = Rule::Linear.place(&axes[axis], point[axis]);
        [axes[axis][place.lower], axes[axis][place.upper]]
    })
}
