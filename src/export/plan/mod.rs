//! Chooses a sparse table that a solver's own interpolation turns back into the volume.

mod comparison;
mod few_strains;
mod minimax;
mod repair;
mod strain_search;

use minimax::CurveFitter;
use ndarray::Array3;
use rayon::prelude::*;

use crate::common::numeric::{distinct, geometric, graded_strains, linear, significant};
use crate::common::{Result, Setting, require};
use crate::data::table::{Rule, Table};
use crate::fit::tabulate::nodes::AxisProfile;
use crate::fit::tabulate::tolerance::{Errors, Goal};
use crate::runtime::model::{Interval, Model, Range};
use crate::runtime::volume::Volume;

/// Shares of the tolerance to give each axis, tried in turn: errors of unlike sign cancel.
const AXIS_SHARES: [f64; 4] = [0.45, 0.34, 0.25, 0.18];
/// Strains that need more of it than this are too few to be sampled.
const MOST_SAMPLED_SHARE: f64 = 0.6;
/// Short of the tolerance, a larger table must cut the error by this factor to be taken,
const WORTHWHILE: f64 = 1.1;
/// and the search ends when one does not and is still this many times over: a cap is the limit.
const HOPELESS: f64 = 1.5;
/// A table of more stresses than this would be over 50 MB of text.
const MOST_STRESSES: usize = 2_000_000;
/// Each adds nodes where the last comparison found the tolerance missed.
const REPAIR_ROUNDS: usize = 8;
/// The settings of the window, and of the caps, along each axis.
pub const WINDOW: [Setting; 3] = [Setting::Strains, Setting::Rates, Setting::Temperatures];
pub const MOST_NODES: [Setting; 3] =
    [Setting::MaxStrains, Setting::MaxRates, Setting::MaxTemperatures];
const AXIS_NAMES: [&str; 3] = ["strain", "rate", "temperature"];

/// What a user may ask of any exported table.
#[derive(Clone, Debug, PartialEq)]
pub struct TableSettings {
    /// To be met within the window; outside it, an aim for the coarser nodes.
    pub tolerance: Errors,
    /// The process window in strain, 1/s and C. Each axis defaults to the tested range.
    pub window: [Option<Interval>; 3],
    /// The most strains, rates and temperatures, guards included. Defaults are the format's.
    pub most_nodes: [Option<usize>; 3],
}

impl Default for TableSettings {
    fn default() -> Self {
        Self {
            tolerance: Errors { inside_percent: 1.0, outside_percent: 5.0 },
            window: [None; 3],
            most_nodes: [None; 3],
        }
    }
}

impl TableSettings {
    /// A warning for each axis of the window that no test reaches, as when it is typed in kelvin.
    pub fn notes(&self, tested: &Range) -> Vec<String> {
        let axes = AXIS_NAMES.into_iter().zip(self.window).zip(tested.intervals());
        let note = |((name, window), tested): ((&str, Option<Interval>), Interval)| {
            let Interval { min, max } =
                window.filter(|own| own.min > tested.max || own.max < tested.min)?;
            Some(format!(
                "the {name} window {min} to {max} lies wholly OUTSIDE the tested {} to {}; \
                 windows are in 1/s and C, whatever the table's units",
                tested.min, tested.max
            ))
        };
        axes.filter_map(note).collect()
    }
}

/// Where a table is compared with the volume.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Window,
    Everywhere,
}

/// The making of a table in the units that a model serves.
#[derive(Clone)]
pub struct TablePlan<'a> {
    volume: &'a Volume,
    goal: Goal,
    /// Each way in which the solver might read the table.
    readings: &'a [[Rule; 3]],
    /// Where the table may have nodes.
    candidates: [Vec<f64>; 3],
    most_nodes: [usize; 3],
    /// Whether the table is of one rate, and is judged at that rate alone.
    has_one_rate: bool,
    /// Whether the format adds a strain that repeats the last, so that the table may end early.
    is_flat_past_strains: bool,
}

