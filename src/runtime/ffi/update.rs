//! The stress update, for one point or a block in either precision.

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;

use super::arrays::{slice, slice_mut};
use super::model::{FlowstressModel, borrow};
use super::status::{Failure, guard};
use crate::runtime::stress_update::{
    Block, Components, Energies, Heating, Real, Shear, Solid, Tangent, TimeStep, Update,
};

/// State variables per point: equivalent plastic strain, its rate, the sum of the range flags, the
/// temperature used, and the adiabatic rise. All start at 0.
pub const FLOWSTRESS_STATES: usize = 5;
/// The same in single precision, followed by what rounding left out of each sum. A model with kinetics
/// has more in both: see `flowstress_state_count`.
pub const FLOWSTRESS_STATES_SINGLE: usize = 15;
const _: () = assert!(FLOWSTRESS_STATES == f64::STATES && FLOWSTRESS_STATES_SINGLE == f32::STATES);

/// The most rows that an elasticity may have.
pub const FLOWSTRESS_MAX_ROWS: usize = 12;

/// Shear strains are the tensor's components.
pub const FLOWSTRESS_TENSOR_SHEAR: i32 = 31;
/// Shear strains are twice the tensor's components.
pub const FLOWSTRESS_ENGINEERING_SHEAR: i32 = 32;

/// Elasticity and heating, in the model's units.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FlowstressSolid {
    /// The share of plastic work that becomes heat.
    pub heat_fraction: f64,
    /// Density times specific heat, for adiabatic heating; 0 leaves heating to the host.
    pub heat_capacity: f64,
    /// How many rows of `elasticity` are used.
    pub rows: usize,
    /// Ascending temperatures, each with Young's modulus and Poisson's ratio.
    pub elasticity: [[f64; 3]; FLOWSTRESS_MAX_ROWS],
}

/// What all points of a call share.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FlowstressStep {
    /// The time increment. With 0 the answer is elastic, as start-up calls need.
    pub duration: f64,
    /// 6, or 4 for plane strain and axisymmetry: three direct ones, then the shears in any order.
    pub components: i32,
    /// `FLOWSTRESS_TENSOR_SHEAR` or `FLOWSTRESS_ENGINEERING_SHEAR`.
    pub shear: i32,
}

#[inline(always)]
unsafe fn solid_of<'a>(solid: *const FlowstressSolid) -> Result<Solid<'a>, Failure> {
    // SAFETY: `solid` is null or readable, and any bits are valid in its fields.
    let solid = unsafe { solid.as_ref() }.ok_or_else(|| Failure::null("solid"))?;
    let rows = solid.elasticity.get(..solid.rows).ok_or_else(|| {
        let rows = solid.rows;
        Failure::argument(format_args!(
            "the elasticity has {rows} rows; the limit is {FLOWSTRESS_MAX_ROWS}"
        ))
    })?;
    let (fraction, capacity) = (solid.heat_fraction, solid.heat_capacity);
    let heating = match capacity {
        0.0 => Heating::ByHost { fraction },
        _ => Heating::Adiabatic { fraction, capacity },
    };
    Ok(Solid::new(rows, heating)?)
}

/// How many state variables a point needs in the stress update, where a real has `real_bytes`, 8 or 4;
/// 0 on failure. With kinetics, the usual ones are followed by the retained strain, the fraction
/// recrystallised since the last blow, the grain size in micrometres, the fraction recrystallised in that
/// blow, and the library's own. The update refuses such a model until this has been called, so that a
/// caller who knows nothing of kinetics is never overrun.
///
/// # Safety
/// `model` is null or open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_state_count(
    model: *const FlowstressModel,
    real_bytes: i32,
) -> i32 {
    // SAFETY: `model` is null or open.
    let Some(FlowstressModel(model, is_asked)) = (unsafe { model.as_ref() }) else { return 0 };
    // Threads that only read the flag share its cache line.
    if !is_asked.load(Relaxed) {
        is_asked.store(true, Relaxed);
    }
    match real_bytes {
        8 => model.states::<f64>() as i32,
        4 => model.states::<f32>() as i32,
        _ => 0,
    }
}

