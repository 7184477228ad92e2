//! Adds nodes where a table misses its tolerance. Nodes are first chosen along a few lines, which can
//! pass by a local feature; mending those places takes far fewer nodes than refining everywhere.

use super::comparison::Line;
use super::{MOST_STRESSES, TablePlan};
use crate::numeric::significant;
use crate::table::Rule;

/// The worst lines are mended first, which mends most others too.
const LINES_PER_ROUND: usize = 1500;
/// Of the tolerance. Aiming below it saves rounds.
const AIM: f64 = 0.97;

impl TablePlan<'_> {
    /// `axes` with more nodes, as far as the caps allow, so that `lines` hold at `temperatures`.
    pub(super) fn repaired(
        &self,
        mut axes: [Vec<f64>; 3],
        mut lines: Vec<Line>,
        temperatures: &[f64],
    ) -> [Vec<f64>; 3] {
        let allowed = AIM * self.goal.tolerance.at(true);
        lines.sort_by(|a, b| b.error.total_cmp(&a.error));
        for Line { strain, rate, .. } in lines.into_iter().take(LINES_PER_ROUND) {
            loop {
                let points = temperatures.iter().map(|&temperature| [strain, rate, temperature]);
                let errors = points.map(|point| (self.error_at(cell(&axes, point), point), point));
                let (error, point) = errors
                    .max_by(|a, b| a.0.total_cmp(&b.0))
                    .expect("the window has a temperature");
                if error <= allowed || !self.split(&mut axes, point) {
                    break;
                }
            }
        }
        axes
    }

    /// Adds a node at `point`, on the axis where that helps most. Returns whether there was room.
    fn split(&self, axes: &mut [Vec<f64>; 3], point: [f64; 3]) -> bool {
        let cell = cell(axes, point);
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
            (has_room && is_apart).then(|| (self.error_at(smaller, point), axis, node))
        };
        let Some((_, axis, node)) = (0..3).filter_map(trial).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return false;
        };
        axes[axis].insert(axes[axis].partition_point(|&x| x < node), node);
        true
    }

    /// The relative error at `point` of interpolating in `cell`, under the worst reading.
    fn error_at(&self, cell: [[f64; 2]; 3], point: [f64; 3]) -> f64 {
        let corners =
            cell[2].map(|t| cell[1].map(|r| cell[0].map(|e| self.volume.stress(e, r, t))));
        let exact = self.volume.stress(point[0], point[1], point[2]);
        let errors = self.readings.iter().map(|rules| {
            let along = |axis: usize| {
                let place = rules[axis].place(&cell[axis], point[axis]);
                move |[lower, upper]: [f64; 2]| place.stress(lower, upper)
            };
            let (by_strain, by_rate, by_temperature) = (along(0), along(1), along(2));
            (by_temperature(corners.map(|rates| by_rate(rates.map(by_strain)))) / exact - 1.0).abs()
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
