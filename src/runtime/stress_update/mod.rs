//! J2 thermo-elasto-viscoplasticity on the volume: what a solver asks of a material at each point.
//! docs/solvers.md derives it.
//!
//! Everything is in the units that the model serves. Stresses and strains list three direct
//! components and then one or three shears; as the material is isotropic, their order is the host's.

mod block;
mod hardening;
mod library;
mod process_lock;
mod real;
mod remembering;
mod return_map;
mod solid;
mod sweep;
mod tangent;

pub use block::{Block, Energies};
pub use hardening::{Hardening, harden_block};
pub use library::{FindError, Library};
pub use real::Real;
pub use remembering::harden_with_history;
pub use solid::{Heating, Solid};
pub use tangent::Tangent;
use thiserror::Error;

use crate::runtime::model::Model;

/// Where things are in a point's state, which starts as zeros. With kinetics, its
/// [`History`](crate::kinetics::History) follows.
pub mod state {
    /// Equivalent plastic strain.
    pub const PLASTIC_STRAIN: usize = 0;
    /// Its rate in the last increment, in the host's time.
    pub const RATE: usize = 1;
    /// The sum of the range flags.
    pub const FLAGS: usize = 2;
    /// The temperature that the last increment used.
    pub const TEMPERATURE: usize = 3;
    /// The adiabatic rise in temperature so far.
    pub const RISE: usize = 4;
    /// All that double precision needs.
    pub const COUNT: usize = 5;

    // What rounding to single precision left out of each sum.
    pub(super) const LOW_PLASTIC_STRAIN: usize = 5;
    pub(super) const LOW_RISE: usize = 6;
    pub(super) const LOW_ENERGIES: usize = 7;
    pub(super) const LOW_STRESS: usize = 9;
    /// With the low parts that single precision needs.
    pub const COUNT_SINGLE: usize = 15;
}

/// Which stresses an element has. Plane stress is not supported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Components {
    /// Plane strain or axisymmetry.
    Four = 4,
    /// Three dimensions.
    Six = 6,
}

/// What a host means by a shear strain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shear {
    /// The tensor's component.
    Tensor,
    /// Twice that.
    Engineering,
}

impl Shear {
    fn tensor_per_unit(self) -> f64 {
        match self {
            Self::Tensor => 1.0,
            Self::Engineering => 0.5,
        }
    }
}

/// A shorter time step counts as zero, so that no rate overflows single precision.
const SHORTEST_STEP: f64 = 1e-30;

/// What all points of a call share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeStep {
    /// The time increment. In zero time nothing flows: the answer is elastic, as start-up calls need.
    pub duration: f64,
    /// How many components stresses and strains have.
    pub components: Components,
    /// The convention for shear strains.
    pub shear: Shear,
}

/// Why an update was not made in full.
#[derive(Clone, Debug, Error, PartialEq)]
pub enum UpdateError {
    /// Nothing was computed.
    #[error("{0}")]
    Setting(String),
    /// The first such point, counted from 0. In a block those got NaN, and the rest were computed.
    #[error(
        "point {0} of the call (counted from 0) has a NaN or an infinity in its strain, rate, \
         stress, temperature or state"
    )]
    UnusablePoint(usize),
}

impl UpdateError {
    #[cold]
    #[inline(never)]
    fn setting(message: std::fmt::Arguments) -> Self {
        Self::Setting(message.to_string())
    }
}

/// One increment of one material, ready to be applied to any number of points.
#[derive(Clone, Copy, Debug)]
pub struct Update<'a> {
    model: &'a Model,
    solid: Solid<'a>,
    step: TimeStep,
}

impl<'a> Update<'a> {
    /// Checks the time step, and that the elasticity is a metal's in the model's stress unit.
    #[inline(always)]
    pub fn new(
        model: &'a Model,
        solid: Solid<'a>,
        mut step: TimeStep,
    ) -> Result<Self, UpdateError> {
        if !(0.0..=1.0 / SHORTEST_STEP).contains(&step.duration) {
            let duration = step.duration;
            return Err(UpdateError::setting(format_args!(
                "the time step is {duration:e}; it must be from 0 to 1e30"
            )));
        }
        if step.duration < SHORTEST_STEP {
            step.duration = 0.0;
        }
        solid.check_unit(model.volume.units().names().0)?;
        Ok(Self { model, solid, step })
    }

    /// Advances one point in place, bit for bit as [`block`](Self::block) would.
    /// `temperature` is the host's at the end of the increment. On failure nothing is changed.
    #[inline(always)]
    pub fn point(
        &self,
        strain_increment: &[f64],
        temperature: f64,
        stress: &mut [f64],
        state: &mut [f64],
    ) -> Result<(), UpdateError> {
        if self.model.kinetics.is_some() {
            return self.remembering_point(strain_increment, temperature, stress, state);
        }
        let state: &mut [f64; state::COUNT] = state.try_into().map_err(|_| unequal_lengths())?;
        let (stress_old, state_old) = (self.padded(stress)?, *state);
        let components = stress.len();
        self.block_of_one(Block {
            strain_increment,
            temperature: &[temperature],
            stress_old: &stress_old[..components],
            state_old: &state_old,
            stress_new: stress,
            state_new: state,
            energies: None,
        })
        .inspect_err(|_| {
            stress.copy_from_slice(&stress_old[..components]);
            *state = state_old;
        })
    }

    /// Six components, of which those that the element lacks are zero.
    #[inline]
    fn padded(&self, stress: &[f64]) -> Result<[f64; 6], UpdateError> {
        match (self.step.components, stress) {
            (Components::Four, &[a, b, c, d]) => Ok([a, b, c, d, 0.0, 0.0]),
            (Components::Six, &[a, b, c, d, e, f]) => Ok([a, b, c, d, e, f]),
            _ => Err(unequal_lengths()),
        }
    }
}

fn outcome(unusable: Option<usize>) -> Result<(), UpdateError> {
    unusable.map_or(Ok(()), |point| Err(UpdateError::UnusablePoint(point)))
}

#[cold]
fn unequal_lengths() -> UpdateError {
    UpdateError::Setting("an array's length does not fit the number of points".to_owned())
}
