//! Plain interpolation between the measured curves, as DEFORM does it.

use ndarray::{Array1, Array2, Array3, s};
use serde::{Deserialize, Serialize};

use super::Condition;
use crate::Result;
use crate::curves::SmoothCurve;
use crate::error::require;
use crate::numeric::{distinct, interval_of};
use crate::table::{Rule, Table};

/// A test matrix with more cells is made of measured values, not of nominal ones.
const MAX_CELLS: usize = 20_000;

/// DEFORM's rules along strain, rate and temperature, for a log or a linear table.
pub fn rules(logarithmic: bool) -> [Rule; 3] {
    if logarithmic { [Rule::LogLog, Rule::LogLog, Rule::Linear] } else { [Rule::Linear; 3] }
}

/// The curves at `strains` on their full matrix of rates and temperatures, and the holes that were filled.
///
/// Repeats are averaged, and a curve keeps its end values beyond its own strains. A hole is filled
/// under `rules`: between two curves if it has such neighbours, else from the next two, else from
/// the nearest.
pub fn complete_matrix(
    curves: &[SmoothCurve],
    strains: &[f64],
    rules: [Rule; 3],
) -> Result<(Table, Vec<Condition>)> {
    let rates = distinct(curves.iter().map(|curve| curve.rate));
    let temperatures = distinct(curves.iter().map(|curve| curve.temperature));
    require!(
        rates.len() * temperatures.len() <= MAX_CELLS,
        "{} rates by {} temperatures are too many for a table; give nominal conditions, or use another method",
        rates.len(),
        temperatures.len()
    );
    let mut stresses = Array3::zeros((temperatures.len(), rates.len(), strains.len()));
    let mut counts = Array2::<f64>::zeros((temperatures.len(), rates.len()));
    for curve in curves {
        let (t, r) = (
            temperatures.partition_point(|&t| t < curve.temperature),
            rates.partition_point(|&r| r < curve.rate),
        );
        counts[[t, r]] += 1.0;
        let mut cell = stresses.slice_mut(s![t, r, ..]);
        let share = 1.0 / counts[[t, r]];
        cell.iter_mut()
            .zip(curve.held_stresses(strains))
            .for_each(|(mean, stress)| *mean += share * (stress - *mean));
    }

    let mut table = Table { axes: [strains.to_vec(), rates, temperatures], stresses };
    let mut known = counts.mapv(|count| count > 0.0);
    let holes: Vec<(usize, usize)> =
        known.indexed_iter().filter(|(_, known)| !**known).map(|(cell, _)| cell).collect();
    for reach in [Reach::Between, Reach::Beyond, Reach::Nearest] {
        // All holes of a pass are filled from the same curves, so that their order does not matter.
        let open = holes.iter().filter(|&&cell| !known[cell]);
        let filled: Vec<_> = open
            .filter_map(|&cell| Some((cell, fill(&table, &known, cell, rules, reach)?)))
            .collect();
        for ((t, r), curve) in filled {
            table.stresses.slice_mut(s![t, r, ..]).assign(&curve);
            known[[t, r]] = true;
        }
    }
    let holes = holes
        .into_iter()
        .map(|(t, r)| Condition { temperature: table.axes[2][t], rate: table.axes[1][r] })
        .collect();
    Ok((table, holes))
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Between,
    Beyond,
    Nearest,
}

/// One hole's curve, along rate if possible and else along temperature.
fn fill(
    table: &Table,
    known: &Array2<bool>,
    (t, r): (usize, usize),
    rules: [Rule; 3],
    reach: Reach,
) -> Option<Array1<f64>> {
    [1, 2].into_iter().find_map(|axis| {
        let cell = |node: usize| if axis == 1 { (t, node) } else { (node, r) };
        let (nodes, own) = (&table.axes[axis], if axis == 1 { r } else { t });
        let line: Vec<usize> = (0..nodes.len()).filter(|&node| known[cell(node)]).collect();
        let places: Vec<f64> = line.iter().map(|&node| nodes[node]).collect();
        let curve = |node: usize| table.stresses.slice(s![cell(node).0, cell(node).1, ..]);
        if reach == Reach::Nearest {
            return line
                .iter()
                .min_by_key(|node| node.abs_diff(own))
                .map(|&node| curve(node).to_owned());
        }
        if line.len() < 2
            || reach == Reach::Between && !(line[0]..line[line.len() - 1]).contains(&own)
        {
            return None;
        }
        let first = interval_of(&places, nodes[own]);
        // Counted from the hole's side, a log rule holds below the first node as well.
        let (weight, logarithmic) = match rules[axis] {
            Rule::LogLog => (
                Rule::Linear
                    .weight([places[first].ln(), places[first + 1].ln()], nodes[own].ln())
                    .0,
                true,
            ),
            rule => rule.weight([places[first], places[first + 1]], nodes[own]),
        };
        let blend = |(a, b): (&f64, &f64)| {
            if logarithmic { a * (b / a).powf(weight) } else { a + weight * (b - a) }
        };
        let filled: Array1<f64> =
            curve(line[first]).iter().zip(curve(line[first + 1])).map(blend).collect();
        filled.iter().all(|&stress| stress > 0.0).then_some(filled)
    })
}

/// The measured curves as a law.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableLaw {
    /// Whether it is a log table.
    pub logarithmic: bool,
    /// Strains, rates and temperatures.
    pub axes: [Vec<f64>; 3],
    /// With the shape `[temperatures][rates][strains]`.
    pub stresses: Vec<f64>,
    /// The cells that no test filled.
    pub holes: Vec<Condition>,
}

impl TableLaw {
    /// ln stress with the shape `[rates][strains]`.
    pub(super) fn ln_stress_plane(
        &self,
        strains: &[f64],
        rates: &[f64],
        temperature: f64,
    ) -> Array2<f64> {
        // Only the two temperatures around this one matter.
        let [own_strains, own_rates, temperatures] = &self.axes;
        let first = interval_of(temperatures, temperature);
        let near = first..temperatures.len().min(first + 2);
        let plane = own_rates.len() * own_strains.len();
        let stresses =
            Array3::from_shape_fn((near.len(), own_rates.len(), own_strains.len()), |(t, r, e)| {
                self.stresses[(first + t) * plane + r * own_strains.len() + e]
            });
        let table = Table {
            axes: [own_strains.clone(), own_rates.clone(), temperatures[near].to_vec()],
            stresses,
        };
        let wanted = table.resampled(
            [strains.to_vec(), rates.to_vec(), vec![temperature]],
            rules(self.logarithmic),
        );
        wanted.stresses.slice(s![0, .., ..]).mapv(f64::ln)
    }
}
