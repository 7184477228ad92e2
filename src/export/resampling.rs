//! What a table loses when an explicit solver resamples one of its axes to even intervals.

use ndarray::Axis;

use crate::data::table::{Rule, Table};
use crate::fit::tabulate::tolerance::Errors;
use crate::runtime::model::Interval;

/// The most that the resampled table departs from the given one. Both are straight between the
/// given nodes and the grid points, on which they agree, so the given nodes are where to look.
#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    /// In the table's unit of stress.
    pub absolute: f64,
    pub relative: Errors,
}

/// One axis of a table, laid out for trying many grids.
pub(super) struct Resampling<'a> {
    table: &'a Table,
    axis: usize,
    /// One that is linear in stress.
    rule: Rule,
    window: Interval,
    /// At each node: the stresses on the lines outside the window, and on those inside.
    stresses: Vec<[Vec<f64>; 2]>,
}

impl<'a> Resampling<'a> {
    pub fn new(table: &'a Table, axis: usize, rule: Rule, window: [Interval; 3]) -> Self {
        let [slow, fast] = [[2, 1], [2, 0], [1, 0]][axis];
        let inside = |axis: usize, index: usize| window[axis].contains(table.axes[axis][index]);
        let stresses = table.stresses.axis_iter(Axis(2 - axis)).map(|plane| {
            let mut lines = [Vec::new(), Vec::new()];
            for ((i, j), &stress) in plane.indexed_iter() {
                lines[usize::from(inside(slow, i) && inside(fast, j))].push(stress);
            }
            lines
        });
        Self { table, axis, rule, window: window[axis], stresses: stresses.collect() }
    }

    pub fn departure(&self, intervals: usize) -> Departure {
        let (nodes, grid) =
            (&self.table.axes[self.axis], self.table.even_nodes(self.axis, intervals, self.rule));
        let mut departure = Departure { absolute: 0.0, relative: Errors::default() };
        for (&node, given) in nodes.iter().zip(&self.stresses) {
            // The node is read from two grid points, and each of those was read from two nodes.
            let on_grid = self.rule.place(&grid, node);
            let [below, above] =
                [on_grid.lower, on_grid.upper].map(|point| self.rule.place(nodes, grid[point]));
            for (side, given) in given.iter().enumerate() {
                let [a, b, c, d] = [below.lower, below.upper, above.lower, above.upper]
                    .map(|node| &self.stresses[node][side][..given.len()]);
                let (mut absolute, mut relative) = (0.0, 0.0);
                for (line, given) in given.iter().enumerate() {
                    let lower = a[line] + below.weight * (b[line] - a[line]);
                    let upper = c[line] + above.weight * (d[line] - c[line]);
                    let moved = (lower + on_grid.weight * (upper - lower) - given).abs();
                    // Plain comparisons: `max` is several times slower, for the sake of NaN.
                    absolute = if moved > absolute { moved } else { absolute };
                    if moved > relative * given {
                        relative = moved / given;
                    }
                }
                departure.absolute = departure.absolute.max(absolute);
                let Errors { inside_percent, outside_percent } = &mut departure.relative;
                let worst = if side == 1 && self.window.contains(node) {
                    inside_percent
                } else {
                    outside_percent
                };
                *worst = worst.max(100.0 * relative);
            }
        }
        departure
    }
}
