//! A solver's table as a material, interpolated as that solver does.

use std::array::from_fn;

use super::FlowStress;
use crate::Result;
use crate::deform::{Interpolation, KeyFile, Selection};
use crate::model::{Interval, Range};
use crate::numeric::interval_of;
use crate::table::{Rule, Table};
use crate::volume::Response;

/// A table in MPa, C and 1/s. Beyond its ends it continues from the last two nodes, as DEFORM
/// does, and so may give a stress that is not above zero.
#[derive(Clone, Debug, PartialEq)]
pub struct TableMaterial {
    /// The numbers.
    pub table: Table,
    /// Along strain, rate and temperature.
    pub rules: [Rule; 3],
}

/// A stress, and its derivatives by strain, rate and temperature.
type Sloped = (f64, [f64; 3]);

/// A place on one axis.
struct Place {
    nodes: [usize; 2],
    weight: f64,
    /// The weight's derivative by the coordinate.
    slope: f64,
    logarithmic: bool,
}

impl Place {
    fn new(nodes: &[f64], rule: Rule, x: f64) -> Self {
        let first = interval_of(nodes, x);
        let second = (first + 1).min(nodes.len() - 1);
        let (lower, upper) = (nodes[first], nodes[second]);
        let (weight, logarithmic) = rule.weight([lower, upper], x);
        let slope = if first == second {
            0.0
        } else if logarithmic && rule == Rule::LogLog {
            1.0 / (x * (upper / lower).ln())
        } else {
            1.0 / (upper - lower)
        };
        Self { nodes: [first, second], weight, slope, logarithmic }
    }

    /// Interpolates along `axis` between what `at` gives for its two nodes.
    fn blend(&self, axis: usize, at: impl Fn(usize) -> Sloped) -> Sloped {
        let ((a, a_slopes), (b, b_slopes), w) = (at(self.nodes[0]), at(self.nodes[1]), self.weight);
        // The stress, and its derivatives by a, by b and by the weight.
        let (stress, by_a, by_b, by_weight) = if self.logarithmic {
            let rise = if a > 0.0 && b > 0.0 { (b / a).ln() } else { f64::NAN };
            let stress = a * (w * rise).exp();
            (stress, (1.0 - w) * stress / a, w * stress / b, stress * rise)
        } else {
            (a + w * (b - a), 1.0 - w, w, b - a)
        };
        let mut slopes: [f64; 3] = from_fn(|i| by_a * a_slopes[i] + by_b * b_slopes[i]);
        slopes[axis] = by_weight * self.slope;
        (stress, slopes)
    }
}

impl TableMaterial {
    /// Under the likeliest reading of DEFORM's rule.
    pub fn new(table: Table, interpolation: Interpolation) -> Self {
        Self { table, rules: interpolation.readings()[0] }
    }

    /// The selected material of a keyword file.
    pub fn from_key_file(file: &KeyFile, selection: &Selection) -> Result<Self> {
        let mut record = file.record(file.material(selection)?)?;
        // Linear in temperature, so the change of scale changes no interpolated value.
        let (stress_unit, temperature_unit) = file.units(selection)?.units();
        record.table.stresses *= stress_unit.in_mpa();
        record.table.axes[2].iter_mut().for_each(|node| *node = temperature_unit.to_celsius(*node));
        Ok(Self::new(record.table, record.interpolation))
    }
}

impl FlowStress for TableMaterial {
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        let (Table { axes, stresses }, point) = (&self.table, [strain, rate, temperature]);
        let [strains, rates, temperatures] =
            from_fn(|axis| Place::new(&axes[axis], self.rules[axis], point[axis]));
        let (stress, [by_strain, by_rate, by_temperature]) = temperatures.blend(2, |t| {
            rates.blend(1, |r| strains.blend(0, |e| (stresses[[t, r, e]], [0.0; 3])))
        });
        Response { stress, by_strain, by_rate, by_temperature }
    }

    fn is_table(&self) -> bool {
        true
    }

    fn tested(&self) -> Option<Range> {
        let [strain, rate, temperature] =
            self.table.axes.each_ref().map(|nodes| Interval::around(nodes.iter().copied()));
        Some(Range { strain, rate, temperature })
    }
}