impl<'a> TablePlan<'a> {
    /// The table must hold under each of the `readings`. `guards` is how many nodes the format will
    /// add to each axis, out of the most that are allowed.
    pub fn new(
        model: &'a Model,
        settings: &TableSettings,
        readings: &'a [[Rule; 3]],
        guards: [usize; 3],
    ) -> Result<Self> {
        settings.tolerance.check_as_tolerance()?;
        let (volume, conversions) = (&model.volume, model.volume.units().conversions());
        let mut plan = Self {
            volume,
            goal: Goal { tolerance: settings.tolerance, window: model.tested.intervals() },
            readings,
            candidates: Default::default(),
            most_nodes: [usize::MAX; 3],
            has_one_rate: false,
            is_flat_past_strains: guards[0] > 0,
        };
        for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
            let nodes = volume.axes()[axis].nodes();
            let extent = Interval::around(nodes.iter().copied());
            let window = settings.window[axis].unwrap_or(plan.goal.window[axis]);
            require!(
                window.min <= window.max
                    && extent.contains(window.min)
                    && extent.contains(window.max),
                [
                    "the {name} window ",
                    window.min,
                    " to ",
                    window.max,
                    " is not within the volume's ",
                    extent.min,
                    " to ",
                    extent.max
                ],
                "narrow it, or widen the volume with `tabulate`"
            );
            if let Some(most) = settings.most_nodes[axis] {
                let least = guards[axis] + 2;
                if most < least {
                    return Err(
                        MOST_NODES[axis].refuse(most, format!("this table needs at least {least}"))
                    );
                }
                plan.most_nodes[axis] = most - guards[axis];
            }
            // The second rate node stands in for rate 0, which has no logarithm.
            let lowest = if axis == 1 { significant(nodes[1] / 10.0, 1) } else { extent.min };
            let extent = Interval { min: lowest, ..extent };
            let to_host = |ends: Interval| {
                Interval::around(
                    [ends.min, ends.max]
                        .map(|x| significant(conversions[axis].to_host(extent.clamp(x)), 9)),
                )
            };
            plan.goal.window[axis] = to_host(window);
            plan.candidates[axis] = candidates(axis, to_host(window), to_host(extent));
        }
        Ok(plan)
    }

    /// The plan of a table at one rate, in the units that the model serves.
    pub fn at_rate(mut self, rate: f64) -> Self {
        self.goal.window[1] = Interval { min: rate, max: rate };
        self.candidates[1] = vec![rate];
        Self { has_one_rate: true, ..self }
    }

    /// The same plan, using only a share of the tolerance: the rest is for a solver that resamples.
    pub fn within(mut self, share: f64) -> Self {
        self.goal.tolerance.inside_percent *= share;
        self
    }

    /// The window's strains, rates and temperatures, in the units that the model serves.
    pub fn window(&self) -> [Interval; 3] {
        self.goal.window
    }

    /// The smallest table found that meets the tolerance in the window, or else nearly the best that
    /// the caps allow. Its stresses are the volume's, unless the cap on strains is too low for that:
    /// then they are moved, by about the tolerance, to where the curves between them err least.
    pub fn table(&self) -> Table {
        let profiles: Vec<AxisProfile> =
            (0..3).into_par_iter().map(|axis| self.profile(axis)).collect();
        let most_strains = self.most_nodes[0];
        if profiles[0].nodes(MOST_SAMPLED_SHARE, usize::MAX).len() > most_strains {
            return self.fitted_table(&profiles).0;
        }
        let (sampled, error) = self.sampled_table(&profiles);
        if error <= self.goal.tolerance.inside_percent || sampled.axes[0].len() < most_strains {
            return sampled;
        }
        let (fitted, fitted_error) = self.fitted_table(&profiles);
        if fitted_error < error { fitted } else { sampled }
    }

    /// Nodes that use `share` of the tolerance on each axis, as far as the caps allow.
    fn nodes(&self, profiles: &[AxisProfile], mut share: f64) -> [Vec<f64>; 3] {
        loop {
            let axes: Vec<Vec<f64>> = profiles
                .par_iter()
                .zip(self.most_nodes)
                .map(|(profile, most)| profile.nodes(share, most))
                .collect();
            if axes.iter().map(Vec::len).product::<usize>() <= MOST_STRESSES {
                return axes.try_into().expect("there are three axes");
            }
            share *= 1.5;
        }
    }

    /// The table of the volume's own stresses, and its error in the window in per cent.
    fn sampled_table(&self, profiles: &[AxisProfile]) -> (Table, f64) {
        let mut best: Option<(Table, f64)> = None;
        for share in AXIS_SHARES {
            let (table, error) = self.mended(self.nodes(profiles, share), None);
            let tolerance = self.goal.tolerance.inside_percent;
            if error <= tolerance {
                return (table, error);
            }
            match &best {
                Some((_, least)) if WORTHWHILE * error > *least && error > HOPELESS * tolerance => {
                    break;
                }
                Some((_, least)) if WORTHWHILE * error > *least => {}
                _ => best = Some((table, error)),
            }
        }
        best.expect("a table was tried")
    }

    /// The worst errors of `table` against the volume, under any reading: at every node of both,
    /// where their slopes change. That is exact for linear rules; under others the points midway
    /// between the table's nodes are added.
    pub fn errors(&self, table: &Table) -> Errors {
        let points = self.points(table, Reach::Everywhere);
        comparison::compare(self.volume, table, self.readings, &points, self.goal).0
    }

    /// The worst [`errors`](Self::errors) among the forms in which a solver may hold a table.
    pub fn worst_errors<'t>(&self, tables: impl IntoIterator<Item = &'t Table>) -> Errors {
        tables.into_iter().map(|table| self.errors(table)).fold(Errors::default(), Errors::worst)
    }

    /// The `inside_percent` of [`errors`](Self::errors), which is quicker to find alone.
    pub fn error_in_window(&self, table: &Table) -> f64 {
        let points = self.points(table, Reach::Window);
        comparison::compare(self.volume, table, self.readings, &points, self.goal).0.inside_percent
    }

    /// The table on `axes`, with the nodes added that it needs, and its error in the window in per cent.
    /// With a `fitter`, the strains are final and the curves are fitted.
    fn mended(&self, mut axes: [Vec<f64>; 3], fitter: Option<&CurveFitter>) -> (Table, f64) {
        let mut rounds_left = REPAIR_ROUNDS;
        loop {
            let mut table = self.sample(axes.clone());
            let (factors, reachable) =
                fitter.map(|fitter| few_strains::factors(fitter, &table)).unzip();
            let plan = self.clone().within(reachable.unwrap_or(1.0));
            if let Some(factors) = &factors {
                table.stresses *= &factors.stresses;
            }
            let points = self.points(&table, Reach::Window);
            let (errors, misses) =
                comparison::compare(self.volume, &table, self.readings, &points, plan.goal);
            // Where one axis is full, nodes on the others would chase an error that is not theirs.
            let has_room = (usize::from(fitter.is_some())..3)
                .all(|axis| axes[axis].len() < self.most_nodes[axis]);
            if has_room && rounds_left > 0 {
                axes = plan.repaired(axes, misses, &points[2], factors.as_ref());
            }
            if axes == table.axes {
                return (table, errors.inside_percent);
            }
            rounds_left -= 1;
        }
    }

    fn points(&self, table: &Table, reach: Reach) -> [Vec<f64>; 3] {
        let conversions = self.volume.units().conversions();
        std::array::from_fn(|axis| {
            let (own, window) = (&table.axes[axis], self.goal.window[axis]);
            let volume_nodes =
                self.volume.axes()[axis].nodes().iter().map(|&x| conversions[axis].to_host(x));
            let is_curved = self.readings.iter().any(|rules| rules[axis] != Rule::Linear);
            let midpoints =
                own.windows(2).filter(|_| is_curved).map(|ends| ends[0].midpoint(ends[1]));
            let is_confined = reach == Reach::Window || (axis == 1 && self.has_one_rate);
            let all = volume_nodes
                .chain(midpoints)
                .chain(own.iter().copied())
                .chain([window.min, window.max]);
            distinct(all.filter(|&x| !is_confined || window.contains(x)))
        })
    }

    /// Where each axis is sampled while nodes are chosen along another.
    fn probes(&self) -> [Vec<f64>; 3] {
        std::array::from_fn(|axis| {
            let window = self.goal.window[axis];
            let (inside, outside): (Vec<f64>, Vec<f64>) =
                self.candidates[axis].iter().partition(|&&x| window.contains(x));
            let some = |all: Vec<f64>, count: usize| {
                let stride = all.len().div_ceil(count).max(1);
                all.iter().step_by(stride).chain(all.last()).copied().collect::<Vec<_>>()
            };
            distinct([some(inside, 24), some(outside, 8)].concat())
        })
    }

    fn profile(&self, axis: usize) -> AxisProfile {
        let probes = self.probes();
        let mut grid = probes.each_ref().map(Vec::as_slice);
        grid[axis] = &self.candidates[axis];
        let stresses = self.sample(grid.map(<[f64]>::to_vec)).stresses;
        let mut rules: Vec<Rule> = self.readings.iter().map(|rules| rules[axis]).collect();
        rules.dedup();
        // The few strains of a table are too dear to fix any in advance.
        let window = self.goal.window[axis];
        let required = if axis == 0 { &[][..] } else { &[window.min, window.max] };
        AxisProfile::new(axis, grid, stresses, required, rules, self.goal)
    }

    /// The volume's stresses on a grid.
    pub fn sample(&self, axes: [Vec<f64>; 3]) -> Table {
        let [strains, rates, temperatures] = &axes;
        let shape = (temperatures.len(), rates.len(), strains.len());
        let stresses = Array3::from_shape_fn(shape, |(t, r, e)| {
            self.volume.stress(strains[e], rates[r], temperatures[t])
        });
        Table { axes, stresses }
    }
}

/// Round numbers, close together in the window and sparser over the rest of the extent.
fn candidates(axis: usize, window: Interval, extent: Interval) -> Vec<f64> {
    let spacing = [graded_strains, geometric, linear][axis];
    let round = |x: f64| match axis {
        2 => x.round(),
        _ => significant(x, 3),
    };
    let spread =
        [spacing(window.min, window.max, 300), spacing(extent.min, extent.max, 300)].concat();
    let rounded = spread.into_iter().map(round).filter(|&x| extent.contains(x));
    distinct(rounded.chain([window.min, window.max, extent.min, extent.max]))
}

#[cfg(test)]
mod tests;
