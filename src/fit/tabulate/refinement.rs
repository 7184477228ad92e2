//! Measures a volume against its law, and splits the cells that are to blame.

use ndarray::Array2;
use rayon::prelude::*;

use super::tolerance::{Errors, Goal};
use crate::common::numeric::{distinct, interval_of};
use crate::data::table::Rule;
use crate::fit::law::Law;
use crate::runtime::model::Interval;
use crate::runtime::volume::{Lattice, Volume};

/// Cells are split down to this share of the tolerance, as the worst error can lie off the midpoints.
pub(super) const SPLIT_SHARE: f64 = 0.9;
/// A finer lattice would push the lookup's cell table out of the cache.
const MOST_LATTICE_STEPS: u64 = 1 << 14;

/// A coordinate at which the volume is checked.
struct Checkpoint {
    cell: usize,
    weight: f64,
    /// The checkpoints on the cell's two nodes.
    ends: [usize; 2],
    inside: bool,
}

/// An axis' nodes, their midpoints and the `measured` values.
fn checkpoints(nodes: &[f64], measured: &[f64], window: Interval) -> (Vec<f64>, Vec<Checkpoint>) {
    let midpoints = nodes.windows(2).map(|ends| ends[0].midpoint(ends[1]));
    let measured = measured.iter().copied().step_by(measured.len().div_ceil(nodes.len()));
    let places = distinct(
        nodes.iter().copied().chain(midpoints).chain(measured).chain([window.min, window.max]),
    );
    let checkpoint = |&x: &f64| {
        let cell = interval_of(nodes, x);
        let ends = [nodes[cell], nodes[cell + 1]];
        let (weight, _) = Rule::Linear.weight(ends, x);
        let ends = ends.map(|node| places.partition_point(|&place| place < node));
        Checkpoint { cell, weight, ends, inside: window.contains(x) }
    };
    let checkpoints = places.iter().map(checkpoint).collect();
    (places, checkpoints)
}

/// The volume's worst errors and, for each cell of each axis, the worst of the too large errors that
/// it is to blame for, as a share of the tolerance.
pub(super) fn check(law: &Law, volume: &Volume, goal: Goal) -> (Errors, [Vec<f64>; 3]) {
    let blameless = || {
        (Errors::default(), volume.axes().each_ref().map(|axis| vec![0.0; axis.nodes().len() - 1]))
    };
    let measured = [&[law.tested.strain.min][..], &law.measured_rates, &law.measured_temperatures];
    let [(strains, es), (rates, rs), (temperatures, ts)] = std::array::from_fn(|axis| {
        checkpoints(volume.axes()[axis].nodes(), measured[axis], goal.window[axis])
    });
    let planes = law.planes(&strains, &rates);
    let check_plane = |(&temperature, t): (&f64, &Checkpoint)| {
        let plane: Array2<f64> = planes(temperature);
        let (mut worst, mut blame) = blameless();
        for ((row, column), &exact) in plane.indexed_iter() {
            let (e, r) = (&es[column], &rs[row]);
            let inside = e.inside && r.inside && t.inside;
            let error = volume.stress(strains[column], rates[row], temperature) / exact - 1.0;
            worst.record(inside, error.abs());
            if error.abs() > SPLIT_SHARE * goal.tolerance.at(inside) {
                let alone = |[a, b]: [f64; 2], weight: f64| (a + weight * (b - a)) / exact - 1.0;
                let by_strain = alone(e.ends.map(|end| plane[[row, end]]), e.weight);
                let by_rate = alone(r.ends.map(|end| plane[[end, column]]), r.weight);
                let parts = [by_strain, by_rate, error - by_strain - by_rate]
                    .map(|part| part * error.signum());
                let axis = (0..3).max_by(|&a, &b| parts[a].total_cmp(&parts[b])).unwrap_or(0);
                let cell = &mut blame[axis][[e.cell, r.cell, t.cell][axis]];
                *cell = (error.abs() / goal.tolerance.at(inside)).max(*cell);
            }
        }
        (worst, blame)
    };
    temperatures.par_iter().zip(&ts).map(check_plane).reduce(
        blameless,
        |(a, mut cells), (b, more)| {
            cells
                .iter_mut()
                .flatten()
                .zip(more.concat())
                .for_each(|(own, more)| *own = more.max(*own));
            (a.worst(b), cells)
        },
    )
}

/// The nodes, and one more in the middle of each cell with over the `least` blame. The lattice is
/// refined if one of them has no room.
pub(super) fn split(nodes: &[f64], blame: &[f64], least: f64, lattice: &mut Lattice) -> Vec<f64> {
    let cells: Vec<usize> = (0..blame.len()).filter(|&cell| blame[cell] > least).collect();
    let steps = |lattice: &Lattice, from: usize, to: usize| {
        lattice.at_or_below(nodes[to]) - lattice.at_or_below(nodes[from])
    };
    if cells.iter().any(|&cell| steps(lattice, cell, cell + 1) == 1)
        && steps(lattice, 0, nodes.len() - 1) < MOST_LATTICE_STEPS / 2
        && lattice.bits < 20
    {
        lattice.bits += 1;
    }
    let number = |node: usize| lattice.at_or_below(nodes[node]);
    let middles = cells.iter().map(|&cell| lattice.point(number(cell).midpoint(number(cell + 1))));
    distinct(nodes.iter().copied().chain(middles))
}
