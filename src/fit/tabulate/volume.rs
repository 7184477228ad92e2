//! Tabulates a law into a volume on a graded grid, and measures the error reached.

use ndarray::Array3;
use rayon::prelude::*;
use serde::Serialize;

use super::nodes::AxisProfile;
use super::refinement::{SPLIT_SHARE, check, split};
use super::tolerance::{Errors, Goal};
use crate::common::numeric::{distinct, geometric, graded_strains, linear};
use crate::common::progress::{OnProgress, Progress};
use crate::common::{Result, Setting, error, require};
use crate::data::table::Rule;
use crate::fit::law::Law;
use crate::runtime::model::{Interval, Range};
use crate::runtime::units::ABSOLUTE_ZERO;
use crate::runtime::volume::{Axis, Lattice, MAX_NODES, Volume};

const BYTES_PER_NODE: f64 = 4.0;
/// Each axis first gets this share of the tolerance. Their errors often differ in sign.
const AXIS_SHARE: f64 = 0.42;
const MAX_ROUNDS: usize = 12;
/// By default the volume reaches this many degrees past the tests.
const TEMPERATURE_REACH: f64 = 500.0;

/// How far the volume reaches, and how closely it follows the law.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VolumeSettings {
    /// Inside the tested range, and outside it.
    pub tolerance: Errors,
    /// Refinement stops at this size, in millions of bytes.
    pub max_megabytes: f64,
    /// By default 5, or twice the tested strain.
    pub max_strain: Option<f64>,
    /// 1/s. By default 1e4, or 100 times the fastest test.
    pub max_rate: Option<f64>,
    /// C. By default 500 degrees past the tests each way, but not below 20 C.
    pub temperatures: Option<Interval>,
}

impl Default for VolumeSettings {
    fn default() -> Self {
        Self {
            tolerance: Errors { inside_percent: 0.25, outside_percent: 2.0 },
            max_megabytes: 32.0,
            max_strain: None,
            max_rate: None,
            temperatures: None,
        }
    }
}

impl VolumeSettings {
    /// The range to tabulate; an error if the settings are impossible or leave out tested conditions.
    pub(crate) fn extent(&self, tested: &Range) -> Result<Range> {
        self.tolerance.check_as_tolerance()?;
        let most = (1e-6 * BYTES_PER_NODE * MAX_NODES as f64).floor();
        Setting::MaxMegabytes.check(self.max_megabytes, 0.01..=most, "")?;
        let Interval { min: coldest, max: hottest } = tested.temperature;
        let extent = Range {
            strain: Interval {
                min: 0.0,
                max: self.max_strain.unwrap_or((2.0 * tested.strain.max).max(5.0)),
            },
            rate: Interval {
                min: 0.0,
                max: self.max_rate.unwrap_or((100.0 * tested.rate.max).max(1e4)),
            },
            temperature: self.temperatures.unwrap_or(Interval {
                min: (coldest - TEMPERATURE_REACH).max((coldest - 20.0).clamp(ABSOLUTE_ZERO, 20.0)),
                max: hottest + TEMPERATURE_REACH,
            }),
        };
        let widest = [
            (Setting::VolumeMaxStrain, 0.0, 1e3),
            (Setting::VolumeMaxRate, 0.0, 1e12),
            (Setting::VolumeTemperatures, ABSOLUTE_ZERO, 5000.0),
        ];
        for ((wanted, needed), (setting, least, most)) in
            extent.intervals().into_iter().zip(tested.intervals()).zip(widest)
        {
            require!(
                (least..=needed.min).contains(&wanted.min)
                    && (needed.max..=most).contains(&wanted.max)
                    && wanted.width() > 0.0,
                [
                    "the volume cannot run from ",
                    wanted.min,
                    " to ",
                    wanted.max,
                    ": it must cover the tested ",
                    needed.min,
                    " to ",
                    needed.max,
                    ", and stay within {least} to {most}"
                ],
                ["change ", setting]
            );
        }
        Ok(extent)
    }
}

/// What tabulation reached.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VolumeReport {
    /// Along strain, rate and temperature.
    pub nodes: [usize; 3],
    /// Of the stresses in the file.
    pub megabytes: f64,
    /// Beyond this the volume is constant.
    pub extent: Range,
    /// The worst departure from the law, at all cell, face and edge midpoints and tested conditions.
    pub error: Errors,
    /// Whether that is within the tolerance.
    pub meets_tolerance: bool,
}

