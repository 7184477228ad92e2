//! A host's reals, in either precision. Arithmetic is always f64.

use super::state;
use crate::runtime::volume::lanes::Lanes;

/// The type of a host's reals: `f64` or `f32`.
#[allow(private_bounds, reason = "no other type can be one")]
pub trait Real: Stored {
    /// How many state variables a point has.
    const STATES: usize = if Self::IS_SINGLE { state::COUNT_SINGLE } else { state::COUNT };
}

impl Real for f64 {}
impl Real for f32 {}

pub(super) trait Stored: Copy + Default + 'static {
    const IS_SINGLE: bool;

    fn read<V: Lanes>(lanes: V, source: &[Self]) -> V;
    /// Returns what the rounding left out.
    fn write<V: Lanes>(value: V, target: &mut [Self]) -> V;
}

impl Stored for f64 {
    const IS_SINGLE: bool = false;

    #[inline(always)]
    fn read<V: Lanes>(lanes: V, source: &[Self]) -> V {
        lanes.read(source)
    }
    #[inline(always)]
    fn write<V: Lanes>(value: V, target: &mut [Self]) -> V {
        value.write(target);
        value.splat(0.0)
    }
}

impl Stored for f32 {
    const IS_SINGLE: bool = true;

    #[inline(always)]
    fn read<V: Lanes>(lanes: V, source: &[Self]) -> V {
        lanes.read_single(source)
    }
    #[inline(always)]
    fn write<V: Lanes>(value: V, target: &mut [Self]) -> V {
        value.write_single(target)
    }
}
