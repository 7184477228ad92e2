//! Plain interpolation between the measured curves, as DEFORM does it.

use ndarray::{Array1, Array2, Array3, s};

use super::{Core, CoreLaw, Definition, Plane, Training};
use crate::common::numeric::{distinct, graded_strains, interval_of};
use crate::common::text::Row;
use crate::common::{Result, require};
use crate::data::curves::{Condition, SmoothCurve};
use crate::data::deform::Interpolation;
use crate::data::table::{Rule, Table};
use crate::fit::soundness::{Soundness, ascends, sound};
use crate::runtime::model::Interval;

pub const TABLE_LOG: Definition = Definition {
    name: "table-log",
    description: "The curves themselves, interpolated as in a DEFORM log table",
    network: None,
    fit: |training| fit(training, Interpolation::Log),
};

pub const TABLE_LINEAR: Definition = Definition {
    name: "table-linear",
    description: "The curves themselves, interpolated linearly",
    network: None,
    fit: |training| fit(training, Interpolation::Linear),
};

/// Each curve is read at this many strains: more than DEFORM's maker advises, so that nothing is
/// lost along strain.
pub const TABLE_STRAINS: usize = 40;
/// A test matrix with more cells is made of measured values, not of nominal ones.
const MAX_CELLS: usize = 20_000;

fn fit(training: &mut Training, interpolation: Interpolation) -> Result<Core> {
    let (strains, rules) = (training.tested.strain, interpolation.readings()[0]);
    let (table, holes) = complete_matrix(training.curves, strains, rules)?;
    Ok(Core::Table(TableLaw { rules, table, holes }))
}

/// The curves over the `trusted` strains on their full matrix of rates and temperatures, and the holes that were filled.
///
/// Repeats are averaged, and a curve keeps its end values beyond its own strains. A hole is filled
/// under `rules`: between two curves if it has such neighbours, else from the next two, else from
/// the nearest.
pub fn complete_matrix(
    curves: &[SmoothCurve],
    trusted: Interval,
    rules: [Rule; 3],
) -> Result<(Table, Vec<Condition>)> {
    let strains = &graded_strains(trusted.min, trusted.max, TABLE_STRAINS);
    let rates = distinct(curves.iter().map(|curve| curve.rate));
    let temperatures = distinct(curves.iter().map(|curve| curve.temperature));
    require!(
        rates.len() * temperatures.len() <= MAX_CELLS,
        [rates.len(), " rates by ", temperatures.len(), " temperatures are too many for a table"],
        "give nominal conditions, or use another method"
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
#[derive(Clone, Debug, PartialEq)]
pub struct TableLaw {
    /// Along strain, rate and temperature.
    pub rules: [Rule; 3],
    pub table: Table,
    /// The cells that no test filled.
    pub holes: Vec<Condition>,
}

impl CoreLaw for TableLaw {
    fn ln_stress(&self, Plane { strains, rates, temperature, .. }: Plane) -> Array2<f64> {
        // Only the two temperatures around this one matter.
        let [own_strains, own_rates, temperatures] = &self.table.axes;
        let first = interval_of(temperatures, temperature);
        let near = first..temperatures.len().min(first + 2);
        let table = Table {
            stresses: self.table.stresses.slice(s![near.clone(), .., ..]).to_owned(),
            axes: [own_strains.clone(), own_rates.clone(), temperatures[near].to_vec()],
        };
        let wanted =
            table.resampled([strains.to_vec(), rates.to_vec(), vec![temperature]], self.rules);
        wanted.stresses.slice(s![0, .., ..]).mapv(f64::ln)
    }

    fn check(&self, _: usize) -> Soundness {
        let Table { axes, stresses } = &self.table;
        sound(
            axes.iter().all(|nodes| !nodes.is_empty() && ascends(nodes)),
            "a table with an axis that is empty or does not ascend",
        )?;
        sound(
            stresses.iter().all(|&stress| stress > 0.0),
            "a table with a stress that is not positive",
        )
    }

    fn describe(&self) -> Vec<Row> {
        let holes: Vec<_> = self.holes.iter().map(Condition::to_string).collect();
        Vec::from_iter((!holes.is_empty()).then(|| ("Holes filled", holes.join("; "))))
    }

    fn has_kinks(&self) -> bool {
        true
    }
}
