//! From a material's name and constants in a solver's deck to its model.

use std::ffi::{CStr, c_char};

use super::arrays::slice;
use super::model::{FlowstressModel, to_path};
use super::status::{Failure, copy_text, guard};
use super::units::host_units;
use super::update::{FLOWSTRESS_MAX_ROWS, FlowstressSolid};
use crate::runtime::stress_update::Library;

static LIBRARY: Library<FlowstressModel> = Library::new();

const UNIT_CONSTANTS: usize = 4;
/// Those before the rows of the elasticity.
const LEADING_CONSTANTS: usize = 8;

/// The model of a material in a solver's deck. The first call loads it, from whichever thread; later
/// ones take no lock, so a routine may ask every time. Never close it. docs/solvers.md says where
/// the file is looked for; `fallback` is the last resort, and may be null or empty.
///
/// `constants`: the codes of the stress, temperature and time units; the time-scale factor. If
/// `solid` is not null, it is filled from those that follow: the heat fraction; the heat capacity;
/// one that is the calling routine's own; the number of rows of the elasticity; the rows. Any
/// further constants must be 0.
///
/// `path` gets the file's path from the one call that loads it, for the job's log, and is empty
/// after any other.
///
/// # Safety
/// `name` holds `name_length` bytes, `constants` holds `count` values, `fallback` is null or
/// terminated, `model` is writable, `solid` is null or writable, and `path` is null or writable
/// for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_find_material(
    name: *const c_char,
    name_length: usize,
    fallback: *const c_char,
    constants: *const f64,
    count: usize,
    model: *mut *const FlowstressModel,
    solid: *mut FlowstressSolid,
    path: *mut c_char,
    capacity: usize,
) -> i32 {
    // SAFETY: each pointer is tested for null before use. Otherwise `name`, `constants` and `path`
    // have their stated lengths, `fallback` is terminated, and `model` and `solid` are writable.
    guard(|| unsafe {
        if !path.is_null() && capacity > 0 {
            path.write(0);
        }
        if model.is_null() {
            return Err(Failure::null("model"));
        }
        model.write(std::ptr::null());
        let name = slice(name.cast::<u8>(), name_length, "name")?;
        let constants = slice(constants, count, "constants")?;
        let units = host_units(*leading::<UNIT_CONSTANTS>(constants)?)?;
        let used = match solid.as_mut() {
            Some(solid) => read_solid(constants, solid)?,
            None => UNIT_CONSTANTS,
        };
        if let Some(extra) = (used..count).find(|&index| constants[index] != 0.0) {
            return Err(Failure::argument(format_args!(
                "constant {} of the material is {}, but only {used} are used; remove it, or \
                 correct the number of rows of the elasticity",
                extra + 1,
                constants[extra]
            )));
        }
        let found = match LIBRARY.loaded(name, units) {
            Some(found) => found,
            None => {
                let fallback = (!fallback.is_null()).then(|| CStr::from_ptr(fallback));
                let fallback = fallback.filter(|path| !path.is_empty()).map(to_path).transpose()?;
                let (found, loaded) = LIBRARY.find(name, units, fallback)?;
                if let Some(loaded) = loaded {
                    copy_text(&loaded.to_string_lossy(), path, capacity);
                }
                found
            }
        };
        model.write(found);
        Ok(())
    })
}

fn leading<const N: usize>(constants: &[f64]) -> Result<&[f64; N], Failure> {
    constants.first_chunk().ok_or_else(|| too_few(constants, N))
}

fn too_few(constants: &[f64], needed: usize) -> Failure {
    Failure::argument(format_args!(
        "the material has {} constants and needs at least {needed}; `flowstress export` prints \
         them",
        constants.len()
    ))
}

/// Returns how many constants it used.
fn read_solid(constants: &[f64], solid: &mut FlowstressSolid) -> Result<usize, Failure> {
    let &[.., heat_fraction, heat_capacity, _, rows] = leading::<LEADING_CONSTANTS>(constants)?;
    let count = rows as usize;
    if count as f64 != rows || !(1..=FLOWSTRESS_MAX_ROWS).contains(&count) {
        return Err(Failure::argument(format_args!(
            "constant {LEADING_CONSTANTS} of the material is {rows}; give the number of rows of \
             the elasticity, from 1 to {FLOWSTRESS_MAX_ROWS}"
        )));
    }
    let used = LEADING_CONSTANTS + 3 * count;
    let table = constants.get(LEADING_CONSTANTS..used).ok_or_else(|| too_few(constants, used))?;
    (solid.heat_fraction, solid.heat_capacity, solid.rows) = (heat_fraction, heat_capacity, count);
    for (row, given) in solid.elasticity.iter_mut().zip(table.as_chunks().0) {
        *row = *given;
    }
    Ok(used)
}
