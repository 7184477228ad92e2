//! The volume: stress tabulated on a graded grid, served by trilinear interpolation.
//!
//! Beyond its edges the volume is constant, with zero derivative along the axis that was left.
//! On a node the derivative is that of the cell above it (of the last cell on the last node).
#![allow(unsafe_code)]

mod axis;
mod instructions;
mod kernel;
pub(crate) mod lanes;
pub(crate) mod patch;

use std::ops::RangeInclusive;

use axis::Locator;
pub use axis::{Axis, Lattice};
use fearless_simd::Level;
pub use instructions::Instructions;
pub(crate) use kernel::{Columns, note_unusable};
use thiserror::Error;

use crate::runtime::units::HostUnits;

/// The most nodes that a volume may have: 256 MB in a file.
pub const MAX_NODES: usize = 1 << 26;

/// What a node may hold, in MPa: all that a law can give. Rounding at the greatest is smaller than
/// the least, so no blend of nodes cancels to zero.
const STRESSES: RangeInclusive<f32> = 0.99e-9..=1.01e6;

/// Flow stress and its derivatives at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Response {
    /// Flow stress.
    pub stress: f64,
    /// d stress / d equivalent plastic strain.
    pub by_strain: f64,
    /// d stress / d strain rate (not its logarithm).
    pub by_rate: f64,
    /// d stress / d temperature.
    pub by_temperature: f64,
}

/// Where a batch puts its results. Any may be left out.
#[derive(Debug, Default)]
pub struct Outputs<'a> {
    /// Flow stress.
    pub stress: Option<&'a mut [f64]>,
    /// d stress / d strain.
    pub by_strain: Option<&'a mut [f64]>,
    /// d stress / d rate.
    pub by_rate: Option<&'a mut [f64]>,
    /// d stress / d temperature.
    pub by_temperature: Option<&'a mut [f64]>,
}

/// Why a batch was not answered in full.
#[derive(Debug, Error, PartialEq, Eq)]
pub enum BatchError {
    /// Nothing was computed.
    #[error("the arrays of a batch differ in length")]
    UnequalLengths,
    /// The first unusable point, counted from 0. Such points got NaN; the rest were computed.
    #[error(
        "point {0} of the batch (counted from 0) has a NaN, or an infinite strain or temperature; \
         its results are NaN"
    )]
    UnusablePoint(usize),
}

/// Why nodes and stresses do not make a volume.
#[derive(Debug, Error)]
#[allow(missing_docs)]
pub enum VolumeError {
    #[error("an axis has a node that is not on its lattice")]
    OffLattice,
    #[error("an axis needs two nodes or more, in ascending order")]
    NotAscending,
    #[error("an axis spans {buckets} lattice steps; the limit is {limit}")]
    TooManyBuckets { buckets: u64, limit: u64 },
    #[error("the grid has more than {MAX_NODES} nodes")]
    TooManyNodes,
    #[error("the grid has {nodes} nodes but there are {stresses} stresses")]
    WrongCount { nodes: usize, stresses: usize },
    #[error("a node's stress is {0:?} MPa; it must be from 1e-9 to 1e6")]
    BadStress(f32),
    #[error("there is not enough memory for the volume")]
    OutOfMemory,
}

/// Stress on a grid of strain, rate and temperature. Immutable, and shared freely between threads.
#[derive(Clone, Debug)]
pub struct Volume {
    axes: [Axis; 3],
    locators: [Locator; 3],
    /// Shape [temperatures][rates - 1][strains]. A word holds the stresses at a rate and at
    /// the next, each as the leading half of an f64, so two 16-byte loads fetch a cell's eight corners.
    rate_pairs: Vec<u64>,
    /// Words per temperature.
    plane: usize,
    stress_scale: f64,
    units: HostUnits,
    level: Level,
}

impl Volume {
    /// `axes` are strain, rate (1/s) and temperature (C). `stresses` (MPa) has the shape
    /// `[temperatures][rates][strains]`; each is rounded to 21 significant bits (5e-7).
    pub fn new(axes: [Axis; 3], stresses: &[f32]) -> Result<Self, VolumeError> {
        let [strains, rates, temperatures] = axes.each_ref().map(|axis| axis.nodes().len());
        let nodes = strains.saturating_mul(rates).saturating_mul(temperatures);
        if nodes > MAX_NODES {
            return Err(VolumeError::TooManyNodes);
        }
        if nodes != stresses.len() {
            return Err(VolumeError::WrongCount { nodes, stresses: stresses.len() });
        }
        if let Some(&bad) = stresses.iter().find(|s| !STRESSES.contains(s)) {
            return Err(VolumeError::BadStress(bad));
        }
        let plane = strains * (rates - 1);
        let mut rate_pairs = Vec::new();
        rate_pairs.try_reserve_exact(plane * temperatures).map_err(|_| VolumeError::OutOfMemory)?;
        for slab in stresses.chunks_exact(strains * rates) {
            let pairs = slab.iter().zip(&slab[strains..]);
            rate_pairs.extend(pairs.map(|(a, b)| leading_half(*a) | leading_half(*b) << 32));
        }
        let units = HostUnits::default();
        let locators = locators(&axes, units);
        Ok(Self {
            axes,
            locators,
            rate_pairs,
            plane,
            stress_scale: 1.0,
            units,
            level: instructions::best_level(),
        })
    }