/// Tabulates `law` as `settings` ask.
pub fn tabulate(
    law: &Law,
    settings: &VolumeSettings,
    progress: OnProgress,
) -> Result<(Volume, VolumeReport)> {
    let mut extent = settings.extent(&law.tested)?;
    if let (Some(solidus), None) = (law.continuation.solidus, settings.temperatures) {
        // Short of the solidus, the volume's constant edge would keep a melt strong.
        extent.temperature.max = extent.temperature.max.max(solidus);
    }
    let goal = Goal { tolerance: settings.tolerance, window: law.tested.intervals() };
    let mut lattices = lattices(law, settings.tolerance);
    let most_nodes = (1e6 * settings.max_megabytes / BYTES_PER_NODE) as usize;
    let count = |nodes: &[Vec<f64>; 3]| nodes.iter().map(Vec::len).product::<usize>();
    progress(Progress { stage: "volume", done: 0, total: MAX_ROUNDS });

    let probes = probes(law, &extent);
    let profiles: Vec<AxisProfile> = (0..3)
        .into_par_iter()
        .map(|axis| profile(law, axis, lattices[axis], &extent, &probes, goal))
        .collect();
    let mut share = AXIS_SHARE;
    let mut nodes = loop {
        let nodes = std::array::from_fn(|axis| profiles[axis].nodes(share, usize::MAX));
        if count(&nodes) <= most_nodes {
            break nodes;
        }
        share *= 1.1;
    };

    let (mut round, mut is_full) = (0, false);
    loop {
        round += 1;
        progress(Progress { stage: "volume", done: round, total: MAX_ROUNDS });
        let volume = fill(law, lattices, &nodes)?;
        let (error, blame) = check(law, &volume, goal);
        // Where all the splits would not fit, those of the worst cells are made, as the last.
        let mut least_blame = SPLIT_SHARE;
        let (finer, finer_lattices) = loop {
            let mut lattices = lattices;
            let finer = std::array::from_fn(|axis| {
                split(&nodes[axis], &blame[axis], least_blame, &mut lattices[axis])
            });
            if count(&finer) <= most_nodes || finer == nodes {
                break (finer, lattices);
            }
            least_blame *= 1.05;
        };
        if finer == nodes || is_full || round == MAX_ROUNDS {
            let [strain, rate, temperature] =
                nodes.each_ref().map(|nodes| Interval::around(nodes.iter().copied()));
            let report = VolumeReport {
                nodes: nodes.each_ref().map(Vec::len),
                megabytes: 1e-6 * BYTES_PER_NODE * count(&nodes) as f64,
                extent: Range { strain, rate, temperature },
                error,
                meets_tolerance: error.meet(settings.tolerance),
            };
            return Ok((volume, report));
        }
        (nodes, lattices, is_full) = (finer, finer_lattices, least_blame > SPLIT_SHARE);
    }
}

/// By default strains 1.6 % apart, rates 3 % apart and whole degrees. Error goes with the square
/// of the step, so a quarter of the tolerance takes one more bit.
fn lattices(law: &Law, tolerance: Errors) -> [Lattice; 3] {
    let tightest = tolerance.inside_percent.min(tolerance.outside_percent);
    let extra = (0.5 * (0.25 / tightest).log2()).ceil().clamp(0.0, 3.0) as u32;
    let power_of_two = |x: f64| x.log2().floor().exp2();
    [
        Lattice { offset: power_of_two(2.0 * law.tested.strain.min), bits: 6 + extra },
        Lattice { offset: power_of_two(law.continuation.rate_floor), bits: 5 + extra },
        // Keys from 4096 to 8192 are one doubling, and so evenly spaced.
        Lattice { offset: 4096.0 + 512.0, bits: 12 + extra },
    ]
}

/// Where each axis is sampled while nodes are chosen along another.
fn probes(law: &Law, extent: &Range) -> [Vec<f64>; 3] {
    let Range { strain, rate, temperature } = law.tested;
    let some = |values: &[f64]| values.iter().copied().step_by(values.len().div_ceil(16)).collect();
    [
        [graded_strains(strain.min, strain.max, 12), vec![0.0, extent.strain.max], Vec::new()],
        [
            geometric(rate.min, rate.max, 12),
            [vec![0.0], geometric(law.continuation.rate_floor, extent.rate.max, 8)].concat(),
            some(&law.measured_rates),
        ],
        [
            linear(temperature.min, temperature.max, 12),
            linear(extent.temperature.min, extent.temperature.max, 8),
            some(&law.measured_temperatures),
        ],
    ]
    .map(|parts| distinct(parts.concat()))
}

fn profile(
    law: &Law,
    axis: usize,
    lattice: Lattice,
    extent: &Range,
    probes: &[Vec<f64>; 3],
    goal: Goal,
) -> AxisProfile {
    let ends = extent.intervals()[axis];
    let candidates: Vec<f64> = (lattice.at_or_below(ends.min)..=lattice.at_or_above(ends.max))
        .map(|n| lattice.point(n))
        .collect();
    // The law may kink at the edge of the data, and a table at every test, so the lattice points
    // on both sides are nodes.
    let around =
        |edge| [lattice.at_or_below(edge), lattice.at_or_above(edge)].map(|n| lattice.point(n));
    let measured = [&[][..], &law.measured_rates, &law.measured_temperatures][axis];
    let kinks = measured.iter().copied().filter(|_| law.core.law().has_kinks());
    let required: Vec<f64> =
        kinks.chain([goal.window[axis].min, goal.window[axis].max]).flat_map(around).collect();
    let mut grid = probes.each_ref().map(Vec::as_slice);
    grid[axis] = &candidates;
    AxisProfile::new(axis, grid, stresses(law, grid), &required, vec![Rule::Linear], goal)
}

/// With the shape `[temperatures][rates][strains]`.
fn stresses(law: &Law, [strains, rates, temperatures]: [&[f64]; 3]) -> Array3<f64> {
    let planes = law.planes(strains, rates);
    let mut stresses = Array3::zeros((temperatures.len(), rates.len(), strains.len()));
    let slabs = stresses.outer_iter_mut().into_par_iter().zip(temperatures);
    slabs.for_each(|(mut slab, &temperature)| slab.assign(&planes(temperature)));
    stresses
}

fn fill(law: &Law, lattices: [Lattice; 3], nodes: &[Vec<f64>; 3]) -> Result<Volume> {
    let stresses: Vec<f32> =
        stresses(law, nodes.each_ref().map(Vec::as_slice)).iter().map(|&s| s as f32).collect();
    let axis = |axis: usize| Axis::new(lattices[axis], nodes[axis].clone());
    let volume = || Volume::new([axis(0)?, axis(1)?, axis(2)?], &stresses);
    volume().map_err(|cause| {
        error!("the law cannot be tabulated: {cause}", ["try another ", Setting::Method])
    })
}
