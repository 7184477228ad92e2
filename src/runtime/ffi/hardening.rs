//! The hardening call, for a block of points in either precision.

use super::arrays::{slice, slice_mut};
use super::model::{FlowstressModel, borrow};
use super::status::guard;
use crate::runtime::stress_update::{Hardening, Real, harden_block};

unsafe fn harden<R: Real>(
    model: *const FlowstressModel,
    n: usize,
    [strain, rate, temperature]: [*const R; 3],
    [stress, by_strain, by_rate, by_temperature, flags]: [*mut R; 5],
) -> i32 {
    // SAFETY: `model` is null or open. Each array is null, which is refused or skipped, or holds
    // `n` values; no output overlaps another array.
    guard(|| unsafe {
        let arrays = Hardening {
            points: [
                slice(strain, n, "strain")?,
                slice(rate, n, "rate")?,
                slice(temperature, n, "temperature")?,
            ],
            results: [
                slice_mut(stress, n, "stress")?,
                slice_mut(by_strain, n, "by_strain")?,
                slice_mut(by_rate, n, "by_rate")?,
                slice_mut(by_temperature, n, "by_temperature")?,
            ],
            flags: (!flags.is_null()).then(|| std::slice::from_raw_parts_mut(flags, n)),
        };
        Ok(harden_block(borrow(model)?, arrays)?)
    })
}

/// `flowstress_eval_batch` and `flowstress_range_flags` in one pass, for a hardening routine. The
/// flags are reals, to go into a state variable; only they may be null.
///
/// # Safety
/// `model` is open, each array holds `n` values, and no output overlaps another array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_harden_block(
    model: *const FlowstressModel,
    n: usize,
    strain: *const f64,
    rate: *const f64,
    temperature: *const f64,
    stress: *mut f64,
    by_strain: *mut f64,
    by_rate: *mut f64,
    by_temperature: *mut f64,
    flags: *mut f64,
) -> i32 {
    // SAFETY: `model` is null or open, each array is null or holds `n` values, and outputs are apart.
    unsafe {
        harden(
            model,
            n,
            [strain, rate, temperature],
            [stress, by_strain, by_rate, by_temperature, flags],
        )
    }
}

/// `flowstress_harden_block` on single-precision arrays.
///
/// # Safety
/// As there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_harden_block_single(
    model: *const FlowstressModel,
    n: usize,
    strain: *const f32,
    rate: *const f32,
    temperature: *const f32,
    stress: *mut f32,
    by_strain: *mut f32,
    by_rate: *mut f32,
    by_temperature: *mut f32,
    flags: *mut f32,
) -> i32 {
    // SAFETY: `model` is null or open, each array is null or holds `n` values, and outputs are apart.
    unsafe {
        harden(
            model,
            n,
            [strain, rate, temperature],
            [stress, by_strain, by_rate, by_temperature, flags],
        )
    }
}
