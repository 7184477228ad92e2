//! A sparse table of stresses, and the ways that solvers interpolate one.

use ndarray::{Array3, Axis, Zip};

use crate::common::numeric::{distinct, interval_of};
use crate::runtime::volume::Response;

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
    /// Stress is linear in ln coordinate, with the same exceptions.
    LogCoordinate,
}

impl Rule {
    /// For `x` on the segment between `ends` or beyond it: the upper end's weight, and whether it
    /// applies to ln stress.
    pub(crate) fn weight(self, [lower, upper]: [f64; 2], x: f64) -> (f64, bool) {
        if upper == lower {
            (0.0, false)
        } else if self.is_in_ln_coordinate(lower, x) {
            ((x / lower).ln() / (upper / lower).ln(), self == Self::LogLog)
        } else {
            ((x - lower) / (upper - lower), self == Self::LogStress)
        }
    }

    /// That weight's derivative by `x`.
    fn weight_slope(self, [lower, upper]: [f64; 2], x: f64) -> f64 {
        if upper == lower {
            0.0
        } else if self.is_in_ln_coordinate(lower, x) {
            1.0 / (x * (upper / lower).ln())
        } else {
            1.0 / (upper - lower)
        }
    }

    fn is_in_ln_coordinate(self, lower: f64, x: f64) -> bool {
        matches!(self, Self::LogLog | Self::LogCoordinate) && lower > 0.0 && x >= lower
    }

    /// Where `x` lies among ascending `nodes`.
    pub(crate) fn place(self, nodes: &[f64], x: f64) -> Place {
        let lower = interval_of(nodes, x);
        let upper = (lower + 1).min(nodes.len() - 1);
        let (weight, logarithmic) = self.weight([nodes[lower], nodes[upper]], x);
        Place { lower, upper, weight, logarithmic }
    }
}

/// A coordinate between two nodes of a table.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub lower: usize,
    pub upper: usize,
    pub weight: f64,
    pub logarithmic: bool,
}

impl Place {
    /// The stress here, from those at the two nodes.
    pub fn stress(self, lower: f64, upper: f64) -> f64 {
        if self.logarithmic {
            lower * (upper / lower).powf(self.weight)
        } else {
            lower + self.weight * (upper - lower)
        }
    }

