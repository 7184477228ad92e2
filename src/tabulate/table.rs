//! A sparse table of stresses, and the ways that solvers interpolate one.

use ndarray::{Array3, Axis, Zip};

use crate::numeric::interval_of;

/// How a solver interpolates along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Stress is linear in the coordinate.
    Linear,
    /// ln stress is linear in the coordinate.
    LogStress,
    /// ln stress is linear in ln coordinate. Below the first node, and next to a node at or below
    /// zero, the rule is linear.
    LogLog,
}

impl Rule {
    /// For `x` on the segment between `ends` or beyond it: the upper end's weight, and whether it
    /// applies to ln stress.
    pub(crate) fn weight(self, [lower, upper]: [f64; 2], x: f64) -> (f64, bool) {
        if upper == lower {
            (0.0, false)
        } else if self == Self::LogLog && lower > 0.0 && x >= lower {
            ((x / lower).ln() / (upper / lower).ln(), true)
        } else {
            ((x - lower) / (upper - lower), self == Self::LogStress)
        }
    }
}

/// Stresses on a complete grid, in whatever units the solver has.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// Ascending strains, rates and temperatures.
    pub axes: [Vec<f64>; 3],
    /// With the shape `[temperatures][rates][strains]`.
    pub stresses: Array3<f64>,
}

impl Table {
    /// The table on other axes, interpolated along strain, then rate, then temperature. Beyond the
    /// ends it continues from the last two nodes.
    pub fn resampled(&self, axes: [Vec<f64>; 3], rules: [Rule; 3]) -> Self {
        let mut stresses = self.stresses.clone();
        for (axis, (nodes, wanted)) in self.axes.iter().zip(&axes).enumerate() {
            let along = Axis(2 - axis);
            let mut shape = stresses.raw_dim();
            shape[along.0] = wanted.len();
            let mut next = Array3::zeros(shape);
            for (slice, &x) in next.axis_iter_mut(along).zip(wanted) {
                let lower = interval_of(nodes, x);
                let upper = (lower + 1).min(nodes.len() - 1);
                let (weight, logarithmic) = rules[axis].weight([nodes[lower], nodes[upper]], x);
                Zip::from(slice)
                    .and(stresses.index_axis(along, lower))
                    .and(stresses.index_axis(along, upper))
                    .for_each(|stress, &a, &b| {
                        *stress = if logarithmic {
                            a * (b / a).powf(weight)
                        } else {
                            a + weight * (b - a)
                        };
                    });
            }
            stresses = next;
        }
        Self { axes, stresses }
    }

    /// Adds a node before the first of `axis` or after its last, repeating that end's stresses,
    /// so that any rule extrapolates flat.
    pub fn add_guard(&mut self, axis: usize, node: f64) {
        let nodes = &mut self.axes[axis];
        let mut kept: Vec<usize> = (0..nodes.len()).collect();
        let (place, copied) = if node < nodes[0] { (0, 0) } else { (nodes.len(), nodes.len() - 1) };
        nodes.insert(place, node);
        kept.insert(place, copied);
        self.stresses = self.stresses.select(Axis(2 - axis), &kept);
    }
}
