//! Status codes, the per-thread message, and the guard that every exported function runs in.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::traps::TrapsOff;
use crate::runtime::model::{ModelError, Refusal};
use crate::runtime::stress_update::{FindError, UpdateError};

/// Success.
pub const FLOWSTRESS_OK: i32 = 0;
/// A pointer that must not be null was null.
pub const FLOWSTRESS_ERROR_NULL: i32 = -1;
/// An argument has a value that it cannot have.
pub const FLOWSTRESS_ERROR_ARGUMENT: i32 = -2;
/// The model file could not be read.
pub const FLOWSTRESS_ERROR_UNREADABLE: i32 = -3;
/// The file is not a flowstress model.
pub const FLOWSTRESS_ERROR_FOREIGN: i32 = -4;
/// The model file is from a newer release.
pub const FLOWSTRESS_ERROR_NEWER: i32 = -5;
/// The model file was cut short or altered.
pub const FLOWSTRESS_ERROR_DAMAGED: i32 = -6;
/// A point has a NaN, or an infinite strain or temperature. Its results are NaN.
pub const FLOWSTRESS_ERROR_NOT_FINITE: i32 = -7;
/// A fault in the library.
pub const FLOWSTRESS_ERROR_INTERNAL: i32 = -8;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// A failure whose message has been recorded. It holds the status.
pub(super) struct Failure(i32);

impl Failure {
    #[cold]
    #[inline(never)]
    pub(super) fn new(status: i32, message: impl std::fmt::Display) -> Self {
        let message = CString::new(message.to_string().replace('\0', " ")).unwrap_or_default();
        // A thread that is being torn down has nowhere to keep it; the status still tells.
        let _ = LAST_ERROR.try_with(|last| last.replace(message));
        Self(status)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn argument(message: impl std::fmt::Display) -> Self {
        Self::new(FLOWSTRESS_ERROR_ARGUMENT, message)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn null(argument: &str) -> Self {
        Self::new(
            FLOWSTRESS_ERROR_NULL,
            format_args!("the argument `{argument}` is a null pointer"),
        )
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let status = match error.refusal {
            Refusal::Unreadable(_) => FLOWSTRESS_ERROR_UNREADABLE,
            Refusal::Foreign => FLOWSTRESS_ERROR_FOREIGN,
            Refusal::Newer(_) | Refusal::UnknownKind(_) => FLOWSTRESS_ERROR_NEWER,
            Refusal::Damaged(_) => FLOWSTRESS_ERROR_DAMAGED,
        };
        Self::new(status, error)
    }
}

impl From<FindError> for Failure {
    fn from(error: FindError) -> Self {
        match error {
            FindError::Model(error) => error.into(),
            FindError::Missing { .. } => Self::new(FLOWSTRESS_ERROR_UNREADABLE, error),
            FindError::Ambiguous(_) => Self::new(FLOWSTRESS_ERROR_ARGUMENT, error),
        }
    }
}

impl From<UpdateError> for Failure {
    fn from(error: UpdateError) -> Self {
        match error {
            UpdateError::Setting(_) => Self::new(FLOWSTRESS_ERROR_ARGUMENT, error),
            UpdateError::UnusablePoint(_) => Self::new(FLOWSTRESS_ERROR_NOT_FINITE, error),
        }
    }
}

/// Runs the body of an exported function, so that nothing unwinds into the host.
#[inline(always)]
pub(super) fn guard(body: impl FnOnce() -> Result<(), Failure>) -> i32 {
    let _traps_off = TrapsOff::new();
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        Err(Failure::new(FLOWSTRESS_ERROR_INTERNAL, "a fault in flowstress; please report it"))
    });
    match outcome {
        Ok(()) => FLOWSTRESS_OK,
        Err(Failure(status)) => status,
    }
}

/// Copies text into a C buffer, cut at a character boundary and terminated. Returns its whole length.
///
/// # Safety
/// `buffer` is null, or writable for `capacity` bytes apart from `text`.
pub(super) unsafe fn copy_text(text: &str, buffer: *mut c_char, capacity: usize) -> usize {
    if !buffer.is_null() && capacity > 0 {
        let fits = (0..=text.len().min(capacity - 1)).rfind(|&end| text.is_char_boundary(end));
        let length = fits.unwrap_or(0);
        // SAFETY: `length` < `capacity`, so the text and its terminator fit in the buffer.
        unsafe {
            buffer.copy_from_nonoverlapping(text.as_ptr().cast(), length);
            buffer.add(length).write(0);
        }
    }
    text.len()
}

/// The message of this thread's last failure, in UTF-8; empty if there was none. It stays valid
/// until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn flowstress_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Copies this thread's last message into `buffer`, cut to fit and terminated. Returns the whole
/// message's length in bytes, without the terminator.
///
/// # Safety
/// `buffer` is null or writable for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowstress_copy_last_error(buffer: *mut c_char, capacity: usize) -> usize {
    // SAFETY: the message is terminated, and lives until this thread's next failure. `buffer` is
    // null or writable for `capacity` bytes.
    unsafe {
        let message = std::ffi::CStr::from_ptr(flowstress_last_error());
        copy_text(&message.to_string_lossy(), buffer, capacity)
    }
}
