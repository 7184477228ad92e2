//! The hardening call, for a block of points in either precision.

use super::arrays::{slice, slice_mut};
use super::model::{FlowstressModel, borrow};
use super::status::{Failure, guard};
use crate::runtime::stress_update::{Hardening, Real, harden_block, harden_with_history};

unsafe fn harden<R: Real>(
    model: *const FlowstressModel,
    n: usize,
    [strain, rate, temperature]: [*const R; 3],
    [stress, by_strain, by_rate, by_temperature, flags]: [*mut R; 5],
    history: Option<(f64, *const R, *mut R)>,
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
        let model = borrow(model)?;
        let Some((time, old, new)) = history else { return Ok(harden_block(model, arrays)?) };
        if n > 0 && old == new {
            return Err(Failure::argument(
                "a history cannot be updated in place; pass a new array",
            ));
        }
        let count = n * model.hardening_states::<R>();
        let histories = (slice(old, count, "history_old")?, slice_mut(new, count, "history_new")?);
        Ok(harden_with_history(model, time, arrays, histories)?)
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
            None,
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
            None,
        )
    }
}

/// How many state variables a point of `flowstress_harden_history` needs, where a real has `real_bytes`,
/// 8 or 4. It is 0 for a model without kinetics, and on failure.
///
/// # Safety
/// `model` is null or open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_history_count(
    model: *const FlowstressModel,
    real_bytes: i32,
) -> i32 {
    // SAFETY: `model` is null or open.
    match (unsafe { model.as_ref() }, real_bytes) {
        (Some(model), 8) => model.0.hardening_states::<f64>() as i32,
        (Some(model), 4) => model.0.hardening_states::<f32>() as i32,
        _ => 0,
    }
}

/// `flowstress_harden_block` for a model with kinetics. `time` is the job's at the end of the increment,
/// and may be given any number of times. Value i of point k's history is at `[i * n + k]`. All start
/// at 0. The first four are as in `flowstress_state_count`, at the end of the increment before.
///
/// # Safety
/// As there; each history holds `flowstress_history_count` values for each point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_harden_history(
    model: *const FlowstressModel,
    time: f64,
    n: usize,
    strain: *const f64,
    rate: *const f64,
    temperature: *const f64,
    history_old: *const f64,
    history_new: *mut f64,
    stress: *mut f64,
    by_strain: *mut f64,
    by_rate: *mut f64,
    by_temperature: *mut f64,
    flags: *mut f64,
) -> i32 {
    let (outputs, history) =
        ([stress, by_strain, by_rate, by_temperature, flags], (time, history_old, history_new));
    // SAFETY: `model` is null or open, each array is null or holds `n` points, and outputs are apart.
    unsafe { harden(model, n, [strain, rate, temperature], outputs, Some(history)) }
}

/// `flowstress_harden_history` on single-precision arrays.
///
/// # Safety
/// As there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_harden_history_single(
    model: *const FlowstressModel,
    time: f64,
    n: usize,
    strain: *const f32,
    rate: *const f32,
    temperature: *const f32,
    history_old: *const f32,
    history_new: *mut f32,
    stress: *mut f32,
    by_strain: *mut f32,
    by_rate: *mut f32,
    by_temperature: *mut f32,
    flags: *mut f32,
) -> i32 {
    let (outputs, history) =
        ([stress, by_strain, by_rate, by_temperature, flags], (time, history_old, history_new));
    // SAFETY: `model` is null or open, each array is null or holds `n` points, and outputs are apart.
    unsafe { harden(model, n, [strain, rate, temperature], outputs, Some(history)) }
}