    /// The same volume, asked and answering in `units`.
    pub fn in_units(self, units: HostUnits) -> Self {
        let locators = locators(&self.axes, units);
        Self { locators, stress_scale: units.stress_per_mpa(), units, ..self }
    }

    /// The same volume on given instructions, or `None` if this processor lacks them.
    /// The best are chosen by default; this is for comparing them.
    pub fn on_instructions(self, instructions: Instructions) -> Option<Self> {
        Some(Self { level: instructions.level()?, ..self })
    }

    pub(crate) fn level(&self) -> Level {
        self.level
    }

    /// The units of queries and answers.
    pub fn units(&self) -> HostUnits {
        self.units
    }

    /// Strain, rate and temperature, always in the library's units.
    pub fn axes(&self) -> &[Axis; 3] {
        &self.axes
    }

    /// The stresses at the nodes in MPa, with the shape `[temperatures][rates][strains]`.
    pub fn stresses(&self) -> impl Iterator<Item = f32> {
        let last_rate = self.plane - self.axes[0].nodes().len();
        self.rate_pairs.chunks_exact(self.plane).flat_map(move |slab| {
            let lower = slab.iter().map(|&word| word << 32);
            let last = slab[last_rate..].iter().map(|&word| word >> 32 << 32);
            lower.chain(last).map(|bits| f64::from_bits(bits) as f32)
        })
    }

    /// Stress and derivatives at one point. All are NaN if an input is NaN, or if the strain or
    /// the temperature is infinite.
    #[inline]
    pub fn eval(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        let [stress, by_strain, by_rate, by_temperature] = self.lookup([strain, rate, temperature]);
        Response { stress, by_strain, by_rate, by_temperature }
    }

    /// The stress of [`eval`](Self::eval) alone.
    #[inline]
    pub fn stress(&self, strain: f64, rate: f64, temperature: f64) -> f64 {
        self.lookup([strain, rate, temperature])[0]
    }

    /// [`eval`](Self::eval) for many points, bit for bit, on vector instructions.
    pub fn eval_batch(
        &self,
        strain: &[f64],
        rate: &[f64],
        temperature: &[f64],
        outputs: Outputs,
    ) -> Result<(), BatchError> {
        let count = strain.len();
        let outputs = [outputs.stress, outputs.by_strain, outputs.by_rate, outputs.by_temperature];
        let lengths = outputs.iter().flatten().map(|output| output.len());
        if lengths.chain([rate.len(), temperature.len()]).any(|length| length != count) {
            return Err(BatchError::UnequalLengths);
        }
        let columns = Columns {
            count,
            inputs: [strain.as_ptr(), rate.as_ptr(), temperature.as_ptr()],
            outputs: outputs.map(|output| output.map_or(std::ptr::null_mut(), <[f64]>::as_mut_ptr)),
        };
        // SAFETY: each is a slice of `count` values, and the outputs are borrowed exclusively.
        match unsafe { self.lookup_columns(columns) } {
            None => Ok(()),
            Some(point) => Err(BatchError::UnusablePoint(point)),
        }
    }
}

/// The upper 32 bits of the nearest f64 that has no others. Widening that takes one instruction.
fn leading_half(stress: f32) -> u64 {
    (f64::from(stress).to_bits() + (1 << 31)) >> 32
}

fn locators(axes: &[Axis; 3], units: HostUnits) -> [Locator; 3] {
    let (strains, rates) = (axes[0].nodes().len(), axes[1].nodes().len());
    let strides = [1, strains, strains * (rates - 1)];
    let conversions = units.conversions();
    std::array::from_fn(|axis| {
        Locator::new(&axes[axis], strides[axis], conversions[axis], units.stress_per_mpa())
    })
}

// The kernel reads the halves of a word by address, and model files are little-endian.
#[cfg(target_endian = "big")]
compile_error!("flowstress needs a little-endian processor");
