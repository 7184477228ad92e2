//! The conditions at which the kernel sits, each with its tests.

use crate::common::numeric::mean;
use crate::data::curves::{Condition, SmoothCurve};
use crate::runtime::model::Interval;

/// The kernel's cost grows with the cube of its sites, and a smooth law gains nothing from more.
pub const MOST_SITES: usize = 120;

/// Repeats of one test, or tests that lie close together among very many.
pub struct Group {
    /// The mean of the conditions that they had.
    pub condition: Condition,
    /// Their places among the curves.
    pub tests: Vec<usize>,
    /// Whether they have one label.
    pub are_repeats: bool,
}

/// At most `most` groups, by temperature and then rate.
pub fn groups(curves: &[SmoothCurve], most: usize) -> Vec<Group> {
    let place = |test: usize| [curves[test].temperature, curves[test].rate.ln()];
    let mut order: Vec<usize> = (0..curves.len()).collect();
    order.sort_by(|&a, &b| {
        place(a)[0].total_cmp(&place(b)[0]).then(place(a)[1].total_cmp(&place(b)[1]))
    });
    let mut groups: Vec<Vec<usize>> =
        order.chunk_by(|&a, &b| place(a) == place(b)).map(<[usize]>::to_vec).collect();
    if groups.len() > most {
        groups = nearest_together(&order, place, most);
    }
    let group = |tests: Vec<usize>| {
        let condition = mean_condition(tests.iter().map(|&test| curves[test].mean_condition()));
        let are_repeats = tests.iter().all(|&test| place(test) == place(tests[0]));
        Group { condition, tests, are_repeats }
    };
    groups.into_iter().map(group).collect()
}

/// Exactly their common condition, if they have one.
pub fn mean_condition(conditions: impl Iterator<Item = Condition>) -> Condition {
    let conditions: Vec<Condition> = conditions.collect();
    let first = conditions[0];
    Condition {
        temperature: first.temperature
            + mean(conditions.iter().map(|other| other.temperature - first.temperature)),
        rate: first.rate
            * mean(conditions.iter().map(|other| (other.rate / first.rate).ln())).exp(),
    }
}

/// Each new group forms around the test that is furthest from all groups so far.
fn nearest_together(
    tests: &[usize],
    place: impl Fn(usize) -> [f64; 2],
    count: usize,
) -> Vec<Vec<usize>> {
    let places: Vec<[f64; 2]> = tests.iter().map(|&test| place(test)).collect();
    let widths =
        [0, 1].map(|axis| Interval::around(places.iter().map(|at| at[axis])).width().max(1e-9));
    // Each test's group, and its squared distance from that group's first test.
    let mut nearest = vec![(0, f64::INFINITY); tests.len()];
    for group in 0..count {
        let furthest = (0..tests.len()).max_by(|&a, &b| nearest[a].1.total_cmp(&nearest[b].1));
        let centre = places[furthest.unwrap_or(0)];
        for (own, at) in nearest.iter_mut().zip(&places) {
            let distance: f64 =
                (0..2).map(|axis| ((at[axis] - centre[axis]) / widths[axis]).powi(2)).sum();
            if distance < own.1 {
                *own = (group, distance);
            }
        }
    }
    let mut groups = vec![Vec::new(); count];
    tests.iter().zip(nearest).for_each(|(&test, (group, _))| groups[group].push(test));
    groups
}
