//! Stress, derivatives and range flags, singly and in batches.

use super::model::{FlowstressModel, borrow};
use super::status::{FLOWSTRESS_ERROR_NOT_FINITE, FLOWSTRESS_OK, Failure, guard};
use super::traps::harmless;
use crate::runtime::model::FLOWSTRESS_UNUSABLE;
use crate::runtime::volume::{BatchError, Columns};

/// The short way, for an open model and a point within its volume. It cannot fail, panic or trap,
/// and so needs no guard.
#[inline(always)]
unsafe fn eval_within(model: *const FlowstressModel, point: [f64; 3]) -> Option<[f64; 4]> {
    // SAFETY: `model` is null or open.
    unsafe { model.as_ref() }?.0.volume.lookup_within(point.map(harmless))
}

/// The general way. It stands apart so that the short way needs no stack frame.
#[inline(never)]
unsafe extern "C" fn eval_anywhere(
    model: *const FlowstressModel,
    strain: f64,
    rate: f64,
    temperature: f64,
    out: *mut [f64; 4],
) -> i32 {
    // SAFETY: `model` is null or open, and `out` is null or writable.
    guard(|| unsafe {
        let out = out.as_mut().ok_or_else(|| Failure::null("out"))?;
        *out = [f64::NAN; 4];
        *out = borrow(model)?.volume.lookup([strain, rate, temperature]);
        if out[0].is_nan() {
            let message = format_args!(
                "no stress at strain {strain}, rate {rate}, temperature {temperature}: nothing \
                 may be NaN, and only the rate may be infinite"
            );
            return Err(Failure::new(FLOWSTRESS_ERROR_NOT_FINITE, message));
        }
        Ok(())
    })
}

/// One of a point's four results. On the short way the compiler drops the other three.
#[inline(always)]
unsafe fn eval_one(model: *const FlowstressModel, point: [f64; 3], which: usize) -> f64 {
    // SAFETY: `model` is null or open, and `out` is a local array.
    unsafe {
        eval_within(model, point).unwrap_or_else(|| {
            let mut out = [f64::NAN; 4];
            eval_anywhere(model, point[0], point[1], point[2], &mut out);
            out
        })[which]
    }
}

/// Flow stress, or NaN on failure.
///
/// # Safety
/// `model` is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_stress(
    model: *const FlowstressModel,
    strain: f64,
    rate: f64,
    temperature: f64,
) -> f64 {
    // SAFETY: `model` is null or open.
    unsafe { eval_one(model, [strain, rate, temperature], 0) }
}

/// The hardening slope, d stress / d strain, or NaN on failure.
///
/// # Safety
/// `model` is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_tangent(
    model: *const FlowstressModel,
    strain: f64,
    rate: f64,
    temperature: f64,
) -> f64 {
    // SAFETY: `model` is null or open.
    unsafe { eval_one(model, [strain, rate, temperature], 1) }
}

/// `out`: stress, then its derivatives by strain, rate and temperature. All NaN on failure.
///
/// # Safety
/// `model` is open, and `out` is writable for four values.
///
/// cbindgen:ptrs-as-arrays=[[out; 4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_eval(
    model: *const FlowstressModel,
    strain: f64,
    rate: f64,
    temperature: f64,
    out: *mut f64,
) -> i32 {
    let out = out.cast::<[f64; 4]>();
    // SAFETY: `model` is null or open, and `out` is null or writable for four values.
    unsafe {
        if !out.is_null()
            && let Some(results) = eval_within(model, [strain, rate, temperature])
        {
            out.write(results);
            return FLOWSTRESS_OK;
        }
        eval_anywhere(model, strain, rate, temperature, out)
    }
}

fn require_inputs(n: usize, inputs: [*const f64; 3]) -> Result<(), Failure> {
    match inputs.iter().position(|input| input.is_null()) {
        Some(missing) if n > 0 => Err(Failure::null(["strain", "rate", "temperature"][missing])),
        _ => Ok(()),
    }
}

fn batch_outcome(unusable: Option<usize>) -> Result<(), Failure> {
    unusable.map_or(Ok(()), |point| {
        Err(Failure::new(FLOWSTRESS_ERROR_NOT_FINITE, BatchError::UnusablePoint(point)))
    })
}

/// `flowstress_eval` for `n` points, bit for bit. Any output array may be null. An unusable point
/// gets NaN and makes the status an error; the other points are still computed.
///
/// # Safety
/// `model` is open, and each array holds `n` values. An output may be one of the input arrays,
/// but must not otherwise overlap them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_eval_batch(
    model: *const FlowstressModel,
    n: usize,
    strain: *const f64,
    rate: *const f64,
    temperature: *const f64,
    stress: *mut f64,
    by_strain: *mut f64,
    by_rate: *mut f64,
    by_temperature: *mut f64,
) -> i32 {
    let (inputs, outputs) =
        ([strain, rate, temperature], [stress, by_strain, by_rate, by_temperature]);
    // SAFETY: `model` is null or open. No input is null if `n` > 0, and null outputs are skipped.
    // Each array holds `n` values, and overlaps another only by being the same.
    guard(|| unsafe {
        let model = require_inputs(n, inputs).and_then(|()| borrow(model)).inspect_err(|_| {
            // A host that ignores the status must not find its last call's stresses.
            for output in outputs.into_iter().filter(|output| !output.is_null()) {
                (0..n).for_each(|point| output.add(point).write_unaligned(f64::NAN));
            }
        })?;
        batch_outcome(model.volume.lookup_columns(Columns { count: n, inputs, outputs }))
    })
}

/// For each of `n` points, the sum of the range flags that apply: 0 within the tested range.
/// Leaving that range is no error; an unusable point is, and gets `FLOWSTRESS_UNUSABLE`.
///
/// # Safety
/// `model` is open, and each array holds `n` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_range_flags(
    model: *const FlowstressModel,
    n: usize,
    strain: *const f64,
    rate: *const f64,
    temperature: *const f64,
    flags: *mut i32,
) -> i32 {
    // SAFETY: `model` is null or open. No array is null if `n` > 0, and each holds `n` values.
    guard(|| unsafe {
        let model = borrow(model)?;
        require_inputs(n, [strain, rate, temperature])?;
        if flags.is_null() && n > 0 {
            return Err(Failure::null("flags"));
        }
        let mut unusable = None;
        for point in 0..n {
            let [strain, rate, temperature] =
                [strain, rate, temperature].map(|input| input.add(point).read_unaligned());
            let found = model.range_flags(strain, rate, temperature).0;
            flags.add(point).write_unaligned(found);
            unusable = unusable.or((found == FLOWSTRESS_UNUSABLE).then_some(point));
        }
        batch_outcome(unusable)
    })
}
