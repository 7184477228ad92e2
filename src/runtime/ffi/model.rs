//! Opening, describing and closing a model.

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::status::{Failure, copy_text, guard};
use super::units::{FLOWSTRESS_CELSIUS, FLOWSTRESS_MPA, FLOWSTRESS_SECOND, host_units};
use crate::runtime::model::Model;

/// An open model. Immutable: any number of threads may use it at once.
pub struct FlowstressModel(pub(super) Model, pub(super) AtomicBool);

impl From<Model> for FlowstressModel {
    fn from(model: Model) -> Self {
        // Whether the caller has asked how many state variables it needs.
        Self(model, AtomicBool::new(false))
    }
}

/// # Safety
/// `model` is null, or stays open during `'a`.
#[inline(always)]
pub(super) unsafe fn borrow<'a>(model: *const FlowstressModel) -> Result<&'a Model, Failure> {
    // SAFETY: a pointer that is not null is an open model, which nothing changes until it is closed.
    unsafe { model.as_ref() }.map(|model| &model.0).ok_or_else(|| Failure::null("model"))
}

#[cfg(unix)]
pub(super) fn to_path(path: &CStr) -> Result<&Path, Failure> {
    Ok(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes())))
}

#[cfg(not(unix))]
pub(super) fn to_path(path: &CStr) -> Result<&Path, Failure> {
    path.to_str().map(Path::new).map_err(|_| {
        let message =
            format!("the path {path:?} is not UTF-8; convert it, or use plain ASCII names");
        Failure::new(super::status::FLOWSTRESS_ERROR_ARGUMENT, message)
    })
}

/// Opens a model file, to serve MPa, degrees Celsius and 1/s. On failure `*model` is null.
///
/// # Safety
/// `path` is a terminated string (UTF-8 on Windows), and `model` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_open(
    path: *const c_char,
    model: *mut *mut FlowstressModel,
) -> i32 {
    // SAFETY: `path` is null or terminated, and `model` is null or writable.
    unsafe {
        flowstress_open_with_units(
            path,
            FLOWSTRESS_MPA,
            FLOWSTRESS_CELSIUS,
            FLOWSTRESS_SECOND,
            1.0,
            model,
        )
    }
}

/// Opens a model file, to be asked and to answer in the host's units. `time_scale` is how many
/// times faster than reality the job runs (1 for real time). On failure `*model` is null.
///
/// # Safety
/// As for `flowstress_open`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_open_with_units(
    path: *const c_char,
    stress_unit: i32,
    temperature_unit: i32,
    time_unit: i32,
    time_scale: f64,
    model: *mut *mut FlowstressModel,
) -> i32 {
    guard(|| {
        if model.is_null() {
            return Err(Failure::null("model"));
        }
        // SAFETY: `model` is not null, so it is writable.
        unsafe { model.write(std::ptr::null_mut()) };
        if path.is_null() {
            return Err(Failure::null("path"));
        }
        let units = host_units([
            stress_unit.into(),
            temperature_unit.into(),
            time_unit.into(),
            time_scale,
        ])?;
        // SAFETY: `path` is not null, so it is a terminated string.
        let opened = Model::open(to_path(unsafe { CStr::from_ptr(path) })?)?.in_units(units);
        // SAFETY: `model` is not null, so it is writable.
        unsafe { model.write(Box::into_raw(Box::new(opened.into()))) };
        Ok(())
    })
}

/// Frees a model. Null is ignored.
///
/// # Safety
/// `model` came from an open call, and no thread uses it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_close(model: *mut FlowstressModel) {
    if !model.is_null() {
        // SAFETY: it came from `Box::into_raw` on opening, and nothing uses it any more.
        drop(unsafe { Box::from_raw(model) });
    }
}

/// Copies the material's name (UTF-8) into `buffer`, cut to fit and terminated. Returns the whole
/// name's length in bytes; 0 for a null model.
///
/// # Safety
/// `model` is open, and `buffer` is null or writable for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_copy_name(
    model: *const FlowstressModel,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: `model` is null or open, and `buffer` is null or writable for `capacity` bytes.
    unsafe { copy_text(borrow(model).map_or("", |model| &model.material.name), buffer, capacity) }
}

/// The tested range in the model's units: least and greatest strain, then rate, then temperature.
///
/// # Safety
/// `model` is open, and `range` is writable for six values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_tested_range(
    model: *const FlowstressModel,
    range: *mut f64,
) -> i32 {
    guard(|| {
        // SAFETY: `model` is null or open.
        let model = unsafe { borrow(model) }?;
        if range.is_null() {
            return Err(Failure::null("range"));
        }
        let (intervals, conversions) =
            (model.tested.intervals(), model.volume.units().conversions());
        let ends: [[f64; 2]; 3] = std::array::from_fn(|axis| {
            [intervals[axis].min, intervals[axis].max].map(|end| conversions[axis].to_host(end))
        });
        // SAFETY: `range` is not null, so it is writable for six values.
        unsafe { range.cast::<[[f64; 2]; 3]>().write_unaligned(ends) };
        Ok(())
    })
}

/// The library's release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn flowstress_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