/// The update, its number of components, and its number of state variables.
#[inline(always)]
unsafe fn update_of<'a, R: Real>(
    model: *const FlowstressModel,
    solid: *const FlowstressSolid,
    step: *const FlowstressStep,
) -> Result<(Update<'a>, usize, usize), Failure> {
    // SAFETY: `model` is null or open.
    if unsafe { model.as_ref() }.is_some_and(|own| own.0.kinetics.is_some() && !own.1.load(Relaxed))
    {
        return Err(Failure::argument(
            "the model has kinetics, which need more state variables; call flowstress_state_count, or export the routine again",
        ));
    }
    // SAFETY: `model` is null or open, and `solid` and `step` are null or readable.
    let (model, solid, step) = unsafe { (borrow(model)?, solid_of(solid)?, step.as_ref()) };
    let step = step.ok_or_else(|| Failure::null("step"))?;
    let components = match step.components {
        4 => Components::Four,
        6 => Components::Six,
        count => {
            return Err(Failure::argument(format_args!(
                "the element has {count} stress components; plane stress, shells and beams are \
                 not supported: use 3-D, plane strain or axisymmetric solids"
            )));
        }
    };
    let shear = match step.shear {
        FLOWSTRESS_TENSOR_SHEAR => Shear::Tensor,
        FLOWSTRESS_ENGINEERING_SHEAR => Shear::Engineering,
        code => {
            return Err(Failure::argument(format_args!(
                "{code} is not a shear convention; use 31 (tensor) or 32 (engineering)"
            )));
        }
    };
    let step = TimeStep { duration: step.duration, components, shear };
    Ok((Update::new(model, solid, step)?, components as usize, model.states::<R>()))
}

/// Advances one point in place by an increment of mechanical strain. `temperature` is the host's at
/// the end of the increment. `tangent` may be null. On failure nothing is changed, so the host can
/// try a shorter increment.
///
/// # Safety
/// `model` is open; `strain_increment` and `stress` hold the step's components, and `state` holds
/// `flowstress_state_count` values. No two arrays overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_update(
    model: *const FlowstressModel,
    solid: *const FlowstressSolid,
    step: *const FlowstressStep,
    strain_increment: *const f64,
    temperature: f64,
    stress: *mut f64,
    state: *mut f64,
    tangent: *mut Tangent,
) -> i32 {
    // SAFETY: each pointer is tested for null before use. Otherwise the model is open, and the
    // arrays are apart and hold the step's components or a whole state.
    guard(|| unsafe {
        let (update, components, states) = update_of::<f64>(model, solid, step)?;
        let increment = slice(strain_increment, components, "strain_increment")?;
        let stress = slice_mut(stress, components, "stress")?;
        let state = slice_mut(state, states, "state")?;
        update.point(increment, temperature, stress, state)?;
        if !tangent.is_null() {
            tangent.write(update.tangent(stress, state)?);
        }
        Ok(())
    })
}

/// The tangent of the increment that ended with this stress and state, for hosts that ask later.
///
/// # Safety
/// As for `flowstress_update`; `tangent` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_update_tangent(
    model: *const FlowstressModel,
    solid: *const FlowstressSolid,
    step: *const FlowstressStep,
    stress: *const f64,
    state: *const f64,
    tangent: *mut Tangent,
) -> i32 {
    // SAFETY: each pointer is tested for null before use. Otherwise the model is open, `stress`
    // holds the step's components, `state` a whole state, and `tangent` is writable.
    guard(|| unsafe {
        let (update, components, states) = update_of::<f64>(model, solid, step)?;
        let state = slice(state, states, "state")?;
        if tangent.is_null() {
            return Err(Failure::null("tangent"));
        }
        tangent.write(update.tangent(slice(stress, components, "stress")?, state)?);
        Ok(())
    })
}

/// The greatest K + 4G/3 of the elasticity, for a host's wave speed; NaN on failure.
///
/// # Safety
/// `solid` is null or readable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_wave_modulus(solid: *const FlowstressSolid) -> f64 {
    let mut modulus = f64::NAN;
    guard(|| {
        // SAFETY: `solid` is null or readable.
        let solid = unsafe { solid_of(solid) }?;
        // The compiler could otherwise put off the arithmetic until the traps are on again.
        modulus = black_box(solid.wave_modulus());
        Ok(())
    });
    modulus
}