    /// The stress at a place on each axis, from `corners` of the shape `[temperatures][rates][strains]`.
    pub fn stress_in_cell(places: [Self; 3], corners: [[[f64; 2]; 2]; 2]) -> f64 {
        let along = |axis: usize, [lower, upper]: [f64; 2]| places[axis].stress(lower, upper);
        along(2, corners.map(|rates| along(1, rates.map(|strains| along(0, strains)))))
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
    /// The stress at one strain, rate and temperature, as [`resampled`](Self::resampled) gives it.
    pub fn stress(&self, point: [f64; 3], rules: [Rule; 3]) -> f64 {
        let places: [Place; 3] =
            std::array::from_fn(|axis| rules[axis].place(&self.axes[axis], point[axis]));
        let [es, rs, ts] = places.map(|place| [place.lower, place.upper]);
        Place::stress_in_cell(places, ts.map(|t| rs.map(|r| es.map(|e| self.stresses[[t, r, e]]))))
    }

    /// The same with its derivatives.
    pub fn response(&self, point: [f64; 3], rules: [Rule; 3]) -> Response {
        /// A stress, and its derivatives by strain, rate and temperature.
        type Sloped = (f64, [f64; 3]);
        let along = |axis: usize| {
            let (nodes, x) = (&self.axes[axis], point[axis]);
            let place = rules[axis].place(nodes, x);
            let slope = rules[axis].weight_slope([nodes[place.lower], nodes[place.upper]], x);
            move |at: &dyn Fn(usize) -> Sloped| {
                let ((a, a_slopes), (b, b_slopes)) = (at(place.lower), at(place.upper));
                let (stress, w) = (place.stress(a, b), place.weight);
                let [by_a, by_b, by_weight] = match place.logarithmic {
                    true => [(1.0 - w) / a, w / b, (b / a).ln()].map(|factor| factor * stress),
                    false => [1.0 - w, w, b - a],
                };
                let mut slopes: [f64; 3] =
                    std::array::from_fn(|i| by_a * a_slopes[i] + by_b * b_slopes[i]);
                slopes[axis] = by_weight * slope;
                (stress, slopes)
            }
        };
        let [strains, rates, temperatures] = [0, 1, 2].map(along);
        let (stress, [by_strain, by_rate, by_temperature]) =
            temperatures(&|t| rates(&|r| strains(&|e| (self.stresses[[t, r, e]], [0.0; 3]))));
        Response { stress, by_strain, by_rate, by_temperature }
    }

    /// The table on other axes, interpolated along strain, then rate, then temperature. Beyond the
    /// ends it continues from the last two nodes.
    pub fn resampled(&self, axes: [Vec<f64>; 3], rules: [Rule; 3]) -> Self {
        let [strains, rates, temperatures] = axes;
        self.resampled_along(0, strains, rules[0])
            .resampled_along(1, rates, rules[1])
            .resampled_along(2, temperatures, rules[2])
    }

    /// The table with other nodes on one axis.
    pub fn resampled_along(&self, axis: usize, nodes: Vec<f64>, rule: Rule) -> Self {
        let along = Axis(2 - axis);
        let mut shape = self.stresses.raw_dim();
        shape[along.0] = nodes.len();
        let mut stresses = Array3::zeros(shape);
        let places: Vec<Place> = nodes.iter().map(|&x| rule.place(&self.axes[axis], x)).collect();
        // Either way, the inner loop runs along strain, where memory is contiguous.
        if axis == 0 {
            for (mut row, given) in stresses.rows_mut().into_iter().zip(self.stresses.rows()) {
                for (stress, place) in row.iter_mut().zip(&places) {
                    *stress = place.stress(given[place.lower], given[place.upper]);
                }
            }
        } else {
            for (slice, place) in stresses.axis_iter_mut(along).zip(places) {
                Zip::from(slice)
                    .and(self.stresses.index_axis(along, place.lower))
                    .and(self.stresses.index_axis(along, place.upper))
                    .for_each(|stress, &lower, &upper| *stress = place.stress(lower, upper));
            }
        }
        let mut axes = self.axes.clone();
        axes[axis] = nodes;
        Self { axes, stresses }
    }

    /// The table as a solver holds it after resampling one axis to even `intervals`: even in the
    /// coordinate if `rule` is linear, or else in its logarithm, from the first positive node.
    pub fn regularised(&self, axis: usize, intervals: usize, rule: Rule) -> Self {
        self.resampled_along(axis, self.even_nodes(axis, intervals, rule), rule)
    }

    /// Of that even grid, the points beside this table's nodes: the others are in line with them.
    pub(crate) fn even_nodes(&self, axis: usize, intervals: usize, rule: Rule) -> Vec<f64> {
        type Scale = fn(f64) -> f64;
        let nodes = &self.axes[axis];
        let (skipped, forward, back): (usize, Scale, Scale) = match rule {
            Rule::Linear | Rule::LogStress => (0, |x| x, |x| x),
            _ => (nodes.partition_point(|&x| x <= 0.0), f64::ln, f64::exp),
        };
        let (first, last) = (forward(nodes[skipped]), forward(nodes[nodes.len() - 1]));
        let step = (last - first) / intervals as f64;
        let beside = nodes[skipped..].iter().flat_map(|&x| {
            let index = (forward(x) - first) / step;
            [index.floor(), index.ceil()]
        });
        let inner =
            beside.filter(|&i| 0.0 < i && i < intervals as f64).map(|i| back(first + i * step));
        let ends = nodes[..=skipped].iter().chain(nodes.last()).copied();
        distinct(inner.chain(ends))
    }

    /// The table of `[strain, rate, temperature, stress]` points in any order, if they are a
    /// complete grid with no point twice.
    pub fn from_points(points: &[[f64; 4]]) -> Option<Self> {
        let mut axes: [Vec<f64>; 3] = Default::default();
        for point in points {
            for (nodes, x) in axes.iter_mut().zip(point) {
                if let Err(place) = nodes.binary_search_by(|node| node.total_cmp(x)) {
                    nodes.insert(place, *x);
                }
            }
        }
        let [strains, rates, temperatures] = axes.each_ref().map(Vec::len);
        if points.is_empty()
            || strains.checked_mul(rates)?.checked_mul(temperatures)? != points.len()
        {
            return None;
        }
        let mut stresses = Array3::from_elem((temperatures, rates, strains), f64::NAN);
        for point in points {
            let index =
                [2, 1, 0].map(|axis| axes[axis].partition_point(|&node| node < point[axis]));
            stresses[index] = point[3];
        }
        stresses.iter().all(|stress| stress.is_finite()).then_some(Self { axes, stresses })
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