/// `inputs`: strain increment, temperature, stress, state, density, and the two energies.
/// `outputs`: stress, state, and the two energies.
unsafe fn update_block<R: Real>(
    (update, components, states): (Update, usize, usize),
    n: usize,
    inputs: [*const R; 7],
    outputs: [*mut R; 4],
) -> Result<(), Failure> {
    if n > 0
        && outputs.iter().any(|output| !output.is_null() && inputs.contains(&output.cast_const()))
    {
        return Err(Failure::argument(
            "a block cannot be updated in place; pass new arrays for the results",
        ));
    }
    let [increment, temperature, stress_old, state_old, density, internal_old, plastic_old] =
        inputs;
    let [stress_new, state_new, internal_new, plastic_new] = outputs;
    // SAFETY: each array is null, which is refused, or holds its columns of `n` values; no output
    // overlaps another array.
    let block = unsafe {
        let energies = match density.is_null() {
            true => None,
            false => Some(Energies {
                density: slice(density, n, "density")?,
                old: [
                    slice(internal_old, n, "internal_old")?,
                    slice(plastic_old, n, "plastic_old")?,
                ],
                new: [
                    slice_mut(internal_new, n, "internal_new")?,
                    slice_mut(plastic_new, n, "plastic_new")?,
                ],
            }),
        };
        Block {
            strain_increment: slice(increment, n * components, "strain_increment")?,
            temperature: slice(temperature, n, "temperature")?,
            stress_old: slice(stress_old, n * components, "stress_old")?,
            state_old: slice(state_old, n * states, "state_old")?,
            stress_new: slice_mut(stress_new, n * components, "stress_new")?,
            state_new: slice_mut(state_new, n * states, "state_new")?,
            energies,
        }
    };
    Ok(update.block(block)?)
}

/// `flowstress_update` for `n` points, bit for bit. Component or state variable i of point k is at
/// `[i * n + k]`. An unusable point gets NaN and makes the status an error; the other points are
/// still computed. The energies are sums of all work and of plastic work, per unit mass; with a null
/// `density` they are left out.
///
/// # Safety
/// `model` is open, the arrays hold `n` points, and no output overlaps another array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_update_block(
    model: *const FlowstressModel,
    solid: *const FlowstressSolid,
    step: *const FlowstressStep,
    n: usize,
    strain_increment: *const f64,
    temperature: *const f64,
    stress_old: *const f64,
    state_old: *const f64,
    stress_new: *mut f64,
    state_new: *mut f64,
    density: *const f64,
    internal_old: *const f64,
    plastic_old: *const f64,
    internal_new: *mut f64,
    plastic_new: *mut f64,
) -> i32 {
    let inputs =
        [strain_increment, temperature, stress_old, state_old, density, internal_old, plastic_old];
    let outputs = [stress_new, state_new, internal_new, plastic_new];
    // SAFETY: `model`, `solid` and `step` are null or valid, and each array is null or holds `n`
    // points; no output overlaps another array.
    guard(|| unsafe { update_block(update_of::<f64>(model, solid, step)?, n, inputs, outputs) })
}

/// `flowstress_update_block` on single-precision arrays, with `FLOWSTRESS_STATES_SINGLE` state
/// variables. The arithmetic is double precision.
///
/// # Safety
/// As there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_update_block_single(
    model: *const FlowstressModel,
    solid: *const FlowstressSolid,
    step: *const FlowstressStep,
    n: usize,
    strain_increment: *const f32,
    temperature: *const f32,
    stress_old: *const f32,
    state_old: *const f32,
    stress_new: *mut f32,
    state_new: *mut f32,
    density: *const f32,
    internal_old: *const f32,
    plastic_old: *const f32,
    internal_new: *mut f32,
    plastic_new: *mut f32,
) -> i32 {
    let inputs =
        [strain_increment, temperature, stress_old, state_old, density, internal_old, plastic_old];
    let outputs = [stress_new, state_new, internal_new, plastic_new];
    // SAFETY: `model`, `solid` and `step` are null or valid, and each array is null or holds `n`
    // points; no output overlaps another array.
    guard(|| unsafe { update_block(update_of::<f32>(model, solid, step)?, n, inputs, outputs) })
}
